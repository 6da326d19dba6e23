//! `srcdex status`

use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use bstr::ByteSlice;
use indicatif::{DecimalBytes, HumanDuration};
use serde_json::{Value, json};
use srcdex_engine::{
    Failure, File, Index, LanguageTotal, MirrorState, Project, ProjectStatus, Skip,
};
use srcdex_syntax::Shortfall;

use super::{Outcome, history, revisions};
use crate::location::Location;
use crate::output::{ColorChoice, Output, Painter, counted, push_json};
use crate::viewpoint::Viewpoint;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The Universal Ctags to report on [default: found on PATH]
    #[arg(long, env = "SRCDEX_CTAGS", value_name = "PROGRAM")]
    ctags: Option<PathBuf>,
}

pub fn run(location: &Location, arguments: &Arguments) -> Result<Outcome> {
    let (directory, index) =
        location.read(None, |directory| Ok((directory.to_owned(), Index::open(directory)?)))?;
    let status = index.status()?;
    let viewpoint = Viewpoint::new(&index, &location.current);
    let ctags = srcdex_engine::ctags_version(arguments.ctags.as_deref());
    let failures = index.failures();
    let mut out = Vec::new();
    if arguments.json {
        let projects: Vec<Value> =
            status.projects.iter().map(|project| to_json(project, &viewpoint)).collect();
        let index = directory.to_string_lossy();
        let format = status.format;
        let bytes = status.index_bytes;
        let failure =
            |failure: &Failure| json!({"project": failure.project, "reason": failure.reason});
        let failures: Vec<Value> = failures.iter().map(failure).collect();
        let whole = json!({"index": index, "format": format, "bytes": bytes, "segments": status.segments, "ctags": ctags.ok(), "projects": projects, "failures": failures});
        push_json(&mut out, &whole);
    } else {
        let size = DecimalBytes(status.index_bytes);
        let segments = counted(status.segments, "segment");
        let mut lines = vec![format!(
            "index {}: {size} in {segments}, format {}",
            directory.display(),
            status.format
        )];
        lines.push(match ctags {
            Ok(version) => format!("ctags: Universal Ctags {version}"),
            Err(reason) => {
                format!("ctags: {reason}; the languages that need it get no definitions")
            }
        });
        lines.extend(failures.iter().map(Failure::to_string));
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
fn totals(status: &ProjectStatus<'_>) -> (usize, u64) {
    status
        .languages
        .iter()
        .fold((0, 0), |(files, bytes), total| (files + total.files, bytes + total.bytes))
}

fn describe(status: &ProjectStatus<'_>, viewpoint: &Viewpoint<'_>, lines: &mut Vec<String>) {
    let project = status.project;
    let (files, bytes) = totals(status);
    let age = HumanDuration(status.checked_at.elapsed().unwrap_or_default());
    lines.push(String::new());
    lines.push(format!("project {}: {}", project.name(), project.root().display()));
    describe_origin(project, lines);
    lines.push(format!(
        "  revision: {}, indexed {age} ago",
        status.revision.unwrap_or("working tree")
    ));
    lines.push(format!("  size: {}, {}", counted(files, "file"), DecimalBytes(bytes)));
    let excludes = status.selection.excludes.iter().map(|glob| format!(" --exclude {glob}"));
    let options: String = status
        .selection
        .no_ignore
        .then(|| " --no-ignore".into())
        .into_iter()
        .chain(excludes)
        .chain(status.revision_patterns.iter().map(|glob| format!(" --rev {glob}")))
        .collect();
    lines.extend((!options.is_empty()).then(|| format!("  options:{options}")));
    revisions::describe_status(status, lines);
    history::describe_status(&status.history, lines);
    lines.push("  languages:".into());
    for LanguageTotal { language, files, bytes } in &status.languages {
        lines.push(format!(
            "    {:<12} {:>14} {:>10}",
            language.name(),
            counted(*files, "file"),
            DecimalBytes(*bytes).to_string()
        ));
    }
    if !status.shortfalls.is_empty() {
        lines.push(format!("  analysed in part: {}", counted(status.shortfalls.len(), "file")));
    }
    for (file, shortfall) in &status.shortfalls {
        lines.push(format!("    {}: {shortfall}", viewpoint.show_file(*file).as_bstr()));
    }
    lines.push(format!("  skipped: {}", counted(status.skips.len(), "path")));
    lines.extend(
        status
            .skips
            .iter()
            .map(|skip| format!("    {}: {skip}", viewpoint.show(project, &skip.path).as_bstr())),
    );
}

/// What its configuration says, and how its mirror stands.
fn describe_origin(project: Project<'_>, lines: &mut Vec<String>) {
    lines.extend(project.description().map(|text| format!("  description: {text}")));
    lines
        .extend(project.configuration().map(|file| format!("  configuration: {}", file.display())));
    if !project.groups().is_empty() {
        lines.push(format!("  groups: {}", project.groups().join(", ")));
    }
    lines.extend(
        project.links().iter().map(|link| format!("  link: {} to {}", link.pattern, link.url)),
    );
    if let Some((url, MirrorState { fetched_at, fault })) =
        project.remote().zip(project.mirror_state())
    {
        let age = fetched_at.map(|time| HumanDuration(time.elapsed().unwrap_or_default()));
        let age = age.map_or(String::new(), |age| format!(", fetched {age} ago"));
        lines.push(format!("  mirror of: {url}{age}"));
        lines.extend(fault.map(|fault| format!("  the last fetch failed: {fault}")));
    }
    if !project.root().exists() {
        lines.push("  its folder is missing; this is its last content".into());
    }
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

fn to_json(status: &ProjectStatus<'_>, viewpoint: &Viewpoint<'_>) -> Value {
    let project = status.project;
    let (files, bytes) = totals(status);
    let language = |total: &LanguageTotal| json!({"name": total.language.name(), "files": total.files, "bytes": total.bytes});
    let skip = |skip: &Skip| {
        let path = viewpoint.show(project, &skip.path);
        json!({"path": path.to_str_lossy(), "reason": skip.reason.to_string(), "detail": skip.detail})
    };
    let shortfall = |(file, shortfall): &(File<'_>, Shortfall)| json!({"path": viewpoint.show_file(*file).to_str_lossy(), "reason": shortfall.to_string()});
    let mirror = |state: MirrorState| json!({"url": project.remote(), "fetched_at": state.fetched_at.map(seconds), "fault": state.fault});
    json!({
        "name": project.name(),
        "root": project.root().to_string_lossy(),
        "description": project.description(),
        "configuration": project.configuration().map(|file| file.to_string_lossy()),
        "groups": project.groups(),
        "links": project.links(),
        "mirror": project.mirror_state().map(mirror),
        "revision": status.revision,
        "revisions": revisions::status_json(status),
        "indexed_at": seconds(status.checked_at),
        "files": files,
        "bytes": bytes,
        "languages": status.languages.iter().map(language).collect::<Vec<_>>(),
        "history": history::status_json(&status.history),
        "analysed_in_part": status.shortfalls.iter().map(shortfall).collect::<Vec<_>>(),
        "skipped": status.skips.iter().map(skip).collect::<Vec<_>>(),
    })
}
