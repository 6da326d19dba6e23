//! One project under watch: its folders, its repositories, and what has changed in them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use srcdex_source::{Folders, IGNORE_FILES, Touched, path_of};
use srcdex_store::ProjectSource;
use srcdex_vcs::{MARKERS, Repository};

use super::backlog::{Backlog, Work};
use super::inputs::{FileStamp, Inputs};
use super::notifier::{Change, Notifier};
use super::pending::Pending;
use super::repository::{RepositoryRules, WatchedRepository, refs_of};
use super::triggers::Dependencies;

/// An older `index.lock` was left by a crash, or by `git commit` waiting for its message.
const MAX_LOCK_AGE: Duration = Duration::from_secs(30);
/// Queries already see the changes in a draft, so saving them can wait for more.
const SAVE_DELAY: Duration = Duration::from_secs(1);

pub(super) struct WatchedProject {
    pub source: ProjectSource,
    /// The plan's inputs that lie in its root.
    pub inputs: Inputs,
    /// None for a bare repository.
    folders: Option<Folders>,
    repositories: BTreeMap<Vec<u8>, WatchedRepository>,
    root_identity: Option<RootIdentity>,
    /// By folder, the stamps of ignore files where one is a symbolic link.
    linked_rules: BTreeMap<Vec<u8>, [Option<FileStamp>; 2]>,
    /// The changes that were reported, and whose watches are not yet renewed.
    pending: Option<Pending>,
    has_moved_refs: bool,
    pub backlog: Backlog,
    /// Whether the watches are believed to be in place, so that a rescan need not renew them.
    trusts_watches: bool,
    /// When to try again, after a failure.
    pub retry_at: Option<Instant>,
}

/// What a project's root is. All its files may change with this.
#[derive(PartialEq)]
struct RootIdentity {
    device: u64,
    inode: u64,
    /// How many folders above it the nearest work tree's top is.
    repository_depth: Option<usize>,
}

impl RootIdentity {
    fn of(root: &Path) -> Option<RootIdentity> {
        let FileStamp { device, inode, .. } = FileStamp::of(root)?;
        let repository_depth = root
            .ancestors()
            .position(|folder| MARKERS.iter().any(|name| folder.join(name).exists()));
        Some(RootIdentity { device, inode, repository_depth })
    }
}

impl WatchedProject {
    /// Starts with the whole project pending.
    pub fn new(source: ProjectSource) -> WatchedProject {
        let mut project = WatchedProject {
            source,
            inputs: Inputs::default(),
            folders: None,
            repositories: BTreeMap::new(),
            root_identity: None,
            linked_rules: BTreeMap::new(),
            pending: None,
            has_moved_refs: false,
            backlog: Backlog::default(),
            trusts_watches: false,
            retry_at: None,
        };
        project.touch(b"");
        project
    }

    fn pending(&mut self) -> &mut Pending {
        self.pending.get_or_insert_with(|| Pending::new(Instant::now()))
    }

    fn touch(&mut self, path: &[u8]) {
        self.pending().touch(path, Instant::now());
    }

    /// Marks the whole project as changed. If events were lost, its watches are renewed too.
    pub fn rescan(&mut self, has_lost_changes: bool) {
        self.trusts_watches &= !has_lost_changes;
        self.touch(b"");
    }

    /// Schedules a rescan, without waiting for the backoff of an earlier failure.
    pub fn retry_now(&mut self) {
        self.retry_at = None;
        self.rescan(false);
    }

    pub fn record(&mut self, Change { location, is_folder }: &Change) {
        let Some(folders) = &self.folders else { return };
        let Some(path) = folders.path_at(location) else { return };
        // A folder's watch ends with it, even if another of its name follows.
        self.trusts_watches &= !folders.contains(&path);
        if let Some(affected) = folders.affected_by(&path, *is_folder) {
            self.touch(affected);
        }
    }

    fn check_root(&mut self) {
        let identity = RootIdentity::of(&self.source.root);
        if self.root_identity != identity {
            self.root_identity = identity;
            self.retry_at = None;
            self.rescan(true);
        }
    }

    /// Touches the folders whose linked ignore files have changed, or were not stamped before.
    fn check_linked_rules(&mut self) {
        let stamps = |folder: &[u8]| {
            let location = path_of(&self.source.root, folder);
            (folder.to_vec(), IGNORE_FILES.map(|name| FileStamp::of(&location.join(name))))
        };
        let now = self.folders.iter().flat_map(Folders::with_linked_rules).map(stamps).collect();
        let before = std::mem::replace(&mut self.linked_rules, now);
        for (folder, stamps) in self.linked_rules.clone() {
            if before.get(&folder) != Some(&stamps) {
                self.touch(&folder);
            }
        }
    }

