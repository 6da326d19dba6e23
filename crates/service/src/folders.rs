//! Requests about the tree of files: listing a folder, and finding a path.

use std::collections::HashMap;

use srcdex_api::files::*;
use srcdex_api::{Caveats, ErrorKind, ProjectPath, Result};
use srcdex_reader::Project;

use crate::Local;
use crate::scope::{Selection, Tree};

pub(crate) fn folder(local: &Local, request: &FolderRequest) -> Result<Folder> {
    let index = &local.index;
    let folder = &request.folder;
    if folder.project.is_empty() {
        let entry = |project: Project<'_>| {
            let stats = request.stats.then(|| local.files().project_stats(project)).transpose()?;
            Ok(FolderEntry { stats, ..FolderEntry::new(project.name().as_bytes(), true) })
        };
        let entries = index.projects().map(entry).collect::<Result<_>>()?;
        return Ok(Folder { entries, caveats: index.stale_caveats(|_| true) });
    }
    match local.tree(folder)? {
        Tree::Indexed(project) => {
            let entries = indexed_entries(local, project, request)?;
            Ok(Folder { entries, caveats: index.stale_caveats(|name| name == folder.project) })
        }
        Tree::Committed(_) if request.recursive => {
            Err(ErrorKind::RevisionNotIndexed
                .with("only an indexed revision is listed recursively"))
        }
        Tree::Committed(revision) => {
            let mut entries = revision.entries(&folder.path)?;
            if entries.is_empty() {
                let path = ProjectPath::new(&folder.project, &folder.path);
                let message =
                    format!("there is no folder {path} in commit {}", revision.id.short());
                return Err(ErrorKind::NotFound.with(message));
            }
            entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_ascii_lowercase()));
            Ok(Folder { entries, caveats: Caveats::default() })
        }
    }
}

fn indexed_entries(
    local: &Local,
    project: Project<'_>,
    request: &FolderRequest,
) -> Result<Vec<FolderEntry>> {
    let info = local.path_info(project, &request.folder.path)?.existing()?;
    if info.file().is_ok() {
        return Err(ErrorKind::Invalid.with(format!("{} is a file, not a folder", info.target)));
    }
    let path = &info.target.path;
    if request.recursive {
        let start = if path.is_empty() { 0 } else { path.len() + 1 };
        let files = project.files_below(path)?;
        return files.map(|file| Ok(FolderEntry::new(&file?.path[start..], false))).collect();
    }
    let mut entries = local.files().folder(project, path, request.stats)?;
    if request.last_commits && local.history().covers(project, path)? {
        let mut commits: HashMap<_, _> = local.history().last_commits(project, path)?;
        entries.iter_mut().for_each(|entry| entry.last_commit = commits.remove(&entry.name));
    }
    Ok(entries)
}

pub(crate) fn find_paths(local: &Local, request: &FindRequest) -> Result<FoundPaths> {
    let Selection { index, notices } = local.select(&request.scope);
    let projects = local.projects_in(&index, &request.scope)?;
    let paths = srcdex_search::find_paths(&index, &projects, &request.text, request.limit)?;
    Ok(FoundPaths { caveats: paths.caveats.with_notices(notices), ..paths })
}
