//! Turns tags, which have names and line numbers, into definitions, which have spans.

use std::collections::HashMap;
use std::ops::Range;

use srcdex_syntax::{Analysis, Container, Definition, Kind, Shortfall, Span};

use crate::arguments::{NAME_PREFIX, is_from_alias};
use crate::budget::TimeBudget;
use crate::dialect::Dialect;
use crate::layout::{self, EndFinder};
use crate::locate::{Context, Line, split_qualified};
use crate::process::Tag;
use crate::source::Source;

/// The definitions of one text, with their containers.
#[derive(Default)]
pub(crate) struct Definitions {
    definitions: Vec<Definition>,
    containers: Vec<Container>,
}

impl Definitions {
    /// Merges these into `analysis`. A name that it defines already keeps that definition.
    pub fn add_to(self, analysis: &mut Analysis) {
        let first_container = analysis.containers.len() as u32;
        analysis.containers.extend(self.containers);
        analysis.definitions.extend(self.definitions.into_iter().map(|definition| Definition {
            container: definition.container.map(|index| first_container + index),
            ..definition
        }));
        analysis.definitions.sort_by_key(|definition| definition.span.start);
        analysis.definitions.dedup_by(|a, b| (a.span, &a.spelling) == (b.span, &b.spelling));
    }
}

/// A tag, and where its name is.
struct LocatedTag {
    tag: Tag,
    kind: Kind,
    line: Range<usize>,
    name: Range<usize>,
    is_verbatim: bool,
    qualifier: Option<Range<usize>>,
}

/// Locates each tag's name in `source`. A line is searched once for each of its names, which is
/// slow for a huge line with many, so `budget` is checked throughout.
pub(crate) fn from_tags(
    mut tags: Vec<Tag>,
    source: &Source,
    dialect: Dialect,
    budget: &TimeBudget,
) -> Result<Definitions, Shortfall> {
    let check_budget =
        || if budget.remaining().is_zero() { Err(Shortfall::TimeLimit) } else { Ok(()) };
    let is_array = dialect.names_elements && source.text.trim_ascii_start().starts_with(b"[");
    tags.retain(|tag| is_named_by_text(tag, dialect, is_array));
    fn order(tag: &Tag) -> impl Ord {
        (tag.line, &tag.name, is_from_regex_parser(tag))
    }
    tags.sort_by(|a, b| order(a).cmp(&order(b)));
    // Our regex parser's tag is dropped where ctags' own parser found the same name.
    tags.dedup_by(|later, kept| {
        is_from_regex_parser(later) && (later.line, &later.name) == (kept.line, &kept.name)
    });

    let mut located = Vec::with_capacity(tags.len());
    for on_line in tags.chunk_by_mut(|a, b| a.line == b.line) {
        let Some(range) = source.trimmed_line(on_line[0].line) else { continue };
        let line = Line::new(source, range.clone());
        for same_name in on_line.chunk_by_mut(|a, b| a.name == b.name) {
            check_budget()?;
            let mut places = line.occurrences(&same_name[0].name);
            let is_verbatim = !places.is_empty();
            if !is_verbatim {
                places.push(line.fallback_span());
            }
            for (tag, (context, name)) in same_name.iter_mut().zip(places) {
                // Line-based parsers do not notice that a line is commented out.
                let is_misread = context == Context::LongString && is_from_regex_parser(tag);
                if context == Context::Comment || is_misread {
                    continue;
                }
                let is_qualifiable = is_verbatim && context < Context::String;
                let separators = if is_qualifiable { dialect.separators } else { &[] };
                let (qualifier, name) = split_qualified(&source.sanitized, name, separators);
                let kind = kind_named(&tag.kind);
                let tag = std::mem::take(tag);
                let line = range.clone();
                located.push(LocatedTag { tag, kind, line, name, is_verbatim, qualifier });
            }
        }
    }
    located.sort_by_key(|located| located.name.start);
    if dialect.has_clauses {
        merge_clauses(&mut located, source, dialect);
    }
    infer_ends(&mut located, source, dialect);

    let mut builder = Builder {
        source,
        dialect,
        output: Definitions::default(),
        container_indexes: HashMap::new(),
    };
    for tag in located {
        check_budget()?;
        builder.add(tag);
    }
    Ok(builder.output)
}

