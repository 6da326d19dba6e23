//! Logs of files, folders and projects, with the commits of several repositories interleaved.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::ops::ControlFlow;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use srcdex_vcs::{Commit, Commits, EntryKind, LogRequest, ObjectId, RefKind, Repository};

use super::HistoryStatus;
use super::checkout::{Mount, below};
use super::stored_log::{self, Pick};
use crate::visibility::Visibility;
use crate::{Error, Index, Project, Result, parallel};

/// The commits that one run of git describes: a screenful at first, and then many.
const BATCHES: [usize; 2] = [128, 4096];

/// Which commits a log shows.
#[derive(Clone, Copy, Debug, Default)]
pub struct LogQuery<'q> {
    /// Where it starts. By default, at what is checked out now.
    pub revision: Option<&'q str>,
    /// A regex that the message must match. It ignores case unless it has an upper-case letter.
    pub grep: Option<&'q str>,
    /// The same, for `Name <address>` of the author.
    pub author: Option<&'q str>,
    /// A text that the commit must add or remove, as with `git log -S`.
    pub changed: Option<&'q [u8]>,
    /// Whether each commit comes with all the files of the project that it changed.
    pub files: bool,
}

/// A commit in a log.
#[derive(Clone)]
pub struct LogEntry<'a> {
    /// The project that it is in.
    pub project: Project<'a>,
    /// The folder of its repository.
    pub repository: &'a [u8],
    /// With the mailmap applied.
    pub commit: Commit,
    /// The tags that name it.
    pub tags: Vec<String>,
    /// In a file's log: what the file is called in this commit, unless it was outside the project.
    pub path: Option<Vec<u8>>,
}

/// A part of a log.
pub struct LogPage<'a> {
    /// Newest first.
    pub entries: Vec<LogEntry<'a>>,
    /// The number of commits in the whole log.
    pub total: usize,
    /// The repositories that are left out, and why. A front must show these.
    pub notices: Vec<String>,
}

/// One repository's share of a log.
pub(super) struct Part<'a> {
    mount: Mount<'a>,
    repository: Box<dyn Repository>,
    tip: ObjectId,
    /// In the repository.
    path: Vec<u8>,
    follow: bool,
    visibility: Visibility<'a>,
}

type Tags = HashMap<ObjectId, Vec<String>>;
type Visit<'v, 'a> = &'v mut dyn FnMut(LogEntry<'a>) -> ControlFlow<()>;

struct Filter {
    grep: Option<Regex>,
    author: Option<Regex>,
}

impl Filter {
    fn new(query: &LogQuery<'_>) -> Result<Filter> {
        let compile = |source: &str| {
            let mut letters = source.chars().zip(" ".chars().chain(source.chars()));
            let is_exact = letters.any(|(letter, before)| letter.is_uppercase() && before != '\\');
            let syntax = syntax::Config::new().multi_line(true).case_insensitive(!is_exact);
            Regex::builder().syntax(syntax).build(source).map_err(|error| {
                Error::Query(error.syntax_error().map_or(error.to_string(), ToString::to_string))
            })
        };
        let grep = query.grep.map(compile);
        let author = query.author.map(compile);
        Ok(Filter { grep: grep.transpose()?, author: author.transpose()? })
    }

    fn passes(&self, Commit { message, author, .. }: &Commit) -> bool {
        let is_by = |regex: &Regex| regex.is_match(&format!("{} <{}>", author.name, author.email));
        self.grep.as_ref().is_none_or(|regex| regex.is_match(message))
            && self.author.as_ref().is_none_or(is_by)
    }
}

