//! A snapshot: the files of a project's folder, or of its revisions, ascending by the bytes of their paths.
//!
//! | Section | Holds |
//! |---|---|
//! | 0 | paths, relative to the project, with `/` between their parts |
//! | 1 | u32 for each file: where its path starts; then the end of the last |
//! | 2 | u32 pairs for each file: segment number and blob; segment 0 if its content is not stored |
//! | 3 | u16 for each file: the traits that ranking reads |
//! | 4 | a [`Stamp`] for each file: size, modified, changed and inode, 8 bytes each |
//! | 5 | [`Links`], a u32 pair for each file with a blob: blob and file, ascending by segment, blob and file |
//! | 6 | u32 pairs for each segment that has links, ascending: its number, and where its links end |
//! | 7 | [`Skip`]s, ascending by path: a reason code, then path and detail after varint lengths |
//! | 8 | optional: only if it was read from a repository, as are the next two: its [`IndexedRevision`]s, as JSON |
//! | 9, 10 | u32 offsets as in section 1, and each file's runs of revisions, as `revisions.rs` says |

use std::ops::Range;
use std::sync::Arc;

use once_cell::sync::OnceCell;
use zerocopy::little_endian::{U16, U32, U64};

use crate::container::{Container, partition_point};
use crate::error::{Error, Result};
use crate::revisions::{self, IndexedRevision, RevisionTable};
use crate::skip::Skip;

pub(crate) const PATHS: usize = 0;
pub(crate) const PATH_OFFSETS: usize = 1;
pub(crate) const BLOBS: usize = 2;
pub(crate) const TRAITS: usize = 3;
pub(crate) const STAMPS: usize = 4;
const LINKS: usize = 5;
const LINKED_SEGMENTS: usize = 6;
const SKIPS: usize = 7;
const REVISIONS: usize = 8;
const RUN_OFFSETS: usize = 9;
const RUNS: usize = 10;

/// Where a blob is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlobAddress {
    /// The segment's number.
    pub segment: u32,
    /// The blob's position in it.
    pub blob: u32,
}

/// Metadata that shows a file to be unchanged without reading it. For a file from a repository,
/// `modified` is the time of its oldest revision, and the last two fields hold the start of its
/// object's id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// In bytes.
    pub size: u64,
    /// When the content was last written, in nanoseconds since 1970.
    pub modified: i64,
    /// When the file last changed in any way. Zero makes the next update read it again.
    pub changed: i64,
    /// The inode number, where the system has them.
    pub inode: u64,
}

/// One file of a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct FileEntry<'a> {
    /// Relative to the project.
    pub path: &'a [u8],
    /// Its content, unless that was skipped.
    pub blob: Option<BlobAddress>,
    /// Bits for ranking, which the reader's `file_traits` defines.
    pub traits: u16,
    pub stamp: Stamp,
}

impl FileEntry<'_> {
    pub(crate) fn blob_record(&self) -> [U32; 2] {
        self.blob.map_or([0, 0], |address| [address.segment, address.blob]).map(U32::new)
    }

    pub(crate) fn stamp_record(&self) -> [U64; 4] {
        let Stamp { size, modified, changed, inode } = self.stamp;
        [size, modified as u64, changed as u64, inode].map(U64::new)
    }
}

/// Maps the blobs of one segment to the files of one snapshot.
#[derive(Clone)]
pub struct Links<'a> {
    snapshot: &'a Snapshot,
    /// The segment's number.
    pub segment: u32,
    span: &'a LinkSpan,
}

/// Where one segment's links are. It is kept in memory, so that most projects are ruled out
/// without a look at their files.
struct LinkSpan {
    segment: u32,
    links: Range<usize>,
    /// From the first linked blob to the last.
    blobs: Range<u32>,
}

