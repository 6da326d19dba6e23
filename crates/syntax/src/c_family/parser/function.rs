//! Function definitions: their parameters, and everything else that precedes the body.

use super::head::{Call, Contents, Declarator, Head, Role};
use super::name::{Name, Style};
use super::{Parser, Scope, ScopeKind};
use crate::Kind;
use crate::c_family::token::Tag;

/// How many tokens may declare the parameters of a K&R definition.
const MAX_OLD_STYLE_TOKENS: usize = 160;

impl Parser<'_> {
    /// Reads the function definition that `head` starts, if it has a body.
    pub(super) fn function(
        &mut self,
        start: usize,
        head: &Head,
        declarator: Declarator,
        scope: Scope,
    ) -> Option<usize> {
        let Call { open, contents } = declarator.call?;
        if scope.kind == ScopeKind::Block
            && (self.tag(head.end) != Tag::OpenBrace
                || !matches!(contents, Contents::Parameters | Contents::Empty))
        {
            return None;
        }
        let old_style_body = self.old_style_body(head, head.end, scope);
        let suffix_end = self.after_function_suffix(head.end);
        let is_try_block = self.tag(suffix_end) == Tag::Prefix;
        let initialisers = suffix_end + usize::from(is_try_block);
        let stop = old_style_body.unwrap_or_else(|| self.after_initialisers(initialisers));
        // With a head in each arm of `#if`, the last one reads the body that they share.
        let is_shared = self.tag(stop) == Tag::ArmEnd && self.token(stop).partner != 0;
        let mut body = if is_shared { self.token(stop).partner as usize } else { stop };
        // The heads may share their last parameters too.
        if is_shared && self.word(self.after(open) - 1).is_empty() {
            body = self.seek(body, |tag| matches!(tag, Tag::OpenBrace | Tag::Semicolon)) + 1;
        }
        if self.tag(body) != Tag::OpenBrace {
            return (stop > initialisers).then_some(stop);
        }
        let mut handlers_end = self.after(body);
        while is_try_block && !is_shared && self.tag(handlers_end) == Tag::Catch {
            let handler = self.after_optional(Tag::OpenParen, handlers_end + 1);
            handlers_end = self.after_optional(Tag::OpenBrace, handler);
        }

        let mut inside = scope.at(ScopeKind::Block);
        if !self.is_macro_with_body(declarator, contents, scope) {
            let extent = self.span(start, handlers_end);
            let signature = self.brackets(open);
            self.define(declarator.name, Kind::Function, extent, scope).signature = Some(signature);
            inside = self.inside_latest(ScopeKind::Block);
        }
        match old_style_body {
            Some(_) => self.old_style_parameters(open, inside),
            None => self.parameters(open + 1, Kind::Argument, inside),
        }
        if is_shared {
            return Some(stop);
        }
        if old_style_body.is_none() {
            self.lambdas_between(initialisers, body, inside);
        }
        let mut at = self.block(body, inside);
        while at < handlers_end {
            at = self.statement(at, inside);
        }
        Some(at)
    }

    /// Whether this is `CHECK_CASE(a, b) { ... }`, which defines a function of some other name.
    fn is_macro_with_body(&self, declarator: Declarator, contents: Contents, scope: Scope) -> bool {
        let name = declarator.name;
        if self.is_constructor(name, scope) || !name.is_word() {
            return false;
        }
        let in_capitals = matches!(self.style(name), Style::MacroCase | Style::Capitals);
        match contents {
            Contents::Values => in_capitals || !declarator.typed,
            Contents::Unclear if in_capitals => !declarator.typed || !self.is_cpp(),
            _ => in_capitals && !declarator.typed,
        }
    }

    /// Defines the names in the list of parameters whose first token is `at`.
    pub(super) fn parameters(&mut self, mut at: usize, kind: Kind, scope: Scope) {
        while !self.tag(at).closes() {
            // C++23 marks an explicit object parameter with `this`.
            let start = at + usize::from(self.word(at) == b"this" && self.is_cpp());
            let head = self.head(start, Role::Enclosed, scope.at(ScopeKind::File));
            let end = self.seek(head.end, |tag| matches!(tag, Tag::Comma | Tag::ArmEnd));
            if let Some(declarator) = head.declarator
                && declarator.typed
                && declarator.name.is_word()
                && (end == head.end || self.tag(head.end) == Tag::Assign)
            {
                self.define(declarator.name, kind, self.span(at, end), scope);
            }
            at = end + usize::from(!self.tag(end).closes());
        }
    }

    fn old_style_parameters(&mut self, open: usize, scope: Scope) {
        for at in (open + 1..self.after(open) - 1).step_by(2) {
            self.define(Name::word(at), Kind::Argument, self.span(at, at + 1), scope);
        }
    }

    /// The body of a K&R definition, `f(a, b) int a; char *b; {`, whose `)` is just before `end`.
    pub(super) fn old_style_body(&self, head: &Head, end: usize, scope: Scope) -> Option<usize> {
        let Call { open, contents } = head.declarator?.call?;
        if contents != Contents::Unclear
            || scope.kind != ScopeKind::File
            || self.after(open) != end
            || end - open > MAX_OLD_STYLE_TOKENS
            || matches!(self.tag(end), Tag::Semicolon | Tag::OpenBrace)
        {
            return None;
        }
        let names = || (open + 1..end - 1).step_by(2);
        if !names().all(|at| self.tag(at) == Tag::Word && !self.tag(at + 1).opens()) {
            return None;
        }
        let mut at = end;
        let mut declares_parameter = false;
        for _ in 0..MAX_OLD_STYLE_TOKENS {
            match self.tag(at) {
                Tag::Semicolon if !declares_parameter => break,
                Tag::Semicolon if self.tag(at + 1) == Tag::OpenBrace => return Some(at + 1),
                Tag::Semicolon => declares_parameter = false,
                Tag::Word if !declares_parameter => {
                    declares_parameter = names().any(|name| self.word(name) == self.word(at));
                }
                Tag::OpenParen if self.tag(at + 1) == Tag::Star => declares_parameter = true,
                Tag::OpenParen if !declares_parameter => break,
                Tag::OpenBrace | Tag::Assign | Tag::Close | Tag::End => break,
                _ => {}
            }
            at = self.after(at);
        }
        None
    }

    /// Steps over a trailing return type and a `requires` clause.
    pub(super) fn after_function_suffix(&self, mut at: usize) -> usize {
        if self.tag(at) == Tag::Arrow && self.is_cpp() {
            at = self.seek(at + 1, |tag| {
                matches!(tag, Tag::OpenBrace | Tag::Semicolon | Tag::Assign | Tag::Requires)
                    || matches!(tag, Tag::Prefix | Tag::ArmEnd | Tag::Comma | Tag::Arrow)
            });
        }
        self.after_requires(at)
    }

    /// Steps over a `requires` clause, if there is one at `at`.
    pub(super) fn after_requires(&self, mut at: usize) -> usize {
        if self.tag(at) != Tag::Requires {
            return at;
        }
        loop {
            at += 1;
            at += usize::from(self.word(at) == b"!");
            at = match self.tag(at) {
                Tag::Requires => {
                    let body = self.after_optional(Tag::OpenParen, at + 1);
                    self.after_optional(Tag::OpenBrace, body)
                }
                Tag::OpenParen | Tag::Literal => self.after(at),
                _ => self.name(at).map_or(at, |name| self.after_optional(Tag::OpenParen, name.end)),
            };
            if !matches!(self.tag(at), Tag::AmpAmp | Tag::OrOr) {
                return at;
            }
        }
    }

    /// Steps over a constructor's `: a(1), b{2}`, if there is one at `at`.
    fn after_initialisers(&self, mut at: usize) -> usize {
        if self.tag(at) != Tag::Colon || !self.is_cpp() {
            return at;
        }
        loop {
            at = self.seek(at, |tag| matches!(tag, Tag::OpenBrace | Tag::Semicolon));
            let initialises = self.tag(at) == Tag::OpenBrace
                && matches!(self.tag_before(at), Tag::Word | Tag::Greater)
                && matches!(
                    self.tag(self.after(at)),
                    Tag::Comma | Tag::OpenBrace | Tag::Ellipsis | Tag::ArmEnd
                );
            if !initialises {
                return at;
            }
            at = self.after(at);
        }
    }
}