impl Index {
    /// Gives `visit` the first `limit` commits of files and folders, newest first, until it breaks.
    /// A file is followed through renames, and need not exist any more. Returns notices, as in
    /// [`LogPage`].
    pub fn log<'a>(
        &'a self,
        places: &[(Project<'a>, Vec<u8>)],
        query: &LogQuery<'_>,
        limit: usize,
        mut visit: impl FnMut(LogEntry<'a>) -> ControlFlow<()>,
    ) -> Result<Vec<String>> {
        let filter = Filter::new(query)?;
        let mut notices = Vec::new();
        let parts = self.parts(places, query, &mut notices)?;
        let picks = match &parts[..] {
            [part] if !query.files && limit > 0 => match self.stored_picks(part, query, limit)? {
                Some(picks) => picks.into_iter().map(|pick| (0, pick)).collect(),
                // Git may take minutes, so each commit is passed on as it is found.
                None => {
                    let tags = part.tags()?;
                    let mut left = limit;
                    part.stream(query, &filter, &mut |commit, path| {
                        visit(part.entry(commit, path.as_deref(), &tags))?;
                        left -= 1;
                        if left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                    })?;
                    Vec::new()
                }
            },
            _ => self.picks(&parts, (query, &filter), limit, &mut notices)?,
        };
        describe(&parts, &picks, query.files, &mut visit).map(|()| notices)
    }

    /// `count` commits of the log of a file or folder, after the first `start`.
    pub fn log_page<'a>(
        &'a self,
        project: Project<'a>,
        path: &[u8],
        query: &LogQuery<'_>,
        (start, count): (usize, usize),
    ) -> Result<LogPage<'a>> {
        let filter = Filter::new(query)?;
        let mut notices = Vec::new();
        let mut entries = Vec::new();
        let parts = self.parts(&[(project, path.to_vec())], query, &mut notices)?;
        let picks = self.picks(&parts, (query, &filter), usize::MAX, &mut notices)?;
        let rest = picks.get(start..).unwrap_or_default();
        describe(&parts, &rest[..count.min(rest.len())], query.files, &mut |entry| {
            entries.push(entry);
            ControlFlow::Continue(())
        })?;
        Ok(LogPage { entries, total: picks.len(), notices })
    }

    fn parts<'a>(
        &'a self,
        places: &[(Project<'a>, Vec<u8>)],
        query: &LogQuery<'_>,
        notices: &mut Vec<String>,
    ) -> Result<Vec<Part<'a>>> {
        let mut mounts = Vec::new();
        let mut refusal = None;
        for (project, path) in places {
            match self.mounts(*project, path) {
                Ok(found) => mounts.extend(found.into_iter().map(|mount| (mount, path))),
                Err(none @ Error::NoHistory(_)) => {
                    // A folder under no version control has no commits to miss.
                    if !matches!(self.history_status(*project)?, HistoryStatus::Repositories(_)) {
                        notices.push(none.to_string());
                    }
                    refusal = Some(none);
                }
                Err(error) => return Err(error),
            }
        }
        if let Some(refusal) = refusal.filter(|_| mounts.is_empty()) {
            return Err(refusal);
        }
        let parts = parallel::map(self.threads, mounts.len(), |number| {
            let (mount, path) = mounts[number];
            Ok(Part::new(mount, path, query.revision))
        })?;
        let named = mounts.iter().map(|(mount, _)| *mount).zip(parts);
        let parts: Vec<Part<'a>> = sound(named, notices)?.into_iter().flatten().flatten().collect();
        let cut =
            parts.iter().find_map(|part| Some((part, *part.repository.cut_commits().first()?)));
        notices.extend(cut.map(|(part, commit)| {
            let name = part.mount.name();
            let commit = commit.short();
            format!("{name} is a shallow clone, whose history is cut at {commit}")
        }));
        Ok(parts)
    }

