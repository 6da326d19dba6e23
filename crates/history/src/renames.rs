//! What a file or folder is called in another commit.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use srcdex_reader::{Result, Visibility};
use srcdex_vcs::{
    Change, ChangeKind, Commit, Commits, DiffRequest, LogRequest, ObjectId, Repository,
};

use super::Revision;
use super::checkout::{join_path, strip_folder};

/// The most renames of one path that are followed.
const MAX_RENAMES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    /// From the commit that removed a name to the next name.
    Forward,
    /// From the commit that added a name to the one before.
    Backward,
}

impl Revision<'_> {
    /// The path in `other` of what this commit has at `path`, if renames lead there. The two may be
    /// on different branches.
    pub fn renamed_path(&self, path: &[u8], other: ObjectId) -> Result<Option<Vec<u8>>> {
        let repository = self.repo.open()?;
        let visibility = Visibility::of(self.repo.project)?;
        let mut earlier_name = Some(self.repo.repo_path(path));
        let mut steps = 0..MAX_RENAMES;
        while let Some(name) = earlier_name {
            let mut later_name = Some(name.clone());
            while let Some(name) = later_name.filter(|_| steps.next().is_some()) {
                let Some(visible) = self.repo.project_path(&name, &visibility) else { break };
                if repository.entry(other, &name)?.is_some() {
                    return Ok(Some(visible));
                }
                later_name = next_name(&*repository, other, &name, Direction::Forward)?;
            }
            let may_go_on =
                !steps.is_empty() && self.repo.project_path(&name, &visibility).is_some();
            earlier_name = match may_go_on {
                true => next_name(&*repository, self.id, &name, Direction::Backward)?,
                false => None,
            };
        }
        Ok(None)
    }
}

/// The name after `path` or before it, in the history of `tip`.
fn next_name(
    repository: &dyn Repository,
    tip: ObjectId,
    path: &[u8],
    direction: Direction,
) -> Result<Option<Vec<u8>>> {
    // The newest commit removed the name. A file began with the newest that added it, and a
    // folder with its oldest.
    let mut turning_point = None;
    let log =
        LogRequest { path, changes: true, mailmap: false, ..LogRequest::of(Commits::From(tip)) };
    repository.log(&log, &mut |commit| {
        let adds_file = |change: &Change| change.kind == ChangeKind::Added && change.path == path;
        let is_found = direction == Direction::Forward || commit.changes.iter().any(adds_file);
        turning_point = Some(commit);
        if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let Some(Commit { id, .. }) = turning_point else { return Ok(None) };

    // A folder goes where most of its files went.
    let mut votes = BTreeMap::<Vec<u8>, usize>::new();
    let parent = super::revision::first_parent(repository, id)?;
    repository.diff(&DiffRequest::names(parent, id), &mut |file| {
        if let Change { path: new, from: Some(old), .. } = &file.change {
            let (known, other) =
                if direction == Direction::Forward { (old, new) } else { (new, old) };
            let name = strip_folder(path, known).and_then(|inner| folder_around(other, inner));
            name.into_iter().for_each(|name| *votes.entry(name).or_default() += 1);
        }
        ControlFlow::Continue(())
    })?;
    Ok(votes.into_iter().min_by_key(|(_, count)| Reverse(*count)).map(|(name, _)| name))
}

/// `path` without its end `inner`.
fn folder_around(path: &[u8], inner: &[u8]) -> Option<Vec<u8>> {
    let outer = path.strip_suffix(inner)?;
    let outer = outer.strip_suffix(b"/").unwrap_or(outer);
    (join_path(outer, inner) == path).then(|| outer.to_vec())
}
