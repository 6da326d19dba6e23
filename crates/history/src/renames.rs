//! What a file or folder is called in another commit.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use srcdex_reader::{Result, Visibility};
use srcdex_vcs::{Change, ChangeKind, Commits, DiffRequest, LogRequest, ObjectId, Repository};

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

/// A name that a path had, and the newest commit known to have it.
struct Name {
    path: Vec<u8>,
    commit: ObjectId,
}

impl Revision<'_> {
    /// The path in `other` of what this commit has at `path`, if renames lead there. The two may be
    /// on different branches.
    pub fn renamed_path(&self, path: &[u8], other: ObjectId) -> Result<Option<Vec<u8>>> {
        let repository = &*self.repo.open()?;
        let visibility = Visibility::of(self.repo.project)?;
        let visible = |path: &[u8]| self.repo.project_path(path, &visibility);
        // The names from `start` on, up to one that is hidden or that `other` has.
        let follow = |start: Name, direction| -> Result<Trail> {
            let mut trail = Trail { found: None, passed: Vec::new() };
            let mut next = Some(start);
            while let Some(name) = next.filter(|name| visible(&name.path).is_some()) {
                if repository.entry(other, &name.path)?.is_some() {
                    trail.found = visible(&name.path);
                    break;
                }
                let may_go_on = trail.passed.len() < MAX_RENAMES;
                next = may_go_on
                    .then(|| next_name(repository, &name, direction))
                    .transpose()?
                    .flatten();
                trail.passed.push(name.path);
            }
            Ok(trail)
        };
        let path = self.repo.repo_path(path);
        let earlier = follow(Name { path, commit: self.id }, Direction::Backward)?;
        let mut found = earlier.found;
        for path in earlier.passed {
            if found.is_none() {
                found = follow(Name { path, commit: other }, Direction::Forward)?.found;
            }
        }
        Ok(found)
    }
}

struct Trail {
    /// In the project.
    found: Option<Vec<u8>>,
    /// In the repository.
    passed: Vec<Vec<u8>>,
}

/// The name after `name` or before it.
fn next_name(
    repository: &dyn Repository,
    name: &Name,
    direction: Direction,
) -> Result<Option<Name>> {
    // The newest commit removed the name. A file began with one that added it, and a folder with
    // its oldest.
    let path = &name.path[..];
    let mut candidates = Vec::new();
    let mut last = None;
    let whole = LogRequest::of(Commits::From(name.commit));
    repository.log(
        &LogRequest { path, changes: true, mailmap: false, ..whole },
        &mut |commit| {
            let adds_file =
                |change: &Change| change.kind == ChangeKind::Added && change.path == path;
            match commit.changes.iter().any(adds_file) {
                true => candidates.push(commit),
                false => last = Some(commit),
            }
            if direction == Direction::Forward {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        },
    )?;
    if candidates.is_empty() {
        candidates.extend(last);
    }
    for commit in candidates.iter().take(MAX_RENAMES) {
        let Some(&parent) = commit.parents.first() else { continue };
        if let Some(path) = renamed_between(repository, [parent, commit.id], path, direction)? {
            let commit = if direction == Direction::Forward { name.commit } else { parent };
            return Ok(Some(Name { path, commit }));
        }
    }
    Ok(None)
}

/// The other name of `path`, if one commit renamed it.
fn renamed_between(
    repository: &dyn Repository,
    [parent, commit]: [ObjectId; 2],
    path: &[u8],
    direction: Direction,
) -> Result<Option<Vec<u8>>> {
    // A folder goes where most of its files went.
    let mut votes = BTreeMap::<Vec<u8>, usize>::new();
    repository.diff(&DiffRequest::names(Some(parent), commit), &mut |file| {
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
