//! `srcdex verify`

use std::path::Path;

use anyhow::Result;
use indicatif::DecimalBytes;
use srcdex_indexer::Location;
use srcdex_store::Error as StoreError;

use super::Outcome;
use crate::output::{counted, print, warn};

/// Marks the index that holds the file `damaged`, so that the next update repairs it.
pub fn request_repair(damaged: &Path) {
    match srcdex_store::mark_damaged(damaged.parent().unwrap_or(damaged)) {
        Ok(()) => warn("to repair the index, run `srcdex index` on its tree"),
        Err(foreign @ StoreError::Foreign(_)) => warn(foreign),
        Err(_) => warn("to repair the index, its owner runs `srcdex verify` and `srcdex index`"),
    }
}

pub fn run(location: &Location) -> Result<Outcome> {
    let verification = srcdex_indexer::verify(&location.find_index(None)?)?;
    if !verification.errors.is_empty() {
        verification.errors.iter().for_each(warn);
        let mut errors = verification.errors.iter();
        if let Some(StoreError::Damaged { path, .. }) =
            errors.find(|error| matches!(error, StoreError::Damaged { .. }))
        {
            request_repair(path);
        }
        return Ok(Outcome::Failed);
    }
    let files = counted(verification.files, "file");
    let size = DecimalBytes(verification.bytes);
    print(format!("ok: every checksum matches in {files} ({size})\n"))?;
    Ok(Outcome::Found)
}
