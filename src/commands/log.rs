//! `srcdex log`

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{OsStringValueParser, TypedValueParser};
use srcdex_api::history::{FilePart, LogEntry, LogRequest};
use srcdex_api::{ProjectPath, Scope};
use srcdex_paths::Viewpoint;

use super::history::{commit_json, here, push_tags};
use super::{Outcome, report};
use crate::backend::Backend;
use crate::output::{ColorChoice, Output, style};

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
    /// Only commits whose message has this text or matches it; an upper-case letter makes it exact
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Only commits whose author's name or address matches
    #[arg(long, value_name = "REGEX")]
    author: Option<String>,
    /// Only commits that add or remove this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, value_parser = non_empty_text())]
    changed: Option<OsString>,
    /// Only commits that change these lines of the file, as in 7,20, or the definition of this name
    #[arg(
        short = 'L',
        long,
        value_name = "LINES|NAME",
        requires = "path",
        conflicts_with = "changed"
    )]
    lines: Option<String>,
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
        part: arguments.lines.as_deref().map(FilePart::parse),
        files: arguments.files,
        limit: arguments.limit.map_or(usize::MAX, NonZero::get),
        ..LogRequest::default()
    };
    let mut output = Output::new(arguments.color);
    let mut has_commits = false;
    let summary = viewpoint.service.log(&request, &mut |entry| {
        if arguments.json {
            output.json(&commit_json(&entry, &viewpoint, arguments.files));
        } else {
            push_entry(&mut output, &viewpoint, &entry, has_many_projects);
        }
        has_commits = true;
        output.end_item()
    });
    output.finish()?;
    report(&viewpoint, &summary?.caveats);
    Ok(Outcome::found_if(has_commits))
}

/// `commit day author: summary (tags)  [repository]`, and a line for each file.
fn push_entry(
    output: &mut Output,
    viewpoint: &Viewpoint<'_>,
    LogEntry { project, repository, commit, tags, .. }: &LogEntry,
    has_many_projects: bool,
) {
    output.styled(style::COMMIT, commit.id.short());
    let byline = format!(" {} {}: ", commit.author.day(), commit.author.name);
    output.styled(style::DIM, byline);
    output.text(commit.summary());
    push_tags(output, tags);
    if has_many_projects || !repository.is_empty() {
        let name = if has_many_projects { project.as_bytes() } else { b"" };
        let parts: Vec<_> =
            [name, repository].into_iter().filter(|part| !part.is_empty()).collect();
        output.styled(style::PATH, [b"  [", &parts.join(&b'/')[..], b"]"].concat());
    }
    output.raw("\n");
    for change in &commit.changes {
        output.raw([b' ', b' ', change.kind as u8, b' ']);
        if let Some(from) = &change.from {
            output.styled(style::PATH, viewpoint.working_folder.show(project, from));
            output.raw(" -> ");
        }
        output.styled(style::PATH, viewpoint.working_folder.show(project, &change.path));
        output.raw("\n");
    }
}
