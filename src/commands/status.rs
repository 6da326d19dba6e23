//! `srcdex status`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use bstr::ByteSlice;
use indicatif::{DecimalBytes, HumanDuration};
use jiff::Timestamp;
use serde_json::{Value, json};
use srcdex_api::files::Skip;
use srcdex_api::status::{
    HistoryState, HistoryStatus, IndexedRevision, LanguageTotal, MirrorStatus, ProjectContents,
    ProjectStatus, RepositoryStatus, SourceStatus, StatusRequest, Storage,
};
use srcdex_paths::Viewpoint;
use srcdex_resident::{Freshness, WatcherStatus};
use srcdex_syntax::Shortfall;

use super::Outcome;
use crate::backend::Backend;
use crate::output::{ColorChoice, Output, counted};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The Universal Ctags to report on [default: found on PATH]
    #[arg(long, env = "SRCDEX_CTAGS", value_name = "PROGRAM")]
    ctags: Option<PathBuf>,
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    // Looking must not start a watcher, least of all just after `stop`.
    let mut backend = backend.clone();
    backend.freshness = backend.freshness.map(|_| Freshness::IfWatched);
    let is_local = backend.server_url.is_none();
    let directory = is_local.then(|| backend.location.find_index(None)).transpose()?;
    let mut watcher = directory.as_deref().and_then(srcdex_resident::status);
    let viewpoint = backend.open(None, None)?;
    // Asking a watcher of another srcdex replaces it.
    watcher = watcher.and_then(|_| srcdex_resident::status(directory.as_deref()?));
    let request = StatusRequest { contents: true, ..StatusRequest::default() };
    let status = viewpoint.service.status(&request)?;
    let storage = status.storage.as_ref();
    let ctags = srcdex_reader::analyse::ctags_version(arguments.ctags.as_deref());

    let mut output = Output::new(ColorChoice::Never);
    if arguments.json {
        let projects = status.projects.iter().map(|project| to_json(project, &viewpoint));
        let object = json!({
            "index": storage.map(|storage| &storage.directory),
            "format": storage.map(|storage| storage.format),
            "bytes": storage.map(|storage| storage.bytes),
            "segments": storage.map(|storage| storage.segments),
            "ctags": ctags.ok(),
            "watcher": watcher.map(|WatcherStatus { pid, seconds, blind_spot, .. }| {
                json!({"pid": pid, "seconds": seconds, "compares_because": blind_spot})
            }),
            "projects": projects.collect::<Value>(),
            "failures": status.failures,
        });
        output.json(&object);
    } else {
        if let Some(Storage { directory, format, bytes, segments }) = storage {
            let directory = directory.as_ref().map(|path| format!(" {path}")).unwrap_or_default();
            let size = format!("{} in {}", DecimalBytes(*bytes), counted(*segments, "segment"));
            output.line(format!("index{directory}: {size}, format {format}"));
        }
        output.line(match ctags {
            Ok(version) => format!("ctags: Universal Ctags {version}"),
            Err(reason) => {
                format!("ctags: {reason}; the languages that need it get no definitions")
            }
        });
        if is_local {
            output.line(describe_watcher(watcher));
        }
        status.failures.iter().for_each(|failure| output.line(failure.to_string()));
        let lines = status.projects.iter().flat_map(|project| describe(project, &viewpoint));
        lines.for_each(|line| output.line(line));
    }
    output.finish().map(|()| Outcome::Found)
}

fn describe_watcher(watcher: Option<WatcherStatus>) -> String {
    let Some(WatcherStatus { pid, seconds, blind_spot, .. }) = watcher else {
        return "watcher: not running".to_owned();
    };
    let age = HumanDuration(Duration::from_secs(seconds));
    let slowness =
        blind_spot.map(|reason| format!("; it compares every file each time, since {reason}"));
    format!("watcher: process {pid}, running for {age}{}", slowness.unwrap_or_default())
}

/// The number of a project's files, and their size.
fn totals(status: &ProjectStatus) -> (usize, u64) {
    let languages = status.contents.languages.iter();
    (languages.clone().map(|total| total.files).sum(), languages.map(|total| total.bytes).sum())
}

fn age(time: Timestamp) -> HumanDuration {
    HumanDuration(Timestamp::now().duration_since(time).try_into().unwrap_or_default())
}

fn describe(status: &ProjectStatus, viewpoint: &Viewpoint<'_>) -> Vec<String> {
    let project = &status.project;
    let ProjectContents { languages, skips, shortfalls, .. } = &status.contents;
    let (files, bytes) = totals(status);
    let root = project.root.as_ref().map(|root| format!(": {}", root.display()));
    let mut lines =
        vec![String::new(), format!("project {}{}", project.name, root.unwrap_or_default())];
    describe_origin(status, &mut lines);
    let revision = if status.is_bare { "HEAD" } else { "working tree" };
    lines.push(format!("  revision: {revision}, indexed {} ago", age(project.checked_at)));
    lines.push(format!("  size: {}, {}", counted(files, "file"), DecimalBytes(bytes)));
    let source = status.source.as_ref().filter(|source| !source.options.is_empty());
    lines.extend(source.map(|source| format!("  options: {}", source.options.join(" "))));
    describe_revisions(status, &mut lines);
    describe_history(&status.history, &mut lines);
    lines.push("  languages:".into());
    for LanguageTotal { language, files, bytes } in languages {
        let files = counted(*files, "file");
        let size = DecimalBytes(*bytes).to_string();
        lines.push(format!("    {:<12} {files:>14} {size:>10}", language.name()));
    }
    let show = |path| viewpoint.show_text(&project.name, path);
    if !shortfalls.is_empty() {
        lines.push(format!("  analysed in part: {}", counted(shortfalls.len(), "file")));
    }
    lines.extend(shortfalls.iter().map(|(path, cause)| format!("    {}: {cause}", show(path))));
    lines.push(format!("  skipped: {}", counted(skips.len(), "path")));
    lines.extend(skips.iter().map(|skip| format!("    {}: {skip}", show(&skip.path))));
    lines
}

