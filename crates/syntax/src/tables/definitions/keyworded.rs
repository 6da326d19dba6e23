//! The languages in which a keyword, or a simple shape, introduces every definition.
//!
//! A definition extends to its closing brace or, without one, as long as its lines are indented.

use super::code::Tag;
use super::{Code, Outline, analyse_with};
use crate::tables::bytes::is_one_of;
use crate::{Analysis, Kind, Language, MacroRules, Span};

/// The most tokens between a keyword and the name that it introduces.
const MAX_HEAD_TOKENS: usize = 32;

/// A place where a definition may start.
struct Start<'c> {
    code: &'c Code<'c>,
    at: usize,
    /// The index of the token that closes each bracket.
    partners: &'c [u32],
    /// The kind of the definition around it.
    within: Option<Kind>,
}

type Keywords = &'static [(&'static str, Kind)];

/// A name, and what it defines.
type Found = Option<(Span, Kind)>;

impl Start<'_> {
    fn is_word(&self, words: &str) -> bool {
        self.code.is_name(self.at) && is_one_of(self.code.name(self.at), words)
    }

    fn follows(&self, symbol: u8) -> bool {
        self.code.is(self.at.wrapping_sub(1), symbol)
    }

    fn after_brackets(&self, open: usize) -> usize {
        self.partners.get(open).map_or(open, |&close| close as usize) + 1
    }

    fn kind_of(&self, keywords: Keywords) -> Option<Kind> {
        let word = self.code.name(self.at);
        let is_keyword = |keyword: &str| keyword.as_bytes() == word;
        keywords
            .iter()
            .find(|(keyword, _)| is_keyword(keyword))
            .map(|&(_, kind)| kind)
            .filter(|_| !self.follows(b'.'))
    }

    /// The name at `index`, if it is on the same line.
    fn name_at(&self, index: usize, kind: Kind) -> Found {
        let is_name = !matches!(self.code.name(index), b"" | b"_")
            && (index == self.at || !self.code.starts_line(index));
        is_name.then(|| (self.code.span(index), kind))
    }

    /// The name after one of `keywords`.
    fn introduced(&self, keywords: Keywords) -> Found {
        self.name_at(self.at + 1, self.kind_of(keywords)?)
    }

    /// The last part of the name `A.B.c` that starts at `index`.
    fn last_part(&self, mut index: usize) -> usize {
        while self.code.is(index + 1, b'.')
            && self.code.is_name(index + 2)
            && index < self.at + MAX_HEAD_TOKENS
        {
            index += 2;
        }
        index
    }

    /// The `b` of an enum's `case a, b`, or of `case a(Int), b`.
    fn enum_case(&self) -> Found {
        let is_listed = self.follows(b',') || self.code.name(self.at.wrapping_sub(1)) == b"case";
        if self.within != Some(Kind::Enum) || !is_listed {
            return None;
        }
        let mut index = self.at;
        let mut depth = 0;
        while !self.code.starts_line(index) && index + 8 * MAX_HEAD_TOKENS > self.at && depth >= 0 {
            index -= 1;
            depth += i32::from(self.code.is(index, b')')) - i32::from(self.code.is(index, b'('));
        }
        let starts_case = is_one_of(self.code.name(index), "case indirect");
        (starts_case && depth == 0).then(|| self.name_at(self.at, Kind::Enumerator))?
    }

    /// The name in `Type name(...) {`, as Java writes a method.
    fn typed_function(&self) -> Found {
        let code = self.code;
        let previous = self.at.wrapping_sub(1);
        let follows_type = !code.starts_line(self.at)
            && (code.is_name(previous)
                && !is_one_of(code.name(previous), "new return else await throw in")
                || matches!(code.tag(previous), Tag::Symbol(b'>' | b']' | b'?'))
                    && !code.is(previous.wrapping_sub(1), b'='));
        if !code.is(self.at + 1, b'(') || !follows_type {
            return None;
        }
        let next = self.after_brackets(self.at + 1);
        let has_code = code.is(next, b'{')
            || code.is(next, b'=') && code.is(next + 1, b'>')
            || is_one_of(code.name(next), "async sync throws");
        let is_abstract =
            code.is(next, b';') && self.within.is_some_and(|kind| !kind.opens_scope());
        (has_code || is_abstract).then(|| self.name_at(self.at, Kind::Function))?
    }
}

pub(in crate::tables) fn scala(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    use Kind::*;
    const KEYWORDS: Keywords = &[
        ("def", Function),
        ("class", Class),
        ("object", Object),
        ("trait", Trait),
        ("enum", Enum),
        ("type", Type),
        ("val", Constant),
        ("var", Variable),
    ];
    recognise(language, text, |start| match start.code.name(start.at) {
        // `given Ordering[T] = ...` has no name.
        b"given" if start.code.is(start.at + 2, b':') => start.name_at(start.at + 1, Constant),
        _ => start.introduced(KEYWORDS).or_else(|| start.enum_case()),
    })
}

