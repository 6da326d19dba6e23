//! Blobs: content under a hash of itself and of how it was analysed.

use std::ops::Range;

use srcdex_syntax::{Analysis, Decoding, Language, Shortfall};
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, TryFromBytes, Unaligned};

use super::{Segment, section};
use crate::error::Result;

/// The first 16 bytes of a BLAKE3 hash of a file's bytes and of how they are analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlobKey([u8; 16]);

impl BlobKey {
    /// The key of a file with these bytes. `analyser` differs whenever their analysis might.
    pub fn of(bytes: &[u8], analyser: &[u8]) -> BlobKey {
        let mut hasher = blake3::Hasher::new();
        hasher.update(bytes).update(analyser).update(&(analyser.len() as u64).to_le_bytes());
        let mut key = [0; 16];
        hasher.finalize_xof().fill(&mut key);
        BlobKey(key)
    }

    /// The hash as it is stored.
    pub fn to_bytes(self) -> [u8; 16] {
        self.0
    }

    /// The key for the next attempt at the same analysis, after this one has failed.
    pub fn next_attempt(self) -> BlobKey {
        BlobKey::of(&self.0, b"again")
    }
}

/// A blob to be written.
#[allow(missing_docs, reason = "the names say it")]
pub struct NewBlob<'a> {
    pub key: BlobKey,
    /// The decoded text.
    pub text: &'a [u8],
    /// The bytes that `text` was converted from, or nothing.
    pub original: &'a [u8],
    pub decoding: Decoding,
    pub language: Language,
    /// The format that `text` was unpacked from.
    pub container: Option<Language>,
    pub analysis: &'a Analysis,
}

/// A blob on disk. Its chunks are those of the text, then those of the original.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(super) struct BlobRecord {
    pub key: [u8; 16],
    pub text_chunks: U32,
    pub text_bytes: U32,
    pub original_bytes: U32,
    /// A line ends at LF, CRLF or CR, or at the end of the text.
    pub lines: U32,
    /// `u32::MAX` if the analysis is empty.
    pub first_page: U32,
    pub language: u8,
    /// This and `shortfall` are 0 for none.
    pub container: u8,
    pub shortfall: u8,
    pub decoding: u8,
    /// [`HAS_LONE_RETURNS`] and [`HAS_NUL`].
    pub flags: u8,
}

/// Some line ends in a carriage return alone.
const HAS_LONE_RETURNS: u8 = 1;
/// The text holds a NUL byte.
const HAS_NUL: u8 = 2;

impl BlobRecord {
    pub fn new(blob: &NewBlob<'_>, text_chunks: usize, first_page: Option<usize>) -> BlobRecord {
        let text = blob.text;
        let is_lone = |at: &usize| text.get(at + 1) != Some(&b'\n');
        let lone_returns = memchr::memchr_iter(b'\r', text).filter(is_lone).count();
        let is_unterminated = text.last().is_some_and(|last| !b"\r\n".contains(last));
        let lines = memchr::memchr_iter(b'\n', text).count() + lone_returns;
        let has_nul = memchr::memchr(0, text).is_some();
        BlobRecord {
            key: blob.key.0,
            text_chunks: U32::new(text_chunks as u32),
            text_bytes: U32::new(text.len() as u32),
            original_bytes: U32::new(blob.original.len() as u32),
            lines: U32::new(lines as u32 + u32::from(is_unterminated)),
            first_page: U32::new(first_page.map_or(u32::MAX, |page| page as u32)),
            language: blob.language.code(),
            container: blob.container.map_or(0, Language::code),
            shortfall: blob.analysis.shortfall.map_or(0, |shortfall| shortfall as u8),
            decoding: blob.decoding as u8,
            flags: u8::from(lone_returns > 0) * HAS_LONE_RETURNS + u8::from(has_nul) * HAS_NUL,
        }
    }
}

/// Which bytes of a blob are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// The decoded text, which the analysis describes.
    Text,
    /// What ripgrep sees: the text, or the bytes of a file in a legacy encoding or a container.
    Grep,
    /// The bytes that the text was converted from, if it was.
    Original,
}

/// A stored blob.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Blob {
    pub key: BlobKey,
    pub language: Language,
    /// The format that its text was unpacked from.
    pub container: Option<Language>,
    /// Why its analysis is incomplete.
    pub shortfall: Option<Shortfall>,
    pub decoding: Decoding,
    /// Whether some line ends in a carriage return alone, which chunks do not count as a line.
    pub has_lone_returns: bool,
    /// Whether its text holds a NUL byte, for which ripgrep would call it binary.
    pub has_nul: bool,
    /// The number of lines in its text.
    pub lines: usize,
    text: Extent,
    original: Extent,
    pub(super) first_page: Option<usize>,
}

#[derive(Clone, Debug)]
struct Extent {
    chunks: Range<usize>,
    bytes: usize,
}

impl Blob {
    /// The chunks of a view.
    pub fn chunks(&self, view: View) -> Range<usize> {
        self.view(view).chunks.clone()
    }

    /// The size of a view.
    pub fn bytes(&self, view: View) -> usize {
        self.view(view).bytes
    }

    fn view(&self, view: View) -> &Extent {
        let is_converted = matches!(self.decoding, Decoding::Legacy | Decoding::Unpacked);
        match view {
            View::Original => &self.original,
            View::Grep if is_converted => &self.original,
            _ => &self.text,
        }
    }
}

impl Segment {
    /// The blob at a position.
    pub fn blob(&self, blob: u32) -> Result<Blob> {
        let index = blob as usize;
        let record: &BlobRecord = self.file.record(section::BLOBS, index)?;
        let bounds: &[U32] = self.file.records(section::FIRST_CHUNKS, index..index + 2)?;
        let first = bounds[0].get() as usize;
        let end = bounds[1].get() as usize;
        let middle = first + record.text_chunks.get() as usize;
        let decoding =
            Decoding::try_read_from_bytes(&[record.decoding]).ok().filter(|_| middle <= end);
        Ok(Blob {
            key: BlobKey(record.key),
            // A later release may know more languages.
            language: Language::from_code(record.language).unwrap_or(Language::PLAIN),
            container: Language::from_code(record.container).filter(|_| record.container != 0),
            shortfall: Shortfall::try_read_from_bytes(&[record.shortfall]).ok(),
            decoding: decoding.ok_or_else(|| self.file.damaged("a blob's record is malformed"))?,
            has_lone_returns: record.flags & HAS_LONE_RETURNS != 0,
            has_nul: record.flags & HAS_NUL != 0,
            text: Extent { chunks: first..middle, bytes: record.text_bytes.get() as usize },
            lines: record.lines.get() as usize,
            original: Extent { chunks: middle..end, bytes: record.original_bytes.get() as usize },
            first_page: (record.first_page != u32::MAX).then(|| record.first_page.get() as usize),
        })
    }
}
