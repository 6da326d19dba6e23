//! The commits that a file lists for `hist:`.

use super::Search;
use super::file_test::FileTest;
use crate::history::MatchingCommits;
use crate::{FileId, Result};

impl Search<'_> {
    pub(super) fn commits(&self, file: FileId) -> Result<MatchingCommits> {
        if self.history.is_unused() {
            return Ok(MatchingCommits::default());
        }
        let tests = self.tree.root.wanted(|test| match test {
            FileTest::History(position) => Some(*position),
            _ => None,
        });
        self.history.rows(self.index, &tests, self.file(file)?, &self.selected)
    }
}
