//! From a run of text to the grams and terms that every chunk which holds it has.

use std::cmp::Reverse;

use memchr::memmem::Finder;
use srcdex_store::segment::{CHARACTER_TERM, Gram, SYMBOL_RUN, SYMBOL_TERM, Term};
use srcdex_syntax::words::{self, CharClass};

use super::plan::Unit;
use crate::lookup::TermBounds;

/// Where a text occurs within a term, from the cheapest lookup to the dearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Position {
    Whole,
    Start,
    /// Digits that start a token, or follow its decimal point.
    InNumber,
    End,
    Anywhere,
}

/// A lookup in the vocabulary: some term of a matching chunk contains this text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct TermProbe {
    position: Position,
    /// In lower case if `any_case`.
    text: Vec<u8>,
    any_case: bool,
}

impl TermProbe {
    pub fn bounds(&self) -> TermBounds {
        let mut folded = Vec::new();
        words::fold_into(&self.text, &mut folded);
        match self.position {
            Position::Whole => TermBounds::exactly(&folded),
            Position::Start => TermBounds::starting_with(&folded),
            Position::InNumber => TermBounds::between(b"0", b":").containing(&folded),
            Position::End => {
                TermBounds::starting_with(b"").containing(&[&folded[..], &[0]].concat())
            }
            Position::Anywhere => TermBounds::starting_with(b"").containing(&folded),
        }
    }

    pub fn predicate(&self) -> impl Fn(&Term<'_>) -> bool {
        let finder = Finder::new(&self.text);
        move |term| {
            let term = if self.any_case { term.folded } else { term.text };
            match self.position {
                Position::Whole => term == self.text,
                Position::Start => term.starts_with(&self.text),
                Position::InNumber => {
                    term.split(|&byte| byte == b'.').any(|part| part.starts_with(&self.text))
                }
                Position::End => term.ends_with(&self.text),
                Position::Anywhere => finder.find(term).is_some(),
            }
        }
    }

    pub fn priority(&self) -> Priority {
        let length = self.text.iter().filter(|&&byte| byte != SYMBOL_TERM).count();
        let is_short_fragment = length < 3 && self.position != Position::Whole;
        Priority { is_short_fragment, position: self.position, length: Reverse(length) }
    }
}

/// Sorts cheap and selective probes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Priority {
    is_short_fragment: bool,
    position: Position,
    length: Reverse<usize>,
}

/// The index lookups for one run.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Probes {
    pub grams: Vec<Gram>,
    pub terms: Vec<TermProbe>,
}

/// How the tokeniser classifies a unit.
#[derive(Clone, Copy, PartialEq)]
enum UnitClass {
    Word,
    Unspaced,
    Symbol,
    /// Digits whose value is not known.
    Digits,
    Gap,
}

fn class_of(unit: &Unit) -> UnitClass {
    match *unit {
        Unit::Char(c) | Unit::AnyCase(c) => match words::classify(c) {
            CharClass::Letter | CharClass::Numeral => UnitClass::Word,
            CharClass::Unspaced => UnitClass::Unspaced,
            CharClass::Other if u8::try_from(c).is_ok_and(words::is_symbol) => UnitClass::Symbol,
            CharClass::Other => UnitClass::Gap,
        },
        Unit::Digits => UnitClass::Digits,
        Unit::Spaces | Unit::Edge => UnitClass::Gap,
    }
}

fn char_of(unit: &Unit) -> Option<char> {
    match *unit {
        Unit::Char(c) | Unit::AnyCase(c) => Some(c),
        Unit::Digits => Some('0'),
        Unit::Spaces => Some(' '),
        Unit::Edge => None,
    }
}

impl Probes {
    pub fn of(run: &[Unit]) -> Probes {
        let mut probes = Probes::default();
        let text: String = run.iter().filter_map(char_of).collect();
        // The cases of other characters may differ in length, so grams stop at them.
        for ascii in text.split(|c: char| !c.is_ascii()) {
            probes.grams.extend(Gram::all_in(ascii.as_bytes()));
        }
        probes.grams.sort();
        probes.grams.dedup();

        let mut start = 0;
        for group in run.chunk_by(|a, b| class_of(a) == class_of(b)) {
            let end = start + group.len();
            let is_border =
                |unit: Option<&Unit>| unit.is_some_and(|unit| class_of(unit) != UnitClass::Digits);
            let starts_token = is_border(run[..start].last());
            let ends_token = is_border(run.get(end));
            match class_of(&group[0]) {
                UnitClass::Word | UnitClass::Unspaced => {
                    probes.add_word(group, starts_token, ends_token)
                }
                UnitClass::Symbol => probes.add_symbols(group),
                UnitClass::Digits | UnitClass::Gap => {}
            }
            start = end;
        }
        for c in text.chars().filter(|c| !c.is_ascii()) {
            let text = [&[CHARACTER_TERM], words::fold_char(c).to_string().as_bytes()].concat();
            probes.terms.push(TermProbe { position: Position::Whole, text, any_case: true });
        }
        probes
    }

    pub fn is_empty(&self) -> bool {
        self.grams.is_empty() && self.terms.is_empty()
    }

    /// The flags are true only where a token boundary is certain.
    fn add_word(&mut self, units: &[Unit], starts_token: bool, ends_token: bool) {
        let any_case = units.iter().any(|unit| matches!(unit, Unit::AnyCase(_)));
        let text: String = units.iter().filter_map(char_of).collect();
        let text = if any_case { words::fold(&text) } else { text };
        // A word starts at its first letter: `0x1F` is a number and then a word.
        let word = text.trim_start_matches(|c| words::classify(c) == CharClass::Numeral);
        let (text, position) = match (starts_token, ends_token) {
            _ if word.is_empty() && !text.is_ascii() => return,
            (true, _) if word.is_empty() => (&text[..], Position::InNumber),
            (false, _) if word.is_empty() => (&text[..], Position::Anywhere),
            (true, true) => (word, Position::Whole),
            (true, false) => (word, Position::Start),
            (false, true) => (word, Position::End),
            (false, false) => (word, Position::Anywhere),
        };
        self.terms.push(TermProbe { position, text: text.into(), any_case });
    }

    fn add_symbols(&mut self, units: &[Unit]) {
        let symbols: String = units.iter().filter_map(char_of).collect();
        // A decimal point is part of its number, and no term.
        if symbols != "." {
            let position =
                if symbols.len() < SYMBOL_RUN { Position::Start } else { Position::Whole };
            for window in symbols.as_bytes().windows(SYMBOL_RUN.min(symbols.len())) {
                let text = [&[SYMBOL_TERM], window].concat();
                self.terms.push(TermProbe { position, text, any_case: false });
            }
        }
    }
}
