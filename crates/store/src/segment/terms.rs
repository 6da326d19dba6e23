//! Collecting the terms of chunks while a segment is built.
//!
//! There are four kinds of term:
//!
//! - a word, a number, a name of joined words or a defined name, as it is written. From version 3 on,
//!   [`words::inner_words`] count too;
//! - [`SYMBOL_TERM`], then up to three neighbouring symbols, for each symbol that starts them;
//! - [`CHARACTER_TERM`], then a character, for each one that is not ASCII;
//! - [`OPENING_TERM`], then the start of the chunk's first token, unless the chunk is its text's first.

use std::io;
use std::ops::Range;

use bstr::ByteSlice;
use srcdex_syntax::words::{self, TokenBatch};
use srcdex_syntax::{Language, Region};

use super::postings::Roles;
use super::term_log::TermLog;
use super::term_table::{Entry, Key, Slots, TableMemory, TermArena, TermTable};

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
    let mut table = [0; 256];
    let mut byte = 0;
    let mut code = 0;
    while byte < 128 {
        if words::is_symbol(byte as u8) {
            code += 1;
            table[byte] = code;
        }
        byte += 1;
    }
    table
};

/// Words are looked up in batches, so that prefetching their slots has time to finish.
const BATCH: usize = 128;
const SYMBOL_RUNS: usize = 1 << (5 * SYMBOL_RUN);

/// Finds the roles of the words in a text, from left to right.
pub(super) struct RoleCursor<'a> {
    regions: &'a [Region],
    /// The roles outside them.
    outside: Roles,
}

impl<'a> RoleCursor<'a> {
    pub fn new(regions: &'a [Region]) -> RoleCursor<'a> {
        RoleCursor { regions, outside: Roles::CODE | Roles::REFERENCE }
    }

    /// For bytes that only `grep` reads.
    pub fn without_roles() -> RoleCursor<'a> {
        RoleCursor { regions: &[], outside: Roles::NONE }
    }

    /// Replaces `roles` with those at each of `offsets`.
    fn fill(&mut self, offsets: Range<usize>, roles: &mut Vec<u8>) {
        roles.clear();
        roles.resize(offsets.len(), self.outside.0);
        while let Some(Region { span, kind }) = self.regions.first() {
            let within =
                |offset: u32| (offset as usize).clamp(offsets.start, offsets.end) - offsets.start;
            roles[within(span.start)..within(span.end.max(span.start))]
                .fill(Roles::of_region(*kind).0);
            if span.end as usize > offsets.end {
                break;
            }
            self.regions = &self.regions[1..];
        }
    }
}

/// A word or number whose slot is being prefetched.
#[derive(Clone, Copy, Default)]
struct PendingWord {
    key: Key,
    home: usize,
    start: u32,
    end: u32,
    roles: u8,
}

impl PendingWord {
    #[inline(always)]
    fn start(slots: &Slots<'_>, chunk: &[u8], word: Range<usize>, roles: Roles) -> PendingWord {
        let key = slots.key(&chunk[word.start..], word.end - word.start);
        let home = slots.home(key);
        slots.prefetch(home);
        PendingWord { key, home, start: word.start as u32, end: word.end as u32, roles: roles.0 }
    }
}

pub(super) struct TermCollector {
    words: TermTable,
    /// Indexed by the codes of a run's symbols, five bits each.
    symbols: Box<[Entry; SYMBOL_RUNS]>,
    arena: TermArena,
    log: TermLog,
    /// This and the following fields are scratch space.
    batch: TokenBatch,
    pending: Box<[PendingWord; 2 * BATCH]>,
    roles: Vec<u8>,
    /// The roles of each run of symbols in the batch, with the top bit set if it is there.
    run_roles: Box<[u8; SYMBOL_RUNS]>,
    /// The distinct runs in the batch.
    runs: Vec<SymbolRun>,
}

#[derive(Clone, Copy, Default)]
struct SymbolRun {
    code: u32,
    first_offset: u32,
}

impl TermCollector {
    pub fn new(used_memory: Option<TableMemory>) -> io::Result<TermCollector> {
        Ok(TermCollector {
            words: TermTable::new(used_memory)?,
            symbols: Box::new([Entry::default(); SYMBOL_RUNS]),
            batch: TokenBatch::default(),
            pending: Box::new([PendingWord::default(); _]),
            roles: Vec::new(),
            run_roles: Box::new([0; SYMBOL_RUNS]),
            runs: Vec::new(),
            arena: TermArena::default(),
            log: TermLog::default(),
        })
    }

    /// The most memory that it takes, now or while it is written out.
    pub fn memory(&self) -> usize {
        // Sorting and encoding use the table's memory, and what the builder frees before them.
        self.words.memory() + self.arena.memory() + 5 * self.log.terms.len()
    }

    /// Adds the tokens of a chunk that starts at `offset` in its text.
    pub fn add_tokens(
        &mut self,
        chunk: &[u8],
        offset: usize,
        language: Language,
        cursor: &mut RoleCursor<'_>,
    ) -> io::Result<()> {
        cursor.fill(offset..offset + chunk.len(), &mut self.roles);
        let mut from = 0;
        while from < chunk.len() {
            from = self.batch.fill(chunk, from);
            self.add_words(chunk, language)?;
            self.add_symbols(chunk);
        }
        for word in words::inner_words(chunk) {
            let roles = Roles(self.roles[word.start] & Roles::TOKEN.0);
            self.add(&chunk[word], roles | Roles::of_language(language))?;
        }
        self.add_characters(chunk)
    }

