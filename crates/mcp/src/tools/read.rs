//! `read`

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use srcdex_api::Service;
use srcdex_api::files::FileView;

use super::Tool;
use super::symbols::{find_definitions, undefined};
use crate::context::Context;
use crate::page::{PAGE_BYTES, pluralized, remark, truncated};
use crate::schema::MAX_NUMBER;
use crate::target::SymbolArguments;
use crate::{Failure, Result, fail};

/// The most lines of one answer.
const PAGE_LINES: usize = 400;
/// A longer line is cut.
pub const MAX_LINE_BYTES: usize = 1000;
/// How many other definitions of a name are mentioned.
const MAX_ALTERNATIVES: usize = 5;

const ONLY_GUESS: &str =
    "A guess: the only definition of that name, but nothing shows that it is meant.";
const BEST_GUESS: &str =
    "A guess: the likeliest of several definitions. For another, give its `path` and `line`.";

/// Read lines of `path`, or just the definition of `symbol`, wherever it is.
#[derive(Deserialize, JsonSchema)]
pub struct Read {
    path: Option<String>,
    #[serde(flatten)]
    range: LineRange,
    symbol: Option<String>,
    #[schemars(range(min = 1))]
    line: Option<usize>,
    rev: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct LineRange {
    #[schemars(range(min = 1))]
    start_line: Option<usize>,
    #[schemars(range(min = 1))]
    end_line: Option<usize>,
}

impl LineRange {
    /// The first and the last line that are asked for.
    pub fn bounds(&self, default_start: Option<usize>) -> Result<(usize, usize)> {
        let start = self.start_line.or(default_start).unwrap_or(1);
        let end = self.end_line.unwrap_or(MAX_NUMBER.max(start));
        if end < start {
            fail!("`end_line` is before `start_line`; it is the last line, not a count");
        }
        Ok((start, end))
    }
}

impl Tool for Read {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        match (&self.symbol, &self.path) {
            (Some(_), _) if self.range.start_line.or(self.range.end_line).is_some() => fail!(
                "give either `symbol`, or `path` with `start_line` and `end_line`, but not both"
            ),
            (Some(_), _) => self.read_symbol(&Context::new(service, current, self.rev.as_deref())?),
            (None, Some(path)) => self.read_range(&Context::new(service, current, None)?, path),
            _ => fail!("give the `path` of a file, or the `symbol` whose definition you want"),
        }
    }
}

impl Read {
    fn read_range(&self, context: &Context<'_>, path: &str) -> Result<String> {
        let typed = context.split_position(path);
        let (start, end) = self.range.bounds(self.line.or(typed.line))?;
        let file = context.file_at(typed.path, self.rev.as_deref())?;
        let path = context.viewpoint.show_text(&file.project, &file.path);
        let (view, caveats) = context.read(file, start, end.min(start + PAGE_LINES - 1))?;
        if view.lines.is_empty() && start > 1 {
            let message = format!("{path} has no line {start}; its last is {}\n", view.line_count);
            return Err(Failure(context.with_caveats(&message, &caveats)));
        }
        let heading = format!("{path}, {}\n", pluralized(view.line_count, "line"));
        Ok(context.with_caveats(&(heading + &listing(&path, &view, end)), &caveats))
    }

    fn read_symbol(&self, context: &Context<'_>) -> Result<String> {
        let symbol = self.symbol.clone();
        let path = self.path.clone();
        let arguments = SymbolArguments { symbol, path, line: self.line, ..Default::default() };
        let mut resolution = find_definitions(context, &arguments, 1)?;
        let Some((symbol, others)) = resolution.symbols.split_first() else {
            return Err(Failure(undefined(context, &resolution)));
        };
        let file = &symbol.location.position.file;
        let last = symbol.last_line.min(symbol.first_line + PAGE_LINES - 1);
        let (view, caveats) =
            context.read(file.at(self.rev.as_deref()), symbol.first_line, last)?;
        resolution.caveats.add_gaps(caveats.gaps);

        let mut answer = String::new();
        if !resolution.is_certain {
            answer += &remark(if others.is_empty() { ONLY_GUESS } else { BEST_GUESS });
            for other in others.iter().take(MAX_ALTERNATIVES) {
                answer += &remark(format!("Also: {}", context.symbol_heading(other)));
            }
            if others.len() > MAX_ALTERNATIVES {
                answer += &remark("There are more, which `definition` lists.");
            }
        }
        answer += &format!("{}\n", context.symbol_heading(symbol));
        // The comment above a definition is not among its lines.
        let documentation = resolution.descriptions.pop().and_then(|first| first.documentation);
        if let Some(text) = documentation.filter(|text| !is_shown(text, &view)) {
            answer += &remark(format!("Documented: {}", truncated(&text, 2 * MAX_LINE_BYTES)));
        }
        answer += &listing(&context.show(file), &view, symbol.last_line);
        Ok(context.with_caveats(&answer, &resolution.caveats))
    }
}

fn is_shown(documentation: &str, view: &FileView) -> bool {
    let first_line = documentation.lines().next().unwrap_or_default();
    view.lines.iter().any(|line| view.line_text(line).contains(first_line))
}

/// The lines of `view`, and how to get those after them up to `end`.
fn listing(path: &str, view: &FileView, end: usize) -> String {
    let mut text = String::new();
    let mut next = 1;
    for line in &view.lines {
        if text.len() > PAGE_BYTES {
            break;
        }
        text += &format!("{}\t{}\n", line.number, truncated(&view.line_text(line), MAX_LINE_BYTES));
        next = line.number + 1;
    }
    let end = end.min(view.line_count);
    if next <= end {
        let next_call = format!("path={path} start_line={next} end_line={end}");
        text += &remark(format!("Cut. For the rest, call `read` with {next_call}."));
    }
    text
}
