//! Whether a file matches, and how well.
//!
//! A score depends on the file and the query alone, never on the rest of the index.

use bstr::ByteSlice;
use fixedbitset::FixedBitSet;
use srcdex_query::Occur;
use srcdex_store::segment::View;

use super::Search;
use super::leaf::Leaf;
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
/// The most for matching in many places.
const IS_FREQUENT: f32 = 16.0;

struct Candidate<'a, 'r> {
    id: FileId,
    content: Option<Content<'a>>,
    reader: &'r mut Reader,
}

impl Search<'_> {
    /// At least the files of `project` that match `node`. `None` stands for all.
    pub(super) fn possible(
        &self,
        node: &Node,
        project: Project<'_>,
    ) -> Result<Option<FixedBitSet>> {
        let any_of = |nodes: &mut dyn Iterator<Item = &Node>| {
            let mut union = FixedBitSet::with_capacity(project.snapshot.file_count());
            for node in nodes {
                let Some(files) = self.possible(node, project)? else { return Ok(None) };
                union.union_with(&files);
            }
            Ok(Some(union))
        };
        match node {
            Node::List(nodes) => {
                let with = |wanted| {
                    nodes.iter().filter(move |(occur, _)| *occur == wanted).map(|(_, node)| node)
                };
                if with(Occur::Must).next().is_none() {
                    return any_of(&mut with(Occur::Should));
                }
                let each =
                    with(Occur::Must).filter_map(|node| self.possible(node, project).transpose());
                Ok(each.collect::<Result<Vec<_>>>()?.into_iter().reduce(|a, b| &a & &b))
            }
            Node::FirstOf(nodes) => any_of(&mut nodes.iter()),
            Node::Boost(node, _) => self.possible(node, project),
            Node::Leaf(leaf) => self
                .index
                .files_of(project, self.hits.iter().map(|hits| &hits[*leaf].blobs[..]))
                .map(Some),
            Node::File(_) | Node::Everything => Ok(None),
        }
    }

    /// The score of a file, if it matches.
    pub(super) fn score(&self, id: FileId, reader: &mut Reader) -> Result<Option<f32>> {
        let mut candidate = Candidate { id, content: self.index.content(id)?, reader };
        let Some(score) = self.judge(&self.tree.root, &mut candidate)? else { return Ok(None) };
        let traits = self.project(id).snapshot.traits(id.file as usize)?;
        Ok(Some(score + if file_traits::is_source(traits) { IS_SOURCE } else { 0.0 }))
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
                self.passes(test, self.file(file.id)?, &mut file.reader.scratch)?.then_some(MATCHES)
            }
            Node::Everything => Some(0.0),
        })
    }

    fn judge_leaf(&self, number: usize, file: &mut Candidate<'_, '_>) -> Result<Option<f32>> {
        let Some(content) = &file.content else { return Ok(None) };
        let (leaf, hits) = (&self.tree.leaves[number], &self.hits[content.position][number]);
        let places = hits.count(content.number) as f32;
        if places == 0.0 {
            return Ok(None);
        }
        let mut score = MATCHES;
        if leaf.is_exact() {
            score += IS_FREQUENT * places / (places + 2.0);
        } else {
            let mut text = Text::open(content.segment, content.blob()?, View::Text, file.reader)?;
            let mut found = Vec::new();
            marks::find(leaf, &hits.chunks, &mut text, Extent::First, &mut found)?;
            if found.is_empty() {
                return Ok(None);
            }
        }
        score += hits.definition_rank(content.number).map_or(0.0, |rank| DEFINES[rank]);
        if let Leaf::Tokens(tokens) = leaf
            && let [test] = &tokens.tests[..]
            && let Some(term) = test.only_term()
            && stem(self.file(file.id)?.path).eq_ignore_ascii_case(term.as_bytes())
        {
            score += IS_NAMESAKE;
        }
        Ok(Some(score))
    }
}

fn stem(path: &[u8]) -> &[u8] {
    let name = &path[path.rfind_byte(b'/').map_or(0, |slash| slash + 1)..];
    &name[..name.find_byte(b'.').unwrap_or(name.len())]
}
