//! What repositories answer with.

use jiff::Timestamp;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use crate::ObjectId;

/// A system of version control.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum System {
    #[default]
    Git,
    Mercurial,
    Subversion,
}

/// A branch or a tag.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Ref {
    pub kind: RefKind,
    /// As users write it: `main`, `origin/main`, `v1.0`.
    pub name: String,
    /// The commit, behind any annotated tags.
    pub commit: ObjectId,
    /// When the annotated tag or else the commit was made, in seconds since 1970.
    pub time: i64,
    /// When the commit was made.
    pub commit_time: i64,
}

/// The kinds of [`Ref`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum RefKind {
    Branch,
    RemoteBranch,
    Tag,
}

/// Something in a commit's tree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Entry {
    /// From the top of the repository.
    pub path: Vec<u8>,
    pub kind: EntryKind,
    /// Its content. A link's is its target, and a submodule's id is a commit of another repository.
    /// Outside git, content has no id of its own, and this is the commit.
    pub id: ObjectId,
    /// In bytes. None for folders, submodules, and content that a partial clone lacks.
    pub size: Option<u64>,
}

/// The kinds of [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum EntryKind {
    File,
    Executable,
    Symlink,
    Submodule,
    Folder,
}

impl EntryKind {
    /// Git's mode for it, in octal.
    pub fn mode(self) -> &'static str {
        match self {
            EntryKind::File => "100644",
            EntryKind::Executable => "100755",
            EntryKind::Symlink => "120000",
            EntryKind::Submodule => "160000",
            EntryKind::Folder => "040000",
        }
    }

    /// Whether it has content of its own.
    pub fn is_file(self) -> bool {
        !matches!(self, EntryKind::Folder | EntryKind::Submodule)
    }
}

/// A submodule, as a commit declares it. Whoever may commit chooses all of this.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Submodule {
    pub name: String,
    pub path: Vec<u8>,
    /// It may be relative to that of its parent.
    pub url: String,
}

/// A path that a work tree tracks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub struct TrackedPath {
    /// From the top of the repository. It may be a folder that a sparse checkout leaves out.
    pub path: Box<[u8]>,
    /// Whether a sparse checkout leaves it out.
    pub is_sparse: bool,
    pub is_submodule: bool,
}

/// The outcome of reading content.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Object {
    Content(Vec<u8>),
    /// It has this many bytes, which is over the limit.
    TooLarge(u64),
    /// The repository lacks it, as a partial clone may. It is never fetched.
    Missing,
}

/// The author or the committer of a commit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Signature {
    pub name: String,
    /// Without angle brackets.
    pub email: String,
    /// In seconds since 1970.
    pub time: i64,
    /// The time zone, in minutes east of UTC.
    pub offset: i32,
}

impl Signature {
    /// `Name <address>`, or the name alone if there is no address.
    pub fn person(&self) -> String {
        if self.email.is_empty() {
            self.name.clone()
        } else {
            format!("{} <{}>", self.name, self.email)
        }
    }

    /// The time in the signature's time zone, in RFC 3339.
    pub fn date(&self) -> String {
        let offset = Offset::from_seconds(self.offset.saturating_mul(60)).unwrap_or(Offset::UTC);
        let time = Timestamp::from_second(self.time).unwrap_or_default();
        time.display_with_offset(offset).to_string()
    }

    /// The same without the time of day.
    pub fn day(&self) -> String {
        self.date().split('T').next().unwrap_or_default().to_owned()
    }
}

/// A commit's metadata and message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Commit {
    pub id: ObjectId,
    /// Empty for the first commit, and for the oldest of a shallow clone.
    pub parents: Vec<ObjectId>,
    pub author: Signature,
    pub committer: Signature,
    /// Without trailing white space.
    pub message: String,
    /// Whether the message went on beyond [`Commit::MESSAGE_BYTES`].
    pub message_is_cut: bool,
    /// What it changed, if that was asked for.
    pub changes: Vec<Change>,
}

impl Commit {
    /// A longer message is truncated.
    pub const MESSAGE_BYTES: usize = 1 << 20;

