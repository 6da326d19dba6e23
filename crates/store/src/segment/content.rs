//! Cutting text into chunks, and compressing them one by one with a shared dictionary.

use std::io;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx, DDict};

use super::{Segment, section};
use crate::error::Result;

/// A chunk ends at the first line feed after this many bytes, unless little would be left.
pub const CHUNK_BYTES: usize = 4096;
/// Larger texts are mostly generated tables, which compress well and hold few of the matches that
/// people look for. Their chunks are twice the size.
const LARGE_TEXT_BYTES: usize = 1 << 20;
const DICTIONARY_BYTES: usize = 112 * 1024;
/// Level 3 saves a twentieth of the space, and takes two thirds longer.
const LEVEL: i32 = 1;
/// The level's own table would hold only a small part of the dictionary.
const HASH_BITS: u32 = 15;

/// The chunks of `text`.
pub(super) fn split(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let size = if text.len() > LARGE_TEXT_BYTES { 2 * CHUNK_BYTES } else { CHUNK_BYTES };
    std::iter::from_fn(move || {
        let beyond = text.get(size..).filter(|rest| rest.len() > size / 2);
        let line_feed = beyond.and_then(|rest| memchr::memchr(b'\n', rest));
        let length = line_feed.map_or(text.len(), |line_feed| size + line_feed + 1);
        text.split_off(..length).filter(|chunk| !chunk.is_empty())
    })
}

/// A dictionary for text like `samples`. It is empty if they are too few to learn from.
pub fn train_dictionary(samples: &[Vec<u8>]) -> Vec<u8> {
    zstd::dict::from_samples(samples, DICTIONARY_BYTES).unwrap_or_default()
}

fn failure(code: usize) -> io::Error {
    io::Error::other(zstd_safe::get_error_name(code))
}

pub(super) struct Compressor {
    context: CCtx<'static>,
    frame: Vec<u8>,
}

impl Compressor {
    pub fn new(dictionary: &[u8]) -> io::Result<Compressor> {
        let mut context = CCtx::create();
        context.set_parameter(CParameter::CompressionLevel(LEVEL)).map_err(failure)?;
        context.set_parameter(CParameter::HashLog(HASH_BITS)).map_err(failure)?;
        context.set_parameter(CParameter::DictIdFlag(false)).map_err(failure)?;
        context.load_dictionary(dictionary).map_err(failure)?;
        Ok(Compressor { context, frame: Vec::new() })
    }

    pub fn compress(&mut self, bytes: &[u8]) -> io::Result<&[u8]> {
        self.frame.clear();
        self.frame.reserve(zstd_safe::compress_bound(bytes.len()));
        self.context.compress2(&mut self.frame, bytes).map_err(failure)?;
        Ok(&self.frame)
    }
}

/// A dictionary, loaded on first use. Segments with the same one share it: zstd is slow to switch.
pub(crate) type SharedDictionary = Arc<OnceLock<Option<DDict<'static>>>>;

/// Working memory for reading segments. Each thread keeps one.
#[derive(Default)]
pub struct Decompressor {
    context: Option<DCtx<'static>>,
    /// Its own, since zstd is slow to take a dictionary up again.
    page_context: Option<DCtx<'static>>,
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
        let dictionary = match self.dictionary.get() {
            Some(loaded) => loaded,
            None => {
                let bytes: &[u8] = self.file.all(section::DICTIONARY)?;
                self.dictionary
                    .get_or_init(|| (!bytes.is_empty()).then(|| DDict::try_create(bytes))?)
            }
        };
        let malformed = || self.file.damaged("a chunk does not decompress");
        let context = decompressor.context.get_or_insert_with(DCtx::create);
        for frame in self.file.read_items(
            (section::FRAME_OFFSETS, section::FRAMES),
            chunks,
            &mut decompressor.frames,
        )? {
            let length = match dictionary {
                Some(dictionary) => context.decompress_using_ddict(out, frame, dictionary),
                None => context.decompress(out, frame),
            };
            out = &mut out[length.map_err(|_| malformed())?..];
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
        let mut frames = self.file.read_items(
            (section::PAGE_OFFSETS, section::PAGES),
            page..page + 1,
            &mut decompressor.frames,
        )?;
        let expanded = frames.next().and_then(|frame| {
            let length = zstd_safe::get_frame_content_size(frame).ok()??;
            out.clear();
            out.try_reserve(u32::try_from(length).ok()? as usize).ok()?;
            decompressor.page_context.get_or_insert_with(DCtx::create).decompress(out, frame).ok()
        });
        expanded
            .map(drop)
            .ok_or_else(|| self.file.damaged("a page of annotations does not decompress"))
    }
}
