//! Reading files into new segments. Each thread fills segments of its own.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fs::File;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::thread::Scope;

use parking_lot::Mutex;
use rayon::prelude::*;
use srcdex_api::host::Phase;
use srcdex_reader::analyse::{Analyser, Document};
use srcdex_reader::rules::ProjectRules;
use srcdex_reader::{Result, file_traits, symlinks};
use srcdex_source::{FileKind, FoundFile};
use srcdex_store::segment::{BlobKey, NewBlob};
use srcdex_store::{BlobAddress, SegmentEntry, Skip, SkipReason, Stamp};
use srcdex_syntax::{Analysis, Decoded, Shortfall, decode};

use super::budget::MIB;
use super::dictionary::{stored_dictionary, train_dictionary};
use super::key_table::{KeyTable, find_blob};
use super::origin::{ContentReader, Origin};
use super::resume::Leftovers;
use super::segment_writer::SegmentWriter;
use super::{Context, UpdateSummary, skips};

/// Less text than this is not worth another thread's segment, nor a dictionary of its own.
const SMALL_BYTES: u64 = 2 << 20;
const MAX_UNPACKED_BYTES: usize = 64 * MIB;
/// A later round of this much text gets a dictionary of its own.
const LARGE_BYTES: u64 = 64 << 20;
/// How many files are opened ahead, over all threads, so that the disk can prefetch them.
const READ_AHEAD_FILES: usize = 64;

/// The cost of opening a file, in bytes of text.
const OPEN_COST: u64 = 2048;

/// A file to read.
pub(super) struct Job<'a> {
    pub origin: Origin<'a>,
    /// The folder of its project.
    pub root: &'a Path,
    pub rules: &'a ProjectRules<'a>,
    pub file: &'a FoundFile,
}

/// The result of a job.
#[derive(Default)]
pub(super) struct Outcome {
    /// None for a file that has vanished, or whose very name must stay hidden.
    pub entry: Option<IndexedFile>,
    pub skip: Option<Box<Skip>>,
}

/// What a snapshot keeps of a file.
pub(super) struct IndexedFile {
    pub blob: Option<BlobAddress>,
    pub traits: u16,
    pub stamp: Stamp,
}

/// The state that one thread uses at a time. It is kept from round to round.
struct Worker<'scope, 'env> {
    segments: SegmentWriter<'scope, 'env>,
    analyser: Analyser<'env>,
    reader: ContentReader,
    bytes: Vec<u8>,
    bytes_read: u64,
}

/// Reads files, and stores the content that the index lacks.
pub(super) struct Ingester<'scope, 'env> {
    shared: SharedState<'env>,
    scope: &'scope Scope<'scope, 'env>,
    workers: Vec<Worker<'scope, 'env>>,
    dictionary: Option<Vec<u8>>,
    files_read: u64,
}

