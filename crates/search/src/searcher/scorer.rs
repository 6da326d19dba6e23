//! Whether a file matches, and how well.
//!
//! A score depends on the file and the query alone, never on the rest of the index. `about:` has a
//! scorer of its own.

use fixedbitset::FixedBitSet;
use srcdex_query::Occur;
use srcdex_reader::text::TextReader;
use srcdex_reader::{Content, FileId, Project, Result, file_traits};

use super::Search;
use super::hits::Hits;
use super::leaf::{Leaf, Tokens};
use super::marks::{self, MatchLimit};
use super::tree::{Node, clauses_with};

/// For having the words of the query side by side, as they were typed.
const PREFERRED_BONUS: f32 = 5000.0;
/// The bonus for defining a matching name: as a function or type, as a member, as a local.
const DEFINITION_SCORES: [f32; 3] = [1000.0, 400.0, 4.0];
/// For being neither a test, nor generated, nor vendored.
const SOURCE_BONUS: f32 = 200.0;
/// For being in a fork or an archive.
const SECONDARY_PENALTY: f32 = 300.0;
/// For each clause that matches.
const CLAUSE_SCORE: f32 = 40.0;
/// For a file whose name, up to the first dot, is a term of the query.
const FILE_NAME_BONUS: f32 = 20.0;
/// For matching in several chunks, and in a large share of the file.
const MAX_FREQUENCY_BONUS: f32 = 16.0;
/// Takes the place of that for text and phrases, whose matches are not counted: for being no document.
const PROGRAM_BONUS: f32 = 8.0;
/// More matching chunks than this say only that a file is large.
const SATURATION_CHUNKS: f32 = 2.0;

struct Candidate<'a, 'r> {
    project: &'r Project<'a>,
    id: FileId,
    traits: u16,
    content: Option<Content<'a>>,
    reader: &'r mut TextReader,
}

impl Node {
    /// The candidate blobs, ascending, of a segment that has `count` blobs and these `hits`. `None`
    /// stands for every file, with or without content.
    pub(super) fn candidates(&self, hits: &[Hits<'_>], count: usize) -> Option<Vec<u32>> {
        let any_of = |nodes: &mut dyn Iterator<Item = &Node>| {
            let mut union = FixedBitSet::with_capacity(count);
            for node in nodes {
                union.extend(node.candidates(hits, count)?.into_iter().map(|blob| blob as usize));
            }
            Some(union.ones().map(|blob| blob as u32).collect())
        };
        let intersect = |mut kept: Vec<u32>, others: Vec<u32>| {
            let mut set = FixedBitSet::with_capacity(count);
            set.extend(others.into_iter().map(|blob| blob as usize));
            kept.retain(|&blob| set.contains(blob as usize));
            kept
        };
        match self {
            Node::List(nodes) => {
                if clauses_with(nodes, Occur::Must).next().is_none() {
                    return any_of(&mut clauses_with(nodes, Occur::Should));
                }
                let required = clauses_with(nodes, Occur::Must);
                required.filter_map(|node| node.candidates(hits, count)).reduce(intersect)
            }
            Node::FirstOf(nodes) => any_of(&mut nodes.iter()),
            Node::Boost(node, _) => node.candidates(hits, count),
            Node::Leaf(leaf) => Some(hits.get(*leaf).map(Hits::blobs).unwrap_or_default()),
            Node::File(_) | Node::Everything | Node::Ranker => None,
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
        reader: &mut TextReader,
    ) -> Result<Option<f32>> {
        if !self.selected.covers(project, file)? {
            return Ok(None);
        }
        let id = project.id(file);
        let traits = project.snapshot.traits(file)?;
        let mut candidate = Candidate { project, id, traits, content, reader };
        let Some(mut score) = self.score_node(&self.tree.root, &mut candidate)? else {
            return Ok(None);
        };
        if file_traits::is_source(traits) {
            score += SOURCE_BONUS;
        }
        if project.source().is_secondary() {
            score -= SECONDARY_PENALTY;
        }
        if let Some(leaf) = self.tree.preferred
            && self.score_leaf(leaf, &mut candidate)?.is_some()
        {
            score += PREFERRED_BONUS;
        }
        Ok(Some(score))
    }

    fn score_node(&self, node: &Node, file: &mut Candidate<'_, '_>) -> Result<Option<f32>> {
        Ok(match node {
            Node::List(nodes) => {
                let mut total = None;
                for (occur, node) in nodes {
                    match (occur, self.score_node(node, file)?) {
                        (Occur::Must, None) | (Occur::MustNot, Some(_)) => return Ok(None),
                        (_, Some(score)) => total = Some(total.unwrap_or(0.0) + score),
                        (_, None) => {}
                    }
                }
                total
            }
            Node::FirstOf(nodes) => {
                for (rank, node) in nodes.iter().enumerate() {
                    if let Some(score) = self.score_node(node, file)? {
                        // A match of the name as typed beats a match of its parts, even of their
                        // definitions.
                        let is_fallback = rank > 0 && rank == nodes.len() - 1;
                        let score = if is_fallback { score.min(CLAUSE_SCORE / 2.0) } else { score };
                        return Ok(Some(score));
                    }
                }
                None
            }
            Node::Boost(node, factor) => self.score_node(node, file)?.map(|score| score * factor),
            Node::Leaf(leaf) => self.score_leaf(*leaf, file)?,
            Node::File(predicate) => {
                let entry = file.project.file(file.id.file as usize)?;
                self.passes(predicate, entry, &mut file.reader.scratch)?.then_some(CLAUSE_SCORE)
            }
            Node::Everything | Node::Ranker => Some(0.0),
        })
    }

    fn score_leaf(&self, number: usize, file: &mut Candidate<'_, '_>) -> Result<Option<f32>> {
        let Some(content) = &file.content else { return Ok(None) };
        let leaf = &self.tree.leaves[number];
        let hits = &self.hits[content.position][number];
        let chunks = hits.count(content.number) as f32;
        if chunks == 0.0 {
            return Ok(None);
        }
        let mut score = CLAUSE_SCORE;
        if leaf.is_exact() {
            // Subtracting one chunk gives all small files the same share.
            let share = (chunks / (hits.size(content.number) as f32 - 1.0)).min(1.0);
            score += MAX_FREQUENCY_BONUS / 2.0
                * (share + chunks.min(SATURATION_CHUNKS) / SATURATION_CHUNKS);
        } else {
            let mut text = content.text(file.reader)?;
            let mut matches = Vec::new();
            marks::find(
                self.index,
                leaf,
                &hits.chunks,
                &mut text,
                MatchLimit::First,
                &mut matches,
            )?;
            if matches.is_empty() {
                return Ok(None);
            }
            if !text.blob.language.is_document() {
                score += PROGRAM_BONUS;
            }
        }
        score += hits.definition_rank(content.number).map_or(0.0, |rank| DEFINITION_SCORES[rank]);
        if let Leaf::Tokens(Tokens { stem_hash, predicates, .. }) = leaf
            && *stem_hash == Some(file.traits & file_traits::STEM_HASH)
            && file_traits::stem(file.project.snapshot.path(file.id.file as usize)?)
                .eq_ignore_ascii_case(predicates[0].spelling.as_bytes())
        {
            score += FILE_NAME_BONUS;
        }
        Ok(Some(score))
    }
}
