//! `log`, `commit`, `diff` and `blame`

use axum::Json;
use serde::Serialize;
use srcdex_api::history::{self, BlameRequest, DiffLine, DiffRequest, LogEntry, LogRequest};
use srcdex_api::{Scope, collect};
use utoipa::ToSchema;

use super::wire::{JsonPath, Person, lossy, parse_file, parse_path};
use crate::params::MAX_NUMBER;
use crate::search::warnings;
use crate::view::Workload;
use crate::{Error, Params, Result, View};

/// About the most that the hunks of one answer take.
const MAX_DIFF_BYTES: usize = 32 << 20;

/// A part of a log.
#[derive(Serialize, ToSchema)]
pub struct Log {
    /// Newest first.
    commits: Vec<Commit>,
    /// Whether there are older ones.
    more: bool,
    /// The repositories that are left out, and why.
    notices: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Commit {
    commit: String,
    /// The folder of its repository, relative to the project.
    repository: String,
    parents: Vec<String>,
    author: Person,
    committer: Person,
    message: String,
    /// Whether the message went on beyond 1 MiB.
    message_cut: bool,
    tags: Vec<String>,
    /// What it changed; in a log, only with `files`. A merge has none.
    files: Vec<Change>,
}

/// What happened to one path.
#[derive(Serialize, ToSchema)]
struct Change {
    #[serde(flatten)]
    place: JsonPath,
    /// added, modified, deleted, renamed, copied, or type changed.
    change: &'static str,
    /// What it was renamed or copied from.
    old_path: Option<String>,
}

impl Change {
    fn new(project: &str, change: &history::Change) -> Change {
        let place = JsonPath::new(project, &change.path);
        Change { place, change: change.kind.name(), old_path: change.from.as_deref().map(lossy) }
    }
}

impl From<LogEntry> for Commit {
    fn from(LogEntry { project, repository, commit, tags, .. }: LogEntry) -> Commit {
        Commit {
            commit: commit.id.to_string(),
            repository: lossy(&repository),
            parents: commit.parents.iter().map(ToString::to_string).collect(),
            author: Person::from(&commit.author),
            committer: Person::from(&commit.committer),
            files: commit.changes.iter().map(|change| Change::new(&project, change)).collect(),
            message: commit.message,
            message_cut: commit.message_is_cut,
            tags,
        }
    }
}

/// Lists the commits of a file, through its renames, or of a folder or project.
#[utoipa::path(
    get,
    path = "/log",
    params(
        ("path" = String, Query, description = "/project/path, which need not exist any more"),
        ("rev" = Option<String>, Query, description = "The commit to start at, by any name"),
        ("grep" = Option<String>, Query, description = "A text or a regex for the message"),
        ("author" = Option<String>, Query, description = "A text or a regex for the author"),
        ("lines" = Option<String>, Query, description = "Of a file: `7-20`, or the name of a definition"),
        ("files" = Option<bool>, Query, description = "List what each commit changed"),
        ("start" = Option<usize>, Query, description = "How many commits to pass over"),
        ("n" = Option<usize>, Query, description = "The most commits: 50, up to 1,000"),
    ),
    responses((status = 200, body = Log), (status = "default", body = Error))
)]
pub async fn log(view: View, params: Params) -> Result<Json<Log>> {
    let paths = vec![parse_path(&view, &params)?];
    let limit = params.number("n", 1..=1000)?.unwrap_or(50);
    let request = LogRequest {
        scope: Scope { paths, revision: params.string("rev")?, ..Scope::default() },
        grep: params.string("grep")?,
        author: params.string("author")?,
        part: params.text("lines")?.map(history::FilePart::parse),
        files: params.flag("files")?,
        start: params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0),
        limit: limit + 1,
        ..LogRequest::default()
    };
    view.run(Workload::Read, move |service| {
        let (entries, summary) = collect(|sink| service.log(&request, sink))?;
        let more = entries.len() > limit;
        let commits = entries.into_iter().take(limit).map(Commit::from).collect();
        Ok(Json(Log { commits, more, notices: warnings(&summary.caveats) }))
    })
    .await
}

/// Describes a commit, with the files that it changed.
#[utoipa::path(
    get,
    path = "/commit",
    params(
        ("path" = String, Query, description = "/project, or a path in the repository that is meant"),
        ("rev" = String, Query, description = "The commit, by any name"),
    ),
    responses((status = 200, body = Commit), (status = "default", body = Error))
)]
pub async fn commit(view: View, params: Params) -> Result<Json<Commit>> {
    let path = parse_path(&view, &params)?.at(Some(params.required("rev")?));
    view.run(Workload::Read, move |service| Ok(Json(service.commit(&path)?.into()))).await
}

/// How two commits differ.
#[derive(Serialize, ToSchema)]
pub struct Diff {
    /// Null before the first commit.
    from: Option<String>,
    to: String,
    files: Vec<FileDiff>,
}

