//! `log` and `blame`

use std::ops::ControlFlow;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use srcdex_api::history::{BlameRequest, LogEntry, LogRequest, ObjectId, Signature};
use srcdex_api::{Scope, Service};

use super::Tool;
use super::read::{LineRange, MAX_LINE_BYTES};
use crate::Result;
use crate::context::Context;
use crate::page::{MAX_ROW_BYTES, PAGE_BYTES, Page, indented, pluralized, remark, truncated};

const MAX_BLAME_LINES: usize = 200;
/// How much of one commit is shown.
const MAX_MESSAGE_BYTES: usize = 4000;
const MAX_CHANGED_FILES: usize = 40;

/// List commits, newest first. For one whole commit: rev=ID, details=true, limit=1.
#[derive(Deserialize, JsonSchema)]
pub struct Log {
    path: Option<String>,
    /// Regex for the message
    grep: Option<String>,
    /// Regex
    author: Option<String>,
    /// Text that it adds or removes
    changed: Option<String>,
    /// Of a file: 7-20, or a function's name
    lines: Option<String>,
    rev: Option<String>,
    #[serde(default)]
    details: bool,
    #[schemars(range(min = 1, max = 200))]
    limit: Option<usize>,
    offset: Option<usize>,
}

impl Tool for Log {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        let context = Context::new(service, current, None)?;
        let paths = match &self.path {
            Some(typed) => context.resolve_in_history(typed)?,
            None => context.viewpoint.all_projects(),
        };
        let spans_projects = paths.len() > 1;
        let mut page = Page::new(self.offset, self.limit.unwrap_or(20));
        let request = LogRequest {
            scope: Scope { paths, revision: self.rev.clone(), ..Scope::default() },
            grep: self.grep.clone(),
            author: self.author.clone(),
            changed: self.changed.clone().map(String::into_bytes),
            part: self.lines.as_deref().map(srcdex_api::history::FilePart::parse),
            files: self.details,
            limit: page.needed(),
            ..LogRequest::default()
        };
        let summary = service.log(&request, &mut |entry| {
            page.offer(&[], &self.format_entry(&context, &entry, spans_projects));
            ControlFlow::Continue(())
        })?;
        let if_empty = "No commit matches. Check the path, or use fewer filters.\n";
        let answer = page.finish("commits", None, if_empty);
        // The notices name the repositories that are left out, and so follow the list.
        Ok(answer + &context.with_caveats("", &summary.caveats))
    }
}

impl Log {
    fn format_entry(
        &self,
        context: &Context<'_>,
        entry: &LogEntry,
        spans_projects: bool,
    ) -> String {
        let LogEntry { project, repository, commit, tags, .. } = entry;
        let show = |path: &[u8]| context.viewpoint.show_text(project, path);
        let mut text = heading(commit.id, &commit.author, commit.summary());
        text.extend((!tags.is_empty()).then(|| format!("  [tag {}]", tags.join(" "))));
        if spans_projects || !repository.is_empty() {
            text += &format!("  [in {}]", show(repository));
        }
        if !self.details {
            return text;
        }
        let (_, body) = commit.message.trim().split_once('\n').unwrap_or_default();
        if !body.is_empty() {
            text += &format!("\n{}", indented("  | ", &truncated(body.trim(), MAX_MESSAGE_BYTES)));
        }
        for change in commit.changes.iter().take(MAX_CHANGED_FILES) {
            text += &format!("\n  {} {}", char::from(change.kind as u8), show(&change.path));
            text.extend(change.from.as_ref().map(|from| format!(" (from {})", show(from))));
        }
        if let omitted @ 1.. = commit.changes.len().saturating_sub(MAX_CHANGED_FILES) {
            text += &format!("\n  [and {}]", pluralized(omitted, "more file"));
        }
        text
    }
}

/// A commit on one line. The date is in the author's time zone.
fn heading(id: ObjectId, author: &Signature, summary: &str) -> String {
    format!(
        "{} {} {}: {}",
        id.short(),
        author.day(),
        author.name,
        truncated(summary, MAX_ROW_BYTES)
    )
}

/// Show the commit that each line of a file comes from.
#[derive(Deserialize, JsonSchema)]
pub struct Blame {
    path: String,
    #[serde(flatten)]
    range: LineRange,
    rev: Option<String>,
}

impl Tool for Blame {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        let context = Context::new(service, current, None)?;
        let typed = context.split_position(&self.path);
        let (start, end) = self.range.bounds(typed.line)?;
        let file = context.file_at(typed.path, self.rev.as_deref())?;
        // One more line than is shown tells whether the file goes on.
        let lines = Some(start..=end.min(start + MAX_BLAME_LINES));
        let blame = service.blame(&BlameRequest { file, lines })?;
        let mut answer = String::new();
        let mut previous_commit = None;
        for (shown, line) in blame.lines.iter().enumerate() {
            let number = line.line;
            if shown == MAX_BLAME_LINES || answer.len() > PAGE_BYTES {
                answer +=
                    &remark(format!("Cut. For more, repeat the call with start_line={number}."));
                break;
            }
            if previous_commit.replace(line.commit) != Some(line.commit) {
                answer += &match line.commit.map(|position| &blame.commits[position]) {
                    Some(commit) => heading(commit.id, &commit.author, &commit.summary) + "\n",
                    None => "not committed\n".to_owned(),
                };
            }
            answer += &format!("  {number}\t{}\n", truncated(&line.text, MAX_LINE_BYTES));
        }
        Ok(context.with_caveats(&answer, &blame.caveats))
    }
}
