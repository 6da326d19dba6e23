//! Analysing a file again, if its last analysis failed for a reason that may be transient.
//!
//! A blob never changes, so each attempt has a key of its own.

use std::collections::HashSet;

use srcdex_reader::Result;
use srcdex_store::segment::BlobKey;
use srcdex_store::{BlobAddress, Store};
use srcdex_syntax::Shortfall;

use super::key_table::find_blob;

/// Bounded, so that a file that always times out does not slow every update.
const MAX_ATTEMPTS: usize = 3;

/// The blobs whose analysis is worth another attempt.
pub(super) struct Retries(HashSet<BlobAddress>);

impl Retries {
    pub fn of(store: &Store) -> Result<Retries> {
        let mut failed = HashSet::new();
        for segment in &store.segments {
            for blob in segment.partly_analysed_blobs()? {
                if let Some(Shortfall::TimeLimit | Shortfall::CtagsFailed | Shortfall::Crashed) =
                    segment.blob(blob)?.shortfall
                {
                    failed.insert(BlobAddress { segment: segment.number(), blob });
                }
            }
        }
        Ok(Retries(failed))
    }

    pub fn has(&self, blob: Option<BlobAddress>) -> bool {
        blob.is_some_and(|blob| self.0.contains(&blob))
    }

    /// The key of the attempt to use or to make, for content whose first attempt has the key `first`.
    pub fn key_to_use(&self, store: &Store, first: BlobKey) -> Result<BlobKey> {
        if self.0.is_empty() {
            return Ok(first);
        }
        let keys = std::iter::successors(Some(first), |key| Some(key.next_attempt()));
        let keys: Vec<BlobKey> = keys.take(MAX_ATTEMPTS).collect();
        // The latest first, since a merge drops the attempts that no file uses any more.
        for (attempt, key) in keys.iter().enumerate().rev() {
            if let address @ Some(_) = find_blob(store, key)? {
                let next = if self.has(address) { keys.get(attempt + 1) } else { None };
                return Ok(*next.unwrap_or(key));
            }
        }
        Ok(first)
    }
}
