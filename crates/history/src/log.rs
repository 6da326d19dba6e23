//! Logs of files, folders and projects, with the commits of several repositories interleaved.

use bstr::ByteSlice;
use srcdex_api::history::{LogEntry, LogRequest as LogQuery};
use srcdex_api::status::HistoryStatus;
use srcdex_reader::{Error, Index, Result, Subtree, Visibility, parallel};
use srcdex_vcs::{Commit, Commits, EntryKind, LogRequest, ObjectId, RefKind, Repository, System};
use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::ops::{ControlFlow, RangeInclusive};

use super::checkout::{ProjectRepo, strip_folder};
use super::filter::Filter;
use super::stored_log::{self, CommitRef};
use crate::History;

/// How many commits to ask git for at once: a screenful at first, then large batches.
const BATCH_SIZES: [usize; 2] = [128, 4096];

/// The part of a log that comes from one repository.
pub(super) struct RepoLog<'a> {
    repo: ProjectRepo<'a>,
    repository: Box<dyn Repository>,
    tip: ObjectId,
    /// Relative to the repository's root.
    path: Vec<u8>,
    follow: bool,
    /// Of a followed file at the tip. With none, all its lines count.
    lines: Vec<RangeInclusive<usize>>,
    visibility: Visibility<'a>,
}

type Tags = HashMap<ObjectId, Vec<String>>;
type Visit<'v> = &'v mut dyn FnMut(LogEntry) -> ControlFlow<()>;

