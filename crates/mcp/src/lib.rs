//! The front for coding agents: a few tools, over the Model Context Protocol.
//!
//! A tool is a plain function from an index and its arguments to text. A transport turns a message
//! into a [`Call`], and leaves it to its host to find an index and run that.

mod arguments;
mod page;
mod paths;
mod protocol;
mod request;
mod target;
mod tools;
mod transports;

pub use paths::{Paths, Place, ProjectPaths};
pub use protocol::{Pending, Runner};
pub use tools::Call;
pub use transports::{answer_http, serve_stdio};

/// The result of a tool.
pub type Result<T> = std::result::Result<T, Failure>;

/// Why a tool has no answer, and what to do instead. An agent reads it.
#[derive(Clone, Debug)]
pub struct Failure(pub String);

impl From<srcdex_engine::Error> for Failure {
    fn from(error: srcdex_engine::Error) -> Failure {
        use srcdex_engine::history::VcsError;
        use srcdex_engine::{Error, StoreError};
        let advice = match &error {
            Error::Store(StoreError::Damaged { .. }) => "; ask the user to run `srcdex verify`",
            Error::NoHistory(_) => "; only `log` and `blame` need history, the other tools work",
            Error::Vcs(VcsError::UnknownRevision(_)) => {
                "; `rev` takes a branch, a tag or a commit's id, as `log` lists them"
            }
            _ => "",
        };
        Failure(format!("{error}{advice}"))
    }
}

/// Fails with a formatted message.
macro_rules! fail {
    ($($message:tt)*) => { return Err($crate::Failure(format!($($message)*))) };
}
use fail;
