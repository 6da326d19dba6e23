//! A term's postings: the chunks that hold it, with the roles that it has in each.
//!
//! Each posting is a varint of `distance << 1 | changed`, where `distance` is from the previous
//! chunk (at first, from 0). If `changed` is set, a byte of [`Roles`] follows; if not, the roles
//! are the previous posting's (at first, `CODE | REFERENCE`).

use std::ops::{BitOr, Range};

use srcdex_syntax::{Kind, Language, RegionKind};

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
    /// A defined name that is visible outside one function.
    pub const SHARED: Roles = Roles(64);
    /// A token or name of a language that ignores case.
    pub const ANY_CASE: Roles = Roles(128);

    /// What every term of `language` has.
    pub(super) fn of_language(language: Language) -> Roles {
        if language.ignores_case() { Roles::ANY_CASE } else { Roles::NONE }
    }

    /// The roles of a name that is defined as a `kind`.
    pub(super) fn of_definition(kind: Kind) -> Roles {
        match (kind.is_prominent(), kind.is_local()) {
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
            RegionKind::Keyword => Roles::CODE,
        }
    }

    /// These roles, but for those of `other`.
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

/// The previous posting of a list.
#[derive(Clone, Copy)]
pub(super) struct Previous {
    chunk: u32,
    roles: Roles,
}

impl Previous {
    pub const START: Previous =
        Previous { chunk: 0, roles: Roles(Roles::CODE.0 | Roles::REFERENCE.0) };

    /// Emits the next posting.
    #[inline]
    pub fn encode(&mut self, chunk: u32, roles: Roles, mut emit: impl FnMut(u8)) {
        let changed = roles != self.roles;
        varint::encode((chunk - self.chunk) << 1 | u32::from(changed), &mut emit);
        if changed {
            emit(roles.0);
        }
        *self = Previous { chunk, roles };
    }
}

/// Where a term's postings are.
#[derive(Clone, Debug)]
pub struct Postings(pub(super) Range<usize>);

impl Postings {
    /// Their size on disk, which is about their number.
    pub fn bytes(&self) -> usize {
        self.0.len()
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
        const NEARBY: usize = 8192;
        let mut buffer = Vec::new();
        while let [Postings(first), others @ ..] = lists {
            let is_near =
                |list: &&Postings| first.end <= list.0.start && list.0.end <= first.start + NEARBY;
            let together;
            (together, lists) = lists.split_at(1 + others.iter().take_while(is_near).count());
            let end = together.iter().fold(0, |end, list| end.max(list.0.end));
            let bytes = self.file.read(section::POSTINGS, first.start..end, &mut buffer)?;
            for Postings(list) in together {
                let input = &bytes[list.start - first.start..list.end - first.start];
                decode(input, self.chunk_count(), &mut visit)
                    .ok_or_else(|| self.file.damaged("a posting is malformed"))?;
            }
        }
        Ok(())
    }
}

#[inline]
fn decode(mut input: &[u8], chunk_count: usize, mut visit: impl FnMut(usize, Roles)) -> Option<()> {
    let (mut chunk, mut roles) = (0, Previous::START.roles);
    while !input.is_empty() {
        let value = varint::take(&mut input)?;
        // Without a branch, which would often be foreseen wrongly.
        let changed = value & 1 != 0;
        roles =
            std::hint::select_unpredictable(changed, Roles(*input.first().unwrap_or(&0)), roles);
        input = input.get(usize::from(changed)..)?;
        chunk += (value >> 1) as usize;
        visit((chunk < chunk_count).then_some(chunk)?, roles);
    }
    Some(())
}
