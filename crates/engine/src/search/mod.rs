//! The query language: choosing files, ranking them, and listing their lines.
//!
//! A query compiles to a tree over leaves (`tree`). Each leaf asks every segment where it may
//! match (`hits`). Files that might match are judged and scored (`judge`), which reads content
//! only for the leaves that the index cannot decide (`marks`). Lines come last, and only for the
//! files that are shown (`listing`).

mod excerpt;
mod file_test;
mod hits;
mod judge;
mod leaf;
mod listing;
mod marks;
mod phrase;
mod token_test;
mod tree;

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::sync::Mutex;

use srcdex_query::Query;

pub use self::excerpt::Excerpt;
use self::hits::Hits;
pub use self::listing::{Listing, Row, Tag};
use self::tree::{Purpose, Tree};
use crate::parallel::{self, lock};
use crate::text::Reader;
use crate::{File, FileId, Index, Project, Result, Work};

/// The order of a search's files. The names are OpenGrok's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    /// Definitions first, then source before tests, generated and vendored files.
    #[default]
    Relevancy,
    /// The newest first.
    LastModTime,
    /// Ascending by the bytes of project and path.
    FullPath,
}

/// A file that matches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    /// Which.
    pub file: FileId,
    /// Higher is better. It depends on the file and the query alone.
    pub score: f32,
}

/// A query, and where in an index it may match.
pub struct Search<'a> {
    index: &'a Index,
    projects: Vec<Project<'a>>,
    tree: Tree,
    /// By segment, then by leaf. Empty for a segment that was not asked.
    hits: Vec<Vec<Hits<'a>>>,
    work: Mutex<Work>,
}

impl Index {
    /// Looks `query` up.
    pub fn search(&self, query: &Query) -> Result<Search<'_>> {
        Search::new(self, Tree::compile(query, Purpose::Search)?, |_| true)
    }

    /// The "Lines Matching" listing of one file. For `defs:` it has the uses too.
    pub fn lines(&self, query: &Query, file: File<'_>) -> Result<Vec<Row>> {
        let segment = self.content(file.id)?.map(|content| content.position);
        let search = Search::new(self, Tree::compile(query, Purpose::FileListing)?, |position| {
            Some(position) == segment
        })?;
        search.rows(file.id, true, &mut Reader::default())
    }
}

