//! gzip, bzip2, xz and zstd: one file each, read by its own type.

use std::io::{BufRead, BufReader, Cursor, Read};

use srcdex_syntax::{BINARY_PROBE_BYTES, decode};

use crate::budget::{ByteBudget, fill, max_buffered_bytes};
use crate::format::{Compression, Format, strip_suffix};
use crate::listing::Listing;
use crate::tarball;

/// A file can be made to inflate to itself.
const MAX_LAYERS: usize = 3;
/// Twice the dictionary of `xz -9`.
const MAX_XZ_MEMORY_KIB: u32 = 130 << 10;
const BUFFER_BYTES: usize = 64 << 10;
/// Extensions of compressed files, and what takes their place.
const EXTENSIONS: &[(&str, &str)] = &[
    (".gz", ""),
    (".gzip", ""),
    (".bz2", ""),
    (".bz", ""),
    (".xz", ""),
    (".zst", ""),
    (".svgz", ".svg"),
];

/// A text file that was compressed.
pub(crate) struct Text {
    pub path: Vec<u8>,
    pub text: Vec<u8>,
    pub is_complete: bool,
}

/// What the layers hold.
pub(crate) enum Payload {
    Text(Text),
    CompiledCode,
    Other,
}

/// The stream inside one or more layers of compression.
pub(crate) struct Layers<'a> {
    path: Vec<u8>,
    /// The start of the content, already read from `stream`.
    head: Vec<u8>,
    stream: Box<dyn BufRead + 'a>,
    depth: usize,
    is_damaged: bool,
    budget: &'a ByteBudget,
}

impl<'a> Layers<'a> {
    pub fn new(
        compression: Compression,
        path: &[u8],
        bytes: &'a [u8],
        budget: &'a ByteBudget,
    ) -> Layers<'a> {
        let path = path.to_vec();
        let stream = Box::new(bytes);
        Layers { path, head: Vec::new(), stream, depth: 0, is_damaged: false, budget }
            .decompress(compression)
    }

    /// The text inside, if it is text. Anything else goes to `listing`.
    pub fn open(mut self, listing: &mut Listing) -> Payload {
        let format = Format::of(&self.head);
        match format {
            Some(Format::Compressed(inner)) if self.depth < MAX_LAYERS => {
                return self.decompress(inner).open(listing);
            }
            Some(Format::Compressed(_)) => listing.mark_partial(),
            Some(Format::Tar) => {
                // The headers have checksums of their own, so what follows them does not matter.
                tarball::list(self.head.chain(self.stream), listing);
                return Payload::Other;
            }
            Some(format) => {
                if !self.read_up_to(max_buffered_bytes(listing.limit())) {
                    listing.mark_partial();
                }
                crate::list(format, &self.path, &self.head, self.budget, listing);
            }
            None if decode(&self.head).is_some() => {
                return Payload::Text(self.into_text(listing.limit()));
            }
            None => {}
        }
        if self.is_damaged {
            listing.mark_partial();
        }
        if format.is_some_and(Format::is_compiled) { Payload::CompiledCode } else { Payload::Other }
    }

    fn decompress(self, compression: Compression) -> Layers<'a> {
        let compressed = Cursor::new(self.head).chain(self.stream);
        let decoder: Box<dyn Read + 'a> = match compression {
            Compression::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(compressed)),
            Compression::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(compressed)),
            // It refuses a window above 128 MiB by itself.
            Compression::Zstd => match zstd::Decoder::with_buffer(compressed) {
                Ok(decoder) => Box::new(decoder),
                Err(_) => {
                    return Layers {
                        head: Vec::new(),
                        stream: Box::new(std::io::empty()),
                        is_damaged: true,
                        ..self
                    };
                }
            },
            Compression::Xz => {
                Box::new(lzma_rust2::XzReader::new_mem_limit(compressed, true, MAX_XZ_MEMORY_KIB))
            }
        };
        let mut inner = Layers {
            path: inner_path(&self.path),
            head: Vec::new(),
            stream: Box::new(BufReader::with_capacity(BUFFER_BYTES, self.budget.meter(decoder))),
            depth: self.depth + 1,
            ..self
        };
        inner.read_up_to(BINARY_PROBE_BYTES);
        inner
    }

    /// Extends `head` to just over `size` bytes, and says whether the stream has at most `size`.
    fn read_up_to(&mut self, size: usize) -> bool {
        if fill(&mut self.head, size + 1, &mut self.stream).is_err() {
            self.is_damaged = true;
            // A decoder that has failed must not be read again.
            self.stream = Box::new(std::io::empty());
        }
        self.head.len() <= size
    }

    fn into_text(mut self, limit: usize) -> Text {
        // UTF-16 takes up to twice the room of its text, plus a byte order mark.
        let is_utf16 = matches!(self.head[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        let is_all_read = self.read_up_to(limit.saturating_mul(1 + usize::from(is_utf16)) + 3);
        let decoded = decode(&self.head);
        let has_binary_end = decoded.as_ref().is_none_or(|decoded| decoded.truncated);
        let mut text = decoded.map(|decoded| decoded.text.into_owned()).unwrap_or_default();
        let fits = is_all_read && text.len() <= limit;
        if !fits {
            text.truncate(truncation_point(&text, limit));
        }
        Text { path: self.path, text, is_complete: fits && !has_binary_end && !self.is_damaged }
    }
}

/// The last end of a line within `limit` or, in one long line, the last end of a character.
fn truncation_point(text: &[u8], limit: usize) -> usize {
    let limit = limit.min(text.len());
    let starts_character = |at: &usize| text.get(*at).is_none_or(|byte| byte & 0xc0 != 0x80);
    match memchr::memrchr2(b'\n', b'\r', &text[..limit]) {
        Some(line_end) => line_end + 1,
        None => (0..=limit).rev().find(starts_character).unwrap_or(0),
    }
}

fn inner_path(path: &[u8]) -> Vec<u8> {
    let stripped = |&(outer, inner)| Some((strip_suffix(path, outer)?, inner));
    let (stem, extension) = EXTENSIONS.iter().find_map(stripped).unwrap_or((path, ""));
    [stem, extension.as_bytes()].concat()
}