    /// Looks for what no watch reports: moved refs, rules that are kept elsewhere, and a new root.
    pub fn poll(&mut self) {
        self.check_root();
        self.check_linked_rules();
        let mut has_moved = false;
        let mut stale = Vec::new();
        for (folder, watched) in &mut self.repositories {
            let is_bare = watched.repository.location().work_tree.is_none();
            let mut is_stale = watched.rules.have_changed(&*watched.repository);
            let all_refs = folder.is_empty() && !self.source.revisions.is_empty();
            if !self.source.no_history || all_refs || is_bare {
                let refs = refs_of(&*watched.repository, all_refs);
                let is_moved = std::mem::replace(&mut watched.refs, refs) != refs;
                has_moved |= is_moved;
                is_stale |= is_moved && is_bare;
            }
            stale.extend(is_stale.then(|| folder.clone()));
        }
        stale.iter().for_each(|folder| self.touch(folder));
        if has_moved {
            self.has_moved_refs = true;
            self.pending();
        }
    }

    /// What [`WatchedProject::poll`] and its inputs depend on. None if that cannot be listed.
    pub fn dependencies(&self) -> Option<Dependencies> {
        let ProjectSource { root, remote, revisions, .. } = &self.source;
        let is_plain_folder = root.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
        let mut found = Dependencies::default();
        // Only a fetch changes a mirror, and it writes a file beside that.
        if remote.is_some() {
            found
                .folders
                .extend(root.parent().filter(|folder| folder.is_dir()).map(Path::to_owned));
        } else if is_plain_folder && self.linked_rules.is_empty() {
            found.paths.extend(root.parent().map(Path::to_owned));
            found.paths.extend(
                root.ancestors().skip(1).flat_map(|folder| MARKERS.map(|name| folder.join(name))),
            );
            found.paths.extend(self.inputs.paths().filter(|path| path.is_symlink()).cloned());
            found.paths.sort();
        } else {
            return None;
        }
        for (folder, watched) in self.repositories.iter().filter(|_| remote.is_none()) {
            found.folders.extend(
                watched.repository.stamp_folders(folder.is_empty() && !revisions.is_empty())?,
            );
            let storage = &watched.repository.location().storage;
            let is_elsewhere = |file: &&PathBuf| !file.starts_with(storage) || file.is_symlink();
            found.paths.extend(watched.rules.ignore_files().filter(is_elsewhere).cloned());
        }
        Some(found)
    }

    /// Whether no update and no draft has anything to do for it.
    pub fn is_idle(&self) -> bool {
        self.pending.is_none() && self.backlog.is_empty()
    }

    /// Whether it has changes that no update has taken yet.
    pub fn has_unsaved(&self) -> bool {
        self.pending.is_some() || self.backlog.unsaved_since.is_some()
    }

    /// Whether it is not waiting to be tried again after a failure.
    pub fn may_update(&self, now: Instant) -> bool {
        self.retry_at.is_none_or(|time| time <= now)
    }

    /// Whether its changes have waited long enough for an update.
    pub fn is_ready(&mut self, now: Instant) -> bool {
        let is_retry = self.retry_at.is_some();
        let is_due = |since: Instant| is_retry || now - since >= SAVE_DELAY;
        (self.has_settled(now) || self.backlog.unsaved_since.is_some_and(is_due))
            && self.may_update(now)
    }

    /// Whether a burst of changes is over. It is not while git is rewriting a work tree that has some.
    fn has_settled(&mut self, now: Instant) -> bool {
        let Some(pending) = self.pending.as_mut().filter(|pending| pending.is_ready(now)) else {
            return false;
        };
        let is_busy = |(folder, watched): (&Vec<u8>, &WatchedRepository)| {
            let touched = &pending.touched;
            (folder.is_empty() || touched.covers(folder) || touched.has_path_below(folder))
                && watched.repository.lock_age().is_some_and(|age| age < MAX_LOCK_AGE)
        };
        if self.repositories.iter().any(is_busy) {
            pending.reset(now);
            return false;
        }
        true
    }

    /// Whether it needs a watch on `folder`.
    pub fn watches(&self, folder: &Path) -> bool {
        self.folders.as_ref().is_some_and(|folders| {
            folders.path_at(folder).is_some_and(|path| folders.contains(&path))
        })
    }

    /// Forgets its folders, and returns them.
    pub fn release(&mut self) -> Vec<PathBuf> {
        self.folders.as_mut().map(|folders| folders.remove(b"")).unwrap_or_default()
    }

