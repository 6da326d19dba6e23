//! LLVM IR, a line at a time: the start of a line shows what it defines.
//!
//! Numbered values, arguments and labels are left out: there are very many, and nobody searches for
//! them.

use super::builder::{AnalysisBuilder, Name};
use crate::scan::{self, byte, text_start};
use crate::{Analysis, Kind, RegionKind};

const NAME_PUNCTUATION: [u8; 4] = *b"_.$-";

/// How many lines may separate `define` from the function's name before the reader gives up.
const MAX_HEAD_LINES: usize = 8;

pub(super) fn analyse(text: &[u8]) -> Analysis {
    let mut builder = AnalysisBuilder::new(text);
    read_module(text, text_start(text), &mut builder);
    builder.analysis
}

/// Reads the module that fills `text` from `start`.
pub(super) fn read_module(text: &[u8], start: usize, builder: &mut AnalysisBuilder<'_>) {
    let mut reader = Reader { text, builder, function: None, depth: 0 };
    let mut at = scan::space_end(text, start);
    while at < text.len() {
        at = scan::space_end(text, reader.statement(at));
    }
    reader.close_open_function(text.len());
}

struct Function {
    index: usize,
    container: Option<u32>,
    /// Whether a top-level `}` was seen. It ends the body unless another `{` follows on its line.
    has_closed: bool,
}

struct Reader<'a, 'b> {
    text: &'a [u8],
    builder: &'a mut AnalysisBuilder<'b>,
    function: Option<Function>,
    /// How many braces are open in the function.
    depth: u32,
}

impl Reader<'_, '_> {
    /// Reads from the start of a line, or from a label, and returns where the next one may start.
    #[inline]
    fn statement(&mut self, at: usize) -> usize {
        let text = self.text;
        match text[at] {
            b';' => self.builder.line_comment(at),
            // `#` comments are not IR, but the YAML around an embedded module has them.
            b'#' if !byte(text, at + 1).is_ascii_digit() => self.builder.line_comment(at),
            b'%' | b'@' | b'!' => self.assignment(at),
            b'}' if matches!(text[..at], [.., b'\n' | b'\r']) => {
                self.depth = self.depth.min(1);
                self.rest_of_line(at)
            }
            _ => match Name::at(text, at, NAME_PUNCTUATION) {
                Some(name) if byte(text, name.end) == b':' => {
                    if let Some(function) = self.function.as_ref()
                        && !name.is_number(text)
                    {
                        self.builder.define(name.trimmed(text), Kind::Label, function.container);
                    }
                    name.end + 1
                }
                Some(name) => match &text[at..name.end] {
                    b"define" => self.function(at, name.end, Kind::Function),
                    b"declare" => self.function(at, name.end, Kind::Prototype),
                    b"attributes" => self.assignment(scan::blanks_end(text, name.end)),
                    _ => self.rest_of_line(at),
                },
                None => self.rest_of_line(at),
            },
        }
    }

    /// Reads a line that may be `SIGIL NAME = ...`.
    #[inline]
    fn assignment(&mut self, sigil: usize) -> usize {
        let text = self.text;
        let Some(name) = Name::at(text, sigil + 1, NAME_PUNCTUATION) else {
            return self.rest_of_line(sigil);
        };
        let equals = scan::blanks_end(text, name.end);
        if byte(text, equals) != b'=' {
            return self.rest_of_line(sigil);
        }
        let (kind, container) = match (text[sigil], &self.function) {
            (b'%', Some(_)) if name.is_number(text) => return self.rest_of_line(equals),
            (b'%', Some(function)) => (Kind::Local, function.container),
            (b'%', None) if text[scan::blanks_end(text, equals + 1)..].starts_with(b"type") => {
                (Kind::Type, None)
            }
            (b'%', None) => (Kind::Local, None),
            (b'@', _) => (global_kind(text, equals + 1), None),
            (b'!', _) => (Kind::Metadata, None),
            (b'#', _) => (Kind::Attributes, None),
            _ => return self.rest_of_line(sigil),
        };
        let index = self.builder.open(sigil, name.trimmed(text), kind, container);
        let end = self.rest_of_line(equals);
        self.builder.extend(index, end);
        end
    }

