//! The types of expressions. A chain such as `a.b().c` is evaluated from its end, recursively.

use std::ops::Range;
use std::rc::Rc;

use srcdex_syntax::Kind;
use srcdex_syntax::c_family::Tag;

use super::CppResolver;
use super::code::Code;
use super::lookup::{Entity, Lookup, Want};
use super::types::{Argument, Instance, Shape, Type};
use crate::languages::{is_header, is_record};

impl Code<'_> {
    /// The token after the name, literal or brackets at `at` and their postfix operators.
    fn operand_end(&self, mut at: usize, limit: usize) -> usize {
        at = self.path(at).map_or_else(|| self.after_angles(self.after(at)), |path| path.end);
        while at < limit {
            let member = || self.path(self.after_optional(Tag::Template, at + 1));
            at = match self.tag(at) {
                Tag::OpenParen | Tag::OpenBracket | Tag::OpenBrace | Tag::Literal => self.after(at),
                _ if self.is_access(at)
                    && let Some(path) = member() =>
                {
                    path.end
                }
                _ => break,
            };
        }
        at.min(limit)
    }

    /// Whether the brackets at `open` are a C-style cast of what follows them.
    fn opens_cast(&self, open: usize, limit: usize) -> bool {
        let first = self.tag(open + 1);
        let next = self.after(open);
        next < limit
            && (matches!(first, Tag::Type | Tag::Qualifier | Tag::Struct | Tag::Union | Tag::Enum)
                || matches!(self.tag(next - 2), Tag::Star | Tag::Amp)
                || matches!(self.tag(next), Tag::Word | Tag::Literal))
    }
}

