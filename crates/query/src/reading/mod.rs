//! What someone meant by the text in a search box: a query, pasted code, a regex or a question.
//!
//! Some texts could be several of these, such as `return -x`. So the outcome is a list of readings
//! to try, and the first that finds something holds.

mod filters;
mod guess;

use serde::{Deserialize, Serialize};

use self::filters::Split;
use crate::parse::{self, Style};
use crate::{Clause, ErrorKind, Literal, Occur, ParseError, Query, case};

/// A way to read a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reading {
    /// Words, fields and operators.
    #[default]
    Query,
    /// The text itself, with any white space where it has some.
    Code,
    /// A regex in ripgrep's dialect.
    Regex,
    /// Plain words, as for `about:`.
    Question,
}

impl Reading {
    /// Every reading.
    pub const ALL: [Reading; 4] =
        [Reading::Query, Reading::Code, Reading::Regex, Reading::Question];

    /// Its name in flags and addresses.
    pub fn name(self) -> &'static str {
        match self {
            Reading::Query => "query",
            Reading::Code => "code",
            Reading::Regex => "regex",
            Reading::Question => "question",
        }
    }

    /// The reading that `name` names.
    pub fn from_name(name: &str) -> Option<Reading> {
        Reading::ALL.into_iter().find(|reading| reading.name() == name)
    }

    /// What follows "read as".
    pub fn noun(self) -> &'static str {
        match self {
            Reading::Query => "a query",
            Reading::Code => "code",
            Reading::Regex => "a regex",
            Reading::Question => "a question",
        }
    }
}

/// What was chosen beside a search box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Switches {
    /// `None` lets the text decide.
    pub reading: Option<Reading>,
    /// As `case:yes`.
    pub match_case: bool,
    /// No word character may touch a match of code, text or a regex.
    pub whole_word: bool,
}

/// One reading of a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Interpretation {
    /// Which one it is.
    pub reading: Reading,
    /// With its filters.
    pub query: Query,
    /// For plain words: the same words side by side. Files that have this rank first.
    pub preferred: Option<Literal>,
}

/// The ways to read a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Interpretations {
    /// In the order in which they are tried. Never empty.
    pub attempts: Vec<Interpretation>,
    /// Which of them stands if none finds anything.
    pub likeliest: usize,
    /// Every reading that someone could choose for this text.
    pub possible: Vec<Reading>,
    /// Why the text is no query, if it looks as if it was meant as one.
    pub error: Option<ParseError>,
}

impl Interpretations {
    /// For a text in Lucene's grammar, which has one meaning.
    pub fn only(reading: Reading, query: Query) -> Interpretations {
        let attempts = vec![Interpretation { reading, query, preferred: None }];
        Interpretations { attempts, likeliest: 0, possible: Vec::new(), error: None }
    }
}

/// The readings of the text in a search box.
pub fn interpret(typed: &str, switches: Switches) -> Result<Interpretations, ParseError> {
    if typed.trim().is_empty() {
        return Err(ParseError::empty());
    }
    parse::check_length(typed)?;
    let parsed = parse_as_meant(typed);
    let split = Split::of(typed);
    let text = Text { typed, parsed, split };
    let mut attempts = match switches.reading {
        None => text.attempts(),
        Some(Reading::Query) => vec![text.as_query()?],
        Some(Reading::Code) => text.as_code().collect(),
        Some(Reading::Regex) => vec![text.as_regex()?],
        Some(Reading::Question) => vec![text.as_question()],
    };
    for attempt in &mut attempts {
        attempt.apply(switches);
    }
    let is_guessed = switches.reading.is_none();
    let likeliest = match () {
        () if guess::is_like_question(text.split.text) => Reading::Question,
        () if text.starts_with_sign() => Reading::Code,
        () => Reading::Query,
    };
    let likeliest = attempts.iter().position(|attempt| attempt.reading == likeliest);
    Ok(Interpretations {
        likeliest: likeliest.unwrap_or(0),
        attempts,
        possible: text.possible_readings(),
        error: text.parsed.err().filter(|error| is_guessed && seems_meant(typed, error)),
    })
}

/// Parses with the quotes and spaces that a word processor has replaced put back.
fn parse_as_meant(typed: &str) -> Result<(Query, Style), ParseError> {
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

/// Whether an error is worth telling. Most pasted code breaks the grammar, and was never a query.
fn seems_meant(typed: &str, error: &ParseError) -> bool {
    let is_syntax = |item: &str| matches!(item, "AND" | "OR") || parse::starts_with_field(item);
    let is_comment = typed.contains("/*");
    typed.split_whitespace().any(is_syntax) || error.kind != ErrorKind::Grammar && !is_comment
}

/// A typed text, taken apart in both ways.
struct Text<'a> {
    typed: &'a str,
    parsed: Result<(Query, Style), ParseError>,
    split: Split<'a>,
}

