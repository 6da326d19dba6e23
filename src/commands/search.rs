//! `srcdex search`

use std::num::NonZero;

use anyhow::Result;
use bstr::ByteSlice;
use serde::Serialize;
use srcdex_engine::{Found, Listing, Ranking, Row, Search, Sort};

use super::history::{CommitHit, push_commit_rows};
use super::lines::push_row;
use super::revisions::abridged;
use super::{Outcome, explain_work, parse_query, report_gaps};
use crate::location::Location;
use crate::output::{ColorChoice, Output, Painter, Style, counted, notice, push_json, remark};
use crate::viewpoint::Viewpoint;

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
    revisions: &'a [&'a str],
    #[serde(flatten)]
    commit: Option<CommitHit<'a>>,
}

pub fn run(location: &Location, arguments: &Arguments) -> Result<Outcome> {
    let query = parse_query(&arguments.query.join(" "))?;
    let index = location.open(None)?;
    let viewpoint = Viewpoint::new(index, &location.current);
    let search = index.search(&query)?;
    search.notices().iter().for_each(notice);
    let sort = match arguments.sort {
        Order::Relevancy => Sort::Relevancy,
        Order::Lastmodtime => Sort::LastModTime,
        Order::Fullpath => Sort::FullPath,
    };
    let Ranking { files, total } =
        search.rank(sort, arguments.limit.map_or(usize::MAX, NonZero::get))?;
    let painter = Painter::new(arguments.color);
    let spans_revisions = search.spans_revisions();
    print(
        &search,
        &files,
        &Printer { arguments, viewpoint: &viewpoint, painter, spans_revisions },
    )?;

    if files.len() < total {
        notice(format_args!("showing {} of {}", files.len(), counted(total, "file")));
    }
    report_gaps(&viewpoint, &search.gaps()?);
    if arguments.explain {
        remark(format_args!("query: {query}"));
        search
            .plan()
            .iter()
            .for_each(|(part, chunks)| remark(format_args!("plan: {part}: {chunks} chunks")));
        remark(format_args!("matched: {total} files"));
        explain_work(search.work());
    }
    Ok(Outcome::found_if(!files.is_empty()))
}

fn print(search: &Search<'_>, files: &[Found], printer: &Printer<'_>) -> Result<()> {
    let mut output = Output::new();
    let mut rest = Vec::new();
    if printer.arguments.files_with_matches {
        for &Found { file, score } in files {
            let file = search.file(file)?;
            let (rows, has_more, commits) = Default::default();
            let revisions = search.revisions_of(file)?;
            printer.push(&mut rest, &Listing { file, revisions, score, rows, has_more, commits });
        }
    } else {
        let annotate =
            !printer.arguments.count && (printer.arguments.json || printer.painter.is_terminal);
        let gather = |batch: &mut Vec<u8>, listing: Listing<'_>| printer.push(batch, &listing);
        search.list(files, annotate, gather, |batch| output.write(&batch))?;
    }
    output.finish(&rest)
}

struct Printer<'a> {
    arguments: &'a Arguments,
    viewpoint: &'a Viewpoint<'a>,
    painter: Painter,
    /// Whether paths need their revisions to tell them apart.
    spans_revisions: bool,
}

impl Printer<'_> {
    fn push(
        &self,
        out: &mut Vec<u8>,
        Listing { file, revisions, rows, commits, .. }: &Listing<'_>,
    ) {
        let path = self.viewpoint.show_file(*file);
        let painter = self.painter;
        let path = match (self.arguments.json, painter.is_terminal) {
            (true, _) => path,
            _ if revisions.is_empty() || !self.spans_revisions => path,
            (_, true) => [path, format!("@{}", abridged(revisions)).into()].concat(),
            (_, false) => [path, format!("@{}", revisions.join(",")).into()].concat(),
        };
        let count = self.arguments.count.then_some(rows.len() + commits.total);
        let rows: &[Row] = if count.is_some() { &[] } else { rows };
        let commits = Some(commits).filter(|commits| count.is_none() && commits.total > 0);
        let is_bare = rows.is_empty() && commits.is_none();
        if self.arguments.json {
            let path = path.to_str_lossy();
            let hit = || Hit {
                project: file.project.name(),
                path: &path,
                count,
                revisions,
                ..Hit::default()
            };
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
