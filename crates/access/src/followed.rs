//! A small file whose changes count at once.

use std::io;
use std::path::Path;
use std::sync::Mutex;

use crate::lock;

/// What a file was last understood to say. It is read for every question, since its size and times
/// can miss an edit, and parsed only when it differs.
pub struct Followed<T>(Mutex<Option<(Content, T)>>);

type Content = Result<Vec<u8>, io::ErrorKind>;

impl<T: Clone> Followed<T> {
    pub fn new() -> Followed<T> {
        Followed(Mutex::new(None))
    }

    pub fn get(&self, path: &Path, parse: impl FnOnce(Result<&[u8], &io::Error>) -> T) -> T {
        let read = std::fs::read(path);
        let mut last = lock(&self.0);
        if let Some((known, meaning)) = &*last
            && known.as_ref().map_err(|kind| *kind) == read.as_ref().map_err(io::Error::kind)
        {
            return meaning.clone();
        }
        let meaning = parse(read.as_deref());
        *last = Some((read.map_err(|error| error.kind()), meaning.clone()));
        meaning
    }
}
