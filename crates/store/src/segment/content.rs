//! Cutting text into chunks, and compressing them one by one with a shared dictionary.
//!
//! A frame is a block of LZ4, whose dictionary is plain text. Before version 3 of the segment, it is
//! one of `zstd_frames.rs`.

use std::io;
use std::ops::Range;

use lzzzz::lz4;
use zstd::zstd_safe::DCtx;

use super::dictionary::PreparedDictionary;
use super::zstd_frames::new_context;
use super::{Segment, section};
use crate::error::Result;
use crate::format::FIRST_LZ4_VERSION;

/// A chunk ends at the first line feed after this many bytes, unless little would be left.
pub const CHUNK_BYTES: usize = 4096;
/// Larger texts are mostly generated tables, which compress well and hold few of the matches that
/// people look for. Their chunks are twice the size.
const LARGE_TEXT_BYTES: usize = 1 << 20;
/// For each thread.
const MAX_CACHED_DICTIONARIES: usize = 8;

/// The chunks of `text`.
pub(super) fn split(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let size = if text.len() > LARGE_TEXT_BYTES { 2 * CHUNK_BYTES } else { CHUNK_BYTES };
    std::iter::from_fn(move || {
        let beyond = text.get(size..).filter(|tail| tail.len() > size / 2);
        let line_feed = beyond.and_then(|tail| memchr::memchr(b'\n', tail));
        let length = line_feed.map_or(text.len(), |line_feed| size + line_feed + 1);
        text.split_off(..length).filter(|chunk| !chunk.is_empty())
    })
}

pub(super) struct Compressor {
    dictionary: lz4::Compressor<'static>,
    context: lz4::Compressor<'static>,
    frame: Vec<u8>,
}

impl Compressor {
    pub fn new(dictionary: &[u8]) -> io::Result<Compressor> {
        Ok(Compressor {
            dictionary: lz4::Compressor::with_dict_slow(dictionary.to_vec())?,
            context: lz4::Compressor::new()?,
            frame: Vec::new(),
        })
    }

    pub fn compress(&mut self, bytes: &[u8]) -> io::Result<&[u8]> {
        // Detaching makes it forget the last chunk.
        self.context.attach_dict(None);
        self.context.attach_dict(Some(&mut self.dictionary));
        self.frame.clear();
        self.context.next_to_vec(bytes, &mut self.frame, lz4::ACC_LEVEL_DEFAULT)?;
        Ok(&self.frame)
    }
}

/// Working memory for reading the segments of one store. Each thread keeps one.
#[derive(Default)]
pub struct Decompressor {
    page_context: Option<DCtx<'static>>,
    /// A cache, the most recently used first.
    dictionaries: Vec<PreparedDictionary>,
    frames: Vec<u8>,
}

impl Segment {
    /// The dictionary that its chunks are compressed with.
    pub fn dictionary(&self) -> Result<Vec<u8>> {
        let whole = 0..self.file.count::<u8>(section::DICTIONARY);
        Ok(self.file.read(section::DICTIONARY, whole, &mut Vec::new())?.to_vec())
    }

    /// Fills `out`, which has the length of a run of chunks, with their text.
    pub fn read_chunks(
        &self,
        chunks: Range<usize>,
        decompressor: &mut Decompressor,
        mut out: &mut [u8],
    ) -> Result<()> {
        let Decompressor { dictionaries, frames, .. } = decompressor;
        let is_lz4 = self.file.version >= FIRST_LZ4_VERSION;
        let is_ours = |cached: &PreparedDictionary| {
            cached.hash == self.dictionary_hash && cached.is_lz4() == is_lz4
        };
        let malformed = || self.file.damaged("a chunk does not decompress");
        match dictionaries.iter().position(is_ours) {
            Some(position) => dictionaries[..=position].rotate_right(1),
            None => {
                let bytes = self.file.all(section::DICTIONARY)?;
                let prepared = match is_lz4 {
                    true => Some(PreparedDictionary::for_lz4(self.dictionary_hash, bytes)),
                    false => PreparedDictionary::for_zstd(self.dictionary_hash, bytes),
                };
                dictionaries.truncate(MAX_CACHED_DICTIONARIES - 1);
                dictionaries.insert(0, prepared.ok_or_else(malformed)?);
            }
        }
        let dictionary = &mut dictionaries[0];
        for frame in
            self.file.read_items(section::FRAME_OFFSETS, section::FRAMES, chunks, frames)?
        {
            let length = dictionary.decompress(frame, out).ok_or_else(malformed)?;
            out = &mut out[length..];
        }
        if out.is_empty() { Ok(()) } else { Err(malformed()) }
    }

    /// Replaces `out` with the content of a page of annotations.
    pub(super) fn read_page(
        &self,
        page: usize,
        decompressor: &mut Decompressor,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let Decompressor { page_context, frames, .. } = decompressor;
        let mut frames =
            self.file.read_items(section::PAGE_OFFSETS, section::PAGES, page..page + 1, frames)?;
        let decompressed = frames.next().and_then(|mut frame| {
            let length = crate::varint::take(&mut frame)?;
            out.clear();
            out.try_reserve(length as usize).ok()?;
            page_context.get_or_insert_with(new_context).decompress(out, frame).ok()
        });
        let malformed = || self.file.damaged("a page of annotations does not decompress");
        decompressed.map(drop).ok_or_else(malformed)
    }
}
