//! The record of what was left out of a snapshot, and why.

use std::fmt;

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
    /// It is a symbolic link.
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
}

impl SkipReason {
    pub(crate) const ALL: [SkipReason; 9] = {
        use SkipReason::*;
        [Binary, BinaryTail, Symlink, Special, TooLarge, Unreadable, Unstable, Ignored, Submodule]
    };

    /// Whether a search of the tree itself might find text that a search of the index misses.
    pub fn is_gap(self) -> bool {
        matches!(self, SkipReason::TooLarge | SkipReason::Unreadable | SkipReason::Unstable)
    }
}

impl Skip {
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
