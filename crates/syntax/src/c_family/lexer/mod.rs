//! Splits text into regions, macro definitions and the tokens of everything else.

mod directive;
mod layout;
mod stream;

use self::stream::Stream;
use super::token::{Tag, Token};
use super::{Dialect, keywords};
use crate::scan::{self, byte};
use crate::{Analysis, Region, RegionKind, Span};

/// Two apostrophes further apart than this are taken for prose, not for a character literal.
const MAX_CHAR_LITERAL_BYTES: usize = 48;

/// Returns the tokens, with balanced brackets, and an analysis that holds the regions and macros.
pub(super) fn lex(text: &[u8], dialect: Dialect) -> (Vec<Token>, Analysis) {
    let mut lexer = Lexer::new(text, dialect);
    lexer.run::<false>();
    if !lexer.stream.is_balanced() {
        // Indentation is less reliable than balanced brackets, so it is only the fallback.
        lexer = Lexer::new(text, dialect);
        lexer.run::<true>();
    }
    (lexer.stream.finish(), lexer.analysis)
}

struct Lexer<'a> {
    text: &'a [u8],
    dialect: Dialect,
    stream: Stream,
    analysis: Analysis,
    /// Cleared after an unterminated raw string, so that the failing search runs only once.
    raw_strings_enabled: bool,
    /// Cleared after a `.macro` without `.endm`, for the same reason.
    assembler_macros_enabled: bool,
}

