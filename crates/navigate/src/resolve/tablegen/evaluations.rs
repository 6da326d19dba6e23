//! Evaluating a root file, and keeping the result for later requests of the same process.

use std::sync::Arc;

use parking_lot::Mutex;
use srcdex_tablegen::{Files, Records};

use crate::cache::FileCache;
use crate::corpus::ContentKey;
use crate::site::FileNumber;

const MAX_CACHED_BYTES: usize = 256 << 20;
const MAX_CACHED_ROOTS: usize = 32;

/// The most recently used come last.
static CACHE: Mutex<Vec<Arc<Cached>>> = Mutex::new(Vec::new());

/// An `include`, and what it found.
struct Include {
    from: usize,
    path: Vec<u8>,
    content: Option<ContentKey>,
}

/// An entry is used only if the asker's own view of the index has the same files, so it can be
/// neither stale nor show what the asker may not read.
struct Cached {
    root: ContentKey,
    includes: Vec<Include>,
    records: Arc<Mutex<Records>>,
}

/// The records of a root file, and the files that their places refer to.
pub(super) struct Evaluation {
    pub records: Arc<Mutex<Records>>,
    pub files: Vec<FileNumber>,
}

struct Loader<'c, 'a> {
    cache: &'c FileCache<'a>,
    files: Vec<FileNumber>,
    includes: Vec<Include>,
    /// Whether some file is an unsaved buffer.
    is_unsaved: bool,
}

impl Loader<'_, '_> {
    /// An include is looked for from its own file, and then from the root.
    fn find(&mut self, from: usize, path: &[u8]) -> Option<FileNumber> {
        let from_file = |&file: &FileNumber| self.cache.included(file, &[path]).pop();
        let file = [*self.files.get(from)?, self.files[0]].iter().find_map(from_file)?;
        self.files.push(file);
        Some(file)
    }

    fn finds_same(&mut self, cached: &Cached) -> bool {
        self.files.truncate(1);
        cached.includes.iter().all(|Include { from, path, content }| {
            self.find(*from, path).map(|file| self.cache.content_key(file)) == content.map(Some)
        })
    }
}

impl Files for Loader<'_, '_> {
    fn include(&mut self, from: usize, path: &[u8]) -> Option<(usize, Vec<u8>)> {
        let file = self.find(from, path);
        let content = file.and_then(|file| self.cache.content_key(file));
        self.is_unsaved |= file.is_some() && content.is_none();
        self.includes.push(Include { from, path: path.to_vec(), content });
        let text = self.cache.scan(file?, |source| source.text().to_vec())?;
        Some((self.files.len() - 1, text))
    }
}

pub(super) fn evaluate(cache: &FileCache<'_>, root: FileNumber) -> Option<Evaluation> {
    let key = cache.content_key(root);
    let mut loader = Loader { cache, files: vec![root], includes: Vec::new(), is_unsaved: false };
    let earlier: Vec<_> =
        CACHE.lock().iter().filter(|cached| Some(cached.root) == key).cloned().collect();
    if let Some(cached) = earlier.into_iter().find(|cached| loader.finds_same(cached)) {
        let records = cached.records.clone();
        keep(cached);
        return Some(Evaluation { records, files: loader.files });
    }
    loader.files.truncate(1);
    let records = Records::evaluate(cache.source(root)?.text(), &mut loader);
    let records = Arc::new(Mutex::new(records));
    // A read that failed, or was cancelled, has left records out.
    if let Some(root) = key.filter(|_| !loader.is_unsaved && !cache.has_failed()) {
        keep(Arc::new(Cached { root, includes: loader.includes, records: records.clone() }));
    }
    Some(Evaluation { records, files: loader.files })
}

/// Makes `entry` the most recent, and evicts what no longer fits.
fn keep(entry: Arc<Cached>) {
    let mut cache = CACHE.lock();
    cache.retain(|other| !Arc::ptr_eq(other, &entry));
    cache.push(entry);
    // One that is in use is counted the next time.
    let bytes = |entry: &Arc<Cached>| entry.records.try_lock().map_or(0, |records| records.bytes());
    while cache.len() > MAX_CACHED_ROOTS
        || cache.iter().map(bytes).sum::<usize>() > MAX_CACHED_BYTES
    {
        cache.remove(0);
    }
}
