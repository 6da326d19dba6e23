//! Pairs braces by indentation, as a fallback for files whose braces do not balance.
//!
//! Macros and separate `#if`s can hide a brace. A block that starts in column 0 (the margin) nearly
//! always ends there too, which limits the damage to one definition.

use super::stream::Stream;
use crate::c_family::token::{Tag, Token};
use crate::scan::{self, starts_line};

/// How many tokens may lie between the start of a definition and its brace.
const MAX_HEAD_TOKENS: usize = 64;

impl Stream {
    pub(super) fn open_by_layout(&mut self, text: &[u8], token: Token) {
        let at_margin = starts_line(text, token.start as usize) || self.head_is_at_margin(text);
        self.open(token);
        let depth = self.openers.len();
        if at_margin {
            self.openers[depth - 1].margin_depth = depth as u32;
        }
    }

    pub(super) fn close_by_layout(&mut self, text: &[u8], token: Token) {
        let start = token.start as usize;
        let margin_depth = self.margin_depth();
        if starts_line(text, start) {
            if margin_depth > 0 {
                self.close_down_to(margin_depth);
            }
        } else if margin_depth == self.openers.len()
            && token.has(Token::STARTS_LINE)
            && body_continues(text, start + 1)
        {
            return self.push(Token { tag: Tag::Semicolon, ..token });
        }
        self.close(Tag::OpenBrace, token);
    }

    /// A declaration that starts at the margin ends an indented body that was left open.
    pub(super) fn close_before_word(&mut self, text: &[u8], start: usize, end: usize) {
        if !starts_line(text, start) || scan::byte(text, scan::blanks_end(text, end)) == b':' {
            return;
        }
        let follows_statement = self.tokens.last().is_some_and(|last| {
            last.tag == Tag::Semicolon || scan::byte(text, last.start as usize) == b'}'
        });
        if !follows_statement {
            return;
        }
        while self.innermost().is_some_and(|tag| tag != Tag::OpenBrace) {
            self.close_down_to(self.openers.len() - 1);
        }
        if let Some(outside) = self.margin_depth().checked_sub(1) {
            let brace = self.openers[outside].index as usize;
            let is_function = brace > 0 && self.tokens[brace - 1].tag == Tag::Close;
            let first = self.tokens.get(brace + 1);
            if is_function && first.is_some_and(|first| !starts_line(text, first.start as usize)) {
                self.close_down_to(outside);
            }
        }
    }

    fn margin_depth(&self) -> usize {
        self.openers.last().map_or(0, |opener| opener.margin_depth as usize)
    }

    /// Whether the current statement has a line that starts at the margin and is not a label.
    fn head_is_at_margin(&self, text: &[u8]) -> bool {
        let mut next = Tag::OpenBrace;
        for token in self.tokens.iter().rev().take(MAX_HEAD_TOKENS) {
            let start = token.start as usize;
            if matches!(scan::byte(text, start), b';' | b'{' | b'}') {
                break;
            }
            if token.length > 0 && starts_line(text, start) {
                return next != Tag::Colon;
            }
            next = token.tag;
        }
        false
    }
}

/// Whether the code that follows `at`, directives aside, is indented or closes a body.
fn body_continues(text: &[u8], at: usize) -> bool {
    let near = &text[at..text.len().min(at + 256)];
    let mut lines = near.split(|&byte| byte == b'\n' || byte == b'\r').skip(1);
    let next = lines.find(|line| !matches!(line.trim_ascii_start(), [] | [b'#', ..]));
    next.is_some_and(|line| matches!(line[0], b' ' | b'\t' | b'}'))
}
