//! Converting between byte offsets and the positions and symbols of the public interface.

use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_api::navigation::Location;
use srcdex_reader::{Error, Result};
use srcdex_syntax::Span;

use crate::cache::{FileCache, FileEntry};
use crate::languages::separator;
use crate::site::Site;
use crate::source::{Source, Width};
use crate::{Position, ProjectPath, Symbol};

/// How much of a long line is kept on either side of a name.
const CONTEXT_BYTES: usize = 1024;

impl<'a> FileCache<'a> {
    /// The file that `position` is in, and its offset there.
    pub fn offset_of(&self, position: &Position) -> Result<(Rc<Source<'a>>, u32)> {
        let Position { file: ProjectPath { project, path }, line, column } = position;
        let file = self.corpus.project(project)?.and_then(|project| self.find(project, path));
        let source = self.checked(file.and_then(|file| self.source(file)))?;
        let error = |message: String| Error::Query(format!("{}: {message}", path.as_bstr()));
        let source = source.ok_or_else(|| error("no such text in the index".into()))?;
        let span = source.line(*line).ok_or_else(|| error(format!("it has no line {line}")))?;
        let text = source.slice(span);
        let mut starts = text.char_indices().map(|(start, ..)| start).chain([text.len()]);
        let offset = column.checked_sub(1).and_then(|before| starts.nth(before));
        let offset = offset.ok_or_else(|| error(format!("line {line} has no column {column}")))?;
        Ok((source.clone(), span.start + offset as u32))
    }

    pub fn location(&self, source: &Source<'a>, span: Span) -> Location {
        let FileEntry { project, path, .. } = self.entry(source.file);
        let line = source.line_at(span.start);
        let end = span.end.clamp(span.start, line.end.max(span.start));
        let before = source.slice(Span { end: span.start, ..line });
        let name = source.slice(Span { end, ..span }).to_str_lossy();
        let after = source.slice(Span { start: end, end: line.end.max(end) });
        let Width { characters, utf16: units } = source.width(Span { end: span.start, ..line });
        let boundary = |text: &[u8], at: usize| {
            at + text[at..].iter().take_while(|&byte| byte & 0xc0 == 0x80).count()
        };
        let excess = before.len().saturating_sub(CONTEXT_BYTES);
        let lead = before[if excess > 0 { boundary(before, excess) } else { 0 }..].to_str_lossy();
        let trail = after[..boundary(after, after.len().min(CONTEXT_BYTES))].to_str_lossy();
        let line = source.line_of(span.start);
        let function = match source.language().name() {
            "tablegen" => {
                source.enclosing(span.start).last().filter(|record| record.span.end <= span.start)
            }
            _ => source.function_at(span.start),
        };
        Location {
            position: Position {
                file: ProjectPath::new(project.name(), path),
                line,
                column: characters + 1,
            },
            mark: lead.len()..lead.len() + name.len(),
            utf16: units..units + name.encode_utf16().count(),
            text: [lead, name, trail].concat(),
            scope: function.map(|function| function.name(source.text()).to_str_lossy().into()),
        }
    }

    pub fn symbol(&self, site: &Site) -> Option<Symbol> {
        let source = self.source_of(site)?;
        let name = site.name.to_str_lossy().into_owned();
        let qualified_name = match &site.container {
            Some(container) => [&container.name, separator(site.language), &name].concat(),
            None => name.clone(),
        };
        Some(Symbol {
            name,
            qualified_name,
            kind: site.kind,
            container: site.container.as_ref().map(|container| container.name.clone()),
            language: site.language,
            location: self.location(&source, site.span),
            first_line: source.line_of(site.extent.start),
            last_line: source.line_of(site.extent.end.saturating_sub(1).max(site.span.start)),
        })
    }
}
