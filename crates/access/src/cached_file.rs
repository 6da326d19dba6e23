//! A small file whose changes count at once.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use crate::lock;

/// What a file was last understood to say. It is read for every question, since its size and times
/// can miss an edit, and parsed only when it differs.
pub struct CachedFile<T>(Mutex<Option<(Content, T)>>);

type Content = Result<Vec<u8>, io::ErrorKind>;

impl<T: Clone> CachedFile<T> {
    pub fn new() -> CachedFile<T> {
        CachedFile(Mutex::new(None))
    }

    pub fn get(&self, path: &Path, parse: impl FnOnce(Result<&[u8], &io::Error>) -> T) -> T {
        let read = std::fs::read(path);
        let mut last = lock(&self.0);
        if let Some((content, parsed)) = &*last
            && content.as_ref().map_err(|kind| *kind) == read.as_ref().map_err(io::Error::kind)
        {
            return parsed.clone();
        }
        let parsed = parse(read.as_deref());
        *last = Some((read.map_err(|error| error.kind()), parsed.clone()));
        parsed
    }
}
