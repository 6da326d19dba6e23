//! Which projects an index should hold, and what has changed in each.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use srcdex_os::Canonical;

use super::inputs::{FileStamp, Inputs};
use super::notifier::Notifier;
use super::project::WatchedProject;
use super::triggers::Triggers;
use crate::{Cause, Update, UpdateSummary, indexed_projects};

/// Says what the index should hold. It is called again when one of its [`Update::inputs`] changes.
pub(crate) type Planner = Arc<dyn Fn() -> Result<Update, String> + Send + Sync>;

/// Up to this many projects, each poll looks at all.
const MAX_POLLED_PROJECTS: usize = 32;

pub(super) struct Tracker {
    directory: PathBuf,
    planner: Planner,
    /// The last valid plan, without its projects. Its removals and failures are not yet recorded.
    pub plan: Option<Update>,
    /// Why the last attempt to plan failed.
    pub plan_error: Option<String>,
    /// Counts the attempts to plan, so that others notice a new one.
    pub plan_count: u64,
    projects: BTreeMap<String, WatchedProject>,
    /// At least the projects that are not idle, so that a query need not look at the others.
    active: BTreeSet<String>,
    /// None while there are few projects.
    triggers: Option<Triggers>,
    by_root: HashMap<PathBuf, Vec<String>>,
    inputs: Inputs,
    /// The stamps of the index's settings and list of projects, from before the last plan.
    settings: [Option<FileStamp>; 2],
    pub notifier: Notifier,
}

impl Tracker {
    pub fn new(directory: &Path, planner: Planner, notifier: Notifier) -> Tracker {
        let mut tracker = Tracker {
            directory: directory.to_owned(),
            planner,
            plan: None,
            plan_error: None,
            plan_count: 0,
            projects: BTreeMap::new(),
            active: BTreeSet::new(),
            triggers: None,
            by_root: HashMap::new(),
            inputs: Inputs::default(),
            settings: [None; 2],
            notifier,
        };
        tracker.replan();
        tracker
    }

    pub fn projects(&self) -> &BTreeMap<String, WatchedProject> {
        &self.projects
    }

    pub fn project_mut(&mut self, name: &str) -> Option<&mut WatchedProject> {
        let project = self.projects.get_mut(name)?;
        self.active.insert(name.to_owned());
        Some(project)
    }

    /// At least the projects that are not idle.
    pub fn active(&self) -> impl Iterator<Item = &WatchedProject> {
        self.active.iter().filter_map(|name| self.projects.get(name))
    }

    /// Queries start anew from the published index.
    pub fn discard_drafts(&mut self) {
        self.active.retain(|name| {
            self.projects.get_mut(name).is_some_and(|project| {
                project.backlog.discard_drafts();
                !project.is_idle()
            })
        });
    }

    /// Takes all that the system has reported.
    pub fn receive_changes(&mut self) {
        let changes = self.notifier.take();
        for change in &changes.list {
            let roots = change.location.ancestors();
            for name in roots.filter_map(|root| self.by_root.get(root)).flatten() {
                if let Some(project) = self.projects.get_mut(name) {
                    project.record(change);
                    self.active.extend(project.is_pending().then(|| name.clone()));
                    self.triggers.iter_mut().for_each(|triggers| triggers.make_due(name));
                }
            }
        }
        if changes.overflowed {
            self.rescan(true);
        }
    }

    /// Marks every project as changed. If events were lost, the watches are renewed too.
    pub fn rescan(&mut self, has_lost_changes: bool) {
        self.projects.values_mut().for_each(|project| project.rescan(has_lost_changes));
        self.active = self.projects.keys().cloned().collect();
    }

    /// Looks for what no watch reports.
    pub fn poll(&mut self) {
        if self.inputs.have_changed() {
            self.replan();
        }
        let has_events = self.notifier.blind_spot().is_none();
        let due = self.triggers.as_mut().and_then(Triggers::take_due).filter(|_| has_events);
        let mut has_new_inputs = false;
        for name in due.unwrap_or_else(|| self.projects.keys().cloned().collect()) {
            let Some(project) = self.projects.get_mut(&name) else { continue };
            if let Some(triggers) = self.triggers.as_mut().filter(|_| has_events) {
                triggers.follow(&name, project.dependencies());
            }
            has_new_inputs |= project.inputs.have_changed();
            project.poll();
            self.active.extend(project.is_pending().then_some(name));
        }
        if has_new_inputs {
            self.replan();
        }
    }

    /// Another process may have added an exclusion or removed a project, which no update of ours
    /// may undo.
    pub fn follow_settings(&mut self) {
        if self.settings_stamps() != self.settings {
            self.replan();
        }
    }

    fn settings_stamps(&self) -> [Option<FileStamp>; 2] {
        let paths = [srcdex_store::settings_path, srcdex_store::project_list_path];
        paths.map(|path_in| FileStamp::of(&path_in(&self.directory)))
    }

