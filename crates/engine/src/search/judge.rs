//! Whether a file matches, and how well.
//!
//! A score depends on the file and the query alone, never on the rest of the index.

use fixedbitset::FixedBitSet;
use srcdex_query::Occur;
use srcdex_store::segment::View;

use super::Search;
use super::hits::Hits;
use super::leaf::{Leaf, Tokens};
use super::marks::{self, Extent};
use super::tree::Node;
use crate::index::Content;
use crate::text::{Reader, Text};
use crate::{FileId, Project, Result, file_traits};

/// For defining a matching name: a function or type, a member, a local.
const DEFINES: [f32; 3] = [1000.0, 400.0, 4.0];
/// For being neither a test, nor generated, nor vendored.
const IS_SOURCE: f32 = 200.0;
/// For each clause that matches.
const MATCHES: f32 = 40.0;
/// For being named after a term.
const IS_NAMESAKE: f32 = 20.0;
/// The most for matching in several places, and in much of the file.
const IS_FREQUENT: f32 = 16.0;
/// More matching chunks than this say only that a file is large.
const ENOUGH_PLACES: f32 = 2.0;

struct Candidate<'a, 'r> {
    project: &'r Project<'a>,
    id: FileId,
    traits: u16,
    content: Option<Content<'a>>,
    reader: &'r mut Reader,
}

impl Node {
    /// At least the blobs that match, of a segment with `count` and these `hits`. `None` stands for
    /// every file, with content or without.
    pub(super) fn possible(&self, hits: &[Hits<'_>], count: usize) -> Option<FixedBitSet> {
        let any_of = |nodes: &mut dyn Iterator<Item = &Node>| {
            let mut each = nodes.map(|node| node.possible(hits, count));
            each.try_fold(FixedBitSet::with_capacity(count), |a, b| Some(&a | &b?))
        };
        match self {
            Node::List(nodes) => {
                let with = |wanted| {
                    nodes.iter().filter(move |(occur, _)| *occur == wanted).map(|(_, node)| node)
                };
                if with(Occur::Must).next().is_none() {
                    return any_of(&mut with(Occur::Should));
                }
                with(Occur::Must)
                    .filter_map(|node| node.possible(hits, count))
                    .reduce(|a, b| &a & &b)
            }
            Node::FirstOf(nodes) => any_of(&mut nodes.iter()),
            Node::Boost(node, _) => node.possible(hits, count),
            Node::Leaf(leaf) => {
                let mut blobs = FixedBitSet::with_capacity(count);
                blobs.extend(
                    hits.get(*leaf).into_iter().flat_map(Hits::blobs).map(|blob| blob as usize),
                );
                Some(blobs)
            }
            Node::File(_) | Node::Everything => None,
        }
    }
}

impl<'a> Search<'a> {
    /// The score of a file with this content, if it matches.
    #[inline]
    pub(super) fn score(
        &self,
        project: &Project<'a>,
        file: usize,
        content: Option<Content<'a>>,
        reader: &mut Reader,
    ) -> Result<Option<f32>> {
        if !self.chosen.covers(project, file)? {
            return Ok(None);
        }
        let id = project.id(file);
        let traits = project.snapshot.traits(file)?;
        let mut candidate = Candidate { project, id, traits, content, reader };
        let score = self.judge(&self.tree.root, &mut candidate)?;
        Ok(score.map(|score| score + if file_traits::is_source(traits) { IS_SOURCE } else { 0.0 }))
    }

    fn judge(&self, node: &Node, file: &mut Candidate<'_, '_>) -> Result<Option<f32>> {
        Ok(match node {
            Node::List(nodes) => {
                let mut total = None;
                for (occur, node) in nodes {
                    match (occur, self.judge(node, file)?) {
                        (Occur::Must, None) | (Occur::MustNot, Some(_)) => return Ok(None),
                        (_, Some(score)) => total = Some(total.unwrap_or(0.0) + score),
                        (_, None) => {}
                    }
                }
                total
            }
            Node::FirstOf(nodes) => {
                for (rank, node) in nodes.iter().enumerate() {
                    if let Some(score) = self.judge(node, file)? {
                        // A name as it was typed beats its parts, whatever of those is defined.
                        let is_fallback = rank > 0 && rank == nodes.len() - 1;
                        return Ok(Some(if is_fallback {
                            score.min(MATCHES / 2.0)
                        } else {
                            score
                        }));
                    }
                }
                None
            }
            Node::Boost(node, factor) => self.judge(node, file)?.map(|score| score * factor),
            Node::Leaf(leaf) => self.judge_leaf(*leaf, file)?,
            Node::File(test) => {
                let named = file.project.file(file.id.file as usize)?;
                self.passes(test, named, &mut file.reader.scratch)?.then_some(MATCHES)
            }
            Node::Everything => Some(0.0),
        })
    }

    fn judge_leaf(&self, number: usize, file: &mut Candidate<'_, '_>) -> Result<Option<f32>> {
        let Some(content) = &file.content else { return Ok(None) };
        let leaf = &self.tree.leaves[number];
        let hits = &self.hits[content.position][number];
        let places = hits.count(content.number) as f32;
        if places == 0.0 {
            return Ok(None);
        }
        let mut score = MATCHES;
        if leaf.is_exact() {
            // With a chunk to spare, so that small files are all alike.
            let share = (places / (hits.size(content.number) as f32 - 1.0)).min(1.0);
            score += IS_FREQUENT / 2.0 * (share + places.min(ENOUGH_PLACES) / ENOUGH_PLACES);
        } else {
            let mut text = Text::open(content.segment, content.blob()?, View::Text, file.reader)?;
            let mut found = Vec::new();
            marks::find(self.index, leaf, &hits.chunks, &mut text, Extent::First, &mut found)?;
            if found.is_empty() {
                return Ok(None);
            }
        }
        score += hits.definition_rank(content.number).map_or(0.0, |rank| DEFINES[rank]);
        if let Leaf::Tokens(Tokens { stem_mark, tests, .. }) = leaf
            && *stem_mark == Some(file.traits & file_traits::STEM_MARK)
            && file_traits::stem(file.project.snapshot.path(file.id.file as usize)?)
                .eq_ignore_ascii_case(tests[0].spelling.as_bytes())
        {
            score += IS_NAMESAKE;
        }
        Ok(Some(score))
    }
}
