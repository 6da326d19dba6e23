//! The commits of a log, from the index, where that gives just what git would.
//!
//! That is so for a whole repository, and for `git log --follow`, which goes through all commits in
//! the same order and shows those, merges aside, that change the path. It is not so for a folder:
//! there git prunes branches by comparing merges with their parents, which the index does not do.

use std::ops::{ControlFlow, Range};

use srcdex_reader::Result;
use srcdex_store::history::{CommitsFile, Graph};
use srcdex_vcs::{ChangeKind, Commits, LogRequest, ObjectId, Repository};

/// A commit that belongs in a log.
pub(super) struct CommitRef {
    pub id: ObjectId,
    /// The committer's time.
    pub time: i64,
    /// The path of a followed file in this commit.
    pub path: Option<Vec<u8>>,
}

/// The first `limit` commits from `tip`; or, for a `file`, those that change it.
pub(super) fn commits(
    graph: &Graph,
    repository: &dyn Repository,
    tip: ObjectId,
    file: Option<&[u8]>,
    limit: usize,
) -> Result<Option<Vec<CommitRef>>> {
    let Some(walk) = graph.walk(&[tip])? else { return Ok(None) };
    let mut followed = file.map(|path| FollowedPath::new(graph, path.to_vec())).transpose()?;
    let mut commits = Vec::new();
    for commit in walk {
        if commits.len() == limit {
            break;
        }
        let commit = commit?;
        let mut path = None;
        if let Some(followed) = &mut followed {
            let Some(is_creation) = followed.change_in(graph, commit)? else { continue };
            path = Some(followed.path.clone());
            // Git follows copies too, and searches harder for the source of a single file than it
            // does when listing a whole commit.
            if is_creation
                && let Some(from) = copy_source(repository, graph.id(commit)?, &followed.path)?
            {
                *followed = FollowedPath::new(graph, from)?;
            }
        }
        commits.push(CommitRef { id: graph.id(commit)?, time: graph.time(commit)?, path });
    }
    Ok(Some(commits))
}

struct FollowedPath {
    path: Vec<u8>,
    /// One for each file of the graph.
    positions: Vec<PathPositions>,
}

/// Where a path is in the path table of one commits file.
struct PathPositions {
    exact: Option<usize>,
    /// The paths below it, if it was ever a folder.
    below: Range<usize>,
}

impl FollowedPath {
    fn new(graph: &Graph, path: Vec<u8>) -> Result<FollowedPath> {
        let positions = |file: &CommitsFile| {
            let first = file.paths_starting_with(&path)?.next();
            let is_exact = first.map(|first| file.path(first)).transpose()? == Some(&path);
            let below = file.paths_starting_with(&[&path[..], b"/"].concat())?;
            Ok(PathPositions { exact: if is_exact { first } else { None }, below })
        };
        let positions = graph.files().iter().map(|(_, file)| positions(file));
        Ok(FollowedPath { positions: positions.collect::<Result<_>>()?, path })
    }

    /// If the commit changes the path: whether it may create it.
    fn change_in(&self, graph: &Graph, commit: usize) -> Result<Option<bool>> {
        if graph.is_merge(commit)? {
            return Ok(None);
        }
        let (file_index, file, local) = graph.locate(commit);
        let PathPositions { exact, below } = &self.positions[file_index];
        let is_followed = |path: usize| *exact == Some(path) || below.contains(&path);
        let mut outcome = None;
        for change in file.changes(local)? {
            let change = change?;
            let creates = change.kind == ChangeKind::Added || change.from.is_some();
            if is_followed(change.path) && creates {
                return Ok(Some(true));
            } else if change.touched_paths().any(is_followed) {
                outcome = Some(false);
            }
        }
        Ok(outcome)
    }
}

/// The path that git says a new file came from.
fn copy_source(repository: &dyn Repository, id: ObjectId, path: &[u8]) -> Result<Option<Vec<u8>>> {
    let ids = [id];
    let one_commit = LogRequest::of(Commits::Exactly(&ids));
    let mut from = None;
    repository.log(
        &LogRequest { path, follow: true, changes: true, ..one_commit },
        &mut |commit| {
            let change = commit.changes.into_iter().find(|change| change.path == path);
            from = change.and_then(|change| change.from);
            ControlFlow::Continue(())
        },
    )?;
    Ok(from)
}
