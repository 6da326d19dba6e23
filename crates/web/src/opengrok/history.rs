//! `history` and `annotation`

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde::Serialize;
use srcdex_engine::history::{BlameLine, BlameOrigin, BlameQuery, LogEntry, LogQuery, Signature};

use super::address;
use crate::search::MAX_NUMBER;
use crate::{Address, Params, Result, View};

#[derive(Serialize)]
struct History {
    entries: Vec<Entry>,
    start: usize,
    count: usize,
    total: usize,
    /// Ours: the repositories that are left out, and why.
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

fn with_address(Signature { name, email, .. }: &Signature) -> String {
    format!("{name} <{email}>")
}

impl From<LogEntry<'_>> for Entry {
    fn from(LogEntry { project, commit, tags, .. }: LogEntry<'_>) -> Entry {
        let files = commit.changes.iter().map(|own| Address::new(project.name(), &own.path));
        Entry {
            revision: commit.id.short(),
            date: commit.author.time.saturating_mul(1000),
            author: with_address(&commit.author),
            tags: (!tags.is_empty()).then(|| tags.join(", ")),
            files: files.map(|address| address.to_string()).collect(),
            message: commit.message,
        }
    }
}

pub async fn history(view: View, params: Params) -> Result<Response> {
    let address = address(&params)?;
    let files = params.flag("withFiles")?;
    let start = params.number("start", 0..=MAX_NUMBER)?.unwrap_or(0);
    let count = params.number("max", 0..=MAX_NUMBER)?.unwrap_or(1000);
    view.run(move |index| {
        address.resolve(index)?;
        let query = LogQuery { files, ..LogQuery::default() };
        Ok(match index.log_page(address.project(index)?, &address.path, &query, (start, count)) {
            Err(srcdex_engine::Error::NoHistory(_)) => StatusCode::NO_CONTENT.into_response(),
            Ok(page) if page.total == 0 && page.notices.is_empty() => {
                StatusCode::NO_CONTENT.into_response()
            }
            page => {
                let page = page?;
                let entries = page.entries.into_iter().map(Entry::from).collect();
                Json(History { entries, start, count, total: page.total, notices: page.notices })
                    .into_response()
            }
        })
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
    let address = address(&params)?;
    view.run(move |index| {
        let query = BlameQuery { revision: params.text("revision")?, lines: None };
        let blame = index.blame(address.project(index)?, &address.path, &query)?;
        let count = blame.commits.len();
        let describe = |(place, BlameOrigin { id, author, summary, .. }): (usize, &BlameOrigin)| {
            let revision = id.short();
            let user = with_address(author);
            let date = Timestamp::from_second(author.time).unwrap_or_default();
            let date = date.strftime("%a %b %d %H:%M:%S UTC %Y");
            Annotation {
                description: format!(
                    "changeset: {revision}\nsummary: {summary}\nuser: {user}\ndate: {date}"
                ),
                revision,
                author: author.name.clone(),
                version: format!("{}/{count}", count - place),
            }
        };
        let commits: Vec<_> = blame.commits.iter().enumerate().map(describe).collect();
        let of_line =
            |line: &BlameLine| line.commit.map(|own| commits[own].clone()).unwrap_or_default();
        Ok(Json(blame.lines.iter().map(of_line).collect()))
    })
    .await
}
