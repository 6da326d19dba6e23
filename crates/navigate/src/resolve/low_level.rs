//! Resolving names in the IRs and assembly, where a sigil says what kind of name is meant.

use std::rc::Rc;

use bstr::ByteSlice;
use srcdex_syntax::{Definition, Kind, Language, Span};

use super::guess::Guesser;
use super::linker::Linker;
use super::{LanguageResolver, Resolved};
use crate::occurrence::Occurrence;
use crate::site::Site;
use crate::source::Source;
use crate::text::{contains, find_words};

pub(super) fn includes(language: Language) -> bool {
    matches!(language.name(), "llvm" | "mir" | "mlir" | "asm")
}

/// Whether a name after `sigil` can mean a definition of this kind.
fn fits(sigil: Option<u8>, kind: Kind) -> bool {
    use Kind::*;
    match sigil {
        Some(b'%') => matches!(kind, Local | Argument | Label | Block | Register | Type),
        Some(b'^') => matches!(kind, Block | Label),
        Some(b'@') => !kind.is_local() && kind != Type,
        Some(b'!') => matches!(kind, Metadata | Type | Alias | Typedef),
        Some(b'#') => matches!(kind, Attributes | Alias),
        _ => !matches!(kind, Capture | Prefix),
    }
}

/// The `%7 =` or `7:` that defines a numbered value. The analysis does not record those.
fn numbered(source: &Source<'_>, function: &Definition, name: &[u8], offset: u32) -> Option<Span> {
    let body = source.slice(function.extent);
    let base = function.extent.start;
    let defines = |&at: &usize| {
        let line = body[..at].rsplit_str("\n").next().unwrap_or_default();
        let after = body[at + name.len()..].trim_ascii_start();
        let is_parameter = function.signature.is_some_and(|span| contains(span, base + at as u32));
        match line.trim_ascii_start() {
            b"%" => after.starts_with(b"=") || after.starts_with(b":"),
            b"" => after.starts_with(b":"),
            _ => is_parameter && line.ends_with(b"%"),
        }
    };
    let starts = find_words(body, name).filter(defines).map(|at| base + at as u32);
    // The last one before the use, or else the first.
    let start = starts.reduce(|chosen, start| if start <= offset { start } else { chosen })?;
    Some(Span { start, end: start + name.len() as u32 })
}

pub(super) struct LowLevelResolver<'a> {
    pub linker: Linker<'a>,
    pub guesser: Rc<Guesser<'a>>,
}

impl<'a> LanguageResolver<'a> for LowLevelResolver<'a> {
    fn resolve(&self, occurrence: &Occurrence<'a>) -> Resolved {
        let source = &*occurrence.source;
        let offset = occurrence.span.start;
        let is_assembly = source.language().name() == "asm";
        let previous = source.text()[..offset as usize].iter().rfind(|byte| !b".\"".contains(byte));
        let sigil = previous.copied().filter(|byte| !is_assembly && b"%^@!#".contains(byte));
        let function = source.function_at(offset);
        let is_visible = |&&Definition { kind, span, container, .. }: &&Definition| {
            let is_scoped = container.is_some() && kind.is_local() && !is_assembly;
            (sigil.is_some() || is_assembly || !kind.is_local())
                && fits(sigil, kind)
                && (!is_scoped || function.is_some_and(|scope| contains(scope.extent, span.start)))
        };
        // `%bb.2.loop` names `bb.2`, and `%5.sub0` a part of `%5`.
        let whole = occurrence.name();
        let dots = whole.rfind_iter(".").filter(|_| source.language().name() == "mir");
        for name in [whole].into_iter().chain(dots.map(|dot| &whole[..dot])) {
            let visible: Vec<&Definition> = source.named(name).filter(is_visible).collect();
            let earlier = visible.iter().find(|definition| definition.span.start <= offset);
            if let Some(definition) = earlier.or(visible.last()) {
                return Resolved::of([source.site(definition)]);
            }
            let function = if sigil == Some(b'%') { function } else { None };
            if let Some(span) = function.and_then(|scope| numbered(source, scope, name, offset)) {
                return Resolved::of([source.implied(span, Kind::Local, span)]);
            }
        }
        match sigil {
            None if is_assembly => self.external_symbol(occurrence),
            None => self.guesser.guess(occurrence, |site| (!includes(site.language)).then_some(0)),
            Some(b'@') => self.guesser.guess(occurrence, |_| Some(0)),
            _ => Resolved::default(),
        }
    }
}

impl<'a> LowLevelResolver<'a> {
    /// What assembly means by a name that it does not define: a macro, or what the linker finds.
    fn external_symbol(&self, occurrence: &Occurrence<'a>) -> Resolved {
        let is_global =
            |site: &Site| site.container.is_none() && !self.linker.is_file_private(site);
        let penalty = |site: &Site| (site.kind == Kind::Macro || is_global(site)).then_some(0);
        let guess = self.guesser.guess(occurrence, penalty);
        if guess.sites.len() == 1 && !guess.is_cut { Resolved::of(guess.sites) } else { guess }
    }
}
