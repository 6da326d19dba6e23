//! Narrowing an index to the projects that a caller may read.

use std::collections::HashSet;

use parking_lot::Mutex;
use srcdex_api::host::{Grant, Source};
use srcdex_os::Canonical;
use srcdex_paths::normalised;
use srcdex_reader::{Index, Project};
use srcdex_store::ProjectSource;

/// A cache of the mirrors whose indexed content is known to come from their current URL, in one
/// state of the index. Checking that reads the disk.
pub(crate) type FetchedMirrors = Mutex<HashSet<String>>;

/// `index`, as if it held only what is granted.
pub(crate) fn narrow(index: Index, grant: &Grant, fetched: &FetchedMirrors) -> Index {
    let Grant::Projects(granted) = grant else { return index };
    let is_readable = |(name, source): &(&String, &Option<Source>)| {
        index.project(name).is_some_and(|project| {
            !index.has_reused_name(project)
                && source.as_ref().is_none_or(|source| {
                    is_indexed_from(project.source(), source, || is_fetched(project, fetched))
                })
        })
    };
    index.permitted(granted.iter().filter(is_readable).map(|(name, _)| &name[..]))
}

/// Changed rules apply at once, before the index is updated. Until then, a project that was given
/// another source still holds the old one's content.
pub(crate) fn is_indexed_from(
    project: &ProjectSource,
    source: &Source,
    is_fetched: impl FnOnce() -> bool,
) -> bool {
    match source {
        Source::Folder(path) => {
            // The folder may be on a disk that is not mounted.
            let real = || path.canonical().unwrap_or_else(|_| normalised(path));
            *path == project.root || real() == project.root
        }
        Source::Forge(key) => project.forge.as_ref().is_some_and(|forge| forge.key == *key),
        Source::Remote(url) => project.remote.as_ref() == Some(url) && is_fetched(),
    }
}

/// Whether a mirror's content comes from its present URL.
fn is_fetched(project: Project<'_>, fetched: &FetchedMirrors) -> bool {
    if fetched.lock().contains(project.name()) {
        return true;
    }
    let is_fetched = !project.has_outdated_url();
    fetched.lock().extend(is_fetched.then(|| project.name().to_owned()));
    is_fetched
}