impl Links<'_> {
    /// Each pair of a blob and a file with that content, ascending.
    pub fn all(&self) -> Result<impl Iterator<Item = (u32, usize)>> {
        let links = self.snapshot.file.records::<[U32; 2]>(LINKS, self.span.links.clone())?;
        let count = self.snapshot.file_count();
        let links = links.iter().map(|[blob, file]| (blob.get(), file.get() as usize));
        Ok(links.filter(move |&(_, file)| file < count))
    }

    /// From its first blob to its last.
    pub fn blobs(&self) -> Range<u32> {
        self.span.blobs.clone()
    }

    /// Trims `blobs`, which are ascending, to the range that has links. A segment may hold many
    /// projects.
    #[inline]
    pub fn trim_to_linked<'b>(&self, blobs: &'b [u32]) -> &'b [u32] {
        let Range { start, end } = self.span.blobs;
        let blobs = &blobs[blobs.partition_point(|&blob| blob < start)..];
        &blobs[..blobs.partition_point(|&blob| blob < end)]
    }

    #[inline]
    fn blob_at(&self, link: usize) -> Result<u32> {
        Ok(self.snapshot.file.record::<[U32; 2]>(LINKS, link)?[0].get())
    }

    /// Calls `visit` with each of `blobs`, which are ascending, and each file whose content it is.
    #[inline]
    pub fn visit<E: From<Error>>(
        &self,
        mut blobs: &[u32],
        mut visit: impl FnMut(u32, usize) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        /// The links between blobs that are closer than this are read together.
        const NEAR: u32 = 256;
        blobs = self.trim_to_linked(blobs);
        if blobs.is_empty() {
            return Ok(());
        }
        let mut remaining = self.span.links.clone();
        let file_count = self.snapshot.file_count();
        while let Some(&first) = blobs.first()
            && !remaining.is_empty()
        {
            let near = blobs.array_windows().take_while(|[a, b]| b - a < NEAR).count();
            let run = &blobs[..=near];
            let last = blobs[near];
            blobs = &blobs[near + 1..];
            let start = partition_point(remaining.clone(), |link| Ok(self.blob_at(link)? < first))?;
            remaining.start =
                partition_point(start..remaining.end, |link| Ok(self.blob_at(link)? <= last))?;
            let mut links =
                self.snapshot.file.records::<[U32; 2]>(LINKS, start..remaining.start)?;
            for &blob in run {
                links = skip_to(links, blob);
                while let [[linked, file], later @ ..] = links
                    && linked.get() == blob
                {
                    links = later;
                    if (file.get() as usize) < file_count {
                        visit(blob, file.get() as usize)?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// The links from the first of `blob`, or of a later one, on.
#[inline]
fn skip_to(links: &[[U32; 2]], blob: u32) -> &[[U32; 2]] {
    let is_before = |[linked, _]: &[U32; 2]| linked.get() < blob;
    // Most blobs have exactly one link, which tells where to look.
    let guess = links.first().map_or(0, |[first, _]| blob.saturating_sub(first.get()) as usize);
    let is_right = guess == 0
        || links
            .get(guess - 1..=guess)
            .is_some_and(|pair| is_before(&pair[0]) && !is_before(&pair[1]));
    &links[if is_right { guess } else { links.partition_point(is_before) }..]
}

/// An open snapshot. A file is identified by its position. Clones share what was read.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) file: Arc<Container>,
    parsed: Arc<Parsed>,
}

#[derive(Default)]
struct Parsed {
    spans: OnceCell<Vec<LinkSpan>>,
    skips: OnceCell<Vec<Skip>>,
    revisions: OnceCell<Option<Vec<IndexedRevision>>>,
}

impl Snapshot {
    /// An index may have thousands of snapshots, so none keeps a file descriptor.
    pub(crate) fn new(file: Container) -> Snapshot {
        let file = file.close_descriptor().into();
        Snapshot { file, parsed: Arc::default() }
    }

    /// The size of the snapshot on disk.
    pub fn file_bytes(&self) -> u64 {
        self.file.file_bytes()
    }

    /// The number of files.
    pub fn file_count(&self) -> usize {
        self.file.count::<U16>(TRAITS)
    }

    /// A file's path, relative to the project.
    #[inline]
    pub fn path(&self, file: usize) -> Result<&[u8]> {
        self.file.item(PATH_OFFSETS, PATHS, file)
    }

    /// A file's content, unless that was skipped.
    #[inline]
    pub fn blob(&self, file: usize) -> Result<Option<BlobAddress>> {
        let [segment, blob] = self.file.record::<[U32; 2]>(BLOBS, file)?.map(U32::get);
        Ok((segment != 0).then_some(BlobAddress { segment, blob }))
    }

    /// A file's bits for ranking, which the reader's `file_traits` defines.
    #[inline]
    pub fn traits(&self, file: usize) -> Result<u16> {
        Ok(self.file.record::<U16>(TRAITS, file)?.get())
    }

    /// A file's metadata at the time of indexing.
    #[inline]
    pub fn stamp(&self, file: usize) -> Result<Stamp> {
        let [size, modified, changed, inode] =
            self.file.record::<[U64; 4]>(STAMPS, file)?.map(U64::get);
        Ok(Stamp { size, modified: modified as i64, changed: changed as i64, inode })
    }

    /// Everything that is stored about a file.
    #[inline]
    pub fn entry(&self, file: usize) -> Result<FileEntry<'_>> {
        let path = self.path(file)?;
        let blob = self.blob(file)?;
        Ok(FileEntry { path, blob, traits: self.traits(file)?, stamp: self.stamp(file)? })
    }

    /// The links of each segment that holds some file's content, ascending by its number.
    #[inline]
    pub fn links(&self) -> Result<impl Iterator<Item = Links<'_>>> {
        let spans = self.parsed.spans.get_or_try_init(|| self.read_spans())?;
        Ok(spans.iter().map(|span| Links { snapshot: self, segment: span.segment, span }))
    }

    fn read_spans(&self) -> Result<Vec<LinkSpan>> {
        let blob_at = |link| Result::Ok(self.file.record::<[U32; 2]>(LINKS, link)?[0].get());
        let mut start = 0;
        let span = |[segment, end]: &[U32; 2]| {
            let links = start..end.get() as usize;
            start = links.end;
            let blobs = match links.is_empty() {
                true => 0..0,
                false => blob_at(links.start)?..blob_at(links.end - 1)?.saturating_add(1),
            };
            Ok(LinkSpan { segment: segment.get(), links, blobs })
        };
        self.file.all::<[U32; 2]>(LINKED_SEGMENTS)?.iter().map(span).collect()
    }

    /// The files at `path`: at most one, unless it has several revisions.
    pub fn files_at(&self, path: &[u8]) -> Result<Range<usize>> {
        let start = partition_point(0..self.file_count(), |file| Ok(self.path(file)? < path))?;
        let mut end = start;
        while end < self.file_count() && self.path(end)? == path {
            end += 1;
        }
        Ok(start..end)
    }

    /// The revisions that it was read from, the oldest first. A folder's has none.
    pub fn revisions(&self) -> Result<&[IndexedRevision]> {
        let read = || self.file.optional_json(REVISIONS, "its list of revisions is malformed");
        Ok(self.parsed.revisions.get_or_try_init(read)?.as_deref().unwrap_or_default())
    }

    /// The runs of [`Snapshot::revisions`] that have a file, ascending.
    #[inline]
    pub fn runs(&self, file: usize) -> Result<impl Iterator<Item = Range<usize>>> {
        let count = self.revisions()?.len();
        let bytes = if count == 0 { &[] } else { self.file.item(RUN_OFFSETS, RUNS, file)? };
        Ok(revisions::runs(bytes, count))
    }

    /// Copies the revisions and runs, for a new snapshot of the same files.
    pub fn revision_table(&self) -> Result<Option<RevisionTable>> {
        let revisions @ [_, ..] = self.revisions()? else { return Ok(None) };
        let mut table = RevisionTable::new(revisions.to_vec());
        for file in 0..self.file_count() {
            table.push(self.runs(file)?.map(|run| run.start as u32..run.end as u32));
        }
        Ok(Some(table))
    }

    /// The files at any depth below `folder`, which is empty for the project's root.
    pub fn files_below(&self, folder: &[u8]) -> Result<Range<usize>> {
        let count = self.file_count();
        if folder.is_empty() {
            return Ok(0..count);
        }
        let prefix = [folder, b"/"].concat();
        let start = partition_point(0..count, |file| Ok(self.path(file)? < &prefix[..]))?;
        Ok(start..partition_point(start..count, |file| Ok(self.path(file)?.starts_with(&prefix)))?)
    }

    /// Everything that was left out.
    pub fn skips(&self) -> Result<&[Skip]> {
        let malformed = || self.file.damaged("its list of skipped files is malformed");
        let read = || Skip::decode_list(self.file.all(SKIPS)?).ok_or_else(malformed);
        Ok(self.parsed.skips.get_or_try_init(read)?)
    }
}
