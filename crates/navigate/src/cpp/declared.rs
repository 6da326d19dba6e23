//! Reading types from the tokens that spell them, and from declarations.

use std::ops::Range;
use std::rc::Rc;

use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Kind, Span};

use super::code::{Code, Path};
use super::conventions::builtin_named;
use super::lookup::{Entity, Want};
use super::types::{Argument, Instance, Shape, Type};
use crate::languages::is_record;
use crate::resolver::{Occurrence, Resolver};

/// What a declaration says before its first declarator.
pub(super) struct Specifiers {
    pub base: Base,
    pub is_const: bool,
    /// The first token that is none of them.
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

impl Code<'_> {
    /// The specifiers that start `tokens`, which end before any declared name.
    pub fn specifiers(&self, tokens: Range<usize>) -> Specifiers {
        let mut base = Base::None;
        let mut is_const = false;
        let mut is_tagged = false;
        let mut at = tokens.start;
        while at < tokens.end {
            at = match self.tag(at) {
                Tag::Template => self.after_angles(at + 1),
                Tag::Storage | Tag::Typedef | Tag::Extern | Tag::Friend => at + 1,
                Tag::Literal if self.tag_before(at) == Tag::Extern => at + 1,
                Tag::Qualifier => {
                    is_const |= self.word(at) == b"const";
                    at + 1
                }
                Tag::Attribute => self.after_optional(Tag::OpenParen, at + 1),
                Tag::OpenBracket if self.tag(at + 1) == Tag::OpenBracket => self.after(at),
                Tag::Struct | Tag::Union | Tag::Class | Tag::Enum => {
                    is_tagged = true;
                    at + 1
                }
                Tag::Colon if is_tagged => {
                    self.seek(at + 1, |tag| matches!(tag, Tag::OpenBrace | Tag::Semicolon))
                }
                Tag::OpenBrace if is_tagged => {
                    base = if matches!(base, Base::None) { Base::Body(at) } else { base };
                    self.after(at)
                }
                Tag::Type => {
                    base = match (self.word(at), base) {
                        (b"auto" | b"__auto_type", _) => Base::Auto,
                        (b"int" | b"signed", Base::Builtin(_)) => base,
                        (b"long", Base::Builtin("unsigned" | "uint64_t")) => {
                            Base::Builtin("uint64_t")
                        }
                        (word, _) => Base::Builtin(builtin_named(word).unwrap_or("int")),
                    };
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
                    let Some(path) = self.path(at).filter(|path| path.end <= tokens.end) else {
                        break;
                    };
                    let is_macro = |path: Path| {
                        path.end == path.start + 1 && self.looks_like_macro(path.start)
                    };
                    let is_declarator =
                        matches!(self.tag(path.end), Tag::Assign | Tag::OpenBracket)
                            || self.tag(path.end) == Tag::Comma && path.end < tokens.end;
                    match base {
                        _ if is_macro(path)
                            && self.tag(path.end) == Tag::OpenParen
                            && self.after(path.end) < tokens.end =>
                        {
                            at = self.after(path.end);
                            continue;
                        }
                        Base::None => base = Base::Named(path),
                        Base::Named(first)
                            if is_macro(first)
                                && !is_tagged
                                && !is_macro(path)
                                && !is_declarator =>
                        {
                            base = Base::Named(path);
                        }
                        _ if is_macro(path) && !is_declarator => {}
                        _ => break,
                    }
                    path.end
                }
                _ => break,
            };
        }
        Specifiers { base, is_const, end: at }
    }

    fn stars(&self, tokens: Range<usize>) -> usize {
        self.level(tokens).filter(|&at| self.tag(at) == Tag::Star).count()
    }
}

