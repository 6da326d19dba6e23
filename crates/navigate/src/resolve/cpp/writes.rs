//! Whether a use of a variable changes it: as an argument of a macro, or through its address.

use std::ops::Range;

use srcdex_syntax::Kind;
use srcdex_syntax::c_family::Tag;

use super::CppResolver;
use super::code::Code;
use super::expansions::Place;
use super::preprocessor::{Token, tokenise};
use crate::resolve::Effect;
use crate::site::FileNumber;

/// Stands for the argument in question while a macro is expanded.
const MARKER: &str = "@";
const CHANGES: [&str; 13] =
    ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"];
/// How many tokens a cast may have.
const MAX_CAST_TOKENS: usize = 32;
/// The longest operand, in tokens, and the most arguments before one, that are walked over.
const MAX_STEPS: usize = 64;
/// What the C library writes through its first argument.
const LIBRARY_WRITERS: &str =
    "memset memcpy memmove strcpy strncpy strlcpy strcat strncat strlcat sprintf snprintf";

impl Code<'_> {
    /// The tokens of `a->b[i].c`, where `at` is `b`. Taking its address takes that of a part of `b`.
    fn operand_around(&self, at: usize, is_array: bool) -> Range<usize> {
        let mut start = at;
        for _ in 0..MAX_STEPS {
            let before = start.wrapping_sub(1);
            start = match self.tag(before) {
                _ if self.is_access(before) || self.tag(before) == Tag::Scope => before,
                Tag::Close if self.tag(start) != Tag::Word => self.partner(before).min(before),
                Tag::Word if self.tag(start) != Tag::Word => before,
                _ => break,
            };
        }
        let mut end = at + 1;
        while self.word(end) == b"." || is_array && self.tag(end) == Tag::OpenBracket {
            end = self.after(end) + usize::from(self.word(end) == b".");
        }
        start..end
    }

    /// The bracket of the call that `tokens` are a whole argument of, and their position in it.
    fn argument_position(&self, tokens: &Range<usize>) -> Option<(usize, usize)> {
        let is_whole = matches!(self.tag_before(tokens.start), Tag::OpenParen | Tag::Comma)
            && matches!(self.tag(tokens.end), Tag::Close | Tag::Comma);
        let close = self.level(tokens.end..self.end()).take(8 * MAX_STEPS).last();
        let close = close.map_or(tokens.end, |last| self.after(last));
        let open = self.partner(close);
        (is_whole && self.tag(close) == Tag::Close && self.tag(open) == Tag::OpenParen)
            .then_some(())?;
        let position = self.items(open).iter().position(|item| item.start == tokens.start)?;
        (self.tag_before(open) == Tag::Word).then_some((open, position))
    }
}

impl<'a> CppResolver<'a> {
    /// What the use at `at` does, apart from plain assignments.
    pub(super) fn effect_at(&self, code: &Code<'a>, at: usize, is_array: bool) -> Effect {
        let mut operand = code.operand_around(at, is_array);
        if code.tag(operand.end) == Tag::Arrow || code.tag(operand.end) == Tag::OpenBracket {
            return Effect::Read;
        }
        let next = tokenise(&code.source, code.span(operand.end..operand.end + 1));
        let is_dereferenced = code.tag_before(operand.start) == Tag::Star;
        if next.first().is_some_and(is_change) && !is_dereferenced {
            return Effect::Write;
        }
        let follows_value = matches!(
            code.tag(operand.start.wrapping_sub(2)),
            Tag::Word | Tag::Literal | Tag::Close
        );
        let has_ampersand = code.tag_before(operand.start) == Tag::Amp && !follows_value;
        let is_address = has_ampersand || is_array && operand.end == at + 1;
        operand.start -= usize::from(has_ampersand);
        let Some((open, position)) = code.argument_position(&operand) else {
            return if has_ampersand { Effect::MayWrite } else { Effect::Read };
        };
        let callee = code.word_before(open);
        if code.is_access(open.wrapping_sub(2)) {
            return if is_address { Effect::MayWrite } else { Effect::Read };
        }
        self.memos.effects.get_or_insert_with((callee.to_vec(), position, is_address), || {
            let place = Place { file: code.source.file, offset: code.offset(open) };
            let mut invocation = tokenise(&code.source, code.span(open - 1..operand.start));
            invocation.push(Token::new(MARKER.as_bytes()));
            invocation.extend(tokenise(&code.source, code.span(operand.end..code.after(open))));
            let Some(expanded) = self.expand(invocation, place, true) else {
                return Effect::MayWrite;
            };
            let markers = (0..expanded.len()).filter(|&at| expanded[at].is(MARKER));
            let effects = markers.map(|at| self.effect_in(&expanded, at, is_address, place.file));
            effects.max().unwrap_or(Effect::Read)
        })
    }