impl<'a> Lexer<'a> {
    fn new(text: &'a [u8], dialect: Dialect) -> Lexer<'a> {
        Lexer {
            text,
            dialect,
            stream: Stream::new(text.len()),
            analysis: Analysis::default(),
            raw_strings_enabled: true,
            assembler_macros_enabled: true,
        }
    }

    fn run<const BY_LAYOUT: bool>(&mut self) {
        let text = self.text;
        let mut at = scan::text_start(text);
        let mut flags = Token::STARTS_LINE;
        loop {
            // Stepping over one space without a branch saves a misprediction on most tokens.
            at += usize::from(byte(text, at) == b' ');
            let Some(&first) = text.get(at) else { return };
            let start = at;
            let token = move |tag, end| Token::new(tag, start, end, flags);
            at += 1;
            match first {
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.. => {
                    let end = scan::word_end(text, start);
                    if end == start {
                        continue;
                    }
                    if BY_LAYOUT {
                        self.stream.close_before_word(text, start, end);
                    }
                    at = end;
                    let word = token(self.word_tag(&text[start..end]), end);
                    if matches!(byte(text, end), b'"' | b'\'') {
                        at = self.word_before_quote(word, end);
                    } else {
                        self.stream.push(word);
                    }
                }
                b'\n' | b'\r' => {
                    flags = Token::STARTS_LINE;
                    at = scan::blanks_end(text, at);
                    continue;
                }
                b' ' | b'\t' => {
                    at = scan::blanks_end(text, at);
                    continue;
                }
                0..=0x1f | 0x7f | b'\\' => continue,
                b'0'..=b'9' => {
                    at = scan::number_end(text, start);
                    self.stream.push_number(token(Tag::Literal, at));
                }
                b'"' | b'\'' => {
                    at = self.literal(start, start).unwrap_or(at);
                    self.stream.push(token(Tag::Literal, at));
                }
                b'/' if matches!(byte(text, at), b'/' | b'*') => {
                    at = self.comment(start);
                    continue;
                }
                b'#' if flags != 0 => {
                    at = self.directive(start);
                    continue;
                }
                b'.' if flags != 0 && self.starts_assembler_macro(start) => {
                    at = self.assembler_macro(start);
                    continue;
                }
                b'(' => self.stream.open(token(Tag::OpenParen, at)),
                b'[' => self.stream.open(token(Tag::OpenBracket, at)),
                b'{' if BY_LAYOUT => self.stream.open_by_layout(text, token(Tag::OpenBrace, at)),
                b'{' => self.stream.open(token(Tag::OpenBrace, at)),
                b')' => self.stream.close(Tag::OpenParen, token(Tag::Close, at)),
                b']' => self.stream.close(Tag::OpenBracket, token(Tag::Close, at)),
                b'}' if BY_LAYOUT => self.stream.close_by_layout(text, token(Tag::Close, at)),
                b'}' => self.stream.close(Tag::OpenBrace, token(Tag::Close, at)),
                b';' => self.stream.semicolon(token(Tag::Semicolon, at)),
                b',' => self.stream.push(token(Tag::Comma, at)),
                b'-' if byte(text, at) == b'>' => {
                    at += 1;
                    self.stream.push(token(Tag::Arrow, at));
                }
                b'<' if !matches!(byte(text, at), b'<' | b'=') => {
                    let spaced = start > 0
                        && text[start - 1].is_ascii_whitespace()
                        && byte(text, at).is_ascii_whitespace();
                    self.stream.less(token(Tag::Less, at), spaced);
                }
                b'>' if byte(text, at) != b'=' => self.stream.greater(token(Tag::Greater, at)),
                b'@' if self.dialect.has(Dialect::OBJC) && byte(text, at).is_ascii_lowercase() => {
                    at = scan::word_end(text, at);
                    self.region(start, at, RegionKind::Keyword);
                    self.stream.push(token(Tag::AtWord, at));
                }
                _ => {
                    let (tag, length) = operator(first, byte(text, at), text, at);
                    at = start + length;
                    self.stream.push(token(tag, at));
                }
            }
            flags = 0;
        }
    }

    #[inline(always)]
    fn word_tag(&self, word: &[u8]) -> Tag {
        match keywords::find(word) {
            Some(keyword) if self.dialect.has(keyword.tagged_in) => keyword.tag,
            _ if word.len() > usize::from(u16::MAX) => Tag::Other,
            _ => Tag::Word,
        }
    }

    #[inline]
    fn region(&mut self, start: usize, end: usize, kind: RegionKind) {
        self.analysis.regions.push(Region { span: Span::new(start, end), kind });
    }

    /// Records the comment at `start` and returns its end.
    fn comment(&mut self, start: usize) -> usize {
        let end = match self.text[start + 1] {
            b'/' => scan::line_comment_end(self.text, start),
            _ => scan::block_comment_end(self.text, start),
        };
        self.region(start, end, RegionKind::Comment);
        end
    }

    /// Pushes `word`, which may be a prefix, and the literal at `quote`. Returns the end of both.
    #[cold]
    fn word_before_quote(&mut self, word: Token, quote: usize) -> usize {
        let start = word.start as usize;
        let end = self.literal(start, quote);
        if end.is_none() || !is_literal_prefix(&self.text[start..quote]) {
            self.stream.push(word);
        }
        let Some(end) = end else { return quote + 1 };
        self.stream.push(Token::new(Tag::Literal, quote, end, 0));
        end
    }

    /// Records the literal at `quote` and returns its end, or `None` for a stray apostrophe. `word`
    /// is the start of any word just before the quote, which may be a prefix such as `L`.
    fn literal(&mut self, word: usize, quote: usize) -> Option<usize> {
        let text = self.text;
        let prefix = &text[word..quote];
        let is_prefix = is_literal_prefix(prefix);
        let is_raw = is_prefix && prefix.ends_with(b"R");
        let end = if text[quote] == b'\'' {
            // Without a prefix or an escape, accept only one character: `don't` is prose.
            let is_escape = byte(text, quote + 1) == b'\\';
            let longest = if is_prefix || is_escape { MAX_CHAR_LITERAL_BYTES } else { 3 };
            scan::quoted_end(&text[..text.len().min(quote + longest)], quote).ok()?
        } else if let Some(end) = is_raw.then(|| self.raw_string_end(quote)).flatten() {
            end
        } else {
            scan::quoted_end(text, quote).unwrap_or_else(|line_end| line_end)
        };
        self.region(if is_prefix { word } else { quote }, end, RegionKind::String);
        Some(end)
    }

    fn raw_string_end(&mut self, quote: usize) -> Option<usize> {
        if !self.raw_strings_enabled {
            return None;
        }
        let delimiter = scan::raw_delimiter(self.text, quote)?;
        let end = scan::raw_string_end(self.text, quote, delimiter);
        self.raw_strings_enabled = end.is_some();
        end
    }
}

fn is_literal_prefix(word: &[u8]) -> bool {
    matches!(word.strip_suffix(b"R").unwrap_or(word), b"" | b"L" | b"u" | b"U" | b"u8")
}

/// The tag and length of the operator that starts with `first` and has `second` at `next`.
#[inline(always)]
fn operator(first: u8, second: u8, text: &[u8], next: usize) -> (Tag, usize) {
    match (first, second) {
        (b':', b':') => (Tag::Scope, 2),
        (b':', _) => (Tag::Colon, 1),
        (b'<', b'=') if byte(text, next + 1) == b'>' => (Tag::Other, 3),
        (_, b'=') | (b'<', b'<') | (b'+', b'+') | (b'-', b'-') => (Tag::Other, 2),
        (b'=', _) => (Tag::Assign, 1),
        (b'*', _) => (Tag::Star, 1),
        (b'&', b'&') => (Tag::AmpAmp, 2),
        (b'&', _) => (Tag::Amp, 1),
        (b'|', b'|') => (Tag::OrOr, 2),
        (b'^', _) => (Tag::Caret, 1),
        (b'~', _) => (Tag::Tilde, 1),
        (b'+' | b'-', _) => (Tag::Sign, 1),
        (b'.', b'.') if byte(text, next + 1) == b'.' => (Tag::Ellipsis, 3),
        _ => (Tag::Other, 1),
    }
}
