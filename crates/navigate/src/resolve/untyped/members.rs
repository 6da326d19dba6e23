//! The members of types, and the types that declarations name.

use bstr::ByteSlice;
use srcdex_search::Mention;
use srcdex_syntax::{Kind, Span};

use super::{MAX_DEPTH, UntypedResolver, is_item};
use crate::languages::{has_members, is_record, parts, same_family};
use crate::occurrence::Occurrence;
use crate::resolve::{Certainty, Resolved};
use crate::site::Site;
use crate::source::Source;
use crate::text::contains;

/// How many of a declaration's words are tried as its type.
const MAX_WORDS: usize = 12;

/// The text after a type's name or a function's parameters, up to its body.
fn head(source: &Source<'_>, site: &Site) -> Span {
    match site.language.name() {
        "ruby" => source.until(site.tail(), b"\n;"),
        _ => source.until(site.tail(), b"{;"),
    }
}

impl<'a> UntypedResolver<'a> {
    /// The `name` of `left.name`.
    pub(super) fn member_of(&self, left: &Occurrence<'a>, name: &[u8], depth: u32) -> Resolved {
        let this = || left.source.record_at(left.span.start);
        let mut is_guess = false;
        let owners = match left.name() {
            b"self" | b"this" | b"Self" | b"static" => Vec::from_iter(this()),
            b"super" | b"parent" if !left.source.has(left.name()) => {
                this().map(|record| self.bases(&record, MAX_DEPTH / 2)).unwrap_or_default()
            }
            _ => {
                let resolved = self.lookup(left, depth);
                is_guess = resolved.certainty < Certainty::Ambiguous;
                Vec::from_iter(resolved.sites.first().and_then(|site| {
                    match has_members(site.kind) {
                        true => Some(site.clone()),
                        false => self.declared_type(site, depth),
                    }
                }))
            }
        };
        let members =
            Resolved::of(owners.iter().flat_map(|owner| self.members(owner, name, depth)));
        if is_guess { members.guessed() } else { members }
    }

    /// The types that the words in `span` name, in order. `span` is a part of `site`'s declaration.
    fn types_named(&self, site: &Site, span: Span, depth: u32) -> Vec<Site> {
        let Some(source) = self.cache.source(site.file) else { return Vec::new() };
        let is_name =
            |word: &Span| *word != site.span && source.language().is_name(source.slice(*word));
        // A type argument is not the type.
        let is_outermost = |word: &Span| {
            let before = source.slice(Span { end: word.start, ..span });
            let count = |bracket| before.find_iter(bracket).count();
            count("<") <= count(">") && count("[") <= count("]")
        };
        let record = |word| {
            let resolved = self.lookup(&Occurrence::new(&source, word), depth);
            resolved.sites.into_iter().find(|record| is_record(record.kind) && record != site)
        };
        let words = source.words(span).filter(is_name).filter(is_outermost);
        words.take(MAX_WORDS).filter_map(record).collect()
    }

    /// The type of a variable or of a function's result: the first that its declaration names.
    fn declared_type(&self, site: &Site, depth: u32) -> Option<Site> {
        let source = self.cache.source(site.file)?;
        let line_end = site.extent.end.min(source.line_at(site.span.start).end);
        let tail = match site.is_function() {
            true => head(&source, site),
            false => source.until(Span { start: site.span.end, end: line_end }, b"({"),
        };
        let last_word = source.words(tail).last();
        if let Some(word) = last_word.filter(|&word| source.slice(word) == b"Self") {
            return source.record_at(word.start);
        }
        let first_type = |span| self.types_named(site, span, depth).into_iter().next();
        first_type(site.lead()).or_else(|| first_type(tail)).or_else(|| {
            // `item = make_item(...)`, or `self.item = item`.
            if site.is_function() {
                return None;
            }
            let value = Occurrence::new(&source, last_word?);
            let sites = self.lookup(&value, depth).sites;
            self.declared_type(sites.first().filter(|&value| value != site)?, depth.checked_sub(1)?)
        })
    }

    /// The types that the head of `record` names.
    pub(super) fn bases(&self, record: &Site, depth: u32) -> Vec<Site> {
        let Some(source) = self.cache.source(record.file) else { return Vec::new() };
        let mut span = head(&source, record);
        // Skips the parameters of Scala's primary constructor.
        if source.slice(span).trim_ascii_start().starts_with(b"(")
            && record.language.name() == "scala"
        {
            span.start = source.until(span, b")").end;
        }
        self.types_named(record, span, depth)
    }

    /// `name` in a type or module, or else in its bases.
    pub(super) fn members(&self, owner: &Site, name: &[u8], depth: u32) -> Vec<Site> {
        let Some(depth) = depth.checked_sub(1) else { return Vec::new() };
        let last = parts(owner.name.to_str().unwrap_or_default()).next_back().unwrap_or_default();
        let is_member = |site: &Site| is_item(site) && site.is_directly_in(last.as_bytes());
        let is_in_body = |site: &Site| contains(owner.extent, site.span.start);
        let mut members = self.cache.sites_in(owner.file, name);
        members.retain(is_member);
        if members.iter().any(is_in_body) {
            members.retain(is_in_body);
        }
        // The name of a constructor means its type.
        members.retain(|site| site.name != owner.name);
        // In these languages, other files may add members to a type.
        let is_open = matches!(owner.language.name(), "ruby" | "swift");
        if members.is_empty() && is_open && name != &*owner.name {
            let candidates = self.cache.candidates(name, Mention::Shared);
            let viewpoint = self.nearness.viewpoint(owner.file);
            for (_, candidate) in viewpoint.rank(candidates.iter(), &owner.name) {
                members = self.cache.sites(candidate, name).to_vec();
                members
                    .retain(|site| is_member(site) && same_family(site.language, owner.language));
                if !members.is_empty() {
                    break;
                }
            }
        }
        if !members.is_empty() || matches!(owner.kind, Kind::Module | Kind::Namespace) {
            return members;
        }
        let bases = self.bases(owner, depth.min(2));
        let mut inherited = bases.iter().map(|base| self.members(base, name, depth));
        inherited.find(|members| !members.is_empty()).unwrap_or_default()
    }
}
