//! The tokens between a text's comments and literals, with their brackets matched.

use std::ops::Range;

use srcdex_syntax::{Region, RegionKind, word_end};

/// The languages differ in a few operators and prefixes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Go,
    Java,
    Python,
    Rust,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tag {
    /// A name or a keyword.
    Word,
    Number,
    /// A string or a character.
    Text,
    /// Rust's `'name`.
    Lifetime,
    Symbol,
    /// A bracket, or the start of a Python string up to its first interpolation.
    Open,
    Close,
    /// What a parser sees at the end of its group or of the text.
    End,
}

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub start: u32,
    pub end: u32,
    /// The index of the token that closes an [`Tag::Open`]. For any other, its own.
    pub partner: u32,
    pub tag: Tag,
    pub starts_line: bool,
}

/// The tokens of a text. Every opening bracket has a partner, which is empty if the text lacks it.
pub(crate) struct Tokens {
    pub list: Vec<Token>,
    pub is_balanced: bool,
}

pub(crate) fn tokenise(
    dialect: Dialect,
    text: &[u8],
    range: Range<usize>,
    regions: &[Region],
) -> Tokens {
    let list = Vec::with_capacity(range.len() / 5);
    let mut lexer = Lexer { dialect, list, open: Vec::new(), is_balanced: true, starts_line: true };
    let has_byte_order_mark = text[range.clone()].starts_with("\u{feff}".as_bytes());
    let mut at = range.start + if has_byte_order_mark { 3 } else { 0 };
    for &Region { span, kind } in regions {
        lexer.read_code(&text[..span.start as usize], at);
        at = span.end as usize;
        if kind != RegionKind::Comment {
            lexer.read_literal(text, span.range());
        }
    }
    lexer.read_code(&text[..range.end], at);
    match lexer.is_balanced && lexer.open.is_empty() {
        true => Tokens { list: lexer.list, is_balanced: true },
        false => Tokens { list: balance_by_indentation(text, &lexer.list), is_balanced: false },
    }
}

struct Lexer {
    dialect: Dialect,
    list: Vec<Token>,
    /// The indexes of the open brackets.
    open: Vec<u32>,
    is_balanced: bool,
    starts_line: bool,
}

