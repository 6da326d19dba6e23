//! A term's postings: the chunks that hold it, with the roles that it has in each.
//!
//! The first posting is in the term's entry in the vocabulary. Each later one is a varint of
//! `distance << 1 | changed`, where `distance` is from the previous chunk. If `changed` is set, a
//! byte of [`Roles`] follows; if not, the roles are the previous posting's.

use std::ops::{BitOr, Range};

use srcdex_syntax::{Kind, Language, RegionKind};

use super::fuzzy_filter::padded_start;
use super::{Segment, section};
use crate::error::Result;
use crate::varint;

/// The ways in which a term occurs in a chunk. A term with none is there for `grep` alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Roles(pub(super) u8);

impl Roles {
    /// No role.
    pub const NONE: Roles = Roles(0);
    /// A token outside comments and strings.
    pub const CODE: Roles = Roles(1);
    /// A token in a comment.
    pub const COMMENT: Roles = Roles(2);
    /// A token in a string.
    pub const STRING: Roles = Roles(4);
    /// A token anywhere.
    pub const TOKEN: Roles = Roles(7);
    /// A name in code.
    pub const REFERENCE: Roles = Roles(8);
    /// A defined name.
    pub const DEFINITION: Roles = Roles(16);
    /// A defined name of a prominent kind.
    pub const PROMINENT: Roles = Roles(32);
    /// A defined or declared name that is visible outside one function.
    pub const SHARED: Roles = Roles(64);
    /// A token or name of a language that ignores case.
    pub const ANY_CASE: Roles = Roles(128);

    /// What every term of `language` has.
    pub(super) fn of_language(language: Language) -> Roles {
        if language.ignores_case() { Roles::ANY_CASE } else { Roles::NONE }
    }

    /// The roles of a name that is defined or declared as a `kind`.
    pub(super) fn of_definition(kind: Kind) -> Roles {
        match (kind.is_prominent(), kind.is_local()) {
            _ if kind.is_declaration() => Roles::SHARED,
            (true, _) => Roles::DEFINITION | Roles::SHARED | Roles::PROMINENT,
            (_, false) => Roles::DEFINITION | Roles::SHARED,
            (_, true) => Roles::DEFINITION,
        }
    }

    /// The role of the tokens in a region.
    pub fn of_region(kind: RegionKind) -> Roles {
        match kind {
            RegionKind::Comment => Roles::COMMENT,
            RegionKind::String | RegionKind::Include => Roles::STRING,
            RegionKind::Keyword | RegionKind::Markup => Roles::CODE,
        }
    }

    /// These roles without those of `other`.
    pub fn without(self, other: Roles) -> Roles {
        Roles(self.0 & !other.0)
    }

    /// Whether the two have a role in common.
    #[inline]
    pub fn intersects(self, other: Roles) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Roles {
    type Output = Roles;

    #[inline]
    fn bitor(self, other: Roles) -> Roles {
        Roles(self.0 | other.0)
    }
}

/// A chunk that holds a term.
#[derive(Clone, Copy, Debug)]
pub(super) struct Posting {
    pub chunk: u32,
    pub roles: Roles,
}

impl Posting {
    /// The base from which a block's first posting is encoded.
    pub const ORIGIN: Posting = Posting { chunk: 0, roles: Roles::NONE };

    /// Emits this as the posting that follows `previous` in a list.
    #[inline]
    pub fn encode(self, previous: Posting, mut emit: impl FnMut(u8)) {
        let changed = self.roles != previous.roles;
        varint::encode((self.chunk - previous.chunk) << 1 | u32::from(changed), &mut emit);
        if changed {
            emit(self.roles.0);
        }
    }

