//! Logs, commits, diffs and blame.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};
pub use srcdex_vcs::{
    BlameOrigin, Change, ChangeKind, Commit, DiffLine, EntryKind, FileDiff, Hunk, LineKind,
    ObjectId, Ref, RefKind, Signature,
};

use crate::files::FileView;
use crate::{Caveats, FileRef, Scope};

/// Which state of a project a revision names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Version {
    /// Whether the index holds it. Otherwise only its repository does, so it cannot be searched.
    pub is_indexed: bool,
    /// The name of the indexed revision. The working tree has none.
    pub indexed_name: Option<String>,
    /// Its commit, or the one that was checked out at the path when it was indexed.
    pub commit: Option<ObjectId>,
    /// Whether some repository with commits holds the path, or lies below it.
    pub has_history: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LogRequest {
    /// The revision is where the log starts. By default, that is what is checked out now.
    pub scope: Scope,
    /// A regex for the message. It ignores case unless it has an upper-case letter.
    pub grep: Option<String>,
    /// The same, for `Name <address>` of the author.
    pub author: Option<String>,
    /// A text that the commit must add or remove, as with `git log -S`.
    pub changed: Option<Vec<u8>>,
    /// Whether each commit comes with all the files of the project that it changed.
    pub files: bool,
    /// How many commits to skip.
    pub start: usize,
    pub limit: usize,
    /// Whether to fill in [`LogSummary::total`], which may take git minutes.
    pub count: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogEntry {
    pub project: String,
    /// The folder of its repository.
    pub repository: Vec<u8>,
    /// With the mailmap applied.
    pub commit: Commit,
    pub tags: Vec<String>,
    /// In a file's log: what the file is called in this commit, unless it was outside the project.
    pub path: Option<Vec<u8>>,
    /// What the project's link patterns find in the message, ascending and apart.
    pub links: Vec<MessageLink>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MessageLink {
    /// In the commit's message. Never empty.
    pub range: Range<usize>,
    /// Always an http or https URL.
    pub url: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LogSummary {
    /// The number of commits in the whole log.
    pub total: Option<usize>,
    /// Its notices name the repositories that are left out.
    pub caveats: Caveats,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DiffRequest {
    /// The new side, `HEAD` by default. The path chooses the repository.
    pub to: FileRef,
    /// The old side, in the same repository. By default, the first parent of the new side.
    pub from: Option<String>,
    /// Only these files and folders; with none, all. Name both paths of a renamed file.
    pub paths: Vec<Vec<u8>>,
    /// The unchanged lines around each change.
    pub context: u32,
    /// One file's hunks are cut when they take about this much memory.
    pub file_bytes: usize,
    /// Files are cut, and have no hunks, once all hunks take about this much.
    pub total_bytes: Option<usize>,
    /// The positions of the files for [`DiffSummary::sides`].
    pub highlight: Range<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DiffSummary {
    /// None before the first commit.
    pub from: Option<ObjectId>,
    pub to: ObjectId,
    /// For each file to highlight: the old and the new lines that its hunks span. None for a side
    /// that is absent, too large or no plain text.
    pub sides: Vec<[Option<FileView>; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BlameRequest {
    /// Without a revision, the working copy as it was indexed.
    pub file: FileRef,
    /// The end may lie beyond the file's.
    pub lines: Option<RangeInclusive<usize>>,
}

/// Where the lines of a file come from. The commits in `.git-blame-ignore-revs` are skipped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Blame {
    /// The commits that `lines` name, newest first, with the mailmap applied.
    pub commits: Vec<BlameOrigin>,
    /// The paths that `lines` name. None for one that is outside the project.
    pub paths: Vec<Option<Vec<u8>>>,
    /// Ascending.
    pub lines: Vec<BlameLine>,
    /// The `commits` at which a shallow clone ends. They have no author or summary.
    pub cut_at: Vec<ObjectId>,
    pub caveats: Caveats,
}

/// A line, as git counts them: only a line feed ends one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlameLine {
    pub line: usize,
    /// Decoded, and without its terminator.
    pub text: String,
    /// A position in [`Blame::commits`]. None if the line is not committed.
    pub commit: Option<usize>,
    /// A position in [`Blame::paths`]: what the file was called in that commit.
    pub original_path: usize,
    pub original_line: usize,
}
