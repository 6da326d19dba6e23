//! What the recursive-descent parsers share.
//!
//! No text is an error to them. Brackets are matched beforehand, so what a parser does not
//! understand is skipped up to the end of its group. They never go back, so time is linear.

use std::ops::Range;

use srcdex_syntax::{Analysis, Shortfall, Span};

use crate::tokens::{Dialect, Tag, Token, Tokens, tokenise};
use crate::{Binary, Builder, List, Node, NodeId, Space};

/// Bounds the stack. A level of brackets may count twice.
const MAX_DEPTH: u32 = 200;

/// A parser, with the `State` of its language.
pub(crate) struct Parser<'t, State> {
    pub text: &'t [u8],
    tokens: Vec<Token>,
    /// The index of the current token.
    pub at: usize,
    /// The index of the token that ends the current group.
    pub end: usize,
    /// The current token's text, which is empty at the end of a group.
    pub word: &'t [u8],
    pub tag: Tag,
    depth: u32,
    pub shortfall: Option<Shortfall>,
    pub out: Builder,
    pub state: State,
}

impl<'t, State: Default> Parser<'t, State> {
    pub fn new(dialect: Dialect, text: &'t [u8], analysis: &Analysis, out: Builder) -> Self {
        let Tokens { list, is_balanced } =
            tokenise(dialect, text, 0..text.len(), &analysis.regions);
        let mut parser = Parser {
            text,
            at: 0,
            end: list.len(),
            tokens: list,
            word: b"",
            tag: Tag::End,
            depth: 0,
            shortfall: (!is_balanced).then_some(Shortfall::SyntaxError),
            out,
            state: State::default(),
        };
        parser.seek(0);
        parser
    }

    pub fn finish(self, analysis: &mut Analysis) -> Builder {
        analysis.shortfall = self.shortfall;
        self.out
    }
}

/// Reading tokens.
impl<'t, State> Parser<'t, State> {
    #[inline]
    pub fn seek(&mut self, index: usize) {
        self.at = index.min(self.end);
        (self.word, self.tag) = match self.token(self.at) {
            Some(token) => (&self.text[token.start as usize..token.end as usize], token.tag),
            None => (&[][..], Tag::End),
        };
    }

    #[inline]
    pub fn token(&self, index: usize) -> Option<Token> {
        if index < self.end { self.tokens.get(index).copied() } else { None }
    }

    #[inline]
    pub fn word_at(&self, index: usize) -> &'t [u8] {
        self.token(index).map_or(&[], |token| &self.text[token.start as usize..token.end as usize])
    }

    #[inline]
    pub fn tag_at(&self, index: usize) -> Tag {
        self.token(index).map_or(Tag::End, |token| token.tag)
    }

    /// The text of the token after the current one.
    #[inline]
    pub fn peek(&self) -> &'t [u8] {
        self.word_at(self.at + 1)
    }

    /// The index after the token at `index`, or after its group.
    #[inline]
    pub fn after(&self, index: usize) -> usize {
        self.token(index).map_or(self.end, |token| token.partner as usize + 1)
    }

    /// Whether the token at `index` is the first of its line, or the end of the group.
    #[inline]
    pub fn starts_line_at(&self, index: usize) -> bool {
        self.token(index).is_none_or(|token| token.starts_line)
    }

    #[inline]
    pub fn starts_line(&self) -> bool {
        self.starts_line_at(self.at)
    }

    /// Moves past the current token, or past its whole group.
    #[inline]
    pub fn advance(&mut self) {
        self.seek(self.after(self.at));
    }

    #[inline(always)]
    pub fn is(&self, text: &str) -> bool {
        self.word == text.as_bytes()
    }

    #[inline(always)]
    pub fn eat(&mut self, text: &str) -> bool {
        let is_match = self.is(text);
        if is_match {
            self.advance();
        }
        is_match
    }

    /// Where the current token starts.
    #[inline]
    pub fn offset(&self) -> u32 {
        self.tokens.get(self.at).map_or(self.text.len() as u32, |token| token.start)
    }

    #[inline]
    pub fn span_at(&self, index: usize) -> Span {
        let empty = || Span { start: self.offset(), end: self.offset() };
        self.token(index).map_or_else(empty, |token| Span { start: token.start, end: token.end })
    }

    /// From `start` to the end of the last token that was read.
    #[inline]
    pub fn since(&self, start: u32) -> Span {
        let last = self.at.checked_sub(1).and_then(|index| self.tokens.get(index));
        Span { start, end: last.map_or(start, |token| token.end.max(start)) }
    }

    /// Reads the current token, and returns its span.
    #[inline]
    pub fn take(&mut self) -> Span {
        let span = self.span_at(self.at);
        self.advance();
        span
    }

    /// Reads a name. If there is none, the span is empty.
    #[inline]
    pub fn name(&mut self) -> Span {
        if self.tag != Tag::Word {
            return Span { start: self.offset(), end: self.offset() };
        }
        let prefix = if self.word.starts_with(b"r#") { 2 } else { 0 };
        let span = self.take();
        Span { start: span.start + prefix, ..span }
    }

    /// Reads a string, and returns what is between its quotes.
    pub fn string_content(&mut self) -> Span {
        let Span { start, end } = self.take();
        if end < start + 2 {
            Span { start, end: start }
        } else {
            Span { start: start + 1, end: end - 1 }
        }
    }

    /// Records that some text was not understood.
    #[cold]
    pub fn fail(&mut self) {
        self.shortfall.get_or_insert(Shortfall::SyntaxError);
    }
}