#[derive(Serialize, ToSchema)]
struct FileDiff {
    #[serde(flatten)]
    change: Change,
    /// Whether it has no hunks, being binary or too large to compare.
    binary: bool,
    /// Whether lines are left out, since an answer holds about 32 MiB of them.
    cut: bool,
    hunks: Vec<Hunk>,
}

#[derive(Serialize, ToSchema)]
struct Hunk {
    old_start: usize,
    old_lines: usize,
    new_start: usize,
    new_lines: usize,
    heading: String,
    /// As in a unified diff, each after its sign.
    lines: Vec<String>,
}

impl From<history::Hunk> for Hunk {
    fn from(hunk: history::Hunk) -> Hunk {
        let history::Hunk { old_start, old_lines, new_start, new_lines, heading, lines } = hunk;
        let lines = lines.into_iter().flat_map(|DiffLine { kind, text, is_unterminated }| {
            let note = is_unterminated.then(|| r"\ No newline at end of file".to_owned());
            [format!("{}{}", char::from(kind as u8), lossy(&text))].into_iter().chain(note)
        });
        let heading = lossy(&heading);
        let lines = lines.collect();
        Hunk { old_start, old_lines, new_start, new_lines, heading, lines }
    }
}

/// Compares two commits.
#[utoipa::path(
    get,
    path = "/diff",
    params(
        ("path" = String, Query, description = "/project/path: what to compare"),
        ("to" = String, Query, description = "The new commit, by any name"),
        ("from" = Option<String>, Query, description = "The old one; by default its first parent"),
        ("context" = Option<usize>, Query, description = "Unchanged lines around each change: 3"),
    ),
    responses((status = 200, body = Diff), (status = "default", body = Error))
)]
pub async fn diff(view: View, params: Params) -> Result<Json<Diff>> {
    let path = parse_path(&view, &params)?;
    let request = DiffRequest {
        to: path.at(Some(params.required("to")?)),
        from: params.string("from")?,
        only_path: true,
        context: params.number("context", 0..=1_000_000)?.unwrap_or(3) as u32,
        file_bytes: MAX_DIFF_BYTES,
        total_bytes: Some(MAX_DIFF_BYTES),
        ..DiffRequest::default()
    };
    view.run(Workload::Read, move |service| {
        let (files, summary) = collect(|sink| service.diff(&request, sink))?;
        let files = files.into_iter().map(|file| FileDiff {
            change: Change::new(&request.to.project, &file.change),
            binary: file.is_binary,
            cut: file.is_cut,
            hunks: file.hunks.into_iter().map(Hunk::from).collect(),
        });
        let from = summary.from.map(|id| id.to_string());
        Ok(Json(Diff { from, to: summary.to.to_string(), files: files.collect() }))
    })
    .await
}

/// Where the lines of a file come from.
#[derive(Serialize, ToSchema)]
pub struct Blame {
    /// Those that `lines` name, newest first.
    commits: Vec<Origin>,
    /// Only line feeds end them.
    lines: Vec<BlameLine>,
    /// What the reader should know, such as where a shallow clone's history is cut.
    notices: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Origin {
    commit: String,
    author: Person,
    summary: String,
}

#[derive(Serialize, ToSchema)]
struct BlameLine {
    line: usize,
    text: String,
    /// Null if the line is not committed.
    commit: Option<String>,
    /// The file's path in that commit, and the line's number there.
    original_path: Option<String>,
    original_line: Option<usize>,
}

/// Gives the commit that each line of a file comes from.
#[utoipa::path(
    get,
    path = "/blame",
    params(
        ("path" = String, Query, description = "/project/path"),
        ("rev" = Option<String>, Query, description = "A commit, by any name; by default the file as it was indexed"),
        ("line" = Option<usize>, Query, description = "The first line: 1"),
        ("n" = Option<usize>, Query, description = "The most lines; by default all"),
    ),
    responses((status = 200, body = Blame), (status = "default", body = Error))
)]
pub async fn blame(view: View, params: Params) -> Result<Json<Blame>> {
    let first = params.number("line", 1..=MAX_NUMBER)?;
    let count = params.number("n", 1..=MAX_NUMBER)?;
    let start = first.unwrap_or(1);
    let lines = first.or(count).map(|_| start..=start + count.unwrap_or(MAX_NUMBER) - 1);
    let request = BlameRequest { file: parse_file(&view, &params)?, lines };
    view.run(Workload::Read, move |service| {
        let blame = service.blame(&request)?;
        let lines = blame.lines.into_iter().map(|line| {
            let path = line.commit.and_then(|_| blame.paths[line.original_path].as_deref());
            BlameLine {
                line: line.line,
                text: line.text,
                commit: line.commit.map(|commit| blame.commits[commit].id.to_string()),
                original_path: path.map(lossy),
                original_line: line.commit.map(|_| line.original_line),
            }
        });
        let commits = blame.commits.iter().map(|commit| Origin {
            commit: commit.id.to_string(),
            author: Person::from(&commit.author),
            summary: commit.summary.clone(),
        });
        let notices = warnings(&blame.caveats);
        Ok(Json(Blame { commits: commits.collect(), lines: lines.collect(), notices }))
    })
    .await
}
