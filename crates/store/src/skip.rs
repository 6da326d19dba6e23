//! The record of what was left out of a snapshot, and why.

use std::fmt;

use zerocopy::TryFromBytes;

use self::SkipReason::*;
use crate::varint;

/// The prefix of [`Skip::detail`] for a path that an exclusion names.
pub const EXCLUSION_PREFIX: &str = "--exclude ";

/// Something in the tree whose content is not, or not wholly, indexed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Skip {
    /// Relative to the project. A folder's ends in a slash.
    pub path: Vec<u8>,
    pub reason: SkipReason,
    /// The system's message, a link's target or the like. May be empty.
    pub detail: String,
}

/// Why content was skipped. The codes are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, TryFromBytes)]
#[repr(u8)]
pub enum SkipReason {
    /// It is not text.
    Binary = 0,
    /// It starts as text, which is indexed, and goes on as binary data.
    BinaryTail = 1,
    /// It is a symbolic link that hides nothing. The detail is `to TARGET`.
    Symlink = 2,
    /// It is a pipe, socket or device.
    Special = 3,
    /// It does not fit the memory setting.
    TooLarge = 4,
    /// The system refused to read it.
    Unreadable = 5,
    /// It was being written whenever it was read. The last reading is indexed.
    Unstable = 6,
    /// An ignore rule or an exclusion names it.
    Ignored = 7,
    /// A revision names another repository there.
    Submodule = 8,
    /// It holds credentials.
    Secret = 9,
    /// It is a symbolic link to outside the project. The detail is `to TARGET`.
    OutsideLink = 10,
    /// The repository has it, and the work tree lacks it.
    NotCheckedOut = 11,
    /// It is a pointer of Git LFS, which stands in for content that may be text.
    LfsPointer = 12,
    /// It is named like source code, but all of it or its end is binary data.
    BinarySource = 13,
    /// It is an archive of which only the start could be read.
    UnpackedInPart = 14,
    /// It is a git folder, a second work tree or an index, which would only repeat other files.
    Internal = 15,
}

impl SkipReason {
    /// Whether it may hide text that a user expects to find.
    pub fn is_gap(self) -> bool {
        let is_elsewhere = matches!(self, Submodule | OutsideLink | NotCheckedOut | LfsPointer);
        self.is_transient() || is_elsewhere || matches!(self, BinarySource | UnpackedInPart)
    }

    /// Whether the next update may succeed with the same file.
    pub fn is_transient(self) -> bool {
        matches!(self, TooLarge | SkipReason::Unreadable | SkipReason::Unstable)
    }

    /// Whether it depends only on a file's content, and so is valid while that is unchanged.
    pub fn depends_on_content(self) -> bool {
        let is_link = matches!(self, Symlink | OutsideLink | LfsPointer);
        is_link || matches!(self, Binary | BinaryTail | BinarySource | UnpackedInPart)
    }
}

impl Skip {
    /// Encodes a snapshot's section of skips.
    pub(crate) fn encode_list(skips: &[Skip]) -> Vec<u8> {
        let mut out = Vec::new();
        for skip in skips {
            out.push(skip.reason as u8);
            varint::push_bytes(&mut out, &skip.path);
            varint::push_bytes(&mut out, skip.detail.as_bytes());
        }
        out
    }

    pub(crate) fn decode_list(mut input: &[u8]) -> Option<Vec<Skip>> {
        let mut skips = Vec::new();
        while let Some(code) = input.split_off(..1) {
            let reason = SkipReason::try_read_from_bytes(code).ok()?;
            let path = varint::take_bytes(&mut input)?.to_vec();
            skips.push(Skip { path, reason, detail: varint::take_string(&mut input)? });
        }
        Some(skips)
    }

    /// Whether an exclusion names it. A server must hide even that such a path exists.
    pub fn is_excluded(&self) -> bool {
        self.reason == Ignored && self.detail.starts_with(EXCLUSION_PREFIX)
    }

    /// Whether it is a folder, so that the names in it are missing too.
    pub fn is_folder(&self) -> bool {
        self.path.ends_with(b"/") || self.reason == Submodule
    }

    /// Whether this is the file or folder at `path`, or lies below it. The empty path is the root.
    pub fn is_within(&self, path: &[u8]) -> bool {
        path.is_empty() || is_at_or_below(&self.path, path)
    }

    /// Whether this is the file or folder at `path`, or something above it.
    pub fn covers(&self, path: &[u8]) -> bool {
        is_at_or_below(path, self.path.strip_suffix(b"/").unwrap_or(&self.path))
    }
}

fn is_at_or_below(path: &[u8], folder: &[u8]) -> bool {
    matches!(path.strip_prefix(folder), Some([] | [b'/', ..]))
}

impl fmt::Display for SkipReason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Binary => "binary",
            BinaryTail => "partly binary",
            Symlink => "symlink",
            Special => "not a regular file",
            TooLarge => "too large",
            Unreadable => "unreadable",
            Unstable => "changing while read",
            Ignored => "ignored",
            Submodule => "submodule",
            Secret => "secret",
            OutsideLink => "link out of the project",
            NotCheckedOut => "not checked out",
            LfsPointer => "Git LFS pointer",
            BinarySource => "binary data in a source file",
            UnpackedInPart => "unpacked in part",
            Internal => "not source",
        })
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.detail.is_empty() { "" } else { ", " };
        write!(out, "{}{separator}{}", self.reason, self.detail)
    }
}
