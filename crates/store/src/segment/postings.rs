//! A term's postings: the chunks that hold it, with the roles that it has in each.
//!
//! Each posting is a varint of `distance << 1 | changed`, where `distance` is from the previous
//! chunk (at first, from 0). If `changed` is set, a byte of [`Roles`] follows; if not, the roles
//! are the previous posting's (at first, `CODE | REFERENCE`).

use std::ops::{BitOr, Range};

use srcdex_syntax::{Kind, RegionKind};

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
    /// Calls `visit` with each chunk and its roles, ascending.
    #[inline]
    pub fn read_postings(
        &self,
        postings: &Postings,
        mut visit: impl FnMut(usize, Roles),
    ) -> Result<()> {
        let mut input: &[u8] = self.file.records(section::POSTINGS, postings.0.clone())?;
        let (mut chunk, mut roles, count) = (0, Previous::START.roles, self.chunk_count());
        let malformed = || self.file.damaged("a posting is malformed");
        while !input.is_empty() {
            let value = varint::take(&mut input).ok_or_else(malformed)?;
            if value & 1 != 0 {
                roles = Roles(*input.split_off_first().ok_or_else(malformed)?);
            }
            chunk += (value >> 1) as usize;
            if chunk >= count {
                return Err(malformed());
            }
            visit(chunk, roles);
        }
        Ok(())
    }
}
