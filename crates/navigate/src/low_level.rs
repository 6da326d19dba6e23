//! Resolving names in the IRs and assembly, where a sigil says what kind of name is meant.

use srcdex_syntax::{Definition, Kind, Language, Span};

use crate::resolver::{Occurrence, Resolved, Resolver, find_words};
use crate::source::{Source, contains};

pub(crate) fn includes(language: Language) -> bool {
    matches!(language.name(), "llvm" | "mir" | "mlir" | "asm")
}

/// Whether a name after `sigil` can mean a definition of this kind.
fn fits(sigil: u8, kind: Kind) -> bool {
    use Kind::*;
    match sigil {
        b'%' => matches!(kind, Local | Argument | Label | Block | Register | Type),
        b'^' => matches!(kind, Block | Label),
        b'@' => !kind.is_local() && kind != Type,
        b'!' => matches!(kind, Metadata | Type | Alias | Typedef),
        b'#' => matches!(kind, Attributes | Alias),
        _ => !matches!(kind, Capture | Prefix),
    }
}

/// The `%7 =` or `7:` of a value that the analysis leaves out for having only a number.
fn numbered(source: &Source<'_>, function: &Definition, name: &[u8], offset: u32) -> Option<Span> {
    let body = source.slice(function.extent);
    let base = function.extent.start;
    let defines = |&at: &usize| {
        let before = &body[..at];
        let after = body[at + name.len()..].trim_ascii_start();
        let is_parameter =
            function.signature.is_some_and(|signature| contains(signature, base + at as u32));
        let line = &before
            [before.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1)..];
        match line.trim_ascii_start() {
            b"%" => after.starts_with(b"=") || after.starts_with(b":"),
            b"" => after.starts_with(b":"),
            _ => is_parameter && line.ends_with(b"%"),
        }
    };
    let places: Vec<u32> =
        find_words(body, name).filter(defines).map(|at| base + at as u32).collect();
    let start = *places.iter().rfind(|&&start| start <= offset).or(places.first())?;
    Some(Span { start, end: start + name.len() as u32 })
}

impl<'a> Resolver<'a> {
    pub fn resolve_low_level(&self, occurrence: &Occurrence<'a>) -> Resolved {
        let source = &*occurrence.source;
        let offset = occurrence.span.start;
        let before = &source.text()[..offset as usize];
        let is_assembly = source.language().name() == "asm";
        let sigil = before
            .iter()
            .rev()
            .find(|byte| !b".\"".contains(byte))
            .copied()
            .filter(|_| !is_assembly);
        let sigil = sigil.filter(|sigil| b"%^@!#".contains(sigil));
        let function = source.function_at(offset);
        // `%bb.2.loop` names `bb.2`, and `%5.sub0` a part of `%5`.
        let shorter = |name: &&'_ [u8]| -> Option<&[u8]> {
            let dot = name.iter().rposition(|&byte| byte == b'.')?;
            (source.language().name() == "mir").then(|| &occurrence.name()[..dot])
        };
        for name in std::iter::successors(Some(occurrence.name()), shorter) {
            let is_visible = |definition: &&Definition| {
                let is_scoped =
                    definition.container.is_some() && definition.kind.is_local() && !is_assembly;
                (sigil.is_some() || is_assembly || !definition.kind.is_local())
                    && fits(sigil.unwrap_or(b' '), definition.kind)
                    && (!is_scoped
                        || function.is_some_and(|function| {
                            contains(function.extent, definition.span.start)
                        }))
            };
            let visible: Vec<&Definition> = source.named(name).filter(is_visible).collect();
            let earlier = visible.iter().find(|definition| definition.span.start <= offset);
            if let Some(definition) = earlier.or(visible.last()) {
                return Resolved::of(vec![source.site(definition)]);
            }
            let number = function
                .filter(|_| sigil == Some(b'%'))
                .and_then(|function| numbered(source, function, name, offset));
            if let Some(span) = number {
                return Resolved::of(vec![source.implied(span, Kind::Local, span)]);
            }
        }
        match sigil {
            None if is_assembly => self.linked_symbol(occurrence),
            Some(b'@') | None => self.guess(occurrence, |site| {
                (sigil.is_some() || !includes(site.language)).then_some(0)
            }),
            _ => Resolved::default(),
        }
    }

    /// What assembly means by a name that it does not define: a macro, or what the linker finds.
    fn linked_symbol(&self, occurrence: &Occurrence<'a>) -> Resolved {
        let is_linkable = |site: &crate::source::Site| {
            site.kind == Kind::Macro || site.container.is_none() && !self.is_file_private(site)
        };
        let resolved = self.guess(occurrence, |site| is_linkable(site).then_some(0));
        if resolved.sites.len() == 1 && !resolved.is_cut {
            Resolved::of(resolved.sites)
        } else {
            resolved
        }
    }
}
