//! The requests that take more than a few arguments.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::ObjectId;

/// Which commits a log looks at.
#[derive(Clone, Copy, Debug)]
pub enum Commits<'a> {
    /// This one and its ancestors, newest first.
    From(ObjectId),
    /// Just these, in this order.
    Exactly(&'a [ObjectId]),
}

/// Asks for commits.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct LogRequest<'a> {
    pub commits: Commits<'a>,
    /// Only commits that change this file or folder, and only their changes to it.
    pub path: &'a [u8],
    /// Whether `path` is a file to follow through renames.
    pub follow: bool,
    /// Only commits that change how often this text occurs in a file, unless it is empty.
    pub changed_text: Option<&'a [u8]>,
    /// Only commits that change these lines of the file at `path`, which is followed through
    /// renames. Each has its change to the file, unless it is a merge.
    pub lines: &'a [RangeInclusive<usize>],
    /// Whether to fill in [`Commit::changes`](crate::Commit::changes).
    pub changes: bool,
    /// Whether a merge has the changes against its first parent. Otherwise it has none.
    pub merge_changes: bool,
    /// Whether to apply the repository's current mailmap to names and addresses.
    pub mailmap: bool,
}

impl<'a> LogRequest<'a> {
    /// Asks for all of `commits`, with the mailmap and without changes.
    pub fn of(commits: Commits<'a>) -> LogRequest<'a> {
        LogRequest {
            commits,
            path: b"",
            follow: false,
            changed_text: None,
            lines: &[],
            changes: false,
            merge_changes: false,
            mailmap: true,
        }
    }
}

/// Asks for the differences between two commits.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct DiffRequest<'a> {
    /// The old side. With none, every file is new.
    pub from: Option<ObjectId>,
    pub to: ObjectId,
    /// Only these files and folders; with none, all. Name both paths of a renamed file.
    pub paths: &'a [&'a [u8]],
    /// A file of the old side. It is compared with the one file of `paths`, however unlike they are.
    pub old_path: Option<&'a [u8]>,
    /// Leaves out the files before the one with this [`Change::path`](crate::Change::path).
    pub skip_to: Option<&'a [u8]>,
    pub detail: DiffDetail,
    /// The unchanged lines around each change.
    pub context: u32,
    /// One file's hunks are cut when they take about this much memory.
    pub file_bytes: usize,
}

impl<'a> DiffRequest<'a> {
    /// Asks for the names of all the files that differ.
    pub fn names(from: Option<ObjectId>, to: ObjectId) -> DiffRequest<'a> {
        DiffRequest {
            from,
            to,
            paths: &[],
            old_path: None,
            skip_to: None,
            detail: DiffDetail::Names,
            context: 0,
            file_bytes: 0,
        }
    }
}

/// How much is given of each file that differs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DiffDetail {
    /// No content is compared, which is far quicker.
    Names,
    /// Its hunks.
    #[default]
    Lines,
    /// Its hunks, or the patch of a binary file.
    Binary,
}

/// Asks where the lines of a file come from.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct BlameRequest<'a> {
    /// The commit to start from. It must have the file.
    pub commit: ObjectId,
    pub path: &'a [u8],
    /// An edited copy of the file, to blame instead of the committed one.
    pub contents: Option<&'a [u8]>,
    /// Only these lines, from 1. They must exist.
    pub lines: Option<RangeInclusive<usize>>,
}
