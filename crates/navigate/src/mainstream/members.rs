//! The members of types, and the types that declarations name.

use srcdex_engine::Mention;
use srcdex_syntax::{Kind, Span};

use super::MAX_DEPTH;
use crate::languages::{has_members, is_record, is_word_byte, parts, same_family};
use crate::resolver::{Certainty, Occurrence, Resolved, Resolver};
use crate::source::{Site, Source, contains};

/// No more of a declaration's words are tried for its type.
const MAX_WORDS: usize = 12;

/// The words of the code in `span`.
pub(crate) fn words<'s>(source: &'s Source<'_>, span: Span) -> impl Iterator<Item = Span> + 's {
    let text = source.text();
    let starts = move |&(at, byte): &(u32, u8)| {
        is_word_byte(byte) && !text[..at as usize].last().is_some_and(|&byte| is_word_byte(byte))
    };
    source.code(span).filter(starts).map(move |(at, _)| {
        let length = text[at as usize..].iter().take_while(|&&byte| is_word_byte(byte)).count();
        Span { start: at, end: at + length as u32 }
    })
}

/// What follows a type's name or a function's parameters, up to its body.
fn head(source: &Source<'_>, site: &Site) -> Span {
    let start = site.signature.map_or(site.span.end, |signature| signature.end);
    let ends: &[u8] = match site.language.name() {
        "python" => b":",
        "ruby" => b"\n;",
        _ => b"{;",
    };
    let tail = Span { start, end: site.extent.end.max(start) };
    Span {
        end: source.code(tail).find(|(_, byte)| ends.contains(byte)).map_or(tail.end, |end| end.0),
        ..tail
    }
}

impl<'a> Resolver<'a> {
    /// `name` after the name `left` and a dot.
    pub(super) fn after(&self, left: &Occurrence<'a>, name: &[u8], depth: u32) -> Resolved {
        let source = &left.source;
        let around = || {
            source
                .enclosing(left.span.start)
                .find(|scope| is_record(scope.kind))
                .map(|record| source.site(record))
        };
        let (owners, is_certain) = match left.name() {
            b"self" | b"this" | b"Self" | b"cls" | b"static" => {
                (around().into_iter().collect(), true)
            }
            b"super" | b"base" | b"parent" if source.named(left.name()).next().is_none() => {
                (around().map(|record| self.mainstream_bases(&record)).unwrap_or_default(), true)
            }
            _ => {
                let resolved = self.by_scopes(left, depth);
                let owner = resolved.sites.first().and_then(|site| match has_members(site.kind) {
                    true => Some(site.clone()),
                    false => self.declared_record(site, depth),
                });
                (owner.into_iter().collect(), resolved.certainty >= Certainty::Ambiguous)
            }
        };
        let resolved = Resolved::of(
            owners.iter().flat_map(|owner| self.members(owner, name, depth)).collect(),
        );
        if is_certain { resolved } else { resolved.guessed() }
    }

    /// The types that the words in `span` name, in their order.
    fn records_named(&self, site: &Site, span: Span, depth: u32) -> Vec<Site> {
        let Some(source) = self.cache.source(site.file) else { return Vec::new() };
        let is_name =
            |word: &Span| *word != site.span && source.language().is_name(source.slice(*word));
        let record = |span: Span| {
            let resolved = self.by_scopes(&Occurrence { source: source.clone(), span }, depth);
            resolved.sites.into_iter().find(|record| is_record(record.kind) && record != site)
        };
        // Type arguments are not the type, except behind the pointers that pass everything on.
        let is_outermost = |word: &Span| {
            let before = source.slice(Span { end: word.start, ..span });
            let count = |byte: u8| before.iter().filter(|&&other| other == byte).count();
            let is_boxed = [&b"Box<"[..], b"Rc<", b"Arc<", b"Optional["]
                .iter()
                .any(|wrapper| before.ends_with(wrapper));
            is_boxed || count(b'<') <= count(b'>') && count(b'[') <= count(b']')
        };
        words(&source, span)
            .filter(is_name)
            .filter(is_outermost)
            .take(MAX_WORDS)
            .filter_map(record)
            .collect()
    }

