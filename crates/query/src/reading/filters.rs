//! Setting aside the filters that stand before or after a text that is no query.

use crate::Query;
use crate::parse::{self, Style};

/// How many places at each end are tried, since each takes a parse.
const MAX_PLACES: usize = 16;

/// A text, and the clauses with a field around it.
pub(super) struct Split<'a> {
    /// Without the white space at its ends.
    pub text: &'a str,
    /// Its offset in what was typed.
    pub start: usize,
    pub filters: Vec<Query>,
    /// Whether nothing was set aside, because nothing else would be left.
    pub is_all_filters: bool,
}

impl<'a> Split<'a> {
    pub fn of(typed: &'a str) -> Split<'a> {
        let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
        let mut text =
            Some(typed.trim_matches(is_blank)).filter(|text| !text.is_empty()).unwrap_or(typed);
        let mut start = typed.find(text).unwrap_or(0);
        let mut filters = Vec::new();
        let is_all_filters = as_filters(text).is_some();
        if !is_all_filters {
            let ends: Vec<usize> = item_starts(text).take(MAX_PLACES).collect();
            let leading =
                ends.into_iter().rev().find_map(|end| Some((end, as_filters(&text[..end])?)));
            if let Some((end, query)) = leading {
                filters.push(query);
                text = &text[end..];
                start += end;
            }
            let starts: Vec<usize> = item_starts(text).rev().take(MAX_PLACES).collect();
            let trailing =
                starts.into_iter().rev().find_map(|at| Some((at, as_filters(&text[at..])?)));
            if let Some((at, query)) = trailing {
                filters.push(query);
                text = text[..at].trim_end();
                text = text.strip_suffix(" AND").map_or(text, str::trim_end);
            }
        }
        Split { text, start, filters, is_all_filters }
    }
}

/// The offsets at which something follows white space.
fn item_starts(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    let after_spaces =
        text.char_indices().filter(|(_, c)| c.is_whitespace()).map(|(at, c)| at + c.len_utf8());
    after_spaces.filter(|&at| text[at..].starts_with(|c: char| !c.is_whitespace()))
}

/// The query of `text`, if each of its clauses has a field.
fn as_filters(text: &str) -> Option<Query> {
    let first = text.strip_prefix("NOT ").unwrap_or(text);
    let parsed = parse::starts_with_field(first).then(|| parse::parse_as_meant(text))?;
    parsed.ok().filter(|(_, style)| *style == Style::Fields).map(|(query, _)| query)
}
