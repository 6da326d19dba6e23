//! The segments that an interrupted writer had finished. No manifest names them, so no reader
//! sees them, and only their checksums show that they are complete.

use std::fs;

use crate::container::{self, Container};
use crate::directory::{file_names, numbered};
use crate::error::Result;
use crate::format::SEGMENT;
use crate::segment::{BlobKey, Segment};
use crate::{Manifest, SegmentEntry, StoreWriter};

/// A segment that is complete and synced, so that a manifest may name it.
#[allow(missing_docs, reason = "the names say it")]
pub struct Leftover {
    /// `full` is always false, since only the interrupted writer knew it.
    pub entry: SegmentEntry,
    pub file_bytes: u64,
    /// The key of each of its blobs.
    pub keys: Vec<BlobKey>,
}

impl StoreWriter {
    /// The numbers of the segments that earlier writers began after `published`, ascending.
    pub fn leftover_segments(&self, published: &Manifest) -> Result<Vec<u32>> {
        let span = published.next_number..self.first_number;
        let names = if span.is_empty() { Vec::new() } else { file_names(self.directory())? };
        let numbers = names.iter().filter_map(|name| SEGMENT.number_in(name));
        let mut numbers: Vec<u32> = numbers.filter(|number| span.contains(number)).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }

    /// Verifies a leftover segment. An incomplete one is deleted.
    pub fn recover_segment(&self, number: u32) -> Option<Leftover> {
        let path = numbered(self.directory(), number, SEGMENT);
        let recover = || -> Result<Leftover> {
            let file = Container::open(&path, SEGMENT)?;
            file.verify()?;
            container::sync(&path)?;
            let file_bytes = file.file_bytes();
            let (entry, keys) = Segment::describe(number, file)?;
            Ok(Leftover { entry, file_bytes, keys })
        };
        recover().inspect_err(|_| drop(fs::remove_file(&path))).ok()
    }
}
