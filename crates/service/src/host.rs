//! Reopening the index whenever an update is published, for a long-running process.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use srcdex_api::host::*;
use srcdex_api::{Error, ErrorKind, Failure, Result, Service};
use srcdex_navigate::Buffers;
use srcdex_reader::Index;
use srcdex_store::StateCache;

use crate::grant::{self, FetchedMirrors};
use crate::{Indexer, Local};

/// How long a request waits for a large update. Agents commonly give up after a minute.
const MAX_WAIT_FOR_UPDATE: Duration = Duration::from_secs(20);

/// Gives the index's folder, or says why there is none yet.
type Locate = Box<dyn Fn() -> Result<PathBuf> + Send + Sync>;

/// Opens the index in a folder with all changes so far. `None` leaves it to what is published.
type OpenCurrent = Box<dyn Fn(&Path) -> Option<Index> + Send + Sync>;

/// An index of this machine, whoever writes it.
pub struct LocalHost {
    locate: Locate,
    /// None if this process only reads.
    indexer: Option<Arc<Indexer>>,
    /// None if a request sees only what is published.
    open_current: Option<OpenCurrent>,
    published: Mutex<Published>,
    /// Held while a new state is opened, so that it is opened once.
    opening: Mutex<()>,
    buffers: Arc<Mutex<Buffers>>,
    cache: StateCache,
}

/// The state that was opened last.
#[derive(Clone, Default)]
struct Published {
    identity: Option<PublicationId>,
    index: Option<Index>,
    /// Why a later state cannot be opened.
    error: Option<Error>,
    fetched_mirrors: Arc<FetchedMirrors>,
}

/// Tells one published state of an index from another.
#[derive(Clone, PartialEq)]
struct PublicationId {
    directory: PathBuf,
    mark: Option<u64>,
}

impl LocalHost {
    /// Only reads. `locate` is asked for each request, since the index may be made later.
    pub fn reading(locate: impl Fn() -> Result<PathBuf> + Send + Sync + 'static) -> LocalHost {
        LocalHost {
            locate: Box::new(locate),
            indexer: None,
            open_current: None,
            published: Mutex::default(),
            opening: Mutex::default(),
            buffers: Arc::default(),
            cache: StateCache::default(),
        }
    }

    /// Reads what `indexer` writes.
    pub fn indexing(indexer: Arc<Indexer>) -> LocalHost {
        let directory = indexer.directory().to_owned();
        let cache = indexer.watch.cache().clone();
        LocalHost {
            indexer: Some(indexer),
            cache,
            ..LocalHost::reading(move || Ok(directory.clone()))
        }
    }

    /// Like [`LocalHost::indexing`], for a user who edits the trees: each request sees every change
    /// that was made before it. The indexer must watch.
    pub fn synchronous(indexer: Arc<Indexer>) -> LocalHost {
        LocalHost::indexing(Arc::clone(&indexer)).opening_with(move |_| {
            indexer.watch.current(Some(Instant::now() + MAX_WAIT_FOR_UPDATE)).ok()
        })
    }

    /// Has `open_current` open the index for each request, once there is one.
    pub fn opening_with(
        self,
        open_current: impl Fn(&Path) -> Option<Index> + Send + Sync + 'static,
    ) -> LocalHost {
        LocalHost { open_current: Some(Box::new(open_current)), ..self }
    }

    fn current(&self) -> Option<Index> {
        let open_current = self.open_current.as_ref()?;
        let directory = (self.locate)().ok().filter(|path| srcdex_store::holds_index(path))?;
        open_current(&directory)
    }