    /// Adds the terms for how a chunk opens.
    pub fn add_opening(&mut self, chunk: &[u8]) -> io::Result<()> {
        let Some(first) = words::searchable_tokens(chunk).next() else { return Ok(()) };
        self.add(&opening_term(&chunk[first.range()]), Roles::NONE)?;
        let mut inner = words::inner_words(&chunk[..first.end]).into_iter();
        inner.try_for_each(|word| self.add(&opening_term(&chunk[word]), Roles::NONE))
    }

    #[inline(never)]
    fn add_words(&mut self, chunk: &[u8], language: Language) -> io::Result<()> {
        let TermCollector { words: table, arena, log, batch, roles, pending, .. } = self;
        let has_suffixes = language.has_number_suffixes();
        let always = Roles::of_language(language);
        let mut is_joiner = [false; 256];
        language.joiners().iter().for_each(|&byte| is_joiner[usize::from(byte)] = true);
        let (starts, ends) = batch.words();
        let roles_at = &roles[..chunk.len()];
        let is_digit = |at: usize| chunk[at].wrapping_sub(b'0') < 10;
        for (starts, ends) in starts.chunks(BATCH).zip(ends.chunks(BATCH)) {
            let mut slots = table.reserve(2 * BATCH)?;
            let mut count = 0;
            for (&start, &end) in starts.iter().zip(ends) {
                let start = start as usize;
                let end = end as usize;
                // This mirrors `Language::is_reference`. Keywords are handled below, where the slot
                // caches the answer.
                let is_number =
                    is_digit(start) | (is_digit(start.saturating_sub(1)) & has_suffixes);
                let roles = Roles(roles_at[start] & !(u8::from(is_number) * Roles::REFERENCE.0));
                pending[count] = PendingWord::start(&slots, chunk, start..end, roles | always);
                count += 1;
                let may_join = chunk.get(end).is_some_and(|&next| is_joiner[usize::from(next)]);
                if may_join & roles.intersects(Roles::REFERENCE)
                    && let Some(name) = language.joined_name(chunk, start..end)
                    && roles_at[name.clone()].iter().all(|&other| other == roles.0)
                {
                    pending[count] =
                        PendingWord::start(&slots, chunk, name, Roles::REFERENCE | always);
                    count += 1;
                }
            }
            log.append(count + 1, |log| {
                for &PendingWord { key, home, start, end, roles } in &pending[..count] {
                    let word = || &chunk[start as usize..end as usize];
                    let slot = slots.find(key, home, || arena.add(word()));
                    if slot.language != language.code().wrapping_add(1) {
                        slot.language = language.code().wrapping_add(1);
                        slot.roles =
                            if language.is_name(word()) { u8::MAX } else { !Roles::REFERENCE.0 };
                    }
                    log.record(&mut slot.entry, Roles(roles & slot.roles));
                }
            });
        }
        Ok(())
    }

    #[inline(never)]
    fn add_symbols(&mut self, chunk: &[u8]) {
        let TermCollector { symbols, arena, log, batch, roles, run_roles, runs, .. } = self;
        runs.resize(runs.len().max(batch.symbols().len() + 1), SymbolRun::default());
        let mut count = 0;
        for &at in batch.symbols() {
            let code = run_code(&chunk[at as usize..]);
            runs[count] = SymbolRun { code: code as u32, first_offset: at };
            count += usize::from(run_roles[code] == 0);
            run_roles[code] |= roles[at as usize] | 0x80;
        }
        log.append(count + 1, |log| {
            for &SymbolRun { code, first_offset } in &runs[..count] {
                let entry = &mut symbols[code as usize];
                if entry.logged == 0 {
                    let run = &chunk[first_offset as usize..][..=code.ilog2() as usize / 5];
                    *entry = arena.add(&[&[SYMBOL_TERM], run].concat());
                }
                let roles = std::mem::take(&mut run_roles[code as usize]);
                log.record(entry, Roles(roles & Roles::TOKEN.0));
            }
        });
    }

    pub fn add(&mut self, term: &[u8], roles: Roles) -> io::Result<()> {
        let mut slots = self.words.reserve(1)?;
        let key = slots.key(term, term.len());
        if !term.is_empty() {
            let slot = slots.find(key, slots.home(key), || self.arena.add(term));
            self.log.append(1, |log| log.record(&mut slot.entry, roles));
        }
        Ok(())
    }

    pub fn end_chunk(&mut self) {
        self.log.end_chunk();
    }

    pub fn finish(self) -> io::Result<(TermArena, TermLog, TableMemory)> {
        let memory = self.words.into_memory(self.arena.count())?;
        Ok((self.arena, self.log, memory))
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

/// The codes of the symbols that `text` starts with, the first lowest.
#[inline]
fn run_code(text: &[u8]) -> usize {
    let bytes =
        text.first_chunk().copied().unwrap_or_else(|| [text[0], *text.get(1).unwrap_or(&0), 0]);
    let [first, second, third] = bytes.map(|byte| usize::from(SYMBOL_CODES[usize::from(byte)]));
    let third = std::hint::select_unpredictable(second == 0, 0, third);
    (third << 10 | second << 5 | first) % SYMBOL_RUNS
}