    /// What expanded code does to the marker at `at`, which may stand for the variable's address.
    fn effect_in(&self, tokens: &[Token], at: usize, is_address: bool, file: FileNumber) -> Effect {
        let before = tokens[..at].iter().rposition(|token| !token.is("("));
        let previous = |text| before.is_some_and(|before| tokens[before].is(text));
        let next = tokens[at + 1..].iter().find(|token| !token.is(")"));
        let cast = &tokens[at.saturating_sub(MAX_CAST_TOKENS)..at];
        let cast = cast.rsplit(|token| token.is(";") || token.is(",")).next().unwrap_or_default();
        let is_unevaluated =
            ["sizeof", "typeof", "__typeof__", "__alignof__"].into_iter().any(previous);
        let is_pointer = is_address || previous("&");
        if next.is_some_and(is_change) && (is_address || !previous("*"))
            || previous("++")
            || previous("--")
        {
            return Effect::Write;
        }
        if !is_pointer || is_unevaluated || cast.iter().any(|token| token.is("const")) {
            return Effect::Read;
        }
        let Some((function, position)) = enclosing_call(tokens, at) else {
            return Effect::MayWrite;
        };
        self.effect_of_passing(file, &function.text, position)
    }

    /// A function writes through a pointer, as far as can be told, unless that is to a constant.
    fn effect_of_passing(&self, from: FileNumber, function: &[u8], position: usize) -> Effect {
        if LIBRARY_WRITERS.split(' ').any(|writer| writer.as_bytes() == function) {
            return if position == 0 { Effect::Write } else { Effect::Read };
        }
        let namesakes = self.guesser.namesakes(from, function);
        let mut sites = namesakes.sites.iter().map(|(_, site)| site);
        let Some(site) = sites.find(|site| {
            site.is_c_family() && matches!(site.kind, Kind::Function | Kind::Prototype)
        }) else {
            return Effect::MayWrite;
        };
        let Some(code) = self.code_of(site, None) else { return Effect::MayWrite };
        match code.parameters(site).get(position) {
            Some(parameter) if code.tag(parameter.start) == Tag::Ellipsis => Effect::Read,
            Some(parameter) if code.specifiers(parameter.clone()).is_const => Effect::Read,
            Some(_) => Effect::Write,
            // Of the functions that take any number of arguments, only those like `scanf` write.
            None if function.ends_with(b"scanf") => Effect::Write,
            None => Effect::Read,
        }
    }
}

fn is_change(token: &Token) -> bool {
    CHANGES.into_iter().any(|operator| token.is(operator))
}

/// The function that the token at `at` is in an argument of, and the position of that argument.
fn enclosing_call(tokens: &[Token], at: usize) -> Option<(&Token, usize)> {
    let mut nesting = 0;
    let mut position = 0;
    for index in (1..at).rev().take_while(|&index| !tokens[index].is(";")) {
        let token = &tokens[index];
        if nesting == 0 && token.is("(") && tokens[index - 1].is_word() {
            return Some((&tokens[index - 1], position));
        }
        nesting = (nesting + i32::from(token.is(")")) - i32::from(token.is("("))).max(0);
        position += usize::from(nesting == 0 && token.is(","));
    }
    None
}