impl<'a> History<'a> {
    /// Gives `visit` the commits of `subtrees`, newest first, until it breaks. A file is followed
    /// through renames, and need not exist any more. `lines` are those of the query's part of it.
    /// Returns the total, if the query asks for it.
    pub fn log(
        &self,
        subtrees: &[Subtree<'a>],
        query: &LogQuery,
        lines: &[RangeInclusive<usize>],
        notices: &mut Vec<String>,
        visit: Visit<'_>,
    ) -> Result<Option<usize>> {
        let page = query.start..query.start.saturating_add(query.limit);
        let filter = Filter::new(query)?;

        let mut logs = self.logs(subtrees, query, notices)?;
        logs.iter_mut().for_each(|log| log.lines = lines.to_vec());
        let limit = if query.count { usize::MAX } else { page.end };
        let can_stream = !query.files && !query.count && !page.is_empty();
        let commits = match &logs[..] {
            [log] if can_stream => match self.stored_commits(log, query, limit)? {
                Some(commits) => commits.into_iter().map(|commit| (0, commit)).collect(),
                // Git may take minutes, so each commit is passed on as it is found.
                None => {
                    let tags = log.tags()?;
                    let mut position = 0;
                    log.stream(query, &filter, &mut |commit, path| {
                        if page.contains(&position) {
                            visit(log.entry(commit, path.as_deref(), &tags))?;
                        }
                        position += 1;
                        if position == limit {
                            ControlFlow::Break(())
                        } else {
                            ControlFlow::Continue(())
                        }
                    })?;
                    Vec::new()
                }
            },
            _ => self.commits(&logs, query, &filter, limit, notices)?,
        };

        let shown = commits.get(page.start..page.end.min(commits.len())).unwrap_or_default();
        describe(&logs, shown, query.files, visit).map(|()| query.count.then_some(commits.len()))
    }

    fn logs(
        &self,
        subtrees: &[Subtree<'a>],
        query: &LogQuery,
        notices: &mut Vec<String>,
    ) -> Result<Vec<RepoLog<'a>>> {
        let mut repos = Vec::new();
        let mut no_history = None;
        for Subtree { project, path } in subtrees {
            match self.repos(*project, path) {
                Ok(project_repos) => {
                    repos.extend(project_repos.into_iter().map(|repo| (repo, path)))
                }
                Err(error @ Error::NoHistory(_)) => {
                    // A folder under no version control has no commits to miss.
                    if !matches!(self.status(*project)?, HistoryStatus::Repositories(_)) {
                        notices.push(error.to_string());
                    }
                    no_history = Some(error);
                }
                Err(error) => return Err(error),
            }
        }
        if repos.is_empty()
            && let Some(no_history) = no_history
        {
            return Err(Error::NoLog(no_history.into()));
        }
        let logs = parallel::map(self.index.threads(), repos.len(), |number| {
            let (repo, path) = repos[number];
            Ok(self
                .tip(repo, path, query.scope.revision.as_deref())
                .and_then(|tip| tip.map(|tip| RepoLog::new(repo, path, tip)).transpose()))
        })?;
        let outcomes = repos.iter().map(|(repo, _)| *repo).zip(logs);
        let logs: Vec<RepoLog<'a>> = errors_to_notices(outcomes, self.index, notices)?
            .into_iter()
            .flatten()
            .flatten()
            .collect();
        let shallow =
            logs.iter().find_map(|log| Some((log, *log.repository.shallow_commits().first()?)));
        notices.extend(shallow.map(|(log, commit)| {
            format!(
                "{} is a shallow clone, whose history is cut at {}",
                log.repo.name(),
                commit.short()
            )
        }));
        Ok(logs)
    }

    /// Where the log of `path` starts in `repo`. None if that has no commits, or none by then.
    fn tip(
        &self,
        repo: ProjectRepo<'a>,
        path: &[u8],
        revision: Option<&str>,
    ) -> Result<Option<ObjectId>> {
        let repository = repo.open()?;
        let checkout = repo.checkout;
        let Some(name) = revision else {
            let is_current = repo.is_pinned()
                || checkout.is_complete && checkout.stamp == repository.head_stamp().head;
            return Ok(if is_current { checkout.head } else { repository.head()? });
        };
        // Seen from above, a submodule is at the commit that the revision pins.
        let folder = &checkout.folder;
        let parent_folder = &folder[..folder.rfind_byte(b'/').unwrap_or(0)];
        if folder.len() > path.len()
            && let outer = self.repos(repo.project, parent_folder)?[0]
            && strip_folder(&outer.checkout.folder, parent_folder).is_some()
        {
            let outer_repository = outer.open()?;
            let pinned_in = |commit: Option<ObjectId>| -> Result<Option<ObjectId>> {
                let entry =
                    commit.map(|commit| outer_repository.entry(commit, &outer.repo_path(folder)));
                let entry = entry.transpose()?.flatten();
                Ok(entry.filter(|entry| entry.kind == EntryKind::Submodule).map(|entry| entry.id))
            };
            if let Ok(outer_tip) = self.tip(outer, path, revision) {
                if let Some(pinned) = pinned_in(outer_tip)? {
                    return Ok(Some(repository.resolve(&pinned.to_string())?));
                } else if pinned_in(outer_repository.head()?)?.is_some() {
                    return Ok(None);
                }
            }
        }
        self.resolve(repo, name).map(Some)
    }

    /// The first `limit` commits of all `logs`, each paired with the position of its log.
    fn commits(
        &self,
        logs: &[RepoLog<'_>],
        query: &LogQuery,
        filter: &Filter,
        limit: usize,
        notices: &mut Vec<String>,
    ) -> Result<Vec<(usize, CommitRef)>> {
        let commits_of = |log: &RepoLog<'_>| {
            if let Some(commits) = self.stored_commits(log, query, limit)? {
                return Ok(commits);
            }
            let mut commits = Vec::new();
            log.stream(query, filter, &mut |commit, path| {
                commits.push(CommitRef { id: commit.id, time: commit.committer.time, path });
                if commits.len() >= limit {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })?;
            Ok(commits)
        };
        let lists =
            parallel::map(self.index.threads(), logs.len(), |log| Ok(commits_of(&logs[log])))?;
        let lists =
            errors_to_notices(logs.iter().map(|log| log.repo).zip(lists), self.index, notices)?;
        Ok(interleaved(lists).take(limit).collect())
    }

    fn stored_commits(
        &self,
        log: &RepoLog<'_>,
        query: &LogQuery,
        limit: usize,
    ) -> Result<Option<Vec<CommitRef>>> {
        let is_plain = query.grep.is_none() && query.author.is_none() && query.changed.is_none();
        let history = self.index.history();
        let stored = history.catalog()?.repository(&log.repo.checkout.storage).filter(|stored| {
            is_plain
                && log.repository.system() == System::Git
                && log.lines.is_empty()
                && (log.follow || log.path.is_empty())
                && stored.tips.contains(&log.tip)
                && stored.boundary == log.repository.head_stamp().boundary
        });
        let Some(stored) = stored else { return Ok(None) };
        let file = log.follow.then_some(&log.path[..]);
        let graph = history.graph(stored)?;
        let mut commits = stored_log::commits(&graph, &*log.repository, log.tip, file, limit)?;
        if let Some(commits) = &mut commits {
            commits.retain(|commit| !log.hides(commit.path.as_deref()));
        }
        Ok(commits)
    }
}

/// Turns the failures of some repositories into notices. If all failed, that is an error.
fn errors_to_notices<'a, T>(
    outcomes: impl Iterator<Item = (ProjectRepo<'a>, Result<T>)>,
    index: &Index,
    notices: &mut Vec<String>,
) -> Result<Vec<Option<T>>> {
    let mut kept = Vec::new();
    let mut first_error = None;
    for (repo, outcome) in outcomes {
        if let Err(error) = &outcome {
            let reason = index.redacted(error, "it cannot be read");
            notices.push(format!("{} is left out: {reason}", repo.name()));
        }
        kept.push(outcome.map_err(|error| first_error.get_or_insert(error)).ok());
    }
    match first_error {
        Some(error) if kept.iter().all(Option::is_none) => Err(Error::NoLog(error.into())),
        _ => Ok(kept),
    }
}

/// Merges the lists by commit time, keeping the order within each.
fn interleaved(lists: Vec<Option<Vec<CommitRef>>>) -> impl Iterator<Item = (usize, CommitRef)> {
    let mut lists: Vec<_> =
        lists.into_iter().map(|list| list.unwrap_or_default().into_iter()).collect();
    let key = |list: &[CommitRef], log| Some((list.first()?.time, Reverse(log)));
    let firsts = lists.iter().enumerate().filter_map(|(log, list)| key(list.as_slice(), log));
    let mut queue: BinaryHeap<_> = firsts.collect();
    std::iter::from_fn(move || {
        let (_, Reverse(log)) = queue.pop()?;
        let commit = lists[log].next()?;
        queue.extend(key(lists[log].as_slice(), log));
        Some((log, commit))
    })
}

/// Loads the details of `commits` from git, and visits them in order. Each comes with the
/// position of its repository in `logs`.
pub(super) fn describe(
    logs: &[RepoLog<'_>],
    commits: &[(usize, CommitRef)],
    changes: bool,
    visit: Visit<'_>,
) -> Result<()> {
    let mut tags = HashMap::<usize, Tags>::new();
    let (first, rest) = commits.split_at(commits.len().min(BATCH_SIZES[0]));
    for batch in [first].into_iter().chain(rest.chunks(BATCH_SIZES[1])) {
        let mut wanted = BTreeMap::<usize, Vec<ObjectId>>::new();
        let mut details = HashMap::new();
        batch.iter().for_each(|(log, commit)| wanted.entry(*log).or_default().push(commit.id));
        for (log, ids) in wanted {
            let request = LogRequest { changes, ..LogRequest::of(Commits::Exactly(&ids)) };
            logs[log].repository.log(&request, &mut |commit| {
                details.insert((log, commit.id), commit);
                ControlFlow::Continue(())
            })?;
            if let Entry::Vacant(slot) = tags.entry(log) {
                slot.insert(logs[log].tags()?);
            }
        }
        for (log, CommitRef { id, path, .. }) in batch {
            let missing_commit =
                || Error::History(format!("the repository did not describe commit {id}"));
            let commit = details.remove(&(*log, *id)).ok_or_else(missing_commit)?;
            if visit(logs[*log].entry(commit, path.as_deref(), &tags[log])).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

impl<'a> RepoLog<'a> {
    fn new(repo: ProjectRepo<'a>, path: &[u8], tip: ObjectId) -> Result<Self> {
        let mut log = RepoLog { path: repo.repo_path(path), ..RepoLog::whole(repo, tip)? };
        log.follow = match log.repository.entry(tip, &log.path)? {
            Some(entry) => entry.kind.is_file(),
            None => log.was_file()?,
        };
        Ok(log)
    }

    /// For a path that is gone: whether it was a file when it was last changed.
    fn was_file(&self) -> Result<bool> {
        let whole = LogRequest::of(Commits::From(self.tip));
        let mut was_file = true;
        self.repository.log(
            &LogRequest { path: &self.path, changes: true, ..whole },
            &mut |commit| {
                let Some(change) = commit.changes.first() else { return ControlFlow::Continue(()) };
                was_file = change.path == self.path;
                ControlFlow::Break(())
            },
        )?;
        Ok(was_file)
    }

    /// The log of a whole repository.
    pub fn whole(repo: ProjectRepo<'a>, tip: ObjectId) -> Result<RepoLog<'a>> {
        let repository = repo.open()?;
        let visibility = Visibility::of(repo.project)?;
        Ok(RepoLog {
            repo,
            repository,
            tip,
            path: Vec::new(),
            follow: false,
            lines: Vec::new(),
            visibility,
        })
    }

    /// Whether a followed file had a name that the project hides. Its log ends there.
    fn hides(&self, path: Option<&[u8]>) -> bool {
        let inside = path.filter(|path| strip_folder(&self.repo.checkout.prefix, path).is_some());
        inside.is_some_and(|path| self.repo.project_path(path, &self.visibility).is_none())
    }

    /// Whether a commit that adds or removes `text` does so in a file that may be seen. Otherwise
    /// `--changed` would let one guess a secret, letter by letter.
    fn shows_change_of(&self, commit: &Commit, text: &[u8]) -> Result<bool> {
        for change in &commit.changes {
            let Some(visible_change) = self.repo.project_change(change, &self.visibility) else {
                continue;
            };
            if visible_change.kind == change.kind {
                return Ok(true);
            }
            // It was renamed from or to a hidden name, so git compared it with hidden content.
            let ids = [commit.id];
            let path = &self.repo.repo_path(&visible_change.path);
            let one_commit = LogRequest::of(Commits::Exactly(&ids));
            let one_path = LogRequest { path, changed_text: Some(text), ..one_commit };
            let mut is_found = false;
            self.repository.log(&one_path, &mut |_| {
                is_found = true;
                ControlFlow::Break(())
            })?;
            if is_found {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Asks git for the commits, each with the path of a followed file.
    fn stream(
        &self,
        query: &LogQuery,
        filter: &Filter,
        visit: &mut dyn FnMut(Commit, Option<Vec<u8>>) -> ControlFlow<()>,
    ) -> Result<()> {
        let guarded_text = query
            .changed
            .as_deref()
            .filter(|text| !text.is_empty() && !self.visibility.hides_nothing());
        let request = LogRequest {
            path: &self.path,
            follow: self.follow && self.lines.is_empty(),
            lines: &self.lines,
            changes: (self.follow || guarded_text.is_some()) && self.lines.is_empty(),
            changed_text: query.changed.as_deref(),
            ..LogRequest::of(Commits::From(self.tip))
        };
        let mut failure = None;
        // We filter here: git would stop following a file at a rename that its filters leave out.
        self.repository.log(&request, &mut |mut commit| {
            match guarded_text.map_or(Ok(true), |text| self.shows_change_of(&commit, text)) {
                Ok(true) => {}
                Ok(false) => return ControlFlow::Continue(()),
                Err(error) => {
                    failure = Some(error);
                    return ControlFlow::Break(());
                }
            }
            let last = std::mem::take(&mut commit.changes).pop();
            let path = if self.follow { last.map(|change| change.path) } else { None };
            let is_listed = filter.passes(&commit) && !self.hides(path.as_deref());
            if is_listed { visit(commit, path) } else { ControlFlow::Continue(()) }
        })?;
        failure.map_or(Ok(()), Err)
    }

    fn tags(&self) -> Result<Tags> {
        let mut tags = Tags::new();
        for tag in
            self.repository.refs()?.into_iter().filter(|reference| reference.kind == RefKind::Tag)
        {
            tags.entry(tag.commit).or_default().push(tag.name);
        }
        Ok(tags)
    }

    fn entry(&self, mut commit: Commit, path: Option<&[u8]>, tags: &Tags) -> LogEntry {
        let repo = self.repo;
        let changes = commit.changes.iter();
        commit.changes =
            changes.filter_map(|change| repo.project_change(change, &self.visibility)).collect();
        LogEntry {
            project: repo.project.name().to_owned(),
            repository: repo.checkout.folder.clone(),
            links: Vec::new(),
            tags: tags.get(&commit.id).cloned().unwrap_or_default(),
            path: path.and_then(|path| repo.project_path(path, &self.visibility)),
            commit,
        }
    }
}
