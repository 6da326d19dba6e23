//! Structs, unions, classes and enums.

use super::head::{Head, Role};
use super::name::{Name, Style};
use super::{Parser, Scope, ScopeKind};
use crate::Kind;
use crate::c_family::token::Tag;

/// The names between `struct` and the next punctuation.
struct TypeNames {
    first: Option<Name>,
    /// The type's name, if a body follows.
    defined: Option<Name>,
    /// Whether the last name is followed by `(...)`, as in a function's head.
    ends_in_call: bool,
    end: usize,
}

impl Parser<'_> {
    /// Reads the type that `struct` or its like, at `keyword`, defines or refers to.
    pub(super) fn tagged_type(
        &mut self,
        start: usize,
        keyword: usize,
        role: Role,
        scope: Scope,
        head: &mut Head,
    ) -> usize {
        let kind = match self.tag(keyword) {
            Tag::Struct => Kind::Struct,
            Tag::Union => Kind::Union,
            Tag::Class => Kind::Class,
            _ => Kind::Enum,
        };
        let is_scoped =
            kind == Kind::Enum && matches!(self.tag(keyword + 1), Tag::Class | Tag::Struct);
        let names = self.type_names(keyword + 1 + usize::from(is_scoped));
        let mut body = names.end;
        if self.tag(body) == Tag::Colon {
            body = self.seek(body, |tag| {
                matches!(tag, Tag::OpenBrace | Tag::Semicolon)
                    || matches!(tag, Tag::Struct | Tag::Union | Tag::Class | Tag::Enum)
            });
        }
        // `struct stat status{};`
        let is_variable = self.is_cpp()
            && body == names.end
            && !self.holds_statements(body)
            && names.first.zip(names.defined).is_some_and(|(first, last)| {
                first.end == last.start && self.style(first) == Style::Ordinary
            });
        if self.tag(body) != Tag::OpenBrace || names.ends_in_call || is_variable {
            let Some(first) = names.first else { return names.end };
            // `class API_EXPORT Widget;` declares no variable.
            let is_forward = self.is_cpp()
                && self.tag(body) == Tag::Semicolon
                && !head.specifiers.is_typedef
                && self.style(first) == Style::MacroCase;
            return if is_forward { names.end } else { first.end };
        }
        let end = self.after(body);
        if role != Role::Leading {
            return end;
        }
        let mut inside = scope.at(ScopeKind::Record);
        if let Some(name) = names.defined {
            let first = head.after_body.unwrap_or(self.template_start(start));
            self.define(name, kind, self.span(first, end), scope);
            inside = self.inside_latest(ScopeKind::Record);
        } else if head.specifiers.is_typedef
            && let Some(name) = self.typedef_name(end)
        {
            inside.container =
                self.containers.child(scope.container, "::", self.word(name), Some(kind));
        }
        head.after_body = Some(end);
        match kind {
            Kind::Enum => self.enumerators(body, inside),
            _ => self.declarations_in(body, inside),
        }
    }

    /// Where the `template <...>` that ends just before `at` starts, or else `at`.
    fn template_start(&self, at: usize) -> usize {
        let before = self.token(at.wrapping_sub(1));
        let keyword = (before.partner as usize).wrapping_sub(1);
        if before.tag == Tag::Greater && self.tag(keyword) == Tag::Template { keyword } else { at }
    }

    fn type_names(&self, mut at: usize) -> TypeNames {
        let mut names = TypeNames { first: None, defined: None, ends_in_call: false, end: at };
        loop {
            at = match self.tag(at) {
                Tag::Attribute => self.after_optional(Tag::OpenParen, at + 1),
                Tag::Qualifier => at + 1,
                Tag::OpenBracket if self.tag(at + 1) == Tag::OpenBracket => self.after(at),
                Tag::Word | Tag::Scope => {
                    let Some(name) = self.name(at) else { break };
                    if self.tag(name.end) == Tag::OpenParen {
                        let end = self.after(name.end);
                        let is_macro = self.style(name) != Style::Ordinary
                            && !matches!(self.tag(name.end + 1), Tag::Star | Tag::Caret);
                        names.ends_in_call = names.first.is_some() || !is_macro;
                        let first = if is_macro { Name { end, ..name } } else { name };
                        names.first.get_or_insert(first);
                        if !is_macro {
                            break;
                        }
                        end
                    } else {
                        names.first.get_or_insert(name);
                        let is_suffix = names.defined.is_some_and(|earlier| {
                            matches!(self.word(at), b"final" | b"sealed")
                                || self.style(name) == Style::MacroCase
                                    && self.style(earlier) == Style::Ordinary
                        });
                        if !is_suffix {
                            names.defined = Some(name);
                            names.ends_in_call = false;
                        }
                        name.end
                    }
                }
                _ => break,
            };
        }
        TypeNames { end: at, ..names }
    }

    /// The first name that a `typedef` gives to the body that ends at `at`.
    fn typedef_name(&mut self, at: usize) -> Option<usize> {
        let scope = Scope { kind: ScopeKind::File, container: None };
        let mut name = at;
        while matches!(self.tag(name), Tag::Attribute | Tag::Qualifier | Tag::Star) {
            name = self.after_optional(Tag::OpenParen, name + 1);
        }
        // Reading on through another type would take quadratic time.
        let stop = self.seek(name, |tag| !matches!(tag, Tag::Word | Tag::OpenParen));
        if matches!(self.tag(stop), Tag::Semicolon | Tag::Comma) {
            name = self.head(name, Role::Following, scope).declarator?.name.last;
        }
        (self.tag(name) == Tag::Word).then_some(name)
    }

    /// Defines the enumerators in the braces at `open`.
    pub(super) fn enumerators(&mut self, open: usize, scope: Scope) -> usize {
        let mut at = open + 1;
        while !self.tag(at).closes() {
            at = match (self.tag(at), self.tag(at + 1)) {
                // A macro that expands to enumerators, with or without a comma after it.
                (Tag::Word, Tag::OpenParen) => self.after(at + 1),
                (Tag::Word, Tag::Word)
                    if self.starts_line(at + 1) && self.tag(at + 2) != Tag::OpenParen =>
                {
                    at + 1
                }
                (Tag::Word, _) => {
                    let end = self
                        .seek(at, |tag| matches!(tag, Tag::Comma | Tag::ArmEnd | Tag::Semicolon));
                    self.define(Name::word(at), Kind::Enumerator, self.span(at, end), scope);
                    end
                }
                (Tag::Assign, _) => self.seek(at, |tag| tag == Tag::Comma),
                _ => self.after(at),
            };
        }
        self.after(open)
    }
}
