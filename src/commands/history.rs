//! What the commands that touch history share: how commits print, and which revision is meant.

use std::path::Path;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use indicatif::{DecimalBytes, HumanCount};
use jiff::Timestamp;
use jiff::tz::Offset;
use serde::Serialize;
use serde_json::{Value, json};
use srcdex_engine::history::{
    Change, ChangeKind, CommitRow, HistoryState, HistoryStatus, HistorySummary, LogEntry,
    MatchingCommits, ObjectId, RepositoryStatus, Revision, Signature,
};
use srcdex_engine::{Index, Linker};

use crate::output::{Painter, Style, counted, remark};
use crate::viewpoint::{Place, Viewpoint};

/// The time on the person's own clock, in RFC 3339.
pub fn date(person: &Signature) -> String {
    let offset = Offset::from_seconds(person.offset.saturating_mul(60)).unwrap_or(Offset::UTC);
    Timestamp::from_second(person.time).unwrap_or_default().display_with_offset(offset).to_string()
}

/// The first part of [`date`].
pub fn day(person: &Signature) -> String {
    date(person).split('T').next().unwrap_or_default().to_owned()
}

/// The revision called `name`, with the path in its project: of `typed`, or else of the repository
/// around the current folder.
pub fn find_revision<'a>(
    (index, viewpoint): (&'a Index, &Viewpoint<'a>),
    name: &str,
    typed: Option<&Path>,
) -> Result<(Revision<'a>, Vec<u8>)> {
    let places = match typed {
        Some(typed) => viewpoint.resolve_past(typed)?,
        None => here(viewpoint),
    };
    let mut found = Vec::new();
    let mut failure = None;
    for (project, path) in places {
        let mut revision = index.revision(project, &path, name);
        if typed.is_none() && !path.is_empty() && revision.is_err() {
            revision = index.revision(project, b"", name).or(revision);
        }
        match revision {
            Ok(revision) => found.push((revision, if typed.is_some() { path } else { Vec::new() })),
            Err(error) => failure = Some(error),
        }
    }
    if let [(one, _), (other, _), ..] = &found[..] {
        let one = one.project().name();
        let other = other.project().name();
        bail!("both {one} and {other} have a commit called `{name}`; name a path in one of them");
    }
    match (found.pop(), failure) {
        (Some(found), _) => Ok(found),
        (None, Some(failure)) => Err(failure.into()),
        (None, None) => bail!("the index has no projects"),
    }
}

/// The current folder, or outside the tree, every project.
pub fn here<'a>(viewpoint: &Viewpoint<'a>) -> Vec<Place<'a>> {
    viewpoint.resolve_past(Path::new(".")).unwrap_or_else(|_| viewpoint.all_places())
}

pub fn kind_name(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::Added => "added",
        ChangeKind::Modified => "modified",
        ChangeKind::Deleted => "deleted",
        ChangeKind::Renamed => "renamed",
        ChangeKind::Copied => "copied",
        ChangeKind::TypeChanged => "type changed",
    }
}

/// A commit as a line of `--json`. It has `files` only if they were asked for.
pub fn commit_json(
    entry: &LogEntry<'_>,
    viewpoint: &Viewpoint<'_>,
    linker: &Linker,
    with_files: bool,
) -> Value {
    let LogEntry { project, commit, .. } = entry;
    let show = |path: &Vec<u8>| viewpoint.show(*project, path).to_str_lossy().into_owned();
    let file = |Change { kind, path, from }: &Change| json!({"change": kind_name(*kind), "path": show(path), "old_path": from.as_ref().map(show)});
    let links = linker.split(&commit.message).into_iter();
    let links = links.filter_map(|piece| Some(json!({"text": piece.text, "url": piece.url?})));
    json!({
        "project": project.name(),
        "repository": entry.repository.to_str_lossy(),
        "path": entry.path.as_ref().map(show),
        "commit": commit.id,
        "parents": commit.parents,
        "author": commit.author.name,
        "email": commit.author.email,
        "date": date(&commit.author),
        "committer": commit.committer.name,
        "committer_email": commit.committer.email,
        "committer_date": date(&commit.committer),
        "message": commit.message,
        "message_cut": commit.message_is_cut,
        "links": links.collect::<Vec<_>>(),
        "tags": entry.tags,
        "files": with_files.then(|| commit.changes.iter().map(file).collect::<Vec<_>>()),
    })
}

/// Appends ` (v1, v2)`, if there are tags.
pub fn push_tags(out: &mut Vec<u8>, painter: Painter, tags: &[String]) {
    if !tags.is_empty() {
        painter.styled(out, Style::Commit, format!(" ({})", tags.join(", ")).as_bytes());
    }
}

