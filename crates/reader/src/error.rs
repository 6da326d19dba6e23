//! The errors of reading, searching and updating an index.

/// The result of an operation on an index.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an update or a search failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The index is missing, damaged or cannot be written.
    #[error(transparent)]
    Store(#[from] srcdex_store::Error),
    /// A project's folder cannot be listed.
    #[error(transparent)]
    Source(#[from] srcdex_source::Error),
    /// A version control command failed.
    #[error(transparent)]
    Vcs(#[from] srcdex_vcs::Error),
    /// A path has no version history.
    #[error("{0}")]
    NoHistory(String),
    /// A revision has no such file.
    #[error("{0}")]
    NoSuchFile(String),
    /// Another question about history cannot be answered.
    #[error("{0}")]
    History(String),
    /// A regex is malformed.
    #[error(transparent)]
    Pattern(#[from] PatternError),
    /// A project's rules name something that does not exist.
    #[error("{0}")]
    Rules(String),
    /// An update cannot be done as it was asked for.
    #[error("{0}")]
    Request(String),
    /// A query parses, but cannot be answered.
    #[error("{0}")]
    Query(String),
    /// No repository could add to a log. In one shard of a cluster, that need not fail the log.
    #[error(transparent)]
    NoLog(Box<Error>),
    /// Another part of a cluster failed.
    #[error(transparent)]
    Remote(#[from] srcdex_api::Error),
    /// A bug made the work panic. Standard error has the details.
    #[error("a fault in srcdex ended the update")]
    Panicked,
    /// The caller cancelled the work.
    #[error("the search was interrupted")]
    Cancelled,
}

impl From<Error> for srcdex_api::Error {
    fn from(error: Error) -> srcdex_api::Error {
        use srcdex_api::ErrorKind;
        use srcdex_vcs::Error as Vcs;
        let kind = match error {
            Error::NoLog(cause) => return (*cause).into(),
            Error::Remote(error) => return error,
            Error::Store(srcdex_store::Error::Damaged { ref path, .. }) => {
                ErrorKind::Damaged(path.clone())
            }
            Error::Store(srcdex_store::Error::Missing(_)) => ErrorKind::Unavailable,
            Error::Pattern(PatternError::Syntax(_)) => ErrorKind::PatternSyntax,
            Error::Pattern(PatternError::LineBreak) => ErrorKind::PatternLineBreak,
            Error::Pattern(_) | Error::Query(_) | Error::History(_) => ErrorKind::Invalid,
            Error::Vcs(Vcs::AmbiguousRevision(_) | Vcs::BadPath(_) | Vcs::NeedsGit(_)) => {
                ErrorKind::Invalid
            }
            Error::Vcs(Vcs::UnknownRevision(_)) => ErrorKind::UnknownRevision,
            Error::NoHistory(_) | Error::Vcs(Vcs::NotFetched(_)) => ErrorKind::NoHistory,
            Error::NoSuchFile(_) => ErrorKind::NotFound,
            Error::Cancelled => ErrorKind::Cancelled,
            _ => ErrorKind::Internal,
        };
        kind.with(error)
    }
}

/// Why a pattern cannot be searched for.
#[derive(Debug, thiserror::Error)]
pub enum PatternError {
    /// An invalid regex. The message points at the error.
    #[error("{0}")]
    Syntax(String),
    /// It holds a line feed, and is not multi-line.
    #[error("the pattern holds a line break, which no single line can match")]
    LineBreak,
    /// Its automaton would be too large.
    #[error("the pattern is too large to compile; shorten it or its repetitions")]
    TooLarge,
}
