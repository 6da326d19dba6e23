//! The last commit of each entry of a folder, from the index alone.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bstr::ByteSlice;
use srcdex_reader::{Project, Result};
use srcdex_store::history::{Graph, TextBlock};
use srcdex_vcs::{Commit, ObjectId};

use super::checkout::{ProjectRepo, checkouts_for, innermost_checkout, join_path, strip_folder};
use crate::History;

fn first_part(path: &[u8]) -> &[u8] {
    &path[..path.find_byte(b'/').unwrap_or(path.len())]
}

impl History<'_> {
    /// The last commits of the indexed files and folders in `folder`, by name. An entry
    /// without history is left out. One that is or holds a repository counts that one's head too.
    pub fn last_commits(
        &self,
        project: Project<'_>,
        folder: &[u8],
    ) -> Result<HashMap<Vec<u8>, Commit>> {
        if self.index.withholds_history(project)? {
            return Ok(HashMap::new());
        }
        let history = self.index.history();
        let mut names = BTreeSet::new();
        let mut files = project.snapshot.files_below(folder)?;
        while let Some(file) = files.next() {
            if !project.shows(file)? {
                continue;
            }
            let relative = strip_folder(folder, project.snapshot.path(file)?).unwrap_or_default();
            let name = first_part(relative);
            if name != relative {
                files.start = project.snapshot.files_below(&join_path(folder, name))?.end;
            }
            names.insert(name);
        }
        let catalog = history.catalog()?;
        let checkouts = catalog.checkouts(project.name()).unwrap_or_default();
        let holder =
            innermost_checkout(checkouts, folder).map(|position| &checkouts[position].folder);
        let mut latest = BTreeMap::<&[u8], Commit>::new();
        let shown = project.revision()?.map(|revision| revision.commit);
        for checkout in checkouts_for(checkouts, folder) {
            let tip = match checkout.folder.is_empty() {
                true => shown.or(checkout.stored_head),
                false => checkout.stored_head.filter(|_| project.is_default()),
            };
            let (Some(stored), Some(tip)) = (catalog.repository(&checkout.storage), tip) else {
                continue;
            };
            let graph = history.graph(stored)?;
            let mut block = TextBlock::default();
            let commits = if holder == Some(&checkout.folder) {
                let repo_folder = ProjectRepo::new(project, checkout).repo_path(folder);
                last_changes(&graph, tip, &repo_folder, names.clone())?
            } else {
                let name = names
                    .get(first_part(strip_folder(folder, &checkout.folder).unwrap_or_default()));
                Vec::from_iter(name.copied().zip(graph.find(tip)?))
            };
            for (name, commit) in commits {
                let commit = graph.text(commit, &mut block)?;
                if latest.get(name).is_none_or(|other| other.committer.time < commit.committer.time)
                {
                    latest.insert(name, commit);
                }
            }
        }
        let entries = latest.into_iter();
        Ok(entries.map(|(name, commit)| (name.to_vec(), commit)).collect())
    }
}

/// The first commit from `tip` that changes each of the `wanted` entries of `folder`.
fn last_changes<'n>(
    graph: &Graph,
    tip: ObjectId,
    folder: &[u8],
    mut wanted: BTreeSet<&'n [u8]>,
) -> Result<Vec<(&'n [u8], usize)>> {
    let prefix = if folder.is_empty() { Vec::new() } else { [folder, b"/"].concat() };
    let inside = graph.files().iter().map(|(_, file)| Ok(file.paths_starting_with(&prefix)?));
    let inside = inside.collect::<Result<Vec<_>>>()?;
    let mut commits = Vec::new();
    for commit in graph.walk(&[tip])?.into_iter().flatten() {
        let commit = commit?;
        if graph.is_merge(commit)? {
            continue;
        }
        let (file_index, file, local) = graph.locate(commit);
        for change in file.changes(local)? {
            let paths = change?.touched_paths();
            for path in paths.filter(|path| inside[file_index].contains(path)) {
                let name = first_part(file.path(path)?.get(prefix.len()..).unwrap_or_default());
                commits.extend(wanted.take(name).map(|name| (name, commit)));
            }
        }
        if wanted.is_empty() {
            break;
        }
    }
    Ok(commits)
}