/// What a line of `search --json` has more, when it is a commit.
#[derive(Serialize)]
pub struct CommitHit<'a> {
    commit: ObjectId,
    author: &'a str,
    email: &'a str,
    date: String,
    /// How many of the file's commits match, listed or not.
    matching_commits: usize,
}

impl CommitHit<'_> {
    /// Each after its text.
    pub fn all(commits: &MatchingCommits) -> impl Iterator<Item = (&str, CommitHit<'_>)> {
        commits.rows.iter().map(|CommitRow { commit, text, .. }| {
            let Signature { name: author, email, .. } = &commit.author;
            let date = date(&commit.author);
            let matching_commits = commits.total;
            (&text[..], CommitHit { commit: commit.id, author, email, date, matching_commits })
        })
    }
}

/// Appends the commits of a file that a search found: as `path:commit:text`, or under a heading.
pub fn push_commit_rows(
    out: &mut Vec<u8>,
    painter: Painter,
    path: Option<&[u8]>,
    commits: &MatchingCommits,
) {
    let start = |out: &mut Vec<u8>, id: &str| {
        if let Some(path) = path {
            painter.styled(out, Style::Path, path);
            out.push(b':');
        }
        painter.styled(out, Style::Commit, id.as_bytes());
        out.push(if path.is_some() { b':' } else { b' ' });
    };
    for CommitRow { commit, text, marks } in &commits.rows {
        start(out, &commit.id.short());
        painter.marked(out, text.as_bytes(), 0..text.len(), marks);
        let aside = format!("  {}, {}", commit.author.name, day(&commit.author));
        painter.styled(out, Style::Aside, aside.as_bytes());
        out.push(b'\n');
    }
    if let more @ 1.. = commits.total - commits.rows.len() {
        start(out, "...");
        painter.styled(out, Style::Aside, counted(more, "more commit").as_bytes());
        out.push(b'\n');
    }
}

fn in_repositories(count: usize) -> String {
    if count > 1 { format!(" in {} repositories", HumanCount(count as u64)) } else { String::new() }
}

fn folder_name(folder: &str) -> &str {
    if folder.is_empty() { "." } else { folder }
}

/// The closing lines of `srcdex index` for one project.
pub fn summarise(HistorySummary { repositories, commits, added, faults, .. }: &HistorySummary) {
    /// A missing `git` would otherwise be told of once for each repository.
    const FAULTS_SHOWN: usize = 5;
    let commits = counted(*commits, "commit");
    let repositories = in_repositories(*repositories);
    remark(format_args!("  history: {commits}{repositories} ({} new)", HumanCount(*added as u64)));
    for (folder, fault) in faults.iter().take(FAULTS_SHOWN) {
        remark(format_args!("  history of {} not read: {fault}", folder_name(folder)));
    }
    if let more @ 1.. = faults.len().saturating_sub(FAULTS_SHOWN) {
        remark(format_args!("  nor that of {more} more; `srcdex status` lists them"));
    }
}

/// The lines of `srcdex status` for one project.
pub fn describe_status(status: &HistoryStatus, lines: &mut Vec<String>) {
    let (remark, repositories) = match status {
        HistoryStatus::Off => (" off (--no-history)", &[][..]),
        HistoryStatus::Unknown => (" not indexed yet", &[][..]),
        HistoryStatus::Repositories(none) if none.is_empty() => (" no version control", &[][..]),
        HistoryStatus::Repositories(repositories) => ("", &repositories[..]),
    };
    lines.push(format!("  history:{remark}"));
    for RepositoryStatus { folder, head, commits, bytes, state } in repositories {
        let head = head.map(|head| format!(", at {}", head.short())).unwrap_or_default();
        let state = match state {
            HistoryState::Complete => String::new(),
            HistoryState::Unfinished => "; not finished".into(),
            HistoryState::Failed(fault) => format!("; not read: {fault}"),
        };
        let folder = folder.to_str_lossy();
        let commits = counted(*commits, "commit");
        let folder = folder_name(&folder);
        let bytes = DecimalBytes(*bytes);
        lines.push(format!("    {folder}: {commits}, {bytes}{head}{state}"));
    }
}

/// The same for `--json`: null if history is off or not indexed yet.
pub fn status_json(status: &HistoryStatus) -> Value {
    let HistoryStatus::Repositories(repositories) = status else { return Value::Null };
    let each = repositories.iter().map(|RepositoryStatus { folder, head, commits, bytes, state }| {
        let fault = if let HistoryState::Failed(fault) = state { Some(fault) } else { None };
        let folder = folder.to_str_lossy();
let complete = *state == HistoryState::Complete;
        json!({"repository": folder, "head": head, "commits": commits, "bytes": bytes, "complete": complete, "fault": fault})
    });
    each.collect()
}
