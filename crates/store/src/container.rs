//! The envelope of every index file: numbered sections under checksums.
//!
//! ```text
//! magic      8 bytes, "srcdex\0\0"
//! version    u32, counted for each kind of file
//! sections   back to back
//! page sums  u32 each: the CRC-32 of every 1,024 bytes above
//! ends       u64 each: where each section ends
//! count      u32: the number of sections
//! sum        u32: the CRC-32 of `ends` and `count`
//! ```
//!
//! A reader checks a page the first time that it uses it. So opening a file reads almost nothing,
//! and still no damaged byte is ever returned. Small tables are read through a memory map. Large
//! sections are read by copying, since mapping and unmapping a page costs several such reads.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use memmap2::{Mmap, MmapOptions};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::error::{At, Error, Result};
use crate::format::FileKind;

const MAGIC: &[u8; 8] = b"srcdex\0\0";
const HEADER_BYTES: usize = 12;
const PAGE_BYTES: usize = 1024;
/// The size of a huge page, so that the system can cache and map the file in huge pages.
const WRITE_BYTES: usize = 2 << 20;
/// How much of a file's end is read to find its table of sections.
const TAIL_BYTES: usize = 512;
const BAD_CHECKSUM: &str = "a checksum does not match";

/// A fixed-size record that can be read in place.
pub(crate) trait Record: FromBytes + Immutable + KnownLayout + Unaligned {}
impl<T: FromBytes + Immutable + KnownLayout + Unaligned> Record for T {}

/// Writes sections in order.
pub(crate) struct ContainerWriter {
    file: File,
    pub path: PathBuf,
    buffer: Vec<u8>,
    flushed: u64,
    page_sums: Vec<U32>,
    ends: Vec<U64>,
    /// A draft's file has no name, so it need not reach the disk.
    is_draft: bool,
}

impl ContainerWriter {
    pub fn create(path: &Path, kind: FileKind) -> Result<ContainerWriter> {
        Ok(ContainerWriter::new(File::create(path).at(path)?, path, kind))
    }

    /// Writes to a `file` without a name. Messages call it `path`.
    pub fn for_draft(file: File, path: &Path, kind: FileKind) -> ContainerWriter {
        ContainerWriter { is_draft: true, ..ContainerWriter::new(file, path, kind) }
    }

    fn new(file: File, path: &Path, kind: FileKind) -> ContainerWriter {
        ContainerWriter {
            file,
            path: path.to_owned(),
            buffer: [MAGIC, &kind.version.to_le_bytes()[..]].concat(),
            flushed: 0,
            page_sums: Vec::new(),
            ends: Vec::new(),
            is_draft: false,
        }
    }

    /// Appends to the current section.
    pub fn write(&mut self, mut bytes: &[u8]) -> Result<()> {
        while let Some(head) = bytes.split_off(..WRITE_BYTES - self.buffer.len()) {
            self.buffer.extend_from_slice(head);
            self.flush()?;
        }
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }

    pub fn end_section(&mut self) {
        self.ends.push(U64::new(self.flushed + self.buffer.len() as u64));
    }

    /// Writes one whole section.
    pub fn section(&mut self, bytes: &[u8]) -> Result<()> {
        self.write(bytes)?;
        self.end_section();
        Ok(())
    }

    /// Writes one whole section, a record at a time.
    pub fn records<T: IntoBytes + Immutable>(
        &mut self,
        mut records: impl Iterator<Item = T>,
    ) -> Result<()> {
        records.try_for_each(|record| self.write(record.as_bytes()))?;
        self.end_section();
        Ok(())
    }

    /// Writes one whole section of JSON.
    pub fn json_section(&mut self, value: &impl Serialize) -> Result<()> {
        self.section(&serde_json::to_vec(value).map_err(io::Error::other).at(&self.path)?)
    }

    /// Completes the file, and waits until it is on disk.
    pub fn finish_and_sync(self) -> Result<()> {
        if self.is_draft {
            return self.finish();
        }
        let path = self.path.clone();
        self.finish()?;
        sync(&path)
    }

