//! Finding each project's repositories and their heads, and which of them need reading.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use srcdex_reader::rules::encoding_of;
use srcdex_store::history::{Catalog, Checkout, ProjectHistory, StoredRepository};
use srcdex_store::{MIRRORS, Manifest, ProjectSource};
use srcdex_vcs::{ObjectId, Pinned, Repository, pinned_submodules};

use super::HistoryJob;
use super::ingest::Task;

/// Raised whenever the same commit would be stored differently.
const READER_REVISION: u32 = 2;

/// A checkout as it is now, with its repository if that could be opened.
struct CheckoutState {
    checkout: Checkout,
    open: Option<OpenRepository>,
}

/// A repository, and what its stored commits must agree with.
struct OpenRepository {
    repository: Arc<dyn Repository>,
    boundary: u64,
    reader: String,
}

/// A catalog that describes the projects as they are now, and the work that is left.
pub(super) struct Refreshed {
    pub catalog: Catalog,
    pub tasks: Vec<Task>,
}

/// By project, its checkouts in the order of their folders.
type Discovered<'a> = BTreeMap<&'a String, Vec<CheckoutState>>;

/// None if `catalog` describes the projects of `manifest` already, and no work is left.
pub(super) fn refresh(
    directory: &Path,
    catalog: &Catalog,
    manifest: &Manifest,
    jobs: &[HistoryJob],
) -> Option<Refreshed> {
    let discovered = discover_all(directory, catalog, manifest, jobs);
    let sources = manifest.projects.iter().map(|project| &project.source);
    let wanted = sources.filter(|source| !source.no_history).map(|source| &source.name);
    let is_stored = |(name, states): (&&String, &Vec<CheckoutState>)| {
        let checkouts = states.iter().map(|state| &state.checkout);
        catalog.checkouts(name).is_some_and(|stored| stored.iter().eq(checkouts))
            && states.iter().all(|state| has_nothing_to_read(catalog, state))
    };
    if discovered.iter().all(is_stored)
        && wanted.eq(catalog.projects.iter().map(|project| &project.name))
    {
        return None;
    }
    let mut catalog = catalog.clone();
    catalog.projects.retain(|ProjectHistory { name, .. }| {
        manifest.project(name).is_some_and(|entry| !entry.source.no_history)
            && !discovered.contains_key(name)
    });
    for (&name, states) in &discovered {
        let checkouts = states.iter().map(|state| state.checkout.clone()).collect();
        catalog.projects.push(ProjectHistory { name: name.clone(), checkouts });
    }
    catalog.projects.sort_by(|a, b| a.name.cmp(&b.name));
    let tasks = tasks(&mut catalog, &Vec::from_iter(discovered.into_values().flatten()));
    Some(Refreshed { catalog, tasks })
}

fn has_nothing_to_read(
    catalog: &Catalog,
    CheckoutState { checkout, open }: &CheckoutState,
) -> bool {
    let Some(open) = open else { return true };
    let mut wanted = checkout.head.iter().chain(&checkout.tips);
    checkout.is_complete
        && match catalog.repository(&checkout.storage) {
            Some(stored) => {
                stored.boundary == open.boundary
                    && stored.reader == open.reader
                    && wanted.all(|tip| stored.tips.contains(tip))
            }
            None => wanted.next().is_none(),
        }
}

pub(super) fn checkouts_mut(catalog: &mut Catalog) -> impl Iterator<Item = &mut Checkout> {
    catalog.projects.iter_mut().flat_map(|project| &mut project.checkouts)
}

