//! `srcdex search`

use std::num::NonZero;

use anyhow::Result;
use bstr::ByteSlice;
use serde::Serialize;
use srcdex_api::Row;
use srcdex_api::search::{Detail, FileMatch, QueryText, SearchRequest, Sort};
use srcdex_paths::Viewpoint;

use super::history::{CommitHit, push_commit_rows};
use super::lines::push_row;
use super::revisions::abridged;
use super::{Outcome, explain, report};
use crate::backend::Backend;
use crate::output::{ColorChoice, Output, Painter, Style, counted, eprint_line, push_json, warn};

const EXAMPLES: &str = r#"Examples:
  srcdex search 'defs:parse_args kind:function'    where a function is defined
  srcdex search 'refs:buffer -path:test'           uses of a name in code
  srcdex search '"out of memory" in:string'        a phrase
  srcdex search 'text:"p->len >= 0" lang:c'        exact text
  srcdex search 're:/PM_(RESUME|SUSPEND)/ file:*.h'

Fields: full, defs, refs, path, hist, type, text, re, case, in, kind, lang, file, project, rev."#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The query; several arguments are joined by spaces
    #[arg(required = true, allow_negative_numbers = true)]
    query: Vec<String>,
    /// Print only the paths of the files that match
    #[arg(short = 'l', long, conflicts_with = "count")]
    files_with_matches: bool,
    /// Print the number of matching lines for each file
    #[arg(short, long)]
    count: bool,
    /// Print one JSON object for each line
    #[arg(long)]
    json: bool,
    /// Show at most this many files
    #[arg(long, value_name = "FILES")]
    limit: Option<NonZero<usize>>,
    /// The order of the files
    #[arg(long, value_enum, default_value_t)]
    sort: Order,
    /// Tell, on standard error, how the query was read and what answering it took
    #[arg(long)]
    explain: bool,
    /// When to use colour
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    color: ColorChoice,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Order {
    /// Definitions first, and source before tests, generated and vendored files
    #[default]
    #[value(alias = "relevance")]
    Relevancy,
    /// The newest first
    #[value(alias = "modified")]
    Lastmodtime,
    /// By path
    #[value(alias = "path")]
    Fullpath,
}

/// A line of `--json`.
#[derive(Default, Serialize)]
struct Hit<'a> {
    project: &'a str,
    path: &'a str,
    line: Option<usize>,
    column: Option<usize>,
    text: Option<&'a str>,
    scope: Option<&'a str>,
    kind: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<usize>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    revisions: &'a [String],
    #[serde(flatten)]
    commit: Option<CommitHit<'a>>,
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let viewpoint = backend.open(None, None)?;
    let painter = Painter::new(arguments.color);
    let request = SearchRequest {
        sort: match arguments.sort {
            Order::Relevancy => Sort::Relevancy,
            Order::Lastmodtime => Sort::LastModTime,
            Order::Fullpath => Sort::FullPath,
        },
        limit: arguments.limit.map_or(usize::MAX, NonZero::get),
        detail: match arguments {
            Arguments { files_with_matches: true, .. } => Detail::Paths,
            Arguments { count: false, json, .. } if *json || painter.is_terminal => {
                Detail::Annotated
            }
            _ => Detail::Rows,
        },
        explain: arguments.explain,
        ..SearchRequest::new(QueryText::Text(arguments.query.join(" ")))
    };
    let printer = Printer { arguments, viewpoint: &viewpoint, painter };
    let mut output = Output::new();
    let mut out = Vec::new();
    let summary = viewpoint.service().search(&request, &mut |file| {
        out.clear();
        printer.push(&mut out, &file);
        output.write(&out)
    });
    output.finish(b"")?;
    let mut summary = summary?;
    let total = summary.total;
    summary.caveats.notices.drain(..).for_each(warn);
    if request.limit < total {
        warn(format_args!("showing {} of {}", request.limit, counted(total, "file")));
    }
    report(&viewpoint, &summary.caveats);
    if arguments.explain {
        eprint_line(format_args!("query: {}", summary.query));
        explain(&summary.explanation, format_args!("matched: {total} files"));
    }
    Ok(Outcome::found_if(total > 0))
}

struct Printer<'a> {
    arguments: &'a Arguments,
    viewpoint: &'a Viewpoint<'a>,
    painter: Painter,
}

impl Printer<'_> {
    fn push(&self, out: &mut Vec<u8>, file_match: &FileMatch) {
        let FileMatch { file, revisions, rows, commits, .. } = file_match;
        let path = self.viewpoint.show(file);
        let painter = self.painter;
        let path = match (self.arguments.json, painter.is_terminal) {
            (true, _) => path,
            _ if revisions.is_empty() || !file_match.spans_revisions => path,
            (_, true) => [path, format!("@{}", abridged(revisions)).into()].concat(),
            (_, false) => [path, format!("@{}", revisions.join(",")).into()].concat(),
        };
        let count = self.arguments.count.then_some(rows.len() + commits.total);
        let rows: &[Row] = if count.is_some() { &[] } else { rows };
        let commits = Some(commits).filter(|commits| count.is_none() && commits.total > 0);
        let is_bare = rows.is_empty() && commits.is_none();
        if self.arguments.json {
            let path = path.to_str_lossy();
            let hit =
                || Hit { project: &file.project, path: &path, count, revisions, ..Hit::default() };
            if is_bare {
                push_json(out, &hit());
            }
            for row in rows {
                let line = Some(row.line);
                let column = Some(row.column());
                let text = Some(&row.text[..]);
                let scope = row.scope.as_deref();
                let kind = row.tag.as_ref().map(|tag| tag.kind.name());
                push_json(out, &Hit { line, column, text, scope, kind, ..hit() });
            }
            for (text, commit) in commits.into_iter().flat_map(CommitHit::all) {
                push_json(out, &Hit { text: Some(text), commit: Some(commit), ..hit() });
            }
        } else if is_bare || painter.is_terminal {
            painter.styled(out, Style::Path, &path);
            out.extend(count.map(|count| format!(":{count}")).unwrap_or_default().bytes());
            out.push(b'\n');
            rows.iter().for_each(|row| push_row(out, painter, row, true));
            commits.inspect(|commits| push_commit_rows(out, painter, None, commits));
            out.extend((!is_bare).then_some(b'\n'));
        } else {
            for row in rows {
                painter.styled(out, Style::Path, &path);
                out.push(b':');
                painter.number(out, row.line);
                out.push(b':');
                painter.marked(out, row.text.as_bytes(), 0..row.text.len(), &row.marks);
                out.push(b'\n');
            }
            commits.inspect(|commits| push_commit_rows(out, painter, Some(&path), commits));
        }
    }
}