    /// The first line of the message.
    pub fn summary(&self) -> &str {
        self.message.trim_start().lines().next().unwrap_or_default()
    }
}

/// What happened to one path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Change {
    pub kind: ChangeKind,
    /// The path afterwards, or the one that was deleted.
    pub path: Vec<u8>,
    /// The path that it was renamed or copied from.
    pub from: Option<Vec<u8>>,
}

/// The kinds of [`Change`], with git's letters as their codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u8)]
#[allow(missing_docs, reason = "the names say it")]
pub enum ChangeKind {
    Added = b'A',
    Modified = b'M',
    Deleted = b'D',
    Renamed = b'R',
    Copied = b'C',
    /// Between file, link and submodule.
    TypeChanged = b'T',
}

impl ChangeKind {
    /// The word for it in JSON.
    pub fn name(self) -> &'static str {
        match self {
            ChangeKind::Added => "added",
            ChangeKind::Modified => "modified",
            ChangeKind::Deleted => "deleted",
            ChangeKind::Renamed => "renamed",
            ChangeKind::Copied => "copied",
            ChangeKind::TypeChanged => "type changed",
        }
    }

    /// The kind with this code.
    pub fn from_letter(letter: u8) -> Option<ChangeKind> {
        use ChangeKind::*;
        let kinds = [Added, Modified, Deleted, Renamed, Copied, TypeChanged];
        kinds.into_iter().find(|&kind| kind as u8 == letter)
    }
}

/// How one file differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct FileDiff {
    /// A change of type comes as a deletion and an addition.
    pub change: Change,
    pub old_kind: Option<EntryKind>,
    pub new_kind: Option<EntryKind>,
    /// The ids of its old and its new content. A submodule has none, nor has a file outside git.
    pub contents: [Option<ObjectId>; 2],
    /// Whether it differs and has no hunks, being binary or too large to compare.
    pub is_binary: bool,
    /// For [`DiffDetail::Binary`](crate::DiffDetail::Binary): the lines after `GIT binary patch`.
    pub binary_patch: String,
    /// Whether lines are left out after the last one given.
    pub is_cut: bool,
    /// Ascending.
    pub hunks: Vec<Hunk>,
}

/// A run of changed lines, with its context.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Hunk {
    /// The first old line, from 1; or the line before, if there are none. `new_start` is alike.
    pub old_start: usize,
    pub old_lines: usize,
    pub new_start: usize,
    pub new_lines: usize,
    /// The line that seems to open the enclosing function.
    pub heading: Vec<u8>,
    /// In the order of a unified diff.
    pub lines: Vec<DiffLine>,
}

/// A line of a [`Hunk`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct DiffLine {
    pub kind: LineKind,
    /// Without its line feed.
    pub text: Vec<u8>,
    /// Whether it ends its file without a line feed.
    pub is_unterminated: bool,
}

/// The kinds of [`DiffLine`], with their signs in a unified diff as their codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u8)]
#[allow(missing_docs, reason = "the names say it")]
pub enum LineKind {
    Context = b' ',
    Removed = b'-',
    Added = b'+',
}

/// Where the lines of a file come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blame {
    /// The commits that `spans` name.
    pub origins: Vec<BlameOrigin>,
    /// Ascending, and without gaps.
    pub spans: Vec<BlameSpan>,
    /// The lines, from 1, of the repository's list of commits to ignore that are not commit ids.
    pub bad_ignore_lines: Vec<usize>,
}

/// A commit that some lines come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct BlameOrigin {
    pub id: ObjectId,
    pub author: Signature,
    pub committer: Signature,
    /// The first line of its message.
    pub summary: String,
}

/// Consecutive lines from one commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlameSpan {
    /// The first line, from 1.
    pub line: usize,
    /// The number of lines.
    pub lines: usize,
    /// A position in [`Blame::origins`]. None for lines that are not committed.
    pub origin: Option<usize>,
    /// The file's path in that commit.
    pub original_path: Vec<u8>,
    /// The first line's number there.
    pub original_line: usize,
    /// The parent of that commit that has the file too, by any name.
    pub previous: Option<ObjectId>,
}
