//! `srcdex blame`

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use serde::Serialize;
use srcdex_engine::history::{BlameLine, BlameOrigin, BlameQuery, ObjectId};

use super::Outcome;
use super::history::{date, day};
use crate::location::Location;
use crate::output::{ColorChoice, Output, Painter, Style, notice, push_json};
use crate::viewpoint::Viewpoint;

const UNCOMMITTED: &str = "not committed";
/// A longer date and name push their own lines aside, and not all the others.
const WIDEST_BYLINE: usize = 60;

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

pub fn run(location: &Location, arguments: &Arguments) -> Result<Outcome> {
    let index = location.open(Some(&arguments.path))?;
    let viewpoint = Viewpoint::new(index, &location.current);
    let places = match arguments.rev {
        Some(_) => viewpoint.resolve_past(&arguments.path)?,
        None => viewpoint.resolve(&arguments.path)?,
    };
    let (project, path) = match &places[..] {
        [(project, path)] if arguments.rev.is_some() || !project.has_folder(path)? => {
            (*project, path)
        }
        _ => bail!("{}: is a folder; name one file", arguments.path.display()),
    };
    let query = BlameQuery { revision: arguments.rev.as_deref(), lines: arguments.lines.clone() };
    let blame = index.blame(project, path, &query)?;
    blame.notices().iter().for_each(notice);

    let show = |path: &Vec<u8>| viewpoint.show(project, path).to_str_lossy().into_owned();
    let (path, paths): (_, Vec<_>) =
        (show(path), blame.paths.iter().map(|path| path.as_ref().map(show)).collect());
    let byline = |origin: &BlameOrigin| format!("{} {}", day(&origin.author), origin.author.name);
    let bylines: Vec<String> = blame.commits.iter().map(byline).collect();
    let width = bylines.iter().map(|own| own.chars().count()).max().unwrap_or(UNCOMMITTED.len());
    let width = width.min(WIDEST_BYLINE);
    let digits = blame.lines.last().map_or(0, |last| last.line.to_string().len());
    let painter = Painter::new(arguments.color);
    let mut output = Output::new();
    let mut out = Vec::new();
    for BlameLine { line, text, commit, original_path, original_line } in &blame.lines {
        let origin = commit.map(|commit| &blame.commits[commit]);
        out.clear();
        if arguments.json {
            let author = origin.map(|origin| &origin.author);
            let entry = Entry {
                project: project.name(),
                path: &path,
                line: *line,
                text,
                commit: origin.map(|origin| origin.id),
                author: author.map(|author| &*author.name),
                email: author.map(|author| &*author.email),
                date: author.map(date),
                summary: origin.map(|origin| &*origin.summary),
                original_path: origin.and(paths[*original_path].as_deref()),
                original_line: origin.and(Some(*original_line)),
            };
            push_json(&mut out, &entry);
        } else {
            let id = origin.map_or("00000000".into(), |origin| origin.id.short());
            let byline = commit.map_or(UNCOMMITTED, |commit| &bylines[commit]);
            painter.styled(&mut out, Style::Commit, id.as_bytes());
            painter.styled(&mut out, Style::Aside, format!(" {byline:width$} ").as_bytes());
            painter.styled(&mut out, Style::Number, format!("{line:>digits$} ").as_bytes());
            painter.text(&mut out, text.as_bytes());
            out.push(b'\n');
        }
        if output.write(&out).is_break() {
            break;
        }
    }
    output.finish(b"")?;
    Ok(Outcome::found_if(!blame.lines.is_empty()))
}