    /// The state that is published now. If that cannot be opened, the last one with the error.
    fn published(&self) -> Published {
        let directory = match (self.locate)() {
            Ok(directory) => directory,
            Err(error) => return Published { error: Some(error), ..self.published.lock().clone() },
        };
        let identity = || {
            let mark = srcdex_store::publication_mark(&directory);
            Some(PublicationId { directory: directory.clone(), mark })
        };
        let last = self.published.lock().clone();
        if last.identity == identity() {
            return Published { error: None, ..last };
        }
        let _opening = self.opening.lock();
        let identity = identity();
        let last = self.published.lock().clone();
        let open =
            || srcdex_reader::Result::Ok(Index::for_readers(self.cache.open(&directory)?.into()));
        let published = match (last.identity != identity).then(open) {
            None => last,
            Some(Ok(index)) => Published { identity, index: Some(index), ..Published::default() },
            Some(Err(error)) => Published { error: Some(error.into()), ..last },
        };
        *self.published.lock() = published.clone();
        published
    }

    fn indexer(&self) -> Result<&Indexer> {
        let message = "this server runs with --no-index; use `srcdex index`";
        self.indexer.as_deref().ok_or_else(|| ErrorKind::ReadOnly.with(message))
    }

    /// Why there is no index. A limited grant gets no details, which may name other projects.
    fn explain_no_index(&self, grant: &Grant, open_error: Option<Error>) -> Error {
        let status = self.indexer.as_ref().map(|indexer| indexer.status()).unwrap_or_default();
        if status.is_starting || status.progress.is_some() {
            return ErrorKind::NotReady.with("the first indexing run is not done yet");
        }
        let open_error = open_error.map(|error| error.message);
        let reason = status.stalled.or(Failure::join(&status.failures)).or(status.misconfigured);
        ErrorKind::Unavailable.with(match (grant, reason, open_error) {
            (Grant::Projects(_), ..) => "there is no index; the server's log says why".to_owned(),
            (_, Some(reason), _) => format!("there is no index: {reason}"),
            (_, None, open_error) => open_error.unwrap_or_default(),
        })
    }
}

impl Host for LocalHost {
    fn open(&self, grant: &Grant) -> Result<Box<dyn Service>> {
        let buffers = Arc::clone(&self.buffers);
        if let Some(index) = self.current() {
            let index = grant::narrow(index, grant, &FetchedMirrors::default());
            return Ok(Box::new(Local { buffers, ..Local::new(index, grant.clone()) }));
        }
        let Published { index, error, fetched_mirrors, .. } = self.published();
        let Some(mut index) = index else { return Err(self.explain_no_index(grant, error)) };
        let stalled = self.indexer.as_ref().and_then(|indexer| indexer.status().stalled);
        if let Some(reason) = stalled.or(error.map(|error| error.message)) {
            index = index.with_stale_reason(&reason);
        }
        let index = grant::narrow(index, grant, &fetched_mirrors);
        if let Some(project) = self.indexer.as_ref().and_then(|indexer| indexer.withheld(&index)) {
            let message = format!("project {project} has new exclusions, and is not updated yet");
            return Err(ErrorKind::NotReady.with(message));
        }
        Ok(Box::new(Local { buffers, ..Local::new(index, grant.clone()) }))
    }

    fn indexer_status(&self) -> IndexerStatus {
        let status = self.indexer.as_ref().map(|indexer| indexer.status()).unwrap_or_default();
        let Published { identity, error, .. } = self.published.lock().clone();
        // Before the first publication there is nothing to open.
        let error =
            error.filter(|error| identity.is_some() || error.kind != ErrorKind::Unavailable);
        IndexerStatus { open_error: error.map(|error| error.message), ..status }
    }

    fn submit_job(&self, kind: JobKind, project: &str) -> Result<String> {
        self.indexer()?.submit(kind, project)
    }

    fn job_state(&self, id: &str) -> Result<JobState> {
        self.indexer().map_err(|_| crate::jobs::unknown(id))?.jobs.state(id)
    }

    fn forget_job(&self, id: &str) -> Result<()> {
        self.indexer().map_err(|_| crate::jobs::unknown(id))?.jobs.forget(id)
    }
}
