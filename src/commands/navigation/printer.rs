//! The lines that navigation prints: `path:line:text`, with more on a terminal, or JSON.

use std::io::{self, BufRead};

use anyhow::Result;

use serde::Serialize;
use srcdex_api::navigation::{Location, Symbol};
use srcdex_api::{Caveats, Service};
use srcdex_paths::Viewpoint;
use srcdex_syntax::Kind;

use crate::commands::{Outcome, report};
use crate::output::{Output, Painter, Style, push_json, warn};

/// What a line says beside its place.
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
    /// From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<usize>,
}

impl<'a> Details<'a> {
    pub fn of(symbol: &'a Symbol) -> Details<'a> {
        let kind = Some(Kind::name(symbol.kind));
        let container = symbol.container.as_deref();
        Details { kind, name: Some(&symbol.name), container, ..Details::default() }
    }
}

/// A line of `--json`.
#[derive(Serialize)]
struct Line<'a> {
    project: &'a str,
    path: &'a str,
    line: usize,
    column: usize,
    text: &'a str,
    scope: Option<&'a str>,
    #[serde(flatten)]
    details: &'a Details<'a>,
}

pub struct Printer<'a> {
    viewpoint: Viewpoint<'a>,
    painter: Painter,
    is_json: bool,
    is_grouped: bool,
    output: Output,
    has_printed: bool,
    notices: Vec<String>,
}

impl<'a> Printer<'a> {
    pub fn new(viewpoint: Viewpoint<'a>, painter: Painter, is_json: bool, groups: bool) -> Self {
        Printer {
            viewpoint,
            painter,
            is_json,
            is_grouped: (groups || painter.is_terminal) && !is_json,
            output: Output::new(),
            has_printed: false,
            notices: Vec::new(),
        }
    }

    pub fn service(&self) -> &'a dyn Service {
        self.viewpoint.service()
    }

    /// Whether lines have headings and asides.
    pub fn is_grouped(&self) -> bool {
        self.is_grouped
    }

    /// Says `message` on standard error, after all the lines.
    pub fn warn(&mut self, message: String) {
        self.notices.push(message);
    }

    pub fn heading(&mut self, text: &str) {
        if self.is_grouped {
            let mut out = Vec::from_iter(self.has_printed.then_some(b'\n'));
            self.painter.styled(&mut out, Style::Aside, text.as_bytes());
            out.push(b'\n');
            self.print(&out);
        }
    }

    fn print(&mut self, bytes: &[u8]) {
        self.has_printed = true;
        // The output remembers its error until `finish`.
        let _ = self.output.write(bytes);
    }

    /// Prints lines that [`Printer::render`] made earlier.
    pub fn replay(&mut self, mut lines: impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        while lines.read_until(b'\n', &mut line)? > 0 {
            self.print(&line);
            line.clear();
        }
        Ok(())
    }

    /// `aside` follows the text where lines are grouped.
    pub fn line(&mut self, location: &Location, details: &Details<'_>, aside: &str) {
        let mut out = Vec::new();
        self.render(&mut out, location, details, aside);
        self.print(&out);
    }

    /// Appends what [`Printer::line`] would print.
    pub fn render(
        &self,
        out: &mut Vec<u8>,
        location: &Location,
        details: &Details<'_>,
        aside: &str,
    ) {
        let Location { position, text, mark, scope, .. } = location;
        let path = self.viewpoint.show(&position.file);
        let painter = self.painter;
        if self.is_json {
            let project = &position.file.project;
            let path = &String::from_utf8_lossy(&path);
            let scope = scope.as_deref();
            return push_json(
                out,
                &Line {
                    project,
                    path,
                    line: position.line,
                    column: position.column,
                    text,
                    scope,
                    details,
                },
            );
        }
        let mut shown = 0..text.len();
        if self.is_grouped {
            out.extend(b"  ".repeat(details.depth.unwrap_or(1) - 1));
            shown.start = (text.len() - text.trim_ascii_start().len()).min(mark.start);
        }
        painter.styled(out, Style::Path, &path);
        out.push(b':');
        painter.number(out, position.line);
        out.extend(if self.is_grouped { &b": "[..] } else { b":" });
        painter.marked(out, text.as_bytes(), shown, std::slice::from_ref(mark));
        if self.is_grouped && !aside.is_empty() {
            painter.styled(out, Style::Aside, format!("  {aside}").as_bytes());
        }
        out.push(b'\n');
    }

    pub fn symbol(&mut self, symbol: &Symbol, details: &Details<'_>) {
        let container =
            symbol.container.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        self.line(&symbol.location, details, &format!("{}{container}", symbol.kind.name()));
    }

    pub fn finish(self, has_found: bool, caveats: &Caveats) -> Result<Outcome> {
        self.output.finish(b"")?;
        self.notices.iter().for_each(warn);
        report(&self.viewpoint, caveats);
        Ok(Outcome::found_if(has_found))
    }
}