    /// Completes the file. It is durable only after [`sync`].
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        let table = [self.ends.as_bytes(), &(self.ends.len() as u32).to_le_bytes()].concat();
        let footer = [self.page_sums.as_bytes(), &table, &crc32fast::hash(&table).to_le_bytes()];
        self.file.write_all(&footer.concat()).at(&self.path)
    }

    fn flush(&mut self) -> Result<()> {
        let sums = self.buffer.chunks(PAGE_BYTES).map(|page| U32::new(crc32fast::hash(page)));
        self.page_sums.extend(sums);
        self.file.write_all(&self.buffer).at(&self.path)?;
        self.flushed += self.buffer.len() as u64;
        self.buffer.clear();
        Ok(())
    }
}

/// Writes a file whose only section is JSON, and waits until it is on disk.
pub(crate) fn write_json(path: &Path, kind: FileKind, value: &impl Serialize) -> Result<()> {
    let mut file = ContainerWriter::create(path, kind)?;
    file.json_section(value)?;
    file.finish_and_sync()
}

/// Waits until the file at `path` is on disk.
pub(crate) fn sync(path: &Path) -> Result<()> {
    File::options().write(true).open(path).and_then(|file| file.sync_all()).at(path)
}

/// Whether `path` starts with the magic number, which all versions share.
pub(crate) fn has_magic(path: &Path) -> bool {
    let mut head = [0; MAGIC.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && head == *MAGIC
}

/// A mapped file whose bytes are checked as they are read.
pub(crate) struct Container {
    /// For reading by copying, unless it was closed.
    file: Option<File>,
    map: Mmap,
    pub path: PathBuf,
    /// Where each section starts, and where the last ends.
    bounds: Vec<usize>,
    /// For each section, a bit for each mapped page whose checksum has been verified.
    checked: Vec<OnceLock<Box<[AtomicU64]>>>,
    identity: FileIdentity,
    /// The version of its kind that it was written in.
    pub version: u32,
}

/// Differs once a file is replaced or written to.
#[derive(PartialEq)]
struct FileIdentity {
    size: u64,
    modified: Option<SystemTime>,
    inode: u64,
}

impl FileIdentity {
    fn of(metadata: &Metadata) -> FileIdentity {
        let inode = srcdex_os::inode(metadata);
        FileIdentity { size: metadata.len(), modified: metadata.modified().ok(), inode }
    }
}

impl Container {
    pub fn open(path: &Path, kind: FileKind) -> Result<Container> {
        Container::of_file(File::open(path).at(path)?, path, kind)
    }

    /// Reads an open `file`. Messages call it `path`.
    pub fn of_file(file: File, path: &Path, kind: FileKind) -> Result<Container> {
        let metadata = file.metadata().at(path)?;
        let mut options = MmapOptions::new();
        options.len(metadata.len() as usize);
        #[allow(unsafe_code)]
        // SAFETY: a published index file is never written to or truncated, only unlinked.
        let map = unsafe { options.map(&file) }.at(path)?;
        let mut container = Container {
            file: Some(file),
            map,
            path: path.to_owned(),
            bounds: Vec::new(),
            checked: Vec::new(),
            identity: FileIdentity::of(&metadata),
            version: 0,
        };
        (container.version, container.bounds) = container.read_envelope(kind)?;
        container.checked.resize_with(container.bounds.len(), OnceLock::new);
        Ok(container)
    }

    /// Checks the header, and returns the version and the bounds of the sections.
    fn read_envelope(&self, kind: FileKind) -> Result<(u32, Vec<usize>)> {
        let length = self.map.len();
        let mut head = [0; HEADER_BYTES];
        let head = &mut head[..length.min(HEADER_BYTES)];
        self.copy(0, head)?;
        let mut tail = [0; TAIL_BYTES];
        let tail = &mut tail[..length.min(TAIL_BYTES)];
        self.copy(length - tail.len(), tail)?;
        let version = head.strip_prefix(MAGIC).and_then(|bytes| bytes.first_chunk());
        let found =
            u32::from_le_bytes(*version.ok_or_else(|| self.damaged("its header is wrong"))?);
        let bounds = read_bounds(tail, length).or_else(|| read_bounds(&self.map, length));
        if (1..=kind.version).contains(&found) {
            let bounds = bounds.ok_or_else(|| self.damaged("its end is missing or altered"))?;
            return Ok((found, bounds));
        }
        // A flipped bit in the version must not pass for a newer format.
        Err(match bounds.and_then(|mut bounds| bounds.pop()) {
            Some(body) if !page_is_intact(&self.map, body, 0) => self.damaged(BAD_CHECKSUM),
            _ => Error::Version { path: self.path.clone(), found, newest: kind.version },
        })
    }

    /// Whether its path still leads to the file as it was opened. If not, the pages that were
    /// verified may have been altered since.
    pub fn is_unchanged(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| FileIdentity::of(&metadata) == self.identity)
    }

    /// Closes the file to save a descriptor. Reads then copy from the map.
    pub fn close_descriptor(self) -> Container {
        Container { file: None, ..self }
    }

    /// Evicts the mapped pages from the process's memory. They are faulted in again on use.
    pub fn release_pages(&self) {
        #[cfg(unix)]
        #[allow(unsafe_code)]
        // SAFETY: the mapping is of a file that never changes, so every byte comes back the same.
        let _ = unsafe { self.map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }

    /// `None` if there is no such file.
    pub fn open_if_exists(path: &Path, kind: FileKind) -> Result<Option<Container>> {
        match Container::open(path, kind) {
            Err(Error::Io { cause, .. })
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }

    /// Opens a file that the index names, so that its absence is damage.
    pub fn open_required(path: &Path, kind: FileKind) -> Result<Container> {
        let missing = || Error::Damaged { path: path.to_owned(), what: "it is missing" };
        Container::open_if_exists(path, kind)?.ok_or_else(missing)
    }

    pub fn file_bytes(&self) -> u64 {
        self.map.len() as u64
    }

    #[cold]
    pub fn damaged(&self, what: &'static str) -> Error {
        Error::Damaged { path: self.path.clone(), what }
    }

    /// The number of records in a section. A section that the file lacks is empty.
    #[inline]
    pub fn count<T: Record>(&self, section: usize) -> usize {
        self.extent(section).len() / size_of::<T>()
    }

    /// A range of a section's records.
    #[inline]
    pub fn records<T: Record>(&self, section: usize, range: Range<usize>) -> Result<&[T]> {
        let bytes = self.locate::<T>(section, range)?;
        self.check(section, bytes.clone())?;
        <[T]>::ref_from_bytes(&self.map[bytes]).map_err(|_| self.damaged("a record is cut short"))
    }

    #[inline]
    pub fn record<T: Record>(&self, section: usize, index: usize) -> Result<&T> {
        Ok(&self.records(section, index..index + 1)?[0])
    }

    pub fn all<T: Record>(&self, section: usize) -> Result<&[T]> {
        self.records(section, 0..self.count::<T>(section))
    }

    /// The records of an optional section. `None` if the file lacks it or has left it empty.
    pub fn optional<T: Record>(&self, section: usize) -> Result<Option<&[T]>> {
        Ok(Some(self.all(section)?).filter(|records| !records.is_empty()))
    }

    /// Parses an optional section of JSON. `malformed` describes the damage if that fails.
    pub fn optional_json<T: DeserializeOwned>(
        &self,
        section: usize,
        malformed: &'static str,
    ) -> Result<Option<T>> {
        let parsed = self.optional(section)?.map(serde_json::from_slice);
        parsed.transpose().map_err(|_| self.damaged(malformed))
    }

    /// Parses the first section as JSON.
    pub fn json<T: DeserializeOwned>(&self, malformed: &'static str) -> Result<T> {
        self.optional_json(0, malformed)?.ok_or_else(|| self.damaged(malformed))
    }

    /// Item `index` of section `data`, where section `offsets` has each item's start and the end.
    #[inline]
    pub fn item(&self, offsets: usize, data: usize, index: usize) -> Result<&[u8]> {
        let bounds = self.records::<U32>(offsets, index..index + 2)?;
        self.records(data, bounds[0].get() as usize..bounds[1].get() as usize)
    }

    /// A range of a section's bytes, copied into `buffer`.
    pub fn read<'a>(
        &self,
        section: usize,
        range: Range<usize>,
        buffer: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        self.read_pages(self.locate::<u8>(section, range)?, buffer)
    }

    /// Like [`Container::item`], for a run of items, copied into `buffer`.
    pub fn read_items<'a>(
        &'a self,
        offsets: usize,
        data: usize,
        items: Range<usize>,
        buffer: &'a mut Vec<u8>,
    ) -> Result<impl Iterator<Item = &'a [u8]>> {
        let bounds = self.records::<U32>(offsets, items.start..items.end + 1)?;
        let start = bounds[0].get() as usize;
        let end = bounds[items.len()].get() as usize;
        let mut bytes = self.read(data, start..end, buffer)?;
        let lengths =
            bounds.array_windows().map(|[start, end]| end.get().wrapping_sub(start.get()) as usize);
        Ok(lengths.map(move |length| bytes.split_off(..length).unwrap_or_default()))
    }

    /// Checks every page.
    pub fn verify(&self) -> Result<()> {
        let mut buffer = Vec::new();
        let end = self.body_bytes();
        for start in (0..end).step_by(WRITE_BYTES) {
            self.read_pages(start..end.min(start + WRITE_BYTES), &mut buffer)?;
        }
        Ok(())
    }

    /// The byte range in the file of a range of a section's records.
    #[inline]
    fn locate<T: Record>(&self, section: usize, range: Range<usize>) -> Result<Range<usize>> {
        if range.start > range.end || range.end > self.count::<T>(section) {
            return Err(self.damaged("an offset points outside its section"));
        }
        let base = self.extent(section).start;
        Ok(base + range.start * size_of::<T>()..base + range.end * size_of::<T>())
    }

    fn read_pages<'a>(&self, bytes: Range<usize>, buffer: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        let start = bytes.start - bytes.start % PAGE_BYTES;
        let length = bytes.end.next_multiple_of(PAGE_BYTES).min(self.body_bytes()) - start;
        buffer.resize(buffer.len().max(length), 0);
        let pages = &mut buffer[..length];
        self.copy(start, pages)?;
        let sums = &self.map[self.body_bytes() + start / PAGE_BYTES * 4..];
        let mut pairs = pages.chunks(PAGE_BYTES).zip(sums.chunks(4));
        if pairs.any(|(page, sum)| crc32fast::hash(page).to_le_bytes() != sum) {
            return Err(self.damaged(BAD_CHECKSUM));
        }
        Ok(&pages[bytes.start - start..bytes.end - start])
    }

    fn copy(&self, start: usize, out: &mut [u8]) -> Result<()> {
        match &self.file {
            #[cfg(unix)]
            Some(file) => std::os::unix::fs::FileExt::read_exact_at(file, out, start as u64)
                .map_err(|cause| self.unreadable(cause))?,
            _ => out.copy_from_slice(&self.map[start..start + out.len()]),
        }
        Ok(())
    }

    #[cold]
    #[cfg(unix)]
    fn unreadable(&self, cause: io::Error) -> Error {
        const EIO: i32 = 5;
        match cause.raw_os_error() {
            Some(EIO) => self.damaged("the disk cannot read it"),
            _ => Error::Io { path: self.path.clone(), cause },
        }
    }

    #[inline]
    fn extent(&self, section: usize) -> Range<usize> {
        self.bounds.get(section..section + 2).map_or(0..0, |bounds| bounds[0]..bounds[1])
    }

    fn body_bytes(&self) -> usize {
        self.bounds[self.bounds.len() - 1]
    }

    #[inline]
    fn check(&self, section: usize, bytes: Range<usize>) -> Result<()> {
        let Some(checked) = self.checked.get(section) else { return Ok(()) };
        let extent = self.extent(section);
        let first = extent.start / PAGE_BYTES;
        let checked = checked.get_or_init(|| {
            (0..=(extent.end / PAGE_BYTES - first) / 64).map(|_| AtomicU64::new(0)).collect()
        });
        for page in bytes.start / PAGE_BYTES..bytes.end.div_ceil(PAGE_BYTES) {
            let word = &checked[(page - first) / 64];
            let bit = 1 << ((page - first) % 64);
            if word.load(Relaxed) & bit == 0 {
                if !page_is_intact(&self.map, self.body_bytes(), page) {
                    return Err(self.damaged(BAD_CHECKSUM));
                }
                word.fetch_or(bit, Relaxed);
            }
        }
        Ok(())
    }
}

