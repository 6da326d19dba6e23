//! The commits that a file lists for `hist:`.

use srcdex_query::Occur;

use super::Search;
use super::file_test::FileTest;
use super::tree::Node;
use crate::history::MatchingCommits;
use crate::{FileId, Result};

impl Search<'_> {
    pub(super) fn commits(&self, file: FileId) -> Result<MatchingCommits> {
        if self.history.is_unused() {
            return Ok(MatchingCommits::default());
        }
        let mut tests = Vec::new();
        wanted_tests(&self.tree.root, &mut tests);
        self.history.rows(self.index, &tests, self.file(file)?, &self.chosen)
    }
}

/// The tests of history that are not prohibited.
fn wanted_tests(node: &Node, tests: &mut Vec<usize>) {
    match node {
        Node::List(nodes) => {
            let wanted = nodes.iter().filter(|(occur, _)| *occur != Occur::MustNot);
            wanted.for_each(|(_, node)| wanted_tests(node, tests));
        }
        Node::FirstOf(nodes) => nodes.iter().for_each(|node| wanted_tests(node, tests)),
        Node::Boost(node, _) => wanted_tests(node, tests),
        Node::File(FileTest::History(test)) => tests.push(*test),
        _ => {}
    }
}
