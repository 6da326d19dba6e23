//! The query language: choosing files, ranking them, and listing their lines.
//!
//! A query compiles to a tree over leaves (`tree`). Each leaf finds its candidate chunks in every
//! segment (`hits`). The candidate files are matched and scored (`scorer`), and the top k are kept
//! (`ranking`). Content is read only for the leaves that the index cannot decide (`marks`). Lines
//! come last, and only for the files that are shown (`listing`).

mod about;
mod best_rows;
mod facets;
mod file_predicate;
mod gaps;
mod hits;
mod leaf;
mod listing;
mod marks;
mod phrase;
mod printed;
mod ranking;
mod revisions;
mod scorer;
pub mod shards;
mod tree;

use std::ops::ControlFlow;

use parking_lot::Mutex;
use srcdex_api::search::{Detail, Explanation, FileFacts, FileMatch, ReadStats, SearchRequest};
use srcdex_api::{Row, RowLimits, Sink};
use srcdex_history::{History, HistoryHits};
use srcdex_query::{Literal, Query};
use srcdex_reader::text::TextReader;
use srcdex_reader::{File, FileId, Index, Project, Result, SelectedRevisions, parallel};

use self::about::About;
use self::hits::Hits;
pub(crate) use self::listing::{merge_marks, tag_of};
use self::printed::Printed;
use self::shards::Context;
use self::tree::{Purpose, Tree};
use crate::files::file_stats;
use crate::work::cost;

pub use self::ranking::{Ranking, ScoredFile};

/// A query, and where in an index it may match.
pub struct Search<'a> {
    index: &'a Index,
    projects: Vec<Project<'a>>,
    tree: Tree,
    /// By segment, then by leaf. Empty for a segment that was not asked.
    hits: Vec<Vec<Hits<'a>>>,
    /// For each segment, at least the blobs that match, ascending; `None` if any file may.
    candidates: Option<Vec<Vec<u32>>>,
    about: Option<About<'a>>,
    printed: Option<Printed>,
    history: HistoryHits<'a>,
    selected: SelectedRevisions,
    work: Mutex<ReadStats>,
    limits: RowLimits,
    /// Whether a file lists its best rows, the best first, and not its first.
    wants_best_rows: bool,
    commit_limit: usize,
    /// What the other shards add, if the index is one of several.
    context: Option<&'a Context>,
    /// Whether projects that its filters rule out still bear on the answer or on its notices.
    needs_all_projects: bool,
}

/// Answers queries from an index.
pub struct Searcher<'a> {
    index: &'a Index,
    context: Option<&'a Context>,
}

impl<'a> Searcher<'a> {
    /// It keeps to the restriction and the budget of `index`.
    pub fn new(index: &'a Index) -> Searcher<'a> {
        Searcher { index, context: None }
    }

    /// For one shard, which ranks as a part of the whole.
    pub fn of_shard(index: &'a Index, context: &'a Context) -> Searcher<'a> {
        Searcher { index, context: Some(context) }
    }

    /// Looks `query` up.
    pub fn search(&self, query: &Query) -> Result<Search<'a>> {
        self.search_preferring(query, None)
    }

    /// The same, and the files that have `preferred` rank first.
    pub fn search_preferring(
        &self,
        query: &Query,
        preferred: Option<&Literal>,
    ) -> Result<Search<'a>> {
        let visible = self.index.visible_segments()?;
        let mut tree = Tree::compile(self.index, query, Purpose::Search)?;
        preferred.map(|literal| tree.prefer(literal)).transpose()?;
        Search::new(self, tree, |position| visible[position])
    }

    /// The "Lines Matching" listing of one file, and whether `limits` left rows out.
    pub fn lines(
        &self,
        query: &Query,
        file: File<'_>,
        limits: RowLimits,
    ) -> Result<(Vec<Row>, bool)> {
        let segment = self.index.content(file.id)?.map(|content| content.position);
        let tree = Tree::compile(self.index, query, Purpose::FileListing)?;
        let search = Search::new(self, tree, |position| Some(position) == segment)?;
        search.with_row_limits(limits).first_rows(file.id, true, &mut TextReader::default())
    }
}