/// Like `slice::partition_point`, over indexes and with a predicate that may fail.
pub(crate) fn partition_point(
    mut range: Range<usize>,
    mut before: impl FnMut(usize) -> Result<bool>,
) -> Result<usize> {
    while !range.is_empty() {
        let middle = range.start + range.len() / 2;
        range = if before(middle)? { middle + 1..range.end } else { range.start..middle };
    }
    Ok(range.start)
}

fn page_is_intact(file: &[u8], body_bytes: usize, page: usize) -> bool {
    let bytes = &file[page * PAGE_BYTES..body_bytes.min((page + 1) * PAGE_BYTES)];
    file[body_bytes + 4 * page..][..4] == crc32fast::hash(bytes).to_le_bytes()
}

/// `tail` is the end of a file of `length` bytes.
fn read_bounds(tail: &[u8], length: usize) -> Option<Vec<usize>> {
    let (before_sum, sum) = tail.split_last_chunk::<4>()?;
    let count = u32::from_le_bytes(*before_sum.last_chunk()?) as usize;
    let table_start = before_sum.len().checked_sub(count.checked_mul(8)?.checked_add(4)?)?;
    let (ends, _) = <[U64]>::ref_from_prefix_with_elems(&before_sum[table_start..], count).ok()?;
    let ends = ends.iter().map(|end| end.get() as usize);
    let bounds: Vec<usize> = std::iter::once(HEADER_BYTES).chain(ends).collect();
    let body = bounds[count];
    let is_valid = crc32fast::hash(&before_sum[table_start..]).to_le_bytes() == *sum
        && bounds.is_sorted()
        && body.checked_add(4 * body.div_ceil(PAGE_BYTES))
            == Some(length - tail.len() + table_start);
    is_valid.then_some(bounds)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::SEGMENT;

    #[test]
    fn a_section_that_is_absent_or_empty_is_none() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let mut writer = ContainerWriter::create(&path, SEGMENT).unwrap();
        writer.section(b"").unwrap();
        writer.section(b"second").unwrap();
        writer.finish().unwrap();
        let file = Container::open(&path, SEGMENT).unwrap();
        let sections = [0, 1, 2, 3].map(|section| file.optional::<u8>(section).unwrap());
        assert_eq!(sections, [None, Some(&b"second"[..]), None, None]);
    }

    #[test]
    fn a_version_is_compared_with_that_of_its_kind() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write_json(&path, FileKind { version: 5, ..SEGMENT }, &"content").unwrap();
        let open = |version| Container::open(&path, FileKind { version, ..SEGMENT });
        assert!(open(5).is_ok() && open(6).is_ok());
        assert!(matches!(open(4), Err(Error::Version { found: 5, newest: 4, .. })));
    }

    #[test]
    fn every_flipped_bit_and_every_truncation_is_caught() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let mut writer = ContainerWriter::create(&path, SEGMENT).unwrap();
        writer.section(&[7; 1500]).unwrap();
        writer.section(b"second").unwrap();
        writer.finish().unwrap();
        assert_eq!(Container::open(&path, SEGMENT).unwrap().all::<u8>(1).unwrap(), b"second");

        let intact = std::fs::read(&path).unwrap();
        for at in 0..intact.len() {
            let mut flipped = intact.clone();
            flipped[at] ^= 1 << (at % 8);
            for bytes in [&flipped[..], &intact[..at]] {
                std::fs::write(&path, bytes).unwrap();
                let outcome = Container::open(&path, SEGMENT).and_then(|file| file.verify());
                assert!(matches!(outcome, Err(Error::Damaged { .. })), "at {at}: {outcome:?}");
            }
        }
    }
}
