//! The projects that a search covers, in one index or in several. `search.rs` decides what to ask.

use srcdex_api::search::*;
use srcdex_api::{Result, Sink};
use srcdex_query::{Field, Literal, Query};
use srcdex_reader::{FileId, Index};
use srcdex_search::{Completer, Ranking, Search, Searcher, Words};

/// How many similar words are looked at.
pub(crate) const SIMILAR_WORDS: usize = 16;

pub(crate) trait Collection {
    /// Counts and ranks the files that match. Those that have `preferred` come first.
    fn rank(
        &self,
        request: &SearchRequest,
        query: &Query,
        preferred: Option<&Literal>,
    ) -> Result<Box<dyn Ranked + '_>>;

    /// How many files match.
    fn count(&self, query: &Query) -> Result<usize>;

    /// The same among all that the caller may read, or 0 if that is no more than this.
    fn count_beyond(&self, query: &Query) -> Result<usize>;

    fn similar_words(&self, field: &Field, word: &str) -> Result<Words>;

    fn missing_project_message(&self, name: &str) -> String;
}

/// What one reading of a query found.
pub(crate) trait Ranked {
    fn total(&self) -> usize;

    /// Gives `sink` the request's page. The summary has all but how the query was read, and why it failed.
    fn list(
        self: Box<Self>,
        request: &SearchRequest,
        sink: Sink<'_, FileMatch>,
    ) -> Result<SearchSummary>;
}

pub(crate) struct OneIndex<'a> {
    pub selected: &'a Index,
    pub readable: &'a Index,
}

struct RankedHere<'a> {
    search: Search<'a>,
    ranking: Ranking,
    /// All that match, if the request asks for facets.
    files: Vec<FileId>,
}

fn count_in(index: &Index, query: &Query) -> Result<usize> {
    Ok(Searcher::new(index).search(query)?.rank(Sort::FullPath, 0)?.total)
}

impl Collection for OneIndex<'_> {
    fn rank(
        &self,
        request: &SearchRequest,
        query: &Query,
        preferred: Option<&Literal>,
    ) -> Result<Box<dyn Ranked + '_>> {
        let search =
            Searcher::new(self.selected).search_preferring(query, preferred)?.with_limits(request);
        let end = request.start.saturating_add(request.limit);
        let (ranking, files) = match request.facets {
            true => search.rank_all(request.sort, end)?,
            false => (search.rank(request.sort, end)?, Vec::new()),
        };
        Ok(Box::new(RankedHere { search, ranking, files }))
    }

    fn count(&self, query: &Query) -> Result<usize> {
        count_in(self.selected, query)
    }

    fn count_beyond(&self, query: &Query) -> Result<usize> {
        if self.selected.project_count() < self.readable.project_count() {
            count_in(self.readable, query)
        } else {
            Ok(0)
        }
    }

    fn similar_words(&self, field: &Field, word: &str) -> Result<Words> {
        Ok(Completer { index: self.selected, field, files: None, limit: SIMILAR_WORDS }
            .similar_words(word)?)
    }

    fn missing_project_message(&self, name: &str) -> String {
        self.selected.missing_project_message(name)
    }
}

impl Ranked for RankedHere<'_> {
    fn total(&self) -> usize {
        self.ranking.total
    }

    fn list(
        self: Box<Self>,
        request: &SearchRequest,
        sink: Sink<'_, FileMatch>,
    ) -> Result<SearchSummary> {
        let RankedHere { search, ranking, files } = *self;
        search.list(
            ranking.files.get(request.start..).unwrap_or_default(),
            request.detail,
            sink,
        )?;
        Ok(SearchSummary {
            is_about: search.is_about(),
            ignores_case: search.ignores_case_unasked(),
            total: ranking.total,
            facets: search.facets(&files)?,
            caveats: search.caveats()?,
            explanation: if request.explain { search.explain() } else { Explanation::default() },
            ..SearchSummary::default()
        })
    }
}
