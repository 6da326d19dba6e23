//! Where a search box departs from Lucene's grammar, and the signs that its text is no query.

use regex_syntax::is_word_character;

use super::lexer::{Token, TokenKind};
use super::terms;
use crate::{Clause, Field, Occur, Query};

/// So many terms are more often a pasted sentence than a choice of keywords.
pub(crate) const MANY_TERMS: usize = 4;

/// How a text that parses is written. The earlier styles are more surely queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Style {
    /// Each clause has a field.
    Fields,
    /// Plain words, perhaps with filters.
    Words,
    Query,
    /// Code has such texts too, as in `return -x` and `char *name`.
    Either,
    /// It parses only by accident, as `x = y;` does.
    Code,
}

/// What the parser has seen so far. Terms are counted only if they have no field.
#[derive(Default)]
pub(super) struct Signs {
    pub terms: usize,
    /// Something that nobody would type in a query.
    pub has_oddity: bool,
    /// `AND` or `OR`, unless `NOT` follows, which would make a line of SQL rule itself out.
    pub has_keyword: bool,
    /// A field that is no filter.
    pub has_content_field: bool,
    /// A term such as `os.path` or `p->len`, though not `high-vt`.
    pub has_qualified_name: bool,
    /// Syntax that code has too: signs, brackets, quotes and wildcards.
    pub has_symbol: bool,
    /// A backslash, or a space beside a field's colon. These raise doubt even in a single term.
    pub has_doubt: bool,
}

impl Signs {
    /// Notes a term without a field.
    pub fn add_term(&mut self, token: Token<'_>) {
        self.terms += 1;
        let text = token.text;
        let is_escaped = text.contains('\\');
        self.has_doubt |= is_escaped && token.kind != TokenKind::Regex;
        self.has_symbol |= token.kind != TokenKind::Word;
        self.has_qualified_name |= token.kind == TokenKind::Word
            && text.contains(|c: char| c.is_ascii_punctuation() && !"_-".contains(c))
            && crate::Literal::number(text).is_none();
        self.has_oddity |= match token.kind {
            TokenKind::LoneSign => true,
            TokenKind::Word => {
                let has_word_edges =
                    text.starts_with(is_word_character) && text.ends_with(is_word_character);
                !is_escaped && (!has_word_edges || text.contains('|'))
            }
            TokenKind::Wildcard => {
                let is_wild = |c: char| matches!(c, '*' | '?');
                let is_number = crate::Literal::number(text).is_some();
                let is_one_token = text.chars().all(|c| is_word_character(c) || is_wild(c));
                !is_escaped && !is_number && !is_one_token
            }
            TokenKind::Regex => token.inside().is_empty() || token.inside().starts_with(' '),
            _ => false,
        };
    }

    pub fn style(&self) -> Style {
        match self {
            Signs { has_oddity: true, .. } => Style::Code,
            Signs { has_doubt: true, .. } => Style::Either,
            Signs { terms: 0, .. } => Style::Fields,
            Signs { has_content_field: true, .. } => Style::Query,
            Signs { terms: MANY_TERMS.., .. } => Style::Either,
            Signs { has_keyword: true, .. } => Style::Query,
            Signs { has_qualified_name: true, .. } => Style::Either,
            Signs { has_symbol: false, .. } => Style::Words,
            Signs { terms: 1, .. } => Style::Query,
            _ => Style::Either,
        }
    }
}

/// The query for a value of `path:` that is written as a path or a glob, if it is.
pub(super) fn path(value: &str) -> Option<Query> {
    let value = &with_slashes(value);
    let is_glob = value.contains(['*', '?', '{']);
    if !value.contains(['/', '.', '[']) || value.contains(['\\', '~', '^']) {
        return None;
    }
    if is_glob {
        Some(Query::File(value.to_owned()))
    } else {
        terms::phrase(&Field::Path, value, 0)
    }
}

/// Whether a regex has what no single token of a path could match, as those on GitHub mostly do.
pub(super) fn is_about_whole_path(regex: &str) -> bool {
    regex.starts_with('^') || regex.ends_with('$') || regex.contains(r"\/") || regex.contains(r"\.")
}

/// `path` with slashes, if it is written as on Windows. A backslash before a letter escapes nothing.
pub(super) fn with_slashes(path: &str) -> String {
    let mut after_backslashes = path.split('\\').skip(1);
    let is_windows = after_backslashes.all(|name| name.starts_with(is_word_character));
    if is_windows && !path.contains(r"\u00") { path.replace('\\', "/") } else { path.to_owned() }
}

/// Makes filters apply to all of a list. In Lucene's grammar, `a OR b lang:c` requires only the
/// language, and `a lang:c OR lang:go` only the word.
pub(super) fn apply_filters_to_all(clauses: &mut Vec<Clause>) {
    let are_filters = |occur: Occur| {
        let queries =
            clauses.iter().filter(move |clause| clause.occur == occur).map(|clause| &clause.query);
        queries.filter(|query| !query.is_modifier()).map(Query::is_filter)
    };
    let has_both =
        are_filters(Occur::Must).next().is_some() && are_filters(Occur::Should).next().is_some();
    if !has_both
        || !are_filters(Occur::Must).all(|is| is) && !are_filters(Occur::Should).all(|is| is)
    {
        return;
    }
    let is_choice = |clause: &Clause| clause.occur == Occur::Should && !clause.query.is_modifier();
    let place = clauses.iter().position(is_choice).unwrap_or(0);
    let choices = clauses.extract_if(.., |clause| is_choice(clause)).collect();
    clauses.insert(place, Clause { occur: Occur::Must, query: Query::List(choices) });
}
