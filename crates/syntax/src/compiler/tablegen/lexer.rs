//! TableGen's tokens. Comments, strings and preprocessor lines are recorded along the way.

use crate::compiler::builder::AnalysisBuilder;
use crate::scan::{self, byte, text_start};
use crate::tables::nested_end;
use crate::{Kind, RegionKind, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tag {
    Word,
    /// A string, a block of code, `$name` or `!operator`.
    Value,
    Symbol(u8),
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub tag: Tag,
    pub start: usize,
    pub end: usize,
}

pub(super) struct Lexer<'a> {
    text: &'a [u8],
    pub builder: AnalysisBuilder<'a>,
    /// The token that is next to be read.
    pub token: Token,
    /// The end of the token before it.
    pub previous_end: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8]) -> Lexer<'a> {
        let token = Token { tag: Tag::End, start: 0, end: text_start(text) };
        let mut lexer = Lexer { text, builder: AnalysisBuilder::new(text), token, previous_end: 0 };
        lexer.advance();
        lexer
    }

    /// The text of the token, if it is a word.
    #[inline]
    pub fn word(&self) -> &'a [u8] {
        if self.token.tag == Tag::Word { &self.text[self.token.start..self.token.end] } else { b"" }
    }

    #[inline]
    pub fn advance(&mut self) {
        let text = self.text;
        let mut start = self.token.end;
        self.previous_end = start;
        let (tag, end) = loop {
            start += usize::from(byte(text, start) == b' ');
            let Some(&first) = text.get(start) else { break (Tag::End, start) };
            start = match (first, byte(text, start + 1)) {
                (b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_', _) => {
                    break (Tag::Word, scan::name_end(text, start, *b"_"));
                }
                (b' ' | b'\t' | b'\n' | b'\r', _) => scan::space_end(text, start),
                (b'$' | b'!', _) => break (Tag::Value, scan::name_end(text, start + 1, *b"_")),
                (b'/', b'/') => self.builder.line_comment(start),
                (b'/', b'*') => {
                    self.builder.comment(start, nested_end(text, start + 2, b"/*", b"*/"))
                }
                (b'"', _) => {
                    let end = scan::quoted_end(text, start).unwrap_or_else(|end| end);
                    let is_include = self.word() == b"include";
                    let kind = if is_include { RegionKind::Include } else { RegionKind::String };
                    break (Tag::Value, self.builder.region(start, end, kind));
                }
                (b'[', b'{') => break (Tag::Value, self.code(start + 2)),
                (b'#', _) if let Some(end) = self.directive(start) => end,
                _ => break (Tag::Symbol(first), start + 1),
            };
        };
        self.token = Token { tag, start, end };
    }

    /// Reads a block of C++ or prose from `at`, and returns its end.
    fn code(&mut self, mut at: usize) -> usize {
        let length = memchr::memmem::find(&self.text[at..], b"}]");
        let text = length.map_or(self.text, |length| &self.text[..at + length]);
        loop {
            at = scan::next_of(text, at, *b"/\"");
            at = match byte(text, at) {
                // Prose has URLs and stray quotes.
                b'/' if text[at - 1] == b':' => at + 2,
                b'/' => self.builder.slash(text, at),
                b'"' => match scan::quoted_end(text, at) {
                    Ok(end) => self.builder.region(at, end, RegionKind::String),
                    Err(line_end) => line_end,
                },
                _ => return self.text.len().min(text.len() + 2),
            };
        }
    }

    /// Reads the preprocessor line at `hash`, unless that is the paste operator.
    fn directive(&mut self, hash: usize) -> Option<usize> {
        let text = self.text;
        let end = scan::name_end(text, hash + 1, *b"_");
        let has_operand = match &text[hash + 1..end] {
            b"define" | b"ifdef" | b"ifndef" => true,
            b"else" | b"endif" => false,
            _ => return None,
        };
        self.builder.region(hash, end, RegionKind::Keyword);
        if !has_operand {
            return Some(end);
        }
        let name = scan::blanks_end(text, end);
        let name_end = scan::name_end(text, name, *b"_");
        if text[hash + 1] == b'd' && name_end > name {
            self.builder.open(hash, Span::new(name, name_end), Kind::Macro, None);
        }
        Some(name_end)
    }
}
