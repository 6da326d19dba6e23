//! The words of a question, and where a text has them.
//!
//! A word matches a part of an identifier, so `retries` finds `maxRetryCount` and `MAX_RETRY`.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashMap;
use memchr::memmem::Finder;
use rust_stemmers::{Algorithm, Stemmer};
use srcdex_syntax::words::{self, TokenKind};

use crate::lookup::TermBounds;

/// Later words are left out. Each has a bit in a `u32`.
pub(super) const MAX_WORDS: usize = 32;
/// A shorter word is too often a part of another by chance.
const MIN_LOOSE_BYTES: usize = 4;

/// These say nothing about what is asked for.
const STOP_WORDS: &str = "a about after again all also am an and any are as at be because been before \
    being between both but by can cannot could did didn do does doesn doing don during each else for \
    from had has have having he here how i if in instead into is isn it its itself just may me might \
    more most much must my no nor not now of off on once only or other our out over own please s \
    same shall she should so some still such t than that the their them then there these they this \
    those through to too under until up us very via was we were what when where whether which while \
    who whose why will with within without would you your";
/// These describe a task or ask for code. They are seldom its subject, though they can be.
const WEAK_WORDS: &str = "add allow avoid better bug change chore class clean cleanup code correct \
    define ensure feat feature file find fix function get handle happen implement improve issue logic \
    make method minor missing move need new prevent properly refactor remove rename show simplify \
    support typo unnecessary unused update use work";
const WEAK_WEIGHT: f32 = 0.3;

/// How well a part of an identifier matches a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// It starts or ends with the word, as `handler` and `spinlock` do.
    Loose,
    /// It has the same stem.
    Same,
}

impl Likeness {
    /// How much of a match it counts for.
    pub fn share(self) -> f32 {
        if self == Likeness::Same { 1.0 } else { 0.4 }
    }
}

pub(super) struct Word {
    /// In lower case.
    pub text: String,
    pub weight: f32,
    stem: String,
    /// What every form of the word starts with.
    root: Finder<'static>,
    /// Whether the index is asked only for the terms that start with it. The texts that are read are
    /// still searched for it everywhere.
    pub is_prefix_only: bool,
}

/// The distinct words of `question`. An identifier counts as a whole, and each of its parts too.
pub(super) fn words_of(question: &str) -> Vec<Word> {
    let question = srcdex_query::composed(question);
    let bytes = question.as_bytes();
    let mut texts = Vec::new();
    for token in words::tokens(bytes).filter(|token| token.kind != TokenKind::Symbol) {
        let name = &question[token.range()];
        // `#123` is the number of an issue, and not in the code.
        if token.kind == TokenKind::Number
            && (name.len() < 3 || bytes[..token.start].ends_with(b"#"))
        {
            continue;
        }
        texts.push(words::fold(name.trim_matches('_')));
        texts.extend(parts_of(name).filter(|part| part.len() > 1).map(words::fold));
    }
    let is_stop_word = |text: &String| STOP_WORDS.split(' ').any(|word| word == text);
    texts.retain(|text| text.len() > 1);
    if !texts.iter().all(is_stop_word) {
        texts.retain(|text| !is_stop_word(text));
    }
    let weak_stems: Vec<String> = WEAK_WORDS.split(' ').map(stem_of).collect();
    let mut words = Vec::<Word>::new();
    for text in texts {
        let stem = stem_of(&text);
        if words.len() < MAX_WORDS && words.iter().all(|word| word.stem != stem) {
            let weight = if weak_stems.contains(&stem) { WEAK_WEIGHT } else { 1.0 };
            let root = Finder::new(root_of(&text, &stem)).into_owned();
            // Two letters are inside too many terms.
            let is_prefix_only = stem.len() < 3;
            words.push(Word { text, weight, stem, root, is_prefix_only });
        }
    }
    words
}

/// Makes `words` quicker to look up in a large tree, where a short word is inside a quarter of the
/// vocabulary's blocks. The other words of a question lead to the right files too.
pub(super) fn spare_vocabulary(words: &mut [Word]) {
    const MAX_SHORT_BYTES: usize = 4;
    if words.len() > 2 {
        for word in words {
            word.is_prefix_only |= word.stem.len() <= MAX_SHORT_BYTES || word.weight < 1.0;
        }
    }
}

fn stem_of(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// A stem may end in a letter that some forms lack, as `retri` does for `retry`.
fn root_of<'a>(word: &'a str, stem: &str) -> &'a str {
    let shared = word.bytes().zip(stem.bytes()).take_while(|(a, b)| a == b).count();
    let root = &word[..word.floor_char_boundary(shared)];
    let shorter = root.strip_suffix(['e', 'i', 'y']).filter(|shorter| shorter.len() >= 3);
    Some(shorter.unwrap_or(root)).filter(|root| root.len() > 1).unwrap_or(word)
}

/// The parts of an identifier: `parseHTTPDate_v2` has `parse`, `HTTP`, `Date`, `v` and `2`.
pub(super) fn parts_of(name: &str) -> impl Iterator<Item = &str> {
    let bytes = name.as_bytes();
    let starts = (0..bytes.len()).filter(|&at| is_in_part(bytes[at]) && is_boundary(bytes, at));
    starts.map(|start| &name[start..part_end(bytes, start + 1)])
}