impl<'scope, 'env> Ingester<'scope, 'env> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, context: Context<'env>) -> Self {
        let shared = SharedState {
            context,
            leftovers: Leftovers::default(),
            earlier: KeyTable::default(),
            added: Mutex::default(),
            shortfalls: Mutex::default(),
        };
        Ingester { shared, scope, workers: Vec::new(), dictionary: None, files_read: 0 }
    }

    /// Runs one round on the current thread pool. Returns the outcomes in the order of `jobs`.
    pub fn ingest(&mut self, jobs: &[Job<'_>]) -> Result<Vec<Outcome>> {
        if jobs.is_empty() {
            return Ok(Vec::new());
        }
        let Context { budget, progress, .. } = self.shared.context;
        let total: u64 = jobs.iter().map(|job| job.file.stamp.size).sum();
        progress.extend(Phase::Indexing, total);
        self.files_read += jobs.len() as u64;
        let threads = budget.threads.min(1 + (total / SMALL_BYTES) as usize);
        self.prepare(jobs, total, threads)?;

        let queue = Mutex::new(split_by_cost(jobs, threads).into_iter().enumerate());
        let next_batch = || queue.lock().next();
        let work = |worker: &mut Worker<'_, '_>| {
            let mut done = Vec::new();
            while let Some((position, batch)) = next_batch() {
                let outcomes = self.shared.index_batch(batch, worker);
                // After a failure, the other workers get no more batches.
                done.push((
                    position,
                    outcomes.inspect_err(|_| queue.lock().by_ref().for_each(drop))?,
                ));
            }
            Ok(done)
        };
        let by_worker = self.workers[..threads]
            .par_iter_mut()
            .with_max_len(1)
            .map(work)
            .collect::<Result<Vec<_>>>()?;
        let by_position: BTreeMap<_, _> = by_worker.into_iter().flatten().collect();
        Ok(by_position.into_values().flatten().collect())
    }

    /// Sets up a worker for each of `threads`, with a dictionary for `jobs` and the remaining memory.
    fn prepare(&mut self, jobs: &[Job<'_>], total: u64, threads: usize) -> Result<()> {
        let Context { writer, old, tools, budget, .. } = self.shared.context;
        let SharedState { leftovers, earlier, added, .. } = &mut self.shared;
        if self.workers.is_empty() {
            *leftovers = Leftovers::recover(writer, &old.manifest, budget)?;
        }
        let added = std::mem::take(added.get_mut());
        earlier.extend(added.len(), added.into_iter());
        let taken = (earlier.memory() + leftovers.blobs.memory()) / budget.threads;
        // In a tree of many rounds, sooner or later all threads reach their peaks at once.
        let slack = if earlier.len() > 0 { budget.segment_memory() / 6 } else { 0 };
        let memory = budget.segment_memory().saturating_sub(taken + slack);
        let memory = memory.max(budget.segment_memory() / 4);
        let dictionary = match (self.dictionary.take(), total) {
            (None, SMALL_BYTES..) | (_, LARGE_BYTES..) => {
                train_dictionary(jobs, budget.max_file_bytes())
            }
            (Some(last), SMALL_BYTES..) if last.is_empty() => {
                train_dictionary(jobs, budget.max_file_bytes())
            }
            (Some(last), _) => last,
            (None, _) => stored_dictionary(old)?,
        };
        self.workers.resize_with(self.workers.len().max(threads), || Worker {
            segments: SegmentWriter::new(self.scope, writer, Vec::new(), memory),
            analyser: Analyser::new(tools),
            reader: ContentReader::default(),
            bytes: Vec::new(),
            bytes_read: 0,
        });
        for Worker { segments, .. } in &mut self.workers {
            segments.dictionary.clone_from(&dictionary);
            segments.memory = memory;
        }
        self.dictionary = Some(dictionary);
        Ok(())
    }

    /// Completes the segments, waits until they are on disk, and adds them to `segments`.
    pub fn finish(self, segments: &mut Vec<SegmentEntry>) -> Result<UpdateSummary> {
        let SharedState { leftovers, earlier, added, shortfalls, .. } = self.shared;
        let (resumed, files_resumed) = leftovers.used();
        let summary = UpdateSummary {
            files_resumed,
            files_read: self.files_read,
            bytes_read: self.workers.iter().map(|worker| worker.bytes_read).sum(),
            blobs_added: (earlier.len() + added.lock().len()) as u64,
            shortfalls: shortfalls.into_inner(),
            ..UpdateSummary::default()
        };
        let finished = self.workers.into_par_iter().map(|worker| worker.segments.finish());
        segments.extend(resumed);
        segments.extend(finished.collect::<Result<Vec<_>>>()?.concat());
        Ok(summary)
    }
}

/// Splits `jobs` into consecutive batches. The first are long, since neighbouring files share most of
/// their terms. Later ones shrink, so that the threads finish together.
fn split_by_cost<'a, 'j>(jobs: &'a [Job<'j>], threads: usize) -> Vec<&'a [Job<'j>]> {
    // Larger files are seldom read at all.
    let cost = |job: &Job<'_>| OPEN_COST + job.file.stamp.size.min(64 << 20);
    let left_after_batch = |left: u64| left - left.div_ceil(2 * threads as u64);
    let mut left = jobs.iter().map(cost).sum();
    let mut batch_end = left_after_batch(left);
    let ends_batch = |job: &Job<'_>| {
        left -= cost(job);
        let is_end = left <= batch_end;
        if is_end {
            batch_end = left_after_batch(left);
        }
        is_end
    };
    jobs.split_inclusive(ends_batch).collect()
}

/// What the workers share, so that the same content is stored only once.
struct SharedState<'a> {
    context: Context<'a>,
    leftovers: Leftovers,
    /// The blobs of earlier rounds.
    earlier: KeyTable,
    /// The blobs of this round.
    added: Mutex<HashMap<BlobKey, BlobAddress>>,
    shortfalls: Mutex<BTreeMap<Shortfall, usize>>,
}

