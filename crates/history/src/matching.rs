//! `hist:`: finds the matching commits, and the files that they changed.
//!
//! A file's commits are those of `git log --follow`: going through the history newest first, the
//! ones that change its path, which after a rename is the path that it had before. So are the
//! merges that brought it a change, since their messages often name the ticket.

use std::collections::{BTreeMap, HashMap};

use fixedbitset::FixedBitSet;
use srcdex_api::search::{CommitRow, MatchingCommits};
use srcdex_reader::{File, Index, Project, Result, SelectedRevisions, parallel};
use srcdex_store::history::{Checkout, Graph, StoredRepository, TextBlock};
use srcdex_vcs::{Commit, ObjectId};

use super::checkout::{ProjectRepo, innermost_checkout};
use super::prefilter::Prefilter;
use super::reach;
use super::text::{HistoryPredicate, searched_text};

/// The notice of a search of history in which no project has any.
pub const NO_VERSION_CONTROL: &str = "`hist:` matches nothing: no indexed file has version history";
const TURNED_OFF: &str = "`hist:` matches nothing in a project that was indexed with --no-history";
const WITHHELD: &str =
    "`hist:` matches nothing in a project whose repository you may read only in part";
const UNFINISHED: &str = "`hist:` may miss commits: history is not fully indexed yet; let `srcdex index` finish, or run it";
const NESTED: &str = "`hist:` with `rev:` does not look at the commits of submodules";
const SHALLOW: &str = "`hist:` may miss commits: the history of a shallow clone is cut";
const FAILED: &str =
    "`hist:` may miss commits: some history could not be read; `srcdex status` says why";

/// Sorts in log order, the newest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RankedCommit {
    rank: u32,
    /// In the graph.
    position: u32,
}

struct Rename {
    commit: RankedCommit,
    from: Box<[u8]>,
}

type ByPath<T> = HashMap<Box<[u8]>, Vec<T>>;

/// The matches in one repository's history, from some tips. Lists are sorted by rank.
#[derive(Default)]
struct RepoMatches {
    /// For each predicate: the matching commits that change a path.
    touches: Vec<ByPath<RankedCommit>>,
    /// The renames, by new path.
    renames: ByPath<Rename>,
    /// The commits reachable from each tip. `None` means all, when there is only one tip.
    reached: HashMap<ObjectId, Option<FixedBitSet>>,
}

/// Where the history of a checkout or a revision starts.
#[derive(Clone, Copy)]
struct Start {
    /// A position in [`HistoryHits::repositories`].
    repository: usize,
    tip: ObjectId,
}

