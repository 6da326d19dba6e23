//! `srcdex search`

use std::num::NonZero;

use anyhow::Result;
use bstr::ByteSlice;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use srcdex_api::Row;
use srcdex_api::history::ObjectId;
use srcdex_api::search::{
    CommitRow, Detail, FileMatch, MatchingCommits, QueryText, Reading, SearchRequest, Sort,
    Switches,
};
use srcdex_paths::Viewpoint;

use super::lines::push_row;
use super::{Outcome, explain, report};
use crate::backend::Backend;
use crate::output::{ColorChoice, Output, counted, eprint_line, style, warn};

/// Of more revisions than this, a terminal shows only the first and the last.
const MAX_LISTED_REVISIONS: usize = 6;
const EXAMPLES: &str = r#"Examples:
  srcdex search 'defs:parse_args kind:function'    where a function is defined
  srcdex search 'refs:buffer -path:test'           uses of a name in code
  srcdex search '"out of memory" in:string'        a phrase
  srcdex search 'if (p->len >= 0) lang:c'          pasted code
  srcdex search '/PM_(RESUME|SUSPEND)/ file:*.h'   a regex
  srcdex search 'about:"where are retries handled"'
  srcdex search 'printed:"eth0: link is down, error -5"'

Fields: full, defs, refs, path, hist, type, text, re, about, printed, case, in, kind, lang, file, project, rev."#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The query; several arguments are joined by spaces
    #[arg(required = true, allow_negative_numbers = true)]
    query: Vec<String>,
    #[command(flatten)]
    reading: ReadingChoice,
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

#[derive(clap::Args)]
pub struct ReadingChoice {
    /// Read the query in this way, whatever it looks like
    #[arg(long = "as", value_name = "READING", value_parser = reading_parser())]
    reading: Option<Reading>,
}

fn reading_parser() -> impl TypedValueParser<Value = Reading> {
    let names = PossibleValuesParser::new(Reading::ALL.map(Reading::name));
    names.map(|name| Reading::from_name(&name).unwrap_or_default())
}

impl ReadingChoice {
    pub fn query(&self, text: String) -> QueryText {
        QueryText::with_switches(text, Switches { reading: self.reading, ..Switches::default() })
    }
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

#[derive(Serialize)]
struct CommitHit<'a> {
    commit: ObjectId,
    author: &'a str,
    email: &'a str,
    date: String,
    /// How many of the file's commits match, listed or not.
    matching_commits: usize,
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let viewpoint = backend.open(None, None)?;
    let mut output = Output::new(arguments.color);
    let request = SearchRequest {
        sort: match arguments.sort {
            Order::Relevancy => Sort::Relevancy,
            Order::Lastmodtime => Sort::LastModTime,
            Order::Fullpath => Sort::FullPath,
        },
        limit: arguments.limit.map_or(usize::MAX, NonZero::get),
        detail: match arguments {
            Arguments { files_with_matches: true, .. } => Detail::Paths,
            Arguments { count: false, json, .. } if *json || output.is_terminal => {
                Detail::Annotated
            }
            _ => Detail::Rows,
        },
        explain: arguments.explain,
        // Programs get the rows in the order of their lines.
        best_rows: output.is_terminal && !arguments.json,
        diagnose: true,
        ..SearchRequest::new(arguments.reading.query(arguments.query.join(" ")))
    };

    let is_terminal = output.is_terminal;
    let summary = viewpoint.service.search(&request, &mut |file| {
        push_file(&mut output, &viewpoint, arguments, &file);
        output.end_item()
    });
    output.finish()?;
    let mut summary = summary?;
    let total = summary.total;
    let is_guessed = arguments.reading.reading.is_none() && summary.reading != Reading::Query;
    if let Some(remark) = summary.reading_remark().filter(|_| is_guessed || is_terminal) {
        let others = summary.other_readings.iter().map(|other| format!("--as {}", other.name()));
        let others = Vec::from_iter(others).join(" or ");
        warn(if others.is_empty() {
            remark
        } else {
            format!("{remark}; {others} reads it otherwise")
        });
    }
    summary.caveats.notices.drain(..).chain(summary.causes.drain(..)).for_each(warn);
    if request.limit < total {
        warn(format!("showing {} of {}", request.limit, counted(total, "file")));
    }
    report(&viewpoint, &summary.caveats);
    if arguments.explain {
        eprint_line(format!("query: {}", summary.query));
        explain(&summary.explanation, &format!("matched: {total} files"));
    }
    Ok(Outcome::found_if(total > 0))
}

