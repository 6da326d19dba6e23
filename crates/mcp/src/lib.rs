//! The front for coding agents: a few tools, over the Model Context Protocol.
//!
//! A tool is a struct of arguments, which asks the service and prints its answer as text. A
//! transport turns a message into a [`Call`], and a [`Runner`] opens a service and runs the call.

mod batches;
mod context;
mod page;
mod protocol;
mod schema;
mod stdio;
mod target;
mod tools;

pub use protocol::{Pending, Runner, answer_http};
use srcdex_api::ErrorKind;
pub use stdio::serve_stdio;
pub use tools::Call;

/// The result of a tool.
pub type Result<T> = std::result::Result<T, Failure>;

/// Why a tool has no answer, and what to do instead. An agent reads it.
#[derive(Clone, Debug)]
pub struct Failure(pub String);

impl From<srcdex_api::Error> for Failure {
    fn from(error: srcdex_api::Error) -> Failure {
        let advice = match &error.kind {
            ErrorKind::Query { pointer, .. } => {
                &format!("\n{pointer}\nCorrect that, or use `grep` with fixed=true.")
            }
            ErrorKind::PatternSyntax => "\nCorrect that, or set fixed=true.",
            ErrorKind::PatternLineBreak => "; set multiline=true",
            ErrorKind::Skipped => "; no tool here can read it",
            ErrorKind::IsFolder => "; name a file in it, which `outline` lists",
            ErrorKind::NameNotOnLine => "\nCorrect `line`, or leave it out.",
            ErrorKind::NameNotInFile => "; leave `path` out to look everywhere",
            ErrorKind::AmbiguousName => "\nTo choose, add the `line` of one.",
            ErrorKind::NoHistory => "; only `log` and `blame` need history, the other tools work",
            ErrorKind::UnknownRevision => {
                "; `rev` takes a branch, a tag or a commit's id, as `log` lists them"
            }
            ErrorKind::Damaged(_) => "; ask the user to run `srcdex verify`",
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
