//! Resolving names in the languages without summaries, such as Ruby, PHP, Scala and shell, from
//! their definitions and the words around them.

mod imports;
mod locals;
mod members;
mod modules;

use std::rc::Rc;

use srcdex_search::Mention;
use srcdex_syntax::{Definition, Kind, Span};

use self::imports::Import;
use super::guess::Guesser;
use super::{Certainty, LanguageResolver, Resolved};
use crate::cache::FileCache;
use crate::languages::{has_members, is_record, same_family};
use crate::memo::Memo;
use crate::nearness::Nearness;
use crate::occurrence::Occurrence;
use crate::site::{FileNumber, Site};
use crate::source::Source;
use crate::text::{is_word_byte, trailing_word};

/// How many names of a chain, or bases of a type, are followed.
const MAX_DEPTH: u32 = 8;

/// What a name is a member of, going by the `.`, `::` or the like before it.
enum Receiver<'a> {
    None,
    /// A name, or a call of that name.
    Name(Occurrence<'a>),
    /// Some other expression.
    Unknown,
}

fn receiver<'a>(occurrence: &Occurrence<'a>) -> Receiver<'a> {
    let source = &occurrence.source;
    let before = occurrence.before();
    let operators: &[&str] = match source.language().name() {
        "php" => &["?->", "->", "::", "\\"],
        "ruby" => &["&.", ".", "::"],
        _ => &["?.", "!!.", "!.", ".", "::"],
    };
    let before = before.strip_suffix(b"$").filter(|text| text.ends_with(b"::")).unwrap_or(before);
    let left = operators.iter().find_map(|operator| before.strip_suffix(operator.as_bytes()));
    let left =
        left.filter(|left| !left.ends_with(b".") && source.region_at(left.len() as u32).is_none());
    let Some(mut left) = left.map(<[u8]>::trim_ascii_end) else { return Receiver::None };
    if left.ends_with(b")") {
        let mut depth = 0;
        let open = left.iter().rposition(|&byte| {
            depth += i32::from(byte == b')') - i32::from(byte == b'(');
            depth == 0
        });
        left = &left[..open.unwrap_or(0)];
    }
    match trailing_word(left).len() {
        0 => Receiver::Unknown,
        length => {
            Receiver::Name(Occurrence::new(source, Span::new(left.len() - length, left.len())))
        }
    }
}

/// Whether `site` can be named from outside its function, and is more than an extension.
fn is_item(site: &Site) -> bool {
    !site.kind.is_local() && site.kind != Kind::Implementation
}

/// Whether `site` is named without an object or a type.
fn is_free(site: &Site) -> bool {
    let is_module = |kind| matches!(kind, Kind::Package | Kind::Module | Kind::Namespace);
    is_item(site) && site.container_kind().is_none_or(is_module)
}

pub(super) struct UntypedResolver<'a> {
    cache: Rc<FileCache<'a>>,
    nearness: Rc<Nearness<'a>>,
    guesser: Rc<Guesser<'a>>,
    imports: Memo<FileNumber, Rc<[Import]>>,
}

impl<'a> LanguageResolver<'a> for UntypedResolver<'a> {
    fn resolve(&self, occurrence: &Occurrence<'a>) -> Resolved {
        self.lookup(occurrence, MAX_DEPTH).or_else(|| {
            let source = &occurrence.source;
            let is_member = !matches!(receiver(occurrence), Receiver::None);
            let guess = self.guesser.guess(occurrence, |site| {
                (site.kind != Kind::Implementation).then(|| u32::from(is_free(site) == is_member))
            });
            // Languages without imports have one global namespace.
            let is_global = !is_member && !guess.is_cut && self.imports_of(source).is_empty();
            let fits = |site: &Site| is_free(site) && same_family(site.language, source.language());
            match &guess.sites[..] {
                [only] if is_global && fits(only) => Resolved::of(guess.sites),
                [] => self.in_other_case(occurrence),
                _ => guess,
            }
        })
    }

    fn direct_bases(&self, record: &Site) -> Vec<Site> {
        let mut bases = self.bases(record, MAX_DEPTH / 2);
        bases.retain(|base| base != record);
        bases
    }

    fn owner(&self, method: &Site) -> Option<Site> {
        self.cache.source(method.file)?.record_at(method.span.start)
    }
}

impl<'a> UntypedResolver<'a> {
    pub fn new(
        cache: Rc<FileCache<'a>>,
        nearness: Rc<Nearness<'a>>,
        guesser: Rc<Guesser<'a>>,
    ) -> Self {
        UntypedResolver { cache, nearness, guesser, imports: Memo::default() }
    }

