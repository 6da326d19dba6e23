//! The zstd dictionary of a segment's chunks: making one, and decompressing with it.

use std::ptr::NonNull;

use zstd::zstd_safe::{DCtx, DDict, zstd_sys};

const DICTIONARY_BYTES: usize = 112 * 1024;
/// The length of the pieces of a dictionary, zstd's `k`. Letting zstd search for the best takes five
/// times as long, and gains nothing.
const PIECE_BYTES: u32 = 400;
/// Enough for every chunk without very long lines.
const OUTPUT_BYTES: usize = 16 * 1024;

/// The hash that identifies `dictionary` in the manifest.
pub(super) fn hash_of(dictionary: &[u8]) -> String {
    blake3::hash(dictionary).to_hex()[..32].to_owned()
}

/// A dictionary for text like `samples`. It is empty if they are too few to learn from.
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

/// A dictionary followed in memory by an output buffer. zstd treats the two as contiguous text, and
/// copies from the dictionary without a function call, which saves a sixth of the time.
pub(super) struct PreparedDictionary {
    pub hash: u128,
    /// It borrows the start of `_memory`, so it must be dropped first.
    tables: Option<DDict<'static>>,
    output: NonNull<[u8]>,
    _memory: Vec<u8>,
}

#[allow(unsafe_code)]
// SAFETY: `output` points into memory that this owns, and that nothing else can reach.
unsafe impl Send for PreparedDictionary {}

impl PreparedDictionary {
    /// `None` if `dictionary` is malformed.
    pub fn new(hash: u128, dictionary: &[u8]) -> Option<PreparedDictionary> {
        // The call below would panic at malformed tables, which are all in the first bytes.
        DDict::try_create(&dictionary[..dictionary.len().min(2048)])?;
        let mut memory = Vec::with_capacity(dictionary.len() + OUTPUT_BYTES);
        memory.extend_from_slice(dictionary);
        memory.resize(dictionary.len() + OUTPUT_BYTES, 0);
        let whole = std::ptr::slice_from_raw_parts_mut(memory.as_mut_ptr(), memory.len());
        #[allow(unsafe_code)]
        // SAFETY: the vector is never touched again, so its bytes stay where they are until it is
        // dropped, after the two parts of it. Those do not overlap.
        let (text, output) = unsafe { (*whole).split_at_mut(dictionary.len()) };
        let tables = if text.is_empty() { None } else { Some(DDict::create_by_reference(text)) };
        Some(PreparedDictionary { hash, tables, output: output.into(), _memory: memory })
    }

    /// Puts the content of `frame` at the start of `out`, and returns its length.
    pub fn decompress(
        &mut self,
        context: &mut DCtx<'_>,
        frame: &[u8],
        out: &mut [u8],
    ) -> Option<usize> {
        let Some(tables) = &self.tables else { return context.decompress(out, frame).ok() };
        #[allow(unsafe_code)]
        // SAFETY: the buffer lives as long as `self`, which is borrowed exclusively.
        let output = unsafe { self.output.as_mut() };
        let Ok(length) = context.decompress_using_ddict(output, frame, tables) else {
            // The chunk may be too large for the output buffer.
            return context.decompress_using_ddict(out, frame, tables).ok();
        };
        out.get_mut(..length)?.copy_from_slice(&output[..length]);
        Some(length)
    }
}
