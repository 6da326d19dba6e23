//! Reading files into new segments. Each thread fills segments of its own.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fs::File;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::Scope;

use srcdex_source::{FileKind, FoundFile};
use srcdex_store::segment::{BlobKey, NewBlob};
use srcdex_store::{BlobAddress, SegmentEntry, Skip, SkipReason, Stamp, Store, StoreWriter};
use srcdex_syntax::{Analysis, Decoded, Shortfall, decode};

use super::analyse::{Analyser, Document, Tools};
use super::dictionary::train_dictionary;
use super::origin::{ContentReader, Origin};
use super::resume::Leftovers;
use super::retries::{Retries, find_blob};
use super::rules::ProjectRules;
use super::segment_writer::{Budget, MIB, SegmentWriter, stored_dictionary};
use super::turns::Turns;
use super::{Context, Phase, Progress, UpdateSummary, skips};
use crate::parallel::{self, lock, on_threads};
use crate::{Result, file_traits, symlinks};

/// Less text than this is not worth another thread's segment, nor a dictionary of its own.
const SMALL_BYTES: u64 = 2 << 20;
const MAX_UNPACKED_BYTES: usize = 64 * MIB;
/// A later round of this much text gets a dictionary of its own.
const LARGE_BYTES: u64 = 64 << 20;
/// How many files the disk may be reading for all threads while they work on others.
const FILES_AHEAD: usize = 64;

/// A file to read.
pub(super) struct Job<'a> {
    pub origin: Origin<'a>,
    /// The folder of its project.
    pub root: &'a Path,
    pub rules: &'a ProjectRules<'a>,
    pub file: &'a FoundFile,
}

/// What became of a job.
#[derive(Default)]
pub(super) struct Outcome {
    /// None for a file that has vanished, or that must not be seen at all.
    pub entry: Option<IndexedFile>,
    pub skip: Option<Box<Skip>>,
}

/// What a snapshot keeps of a file.
pub(super) struct IndexedFile {
    pub blob: Option<BlobAddress>,
    pub traits: u16,
    pub stamp: Stamp,
}

/// What one thread keeps from round to round.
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
    writer: &'env StoreWriter,
    tools: &'env Tools<'env>,
    progress: &'env Progress,
    scope: &'scope Scope<'scope, 'env>,
    workers: Vec<Worker<'scope, 'env>>,
    dictionary: Option<Vec<u8>>,
    files_read: u64,
}

impl<'scope, 'env> Ingester<'scope, 'env> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, context: Context<'env>) -> Self {
        let Context { writer, old, tools, retries, budget, progress, .. } = context;
        let shared = SharedState {
            old: &old.store,
            retries,
            budget,
            leftovers: Leftovers::default(),
            earlier: Vec::new(),
            added: Mutex::default(),
            shortfalls: Mutex::default(),
        };
        let workers = Vec::new();
        Ingester {
            shared,
            writer,
            tools,
            progress,
            scope,
            workers,
            dictionary: None,
            files_read: 0,
        }
    }

    /// One round. Returns an outcome for each of `jobs`.
    pub fn ingest(&mut self, jobs: &[Job<'_>]) -> Result<Vec<Outcome>> {
        if jobs.is_empty() {
            return Ok(Vec::new());
        }
        let total: u64 = jobs.iter().map(|job| job.file.stamp.size).sum();
        self.progress.extend(Phase::Indexing, total);
        self.files_read += jobs.len() as u64;
        let threads = self.shared.budget.threads.min(1 + (total / SMALL_BYTES) as usize);
        self.prepare(jobs, total, threads)?;

        let outcomes = Mutex::new(jobs.iter().map(|_| Outcome::default()).collect::<Vec<_>>());
        let turns = Turns::new(jobs, threads);
        let idle = Mutex::new(self.workers.iter_mut());
        let work = || {
            let Some(worker) = lock(&idle).next() else { return Ok(()) };
            while let Some(turn) = turns.take() {
                let mut files =
                    jobs[turn.clone()].iter().map(|job| job.origin.open_ahead(job.file));
                let mut opened: VecDeque<_> =
                    files.by_ref().take(FILES_AHEAD.div_ceil(threads)).collect();
                for number in turn.take_while(|_| !turns.failed.load(Relaxed)) {
                    opened.extend(files.next());
                    let outcome =
                        self.shared.take(&jobs[number], opened.pop_front().flatten(), worker);
                    lock(&outcomes)[number] =
                        outcome.inspect_err(|_| turns.failed.store(true, Relaxed))?;
                    self.progress.finish_file(jobs[number].file.stamp.size);
                }
            }
            Ok(())
        };
        on_threads(threads, work).into_iter().collect::<Result<()>>()?;
        Ok(std::mem::take(&mut lock(&outcomes)))
    }

    /// Gives each of `threads` a worker, with a dictionary for `jobs` and what memory is left.
    fn prepare(&mut self, jobs: &[Job<'_>], total: u64, threads: usize) -> Result<()> {
        let SharedState { old, budget, leftovers, earlier, added, .. } = &mut self.shared;
        if self.workers.is_empty() {
            *leftovers = Leftovers::recover(self.writer, &old.manifest, *budget)?;
        }
        let added = std::mem::take(&mut *lock(added));
        earlier.reserve_exact(added.len());
        earlier.extend(added);
        earlier.sort_unstable();
        let taken = (size_of_val(&earlier[..]) + leftovers.memory()) / budget.threads;
        let memory = budget.segment_memory().saturating_sub(taken).max(budget.segment_memory() / 4);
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
            segments: SegmentWriter::new(self.scope, self.writer, Vec::new(), memory),
            analyser: Analyser::new(self.tools),
            reader: ContentReader::default(),
            bytes: Vec::new(),
            bytes_read: 0,
        });
        for Worker { segments, .. } in &mut self.workers {
            (segments.dictionary, segments.memory) = (dictionary.clone(), memory);
        }
        self.dictionary = Some(dictionary);
        Ok(())
    }

    /// Completes the segments, and waits until they are on disk.
    pub fn finish(self) -> Result<(Vec<SegmentEntry>, UpdateSummary)> {
        let (resumed, files_resumed) = self.shared.leftovers.used();
        let summary = UpdateSummary {
            files_resumed,
            files_read: self.files_read,
            bytes_read: self.workers.iter().map(|worker| worker.bytes_read).sum(),
            blobs_added: (self.shared.earlier.len() + lock(&self.shared.added).len()) as u64,
            shortfalls: std::mem::take(&mut lock(&self.shared.shortfalls)),
            ..UpdateSummary::default()
        };
        let count = self.workers.len();
        let workers = Mutex::new(self.workers);
        let finish = |_| {
            let worker = lock(&workers).pop();
            worker.map_or(Ok(Vec::new()), |worker| worker.segments.finish())
        };
        Ok(([resumed, parallel::map(count, count, finish)?.concat()].concat(), summary))
    }
}

