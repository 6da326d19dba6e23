//! Statements, for the locals and labels that they define.

use super::head::Role;
use super::name::{Name, Style};
use super::{Parser, Scope, ScopeKind};
use crate::Kind;
use crate::c_family::Dialect;
use crate::c_family::token::Tag;

impl Parser<'_> {
    /// Reads the statements in the brackets at `open`.
    pub(super) fn block(&mut self, open: usize, scope: Scope) -> usize {
        let scope = scope.at(ScopeKind::Block);
        self.enter(open, |parser| {
            let mut at = open + 1;
            while !parser.tag(at).closes() {
                at = parser.statement(at, scope);
            }
        })
    }

    /// Reads a statement, or only the header of a control statement such as `if`.
    pub(super) fn statement(&mut self, at: usize, scope: Scope) -> usize {
        match self.tag(at) {
            Tag::Semicolon | Tag::Prefix | Tag::ArmEnd | Tag::Colon | Tag::Default => at + 1,
            Tag::OpenBrace => self.block(at, scope),
            Tag::Condition | Tag::For | Tag::Catch => self.header(at, scope),
            Tag::Case => self.seek(at + 1, |tag| matches!(tag, Tag::Colon | Tag::Semicolon)),
            Tag::Jump => self.expression_statement(at + 1, scope),
            Tag::Using | Tag::Namespace => self.alias(at, at, scope),
            Tag::AtWord if self.word(at) == b"@catch" => self.header(at, scope),
            Tag::Word => match self.tag(at + 1) {
                Tag::Colon => {
                    self.define(Name::word(at), Kind::Label, self.span(at, at + 2), scope);
                    at + 2
                }
                Tag::Arrow | Tag::Assign | Tag::Other | Tag::OpenBracket => {
                    self.expression_statement(at, scope)
                }
                // A macro that wraps statements.
                Tag::OpenParen if self.tag(self.after(at + 1) - 2) == Tag::Semicolon => {
                    self.block(at + 1, scope)
                }
                Tag::Word if self.is_cpp() && matches!(self.word(at), b"emit" | b"Q_EMIT") => {
                    at + 1
                }
                Tag::OpenParen if self.is_plain_call(at) => {
                    self.expression_in(at + 1, scope);
                    self.after(at + 1) + 1
                }
                // A macro that needs no semicolon.
                Tag::Word
                    if self.starts_line(at + 1)
                        && self.style(Name::word(at)) == Style::MacroCase =>
                {
                    at + 1
                }
                _ => self.declaration_or_expression(at, scope),
            },
            _ => self.declaration_or_expression(at, scope),
        }
    }

    /// Whether `name(...);` is at `at` and defines nothing: the commonest statement by far.
    fn is_plain_call(&self, at: usize) -> bool {
        self.tag(self.after(at + 1)) == Tag::Semicolon && self.rules.find(self.word(at)).is_none()
    }

    fn declaration_or_expression(&mut self, start: usize, scope: Scope) -> usize {
        let head = self.head(start, Role::Leading, scope);
        // `ready && start(x);` would otherwise parse as the declaration of a reference.
        let is_conjunction = head.declarator.is_some_and(|declarator| {
            declarator.call.is_some() && self.tag_before(declarator.name.start) == Tag::AmpAmp
        });
        if !is_conjunction && let Some(end) = self.try_declaration(start, &head, scope) {
            return end;
        }
        let unread = head.after_body.unwrap_or(start);
        self.lambdas_between(unread, head.end, scope);
        let heads_statement = head.is_invocation
            && !matches!(
                self.tag(head.end),
                Tag::Other | Tag::Sign | Tag::OpenParen | Tag::OpenBracket
            );
        if heads_statement {
            return head.end;
        }
        self.expression_statement(head.end, scope).max(self.after(start))
    }

    /// Reads `if (...)` or its like, whose keyword is at `keyword`.
    pub(super) fn header(&mut self, keyword: usize, scope: Scope) -> usize {
        // `if constexpr`, `for co_await`
        let open =
            keyword + 1 + usize::from(matches!(self.tag(keyword + 1), Tag::Storage | Tag::Other));
        if self.tag(open) != Tag::OpenParen {
            return keyword + 1;
        }
        self.enter(open, |parser| match parser.tag(keyword) {
            Tag::Catch | Tag::AtWord => parser.parameters(open + 1, Kind::Local, scope),
            Tag::Condition if !parser.is_cpp() => parser.expression_in(open, scope),
            tag => parser.clauses(open, tag == Tag::For, scope),
        })
    }

    /// Reads the clauses of a header, any of which may declare.
    fn clauses(&mut self, open: usize, is_loop: bool, scope: Scope) {
        let mut at = open + 1;
        while !self.tag(at).closes() {
            let start = at;
            let head = self.head(start, Role::Enclosed, scope);
            let is_first = start == open + 1;
            let declarator = head.declarator.filter(|declarator| declarator.typed);
            let declares = match self.tag(head.end) {
                Tag::Assign | Tag::OpenBrace => true,
                Tag::Colon => is_loop,
                Tag::Semicolon | Tag::Comma => is_first,
                _ => false,
            };
            at = match (head.bindings, declarator) {
                (Some(bindings), _) => self.bindings(bindings, scope),
                (_, Some(_)) if declares => self.declarators(start, &head, scope),
                _ => {
                    if is_loop && is_first {
                        self.enumeration_variable(start, head.end, scope);
                    }
                    let end = self.seek(start, |tag| tag == Tag::Semicolon);
                    self.lambdas_between(start, end, scope);
                    self.after_optional(Tag::Semicolon, end)
                }
            };
        }
    }

    /// Defines the variable of Objective-C's `for (Item *item in items)`.
    fn enumeration_variable(&mut self, start: usize, end: usize, scope: Scope) {
        if !self.dialect.has(Dialect::OBJC) {
            return;
        }
        let keyword = (start + 2..end).take(16).find(|&at| self.word(at) == b"in");
        if let Some(keyword) = keyword.filter(|&keyword| self.tag(keyword - 1) == Tag::Word) {
            self.define(Name::word(keyword - 1), Kind::Local, self.span(start, keyword), scope);
        }
    }
}