impl<'a> CppResolver<'a> {
    /// The type of the expression in `tokens`.
    pub(super) fn type_of(&self, code: &Code<'a>, tokens: Range<usize>) -> Option<Type<'a>> {
        (!tokens.is_empty()).then_some(())?;
        self.recurse(|| {
            if let Some(question) = code.level(tokens.clone()).find(|&at| code.word(at) == b"?") {
                let colon = code.tagged(question..tokens.end, Tag::Colon).next()?;
                let branch = |tokens| self.type_of(code, tokens).filter(|value| !value.is_null());
                return branch(question + 1..colon).or_else(|| branch(colon + 1..tokens.end));
            }
            let compares = |at: usize| {
                let is_shift = code.word(at + 1) == b">" || code.word_before(at) == b">";
                matches!(code.word(at), b"==" | b"!=" | b"<=" | b">=" | b"&&" | b"||")
                    || matches!(code.word(at), b"<" | b">") && !is_shift && !code.opens_angles(at)
            };
            if code.level(tokens.clone()).skip(1).any(compares) {
                return Some(Type::builtin("bool"));
            }
            // Most operators give the type of their left side.
            self.unary(code, tokens)
        })
    }

    fn unary(&self, code: &Code<'a>, tokens: Range<usize>) -> Option<Type<'a>> {
        let Range { start, end } = tokens;
        let operand =
            || self.recurse(|| self.unary(code, start + 1..end).filter(|_| start + 1 < end));
        match (code.tag(start), code.word(start)) {
            (Tag::Star, _) => self.dereferenced(&operand()?),
            (Tag::Amp, _) => Some(operand()?.with_pointers(1)),
            (Tag::Sign | Tag::Tilde, _) | (_, b"++" | b"--") => operand(),
            (_, b"!") => Some(Type::builtin("bool")),
            (_, b"sizeof") => Some(Type::builtin("uint64_t")),
            (_, b"new") => {
                let start = code.after_optional(Tag::OpenParen, start + 1);
                let stop =
                    code.seek(start, &[Tag::OpenParen, Tag::OpenBracket, Tag::OpenBrace]).min(end);
                Some(self.parse_type(code, start..stop)?.with_pointers(1))
            }
            (Tag::OpenParen, _) if code.opens_cast(start, end) => {
                self.parse_type(code, code.inside(start))
            }
            (Tag::OpenBracket, _) => {
                let after_parameters = code.after_optional(Tag::OpenParen, code.after(start));
                Some(Type::callable(self.result_type(code, after_parameters)))
            }
            _ => self.ending_at(code, code.operand_end(start, end).checked_sub(1)?),
        }
    }

    /// The type of the name, literal, call or the like whose last token is `last`.
    fn ending_at(&self, code: &Code<'a>, last: usize) -> Option<Type<'a>> {
        self.recurse(|| {
            if let Some(word) = code.word_ending_at(last) {
                return self.value_named(code, word);
            }
            let open = code.partner(last);
            match (code.tag(last), code.tag(open)) {
                (Tag::Literal, _) => Some(literal_type(code.word(last))),
                (Tag::Other, _) if code.word(last) == b"this" => self.this_type(code, last),
                (Tag::Other, _) if matches!(code.word(last), b"++" | b"--") => {
                    self.ending_at(code, last.checked_sub(1)?)
                }
                (Tag::Close, Tag::OpenBracket) => {
                    self.indexed(&self.ending_at(code, open.checked_sub(1)?)?)
                }
                (Tag::Close, Tag::OpenBrace) => {
                    self.type_named(code, code.word_ending_at(open.checked_sub(1)?)?)
                }
                (Tag::Close, _) => self.bracketed(code, open),
                _ => None,
            }
        })
    }

    /// The type of the call, cast or bracketed expression whose `(` is at `open`.
    fn bracketed(&self, code: &Code<'a>, open: usize) -> Option<Type<'a>> {
        let before = open.wrapping_sub(1);
        if let Some(word) = code.word_ending_at(before) {
            return self.call_type(code, word, open);
        }
        if let Some(angles) = code.angles_closed_at(before) {
            return self.parse_type(code, angles + 1..before);
        }
        let earlier = code.partner(before);
        let follows_value = code.tag(before) == Tag::Close
            && code.tag(earlier) != Tag::OpenBrace
            && !matches!(code.tag_before(earlier), Tag::Condition | Tag::For)
            && !(code.tag(earlier) == Tag::OpenParen && code.opens_cast(earlier, open + 1));
        match code.tag(before) {
            Tag::Type => self.parse_type(code, before..open),
            _ if follows_value => self.called(&self.ending_at(code, before)?),
            _ => self.type_of(code, code.inside(open)),
        }
    }

    /// The result of [`CppResolver::lookup`], or else the best guess.
    fn lookup_or_guess(&self, code: &Code<'a>, word: usize) -> Lookup<'a> {
        let lookup = self.lookup(code, word, Want::Any);
        let is_external = lookup.receiver.as_ref().and_then(Type::external).is_some();
        if !lookup.entities.is_empty() || is_external || code.qualifier_of(word).is_some() {
            return lookup;
        }
        let guess = self.guess(code, word, &lookup);
        Lookup { certainty: guess.certainty, ..Lookup::of(guess.sites.into_iter().take(1)) }
    }

    fn value_named(&self, code: &Code<'a>, word: usize) -> Option<Type<'a>> {
        if code.word(word) == b"NULL" {
            return Some(Type::builtin("nullptr"));
        }
        let lookup = self.lookup_or_guess(code, word);
        let Some(entity) = lookup.entities.first() else {
            return self.external_member(&lookup.receiver?, code.word(word));
        };
        let is_const = entity.site.kind == Kind::Member && lookup.is_on_const();
        let value = self.value_type(entity, is_const).map(|it| it.guessed_if(lookup.is_guess()));
        let is_known = value.as_ref().is_some_and(|value| !value.is_guess);
        let is_global = matches!(entity.site.kind, Kind::Macro | Kind::Variable | Kind::ExternVar);
        let may_vary = !is_known && is_global && is_header(self.cache.path(entity.site.file));
        may_vary.then(|| self.agreed_type(code, word)).flatten().or(value)
    }

    /// The record type that the global at `word` has in all the headers that define it, as one
    /// does that each architecture defines in its own way.
    fn agreed_type(&self, code: &Code<'a>, word: usize) -> Option<Type<'a>> {
        let name = (!code.is_cpp()).then(|| code.word(word).to_vec())?;
        if let Some(known) = self.memos.agreements.get(&name) {
            return known;
        }
        // One definition may be written with the name itself.
        self.memos.agreements.insert(name.clone(), None);
        let namesakes = self.guesser.namesakes(code.source.file, &name);
        let globals = namesakes.sites.iter().filter(|(distance, site)| {
            let is_in_header = is_header(self.cache.path(site.file));
            is_in_header && !distance.is_secondary && site.kind != Kind::Member
        });
        let types = globals.filter_map(|(_, site)| self.value_type(&site.clone().into(), false));
        let types: Vec<Type<'a>> = types.filter(|it| it.record().is_some()).collect();
        let record_name = |it: &Type<'a>| it.record().map(|record| record.site.name.clone());
        let agree =
            types.len() > 1 && types.iter().all(|it| record_name(it) == record_name(&types[0]));
        let certain = types.into_iter().find(|it| agree && !it.is_guess);
        self.memos.agreements.insert(name, certain)
    }

    /// `in_const` says that it is a member of a const object.
    pub(super) fn value_type(&self, entity: &Entity<'a>, in_const: bool) -> Option<Type<'a>> {
        let site = &entity.site;
        if let Some(value) = &entity.value {
            return self.argument(value);
        }
        if site.is_function() {
            return Some(Type::callable(None));
        }
        let code = self.code_of(site, entity.owner.clone())?;
        match site.kind {
            Kind::Enumerator => Some(match code.source.enclosing(site.span.start).next() {
                Some(parent) if parent.kind == Kind::Enum => {
                    Type::instance(Instance::plain(code.source.site(parent)))
                }
                _ => Type::builtin("int"),
            }),
            // A macro without parameters, as `#define current get_current()`.
            Kind::Macro if site.signature.is_none() => {
                self.type_of(&code, code.index_at(site.span.end)..code.end())
            }
            Kind::Macro => None,
            kind if Want::Scope.accepts(kind) && kind != Kind::Parameter => None,
            _ => {
                let declared = self.declared_type(&code, entity)?;
                let is_reference = code.tag_before(code.index_at(site.span.start)) == Tag::Amp;
                Some(declared.const_if(in_const && !is_reference))
            }
        }
    }

    /// The type of a call of the name at `word`, whose arguments open at `open`.
    fn call_type(&self, code: &Code<'a>, word: usize, open: usize) -> Option<Type<'a>> {
        if code.is_standard(word) {
            return self.standard_call(code, word);
        }
        let lookup = self.lookup_or_guess(code, word);
        let Some(entity) = lookup.entities.first() else {
            return self.external_member(&lookup.receiver?, code.word(word));
        };
        let arguments = code.template_arguments(word);
        let result = match entity.site.kind {
            _ if entity.site.is_function() && entity.value.is_none() => {
                self.return_type(entity, arguments, code.values(open))
            }
            kind if is_record(kind) || matches!(kind, Kind::Typedef | Kind::Parameter) => {
                self.type_of_entity(entity, arguments)
            }
            Kind::Macro => self.expansion_type(code, &entity.site, open),
            _ => self.called(&self.value_type(entity, false)?),
        };
        Some(result?.guessed_if(lookup.is_guess()))
    }

    /// What a function returns when it is called with these template arguments and values.
    fn return_type(
        &self,
        function: &Entity<'a>,
        arguments: Vec<Argument<'a>>,
        values: Vec<Argument<'a>>,
    ) -> Option<Type<'a>> {
        let site = function.site.clone();
        let code = self.code_of(&site, None)?;
        let is_template = code.tag(code.index_at(site.extent.start)) == Tag::Template;
        let values = if is_template { values } else { Vec::new() };
        let call = Rc::new(Instance { site, arguments, values, outer: function.owner.clone() });
        let code = code.with(Some(call.clone()));
        let declared =
            || self.recurse(|| self.declared_type(&code, function)).filter(Type::is_known);
        match is_template && code.computes_result(&function.site) {
            true => self.conventional_result(&call).or_else(declared),
            false => declared().or_else(|| self.conventional_result(&call)),
        }
    }

    /// The type of `value(...)`.
    fn called(&self, value: &Type<'a>) -> Option<Type<'a>> {
        match &value.shape {
            Shape::Callable(result) => Some(result.as_deref()?.clone().guessed_if(value.is_guess)),
            _ => match self.argument_at(value, 0) {
                Some(function @ Type { shape: Shape::Callable(_), .. }) => self.called(&function),
                _ => self.method_result(value, b"operator ()"),
            },
        }
    }

    /// What the method `name` of `object` returns. Overloads are chosen by constness alone.
    pub(super) fn method_result(&self, object: &Type<'a>, name: &[u8]) -> Option<Type<'a>> {
        let methods = self.member(object, name, Want::Any).entities;
        let viable = methods.iter().filter(|Entity { site, .. }| {
            site.is_function() && (name != b"operator *" || self.takes(site, 0))
        });
        let method = viable.min_by_key(|Entity { site, .. }| {
            let code = self.code_of(site, None);
            code.is_none_or(|code| code.is_const_method(site.signature) != object.is_const)
        });
        Some(self.return_type(method?, Vec::new(), Vec::new())?.guessed_if(object.is_guess))
    }

    /// The type whose member follows the `.` or `->` at `link`.
    pub(super) fn receiver(&self, code: &Code<'a>, link: usize) -> Option<Type<'a>> {
        let before = link.checked_sub(1)?;
        if matches!(code.tag(before), Tag::OpenBrace | Tag::Comma | Tag::ArmEnd) {
            return self.initialised_by(code, code.opener_around(link)?);
        }
        let value = self.ending_at(code, before)?;
        if code.tag(link) != Tag::Arrow || value.pointers > 0 {
            return Some(value.pointee());
        }
        let pointer =
            self.method_result(&value, b"operator ->").filter(|result| result.pointers == 1);
        let target = pointer.or_else(|| self.dereferenced(&value));
        Some(target.map_or_else(|| value.guessed_if(true), Type::pointee))
    }

    /// The record that the braces at `open` initialise.
    fn initialised_by(&self, code: &Code<'a>, open: usize) -> Option<Type<'a>> {
        let mut name = open.checked_sub(1 + usize::from(code.tag_before(open) == Tag::Assign))?;
        // A compound literal, as in `(struct point) {`.
        let is_cast =
            code.tag(name) == Tag::Close && code.tag(code.partner(name)) == Tag::OpenParen;
        if is_cast && name + 1 == open {
            return Some(self.parse_type(code, code.partner(name) + 1..name)?.pointee());
        }
        // Skips array bounds and attributes, as in `table[8] __initdata = {`.
        let is_attribute = |at: usize| {
            code.word(at).starts_with(b"__")
                && code.source.definition_at(code.offset(at)).is_none()
                && !code.is_access(at.wrapping_sub(1))
        };
        loop {
            name = match code.tag(name) {
                Tag::Close => code.partner(name).checked_sub(1)?,
                Tag::Qualifier | Tag::Attribute => name.checked_sub(1)?,
                Tag::Word if is_attribute(name) => name.checked_sub(1)?,
                _ => break,
            };
        }
        if matches!(code.tag(name), Tag::OpenBrace | Tag::Comma) {
            return self.recurse(|| self.initialised_by(code, code.opener_around(open)?));
        }
        let word = code.word_ending_at(name)?;
        let named = || (code.tag(word + 1) != Tag::Assign).then(|| self.type_named(code, word))?;
        Some(self.value_named(code, word).or_else(named)?.pointee())
    }
}

fn literal_type<'a>(text: &[u8]) -> Type<'a> {
    let has = |letters: &[u8]| text.iter().any(|byte| letters.contains(byte));
    Type::builtin(match text {
        b"true" | b"false" => "bool",
        b"nullptr" => "nullptr",
        [b'"', ..] => return Type::builtin("char").const_if(true).with_pointers(1),
        [b'\'', ..] => "char",
        _ if has(b".") => "double",
        _ if has(b"uU") && has(b"lL") => "uint64_t",
        _ if has(b"uU") => "unsigned",
        _ if has(b"lL") => "int64_t",
        _ => "int",
    })
}
