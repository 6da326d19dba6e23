//! The log of a segment's terms: each chunk's distinct ones, in the order in which they came.

use super::postings::Roles;
use super::term_table::Entry;

#[derive(Default)]
pub(super) struct TermLog {
    /// In these two, everything past `length` is spare capacity.
    pub terms: Vec<u32>,
    pub roles: Vec<Roles>,
    /// Where each chunk's entries end.
    pub chunk_ends: Vec<u32>,
    length: u32,
    chunk_start: u32,
}

/// Appends to the log, within capacity that was reserved.
pub(super) struct Appender<'a> {
    terms: &'a mut [u32],
    roles: &'a mut [Roles],
    length: u32,
    chunk_start: u32,
}

impl TermLog {
    pub fn end_chunk(&mut self) {
        self.chunk_start = self.length;
        self.chunk_ends.push(self.length);
    }

    #[inline]
    pub fn append(&mut self, entries: usize, write: impl FnOnce(&mut Appender<'_>)) {
        let needed = self.length as usize + entries;
        if self.terms.len() < needed {
            self.terms.resize(needed + 4096, 0);
            self.roles.resize(needed + 4096, Roles::NONE);
        }
        let TermLog { terms, roles, length, chunk_start, .. } = self;
        let mut appender = Appender { terms, roles, length: *length, chunk_start: *chunk_start };
        write(&mut appender);
        *length = appender.length;
    }
}

impl Appender<'_> {
    /// Records that the current chunk has a term. It is branchless, since new terms are
    /// unpredictable.
    #[inline]
    pub fn record(&mut self, entry: &mut Entry, roles: Roles) {
        let is_new = entry.logged <= self.chunk_start;
        self.terms[self.length as usize] = entry.id;
        self.length += u32::from(is_new);
        entry.logged = std::hint::select_unpredictable(is_new, self.length, entry.logged);
        self.roles[entry.logged as usize - 1].0 |= roles.0;
    }
}
