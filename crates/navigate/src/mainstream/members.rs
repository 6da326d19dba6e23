//! The members of types, and the types that declarations name.

use srcdex_engine::Mention;
use srcdex_syntax::{Kind, Span};

use super::DEEPEST;
use crate::languages::{are_kin, has_members, is_record, is_word_byte, parts};
use crate::resolver::{Certainty, Occurrence, Resolver, Verdict};
use crate::source::{Site, Source, holds};

/// No more of a declaration's words are tried for its type.
const MOST_WORDS: usize = 12;

/// The words of the code in `span`.
pub(crate) fn words<'s>(source: &'s Source<'_>, span: Span) -> impl Iterator<Item = Span> + 's {
    let text = source.text();
    let starts = move |&(at, byte): &(u32, u8)| {
        is_word_byte(byte) && !text[..at as usize].last().is_some_and(|&own| is_word_byte(own))
    };
    source.code(span).filter(starts).map(move |(at, _)| {
        let length = text[at as usize..].iter().take_while(|&&own| is_word_byte(own)).count();
        Span { start: at, end: at + length as u32 }
    })
}

/// What follows a type's name or a function's parameters, up to its body.
fn head(source: &Source<'_>, site: &Site) -> Span {
    let start = site.signature.map_or(site.span.end, |own| own.end);
    let ends: &[u8] = match site.language.name() {
        "python" => b":",
        "ruby" => b"\n;",
        _ => b"{;",
    };
    let rest = Span { start, end: site.extent.end.max(start) };
    Span {
        end: source.code(rest).find(|(_, byte)| ends.contains(byte)).map_or(rest.end, |own| own.0),
        ..rest
    }
}

impl<'a> Resolver<'a> {
    /// `name` after the name `left` and a dot.
    pub(super) fn after(&self, left: &Occurrence<'a>, name: &[u8], depth: u32) -> Verdict {
        let source = &left.source;
        let around = || {
            source
                .enclosing(left.span.start)
                .find(|own| is_record(own.kind))
                .map(|own| source.site(own))
        };
        let (owners, is_sure) = match left.name() {
            b"self" | b"this" | b"Self" | b"cls" | b"static" => {
                (around().into_iter().collect(), true)
            }
            b"super" | b"base" | b"parent" if source.named(left.name()).next().is_none() => {
                (around().map(|own| self.mainstream_bases(&own)).unwrap_or_default(), true)
            }
            _ => {
                let verdict = self.by_scopes(left, depth);
                let owner = verdict.sites.first().and_then(|own| match has_members(own.kind) {
                    true => Some(own.clone()),
                    false => self.declared_record(own, depth),
                });
                (owner.into_iter().collect(), verdict.certainty >= Certainty::Among)
            }
        };
        let verdict =
            Verdict::of(owners.iter().flat_map(|own| self.members(own, name, depth)).collect());
        if is_sure { verdict } else { verdict.guessed() }
    }

    /// The types that the words in `span` name, in their order.
    fn records_named(&self, site: &Site, span: Span, depth: u32) -> Vec<Site> {
        let Some(source) = self.library.source(site.file) else { return Vec::new() };
        let is_name =
            |own: &Span| *own != site.span && source.language().is_name(source.slice(*own));
        let record = |span: Span| {
            let verdict = self.by_scopes(&Occurrence { source: source.clone(), span }, depth);
            verdict.sites.into_iter().find(|own| is_record(own.kind) && own != site)
        };
        // Type arguments are not the type, except behind the pointers that pass everything on.
        let is_outermost = |own: &Span| {
            let before = source.slice(Span { end: own.start, ..span });
            let count = |byte: u8| before.iter().filter(|&&own| own == byte).count();
            let is_boxed = [&b"Box<"[..], b"Rc<", b"Arc<", b"Optional["]
                .iter()
                .any(|own| before.ends_with(own));
            is_boxed || count(b'<') <= count(b'>') && count(b'[') <= count(b']')
        };
        words(&source, span)
            .filter(is_name)
            .filter(is_outermost)
            .take(MOST_WORDS)
            .filter_map(record)
            .collect()
    }

