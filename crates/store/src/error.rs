//! What can go wrong with an index on disk.

use std::io;
use std::path::{Path, PathBuf};

/// The result of a store operation.
pub type Result<T> = std::result::Result<T, Error>;

/// An error in the index folder or one of its files.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("there is no index in {0}")]
    Missing(PathBuf),
    #[error("{0} holds other files and is not an index; choose an empty or new folder")]
    Foreign(PathBuf),
    #[error(
        "{directory} is being updated by {}",
        holder.map_or("another process".into(), |id| format!("process {id}"))
    )]
    Locked { directory: PathBuf, holder: Option<u32>, is_background: bool },
    #[error(
        "{path} has format {found}, and this srcdex reads up to format {newest}; upgrade srcdex"
    )]
    Version { path: PathBuf, found: u32, newest: u32 },
    #[error("{path} needs the feature `{feature}`, which this srcdex lacks; upgrade srcdex")]
    Feature { path: PathBuf, feature: String },
    #[error("{path} is damaged: {what}")]
    Damaged { path: PathBuf, what: &'static str },
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
}

impl Error {
    /// The number of the damaged file, if this error is about one.
    pub fn damaged_number(&self) -> Option<u32> {
        let Error::Damaged { path, .. } = self else { return None };
        path.file_stem()?.to_str()?.parse().ok()
    }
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
