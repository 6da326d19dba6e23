//! One project under watch: its folders, its repositories, and what has changed in them.
//!
//! Git's own folders are not watched. A few of their files are read at intervals instead, which
//! also serves linked work trees, submodules and bare repositories.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use srcdex_source::{Folders, Touched, path_of};
use srcdex_store::ProjectSource;
use srcdex_vcs::{HeadStamp, Repository};

use super::backlog::{Backlog, Work};
use super::inputs::FileStamp;
use super::notifier::{Change, Notifier};
use super::pending::Pending;

/// An older `index.lock` was left by a crash, or by `git commit` waiting for its message.
const MAX_LOCK_AGE: Duration = Duration::from_secs(30);
/// Queries already see the changes in a draft, so saving them can wait for more.
const SAVE_DELAY: Duration = Duration::from_secs(1);

pub(super) struct WatchedProject {
    pub source: ProjectSource,
    /// None for a bare repository.
    folders: Option<Folders>,
    repositories: BTreeMap<Vec<u8>, WatchedRepository>,
    /// Changes when another folder takes the root's place.
    root_inode: Option<(u64, u64)>,
    /// The changes that were reported, and whose watches are not yet renewed.
    pending: Option<Pending>,
    has_moved_refs: bool,
    pub backlog: Backlog,
    /// Whether the watches are believed to be in place, so that a rescan need not renew them.
    trusts_watches: bool,
    /// When to try again, after a failure.
    pub retry_at: Option<Instant>,
}

struct WatchedRepository {
    repository: Box<dyn Repository>,
    refs: RefStamps,
    rules: RepositoryRules,
}

/// What a repository says about which of its work tree's files are listed.
struct RepositoryRules {
    ignore_files: Vec<(PathBuf, Option<FileStamp>)>,
    tracked_stamp: u64,
    /// A hash of the tracked paths, once their stamp has changed.
    tracked: Option<u64>,
}

impl RepositoryRules {
    /// `folder` is the project's root, or the top of a repository inside it.
    fn of(repository: &dyn Repository, folder: &Path) -> RepositoryRules {
        let top = repository.location().work_tree.as_deref().unwrap_or(folder);
        let above = folder.ancestors().skip(1).take_while(|parent| parent.starts_with(top));
        let above =
            above.flat_map(|parent| [".gitignore", ".ignore"].map(|name| parent.join(name)));
        let files = repository.ignore_files().into_iter().chain(above);
        RepositoryRules {
            ignore_files: files.map(|file| (file.clone(), FileStamp::of(&file))).collect(),
            tracked_stamp: repository.tracked_stamp(),
            tracked: None,
        }
    }

    /// Whether the rules have changed since the last call.
    fn have_changed(&mut self, repository: &dyn Repository) -> bool {
        let mut have_changed = false;
        for (file, before) in &mut self.ignore_files {
            let now = FileStamp::of(file);
            have_changed |= std::mem::replace(before, now) != now;
        }
        let stamp = repository.tracked_stamp();
        // Even `git status` writes git's index, and mostly changes no path.
        if std::mem::replace(&mut self.tracked_stamp, stamp) != stamp {
            let mut hasher = DefaultHasher::new();
            repository.tracked().ok().hash(&mut hasher);
            have_changed |= self.tracked.replace(hasher.finish()) != Some(hasher.finish());
        }
        have_changed
    }
}

#[derive(Clone, Copy, PartialEq)]
struct RefStamps {
    head: HeadStamp,
    /// Only where branches or tags are indexed.
    all_refs: Option<u64>,
}

fn refs_of(repository: &dyn Repository, all_refs: bool) -> RefStamps {
    RefStamps { head: repository.head_stamp(), all_refs: all_refs.then(|| repository.refs_stamp()) }
}

impl WatchedProject {
    /// Starts with the whole project pending.
    pub fn new(source: ProjectSource) -> WatchedProject {
        let mut project = WatchedProject {
            source,
            folders: None,
            repositories: BTreeMap::new(),
            root_inode: None,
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
        let inode = FileStamp::of(&self.source.root).map(|stamp| (stamp.device, stamp.inode));
        if std::mem::replace(&mut self.root_inode, inode) != inode {
            self.retry_at = None;
            self.rescan(true);
        }
    }

    /// Looks for what no watch reports: moved refs, git's own rules, and a new root.
    pub fn poll(&mut self) {
        self.check_root();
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
                Some(old) => RepositoryRules {
                    tracked_stamp: old.tracked_stamp,
                    tracked: old.tracked,
                    ..RepositoryRules::of(&*repository, &location)
                },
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
