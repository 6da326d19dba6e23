//! What can go wrong with a repository.

use std::io;
use std::path::{Path, PathBuf};

/// The result of a call to a repository.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call to a repository failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("history needs the `{0}` program, which is not on PATH")]
    NoProgram(String),
    #[error("{0} needs a git repository")]
    NeedsGit(&'static str),
    #[error("the history of {0} is not fetched that far; run `srcdex index`")]
    NotFetched(String),
    #[error("{path} is not a usable repository: {why}")]
    Unusable { path: PathBuf, why: String },
    #[error(
        "{0} is a treeless clone, which does not know the files of old commits; `git fetch --refetch --filter=blob:none` fetches their names"
    )]
    Treeless(PathBuf),
    #[error("no commit is called `{0}`")]
    UnknownRevision(String),
    #[error("`{0}` is the start of several ids; give more digits")]
    AmbiguousRevision(String),
    #[error("`{0}` is not a path inside a repository")]
    BadPath(String),
    #[error("cannot mirror {url}: {why}")]
    Mirror { url: String, why: String },
    #[error("{command} failed in {path}: {message}")]
    Failed { command: String, path: PathBuf, message: String },
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    #[error("cannot write the content: {0}")]
    Output(io::Error),
}

/// Names the file in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.to_owned(), cause })
    }
}