impl<'a> Resolver<'a> {
    fn specified(&self, code: &Code<'a>, specifiers: &Specifiers) -> Option<Type<'a>> {
        let base = match specifiers.base {
            Base::None | Base::Auto => return None,
            Base::Builtin(name) => Type::builtin(name),
            Base::Named(path) => self.type_named(code, path.last)?,
            Base::TypeOf(open) => self.type_of(code, open + 1..code.after(open) - 1)?,
            Base::Body(open) => {
                let extent = code.span(open..code.after(open));
                let site =
                    code.source.implied(Span { end: extent.start, ..extent }, Kind::Struct, extent);
                Type::of(Shape::Record(Instance::new(site, Vec::new(), code.bindings.clone())))
            }
        };
        Some(base.const_if(specifiers.is_const))
    }

    /// The type that `tokens` start with. A parameter's name and default may follow.
    pub(super) fn type_written(&self, code: &Code<'a>, tokens: Range<usize>) -> Option<Type<'a>> {
        let specifiers = code.specifiers(tokens.clone());
        let base = self.recurse(|| self.specified(code, &specifiers));
        let stops = |tag| {
            matches!(
                tag,
                Tag::OpenParen | Tag::Assign | Tag::Comma | Tag::OpenBrace | Tag::Semicolon
            )
        };
        let stop = code.level(specifiers.end..tokens.end).find(|&at| stops(code.tag(at)));
        let declarator = specifiers.end..stop.unwrap_or(tokens.end);
        let arrays =
            code.level(declarator.clone()).filter(|&at| code.tag(at) == Tag::OpenBracket).count();
        let written = base.map(|base| base.with_pointers(code.stars(declarator) + arrays));
        match stop.map(|at| code.tag(at)) {
            Some(Tag::OpenParen) => Some(Type::callable(written)),
            _ => written,
        }
    }

    /// The type that the name ending with the word at `word` stands for.
    pub(super) fn type_named(&self, code: &Code<'a>, word: usize) -> Option<Type<'a>> {
        if let Some(standard) = self.standard_type(code, word) {
            return standard;
        }
        let lookup = self.lookup(code, word, Want::Scope);
        let arguments = code.template_arguments(word);
        let Some(entity) = lookup.entities.first() else {
            let owner = lookup.receiver.and_then(|receiver| self.external_part(&receiver));
            return match owner {
                Some(owner) => self.external_member_type(&owner, code.word(word)),
                None => self.guessed_type(code, word, arguments),
            };
        };
        let named = self.type_meant(entity, arguments)?;
        Some(named.guessed_if(lookup.is_guess()))
    }

    /// A type that no file in sight defines.
    fn guessed_type(
        &self,
        code: &Code<'a>,
        word: usize,
        arguments: Vec<Argument<'a>>,
    ) -> Option<Type<'a>> {
        let occurrence = Occurrence { source: code.source.clone(), span: code.token(word).span() };
        let is_bare = code.qualifier_of(word).is_none();
        let guess =
            is_bare.then(|| self.guess(&occurrence, |site| is_record(site.kind).then_some(0)));
        Some(match guess.as_ref().map_or(&[][..], |guess| &guess.sites) {
            [] if !is_bare && arguments.is_empty() => return None,
            [] => Type::external(code.word(word), arguments).guessed_if(true),
            [site, others @ ..] => {
                let record = Type::of(Shape::Record(Instance::new(site.clone(), arguments, None)));
                record.guessed_if(!others.is_empty())
            }
        })
    }

    /// The type that `found` is, if it is one.
    pub(super) fn type_meant(
        &self,
        entity: &Entity<'a>,
        arguments: Vec<Argument<'a>>,
    ) -> Option<Type<'a>> {
        let site = &entity.site;
        let instance = |arguments| Instance::new(site.clone(), arguments, entity.owner.clone());
        match (&entity.value, site.kind) {
            (_, kind) if is_record(kind) && (entity.value.is_none() || !arguments.is_empty()) => {
                Some(Type::of(Shape::Record(instance(arguments))))
            }
            (Some(value), _) => self.argument(value),
            (None, Kind::Parameter) => Some(Type::of(Shape::Parameter)),
            (None, Kind::Typedef) => {
                let code = self.code_of(site, Some(instance(arguments)))?;
                let name = code.index_at(site.span.start);
                let aliased = self.recurse(|| match code.tag(name + 1) {
                    Tag::Assign => {
                        self.type_written(&code, name + 2..code.index_at(site.extent.end))
                    }
                    _ => self.declared_type(&code, entity),
                });
                aliased.filter(Type::is_known).or_else(|| self.conventional_member_type(entity))
            }
            _ => None,
        }
    }

    /// The type of a variable, or what a function returns. `code` is what it stands in.
    pub(super) fn declared_type(&self, code: &Code<'a>, entity: &Entity<'a>) -> Option<Type<'a>> {
        let site = &entity.site;
        let start = code.index_at(site.extent.start);
        let name = code.index_at(site.span.start);
        if code.tag(start) == Tag::OpenBracket && code.tag(start + 1) != Tag::OpenBracket {
            return self.bound_type(code, start, name);
        }
        let first = code.path_start(name);
        let specifiers = code.specifiers(start..first);
        let is_mark = |&at: &usize| {
            matches!(code.tag(at), Tag::Star | Tag::Amp | Tag::AmpAmp | Tag::Qualifier | Tag::Word)
        };
        let marks = (specifiers.end..first).rev().take_while(is_mark).last().unwrap_or(first);
        if matches!(specifiers.base, Base::Auto | Base::None) {
            let deduced = self.recurse(|| self.deduced_type(code, entity, name))?;
            let is_const = deduced.is_const
                || specifiers.is_const && deduced.pointers as usize <= code.stars(marks..first);
            return Some(Type { is_const, ..deduced });
        }
        let base = self.specified(code, &specifiers)?;
        if code.tag_before(marks) == Tag::OpenParen
            && code.tag(code.after(marks - 1)) == Tag::OpenParen
        {
            return Some(Type::callable(Some(
                base.with_pointers(code.stars(specifiers.end..marks - 1)),
            )));
        }
        let is_array = |&at: &usize| code.tag(at) == Tag::OpenBracket && !site.is_function();
        let arrays = code.level(name + 1..code.count()).take_while(is_array).count();
        let declared = base.with_pointers(code.stars(marks..first) + arrays);
        let is_function_type = site.kind == Kind::Typedef && site.signature.is_some();
        Some(if is_function_type { Type::callable(Some(declared)) } else { declared })
    }

