//! What the name at a token means, by the tokens around it.

use std::rc::Rc;

use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Definition, Kind};

use super::code::Code;
use super::types::{Argument, Instance, Shape, Type};
use crate::languages::{has_members, is_header, is_record};
use crate::resolver::{Certainty, Occurrence, Resolver, Verdict};
use crate::source::Site;

/// Which kinds of name a lookup sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Want {
    Any,
    /// Types and namespaces.
    Scope,
    /// What follows `struct` and its like.
    Tag,
    /// All but those, which in C are names apart.
    Untagged,
}

impl Want {
    pub fn accepts(self, kind: Kind) -> bool {
        match self {
            Want::Any => kind != Kind::Label,
            Want::Scope => {
                has_members(kind) || matches!(kind, Kind::Typedef | Kind::Parameter | Kind::Concept)
            }
            Want::Tag => is_record(kind),
            Want::Untagged => {
                !matches!(kind, Kind::Label | Kind::Struct | Kind::Union | Kind::Enum)
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Found<'a> {
    pub site: Site,
    /// The record that it was found in, with its arguments.
    pub owner: Option<Rc<Instance<'a>>>,
    /// The type that it stands for, if its declaration does not tell.
    pub value: Option<Argument<'a>>,
}

impl From<Site> for Found<'_> {
    fn from(site: Site) -> Self {
        Found { site, owner: None, value: None }
    }
}

#[derive(Clone, Default)]
pub(super) struct Meaning<'a> {
    /// The likeliest first.
    pub found: Vec<Found<'a>>,
    pub certainty: Certainty,
    /// What it was looked for in, if it is a member.
    pub receiver: Option<Type<'a>>,
}

impl<'a> Meaning<'a> {
    /// One of `found`, which the language's own rules led to.
    pub fn of(found: Vec<Found<'a>>) -> Meaning<'a> {
        let certainty = match found.len() {
            0 => Certainty::Guess,
            1 => Certainty::Sure,
            _ => Certainty::Among,
        };
        Meaning { found, certainty, receiver: None }
    }

    pub fn sure(found: impl Into<Found<'a>>) -> Meaning<'a> {
        Meaning::of(vec![found.into()])
    }

    pub fn guessed_if(self, is_guess: bool) -> Meaning<'a> {
        Meaning { certainty: if is_guess { Certainty::Guess } else { self.certainty }, ..self }
    }

    pub fn or_else(self, other: impl FnOnce() -> Meaning<'a>) -> Meaning<'a> {
        if self.found.is_empty() { other() } else { self }
    }

    pub fn is_guess(&self) -> bool {
        self.certainty == Certainty::Guess
    }
}

impl<'a> Resolver<'a> {
    /// What the word at `at` means. Of overloads, the best for its arguments comes first.
    pub(super) fn meaning(&self, code: &Code<'a>, at: usize, want: Want) -> Meaning<'a> {
        let next = code.tag(code.after_angles(at + 1));
        let want = match code.tag_before(at) {
            _ if next == Tag::Scope => Want::Scope,
            Tag::Struct | Tag::Union | Tag::Enum | Tag::Class if !code.looks_like_macro(at) => {
                if code.is_cpp() {
                    Want::Scope
                } else {
                    Want::Tag
                }
            }
            Tag::Struct | Tag::Union | Tag::Enum => want,
            _ if want == Want::Any && !code.is_cpp() => Want::Untagged,
            _ => want,
        };
        let key = code.bindings.is_none().then(|| (code.source.file, code.token(at).start, want));
        self.remembered(&self.cpp.meanings, key, || {
            self.choose_overload(code, at, self.look_up(code, at, want))
        })
    }

    fn look_up(&self, code: &Code<'a>, at: usize, want: Want) -> Meaning<'a> {
        let name = code.word(at);
        let link = code.link_before(at);
        let own = code.source.definition_at(code.token(at).start);
        if let Some(own) = own.filter(|own| want.accepts(own.kind) || own.kind == Kind::Label) {
            return Meaning::sure(code.source.site(own));
        }
        match code.tag(link) {
            Tag::Scope => self.qualified(code, at, want),
            Tag::Arrow if self.starts_result_type(code, link) => self.unqualified(code, at, want),
            _ if code.is_access(link) => {
                let Some(receiver) = self.receiver(code, link) else { return Meaning::default() };
                let meaning = self.member_of_value(&receiver, name, want);
                Meaning { receiver: meaning.receiver.or(Some(receiver)), ..meaning }
            }
            Tag::Jump if code.word(link) == b"goto" => self.label(code, at),
            _ => (self.initialised_member(code, at))
                .or_else(|| self.member_named_by_macro(code, at))
                .or_else(|| self.unqualified(code, at, want)),
        }
    }

    /// Whether the `->` at `arrow` is that of `(...) -> Result {`.
    fn starts_result_type(&self, code: &Code<'a>, arrow: usize) -> bool {
        let close = match code.tag_before(arrow) {
            Tag::Qualifier | Tag::Storage | Tag::Attribute => return true,
            Tag::Close => arrow - 1,
            _ => return false,
        };
        let open = code.partner(close);
        let is_lambda = |close: usize| {
            let open = code.partner(close);
            code.tag(close) == Tag::Close && code.opens_lambda(open)
        };
        let start = code.token(open).start;
        let is_own = |own: &&Definition| own.signature.is_some_and(|own| own.start == start);
        is_lambda(close)
            || is_lambda(open.wrapping_sub(1))
            || code.source.enclosing(start).any(|own| is_own(&own))
    }

    /// The name at `at`, which follows `::`.
    fn qualified(&self, code: &Code<'a>, at: usize, want: Want) -> Meaning<'a> {
        let name = code.word(at);
        let link = code.link_before(at);
        let Some(qualifier) = code.qualifier_of(at) else {
            let close = link.wrapping_sub(1);
            let keyword = code.partner(close).wrapping_sub(1);
            if code.tag(close) == Tag::Close && code.tag(keyword) == Tag::TypeOf {
                let owner = self.type_written(code, keyword..link);
                return owner.map(|owner| self.member(&owner, name, want)).unwrap_or_default();
            }
            return self.in_namespace(code, name, want, "");
        };
        let scope = self.meaning(code, qualifier, Want::Scope);
        let found = match scope.found.first() {
            Some(found) if found.site.kind == Kind::Namespace => {
                self.in_namespace_at(code, name, want, &found.site)
            }
            _ => match self.type_named(code, qualifier) {
                Some(owner) => {
                    // Traits are specialised wherever a type needs them.
                    let is_open =
                        owner.record().is_some_and(|own| self.may_be_specialised_elsewhere(own));
                    let member = self.member(&owner, name, want).guessed_if(is_open);
                    Meaning { receiver: Some(owner), ..member }
                }
                None => Meaning::default(),
            },
        };
        // `Widget::draw(...)` within a method is called on `this`.
        let this = found.found.first().filter(|found| found.site.is_function());
        let is_const = this.and_then(|_| self.this_type(code, at)).is_some_and(|own| own.is_const);
        let receiver = found.receiver.clone().map(|receiver| receiver.const_if(is_const));
        Meaning { receiver, ..found }.guessed_if(scope.is_guess())
    }

    /// Ranks all that has the name at `at`, for which `meaning` found nothing.
    pub(super) fn guess_at(&self, code: &Code<'a>, at: usize, meaning: &Meaning<'a>) -> Verdict {
        let occurrence = Occurrence { source: code.source.clone(), span: code.token(at).span() };
        let link = code.link_before(at);
        let is_member = code.is_access(link);
        let outside = meaning.receiver.as_ref().filter(|own| !own.is_guess).and_then(|own| {
            let Shape::Foreign(foreign) = &own.shape else { return None };
            Some(foreign.name.clone())
        });
        let qualifier = code.qualifier_of(at).map(|word| code.word(word));
        let count = code.call_of(at).map(|open| code.items(open).len());
        let mut verdict = self.guess(&occurrence, |site| {
            let in_record = site.container.as_ref().is_some_and(|own| is_record(own.kind));
            let is_field = site.kind == Kind::Member || in_record && site.is_function();
            let is_callable = site.is_function() || site.signature.is_some();
            if outside.as_ref().is_some_and(|name| !site.is_directly_in(name))
                || is_member && !is_field && site.kind != Kind::Macro
            {
                return None;
            }
            let faults = [
                qualifier.is_some_and(|name| !site.is_directly_in(name)),
                qualifier.is_none() && is_member != is_field,
                count.is_some() != is_callable && (is_member || count.is_none()),
                count.is_some_and(|count| site.is_function() && !self.takes(site, count)),
                !is_member && self.is_hidden(site, code),
            ];
            Some(faults.iter().fold(0, |all, &fault| 2 * all + u32::from(fault)))
        });
        if outside.is_some() {
            verdict.certainty = Certainty::Outside;
        } else if let [only] = &verdict.sites[..]
            && !is_member
            && !verdict.is_cut
            && self.is_plainly_meant(code, at, only)
        {
            verdict.certainty = Certainty::Sure;
        }
        verdict
    }

    /// Whether `site` is private to another file than `code`'s.
    fn is_hidden(&self, site: &Site, code: &Code<'a>) -> bool {
        site.file != code.source.file
            && !is_header(self.library.path(site.file))
            && self.is_file_private(site)
    }

    /// Whether the linker would take `only`, the one thing of its name, for the word at `at`.
    fn is_plainly_meant(&self, code: &Code<'a>, at: usize, only: &Site) -> bool {
        let is_linked = only.is_function() == code.call_of(at).is_some()
            && (only.is_function() || matches!(only.kind, Kind::Variable));
        only.container.is_none()
            && code.qualifier_of(at).is_none()
            && (is_linked || is_header(self.library.path(only.file)))
            && !self.is_hidden(only, code)
    }
}
