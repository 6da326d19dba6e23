//! The report of what an update did.

use std::collections::{BTreeMap, HashMap};

use srcdex_store::{BlobAddress, Skip};
use srcdex_syntax::Shortfall;

use crate::history::HistorySummary;

/// What an update did.
#[derive(Clone, Debug, Default)]
pub struct UpdateSummary {
    /// One for each project that was looked at.
    pub projects: Vec<ProjectSummary>,
    /// The projects that stay as they were, because they cannot be read or fetched.
    pub failures: Vec<super::Failure>,
    /// The names of the projects that were removed.
    pub removed: Vec<String>,
    /// The number of files that were read.
    pub files_read: u64,
    /// The total size of those files.
    pub bytes_read: u64,
    /// How many of them had content that the index lacked.
    pub blobs_added: u64,
    /// How many of those were analysed only in part, by cause.
    pub shortfalls: BTreeMap<Shortfall, usize>,
    /// How many of the files that were read had been analysed by an update that was interrupted.
    pub files_resumed: u64,
    /// One for each of `projects` that has version history, or an error in reading it.
    pub history: Vec<HistorySummary>,
    /// The damage that it repaired, if any.
    pub repaired: Option<String>,
    /// The size of the index afterwards, if a user asked for the update.
    pub index_bytes: u64,
}

impl UpdateSummary {
    /// Its histories, by their projects.
    pub fn history_by_project(&self) -> HashMap<&str, &HistorySummary> {
        self.history.iter().map(|history| (&history.project[..], history)).collect()
    }
    /// Adds the summary of a later part of the same update.
    pub(super) fn merge(&mut self, later: UpdateSummary) {
        self.projects.extend(later.projects);
        self.history.extend(later.history);
        self.failures.extend(later.failures);
        self.removed.extend(later.removed);
        self.repaired = self.repaired.take().or(later.repaired);
        self.files_read += later.files_read;
        self.bytes_read += later.bytes_read;
        self.blobs_added += later.blobs_added;
        for (shortfall, count) in later.shortfalls {
            *self.shortfalls.entry(shortfall).or_default() += count;
        }
        self.files_resumed += later.files_resumed;
        if later.index_bytes > 0 {
            self.index_bytes = later.index_bytes;
        }
    }
}

/// How a project changed.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "counts of files, named for what they count")]
pub struct ProjectSummary {
    /// The files that were listed and have other hard links.
    pub hard_linked: Vec<Vec<u8>>,
    pub name: String,
    pub files: usize,
    pub added: usize,
    pub changed: usize,
    pub renamed: usize,
    pub removed: usize,
    /// Everything in the tree that is left out, not only what is new.
    pub skips: Vec<Skip>,
    /// Whether it has no files because it is a bare repository whose head names no commit.
    pub lacks_head: bool,
    /// None unless branches or tags were requested.
    pub revisions: Option<RevisionSummary>,
}

/// The state of a project's indexed branches and tags.
#[derive(Clone, Debug, Default)]
pub struct RevisionSummary {
    /// How many are indexed.
    pub revisions: usize,
    /// How many of them are new, or name another commit than before.
    pub moved: usize,
    /// The number of their files, where one content of one path counts once.
    pub files: usize,
    /// What is left out of them, and may hide matches.
    pub gaps: Vec<Skip>,
    /// The patterns that match no branch or tag.
    pub unmatched: Vec<String>,
    /// The submodules and other repositories inside the project, which they leave out. Ascending.
    pub nested: Vec<Vec<u8>>,
    /// Whether there are none because the project's folder is in no repository.
    pub lacks_repository: bool,
}

/// Counts a project's changes. A removed and an added file with the same content are a rename.
#[derive(Default)]
pub(super) struct ChangeCounter {
    counts: ProjectSummary,
    added_blobs: Vec<BlobAddress>,
    removed_blobs: HashMap<BlobAddress, usize>,
}

impl ChangeCounter {
    /// Counts a file of the new snapshot. `before` is its old blob, or `None` if the file is new.
    pub fn add(
        &mut self,
        blob: Option<BlobAddress>,
        before: Option<Option<BlobAddress>>,
        may_be_renamed: bool,
    ) {
        self.counts.files += 1;
        self.counts.changed += usize::from(before.is_some_and(|before| before != blob));
        self.counts.added += usize::from(before.is_none());
        if before.is_none() && may_be_renamed {
            self.added_blobs.extend(blob);
        }
    }

    pub fn remove(&mut self, blob: Option<BlobAddress>) {
        self.counts.removed += 1;
        if let Some(blob) = blob {
            *self.removed_blobs.entry(blob).or_default() += 1;
        }
    }

    pub fn summary(mut self, name: &str, skips: Vec<Skip>) -> ProjectSummary {
        let mut renamed = 0;
        for blob in self.added_blobs {
            if let Some(unmatched @ 1..) = self.removed_blobs.get_mut(&blob) {
                *unmatched -= 1;
                renamed += 1;
            }
        }
        let added = self.counts.added - renamed;
        let removed = self.counts.removed - renamed;
        ProjectSummary { name: name.to_owned(), added, renamed, removed, skips, ..self.counts }
    }
}
