//! A small file whose changes take effect at once.

use std::io;
use std::path::Path;

use parking_lot::Mutex;

/// Caches the parsed form of a file. The file is read on every call, since its size and times can
/// miss an edit, and is parsed only when its bytes differ.
pub struct CachedFile<T>(Mutex<Option<Entry<T>>>);

struct Entry<T> {
    content: Result<Vec<u8>, io::ErrorKind>,
    parsed: T,
}

impl<T: Clone> CachedFile<T> {
    pub fn new() -> CachedFile<T> {
        CachedFile(Mutex::new(None))
    }

    pub fn get(&self, path: &Path, parse: impl FnOnce(Result<&[u8], &io::Error>) -> T) -> T {
        self.parsed(std::fs::read(path), parse)
    }

    /// The same, for what was read elsewhere.
    pub fn parsed(
        &self,
        read: io::Result<Vec<u8>>,
        parse: impl FnOnce(Result<&[u8], &io::Error>) -> T,
    ) -> T {
        let mut cached = self.0.lock();
        if let Some(Entry { content, parsed }) = &*cached
            && content.as_ref().map_err(|kind| *kind) == read.as_ref().map_err(io::Error::kind)
        {
            return parsed.clone();
        }
        let parsed = parse(read.as_deref());
        cached.insert(Entry { content: read.map_err(|error| error.kind()), parsed }).parsed.clone()
    }
}
