//! The names that macros declare. An invocation is expanded on demand, and its text is then
//! analysed as a small file of its own.

use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashSet;
use srcdex_syntax::c_family::Tag;
use srcdex_syntax::{Kind, Span};

use super::CppResolver;
use super::code::Code;
use super::conditions::is_unusual;
use super::lookup::{Entity, Lookup, Want};
use super::macros::as_container;
use super::preprocessor::{Expander, Macro, Token, tokenise};
use super::types::{Argument, Instance, Type};
use crate::site::{FileNumber, Site, SiteData};
use crate::source::Source;
use crate::text::{contains, has_word};

/// How many macros in the body of one record are expanded.
const MAX_INVOCATIONS: usize = 64;

/// A place in a file, from which the definitions of macros are seen.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub file: FileNumber,
    pub offset: u32,
}

/// What an invocation has become.
pub(super) struct Expansion<'a> {
    pub source: Rc<Source<'a>>,
    /// Where each word of `source` starts, and where its reader should be sent.
    origins: Vec<(u32, FileNumber, Span)>,
    /// The file and the text of the invocation.
    invocation: (FileNumber, Span),
}

impl<'a> CppResolver<'a> {
    /// The macro that `name` means at `place`.
    pub(super) fn macro_at(&self, place: Place, name: &[u8]) -> Option<Site> {
        let source = self.cache.source(place.file)?;
        let earlier = source.named_before(name, place.offset).filter(|own| own.kind == Kind::Macro);
        let own = earlier.take(MAX_INVOCATIONS).map(|own| source.site(own));
        own.min_by_key(|site| is_unusual(&self.cache, site, place.file)).or_else(|| {
            self.memos.macros.get_or_insert_with((place.file, name.to_vec()), || {
                self.macro_elsewhere(place.file, name)
            })
        })
    }

    fn macro_elsewhere(&self, from: FileNumber, name: &[u8]) -> Option<Site> {
        let namesakes = self.guesser.namesakes(from, name);
        let mut sites = namesakes.sites.clone();
        sites.retain(|(_, site)| site.is_c_family() && site.file != from);
        // A function of that name that is nearer shows that the macro is not the one in use.
        let (nearest, _) = *sites.first()?;
        sites.retain(|(distance, site)| {
            site.kind == Kind::Macro
                && (distance.reach, distance.is_secondary) <= (nearest.reach, nearest.is_secondary)
        });
        sites
            .into_iter()
            .map(|(_, site)| site)
            .min_by_key(|site| is_unusual(&self.cache, site, from))
    }

    pub(super) fn read_macro(&self, site: &Site) -> Option<Rc<Macro>> {
        self.memos.macro_bodies.get_or_insert_with(site.key(), || {
            Some(Rc::new(Macro::read(&*self.cache.source_of(site)?, site)))
        })
    }

    pub(super) fn expand(
        &self,
        tokens: Vec<Token>,
        place: Place,
        expands_code: bool,
    ) -> Option<Vec<Token>> {
        let lookup = |name: &[u8]| self.read_macro(&self.macro_at(place, name)?);
        Expander::new(&lookup, expands_code).expand(tokens)
    }

