//! A text as names, strings and symbols, without its comments and preprocessor lines.

use super::outline::Outline;
use crate::tables::bytes::{is_blank, is_line_break, is_word_byte, run_end, run_start, step_over};
use crate::{Kind, Region, RegionKind, Span, scan};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::tables) enum Tag {
    /// A run of word bytes and name punctuation. It may be a number.
    Name,
    String,
    Symbol(u8),
    /// The tag of any index that is out of range.
    Nothing,
}

#[derive(Clone, Copy)]
struct Token {
    span: Span,
    tag: Tag,
    starts_line: bool,
}

/// Tokens by index. Any index is valid, so that a recogniser can look around freely.
pub(in crate::tables) struct Code<'a> {
    pub text: &'a [u8],
    tokens: Vec<Token>,
}

impl<'a> Code<'a> {
    /// Tokenises `text`, and adds the preprocessor's macros to `outline`.
    pub fn new(
        text: &'a [u8],
        regions: &[Region],
        name_punctuation: &[u8],
        outline: &mut Outline,
    ) -> Self {
        let mut in_name: [bool; 256] = std::array::from_fn(|byte| is_word_byte(byte as u8));
        name_punctuation.iter().for_each(|&mark| in_name[usize::from(mark)] = true);
        let mut tokens = Vec::with_capacity(text.len() / 8);
        let mut regions = regions.iter().peekable();
        let mut at = scan::text_start(text);
        let mut starts_line = true;
        let mut directives = Directives::default();
        while at < text.len() {
            let start = at;
            let tag =
                if let Some(region) = regions.next_if(|region| region.span.start as usize <= at) {
                    at = at.max(region.span.end as usize);
                    match region.kind {
                        RegionKind::Comment => continue,
                        RegionKind::Keyword if text[start] == b'#' => {
                            directives.current = Some(tokens.len())
                        }
                        _ => {}
                    }
                    Tag::String
                } else {
                    let code =
                        &text[..regions.peek().map_or(text.len(), |next| next.span.start as usize)];
                    match code[at..] {
                        [b'\n' | b'\r', ..] => {
                            at += 1;
                            starts_line = true;
                            directives.end_line(text, &mut tokens, outline);
                            continue;
                        }
                        [b'\\', b'\n' | b'\r', ..] => {
                            at = step_over(code, at + 1);
                            continue;
                        }
                        [b' ' | b'\t', ..] => {
                            at = run_end(code, at, is_blank);
                            continue;
                        }
                        [byte, ..] if in_name[usize::from(byte)] => {
                            at = run_end(code, at, |byte| in_name[usize::from(byte)]);
                            Tag::Name
                        }
                        _ => {
                            // An escaped symbol means nothing.
                            at = code.len().min(at + 1 + usize::from(code[at] == b'\\'));
                            Tag::Symbol(code[start])
                        }
                    }
                };
            tokens.push(Token { span: Span::new(start, at), tag, starts_line });
            starts_line = false;
        }
        directives.end_line(text, &mut tokens, outline);
        Code { text, tokens }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn tag(&self, index: usize) -> Tag {
        self.tokens.get(index).map_or(Tag::Nothing, |token| token.tag)
    }

    pub fn span(&self, index: usize) -> Span {
        let end = Span::new(self.text.len(), self.text.len());
        self.tokens.get(index).map_or(end, |token| token.span)
    }

    /// From the start of `first` to the end of `last`.
    pub fn extent(&self, first: usize, last: usize) -> Span {
        Span { start: self.span(first).start, end: self.span(last).end }
    }

    pub fn is(&self, index: usize, symbol: u8) -> bool {
        self.tag(index) == Tag::Symbol(symbol)
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.tag(index) == Tag::Name
    }

    /// The text of a name, and nothing for any other token.
    pub fn name(&self, index: usize) -> &'a [u8] {
        if self.is_name(index) { &self.text[self.span(index).range()] } else { b"" }
    }

