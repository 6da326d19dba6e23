//! Collecting the terms of chunks while a segment is built.
//!
//! There are four kinds of term:
//!
//! - a word, a number, a name of joined words or a defined name, as it is written;
//! - [`SYMBOL_TERM`], then up to three neighbouring symbols, for each symbol that starts them;
//! - [`CHARACTER_TERM`], then a character, for each one that is not ASCII;
//! - [`OPENING_TERM`], then the start of the chunk's first token, unless the chunk is its text's first.

use std::io;
use std::ops::Range;

use bstr::ByteSlice;
use srcdex_syntax::words::{self, TokenKind};
use srcdex_syntax::{Language, Region};

use super::postings::Roles;
use super::term_table::{Entry, Key, Slots, Spellings, TermTable};

/// The first byte of a term for a run of symbols.
pub const SYMBOL_TERM: u8 = 1;
/// The first byte of a term for a non-ASCII character.
pub const CHARACTER_TERM: u8 = 2;
/// The first byte of a term for how a chunk opens.
pub const OPENING_TERM: u8 = 3;
/// The most symbols in one term.
pub const SYMBOL_RUN: usize = 3;

/// The term of the chunks that open with `token`: a phrase can cross into no other chunk.
pub fn opening_term(token: &[u8]) -> Vec<u8> {
    let mut term = vec![OPENING_TERM];
    words::fold_into(token, &mut term);
    term.truncate(5);
    term
}

/// Numbers the 31 symbols from 1, and gives all else 0.
const SYMBOL_CODES: [u8; 256] = {
    let (mut table, mut byte, mut code) = ([0; 256], 0, 0);
    while byte < 128 {
        if words::is_symbol(byte as u8) {
            code += 1;
            table[byte] = code;
        }
        byte += 1;
    }
    table
};

/// Tokens are looked up this many at a time, after their slots have had time to load.
const BATCH: usize = 128;

/// Each chunk's distinct terms, in the order in which they came.
#[derive(Default)]
pub(super) struct Log {
    /// Past `length`, these two are room to write in.
    pub terms: Vec<u32>,
    pub roles: Vec<Roles>,
    /// Where each chunk's entries end.
    pub chunk_ends: Vec<u32>,
    length: u32,
    chunk_start: u32,
}

/// The log, with room for some more entries.
struct Room<'a> {
    terms: &'a mut [u32],
    roles: &'a mut [Roles],
    length: u32,
    chunk_start: u32,
}

impl Log {
    #[inline]
    fn with_room(&mut self, entries: usize, write: impl FnOnce(&mut Room<'_>)) {
        let needed = self.length as usize + entries;
        if self.terms.len() < needed {
            self.terms.resize(needed + 4096, 0);
            self.roles.resize(needed + 4096, Roles::NONE);
        }
        let Log { terms, roles, length, chunk_start, .. } = self;
        let mut room = Room { terms, roles, length: *length, chunk_start: *chunk_start };
        write(&mut room);
        *length = room.length;
    }
}

impl Room<'_> {
    /// Notes that the current chunk has a term. It has no branch: no processor can foresee which
    /// terms are new.
    #[inline]
    fn note(&mut self, entry: &mut Entry, roles: Roles) {
        let is_new = entry.logged <= self.chunk_start;
        self.terms[self.length as usize] = entry.id;
        self.length += u32::from(is_new);
        entry.logged = std::hint::select_unpredictable(is_new, self.length, entry.logged);
        self.roles[entry.logged as usize - 1].0 |= roles.0;
    }
}

/// Tells the role of each of a series of ascending offsets.
pub(super) struct Places<'a> {
    regions: &'a [Region],
    /// The roles of a word, up to `until`.
    current: Roles,
    until: usize,
}

impl<'a> Places<'a> {
    pub fn new(regions: &'a [Region]) -> Places<'a> {
        Places { regions, current: Roles::CODE | Roles::REFERENCE, until: 0 }
    }

    /// For bytes that only `grep` reads.
    pub fn nowhere() -> Places<'a> {
        Places { regions: &[], current: Roles::NONE, until: usize::MAX }
    }

    #[inline]
    fn at(&mut self, offset: usize) -> Roles {
        if offset >= self.until {
            self.advance(offset);
        }
        self.current
    }

    fn advance(&mut self, offset: usize) {
        while self.regions.first().is_some_and(|region| region.span.range().end <= offset) {
            self.regions = &self.regions[1..];
        }
        (self.current, self.until) = match self.regions.first() {
            Some(region) if region.span.range().start <= offset => {
                (Roles::of_region(region.kind), region.span.range().end)
            }
            next => (
                Roles::CODE | Roles::REFERENCE,
                next.map_or(usize::MAX, |next| next.span.range().start),
            ),
        };
    }
}

/// A word or number whose slot is being loaded.
#[derive(Clone, Copy, Default)]
struct Waiting {
    key: Key,
    home: usize,
    start: u32,
    end: u32,
    roles: u8,
}

impl Waiting {
    #[inline(always)]
    fn start(slots: &Slots<'_>, chunk: &[u8], word: Range<usize>, roles: Roles) -> Waiting {
        let key = slots.key(&chunk[word.start..], word.end - word.start);
        let home = slots.home(key);
        slots.prefetch(home);
        Waiting { key, home, start: word.start as u32, end: word.end as u32, roles: roles.0 }
    }
}

pub(super) struct TermCollector {
    words: TermTable,
    /// By the codes of a run's symbols, five bits each.
    symbols: Box<[Entry; 1 << (5 * SYMBOL_RUN)]>,
    spellings: Spellings,
    log: Log,
}

