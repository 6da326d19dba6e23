//! What the index holds, and what it leaves out.

use std::time::UNIX_EPOCH;

use askama::Template;
use axum::response::Response;
use bstr::ByteSlice;
use srcdex_engine::history::{HistoryState, HistoryStatus};
use srcdex_engine::{Index, ProjectStatus, SkipReason};

use super::failure::{describe, sentence};
use super::frame::Frame;
use super::html::icon;
use super::units::{Count, LocalTime, Size};
use super::version::indexed_revisions;
use super::{PageRequest, render};
use crate::{Address, Result};

/// The most rows of one table.
const MAX_ROWS: usize = 200;

#[derive(Template)]
#[template(path = "status.html")]
struct StatusPage {
    frame: Frame,
    /// Each after its level.
    notices: Vec<(&'static str, String)>,
    figures: Vec<(&'static str, String)>,
    projects: Vec<ProjectCard>,
}

struct ProjectCard {
    name: String,
    href: String,
    figures: Vec<(&'static str, String)>,
    tables: Vec<Table>,
}

struct Table {
    title: &'static str,
    headings: [&'static str; 2],
    rows: Vec<[String; 2]>,
    total: Count,
}

impl Table {
    fn new(
        title: &'static str,
        headings: [&'static str; 2],
        mut all: impl Iterator<Item = [String; 2]>,
    ) -> Table {
        let rows: Vec<_> = all.by_ref().take(MAX_ROWS).collect();
        Table { title, headings, total: Count::of(rows.len() + all.count()), rows }
    }

    fn is_cut(&self) -> bool {
        self.total.0 > self.rows.len() as u64
    }
}

pub fn page(request: &PageRequest, index: &Index) -> Result<Response> {
    let status = index.status()?;
    let indexing = request.view.indexing();
    let notices = [
        indexing.running.map(|own| ("info", format!("An update is under way. {}", describe(own)))),
        indexing.health.stalled.map(|error| ("error", format!("The last update failed: {error}"))),
        indexing.health.misconfigured.map(|error| {
            ("error", format!("The configuration is faulty, so the last sound one holds: {error}"))
        }),
        request
            .view
            .failure()
            .map(|error| ("error", format!("The newest index cannot be opened: {error}"))),
    ];
    let failures = index.failures().into_iter().map(|failure| {
        (if failure.is_pending() { "info" } else { "error" }, sentence(&failure.to_string()))
    });
    let of_all = request.view.visitor.reads_all();
    let figures = [
        Some(("Projects", Count::of(index.projects().count()).to_string())),
        of_all.then(|| ("Index size", Size(status.index_bytes).to_string())),
        of_all.then(|| ("Segments", Count::of(status.segments).to_string())),
        Some(("Version", env!("CARGO_PKG_VERSION").to_owned())),
    ];
    render(&StatusPage {
        frame: Frame::new(&request.view, "Status"),
        notices: notices.into_iter().flatten().chain(failures).collect(),
        figures: figures.into_iter().flatten().collect(),
        projects: status
            .projects
            .iter()
            .map(|own| project_card(request, own))
            .collect::<Result<_>>()?,
    })
}

fn project_card(request: &PageRequest, status: &ProjectStatus<'_>) -> Result<ProjectCard> {
    let ProjectStatus { project, languages, skips, shortfalls, history, .. } = status;
    let shown =
        |path: &[u8]| if path.is_empty() { ".".into() } else { path.to_str_lossy().into_owned() };
    let repositories = match history {
        HistoryStatus::Repositories(all) => &all[..],
        _ => &[],
    };
    let checked = status.checked_at.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let checked = LocalTime::from_seconds(checked as i64).to_string();
    let figures = vec![
        ("Files", Count::of(languages.iter().map(|own| own.files).sum()).to_string()),
        ("Source size", Size(languages.iter().map(|own| own.bytes).sum()).to_string()),
        ("Commits", Count::of(repositories.iter().map(|own| own.commits).sum()).to_string()),
        ("Indexed revisions", Count::of(indexed_revisions(*project)?.len()).to_string()),
        ("Last checked, UTC", checked.chars().take("2000-01-01 00:00".len()).collect()),
    ];
    let languages = languages.iter().map(|own| {
        let files = Count::of(own.files).with("file");
        [own.language.name().to_owned(), format!("{files}, {}", Size(own.bytes))]
    });
    let repositories = repositories.iter().map(|own| {
        let state = match &own.state {
            HistoryState::Complete => Count::of(own.commits).with("commit"),
            HistoryState::Unfinished => "not read to its end yet".to_owned(),
            HistoryState::Failed(reason) => reason.clone(),
        };
        [shown(&own.folder), state]
    });
    let skipped = |title, is_listed: fn(SkipReason) -> bool| {
        let listed = skips.iter().filter(|skip| is_listed(skip.reason) && !skip.is_excluded());
        Table::new(title, ["Path", "Reason"], listed.map(|own| [shown(&own.path), own.to_string()]))
    };
    let shortfalls = shortfalls.iter().map(|(file, why)| [shown(file.path), why.to_string()]);
    let mut tables = vec![
        Table::new("Languages", ["Language", "Amount"], languages),
        Table::new("Repositories", ["Folder", "History"], repositories),
        skipped("Not searched, though they may hold text", SkipReason::is_gap),
        skipped("Binary, linked or ignored", |reason| !reason.is_gap()),
        Table::new("Analysed in part", ["Path", "Reason"], shortfalls),
    ];
    tables.retain(|table| !table.rows.is_empty());
    let href = request.place_of(Address::new(project.name(), b"")).listing();
    Ok(ProjectCard { name: project.name().to_owned(), href, figures, tables })
}