    /// Whether a line starts with the token, other than one that a backslash continues.
    pub fn starts_line(&self, index: usize) -> bool {
        self.tokens.get(index).is_none_or(|token| token.starts_line)
    }

    /// The last token of the line that holds `index`.
    pub fn line_last(&self, index: usize) -> usize {
        (index..).find(|&index| self.starts_line(index + 1)).unwrap_or(index)
    }

    /// The blanks before the token.
    pub fn indentation(&self, index: usize) -> &'a [u8] {
        let start = self.span(index).start as usize;
        &self.text[run_start(self.text, start, is_blank)..start]
    }

    /// Whether the next token follows with no space in between.
    pub fn touches_next(&self, index: usize) -> bool {
        index < self.len().saturating_sub(1) && self.span(index).end == self.span(index + 1).start
    }

    /// Whether the token is an `=` that is not the start of `==`.
    pub fn assigns(&self, index: usize) -> bool {
        self.is(index, b'=') && !self.is(index + 1, b'=')
    }

    /// What lies between the quotes of a string on one line.
    pub fn string_content(&self, index: usize) -> Option<Span> {
        let span = self.span(index);
        let [b'"' | b'\'', content @ .., b'"' | b'\''] = &self.text[span.range()] else {
            return None;
        };
        let is_plain = |&byte: &u8| !is_line_break(byte) && !b"\"'\\".contains(&byte);
        (!content.is_empty() && content.iter().all(is_plain))
            .then(|| Span { start: span.start + 1, end: span.end - 1 })
    }

    /// For each opening bracket, the index of its closer, or the token count if it has none.
    pub fn partners(&self) -> Vec<u32> {
        let mut partners = vec![self.len() as u32; self.len()];
        let mut open = Vec::new();
        for (index, token) in self.tokens.iter().enumerate() {
            match token.tag {
                Tag::Symbol(b'(' | b'[' | b'{') => open.push(index),
                Tag::Symbol(b')' | b']' | b'}') => {
                    open.pop().into_iter().for_each(|opener| partners[opener] = index as u32);
                }
                _ => {}
            }
        }
        partners
    }
}

/// Takes the preprocessor's lines out of the tokens.
#[derive(Default)]
struct Directives {
    /// The first token of the line that is being read, if it is a directive.
    current: Option<usize>,
    /// How many tokens `depth` accounts for.
    counted: usize,
    /// Opening braces less closing ones.
    depth: isize,
    /// The depth at each `#if` that has not ended.
    conditionals: Vec<isize>,
}

impl Directives {
    fn end_line(&mut self, text: &[u8], tokens: &mut Vec<Token>, outline: &mut Outline) {
        let Some(first) = self.current.take() else { return };
        let keyword = tokens[first].span;
        let directive = text[keyword.range()][1..].trim_ascii_start();
        if directive == b"define"
            && let Some(name) = tokens.get(first + 1).filter(|token| token.tag == Tag::Name)
        {
            let end = tokens[tokens.len() - 1].span.end;
            outline.define(name.span, Kind::Macro, Span { end, ..keyword });
        }
        tokens.truncate(first);
        for token in &tokens[self.counted..] {
            self.depth += isize::from(token.tag == Tag::Symbol(b'{'));
            self.depth -= isize::from(token.tag == Tag::Symbol(b'}'));
        }
        match (directive, self.conditionals.last()) {
            (b"if" | b"ifdef" | b"ifndef", _) => self.conditionals.push(self.depth),
            (b"endif", _) => _ = self.conditionals.pop(),
            // Arms may each open or close the same block, so undo the previous arm's braces.
            (b"else" | b"elif", Some(&depth)) => {
                let tag = Tag::Symbol(if self.depth > depth { b'}' } else { b'{' });
                let span = Span { end: keyword.start, ..keyword };
                let brace = Token { span, tag, starts_line: true };
                tokens.extend(std::iter::repeat_n(brace, self.depth.abs_diff(depth)));
                self.depth = depth;
            }
            _ => {}
        }
        self.counted = tokens.len();
    }
}
