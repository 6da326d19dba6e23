//! What someone meant by the text in a search box: a query, pasted code, a regex or a question.
//!
//! Some texts could be several of these, such as `return -x`. So the outcome is a list of readings
//! to try, and the first that finds something holds.

mod attempts;
mod filters;
mod guess;

use serde::{Deserialize, Serialize};

use self::attempts::Text;
use crate::{Clause, Literal, Occur, ParseError, Query, case, parse};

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
    let text = Text::new(typed);
    let (mut attempts, likeliest) = match switches.reading {
        Some(reading) => (text.attempts_as(reading)?, reading),
        None => text.guessed_attempts(),
    };
    attempts.iter_mut().for_each(|attempt| attempt.apply(switches));
    Ok(Interpretations {
        likeliest: attempts.iter().position(|attempt| attempt.reading == likeliest).unwrap_or(0),
        attempts,
        possible: text.possible_readings(),
        error: text.error().filter(|_| switches.reading.is_none()),
    })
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
