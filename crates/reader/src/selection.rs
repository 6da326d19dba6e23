//! `rev:`: which trees a query searches, and which revisions of each it selects.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;

use crate::{File, Project, Result, RevisionPattern};

/// The revisions of one tree that a query selects, as bit sets.
struct TreeSelection {
    by_pattern: Vec<FixedBitSet>,
    /// The union over the patterns that are not prohibited.
    selected: FixedBitSet,
}

/// The revisions that a query's `rev:` terms match, by tree. A pattern is identified by its
/// position.
#[derive(Default)]
pub struct SelectedRevisions {
    trees: HashMap<u32, TreeSelection>,
    /// The patterns that are not prohibited.
    wanted: Vec<usize>,
    /// For each pattern, whether it names some revision.
    is_matched: Vec<bool>,
}

impl SelectedRevisions {
    /// Adds to `projects` the trees that have revisions which the `wanted` patterns select.
    pub fn find(
        patterns: &[RevisionPattern],
        wanted: Vec<usize>,
        projects: &mut Vec<Project<'_>>,
    ) -> Result<SelectedRevisions> {
        let mut trees = HashMap::new();
        let mut is_matched = vec![false; patterns.len()];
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
            for (is_matched, numbers) in is_matched.iter_mut().zip(&by_pattern) {
                *is_matched |= !numbers.is_clear();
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
        Ok(SelectedRevisions { trees, wanted, is_matched })
    }

    /// For each pattern, whether it names some indexed revision.
    pub fn matched_patterns(&self) -> &[bool] {
        &self.is_matched
    }

    /// Whether no pattern was applied to any revisions.
    pub fn is_empty(&self) -> bool {
        self.trees.is_empty()
    }

    /// Whether a pattern names some revision that has `file`.
    pub fn matches(&self, pattern: usize, file: File<'_>) -> Result<bool> {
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
        let (Some(tree), Some(_)) = (tree, &blob) else { return Ok(false) };
        for copy in tree.snapshot.files_at(file.path)? {
            if tree.snapshot.blob(copy)? == blob && self.matches(pattern, tree.file(copy)?)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a file is among those that are searched: by default, or in a selected revision.
    #[inline]
    pub fn covers(&self, project: &Project<'_>, file: usize) -> Result<bool> {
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
    pub fn rules_out(&self, pattern: usize, project: Project<'_>) -> bool {
        self.wanted.contains(&pattern) && !self.trees.contains_key(&project.tree)
    }
}
