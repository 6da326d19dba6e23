//! The object store, what a cluster keeps there, and the copies of that on a machine's disk.

mod bucket;
mod commit;
mod file_cache;
pub mod small_files;
mod state;
mod upload_repositories;

pub use self::bucket::{Bucket, Object};
pub use self::commit::Commit;
pub use self::file_cache::{FileCache, RoleFolder};
pub use self::state::*;

/// How many files are sent or fetched at once.
const TRANSFERS: usize = 8;

/// Runs `transfer` for each of `items`, a few at a time.
fn each_transfer<I: Sync, T: Send>(
    items: &[I],
    transfer: impl Fn(&I) -> anyhow::Result<T> + Sync,
) -> anyhow::Result<Vec<T>> {
    let per_thread = items.len().div_ceil(TRANSFERS).max(1);
    let transfer_all =
        |batch: &[I]| batch.iter().map(&transfer).collect::<anyhow::Result<Vec<T>>>();
    std::thread::scope(|scope| {
        let batches = items.chunks(per_thread);
        let threads = Vec::from_iter(batches.map(|batch| scope.spawn(|| transfer_all(batch))));
        let mut all = Vec::new();
        for thread in threads {
            all.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(all)
    })
}
