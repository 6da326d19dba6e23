//! Cutting text into chunks, and compressing them one by one with a shared dictionary.

use std::io;

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx, DDict};

use super::{Segment, section};
use crate::error::Result;

/// A chunk ends at the first line feed after this many bytes.
pub const CHUNK_BYTES: usize = 4096;
const DICTIONARY_BYTES: usize = 112 * 1024;
const LEVEL: i32 = 1;
/// No frame is larger, whatever its header claims.
const MAX_FRAME_BYTES: u64 = u32::MAX as u64;

/// The chunks of `text`.
pub(super) fn split(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let beyond = text.get(CHUNK_BYTES..).and_then(|rest| memchr::memchr(b'\n', rest));
        let length = beyond.map_or(text.len(), |line_feed| CHUNK_BYTES + line_feed + 1);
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

/// Working memory for reading segments. Each thread keeps one.
#[derive(Default)]
pub struct Decompressor {
    context: Option<DCtx<'static>>,
    /// How many chunks it has read.
    pub chunks_read: u64,
    /// How much text they held.
    pub bytes_read: u64,
}

impl Decompressor {
    /// Appends the content of `frame` to `out`, and returns its length.
    pub(super) fn append(
        &mut self,
        frame: &[u8],
        dictionary: Option<&DDict<'_>>,
        out: &mut Vec<u8>,
    ) -> Option<usize> {
        let length =
            zstd_safe::get_frame_content_size(frame).ok()?.filter(|&n| n <= MAX_FRAME_BYTES)?;
        // With room to spare, zstd copies in wide strides to the very end.
        out.try_reserve(length as usize + 64).ok()?;
        let context = self.context.get_or_insert_with(DCtx::create);
        let start = out.len();
        let mut tail = io::Cursor::new(out);
        tail.set_position(start as u64);
        match dictionary {
            Some(dictionary) => context.decompress_using_ddict(&mut tail, frame, dictionary).ok(),
            None => context.decompress(&mut tail, frame).ok(),
        }
    }
}

impl Segment {
    /// The dictionary that its chunks are compressed with.
    pub fn dictionary(&self) -> Result<&[u8]> {
        self.file.all(section::DICTIONARY)
    }

    /// Appends the text of `chunks` to `out`.
    pub fn read_chunks(
        &self,
        chunks: std::ops::Range<usize>,
        decompressor: &mut Decompressor,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let dictionary = match self.dictionary.get() {
            Some(loaded) => loaded,
            None => {
                let bytes = self.dictionary()?;
                self.dictionary
                    .get_or_init(|| (!bytes.is_empty()).then(|| DDict::try_create(bytes))?)
            }
        };
        for chunk in chunks {
            let frame = self.file.item(section::FRAME_OFFSETS, section::FRAMES, chunk)?;
            let length = decompressor.append(frame, dictionary.as_ref(), out);
            let length = length.ok_or_else(|| self.file.damaged("a chunk does not decompress"))?;
            decompressor.chunks_read += 1;
            decompressor.bytes_read += length as u64;
        }
        Ok(())
    }
}
