//! Reading files into new segments. Each thread fills segments of its own.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use srcdex_source::{FoundFile, path_of};
use srcdex_store::segment::{self, BlobKey, CHUNK_BYTES, NewBlob};
use srcdex_store::{BlobAddress, SegmentEntry, SkipReason, Stamp, Store, StoreWriter};
use srcdex_syntax::{Analysis, BINARY_PROBE_BYTES, Decoded, Shortfall, decode};

use super::analyse::{Analyser, Document, Tools};
use super::rules::ProjectRules;
use super::series::{Budget, MIB, SegmentSeries, stored_dictionary};
use super::{Phase, Progress};
use crate::parallel::{lock, on_threads};
use crate::{Result, file_traits};

/// Less text than this is not worth another thread's segment, nor a dictionary of its own.
const SMALL_BYTES: u64 = 2 << 20;
const MAX_UNPACKED_BYTES: usize = 64 * MIB;
const DICTIONARY_SAMPLES: u64 = 1000;
/// What opening a file costs, in bytes of text.
const FILE_WEIGHT: u64 = 2048;

/// A file to read.
pub(super) struct Job<'a> {
    pub root: &'a Path,
    pub rules: &'a ProjectRules<'a>,
    pub file: &'a FoundFile,
}

/// What became of a job.
pub(super) enum Outcome {
    Read { blob: Option<BlobAddress>, traits: u8, stamp: Stamp, skip: Option<(SkipReason, String)> },
    Vanished,
}

#[derive(Default)]
pub(super) struct Ingested {
    /// In the order of the jobs.
    pub outcomes: Vec<Outcome>,
    pub segments: Vec<SegmentEntry>,
    pub bytes_read: u64,
    pub blobs_added: u64,
    pub shortfalls: BTreeMap<Shortfall, usize>,
}

/// Reads the files of `jobs`, and stores the content that `old` lacks.
pub(super) fn ingest(
    writer: &StoreWriter,
    old: &Store,
    jobs: &[Job<'_>],
    tools: &Tools<'_>,
    budget: Budget,
    progress: &Progress,
) -> Result<Ingested> {
    let total: u64 = jobs.iter().map(|job| job.file.stamp.size).sum();
    progress.begin(Phase::Indexing, total);
    let dictionary = match total {
        0..SMALL_BYTES => stored_dictionary(old)?,
        _ => train_dictionary(jobs, budget),
    };
    let intake = Intake { old, budget, added: Mutex::default(), shortfalls: Mutex::default() };
    let threads = budget.threads.min(1 + (total / SMALL_BYTES) as usize);
    let turns = Turns::new(jobs, threads);
    let work = || {
        std::thread::scope(|scope| {
            let mut series =
                SegmentSeries::new(scope, writer, &dictionary, budget.segment_memory());
            let mut analyser = Analyser::new(tools);
            let (mut outcomes, mut bytes, mut bytes_read) = (Vec::new(), Vec::new(), 0);
            while let Some(turn) = turns.take() {
                for (number, job) in
                    turn.clone().zip(&jobs[turn]).take_while(|_| !turns.failed.load(Relaxed))
                {
                    bytes.clear();
                    bytes.shrink_to(4 * MIB);
                    let outcome = intake.take(job, &mut bytes, &mut analyser, &mut series);
                    outcomes.push((
                        number,
                        outcome.inspect_err(|_| turns.failed.store(true, Relaxed))?,
                    ));
                    bytes_read += bytes.len() as u64;
                    progress.finish_file(job.file.stamp.size);
                }
            }
            Ok((outcomes, series.finish()?, bytes_read))
        })
    };
    let parts: Vec<Result<_>> = on_threads(threads, work);
    let mut ingested =
        Ingested { blobs_added: lock(&intake.added).len() as u64, ..Ingested::default() };
    ingested.shortfalls = std::mem::take(&mut lock(&intake.shortfalls));
    ingested.outcomes.resize_with(jobs.len(), || Outcome::Vanished);
    for part in parts {
        let (outcomes, segments, bytes_read) = part?;
        outcomes.into_iter().for_each(|(number, outcome)| ingested.outcomes[number] = outcome);
        ingested.segments.extend(segments);
        ingested.bytes_read += bytes_read;
    }
    Ok(ingested)
}

/// Hands out runs of jobs. Neighbouring files share most of their terms, so runs start long; they
/// shrink, so that the threads finish together.
struct Turns<'a> {
    jobs: &'a [Job<'a>],
    threads: u64,
    /// The next job, and the weight of all from there.
    left: Mutex<(usize, u64)>,
    failed: AtomicBool,
}

