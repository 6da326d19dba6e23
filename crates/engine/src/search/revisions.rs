//! `rev:`: which trees a query searches, and which revisions of each it selects.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;
use srcdex_query::{Occur, Query};

use super::Search;
use super::file_test::FileTest;
use super::tree::{Node, Purpose, Tree, clauses_with};
use crate::revisions::RevisionPattern;
use crate::{File, Index, Project, Result};

const NO_SUCH_REVISION: &str = "a `rev:` names no indexed revision; `srcdex status` lists them, and `srcdex index --rev` adds more";
const OMITS_NESTED: &str =
    "`rev:` does not search submodules and other nested repositories; index each as a project";

/// The revisions of one tree that a query selects, as bit sets.
struct TreeSelection {
    by_pattern: Vec<FixedBitSet>,
    /// The union over the patterns that are not prohibited.
    selected: FixedBitSet,
}

/// The revisions that a query's `rev:` terms match, by tree. A pattern is identified by its
/// position.
#[derive(Default)]
pub(crate) struct SelectedRevisions {
    trees: HashMap<u32, TreeSelection>,
    /// The patterns that are not prohibited.
    wanted: Vec<usize>,
}

impl SelectedRevisions {
    /// Adds to `projects` the trees that have selected revisions.
    pub(super) fn find(
        tree: &mut Tree,
        projects: &mut Vec<Project<'_>>,
    ) -> Result<SelectedRevisions> {
        let mut trees = HashMap::new();
        let patterns = &tree.revisions;
        if patterns.is_empty() {
            return Ok(SelectedRevisions::default());
        }
        let wanted = wanted_patterns(tree);
        let mut is_known = vec![false; patterns.len()];
        for project in projects.clone().iter().filter_map(Project::revision_tree) {
            let revisions = project.snapshot.revisions()?;
            let selection = |pattern: &RevisionPattern| {
                let mut numbers = FixedBitSet::with_capacity(revisions.len());
                numbers.extend(
                    (0..revisions.len()).filter(|&number| pattern.matches(&revisions[number])),
                );
                numbers
            };
            let by_pattern: Vec<FixedBitSet> = patterns.iter().map(selection).collect();
            for (known, numbers) in is_known.iter_mut().zip(&by_pattern) {
                *known |= !numbers.is_clear();
            }
            let mut selected = FixedBitSet::with_capacity(revisions.len());
            wanted.iter().for_each(|&pattern| selected.union_with(&by_pattern[pattern]));
            if !selected.is_clear() {
                projects.push(project);
            }
            trees.insert(project.tree, TreeSelection { by_pattern, selected });
        }
        projects.sort_by_key(|project| project.tree);
        projects.dedup_by_key(|project| project.tree);
        let omits_nested = projects.iter().any(|project| project.state.omits_nested);
        tree.notices.extend(omits_nested.then_some(OMITS_NESTED));
        tree.notices.extend(is_known.contains(&false).then_some(NO_SUCH_REVISION));
        Ok(SelectedRevisions { trees, wanted })
    }

    /// Whether a pattern names some revision that has `file`.
    pub(super) fn matches(&self, pattern: usize, file: File<'_>) -> Result<bool> {
        let Some(selection) = self.trees.get(&file.project.tree) else {
            // If the pattern is not prohibited, the copy in the revision is the hit instead.
            return Ok(!self.wanted.contains(&pattern) && self.matches_copy(pattern, file)?);
        };
        let mut runs = file.project.snapshot.runs(file.id.file as usize)?;
        Ok(runs.any(|run| selection.by_pattern[pattern].contains_any_in_range(run)))
    }

