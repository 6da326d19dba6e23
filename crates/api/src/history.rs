//! Logs, commits, diffs and blame.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};
pub use srcdex_vcs::{
    BlameOrigin, Change, ChangeKind, Commit, DiffDetail, DiffLine, EntryKind, FileDiff, Hunk,
    LineKind, ObjectId, Ref, RefKind, Signature, System,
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
    /// A text or a regex for the message. It ignores case unless it has an upper-case letter.
    pub grep: Option<String>,
    /// The same, for `Name <address>` of the author.
    pub author: Option<String>,
    /// A text that the commit must add or remove, as with `git log -S`.
    pub changed: Option<Vec<u8>>,
    /// Only commits that change this part of the scope's one file, as with `git log -L`.
    pub part: Option<FilePart>,
    /// Whether each commit comes with all the files of the project that it changed.
    pub files: bool,
    /// How many commits to skip.
    pub start: usize,
    pub limit: usize,
    /// Whether to fill in [`LogSummary::total`], which may take git minutes.
    pub count: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum FilePart {
    Lines(RangeInclusive<usize>),
    /// Whatever the file defines under this name, which may be qualified.
    Definition(String),
}

impl FilePart {
    /// Reads `7`, `7-20`, `7,20` or a name.
    pub fn parse(text: &str) -> FilePart {
        parse_lines(text)
            .map_or_else(|| FilePart::Definition(text.trim().to_owned()), FilePart::Lines)
    }
}

/// Reads `7`, `7-20` or `7,20`, in either order, and also GitHub's `L7-L20`.
pub fn parse_lines(text: &str) -> Option<RangeInclusive<usize>> {
    let number = |text: &str| {
        text.trim().trim_start_matches('L').parse::<u32>().ok().filter(|&line| line > 0)
    };
    let (first, last) = text.split_once(['-', ',']).unwrap_or((text, text));
    let first = number(first)? as usize;
    let last = number(last)? as usize;
    Some(first.min(last)..=first.max(last))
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
    /// Whether to compare only the path of `to`. A file is followed through renames.
    pub only_path: bool,
    /// What that file is called on the old side, if that is known.
    pub old_path: Option<Vec<u8>>,
    /// Only the files at these positions in the whole list.
    pub files: Option<Range<usize>>,
    pub detail: DiffDetail,
    /// The unchanged lines around each change.
    pub context: u32,
    /// One file's hunks are cut when they take about this much memory.
    pub file_bytes: usize,
    /// Files are cut, and have no hunks, once all hunks take about this much.
    pub total_bytes: Option<usize>,
    /// Whether to fill in [`DiffSummary::sides`].
    pub highlight: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DiffSummary {
    /// None before the first commit.
    pub from: Option<ObjectId>,
    pub to: ObjectId,
    /// The folder of their repository.
    pub repository: Vec<u8>,
    /// For each file: the old and the new lines that its hunks span. None for a side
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
    /// The parent of that commit that has the file too, by any name.
    pub previous: Option<ObjectId>,
}

/// Asks where a file or folder, and some lines of a file, are in another revision.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FollowRequest {
    pub from: FileRef,
    /// By default, the project as it was last indexed.
    pub to: Option<String>,
    pub lines: Option<RangeInclusive<usize>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Followed {
    /// Its path there. If it is missing there, that of the nearest folder around it.
    pub path: Vec<u8>,
    pub is_missing: bool,
    /// The lines, or those that took their place.
    pub lines: Option<RangeInclusive<usize>>,
    /// Whether those have the same text.
    pub are_lines_unchanged: bool,
}
