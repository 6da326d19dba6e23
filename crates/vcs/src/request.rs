//! The requests that take more than a few arguments.

use std::ops::RangeInclusive;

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
    /// The unchanged lines around each change.
    pub context: u32,
    /// One file's hunks are cut when they take about this much memory.
    pub file_bytes: usize,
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
