//! Where files come from: folders on disk. Nothing here ever writes.

mod exclusions;
mod folders;
mod ignores;
mod read;
mod touched;
mod walk;

use std::io;
use std::path::PathBuf;

pub use exclusions::Exclusions;
pub use folders::Folders;
pub use read::{Reading, open_ahead, open_unchanged, read_file, read_sample};
pub use touched::Touched;
pub use walk::{FoundFile, Listing, Walker, path_of};

/// Why a folder cannot be listed at all. Trouble further down becomes a skip instead.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("cannot read {path}: {cause}")]
    Root { path: PathBuf, cause: io::Error },
    #[error("bad exclusion: {0}")]
    Exclusion(ignore::Error),
}