pub(in crate::tables) fn swift(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    use Kind::*;
    const KEYWORDS: Keywords = &[
        ("func", Function),
        ("class", Class),
        ("actor", Class),
        ("struct", Struct),
        ("enum", Enum),
        ("protocol", Protocol),
        ("extension", Implementation),
        ("typealias", Alias),
        ("associatedtype", Alias),
        ("let", Constant),
        ("var", Variable),
    ];
    recognise(language, text, |start| start.introduced(KEYWORDS).or_else(|| start.enum_case()))
}

pub(in crate::tables) fn dart(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    use Kind::{Alias, Class, Constant, Enum, Function, Trait, Variable};
    const TYPES: Keywords = &[
        ("class", Class),
        ("mixin", Trait),
        ("enum", Enum),
        ("extension", Class),
        ("typedef", Alias),
    ];
    recognise(language, text, |start| {
        let code = start.code;
        let variable = || {
            let kind =
                start.kind_of(&[("final", Constant), ("const", Constant), ("var", Variable)])?;
            let is_end = |&index: &usize| {
                matches!(
                    code.tag(index),
                    Tag::Symbol(b'=' | b';' | b'(' | b'[' | b'{') | Tag::Nothing
                )
            };
            let end = (start.at + 1..start.at + MAX_HEAD_TOKENS).find(is_end)?;
            (code.is(end, b'=') || code.is(end, b';')).then(|| start.name_at(end - 1, kind))?
        };
        let is_getter = start.is_word("get")
            && matches!(code.tag(start.at + 2), Tag::Symbol(b'=' | b'{' | b';'));
        let getter = || is_getter.then(|| start.name_at(start.at + 1, Function))?;
        start
            .introduced(TYPES)
            .filter(|_| code.name(start.at + 1) != b"on")
            .or_else(variable)
            .or_else(getter)
            .or_else(|| start.typed_function())
    })
}

pub(in crate::tables) fn groovy(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    use Kind::*;
    const KEYWORDS: Keywords = &[
        ("class", Class),
        ("interface", Interface),
        ("trait", Trait),
        ("enum", Enum),
        ("def", Variable),
    ];
    recognise(language, text, |start| {
        start
            .introduced(KEYWORDS)
            .filter(|&(_, kind)| kind != Variable || !start.code.is(start.at + 2, b'('))
            .or_else(|| start.typed_function())
    })
}

pub(in crate::tables) fn elixir(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    use Kind::*;
    const KEYWORDS: Keywords = &[
        ("defmodule", Module),
        ("defprotocol", Protocol),
        ("def", Function),
        ("defp", Function),
        ("defdelegate", Function),
        ("defguard", Macro),
        ("defmacro", Macro),
        ("defmacrop", Macro),
    ];
    recognise(language, text, |start| {
        start.name_at(start.last_part(start.at + 1), start.kind_of(KEYWORDS)?)
    })
}

pub(in crate::tables) fn zig(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    use Kind::*;
    recognise(language, text, |start| {
        let code = start.code;
        let (name, kind) =
            start.introduced(&[("fn", Function), ("const", Constant), ("var", Variable)])?;
        let value =
            start.at + if is_one_of(code.name(start.at + 3), "extern packed") { 4 } else { 3 };
        match code.name(value) {
            _ if kind == Function => Some((name, kind)),
            // `[]const u8` is a type.
            _ if start.follows(b']') || start.follows(b'*') => None,
            b"struct" => Some((name, Struct)),
            b"enum" | b"error" => Some((name, Enum)),
            b"union" => Some((name, Union)),
            _ => Some((name, kind)),
        }
    })
}

pub(in crate::tables) fn julia(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    use Kind::*;
    const KEYWORDS: Keywords = &[
        ("function", Function),
        ("macro", Macro),
        ("struct", Struct),
        ("module", Module),
        ("const", Constant),
    ];
    recognise(language, text, |start| {
        let code = start.code;
        let open = start.at + 1 + usize::from(code.is(start.at + 1, b'!'));
        match start.kind_of(KEYWORDS) {
            Some(kind) => start.name_at(start.last_part(start.at + 1), kind),
            None if start.is_word("abstract primitive") && code.name(start.at + 1) == b"type" => {
                start.name_at(start.at + 2, Type)
            }
            // The short form, `area(r) = ...`.
            None => (code.starts_line(start.at)
                && code.is(open, b'(')
                && code.assigns(start.after_brackets(open)))
            .then(|| start.name_at(start.at, Function))?,
        }
    })
}

