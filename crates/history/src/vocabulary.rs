//! The words of commits, for completing `hist:`.

use std::cmp::Reverse;
use std::collections::HashSet;

use bstr::ByteSlice;
use fixedbitset::FixedBitSet;
use srcdex_reader::Result;
use srcdex_store::history::Graph;
use srcdex_vcs::ObjectId;

use crate::History;

impl History<'_> {
    /// The words that start with the folded `prefix`, each with its number of commits. Each commits
    /// file gives its `limit` most frequent words, so a word may appear several times.
    pub fn words(&self, prefix: &str, limit: usize) -> Result<Vec<(String, usize)>> {
        let history = self.index.history();
        let catalog = history.catalog()?;
        let mut seen = HashSet::new();
        let mut words = Vec::new();
        let mut checkouts = Vec::new();
        for project in self.index.projects() {
            if !project.source().no_history && !self.index.withholds_history(project)? {
                checkouts.extend(catalog.checkouts(project.name()).unwrap_or_default());
            }
        }
        for checkout in checkouts {
            if let Some(stored) = catalog.repository(&checkout.storage)
                && let Some(tip) = checkout.stored_head
                && seen.insert((&stored.storage, tip))
            {
                words.extend(self.reachable_words(&history.graph(stored)?, tip, prefix, limit)?);
            }
        }
        Ok(words)
    }

    fn reachable_words(
        &self,
        graph: &Graph,
        tip: ObjectId,
        prefix: &str,
        limit: usize,
    ) -> Result<Vec<(String, usize)>> {
        // The graph also has other branches, and commits that were rewritten.
        let mut reached = FixedBitSet::with_capacity(graph.count());
        for commit in graph.walk(&[tip])?.into_iter().flatten() {
            reached.insert(commit?);
        }
        let mut words = Vec::new();
        for (base, file) in graph.files() {
            let mut counted = Vec::new();
            for term in file.terms_starting_with(prefix.as_bytes())? {
                self.index.check_cancelled()?;
                let mut commits = 0;
                file.commits_with(term, |local| commits += usize::from(reached[base + local]))?;
                counted.extend((commits > 0).then_some((Reverse(commits), term)));
            }
            counted.sort_unstable();
            for (Reverse(commits), term) in counted.into_iter().take(limit) {
                words.push((file.term(term)?.to_str_lossy().into_owned(), commits));
            }
        }
        Ok(words)
    }
}