/// Whether the tag's name comes from the text. `is_array` says that the whole text is an array.
fn is_named_by_text(tag: &Tag, dialect: Dialect, is_array: bool) -> bool {
    let is_element = if tag.scope.is_some() { tag.scope_kind == "array" } else { is_array };
    !(tag.name.trim().is_empty()
        || dialect.names_elements && is_element
        || is_from_alias(&tag.name)
        || dialect.keywords.contains(&tag.name.as_str()))
}

fn is_from_regex_parser(tag: &Tag) -> bool {
    tag.language.starts_with(NAME_PREFIX)
}

fn kind_named(name: &str) -> Kind {
    Kind::from_name(name).unwrap_or(Kind::Unknown)
}

/// Merges consecutive clauses of one function into the first, which then ends where the last does.
fn merge_clauses(located: &mut Vec<LocatedTag>, source: &Source, dialect: Dialect) {
    let mut ends = EndFinder::new(source, dialect);
    located.dedup_by(|later, kept| {
        let is_clause =
            kept.kind.opens_scope() && (later.kind, &later.tag.name) == (kept.kind, &kept.tag.name);
        if is_clause {
            kept.tag.end = ends.last_line(later.tag.line, 0).or(Some(later.tag.line));
        }
        is_clause
    });
}

fn infer_ends(located: &mut [LocatedTag], source: &Source, dialect: Dialect) {
    let mut ends = EndFinder::new(source, dialect);
    let mut routines = located.iter_mut().filter(|located| located.kind.opens_scope()).peekable();
    while let Some(LocatedTag { tag, .. }) = routines.next() {
        let next = routines.peek().map_or(source.line_count() + 1, |next| next.tag.line);
        tag.end = tag.end.or_else(|| ends.last_line(tag.line, next));
    }
}

struct Builder<'a> {
    source: &'a Source<'a>,
    dialect: Dialect,
    output: Definitions,
    container_indexes: HashMap<(String, Kind), u32>,
}

impl Builder<'_> {
    fn add(&mut self, located: LocatedTag) {
        let LocatedTag { tag, kind, line, name, is_verbatim, qualifier } = located;
        let has_list = kind.opens_scope() && self.dialect.has_parameter_lists;
        let signature = (is_verbatim && (has_list || tag.signature.is_some()))
            .then(|| layout::signature(self.source, name.end, tag.signature.as_deref()))
            .flatten();
        let last_line = tag.end.and_then(|end| self.source.line(end.min(self.source.line_count())));
        let ends = [last_line, signature.clone()].into_iter().flatten().map(|range| range.end);
        let extent = Span::new(line.start, ends.fold(line.end, usize::max));
        let container = match qualifier {
            Some(qualifier) => {
                let name = String::from_utf8_lossy(&self.source.sanitized[qualifier]);
                Some(self.container(&name, Kind::Class))
            }
            None => (tag.scope.as_deref())
                .map(|scope| scope.trim_start_matches(':'))
                .filter(|scope| !scope.is_empty() && !is_from_alias(scope))
                .map(|scope| self.container(scope, kind_named(&tag.scope_kind))),
        };
        self.output.definitions.push(Definition {
            span: Span::new(name.start, name.end),
            spelling: (!is_verbatim).then(|| tag.name.replace(char::is_control, " ").into()),
            kind,
            extent,
            signature: signature.map(|range| Span::new(range.start, range.end)),
            container,
        });
    }

    fn container(&mut self, name: &str, kind: Kind) -> u32 {
        let containers = &mut self.output.containers;
        *self.container_indexes.entry((name.to_owned(), kind)).or_insert_with(|| {
            containers.push(Container { name: name.to_owned(), kind });
            containers.len() as u32 - 1
        })
    }
}
