//! Checking that an index is intact.

use std::path::Path;

use srcdex_reader::{Result, parallel};
use srcdex_store::{Error as StoreError, Store};

/// The outcome of [`verify`].
#[derive(Debug, Default)]
pub struct Verification {
    /// The number of sound files.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
    /// What is wrong with each of the others.
    pub errors: Vec<StoreError>,
}

/// Checks every checksum of the index in `directory`.
pub fn verify(directory: &Path) -> Result<Verification> {
    loop {
        let manifest = Store::read_manifest(directory)?;
        let mut paths = srcdex_store::root_paths(directory);
        paths.extend(srcdex_store::file_paths(directory, &manifest, &Default::default()));
        let check = |file: usize| Ok(srcdex_store::verify_file(&paths[file]));
        let mut verification = Verification::default();
        for outcome in parallel::map(parallel::cores(), paths.len(), check)? {
            match outcome {
                Ok(bytes) => {
                    verification.files += 1;
                    verification.bytes += bytes;
                }
                Err(error) => verification.errors.push(error),
            }
        }
        // A file that an update has replaced meanwhile is not missing.
        if verification.errors.is_empty() || Store::read_manifest(directory)? == manifest {
            return Ok(verification);
        }
    }
}