fn discover_all<'a>(
    directory: &Path,
    catalog: &Catalog,
    manifest: &Manifest,
    jobs: &'a [HistoryJob],
) -> Discovered<'a> {
    let source_of = |job: &HistoryJob| {
        Some(&manifest.project(&job.name)?.source).filter(|source| !source.no_history)
    };
    let mut projects = Discovered::new();
    let mut folders = Vec::new();
    for (job, source) in jobs.iter().filter_map(|job| Some((job, source_of(job)?))) {
        let project_folders: BTreeSet<&[u8]> =
            job.repositories.iter().map(|folder| &folder[..]).chain([&b""[..]]).collect();
        folders.extend(project_folders.into_iter().map(|folder| (job, source, folder)));
        projects.insert(&job.name, Vec::new());
    }
    let discover = |&(job, source, folder): &(&HistoryJob, &ProjectSource, &[u8])| {
        let stored = catalog.checkouts(&job.name).unwrap_or_default();
        let before = |folder: &[u8]| {
            let position = stored.binary_search_by(|checkout| checkout.folder[..].cmp(folder));
            position.ok().map(|position| &stored[position])
        };
        let tips = if folder.is_empty() { &job.tips[..] } else { &[] };
        let outer = discover_checkout(directory, source, folder, tips, before(folder));
        let mut pinned = outer
            .as_ref()
            .filter(|_| folder.is_empty())
            .map(submodules_of_bare)
            .unwrap_or_default();
        pinned.sort_by(|a, b| a.folder.cmp(&b.folder));
        let inner = pinned
            .iter()
            .filter_map(|pinned| pinned_checkout(source, pinned, before(&pinned.folder)));
        Vec::from_iter(outer.into_iter().chain(inner))
    };
    let discovered: Vec<_> = folders.par_iter().map(discover).collect();
    for ((job, ..), states) in folders.iter().zip(discovered) {
        projects.entry(&job.name).or_default().extend(states);
    }
    projects
}

/// None if the folder is under no version control after all.
fn discover_checkout(
    directory: &Path,
    project: &ProjectSource,
    folder: &[u8],
    tips: &[ObjectId],
    before: Option<&Checkout>,
) -> Option<CheckoutState> {
    let opened = match folder {
        [] => srcdex_vcs::discover(&project.root),
        _ => srcdex_vcs::open(&srcdex_source::path_of(&project.root, folder)),
    };
    let failed = |checkout: Checkout, error: srcdex_vcs::Error| {
        let checkout = Checkout { error: Some(error.to_string()), is_complete: false, ..checkout };
        Some(CheckoutState { checkout, open: None })
    };
    let blank = Checkout { folder: folder.to_vec(), ..Checkout::default() };
    let opened = opened
        .and_then(|opened| opened.map(|repository| prepared(repository, directory)).transpose());
    let repository = match opened.map(Option::flatten) {
        Ok(repository) => repository?,
        Err(error) => return failed(before.cloned().unwrap_or(blank), error),
    };
    let location = repository.location();
    let stamp = repository.head_stamp();
    let storage = location.storage.clone();
    let prefix = location.prefix.clone();
    let before = before.filter(|checkout| checkout.storage == storage && checkout.prefix == prefix);
    let mut checkout = before.cloned().unwrap_or(Checkout {
        system: repository.system(),
        storage,
        prefix,
        ..blank
    });
    checkout.precomposes_names = repository.precomposes_names();
    if !checkout.is_complete || checkout.stamp != stamp.head {
        checkout.head = match tracked_head(&*repository) {
            Ok(head) => head,
            Err(error) => return failed(checkout, error),
        };
    }
    let checkout = Checkout { stamp: stamp.head, tips: tips.to_vec(), error: None, ..checkout };
    Some(CheckoutState {
        checkout,
        open: Some(OpenRepository::new(repository, project, stamp.boundary)),
    })
}

/// `repository`, with a place in the index's `directory` for history that must be fetched. None if it
/// is only some other repository's content.
fn prepared(
    mut repository: Box<dyn Repository>,
    directory: &Path,
) -> srcdex_vcs::Result<Option<Box<dyn Repository>>> {
    if srcdex_vcs::is_committed_content(&*repository)? {
        return Ok(None);
    }
    if let Some(name) = repository.copy_name()? {
        repository.set_copy(srcdex_paths::real_path(directory).join(MIRRORS).join(name));
    }
    Ok(Some(repository))
}

impl OpenRepository {
    fn new(mut repository: Box<dyn Repository>, project: &ProjectSource, boundary: u64) -> Self {
        repository.set_encoding(encoding_of(project));
        let reader =
            format!("{READER_REVISION} {}", project.rules.encoding.as_deref().unwrap_or_default());
        OpenRepository { repository: repository.into(), boundary, reader }
    }
}