fn describe_revisions(status: &ProjectStatus, lines: &mut Vec<String>) {
    if !status.revisions.is_empty() {
        lines.push(format!("  indexed revisions: {}", status.revisions.len()));
    }
    for IndexedRevision { name, commit, .. } in status.revisions.iter().rev() {
        lines.push(format!("    {} {name}", commit.short()));
    }
    let gaps = status.contents.revision_gaps.iter();
    lines.extend(gaps.map(|skip| format!("    {}, in some revision: {skip}", skip.path.as_bstr())));
}

fn describe_history(history: &HistoryStatus, lines: &mut Vec<String>) {
    let suffix = match history {
        HistoryStatus::Off => " off (--no-history)",
        HistoryStatus::Unknown => " not indexed yet",
        _ if history.repositories().is_empty() => " no version control",
        _ => "",
    };
    lines.push(format!("  history:{suffix}"));
    for RepositoryStatus { folder, head, commits, bytes, state, .. } in history.repositories() {
        let head = head.map(|head| format!(", at {}", head.short())).unwrap_or_default();
        let state = match state {
            HistoryState::Complete => String::new(),
            HistoryState::Unfinished => "; not finished".into(),
            HistoryState::Failed(error) => format!("; not read: {error}"),
        };
        let folder = if folder.is_empty() { ".".into() } else { folder.to_str_lossy() };
        let commits = counted(*commits, "commit");
        lines.push(format!("    {folder}: {commits}, {}{head}{state}", DecimalBytes(*bytes)));
    }
}

/// Null if history is off or not indexed yet.
fn history_json(history: &HistoryStatus) -> Value {
    let HistoryStatus::Repositories(repositories) = history else { return Value::Null };
    let to_json = |repository: &RepositoryStatus| {
        let RepositoryStatus { folder, system, head, commits, bytes, state } = repository;
        json!({
            "repository": folder.to_str_lossy(),
            "system": system,
            "head": head,
            "commits": commits,
            "bytes": bytes,
            "complete": *state == HistoryState::Complete,
            "fault": if let HistoryState::Failed(error) = state { Some(error) } else { None },
        })
    };
    repositories.iter().map(to_json).collect()
}

/// What its configuration says, and the state of its mirror.
fn describe_origin(ProjectStatus { project, source, .. }: &ProjectStatus, lines: &mut Vec<String>) {
    lines.extend(project.description.as_ref().map(|text| format!("  description: {text}")));
    let configuration = source.as_ref().and_then(|source| source.configuration.as_ref());
    lines.extend(configuration.map(|file| format!("  configuration: {file}")));
    if !project.groups.is_empty() {
        lines.push(format!("  groups: {}", project.groups.join(", ")));
    }
    let Some(SourceStatus { links, mirror, is_missing, .. }) = source else { return };
    lines.extend(links.iter().map(|link| format!("  link: {} to {}", link.pattern, link.url)));
    if let Some(MirrorStatus { url, fetched_at, error }) = mirror {
        let fetched = fetched_at.map(|time| format!(", fetched {} ago", age(time)));
        lines.push(format!("  mirror of: {url}{}", fetched.unwrap_or_default()));
        lines.extend(error.as_ref().map(|error| format!("  the last fetch failed: {error}")));
    }
    if *is_missing {
        lines.push("  its folder is missing; this is its last content".into());
    }
}

fn to_json(status: &ProjectStatus, viewpoint: &Viewpoint<'_>) -> Value {
    let project = &status.project;
    let source = status.source.as_ref();
    let ProjectContents { languages, skips, shortfalls, .. } = &status.contents;
    let (files, bytes) = totals(status);
    let show = |path: &[u8]| viewpoint.show_text(&project.name, path);
    let language = |total: &LanguageTotal| json!({"name": total.language.name(), "files": total.files, "bytes": total.bytes});
    let skip = |skip: &Skip| json!({"path": show(&skip.path), "reason": skip.reason, "detail": skip.detail});
    let shortfall = |(path, cause): &(Vec<u8>, Shortfall)| json!({"path": show(path), "reason": cause.to_string()});
    let mirror = |MirrorStatus { url, fetched_at, error }: &MirrorStatus| json!({"url": url, "fetched_at": fetched_at.map(Timestamp::as_second), "fault": error});
    let revision = |IndexedRevision { name, full_name, commit, time }: &IndexedRevision| json!({"name": name, "ref": full_name, "commit": commit, "time": time});
    json!({
        "name": project.name,
        "root": project.root.as_ref().map(|root| root.to_string_lossy()),
        "description": project.description,
        "configuration": source.map(|source| &source.configuration),
        "groups": project.groups,
        "links": source.map_or(&[][..], |source| &source.links),
        "mirror": source.and_then(|source| source.mirror.as_ref()).map(mirror),
        "revision": status.is_bare.then_some("HEAD"),
        "revisions": status.revisions.iter().rev().map(revision).collect::<Value>(),
        "indexed_at": project.checked_at.as_second(),
        "files": files,
        "bytes": bytes,
        "languages": languages.iter().map(language).collect::<Vec<_>>(),
        "history": history_json(&status.history),
        "analysed_in_part": shortfalls.iter().map(shortfall).collect::<Vec<_>>(),
        "skipped": skips.iter().map(skip).collect::<Vec<_>>(),
    })
}
