//! Invocations of macros that define names, or that wrap members.

use std::ops::Range;

use super::head::{Declarator, Head};
use super::name::Name;
use super::{Parser, Scope, ScopeKind};
use crate::c_family::token::Tag;
use crate::{Kind, MacroParameters, MacroRule};

impl Parser<'_> {
    /// Reads the macro invocation in `head`, whose arguments open at `open`, if it defines
    /// anything.
    pub(super) fn invocation(
        &mut self,
        start: usize,
        head: &Head,
        declarator: Declarator,
        open: usize,
        scope: Scope,
    ) -> Option<usize> {
        if scope.kind == ScopeKind::Record && !declarator.typed && self.holds_statements(open) {
            let wraps_members = self.tag_before(self.after(open) - 1) == Tag::Semicolon;
            if wraps_members {
                self.declarations_in(open, scope);
                return Some(head.end);
            }
        }
        let rule = self.rules.find(self.word(declarator.name.start))?;
        let name = self.word_argument(open, rule.argument)?;
        let has_body = self.tag(head.end) == Tag::OpenBrace;
        // `LIST_HEAD(tag, item) heads;` makes a type, and a test's name needs a body.
        if self.tag(self.after(open)) == Tag::Word && !head.is_invocation
            || !has_body && (rule.container.is_some() || rule.kind == Kind::Enum)
            || rule.kind == Kind::Function && scope.kind == ScopeKind::Block
        {
            return None;
        }
        let end = match self.tag(head.end) {
            Tag::OpenBrace | Tag::Semicolon => self.after(head.end),
            _ => head.end,
        };
        self.define_by_rule(rule, name, open, start..end, head, scope);
        if has_body {
            let inside = self.inside_latest(ScopeKind::Block);
            self.macro_parameters(rule.parameters, open, inside);
            match rule.kind {
                Kind::Enum => self.enumerators(head.end, inside),
                Kind::Struct | Kind::Union | Kind::Class => {
                    self.declarations_in(head.end, inside.at(ScopeKind::Record))
                }
                Kind::Namespace => self.declarations_in(head.end, inside.at(ScopeKind::File)),
                _ => self.block(head.end, inside),
            };
        }
        Some(end)
    }

    fn define_by_rule(
        &mut self,
        rule: &MacroRule,
        name: usize,
        open: usize,
        extent: Range<usize>,
        head: &Head,
        mut scope: Scope,
    ) {
        let kind = match rule.kind {
            Kind::Variable if head.specifiers.is_extern => Kind::ExternVar,
            Kind::Variable if head.specifiers.is_typedef => Kind::Typedef,
            Kind::Variable => scope.variable_kind(),
            kind => kind,
        };
        if let Some(container) = rule.container.and_then(|index| self.word_argument(open, index)) {
            scope.container =
                self.containers.child(scope.container, "::", self.word(container), None);
        }
        let signature = match rule.parameters {
            MacroParameters::List(index) => self
                .argument(open, index)
                .filter(|&list| list > name && self.tag(list) == Tag::OpenParen)
                .map(|list| self.brackets(list)),
            _ => None,
        };
        let spelling = rule.spelling(self.word(name));
        let extent = self.span(extent.start, extent.end);
        let definition = self.define(Name::word(name), kind, extent, scope);
        definition.spelling = spelling;
        definition.signature = signature;
    }

    fn macro_parameters(&mut self, parameters: MacroParameters, open: usize, scope: Scope) {
        match parameters {
            MacroParameters::None => {}
            MacroParameters::List(index) => {
                let list = self.argument(open, index).filter(|&at| self.tag(at) == Tag::OpenParen);
                if let Some(list) = list {
                    self.parameters(list + 1, Kind::Argument, scope);
                }
            }
            MacroParameters::Declarations(index) => {
                if let Some(first) = self.argument(open, index) {
                    self.parameters(first, Kind::Argument, scope);
                }
            }
            MacroParameters::Pairs(index) => {
                let mut next = self.argument(open, index);
                while let Some(start) = next
                    && let Some(name) = self.next_argument(start)
                {
                    if self.tag(name) == Tag::Word {
                        let extent = self.span(start, name + 1);
                        self.define(Name::word(name), Kind::Argument, extent, scope);
                    }
                    next = self.next_argument(name);
                }
            }
        }
    }

    /// The first token of the argument numbered `index`.
    fn argument(&self, open: usize, index: usize) -> Option<usize> {
        (0..index).try_fold(open + 1, |at, _| self.next_argument(at))
    }

    fn next_argument(&self, at: usize) -> Option<usize> {
        let end = self.seek(at, |tag| tag == Tag::Comma);
        (self.tag(end) == Tag::Comma).then_some(end + 1)
    }

    /// The argument numbered `index`, if it is one word, or an array's name and size.
    fn word_argument(&self, open: usize, index: usize) -> Option<usize> {
        self.argument(open, index).filter(|&at| {
            self.is_name_or_keyword(at)
                && matches!(self.tag(at + 1), Tag::Comma | Tag::Close | Tag::OpenBracket)
        })
    }
}
