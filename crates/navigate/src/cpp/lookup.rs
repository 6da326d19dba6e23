//! What the name at a token means, by the tokens around it.

use std::rc::Rc;

use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Definition, Kind};

use super::code::Code;
use super::types::{Argument, Instance, Shape, Type};
use crate::languages::{has_members, is_header, is_record};
use crate::resolver::{Certainty, Occurrence, Resolved, Resolver};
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
pub(super) struct Entity<'a> {
    pub site: Site,
    /// The record that it was found in, with its arguments.
    pub owner: Option<Rc<Instance<'a>>>,
    /// The type that it stands for, if its declaration does not tell.
    pub value: Option<Argument<'a>>,
}

impl From<Site> for Entity<'_> {
    fn from(site: Site) -> Self {
        Entity { site, owner: None, value: None }
    }
}

#[derive(Clone, Default)]
pub(super) struct Lookup<'a> {
    /// The likeliest first.
    pub entities: Vec<Entity<'a>>,
    pub certainty: Certainty,
    /// What it was looked for in, if it is a member.
    pub receiver: Option<Type<'a>>,
}

impl<'a> Lookup<'a> {
    /// One of `found`, which the language's own rules led to.
    pub fn of(entities: Vec<Entity<'a>>) -> Lookup<'a> {
        let certainty = match entities.len() {
            0 => Certainty::Guess,
            1 => Certainty::Certain,
            _ => Certainty::Ambiguous,
        };
        Lookup { entities, certainty, receiver: None }
    }

    pub fn certain(entity: impl Into<Entity<'a>>) -> Lookup<'a> {
        Lookup::of(vec![entity.into()])
    }

    pub fn guessed_if(self, is_guess: bool) -> Lookup<'a> {
        Lookup { certainty: if is_guess { Certainty::Guess } else { self.certainty }, ..self }
    }

    pub fn or_else(self, other: impl FnOnce() -> Lookup<'a>) -> Lookup<'a> {
        if self.entities.is_empty() { other() } else { self }
    }

    pub fn is_guess(&self) -> bool {
        self.certainty == Certainty::Guess
    }
}

impl<'a> Resolver<'a> {
    /// What the word at `at` means. Of overloads, the best for its arguments comes first.
    pub(super) fn lookup(&self, code: &Code<'a>, at: usize, want: Want) -> Lookup<'a> {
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
        self.memoized(&self.cpp.lookups, key, || {
            self.choose_overload(code, at, self.lookup_uncached(code, at, want))
        })
    }

    fn lookup_uncached(&self, code: &Code<'a>, at: usize, want: Want) -> Lookup<'a> {
        let name = code.word(at);
        let link = code.link_before(at);
        let definition = code.source.definition_at(code.token(at).start);
        if let Some(definition) = definition
            .filter(|definition| want.accepts(definition.kind) || definition.kind == Kind::Label)
        {
            return Lookup::certain(code.source.site(definition));
        }
        match code.tag(link) {
            Tag::Scope => self.qualified(code, at, want),
            Tag::Arrow if self.starts_result_type(code, link) => self.unqualified(code, at, want),
            _ if code.is_access(link) => {
                let Some(receiver) = self.receiver(code, link) else { return Lookup::default() };
                let lookup = self.member_of_value(&receiver, name, want);
                Lookup { receiver: lookup.receiver.or(Some(receiver)), ..lookup }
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
        let is_own =
            |function: &&Definition| function.signature.is_some_and(|span| span.start == start);
        is_lambda(close)
            || is_lambda(open.wrapping_sub(1))
            || code.source.enclosing(start).any(|scope| is_own(&scope))
    }

    /// The name at `at`, which follows `::`.
    fn qualified(&self, code: &Code<'a>, at: usize, want: Want) -> Lookup<'a> {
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
        let scope = self.lookup(code, qualifier, Want::Scope);
        let member = match scope.entities.first() {
            Some(entity) if entity.site.kind == Kind::Namespace => {
                self.in_namespace_at(code, name, want, &entity.site)
            }
            _ => match self.type_named(code, qualifier) {
                Some(owner) => {
                    // Traits are specialised wherever a type needs them.
                    let is_open = owner
                        .record()
                        .is_some_and(|record| self.may_be_specialised_elsewhere(record));
                    let member = self.member(&owner, name, want).guessed_if(is_open);
                    Lookup { receiver: Some(owner), ..member }
                }
                None => Lookup::default(),
            },
        };
        // `Widget::draw(...)` within a method is called on `this`.
        let this = member.entities.first().filter(|entity| entity.site.is_function());
        let is_const =
            this.and_then(|_| self.this_type(code, at)).is_some_and(|this| this.is_const);
        let receiver = member.receiver.clone().map(|receiver| receiver.const_if(is_const));
        Lookup { receiver, ..member }.guessed_if(scope.is_guess())
    }

    /// Ranks all that has the name at `at`, for which `lookup` found nothing.
    pub(super) fn guess_at(&self, code: &Code<'a>, at: usize, lookup: &Lookup<'a>) -> Resolved {
        let occurrence = Occurrence { source: code.source.clone(), span: code.token(at).span() };
        let link = code.link_before(at);
        let is_member = code.is_access(link);
        let outside =
            lookup.receiver.as_ref().filter(|receiver| !receiver.is_guess).and_then(|receiver| {
                let Shape::External(external) = &receiver.shape else { return None };
                Some(external.name.clone())
            });
        let qualifier = code.qualifier_of(at).map(|word| code.word(word));
        let count = code.call_of(at).map(|open| code.items(open).len());
        let mut resolved = self.guess(&occurrence, |site| {
            let in_record =
                site.container.as_ref().is_some_and(|container| is_record(container.kind));
            let is_field = site.kind == Kind::Member || in_record && site.is_function();
            let is_callable = site.is_function() || site.signature.is_some();
            if outside.as_ref().is_some_and(|name| !site.is_directly_in(name))
                || is_member && !is_field && site.kind != Kind::Macro
            {
                return None;
            }
            let mismatches = [
                qualifier.is_some_and(|name| !site.is_directly_in(name)),
                qualifier.is_none() && is_member != is_field,
                count.is_some() != is_callable && (is_member || count.is_none()),
                count.is_some_and(|count| site.is_function() && !self.takes(site, count)),
                !is_member && self.is_hidden(site, code),
            ];
            Some(mismatches.iter().fold(0, |penalty, &mismatch| 2 * penalty + u32::from(mismatch)))
        });
        if outside.is_some() {
            resolved.certainty = Certainty::External;
        } else if let [only] = &resolved.sites[..]
            && !is_member
            && !resolved.is_cut
            && self.is_plainly_meant(code, at, only)
        {
            resolved.certainty = Certainty::Certain;
        }
        resolved
    }

    /// Whether `site` is private to another file than `code`'s.
    fn is_hidden(&self, site: &Site, code: &Code<'a>) -> bool {
        site.file != code.source.file
            && !is_header(self.cache.path(site.file))
            && self.is_file_private(site)
    }

    /// Whether the linker would take `only`, the one thing of its name, for the word at `at`.
    fn is_plainly_meant(&self, code: &Code<'a>, at: usize, only: &Site) -> bool {
        let is_linked = only.is_function() == code.call_of(at).is_some()
            && (only.is_function() || matches!(only.kind, Kind::Variable));
        only.container.is_none()
            && code.qualifier_of(at).is_none()
            && (is_linked || is_header(self.cache.path(only.file)))
            && !self.is_hidden(only, code)
    }
}