/// Combinators.
impl<State> Parser<'_, State> {
    /// Runs `parse` unless that would nest too deeply. Every recursion passes through this.
    #[inline]
    pub fn nested<T: Default>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            self.shortfall = Some(Shortfall::TooDeep);
            self.advance();
            return T::default();
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Runs `parse` as if the text ended before the token `end`, and stops there.
    #[inline]
    pub fn until<T>(&mut self, end: usize, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.end;
        self.end = end.clamp(self.at, outer);
        self.seek(self.at);
        let result = parse(self);
        if self.at < self.end {
            self.fail();
        }
        let stop = std::mem::replace(&mut self.end, outer);
        self.seek(stop);
        result
    }

    /// Runs `parse` inside the brackets that open here, if any do.
    #[inline]
    pub fn group<T: Default>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        if self.tag != Tag::Open {
            return T::default();
        }
        self.nested(|parser| {
            let after = parser.after(parser.at);
            parser.at += 1;
            let result = parser.until(after - 1, parse);
            parser.seek(after);
            result
        })
    }

    /// Runs `item` up to the end of the group. It skips `separator`, and whatever `item` leaves.
    #[inline]
    pub fn repeat(&mut self, separator: &str, mut item: impl FnMut(&mut Self)) {
        while self.tag != Tag::End {
            let start = self.at;
            if !self.eat(separator) {
                item(self);
            }
            if self.at == start {
                self.fail();
                self.advance();
            }
        }
    }

    /// The items between the brackets that open here, which commas separate.
    #[inline]
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> NodeId) -> List {
        let start = self.out.start_list();
        self.group(|parser| {
            parser.repeat(",", |parser| {
                let node = item(parser);
                parser.out.push(node);
            });
        });
        self.out.end_list(start)
    }

    /// One or more items with `separator` between them, which it adds to the innermost list.
    #[inline]
    pub fn separated(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> NodeId) {
        loop {
            let node = item(self);
            self.out.push(node);
            if !self.eat(separator) {
                return;
            }
        }
    }

    /// Runs `parse` in a new block scope.
    #[inline]
    pub fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.out.enter_block();
        let result = parse(self);
        self.out.context = outer;
        result
    }

    /// Runs `parse` on the content of a string, as if it were code.
    pub fn within_string(
        &mut self,
        dialect: Dialect,
        content: Range<usize>,
        parse: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let inner = tokenise(dialect, self.text, content, &[]).list;
        let resume = self.at;
        let outer_end = std::mem::replace(&mut self.end, inner.len());
        let outer = std::mem::replace(&mut self.tokens, inner);
        self.seek(0);
        let node = parse(self);
        self.tokens = outer;
        self.end = outer_end;
        self.seek(resume);
        node
    }

    /// Reads a name as a use.
    #[inline]
    pub fn use_name(&mut self, space: Space) -> NodeId {
        let name = self.name();
        if name.start == name.end {
            NodeId::NONE
        } else {
            self.out.node(Node::Name { name, space })
        }
    }

    /// Reads a name as a member of `owner`.
    #[inline]
    pub fn use_member(&mut self, owner: NodeId, space: Space) -> NodeId {
        let name = self.name();
        if name.start == name.end {
            owner
        } else {
            self.out.node(Node::Member { owner, name, space })
        }
    }

    /// Operands with binary operators between them, down to the precedence `weakest`. `operator`
    /// says which one stands here, and how many tokens it has.
    #[inline]
    pub fn binary(
        &mut self,
        weakest: u8,
        operand: impl Fn(&mut Self) -> NodeId + Copy,
        operator: impl Fn(&Self) -> Option<(Binary, usize)> + Copy,
    ) -> NodeId {
        let mut left = operand(self);
        while let Some((found, length)) = operator(self)
            && precedence(found) >= weakest
        {
            self.seek(self.at + length);
            let outer = self.out.context;
            if matches!(found, Binary::And | Binary::Or) {
                self.out.assume(left, found == Binary::And);
            }
            let right = self.binary(precedence(found) + 1, operand, operator);
            self.out.context.forget_since(outer);
            left = self.out.node(Node::Binary { operator: found, left, right });
        }
        left
    }
}

/// Arithmetic has one level, since its order does not bear on types.
pub(crate) const fn precedence(operator: Binary) -> u8 {
    match operator {
        Binary::Or => 0,
        Binary::And => 1,
        Binary::Equal | Binary::NotEqual | Binary::In | Binary::Compare => 2,
        Binary::Pipe | Binary::Arithmetic => 3,
    }
}

/// The operators that all four languages write alike.
#[inline]
pub(crate) fn common_operator(word: &[u8]) -> Option<Binary> {
    Some(match word {
        b"||" => Binary::Or,
        b"&&" => Binary::And,
        b"==" => Binary::Equal,
        b"!=" => Binary::NotEqual,
        b"<" | b">" | b"<=" | b">=" => Binary::Compare,
        b"|" => Binary::Pipe,
        b"+" | b"-" | b"*" | b"/" | b"%" | b"&" | b"^" | b"<<" | b">>" => Binary::Arithmetic,
        _ => return None,
    })
}

/// Whether `word` is an operator such as `+=`.
#[inline]
pub(crate) fn is_compound_assignment(word: &[u8]) -> bool {
    matches!(
        word,
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'@', b'=']
            | [b'<' | b'>' | b'*' | b'/' | b'&', b'<' | b'>' | b'*' | b'/' | b'^', b'=']
    )
}
