//! `grep`

use std::ops::ControlFlow;
use std::path::Path;

use bstr::ByteSlice;
use schemars::JsonSchema;
use serde::Deserialize;
use srcdex_api::grep::{Case, GrepFile, GrepRequest};
use srcdex_api::{Row, Service};

use super::Tool;
use crate::Result;
use crate::context::Context;
use crate::page::{MAX_ROW_BYTES, Page, pluralized};

/// Find every line that matches a regex, as ripgrep does.
#[derive(Deserialize, JsonSchema)]
pub struct Grep {
    pattern: String,
    /// Only this file or folder
    path: Option<String>,
    /// As `*.{c,h}` or `!*.md`
    glob: Option<String>,
    #[serde(default)]
    fixed: bool,
    #[serde(default)]
    ignore_case: bool,
    #[serde(default)]
    word: bool,
    #[serde(default)]
    multiline: bool,
    #[schemars(range(max = 50))]
    context: Option<usize>,
    #[serde(default)]
    files_only: bool,
    rev: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
    offset: Option<usize>,
}

impl Tool for Grep {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        let context = Context::new(service, current, self.rev.as_deref())?;
        let mut page = Page::new(self.offset, self.limit.unwrap_or(100));
        let needed = page.needed();
        let scope = context.scope(self.path.as_deref())?;
        let summary =
            service.grep(&GrepRequest { scope, ..self.request(needed) }, &mut |file| {
                let path = context.show(&file.file);
                if self.files_only {
                    page.offer(&[], &format!("{path}: {}", pluralized(file.lines.len(), "line")));
                } else {
                    rows(&file).take(needed).for_each(|row| page.offer(&[&path], &row));
                }
                ControlFlow::Continue(())
            })?;
        let no_match = match self.ignore_case {
            true => "No line matches.\n",
            false => "No line matches. Case matters, unless ignore_case=true.\n",
        };
        let answer = page.finish(if self.files_only { "files" } else { "lines" }, None, no_match);
        Ok(context.with_caveats(&answer, &summary.caveats))
    }
}

impl Grep {
    /// Asks for at least `count` lines, or files.
    fn request(&self, count: usize) -> GrepRequest {
        let mut request =
            GrepRequest { patterns: vec![self.pattern.clone()], ..Default::default() };
        request.syntax.case = if self.ignore_case { Case::Insensitive } else { Case::Sensitive };
        request.syntax.fixed_strings = self.fixed;
        request.syntax.word = self.word;
        request.syntax.multiline = self.multiline;
        request.filter.globs.extend(self.glob.as_deref().map(unanchored));
        if self.files_only {
            request.max_files = Some(count);
        } else {
            request.max_lines = Some(count);
            request.options.max_count = Some(count);
            request.options.before = self.context.unwrap_or(0);
            request.options.after = self.context.unwrap_or(0);
            request.options.locate_matches = true;
        }
        request
    }
}

/// A glob of ripgrep's for the paths that end like `typed`, or lie in a folder that does.
fn unanchored(typed: &str) -> String {
    let (negation, glob) = typed.split_at(usize::from(typed.starts_with('!')));
    let below = if glob.ends_with('/') { "**" } else { "" };
    format!("{negation}**/{}{below}", glob.trim_start_matches("./").trim_start_matches('/'))
}

/// Each line that was found. A match that spans lines gives several.
fn rows(file: &GrepFile) -> impl Iterator<Item = String> {
    file.lines.iter().flat_map(|line| {
        let sign = if line.is_context { '-' } else { ':' };
        let matches = file.matches(line);
        let mut offset = 0;
        (line.number..).zip(file.text(line).lines_with_terminator()).map(move |(number, bytes)| {
            let first = matches.get(matches.partition_point(|range| range.end <= offset));
            let mark = first.map(|range| range.start.saturating_sub(offset)..range.end - offset);
            offset += bytes.len();
            let text = Row::snippet(bytes, mark.unwrap_or_default(), MAX_ROW_BYTES);
            format!("  {number}{sign} {text}")
        })
    })
}
