//! Learning a compression dictionary from the files that are about to be read.

use srcdex_source::path_of;
use srcdex_store::segment::{self, CHUNK_BYTES};
use srcdex_vcs::Object;

use super::ingest::Job;
use super::origin::{ContentReader, Origin};

const SAMPLES: u64 = 1000;
/// An object can only be read whole, so it gives this many samples at once.
const SAMPLES_PER_OBJECT: u64 = 4;
const MAX_OBJECT_BYTES: u64 = 1 << 20;

/// Learns from chunks that lie evenly spread over the jobs of at most `largest` bytes.
pub(super) fn train_dictionary(jobs: &[Job<'_>], largest: u64) -> Vec<u8> {
    let jobs = || jobs.iter().filter(|job| job.file.stamp.size <= largest);
    let stride =
        (jobs().map(|job| job.file.stamp.size).sum::<u64>() / SAMPLES).max(CHUNK_BYTES as u64);
    let mut samples = Vec::new();
    let mut offset = 0;
    let mut reader = ContentReader::default();
    for Job { origin, file, .. } in jobs() {
        while offset < file.stamp.size {
            let start = offset - offset % CHUNK_BYTES as u64;
            match *origin {
                Origin::Folder(root) => {
                    samples.extend(srcdex_source::read_sample(
                        &path_of(root, &file.path),
                        start,
                        CHUNK_BYTES,
                    ));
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