fn push_file(
    output: &mut Output,
    viewpoint: &Viewpoint<'_>,
    arguments: &Arguments,
    file_match: &FileMatch,
) {
    let FileMatch { file, revisions, rows, commits, .. } = file_match;
    let mut path = viewpoint.show(file);
    if !arguments.json && !revisions.is_empty() && file_match.spans_revisions {
        path.push(b'@');
        path.extend(join_revisions(revisions, output.is_terminal).bytes());
    }
    let count = arguments.count.then_some(rows.len() + commits.total);
    let rows: &[Row] = if count.is_some() { &[] } else { rows };
    let commits = Some(commits).filter(|commits| count.is_none() && commits.total > 0);
    let is_bare = rows.is_empty() && commits.is_none();
    if arguments.json {
        let path = path.to_str_lossy();
        let hit =
            || Hit { project: &file.project, path: &path, count, revisions, ..Hit::default() };
        if is_bare {
            output.json(&hit());
        }
        for row in rows {
            let line = Some(row.line);
            let column = Some(row.column());
            let text = Some(&row.text[..]);
            let scope = row.scope.as_deref();
            let kind = row.tag.as_ref().map(|tag| tag.kind.name());
            output.json(&Hit { line, column, text, scope, kind, ..hit() });
        }
        for CommitRow { commit, text, .. } in commits.iter().flat_map(|commits| &commits.rows) {
            let commit = Some(CommitHit {
                commit: commit.id,
                author: &commit.author.name,
                email: &commit.author.email,
                date: commit.author.date(),
                matching_commits: file_match.commits.total,
            });
            output.json(&Hit { text: Some(text), commit, ..hit() });
        }
    } else if is_bare || output.is_terminal {
        output.styled(style::PATH, &path);
        output.line(count.map(|count| format!(":{count}")).unwrap_or_default());
        rows.iter().for_each(|row| push_row(output, row, true));
        commits.inspect(|commits| push_commit_rows(output, None, commits));
        output.raw(if is_bare { "" } else { "\n" });
    } else {
        for row in rows {
            output.styled(style::PATH, &path);
            output.raw(":");
            output.number(row.line);
            output.raw(":");
            output.marked(row.text.as_bytes(), 0..row.text.len(), &row.marks);
            output.raw("\n");
        }
        commits.inspect(|commits| push_commit_rows(output, Some(&path), commits));
    }
}

/// Appends a file's matching commits: as `path:commit:text`, or under a heading.
fn push_commit_rows(output: &mut Output, path: Option<&[u8]>, commits: &MatchingCommits) {
    let start = |output: &mut Output, id: &str| {
        if let Some(path) = path {
            output.styled(style::PATH, path);
            output.raw(":");
        }
        output.styled(style::COMMIT, id);
        output.raw(if path.is_some() { ":" } else { " " });
    };
    for CommitRow { commit, text, marks } in &commits.rows {
        start(output, &commit.id.short());
        output.marked(text.as_bytes(), 0..text.len(), marks);
        output.styled(style::DIM, format!("  {}, {}", commit.author.name, commit.author.day()));
        output.raw("\n");
    }
    if let more @ 1.. = commits.total - commits.rows.len() {
        start(output, "...");
        output.styled(style::DIM, counted(more, "more commit"));
        output.raw("\n");
    }
}

fn join_revisions(names: &[String], is_terminal: bool) -> String {
    match names {
        [first, between @ .., last] if is_terminal && names.len() > MAX_LISTED_REVISIONS => {
            format!("{first},{last} and {} more", between.len())
        }
        _ => names.join(","),
    }
}