impl Lexer {
    /// Reads from `at` to the end of `text`.
    #[inline(always)]
    fn read_code(&mut self, text: &[u8], mut at: usize) {
        while let Some(&byte) = text.get(at) {
            let start = at;
            at += 1;
            let tag = match byte {
                b' ' | b'\t' | b'\x0c' => continue,
                b'\n' | b'\r' => {
                    self.starts_line = true;
                    at +=
                        text[at..].iter().take_while(|&&byte| matches!(byte, b' ' | b'\t')).count();
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.. => {
                    at = self.name_end(text, start);
                    if at == start {
                        at += 1;
                        continue;
                    }
                    Tag::Word
                }
                b'0'..=b'9' => {
                    at = number_end(text, start);
                    Tag::Number
                }
                b'(' | b'[' | b'{' => Tag::Open,
                b')' | b']' | b'}' => Tag::Close,
                b',' | b';' => Tag::Symbol,
                b'\\' if matches!(text.get(at), Some(b'\n' | b'\r')) => {
                    at += if text[at..].starts_with(b"\r\n") { 2 } else { 1 };
                    continue;
                }
                b'\'' if self.dialect == Dialect::Rust => {
                    at = word_end(text, at);
                    Tag::Lifetime
                }
                _ => {
                    at = start + operator_length(self.dialect, &text[start..]);
                    Tag::Symbol
                }
            };
            self.push(text, start..at, tag);
        }
    }

    #[inline(always)]
    fn name_end(&self, text: &[u8], start: usize) -> usize {
        let end = word_end(text, start);
        let is_raw = end == start + 1 && text[start..].starts_with(b"r#");
        let raw_end = is_raw.then(|| word_end(text, end + 1));
        raw_end.filter(|&raw_end| raw_end > end + 1 && self.dialect == Dialect::Rust).unwrap_or(end)
    }

    fn read_literal(&mut self, text: &[u8], range: Range<usize>) {
        let is_python = self.dialect == Dialect::Python;
        let resumes = is_python && matches!(text[range.start], b'}' | b':' | b'!');
        let interpolates = is_python && text[range.end - 1] == b'{';
        let tag = match (resumes, interpolates) {
            (false, true) => Tag::Open,
            (true, false) => Tag::Close,
            _ => Tag::Text,
        };
        self.push(text, range, tag);
    }

    #[inline(always)]
    fn push(&mut self, text: &[u8], range: Range<usize>, tag: Tag) {
        let index = self.list.len() as u32;
        let token = Token {
            start: range.start as u32,
            end: range.end as u32,
            partner: index,
            tag,
            starts_line: std::mem::take(&mut self.starts_line),
        };
        if tag == Tag::Open {
            self.open.push(index);
        } else if tag == Tag::Close {
            match self.open.pop().map(|opener| &mut self.list[opener as usize]) {
                Some(opener) if are_partners(text, opener, &token) => opener.partner = index,
                _ => self.is_balanced = false,
            }
        }
        self.list.push(token);
    }
}

#[inline]
fn are_partners(text: &[u8], opener: &Token, closer: &Token) -> bool {
    matches!(
        (text[opener.end as usize - 1], text[closer.start as usize]),
        (b'(', b')') | (b'[', b']') | (b'{', b'}' | b':' | b'!')
    )
}

fn number_end(text: &[u8], start: usize) -> usize {
    let end = word_end(text, start);
    // Rust's `pair.0.1` has no fraction.
    let is_field = text[..start].ends_with(b".") && !text[..start].ends_with(b"..");
    match text[end..] {
        [b'.', b'0'..=b'9', ..] if !is_field => word_end(text, end + 1),
        _ => end,
    }
}

/// `<` and `>` stand alone where they could be the brackets of type arguments.
#[inline]
fn operator_length(dialect: Dialect, text: &[u8]) -> usize {
    use Dialect::*;
    match (text, dialect) {
        ([b'.', b'.', b'.', ..], _) | ([b'.', b'.', b'=', ..], Rust) => 3,
        ([b'.', b'.', ..] | [b'=', b'>', ..], Rust) => 2,
        ([b'.', ..], _) => 1,
        ([b':', b':', ..], Rust | Java) | ([b':', b'=', ..], Go | Python) => 2,
        ([b':', ..], _) => 1,
        ([b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..], Go | Python) => 3,
        ([b'*', b'*', b'=', ..] | [b'/', b'/', b'=', ..], Python)
        | ([b'&', b'^', b'=', ..], Go) => 3,
        ([b'<', b'<', ..] | [b'>', b'>' | b'=', ..], Go | Python) => 2,
        ([b'*', b'*', ..] | [b'/', b'/', ..], Python) => 2,
        ([b'<', b'-', ..] | [b'&', b'^', ..], Go) => 2,
        ([b'+', b'+', ..] | [b'-', b'-', ..], Go | Java) => 2,
        ([b'-', b'>', ..], Java | Python | Rust) => 2,
        ([b'&', b'&', ..] | [b'|', b'|', ..], _) => 2,
        ([b'>' | b'?' | b'#', ..], _) => 1,
        ([_, b'=', ..], _) => 2,
        _ => 1,
    }
}

/// The width of the blanks before `offset`.
pub(crate) fn indentation(text: &[u8], offset: u32) -> u32 {
    let blanks = text[..offset as usize].iter().rev().take_while(|byte| b" \t".contains(byte));
    blanks.map(|&byte| if byte == b'\t' { 8 } else { 1 }).sum()
}

/// Matches the brackets of a text that is being edited. A line that is indented no further than
/// that of an open bracket closes it, so a missing bracket costs only its own construct.
#[cold]
fn balance_by_indentation(text: &[u8], tokens: &[Token]) -> Vec<Token> {
    fn close(list: &mut Vec<Token>, opener: usize) {
        let partner = list.len() as u32;
        let end = list.last().map_or(0, |last| last.end);
        list[opener].partner = partner;
        list.push(Token { start: end, end, partner, tag: Tag::Close, starts_line: false });
    }
    let mut list: Vec<Token> = Vec::with_capacity(tokens.len());
    // Each open bracket, and the indentation of its statement.
    let mut open: Vec<(usize, u32)> = Vec::new();
    let mut line_indentation = 0;
    for &token in tokens {
        if token.starts_line {
            line_indentation = indentation(text, token.start);
        }
        let mut tag = token.tag;
        // A label may stand to the left of its block.
        let is_label = text.get(token.end as usize) == Some(&b':');
        let is_case = matches!(&text[token.start as usize..token.end as usize], b"case");
        if token.starts_line && tag == Tag::Word && !is_label && !is_case {
            while let Some((opener, _)) = open.pop_if(|(_, outer)| *outer >= line_indentation) {
                close(&mut list, opener);
            }
        }
        if tag == Tag::Close {
            let is_partner =
                |&(opener, _): &(usize, u32)| are_partners(text, &list[opener], &token);
            match open.iter().rev().take(4).position(is_partner) {
                Some(unclosed) => {
                    for (opener, _) in open.drain(open.len() - unclosed..).rev() {
                        close(&mut list, opener);
                    }
                    if let Some((opener, outer)) = open.pop() {
                        list[opener].partner = list.len() as u32;
                        line_indentation = line_indentation.min(outer);
                    }
                }
                None => tag = Tag::Symbol,
            }
        } else if tag == Tag::Open {
            // The brace of a wrapped head belongs to the head's first line.
            let deepest = open.last().map_or(0, |&(_, outer)| outer + 8);
            open.push((list.len(), line_indentation.min(deepest)));
        }
        list.push(Token { partner: list.len() as u32, tag, ..token });
    }
    open.into_iter().rev().for_each(|(opener, _)| close(&mut list, opener));
    list
}