impl<'a> Search<'a> {
    fn new(
        &Searcher { index, context }: &Searcher<'a>,
        mut tree: Tree,
        includes_segment: impl Fn(usize) -> bool + Sync,
    ) -> Result<Search<'a>> {
        let work = Mutex::default();
        let segments = index.segments();
        let included = (0..segments.len()).filter(|&position| includes_segment(position)).count();
        let cost_per_segment: usize = tree.leaves.iter().map(|leaf| leaf.lookup_cost()).sum();
        let threads = index.threads_for(included * cost_per_segment);
        let by_segment = parallel::map(threads, segments.len(), |position| {
            let segment = &segments[position];
            let mut segment_work = ReadStats::default();
            let leaves = if includes_segment(position) { &tree.leaves[..] } else { &[] };
            let hits = leaves.iter().map(|leaf| Hits::of(index, leaf, segment, &mut segment_work));
            let hits: Vec<Hits<'a>> = hits.collect::<Result<_>>()?;
            add_work(&work, segment_work);
            let candidates = tree.root.candidates(&hits, segment.blob_count());
            Ok((hits, candidates))
        })?;
        let (hits, candidates): (Vec<_>, Vec<Option<Vec<u32>>>) = by_segment.into_iter().unzip();
        let candidates = if segments.is_empty() { None } else { candidates.into_iter().collect() };
        let mut projects: Vec<_> = index.projects().collect();
        let needs_all_projects =
            tree.question.is_some() || !tree.revisions.is_empty() || !tree.history.is_empty();
        let selected = revisions::select(&mut tree, &mut projects)?;
        let history =
            HistoryHits::find(index, &projects, &selected, std::mem::take(&mut tree.history))?;
        tree.notices.extend(&history.notices);
        let printed = tree
            .message
            .as_ref()
            .map(|text| Printed::look_up(index, text, &includes_segment))
            .transpose()?;
        let mut about = None;
        if let Some(question) = tree.question.take() {
            let (found, stats) =
                About::look_up(index, question, &projects, &selected, context, includes_segment)?;
            add_work(&work, stats);
            about = Some(found);
        }
        Ok(Search {
            index,
            projects,
            tree,
            hits,
            candidates,
            about,
            printed,
            history,
            selected,
            work,
            limits: RowLimits::default(),
            wants_best_rows: false,
            commit_limit: usize::MAX,
            context,
            needs_all_projects,
        })
    }

    /// Bounds what is listed of each file, which is its best rows or else its first.
    pub fn with_limits(self, request: &SearchRequest) -> Search<'a> {
        let SearchRequest { row_limits: limits, best_rows: wants_best_rows, commit_limit, .. } =
            *request;
        Search { limits, wants_best_rows, commit_limit, ..self }
    }

    fn with_row_limits(self, limits: RowLimits) -> Search<'a> {
        Search { limits, ..self }
    }

    /// Whether it has an `about:`.
    pub fn is_about(&self) -> bool {
        self.about.is_some()
    }

    /// Whether it has text or a regex whose case is ignored only because it has no capital letter.
    pub fn ignores_case_unasked(&self) -> bool {
        self.tree.ignores_case_unasked
    }

    /// Gives `sink` each of `files` in order, until it breaks.
    pub fn list(
        &self,
        files: &[ScoredFile],
        detail: Detail,
        sink: Sink<'_, FileMatch>,
    ) -> Result<()> {
        let cost_per_file = if detail == Detail::Paths { 1 } else { cost::LISTING };
        let threads = self.index.threads_for(files.len() * cost_per_file);
        let batches: Vec<_> = files.chunks(parallel::batch_size(files.len(), threads)).collect();
        let spans_revisions = self.spans_revisions();
        let list_file = |reader: &mut TextReader, id: FileId| {
            let file = self.file(id)?;
            let mut found = FileMatch {
                file: file.project_path(),
                language: self.index.format(id)?.language,
                revisions: self.revisions_of(file)?.into_iter().map(str::to_owned).collect(),
                spans_revisions,
                rows: Vec::new(),
                has_more: false,
                commits: Default::default(),
                facts: (detail == Detail::WithFacts).then(|| self.facts(file)).transpose()?,
            };
            if detail != Detail::Paths {
                (found.rows, found.has_more) = self.rows(id, detail != Detail::Rows, reader)?;
                found.commits = self.commits(id)?;
            }
            Ok(found)
        };
        let list_batch = |reader: &mut TextReader, batch: usize| -> Result<Vec<FileMatch>> {
            batches[batch].iter().map(|found| list_file(reader, found.file)).collect()
        };
        self.in_order(threads, batches.len(), list_batch, |batch| {
            batch.into_iter().try_for_each(&mut *sink)
        })
    }

    /// What each part of the query asked of the index, and how much was read so far.
    pub fn explain(&self) -> Explanation {
        let step = |(number, leaf): (usize, _)| {
            let by_segment = self.hits.iter().filter_map(|hits| hits.get(number));
            let chunks: usize = by_segment.map(|hits| hits.chunks.count_ones(..)).sum();
            format!("{leaf}: {chunks} chunks")
        };
        let leaves = self.tree.leaves.iter().enumerate().map(step);
        let plan = leaves.chain(self.about.as_ref().map(About::plan)).collect();
        Explanation { plan, stats: *self.work.lock() }
    }

    fn facts(&self, file: File<'_>) -> Result<FileFacts> {
        Ok(FileFacts {
            stats: file_stats(self.index, file)?,
            has_history: History::new(self.index).covers(file.project, file.path)?,
        })
    }

    fn file(&self, id: FileId) -> Result<File<'a>> {
        self.project(id).file(id.file as usize)
    }

    fn project(&self, id: FileId) -> Project<'a> {
        self.projects[self.projects.partition_point(|project| project.tree < id.tree)]
    }

    fn in_order<T: Send>(
        &self,
        threads: usize,
        tasks: usize,
        work: impl Fn(&mut TextReader, usize) -> Result<T> + Sync,
        consume: impl FnMut(T) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        let work = |reader: &mut TextReader, task| {
            self.index.check_cancelled().and_then(|()| work(reader, task))
        };
        let readers = parallel::in_order(threads, tasks, work, consume)?;
        add_work(&self.work, readers.iter().map(|reader| reader.work).sum());
        Ok(())
    }
}

fn add_work(total: &Mutex<ReadStats>, more: ReadStats) {
    let mut total = total.lock();
    *total = [*total, more].into_iter().sum();
}