    /// What `auto` stands for in the declaration of the name at `name`.
    fn deduced_type(&self, code: &Code<'a>, entity: &Entity<'a>, name: usize) -> Option<Type<'a>> {
        match entity.site.signature {
            Some(signature) => self.result_type(code, code.index_at(signature.end)),
            None => self.initial_type(code, name + 1),
        }
    }

    /// The type of `= value`, `(value)` or `{value}` at `at`, or of an element of `: range`.
    fn initial_type(&self, code: &Code<'a>, at: usize) -> Option<Type<'a>> {
        let value = at + 1..code.seek(at + 1, |tag| matches!(tag, Tag::Comma | Tag::Semicolon));
        match code.tag(at) {
            Tag::Assign | Tag::OpenParen | Tag::OpenBrace => self.type_of(code, value),
            Tag::Colon if code.tag(at + 1) == Tag::OpenBrace => self.initial_type(code, at + 1),
            Tag::Colon => self.element(&self.type_of(code, value)?),
            _ => None,
        }
    }

    /// What a function or lambda returns, by the `-> Type` or the body after its parameters.
    pub(super) fn result_type(&self, code: &Code<'a>, from: usize) -> Option<Type<'a>> {
        let stop =
            code.seek(from, |tag| matches!(tag, Tag::Arrow | Tag::OpenBrace | Tag::Semicolon));
        match code.tag(stop) {
            Tag::Arrow => self.type_written(code, stop + 1..code.count()),
            Tag::OpenBrace => {
                let returns =
                    code.level(stop + 1..code.after(stop)).filter(|&at| code.word(at) == b"return");
                let value = |at: usize| {
                    self.type_of(code, at + 1..code.seek(at, |tag| tag == Tag::Semicolon))
                };
                returns
                    .filter_map(value)
                    .find(|result| !matches!(result.shape, Shape::Builtin("nullptr")))
            }
            _ => None,
        }
    }

    /// The type of the name at `name` in the structured binding that opens at `open`.
    fn bound_type(&self, code: &Code<'a>, open: usize, name: usize) -> Option<Type<'a>> {
        let whole = self.recurse(|| self.initial_type(code, code.after(open)))?;
        let index = (name - open) / 2;
        if let Some(external) = self.external_part(&whole) {
            return self.argument_at(&external, index);
        }
        let record = whole.record()?;
        let inner = self.code_of(&record.site, Some(Rc::clone(record)))?;
        let members = inner.source.definitions_in(record.site.extent).iter();
        let member = members.filter(|member| member.kind == Kind::Member).nth(index)?;
        let member = self.declared_type(&inner, &inner.source.site(member).into())?;
        Some(member.guessed_if(whole.is_guess))
    }
}