    /// Renews the watches of the pending paths, and moves those to the backlog. What changed before
    /// the watches began is found by the update that follows. `is_shared` is true of another
    /// project's folders.
    pub fn prepare(
        &mut self,
        index: &Path,
        notifier: &mut Notifier,
        is_shared: impl Fn(&Path) -> bool,
    ) {
        self.check_root();
        let Some(Pending { mut touched, .. }) = self.pending.take() else { return };
        let ProjectSource { root, selection, .. } = &self.source.clone();
        let top = srcdex_vcs::discover(root).ok().flatten();
        if top.as_ref().is_some_and(|top| top.location().work_tree.is_none()) {
            self.release().iter().for_each(|folder| notifier.unwatch(folder));
            self.folders = None;
        } else if self.folders.is_none() {
            self.folders = Folders::new(root, selection, index).ok();
            touched.paths.insert(Vec::new());
        }
        if let Some(folders) = &mut self.folders {
            // A renamed folder keeps its watch, so those under its old name must end first.
            let mut old: HashSet<PathBuf> =
                touched.outermost().flat_map(|path| folders.remove(path)).collect();
            let unwatch = |old: &mut HashSet<PathBuf>, notifier: &mut Notifier| {
                old.drain()
                    .filter(|folder| !is_shared(folder))
                    .for_each(|folder| notifier.unwatch(&folder))
            };
            if !std::mem::replace(&mut self.trusts_watches, true) {
                unwatch(&mut old, notifier);
            }
            for path in touched.outermost() {
                folders.scan(path, |folder| {
                    if !old.remove(folder) {
                        notifier.watch_folder(folder, folder == root);
                    }
                });
            }
            unwatch(&mut old, notifier);
        }
        let touched = self.with_repositories(touched.paths);
        let had_moved_refs = std::mem::take(&mut self.has_moved_refs);
        let has_moved_refs = self.watch_repositories(top, &touched) || had_moved_refs;
        self.backlog.add(&Work { paths: touched.paths, has_moved_refs });
    }

    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// What an update needs to list only `paths`.
    pub fn with_repositories(&self, paths: BTreeSet<Vec<u8>>) -> Touched {
        let repositories = self.folders.iter().flat_map(Folders::repositories);
        Touched { paths, repositories: repositories.map(<[u8]>::to_vec).collect() }
    }

    /// Watches files that have other hard links. If one is new, the whole project is compared again,
    /// since the links inside it were not known to be such. Returns whether that is so.
    pub fn watch_hard_links(&mut self, paths: &[Vec<u8>], notifier: &mut Notifier) -> bool {
        let locations = paths.iter().map(|path| path_of(&self.source.root, path));
        let new_watches = locations.filter(|file| notifier.watch_file(file)).count();
        if new_watches > 0 {
            self.rescan(false);
        }
        new_watches > 0
    }

    /// Takes the repositories' stamps before the update reads them, so no later change is missed.
    /// Returns whether refs have moved since the last stamps.
    fn watch_repositories(
        &mut self,
        mut top: Option<Box<dyn Repository>>,
        touched: &Touched,
    ) -> bool {
        let mut has_moved_refs = false;
        let mut before = std::mem::take(&mut self.repositories);
        let nested = touched.repositories.iter().filter(|folder| !folder.is_empty());
        for folder in [&Vec::new()].into_iter().chain(nested) {
            let old_refs = before.get(folder).map(|old| old.refs);
            let location = path_of(&self.source.root, folder);
            let (repository, rules) =
                before.remove(folder).map(|old| (old.repository, old.rules)).unzip();
            let is_listed_anew = touched.covers(folder);
            let repository = match repository.filter(|_| !is_listed_anew) {
                _ if folder.is_empty() => top.take(),
                Some(kept) => Some(kept),
                None => srcdex_vcs::open(&location).ok().flatten(),
            };
            let Some(repository) = repository else { continue };
            let refs =
                refs_of(&*repository, folder.is_empty() && !self.source.revisions.is_empty());
            has_moved_refs |= old_refs != Some(refs);
            let rules = match rules {
                Some(kept) if !is_listed_anew => kept,
                Some(old) => old.renew(&*repository, &location),
                None => RepositoryRules::of(&*repository, &location),
            };
            self.repositories.insert(folder.clone(), WatchedRepository { repository, refs, rules });
        }
        has_moved_refs
    }

    /// Makes the paths of a failed update pending again, so that their watches are renewed too.
    pub fn restore(&mut self, touched: &Touched, retry_at: Instant) {
        self.pending().touched.paths.extend(touched.paths.iter().cloned());
        self.retry_at = Some(retry_at);
    }
}