struct SharedState<'a> {
    old: &'a Store,
    retries: &'a Retries,
    budget: Budget,
    leftovers: Leftovers,
    /// The blobs of the rounds before this one, ascending: a third of the size of a hash table.
    earlier: Vec<(BlobKey, BlobAddress)>,
    added: Mutex<HashMap<BlobKey, BlobAddress>>,
    shortfalls: Mutex<BTreeMap<Shortfall, usize>>,
}

impl SharedState<'_> {
    /// Only trouble with the index is an error. Trouble with the file is its outcome.
    fn take(
        &self,
        job: &Job<'_>,
        opened: Option<File>,
        worker: &mut Worker<'_, '_>,
    ) -> Result<Outcome> {
        let Worker { segments, analyser, reader, bytes, bytes_read } = worker;
        bytes.clear();
        bytes.shrink_to(4 * MIB);
        let FoundFile { path, stamp, kind, .. } = job.file;
        let skip_for = |(reason, detail)| Box::new(Skip { path: path.to_vec(), reason, detail });
        let skipped = |mut stamp: Stamp, reason: SkipReason, detail: String| {
            if reason.is_transient() {
                stamp.changed = 0;
            }
            let link = if *kind == FileKind::Link { file_traits::LINK } else { 0 };
            let entry =
                IndexedFile { blob: None, traits: file_traits::of(path, b"") | link, stamp };
            Ok(Outcome { entry: Some(entry), skip: Some(skip_for((reason, detail))) })
        };
        let limit = self.budget.max_file_bytes();
        let reading = match reader.read((job.origin, job.file), opened, limit, bytes)? {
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
            let skip = skip_for((SkipReason::Secret, "one of srcdex's own files".to_owned()));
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
        let key = self.retries.key_to_use(self.old, analyser.key(bytes, &document, job.rules))?;
        let analyse = |document: &mut Document<'_>| analyser.analyse(document, job.rules);
        let blob = Some(self.store(key, &mut document, analyse, segments)?);
        let skip = match reading.unstable {
            true => Some((SkipReason::Unstable, String::new())),
            false => skips::of_document(path, &document, job.rules),
        };
        let traits = file_traits::of(path, &document.decoded.text);
        Ok(Outcome {
            entry: Some(IndexedFile { blob, traits, stamp: reading.stamp }),
            skip: skip.map(skip_for),
        })
    }

    fn store(
        &self,
        key: BlobKey,
        document: &mut Document<'_>,
        analyse: impl FnOnce(&mut Document<'_>) -> Analysis,
        segments: &mut SegmentWriter<'_, '_>,
    ) -> Result<BlobAddress> {
        if let Ok(position) = self.earlier.binary_search_by_key(&key, |(key, _)| *key) {
            return Ok(self.earlier[position].1);
        }
        if let Some(address) = find_blob(self.old, &key)? {
            return Ok(address);
        }
        if let Some(address) = self.leftovers.take(key) {
            return Ok(address);
        }
        let builder = segments.builder()?;
        let address = match lock(&self.added).entry(key) {
            Entry::Occupied(stored) => return Ok(*stored.get()),
            Entry::Vacant(entry) => *entry.insert(builder.next_address()),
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
