//! Cutting text into chunks, and compressing them one by one with a shared dictionary.
//!
//! Frames are zstd's, without the magic number and the size of their content.

use std::io;
use std::ops::Range;

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx, DParameter, DictAttachPref, FrameFormat};

use super::dictionary::PreparedDictionary;
use super::{Segment, section};
use crate::error::Result;

/// A chunk ends at the first line feed after this many bytes, unless little would be left.
pub const CHUNK_BYTES: usize = 4096;
/// Larger texts are mostly generated tables, which compress well and hold few of the matches that
/// people look for. Their chunks are twice the size.
const LARGE_TEXT_BYTES: usize = 1 << 20;
/// Level 3 saves a twentieth of the space, and takes two thirds longer.
const LEVEL: i32 = 1;
/// The level's default hash table would cover only a small part of the dictionary.
const HASH_BITS: u32 = 15;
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

fn io_error(code: usize) -> io::Error {
    io::Error::other(zstd_safe::get_error_name(code))
}

pub(super) struct Compressor {
    context: CCtx<'static>,
    frame: Vec<u8>,
}

impl Compressor {
    pub fn new(dictionary: &[u8]) -> io::Result<Compressor> {
        let mut context = CCtx::create();
        for parameter in [
            CParameter::CompressionLevel(LEVEL),
            CParameter::HashLog(HASH_BITS),
            CParameter::DictIdFlag(false),
            CParameter::Format(FrameFormat::Magicless),
            CParameter::ContentSizeFlag(false),
            // Otherwise the dictionary's tables are copied for each large chunk.
            CParameter::ForceAttachDict(DictAttachPref::ForceAttach),
        ] {
            context.set_parameter(parameter).map_err(io_error)?;
        }
        context.load_dictionary(dictionary).map_err(io_error)?;
        Ok(Compressor { context, frame: Vec::new() })
    }

    pub fn compress(&mut self, bytes: &[u8]) -> io::Result<&[u8]> {
        self.frame.clear();
        self.frame.reserve(zstd_safe::compress_bound(bytes.len()));
        self.context.compress2(&mut self.frame, bytes).map_err(io_error)?;
        Ok(&self.frame)
    }
}

/// Working memory for reading the segments of one store. Each thread keeps one.
#[derive(Default)]
pub struct Decompressor {
    context: Option<DCtx<'static>>,
    /// Pages have no dictionary. They get a context of their own, since switching back to a
    /// dictionary is slow.
    page_context: Option<DCtx<'static>>,
    /// A cache, the most recently used first.
    dictionaries: Vec<PreparedDictionary>,
    frames: Vec<u8>,
}

fn new_context() -> DCtx<'static> {
    let mut context = DCtx::create();
    // If this fails, decompression fails too, and reports it.
    let _ = context.set_parameter(DParameter::Format(FrameFormat::Magicless));
    context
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
        let Decompressor { context, dictionaries, frames, .. } = decompressor;
        let malformed = || self.file.damaged("a chunk does not decompress");
        match dictionaries.iter().position(|cached| cached.hash == self.dictionary_hash) {
            Some(position) => dictionaries[..=position].rotate_right(1),
            None => {
                let bytes = self.file.all(section::DICTIONARY)?;
                let prepared = PreparedDictionary::new(self.dictionary_hash, bytes);
                dictionaries.truncate(MAX_CACHED_DICTIONARIES - 1);
                dictionaries.insert(0, prepared.ok_or_else(malformed)?);
            }
        }
        let context = context.get_or_insert_with(new_context);
        let dictionary = &mut dictionaries[0];
        for frame in
            self.file.read_items(section::FRAME_OFFSETS, section::FRAMES, chunks, frames)?
        {
            let length = dictionary.decompress(context, frame, out).ok_or_else(malformed)?;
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
