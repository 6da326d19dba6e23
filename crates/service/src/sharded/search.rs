//! `search` on several shards: first their totals and sort keys, and then the rows of the winners.

use srcdex_api::search::*;
use srcdex_api::{Error, ErrorKind, Result, Scope, Sink};
use srcdex_query::{Field, Literal, Query};
use srcdex_reader::gaps::missing_project_message;
use srcdex_search::shards::{self, Context, MergedRanking};
use srcdex_search::{Searcher, Words};

use super::ShardId;
use super::calls::{LIST, RANK, SIMILAR_WORDS, SURVEY, ShardSearch, SimilarWords};
use super::fanout::{Fanout, concurrently};
use super::map::Selection;
use super::streams::merge;
use crate::collection::{self, Collection, Ranked};

struct Shards<'a> {
    fanout: &'a Fanout<'a>,
    selection: Selection<'a>,
}

struct RankedShards<'a> {
    fanout: &'a Fanout<'a>,
    /// What each shard was asked.
    searches: Vec<(ShardId, ShardSearch)>,
    ranking: MergedRanking,
    is_about: bool,
    ignores_case: bool,
}

pub(super) fn search(
    fanout: &Fanout<'_>,
    request: &SearchRequest,
    sink: Sink<'_, FileMatch>,
) -> Result<SearchSummary> {
    let mut selection = fanout.readable.select(&request.scope);
    let notices = std::mem::take(&mut selection.notices);
    let shards = Shards { fanout, selection };
    crate::search::search_in(
        fanout.service,
        &fanout.readable.grant,
        &shards,
        notices,
        request,
        sink,
    )
}

impl Collection for Shards<'_> {
    fn rank(
        &self,
        request: &SearchRequest,
        query: &Query,
        preferred: Option<&Literal>,
    ) -> Result<Box<dyn Ranked + '_>> {
        let fanout = self.fanout;
        // This checks the query, and tells which projects its filters leave.
        let empty = fanout.service.empty();
        let probe = Searcher::new(&empty.index).search_preferring(query, preferred)?;
        let mut parts = fanout.parts(&self.selection, &Scope::default());
        parts.retain(|part| {
            part.entries.is_empty()
                || part.entries.iter().any(|entry| probe.may_need_project(entry.name()))
        });

        let search_of = |position: usize, context: &Context| ShardSearch {
            request: SearchRequest { scope: parts[position].scope.clone(), ..request.clone() },
            query: query.clone(),
            preferred: preferred.cloned(),
            context: context.clone(),
            files: Vec::new(),
        };
        let client_of = |position: usize| fanout.client(parts[position].shard);
        let files = self.selection.entries.iter().map(|entry| entry.record.files).sum();
        let contexts = probe.agree(parts.len(), files, |contexts| {
            concurrently(parts.len(), |position| {
                client_of(position).call(SURVEY, &search_of(position, &contexts[position]))
            })
        })?;
        let searches = Vec::from_iter(
            contexts
                .iter()
                .enumerate()
                .map(|(position, context)| (parts[position].shard, search_of(position, context))),
        );
        let mut rankings = concurrently(parts.len(), |position| {
            client_of(position).call(RANK, &searches[position].1)
        })?;
        if rankings.is_empty() {
            rankings.push(probe.rank_shard(request.sort, 0, false)?);
        }

        let mut ranking = shards::merge(rankings, request.start.saturating_add(request.limit));
        ranking.caveats = fanout.complete(ranking.caveats, &self.selection);
        ranking.caveats.gaps.retain(|gap| probe.may_need_project(&gap.project));
        Ok(Box::new(RankedShards {
            fanout,
            searches,
            ranking,
            is_about: probe.is_about(),
            ignores_case: probe.ignores_case_unasked(),
        }))
    }

    fn count(&self, query: &Query) -> Result<usize> {
        let request =
            SearchRequest { limit: 0, ..SearchRequest::new(QueryText::Text(String::new())) };
        Ok(self.rank(&request, query, None)?.total())
    }

    fn count_beyond(&self, query: &Query) -> Result<usize> {
        let everything = Scope::default();
        let whole =
            Shards { fanout: self.fanout, selection: self.fanout.readable.select(&everything) };
        if whole.selection.entries.len() == self.selection.entries.len() {
            return Ok(0);
        }
        match whole.count(query) {
            // It is only a hint, and the request did not ask for those shards.
            Err(Error { kind: ErrorKind::Unreachable(_), .. }) => Ok(0),
            count => count,
        }
    }

    fn similar_words(&self, field: &Field, word: &str) -> Result<Words> {
        let parts = self.fanout.parts(&self.selection, &Scope::default());
        let ask = |scope| SimilarWords { scope, field: field.clone(), word: word.to_owned() };
        let mut merged = Words::merge(
            self.fanout.each(&parts, |client, scope| client.call(SIMILAR_WORDS, &ask(scope)))?,
            field.is_folded(),
        );
        merged.words.truncate(collection::SIMILAR_WORDS);
        Ok(merged)
    }

    fn missing_project_message(&self, name: &str) -> String {
        missing_project_message(name, &self.fanout.readable.failures(Some(&self.selection)))
    }
}

impl Ranked for RankedShards<'_> {
    fn total(&self) -> usize {
        self.ranking.total
    }

    fn list(
        self: Box<Self>,
        request: &SearchRequest,
        sink: Sink<'_, FileMatch>,
    ) -> Result<SearchSummary> {
        let RankedShards { fanout, mut searches, ranking, is_about, ignores_case } = *self;
        let MergedRanking { total, top, facets, caveats, spans_revisions, explanation } = ranking;
        // For each shard, the places of its files on the page.
        let mut places = vec![Vec::new(); searches.len()];
        for (place, (position, file)) in top.into_iter().enumerate().skip(request.start) {
            searches[position].1.files.push(file);
            places[position].push(place);
        }
        searches.retain(|(_, search)| !search.files.is_empty());
        places.retain(|places| !places.is_empty());
        let stream = |position: usize, sink: Sink<'_, FileMatch>| {
            let (shard, search) = &searches[position];
            fanout.client(*shard).stream::<_, ()>(LIST, search, sink)
        };
        let key = |position: usize, rank: usize, _: &FileMatch| places[position].get(rank).copied();
        merge(searches.len(), stream, key, &mut |found| {
            sink(FileMatch { spans_revisions, ..found })
        })?;
        Ok(SearchSummary {
            is_about,
            ignores_case,
            total,
            facets,
            caveats,
            explanation,
            ..SearchSummary::default()
        })
    }
}
