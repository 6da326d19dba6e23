//! What the commands that touch history share: how commits print, and which revision is meant.

use std::path::Path;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use indicatif::{DecimalBytes, HumanCount};
use serde::Serialize;
use serde_json::{Value, json};
use srcdex_api::history::{Change, LogEntry, MessageLink, ObjectId, Signature};
use srcdex_api::search::{CommitRow, MatchingCommits};
use srcdex_api::status::{HistoryState, HistoryStatus, RepositoryStatus};
use srcdex_api::{FileRef, ProjectPath};
use srcdex_indexer::HistorySummary;
use srcdex_paths::Viewpoint;

use crate::output::{Painter, Style, counted, eprint_line};

/// The revision called `name`: in the repository of `typed`, or else around the current folder.
pub fn find_revision(
    viewpoint: &Viewpoint<'_>,
    name: &str,
    typed: Option<&Path>,
) -> Result<FileRef> {
    let paths = match typed {
        Some(typed) => viewpoint.resolve_in_history(typed)?,
        None => here(viewpoint),
    };
    let resolve = |file: FileRef| viewpoint.service().version(&file).map(|_| file);
    let mut revisions = Vec::new();
    let mut failure = None;
    for path in paths {
        let mut revision = resolve(path.at(Some(name)));
        if typed.is_none() && !path.path.is_empty() && revision.is_err() {
            revision = resolve(ProjectPath::new(&path.project, b"").at(Some(name))).or(revision);
        }
        match revision {
            Ok(revision) => revisions.push(revision),
            Err(error) => failure = Some(error),
        }
    }
    if let [FileRef { project: first, .. }, FileRef { project: second, .. }, ..] = &revisions[..] {
        bail!(
            "both {first} and {second} have a commit called `{name}`; name a path in one of them"
        );
    }
    match (revisions.pop(), failure) {
        (Some(revision), _) => Ok(revision),
        (None, Some(failure)) => Err(failure.into()),
        (None, None) => bail!("the index has no projects"),
    }
}

/// The current folder, or outside the tree, every project.
pub fn here(viewpoint: &Viewpoint<'_>) -> Vec<ProjectPath> {
    viewpoint.resolve_in_history(Path::new(".")).unwrap_or_else(|_| viewpoint.all_projects())
}

/// A commit as a line of `--json`. It has `files` only if they were asked for.
pub fn commit_json(entry: &LogEntry, viewpoint: &Viewpoint<'_>, with_files: bool) -> Value {
    let LogEntry { project, commit, .. } = entry;
    let show = |path: &Vec<u8>| viewpoint.show_text(project, path);
    let file = |Change { kind, path, from }: &Change| json!({"change": kind.name(), "path": show(path), "old_path": from.as_ref().map(show)});
    let link = |link: &MessageLink| json!({"text": commit.message.get(link.range.clone()), "url": link.url});
    json!({
        "project": project,
        "repository": entry.repository.to_str_lossy(),
        "path": entry.path.as_ref().map(show),
        "commit": commit.id,
        "parents": commit.parents,
        "author": commit.author.name,
        "email": commit.author.email,
        "date": commit.author.date(),
        "committer": commit.committer.name,
        "committer_email": commit.committer.email,
        "committer_date": commit.committer.date(),
        "message": commit.message,
        "message_cut": commit.message_is_cut,
        "links": entry.links.iter().map(link).collect::<Vec<_>>(),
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
            let date = commit.author.date();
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
        let aside = format!("  {}, {}", commit.author.name, commit.author.day());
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
    const MAX_LISTED_ERRORS: usize = 5;
    let commits = counted(*commits, "commit");
    let repositories = in_repositories(*repositories);
    eprint_line(format_args!(
        "  history: {commits}{repositories} ({} new)",
        HumanCount(*added as u64)
    ));
    for (folder, error) in faults.iter().take(MAX_LISTED_ERRORS) {
        eprint_line(format_args!("  history of {} not read: {error}", folder_name(folder)));
    }
    if let more @ 1.. = faults.len().saturating_sub(MAX_LISTED_ERRORS) {
        eprint_line(format_args!("  nor that of {more} more; `srcdex status` lists them"));
    }
}

/// The lines of `srcdex status` for one project.
pub fn describe_status(status: &HistoryStatus, lines: &mut Vec<String>) {
    let (suffix, repositories) = match status {
        HistoryStatus::Off => (" off (--no-history)", &[][..]),
        HistoryStatus::Unknown => (" not indexed yet", &[][..]),
        HistoryStatus::Repositories(none) if none.is_empty() => (" no version control", &[][..]),
        HistoryStatus::Repositories(repositories) => ("", &repositories[..]),
    };
    lines.push(format!("  history:{suffix}"));
    for RepositoryStatus { folder, head, commits, bytes, state } in repositories {
        let head = head.map(|head| format!(", at {}", head.short())).unwrap_or_default();
        let state = match state {
            HistoryState::Complete => String::new(),
            HistoryState::Unfinished => "; not finished".into(),
            HistoryState::Failed(error) => format!("; not read: {error}"),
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
        let error = if let HistoryState::Failed(error) = state { Some(error) } else { None };
        let folder = folder.to_str_lossy();
let complete = *state == HistoryState::Complete;
        json!({"repository": folder, "head": head, "commits": commits, "bytes": bytes, "complete": complete, "fault": error})
    });
    each.collect()
}
