//! The text and names inside compressed files, archives and compiled code. No I/O.
//!
//! Nothing in a file is trusted: the text that is kept, the bytes that are inflated and the depth
//! of nesting all have a cap. Reaching one, or meeting damage, keeps what was read until then.

mod budget;
mod class_file;
mod compressed;
mod elf;
mod format;
mod java;
mod listing;
mod tarball;
mod zip;

use srcdex_syntax::{Analysis, Language, Shortfall};

use crate::budget::ByteBudget;
use crate::compressed::Payload;
use crate::format::Format;
use crate::listing::Listing;

/// Raised whenever [`unpack`] changes its answer for some file, so that files are read again.
pub const REVISION: u32 = 2;

/// What a file that is not text holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unpacked {
    /// The outermost format: `gzip` for a compressed tar file.
    pub container: Language,
    /// What there is to search.
    pub content: Content,
    /// [`Shortfall::UnpackedInPart`] if a cap or damage left something out.
    pub shortfall: Option<Shortfall>,
    /// Whether it is compiled code, compressed or not.
    pub is_compiled: bool,
}

/// The searchable part of a container.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// A compressed text file, whose language is still to be detected.
    Inner {
        /// The path without the compression's extension: `src/a.c` for `src/a.c.gz`.
        path: Vec<u8>,
        /// As [`srcdex_syntax::decode`] gives it.
        text: Vec<u8>,
    },
    /// Lines that name what is inside. Empty for a compressed file of no known format.
    Listing {
        /// UTF-8 whose only control characters are the line feeds that end its lines.
        text: Vec<u8>,
        /// The structure of `text`. Its shortfall is that of the [`Unpacked`].
        analysis: Analysis,
    },
}

/// What the file at `path` holds, as at most `limit` bytes of text, or `None` if its first bytes
/// are those of no known format.
pub fn unpack(path: &[u8], bytes: &[u8], limit: usize) -> Option<Unpacked> {
    let format = Format::of(bytes)?;
    // Spans have 32 bits.
    let limit = limit.min(i32::MAX as usize);
    let budget = ByteBudget::for_inflating(bytes.len(), limit);
    let mut listing = Listing::new(limit);
    let mut is_compiled = format.is_compiled();
    let container = if let Format::Compressed(compression) = format {
        let container = format.language();
        let layers = compressed::Layers::new(compression, path, bytes, &budget);
        match layers.open(&mut listing) {
            Payload::Text(compressed::Text { path, text, is_complete }) => {
                let shortfall = (!is_complete).then_some(Shortfall::UnpackedInPart);
                let content = Content::Inner { path, text };
                return Some(Unpacked { container, content, shortfall, is_compiled });
            }
            Payload::CompiledCode => is_compiled = true,
            Payload::Other => {}
        }
        container
    } else {
        list(format, path, bytes, &budget, &mut listing).language()
    };
    let (text, analysis) = listing.finish();
    let shortfall = analysis.shortfall;
    let content = Content::Listing { text, analysis };
    Some(Unpacked { container, content, shortfall, is_compiled })
}

/// Lists a file that is all in memory, and returns the format that it proved to have.
fn list(
    format: Format,
    path: &[u8],
    bytes: &[u8],
    budget: &ByteBudget,
    listing: &mut Listing,
) -> Format {
    match format {
        Format::Zip | Format::Jar => return zip::list(path, bytes, budget, listing),
        Format::Tar => tarball::list(bytes, listing),
        Format::JavaClass => java::list(bytes, listing),
        Format::Elf => elf::list(bytes, listing),
        Format::Compressed(_) => listing.mark_partial(),
    }
    format
}
