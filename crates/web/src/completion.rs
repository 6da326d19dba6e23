//! Completing what is being typed, and mending what was mistyped.

use std::ops::Range;

use srcdex_engine::{Index, Sort, WordQuery};
use srcdex_query::{Field, Form, Occur, Pattern, Place, Query};
use srcdex_syntax::words::{CharClass, classify};
use srcdex_syntax::{Kind, Language};

use crate::search::Suggestion;
use crate::{Error, Result};

const FIELDS: [&str; 15] = [
    "full", "defs", "refs", "path", "hist", "type", "text", "re", "case", "in", "kind", "lang",
    "file", "project", "rev",
];
/// Spellings are suggested for this many words of a query, and this many for each.
const MISSPELLED: usize = 3;

/// A form, and the place in it where someone types.
pub struct Caret {
    /// All the fields.
    pub form: Form,
    /// The one that is typed in.
    pub field: Field,
    /// A character boundary of that field's text, in bytes.
    pub offset: usize,
}

/// What could stand at a caret.
pub struct Completions {
    /// The bytes of the field that each would replace.
    pub token: Range<usize>,
    /// The field that the token is a term of.
    pub field: Field,
    /// The best first.
    pub choices: Vec<Choice>,
    /// Whether rare words were not looked at.
    pub is_partial: bool,
}

/// One completion.
pub struct Choice {
    /// What to insert.
    pub text: String,
    /// What it is.
    pub kind: ChoiceKind,
    /// For a word, about how many places have it.
    pub count: usize,
}

/// The sorts of [`Choice`].
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChoiceKind {
    /// A word of the index.
    Word,
    /// A field's name, with its colon.
    Field,
    /// A value that the field takes, such as a language.
    Value,
}

/// The text of one of the six fields.
pub fn text_of<'f>(form: &'f mut Form, field: &Field) -> Result<&'f mut String> {
    Ok(match field {
        Field::Full => &mut form.full,
        Field::Defs => &mut form.defs,
        Field::Refs => &mut form.refs,
        Field::Path => &mut form.path,
        Field::Hist => &mut form.hist,
        Field::Type => &mut form.r#type,
        other => {
            return Err(Error::bad_request(format!(
                "`field` must be full, defs, refs, path, hist or type, not `{}`",
                other.name()
            )));
        }
    })
}

fn is_word(c: char) -> bool {
    classify(c) != CharClass::Other
}

impl Caret {
    /// Completes the token at the caret, with words of the files that the rest of the form matches.
    pub fn complete(mut self, index: &Index, limit: usize) -> Result<Completions> {
        let text = text_of(&mut self.form, &self.field)?.clone();
        let (before, after) = text.split_at(self.offset);
        let clause = before.trim_end_matches(|c: char| !c.is_whitespace() && c != '(').len();
        let clause = before.len() - before[clause..].trim_start_matches(['+', '-', '!']).len();
        let named = before[clause..].split_once(':').filter(|(name, _)| FIELDS.contains(name));
        let named = named.filter(|_| self.field == Field::Full);
        let (name, typed) = named.unwrap_or((self.field.name(), &before[clause..]));
        let field = Field::from_name(name);
        let values = values_of(name, index)?;
        let is_part = |c: char| match field {
            _ if values.is_some() => !c.is_whitespace() && !"()\"".contains(c),
            Field::Path => is_word(c) || c == '-',
            _ => is_word(c),
        };
        let prefix = &typed[typed.trim_end_matches(is_part).len()..];
        let end = text.len() - after.trim_start_matches(is_part).len();
        let token = self.offset - prefix.len()..end;

        let starts = |text: &str| text.to_lowercase().starts_with(&prefix.to_lowercase());
        let choice = |kind| move |text| Choice { text, kind, count: 0 };
        let mut choices = Vec::new();
        let mut is_partial = false;
        if let Some(values) = values {
            choices.extend(
                values.into_iter().filter(|own| starts(own)).map(choice(ChoiceKind::Value)),
            );
        } else if !prefix.is_empty() {
            let is_quoted = before.matches('"').count() % 2 == 1;
            if self.field == Field::Full && token.start == clause && !is_quoted {
                let names =
                    FIELDS.iter().filter(|name| starts(name)).map(|name| format!("{name}:"));
                choices.extend(names.map(choice(ChoiceKind::Field)));
            }
            // In the clause's place, "every file" leaves the operators around it their meaning.
            let rest = after.trim_start_matches(|c: char| !c.is_whitespace() && c != ')');
            let head = before[..clause].trim_end_matches(['-', '!']).trim_end_matches("NOT ");
            let has_others = !(head.trim().is_empty() && rest.trim().is_empty());
            *text_of(&mut self.form, &self.field)? = match self.field {
                Field::Full if has_others && !is_quoted => format!("{head}*:*{rest}"),
                _ => String::new(),
            };
            let files = match self.form.parse() {
                Ok(_) if field == Field::Hist => None,
                Ok(others) => Some(index.search(&others)?.rank_all(Sort::Relevancy, 0)?.1),
                // While it is typed, a query is often not whole.
                Err(_) => None,
            };
            let field = if name == "text" { &Field::Full } else { &field };
            let words =
                index.complete(prefix, WordQuery { field, files: files.as_deref(), limit })?;
            is_partial = words.is_partial;
            let words = words.words.into_iter();
            choices.extend(words.map(|(text, count)| Choice {
                text,
                kind: ChoiceKind::Word,
                count,
            }));
        }
        choices.truncate(limit);
        Ok(Completions { token, field, choices, is_partial })
    }
}

