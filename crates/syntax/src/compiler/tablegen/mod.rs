//! TableGen, a statement at a time. Open braces are kept in a list, so nothing recurses.

mod lexer;

use self::lexer::{Lexer, Tag};
use crate::tables::LexiconTables;
use crate::{Analysis, Kind, Span};

pub(super) fn analyse(text: &[u8]) -> Analysis {
    let mut parser = Parser { text, lexer: Lexer::new(text), bodies: Vec::new() };
    while parser.lexer.token.tag != Tag::End {
        parser.statement();
    }
    let mut builder = parser.lexer.builder;
    for index in parser.bodies.iter().filter_map(|body| body.index) {
        builder.extend(index, text.len());
    }
    // The lexer reads one token ahead, so it may have defined a macro early.
    builder.analysis.definitions.sort_by_key(|definition| definition.span.start);
    builder.analysis
}

/// `code`, `dag`, `dump`, `field`, `list` and `string` are reserved too, but they are names in the
/// C++ of code blocks.
pub(super) fn is_keyword(word: &[u8]) -> bool {
    static KEYWORDS: LexiconTables = LexiconTables::new(
        &[],
        "bit bits class def defm defset deftype defvar else false foreach if in include int let \
        multiclass then true",
    );
    KEYWORDS.is_keyword(word, false)
}

fn starts_record(word: &[u8]) -> bool {
    matches!(word, b"def" | b"defm" | b"class" | b"multiclass")
}

/// A pair of braces that holds statements.
#[derive(Clone, Copy, Default)]
struct Body {
    /// The index of the definition that owns the body.
    index: Option<usize>,
    container: Option<u32>,
    holds_fields: bool,
    /// Whether the body is, or is inside, a record or a multiclass.
    is_local: bool,
}

struct Parser<'a> {
    text: &'a [u8],
    lexer: Lexer<'a>,
    bodies: Vec<Body>,
}

