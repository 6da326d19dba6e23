//! Choosing the rows that stand for a file. Its first matching lines are mostly a licence and imports.

use std::cmp::Reverse;
use std::collections::HashSet;

use srcdex_api::Row;

use crate::Pattern;

/// How the lines start that only bring a name in.
const IMPORTS: [&str; 8] =
    ["import ", "from ", "#include", "#import", "use ", "pub use ", "using ", "package "];

/// Better rows are greater. The fields are in the order of their weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Worth {
    has_preferred: bool,
    is_not_import: bool,
    distinct_words: usize,
    definition: DefinitionWorth,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum DefinitionWorth {
    None,
    Member,
    Prominent,
}

impl DefinitionWorth {
    fn of(row: &Row) -> DefinitionWorth {
        match row.tag.as_ref().map(|tag| tag.kind) {
            Some(kind) if kind.is_prominent() => DefinitionWorth::Prominent,
            Some(kind) if !kind.is_local() => DefinitionWorth::Member,
            _ => DefinitionWorth::None,
        }
    }
}

/// Puts the best of `rows`, which ascend, first and keeps `count`. The best definition is among them.
/// `preferred` matches the query's words side by side.
pub(super) fn keep_best(rows: &mut Vec<Row>, count: usize, preferred: Option<&Pattern>) {
    // The lines of a match that spans several stay together.
    if rows.iter().any(|row| row.continues) {
        return rows.truncate(count);
    }
    rows.sort_by_cached_key(|row| {
        let text = row.text.as_bytes();
        Reverse(Worth {
            has_preferred: preferred.is_some_and(|pattern| pattern.is_match(text)),
            is_not_import: !IMPORTS.iter().any(|start| row.text.trim_start().starts_with(start)),
            distinct_words: distinct_words(row),
            definition: DefinitionWorth::of(row),
        })
    });
    let definition = (0..rows.len()).rev().max_by_key(|&place| DefinitionWorth::of(&rows[place]));
    if let Some(place) = definition.filter(|&place| (1..=place).contains(&count)) {
        rows.swap(place, count - 1);
    }
    rows.truncate(count);
}

fn distinct_words(row: &Row) -> usize {
    if let [only] = &row.marks[..]
        && row.text[only.clone()].chars().all(is_in_word)
    {
        return 1;
    }
    let marked = row.marks.iter().map(|mark| &row.text[mark.clone()]);
    let words =
        marked.flat_map(|text| text.split(|c| !is_in_word(c))).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect::<HashSet<_>>().len()
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
