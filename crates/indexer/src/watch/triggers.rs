//! Which of many projects must be polled.
//!
//! Polling a project reads a dozen files, which is too slow for thousands. So the folders of those
//! files are watched, and a file that many projects share is read once for all.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::inputs::FileStamp;
use super::notifier::{Change, Notifier};

/// What a project's poll reads, outside the folders of its tree.
#[derive(Default, PartialEq)]
pub(super) struct Dependencies {
    /// Any change to an entry of these counts.
    pub folders: Vec<PathBuf>,
    /// Any change to the metadata of these counts.
    pub paths: Vec<PathBuf>,
}

struct SharedPath {
    stamp: Option<FileStamp>,
    projects: BTreeSet<String>,
}

pub(super) struct Triggers {
    /// Its own, so that its failure leaves the trees watched.
    notifier: Notifier,
    by_project: HashMap<String, Dependencies>,
    by_folder: HashMap<PathBuf, BTreeSet<String>>,
    by_path: HashMap<PathBuf, SharedPath>,
    due: BTreeSet<String>,
}

impl Triggers {
    /// All of `projects` are due.
    pub fn new(projects: impl Iterator<Item = String>) -> Triggers {
        Triggers {
            notifier: Notifier::new(),
            by_project: HashMap::new(),
            by_folder: HashMap::new(),
            by_path: HashMap::new(),
            due: projects.collect(),
        }
    }

    pub fn make_due(&mut self, project: &str) {
        if !self.due.contains(project) {
            self.due.insert(project.to_owned());
        }
    }

    /// The projects in which a poll may find something. None stands for all.
    pub fn take_due(&mut self) -> Option<BTreeSet<String>> {
        let changes = self.notifier.take();
        let mut is_complete = !changes.overflowed && self.notifier.blind_spot().is_none();
        for Change { location, .. } in &changes.list {
            let mut watched = location
                .ancestors()
                .take(2)
                .filter_map(|folder| self.by_folder.get(folder))
                .peekable();
            // Any other change is a mount, which may cover all.
            is_complete &= watched.peek().is_some();
            self.due.extend(watched.flatten().cloned());
        }
        for (path, shared) in &mut self.by_path {
            let stamp = FileStamp::of(path);
            if std::mem::replace(&mut shared.stamp, stamp) != stamp {
                self.due.extend(shared.projects.iter().cloned());
            }
        }
        Some(std::mem::take(&mut self.due)).filter(|_| is_complete)
    }

    /// Call it before each poll of a project, so that no later change is missed. Without
    /// `dependencies`, the project is due every time.
    pub fn follow(&mut self, project: &str, dependencies: Option<Dependencies>) {
        let is_known = dependencies.is_some();
        let new = dependencies.unwrap_or_default();
        for folder in &new.folders {
            // It may be another folder of the same name by now.
            self.notifier.watch_folder(folder, true);
            self.by_folder.entry(folder.clone()).or_default().insert(project.to_owned());
        }
        for path in &new.paths {
            let unseen = || SharedPath { stamp: FileStamp::of(path), projects: BTreeSet::new() };
            self.by_path
                .entry(path.clone())
                .or_insert_with(unseen)
                .projects
                .insert(project.to_owned());
        }
        let old = self.by_project.remove(project).unwrap_or_default();
        // What has changed while the list was made could have made it outdated.
        if !is_known || old != new {
            self.make_due(project);
        }
        self.drop_unused(project, &old, &new);
        self.by_project.insert(project.to_owned(), new);
    }

    pub fn forget(&mut self, project: &str) {
        if let Some(old) = self.by_project.remove(project) {
            self.drop_unused(project, &old, &Dependencies::default());
        }
    }

    fn drop_unused(&mut self, project: &str, old: &Dependencies, new: &Dependencies) {
        for folder in old.folders.iter().filter(|folder| !new.folders.contains(folder)) {
            if let Some(projects) = self.by_folder.get_mut(folder)
                && projects.remove(project)
                && projects.is_empty()
            {
                self.by_folder.remove(folder);
                self.notifier.unwatch(folder);
            }
        }
        for path in old.paths.iter().filter(|path| !new.paths.contains(path)) {
            if let Some(shared) = self.by_path.get_mut(path)
                && shared.projects.remove(project)
                && shared.projects.is_empty()
            {
                self.by_path.remove(path);
            }
        }
    }
}
