//! Comparing a run's projects with the index's: which are gone, moved, or in the way.

use std::collections::BTreeSet;
use std::path::Path;

use srcdex_api::Failure;
use srcdex_reader::Index;
use srcdex_store::{ProjectSource, Run, StoredSettings};

use super::desired::{DesiredState, requested_names};
use super::runs;
use crate::Update;
use crate::update::{Similarity, resembles};

/// What an index holds before an update.
pub struct IndexState {
    pub projects: Vec<ProjectSource>,
    pub settings: StoredSettings,
    /// None if it is missing or damaged.
    pub index: Option<Index>,
}

/// What becomes of the names that the index has.
#[derive(Default)]
pub struct Reconciliation {
    pub adopted: Vec<Adopted>,
    /// A message for each project that is left out because another has its name.
    pub conflicts: Vec<String>,
    /// The names in a folder of projects whose folders are gone, or were exchanged.
    pub vacated: BTreeSet<String>,
}

/// A project of another run, whose folder this run takes over as `name`.
pub struct Adopted {
    pub indexed: ProjectSource,
    pub name: String,
}

impl IndexState {
    /// Compares `desired` with the index, and adjusts its request. The names in `replace` may pass
    /// to another folder.
    pub fn reconcile(
        &self,
        run: &Run,
        desired: &mut DesiredState,
        replace: &[String],
    ) -> Reconciliation {
        let mut outcome = Reconciliation::default();
        for indexed in &self.projects {
            if runs::owns(run, indexed) {
                self.within_run(indexed, desired, &mut outcome);
            } else {
                self.across_runs(indexed, &mut desired.request, replace, &mut outcome);
            }
        }
        let request = &mut desired.request;
        for name in &self.settings.deleted {
            if is_requested(request, name) {
                request.retain(|project| project != name);
                request.removals.extend(self.project(name).map(|indexed| indexed.name.clone()));
                desired.notices.push(format!(
                    "project {name} was deleted through the API; `--replace {name}` brings it back"
                ));
            }
        }
        // Drop the recorded failure of a project that was never indexed, and is no longer requested.
        for Failure { project, .. } in self.index.iter().flat_map(Index::failures) {
            if self.project(&project).is_none() && !is_requested(request, &project) {
                request.removals.push(project);
            }
        }
        outcome
    }

    fn project(&self, name: &str) -> Option<&ProjectSource> {
        self.projects.iter().find(|project| project.name == name)
    }

    fn within_run(
        &self,
        indexed: &ProjectSource,
        desired: &mut DesiredState,
        outcome: &mut Reconciliation,
    ) {
        let name = &indexed.name;
        let request = &mut desired.request;
        if let Some(project) = request.projects.iter().find(|project| project.name == *name) {
            // The two must never share a name's content, or the old one's readers.
            let key_of =
                |project: &ProjectSource| project.forge.as_ref().map(|forge| forge.key.clone());
            if key_of(indexed) != key_of(project) {
                request.retain(|other| other != name);
                request.removals.push(name.clone());
                let notice =
                    format!("{name} is now another repository, which the next update indexes");
                return desired.notices.push(notice);
            }
            let ids = indexed.folder_id.zip(project.folder_id);
            let is_exchanged = indexed.discovered && ids.is_some_and(|(old, new)| old != new);
            if is_exchanged && !self.resembles(indexed, &project.root, Similarity::Copied) {
                outcome.vacated.insert(name.clone());
            }
            if project.root != indexed.root {
                let old = indexed.root.display();
                let new = project.root.display();
                desired.notices.push(format!("project {name} was {old}, and is now {new}"));
            }
        } else if indexed.discovered && is_dangling(&indexed.root) {
            let reason = format!("the link {} leads nowhere", indexed.root.display());
            request.inputs.push(indexed.root.clone());
            request.failures.push(Failure { project: name.clone(), reason });
        } else if !is_requested(request, name) {
            request.removals.push(name.clone());
            if indexed.discovered && !indexed.root.exists() {
                outcome.vacated.insert(name.clone());
            }
        }
    }

    fn across_runs(
        &self,
        indexed: &ProjectSource,
        request: &mut Update,
        replace: &[String],
        outcome: &mut Reconciliation,
    ) {
        let name = &indexed.name;
        let is_gone = !indexed.root.exists();
        let is_its_folder = |project: &&ProjectSource| match &indexed.remote {
            Some(_) => project.name == *name && project.remote == indexed.remote,
            None if is_gone => {
                indexed.folder_id.is_some() && indexed.folder_id == project.folder_id
                    || self.resembles(indexed, &project.root, Similarity::Moved)
            }
            None => project.name == *name && runs::is_same(&project.root, &indexed.root),
        };
        if let Some(successor) = request.projects.iter().find(is_its_folder) {
            outcome
                .adopted
                .push(Adopted { indexed: indexed.clone(), name: successor.name.clone() });
            if !is_requested(request, name) {
                request.removals.push(name.clone());
            }
        } else if is_requested(request, name) && !replace.contains(name) {
            request.retain(|project| project != name);
            let source =
                indexed.remote.clone().unwrap_or_else(|| indexed.root.display().to_string());
            outcome.conflicts.push(format!(
                "this index has a project {name} already, from {source}; add `--replace {name}` to replace it"
            ));
        }
    }

    fn resembles(&self, indexed: &ProjectSource, root: &Path, similarity: Similarity) -> bool {
        let Some(index) = &self.index else { return false };
        let project = index.projects().find(|project| project.name() == indexed.name);
        project.is_some_and(|project| resembles(index, project, root, similarity).unwrap_or(false))
    }
}

fn is_requested(request: &Update, name: &str) -> bool {
    requested_names(request).any(|requested| requested == name)
}

/// Whether `path` is a link to a folder that is gone, as those of an unmounted disk are.
fn is_dangling(path: &Path) -> bool {
    path.is_symlink() && !path.exists()
}