impl TermCollector {
    pub fn new() -> io::Result<TermCollector> {
        Ok(TermCollector {
            words: TermTable::new()?,
            symbols: Box::new([Entry::default(); 1 << (5 * SYMBOL_RUN)]),
            spellings: Spellings::default(),
            log: Log::default(),
        })
    }

    /// The most memory that it takes, now or while it is written out.
    pub fn memory(&self) -> usize {
        // Sorting and encoding take the table's place, and may take more.
        let (terms, postings) = (self.spellings.count(), self.log.terms.len());
        let working = self.words.memory().max(24 * terms).max(12 * terms + 2 * postings);
        working + self.spellings.memory() + 5 * self.log.terms.len()
    }

    /// Adds the tokens of a chunk that starts at `offset` in its text.
    pub fn add_tokens(
        &mut self,
        chunk: &[u8],
        offset: usize,
        language: Language,
        places: &mut Places<'_>,
    ) -> io::Result<()> {
        let TermCollector { words: table, symbols, spellings, log } = self;
        let (has_number_suffixes, joins_names) =
            (language.has_number_suffixes(), language.joins_names());
        let always = Roles::of_language(language);
        let (mut tokens, mut number_end) = (words::tokens(chunk), usize::MAX);
        let mut waiting = [Waiting::default(); BATCH + 1];
        let mut is_full = true;
        while is_full {
            let mut slots = table.reserve(BATCH + 1)?;
            log.with_room(BATCH + 1, |log| {
                let (mut seen, mut count) = (0, 0);
                while seen < BATCH
                    && let Some(token) = tokens.next()
                {
                    seen += 1;
                    let mut roles = places.at(offset + token.start);
                    if token.kind == TokenKind::Symbol {
                        log.note(
                            symbols_entry(&chunk[token.start..], symbols, spellings),
                            roles.without(Roles::REFERENCE),
                        );
                        continue;
                    }
                    // As `Language::is_reference` has it. Keywords wait for the slot, which knows.
                    if token.kind == TokenKind::Number {
                        (number_end, roles) = (token.end, roles.without(Roles::REFERENCE));
                    } else if token.start == number_end && has_number_suffixes {
                        roles = roles.without(Roles::REFERENCE);
                    }
                    waiting[count] = Waiting::start(&slots, chunk, token.range(), roles | always);
                    count += 1;
                    if joins_names
                        && roles.intersects(Roles::REFERENCE)
                        && let Some(name) = language.joined_name(chunk, token.range())
                        && offset + name.end <= places.until
                    {
                        waiting[count] =
                            Waiting::start(&slots, chunk, name, Roles::REFERENCE | always);
                        (count, seen) = (count + 1, seen + 1);
                    }
                }
                is_full = seen >= BATCH;
                for &Waiting { key, home, start, end, roles } in &waiting[..count] {
                    let word = || &chunk[start as usize..end as usize];
                    let slot = slots.find(key, home, || spellings.add(word()));
                    if slot.language != language.code().wrapping_add(1) {
                        slot.language = language.code().wrapping_add(1);
                        slot.roles =
                            if language.is_name(word()) { u8::MAX } else { !Roles::REFERENCE.0 };
                    }
                    log.note(&mut slot.entry, Roles(roles & slot.roles));
                }
            });
        }
        self.add_characters(chunk)
    }

    pub fn add(&mut self, term: &[u8], roles: Roles) -> io::Result<()> {
        let mut slots = self.words.reserve(1)?;
        let key = slots.key(term, term.len());
        if !term.is_empty() {
            let slot = slots.find(key, slots.home(key), || self.spellings.add(term));
            self.log.with_room(1, |log| log.note(&mut slot.entry, roles));
        }
        Ok(())
    }

    pub fn end_chunk(&mut self) {
        self.log.chunk_start = self.log.length;
        self.log.chunk_ends.push(self.log.length);
    }

    pub fn finish(self) -> (Spellings, Log) {
        (self.spellings, self.log)
    }

    fn add_characters(&mut self, mut text: &[u8]) -> io::Result<()> {
        while let Some(start) = text.find_non_ascii_byte() {
            let (character, length) = bstr::decode_utf8(&text[start..]);
            if character.is_some() {
                let mut term = [CHARACTER_TERM; 5];
                term[1..=length].copy_from_slice(&text[start..start + length]);
                self.add(&term[..=length], Roles::NONE)?;
            }
            text = &text[start + length..];
        }
        Ok(())
    }
}

/// The entry for the symbols that `text` starts with.
#[inline]
fn symbols_entry<'a>(
    text: &[u8],
    symbols: &'a mut [Entry; 1 << (5 * SYMBOL_RUN)],
    spellings: &mut Spellings,
) -> &'a mut Entry {
    let bytes =
        text.first_chunk().copied().unwrap_or_else(|| [text[0], *text.get(1).unwrap_or(&0), 0]);
    let [first, second, third] = bytes.map(|byte| usize::from(SYMBOL_CODES[usize::from(byte)]));
    let third = std::hint::select_unpredictable(second == 0, 0, third);
    let entry = &mut symbols[(third << 10 | second << 5 | first) % (1 << (5 * SYMBOL_RUN))];
    if entry.logged == 0 {
        let length = 1 + usize::from(second != 0) + usize::from(third != 0);
        *entry = spellings.add(&[&[SYMBOL_TERM], &text[..length]].concat());
    }
    entry
}
