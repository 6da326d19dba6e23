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

const NO_MATCH: &str = "No file matches. Words match whole tokens, and a file must have them all: \
    use fewer, a wildcard as in *alloc*, or text:alloc to look inside words.\n";
const MORE_LINES: &str =
    "For a file's other lines, give its `path` and raise `lines`, or `grep` it.";

/// Find the most relevant files, best first, with their best lines. Definitions rank above uses,
/// and source above tests. Words match whole tokens in any case, and a file must have them all, on
/// any lines. Syntax: "a phrase", wild*card, (a OR b), -without, defs:NAME (definitions), refs:NAME
/// (in code, not comments), text:"p->len >= 0" (exact, also inside words), re:/regex/,
/// in:comment|string|code, kind:function, lang:cpp, file:*.td, path:WORD, hist:WORD (commit
/// messages), project:NAME, rev:TAG. Example: defs:*_ioctl kind:function -path:test
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    /// What to search for
    query: String,
    /// Only this file or folder
    path: Option<String>,
    /// The most lines of each file: 4
    #[schemars(range(max = 100))]
    lines: Option<usize>,
    /// The most files: 15
    #[schemars(range(min = 1, max = 200))]
    limit: Option<usize>,
    /// For the next page, as a cut answer gives it
    offset: Option<usize>,
}

impl Tool for Search {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        let context = Context::new(service, current, None)?;
        let mut page = Page::new(self.offset, self.limit.unwrap_or(15));
        let request = SearchRequest {
            scope: context.scope(self.path.as_deref())?,
            start: page.offset,
            limit: page.limit,
            row_limits: RowLimits { rows: self.lines.unwrap_or(4), row_bytes: MAX_ROW_BYTES },
            best_rows: true,
            suggest: true,
            ..SearchRequest::new(QueryText::Text(self.query.clone()))
        };
        let (files, summary) = collect(|sink| service.search(&request, sink))?;
        page.skip_to_offset();
        for file in &files {
            page.offer(&[], &format_file(&context, file));
        }
        let mut answer = page.finish("files", Some(summary.total), NO_MATCH);
        if files.iter().any(has_more_lines) {
            answer += &remark(MORE_LINES);
        }
        let words: Vec<_> = summary.suggestions.iter().map(|spelling| &*spelling.word).collect();
        if !words.is_empty() {
            answer += &remark(format!("Spelled nearly alike: {}", words.join(", ")));
        }
        Ok(context.with_caveats(&answer, &summary.caveats))
    }
}

fn has_more_lines(file: &FileMatch) -> bool {
    file.has_more && !file.rows.is_empty()
}

fn format_file(context: &Context<'_>, file: &FileMatch) -> String {
    let mut text = context.show(&file.file);
    match &file.revisions[..] {
        [] => {}
        [only] => text += &format!("  [rev {only}]"),
        [older @ .., newest] => text += &format!("  [rev {newest}, and {} more]", older.len()),
    }
    for row in &file.rows {
        text += &format!("\n  {}: {}", row.line, row.with_ellipses().trim_start());
        match (&row.tag, &row.scope) {
            (Some(tag), _) => text += &format!("  [{tag}]"),
            (None, Some(scope)) => text += &format!("  [in {scope}]"),
            (None, None) => {}
        }
    }
    if has_more_lines(file) {
        text += "\n  [more lines]";
    }
    for CommitRow { commit, text: line, .. } in &file.commits.rows {
        text += &format!("\n  commit {}: {}", commit.id.short(), truncated(line, MAX_ROW_BYTES));
    }
    if let omitted @ 1.. = file.commits.total - file.commits.rows.len() {
        text += &format!("\n  [{}: use `log`]", pluralized(omitted, "more commit"));
    }
    text
}
