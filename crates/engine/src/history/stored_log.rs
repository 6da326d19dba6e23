//! The commits of a log, from the index, where that gives just what git would.
//!
//! That is so for a whole repository, and for `git log --follow`, which goes through all commits in
//! the same order and shows those, merges aside, that change the path. It is not so for a folder:
//! there git prunes branches by comparing merges with their parents, which the index does not do.

use std::ops::{ControlFlow, Range};

use srcdex_store::history::{CommitsFile, Graph};
use srcdex_vcs::{ChangeKind, Commits, LogRequest, ObjectId, Repository};

use crate::Result;

/// A commit that belongs in a log.
pub(super) struct Pick {
    pub id: ObjectId,
    /// When it was made.
    pub time: i64,
    /// What a followed file is called in it.
    pub path: Option<Vec<u8>>,
}

/// The first `most` commits from `tip`; or, for a `file`, those that change it.
pub(super) fn picks(
    graph: &Graph,
    repository: &dyn Repository,
    (tip, file): (ObjectId, Option<&[u8]>),
    most: usize,
) -> Result<Option<Vec<Pick>>> {
    let Some(walk) = graph.walk(&[tip])? else { return Ok(None) };
    let mut followed = file.map(|path| Followed::new(graph, path.to_vec())).transpose()?;
    let mut picks = Vec::new();
    for commit in walk {
        if picks.len() == most {
            break;
        }
        let commit = commit?;
        let mut path = None;
        if let Some(followed) = &mut followed {
            let Some(is_creation) = followed.change_in(graph, commit)? else { continue };
            path = Some(followed.path.clone());
            // Git follows copies too, and seeks the source of one file harder than that of all.
            if is_creation
                && let Some(from) = source(repository, graph.id(commit)?, &followed.path)?
            {
                *followed = Followed::new(graph, from)?;
            }
        }
        picks.push(Pick { id: graph.id(commit)?, time: graph.time(commit)?, path });
    }
    Ok(Some(picks))
}

struct Followed {
    path: Vec<u8>,
    /// For each file of the graph: the path's position, and those below it if it was a folder.
    positions: Vec<(Option<usize>, Range<usize>)>,
}

impl Followed {
    fn new(graph: &Graph, path: Vec<u8>) -> Result<Followed> {
        let positions = |file: &CommitsFile| {
            let first = file.paths_starting_with(&path)?.next();
            let is_own = first.map(|first| file.path(first)).transpose()? == Some(&path);
            Ok((first.filter(|_| is_own), file.paths_starting_with(&[&path[..], b"/"].concat())?))
        };
        let positions = graph.files().iter().map(|(_, file)| positions(file));
        Ok(Followed { positions: positions.collect::<Result<_>>()?, path })
    }

    /// If the commit changes the path: whether it may create it.
    fn change_in(&self, graph: &Graph, commit: usize) -> Result<Option<bool>> {
        if graph.is_merge(commit)? {
            return Ok(None);
        }
        let (which, file, own) = graph.locate(commit);
        let (itself, below) = &self.positions[which];
        let is_meant = |path: usize| *itself == Some(path) || below.contains(&path);
        let mut found = None;
        for change in file.changes(own)? {
            let change = change?;
            let creates = change.kind == ChangeKind::Added || change.from.is_some();
            if is_meant(change.path) && creates {
                return Ok(Some(true));
            } else if is_meant(change.path) || change.from.is_some_and(is_meant) {
                found = Some(false);
            }
        }
        Ok(found)
    }
}

/// The path that git says a new file came from.
fn source(repository: &dyn Repository, id: ObjectId, path: &[u8]) -> Result<Option<Vec<u8>>> {
    let ids = [id];
    let only = LogRequest::of(Commits::Exactly(&ids));
    let mut from = None;
    repository.log(&LogRequest { path, follow: true, changes: true, ..only }, &mut |commit| {
        from = commit.changes.into_iter().find(|own| own.path == path).and_then(|own| own.from);
        ControlFlow::Continue(())
    })?;
    Ok(from)
}
