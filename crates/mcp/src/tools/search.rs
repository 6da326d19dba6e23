//! `search`

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use srcdex_api::search::{CommitRow, FileMatch, QueryText, SearchRequest};
use srcdex_api::{RowLimits, Service, collect};

use super::Tool;
use crate::Result;
use crate::context::Context;
use crate::page::{MAX_ROW_BYTES, Page, pluralized, remark, truncated};

const DEFAULT_FILES: usize = 12;
const DEFAULT_LINES: usize = 4;
/// The answer to a question is nearly always in its first files, if it is there at all.
const DEFAULT_FILES_ABOUT: usize = 5;
const DEFAULT_LINES_ABOUT: usize = 3;

/// Find the best files, with their best lines. If you know no name, ask in plain words: about:"where
/// are retries handled". Also takes pasted code, /regex/, and words that a file must all have, with
/// "a phrase", wild*, a OR b, -without, defs:NAME, refs:NAME, hist:WORD, printed:"a log line".
/// Filters: lang:c file:*.h -path:test in:comment kind:function case:yes project:NAME rev:TAG
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    query: String,
    /// Only this file or folder
    path: Option<String>,
    /// For each file
    #[schemars(range(max = 100))]
    lines: Option<usize>,
    #[schemars(range(min = 1, max = 200))]
    limit: Option<usize>,
    offset: Option<usize>,
}

impl Tool for Search {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        let context = Context::new(service, current, None)?;
        let mut page = Page::new(self.offset, self.limit.unwrap_or(DEFAULT_FILES));
        let request = SearchRequest {
            scope: context.scope(self.path.as_deref())?,
            start: page.offset,
            limit: page.limit,
            row_limits: RowLimits {
                rows: self.lines.unwrap_or(DEFAULT_LINES),
                row_bytes: MAX_ROW_BYTES,
            },
            best_rows: true,
            suggest: true,
            diagnose: true,
            ..SearchRequest::new(QueryText::Text(self.query.clone()))
        };
        let (mut files, summary) = collect(|sink| service.search(&request, sink))?;
        if summary.is_about {
            page.limit = self.limit.unwrap_or(DEFAULT_FILES_ABOUT);
            files
                .iter_mut()
                .for_each(|file| file.rows.truncate(self.lines.unwrap_or(DEFAULT_LINES_ABOUT)));
        }
        page.skip_to_offset();
        for file in &files {
            page.offer(&[], &format_file(&context, file, summary.is_about));
        }
        let mut answer = summary.reading_remark().map(remark).unwrap_or_default();
        answer += &page.finish("files", Some(summary.total), "No file matches.\n");
        answer.extend(summary.causes.iter().map(remark));
        let words: Vec<_> = summary.suggestions.iter().map(|spelling| &*spelling.word).collect();
        if !words.is_empty() {
            answer += &remark(format!("Spelled nearly alike: {}", words.join(", ")));
        }
        Ok(context.with_caveats(&answer, &summary.caveats))
    }
}

fn format_file(context: &Context<'_>, file: &FileMatch, is_about: bool) -> String {
    let mut text = context.show(&file.file);
    match &file.revisions[..] {
        [] => {}
        [only] => text += &format!("  [rev {only}]"),
        [older @ .., newest] => text += &format!("  [rev {newest}, and {} more]", older.len()),
    }
    if file.has_more && !file.rows.is_empty() && !is_about {
        text += "  [more lines]";
    }
    // A function is named once, and not again for the lines that follow in it.
    let mut named_line = None;
    for row in &file.rows {
        text += &format!("\n  {}: {}", row.line, row.with_ellipses().trim_start());
        match (&row.tag, &row.scope) {
            (Some(tag), _) => text += &format!("  [{tag}]"),
            (None, Some(scope)) if named_line != Some(row.scope_line) => {
                text += &format!("  [in {scope}]")
            }
            (None, _) => {}
        }
        named_line =
            row.scope.as_ref().map(|_| row.scope_line).or(row.tag.as_ref().map(|_| row.line));
    }
    for CommitRow { commit, text: line, .. } in &file.commits.rows {
        text += &format!("\n  commit {}: {}", commit.id.short(), truncated(line, MAX_ROW_BYTES));
    }
    if let omitted @ 1.. = file.commits.total - file.commits.rows.len() {
        text += &format!("\n  [{}: use `log`]", pluralized(omitted, "more commit"));
    }
    text
}
