//! Comparing a run's projects with the index's: which are gone, moved, or in the way.

use std::collections::BTreeSet;
use std::path::Path;

use srcdex_engine::{Failure, Index, Likeness, ProjectSource, Run, StoredSettings, Update};

use super::draft::Draft;
use super::runs;

/// What an index holds before an update.
pub struct Before {
    pub projects: Vec<ProjectSource>,
    pub settings: StoredSettings,
    /// None if it is missing or damaged.
    pub index: Option<Index>,
}

/// What becomes of the names that the index has.
#[derive(Default)]
pub struct Succession {
    /// The projects of other runs whose folders this run takes over, each with its name here.
    pub adopted: Vec<(ProjectSource, String)>,
    /// Why each of some projects is left out: another has its name.
    pub conflicts: Vec<String>,
    /// The names in a folder of projects whose folders are gone, or were exchanged.
    pub vacated: BTreeSet<String>,
}

impl Before {
    /// Compares `draft` with the index, and adjusts its request. The names in `replace` may pass
    /// to another folder.
    pub fn settle(&self, run: &Run, draft: &mut Draft, replace: &[String]) -> Succession {
        let mut succession = Succession::default();
        for known in &self.projects {
            if runs::owns(run, known) {
                self.follow(known, draft, &mut succession);
            } else {
                self.meet(known, &mut draft.request, replace, &mut succession);
            }
        }
        let request = &mut draft.request;
        for name in &self.settings.deleted {
            if has(request, name) {
                leave_out(request, name);
                request.removals.extend(self.project(name).map(|known| known.name.clone()));
                draft.notices.push(format!(
                    "project {name} was deleted through the API; `--replace {name}` brings it back"
                ));
            }
        }
        // The failure of a project that never came to be goes when nothing asks for it any more.
        for Failure { project, .. } in self.index.iter().flat_map(Index::failures) {
            if self.project(&project).is_none() && !has(request, &project) {
                request.removals.push(project);
            }
        }
        succession
    }

    fn project(&self, name: &str) -> Option<&ProjectSource> {
        self.projects.iter().find(|project| project.name == name)
    }

    /// For a project of the same run.
    fn follow(&self, known: &ProjectSource, draft: &mut Draft, succession: &mut Succession) {
        let name = &known.name;
        let request = &mut draft.request;
        if let Some(project) = request.projects.iter().find(|project| project.name == *name) {
            let ids = known.folder_id.zip(project.folder_id);
            let is_exchanged = known.discovered && ids.is_some_and(|(old, new)| old != new);
            if is_exchanged && !self.resembles(known, &project.root, Likeness::Copied) {
                succession.vacated.insert(name.clone());
            }
            if project.root != known.root {
                let old = known.root.display();
                let new = project.root.display();
                draft.notices.push(format!("project {name} was {old}, and is now {new}"));
            }
        } else if known.discovered && is_dangling(&known.root) {
            let reason = format!("the link {} leads nowhere", known.root.display());
            request.inputs.push(known.root.clone());
            request.failures.push(Failure { project: name.clone(), reason });
        } else if !has(request, name) {
            request.removals.push(name.clone());
            succession
                .vacated
                .extend((known.discovered && !known.root.exists()).then(|| name.clone()));
        }
    }

    /// For a project of another run.
    fn meet(
        &self,
        known: &ProjectSource,
        request: &mut Update,
        replace: &[String],
        succession: &mut Succession,
    ) {
        let name = &known.name;
        let is_gone = !known.root.exists();
        let is_its_folder = |project: &&ProjectSource| match &known.remote {
            Some(_) => project.name == *name && project.remote == known.remote,
            None if is_gone => {
                known.folder_id.is_some() && known.folder_id == project.folder_id
                    || self.resembles(known, &project.root, Likeness::Moved)
            }
            None => project.name == *name && runs::is_same(&project.root, &known.root),
        };
        if let Some(heir) = request.projects.iter().find(is_its_folder) {
            succession.adopted.push((known.clone(), heir.name.clone()));
            if !has(request, name) {
                request.removals.push(name.clone());
            }
        } else if has(request, name) && !replace.contains(name) {
            leave_out(request, name);
            let source = known.remote.clone().unwrap_or_else(|| known.root.display().to_string());
            succession.conflicts.push(format!(
                "this index has a project {name} already, from {source}; add `--replace {name}` to replace it"
            ));
        }
    }

    fn resembles(&self, known: &ProjectSource, root: &Path, likeness: Likeness) -> bool {
        let Some(index) = &self.index else { return false };
        let project = index.projects().find(|project| project.name() == known.name);
        project.is_some_and(|project| index.resembles(project, root, likeness).unwrap_or(false))
    }
}

/// Whether `request` asks for the project `name`, though that may be known to fail.
fn has(request: &Update, name: &str) -> bool {
    request.projects.iter().any(|project| project.name == name)
        || request.failures.iter().any(|failure| failure.project == name)
}

fn leave_out(request: &mut Update, name: &str) {
    request.retain(|project| project != name);
}

/// Whether `path` is a link to a folder that is gone, as those of an unmounted disk are.
fn is_dangling(path: &Path) -> bool {
    path.is_symlink() && !path.exists()
}