impl SharedState<'_> {
    fn index_batch(&self, jobs: &[Job<'_>], worker: &mut Worker<'_, '_>) -> Result<Vec<Outcome>> {
        let read_ahead = READ_AHEAD_FILES.div_ceil(self.context.budget.threads);
        let mut files = jobs.iter().map(|job| job.origin.open_and_prefetch(job.file));
        let mut opened: VecDeque<_> = files.by_ref().take(read_ahead).collect();
        let mut outcomes = Vec::with_capacity(jobs.len());
        for job in jobs {
            opened.extend(files.next());
            outcomes.push(self.index_file(job, opened.pop_front().flatten(), worker)?);
            self.context.progress.finish_file(job.file.stamp.size);
        }
        Ok(outcomes)
    }

    /// A problem with the index is an error. A problem with the file is a skip in its outcome.
    fn index_file(
        &self,
        job: &Job<'_>,
        opened: Option<File>,
        worker: &mut Worker<'_, '_>,
    ) -> Result<Outcome> {
        let Worker { segments, analyser, reader, bytes, bytes_read } = worker;
        bytes.clear();
        bytes.shrink_to(4 * MIB);
        let FoundFile { path, stamp, kind, .. } = job.file;
        let Context { old, retries, budget, .. } = self.context;
        let skip_for = |reason, detail| Box::new(Skip { path: path.to_vec(), reason, detail });
        let skipped = |mut stamp: Stamp, reason: SkipReason, detail: String| {
            if reason.is_transient() {
                // No file has this stamp, so the next update reads it again.
                stamp.changed = 0;
            }
            let link = if *kind == FileKind::Link { file_traits::LINK } else { 0 };
            let entry =
                IndexedFile { blob: None, traits: file_traits::of(path, b"") | link, stamp };
            Ok(Outcome { entry: Some(entry), skip: Some(skip_for(reason, detail)) })
        };
        let limit = budget.max_file_bytes();
        let reading = match reader.read(job.origin, job.file, opened, limit, bytes)? {
            Ok(reading) => reading,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Outcome::default()),
            Err(error) => return skipped(*stamp, SkipReason::Unreadable, error.to_string()),
        };
        *bytes_read += bytes.len() as u64;
        if *kind == FileKind::Link {
            let is_on_disk = matches!(job.origin, Origin::Folder(_));
            let (reason, detail) = symlinks::describe(job.root, path, bytes, is_on_disk);
            return skipped(reading.stamp, reason, detail);
        }
        if srcdex_source::is_token_file(bytes) {
            let skip = skip_for(SkipReason::Secret, "one of srcdex's own files".to_owned());
            return Ok(Outcome { entry: None, skip: Some(skip) });
        }
        if reading.partial && decode(bytes).is_some() {
            let detail = format!("over the {} MiB that --memory allows", limit / MIB as u64);
            return skipped(reading.stamp, SkipReason::TooLarge, detail);
        }
        let read = || Document::read(path, bytes, job.rules, MAX_UNPACKED_BYTES);
        let mut document = match (!reading.partial).then(|| catch_unwind(AssertUnwindSafe(read))) {
            Some(Ok(Some(document))) => document,
            Some(Err(_)) => {
                return skipped(reading.stamp, SkipReason::Unreadable, "a fault in srcdex".into());
            }
            _ => return skipped(reading.stamp, skips::of_binary(path, job.rules), String::new()),
        };
        let key = retries.key_to_use(old, analyser.key(bytes, &document, job.rules))?;
        let analyse = |document: &mut Document<'_>| analyser.analyse(document, job.rules);
        let blob = Some(self.store(key, &mut document, analyse, segments)?);
        let skip = match reading.unstable {
            true => Some(Skip {
                path: path.to_vec(),
                reason: SkipReason::Unstable,
                detail: String::new(),
            }),
            false => skips::of_document(path, &document, job.rules),
        };
        let traits = file_traits::of(path, &document.decoded.text);
        Ok(Outcome {
            entry: Some(IndexedFile { blob, traits, stamp: reading.stamp }),
            skip: skip.map(Box::new),
        })
    }

    /// Returns the address of the blob with `key`, which is analysed and added only if it is new.
    fn store(
        &self,
        key: BlobKey,
        document: &mut Document<'_>,
        analyse: impl FnOnce(&mut Document<'_>) -> Analysis,
        segments: &mut SegmentWriter<'_, '_>,
    ) -> Result<BlobAddress> {
        if let Some(address) = self.earlier.get(key) {
            return Ok(address);
        }
        if let Some(address) = find_blob(self.context.old, &key)? {
            return Ok(address);
        }
        if let Some(address) = self.leftovers.take(key) {
            return Ok(address);
        }
        let builder = segments.builder()?;
        let address = match self.added.lock().entry(key) {
            Entry::Occupied(stored) => return Ok(*stored.get()),
            Entry::Vacant(entry) => *entry.insert(builder.next_address()),
        };
        let analysis = &analyse(document);
        if let Some(shortfall) = analysis.shortfall {
            *self.shortfalls.lock().entry(shortfall).or_default() += 1;
        }
        let Document { language, container, .. } = *document;
        let Decoded { ref text, original, decoding, .. } = document.decoded;
        builder.add(&NewBlob { key, text, original, decoding, language, container, analysis })?;
        Ok(address)
    }
}
