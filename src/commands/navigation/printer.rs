//! The lines that navigation prints: `path:line:text`, with more on a terminal, or JSON.

use anyhow::Result;

use serde::Serialize;
use srcdex_api::Caveats;
use srcdex_api::navigation::{Location, Position, Symbol};
use srcdex_paths::Viewpoint;

use crate::commands::{Outcome, report};
use crate::output::{Output, style, warn};

/// The fields of a line other than its location.
#[derive(Clone, Default, Serialize)]
pub struct Details<'a> {
    pub kind: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certain: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub indirect: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'a str>,
    /// The number of a path of calls.
    #[serde(rename = "chain", skip_serializing_if = "Option::is_none")]
    pub path: Option<usize>,
    /// The line of a trace that a frame starts on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<&'a [String]>,
    /// From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<usize>,
}

impl<'a> Details<'a> {
    pub fn of(symbol: &'a Symbol) -> Details<'a> {
        let kind = Some(symbol.kind.name());
        let container = symbol.container.as_deref();
        Details { kind, name: Some(&symbol.name), container, ..Details::default() }
    }
}

/// A line of `--json`.
#[derive(Serialize)]
struct Line<'a> {
    project: &'a str,
    path: &'a str,
    line: &'a usize,
    column: &'a usize,
    text: &'a str,
    scope: &'a Option<String>,
    #[serde(flatten)]
    details: &'a Details<'a>,
}

pub struct Printer<'a> {
    pub viewpoint: Viewpoint<'a>,
    pub output: Output,
    /// Whether lines have headings and asides.
    pub is_grouped: bool,
    pub is_json: bool,
    has_printed: bool,
    warnings: Vec<String>,
}

impl<'a> Printer<'a> {
    pub fn new(viewpoint: Viewpoint<'a>, output: Output, is_json: bool, groups: bool) -> Self {
        let is_grouped = (groups || output.is_terminal) && !is_json;
        Printer { viewpoint, output, is_grouped, is_json, has_printed: false, warnings: Vec::new() }
    }

    /// Queues `message` for standard error, where it follows all the lines.
    pub fn warn(&mut self, message: String) {
        self.warnings.push(message);
    }

    pub fn heading(&mut self, text: &str) {
        if self.is_grouped {
            self.output.raw(if self.has_printed { "\n" } else { "" });
            self.output.styled(style::DIM, text);
            self.output.raw("\n");
            self.end_line();
        }
    }

    pub fn end_line(&mut self) {
        self.has_printed = true;
        // `finish` reports a failed write.
        let _ = self.output.end_item();
    }

    /// `aside` follows the text where lines are grouped.
    pub fn line(&mut self, location: &Location, details: &Details<'_>, aside: &str) {
        self.render(location, details, aside);
        self.end_line();
    }

    /// Like [`Printer::line`], but leaves the line in the output's buffer.
    pub fn render(&mut self, location: &Location, details: &Details<'_>, aside: &str) {
        let Location { position: Position { file, line, column }, text, mark, scope, .. } =
            location;
        let path = self.viewpoint.show(file);
        let output = &mut self.output;
        if self.is_json {
            let project = &file.project;
            let path = &String::from_utf8_lossy(&path);
            return output.json(&Line { project, path, line, column, text, scope, details });
        }
        let mut shown = 0..text.len();
        if self.is_grouped {
            output.raw("  ".repeat(details.depth.unwrap_or(1) - 1));
            shown.start = (text.len() - text.trim_ascii_start().len()).min(mark.start);
        }
        output.styled(style::PATH, path);
        output.raw(":");
        output.number(*line);
        output.raw(if self.is_grouped { ": " } else { ":" });
        output.marked(text.as_bytes(), shown, std::slice::from_ref(mark));
        if self.is_grouped && !aside.is_empty() {
            output.styled(style::DIM, format!("  {aside}"));
        }
        output.raw("\n");
    }

    pub fn symbol(&mut self, symbol: &Symbol, details: &Details<'_>) {
        let container =
            symbol.container.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        let name = if symbol.is_generated() { format!(" {}", symbol.name) } else { String::new() };
        let note = details.note.map(|note| format!(", {note}")).unwrap_or_default();
        self.line(
            &symbol.location,
            details,
            &format!("{}{name}{container}{note}", symbol.kind.name()),
        );
    }

    pub fn finish(self, has_found: bool, caveats: &Caveats) -> Result<Outcome> {
        self.output.finish()?;
        self.warnings.iter().for_each(warn);
        report(&self.viewpoint, caveats);
        Ok(Outcome::found_if(has_found))
    }
}