    /// The type of a variable or of a function's result: the first that its declaration names.
    fn declared_record(&self, site: &Site, depth: u32) -> Option<Site> {
        let source = self.cache.source(site.file)?;
        let lead = Span { end: site.span.start, ..site.extent };
        let tail = match site.is_function() {
            true => head(&source, site),
            false => {
                let tail = Span {
                    start: site.span.end,
                    end: site.extent.end.min(source.line_at(site.span.start).end),
                };
                Span {
                    end: source
                        .code(tail)
                        .find(|code| b"({".contains(&code.1))
                        .map_or(tail.end, |code| code.0),
                    ..tail
                }
            }
        };
        let last_word =
            words(&source, tail).last().map(|span| Occurrence { source: source.clone(), span });
        if let Some(last) = last_word.as_ref().filter(|word| word.name() == b"Self") {
            let owner = source.enclosing(last.span.start).find(|scope| is_record(scope.kind));
            return owner.map(|record| source.site(record));
        }
        let named = [lead, tail]
            .into_iter()
            .find_map(|span| self.records_named(site, span, depth).into_iter().next());
        named.or_else(|| {
            // `item = make_item(...)`, or `self.item = item`.
            let value = self.by_scopes(&last_word.filter(|_| !site.is_function())?, depth);
            self.declared_record(
                value.sites.first().filter(|other| *other != site)?,
                depth.checked_sub(1)?,
            )
        })
    }

    /// The types that the head of `record` names.
    pub(crate) fn mainstream_bases(&self, record: &Site) -> Vec<Site> {
        self.bases_within(record, MAX_DEPTH / 2)
    }

    fn bases_within(&self, record: &Site, depth: u32) -> Vec<Site> {
        let Some(source) = self.cache.source(record.file) else { return Vec::new() };
        let mut span = head(&source, record);
        match record.language.name() {
            // `impl Trait for Type`
            _ if record.kind == Kind::Implementation => {
                span = Span { end: record.span.start, ..record.extent }
            }
            // Past the parameters of a primary constructor.
            "kotlin" | "scala" if source.slice(span).trim_ascii_start().starts_with(b"(") => {
                span.start =
                    source.code(span).find(|code| code.1 == b')').map_or(span.end, |code| code.0);
            }
            _ => {}
        }
        self.records_named(record, span, depth)
    }

    /// `name` in a type or module, or else in its bases.
    pub(super) fn members(&self, owner: &Site, name: &[u8], depth: u32) -> Vec<Site> {
        let (cache, Some(depth)) = (&self.cache, depth.checked_sub(1)) else {
            return Vec::new();
        };
        let last =
            parts(str::from_utf8(&owner.name).unwrap_or_default()).next_back().unwrap_or_default();
        let is_member = |site: &Site| {
            !site.kind.is_local()
                && site.kind != Kind::Implementation
                && site.is_directly_in(last.as_bytes())
        };
        let mut members = cache.sites_in(owner.file, name);
        members.retain(is_member);
        if members.iter().any(|site| contains(owner.extent, site.span.start)) {
            members.retain(|site| contains(owner.extent, site.span.start));
        }
        // A constructor stands for its type.
        members.retain(|site| site.name != owner.name);
        // These let other files add to a type.
        if members.is_empty()
            && matches!(owner.language.name(), "rust" | "go" | "csharp" | "ruby" | "swift")
            && name != &*owner.name
        {
            let candidates = cache.candidates(name, Mention::Shared);
            let ordered = self.nearness.viewpoint(cache, owner.file).order(
                cache,
                candidates.iter(),
                &owner.name,
            );
            let own_sites = |(_, candidate): &(_, &_)| {
                let sites = cache.sites(candidate, name);
                let sites: Vec<Site> = sites
                    .iter()
                    .filter(|site| is_member(site) && same_family(site.language, owner.language))
                    .cloned()
                    .collect();
                Some(sites).filter(|sites| !sites.is_empty())
            };
            members = ordered.iter().find_map(own_sites).unwrap_or_default();
        }
        if members.is_empty() && owner.kind != Kind::Module && owner.kind != Kind::Namespace {
            let bases = self.bases_within(owner, depth.min(2));
            members = bases
                .iter()
                .map(|base| self.members(base, name, depth))
                .find(|members| !members.is_empty())
                .unwrap_or_default();
        }
        members
    }
}