impl<'a> Turns<'a> {
    fn new(jobs: &'a [Job<'a>], threads: usize) -> Turns<'a> {
        let left = Mutex::new((0, jobs.iter().map(Turns::weight).sum()));
        Turns { jobs, threads: threads as u64, left, failed: AtomicBool::new(false) }
    }

    fn weight(job: &Job<'_>) -> u64 {
        // Larger files are seldom read at all.
        FILE_WEIGHT + job.file.stamp.size.min(64 << 20)
    }

    fn take(&self) -> Option<Range<usize>> {
        let (next, weight) = &mut *lock(&self.left);
        let (first, keep) = (*next, *weight - weight.div_ceil(2 * self.threads));
        while *weight > keep {
            *weight -= Turns::weight(&self.jobs[*next]);
            *next += 1;
        }
        (first < *next).then_some(first..*next)
    }
}

/// Learns from chunks that lie evenly spread over the bytes to be read.
fn train_dictionary(jobs: &[Job<'_>], budget: Budget) -> Vec<u8> {
    let jobs = || jobs.iter().filter(|job| job.file.stamp.size <= budget.largest_file());
    let stride = (jobs().map(|job| job.file.stamp.size).sum::<u64>() / DICTIONARY_SAMPLES)
        .max(CHUNK_BYTES as u64);
    let (mut samples, mut offset) = (Vec::new(), 0);
    for job in jobs() {
        while offset < job.file.stamp.size {
            let chunk_start = offset - offset % CHUNK_BYTES as u64;
            let sample = srcdex_source::read_sample(
                &path_of(job.root, &job.file.path),
                chunk_start,
                CHUNK_BYTES,
            );
            samples.extend(sample.ok().filter(|sample| !sample.contains(&0)));
            offset += stride;
        }
        offset -= job.file.stamp.size;
    }
    segment::train_dictionary(&samples)
}

struct Intake<'a> {
    old: &'a Store,
    budget: Budget,
    added: Mutex<HashMap<BlobKey, BlobAddress>>,
    shortfalls: Mutex<BTreeMap<Shortfall, usize>>,
}

impl Intake<'_> {
    /// Only trouble with the index is an error. Trouble with the file is its outcome.
    fn take(
        &self,
        job: &Job<'_>,
        bytes: &mut Vec<u8>,
        analyser: &mut Analyser<'_>,
        series: &mut SegmentSeries<'_, '_>,
    ) -> Result<Outcome> {
        let FoundFile { path, stamp } = job.file;
        let skipped = |mut stamp: Stamp, reason: SkipReason, detail: String| {
            if reason.is_gap() {
                stamp.changed = 0;
            }
            Ok(Outcome::Read {
                blob: None,
                traits: file_traits::of(path, b""),
                stamp,
                skip: Some((reason, detail)),
            })
        };
        let limit = self.budget.largest_file();
        let reading = match srcdex_source::read_file(
            &path_of(job.root, path),
            *stamp,
            limit,
            BINARY_PROBE_BYTES as u64,
            bytes,
        ) {
            Ok(reading) => reading,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Outcome::Vanished),
            Err(error) => return skipped(*stamp, SkipReason::Unreadable, error.to_string()),
        };
        if reading.partial && decode(bytes).is_some() {
            let detail = format!("over the {} MiB that --memory allows", limit / MIB as u64);
            return skipped(reading.stamp, SkipReason::TooLarge, detail);
        }
        let document =
            (!reading.partial).then(|| Document::read(path, bytes, job.rules, MAX_UNPACKED_BYTES));
        let Some(mut document) = document.flatten() else {
            return skipped(reading.stamp, SkipReason::Binary, String::new());
        };
        let key = analyser.key(bytes, &document, job.rules);
        let blob = Some(self.store(
            key,
            &mut document,
            |document| analyser.analyse(document, job.rules),
            series,
        )?);
        let decoded = &document.decoded;
        let skip = match (reading.unstable, decoded.truncated) {
            (true, _) => Some((SkipReason::Unstable, String::new())),
            (_, true) => {
                Some((SkipReason::BinaryTail, format!("after {} bytes", decoded.text.len())))
            }
            _ => None,
        };
        Ok(Outcome::Read {
            blob,
            traits: file_traits::of(path, &decoded.text),
            stamp: reading.stamp,
            skip,
        })
    }

    fn store(
        &self,
        key: BlobKey,
        document: &mut Document<'_>,
        analyse: impl FnOnce(&mut Document<'_>) -> Analysis,
        series: &mut SegmentSeries<'_, '_>,
    ) -> Result<BlobAddress> {
        for segment in &self.old.segments {
            if let Some(blob) = segment.find_blob(&key)? {
                return Ok(BlobAddress { segment: segment.number(), blob });
            }
        }
        let builder = series.builder()?;
        let address = match lock(&self.added).entry(key) {
            Entry::Occupied(stored) => return Ok(*stored.get()),
            Entry::Vacant(place) => *place.insert(builder.next_address()),
        };
        let analysis = &analyse(document);
        if let Some(shortfall) = analysis.shortfall {
            *lock(&self.shortfalls).entry(shortfall).or_default() += 1;
        }
        let &mut Document {
            decoded: Decoded { ref text, original, decoding, .. },
            language,
            container,
            ..
        } = document;
        builder.add(&NewBlob { key, text, original, decoding, language, container, analysis })?;
        Ok(address)
    }
}
