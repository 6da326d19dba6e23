//! Finding the stored run that a command continues. A run is a folder or a configuration file, with
//! the options that were given for it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use srcdex_paths::real_path;
use srcdex_reader::Index;
use srcdex_store::{Options, ProjectSource, Run, RunKind, StoredSettings};

use super::Indexing;
use crate::location::{Location, is_configured_in, is_toml};
use crate::{configuration, indexed_projects};

/// The folder or file that a command is about.
pub struct Target {
    pub path: PathBuf,
    /// The kind of a new run. A stored run keeps its kind.
    pub kind: RunKind,
    /// The folder of its index.
    pub directory: PathBuf,
}

impl Target {
    pub fn of(location: &Location, arguments: &Indexing) -> Result<Target> {
        let target =
            |path: PathBuf, kind| Ok(Target { directory: location.index_of(&path)?, path, kind });
        if let Some((path, kind)) = named(location, arguments)? {
            return target(path, kind);
        }
        let is_new = arguments.projects && !location.is_named();
        let directory = location.existing(None)?.filter(|_| !is_new);
        let last =
            directory.and_then(|directory| Some((last_run(location, &directory)?, directory)));
        let Some((Run { path, kind, .. }, directory)) = last else {
            return target(location.current.clone(), RunKind::Folder);
        };
        let shown = path.display();
        ensure!(
            kind != RunKind::File || arguments.config.is_none(),
            "this project is configured by {shown}; name a DIR"
        );
        ensure!(
            !arguments.projects
                || kind == RunKind::FolderOfProjects
                || real_path(&path) == location.current,
            "this index was last given {shown}, without --projects; name a DIR"
        );
        Ok(Target { path, kind, directory })
    }
}

/// What DIR or `--config` names.
fn named(location: &Location, arguments: &Indexing) -> Result<Option<(PathBuf, RunKind)>> {
    let lists_projects =
        |file| configuration::read(&location.absolute(file)).map(|read| read.projects.is_some());
    let given_path = match (arguments.folder.as_deref(), arguments.config.as_deref()) {
        (Some(folder), _) => folder,
        (None, Some(file)) if lists_projects(file)? => file,
        (None, _) => return Ok(None),
    };
    let shown = given_path.display();
    if given_path.metadata().with_context(|| format!("cannot index {shown}"))?.is_dir() {
        return Ok(Some((location.absolute(given_path), RunKind::Folder)));
    }
    ensure!(
        arguments.folder.is_none() || is_toml(given_path),
        "cannot index {shown}: it is not a folder, nor a .toml file of projects"
    );
    ensure!(
        !arguments.projects && (arguments.folder.is_none() || arguments.config.is_none()),
        "{shown} names its projects and configures them; leave out --projects and other files"
    );
    Ok(Some((location.absolute(given_path), RunKind::File)))
}

/// The run of the tree that the current folder is in, or else the latest that still has a project.
fn last_run(location: &Location, directory: &Path) -> Option<Run> {
    let stored = StoredSettings::read(directory).unwrap_or_default().runs;
    let projects = indexed_projects(directory);
    if let Some(project) = nearest(&projects, &location.current) {
        return Some(run_of(project, &stored));
    }
    let is_in_use = |run: &&Run| projects.iter().any(|project| owns(run, project));
    let of_latest_project = || {
        let index = Index::open(directory).ok();
        let latest = index
            .as_ref()
            .and_then(|index| index.projects().max_by_key(|project| project.checked_at()));
        Some(run_of(latest.map(|project| project.source()).or(projects.last())?, &stored))
    };
    stored.iter().rfind(is_in_use).cloned().or_else(of_latest_project).or(stored.last().cloned())
}

/// Whether the current folder is in an indexed project's tree, or holds its configuration file.
pub fn is_in_project(location: &Location) -> Result<bool> {
    let projects = location.existing(None)?.map(|directory| indexed_projects(&directory));
    Ok(nearest(&projects.unwrap_or_default(), &location.current).is_some())
}

/// Whether `path` is in the tree of `project`, or is the folder of its configuration file.
pub fn is_in_tree_of(project: &ProjectSource, path: &Path) -> bool {
    nearest(std::slice::from_ref(project), path).is_some()
}

fn nearest<'a>(projects: &'a [ProjectSource], current: &Path) -> Option<&'a ProjectSource> {
    let nearness = |project: &&ProjectSource| match current.starts_with(project.source_folder()) {
        true => Some(project.source_folder().as_os_str().len()),
        false => is_configured_in(project, current).then_some(0),
    };
    projects.iter().filter(|project| nearness(project).is_some()).max_by_key(nearness)
}

/// The stored run of `path`. If there is none, it is reconstructed from the index's projects.
pub fn find(path: &Path, stored: &[Run], projects: &[ProjectSource]) -> Option<Run> {
    let of_project = || projects.iter().find(|project| is_same(path_of(project), path));
    let run = stored.iter().rfind(|run| is_same(&run.path, path));
    run.cloned().or_else(|| Some(run_of(of_project()?, &[])))
}

/// The run that `project` came from.
pub fn run_of(project: &ProjectSource, stored: &[Run]) -> Run {
    let implied = || Run {
        path: path_of(project).to_owned(),
        kind: match project {
            ProjectSource { listed: true, .. } => RunKind::File,
            ProjectSource { discovered: true, .. } => RunKind::FolderOfProjects,
            _ => RunKind::Folder,
        },
        configuration: if project.listed { PathBuf::new() } else { project.configuration.clone() },
        options: options_of(project),
    };
    stored.iter().rfind(|run| owns(run, project)).cloned().unwrap_or_else(implied)
}

/// Whether `project` came from the folder or file of `run`.
pub fn owns(run: &Run, project: &ProjectSource) -> bool {
    is_same(&run.path, path_of(project))
}

pub fn is_same(a: &Path, b: &Path) -> bool {
    a == b || real_path(a) == real_path(b)
}

fn path_of(project: &ProjectSource) -> &Path {
    match project {
        ProjectSource { listed: true, configuration, .. } => configuration,
        ProjectSource { link, .. } if !link.as_os_str().is_empty() => link,
        _ => project.source_folder(),
    }
}

/// What the command line asked of `project`.
pub fn options_of(project: &ProjectSource) -> Options {
    project.options.as_deref().cloned().unwrap_or_else(|| Options {
        selection: project.selection.clone(),
        no_history: project.no_history,
        revisions: project.revisions.clone(),
    })
}

/// Excludes `files`, which are absolute paths, from every run of the index in `directory`.
pub fn add_secret_files(directory: &Path, files: &[String]) -> Result<()> {
    let projects = indexed_projects(directory);
    Ok(StoredSettings::change(directory, |settings| {
        // An index of format 1 has projects, and no runs yet.
        for project in &projects {
            if !settings.runs.iter().any(|run| owns(run, project)) {
                settings.runs.insert(0, run_of(project, &[]));
            }
        }
        for run in &mut settings.runs {
            append(&mut run.options.selection.secret_files, files.to_vec());
        }
    })?)
}

pub fn merge(options: &mut Options, more: Options) {
    options.selection.no_ignore |= more.selection.no_ignore;
    options.no_history |= more.no_history;
    append(&mut options.selection.excludes, more.selection.excludes);
    append(&mut options.selection.secret_files, more.selection.secret_files);
    append(&mut options.revisions, more.revisions);
}

/// The last glob that matches wins, so one that is given again moves to the end.
fn append(list: &mut Vec<String>, more: Vec<String>) {
    if list.ends_with(&more) {
        return;
    }
    for item in more {
        list.retain(|existing| *existing != item);
        list.push(item);
    }
}