impl Parser<'_> {
    fn body(&self) -> Body {
        self.bodies.last().copied().unwrap_or_default()
    }

    fn is_at(&self, symbol: u8) -> bool {
        self.lexer.token.tag == Tag::Symbol(symbol)
    }

    /// Reads at least one token.
    fn statement(&mut self) {
        let token = self.lexer.token;
        let word = self.lexer.word();
        let body = self.body();
        let start = token.start;
        if body.holds_fields && starts_record(word) {
            // Records do not nest, so this one lacks its closing brace.
            self.close_body();
        }
        self.lexer.advance();
        match (token.tag, word) {
            (Tag::Symbol(b'{'), _) => self.bodies.push(Body { index: None, ..body }),
            (Tag::Symbol(b'}'), _) => self.close_body(),
            (_, b"class") => self.record(start, Kind::Class),
            (_, b"multiclass") => self.record(start, Kind::Multiclass),
            (_, b"def") => self.record(start, Kind::Def),
            (_, b"defm") => self.record(start, Kind::Defm),
            (_, b"defvar") if body.is_local => self.variable(start, Kind::Local),
            (_, b"defvar") => self.variable(start, Kind::Defvar),
            (_, b"deftype") => self.variable(start, Kind::Type),
            (_, b"defset") => {
                self.lexer.advance();
                self.skip_type_arguments();
                self.define(start, Kind::Variable, body.container);
                self.skip_until(b"{");
            }
            (_, b"foreach") => {
                self.define(start, Kind::Local, body.container);
                self.skip_until(b"");
            }
            (_, b"let" | b"if" | b"assert" | b"dump") => self.skip_until(b""),
            (Tag::Word, _) if body.holds_fields && word != b"field" => {
                self.skip_type_arguments();
                self.variable(start, Kind::Field);
            }
            _ => {}
        }
    }

    fn close_body(&mut self) {
        if let Some(index) = self.bodies.pop().and_then(|body| body.index) {
            self.lexer.builder.extend(index, self.lexer.previous_end);
        }
    }

    /// Defines and steps over the token, if it is a name.
    fn define(&mut self, start: usize, kind: Kind, container: Option<u32>) -> Option<usize> {
        let token = self.lexer.token;
        if token.tag != Tag::Word || starts_record(self.lexer.word()) {
            return None;
        }
        let name = Span::new(token.start, token.end);
        let index = self.lexer.builder.open(start, name, kind, container);
        self.lexer.advance();
        Some(index)
    }

    /// Reads from a name to the semicolon after its value.
    fn variable(&mut self, start: usize, kind: Kind) {
        let index = self.define(start, kind, self.body().container);
        self.skip_until(b"");
        if let Some(index) = index {
            self.extend_over_semicolon(index);
        }
    }

    fn extend_over_semicolon(&mut self, index: usize) {
        let end = if self.is_at(b';') { self.lexer.token.end } else { self.lexer.previous_end };
        self.lexer.builder.extend(index, end);
    }

    /// Reads what follows the keyword of a record, up to its semicolon or into its braces.
    fn record(&mut self, start: usize, kind: Kind) {
        let outer = self.body().container;
        let index = match kind {
            Kind::Class | Kind::Multiclass => self.define(start, kind, outer),
            _ => self.record_name().map(|name| self.lexer.builder.open(start, name, kind, outer)),
        };
        let mut container = None;
        if let Some(index) = index
            && self.is_at(b'<')
        {
            container = self.lexer.builder.container(index);
            self.template_arguments(index, container);
        }
        self.skip_until(b"{");
        if self.is_at(b'{') {
            let container = match index {
                Some(index) => container.or_else(|| self.lexer.builder.container(index)),
                None => outer,
            };
            let holds_fields = kind != Kind::Multiclass;
            self.bodies.push(Body { index, container, holds_fields, is_local: true });
            self.lexer.advance();
        } else if let Some(index) = index {
            self.extend_over_semicolon(index);
        }
    }

    /// Reads the name of a `def` or `defm`. A name that is pasted with `#` is kept as written, and
    /// a computed name gives `None`.
    fn record_name(&mut self) -> Option<Span> {
        let first = self.lexer.token;
        self.skip_until(b":{");
        let written = self.text.get(first.start..self.lexer.previous_end)?;
        if written.iter().any(|byte| b"<([".contains(byte)) {
            return None;
        }
        let length = memchr::memchr2(b'\n', b'\r', written).unwrap_or(written.len());
        let end = first.start + written[..length].trim_ascii_end().len();
        let quotes = usize::from(end == first.end && written.starts_with(b"\""));
        (first.start + 2 * quotes < end).then(|| Span::new(first.start + quotes, end - quotes))
    }

    fn template_arguments(&mut self, index: usize, container: Option<u32>) {
        let open = self.lexer.token.start;
        while self.is_at(b'<') || self.is_at(b',') {
            self.lexer.advance();
            let start = self.lexer.token.start;
            if self.lexer.token.tag == Tag::Word && !starts_record(self.lexer.word()) {
                self.lexer.advance();
                self.skip_type_arguments();
                self.define(start, Kind::Argument, container);
            }
            self.skip_until(b",");
        }
        if self.is_at(b'>') {
            self.lexer.advance();
        }
        self.lexer.builder.set_signature(index, open, self.lexer.previous_end);
    }

    fn skip_type_arguments(&mut self) {
        if self.is_at(b'<') {
            self.lexer.advance();
            self.skip_until(b"");
            if self.is_at(b'>') {
                self.lexer.advance();
            }
        }
    }

    /// Skips to one of `symbols` or a closing bracket, outside any nested brackets. It also stops
    /// at tokens that cannot be in a value: a semicolon, `in`, `then` or the start of a record.
    fn skip_until(&mut self, symbols: &[u8]) {
        let mut depth = 0u32;
        loop {
            match self.lexer.token.tag {
                Tag::End | Tag::Symbol(b';') => return,
                Tag::Symbol(symbol) if depth == 0 && symbols.contains(&symbol) => return,
                Tag::Symbol(b'(' | b'[' | b'{' | b'<') => depth += 1,
                Tag::Symbol(b')' | b']' | b'}' | b'>') if depth == 0 => return,
                Tag::Symbol(b')' | b']' | b'}' | b'>') => depth -= 1,
                Tag::Word => {
                    let word = self.lexer.word();
                    if starts_record(word) || matches!(word, b"in" | b"then") {
                        return;
                    }
                }
                _ => {}
            }
            self.lexer.advance();
        }
    }
}
