//! A file of commits, which are known by their position in it.
//!
//! | Section | Holds |
//! |---|---|
//! | 0, 1 | a list of texts: zstd frames, each of 16 commits |
//! | 2 | each commit's id; all have one length |
//! | 3 | u32 positions, ascending by id |
//! | 4 | i64 for each commit: its committer's time |
//! | 5, 6 | a list with each commit's parents: a varint of position + 1, or 0 and the id of a commit in another file |
//! | 7, 8 | a list with each commit's changes: git's letter, a varint path, and for `R` and `C` the path before |
//! | 9, 10 | a list of paths, ascending |
//! | 11 | u32 positions of the commits that rename something |
//! | 12, 13 | a list of terms, ascending |
//! | 14, 15 | a list with each term's commits: varints, each the delta from the one before |
//! | 16 | optional: a filter of the terms, as `filter.rs` says |
//!
//! A list is its items back to back, and then a section with a u32 for the start of each and the
//! end of the last. A commit's text is its author, its committer, its message and a byte that is 1
//! if that is cut. A person is a name, an address, an i64 time and an i32 offset. Strings follow
//! their varint lengths.

use std::ops::Range;
use std::path::Path;

use srcdex_vcs::{ChangeKind, Commit, ObjectId, Signature};
use zerocopy::little_endian::{I64, U32};

use super::TermFilter;
use crate::container::{Container, partition_point};
use crate::error::{Error, Result};
use crate::format::COMMITS;
use crate::varint::{self, take_string};

pub(super) const BLOCK_COMMITS: usize = 16;

const TEXTS: usize = 0;
const IDS: usize = 2;
const BY_ID: usize = 3;
const TIMES: usize = 4;
const PARENTS: usize = 5;
const CHANGES: usize = 7;
const PATHS: usize = 9;
const RENAMERS: usize = 11;
const TERMS: usize = 12;
const POSTINGS: usize = 14;
const FILTER: usize = 16;

/// An open file of commits.
pub struct CommitsFile {
    pub(super) file: Container,
}

/// A change, with paths as positions in its file's list of them.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "as in `Change`")]
pub struct StoredChange {
    pub kind: ChangeKind,
    pub path: usize,
    pub from: Option<usize>,
}

impl StoredChange {
    /// The paths that it changes. A copy leaves its source as it was.
    pub fn touched_paths(self) -> impl Iterator<Item = usize> {
        [self.path].into_iter().chain(self.from.filter(|_| self.kind == ChangeKind::Renamed))
    }
}

pub(super) enum Parent {
    Here(usize),
    Elsewhere(ObjectId),
}

/// A cache of the last decompressed block of texts. Use it with one [`Graph`](super::Graph) only.
#[derive(Default)]
pub struct TextBlock {
    /// The position in the graph of the first commit.
    first: Option<usize>,
    bytes: Vec<u8>,
}

impl CommitsFile {
    pub(super) fn open(path: &Path) -> Result<CommitsFile> {
        Ok(CommitsFile { file: Container::open_required(path, COMMITS)?.close_descriptor() })
    }

    #[cold]
    fn malformed(&self) -> Error {
        self.file.damaged("a commit's record is malformed")
    }

    #[inline]
    fn item(&self, list: usize, index: usize) -> Result<&[u8]> {
        self.file.item(list + 1, list, index)
    }

    /// The items of a sorted list that start with `prefix`.
    fn starting_with(&self, list: usize, prefix: &[u8]) -> Result<Range<usize>> {
        let count = self.file.count::<U32>(list + 1).saturating_sub(1);
        let item = |index| self.item(list, index);
        let start = partition_point(0..count, |index| Ok(item(index)? < prefix))?;
        Ok(start..partition_point(start..count, |index| Ok(item(index)?.starts_with(prefix)))?)
    }

    pub(super) fn term_filter(&self) -> Result<Option<TermFilter>> {
        Ok(self.file.optional::<u8>(FILTER)?.map(|bytes| TermFilter(bytes.into())))
    }

    /// The number of commits.
    pub fn count(&self) -> usize {
        self.file.count::<I64>(TIMES)
    }

    fn id_bytes(&self) -> usize {
        self.file.count::<u8>(IDS) / self.count().max(1)
    }

    pub(super) fn id(&self, commit: usize) -> Result<ObjectId> {
        let length = self.id_bytes();
        let bytes = self.file.records(IDS, commit * length..(commit + 1) * length)?;
        ObjectId::from_bytes(bytes).ok_or_else(|| self.malformed())
    }

    pub(super) fn find(&self, id: ObjectId) -> Result<Option<usize>> {
        let at = |rank| Ok(self.file.record::<U32>(BY_ID, rank)?.get() as usize);
        let rank = partition_point(0..self.count(), |rank| Ok(self.id(at(rank)?)? < id))?;
        if rank < self.count() && self.id(at(rank)?)? == id { at(rank).map(Some) } else { Ok(None) }
    }

    #[inline]
    pub(super) fn time(&self, commit: usize) -> Result<i64> {
        Ok(self.file.record::<I64>(TIMES, commit)?.get())
    }

