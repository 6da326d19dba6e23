//! What repositories answer with.

use jiff::Timestamp;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use crate::ObjectId;

/// A name for a commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ref {
    /// What sort of name it is.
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

/// The sorts of [`Ref`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum RefKind {
    Branch,
    RemoteBranch,
    Tag,
}

/// Something in a commit's tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// From the top of the repository.
    pub path: Vec<u8>,
    /// What it is.
    pub kind: EntryKind,
    /// Its content. A link's is its target, and a submodule's id is a commit of another repository.
    pub id: ObjectId,
    /// In bytes. None for folders, submodules, and content that a partial clone lacks.
    pub size: Option<u64>,
}

/// The sorts of [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub enum EntryKind {
    File,
    Executable,
    Symlink,
    Submodule,
    Folder,
}

/// A path that a work tree tracks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TrackedPath {
    /// From the top of the repository. It may be a folder that a sparse checkout leaves out.
    pub path: Box<[u8]>,
    /// Whether a sparse checkout leaves it out.
    pub is_sparse: bool,
    /// Whether it is a submodule.
    pub is_submodule: bool,
}

/// The outcome of reading content.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Object {
    /// All of it.
    Content(Vec<u8>),
    /// It has this many bytes, which is over the limit.
    TooLarge(u64),
    /// The repository lacks it, as a partial clone may. It is never fetched.
    Missing,
}

/// Who did something, and when.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    /// Their name.
    pub name: String,
    /// Their address, without brackets.
    pub email: String,
    /// In seconds since 1970.
    pub time: i64,
    /// How many minutes their clock was ahead of UTC.
    pub offset: i32,
}

impl Signature {
    /// The time on the person's own clock, in RFC 3339.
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

/// A commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    /// Its name.
    pub id: ObjectId,
    /// Empty for the first commit, and for the oldest of a shallow clone.
    pub parents: Vec<ObjectId>,
    /// Who wrote it.
    pub author: Signature,
    /// Who applied it.
    pub committer: Signature,
    /// Without trailing white space.
    pub message: String,
    /// Whether the message went on beyond [`Commit::MESSAGE_BYTES`].
    pub message_is_cut: bool,
    /// What it changed, if that was asked for.
    pub changes: Vec<Change>,
}

impl Commit {
    /// The most of a message that is read.
    pub const MESSAGE_BYTES: usize = 1 << 20;

    /// The first line of the message.
    pub fn summary(&self) -> &str {
        self.message.trim_start().lines().next().unwrap_or_default()
    }
}

/// What happened to one path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// What.
    pub kind: ChangeKind,
    /// The path afterwards, or the one that was deleted.
    pub path: Vec<u8>,
    /// The path that it was renamed or copied from.
    pub from: Option<Vec<u8>>,
}

/// The sorts of [`Change`], with git's letters as their codes.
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
        let all = [Added, Modified, Deleted, Renamed, Copied, TypeChanged];
        all.into_iter().find(|&kind| kind as u8 == letter)
    }
}

/// How one file differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileDiff {
    /// Which file. A change of type comes as a deletion and an addition.
    pub change: Change,
    /// What it was.
    pub old_kind: Option<EntryKind>,
    /// What it is.
    pub new_kind: Option<EntryKind>,
    /// The ids of its old and its new content. A submodule has none.
    pub contents: [Option<ObjectId>; 2],
    /// Whether it differs and has no hunks, being binary or too large to compare.
    pub is_binary: bool,
    /// Whether lines are left out after the last one given.
    pub is_cut: bool,
    /// Ascending.
    pub hunks: Vec<Hunk>,
}

/// Changed lines that stand together, and those around them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hunk {
    /// The first old line, from 1; or the line before, if there are none.
    pub old_start: usize,
    /// The number of old lines.
    pub old_lines: usize,
    /// Like `old_start`.
    pub new_start: usize,
    /// The number of new lines.
    pub new_lines: usize,
    /// The line that seems to open the enclosing function.
    pub heading: Vec<u8>,
    /// In the order of a unified diff.
    pub lines: Vec<DiffLine>,
}

/// A line of a [`Hunk`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffLine {
    /// Which sides have it.
    pub kind: LineKind,
    /// Without its line feed.
    pub text: Vec<u8>,
    /// Whether it ends its file without a line feed.
    pub is_unterminated: bool,
}

/// The sorts of [`DiffLine`], with their signs in a unified diff as their codes.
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
    /// The lines, from 1, of the repository's list of commits to ignore that are no commit ids.
    pub bad_ignore_lines: Vec<usize>,
}

/// A commit that some lines come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlameOrigin {
    /// Its name.
    pub id: ObjectId,
    /// Who wrote it.
    pub author: Signature,
    /// Who applied it.
    pub committer: Signature,
    /// The first line of its message.
    pub summary: String,
}

/// Lines that came together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlameSpan {
    /// The first, from 1.
    pub line: usize,
    /// How many.
    pub lines: usize,
    /// A position in [`Blame::origins`]. None for lines that are not committed.
    pub origin: Option<usize>,
    /// The file's path in that commit.
    pub original_path: Vec<u8>,
    /// The first line's number there.
    pub original_line: usize,
}
