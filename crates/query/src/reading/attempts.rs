//! The readings of one text, and the order in which they are tried.

use super::filters::Split;
use super::{Interpretation, Reading, guess};
use crate::parse::{self, Style};
use crate::{Clause, ErrorKind, Literal, Occur, ParseError, Query};

/// A typed text, taken apart both as a query and as something else beside filters.
pub(super) struct Text<'a> {
    typed: &'a str,
    parsed: Result<(Query, Style), ParseError>,
    split: Split<'a>,
}

impl<'a> Text<'a> {
    pub fn new(typed: &'a str) -> Text<'a> {
        Text { typed, parsed: parse_straightened(typed), split: Split::of(typed) }
    }

    /// The attempts for a reading that someone has chosen.
    pub fn attempts_as(&self, reading: Reading) -> Result<Vec<Interpretation>, ParseError> {
        Ok(match reading {
            Reading::Code => self.as_code().collect(),
            Reading::Regex if !self.split.is_all_filters => vec![self.as_regex()?],
            Reading::Query | Reading::Regex => vec![self.as_query()?],
            Reading::Question => vec![self.as_question()],
        })
    }

    /// The attempts if the text itself decides, and the reading that stands if none finds anything.
    pub fn guessed_attempts(&self) -> (Vec<Interpretation>, Reading) {
        let text = self.split.text;
        let mut code = self.as_code();
        // All its words would be found somewhere in any long file, such as a changelog.
        if guess::is_like_question(text) {
            return (code.take(1).chain([self.as_question()]).collect(), Reading::Question);
        }
        let style = self.style();
        if style <= Style::Either
            && parse::is_between_slashes(text)
            && let Ok(regex) = self.as_regex()
        {
            return ([regex].into_iter().chain(self.as_lucene()).collect(), Reading::Regex);
        }
        let mut attempts = Vec::new();
        if style >= Style::Either {
            attempts.extend(code.next());
            if let Some(regex) = guess::regex_in(text) {
                // Code that has a regex in it mostly has spaces or slashes too.
                let place = usize::from(self.has_spaces() || text.starts_with('/'));
                attempts.insert(place, self.with_filters(Reading::Regex, Query::Regex(regex)));
            }
        }
        if style <= Style::Either {
            attempts.extend(code.filter(|_| style == Style::Either && self.has_many_words()));
            attempts.extend(self.as_query());
            attempts.extend(self.as_lucene());
        } else {
            attempts.extend(code);
            attempts.extend(self.as_looser_code());
        }
        let is_refused = self.parsed.as_ref().is_err_and(|error| error.kind != ErrorKind::Grammar);
        if guess::is_like_prose(text) && !is_refused {
            attempts.push(self.as_question());
        }
        (attempts, if self.only_prohibits() { Reading::Code } else { Reading::Query })
    }

    /// Every reading that someone could choose.
    pub fn possible_readings(&self) -> Vec<Reading> {
        let text = self.split.text;
        let is_possible = |reading: &Reading| match reading {
            Reading::Query => self.parsed.is_ok() && !parse::is_between_slashes(text),
            _ if self.split.is_all_filters => false,
            Reading::Code => true,
            Reading::Regex => guess::regex_in(text).is_some() || parse::is_between_slashes(text),
            Reading::Question => guess::is_like_prose(text) || self.has_many_words(),
        };
        Reading::ALL.into_iter().filter(is_possible).collect()
    }

    /// Why it is no query, if that is worth telling. Most pasted code was never meant as one.
    pub fn error(&self) -> Option<ParseError> {
        let mut items = self.split.text.split_whitespace();
        let Err(error) = &self.parsed else {
            let name = items.skip(1).find_map(guess::unknown_field)?;
            return Some(ParseError::grammar(0, format!("no field is called `{name}`")));
        };
        let has_syntax =
            items.any(|item| matches!(item, "AND" | "OR") || parse::starts_with_field(item));
        let has_bad_value = error.kind != ErrorKind::Grammar && !self.typed.contains("/*");
        (has_syntax || has_bad_value).then(|| error.clone())
    }

    fn style(&self) -> Style {
        let style = self.parsed.as_ref().map_or(Style::Code, |(_, style)| *style);
        let has_lines = self.split.text.contains('\n') && style != Style::Fields;
        if self.only_prohibits() || has_lines { style.max(Style::Either) } else { style }
    }

    /// As `-Wall` would, as a query.
    fn only_prohibits(&self) -> bool {
        let is_first = self.split.start == self.typed.len() - self.typed.trim_start().len();
        let is_negated = |item: &str| item.starts_with(['-', '!']);
        is_first && !self.split.is_all_filters && self.split.text.split_whitespace().all(is_negated)
    }

    fn has_spaces(&self) -> bool {
        self.split.text.contains(char::is_whitespace)
    }

    fn has_many_words(&self) -> bool {
        self.split.text.split_whitespace().count() >= parse::MANY_TERMS
    }

    fn as_query(&self) -> Result<Interpretation, ParseError> {
        let (query, style) = self.parsed.clone()?;
        let text = self.split.text;
        let is_several_words = style == Style::Words && guess::has_several_tokens(text);
        let preferred = is_several_words.then(|| Literal::code(text, false).whole_word());
        Ok(Interpretation { reading: Reading::Query, query, preferred })
    }

    /// The query with Lucene's meaning of slashes, if that is another one: `/<1-10>/` matches a token,
    /// and `path:util/src` has both names in any order.
    fn as_lucene(&self) -> Option<Interpretation> {
        // After a leading slash, a path is meant and not its names.
        if !self.typed.contains('/')
            || self.typed.contains("path:/")
            || self.typed.contains("-path:")
        {
            return None;
        }
        let usual = self.as_query().ok()?;
        let query =
            parse::parse_with_lucene_slashes(self.typed).filter(|query| *query != usual.query)?;
        Some(Interpretation { query, ..usual })
    }

    /// On one line and then, if it has spaces, across lines. A browser pastes line breaks as spaces.
    fn as_code(&self) -> impl Iterator<Item = Interpretation> {
        let text = self.split.text;
        // The value of a `text:` may have quotes of its own.
        let text = guess::between(text, "text:\"", "\"").unwrap_or(text);
        let ways = [false].into_iter().chain(self.has_spaces().then_some(true));
        ways.map(move |spans_lines| self.with_filters(Reading::Code, code(text, spans_lines)))
    }

    /// For code that is not found as it stands.
    fn as_looser_code(&self) -> Vec<Interpretation> {
        let text = self.split.text;
        let mut queries = Vec::new();
        let quotes = [("'", "'"), ("`", "`"), ("‘", "’")];
        let quoted = quotes.into_iter().find_map(|(open, close)| guess::between(text, open, close));
        queries.extend(quoted.map(|inside| code(inside, false)));
        if text.contains(" OR ") && text.split(" OR ").all(|part| !part.trim().is_empty()) {
            let query_of = |part: &str| {
                guess::regex_in(part.trim()).map_or_else(|| code(part, false), Query::Regex)
            };
            let choices = text
                .split(" OR ")
                .map(|part| Clause { occur: Occur::Should, query: query_of(part) });
            queries.extend(
                Some(choices.collect::<Vec<_>>())
                    .filter(|all| all.len() <= parse::MANY_TERMS)
                    .map(Query::List),
            );
        }
        let mut attempts: Vec<_> =
            queries.into_iter().map(|query| self.with_filters(Reading::Code, query)).collect();
        // What looks like a filter may be a part of the code.
        if !self.split.filters.is_empty() {
            attempts.push(Interpretation {
                reading: Reading::Code,
                query: code(self.typed, false),
                preferred: None,
            });
        }
        attempts
    }

    fn as_regex(&self) -> Result<Interpretation, ParseError> {
        let Split { text, start, .. } = self.split;
        let regex = guess::between(text, "/", "/").unwrap_or(text);
        parse::check_regex(regex, start + usize::from(regex != text))?;
        Ok(self.with_filters(Reading::Regex, Query::Regex(regex.to_owned())))
    }

    fn as_question(&self) -> Interpretation {
        self.with_filters(Reading::Question, Query::About(self.split.text.to_owned()))
    }

    fn with_filters(&self, reading: Reading, query: Query) -> Interpretation {
        let query = self.split.filters.iter().cloned().fold(query, Query::and);
        Interpretation { reading, query, preferred: None }
    }
}

fn code(text: &str, spans_lines: bool) -> Query {
    Query::Literal(Literal::code(text, spans_lines))
}

/// Parses with the quotes and spaces that a word processor has replaced put back.
fn parse_straightened(typed: &str) -> Result<(Query, Style), ParseError> {
    let has_straight_quotes = typed.contains('"');
    let straighten = |c: char| match c {
        '“' | '”' | '„' if !has_straight_quotes => '"',
        '\u{200b}' | '\u{feff}' => ' ',
        _ if c.is_whitespace() && !c.is_ascii() => ' ',
        _ => c,
    };
    let straight: String = typed.chars().map(straighten).collect();
    parse::parse_as_meant(&straight).map_err(|error| {
        let column = straight[..error.position].chars().count();
        let position = typed.char_indices().nth(column).map_or(typed.len(), |(offset, _)| offset);
        ParseError { position, ..error }
    })
}