    /// Plans again, and watches the resulting projects. An invalid configuration changes nothing.
    pub fn replan(&mut self) {
        self.settings = self.settings_stamps();
        self.plan_count += 1;
        let outcome = (self.planner)();
        self.plan_error = outcome.as_ref().err().cloned();
        let Ok(mut plan) = outcome else { return };

        let mut before = std::mem::take(&mut self.projects);
        self.by_root.clear();
        for source in std::mem::take(&mut plan.projects) {
            let name = source.name.clone();
            self.by_root.entry(source.root.clone()).or_default().push(name.clone());
            let is_same = before.get(&name).is_some_and(|project| project.source == source);
            let kept = is_same.then(|| before.remove(&name)).flatten();
            if kept.is_none() {
                self.active.insert(name.clone());
                self.triggers.iter_mut().for_each(|triggers| triggers.make_due(&name));
            }
            self.projects.insert(name, kept.unwrap_or_else(|| WatchedProject::new(source)));
        }
        self.follow_inputs(std::mem::take(&mut plan.inputs));
        if self.projects.len() > MAX_POLLED_PROJECTS {
            let triggers =
                self.triggers.get_or_insert_with(|| Triggers::new(self.projects.keys().cloned()));
            before.keys().for_each(|name| triggers.forget(name));
        } else {
            self.triggers = None;
        }
        for folder in before.values_mut().flat_map(WatchedProject::release) {
            if !is_watched(&self.projects, &self.by_root, &folder) {
                self.notifier.unwatch(&folder);
            }
        }
        if plan.cause == Cause::Query {
            self.restore_removed();
        }
        self.plan = Some(Update { rebuild: false, ..plan });
    }

    /// An input in a project's root is polled with that project.
    fn follow_inputs(&mut self, inputs: Vec<PathBuf>) {
        let mut by_project = HashMap::<&String, Vec<PathBuf>>::new();
        let mut others = Vec::new();
        for input in inputs {
            match input.parent().and_then(|folder| self.by_root.get(folder)?.first()) {
                Some(name) => by_project.entry(name).or_default().push(input),
                None => others.push(input),
            }
        }
        self.inputs.follow(&others);
        for (name, project) in &mut self.projects {
            project.inputs.follow(by_project.get(name).map_or(&[], Vec::as_slice));
        }
    }

    /// Brings back the planned projects that someone has removed from the index, as a query without
    /// a watcher would.
    fn restore_removed(&mut self) {
        let indexed = indexed_projects(&self.directory).into_iter();
        let indexed: HashSet<String> = indexed.map(|project| project.name).collect();
        for (name, project) in self.projects.iter_mut().filter(|(name, _)| !indexed.contains(*name))
        {
            project.rescan(false);
            self.active.insert(name.clone());
        }
    }

    /// Whether the plan has removals or failures that the index may not have recorded yet.
    pub fn has_unrecorded(&self) -> bool {
        self.plan
            .as_ref()
            .is_some_and(|plan| !plan.removals.is_empty() || !plan.failures.is_empty())
    }

    /// The names of the active projects that `is_wanted` accepts.
    pub fn names_of(
        &mut self,
        mut is_wanted: impl FnMut(&mut WatchedProject) -> bool,
    ) -> Vec<String> {
        let names = self
            .active
            .iter()
            .filter(|name| self.projects.get_mut(*name).is_some_and(&mut is_wanted));
        names.cloned().collect()
    }

    /// Calls [`WatchedProject::prepare`] for each of these projects.
    pub fn prepare(&mut self, names: &[String]) {
        if names.is_empty() {
            return;
        }
        let index = self.directory.canonical().unwrap_or_default();
        for name in names {
            let Some(mut project) = self.projects.remove(name) else { continue };
            let is_shared = |folder: &Path| is_watched(&self.projects, &self.by_root, folder);
            project.prepare(&index, &mut self.notifier, is_shared);
            self.projects.insert(name.clone(), project);
            self.triggers.iter_mut().for_each(|triggers| triggers.make_due(name));
        }
    }

    /// Watches the hard links that an update has found. Returns whether some project must be
    /// compared again.
    pub fn watch_hard_links(&mut self, summary: &UpdateSummary) -> bool {
        let mut has_new = false;
        for listed in &summary.projects {
            if let Some(project) = self.projects.get_mut(&listed.name) {
                has_new |= project.watch_hard_links(&listed.hard_linked, &mut self.notifier);
                self.active.insert(listed.name.clone());
            }
        }
        has_new
    }
}

fn is_watched(
    projects: &BTreeMap<String, WatchedProject>,
    by_root: &HashMap<PathBuf, Vec<String>>,
    folder: &Path,
) -> bool {
    let names = folder.ancestors().filter_map(|root| by_root.get(root)).flatten();
    names.filter_map(|name| projects.get(name)).any(|project| project.watches(folder))
}
