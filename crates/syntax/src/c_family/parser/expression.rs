//! Expressions, which matter only for the lambdas and blocks inside them.

use super::name::Name;
use super::{Parser, Scope, ScopeKind};
use crate::Kind;
use crate::c_family::Dialect;
use crate::c_family::token::Tag;

/// How many tokens may lie between a lambda's parameters and its body.
const MAX_LAMBDA_SUFFIX_TOKENS: usize = 32;

impl Parser<'_> {
    /// Reads to the end of a statement, which a macro may leave without a semicolon.
    pub(super) fn expression_statement(&mut self, at: usize, scope: Scope) -> usize {
        let end = self.expression(at, false, scope);
        self.after_optional(Tag::Semicolon, end)
    }

    /// Reads to the comma or semicolon after a declarator.
    pub(super) fn initialiser(&mut self, at: usize, scope: Scope) -> usize {
        self.expression(at, true, scope)
    }

    #[inline]
    fn expression(&mut self, mut at: usize, ends_at_comma: bool, scope: Scope) -> usize {
        loop {
            at = self.seek(at, |tag| {
                tag.opens()
                    || matches!(tag, Tag::Semicolon | Tag::Caret | Tag::Jump | Tag::Case)
                    || matches!(tag, Tag::Condition | Tag::For | Tag::Prefix)
                    || tag == Tag::Comma && ends_at_comma
            });
            at = match self.tag(at) {
                Tag::OpenBrace if !ends_at_comma && self.holds_statements(at) => return at,
                Tag::OpenParen | Tag::OpenBracket | Tag::OpenBrace | Tag::Caret => {
                    self.lambda(at, scope).unwrap_or_else(|| {
                        self.expression_in(at, scope);
                        self.after(at)
                    })
                }
                _ => return at,
            };
        }
    }

    /// Reads what the brackets at `open` hold.
    #[inline]
    pub(super) fn expression_in(&mut self, open: usize, scope: Scope) {
        // In C only a statement can define, and most brackets hold none.
        if self.holds_statements(open) || self.is_cpp() {
            self.lambdas_between(open + 1, self.after(open) - 1, scope);
        }
    }

    /// Reads the lambdas and statements at any depth from `at` up to `end`.
    pub(super) fn lambdas_between(&mut self, mut at: usize, end: usize, scope: Scope) {
        while at < end {
            at = match self.tag(at) {
                Tag::OpenParen if !self.holds_statements(at) && !self.is_cpp() => self.after(at),
                Tag::OpenBracket | Tag::Caret => self.lambda(at, scope).unwrap_or(at + 1),
                Tag::OpenBrace if self.holds_statements(at) && !self.is_list(at) => {
                    self.block(at, scope)
                }
                Tag::Condition | Tag::For => self.header(at, scope.at(ScopeKind::Block)),
                // The members in `sizeof(struct { int a; })` are not locals.
                Tag::Struct | Tag::Union | Tag::Class => {
                    self.after_optional(Tag::OpenBrace, at + 1)
                }
                _ => at + 1,
            };
        }
    }

    /// Whether the braces at `open` end as an initialiser does, and not as a block.
    fn is_list(&self, open: usize) -> bool {
        let last = self.after(open) - 2;
        matches!(self.tag_before(open), Tag::Assign | Tag::Word | Tag::Greater | Tag::OpenBrace)
            && self.tag(last) != Tag::Semicolon
    }

    /// Reads the C++ lambda or Objective-C block at `start`, if there is one.
    #[inline]
    fn lambda(&mut self, start: usize, scope: Scope) -> Option<usize> {
        let introducer_end = match self.tag(start) {
            Tag::OpenBracket if self.is_cpp() => self.after_angles(self.after(start)),
            Tag::Caret if self.dialect.has(Dialect::OBJC) => {
                start + 1 + usize::from(matches!(self.tag(start + 1), Tag::Word | Tag::Type))
            }
            _ => return None,
        };
        if matches!(self.tag_before(start), Tag::Word | Tag::Type | Tag::Operator) {
            return None;
        }
        let body = self.lambda_body(self.after_optional(Tag::OpenParen, introducer_end))?;
        let scope = scope.at(ScopeKind::Block);
        if self.tag(start) == Tag::OpenBracket {
            self.captures(start, scope);
        }
        if self.tag(introducer_end) == Tag::OpenParen {
            self.parameters(introducer_end + 1, Kind::Argument, scope);
        }
        Some(self.block(body, scope))
    }

    fn lambda_body(&self, mut at: usize) -> Option<usize> {
        for _ in 0..MAX_LAMBDA_SUFFIX_TOKENS {
            at = match self.tag(at) {
                Tag::OpenBrace => return Some(at),
                Tag::Word | Tag::Type | Tag::TypeOf | Tag::Attribute => {
                    self.after_optional(Tag::OpenParen, self.after_angles(at + 1))
                }
                Tag::Storage | Tag::Qualifier | Tag::Arrow | Tag::Scope | Tag::Struct => at + 1,
                Tag::Star | Tag::Amp | Tag::AmpAmp | Tag::Requires => at + 1,
                _ => return None,
            };
        }
        None
    }

    /// Defines the names of `[total = 0, &out = stream]`.
    fn captures(&mut self, open: usize, scope: Scope) {
        let mut at = open + 1;
        while !self.tag(at).closes() {
            let name = self.after_optional(Tag::Amp, at);
            let end = self.seek(at, |tag| tag == Tag::Comma);
            if self.tag(name) == Tag::Word && self.tag(name + 1) == Tag::Assign {
                self.define(Name::word(name), Kind::Local, self.span(at, end), scope);
            }
            at = self.after_optional(Tag::Comma, end);
        }
    }
}