    /// Appends this as a term's first posting, with the size of the list's tail. `previous` is the
    /// preceding term's first posting, which is often in the same chunk.
    pub fn push_first(self, previous: Posting, tail_bytes: u32, out: &mut Vec<u8>) {
        let delta = self.chunk.wrapping_sub(previous.chunk) as i32;
        let changed = self.roles != previous.roles;
        let zigzag = (delta << 1 ^ delta >> 31) as u32;
        varint::push(out, zigzag << 2 | u32::from(changed) << 1 | u32::from(tail_bytes > 0));
        out.extend(changed.then_some(self.roles.0));
        if tail_bytes > 0 {
            varint::push(out, tail_bytes);
        }
    }

    /// Reads what [`Posting::push_first`] wrote after this.
    #[inline(always)]
    pub fn take_first(self, input: &mut &[u8]) -> Option<(Posting, usize)> {
        let bytes = u128::from_le_bytes(padded_start(input));
        let (value, size) = varint::first_of(bytes as u64);
        let delta = (value >> 3) ^ (value >> 2 & 1).wrapping_neg();
        // Branchless, since a scan of the vocabulary would mispredict both flags.
        let changed = (value >> 1 & 1) as usize;
        let more = (value & 1) as usize;
        let after = (bytes >> (8 * size)) as u64;
        let roles = std::hint::select_unpredictable(changed == 1, Roles(after as u8), self.roles);
        let (tail_bytes, tail_size) = varint::first_of(after >> (8 * changed));
        *input = input.get(size + changed + more * tail_size..)?;
        Some((Posting { chunk: self.chunk.wrapping_add(delta), roles }, more * tail_bytes as usize))
    }
}

/// A term's first posting, and the byte range of the later ones.
#[derive(Clone, Debug)]
pub struct Postings {
    pub(super) first: Posting,
    pub(super) tail: Range<usize>,
}

impl Postings {
    /// Their size on disk, which is about their number.
    pub fn bytes(&self) -> usize {
        1 + self.tail.len()
    }
}

impl Segment {
    /// Calls `visit` with each chunk of each of `lists`, which are in the vocabulary's order.
    #[inline]
    pub fn read_postings(
        &self,
        mut lists: &[Postings],
        mut visit: impl FnMut(usize, Roles),
    ) -> Result<()> {
        /// Lists that end within this many bytes of a list's start are read with it.
        const BATCH_BYTES: usize = 8192;
        let mut buffer = Vec::new();
        while let [Postings { tail: first_tail, .. }, others @ ..] = lists {
            let is_near = |list: &&Postings| {
                first_tail.end <= list.tail.start && list.tail.end <= first_tail.start + BATCH_BYTES
            };
            let (batch, later) = lists.split_at(1 + others.iter().take_while(is_near).count());
            lists = later;
            let stored = batch.iter().filter(|list| !list.tail.is_empty());
            let bytes = match stored.map(|list| list.tail.end).max() {
                Some(end) => {
                    self.file.read(section::POSTINGS, first_tail.start..end, &mut buffer)?
                }
                None => &[],
            };
            for Postings { first, tail } in batch {
                let range = tail.start - first_tail.start..tail.end - first_tail.start;
                let input = bytes.get(range).unwrap_or_default();
                decode(*first, input, self.chunk_count(), &mut visit)
                    .ok_or_else(|| self.file.damaged("a posting is malformed"))?;
            }
        }
        Ok(())
    }
}

#[inline]
fn decode(
    first: Posting,
    mut input: &[u8],
    chunk_count: usize,
    mut visit: impl FnMut(usize, Roles),
) -> Option<()> {
    let mut chunk = first.chunk as usize;
    let mut roles = first.roles;
    loop {
        visit((chunk < chunk_count).then_some(chunk)?, roles);
        if input.is_empty() {
            return Some(());
        }
        let value = varint::take(&mut input)?;
        // Branchless, since a branch here would often be mispredicted.
        let changed = value & 1 != 0;
        let next_roles = Roles(*input.first().unwrap_or(&0));
        roles = std::hint::select_unpredictable(changed, next_roles, roles);
        input = input.get(usize::from(changed)..)?;
        chunk += (value >> 1) as usize;
    }
}
