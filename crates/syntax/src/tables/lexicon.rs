//! A language's lexer rules and keywords, and the look-up tables for them.

use std::sync::OnceLock;

use super::rule::Rule;
use crate::Language;

const SLOTS: usize = 512;
const EMPTY_SLOT: u16 = u16::MAX;

/// What the table-driven lexer knows of one language.
pub(crate) struct Lexicon {
    rules: &'static [Rule],
    keywords: &'static str,
}

impl Lexicon {
    /// `keywords` are separated by single spaces.
    pub(crate) const fn new(rules: &'static [Rule], keywords: &'static str) -> Lexicon {
        Lexicon { rules, keywords }
    }
}

impl Language {
    /// Built on first use. As constants, they would lie among pointers, and so be copied at the
    /// start of every process.
    #[inline]
    pub(crate) fn lexicon_tables(self) -> &'static LexiconTables {
        static TABLES: [OnceLock<Box<LexiconTables>>; 256] = [const { OnceLock::new() }; 256];
        TABLES[usize::from(self.code())].get_or_init(|| {
            let Lexicon { rules, keywords } = self.row().lexicon;
            Box::new(LexiconTables::new(rules, keywords))
        })
    }
}

/// A [`Lexicon`], ready for look-ups.
pub(crate) struct LexiconTables {
    rules: &'static [Rule],
    /// For each byte, one bit for every rule whose opener starts with it.
    openers: [u32; 256],
    /// Separated by single spaces.
    keywords: &'static [u8],
    /// An open-addressed table of offsets into `keywords`.
    slots: [u16; SLOTS],
}

impl LexiconTables {
    pub(crate) const fn new(rules: &'static [Rule], keywords: &'static str) -> LexiconTables {
        let mut openers = [0; 256];
        let mut index = 0;
        while index < rules.len() {
            openers[rules[index].open.as_bytes()[0] as usize] |= 1 << index;
            index += 1;
        }
        let keywords = keywords.as_bytes();
        let mut slots = [EMPTY_SLOT; SLOTS];
        let mut start = 0;
        let mut count = 0;
        while start < keywords.len() {
            let (_, tail) = keywords.split_at(start);
            let mut length = 0;
            while length < tail.len() && tail[length] != b' ' {
                length += 1;
            }
            let (keyword, _) = tail.split_at(length);
            let mut slot = first_slot(keyword);
            while slots[slot] != EMPTY_SLOT {
                slot = (slot + 1) % SLOTS;
            }
            slots[slot] = start as u16;
            start += length + 1;
            count += 1;
            assert!(count <= SLOTS / 2, "too many keywords for the table");
        }
        LexiconTables { rules, openers, keywords, slots }
    }

    #[inline]
    pub(super) fn may_open(&self, byte: u8) -> bool {
        self.openers[usize::from(byte)] != 0
    }

    /// The rules whose opener starts with `byte`, in their order.
    #[inline]
    pub(super) fn rules_starting_with(
        &self,
        byte: u8,
    ) -> impl Iterator<Item = &'static Rule> + use<> {
        let rules = self.rules;
        let mut bits = self.openers[usize::from(byte)];
        std::iter::from_fn(move || {
            let rule = rules.get(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(rule)
        })
    }

    #[inline]
    pub(crate) fn is_keyword(&self, word: &[u8], ignores_case: bool) -> bool {
        if word.is_empty() {
            return false;
        }
        let mut slot = first_slot(word);
        while self.slots[slot] != EMPTY_SLOT {
            let listed = &self.keywords[usize::from(self.slots[slot])..];
            if let Some((keyword, [] | [b' ', ..])) = listed.split_at_checked(word.len())
                && (keyword == word || ignores_case && keyword.eq_ignore_ascii_case(word))
            {
                return true;
            }
            slot = (slot + 1) % SLOTS;
        }
        false
    }
}

/// The slot at which probing starts. The hash ignores ASCII case.
#[inline]
const fn first_slot(word: &[u8]) -> usize {
    let length = word.len();
    let sample = [word[0], word[length / 2], word[length - 1], length as u8];
    let hash = (u32::from_le_bytes(sample) | 0x0020_2020).wrapping_mul(0x9e37_79b1);
    (hash >> (32 - SLOTS.ilog2())) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_finds_each_of_its_keywords() {
        for language in Language::all() {
            let tables = language.lexicon_tables();
            for keyword in language.row().lexicon.keywords.split_whitespace() {
                assert!(tables.is_keyword(keyword.as_bytes(), false), "{language:?}: {keyword}");
            }
        }
    }
}