/// Where the `hist:` terms of a query match. A predicate is identified by its position.
#[derive(Default)]
pub struct HistoryHits<'a> {
    predicates: Vec<HistoryPredicate>,
    repositories: Vec<(&'a StoredRepository, RepoMatches)>,
    /// By a project's tree: its checkouts, and where the history of each starts.
    trees: HashMap<u32, (&'a [Checkout], Vec<Option<Start>>)>,
    /// By a tree of revisions and the number of a selected revision.
    revisions: HashMap<(u32, usize), Start>,
    /// Caveats about the completeness of the answer.
    pub notices: Vec<&'static str>,
}

impl<'a> HistoryHits<'a> {
    /// Without predicates, it reads nothing.
    pub fn find(
        index: &'a Index,
        projects: &[Project<'a>],
        selected: &SelectedRevisions,
        predicates: Vec<HistoryPredicate>,
    ) -> Result<HistoryHits<'a>> {
        let mut hits = HistoryHits::default();
        if predicates.is_empty() {
            return Ok(hits);
        }
        let history = index.history();
        let mut wanted = Vec::new();
        let catalog = history.catalog()?;
        let mut positions = HashMap::new();
        let mut prefilter = Prefilter::new(history, &predicates, projects.len())?;
        for project in projects {
            if index.withholds_history(*project)? {
                hits.notices.push(WITHHELD);
                continue;
            }
            if prefilter.rules_out(project.name()) {
                continue;
            }
            let is_off = project.source().no_history;
            let checkouts = if is_off { None } else { catalog.checkouts(project.name()) };
            let Some(checkouts) = checkouts else {
                hits.notices.push(if is_off { TURNED_OFF } else { UNFINISHED });
                continue;
            };
            let unfinished = checkouts.iter().filter(|checkout| !checkout.is_complete);
            hits.notices.extend(
                unfinished.map(|checkout| checkout.error.as_ref().map_or(UNFINISHED, |_| FAILED)),
            );
            let mut start_at = |checkout: &Checkout, tip: Option<ObjectId>| {
                let stored = catalog.repository(&checkout.storage)?;
                let tip = tip?;
                let position = *positions.entry(&stored.storage).or_insert_with(|| {
                    wanted.push((stored, Vec::new()));
                    wanted.len() - 1
                });
                let (_, tips) = &mut wanted[position];
                tips.push(tip);
                Some(Start { repository: position, tip })
            };
            let has_revisions = selected.of_tree(*project).next().is_some();
            hits.notices.extend((has_revisions && checkouts.len() > 1).then_some(NESTED));
            // Revisions are those of the repository at the project's root, which comes first.
            let checkouts =
                if project.is_default() { checkouts } else { &checkouts[..checkouts.len().min(1)] };
            for (number, root) in
                selected.of_tree(*project).zip(checkouts.first().into_iter().cycle())
            {
                let start = start_at(root, Some(project.snapshot.revisions()?[number].commit));
                hits.revisions.extend(start.map(|start| ((project.tree, number), start)));
            }
            let starts = checkouts.iter().map(|checkout| start_at(checkout, checkout.stored_head));
            hits.trees.insert(project.tree, (checkouts, starts.collect()));
        }
        hits.notices
            .extend(wanted.iter().any(|(stored, _)| stored.boundary != 0).then_some(SHALLOW));
        hits.notices.sort_unstable();
        hits.notices.dedup();
        if wanted.is_empty() && hits.notices.is_empty() && !prefilter.has_skipped_commits {
            hits.notices.push(NO_VERSION_CONTROL);
        }
        let repositories = parallel::map(index.threads(), wanted.len(), |position| {
            let (stored, tips) = &wanted[position];
            Ok((*stored, RepoMatches::new(index, &history.graph(stored)?, tips, &predicates)?))
        })?;
        Ok(HistoryHits { predicates, repositories, ..hits })
    }

    /// Whether the query has no `hist:`.
    pub fn is_unused(&self) -> bool {
        self.predicates.is_empty()
    }

    /// Whether a predicate matches no commit of `project`.
    pub fn rules_out(&self, predicate: usize, project: Project<'_>) -> bool {
        let has_matches = |start: &Start| {
            let (_, matches) = &self.repositories[start.repository];
            matches.touches.get(predicate).is_some_and(|touches| !touches.is_empty())
        };
        let starts = self.trees.get(&project.tree).map(|(_, starts)| starts);
        starts.is_none_or(|starts| {
            self.revisions.is_empty() && !starts.iter().flatten().any(has_matches)
        })
    }

    /// Whether a predicate matches some commit of `file`.
    pub fn matches(
        &self,
        predicate: usize,
        file: File<'_>,
        selected: &SelectedRevisions,
    ) -> Result<bool> {
        let history = self.history_of(file, selected)?;
        Ok(history.is_some_and(|history| history.commits(predicate).next().is_some()))
    }

    /// The commits of `file` that any of `predicates` matches, with rows for the newest `limit`.
    pub fn rows(
        &self,
        index: &Index,
        predicates: &[usize],
        file: File<'_>,
        selected: &SelectedRevisions,
        limit: usize,
    ) -> Result<MatchingCommits> {
        let Some(history) = self.history_of(file, selected)? else { return Ok(Default::default()) };
        let mut commits: Vec<_> =
            predicates.iter().flat_map(|&predicate| history.commits(predicate)).collect();
        if commits.is_empty() {
            return Ok(MatchingCommits::default());
        }
        commits.sort_unstable();
        commits.dedup();
        let graph = index.history().graph(history.repository)?;
        let mut block = TextBlock::default();
        let rows = commits.iter().take(limit).map(|commit| {
            let commit = graph.text(commit.position as usize, &mut block)?;
            Ok(row(index, commit, predicates.iter().map(|&predicate| &self.predicates[predicate])))
        });
        Ok(MatchingCommits { rows: rows.collect::<Result<_>>()?, total: commits.len() })
    }

    /// None if no commit can match. A file of several revisions has the newest's history.
    fn history_of(
        &self,
        file: File<'_>,
        selected: &SelectedRevisions,
    ) -> Result<Option<FileHistory<'_>>> {
        let tree = file.project.tree;
        let newest = selected.newest_of_file(file)?;
        Ok(self.trees.get(&tree).and_then(|(checkouts, starts)| {
            let position = innermost_checkout(checkouts, file.path)?;
            let Start { repository, tip } = match newest {
                Some(number) => *self.revisions.get(&(tree, number))?,
                None => starts[position]?,
            };
            let (repository, matches) = &self.repositories[repository];
            let reached = matches.reached.get(&tip)?.as_ref();
            let path = ProjectRepo::new(file.project, &checkouts[position]).repo_path(file.path);
            Some(FileHistory { repository, matches, reached, path })
        }))
    }
}

/// The history of one file, from one tip.
struct FileHistory<'v> {
    repository: &'v StoredRepository,
    matches: &'v RepoMatches,
    reached: Option<&'v FixedBitSet>,
    /// In the repository.
    path: Vec<u8>,
}