    /// The type of a variable or of a function's result: the first that its declaration names.
    fn declared_record(&self, site: &Site, depth: u32) -> Option<Site> {
        let source = self.library.source(site.file)?;
        let lead = Span { end: site.span.start, ..site.extent };
        let rest = match site.is_function() {
            true => head(&source, site),
            false => {
                let rest = Span {
                    start: site.span.end,
                    end: site.extent.end.min(source.line_at(site.span.start).end),
                };
                Span {
                    end: source
                        .code(rest)
                        .find(|own| b"({".contains(&own.1))
                        .map_or(rest.end, |own| own.0),
                    ..rest
                }
            }
        };
        let last_word =
            words(&source, rest).last().map(|span| Occurrence { source: source.clone(), span });
        if let Some(last) = last_word.as_ref().filter(|own| own.name() == b"Self") {
            let owner = source.enclosing(last.span.start).find(|own| is_record(own.kind));
            return owner.map(|own| source.site(own));
        }
        let named = [lead, rest]
            .into_iter()
            .find_map(|span| self.records_named(site, span, depth).into_iter().next());
        named.or_else(|| {
            // `item = make_item(...)`, or `self.item = item`.
            let value = self.by_scopes(&last_word.filter(|_| !site.is_function())?, depth);
            self.declared_record(
                value.sites.first().filter(|own| *own != site)?,
                depth.checked_sub(1)?,
            )
        })
    }

    /// The types that the head of `record` names.
    pub(crate) fn mainstream_bases(&self, record: &Site) -> Vec<Site> {
        self.bases_within(record, DEEPEST / 2)
    }

    fn bases_within(&self, record: &Site, depth: u32) -> Vec<Site> {
        let Some(source) = self.library.source(record.file) else { return Vec::new() };
        let mut span = head(&source, record);
        match record.language.name() {
            // `impl Trait for Type`
            _ if record.kind == Kind::Implementation => {
                span = Span { end: record.span.start, ..record.extent }
            }
            // Past the parameters of a primary constructor.
            "kotlin" | "scala" if source.slice(span).trim_ascii_start().starts_with(b"(") => {
                span.start =
                    source.code(span).find(|own| own.1 == b')').map_or(span.end, |own| own.0);
            }
            _ => {}
        }
        self.records_named(record, span, depth)
    }

    /// `name` in a type or module, or else in its bases.
    pub(super) fn members(&self, owner: &Site, name: &[u8], depth: u32) -> Vec<Site> {
        let (library, Some(depth)) = (&self.library, depth.checked_sub(1)) else {
            return Vec::new();
        };
        let last =
            parts(str::from_utf8(&owner.name).unwrap_or_default()).next_back().unwrap_or_default();
        let is_member = |own: &Site| {
            !own.kind.is_local()
                && own.kind != Kind::Implementation
                && own.is_directly_in(last.as_bytes())
        };
        let mut found = library.sites_in(owner.file, name);
        found.retain(is_member);
        if found.iter().any(|own| holds(owner.extent, own.span.start)) {
            found.retain(|own| holds(owner.extent, own.span.start));
        }
        // A constructor stands for its type.
        found.retain(|own| own.name != owner.name);
        // These let other files add to a type.
        if found.is_empty()
            && matches!(owner.language.name(), "rust" | "go" | "csharp" | "ruby" | "swift")
            && name != &*owner.name
        {
            let candidates = library.candidates(name, Mention::Shared);
            let ordered = self.nearness.outlook(library, owner.file).order(
                library,
                candidates.iter(),
                &owner.name,
            );
            let own_sites = |(_, candidate): &(_, &_)| {
                let sites = library.sites(candidate, name);
                let sites: Vec<Site> = sites
                    .iter()
                    .filter(|own| is_member(own) && are_kin(own.language, owner.language))
                    .cloned()
                    .collect();
                Some(sites).filter(|own| !own.is_empty())
            };
            found = ordered.iter().find_map(own_sites).unwrap_or_default();
        }
        if found.is_empty() && owner.kind != Kind::Module && owner.kind != Kind::Namespace {
            let bases = self.bases_within(owner, depth.min(2));
            found = bases
                .iter()
                .map(|base| self.members(base, name, depth))
                .find(|own| !own.is_empty())
                .unwrap_or_default();
        }
        found
    }
}
