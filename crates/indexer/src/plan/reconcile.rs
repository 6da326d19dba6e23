//! Comparing a run's projects with the index's: which are gone, moved, or in the way.

use std::collections::{BTreeSet, HashMap, HashSet};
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
    /// Ascending by name.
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

/// What a run asks for before it is compared with the index, by name.
struct Requested {
    projects: HashMap<String, ProjectSource>,
    /// These include the projects that are known to fail.
    names: HashSet<String>,
}

impl Requested {
    fn of(request: &Update) -> Requested {
        let projects =
            request.projects.iter().map(|project| (project.name.clone(), project.clone()));
        Requested {
            projects: projects.collect(),
            names: requested_names(request).map(str::to_owned).collect(),
        }
    }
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
        let requested = Requested::of(&desired.request);
        for indexed in &self.projects {
            if runs::owns(run, indexed) {
                self.within_run(indexed, &requested, desired, &mut outcome);
            } else {
                self.across_runs(indexed, &requested, &mut desired.request, replace, &mut outcome);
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
        let names = HashSet::<String>::from_iter(requested_names(request).map(str::to_owned));
        for Failure { project, .. } in self.index.iter().flat_map(Index::failures) {
            if self.project(&project).is_none() && !names.contains(&project) {
                request.removals.push(project);
            }
        }
        outcome
    }

    fn project(&self, name: &str) -> Option<&ProjectSource> {
        let position = self.projects.binary_search_by(|project| project.name[..].cmp(name));
        Some(&self.projects[position.ok()?])
    }

    fn within_run(
        &self,
        indexed: &ProjectSource,
        requested: &Requested,
        desired: &mut DesiredState,
        outcome: &mut Reconciliation,
    ) {
        let name = &indexed.name;
        let request = &mut desired.request;
        if let Some(project) = requested.projects.get(name) {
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
        } else if !requested.names.contains(name) {
            request.removals.push(name.clone());
            if indexed.discovered && !indexed.root.exists() {
                outcome.vacated.insert(name.clone());
            }
        }
    }

    fn across_runs(
        &self,
        indexed: &ProjectSource,
        requested: &Requested,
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
        // Only a folder that is gone may be found under another name.
        let successor = match is_gone {
            true => request.projects.iter().find(is_its_folder),
            false => requested.projects.get(name).filter(is_its_folder),
        };
        if let Some(successor) = successor {
            outcome
                .adopted
                .push(Adopted { indexed: indexed.clone(), name: successor.name.clone() });
            if !requested.names.contains(name) {
                request.removals.push(name.clone());
            }
        } else if requested.names.contains(name) && !replace.contains(name) {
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
        let project = index.project(&indexed.name);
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
