//! Bringing an index up to date because a query asks, from the options that the index has stored.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indicatif::HumanDuration;
use srcdex_api::Failure;
use srcdex_os::Canonical;
use srcdex_reader::{Index, Result};
use srcdex_store::{StateCache, Store};

use crate::plan::is_in_tree_of;
use crate::update::{draft, is_behind, update_fetched};
use crate::{Cause, Plan, Progress, Update, Watch, indexed_projects};

/// For the few changes that cause no event.
const RESCAN_INTERVAL: Duration = Duration::from_secs(10 * 60);

/// Whether one of `places`, which have no links, is in a tree of the index in `directory`.
pub fn covers(directory: &Path, places: &[&Path]) -> bool {
    let projects = indexed_projects(directory);
    projects.iter().any(|project| places.iter().any(|place| is_in_tree_of(project, place)))
}

/// Whether a query may write the index. Only its owner's may: another user, and root above all,
/// could add files that the owner may not read.
pub fn may_write(directory: &Path) -> bool {
    let Ok(metadata) = directory.metadata() else { return false };
    #[cfg(target_os = "linux")]
    {
        use std::os::unix::fs::MetadataExt;
        let is_owner = metadata.uid() == rustix::process::geteuid().as_raw();
        // This also finds a file system that is mounted read-only.
        if !is_owner || rustix::fs::access(directory, rustix::fs::Access::WRITE_OK).is_err() {
            return false;
        }
    }
    !metadata.permissions().readonly()
}

/// A watch of every tree of the index.
pub fn watch(directory: &Path) -> Watch {
    let planned = directory.to_owned();
    let cache = StateCache::default();
    let shared = cache.clone();
    Watch::new(directory, Arc::new(move || request(&planned, &shared)), RESCAN_INTERVAL, cache)
}

/// Compares every tree with the index, and opens it with what has changed. If another process is
/// writing the index, the changes go into a draft.
pub fn compare_and_open(directory: &Path) -> Result<Index> {
    let cache = StateCache::default();
    let mut request = match request(directory, &cache) {
        Ok(request) => request,
        Err(reason) => return Ok(Index::open(directory)?.with_stale_reason(&reason)),
    };
    if let Ok(summary) = update_fetched(directory, &request, &Progress::default()) {
        request.projects.retain(|project| {
            summary.failures.iter().any(|failure| failure.project == project.name)
        });
        if request.projects.is_empty() {
            return Ok(Index::for_readers(cache.open(directory)?.into()));
        }
    }
    let published = Arc::new(cache.open(directory)?);
    Ok(match draft(&published, &request) {
        Ok((store, _)) => Index::for_readers(store.into()),
        Err(error) => Index::for_readers(published).with_stale_reason(&error.to_string()),
    })
}

/// Opens an index that may not be written. Where the tree around one of `places` has changed since
/// it was indexed, the answers say how old it is.
pub fn open_with_age(directory: &Path, places: &[&Path]) -> Result<Index> {
    let mut store = Store::open(directory)?;
    let index = Index::for_readers(store.clone().into());
    let directory = directory.canonical().unwrap_or_default();
    for project in index.projects().filter(|project| !project.is_bare()) {
        let is_near = places.iter().any(|place| is_in_tree_of(project.source(), place));
        if is_near && is_behind(&index, project, &directory).unwrap_or(true) {
            let age = jiff::Timestamp::now().duration_since(project.checked_at());
            let age = HumanDuration(age.try_into().unwrap_or_default());
            let reason = format!(
                "it was indexed {age} ago and its files have changed since, but you cannot write the index"
            );
            store.manifest.failures.insert(project.name().to_owned(), reason);
        }
    }
    Ok(Index::for_readers(store.into()))
}

/// All that the index's runs ask for, except their mirrors. A run that cannot be planned fails its
/// projects, and leaves the others alone.
fn request(directory: &Path, cache: &StateCache) -> std::result::Result<Update, String> {
    let mut total = Update { cause: Cause::Query, cache: cache.clone(), ..Update::default() };
    for plan in Plan::stored(directory, cache).map_err(|error| format!("{error:#}"))? {
        let request = plan.request().unwrap_or_else(|reason| {
            let projects = indexed_projects(directory).into_iter();
            let owned = projects.filter(|project| plan.owns(project));
            let failures =
                owned.map(|project| Failure { project: project.name, reason: reason.clone() });
            let inputs = [plan.path()].into_iter().chain(plan.configuration()).map(Path::to_owned);
            Update { failures: failures.collect(), inputs: inputs.collect(), ..Update::default() }
        });
        total = total.join(request);
    }
    total.projects.retain(|project| project.remote.is_none());
    total.mirrors.clear();
    Ok(total)
}
