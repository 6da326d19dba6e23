//! `srcdex status`

use std::path::PathBuf;

use anyhow::Result;

use indicatif::{DecimalBytes, HumanDuration};
use jiff::Timestamp;
use serde_json::{Value, json};
use srcdex_api::Failure;
use srcdex_api::files::Skip;
use srcdex_api::status::{
    LanguageTotal, MirrorStatus, ProjectContents, ProjectStatus, SourceStatus, StatusRequest,
    Storage,
};
use srcdex_paths::Viewpoint;
use srcdex_syntax::Shortfall;

use super::{Outcome, history, revisions};
use crate::backend::Backend;
use crate::output::{ColorChoice, Output, Painter, counted, push_json};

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
    let viewpoint = backend.open(None, None)?;
    let request = StatusRequest { contents: true, ..StatusRequest::default() };
    let status = viewpoint.service().status(&request)?;
    let storage = status.storage.as_ref();
    let ctags = srcdex_reader::analyse::ctags_version(arguments.ctags.as_deref());

    let mut out = Vec::new();
    if arguments.json {
        let projects = status.projects.iter().map(|project| to_json(project, &viewpoint));
        let object = json!({
            "index": storage.map(|storage| &storage.directory),
            "format": storage.map(|storage| storage.format),
            "bytes": storage.map(|storage| storage.bytes),
            "segments": storage.map(|storage| storage.segments),
            "ctags": ctags.ok(),
            "projects": projects.collect::<Value>(),
            "failures": status.failures,
        });
        push_json(&mut out, &object);
    } else {
        let mut lines =
            Vec::from_iter(storage.map(|Storage { directory, format, bytes, segments }| {
                let segments = counted(*segments, "segment");
                let directory =
                    directory.as_ref().map(|path| format!(" {path}")).unwrap_or_default();
                format!("index{directory}: {} in {segments}, format {format}", DecimalBytes(*bytes))
            }));
        lines.push(match ctags {
            Ok(version) => format!("ctags: Universal Ctags {version}"),
            Err(reason) => {
                format!("ctags: {reason}; the languages that need it get no definitions")
            }
        });
        lines.extend(status.failures.iter().map(Failure::to_string));
        status.projects.iter().for_each(|project| describe(project, &viewpoint, &mut lines));
        let painter = Painter::new(ColorChoice::Never);
        for line in lines {
            painter.text(&mut out, line.as_bytes());
            out.push(b'\n');
        }
    }
    Output::new().finish(&out).map(|()| Outcome::Found)
}

/// The number of a project's files, and their size.
fn totals(status: &ProjectStatus) -> (usize, u64) {
    let languages = status.contents.languages.iter();
    (languages.clone().map(|total| total.files).sum(), languages.map(|total| total.bytes).sum())
}

fn age(time: Timestamp) -> HumanDuration {
    HumanDuration(Timestamp::now().duration_since(time).try_into().unwrap_or_default())
}

fn describe(status: &ProjectStatus, viewpoint: &Viewpoint<'_>, lines: &mut Vec<String>) {
    let project = &status.project;
    let ProjectContents { languages, skips, shortfalls, .. } = &status.contents;
    let (files, bytes) = totals(status);
    let root = project.root.as_ref().map(|root| format!(": {}", root.display()));
    lines.push(String::new());
    lines.push(format!("project {}{}", project.name, root.unwrap_or_default()));
    describe_origin(status, lines);
    let revision = if status.is_bare { "HEAD" } else { "working tree" };
    lines.push(format!("  revision: {revision}, indexed {} ago", age(project.checked_at)));
    lines.push(format!("  size: {}, {}", counted(files, "file"), DecimalBytes(bytes)));
    let source = status.source.as_ref().filter(|source| !source.options.is_empty());
    lines.extend(source.map(|source| format!("  options: {}", source.options.join(" "))));
    revisions::describe_status(status, lines);
    history::describe_status(&status.history, lines);
    lines.push("  languages:".into());
    for LanguageTotal { language, files, bytes } in languages {
        lines.push(format!(
            "    {:<12} {:>14} {:>10}",
            language.name(),
            counted(*files, "file"),
            DecimalBytes(*bytes).to_string()
        ));
    }
    let show = |path| viewpoint.show_text(&project.name, path);
    if !shortfalls.is_empty() {
        lines.push(format!("  analysed in part: {}", counted(shortfalls.len(), "file")));
    }
    lines.extend(shortfalls.iter().map(|(path, cause)| format!("    {}: {cause}", show(path))));
    lines.push(format!("  skipped: {}", counted(skips.len(), "path")));
    lines.extend(skips.iter().map(|skip| format!("    {}: {skip}", show(&skip.path))));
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
    json!({
        "name": project.name,
        "root": project.root.as_ref().map(|root| root.to_string_lossy()),
        "description": project.description,
        "configuration": source.map(|source| &source.configuration),
        "groups": project.groups,
        "links": source.map_or(&[][..], |source| &source.links),
        "mirror": source.and_then(|source| source.mirror.as_ref()).map(mirror),
        "revision": status.is_bare.then_some("HEAD"),
        "revisions": revisions::status_json(status),
        "indexed_at": project.checked_at.as_second(),
        "files": files,
        "bytes": bytes,
        "languages": languages.iter().map(language).collect::<Vec<_>>(),
        "history": history::status_json(&status.history),
        "analysed_in_part": shortfalls.iter().map(shortfall).collect::<Vec<_>>(),
        "skipped": skips.iter().map(skip).collect::<Vec<_>>(),
    })
}