impl Text<'_> {
    fn style(&self) -> Style {
        self.parsed.as_ref().map_or(Style::Code, |(_, style)| *style)
    }

    /// As in `-Wall`, which would otherwise prohibit a word and ask for none.
    fn starts_with_sign(&self) -> bool {
        let typed = self.typed.trim_start();
        let is_first = typed.starts_with(self.split.text) && !self.split.is_all_filters;
        let is_negated = |item: &str| item.starts_with(['-', '!']);
        is_first && self.split.text.split_whitespace().all(is_negated)
    }

    fn has_spaces(&self) -> bool {
        self.split.text.contains(char::is_whitespace)
    }

    fn attempts(&self) -> Vec<Interpretation> {
        let style =
            if self.starts_with_sign() { self.style().max(Style::Either) } else { self.style() };
        let text = self.split.text;
        let mut attempts = Vec::new();
        let mut code = self.as_code();
        // All its words would be found somewhere in any long file, such as a changelog.
        if guess::is_like_question(text) {
            return code.take(1).chain([self.as_question()]).collect();
        }
        if style >= Style::Either {
            attempts.extend(code.next());
            if guess::is_like_regex(text) {
                // Code that has a regex in it mostly has spaces too.
                let place = usize::from(self.has_spaces());
                attempts.splice(place..place, self.as_regex());
            }
        }
        if style <= Style::Either {
            attempts.extend(self.as_query());
            attempts.extend(self.with_loose_paths());
        } else {
            attempts.extend(code);
            // What looks like a filter may be a part of the code.
            if !self.split.filters.is_empty() {
                let query = Query::Literal(Literal::code(self.typed, false));
                attempts.push(Interpretation { reading: Reading::Code, query, preferred: None });
            }
        }
        let is_refused = self.parsed.as_ref().is_err_and(|error| error.kind != ErrorKind::Grammar);
        if guess::is_like_prose(text) && !is_refused {
            attempts.push(self.as_question());
        }
        attempts
    }

    fn possible_readings(&self) -> Vec<Reading> {
        let text = self.split.text;
        let is_possible = |reading: &Reading| match reading {
            Reading::Query => self.parsed.is_ok(),
            Reading::Code => !self.split.is_all_filters,
            Reading::Regex => guess::is_like_regex(text),
            Reading::Question => guess::is_like_prose(text),
        };
        Reading::ALL.into_iter().filter(is_possible).collect()
    }

    fn as_query(&self) -> Result<Interpretation, ParseError> {
        let (query, style) = self.parsed.clone()?;
        let text = self.split.text;
        let is_several_words = style == Style::Words && guess::has_several_tokens(text);
        let preferred = is_several_words.then(|| Literal::code(text, false).whole_word());
        Ok(Interpretation { reading: Reading::Query, query, preferred })
    }

    /// The query in which `path:util/src` finds `src/util` too, if that is another one.
    fn with_loose_paths(&self) -> Option<Interpretation> {
        // A leading slash shows that a path is meant, and not its names.
        let is_wanted_path = |item: &str| item.trim_start_matches(['+', '(']).starts_with("path:");
        self.typed
            .split_whitespace()
            .find(|item| is_wanted_path(item) && !item.contains("path:/"))?;
        let strict = self.as_query().ok()?;
        let query =
            parse::parse_with_loose_paths(self.typed).filter(|query| *query != strict.query)?;
        Some(Interpretation { query, ..strict })
    }

    /// On one line and then, if it has spaces, across lines. A browser pastes line breaks as spaces.
    fn as_code(&self) -> impl Iterator<Item = Interpretation> {
        let text = self.split.text;
        // The value of a `text:` may have quotes of its own.
        let inside = text.strip_prefix("text:\"").and_then(|rest| rest.strip_suffix('"'));
        let text = inside.filter(|inside| !inside.trim().is_empty()).unwrap_or(text);
        let ways = [false].into_iter().chain(self.has_spaces().then_some(true));
        ways.map(move |spans_lines| {
            self.with_filters(Reading::Code, Query::Literal(Literal::code(text, spans_lines)))
        })
    }

    fn as_regex(&self) -> Result<Interpretation, ParseError> {
        let Split { text, start, .. } = self.split;
        let inside = text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
        let regex = inside.filter(|inside| !inside.is_empty()).unwrap_or(text);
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

impl Interpretation {
    fn apply(&mut self, switches: Switches) {
        if switches.match_case {
            let query = std::mem::replace(&mut self.query, Query::Everything);
            self.query = query.and(Query::Case(true));
        }
        if switches.whole_word {
            require_whole_words(&mut self.query);
        }
        case::fold_terms(&mut self.query, false);
    }
}

fn require_whole_words(query: &mut Query) {
    let literal = match query {
        Query::List(clauses) => {
            let wanted = clauses.iter_mut().filter(|clause| clause.occur != Occur::MustNot);
            return wanted.for_each(|Clause { query, .. }| require_whole_words(query));
        }
        Query::Boost(query, _) => return require_whole_words(query),
        Query::Text(text) => Literal::text(text),
        Query::Regex(regex) => Literal::regex(regex),
        Query::Literal(literal) => literal.clone(),
        _ => return,
    };
    *query = Query::Literal(literal.whole_word());
}
