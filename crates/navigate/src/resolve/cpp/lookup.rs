//! Name lookup: what the name at a token means, by the tokens around it.

use std::rc::Rc;

use srcdex_syntax::Kind;
use srcdex_syntax::c_family::Tag;

use super::CppResolver;
use super::code::Code;
use super::types::{Argument, Instance, Type};
use crate::languages::{has_members, is_header, is_record};
use crate::occurrence::Occurrence;
use crate::resolve::{Certainty, Resolved};
use crate::site::Site;

/// Which kinds of name a lookup sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Want {
    Any,
    /// Types and namespaces.
    Scope,
    /// What follows `struct` and its like.
    Tag,
    /// All but tags, which have their own namespace in C.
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

/// A site that a lookup found, with what is needed to infer its type.
#[derive(Clone)]
pub(super) struct Entity<'a> {
    pub site: Site,
    /// The record that it was found in, with its arguments.
    pub owner: Option<Rc<Instance<'a>>>,
    /// Its type or the type that it names, if its declaration does not show that.
    pub value: Option<Argument<'a>>,
}

impl From<Site> for Entity<'_> {
    fn from(site: Site) -> Self {
        Entity { site, owner: None, value: None }
    }
}

/// A record's name within the record, which means it with its current template arguments.
impl<'a> From<Rc<Instance<'a>>> for Entity<'a> {
    fn from(record: Rc<Instance<'a>>) -> Self {
        let site = record.site.clone();
        Entity { site, owner: None, value: Some(Argument::Known(Type::instance(record))) }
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
    /// The entities that the language's rules led to.
    pub fn of<E: Into<Entity<'a>>>(entities: impl IntoIterator<Item = E>) -> Lookup<'a> {
        let entities: Vec<_> = entities.into_iter().map(E::into).collect();
        Lookup { certainty: Certainty::of_count(entities.len()), entities, receiver: None }
    }

    /// The first of `lookups` that found something.
    pub fn first(mut lookups: impl Iterator<Item = Lookup<'a>>) -> Lookup<'a> {
        lookups.find(|lookup| !lookup.entities.is_empty()).unwrap_or_default()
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

    pub fn is_on_const(&self) -> bool {
        self.receiver.as_ref().is_some_and(|receiver| receiver.is_const)
    }
}

impl<'a> CppResolver<'a> {
    /// What the word at `at` means. Of overloads, the best for its arguments comes first.
    pub(super) fn lookup(&self, code: &Code<'a>, at: usize, want: Want) -> Lookup<'a> {
        let after_keyword = if code.is_cpp() { Want::Scope } else { Want::Tag };
        let want = match code.tag_before(at) {
            _ if code.tag(code.after_angles(at + 1)) == Tag::Scope => Want::Scope,
            Tag::Struct | Tag::Union | Tag::Enum | Tag::Class if !code.looks_like_macro(at) => {
                after_keyword
            }
            Tag::Struct | Tag::Union | Tag::Enum => want,
            _ if want == Want::Any && !code.is_cpp() => Want::Untagged,
            _ => want,
        };
        let key = code.bindings.is_none().then(|| (code.source.file, code.offset(at), want));
        self.budget.memoized(&self.memos.lookups, key, || {
            self.choose_overload(code, at, self.lookup_uncached(code, at, want))
        })
    }

    fn lookup_uncached(&self, code: &Code<'a>, at: usize, want: Want) -> Lookup<'a> {
        if let Some(definition) = code.source.definition_at(code.offset(at))
            && (want.accepts(definition.kind) || definition.kind == Kind::Label)
        {
            return Lookup::of([code.source.site(definition)]);
        }
        let link = code.link_before(at);
        match code.tag(link) {
            Tag::Scope => self.qualified(code, at, want),
            Tag::Arrow if code.starts_result_type(link) => self.unqualified(code, at, want),
            _ if code.is_access(link) => {
                let Some(receiver) = self.receiver(code, link) else { return Lookup::default() };
                let lookup = self.member_of_value(&receiver, code.word(at), want);
                Lookup { receiver: lookup.receiver.or(Some(receiver)), ..lookup }
            }
            Tag::Jump if code.word(link) == b"goto" => code.label(at),
            _ => (self.initialised_member(code, at))
                .or_else(|| self.member_named_by_macro(code, at))
                .or_else(|| self.unqualified(code, at, want)),
        }
    }

    /// The name at `at`, which follows `::`.
    fn qualified(&self, code: &Code<'a>, at: usize, want: Want) -> Lookup<'a> {
        let name = code.word(at);
        let link = code.link_before(at);
        let Some(qualifier) = code.qualifier_of(at) else {
            let keyword = code.partner(link.wrapping_sub(1)).wrapping_sub(1);
            if code.tag_before(link) == Tag::Close && code.tag(keyword) == Tag::TypeOf {
                let owner = self.parse_type(code, keyword..link);
                return owner.map(|owner| self.member(&owner, name, want)).unwrap_or_default();
            }
            return self.in_namespace(code, at, want, "");
        };
        let scope = self.lookup(code, qualifier, Want::Scope);
        let mut member = if let Some(Entity { site, .. }) = scope.entities.first()
            && site.kind == Kind::Namespace
        {
            self.in_namespace_at(code, at, want, site)
        } else if let Some(owner) = self.type_named(code, qualifier) {
            // Type traits are specialised wherever a type needs them.
            let is_open =
                owner.record().is_some_and(|record| self.is_specialised_elsewhere(record));
            let member = self.member(&owner, name, want).guessed_if(is_open);
            Lookup { receiver: Some(owner), ..member }
        } else {
            Lookup::default()
        };
        // `Widget::draw(...)` within a method is called on `this`.
        let is_const = member.entities.first().is_some_and(|entity| entity.site.is_function())
            && self.this_type(code, at).is_some_and(|this| this.is_const);
        member.receiver = member.receiver.map(|receiver| receiver.const_if(is_const));
        member.guessed_if(scope.is_guess())
    }

    /// Ranks all sites with the name at `at`, for which `lookup` found nothing.
    pub(super) fn guess(&self, code: &Code<'a>, at: usize, lookup: &Lookup<'a>) -> Resolved {
        let is_member = code.is_access(code.link_before(at));
        let receiver = lookup.receiver.as_ref().filter(|receiver| !receiver.is_guess);
        let external = receiver.and_then(Type::external);
        let qualifier = code.qualifier_of(at).map(|word| code.word(word));
        let count = code.call_of(at).map(|open| code.items(open).len());
        let occurrence = Occurrence::new(&code.source, code.token(at).span());
        let mut resolved = self.guesser.guess(&occurrence, |site| {
            let is_method = site.is_function() && site.container_kind().is_some_and(is_record);
            let is_field = site.kind == Kind::Member || is_method;
            let is_callable = site.is_function() || site.signature.is_some();
            if external.is_some_and(|owner| !site.is_directly_in(&owner.name))
                || is_member && !is_field && site.kind != Kind::Macro
            {
                return None;
            }
            // The most serious first.
            let mismatches = [
                qualifier.is_some_and(|name| !site.is_directly_in(name)),
                qualifier.is_none() && is_member != is_field,
                count.is_some() != is_callable && (is_member || count.is_none()),
                count.is_some_and(|count| site.is_function() && !self.takes(site, count)),
                !is_member && self.is_hidden(site, code),
            ];
            Some(mismatches.iter().fold(0, |penalty, &mismatch| 2 * penalty + u32::from(mismatch)))
        });
        if external.is_some() {
            resolved.certainty = Certainty::External;
        } else if let [only] = &resolved.sites[..]
            && !is_member
            && !resolved.is_cut
            && self.would_link(code, at, only)
        {
            resolved.certainty = Certainty::Certain;
        }
        resolved
    }

    /// Whether `site` is private to another file than `code`'s.
    fn is_hidden(&self, site: &Site, code: &Code<'a>) -> bool {
        site.file != code.source.file
            && !is_header(self.cache.path(site.file))
            && self.linker.is_file_private(site)
    }

    /// Whether a build would take `only`, the one site of its name, for the word at `at`.
    fn would_link(&self, code: &Code<'a>, at: usize, only: &Site) -> bool {
        let is_linked = only.is_function() == code.call_of(at).is_some()
            && (only.is_function() || only.kind == Kind::Variable);
        only.container.is_none()
            && code.qualifier_of(at).is_none()
            && (is_linked || is_header(self.cache.path(only.file)))
            && !self.is_hidden(only, code)
    }
}
