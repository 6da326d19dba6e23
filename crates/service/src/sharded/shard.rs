//! The searcher's half: answering calls from one state of one shard.

use std::sync::Arc;

use parking_lot::Mutex;
use srcdex_api::search::{Explanation, FileMatch};
use srcdex_api::{Budget, ErrorKind, Result, Scope, Sink};
use srcdex_navigate::{Buffers, Found, Lookup, Peers};
use srcdex_reader::{Index, Project};
use srcdex_remote::{Client, respond};
use srcdex_search::{ScoredFile, Search, Searcher};

use super::calls::*;
use super::fanout::{concurrently, unless_revision_is_missing};
use crate::collection::{Collection, OneIndex};
use crate::grant::{self, FetchedMirrors};
use crate::{Local, history};

/// One state of a shard.
pub struct Shard {
    index: Index,
    fetched_mirrors: FetchedMirrors,
    buffers: Arc<Mutex<Buffers>>,
}

/// The other shards of a request about a name, each with its share of the scope.
pub(crate) struct PeerShards(Vec<(Client, Scope)>);

impl Peers for PeerShards {
    fn ask(&self, lookups: &[(usize, &Lookup)]) -> srcdex_reader::Result<Vec<Found>> {
        Ok(concurrently(lookups.len(), |position| {
            let (peer, lookup) = lookups[position];
            let (client, scope) = &self.0[peer];
            client.call(LOOK_UP, &ScopedLookup { scope: scope.clone(), lookup: lookup.clone() })
        })?)
    }

    fn count(&self) -> usize {
        self.0.len()
    }
}

impl Shard {
    /// It answers from `index` alone, unless a call names other shards.
    pub fn new(index: Index) -> Shard {
        Shard { index, fetched_mirrors: FetchedMirrors::default(), buffers: Arc::default() }
    }

    /// The service that `caller` gets. With `stale_reason`, its answers say that they are out of date.
    pub fn open(
        &self,
        caller: Caller,
        budget: Budget,
        network: &dyn Network,
        stale_reason: Option<&str>,
    ) -> Local {
        let index = stale_reason
            .map_or_else(|| self.index.clone(), |reason| self.index.with_stale_reason(reason));
        let index =
            grant::narrow(index, &caller.grant, &self.fetched_mirrors).with_budget(budget.clone());
        let connect = |(peer, scope)| (network.connect(peer).within(budget.clone()), scope);
        let peers = Vec::from_iter(caller.peers.into_iter().map(connect));
        let peers = (!peers.is_empty()).then(|| Arc::new(PeerShards(peers)));
        Local { buffers: Arc::clone(&self.buffers), peers, ..Local::new(index, caller.grant) }
    }
}

impl Local {
    /// As [`srcdex_remote::answer`], with the calls that only a cluster makes.
    pub fn answer_call(&self, method: &str, body: &[u8], send: Sink<'_, Vec<u8>>) -> Result<()> {
        self.redact(|| match method {
            SURVEY => respond(body, send, |call, _: Sink<'_, ()>| {
                self.with_search(call, |search, _| Ok(search.survey()?))
            }),
            RANK => respond(body, send, |call: &ShardSearch, _: Sink<'_, ()>| {
                let request = &call.request;
                let end = request.start.saturating_add(request.limit);
                let mut ranking = self.with_search(call, |search, _| {
                    Ok(search.rank_shard(request.sort, end, request.facets)?)
                })?;
                if !(request.explain && self.grant.reads_all()) {
                    ranking.explanation = Explanation::default();
                }
                Ok(ranking)
            }),
            LIST => respond(body, send, |call, sink| self.list(call, sink)),
            SIMILAR_WORDS => {
                respond(body, send, |SimilarWords { scope, field, word }, _: Sink<'_, ()>| {
                    OneIndex { selected: &self.select(scope).index, readable: &self.index }
                        .similar_words(field, word)
                })
            }
            LOG_PART => respond(body, send, |request, sink| history::log(self, request, sink)),
            LOOK_UP => respond(body, send, |ScopedLookup { scope, lookup }, _: Sink<'_, ()>| {
                let index = self.select(scope).index;
                Ok(lookup.answer(&self.index, self.projects_of_shard(&index, scope)?)?)
            }),
            _ => srcdex_remote::answer(self, method, body, send),
        })
    }

    fn with_search<T>(
        &self,
        call: &ShardSearch,
        run: impl FnOnce(&Search<'_>, &Index) -> Result<T>,
    ) -> Result<T> {
        let index = self.select(&call.request.scope).index;
        let search = Searcher::of_shard(&index, &call.context)
            .search_preferring(&call.query, call.preferred.as_ref())?;
        run(&search.with_limits(&call.request), &index)
    }

    fn list(&self, call: &ShardSearch, sink: Sink<'_, FileMatch>) -> Result<()> {
        self.with_search(call, |search, index| {
            if !call.files.iter().all(|&file| index.has_file(file)) {
                return Err(ErrorKind::NotFound.with("this shard has no such file"));
            }
            let files =
                Vec::from_iter(call.files.iter().map(|&file| ScoredFile { file, score: 0.0 }));
            Ok(search.list(&files, call.request.detail, sink)?)
        })
    }

    /// As [`Local::projects_in`], where only other shards may have the scope's revision.
    pub(crate) fn projects_of_shard<'a>(
        &self,
        index: &'a Index,
        scope: &Scope,
    ) -> Result<Vec<Project<'a>>> {
        Ok(unless_revision_is_missing(self.projects_in(index, scope))?.unwrap_or_default())
    }

    /// Whether a project of this name can only be in another shard, and so is not checked here.
    pub(crate) fn leaves_to_peers(&self, project: &str) -> bool {
        self.peers.is_some() && self.index.project(project).is_none()
    }
}