/// Without a work tree, no folder shows that they are there.
fn submodules_of_bare(state: &CheckoutState) -> Vec<Pinned> {
    let Some((open, head)) = state.open.as_ref().zip(state.checkout.head) else {
        return Vec::new();
    };
    let repository = &*open.repository;
    if repository.location().work_tree.is_some() || repository.submodule_storages().is_empty() {
        return Vec::new();
    }
    pinned_submodules(repository, head).unwrap_or_default()
}

fn pinned_checkout(
    project: &ProjectSource,
    pinned: &Pinned,
    before: Option<&Checkout>,
) -> Option<CheckoutState> {
    let storage = pinned.repository.location().storage.clone();
    let repository = srcdex_vcs::open(&storage).ok()??;
    let before = before.filter(|checkout| checkout.storage == storage).cloned().unwrap_or_default();
    let folder = pinned.folder.clone();
    let checkout = Checkout { folder, storage, head: Some(pinned.commit), error: None, ..before };
    let boundary = repository.head_stamp().boundary;
    Some(CheckoutState { checkout, open: Some(OpenRepository::new(repository, project, boundary)) })
}

/// The head commit, unless it lacks the project's folder, as when that folder is ignored.
fn tracked_head(repository: &dyn Repository) -> srcdex_vcs::Result<Option<ObjectId>> {
    let Some(head) = repository.head()? else { return Ok(None) };
    match repository.entry(head, &repository.location().prefix) {
        Err(srcdex_vcs::Error::NotFetched(_)) => Ok(Some(head)),
        entry => Ok(entry?.map(|_| head)),
    }
}

/// The repositories that need work. Drops unused ones, and marks waiting checkouts incomplete.
fn tasks(catalog: &mut Catalog, discovered: &[CheckoutState]) -> Vec<Task> {
    let open = discovered
        .iter()
        .filter_map(|state| Some((state.checkout.storage.as_os_str(), state.open.as_ref()?)));
    let open: HashMap<_, _> = open.collect();
    let mut wanted = BTreeMap::<OsString, BTreeSet<ObjectId>>::new();
    for checkout in checkouts_mut(catalog) {
        let tips = wanted.entry(checkout.storage.clone().into()).or_default();
        match checkout.error.is_none()
            && (checkout.is_complete || open.contains_key(checkout.storage.as_os_str()))
        {
            true => tips.extend(checkout.head.iter().chain(&checkout.tips)),
            false => tips.extend(checkout.stored_head),
        }
    }
    wanted.retain(|_, tips| !tips.is_empty());
    catalog.repositories.retain(|stored| wanted.contains_key(stored.storage.as_os_str()));

    let mut tasks = Vec::new();
    for (storage, tips) in wanted {
        let blank = StoredRepository { storage: storage.clone().into(), ..Default::default() };
        let old = catalog.repository(&blank.storage).unwrap_or(&blank);
        let tips = Vec::from_iter(tips);
        let open = open.get(&*storage);
        let boundary = open.map_or(old.boundary, |open| open.boundary);
        let reader = open.map_or(&old.reader, |open| &open.reader).clone();
        if old.tips != tips || old.boundary != boundary || old.reader != reader {
            let repository = open.map(|open| Arc::clone(&open.repository));
            tasks.push(Task { repository, old: old.clone(), tips, boundary, reader });
        }
    }
    let busy = tasks.iter().filter(|task| task.repository.is_some());
    let busy: HashSet<_> = busy.map(|task| &task.old.storage).collect();
    for checkout in
        checkouts_mut(catalog).filter(|checkout| open.contains_key(checkout.storage.as_os_str()))
    {
        checkout.is_complete = false;
        if !busy.contains(&checkout.storage) {
            record_outcome(checkout, None);
        }
    }
    tasks
}

/// Records how the reading of a checkout's repository ended, if it was waiting for that.
pub(super) fn record_outcome(checkout: &mut Checkout, error: Option<&String>) {
    if checkout.is_complete || checkout.error.is_some() {
        return;
    }
    checkout.error = error.cloned();
    if error.is_none() {
        checkout.stored_head = checkout.head;
        checkout.is_complete = true;
    }
}
