//! What the index holds, and what it leaves out.

use askama::Template;
use axum::response::Response;
use bstr::ByteSlice;
use srcdex_api::host::ShardStatus;
use srcdex_api::status::{HistoryState, ProjectContents, ProjectStatus, StatusRequest};
use srcdex_api::{Failure, ProjectPath, Scope, Service};

use super::failure::{describe, sentence};
use super::frame::Frame;
use super::html::icon;
use super::project_list::ProjectList;
use super::units::{Count, Size};
use super::{PageRequest, render};
use crate::Result;

/// The most rows of one table.
const MAX_ROWS: usize = 200;
const PROJECTS_PER_PAGE: usize = 50;

#[derive(Template)]
#[template(path = "status.html")]
struct StatusPage {
    frame: Frame,
    /// Each is a level and a text.
    notices: Vec<(&'static str, String)>,
    figures: Vec<(&'static str, String)>,
    shards: Vec<[String; 7]>,
    list: ProjectList,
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
        mut source: impl Iterator<Item = [String; 2]>,
    ) -> Table {
        let rows: Vec<_> = source.by_ref().take(MAX_ROWS).collect();
        Table { title, headings, total: Count::of(rows.len() + source.count()), rows }
    }

    fn is_cut(&self) -> bool {
        self.total.0 > self.rows.len() as u64
    }
}

pub fn page(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    let list = ProjectList::read(request, service, PROJECTS_PER_PAGE)?;

    let status = service.status(&StatusRequest {
        scope: list.found.scope().unwrap_or_else(Scope::nothing),
        contents: true,
    })?;
    let mut failures = service.layout(&Scope::default())?.failures;
    failures.sort_by_key(Failure::is_pending);
    let more = failures.len().checked_sub(MAX_ROWS).filter(|&more| more > 0);
    let more = more.map(|more| {
        ("info", format!("{} more are not up to date; `srcdex status` lists all.", Count::of(more)))
    });
    let indexer = request.view.indexer_status();
    let error = |subject: &str, cause: Option<String>| {
        cause.map(|cause| ("error", format!("{subject}: {cause}")))
    };
    let missing = Vec::from_iter(
        indexer
            .shards
            .iter()
            .filter(|shard| shard.is_missing())
            .map(|shard| shard.number.to_string()),
    );
    let notices = [
        indexer
            .progress
            .map(|progress| ("info", format!("An update is under way. {}", describe(progress)))),
        error("No copy answers for some shards", (!missing.is_empty()).then(|| missing.join(", "))),
        error("The last update failed", indexer.stalled),
        error("The configuration is faulty, so the last sound one holds", indexer.misconfigured),
        error("The newest index cannot be opened", indexer.open_error),
    ];
    let failures = failures.iter().take(MAX_ROWS).map(|failure| {
        (if failure.is_pending() { "info" } else { "error" }, sentence(&failure.to_string()))
    });
    let mut figures = vec![("Projects", Count::of(list.found.total).to_string())];
    if let Some(storage) = status.storage {
        figures.push(("Index size", Size(storage.bytes).to_string()));
        figures.push(("Segments", Count::of(storage.segments).to_string()));
    }
    figures.push(("Version", env!("CARGO_PKG_VERSION").to_owned()));
    render(&StatusPage {
        frame: Frame::new(&request.view, "Status"),
        notices: notices.into_iter().flatten().chain(failures).chain(more).collect(),
        list,
        figures,
        shards: indexer.shards.iter().map(shard_row).collect(),
        projects: status.projects.iter().map(|project| project_card(request, project)).collect(),
    })
}

fn shard_row(shard: &ShardStatus) -> [String; 7] {
    let copies = Vec::from_iter(shard.copies.iter().map(ToString::to_string));
    [
        shard.number.to_string(),
        shard.pool.clone(),
        Count::of(shard.projects).to_string(),
        Size(shard.bytes).to_string(),
        shard.generation.to_string(),
        format!("{:#}", shard.age()),
        if copies.is_empty() { "none".to_owned() } else { copies.join("; ") },
    ]
}

fn project_card(request: &PageRequest, status: &ProjectStatus) -> ProjectCard {
    let ProjectStatus { project, revisions, history, contents, .. } = status;
    let ProjectContents { languages, skips, shortfalls, .. } = contents;
    let show =
        |path: &[u8]| if path.is_empty() { ".".into() } else { path.to_str_lossy().into_owned() };
    let commits = history.repositories().iter().map(|repository| repository.commits).sum();
    let figures = vec![
        ("Files", Count::of(languages.iter().map(|total| total.files).sum()).to_string()),
        ("Source size", Size(languages.iter().map(|total| total.bytes).sum()).to_string()),
        ("Commits", Count::of(commits).to_string()),
        ("Indexed revisions", Count::of(revisions.len()).to_string()),
        ("Last checked, UTC", project.checked_at.strftime("%Y-%m-%d %H:%M").to_string()),
    ];
    let languages = languages.iter().map(|total| {
        let files = Count::of(total.files).with("file");
        [total.language.name().to_owned(), format!("{files}, {}", Size(total.bytes))]
    });
    let repositories = history.repositories().iter().map(|repository| {
        let state = match &repository.state {
            HistoryState::Complete => Count::of(repository.commits).with("commit"),
            HistoryState::Unfinished => "not read to its end yet".to_owned(),
            HistoryState::Failed(reason) => reason.clone(),
        };
        [show(&repository.folder), state]
    });
    let skipped = |title, is_gap: bool| {
        let skips = skips.iter().filter(|skip| skip.is_gap == is_gap);
        Table::new(
            title,
            ["Path", "Reason"],
            skips.map(|skip| [show(&skip.path), skip.to_string()]),
        )
    };
    let shortfalls = shortfalls.iter().map(|(path, cause)| [show(path), cause.to_string()]);
    let mut tables = vec![
        Table::new("Languages", ["Language", "Amount"], languages),
        Table::new("Repositories", ["Folder", "History"], repositories),
        skipped("Not searched, though they may hold text", true),
        skipped("Binary, linked or ignored", false),
        Table::new("Analysed in part", ["Path", "Reason"], shortfalls),
    ];
    tables.retain(|table| !table.rows.is_empty());
    let href = request.place_of(ProjectPath::new(&project.name, b"")).listing();
    ProjectCard { name: project.name.clone(), href, figures, tables }
}
