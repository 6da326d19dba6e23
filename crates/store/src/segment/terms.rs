//! Collecting the terms of chunks while a segment is built.
//!
//! There are three kinds of term:
//!
//! - a word, number or defined name, as it is written;
//! - [`SYMBOL_TERM`], then up to three neighbouring symbols, for each symbol that starts them;
//! - [`CHARACTER_TERM`], then a character, for each one that is not ASCII.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use srcdex_syntax::words::{self, TokenKind};
use srcdex_syntax::{Language, Region};

use super::postings::Roles;

/// The first byte of a term for a run of symbols.
pub const SYMBOL_TERM: u8 = 1;
/// The first byte of a term for a non-ASCII character.
pub const CHARACTER_TERM: u8 = 2;
/// The most symbols in one term.
pub const SYMBOL_RUN: usize = 3;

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

#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    start: u32,
    length: u32,
    id: u32,
    /// One past the term's latest entry in the log; 0 before its first.
    logged: u32,
}

/// Each chunk's distinct terms, in the order in which they came.
#[derive(Default)]
pub(super) struct Log {
    pub terms: Vec<u32>,
    pub roles: Vec<Roles>,
    /// Where each chunk's entries end.
    pub chunk_ends: Vec<u32>,
    chunk_start: u32,
}

impl Log {
    /// The roles of the slot's term in the current chunk.
    #[inline]
    fn roles_of(&mut self, slot: &mut Slot) -> &mut Roles {
        if slot.logged <= self.chunk_start {
            self.terms.push(slot.id);
            self.roles.push(Roles::NONE);
            slot.logged = self.terms.len() as u32;
        }
        &mut self.roles[slot.logged as usize - 1]
    }
}

/// Every distinct term, by id.
#[derive(Default)]
pub(super) struct Spellings {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl Spellings {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, id: u32) -> &[u8] {
        let start = id.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.bytes[start as usize..self.ends[id as usize] as usize]
    }

    fn add(&mut self, term: &[u8], hash: u32) -> Slot {
        let (start, id) = (self.bytes.len() as u32, self.ends.len() as u32);
        self.bytes.extend_from_slice(term);
        self.ends.push(self.bytes.len() as u32);
        Slot { hash, start, length: term.len() as u32, id, logged: 0 }
    }
}

/// Tells the role of each of a series of ascending offsets.
pub(super) struct Places<'a> {
    regions: &'a [Region],
    /// The role and whether words are references, up to `until`.
    current: (Roles, bool),
    until: usize,
}

impl<'a> Places<'a> {
    pub fn new(regions: &'a [Region]) -> Places<'a> {
        Places { regions, current: (Roles::CODE, true), until: 0 }
    }

    /// For bytes that only `grep` reads.
    pub fn nowhere() -> Places<'a> {
        Places { regions: &[], current: (Roles::NONE, false), until: usize::MAX }
    }

    #[inline]
    fn at(&mut self, offset: usize) -> (Roles, bool) {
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
                ((Roles::of_region(region.kind), false), region.span.range().end)
            }
            next => ((Roles::CODE, true), next.map_or(usize::MAX, |next| next.span.range().start)),
        };
    }
}

pub(super) struct TermCollector {
    hasher: foldhash::fast::RandomState,
    words: HashTable<Slot>,
    /// By the codes of a run's symbols, five bits each.
    symbols: Vec<Slot>,
    spellings: Spellings,
    log: Log,
}

impl TermCollector {
    pub fn new() -> TermCollector {
        TermCollector {
            hasher: Default::default(),
            words: HashTable::new(),
            symbols: vec![Slot::default(); 1 << (5 * SYMBOL_RUN)],
            spellings: Spellings::default(),
            log: Log::default(),
        }
    }

    /// The most memory that it takes, now or while it is written out.
    pub fn memory(&self) -> usize {
        // Sorting and encoding take the table's place, and may take more.
        let working = self
            .words
            .allocation_size()
            .max(24 * self.spellings.count() + 2 * self.log.terms.len());
        working + self.spellings.bytes.len() + 4 * self.spellings.count() + 5 * self.log.terms.len()
    }

    /// Adds the tokens of a chunk that starts at `offset` in its text.
    pub fn add_tokens(
        &mut self,
        chunk: &[u8],
        offset: usize,
        language: Language,
        places: &mut Places<'_>,
    ) {
        for token in words::tokens(chunk) {
            let (place, has_references) = places.at(offset + token.start);
            if token.kind == TokenKind::Symbol {
                self.add_symbols(&chunk[token.start..], place);
                continue;
            }
            let roles = self.roles_of(&chunk[token.range()]);
            *roles = *roles | place;
            if has_references
                && token.kind == TokenKind::Word
                && !roles.intersects(Roles::REFERENCE)
                && language.is_reference(chunk, token.range())
            {
                *roles = *roles | Roles::REFERENCE;
            }
        }
        if !chunk.is_ascii() {
            for c in chunk
                .utf8_chunks()
                .flat_map(|piece| piece.valid().chars())
                .filter(|c| !c.is_ascii())
            {
                let mut term = [CHARACTER_TERM; 5];
                let length = 1 + c.encode_utf8(&mut term[1..]).len();
                self.roles_of(&term[..length]);
            }
        }
    }

    pub fn add(&mut self, term: &[u8], added: Roles) {
        let roles = self.roles_of(term);
        *roles = *roles | added;
    }

    pub fn end_chunk(&mut self) {
        self.log.chunk_start = self.log.terms.len() as u32;
        self.log.chunk_ends.push(self.log.chunk_start);
    }

    pub fn finish(self) -> (Spellings, Log) {
        (self.spellings, self.log)
    }

    #[inline]
    fn add_symbols(&mut self, rest: &[u8], place: Roles) {
        let code = |at: usize| {
            usize::from(rest.get(at).map_or(0, |&byte| SYMBOL_CODES[usize::from(byte)]))
        };
        let (second, third) = (code(1), if code(1) == 0 { 0 } else { code(2) });
        let slot = &mut self.symbols[third << 10 | second << 5 | code(0)];
        if slot.length == 0 {
            let length = 1 + usize::from(second != 0) + usize::from(third != 0);
            *slot = self.spellings.add(&[&[SYMBOL_TERM], &rest[..length]].concat(), 0);
        }
        let roles = self.log.roles_of(slot);
        *roles = *roles | place;
    }

    #[inline]
    fn roles_of(&mut self, term: &[u8]) -> &mut Roles {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(term);
        let hash = hasher.finish() as u32;
        // The table takes its position from the low bits and its tag from the high ones.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let bytes = &self.spellings.bytes;
        let same = |slot: &Slot| {
            slot.hash == hash && bytes[slot.start as usize..][..slot.length as usize] == *term
        };
        let slot = match self.words.entry(widen(hash), same, |slot| widen(slot.hash)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(self.spellings.add(term, hash)).into_mut(),
        };
        self.log.roles_of(slot)
    }
}
