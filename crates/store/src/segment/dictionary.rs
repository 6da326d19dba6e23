//! The dictionary of a segment's chunks: making one, and decompressing with it.

use lzzzz::lz4;
use zstd::zstd_safe::{DCtx, zstd_sys};

use super::zstd_frames::new_context;

/// LZ4 reaches back no further.
pub(super) const DICTIONARY_BYTES: usize = 64 * 1024;
/// The length of the pieces of a dictionary, zstd's `k`. Letting zstd search for the best takes five
/// times as long, and gains nothing.
const PIECE_BYTES: u32 = 400;
/// Enough for every chunk without very long lines.
const OUTPUT_BYTES: usize = 16 * 1024;

/// The hash that identifies `dictionary` in the manifest.
pub(super) fn hash_of(dictionary: &[u8]) -> String {
    blake3::hash(dictionary).to_hex()[..32].to_owned()
}

/// A dictionary for text like `samples`. It is empty if they are too few to learn from. zstd's
/// trainer puts a small header before the text, which LZ4 takes for more text.
pub fn train_dictionary(samples: &[Vec<u8>]) -> Vec<u8> {
    let text = samples.concat();
    let sizes = samples.iter().map(Vec::len).collect::<Vec<_>>();
    let mut dictionary = vec![0u8; DICTIONARY_BYTES];
    #[allow(unsafe_code)]
    // SAFETY: zero asks for the default of each parameter, all of which are numbers. Each pointer
    // comes with the length of its own vector, and `sizes` add up to that of `text`.
    let length = unsafe {
        let parameters = zstd_sys::ZDICT_fastCover_params_t {
            k: PIECE_BYTES,
            d: 8,
            accel: 4,
            ..std::mem::zeroed()
        };
        zstd_sys::ZDICT_trainFromBuffer_fastCover(
            dictionary.as_mut_ptr().cast(),
            dictionary.len(),
            text.as_ptr().cast(),
            sizes.as_ptr(),
            sizes.len() as u32,
            parameters,
        )
    };
    // An error's code is larger than any length.
    dictionary.get(..length).unwrap_or_default().to_vec()
}

/// A dictionary that is ready for decompressing.
pub(super) struct PreparedDictionary {
    pub hash: u128,
    codec: Codec,
}

enum Codec {
    /// The dictionary, and then an output buffer. LZ4 treats the two as one text, and copies from
    /// the dictionary without a function call, which saves a third of the time.
    Lz4(Vec<u8>),
    Zstd(DCtx<'static>),
}

impl PreparedDictionary {
    pub fn for_lz4(hash: u128, dictionary: &[u8]) -> PreparedDictionary {
        PreparedDictionary { hash, codec: Codec::Lz4([dictionary, &[0; OUTPUT_BYTES]].concat()) }
    }

    /// `None` if `dictionary` is malformed.
    pub fn for_zstd(hash: u128, dictionary: &[u8]) -> Option<PreparedDictionary> {
        let mut context = new_context();
        context.load_dictionary(dictionary).ok()?;
        Some(PreparedDictionary { hash, codec: Codec::Zstd(context) })
    }

    pub fn is_lz4(&self) -> bool {
        matches!(self.codec, Codec::Lz4(_))
    }

    /// Puts the content of `frame` at the start of `out`, and returns its length.
    pub fn decompress(&mut self, frame: &[u8], out: &mut [u8]) -> Option<usize> {
        let memory = match &mut self.codec {
            Codec::Lz4(memory) => memory,
            Codec::Zstd(context) => return context.decompress(out, frame).ok(),
        };
        let (dictionary, output) = memory.split_last_chunk_mut::<OUTPUT_BYTES>()?;
        let Ok(length) = lz4::decompress_with_dict(frame, output, dictionary) else {
            // The chunk may be too large for the output buffer.
            return lz4::decompress_with_dict(frame, out, dictionary).ok();
        };
        out.get_mut(..length)?.copy_from_slice(&output[..length]);
        Some(length)
    }
}
