//! Why a request failed.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Error>;

/// A front shows the message, and chooses a status and its own advice by the kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ErrorKind {
    /// The request cannot be answered as written.
    Invalid,
    /// The query does not parse.
    Query {
        /// The field of the form that has the error.
        field: Option<String>,
        /// The byte offset of the error in that field.
        position: usize,
        /// Two lines: the text, and a caret under the error.
        pointer: String,
    },
    /// A pattern is not a valid regex.
    PatternSyntax,
    /// A pattern holds a line feed, and is not multi-line.
    PatternLineBreak,
    /// There is no such project, file or job.
    NotFound,
    /// The path exists in the source tree, but the index skipped it.
    Skipped,
    /// A file was asked for, and the path is a folder.
    IsFolder,
    /// The line of a target lacks its name.
    NameNotOnLine,
    /// The file of a target lacks its name.
    NameNotInFile,
    /// The file of a target defines its name several times.
    AmbiguousName,
    /// The path has no version history.
    NoHistory,
    /// The repository has no commit of that name.
    UnknownRevision,
    /// The request needs an indexed revision.
    RevisionNotIndexed,
    /// This file of the index fails its checksum.
    Damaged(PathBuf),
    /// The index is read-only here.
    ReadOnly,
    /// The first update is still running.
    NotReady,
    /// There is no index to answer from, or no room for the request.
    Unavailable,
    /// No copy of these shards of a cluster answers.
    Unreachable(Vec<u32>),
    /// No copy of a shard still has the state that the request began with.
    Outdated,
    Cancelled,
    Internal,
}

impl ErrorKind {
    /// An error of this kind.
    pub fn with(self, message: impl ToString) -> Error {
        Error { kind: self, message: message.to_string() }
    }
}