/// All that a field takes, if that is a list.
fn values_of(field: &str, index: &Index) -> Result<Option<Vec<String>>> {
    let mut values: Vec<&str> = match field {
        "case" => vec!["yes", "no"],
        "in" => Place::ALL.iter().map(|place| place.name()).collect(),
        "kind" => Kind::ALL.iter().map(|kind| kind.name()).collect(),
        "lang" => Language::all().map(Language::name).collect(),
        "type" => Language::all().flat_map(|own| own.opengrok_types(b"")).collect(),
        "project" => index.projects().map(|project| project.name()).collect(),
        "rev" => {
            let each = index.projects().map(|project| project.revisions());
            let each = each.collect::<srcdex_engine::Result<Vec<_>>>()?;
            each.into_iter().flatten().map(|own| &own.name[..]).collect()
        }
        _ => return Ok(None),
    };
    values.sort_unstable();
    values.dedup();
    Ok(Some(values.into_iter().map(str::to_owned).collect()))
}

/// Other spellings for the words of `query` that no file has. `query` is what `form` parses to.
pub(crate) fn spellings(index: &Index, form: &Form, query: &Query) -> Result<Vec<Suggestion>> {
    let mut terms = Vec::new();
    let mut suggestions = Vec::new();
    wanted_terms(query, &mut terms);
    for (field, term) in terms.into_iter().take(MISSPELLED) {
        let own = Query::Match { field: field.clone(), pattern: Pattern::Term(term.to_owned()) };
        if index.search(&own)?.rank(Sort::Relevancy, 0)?.total > 0 {
            continue;
        }
        let mut near = index.near_words(term, WordQuery { field, files: None, limit: 16 })?.words;
        near.sort_by_cached_key(|(word, _)| {
            strsim::osa_distance(&word.to_lowercase(), &term.to_lowercase())
        });
        for (word, _) in near.into_iter().take(MISSPELLED) {
            let mut form = form.clone();
            for place in [field, &Field::Full] {
                let text = text_of(&mut form, place)?;
                if let Some(range) = find_word(text, term) {
                    text.replace_range(range, &word);
                    suggestions.push(Suggestion { word, form });
                    break;
                }
            }
        }
    }
    Ok(suggestions)
}

fn wanted_terms<'q>(query: &'q Query, terms: &mut Vec<(&'q Field, &'q str)>) {
    let (field, own) = match query {
        Query::List(clauses) => {
            let wanted = clauses.iter().filter(|clause| clause.occur != Occur::MustNot);
            return wanted.for_each(|clause| wanted_terms(&clause.query, terms));
        }
        Query::Boost(query, _) => return wanted_terms(query, terms),
        Query::Match { field, pattern: Pattern::Term(term) } => (field, std::slice::from_ref(term)),
        Query::Match { field, pattern: Pattern::Phrase { terms, .. } }
        | Query::Compound { field, parts: terms, .. } => (field, &terms[..]),
        _ => return,
    };
    if matches!(field, Field::Full | Field::Defs | Field::Refs) {
        let words = own.iter().filter(|term| (3..=100).contains(&term.len()));
        terms.extend(words.map(|term| (field, &term[..])));
    }
}

/// Where `text` has `word` as a whole, in any ASCII case.
fn find_word(text: &str, word: &str) -> Option<Range<usize>> {
    let text = text.to_ascii_lowercase();
    let word = word.to_ascii_lowercase();
    let mut places = text.match_indices(&word).map(|(start, _)| start..start + word.len());
    places.find(|at| !text[..at.start].ends_with(is_word) && !text[at.end..].starts_with(is_word))
}