pub(in crate::tables) fn vhdl(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    use Kind::*;
    const KEYWORDS: Keywords = &[
        ("entity", Entity),
        ("architecture", Architecture),
        ("package", Package),
        ("component", Component),
        ("function", Function),
        ("procedure", Procedure),
        ("type", Type),
        ("subtype", Subtype),
        ("signal", Signal),
        ("constant", Constant),
        ("variable", Variable),
    ];
    recognise(language, text, |start| {
        let code = start.code;
        // `end entity x` and `u1: entity work.x` define nothing.
        let is_first = code.starts_line(start.at)
            || code.name(start.at.wrapping_sub(1)).eq_ignore_ascii_case(b"impure");
        let &(_, kind) = KEYWORDS.iter().find(|(keyword, _)| {
            is_first && keyword.as_bytes().eq_ignore_ascii_case(code.name(start.at))
        })?;
        start.name_at(start.at + 1, kind)
    })
}

pub(in crate::tables) fn gn(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    recognise(language, text, |start| {
        let code = start.code;
        if start.within.is_none() && code.starts_line(start.at) && code.assigns(start.at + 1) {
            return start.name_at(start.at, Kind::Variable);
        }
        (code.is_name(start.at)
            && code.is(start.at + 1, b'(')
            && code.is(start.at + 3, b')')
            && code.is(start.at + 4, b'{'))
        .then_some(())?;
        Some((
            code.string_content(start.at + 2)?,
            if start.is_word("template") { Kind::Function } else { Kind::Target },
        ))
    })
}

pub(in crate::tables) fn matlab(language: Language, text: &[u8], _: &MacroRules) -> Analysis {
    recognise(language, text, |start| {
        let code = start.code;
        let kind = start.kind_of(&[("function", Kind::Function), ("classdef", Kind::Class)])?;
        let mut name = start.at + 1;
        // The results of a function, or the attributes of a class.
        if code.is(name, b'[') || code.is(name, b'(') {
            name = start.after_brackets(name);
        } else if code.is(name + 1, b'=') {
            name += 1;
        }
        start.name_at(start.last_part(name + usize::from(code.is(name, b'='))), kind)
    })
}

fn recognise(language: Language, text: &[u8], find: impl Fn(&Start) -> Found) -> Analysis {
    analyse_with(language, text, b"", |code, outline| {
        outline.separator = Some('.');
        let partners = code.partners();
        for (at, last) in statement_ends(code, &partners).into_iter().enumerate() {
            outline.close(code.span(at.saturating_sub(1)).end, |last| last < at);
            let start = Start { code, at, partners: &partners, within: outline.innermost_kind() };
            let found = code.is_name(at).then(|| find(&start)).flatten();
            if let Some((name, kind)) =
                found.filter(|(name, _)| !language.is_keyword(&text[name.range()]))
            {
                define(name, kind, code.extent(at, last as usize), last as usize, outline);
            }
        }
        outline.close(code.span(code.len().saturating_sub(1)).end, |_| true);
    })
}

/// `last` is the index of the last token of `extent`.
fn define(name: Span, kind: Kind, extent: Span, last: usize, outline: &mut Outline) {
    let in_function = outline.is_in_function();
    let is_in_type = outline
        .innermost_kind()
        .is_some_and(|outer| !matches!(outer, Kind::Module | Kind::Package));
    match kind {
        Kind::Constant | Kind::Variable if in_function => {
            _ = outline.define(name, Kind::Local, extent)
        }
        Kind::Constant | Kind::Variable | Kind::Enumerator | Kind::Alias | Kind::Type => {
            outline.define(name, kind, extent);
        }
        Kind::Implementation => outline.reopen(name, Kind::Class, last),
        Kind::Function if !in_function && is_in_type => {
            _ = outline.open(name, Kind::Method, extent.start, last)
        }
        _ => _ = outline.open(name, kind, extent.start, last),
    }
}

/// For each token, the index of the last token of its statement.
fn statement_ends(code: &Code, partners: &[u32]) -> Vec<u32> {
    let mut ends = vec![0; code.len()];
    let mut indentations = Vec::with_capacity(code.len());
    for at in 0..code.len() {
        let inherited = if code.starts_line(at) { None } else { indentations.last().copied() };
        indentations.push(inherited.unwrap_or_else(|| code.indentation(at).len() as u32));
    }
    for at in (0..code.len()).rev() {
        let is_opener = matches!(code.tag(at), Tag::Symbol(b'(' | b'[' | b'{'));
        let mut last = if is_opener { partners[at] as usize } else { at };
        let continues = |next: usize| match code.tag(next) {
            Tag::Nothing | Tag::Symbol(b')' | b']' | b'}' | b';') => false,
            Tag::Symbol(b'{') => true,
            _ => !code.starts_line(next) || indentations[next] > indentations[at],
        };
        // Jumping over inner statements by their known ends keeps this linear.
        while continues(last + 1) {
            last = ends[last + 1] as usize;
        }
        ends[at] = last as u32;
    }
    ends
}