    #[inline]
    pub(super) fn parents(&self, commit: usize) -> Result<impl Iterator<Item = Result<Parent>>> {
        Ok(self.decode_each(self.item(PARENTS, commit)?, |input| match varint::take(input)? {
            0 => ObjectId::from_bytes(input.split_off(..self.id_bytes())?).map(Parent::Elsewhere),
            next => (next as usize <= self.count()).then_some(Parent::Here(next as usize - 1)),
        }))
    }

    /// Decodes one value after another from `input`, until it ends.
    #[inline]
    fn decode_each<T>(
        &self,
        mut input: &[u8],
        decode: impl Fn(&mut &[u8]) -> Option<T>,
    ) -> impl Iterator<Item = Result<T>> {
        std::iter::from_fn(move || {
            (!input.is_empty()).then(|| decode(&mut input).ok_or_else(|| self.malformed()))
        })
    }

    /// What a commit changed.
    #[inline]
    pub fn changes(&self, commit: usize) -> Result<impl Iterator<Item = Result<StoredChange>>> {
        Ok(self.decode_each(self.item(CHANGES, commit)?, |input| {
            let kind = ChangeKind::from_letter(*input.split_off_first()?)?;
            let path = varint::take(input)? as usize;
            let from = match kind {
                ChangeKind::Renamed | ChangeKind::Copied => Some(varint::take(input)? as usize),
                _ => None,
            };
            Some(StoredChange { kind, path, from })
        }))
    }

    /// The commits that rename something.
    pub fn renaming_commits(&self) -> Result<impl Iterator<Item = usize>> {
        Ok(self.file.all::<U32>(RENAMERS)?.iter().map(|commit| commit.get() as usize))
    }

    /// The path at a position.
    #[inline]
    pub fn path(&self, path: usize) -> Result<&[u8]> {
        self.item(PATHS, path)
    }

    /// The positions of the paths that start with `prefix`.
    pub fn paths_starting_with(&self, prefix: &[u8]) -> Result<Range<usize>> {
        self.starting_with(PATHS, prefix)
    }

    /// The term at a position.
    #[inline]
    pub fn term(&self, term: usize) -> Result<&[u8]> {
        self.item(TERMS, term)
    }

    /// The positions of the terms that start with `prefix`.
    pub fn terms_starting_with(&self, prefix: &[u8]) -> Result<Range<usize>> {
        self.starting_with(TERMS, prefix)
    }

    /// Calls `visit` with each commit that has a term, ascending.
    pub fn commits_with(&self, term: usize, mut visit: impl FnMut(usize)) -> Result<()> {
        let mut input = self.item(POSTINGS, term)?;
        let mut commit = 0;
        while !input.is_empty() {
            let next = varint::take(&mut input).map(|delta| commit + delta as usize);
            commit = next.filter(|&next| next < self.count()).ok_or_else(|| self.malformed())?;
            visit(commit);
        }
        Ok(())
    }

    /// A commit without its parents and changes. The file starts at `base` in its graph.
    pub(super) fn text(&self, commit: usize, base: usize, block: &mut TextBlock) -> Result<Commit> {
        let within = commit % BLOCK_COMMITS;
        if block.first != Some(base + commit - within) {
            let frame = self.item(TEXTS, commit / BLOCK_COMMITS)?;
            let size = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten();
            let bytes = size.and_then(|size| zstd::bulk::decompress(frame, size as usize).ok());
            block.bytes = bytes.ok_or_else(|| self.malformed())?;
            block.first = Some(base + commit - within);
        }
        let mut input = &block.bytes[..];
        let id = self.id(commit)?;
        let mut read = || {
            (0..within).try_for_each(|_| skip_text(&mut input))?;
            let author = take_signature(&mut input)?;
            let committer = take_signature(&mut input)?;
            let message = take_string(&mut input)?;
            let message_is_cut = *input.first()? != 0;
            let parents = Vec::new();
            let changes = Vec::new();
            Some(Commit { id, parents, author, committer, message, message_is_cut, changes })
        };
        read().ok_or_else(|| self.malformed())
    }
}

pub(super) fn push_text(out: &mut Vec<u8>, commit: &Commit) {
    for Signature { name, email, time, offset } in [&commit.author, &commit.committer] {
        varint::push_bytes(out, name.as_bytes());
        varint::push_bytes(out, email.as_bytes());
        out.extend(time.to_le_bytes());
        out.extend(offset.to_le_bytes());
    }
    varint::push_bytes(out, commit.message.as_bytes());
    out.push(commit.message_is_cut.into());
}

fn skip_text(input: &mut &[u8]) -> Option<()> {
    // The fixed bytes after each of its five strings.
    [0, 12, 0, 12, 1].into_iter().try_for_each(|fixed| {
        varint::take_bytes(input)?;
        input.split_off(..fixed).map(drop)
    })
}

fn take_signature(input: &mut &[u8]) -> Option<Signature> {
    let name = take_string(input)?;
    let email = take_string(input)?;
    let time = i64::from_le_bytes(input.split_off(..8)?.try_into().ok()?);
    let offset = i32::from_le_bytes(input.split_off(..4)?.try_into().ok()?);
    Some(Signature { name, email, time, offset })
}
