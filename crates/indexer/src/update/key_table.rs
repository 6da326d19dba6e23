//! Finding a blob by its key.

use srcdex_reader::Result;
use srcdex_store::segment::BlobKey;
use srcdex_store::{BlobAddress, Store};

/// The addresses of unpublished blobs. A sorted list takes a third of a hash table's memory.
#[derive(Default)]
pub(super) struct KeyTable(Vec<(BlobKey, BlobAddress)>);

impl KeyTable {
    pub fn extend(&mut self, count: usize, blobs: impl Iterator<Item = (BlobKey, BlobAddress)>) {
        self.0.reserve_exact(count);
        self.0.extend(blobs);
        self.0.sort_unstable();
    }

    pub fn get(&self, key: BlobKey) -> Option<BlobAddress> {
        let (_, address) = self.0[self.0.binary_search_by_key(&key, |&(key, _)| key).ok()?];
        Some(address)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

/// Where `store` has the blob with this key.
pub(super) fn find_blob(store: &Store, key: &BlobKey) -> Result<Option<BlobAddress>> {
    for segment in &store.segments {
        if let Some(blob) = segment.find_blob(key)? {
            return Ok(Some(BlobAddress { segment: segment.number(), blob }));
        }
    }
    Ok(None)
}
