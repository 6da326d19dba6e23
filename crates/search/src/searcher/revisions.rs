//! What `rev:` means for a query's results.

use srcdex_query::{Occur, Query};
use srcdex_reader::{File, Project, Result, SelectedRevisions};

use super::Search;
use super::file_predicate::FilePredicate;
use super::tree::{Node, Purpose, Tree, clauses_with};
use crate::Searcher;

pub(super) const NO_SUCH_REVISION: &str = "a `rev:` names no indexed revision; `srcdex status` lists them, and `srcdex index --rev` adds more";
const OMITS_NESTED: &str = "`rev:` does not search submodules that are not cloned, or other nested repositories; index each as a project";

/// Applies the `rev:` terms of `tree`, which may add to `projects` and to its notices.
pub(super) fn select(
    tree: &mut Tree,
    projects: &mut Vec<Project<'_>>,
) -> Result<SelectedRevisions> {
    if tree.revisions.is_empty() {
        return Ok(SelectedRevisions::default());
    }
    let selected = SelectedRevisions::find(&tree.revisions, wanted_patterns(tree), projects)?;
    let omits_nested = projects.iter().any(|project| project.state.omits_nested);
    tree.notices.extend(omits_nested.then_some(OMITS_NESTED));
    tree.notices.extend(selected.matched_patterns().contains(&false).then_some(NO_SUCH_REVISION));
    Ok(selected)
}

fn wanted_patterns(tree: &Tree) -> Vec<usize> {
    tree.root.wanted(|predicate| match predicate {
        FilePredicate::Revision(position) => Some(*position),
        _ => None,
    })
}

impl<'a> Search<'a> {
    /// The revisions that the query selected and that have `file`, the oldest first.
    pub(super) fn revisions_of(&self, file: File<'a>) -> Result<Vec<&'a str>> {
        let revisions = file.project.snapshot.revisions()?;
        let numbers = self.selected.of_file(file)?;
        Ok(numbers.into_iter().map(|number| &revisions[number].name[..]).collect())
    }

    /// Whether two files of one path may match, so that only their revisions tell them apart.
    pub(super) fn spans_revisions(&self) -> bool {
        let several = |project: &Project<'_>| self.selected.of_tree(*project).nth(1).is_some();
        let also_default = !self.selected.is_empty() && !requires_revision(&self.tree.root);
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
        other => matches!(other, Node::File(FilePredicate::Revision(_))),
    }
}

impl Searcher<'_> {
    /// The revisions of `project` that `query` selects, newest first; `None` if it has no `rev:`.
    pub fn selected_revisions<'a>(
        &self,
        query: &Query,
        project: Project<'a>,
    ) -> Result<Option<Vec<&'a str>>> {
        let tree = Tree::compile(self.index, query, Purpose::FileListing)?;
        let wanted = wanted_patterns(&tree);
        let revisions = project.revisions()?.iter().rev();
        let selected = revisions.filter(|revision| {
            wanted.iter().any(|&pattern| tree.revisions[pattern].matches(revision))
        });
        Ok((!wanted.is_empty()).then(|| selected.map(|revision| &revision.name[..]).collect()))
    }
}