    /// The first `most` commits of all parts, each after the position of its part.
    fn picks(
        &self,
        parts: &[Part<'_>],
        (query, filter): (&LogQuery<'_>, &Filter),
        most: usize,
        notices: &mut Vec<String>,
    ) -> Result<Vec<(usize, Pick)>> {
        let of_part = |part: &Part<'_>| {
            if let Some(picks) = self.stored_picks(part, query, most)? {
                return Ok(picks);
            }
            let mut picks = Vec::new();
            part.stream(query, filter, &mut |commit, path| {
                picks.push(Pick { id: commit.id, time: commit.committer.time, path });
                if picks.len() >= most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            Ok(picks)
        };
        let lists = parallel::map(self.threads, parts.len(), |part| Ok(of_part(&parts[part])))?;
        let lists = sound(parts.iter().map(|part| part.mount).zip(lists), notices)?;
        Ok(interleaved(lists.into_iter().map(Option::unwrap_or_default)).take(most).collect())
    }

    fn stored_picks(
        &self,
        part: &Part<'_>,
        query: &LogQuery<'_>,
        most: usize,
    ) -> Result<Option<Vec<Pick>>> {
        let is_plain = query.grep.is_none() && query.author.is_none() && query.changed.is_none();
        let history = &self.store.history;
        let location = part.repository.location();
        let stored = history.catalog()?.repository(&location.storage).filter(|stored| {
            is_plain
                && (part.follow || part.path.is_empty())
                && stored.tips.contains(&part.tip)
                && stored.boundary == part.repository.head_stamp().boundary
        });
        let Some(stored) = stored else { return Ok(None) };
        let start = (part.tip, part.follow.then_some(&part.path[..]));
        let mut picks = stored_log::picks(&history.graph(stored)?, &*part.repository, start, most)?;
        if let Some(picks) = &mut picks {
            picks.retain(|pick| !part.hides(pick.path.as_deref()));
        }
        Ok(picks)
    }
}

/// Turns the failures of some repositories into notices. If all failed, that is an error.
fn sound<'a, T>(
    outcomes: impl Iterator<Item = (Mount<'a>, Result<T>)>,
    notices: &mut Vec<String>,
) -> Result<Vec<Option<T>>> {
    let mut kept = Vec::new();
    let mut first_error = None;
    for (mount, outcome) in outcomes {
        kept.push(outcome.map_or_else(
            |error| {
                notices.push(format!("{} is left out: {error}", mount.name()));
                first_error.get_or_insert(error);
                None
            },
            Some,
        ));
    }
    first_error.filter(|_| kept.iter().all(Option::is_none)).map_or(Ok(kept), Err)
}

/// Always the newest of the lists' next commits, so that each list keeps its own order.
fn interleaved(lists: impl Iterator<Item = Vec<Pick>>) -> impl Iterator<Item = (usize, Pick)> {
    let mut lists: Vec<_> = lists.map(Vec::into_iter).collect();
    let key = |list: &[Pick], part| Some((list.first()?.time, Reverse(part)));
    let firsts = lists.iter().enumerate().filter_map(|(part, list)| key(list.as_slice(), part));
    let mut queue: BinaryHeap<_> = firsts.collect();
    std::iter::from_fn(move || {
        let (_, Reverse(part)) = queue.pop()?;
        let pick = lists[part].next()?;
        queue.extend(key(lists[part].as_slice(), part));
        Some((part, pick))
    })
}

/// Asks the repositories for the commits that were picked.
pub(super) fn describe<'a>(
    parts: &[Part<'a>],
    picks: &[(usize, Pick)],
    changes: bool,
    visit: Visit<'_, 'a>,
) -> Result<()> {
    let mut tags = HashMap::<usize, Tags>::new();
    let (first, rest) = picks.split_at(picks.len().min(BATCHES[0]));
    for batch in [first].into_iter().chain(rest.chunks(BATCHES[1])) {
        let mut wanted = BTreeMap::<usize, Vec<ObjectId>>::new();
        let mut commits = HashMap::new();
        batch.iter().for_each(|(part, pick)| wanted.entry(*part).or_default().push(pick.id));
        for (part, ids) in wanted {
            let request = LogRequest { changes, ..LogRequest::of(Commits::Exactly(&ids)) };
            parts[part].repository.log(&request, &mut |commit| {
                commits.insert((part, commit.id), commit);
                ControlFlow::Continue(())
            })?;
            if let std::collections::hash_map::Entry::Vacant(unknown) = tags.entry(part) {
                unknown.insert(parts[part].tags()?);
            }
        }
        for (part, pick) in batch {
            let gone = || Error::History(format!("git did not describe commit {}", pick.id));
            let commit = commits.remove(&(*part, pick.id)).ok_or_else(gone)?;
            if visit(parts[*part].entry(commit, pick.path.as_deref(), &tags[part])).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

impl<'a> Part<'a> {
    /// None for a repository without commits.
    fn new(mount: Mount<'a>, path: &[u8], revision: Option<&str>) -> Result<Option<Part<'a>>> {
        let repository = mount.open()?;
        let path = mount.inner(path);
        let checkout = mount.checkout;
        let stamp = repository.head_stamp().head;
        let tip = match revision {
            Some(name) => Some(repository.resolve(name)?),
            None if checkout.is_complete && checkout.stamp == stamp => checkout.head,
            None => repository.head()?,
        };
        let Some(tip) = tip else { return Ok(None) };
        let kind = repository.entry(tip, &path)?.map(|entry| entry.kind);
        let follow = !matches!(kind, Some(EntryKind::Folder | EntryKind::Submodule));
        let visibility = Visibility::of(mount.project)?;
        Ok(Some(Part { mount, repository, tip, path, follow, visibility }))
    }

    /// All of a repository.
    pub fn whole(mount: Mount<'a>, tip: ObjectId) -> Result<Part<'a>> {
        let repository = mount.open()?;
        let visibility = Visibility::of(mount.project)?;
        Ok(Part { mount, repository, tip, path: Vec::new(), follow: false, visibility })
    }

    /// Whether a followed file had a name that the project hides. Its log ends there.
    fn hides(&self, path: Option<&[u8]>) -> bool {
        let inside = path.filter(|path| below(&self.mount.checkout.prefix, path).is_some());
        inside.is_some_and(|path| self.mount.outer(path, &self.visibility).is_none())
    }

    /// Whether a commit that adds or removes `text` does so in a file that may be seen. Otherwise
    /// `--changed` would let one guess a secret, letter by letter.
    fn shows_change_of(&self, commit: &Commit, text: &[u8]) -> Result<bool> {
        for change in &commit.changes {
            let Some(seen) = self.mount.outer_change(change, &self.visibility) else { continue };
            if seen.kind == change.kind {
                return Ok(true);
            }
            // It was renamed from or to a hidden name, so git compared it with hidden content.
            let ids = [commit.id];
            let path = &self.mount.inner(&seen.path);
            let alone = LogRequest {
                path,
                changed_text: Some(text),
                ..LogRequest::of(Commits::Exactly(&ids))
            };
            let mut is_found = false;
            self.repository.log(&alone, &mut |_| {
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
        query: &LogQuery<'_>,
        filter: &Filter,
        visit: &mut dyn FnMut(Commit, Option<Vec<u8>>) -> ControlFlow<()>,
    ) -> Result<()> {
        let guarded_text =
            query.changed.filter(|text| !text.is_empty() && !self.visibility.hides_nothing());
        let request = LogRequest {
            path: &self.path,
            follow: self.follow,
            changes: self.follow || guarded_text.is_some(),
            changed_text: query.changed,
            ..LogRequest::of(Commits::From(self.tip))
        };
        let mut failure = None;
        // Git's own filters would lose the file at a rename that they leave out.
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
            let path = last.filter(|_| self.follow).map(|change| change.path);
            let is_listed = filter.passes(&commit) && !self.hides(path.as_deref());
            if is_listed { visit(commit, path) } else { ControlFlow::Continue(()) }
        })?;
        failure.map_or(Ok(()), Err)
    }

    fn tags(&self) -> Result<Tags> {
        let mut tags = Tags::new();
        for tag in self.repository.refs()?.into_iter().filter(|own| own.kind == RefKind::Tag) {
            tags.entry(tag.commit).or_default().push(tag.name);
        }
        Ok(tags)
    }

    fn entry(&self, mut commit: Commit, path: Option<&[u8]>, tags: &Tags) -> LogEntry<'a> {
        let mount = self.mount;
        let changes = commit.changes.iter();
        commit.changes =
            changes.filter_map(|change| mount.outer_change(change, &self.visibility)).collect();
        LogEntry {
            project: mount.project,
            repository: &mount.checkout.folder,
            tags: tags.get(&commit.id).cloned().unwrap_or_default(),
            path: path.and_then(|path| mount.outer(path, &self.visibility)),
            commit,
        }
    }
}
