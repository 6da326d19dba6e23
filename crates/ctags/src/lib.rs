//! Definitions from Universal Ctags, when it is installed.
//!
//! Each [`Session`] keeps one process running in ctags' interactive mode, and hands it texts
//! through a pipe. The process reads no option file and is never told a path.

mod arguments;
mod budget;
mod definitions;
mod dialect;
mod layout;
mod locate;
mod probe;
mod process;
mod regex_parsers;
mod session;
mod source;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

pub use probe::Unavailable;
pub use session::Session;

/// Raised whenever the same ctags gives other definitions for some file.
pub const REVISION: u32 = 1;

/// An installation of Universal Ctags that has the required features. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Ctags(Arc<Installation>);

#[derive(Debug)]
struct Installation {
    /// Absolute.
    program: PathBuf,
    version: String,
    parsers: arguments::Parsers,
}

impl Ctags {
    /// Checks `program` or, without one, finds the first program with one of its usual names
    /// on `PATH` that is suitable.
    pub fn find(program: Option<&Path>) -> Result<Ctags, Unavailable> {
        probe::find(program).map(|installation| Ctags(Arc::new(installation)))
    }

    /// A text that changes when [`Ctags::find`] might find another. It starts no process.
    pub fn stamp(program: Option<&Path>) -> String {
        let files = probe::candidates(program).into_iter().filter_map(|file| file.metadata().ok());
        let stamp = |file: std::fs::Metadata| {
            let modified =
                file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            format!("{} {};", file.len(), modified.unwrap_or_default().as_nanos())
        };
        files.map(stamp).collect()
    }

    /// The program that is run.
    pub fn program(&self) -> &Path {
        &self.0.program
    }

    /// The version that it reports, such as `5.9.0`, with the revision if it names one.
    pub fn version(&self) -> &str {
        &self.0.version
    }

    /// Whether [`Session::definitions`] takes this parser's name, in any case.
    pub fn has_parser(&self, name: &str) -> bool {
        self.0.parsers.position(name).is_some()
    }

    /// A session for one thread. Its process starts with the first text and ends on drop.
    pub fn session(&self) -> Session {
        Session::new(Arc::clone(&self.0))
    }
}
