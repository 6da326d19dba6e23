//! `search`

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::ControlFlow;

use bstr::ByteSlice;
use srcdex_engine::{Index, Listing, Row, RowLimits, Sort, WordQuery};
use srcdex_query::{Clause, Field, Occur, Pattern, Query};

use super::Tool;
use crate::arguments::{OFFSET, Shape, parameter};
use crate::page::{MAX_ROW_BYTES, Page, pluralized, remark, row_text, truncated};
use crate::request::Request;
use crate::{Failure, Place, Result};

const MAX_LINES: usize = 100;
/// How many of a file's matching lines the best are chosen from.
const CONSIDERED_LINES: usize = 1000;
const SPELLINGS: usize = 5;

pub const SEARCH: Tool = Tool {
    name: "search",
    description: "Find the most relevant files, best first, with their best lines. Definitions \
        rank above uses, and source above tests. Words match whole tokens in any case, and a file \
        must have them all, on any lines. Syntax: \"a phrase\", wild*card, (a OR b), -without, \
        defs:NAME (definitions), refs:NAME (in code, not comments), text:\"p->len >= 0\" (exact, \
        also inside words), re:/regex/, in:comment|string|code, kind:function, lang:cpp, \
        file:*.td, path:WORD, hist:WORD (commit messages), project:NAME, rev:TAG. \
        Example: defs:*_ioctl kind:function -path:test",
    parameters: &[
        parameter("query", Shape::Required, "What to search for"),
        parameter("path", Shape::Text, "Only this file or folder"),
        parameter("lines", Shape::Number(0, MAX_LINES), "The most lines of each file: 4"),
        parameter("limit", Shape::Number(1, 200), "The most files: 15"),
        OFFSET,
    ],
    is_search: true,
    run,
};

const ADVICE: &str = "No file matches. Words match whole tokens, and a file must have them all: \
    use fewer, a wildcard as in *alloc*, or text:alloc to look inside words.\n";

fn run(request: &Request<'_>) -> Result<String> {
    let arguments = request.arguments;
    let text = request.arguments.required("query");
    let (mut query, fault) = srcdex_query::parse_or_literal(text).map_err(|error| {
        let pointer = error.pointer(text);
        Failure(format!("{error}\n{pointer}\nCorrect that, or use `grep` with fixed=true."))
    })?;
    let mut answer = String::new();
    answer.extend(fault.map(|fault| remark(format!("Searched as literal text, since: {fault}"))));
    let typed = query.clone();
    let places = arguments.text("path").map(|path| request.places(Some(path))).transpose()?;
    if let Some(places) = &places {
        let each = places.iter().map(within).collect::<Result<Vec<_>>>()?;
        query = list(Occur::Must, [query, list(Occur::Should, each)]);
    }
    let rows = arguments.number("lines").unwrap_or(4);
    let considered = if rows == 0 { 0 } else { CONSIDERED_LINES };
    let limits = RowLimits { rows: considered, row_bytes: MAX_ROW_BYTES };
    let search = request.index.search(&query)?.within(limits);
    answer.extend(search.notices().iter().map(remark));

    let mut page = Page::new(arguments, 15);
    let ranking = search.rank(Sort::Relevancy, page.offset + page.limit)?;
    if ranking.total == 0 {
        answer += ADVICE;
        answer.extend(spellings(request.index, &typed)?);
    } else {
        let files = ranking.files.get(page.offset..).unwrap_or_default();
        let gather = |batch: &mut Vec<_>, mut listing: Listing<'_>| {
            keep_best(&mut listing, rows);
            batch.push((describe(request, &listing), listing.has_more && rows > 0));
        };
        let mut has_more = false;
        page.skip_to_offset();
        search.list(files, true, gather, |batch| {
            has_more |= batch.iter().any(|(_, has_more)| *has_more);
            let has_room = batch.iter().all(|(file, _)| page.offer(&[], file));
            if has_room { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        answer += &page.finish("files", Some(ranking.total));
        if has_more {
            answer += &remark(
                "For a file's other lines, give its `path` and raise `lines`, or `grep` it.",
            );
        }
    }
    Ok(answer + &request.gaps(&search.gaps()?))
}

/// A file's first lines are mostly its licence. The best have most words of the query, or define one.
fn keep_best(listing: &mut Listing<'_>, count: usize) {
    let words = |row: &Row| {
        let marked = row.marks.iter().map(|mark| &row.text[mark.clone()]);
        let words = marked.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect::<HashSet<_>>().len()
    };
    let defines = |row: &Row| row.tag.as_ref().is_some_and(|tag| !tag.kind.is_local());
    listing.has_more |= listing.rows.len() > count;
    listing.rows.sort_by_cached_key(|row| Reverse((words(row), defines(row))));
    listing.rows.truncate(count);
    listing.rows.sort_by_key(|row| row.line);
}

/// A remark with the words that are spelled nearly like a query of one word.
fn spellings(index: &Index, query: &Query) -> Result<Option<String>> {
    let Query::Match {
        field: field @ (Field::Full | Field::Defs | Field::Refs),
        pattern: Pattern::Term(term),
    } = query
    else {
        return Ok(None);
    };
    let near = index.near_words(term, WordQuery { field, files: None, limit: SPELLINGS })?.words;
    let near: Vec<_> = near.into_iter().map(|(word, _)| word).filter(|own| own != term).collect();
    Ok((!near.is_empty()).then(|| remark(format!("Spelled nearly alike: {}", near.join(", ")))))
}

fn list(occur: Occur, queries: impl IntoIterator<Item = Query>) -> Query {
    Query::List(queries.into_iter().map(|query| Clause { occur, query }).collect())
}

/// The query for all that is in a place.
fn within((project, path): &Place<'_>) -> Result<Query> {
    let literal = |text: &str| globset::escape(text).replace('\\', r"\\");
    let end = if path.is_empty() || project.find(path)?.is_some() { "" } else { "/" };
    let file = Query::File(format!("/{}{end}", literal(&path.to_str_lossy())));
    Ok(list(Occur::Must, [Query::Project(literal(project.name())), file]))
}

fn describe(request: &Request<'_>, listing: &Listing<'_>) -> String {
    let mut text = request.show(listing.file);
    if let [.., latest] = listing.revisions[..] {
        text += &match listing.revisions.len() {
            1 => format!("  [rev {latest}]"),
            count => format!("  [rev {latest}, and {} more]", count - 1),
        };
    }
    for row in &listing.rows {
        text += &format!("\n  {}: {}", row.line, row_text(row).trim_start());
        match (&row.tag, &row.scope) {
            (Some(tag), _) => text += &format!("  [{tag}]"),
            (None, Some(scope)) => text += &format!("  [in {scope}]"),
            (None, None) => {}
        }
    }
    if listing.has_more && !listing.rows.is_empty() {
        text += "\n  [more lines]";
    }
    for row in &listing.commits.rows {
        text += &format!(
            "\n  commit {}: {}",
            row.commit.id.short(),
            truncated(&row.text, MAX_ROW_BYTES)
        );
    }
    if let left @ 1.. = listing.commits.total - listing.commits.rows.len() {
        text += &format!("\n  [{}: use `log`]", pluralized(left, "more commit"));
    }
    text
}
