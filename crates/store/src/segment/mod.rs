//! A segment: some blobs, and all that is needed to search them without any other file.
//!
//! A blob is a file's content with its analysis. Its text is cut at line feeds into chunks of
//! about 4 KiB, which are numbered through the segment. The chunk is the unit of everything:
//! postings name chunks, signatures describe chunks, and a hit costs one chunk's decompression.
//!
//! | Section | Holds | Specified in |
//! |---|---|---|
//! | 0 | chunks, a compressed frame each | `content.rs` |
//! | 1 | u32 for each chunk: where its frame starts; then the end of the last | |
//! | 2 | a [`Chunk`] for each chunk | below |
//! | 3 | the dictionary of the chunks, perhaps empty | |
//! | 4 | a record for each blob | `blob.rs` |
//! | 5 | u32 for each blob: its first chunk; then the number of chunks | |
//! | 6 | u32 for each blob: the blobs, ascending by key | |
//! | 7, 8 | annotation pages, and u32 offsets as in section 1 | `annotations.rs` |
//! | 9 | the chunks' signatures | `signature.rs`, `grams.rs` |
//! | 10, 11 | blocks of terms, and u32 offsets as in section 1 | `vocabulary.rs` |
//! | 12 | postings | `postings.rs` |
//! | 13 | the term blocks' signatures | `vocabulary.rs` |
//! | 14 | u32 for each blob that was analysed only in part, ascending | |
//! | 15 | optional: a summary of each block of terms | `block_summary.rs` |

mod annotations;
mod blob;
mod block_summary;
mod builder;
mod content;
mod dictionary;
mod fuzzy_filter;
mod grams;
mod postings;
mod signature;
mod term_block;
mod term_log;
mod term_table;
mod terms;
mod vocabulary;
mod vocabulary_writer;
mod zstd_frames;

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

pub use blob::{Blob, BlobKey, NewBlob, View};
pub use builder::SegmentBuilder;
pub use content::{CHUNK_BYTES, Decompressor};
pub use dictionary::train_dictionary;
pub use fuzzy_filter::FuzzyFilter;
pub use grams::Gram;
pub use postings::{Postings, Roles};
pub use term_block::Term;
pub use term_table::TableMemory;
pub use terms::{CHARACTER_TERM, OPENING_TERM, SYMBOL_RUN, SYMBOL_TERM, opening_term};

use crate::container::{Container, partition_point};
use crate::error::Result;
use crate::manifest::SegmentEntry;

/// The numbers of the sections.
mod section {
    pub const FRAMES: usize = 0;
    pub const FRAME_OFFSETS: usize = 1;
    pub const CHUNKS: usize = 2;
    pub const DICTIONARY: usize = 3;
    pub const BLOBS: usize = 4;
    pub const FIRST_CHUNKS: usize = 5;
    pub const BLOBS_BY_KEY: usize = 6;
    pub const PAGES: usize = 7;
    pub const PAGE_OFFSETS: usize = 8;
    pub const CHUNK_SIGNATURES: usize = 9;
    pub const TERM_BLOCKS: usize = 10;
    pub const TERM_BLOCK_OFFSETS: usize = 11;
    pub const POSTINGS: usize = 12;
    pub const TERM_SIGNATURES: usize = 13;
    pub const ANALYSED_IN_PART: usize = 14;
    pub const BLOCK_SUMMARIES: usize = 15;
}

/// A chunk's position in its text: its offset and the line feeds before it, a u32 each.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Chunk {
    offset: U32,
    lines_before: U32,
}

impl Chunk {
    /// The offset of its first byte.
    pub fn offset(&self) -> usize {
        self.offset.get() as usize
    }

    /// The number of line feeds before it.
    pub fn lines_before(&self) -> usize {
        self.lines_before.get() as usize
    }
}

/// An open segment. Clones share the file.
#[derive(Clone)]
pub struct Segment {
    number: u32,
    pub(crate) file: Arc<Container>,
    /// The key of its dictionary in a [`Decompressor`]'s cache.
    dictionary_hash: u128,
}

impl Segment {
    pub(crate) fn new(entry: &SegmentEntry, file: Container) -> Result<Segment> {
        let dictionary_hash = u128::from_str_radix(&entry.dictionary, 16)
            .map_err(|_| file.damaged("the manifest misnames its dictionary"))?;
        Ok(Segment { number: entry.number, file: file.into(), dictionary_hash })
    }

    /// Rebuilds the manifest's entry for a leftover segment, and lists its blobs' keys.
    pub(crate) fn describe(number: u32, file: Container) -> Result<(SegmentEntry, Vec<BlobKey>)> {
        let segment = Segment { number, file: file.into(), dictionary_hash: 0 };
        let mut text_bytes = 0;
        let mut keys = Vec::with_capacity(segment.blob_count());
        for blob in 0..segment.blob_count() as u32 {
            let blob = segment.blob(blob)?;
            text_bytes += blob.bytes(View::Text) as u64;
            keys.push(blob.key);
        }
        let dictionary = dictionary::hash_of(&segment.dictionary()?);
        let version = segment.file.version;
        Ok((SegmentEntry { number, dictionary, text_bytes, full: false, version }, keys))
    }

