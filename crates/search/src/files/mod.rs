//! Reading the index as a tree of files: folders, a file's bytes, and its highlighted lines.

mod bytes;
mod folder;
mod highlight;
mod lines;
mod occurrences;
mod outline;
mod passage;
mod sides;

use srcdex_reader::Index;
use srcdex_reader::text::TextReader;

pub(crate) use self::folder::file_stats;
pub use bytes::FileBytes;
pub use lines::view_bytes;
pub use occurrences::occurrences_in_bytes;
pub use passage::Passage;

/// Reads files and folders on one thread. Keep it for many reads, since it reuses its buffers.
pub struct FileReader<'a> {
    index: &'a Index,
    reader: TextReader,
}

impl<'a> FileReader<'a> {
    /// It allocates nothing until it reads.
    pub fn new(index: &'a Index) -> FileReader<'a> {
        FileReader { index, reader: TextReader::default() }
    }
}
