//! The C family's rules for which declarations and definitions are one symbol.

use srcdex_syntax::Kind;
use srcdex_syntax::c_family::Tag;

use super::code::Code;
use super::declared::Base;
use crate::languages::is_header;
use crate::resolve::linker::Linker;
use crate::site::Site;
use crate::text::has_word;

/// For what can be declared in one place and defined in another, the kind of its definition.
fn linked_kind(site: &Site) -> Option<Kind> {
    match site.kind {
        Kind::Function | Kind::Prototype => Some(Kind::Function),
        Kind::Variable | Kind::ExternVar | Kind::Member => Some(Kind::Variable),
        Kind::Namespace => Some(Kind::Namespace),
        _ => None,
    }
}

/// A definition's qualifier may leave out the namespaces that `using` opened.
fn containers_agree(a: &Site, b: &Site) -> bool {
    let a_depth = a.qualifiers().count();
    let b_depth = b.qualifiers().count();
    let shorter = if a_depth < b_depth { a } else { b };
    (a_depth == b_depth || shorter.container_kind() == Some(Kind::Class))
        && a.qualifiers().rev().zip(b.qualifiers().rev()).all(|(a, b)| a == b)
}

impl Code<'_> {
    /// The types of a function's parameters and its constness, without names, qualifiers and
    /// defaults, which its declarations may differ in.
    fn signature_key(&self, function: &Site) -> Vec<u8> {
        let name_of = |base| match base {
            Base::Builtin(name) => name.as_bytes(),
            Base::Named(path) => self.word(path.last),
            _ => b"",
        };
        let mut key = vec![u8::from(self.is_const_method(function.signature))];
        for tokens in self.parameters(function) {
            let end = self.tagged(tokens.clone(), Tag::Assign).next().unwrap_or(tokens.end);
            let specifiers = self.specifiers(tokens.start..end);
            key.extend(name_of(specifiers.base));
            // The first template argument tells most instances apart, and has no parameter names.
            if let Base::Named(path) = specifiers.base
                && self.opens_angles(path.last + 1)
            {
                key.extend(name_of(self.specifiers(path.last + 2..path.end).base));
            }
            let marks = self.level(specifiers.end..end).filter_map(|at| match self.tag(at) {
                Tag::Word | Tag::Qualifier => None,
                Tag::OpenBracket => Some(Tag::Star as u8),
                tag => Some(tag as u8),
            });
            key.push(u8::from(specifiers.is_const && marks.clone().next().is_some()));
            key.extend(marks.chain([b',']));
        }
        key
    }
}

impl Linker<'_> {
    pub(super) fn is_static(&self, site: &Site) -> bool {
        let source = self.cache.source_of(site);
        source.is_some_and(|source| has_word(source.slice(site.lead()), b"static"))
    }

    /// Whether only the file of `site`, and those that include it, can use it.
    pub fn is_file_private(&self, site: &Site) -> bool {
        let source = site.is_c_family().then(|| self.cache.source_of(site)).flatten();
        source.is_some_and(|source| match linked_kind(site) {
            None => true,
            Some(Kind::Namespace) => false,
            _ if source.record_at(site.span.start).is_some() => {
                !is_header(self.cache.path(site.file))
            }
            _ => self.is_static(site) || site.is_cpp() && self.is_in_unnamed_namespace(site),
        })
    }

    fn is_in_unnamed_namespace(&self, site: &Site) -> bool {
        let Some(code) = Code::of(&self.cache, site) else { return false };
        let start = code.opener_around(code.index_at(site.span.start));
        let mut around = std::iter::successors(start, |&open| code.opener_around(open));
        around.any(|open| code.tag_before(open) == Tag::Namespace)
    }

    /// Whether two functions may override each other. Only C++ compares their parameters.
    pub fn have_same_parameters(&self, a: &Site, b: &Site) -> bool {
        let key = |function| Some(Code::of(&self.cache, function)?.signature_key(function));
        !a.is_cpp() || !b.is_cpp() || key(a) == key(b)
    }

    /// Whether two sites of one name declare the same thing, ignoring parameters.
    pub fn may_link(&self, a: &Site, b: &Site) -> bool {
        let is_in_record = |site: &Site| {
            let source = self.cache.source_of(site);
            source.is_none_or(|source| source.record_at(site.span.start).is_some())
        };
        let is_field = |site: &Site| {
            site.kind == Kind::Member
                && !self.is_static(site)
                && (is_in_record(site) || site.container.is_none())
        };
        linked_kind(a).is_some_and(|kind| Some(kind) == linked_kind(b))
            && (a.is_c_family() && b.is_c_family())
            && containers_agree(a, b)
            && (!is_field(a) && !is_field(b))
            && (a.file == b.file || !self.is_file_private(a) && !self.is_file_private(b))
    }

    /// Whether two sites of one name declare the same thing.
    pub fn are_linked(&self, a: &Site, b: &Site) -> bool {
        a == b || self.may_link(a, b) && (!a.is_function() || self.have_same_parameters(a, b))
    }

    /// One site for each symbol: a declaration if there is one, since that has the defaults.
    pub fn distinct(&self, sites: impl Iterator<Item = Site>) -> Vec<Site> {
        let mut kept: Vec<Site> = Vec::new();
        for site in sites {
            let duplicate = kept.iter_mut().find(|other| {
                // Two definitions are the arms of an `#if`, or templates that differ elsewhere.
                let are_bodies = other.kind == site.kind
                    && (site.kind == Kind::Function
                        || site.kind == Kind::Variable && site.file == other.file);
                **other == site || !are_bodies && self.are_linked(other, &site)
            });
            match duplicate {
                Some(old) if !old.kind.is_declaration() && site.kind.is_declaration() => {
                    *old = site
                }
                Some(_) => {}
                None => kept.push(site),
            }
        }
        kept
    }

    /// Whether a function is declared `= 0`, `= default` or `= delete`.
    pub fn lacks_body(&self, function: &Site) -> bool {
        Code::of(&self.cache, function).zip(function.signature).is_some_and(|(code, signature)| {
            let stop = code.seek(code.index_at(signature.end), &[Tag::Assign, Tag::Semicolon]);
            code.tag(stop) == Tag::Assign
        })
    }

    pub fn parameter_count(&self, function: &Site) -> Option<usize> {
        Some(Code::of(&self.cache, function)?.parameters(function).len())
    }
}