    /// What the invocation at `span` becomes, with the macros that are defined at `place`.
    pub(super) fn expansion_of(
        &self,
        source: &Source<'a>,
        span: Span,
        place: Place,
        is_in_record: bool,
    ) -> Option<Rc<Expansion<'a>>> {
        self.memos.expansions.get_or_insert_with((source.file, span.start, place), || {
            let written = tokenise(source, span);
            let name = written.first()?.clone();
            // The entries of `LIST(ENTRY)` are written in the body of `LIST`.
            let is_x_macro = matches!(&written[..], [_, _, entry, _]
                if self.macro_at(place, &entry.text).is_some_and(|site| site.signature.is_some()));
            let tokens = self.expand(written, place, false)?;
            tokens.first().filter(|first| first.origin != name.origin)?;
            let is_list = tokens.last()?.is(",") && !tokens.iter().any(|token| token.is(";"));
            let (head, tail): (&[u8], &[u8]) = match (is_list, is_in_record) {
                (true, _) => (b"enum {\n", b"};\n"),
                (_, true) => (b"struct expansion {\n", b";};\n"),
                _ => (b"", b";\n"),
            };
            let mut text = head.to_vec();
            let mut origins = Vec::new();
            for token in tokens {
                // A pasted name is sent to its argument if the invocation has that, or else to the macro's name.
                let is_argument = |&(file, at): &(FileNumber, Span)| {
                    file == source.file && contains(span, at.start)
                };
                let origin = token
                    .origin
                    .filter(|origin| !token.is_pasted || is_x_macro || is_argument(origin));
                let (file, origin) = origin.or(name.origin)?;
                origins.extend(token.is_word().then_some((text.len() as u32, file, origin)));
                text.extend(&token.text[..]);
                text.push(if token.is(";") || token.is("}") { b'\n' } else { b' ' });
            }
            text.extend(tail);
            let language = self.cache.source(place.file)?.language();
            let expanded = self.cache.add_expansion(place.file, language, text);
            let expansion =
                Rc::new(Expansion { source: expanded, origins, invocation: (source.file, span) });
            Some(self.memos.expanded_files.insert(expansion.source.file, expansion))
        })
    }

    /// `site`, or for one that a macro makes, a site of its name where a reader finds it.
    pub(super) fn written_site(&self, site: Site) -> Site {
        let Some(expansion) = self.memos.expanded_files.get(&site.file) else { return site };
        let position = expansion.origins.partition_point(|&(start, ..)| start < site.span.start);
        let Some(&(_, file, span)) = expansion.origins.get(position) else { return site };
        let (invoking_file, invocation) = expansion.invocation;
        let is_argument = file == invoking_file && contains(invocation, span.start);
        let extent = if is_argument { invocation } else { span };
        Rc::new(SiteData { file, span, extent, signature: None, ..(*site).clone() })
    }

    /// The member `name`, if a macro in the body of `record` declares it.
    pub(super) fn member_from_macros(
        &self,
        code: &Code<'a>,
        record: &Rc<Instance<'a>>,
        name: &[u8],
    ) -> Lookup<'a> {
        let find = || self.expansions_in(code, &record.site);
        let expansions = self.memos.member_macros.get_or_insert_with(record.site.key(), find);
        let members = expansions.iter().filter_map(|expansion| {
            let source = &expansion.source;
            let member = source.named(name).find(|member| !member.kind.is_local())?;
            let container = Some(as_container(&record.site));
            let site = Rc::new(SiteData { container, ..(*source.site(member)).clone() });
            Some(Entity { site, owner: Some(record.clone()), value: None })
        });
        Lookup::of(members.take(1))
    }

    fn expansions_in(&self, code: &Code<'a>, record: &Site) -> Rc<[Rc<Expansion<'a>>]> {
        let body = code.body_of(record.span);
        let mut expansions = Vec::new();
        // The token after the latest invocation, where another may start.
        let mut after = body + 1;
        for at in code.tagged(body + 1..code.after(body), Tag::Word) {
            let follows_end = matches!(code.tag_before(at), Tag::Semicolon | Tag::Colon)
                || code.word_before(at) == b"}";
            let is_called = code.tag(at + 1) == Tag::OpenParen && !code.is_cpp();
            if !(at == after || follows_end) || !(is_called || code.looks_like_macro(at)) {
                continue;
            }
            after = code.after_optional(Tag::OpenParen, at + 1);
            let place = Place { file: code.source.file, offset: code.offset(at) };
            expansions.extend(self.expansion_of(&code.source, code.span(at..after), place, true));
            if expansions.len() == MAX_INVOCATIONS {
                break;
            }
        }
        expansions.into()
    }

    /// A macro such as `#define state common.state`, which stands for a member of `owner`.
    pub(super) fn member_alias(&self, owner: &Type<'a>, name: &[u8]) -> Lookup<'a> {
        let alias = owner.record().and_then(|record| {
            let site = self.macro_at(Place { file: record.site.file, offset: u32::MAX }, name)?;
            let definition = self.read_macro(&site).filter(|alias| !alias.takes_arguments())?;
            let is_path = definition
                .body
                .iter()
                .all(|token| token.is_word() || token.is(".") || token.is("->"));
            let mut parts =
                definition.body.iter().filter(|token| is_path && token.is_word()).peekable();
            parts.peek().filter(|first| *first.text != *name)?;
            let value = parts.try_fold(Some(owner.clone()), |owner, part| {
                let member = self
                    .member(&owner?.pointee(), &part.text, Want::Any)
                    .entities
                    .into_iter()
                    .next()?;
                Some(self.value_type(&member, false))
            })?;
            Some(Entity { site, owner: None, value: value.map(Argument::Known) })
        });
        Lookup::of(alias).guessed_if(owner.is_guess)
    }

    /// The places at which a list's entries of the macro `name` are read: the definitions of that
    /// macro in the files that include the list.
    pub(super) fn readers_of(&self, list: FileNumber, name: &[u8]) -> Vec<Place> {
        let list_name = self.cache.path(list).rsplit_str("/").next().unwrap_or_default();
        let namesakes = self.guesser.namesakes(list, name);
        let mut seen = HashSet::default();
        let macros = namesakes
            .sites
            .iter()
            .map(|(_, site)| site)
            .filter(|site| site.kind == Kind::Macro && site.file != list);
        let readers = macros.filter(|site| {
            let rest = Span { start: site.extent.end, end: u32::MAX };
            self.cache.source(site.file).is_some_and(|source| {
                source.includes(rest).next().is_some_and(|target| has_word(target, list_name))
            })
        });
        let places = readers.map(|site| Place { file: site.file, offset: site.extent.end });
        places.filter(|place| seen.insert(*place)).take(MAX_INVOCATIONS).collect()
    }
}
