//! Objective-C's classes, protocols, categories, properties and methods.

use super::head::Role;
use super::name::Name;
use super::{Parser, Scope, ScopeKind};
use crate::Kind;
use crate::c_family::token::Tag;

impl Parser<'_> {
    /// Reads what the `@word` at `at` starts.
    pub(super) fn objc_directive(&mut self, at: usize, scope: Scope) -> usize {
        match self.word(at) {
            b"@interface" => self.objc_container(at, Kind::Interface, scope),
            b"@implementation" => self.objc_container(at, Kind::Implementation, scope),
            b"@protocol" => self.objc_container(at, Kind::Protocol, scope),
            b"@property" => self.property(at, scope),
            b"@class" | b"@synthesize" | b"@dynamic" | b"@import" | b"@compatibility_alias" => {
                self.seek(at + 1, |tag| matches!(tag, Tag::Semicolon | Tag::AtWord))
            }
            _ => at + 1,
        }
    }

    fn objc_container(&mut self, keyword: usize, kind: Kind, scope: Scope) -> usize {
        let name = keyword + 1;
        if self.tag(name) != Tag::Word || matches!(self.tag(name + 1), Tag::Semicolon | Tag::Comma)
        {
            return self.seek(name, |tag| matches!(tag, Tag::Semicolon | Tag::AtWord));
        }
        let mut at = self.after_angles(name + 1);
        let index = self.definitions.len();
        let extent = self.span(keyword, at);
        let mut inside = scope;
        if self.tag(at) == Tag::OpenParen {
            // A category adds to a class that is defined elsewhere.
            inside.container = self.containers.child(scope.container, "::", self.word(name), None);
            if self.tag(at + 1) == Tag::Word {
                self.define(Name::word(at + 1), Kind::Category, extent, inside);
            }
            at = self.after(at);
        } else {
            self.define(Name::word(name), kind, extent, scope);
            inside = self.inside_latest(scope.kind);
        }
        let is_defined = self.definitions.len() > index;
        if self.tag(at) == Tag::Colon && self.tag(at + 1) == Tag::Word {
            at += 2;
        }
        at = self.after_angles(at);
        if self.tag(at) == Tag::Less {
            at = self.seek(at + 1, |tag| !matches!(tag, Tag::Word | Tag::Comma));
            at = self.after_optional(Tag::Greater, at);
        }
        if self.tag(at) == Tag::OpenBrace {
            at = self.declarations_in(at, inside.at(ScopeKind::InstanceVariables));
        }
        let end = self.nested(|parser| parser.objc_members(at, inside, scope)).unwrap_or(at);
        if is_defined {
            self.definitions[index].extent.end = self.token(end - 1).end();
        }
        end
    }

    /// Reads up to `@end`. The C declarations among the members belong to the scope `outside`.
    fn objc_members(&mut self, mut at: usize, inside: Scope, outside: Scope) -> usize {
        while !self.tag(at).closes() {
            let scope = match (self.tag(at), self.word(at)) {
                (Tag::AtWord, b"@end") => return at + 1,
                (Tag::AtWord, b"@interface" | b"@implementation" | b"@protocol") => break,
                (Tag::AtWord | Tag::Sign, _) => inside,
                _ => outside,
            };
            at = self.declaration(at, scope).max(self.after(at));
        }
        at
    }

    fn property(&mut self, keyword: usize, scope: Scope) -> usize {
        let first = self.after_optional(Tag::OpenParen, keyword + 1);
        let mut head = self.head(first, Role::Enclosed, scope);
        loop {
            let end = self.after_optional(Tag::Semicolon, head.end);
            if let Some(declarator) = head.declarator {
                self.define(declarator.name, Kind::Property, self.span(keyword, end), scope);
            }
            if self.tag(head.end) != Tag::Comma {
                return end;
            }
            head = self.head(head.end + 1, Role::Following, scope);
        }
    }

    /// Reads the method whose `+` or `-` is at `sign`. It is named by the first word of its
    /// selector, which is what users search for. The rest is its signature.
    pub(super) fn objc_method(&mut self, sign: usize, scope: Scope) -> usize {
        let name = self.after_optional(Tag::OpenParen, sign + 1);
        if !self.is_name_or_keyword(name) {
            return name;
        }
        let stop = self.seek(name + 1, |tag| {
            matches!(tag, Tag::Semicolon | Tag::OpenBrace | Tag::Sign | Tag::AtWord)
        });
        // A semicolon may precede the body.
        let body = self.after_optional(Tag::Semicolon, stop);
        let has_body = self.tag(body) == Tag::OpenBrace;
        let kind = if has_body { Kind::Method } else { Kind::Prototype };
        let end = self.after_optional(Tag::OpenBrace, body);
        let signature = (self.tag(name + 1) == Tag::Colon).then(|| self.span(name + 1, stop));
        self.define(Name::word(name), kind, self.span(sign, end), scope).signature = signature;
        if !has_body {
            return end;
        }
        let inside = self.inside_latest(ScopeKind::Block);
        let mut at = name + 1;
        while at < stop {
            let argument = self.after_optional(Tag::OpenParen, at + 1);
            if self.tag(at) == Tag::Colon && self.tag(argument) == Tag::Word {
                let extent = self.span(at + 1, argument + 1);
                self.define(Name::word(argument), Kind::Argument, extent, inside);
            }
            at = self.after(at);
        }
        self.block(body, inside)
    }
}
