//! `history` and `annotation`

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde::Serialize;
use srcdex_api::history::{BlameLine, BlameOrigin, BlameRequest, LogEntry, LogRequest};
use srcdex_api::{ErrorKind, ProjectPath, Scope, collect};

use super::parse_path;
use crate::params::MAX_NUMBER;
use crate::search::warnings;
use crate::view::Workload;
use crate::{Params, Result, View};

#[derive(Serialize)]
struct History {
    entries: Vec<Entry>,
    start: usize,
    count: usize,
    total: usize,
    /// Not in OpenGrok: the repositories that are left out, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notices: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    revision: String,
    date: i64,
    author: String,
    tags: Option<String>,
    message: String,
    files: Vec<String>,
}

/// OpenGrok writes a Subversion revision as a plain number.
fn revision_name(id: srcdex_api::history::ObjectId) -> String {
    id.revision().map_or_else(|| id.short(), |number| number.to_string())
}

impl From<LogEntry> for Entry {
    fn from(LogEntry { project, commit, tags, .. }: LogEntry) -> Entry {
        let files = commit.changes.iter().map(|change| ProjectPath::new(&project, &change.path));
        Entry {
            revision: revision_name(commit.id),
            date: commit.author.time.saturating_mul(1000),
            author: commit.author.person(),
            tags: (!tags.is_empty()).then(|| tags.join(", ")),
            files: files.map(|address| address.to_string()).collect(),
            message: commit.message,
        }
    }
}

pub async fn history(view: View, params: Params) -> Result<Response> {
    let path = parse_path(&view, &params)?;
    let request = LogRequest {
        scope: Scope { paths: vec![path.clone()], ..Scope::default() },
        files: params.flag("withFiles")?,
        start: params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0),
        limit: params.number("max", 0..=MAX_NUMBER)?.unwrap_or(1000),
        count: true,
        ..LogRequest::default()
    };
    view.run(Workload::Read, move |service| {
        service.stat(&path.at(None))?.existing()?;
        let (entries, summary) = match collect(|sink| service.log(&request, sink)) {
            Err(error) if error.kind == ErrorKind::NoHistory => Default::default(),
            log => log?,
        };
        let total = summary.total.unwrap_or(0);
        let notices = warnings(&summary.caveats);
        if total == 0 && notices.is_empty() {
            return Ok(StatusCode::NO_CONTENT.into_response());
        }
        let entries = entries.into_iter().map(Entry::from).collect();
        let history =
            History { entries, start: request.start, count: request.limit, total, notices };
        Ok(Json(history).into_response())
    })
    .await
}

#[derive(Clone, Default, Serialize)]
pub struct Annotation {
    revision: String,
    author: String,
    description: String,
    version: String,
}

pub async fn annotation(view: View, params: Params) -> Result<Json<Vec<Annotation>>> {
    let file = parse_path(&view, &params)?.at(params.text("revision")?);
    view.run(Workload::Read, move |service| {
        let blame = service.blame(&BlameRequest { file, lines: None })?;
        let count = blame.commits.len();
        let describe = |(rank, BlameOrigin { id, author, summary, .. }): (usize, &BlameOrigin)| {
            let revision = revision_name(*id);
            let user = author.person();
            let date = Timestamp::from_second(author.time).unwrap_or_default();
            let date = date.strftime("%a %b %d %H:%M:%S UTC %Y");
            Annotation {
                description: format!(
                    "changeset: {revision}\nsummary: {summary}\nuser: {user}\ndate: {date}"
                ),
                revision,
                author: author.name.clone(),
                version: format!("{}/{count}", count - rank),
            }
        };
        let commits: Vec<_> = blame.commits.iter().enumerate().map(describe).collect();
        let of_line =
            |line: &BlameLine| line.commit.map(|rank| commits[rank].clone()).unwrap_or_default();
        Ok(Json(blame.lines.iter().map(of_line).collect()))
    })
    .await
}
