//! `srcdex log`

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{OsStringValueParser, TypedValueParser};
use srcdex_api::history::{LogEntry, LogRequest};
use srcdex_api::{ProjectPath, Scope};
use srcdex_paths::Viewpoint;

use super::history::{commit_json, here, push_tags};
use super::{Outcome, report};
use crate::backend::Backend;
use crate::output::{ColorChoice, Output, Painter, Style, push_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, which is followed through renames, or a folder [default: the whole project]
    path: Option<PathBuf>,
    /// Start at this branch, tag or commit [default: what is checked out]
    #[arg(long, value_name = "REV", allow_hyphen_values = true)]
    rev: Option<String>,
    /// Show at most this many commits
    #[arg(short = 'n', long, value_name = "COMMITS")]
    limit: Option<NonZero<usize>>,
    /// Only commits whose message matches; an upper-case letter makes it exact
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Only commits whose author's name or address matches
    #[arg(long, value_name = "REGEX")]
    author: Option<String>,
    /// Only commits that add or remove this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = non_empty_text())]
    changed: Option<OsString>,
    /// List the files that each commit changed
    #[arg(long)]
    files: bool,
    /// Print one JSON object for each commit
    #[arg(long)]
    json: bool,
    /// When to use colour
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    color: ColorChoice,
}

fn non_empty_text() -> impl TypedValueParser<Value = OsString> {
    OsStringValueParser::new()
        .try_map(|text| Some(text).filter(|text| !text.is_empty()).ok_or("it is empty"))
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let viewpoint = backend.open(arguments.path.as_deref(), None)?;
    let paths = match &arguments.path {
        Some(path) => viewpoint.resolve_in_history(path)?,
        None => here(&viewpoint).iter().map(|path| ProjectPath::new(&path.project, b"")).collect(),
    };
    let has_many_projects = paths.len() > 1;
    let request = LogRequest {
        scope: Scope { paths, revision: arguments.rev.clone(), ..Scope::default() },
        grep: arguments.grep.clone(),
        author: arguments.author.clone(),
        changed: arguments.changed.clone().map(OsString::into_encoded_bytes),
        files: arguments.files,
        limit: arguments.limit.map_or(usize::MAX, NonZero::get),
        ..LogRequest::default()
    };
    let painter = Painter::new(arguments.color);
    let mut output = Output::new();
    let mut has_commits = false;
    let summary = viewpoint.service().log(&request, &mut |entry| {
        let mut out = Vec::new();
        if arguments.json {
            push_json(&mut out, &commit_json(&entry, &viewpoint, arguments.files));
        } else {
            push_entry(&mut out, painter, &viewpoint, &entry, has_many_projects);
        }
        has_commits = true;
        output.write(&out)
    });
    output.finish(b"")?;
    report(&viewpoint, &summary?.caveats);
    Ok(Outcome::found_if(has_commits))
}

/// `commit day author: summary (tags)  [repository]`, and a line for each file.
fn push_entry(
    out: &mut Vec<u8>,
    painter: Painter,
    viewpoint: &Viewpoint<'_>,
    LogEntry { project, repository, commit, tags, .. }: &LogEntry,
    has_many_projects: bool,
) {
    painter.styled(out, Style::Commit, commit.id.short().as_bytes());
    let byline = format!(" {} {}: ", commit.author.day(), commit.author.name);
    painter.styled(out, Style::Aside, byline.as_bytes());
    painter.text(out, commit.summary().as_bytes());
    push_tags(out, painter, tags);
    if has_many_projects || !repository.is_empty() {
        let name = if has_many_projects { project.as_bytes() } else { b"" };
        let parts: Vec<_> =
            [name, repository].into_iter().filter(|part| !part.is_empty()).collect();
        painter.styled(out, Style::Path, &[b"  [", &parts.join(&b'/')[..], b"]"].concat());
    }
    out.push(b'\n');
    for change in &commit.changes {
        out.extend([b' ', b' ', change.kind as u8, b' ']);
        if let Some(from) = &change.from {
            painter.styled(out, Style::Path, &viewpoint.working_folder().show(project, from));
            out.extend_from_slice(b" -> ");
        }
        painter.styled(out, Style::Path, &viewpoint.working_folder().show(project, &change.path));
        out.push(b'\n');
    }
}
