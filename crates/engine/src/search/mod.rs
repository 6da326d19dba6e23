//! The query language: choosing files, ranking them, and listing their lines.
//!
//! A query compiles to a tree over leaves (`tree`). Each leaf finds its candidate chunks in every
//! segment (`hits`). The candidate files are matched and scored (`scorer`), and the top k are kept
//! (`ranking`). Content is read only for the leaves that the index cannot decide (`marks`). Lines
//! come last, and only for the files that are shown (`listing`).

mod completion;
mod excerpt;
mod facets;
mod file_test;
mod gaps;
mod hits;
mod leaf;
mod limits;
mod listing;
mod marks;
mod phrase;
mod ranking;
mod revisions;
mod scorer;
mod token_test;
mod tree;

use std::ops::ControlFlow;

use parking_lot::Mutex;
use srcdex_query::Query;

pub use self::completion::{WordQuery, Words};
pub use self::excerpt::Excerpt;
pub use self::facets::{Facets, FolderCount};
use self::hits::Hits;
pub use self::limits::RowLimits;
pub(crate) use self::listing::merge_marks;
pub use self::listing::{Listing, Row, Tag};
pub(crate) use self::phrase::find_phrases;
pub use self::ranking::{Found, Ranking, Sort};
pub(crate) use self::revisions::SelectedRevisions;
use self::tree::{Purpose, Tree};
use crate::history::HistoryHits;
use crate::text::Reader;
use crate::work::cost;
use crate::{File, FileId, Index, Project, Result, Work, parallel};

/// A query, and where in an index it may match.
pub struct Search<'a> {
    index: &'a Index,
    projects: Vec<Project<'a>>,
    tree: Tree,
    /// By segment, then by leaf. Empty for a segment that was not asked.
    hits: Vec<Vec<Hits<'a>>>,
    /// For each segment, at least the blobs that match, ascending; `None` if any file may.
    candidates: Option<Vec<Vec<u32>>>,
    history: HistoryHits<'a>,
    selected: SelectedRevisions,
    work: Mutex<Work>,
    limits: RowLimits,
}

impl Index {
    /// Looks `query` up.
    pub fn search(&self, query: &Query) -> Result<Search<'_>> {
        let visible = self.visible_segments()?;
        let tree = Tree::compile(self, query, Purpose::Search)?;
        Search::new(self, tree, |position| visible[position])
    }

    /// The "Lines Matching" listing of one file. For `defs:` it has the uses too.
    pub fn lines(&self, query: &Query, file: File<'_>) -> Result<Vec<Row>> {
        self.lines_within(query, file, RowLimits::default()).map(|(rows, _)| rows)
    }

    /// The first rows of [`Index::lines`], and whether there are more.
    pub fn lines_within(
        &self,
        query: &Query,
        file: File<'_>,
        limits: RowLimits,
    ) -> Result<(Vec<Row>, bool)> {
        let segment = self.content(file.id)?.map(|content| content.position);
        let tree = Tree::compile(self, query, Purpose::FileListing)?;
        let search = Search::new(self, tree, |position| Some(position) == segment)?;
        search.within(limits).rows(file.id, true, &mut Reader::default())
    }
}

