//! Parsing types from tokens and from declarations.

use std::ops::Range;

use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Kind, Span};

use super::CppResolver;
use super::code::{Code, Path};
use super::conventions::builtin_named;
use super::lookup::{Entity, Want};
use super::types::{Argument, Instance, Shape, Type};
use crate::languages::is_record;
use crate::occurrence::Occurrence;

/// The part of a declaration before its first declarator.
pub(super) struct Specifiers {
    pub base: Base,
    pub is_const: bool,
    /// The first token that is not a specifier.
    pub end: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Base {
    None,
    Builtin(&'static str),
    Named(Path),
    Auto,
    /// The brackets after `typeof`.
    TypeOf(usize),
    /// The braces of a record without a name.
    Body(usize),
}

impl Base {
    /// The type after one more of its keywords, as in `unsigned long int`.
    fn with_keyword(self, keyword: &[u8]) -> Base {
        match (keyword, self) {
            (b"auto" | b"__auto_type", _) => Base::Auto,
            (b"int" | b"signed", Base::Builtin(_)) => self,
            (b"long", Base::Builtin("unsigned" | "uint64_t")) => Base::Builtin("uint64_t"),
            _ => Base::Builtin(builtin_named(keyword).unwrap_or("int")),
        }
    }
}

impl Code<'_> {
    /// The specifiers that start `tokens`, which end before any declared name.
    pub fn specifiers(&self, tokens: Range<usize>) -> Specifiers {
        let mut base = Base::None;
        let mut is_const = false;
        let mut is_tagged = false;
        let mut at = tokens.start;
        while at < tokens.end {
            let tag = self.tag(at);
            is_const |= tag == Tag::Qualifier && self.word(at) == b"const";
            is_tagged |= matches!(tag, Tag::Struct | Tag::Union | Tag::Class | Tag::Enum);
            at = match tag {
                Tag::Template => self.after_angles(at + 1),
                Tag::Storage | Tag::Typedef | Tag::Extern | Tag::Friend | Tag::Qualifier => at + 1,
                Tag::Struct | Tag::Union | Tag::Class | Tag::Enum => at + 1,
                Tag::Literal if self.tag_before(at) == Tag::Extern => at + 1,
                Tag::Attribute => self.after_optional(Tag::OpenParen, at + 1),
                Tag::OpenBracket if self.tag(at + 1) == Tag::OpenBracket => self.after(at),
                Tag::Colon if is_tagged => self.body_from(at + 1),
                Tag::OpenBrace if is_tagged => {
                    base = if matches!(base, Base::None) { Base::Body(at) } else { base };
                    self.after(at)
                }
                Tag::Type => {
                    base = base.with_keyword(self.word(at));
                    at + 1
                }
                Tag::TypeOf => {
                    base = if self.word(at + 2) == b"auto" {
                        Base::Auto
                    } else {
                        Base::TypeOf(at + 1)
                    };
                    self.after_optional(Tag::OpenParen, at + 1)
                }
                Tag::Word | Tag::Scope => {
                    let path = self.path(at).filter(|path| path.end <= tokens.end);
                    let Some(path) = path else { break };
                    let next = self.tag(path.end);
                    let is_macro = self.is_macro(path);
                    if is_macro && next == Tag::OpenParen && self.after(path.end) < tokens.end {
                        at = self.after(path.end);
                        continue;
                    }
                    let is_declarator = matches!(next, Tag::Assign | Tag::OpenBracket)
                        || next == Tag::Comma && path.end < tokens.end;
                    base = match base {
                        Base::None => Base::Named(path),
                        _ if is_declarator => break,
                        _ if is_macro => base,
                        // What was taken for the type was a macro before it.
                        Base::Named(first) if self.is_macro(first) && !is_tagged => {
                            Base::Named(path)
                        }
                        _ => break,
                    };
                    path.end
                }
                _ => break,
            };
        }
        Specifiers { base, is_const, end: at }
    }

    fn is_macro(&self, path: Path) -> bool {
        path.end == path.start + 1 && self.looks_like_macro(path.start)
    }

    fn stars(&self, tokens: Range<usize>) -> usize {
        self.tagged(tokens, Tag::Star).count()
    }
}

impl<'a> CppResolver<'a> {
    fn specified(&self, code: &Code<'a>, specifiers: &Specifiers) -> Option<Type<'a>> {
        let base = match specifiers.base {
            Base::None | Base::Auto => return None,
            Base::Builtin(name) => Type::builtin(name),
            Base::Named(path) => self.type_named(code, path.last)?,
            Base::TypeOf(open) => self.type_of(code, code.inside(open))?,
            Base::Body(open) => {
                let extent = code.span(open..code.after(open));
                let site =
                    code.source.implied(Span { end: extent.start, ..extent }, Kind::Struct, extent);
                Type::instance(Instance::new(site, Vec::new(), code.bindings.clone()))
            }
        };
        Some(base.const_if(specifiers.is_const))
    }

    /// The type that `tokens` start with. A parameter's name and default may follow.
    pub(super) fn parse_type(&self, code: &Code<'a>, tokens: Range<usize>) -> Option<Type<'a>> {
        let specifiers = code.specifiers(tokens.clone());
        let base = self.recurse(|| self.specified(code, &specifiers));
        let stops = [Tag::OpenParen, Tag::Assign, Tag::Comma, Tag::OpenBrace, Tag::Semicolon];
        let stop = code.level(specifiers.end..tokens.end).find(|&at| stops.contains(&code.tag(at)));
        let declarator = specifiers.end..stop.unwrap_or(tokens.end);
        let arrays = code.tagged(declarator.clone(), Tag::OpenBracket).count();
        let parsed = base.map(|base| base.with_pointers(code.stars(declarator) + arrays));
        let is_function = stop.is_some_and(|at| code.tag(at) == Tag::OpenParen);
        if is_function { Some(Type::callable(parsed)) } else { parsed }
    }

    /// The type that the name ending with the word at `word` means.
    pub(super) fn type_named(&self, code: &Code<'a>, word: usize) -> Option<Type<'a>> {
        if let Some(builtin) = builtin_named(code.word(word)) {
            return Some(Type::builtin(builtin));
        }
        if code.is_standard(word) {
            return self.standard_type(code, word);
        }
        let lookup = self.lookup(code, word, Want::Scope);
        let Some(entity) = lookup.entities.first() else {
            return match lookup.receiver.and_then(|receiver| self.external_base(&receiver)) {
                Some(owner) => self.external_member_type(&owner, code.word(word)),
                None => self.guessed_type(code, word),
            };
        };
        let named = self.type_of_entity(entity, code.template_arguments(word))?;
        Some(named.guessed_if(lookup.is_guess()))
    }

    /// A type that no visible file defines.
    fn guessed_type(&self, code: &Code<'a>, word: usize) -> Option<Type<'a>> {
        let arguments = code.template_arguments(word);
        let occurrence = Occurrence::new(&code.source, code.token(word).span());
        let is_bare = code.qualifier_of(word).is_none();
        let guess = || self.guesser.guess(&occurrence, |site| is_record(site.kind).then_some(0));
        match &is_bare.then(guess).unwrap_or_default().sites[..] {
            [] if !is_bare && arguments.is_empty() => None,
            [] => Some(Type::named(code.word(word), arguments).guessed_if(true)),
            [site, others @ ..] => {
                let record = Type::instance(Instance::new(site.clone(), arguments, None));
                Some(record.guessed_if(!others.is_empty()))
            }
        }
    }

    /// The type that `entity` names, if it names one.
    pub(super) fn type_of_entity(
        &self,
        entity: &Entity<'a>,
        arguments: Vec<Argument<'a>>,
    ) -> Option<Type<'a>> {
        let site = &entity.site;
        let instance = |arguments| Instance::new(site.clone(), arguments, entity.owner.clone());
        match (&entity.value, site.kind) {
            (_, kind) if is_record(kind) && (entity.value.is_none() || !arguments.is_empty()) => {
                Some(Type::instance(instance(arguments)))
            }
            (Some(value), _) => self.argument(value),
            (None, Kind::Parameter) => Some(Type::of(Shape::Parameter)),
            (None, Kind::Typedef) => {
                let code = self.code_of(site, Some(instance(arguments)))?;
                let name = code.index_at(site.span.start);
                let end = code.index_at(site.extent.end);
                let aliased = self.recurse(|| match code.tag(name + 1) {
                    Tag::Assign => self.parse_type(&code, name + 2..end),
                    _ => self.declared_type(&code, entity),
                });
                aliased.filter(Type::is_known).or_else(|| self.conventional_member_type(entity))
            }
            _ => None,
        }
    }

    /// The type of a variable, or what a function returns. `code` is the code around it.
    pub(super) fn declared_type(&self, code: &Code<'a>, entity: &Entity<'a>) -> Option<Type<'a>> {
        let site = &entity.site;
        let start = code.index_at(site.extent.start);
        let name = code.index_at(site.span.start);
        if code.tag(start) == Tag::OpenBracket && code.tag(start + 1) != Tag::OpenBracket {
            return self.bound_type(code, start, name);
        }
        let first = code.path_start(name);
        let specifiers = code.specifiers(start..first);
        let mark_tags = [Tag::Star, Tag::Amp, Tag::AmpAmp, Tag::Qualifier, Tag::Word];
        let is_mark = |&at: &usize| mark_tags.contains(&code.tag(at));
        let marks = (specifiers.end..first).rev().take_while(is_mark).last().unwrap_or(first);
        if matches!(specifiers.base, Base::Auto | Base::None) {
            let deduced = self.recurse(|| match site.signature {
                Some(signature) => self.result_type(code, code.index_at(signature.end)),
                None => self.initial_type(code, name + 1),
            })?;
            let is_const = deduced.is_const
                || specifiers.is_const && deduced.pointers as usize <= code.stars(marks..first);
            return Some(Type { is_const, ..deduced });
        }
        let base = self.specified(code, &specifiers)?;
        // A function pointer, as in `int (*name)(void)`.
        let is_bracketed = code.tag_before(marks) == Tag::OpenParen;
        if is_bracketed && code.tag(code.after(marks - 1)) == Tag::OpenParen {
            let result = base.with_pointers(code.stars(specifiers.end..marks - 1));
            return Some(Type::callable(Some(result)));
        }
        let is_array = |&at: &usize| code.tag(at) == Tag::OpenBracket && !site.is_function();
        let arrays = code.level(name + 1..code.end()).take_while(is_array).count();
        let declared = base.with_pointers(code.stars(marks..first) + arrays);
        let is_function_type = site.kind == Kind::Typedef && site.signature.is_some();
        Some(if is_function_type { Type::callable(Some(declared)) } else { declared })
    }

    /// The type of `= value`, `(value)` or `{value}` at `at`, or of an element of `: range`.
    fn initial_type(&self, code: &Code<'a>, at: usize) -> Option<Type<'a>> {
        let value = at + 1..code.seek(at + 1, &[Tag::Comma, Tag::Semicolon]);
        match code.tag(at) {
            Tag::Assign | Tag::OpenParen | Tag::OpenBrace => self.type_of(code, value),
            Tag::Colon if code.tag(at + 1) == Tag::OpenBrace => self.initial_type(code, at + 1),
            Tag::Colon => self.element(&self.type_of(code, value)?),
            _ => None,
        }
    }

    /// What a function or lambda returns, by the `-> Type` or the body from the token `from` on.
    pub(super) fn result_type(&self, code: &Code<'a>, from: usize) -> Option<Type<'a>> {
        let stop = code.seek(from, &[Tag::Arrow, Tag::OpenBrace, Tag::Semicolon]);
        match code.tag(stop) {
            Tag::Arrow => self.parse_type(code, stop + 1..code.end()),
            Tag::OpenBrace => {
                let body = code.level(code.inside(stop));
                let returns = body.filter(|&at| code.word(at) == b"return");
                let values = returns.map(|at| at + 1..code.seek(at, &[Tag::Semicolon]));
                values.filter_map(|value| self.type_of(code, value)).find(|value| !value.is_null())
            }
            _ => None,
        }
    }

    /// The type of the name at `name` in the structured binding that opens at `open`.
    fn bound_type(&self, code: &Code<'a>, open: usize, name: usize) -> Option<Type<'a>> {
        let whole = self.recurse(|| self.initial_type(code, code.after(open)))?;
        let index = (name - open) / 2;
        if let Some(external) = self.external_base(&whole) {
            return self.argument_at(&external, index);
        }
        let record = whole.record()?;
        let inner = self.code_in(record)?;
        let members = inner.source.definitions_in(record.site.extent).iter();
        let member = members.filter(|member| member.kind == Kind::Member).nth(index)?;
        let member = self.declared_type(&inner, &inner.source.site(member).into())?;
        Some(member.guessed_if(whole.is_guess))
    }
}