    /// Reads from `define` or `declare` to the end of the line on which the parameters end.
    fn function(&mut self, start: usize, keyword_end: usize, kind: Kind) -> usize {
        let text = self.text;
        self.close_open_function(start);
        let mut at = self.builder.region(start, keyword_end, RegionKind::Keyword);
        let mut lines = 0;
        loop {
            at = scan::next_of(text, at, *b"@;\"\n\r");
            at = match byte(text, at) {
                b'@' => break,
                b';' => self.builder.line_comment(at),
                b'"' => quoted(text, at, self.builder),
                _ if lines == MAX_HEAD_LINES || self.ends_head(at) => return at,
                _ => {
                    lines += 1;
                    scan::space_end(text, at)
                }
            };
        }
        let Some(name) = Name::at(text, at + 1, NAME_PUNCTUATION) else {
            return self.rest_of_line(at);
        };
        let index = self.builder.open(start, name.trimmed(text), kind, None);
        if kind == Kind::Function {
            let container = self.builder.container(index);
            self.function = Some(Function { index, container, has_closed: false });
        }
        at = scan::space_end(text, name.end);
        if byte(text, at) != b'(' {
            return name.end;
        }
        let end = self.parameters(at);
        self.builder.set_signature(index, at, end);
        self.rest_of_line(end)
    }

    /// Whether what follows the line end at `at` cannot be more of a function's head.
    fn ends_head(&self, at: usize) -> bool {
        let next_line = &self.text[scan::space_end(self.text, at)..];
        next_line.is_empty()
            || next_line.starts_with(b"define")
            || next_line.starts_with(b"declare")
    }

    /// Reads the brackets that open at `open` and returns their end.
    fn parameters(&mut self, open: usize) -> usize {
        let text = self.text;
        let mut at = open + 1;
        let mut depth = 1;
        while depth > 0 {
            let stop = scan::next_of(text, at, *b"()%;\"\n\r");
            at = stop + 1;
            match byte(text, stop) {
                b'(' => depth += 1,
                b')' => depth -= 1,
                b'%' => self.argument(stop),
                b';' => at = self.builder.line_comment(stop),
                b'"' => at = quoted(text, stop, self.builder),
                _ if self.ends_head(stop) => return stop,
                _ => at = scan::space_end(text, stop),
            }
        }
        at
    }

    /// Defines the name at `sigil` if it ends a parameter. A parameter that is only a name is a
    /// type.
    fn argument(&mut self, sigil: usize) {
        let text = self.text;
        let (Some(function), Some(name)) =
            (&self.function, Name::at(text, sigil + 1, NAME_PUNCTUATION))
        else {
            return;
        };
        if !matches!(text[..sigil].trim_ascii_end().last(), Some(b'(' | b',' | b'{'))
            && matches!(name.next_non_blank(text), b',' | b')' | b';' | b'\n' | b'\r')
            && !name.is_number(text)
        {
            self.builder.define(name.trimmed(text), Kind::Argument, function.container);
        }
    }

    /// Records comments and strings, follows braces, and returns the end of the line.
    #[inline]
    fn rest_of_line(&mut self, mut at: usize) -> usize {
        let text = self.text;
        loop {
            at = scan::next_of(text, at, *b"\n\r;\"{}/");
            at = match byte(text, at) {
                b';' => self.builder.line_comment(at),
                b'"' => quoted(text, at, self.builder),
                b'/' => self.builder.slash(text, at),
                b'{' => {
                    self.depth += 1;
                    at + 1
                }
                b'}' => {
                    self.depth = self.depth.saturating_sub(1);
                    if self.depth == 0
                        && let Some(function) = self.function.as_mut()
                    {
                        function.has_closed = true;
                        self.builder.extend(function.index, at + 1);
                    }
                    at + 1
                }
                _ => break,
            };
        }
        if self.depth == 0 {
            self.function.take_if(|function| function.has_closed);
        }
        at
    }

    /// Ends a function that is still open at `limit`.
    fn close_open_function(&mut self, limit: usize) {
        if let Some(function) = self.function.take() {
            self.builder.extend_before(function.index, limit);
        }
        self.depth = 0;
    }
}

/// Steps over the quotes that open at `quote`, which hold a string unless they follow a sigil.
/// A backslash never hides a quote in IR.
pub(super) fn quoted(text: &[u8], quote: usize, builder: &mut AnalysisBuilder<'_>) -> usize {
    let close = scan::next_of(text, quote + 1, *b"\"\n\r");
    let end = close + usize::from(byte(text, close) == b'"');
    match text[..quote] {
        [.., b'@' | b'%' | b'$' | b'.'] => end,
        [.., b' ' | b'\t', b'c'] => builder.region(quote - 1, end, RegionKind::String),
        _ => builder.region(quote, end, RegionKind::String),
    }
}

/// The kind of a global, from the keywords after its `=`.
fn global_kind(text: &[u8], mut at: usize) -> Kind {
    let mut is_external = false;
    loop {
        let start = scan::blanks_end(text, at);
        at = scan::name_end(text, start, *b"_()");
        match &text[start..at] {
            b"alias" | b"ifunc" => return Kind::Alias,
            b"external" | b"extern_weak" => is_external = true,
            b"global" | b"constant" if is_external => return Kind::ExternVar,
            b"constant" => return Kind::Constant,
            b"global" | b"" => return Kind::Variable,
            _ => {}
        }
    }
}