impl FileHistory<'_> {
    /// The commits that match a predicate, under each of the file's names in turn.
    fn commits(&self, predicate: usize) -> impl Iterator<Item = RankedCommit> {
        let is_reached = |commit: &RankedCommit| {
            self.reached.is_none_or(|reached| reached.contains(commit.position as usize))
        };
        let mut next = Some((&self.path[..], 0));
        let under_each_name = std::iter::from_fn(move || {
            let (path, start) = next?;
            let mut renames = self.matches.renames.get(path).into_iter().flatten();
            let rename =
                renames.find(|Rename { commit, .. }| commit.rank >= start && is_reached(commit));
            next = rename.map(|rename| (&*rename.from, rename.commit.rank + 1));
            let commits =
                self.matches.touches[predicate].get(path).map_or(&[][..], |commits| commits);
            let before = |end: u32| commits.partition_point(|commit| commit.rank < end);
            Some(&commits[before(start)..before(next.map_or(u32::MAX, |(_, end)| end))])
        });
        under_each_name.flatten().copied().filter(is_reached)
    }
}

impl RepoMatches {
    fn new(
        index: &Index,
        graph: &Graph,
        tips: &[ObjectId],
        predicates: &[HistoryPredicate],
    ) -> Result<RepoMatches> {
        let matching = predicates.iter().map(|predicate| predicate.commits(index, graph));
        let matching = matching.collect::<Result<Vec<_>>>()?;
        let mut matches = RepoMatches::default();
        if matching.iter().all(Vec::is_empty) {
            return Ok(matches);
        }
        let mut stored = BTreeMap::new();
        for &tip in tips {
            stored.extend(graph.find(tip)?.map(|commit| (tip, commit)));
        }
        let (ids, positions): (Vec<ObjectId>, Vec<usize>) = stored.iter().unzip();
        let order = graph.walk(&ids)?.into_iter().flatten();
        let order = order.collect::<srcdex_store::Result<Vec<usize>>>()?;
        let mut ranks = vec![u32::MAX; graph.count()];
        for (rank, &commit) in (0..).zip(&order) {
            ranks[commit] = rank;
        }
        let mut reached = match positions.len() {
            0 | 1 => HashMap::new(),
            _ => reach::of_tips(index, graph, &positions, &order, &ranks)?,
        };
        let by_tip = stored.into_iter().map(|(tip, commit)| (tip, reached.remove(&commit)));
        matches.reached = by_tip.collect();
        for commits in matching {
            let mut touches = ByPath::new();
            for commit in ranked(commits.into_iter(), &ranks) {
                index.check_cancelled()?;
                let (_, file, local) = graph.locate(commit.position as usize);
                for change in file.changes(local)? {
                    for path in change?.touched_paths() {
                        push(&mut touches, file.path(path)?, commit);
                    }
                }
            }
            let entries =
                touches.iter().map(|(path, commits)| path.len() + size_of_val(&commits[..]));
            index.reserve_memory(entries.sum())?;
            matches.touches.push(touches);
        }
        let mut renaming = Vec::new();
        for (base, file) in graph.files() {
            renaming.extend(file.renaming_commits()?.map(|local| base + local));
        }
        for commit in ranked(renaming.into_iter(), &ranks) {
            // A merge only repeats the renames of its branch.
            if graph.is_merge(commit.position as usize)? {
                continue;
            }
            let (_, file, local) = graph.locate(commit.position as usize);
            for change in file.changes(local)? {
                let change = change?;
                if let Some(from) = change.from {
                    let rename = Rename { commit, from: file.path(from)?.into() };
                    push(&mut matches.renames, file.path(change.path)?, rename);
                }
            }
        }
        Ok(matches)
    }
}

/// The `commits` that are reachable, newest first.
fn ranked(commits: impl Iterator<Item = usize>, ranks: &[u32]) -> Vec<RankedCommit> {
    let with_rank =
        |commit: usize| Some(RankedCommit { rank: *ranks.get(commit)?, position: commit as u32 });
    let mut ranked: Vec<_> = commits.filter_map(with_rank).collect();
    ranked.retain(|commit| commit.rank != u32::MAX);
    ranked.sort_unstable();
    ranked
}

fn push<T>(lists: &mut ByPath<T>, path: &[u8], item: T) {
    match lists.get_mut(path) {
        Some(list) => list.push(item),
        None => drop(lists.insert(path.into(), vec![item])),
    }
}

fn row<'t>(
    index: &Index,
    commit: Commit,
    predicates: impl Iterator<Item = &'t HistoryPredicate>,
) -> CommitRow {
    let whole = searched_text(&commit);
    let message_start = whole.len() - commit.message.len();
    let mut marks: Vec<_> =
        predicates.flat_map(|predicate| predicate.marks(index, &whole)).collect();
    marks.retain(|mark| mark.start >= message_start);
    marks.sort_by_key(|mark| mark.start);
    marks.dedup();
    let anchor = marks.first().map_or(message_start, |mark| mark.start);
    let start = whole[..anchor].rfind('\n').map_or(0, |line_feed| line_feed + 1);
    let text = whole[start..].lines().next().unwrap_or_default().to_owned();
    marks.retain(|mark| mark.end <= start + text.len());
    let marks = marks.iter().map(|mark| mark.start - start..mark.end - start).collect();
    CommitRow { commit, text, marks }
}
