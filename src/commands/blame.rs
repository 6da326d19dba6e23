//! `srcdex blame`

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Result, bail};

use serde::Serialize;
use srcdex_api::history::{BlameLine, BlameOrigin, BlameRequest, ObjectId};

use super::{Outcome, report};
use crate::backend::Backend;
use crate::output::{ColorChoice, Output, style};

const UNCOMMITTED: &str = "not committed";
/// The widest column for date and author. A longer one shifts only its own lines.
const MAX_BYLINE_WIDTH: usize = 60;

#[derive(clap::Args)]
pub struct Arguments {
    /// The file
    path: PathBuf,
    /// Blame it as it is in this branch, tag or commit [default: the indexed working copy]
    #[arg(long, value_name = "REV", allow_hyphen_values = true)]
    rev: Option<String>,
    /// Only these lines: 7, 7,20 or 7, for the rest
    #[arg(short = 'L', long, value_name = "FIRST,LAST", value_parser = line_range)]
    lines: Option<RangeInclusive<usize>>,
    /// Print one JSON object for each line
    #[arg(long)]
    json: bool,
    /// When to use colour
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    color: ColorChoice,
}

fn line_range(typed: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = typed.split_once([',', '-', ':']).unwrap_or((typed, typed));
    match (first.parse(), if last.is_empty() { Ok(usize::MAX) } else { last.parse() }) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("give the first and the last line, counting from 1, as in 7,20"),
    }
}

/// A line of `--json`. One that is not committed has nothing from `commit` on.
#[derive(Serialize)]
struct Entry<'a> {
    project: &'a str,
    path: &'a str,
    line: usize,
    text: &'a str,
    commit: Option<ObjectId>,
    author: Option<&'a str>,
    email: Option<&'a str>,
    date: Option<String>,
    summary: Option<&'a str>,
    original_path: Option<&'a str>,
    original_line: Option<usize>,
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let viewpoint = backend.open(Some(&arguments.path), None)?;
    let files = match arguments.rev {
        Some(_) => viewpoint.resolve_in_history(&arguments.path)?,
        None => vec![viewpoint.resolve_file(&arguments.path)?.target],
    };
    let [file] = &files[..] else {
        bail!("{}: is a folder; name one file", arguments.path.display());
    };
    let lines = arguments.lines.clone();
    let request = BlameRequest { file: file.at(arguments.rev.as_deref()), lines };
    let blame = viewpoint.service.blame(&request)?;
    report(&viewpoint, &blame.caveats);

    let show = |path: &Vec<u8>| viewpoint.show_text(&file.project, path);
    let path = show(&file.path);
    let paths: Vec<_> = blame.paths.iter().map(|path| path.as_ref().map(show)).collect();
    let byline = |origin: &BlameOrigin| format!("{} {}", origin.author.day(), origin.author.name);
    let bylines: Vec<String> = blame.commits.iter().map(byline).collect();
    let width = bylines.iter().map(|line| line.chars().count()).max().unwrap_or(UNCOMMITTED.len());
    let width = width.min(MAX_BYLINE_WIDTH);
    let digits = blame.lines.last().map_or(0, |last| last.line.to_string().len());
    let mut output = Output::new(arguments.color);
    for BlameLine { line, text, commit, original_path, original_line, .. } in &blame.lines {
        let origin = commit.map(|commit| &blame.commits[commit]);
        if arguments.json {
            let author = origin.map(|origin| &origin.author);
            let entry = Entry {
                project: &file.project,
                path: &path,
                line: *line,
                text,
                commit: origin.map(|origin| origin.id),
                author: author.map(|author| &*author.name),
                email: author.map(|author| &*author.email),
                date: author.map(|author| author.date()),
                summary: origin.map(|origin| &*origin.summary),
                original_path: origin.and(paths[*original_path].as_deref()),
                original_line: origin.and(Some(*original_line)),
            };
            output.json(&entry);
        } else {
            let id = origin.map_or("00000000".into(), |origin| origin.id.short());
            let byline = commit.map_or(UNCOMMITTED, |commit| &bylines[commit]);
            output.styled(style::COMMIT, id);
            output.styled(style::DIM, format!(" {byline:width$} "));
            output.styled(style::NUMBER, format!("{line:>digits$} "));
            output.line(text);
        }
        if output.end_item().is_break() {
            break;
        }
    }
    output.finish()?;
    Ok(Outcome::found_if(!blame.lines.is_empty()))
}
