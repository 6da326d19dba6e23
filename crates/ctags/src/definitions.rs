//! Turns tags, which have names and line numbers, into definitions, which have spans.

use std::collections::HashMap;
use std::ops::Range;

use srcdex_syntax::{Analysis, Container, Definition, Kind, Shortfall, Span};

use crate::allowance::Allowance;
use crate::arguments::{OWN_PREFIX, is_from_alias};
use crate::dialect::Dialect;
use crate::layout::{self, Ends};
use crate::locate::{Line, Setting, split_qualified};
use crate::process::Tag;
use crate::source::Source;

/// The definitions of one text, with their containers.
#[derive(Default)]
pub(crate) struct Found {
    definitions: Vec<Definition>,
    containers: Vec<Container>,
}

impl Found {
    /// A name that `analysis` defines already keeps that definition.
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
struct Placed {
    tag: Tag,
    kind: Kind,
    line: Range<usize>,
    name: Range<usize>,
    is_spelled: bool,
    qualifier: Option<Range<usize>>,
}

/// A line is searched once for each of its names, which takes long for a huge line of many: hence
/// the limit on `time`.
pub(crate) fn from_tags(
    mut tags: Vec<Tag>,
    source: &Source,
    dialect: Dialect,
    time: &Allowance,
) -> Result<Found, Shortfall> {
    let in_time = || if time.left().is_zero() { Err(Shortfall::TimeLimit) } else { Ok(()) };
    let is_array = dialect.names_elements && source.text.trim_ascii_start().starts_with(b"[");
    tags.retain(|tag| is_named_by_text(tag, dialect, is_array));
    tags.sort_by(|a, b| (a.line, &a.name, is_own(a)).cmp(&(b.line, &b.name, is_own(b))));
    // Where ctags' parser knows a name, ours has nothing to add.
    tags.dedup_by(|later, kept| {
        is_own(later) && (later.line, &later.name) == (kept.line, &kept.name)
    });

    let mut placed = Vec::with_capacity(tags.len());
    for on_line in tags.chunk_by_mut(|a, b| a.line == b.line) {
        let Some(range) = source.trimmed_line(on_line[0].line) else { continue };
        let line = Line::new(source, range.clone());
        for namesakes in on_line.chunk_by_mut(|a, b| a.name == b.name) {
            in_time()?;
            let mut places = line.occurrences(&namesakes[0].name);
            let is_spelled = !places.is_empty();
            if !is_spelled {
                places.push(line.stand_in());
            }
            for (tag, (setting, name)) in namesakes.iter_mut().zip(places) {
                // Parsers that go by lines do not see that one is commented out.
                if setting == Setting::Comment || setting == Setting::LongString && is_own(tag) {
                    continue;
                }
                let is_qualifiable = is_spelled && setting < Setting::String;
                let separators = if is_qualifiable { dialect.separators } else { &[] };
                let (qualifier, name) = split_qualified(&source.tidied, name, separators);
                let kind = kind_named(&tag.kind);
                let tag = std::mem::take(tag);
                placed.push(Placed { tag, kind, line: range.clone(), name, is_spelled, qualifier });
            }
        }
    }
    placed.sort_by_key(|placed| placed.name.start);
    if dialect.has_clauses {
        merge_clauses(&mut placed, source, dialect);
    }
    infer_ends(&mut placed, source, dialect);

    let mut builder = Builder { source, dialect, found: Found::default(), known: HashMap::new() };
    for placed in placed {
        in_time()?;
        builder.add(placed);
    }
    Ok(builder.found)
}

/// `is_array` says whether the whole text is one.
fn is_named_by_text(tag: &Tag, dialect: Dialect, is_array: bool) -> bool {
    let is_element = if tag.scope.is_some() { tag.scope_kind == "array" } else { is_array };
    !(tag.name.trim().is_empty()
        || dialect.names_elements && is_element
        || is_from_alias(&tag.name)
        || dialect.keywords.contains(&tag.name.as_str()))
}

fn is_own(tag: &Tag) -> bool {
    tag.language.starts_with(OWN_PREFIX)
}

fn kind_named(name: &str) -> Kind {
    Kind::from_name(name).unwrap_or(Kind::Unknown)
}

/// Leaves the first of a run of clauses, with the end of the last.
fn merge_clauses(placed: &mut Vec<Placed>, source: &Source, dialect: Dialect) {
    let mut ends = Ends::new(source, dialect);
    placed.dedup_by(|later, kept| {
        let is_clause =
            kept.kind.opens_scope() && (later.kind, &later.tag.name) == (kept.kind, &kept.tag.name);
        if is_clause {
            kept.tag.end = ends.last_line(later.tag.line, 0).or(Some(later.tag.line));
        }
        is_clause
    });
}

fn infer_ends(placed: &mut [Placed], source: &Source, dialect: Dialect) {
    let mut ends = Ends::new(source, dialect);
    let mut routines = placed.iter_mut().filter(|placed| placed.kind.opens_scope()).peekable();
    while let Some(Placed { tag, .. }) = routines.next() {
        let next = routines.peek().map_or(source.line_count() + 1, |next| next.tag.line);
        tag.end = tag.end.or_else(|| ends.last_line(tag.line, next));
    }
}

struct Builder<'a> {
    source: &'a Source<'a>,
    dialect: Dialect,
    found: Found,
    known: HashMap<(String, Kind), u32>,
}

impl Builder<'_> {
    fn add(&mut self, placed: Placed) {
        let Placed { tag, kind, line, name, is_spelled, qualifier } = placed;
        let has_list = kind.opens_scope() && self.dialect.has_parameter_lists;
        let signature = (is_spelled && (has_list || tag.signature.is_some()))
            .then(|| layout::signature(self.source, name.end, tag.signature.as_deref()))
            .flatten();
        let last_line = tag.end.and_then(|end| self.source.line(end.min(self.source.line_count())));
        let ends = [last_line, signature.clone()].into_iter().flatten().map(|range| range.end);
        let extent = Span::new(line.start, ends.fold(line.end, usize::max));
        let container = match qualifier {
            Some(qualifier) => {
                let name = String::from_utf8_lossy(&self.source.tidied[qualifier]);
                Some(self.container(&name, Kind::Class))
            }
            None => (tag.scope.as_deref())
                .map(|scope| scope.trim_start_matches(':'))
                .filter(|scope| !scope.is_empty() && !is_from_alias(scope))
                .map(|scope| self.container(scope, kind_named(&tag.scope_kind))),
        };
        self.found.definitions.push(Definition {
            span: Span::new(name.start, name.end),
            spelling: (!is_spelled).then(|| tag.name.replace(char::is_control, " ").into()),
            kind,
            extent,
            signature: signature.map(|range| Span::new(range.start, range.end)),
            container,
        });
    }

    fn container(&mut self, name: &str, kind: Kind) -> u32 {
        let containers = &mut self.found.containers;
        *self.known.entry((name.to_owned(), kind)).or_insert_with(|| {
            containers.push(Container { name: name.to_owned(), kind });
            containers.len() as u32 - 1
        })
    }
}
