//! A snapshot: the files of one revision of one project, ascending by the bytes of their paths.
//!
//! | Section | Holds |
//! |---|---|
//! | 0 | paths, relative to the project, with `/` between their parts |
//! | 1 | u32 for each file: where its path starts; then the end of the last |
//! | 2 | u32 pairs for each file: segment number and blob; segment 0 if its content is not stored |
//! | 3 | a byte for each file: the traits that ranking reads |
//! | 4 | a [`Stamp`] for each file: size, modified, changed and inode, 8 bytes each |
//! | 5 | a [`Link`] for each file with a blob, ascending: the way from a match to its paths |
//! | 6 | [`Skip`]s, ascending by path: a reason code, then path and detail after varint lengths |

use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::container::{Container, ContainerWriter, partition_point};
use crate::error::{Error, Result};
use crate::skip::{Skip, SkipReason};
use crate::varint;

const PATHS: usize = 0;
const PATH_OFFSETS: usize = 1;
const BLOBS: usize = 2;
const TRAITS: usize = 3;
const STAMPS: usize = 4;
const LINKS: usize = 5;
const SKIPS: usize = 6;

/// Where a blob is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlobAddress {
    /// The segment's number.
    pub segment: u32,
    /// The blob's position in it.
    pub blob: u32,
}

/// What tells that a file is unchanged without reading it.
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
pub struct FileEntry<'a> {
    /// Relative to the project.
    pub path: &'a [u8],
    /// Its content, unless that was skipped.
    pub blob: Option<BlobAddress>,
    /// Bits that the engine defines.
    pub traits: u8,
    /// How it stood on disk.
    pub stamp: Stamp,
}

/// Says that a blob is the content of a file: segment number, blob and file, a u32 each.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Link([U32; 3]);

impl Link {
    /// The blob.
    #[inline]
    pub fn address(&self) -> BlobAddress {
        BlobAddress { segment: self.0[0].get(), blob: self.0[1].get() }
    }

    /// The file's position in the snapshot.
    #[inline]
    pub fn file(&self) -> usize {
        self.0[2].get() as usize
    }
}

pub(crate) fn write(path: &Path, files: &[FileEntry<'_>], skips: &[Skip]) -> Result<()> {
    let mut out = ContainerWriter::create(path)?;
    let mut offsets = vec![U32::ZERO];
    for file in files {
        out.write(file.path)?;
        offsets.push(offsets[offsets.len() - 1] + file.path.len() as u32);
    }
    out.end_section();
    out.section(offsets.as_bytes())?;
    for file in files {
        let address = file.blob.map_or([0, 0], |address| [address.segment, address.blob]);
        out.write(address.map(U32::new).as_bytes())?;
    }
    out.end_section();
    out.section(&files.iter().map(|file| file.traits).collect::<Vec<u8>>())?;
    for FileEntry { stamp, .. } in files {
        let fields = [stamp.size, stamp.modified as u64, stamp.changed as u64, stamp.inode];
        out.write(fields.map(U64::new).as_bytes())?;
    }
    out.end_section();
    let linked = files.iter().zip(0..).filter_map(|(entry, file)| Some((entry.blob?, file)));
    let mut links: Vec<(BlobAddress, u32)> = linked.collect();
    links.sort();
    for (address, file) in links {
        out.write(Link([address.segment, address.blob, file].map(U32::new)).as_bytes())?;
    }
    out.end_section();
    let mut listed = Vec::new();
    for skip in skips {
        listed.push(skip.reason as u8);
        varint::push_bytes(&mut listed, &skip.path);
        varint::push_bytes(&mut listed, skip.detail.as_bytes());
    }
    out.section(&listed)?;
    out.finish()
}

/// An open snapshot. Files are known by their position.
pub struct Snapshot {
    file: Container,
    skips: OnceLock<Vec<Skip>>,
}

impl Snapshot {
    pub(crate) fn new(file: Container) -> Snapshot {
        Snapshot { file, skips: OnceLock::new() }
    }

    pub(crate) fn damaged(&self, what: &'static str) -> Error {
        self.file.damaged(what)
    }

    /// The size of the snapshot on disk.
    pub fn file_bytes(&self) -> u64 {
        self.file.file_bytes()
    }

    /// The number of files.
    pub fn file_count(&self) -> usize {
        self.file.count::<u8>(TRAITS)
    }

    /// A file's path.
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

    /// A file's traits.
    #[inline]
    pub fn traits(&self, file: usize) -> Result<u8> {
        self.file.record(TRAITS, file).copied()
    }

    /// How a file stood on disk.
    #[inline]
    pub fn stamp(&self, file: usize) -> Result<Stamp> {
        let [size, modified, changed, inode] =
            self.file.record::<[U64; 4]>(STAMPS, file)?.map(U64::get);
        Ok(Stamp { size, modified: modified as i64, changed: changed as i64, inode })
    }

    /// Every file.
    pub fn entries(&self) -> Result<Vec<FileEntry<'_>>> {
        let entry = |file| {
            let (path, blob) = (self.path(file)?, self.blob(file)?);
            Ok(FileEntry { path, blob, traits: self.traits(file)?, stamp: self.stamp(file)? })
        };
        (0..self.file_count()).map(entry).collect()
    }

    /// The links of the blobs in one segment, ascending by blob.
    pub fn links(&self, segment: u32) -> Result<&[Link]> {
        self.links_between(
            BlobAddress { segment, blob: 0 },
            BlobAddress { segment, blob: u32::MAX },
        )
    }

    /// The links of one blob.
    pub fn links_of(&self, blob: BlobAddress) -> Result<&[Link]> {
        self.links_between(blob, blob)
    }

    fn links_between(&self, first: BlobAddress, last: BlobAddress) -> Result<&[Link]> {
        let count = self.file.count::<Link>(LINKS);
        let address = |index| Ok(self.file.record::<Link>(LINKS, index)?.address());
        let start = partition_point(0..count, |index| Ok(address(index)? < first))?;
        let end = partition_point(start..count, |index| Ok(address(index)? <= last))?;
        self.file.records(LINKS, start..end)
    }

    /// The file at `path`.
    pub fn find(&self, path: &[u8]) -> Result<Option<usize>> {
        let file = partition_point(0..self.file_count(), |file| Ok(self.path(file)? < path))?;
        Ok((file < self.file_count() && self.path(file)? == path).then_some(file))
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
        if let Some(skips) = self.skips.get() {
            return Ok(skips);
        }
        let mut input: &[u8] = self.file.all(SKIPS)?;
        let mut skips = Vec::new();
        while let Some(&code) = input.split_off_first() {
            let mut read = || {
                let reason = *SkipReason::ALL.get(usize::from(code))?;
                let path = varint::take_bytes(&mut input)?.to_vec();
                let detail = String::from_utf8_lossy(varint::take_bytes(&mut input)?).into_owned();
                Some(Skip { path, reason, detail })
            };
            skips.push(
                read().ok_or_else(|| self.damaged("its list of skipped files is malformed"))?,
            );
        }
        Ok(self.skips.get_or_init(|| skips))
    }
}
