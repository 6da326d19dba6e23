//! A file's matching lines, as the results and `/more` list them.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use srcdex_api::files::{ReadRequest, Window};
use srcdex_api::search::{CommitRow, MatchingCommits};
use srcdex_api::{Excerpt, Row, Service};

use super::html::Markup;
use super::place::PageTarget;
use super::units::LocalTime;
use crate::{Params, Result};

/// The most lines that may be asked for on each side of a match.
pub const MAX_CONTEXT: usize = 20;
/// Rows that are nearer than this many lines are read in one go.
const MAX_RUN_GAP: usize = 200;
/// The most characters of a line of context.
const MAX_CONTEXT_CHARS: usize = 160;

/// The lines around some rows, by their numbers.
pub type Context = BTreeMap<usize, String>;

/// How many lines of context were asked for.
pub fn context_lines(params: &Params) -> Result<usize> {
    Ok(params.number("context", 0..=MAX_CONTEXT)?.unwrap_or(0))
}

pub fn context(
    service: &dyn Service,
    place: &PageTarget,
    rows: &[Row],
    around: usize,
) -> Result<Context> {
    let mut context = Context::new();
    if around == 0 {
        return Ok(context);
    }
    let mut rows: Vec<&Row> = rows.iter().collect();
    rows.sort_by_key(|row| row.line);
    for run in rows.chunk_by(|a, b| b.line - a.line < MAX_RUN_GAP) {
        let lines = run[0].line.saturating_sub(around)..run[run.len() - 1].line + around + 1;
        let text = service.read(&ReadRequest { file: place.file(), window: Window::of(lines) })?;
        let Some(view) = text.view else { break };
        for line in &view.lines {
            let next = run.get(run.partition_point(|row| row.line + around < line.number));
            if next.is_some_and(|row| row.line <= line.number + around) {
                let mut characters = view.text[line.text.clone()].chars();
                let mut text: String = characters.by_ref().take(MAX_CONTEXT_CHARS).collect();
                text.extend(characters.next().map(|_| '…'));
                context.insert(line.number, text);
            }
        }
    }
    context.retain(|line, _| rows.binary_search_by_key(line, |row| row.line).is_err());
    Ok(context)
}

/// Writes the links to a file's lines.
pub struct LineLinks {
    start: Markup,
    is_paged: bool,
}

impl LineLinks {
    pub fn new(place: &PageTarget, is_paged: bool) -> LineLinks {
        let mut start = Markup::default();
        start.raw(" href=\"").text(&place.link("xref"));
        if is_paged {
            // The server does not see a fragment, and must choose the part that has the line.
            start.raw(if place.revision.is_some() { "&amp;fi=" } else { "?fi=" });
        }
        LineLinks { start, is_paged }
    }

    /// Completes a link whose tag is open.
    fn push<'m>(&self, out: &'m mut Markup, line: usize) -> &'m mut Markup {
        out.append(&self.start);
        if self.is_paged {
            out.number(line);
        }
        out.raw("#").number(line).raw("\">")
    }
}

/// Without context, the rows keep their order, and its text is what `srcdex lines` prints.
pub fn listing(links: &LineLinks, rows: &[Row], context: &Context) -> Markup {
    let mut out = Markup::default();
    let mut lines: Vec<usize> =
        rows.iter().map(|row| row.line).chain(context.keys().copied()).collect();
    let mut rows: Vec<&Row> = rows.iter().collect();
    if !context.is_empty() {
        lines.sort_unstable();
        rows.sort_by_key(|row| row.line);
    }
    let mut rows = rows.into_iter().peekable();
    let mut previous = None;
    for line in lines {
        let is_apart =
            previous.replace(line).is_some_and(|last| last + 1 < line) && !context.is_empty();
        out.raw("<span class=\"row").raw(if is_apart { " apart" } else { "" });
        match rows.next_if(|row| row.line == line) {
            Some(row) => push_row(out.raw("\">"), links, row),
            None => {
                links.push(out.raw(" near\"><a"), line).raw("<span class=\"n\">");
                out.number(line).raw("</span> ").text(&context[&line]).raw("</a>");
            }
        }
        out.raw("</span><br/>");
    }
    out
}

fn push_row(out: &mut Markup, links: &LineLinks, row: &Row) {
    let Excerpt { text, marks, cut_before, cut_after } = row.excerpt();
    let ellipsis = |is_cut| if is_cut { "&hellip;" } else { "" };
    links.push(out.raw("<a class=\"s\""), row.line).raw("<span class=\"l\">");
    out.number(row.line).raw("</span> ").raw(ellipsis(cut_before)).marked(text, &marks, "b");
    out.raw(ellipsis(cut_after)).raw("</a>");
    if let Some(scope) = &row.scope {
        links.push(out.raw("  <a class=\"scope\""), row.scope_line);
        out.raw("in ").text(scope).raw("()</a>");
    }
    if let Some(tag) = &row.tag {
        out.raw("  <i>").text(&tag.to_string()).raw("</i>");
    }
}

/// A row for each commit that `hist:` matches.
pub fn push_commits(out: &mut Markup, place: &PageTarget, commits: &MatchingCommits) {
    for CommitRow { commit, text, marks } in &commits.rows {
        out.raw("<span class=\"row\"><a href=\"").text(&place.in_commit(commit.id).link("commit"));
        out.raw("\"><span class=\"commit\">").text(&commit.id.short()).raw("</span> ");
        out.marked(text, marks, "b").raw("</a>  <span class=\"scope\">").text(&commit.author.name);
        out.raw(", ").append(&LocalTime::of(&commit.author).day()).raw("</span></span><br/>");
    }
}