    /// What the scopes and imports show a name to mean.
    fn lookup(&self, occurrence: &Occurrence<'a>, depth: u32) -> Resolved {
        let Some(depth) = depth.checked_sub(1) else { return Resolved::default() };
        let resolved = match receiver(occurrence) {
            Receiver::None => self.unqualified(occurrence, depth),
            Receiver::Name(left) => {
                self.member_of(&left, occurrence.name(), depth).or_else(|| self.by_path(occurrence))
            }
            Receiver::Unknown => Resolved::default(),
        };
        self.narrow_overloads(occurrence, resolved)
    }

    fn unqualified(&self, occurrence: &Occurrence<'a>, depth: u32) -> Resolved {
        let source = &*occurrence.source;
        let language = source.language().name();
        let name = occurrence.name();
        let offset = occurrence.span.start;
        if let Some(local) = locals::visible(source, name, offset) {
            return Resolved::of([source.site(local)]);
        }
        // PHP's members need `$this`.
        let is_visible = |owner: &&Definition| {
            (has_members(owner.kind) || owner.kind == Kind::Def)
                && (language != "php" || !is_record(owner.kind))
        };
        for owner in source.enclosing(offset).filter(is_visible) {
            let members = self.members(&source.site(owner), name, depth);
            if !members.is_empty() {
                return Resolved::of(members);
            }
        }
        let mut top_level = source.sites(name);
        top_level.retain(is_free);
        // A variable that is assigned again is still one variable.
        top_level.dedup_by(|a, b| a.kind == Kind::Variable && b.kind == Kind::Variable);
        Resolved::of(top_level)
            .or_else(|| self.imported(source, name, &[]))
            .or_else(|| self.in_package(source, name))
            .or_else(|| self.imported(source, imports::GLOB, &[name]))
    }

    /// The functions whose names differ only in case, in a language where that is no difference.
    fn in_other_case(&self, occurrence: &Occurrence<'a>) -> Resolved {
        let language = occurrence.source.language();
        if !language.ignores_case_of_functions() || !occurrence.after().starts_with(b"(") {
            return Resolved::default();
        }
        let files = self.cache.candidates(occurrence.name(), Mention::UsedInAnyCase);
        let sources = files
            .iter()
            .filter(|file| file.defines)
            .filter_map(|file| self.cache.source(file.file));
        let functions = sources.filter(|source| source.language() == language).flat_map(|source| {
            let is_called = |definition: &&Definition| {
                (definition.kind.opens_scope() || definition.kind == Kind::Macro)
                    && definition.name(source.text()).eq_ignore_ascii_case(occurrence.name())
            };
            Vec::from_iter(
                source.definitions().iter().filter(is_called).map(|function| source.site(function)),
            )
        });
        let resolved = Resolved::of(functions);
        if matches!(receiver(occurrence), Receiver::None) { resolved } else { resolved.guessed() }
    }

    /// Narrows overloads to those with as many parameters as the call has arguments.
    fn narrow_overloads(&self, occurrence: &Occurrence<'a>, resolved: Resolved) -> Resolved {
        if resolved.certainty != Certainty::Ambiguous {
            return resolved;
        }
        let source = &occurrence.source;
        let is_call = occurrence.after().starts_with(b"(");
        let open = (source.text().len() - occurrence.after().len()) as u32;
        let fits = |site: &&Site| match site.signature.filter(|_| is_call) {
            Some(signature) => (self.cache.source_of(site)).is_some_and(|file| {
                count_items(&file, signature.start) == count_items(source, open)
            }),
            None => !is_call && !site.is_function(),
        };
        Resolved::of(resolved.sites.iter().filter(fits).cloned()).or_else(|| resolved)
    }
}

/// How many items the brackets at `open` contain.
fn count_items(source: &Source<'_>, open: u32) -> usize {
    let mut depth = 0;
    let mut commas = 0;
    for (at, byte) in source.code(Span { start: open, end: u32::MAX }) {
        let previous = source.text()[..at as usize].last();
        let follows_type =
            previous.is_some_and(|byte| is_word_byte(*byte) || b">]?".contains(byte));
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b'<' if follows_type => depth += 1,
            b'>' if follows_type && depth > 1 => depth -= 1,
            b')' | b']' | b'}' => depth -= 1,
            b',' if depth == 1 => commas += 1,
            _ => {}
        }
        if depth == 0 {
            let inside = source.slice(Span { start: open + 1, end: at }).trim_ascii();
            return commas + usize::from(!inside.is_empty() && !inside.ends_with(b","));
        }
    }
    commas
}
