//! Asking several shards at once, and what becomes of a request when one does not answer.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use srcdex_api::{Caveats, Error, ErrorKind, Gap, GapKind, Result, Scope, Sink};
use srcdex_remote::Client;

use super::map::{Entry, Part, Readable, Selection};
use super::{Caller, ShardId, Sharded};
use crate::scope::not_indexed;

/// How often a request starts again because a shard was updated under it.
const MAX_RESTARTS: usize = 3;
const MAX_NAMED_PROJECTS: usize = 20;
pub(super) const UNREACHABLE: &str = "no copy of its shard answers";

/// One try at a request. All its calls to a shard see the same state.
pub(super) struct Fanout<'a> {
    pub service: &'a Sharded,
    pub readable: &'a Readable,
    /// The shards that a partial answer does without.
    skipped: &'a BTreeSet<ShardId>,
    clients: Mutex<BTreeMap<ShardId, Client>>,
    /// Once the caller has an item, the request cannot start again.
    has_emitted: AtomicBool,
}

impl Sharded {
    /// Runs `work`, and again if a shard's state is gone, or without the shards that do not answer
    /// if the budget allows that.
    pub(super) fn run<T>(&self, mut work: impl FnMut(&Fanout<'_>) -> Result<T>) -> Result<T> {
        let mut skipped = BTreeSet::new();
        let mut restarts = 0..MAX_RESTARTS;
        loop {
            let fanout = Fanout {
                service: self,
                readable: &self.readable,
                skipped: &skipped,
                clients: Mutex::default(),
                has_emitted: false.into(),
            };
            let error = match work(&fanout) {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
            let may_restart = !fanout.has_emitted.into_inner();
            match error.kind {
                ErrorKind::Outdated if may_restart && restarts.next().is_some() => {}
                ErrorKind::Unreachable(shards) => {
                    let is_news = shards.iter().any(|shard| !skipped.contains(shard));
                    if !(may_restart && is_news && self.budget.allows_partial) {
                        return Err(self.unreachable(shards));
                    }
                    skipped.extend(shards);
                }
                _ => return Err(error),
            }
        }
    }

    /// It names only projects that the caller may read.
    fn unreachable(&self, shards: Vec<ShardId>) -> Error {
        let mut names =
            self.readable.entries().filter(|entry| shards.contains(&entry.shard)).map(Entry::name);
        let mut list = Vec::from_iter(names.by_ref().take(MAX_NAMED_PROJECTS)).join(", ");
        if let more @ 1.. = names.count() {
            list += &format!(", and {more} more");
        }
        ErrorKind::Unreachable(shards).with(format!(
            "these projects cannot be read now, since no copy of their shard answers: {list}"
        ))
    }
}

impl<'a> Fanout<'a> {
    pub fn caller(&self, shard: ShardId) -> Caller {
        Caller {
            shard,
            generation: self.readable.generation(shard),
            grant: self.readable.grant_for(shard),
            peers: Vec::new(),
        }
    }

    pub fn connect(&self, caller: Caller) -> Client {
        self.service.network.connect(caller).within(self.service.budget.clone())
    }

    pub fn client(&self, shard: ShardId) -> Client {
        self.clients.lock().entry(shard).or_insert_with(|| self.connect(self.caller(shard))).clone()
    }

    /// `sink`, for the items of the answer.
    pub fn emitting<'s, T>(
        &'s self,
        sink: Sink<'s, T>,
    ) -> impl FnMut(T) -> ControlFlow<()> + Send + use<'s, 'a, T> {
        move |item| {
            self.has_emitted.store(true, Relaxed);
            sink(item)
        }
    }

    /// The shards to ask about `selection`.
    pub fn parts<'e>(&self, selection: &Selection<'e>, scope: &Scope) -> Vec<Part<'e>> {
        let mut parts = self.readable.split(selection, scope);
        parts.retain(|part| !self.is_skipped(part.shard));
        parts
    }

    pub fn is_skipped(&self, shard: ShardId) -> bool {
        self.skipped.contains(&shard)
    }

    /// Adds what the shards cannot say of `selection`: its notices, and the projects that none was asked about.
    pub fn complete(&self, caveats: Caveats, selection: &Selection<'_>) -> Caveats {
        let mut all = Caveats::default().with_notices(selection.notices.clone());
        all.merge(caveats);
        all.add_gaps(self.readable.waiting(selection).iter().cloned().map(Gap::from));
        let skipped = selection.entries.iter().filter(|entry| self.is_skipped(entry.shard));
        all.add_gaps(skipped.map(|entry| Gap {
            kind: GapKind::Unreachable,
            project: entry.name().to_owned(),
            path: Vec::new(),
            reason: UNREACHABLE.to_owned(),
        }));
        all
    }

    /// Asks each of `parts` with its own scope.
    pub fn each<T: Send>(
        &self,
        parts: &[Part<'_>],
        ask: impl Fn(&Client, Scope) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        concurrently(parts.len(), |position| {
            ask(&self.client(parts[position].shard), parts[position].scope.clone())
        })
    }

    /// The same, and leaves out the shards in which no project has the scope's revision.
    pub fn each_with_revision<T: Send>(
        &self,
        parts: &[Part<'_>],
        scope: &Scope,
        ask: impl Fn(&Client, Scope) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        require_revision(
            self.each(parts, |client, scope| unless_revision_is_missing(ask(client, scope)))?,
            scope,
        )
    }
}

pub(super) fn unless_revision_is_missing<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error { kind: ErrorKind::RevisionNotIndexed, .. }) => Ok(None),
        other => other.map(Some),
    }
}

/// Fails if no shard has the scope's revision.
pub(super) fn require_revision<T>(answers: Vec<Option<T>>, scope: &Scope) -> Result<Vec<T>> {
    let answers = Vec::from_iter(answers.into_iter().flatten());
    match &scope.revision {
        Some(revision) if answers.is_empty() => Err(not_indexed(revision)),
        _ => Ok(answers),
    }
}

/// Runs `count` calls at once. Each waits for the network, so each has a thread.
pub(super) fn concurrently<T: Send>(
    count: usize,
    call: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let call = &call;
    std::thread::scope(|scope| {
        let others = Vec::from_iter((1..count).map(|position| scope.spawn(move || call(position))));
        let first = (count > 0).then(|| call(0));
        all_or_error(first.into_iter().chain(others.into_iter().map(joined)))
    })
}

pub(super) fn joined<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Any other error comes before those of shards that do not answer, which are joined into one.
pub(super) fn all_or_error<T>(outcomes: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut answers = Vec::new();
    let mut unreachable = Vec::new();
    for outcome in outcomes {
        match outcome {
            Err(Error { kind: ErrorKind::Unreachable(shards), .. }) => unreachable.extend(shards),
            other => answers.push(other?),
        }
    }
    if unreachable.is_empty() {
        Ok(answers)
    } else {
        Err(ErrorKind::Unreachable(unreachable).with(UNREACHABLE))
    }
}