impl<'a> Search<'a> {
    fn new(
        index: &'a Index,
        tree: Tree,
        asks: impl Fn(usize) -> bool + Sync,
    ) -> Result<Search<'a>> {
        let work = Mutex::default();
        let hits = parallel::map(index.threads, index.store.segments.len(), |position| {
            let mut own = Work::default();
            let leaves = tree.leaves.iter().filter(|_| asks(position));
            let hits = leaves
                .map(|leaf| Hits::of(leaf, &index.store.segments[position], &mut own))
                .collect();
            add_work(&work, own);
            hits
        })?;
        Ok(Search { index, projects: index.projects().collect(), tree, hits, work })
    }

    /// Every file that matches, in order.
    pub fn files(&self, sort: Sort) -> Result<Vec<Found>> {
        let mut possible = Vec::new();
        for &project in &self.projects {
            match self.possible(&self.tree.root, project)? {
                Some(files) => possible.extend(files.ones().map(|file| project.id(file))),
                None => {
                    possible.extend((0..project.snapshot.file_count()).map(|file| project.id(file)))
                }
            }
        }
        let reads_content = self.tree.leaves.iter().any(|leaf| !leaf.is_exact());
        let size = if reads_content {
            parallel::batch_size(possible.len(), self.index.threads)
        } else {
            2048
        };
        let batches: Vec<_> = possible.chunks(size).collect();
        let judge = |reader: &mut Reader, batch: usize| {
            let judged = batches[batch]
                .iter()
                .map(|&file| Ok(self.score(file, reader)?.map(|score| Found { file, score })));
            judged.filter_map(Result::transpose).collect::<Result<Vec<Found>>>()
        };
        let mut found = Vec::new();
        self.in_order(batches.len(), judge, |batch| {
            found.extend(batch);
            ControlFlow::Continue(())
        })?;
        match sort {
            // Scores are not negative, so their bits sort as they do.
            Sort::Relevancy => found.sort_by_key(|found| Reverse(found.score.to_bits())),
            Sort::LastModTime => {
                let dated =
                    found.iter().map(|found| Ok((Reverse(self.modified(found.file)?), *found)));
                let mut dated = dated.collect::<Result<Vec<_>>>()?;
                dated.sort_by_key(|&(modified, _)| modified);
                found = dated.into_iter().map(|(_, found)| found).collect();
            }
            // `a-b/x` comes before `a/x`, though project `a` comes before `a-b`.
            Sort::FullPath => found.sort_by(|a, b| {
                let name = |found: &Found| self.project(found.file).name().bytes().chain([b'/']);
                name(a).cmp(name(b))
            }),
        }
        Ok(found)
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
        let batches: Vec<_> =
            files.chunks(parallel::batch_size(files.len(), self.index.threads)).collect();
        let list = |reader: &mut Reader, batch: usize| {
            let mut gathered = Batch::default();
            for &Found { file, score } in batches[batch] {
                gather(
                    &mut gathered,
                    Listing {
                        file: self.file(file)?,
                        score,
                        rows: self.rows(file, annotate, reader)?,
                    },
                );
            }
            Ok(gathered)
        };
        self.in_order(batches.len(), list, emit)
    }

    /// The names of a file that was found.
    pub fn file(&self, id: FileId) -> Result<File<'a>> {
        self.project(id).file(id.file as usize)
    }

    /// What the user should know of how the query was read.
    pub fn notices(&self) -> &[&'static str] {
        &self.tree.notices
    }

    /// The number of files whose missing definitions might have matched. It looks at every file, so
    /// it is for explaining an empty result.
    pub fn files_analysed_in_part(&self) -> Result<usize> {
        let mut count = 0;
        if self.tree.leaves.iter().any(|leaf| leaf.is_about_definitions()) {
            for project in &self.projects {
                for file in 0..project.snapshot.file_count() {
                    count += usize::from(self.index.reading(project.id(file))?.shortfall.is_some());
                }
            }
        }
        Ok(count)
    }

    /// For each part of the query that looks at content: what it asks of the index, and the number
    /// of chunks that gave.
    pub fn plan(&self) -> Vec<(String, usize)> {
        let chunks = |leaf: usize| {
            self.hits
                .iter()
                .filter_map(|hits| hits.get(leaf))
                .map(|hits| hits.chunks.count_ones(..))
                .sum()
        };
        self.tree
            .leaves
            .iter()
            .enumerate()
            .map(|(number, leaf)| (leaf.to_string(), chunks(number)))
            .collect()
    }

    /// The reading that was done so far.
    pub fn work(&self) -> Work {
        *lock(&self.work)
    }

    fn project(&self, id: FileId) -> Project<'a> {
        self.projects[self.projects.partition_point(|project| project.tree < id.tree)]
    }

    fn modified(&self, id: FileId) -> Result<i64> {
        Ok(self.project(id).snapshot.stamp(id.file as usize)?.modified)
    }

    fn in_order<T: Send>(
        &self,
        tasks: usize,
        work: impl Fn(&mut Reader, usize) -> Result<T> + Sync,
        consume: impl FnMut(T) -> ControlFlow<()> + Send,
    ) -> Result<()> {
        let readers = parallel::in_order(self.index.threads, tasks, work, consume)?;
        add_work(&self.work, readers.iter().map(|reader| reader.work).sum());
        Ok(())
    }
}

fn add_work(total: &Mutex<Work>, more: Work) {
    let mut total = lock(total);
    *total = [*total, more].into_iter().sum();
}
