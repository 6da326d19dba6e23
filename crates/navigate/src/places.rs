//! Between offsets in texts, and the positions and symbols that fronts deal in.

use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_engine::{Error, Result};
use srcdex_syntax::Span;

use crate::resolver::Resolver;
use crate::source::{Site, Source};
use crate::{Location, Position, Symbol};

/// Of a longer line, only this much is kept on either side of a name.
const CONTEXT_BYTES: usize = 1024;

impl<'a> Resolver<'a> {
    /// The text that `position` is in, and its offset there.
    pub fn offset_of(&self, position: &Position<'a>) -> Result<(Rc<Source<'a>>, u32)> {
        let Position { project, path, line, column } = position;
        let file = self.cache.find(*project, path);
        let source = self.cache.checked(file.and_then(|file| self.cache.source(file)))?;
        let error = |what: String| Error::Query(format!("{}: {what}", path.as_bstr()));
        let source = source.ok_or_else(|| error("no such text in the index".into()))?;
        let span = source.line(*line).ok_or_else(|| error(format!("it has no line {line}")))?;
        let text = source.slice(span);
        let starts = text.char_indices().map(|character| character.0).chain([text.len()]);
        let offset = column.checked_sub(1).and_then(|before| starts.clone().nth(before));
        let offset = offset.ok_or_else(|| error(format!("line {line} has no column {column}")))?;
        Ok((source.clone(), span.start + offset as u32))
    }

    pub fn location(&self, source: &Source<'a>, span: Span) -> Location<'a> {
        let entry = self.cache.entry(source.file);
        let line = source.line_at(span.start);
        let end = span.end.clamp(span.start, line.end.max(span.start));
        let before = source.slice(Span { end: span.start, ..line });
        let name = source.slice(Span { end, ..span }).to_str_lossy();
        let after = source.slice(Span { start: end, end: line.end.max(end) });
        let (characters, units) = match before.is_ascii() {
            true => (before.len(), before.len()),
            false => (before.chars().count(), before.chars().map(char::len_utf16).sum()),
        };
        let starts_character =
            |text: &[u8], at: &usize| text.get(*at).is_none_or(|byte| byte & 0xc0 != 0x80);
        let from = (before.len().saturating_sub(CONTEXT_BYTES)..)
            .find(|at| *at == 0 || starts_character(before, at));
        let to = (after.len().min(CONTEXT_BYTES)..).find(|at| starts_character(after, at));
        let lead = before[from.unwrap_or(0)..].to_str_lossy();
        let scope = source
            .function_at(span.start)
            .map(|function| function.name(source.text()).to_str_lossy().into_owned());
        Location {
            position: Position {
                project: entry.project,
                path: entry.path.to_vec(),
                line: source.line_of(span.start),
                column: characters + 1,
            },
            mark: lead.len()..lead.len() + name.len(),
            utf16: units..units + name.encode_utf16().count(),
            text: [lead, name, after[..to.unwrap_or(0)].to_str_lossy()].concat(),
            scope,
        }
    }

    pub fn symbol(&self, site: &Site) -> Option<Symbol<'a>> {
        let source = self.cache.source_near(site.file, site.extent)?;
        Some(Symbol {
            name: site.name.to_str_lossy().into_owned(),
            kind: site.kind,
            container: site.container.as_ref().map(|container| container.name.clone()),
            language: site.language,
            location: self.location(&source, site.span),
            first_line: source.line_of(site.extent.start),
            last_line: source.line_of(site.extent.end.saturating_sub(1).max(site.span.start)),
        })
    }
}
