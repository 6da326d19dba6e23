//! The record of what was left out of a snapshot, and why.

use std::fmt;

/// What the detail of an ignored path starts with, if an exclusion names it.
pub const EXCLUSION_PREFIX: &str = "--exclude ";

/// Something in the tree whose content is not, or not wholly, indexed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skip {
    /// Relative to the project. A folder's ends in a slash.
    pub path: Vec<u8>,
    /// Why.
    pub reason: SkipReason,
    /// What the system said, if anything.
    pub detail: String,
}

/// Why content was skipped. The codes are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    pub(crate) const ALL: [SkipReason; 16] = {
        use SkipReason::*;
        [
            Binary,
            BinaryTail,
            Symlink,
            Special,
            TooLarge,
            Unreadable,
            Unstable,
            Ignored,
            Submodule,
            Secret,
            OutsideLink,
            NotCheckedOut,
            LfsPointer,
            BinarySource,
            UnpackedInPart,
            Internal,
        ]
    };

    /// Whether it may hide text that a user expects to find.
    pub fn is_gap(self) -> bool {
        use SkipReason::*;
        self.is_transient()
            || matches!(
                self,
                Submodule
                    | OutsideLink
                    | NotCheckedOut
                    | LfsPointer
                    | BinarySource
                    | UnpackedInPart
            )
    }

    /// Whether the next update may fare better with the same file.
    pub fn is_transient(self) -> bool {
        matches!(self, SkipReason::TooLarge | SkipReason::Unreadable | SkipReason::Unstable)
    }

    /// Whether it follows from a file's content, and so holds while that stays the same.
    pub fn is_of_content(self) -> bool {
        use SkipReason::*;
        matches!(
            self,
            Binary
                | BinaryTail
                | Symlink
                | OutsideLink
                | LfsPointer
                | BinarySource
                | UnpackedInPart
        )
    }
}

impl Skip {
    /// Whether an exclusion names it. Readers of a server must not even learn that it exists.
    pub fn is_excluded(&self) -> bool {
        self.reason == SkipReason::Ignored && self.detail.starts_with(EXCLUSION_PREFIX)
    }

    /// Whether it is a folder, so that the names in it are missing too.
    pub fn is_folder(&self) -> bool {
        self.path.ends_with(b"/") || self.reason == SkipReason::Submodule
    }

    /// Whether this is the file or folder at `path`, or lies below it. The empty path is the root.
    pub fn is_within(&self, path: &[u8]) -> bool {
        path.is_empty()
            || self
                .path
                .strip_prefix(path)
                .is_some_and(|rest| rest.first().is_none_or(|&byte| byte == b'/'))
    }

    /// Whether this is the file or folder at `path`, or something above it.
    pub fn covers(&self, path: &[u8]) -> bool {
        let own = self.path.strip_suffix(b"/").unwrap_or(&self.path);
        path.strip_prefix(own).is_some_and(|rest| rest.first().is_none_or(|&byte| byte == b'/'))
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            SkipReason::Binary => "binary",
            SkipReason::BinaryTail => "partly binary",
            SkipReason::Symlink => "symlink",
            SkipReason::Special => "not a regular file",
            SkipReason::TooLarge => "too large",
            SkipReason::Unreadable => "unreadable",
            SkipReason::Unstable => "changing while read",
            SkipReason::Ignored => "ignored",
            SkipReason::Submodule => "submodule",
            SkipReason::Secret => "secret",
            SkipReason::OutsideLink => "link out of the project",
            SkipReason::NotCheckedOut => "not checked out",
            SkipReason::LfsPointer => "Git LFS pointer",
            SkipReason::BinarySource => "binary data in a source file",
            SkipReason::UnpackedInPart => "unpacked in part",
            SkipReason::Internal => "not source",
        })
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}{}{}",
            self.reason,
            if self.detail.is_empty() { "" } else { ", " },
            self.detail
        )
    }
}
