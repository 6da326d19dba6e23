//! Updating the index beside the requests, and telling how far that is.

use std::sync::{Arc, Mutex};

use srcdex_engine::{Phase, Progress};

use crate::lock;

/// What the indexer is doing.
#[derive(Clone, Debug, Default)]
pub struct IndexingStatus {
    /// The update that is under way.
    pub running: Option<Running>,
    /// Why the last update failed, if it did.
    pub last_error: Option<String>,
}

/// How far an update is.
#[derive(Clone, Copy, Debug)]
pub struct Running {
    /// What it is doing.
    pub phase: Phase,
    /// The files that were found so far.
    pub files: u64,
    /// The bytes, or for history the commits, that are done in this phase.
    pub done: u64,
    /// How many the phase has; 0 if that is unknown.
    pub total: u64,
}

/// The state of the indexer.
#[derive(Default)]
pub struct Indexing(Mutex<State>);

#[derive(Default)]
struct State {
    progress: Option<Arc<Progress>>,
    last_error: Option<String>,
}

impl Indexing {
    /// What it is doing now.
    pub fn status(&self) -> IndexingStatus {
        let state = lock(&self.0);
        let running = state.progress.as_ref().map(|progress| {
            let (phase, total) = progress.phase();
            Running { phase, files: progress.files(), done: progress.bytes(), total }
        });
        IndexingStatus { running, last_error: state.last_error.clone() }
    }

    /// Runs `update`, and shows its progress and its failure.
    pub fn run(&self, update: impl FnOnce(&Progress) -> Result<(), String>) {
        let progress = Arc::<Progress>::default();
        lock(&self.0).progress = Some(Arc::clone(&progress));
        let last_error = update(&progress).err();
        *lock(&self.0) = State { progress: None, last_error };
    }
}