    /// Its file number, by which snapshots refer to it.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Its size on disk.
    pub fn file_bytes(&self) -> u64 {
        self.file.file_bytes()
    }

    /// The number of chunks.
    pub fn chunk_count(&self) -> usize {
        self.file.count::<Chunk>(section::CHUNKS)
    }

    /// The number of blobs.
    pub fn blob_count(&self) -> usize {
        self.file.count::<U32>(section::BLOBS_BY_KEY)
    }

    /// The positions of a run of chunks in their text.
    pub fn chunks(&self, chunks: Range<usize>) -> Result<&[Chunk]> {
        self.file.records(section::CHUNKS, chunks)
    }

    /// Which chunks belong to which blob.
    pub fn chunk_owners(&self) -> Result<ChunkOwners<'_>> {
        let first_chunks: &[U32] = self.file.all(section::FIRST_CHUNKS)?;
        let is_valid = first_chunks.len() == self.blob_count() + 1
            && first_chunks[0] == 0
            && first_chunks[self.blob_count()].get() as usize == self.chunk_count();
        let owners = is_valid.then_some(ChunkOwners { first_chunks });
        owners.ok_or_else(|| self.file.damaged("its blobs miss chunks"))
    }

    /// The blobs whose analysis is incomplete, ascending.
    pub fn partly_analysed_blobs(&self) -> Result<Vec<u32>> {
        Ok(self.file.all::<U32>(section::ANALYSED_IN_PART)?.iter().map(|blob| blob.get()).collect())
    }

    /// The blob with this key.
    pub fn find_blob(&self, key: &BlobKey) -> Result<Option<u32>> {
        let blob_at = |rank| Ok(self.file.record::<U32>(section::BLOBS_BY_KEY, rank)?.get());
        let key_at = |rank| Ok(self.blob(blob_at(rank)?)?.key);
        let rank = partition_point(0..self.blob_count(), |rank| Ok(key_at(rank)? < *key))?;
        let is_match = rank < self.blob_count() && key_at(rank)? == *key;
        is_match.then(|| blob_at(rank)).transpose()
    }
}

/// See [`Segment::chunk_owners`].
#[derive(Clone, Copy)]
pub struct ChunkOwners<'a> {
    first_chunks: &'a [U32],
}

impl ChunkOwners<'_> {
    /// All the chunks of a blob, of either view.
    #[inline]
    pub fn chunks_of(self, blob: u32) -> Range<usize> {
        let bounds = self.first_chunks.get(blob as usize..blob as usize + 2);
        bounds.map_or(0..0, |bounds| bounds[0].get() as usize..bounds[1].get() as usize)
    }

    /// The blobs that own some of `chunks`, which has a bit for each chunk. They are ascending.
    pub fn blobs_in(self, chunks: &FixedBitSet) -> Vec<u32> {
        /// Going through all blobs is faster than through the chunks above this share of them.
        const DENSE_SHARE: usize = 6;
        if chunks.count_ones(..) * DENSE_SHARE < self.first_chunks.len() {
            return self.blobs_of(chunks.ones()).collect();
        }
        blobs_in_dense(self.first_chunks, chunks.as_slice())
    }

    /// The blobs that own `chunks`, which are ascending, each once.
    pub fn blobs_of(self, chunks: impl Iterator<Item = usize>) -> impl Iterator<Item = u32> {
        // The first blob that starts after the last chunk seen.
        let mut next = 0;
        chunks.filter_map(move |chunk| {
            let started = |first: &U32| first.get() <= chunk as u32;
            let ahead = &self.first_chunks[next..];
            // Counting needs no branch, and most blobs are this near.
            let near = ahead.first_chunk::<16>().filter(|near| !started(&near[15]));
            let passed = match near {
                Some(near) => {
                    near.iter().map(|first| u32::from(started(first))).sum::<u32>() as usize
                }
                None => ahead.partition_point(started),
            };
            next += passed;
            (passed > 0).then(|| next as u32 - 1)
        })
    }
}

/// A blob owns some of the set if more of it comes before the next blob than before this one.
#[multiversion::multiversion(targets("x86_64+popcnt+bmi2"))]
fn blobs_in_dense(first_chunks: &[U32], words: &[usize]) -> Vec<u32> {
    const WORD_BITS: usize = usize::BITS as usize;
    let mut total = 0;
    let mut ranked_words = Vec::with_capacity(words.len());
    for &word in words {
        ranked_words.push((total, word));
        total += word.count_ones();
    }
    let mut blobs = vec![0; first_chunks.len()];
    let mut count = 0;
    let mut last_rank = 0;
    for (blob, end) in (0..).zip(&first_chunks[1..]) {
        let end = end.get() as usize;
        let (before, word) = ranked_words.get(end / WORD_BITS).copied().unwrap_or((total, 0));
        let rank = before + (word & ((1 << (end % WORD_BITS)) - 1)).count_ones();
        blobs[count] = blob;
        count += usize::from(rank > last_rank);
        last_rank = rank;
    }
    blobs.truncate(count);
    blobs
}
