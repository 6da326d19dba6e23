//! Which declarations and definitions are one symbol.

use srcdex_syntax::c_family::{self, Tag};
use srcdex_syntax::{Kind, Span};

use super::code::Code;
use super::declared::Base;
use crate::languages::{is_header, is_record, is_word_byte};
use crate::resolver::Resolver;
use crate::source::Site;

/// What can be declared in one place and defined in another.
#[derive(PartialEq, Eq)]
enum Linked {
    Function,
    Variable,
    Namespace,
}

fn linked(site: &Site) -> Option<Linked> {
    match site.kind {
        Kind::Function | Kind::Prototype => Some(Linked::Function),
        Kind::Variable | Kind::ExternVar | Kind::Member => Some(Linked::Variable),
        Kind::Namespace => Some(Linked::Namespace),
        _ => None,
    }
}

/// A definition's qualifier may leave out the namespaces that `using` opened.
fn containers_agree(a: &Site, b: &Site) -> bool {
    let is_written = |site: &Site| {
        site.container.as_ref().is_some_and(|container| container.kind == Kind::Class)
    };
    let of_a = a.qualifiers().count();
    let of_b = b.qualifiers().count();
    (of_a == of_b || is_written(if of_a < of_b { a } else { b }))
        && a.qualifiers().rev().zip(b.qualifiers().rev()).all(|(a, b)| a == b)
}

impl Code<'_> {
    /// The types of a function's parameters and its constness, without names, qualifiers and
    /// defaults, which its declarations may differ in.
    fn signature_key(&self, function: &Site) -> Vec<u8> {
        let mut key = vec![u8::from(self.is_const_method(function.signature))];
        for tokens in self.parameters(function) {
            let end = self
                .level(tokens.clone())
                .find(|&at| self.tag(at) == Tag::Assign)
                .unwrap_or(tokens.end);
            let specifiers = self.specifiers(tokens.start..end);
            let marks = self.level(specifiers.end..end);
            let marks: Vec<Tag> = marks
                .map(|at| self.tag(at))
                .filter(|tag| !matches!(tag, Tag::Word | Tag::Qualifier))
                .collect();
            match specifiers.base {
                Base::Builtin(name) => key.extend(name.bytes()),
                Base::Named(path) => {
                    // The first argument tells most instances apart, and holds no names of parameters.
                    let first = self
                        .opens_angles(path.last + 1)
                        .then(|| self.specifiers(path.last + 2..path.end).base);
                    key.extend(self.word(path.last));
                    match first {
                        Some(Base::Named(path)) => key.extend(self.word(path.last)),
                        Some(Base::Builtin(name)) => key.extend(name.bytes()),
                        _ => {}
                    }
                }
                _ => {}
            }
            key.push(u8::from(specifiers.is_const && !marks.is_empty()));
            key.extend(
                marks
                    .iter()
                    .map(|&tag| if tag == Tag::OpenBracket { Tag::Star } else { tag } as u8),
            );
            key.push(b',');
        }
        key
    }
}

impl<'a> Resolver<'a> {
    fn head_has(&self, site: &Site, word: &[u8]) -> bool {
        self.cache.source_near(site.file, site.extent).is_some_and(|source| {
            let head = source.slice(Span { end: site.span.start, ..site.extent });
            head.split(|&byte| !is_word_byte(byte)).any(|part| part == word)
        })
    }

    pub(super) fn is_static(&self, site: &Site) -> bool {
        self.head_has(site, b"static")
    }

    /// Whether only the files that hold or include `site` can mean it.
    pub(crate) fn is_file_private(&self, site: &Site) -> bool {
        if !c_family::includes(site.language) {
            return false;
        }
        let Some(source) = self.cache.source_near(site.file, site.extent) else { return false };
        let in_record = source.enclosing(site.span.start).any(|scope| is_record(scope.kind));
        match linked(site) {
            None => true,
            Some(Linked::Namespace) => false,
            Some(_) if in_record => !is_header(self.cache.path(site.file)),
            Some(_) => self.is_static(site) || self.is_in_unnamed_namespace(site),
        }
    }

    fn is_in_unnamed_namespace(&self, site: &Site) -> bool {
        c_family::is_cpp(site.language)
            && self.code_of(site, None).is_some_and(|code| {
                let start = code.opener_around(code.index_at(site.span.start));
                let mut around = std::iter::successors(start, |&open| code.opener_around(open));
                around.any(|open| code.tag_before(open) == Tag::Namespace)
            })
    }

    fn key_of(&self, function: &Site) -> Option<Vec<u8>> {
        Some(self.code_of(function, None)?.signature_key(function))
    }

    /// Whether two functions of C++ take the same parameters, and so may override each other.
    pub(crate) fn have_same_parameters(&self, a: &Site, b: &Site) -> bool {
        let is_cpp = |site: &Site| c_family::is_cpp(site.language);
        !is_cpp(a) || !is_cpp(b) || self.key_of(a) == self.key_of(b)
    }

    /// Whether two sites of one name declare the same thing, leaving parameters aside.
    pub(crate) fn may_link(&self, a: &Site, b: &Site) -> bool {
        let is_field = |site: &Site| {
            site.kind == Kind::Member && !self.is_static(site) && {
                let source = self.cache.source_near(site.file, site.extent);
                source.is_none_or(|source| {
                    source.enclosing(site.span.start).any(|scope| is_record(scope.kind))
                }) || site.container.is_none()
            }
        };
        linked(a).is_some_and(|kind| Some(kind) == linked(b))
            && c_family::includes(a.language)
            && c_family::includes(b.language)
            && containers_agree(a, b)
            && !is_field(a)
            && !is_field(b)
            && (a.file == b.file || !self.is_file_private(a) && !self.is_file_private(b))
    }

    /// Whether two sites of one name declare the same thing.
    pub(crate) fn are_linked(&self, a: &Site, b: &Site) -> bool {
        a == b || self.may_link(a, b) && (!a.is_function() || self.have_same_parameters(a, b))
    }

    /// One site for each symbol: a declaration if there is one, since that has the defaults.
    pub(crate) fn distinct(&self, sites: impl Iterator<Item = Site>) -> Vec<Site> {
        let mut kept: Vec<Site> = Vec::new();
        for site in sites {
            let is_twin = |other: &&mut Site| {
                // Two bodies are the arms of an `#if`, or templates that differ elsewhere.
                let are_rivals = other.kind == Kind::Function && site.kind == Kind::Function;
                **other == site || !are_rivals && self.are_linked(other, &site)
            };
            match kept.iter_mut().find(is_twin) {
                Some(twin) if !twin.kind.is_declaration() && site.kind.is_declaration() => {
                    *twin = site
                }
                Some(_) => {}
                None => kept.push(site),
            }
        }
        kept
    }

    /// Whether a function's declaration says that it has no body.
    pub(crate) fn lacks_body(&self, function: &Site) -> bool {
        self.code_of(function, None).zip(function.signature).is_some_and(|(code, signature)| {
            let stop = code.seek(code.index_at(signature.end), |tag| {
                matches!(tag, Tag::Assign | Tag::Semicolon)
            });
            code.tag(stop) == Tag::Assign
        })
    }

    pub(crate) fn parameter_count(&self, function: &Site) -> Option<usize> {
        Some(self.code_of(function, None)?.parameters(function).len())
    }
}
