//! Where files come from: folders on disk. Nothing here ever writes.

mod committed;
mod credentials;
mod exclusions;
mod filter;
mod folders;
mod ignores;
mod read;
mod touched;
mod tracked;
mod walk;

use std::io;
use std::path::PathBuf;

pub use committed::{Committed, object_stamp};
pub use credentials::{is_credential_folder, is_token_file};
pub use exclusions::Exclusions;
pub use filter::is_version_control;
pub use folders::{Folders, IGNORE_FILES};
pub use read::{ReadOutcome, open_and_prefetch, open_unchanged, read_file, read_sample};
pub use touched::Touched;
pub use walk::{FileKind, FoundFile, Listing, Walker, path_of, to_slash_path};

/// Why a folder cannot be listed at all. An error below the root becomes a skip instead.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("cannot read {path}: {cause}")]
    Root { path: PathBuf, cause: io::Error },
    #[error("bad exclusion: {0}")]
    Exclusion(ignore::Error),
}
