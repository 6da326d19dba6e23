//! Compression dictionaries for new segments.

use srcdex_reader::Result;
use srcdex_source::path_of;
use srcdex_store::Store;
use srcdex_store::segment::{self, CHUNK_BYTES};
use srcdex_vcs::Object;

use super::ingest::Job;
use super::origin::{ContentReader, Origin};

const SAMPLES: u64 = 1000;
/// An object can only be read whole, so it gives this many samples at once.
const SAMPLES_PER_OBJECT: u64 = 4;
const MAX_OBJECT_BYTES: u64 = 1 << 20;

/// The dictionary of the largest segment, which fits the projects best.
pub(super) fn stored_dictionary(store: &Store) -> Result<Vec<u8>> {
    let largest = store.segments.iter().max_by_key(|segment| segment.file_bytes());
    Ok(largest.map(|segment| segment.dictionary()).transpose()?.unwrap_or_default())
}

/// Trains on evenly spaced chunks of the files that have at most `max_bytes`.
pub(super) fn train_dictionary(jobs: &[Job<'_>], max_bytes: u64) -> Vec<u8> {
    let jobs = || jobs.iter().filter(|job| job.file.stamp.size <= max_bytes);
    let total_bytes: u64 = jobs().map(|job| job.file.stamp.size).sum();
    let stride = (total_bytes / SAMPLES).max(CHUNK_BYTES as u64);
    let mut samples = Vec::new();
    let mut offset = 0;
    let mut reader = ContentReader::default();
    for Job { origin, file, .. } in jobs() {
        while offset < file.stamp.size {
            let start = offset - offset % CHUNK_BYTES as u64;
            match *origin {
                Origin::Folder(root) => {
                    let path = path_of(root, &file.path);
                    samples.extend(srcdex_source::read_sample(&path, start, CHUNK_BYTES));
                    offset += stride;
                }
                Origin::Object(repository, &id) => {
                    let object = (file.stamp.size <= MAX_OBJECT_BYTES)
                        .then(|| reader.object(repository, id, MAX_OBJECT_BYTES));
                    if let Some(Ok(Object::Content(bytes))) = object {
                        let chunks =
                            bytes.get(start as usize..).unwrap_or_default().chunks(CHUNK_BYTES);
                        samples
                            .extend(chunks.take(SAMPLES_PER_OBJECT as usize).map(<[u8]>::to_vec));
                    }
                    offset += stride * SAMPLES_PER_OBJECT;
                }
            }
        }
        offset -= file.stamp.size;
    }
    samples.retain(|sample| !sample.contains(&0));
    segment::train_dictionary(&samples)
}