#[inline]
fn is_in_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// Whether a part starts or ends at `at`.
#[inline]
fn is_boundary(text: &[u8], at: usize) -> bool {
    let (Some(&before), Some(&after)) = (text[..at].last(), text.get(at)) else { return true };
    let starts_capitalised =
        || !before.is_ascii_uppercase() || text.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    !is_in_part(before)
        || !is_in_part(after)
        || before.is_ascii_digit() != after.is_ascii_digit()
        || after.is_ascii_uppercase() && starts_capitalised()
}

#[inline]
fn part_end(text: &[u8], from: usize) -> usize {
    (from..text.len()).find(|&at| is_boundary(text, at)).unwrap_or(text.len())
}

impl Word {
    /// Where in the vocabulary the terms that have it are. A term may be within several of these.
    pub fn bounds(&self) -> Vec<TermBounds> {
        let root = self.root.needle();
        if self.is_prefix_only {
            return vec![TermBounds::starting_with(root)];
        }
        let anywhere = |start: &[u8]| TermBounds::starting_with(b"").containing(start);
        // A longer substring rules out more blocks: `page` and `paging`, or `copy` and `copies`.
        let endings: &[&[u8]] = match self.stem.as_bytes().strip_prefix(root) {
            Some(b"e") => &[b"e", b"i"],
            Some(b"i" | b"y") => &[b"y", b"i"],
            _ => &[b""],
        };
        endings.iter().map(|ending| anywhere(&[root, ending].concat())).collect()
    }

    /// What every form of it starts with.
    pub fn root(&self) -> &[u8] {
        self.root.needle()
    }
}

/// Finds words in texts. Each thread has its own.
#[derive(Default)]
pub(super) struct WordFinder {
    /// A cache, since stemming is slow and the same parts come again and again.
    stems: HashMap<Vec<u8>, String>,
}

impl WordFinder {
    /// Calls `visit` with each part of `text` that matches `word`. `lowered` is `text` in lower case,
    /// and as long.
    #[inline]
    pub fn find(
        &mut self,
        word: &Word,
        text: &[u8],
        lowered: &[u8],
        mut visit: impl FnMut(Range<usize>, Likeness),
    ) {
        let root_bytes = word.root.needle().len();
        let is_long = word.stem.len() >= MIN_LOOSE_BYTES;
        let mut from = 0;
        while let Some(start) = word.root.find(&lowered[from..]).map(|offset| from + offset) {
            from = start + root_bytes;
            let starts_part = is_boundary(text, start);
            if !starts_part && !is_long {
                continue;
            }
            let end = part_end(text, start + root_bytes);
            let part = &lowered[start..end];
            let is_same = part == word.text.as_bytes() || self.stem(part) == word.stem;
            let is_derived = || is_long && part.starts_with(word.stem.as_bytes());
            if starts_part && is_same {
                visit(start..end, Likeness::Same);
            } else if is_same || starts_part && is_derived() {
                visit(start..end, Likeness::Loose);
            } else if !word.text.is_ascii() && lowered[start..].starts_with(word.text.as_bytes()) {
                // Some scripts have no spaces, and the stemmer knows only English.
                visit(start..start + word.text.len(), Likeness::Loose);
            }
        }
    }

    /// How well the best part of `text` matches `word`.
    #[inline]
    pub fn likeness(&mut self, word: &Word, text: &[u8], lowered: &[u8]) -> Option<Likeness> {
        let mut best = None;
        self.find(word, text, lowered, |_, likeness| best = best.max(Some(likeness)));
        best
    }

    fn stem(&mut self, part: &[u8]) -> &str {
        if !self.stems.contains_key(part) {
            self.stems.insert(part.to_vec(), stem_of(&part.to_str_lossy()));
        }
        &self.stems[part]
    }
}

/// Replaces `lowered` with `text` in lower case, except for the few characters whose length that changes.
pub(super) fn lower_into(text: &[u8], lowered: &mut Vec<u8>) {
    lowered.clear();
    words::fold_into(text, lowered);
    if lowered.len() != text.len() {
        lowered.clear();
        lowered.extend(text.iter().map(u8::to_ascii_lowercase));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_gives_its_stems_once_without_stop_words() {
        let words = words_of("Where are retries of parseHTTPDate retried? (#812)");
        let texts: Vec<_> = words.iter().map(|word| &word.text[..]).collect();
        assert_eq!(texts, ["retries", "parsehttpdate", "parse", "http", "date"]);
    }

    #[test]
    fn a_word_matches_the_parts_of_identifiers() {
        use Likeness::{Loose, Same};
        for (word, text, expected) in [
            ("retries", "maxRetryCount", Some(Same)),
            ("retry", "MAX_RETRIES", Some(Same)),
            ("retry", "retrieve", Some(Loose)),
            ("caching", "lru_cache", Some(Same)),
            ("handled", "ErrorHandler", Some(Loose)),
            ("lock", "spinlock_t", Some(Loose)),
            ("http", "parseHTTPDate", Some(Same)),
            ("log", "dialog", None),
            ("log", "logic", None),
        ] {
            let lowered = text.to_lowercase();
            let word = &words_of(word)[0];
            let found = WordFinder::default().likeness(word, text.as_bytes(), lowered.as_bytes());
            assert_eq!(found, expected, "{} in {text}", word.text);
        }
    }
}