    /// The same for a file that is searched by default, by its path and content.
    fn matches_copy(&self, pattern: usize, file: File<'_>) -> Result<bool> {
        let blob = file.project.snapshot.blob(file.id.file as usize)?;
        let tree = file.project.revision_tree().filter(|tree| !tree.is_default());
        let Some(tree) = tree.filter(|_| blob.is_some()) else { return Ok(false) };
        for copy in tree.snapshot.files_at(file.path)? {
            if tree.snapshot.blob(copy)? == blob && self.matches(pattern, tree.file(copy)?)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a file is among those that are searched: by default, or in a selected revision.
    #[inline]
    pub(super) fn covers(&self, project: &Project<'_>, file: usize) -> Result<bool> {
        if project.is_default() {
            return Ok(true);
        }
        let selected = self.trees.get(&project.tree).map(|selection| &selection.selected);
        let mut runs = project.snapshot.runs(file)?;
        Ok(selected.is_some_and(|selected| runs.any(|run| selected.contains_any_in_range(run))))
    }

    /// The numbers of the selected revisions of a tree.
    pub fn of_tree(&self, project: Project<'_>) -> impl Iterator<Item = usize> {
        self.trees.get(&project.tree).into_iter().flat_map(|selection| selection.selected.ones())
    }

    /// The numbers of the selected revisions that have `file`, ascending.
    pub fn of_file(&self, file: File<'_>) -> Result<Vec<usize>> {
        let Some(selection) = self.trees.get(&file.project.tree) else { return Ok(Vec::new()) };
        let numbers = file.project.snapshot.runs(file.id.file as usize)?.flatten();
        Ok(numbers.filter(|&number| selection.selected.contains(number)).collect())
    }

    /// The last of [`SelectedRevisions::of_file`], without allocating.
    pub fn newest_of_file(&self, file: File<'_>) -> Result<Option<usize>> {
        let Some(selection) = self.trees.get(&file.project.tree) else { return Ok(None) };
        let runs = file.project.snapshot.runs(file.id.file as usize)?;
        let is_selected = |number: &usize| selection.selected.contains(*number);
        Ok(runs.filter_map(|run| run.rev().find(is_selected)).last())
    }

    /// Whether a pattern that is asked for rules out all files of `project`'s tree.
    pub(super) fn rules_out(&self, pattern: usize, project: Project<'_>) -> bool {
        self.wanted.contains(&pattern) && !self.trees.contains_key(&project.tree)
    }
}

fn wanted_patterns(tree: &Tree) -> Vec<usize> {
    tree.root.wanted(|test| match test {
        FileTest::Revision(position) => Some(*position),
        _ => None,
    })
}

impl<'a> Search<'a> {
    /// The revisions that the query selected and that have `file`, the oldest first.
    pub fn revisions_of(&self, file: File<'a>) -> Result<Vec<&'a str>> {
        let revisions = file.project.snapshot.revisions()?;
        let numbers = self.selected.of_file(file)?;
        Ok(numbers.into_iter().map(|number| &revisions[number].name[..]).collect())
    }

    /// Whether two files of one path may match, so that only their revisions tell them apart.
    pub fn spans_revisions(&self) -> bool {
        let several = |project: &Project<'_>| self.selected.of_tree(*project).nth(1).is_some();
        let also_default = !self.selected.trees.is_empty() && !requires_revision(&self.tree.root);
        also_default || self.projects.iter().any(several)
    }
}

fn requires_revision(node: &Node) -> bool {
    match node {
        Node::List(nodes) => match clauses_with(nodes, Occur::Must).next() {
            Some(_) => clauses_with(nodes, Occur::Must).any(requires_revision),
            None => clauses_with(nodes, Occur::Should).all(requires_revision),
        },
        Node::Boost(node, _) => requires_revision(node),
        other => matches!(other, Node::File(FileTest::Revision(_))),
    }
}

impl Index {
    /// The revisions of `project` that `query` selects, newest first; `None` if it has no `rev:`.
    pub fn selected_revisions<'a>(
        &self,
        query: &Query,
        project: Project<'a>,
    ) -> Result<Option<Vec<&'a str>>> {
        let tree = Tree::compile(self, query, Purpose::FileListing)?;
        let wanted = wanted_patterns(&tree);
        let revisions = project.revisions()?.iter().rev();
        let selected = revisions.filter(|revision| {
            wanted.iter().any(|&pattern| tree.revisions[pattern].matches(revision))
        });
        Ok((!wanted.is_empty()).then(|| selected.map(|revision| &revision.name[..]).collect()))
    }
}