impl<'a> Search<'a> {
    fn new(
        index: &'a Index,
        mut tree: Tree,
        includes_segment: impl Fn(usize) -> bool + Sync,
    ) -> Result<Search<'a>> {
        let work = Mutex::default();
        let segments = &index.store.segments;
        let lookups = (0..segments.len()).filter(|&position| includes_segment(position)).count()
            * tree.leaves.len();
        let threads = index.threads_for(lookups * cost::LOOKUP);
        let by_segment = parallel::map(threads, segments.len(), |position| {
            let segment = &segments[position];
            let mut segment_work = Work::default();
            let leaves = tree.leaves.iter().filter(|_| includes_segment(position));
            let hits = leaves.map(|leaf| Hits::of(index, leaf, segment, &mut segment_work));
            let hits: Vec<Hits<'a>> = hits.collect::<Result<_>>()?;
            add_work(&work, segment_work);
            let candidates = tree.root.candidates(&hits, segment.blob_count());
            Ok((hits, candidates.map(|blobs| blobs.ones().map(|blob| blob as u32).collect())))
        })?;
        let (hits, candidates): (Vec<_>, Vec<Option<Vec<u32>>>) = by_segment.into_iter().unzip();
        let candidates =
            candidates.into_iter().collect::<Option<_>>().filter(|_| !segments.is_empty());
        let mut projects: Vec<_> = index.projects().collect();
        let selected = SelectedRevisions::find(&mut tree, &mut projects)?;
        let history =
            HistoryHits::find(index, &projects, &selected, std::mem::take(&mut tree.history))?;
        tree.notices.extend(&history.notices);
        let limits = RowLimits::default();
        Ok(Search { index, projects, tree, hits, candidates, history, selected, work, limits })
    }

    /// Bounds what is listed of each file.
    pub fn within(self, limits: RowLimits) -> Search<'a> {
        Search { limits, ..self }
    }

    /// Lists the lines of `files`, with scopes and tags if `annotate`. On any thread, `gather` adds
    /// a listing to a batch; then `emit` gets the batches in order, until it breaks.
    pub fn list<Batch: Default + Send>(
        &self,
        files: &[Found],
        annotate: bool,
        gather: impl Fn(&mut Batch, Listing<'a>) + Sync,
        emit: impl FnMut(Batch) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        let threads = self.index.threads_for(files.len() * cost::LISTING);
        let batches: Vec<_> = files.chunks(parallel::batch_size(files.len(), threads)).collect();
        let list = |reader: &mut Reader, batch: usize| {
            let mut gathered = Batch::default();
            for &Found { file: id, score } in batches[batch] {
                let file = self.file(id)?;
                let (rows, has_more) = self.rows(id, annotate, reader)?;
                let revisions = self.revisions_of(file)?;
                let commits = self.commits(id)?;
                gather(&mut gathered, Listing { file, revisions, score, rows, has_more, commits });
            }
            Ok(gathered)
        };
        self.in_order(threads, batches.len(), list, emit)
    }

    /// The project and path of a file that was found.
    pub fn file(&self, id: FileId) -> Result<File<'a>> {
        self.project(id).file(id.file as usize)
    }

    /// Caveats about how the query was interpreted.
    pub fn notices(&self) -> &[&'static str] {
        &self.tree.notices
    }

    /// For each part of the query that looks at content: what it asks of the index, and the number
    /// of chunks that gave.
    pub fn plan(&self) -> Vec<(String, usize)> {
        let chunks = |leaf: usize| {
            let by_segment = self.hits.iter().filter_map(|hits| hits.get(leaf));
            by_segment.map(|hits| hits.chunks.count_ones(..)).sum()
        };
        let leaves = self.tree.leaves.iter().enumerate();
        leaves.map(|(number, leaf)| (leaf.to_string(), chunks(number))).collect()
    }

    /// The reading that was done so far.
    pub fn work(&self) -> Work {
        *self.work.lock()
    }

    fn project(&self, id: FileId) -> Project<'a> {
        self.projects[self.projects.partition_point(|project| project.tree < id.tree)]
    }

    fn modified(&self, id: FileId) -> Result<i64> {
        Ok(self.project(id).snapshot.stamp(id.file as usize)?.modified)
    }

    fn in_order<T: Send>(
        &self,
        threads: usize,
        tasks: usize,
        work: impl Fn(&mut Reader, usize) -> Result<T> + Sync,
        consume: impl FnMut(T) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        let work =
            |reader: &mut Reader, task| self.index.proceed().and_then(|()| work(reader, task));
        let readers = parallel::in_order(threads, tasks, work, consume)?;
        add_work(&self.work, readers.iter().map(|reader| reader.work).sum());
        Ok(())
    }
}

fn add_work(total: &Mutex<Work>, more: Work) {
    let mut total = total.lock();
    *total = [*total, more].into_iter().sum();
}
