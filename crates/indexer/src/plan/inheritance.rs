//! Keeping a folder's exclusions when it is renamed, or is indexed in another way.

use std::collections::HashMap;
use std::path::Path;
use std::slice;

use anyhow::Result;
use srcdex_store::{Options, ProjectSource, Run, RunKind, Selection, StoredSettings};

use super::{exclusions, runs};
use crate::indexed_projects;
use crate::location::Location;

/// `run` takes over the folder of `indexed` from `earlier`, as `name`, and inherits its exclusions.
pub fn take_over(run: &mut Run, earlier: Run, indexed: &ProjectSource, name: &str) {
    let mut options = earlier.options;
    if earlier.kind != run.kind
        || !earlier.configuration.as_os_str().is_empty() && !earlier.configuration.exists()
    {
        let globs = indexed.selection.excludes.iter();
        options.selection.excludes = globs.map(|glob| glob_for_run(run, name, glob)).collect();
    } else if run.configuration.as_os_str().is_empty() {
        run.configuration = earlier.configuration;
    }
    if earlier.kind != run.kind {
        // The other options would reach the run's other projects too.
        options = Options {
            selection: Selection { no_ignore: false, ..options.selection },
            ..Options::default()
        };
    }
    runs::merge(&mut run.options, options);
}

/// Gives each renamed project the exclusions of its old name. Returns whether `run` changed.
pub fn follow_renames(
    run: &mut Run,
    indexed: &[ProjectSource],
    projects: &[ProjectSource],
) -> bool {
    let by_folder: HashMap<u64, &ProjectSource> =
        indexed.iter().filter_map(|old| Some((old.folder_id?, old))).collect();
    let mut inherited = Vec::new();
    for project in projects {
        let old = project.folder_id.and_then(|id| by_folder.get(&id));
        let renamed = old.filter(|old| old.name != project.name && old.root != project.root);
        let globs = renamed.into_iter().flat_map(|old| &old.selection.excludes);
        let lost = globs.filter(|glob| !project.selection.excludes.contains(glob));
        inherited.extend(lost.map(|glob| glob_for_run(run, &project.name, glob)));
    }
    let before = run.options.clone();
    exclude(run, inherited, Vec::new());
    run.options != before
}

/// Starts the `run` of a new index with the exclusions that the cache has for its `projects`: those
/// of the tree around them, or from before their folders were moved.
pub fn from_other_indexes(
    run: &mut Run,
    projects: &[ProjectSource],
    location: &Location,
) -> Result<()> {
    let local = projects.iter().filter(|project| project.remote.is_none());
    let by_id: HashMap<u64, &ProjectSource> =
        local.clone().filter_map(|project| Some((project.folder_id?, project))).collect();
    let mut by_root = Vec::from_iter(local);
    by_root.sort_by_key(|project| &project.root);
    for directory in location.cached_indexes()? {
        for indexed in indexed_projects(&directory) {
            let same_folder = indexed.folder_id.and_then(|id| by_id.get(&id));
            if let Some(&project) = same_folder.filter(|_| !indexed.root.exists()) {
                let stored = StoredSettings::read(&directory).unwrap_or_default().runs;
                take_over(run, runs::run_of(&indexed, &stored), &indexed, &project.name);
                follow_renames(run, slice::from_ref(&indexed), slice::from_ref(project));
            }
            for project in
                &by_root[by_root.partition_point(|project| project.root < indexed.root)..]
            {
                let Ok(folder) = project.root.strip_prefix(&indexed.root) else { break };
                narrow(run, &indexed, folder, &project.name);
            }
        }
    }
    Ok(())
}

/// Gives `run` the exclusions that `indexed` has in its subfolder `folder`, the new project `name`.
fn narrow(run: &mut Run, indexed: &ProjectSource, folder: &Path, name: &str) {
    let Selection { excludes, secret_files, .. } = &indexed.selection;
    let inside = excludes.iter().flat_map(|glob| exclusions::inside(folder, glob));
    let globs = inside.map(|glob| glob_for_run(run, name, &glob)).collect();
    let absolute = |file: &String| indexed.root.join(file).to_string_lossy().into_owned();
    exclude(run, globs, secret_files.iter().map(absolute).collect());
}

fn exclude(run: &mut Run, excludes: Vec<String>, secret_files: Vec<String>) {
    let selection = Selection { excludes, secret_files, ..Selection::default() };
    runs::merge(&mut run.options, Options { selection, ..Options::default() });
}

/// One of the globs of the project `name`, as `run` must store it.
fn glob_for_run(run: &Run, name: &str, glob: &str) -> String {
    match run.kind {
        RunKind::Folder => glob.to_owned(),
        RunKind::FolderOfProjects | RunKind::File => exclusions::for_one_project(name, glob),
    }
}
