//! Comparing a folder with its last snapshot, and writing the next one.

use std::collections::HashMap;

use srcdex_source::{FoundFile, Listing};
use srcdex_store::{BlobAddress, FileEntry, Skip, SkipReason, StoreWriter};

use super::ingest::{Job, Outcome};
use super::rules::ProjectRules;
use super::{ProjectSource, ProjectSummary};
use crate::{Project, Result};

/// A folder's files, each beside what the last snapshot says of it.
pub(super) struct Changes<'a> {
    source: &'a ProjectSource,
    rules: ProjectRules<'a>,
    listing: Listing,
    /// The last snapshot's number.
    previous: Option<u32>,
    old_files: Vec<FileEntry<'a>>,
    old_skips: &'a [Skip],
    /// Whether the last snapshot was made with today's analysers.
    same_rules: bool,
}

impl<'a> Changes<'a> {
    pub fn find(
        source: &'a ProjectSource,
        listing: Listing,
        previous: Option<Project<'a>>,
        fingerprint: u32,
    ) -> Result<Self> {
        Ok(Changes {
            source,
            rules: ProjectRules::new(&source.rules)?,
            listing,
            previous: previous.map(|project| project.state.number),
            old_files: previous
                .map(|project| project.snapshot.entries())
                .transpose()?
                .unwrap_or_default(),
            old_skips: previous.map(|project| project.skips()).transpose()?.unwrap_or_default(),
            same_rules: previous.is_some_and(|project| project.state.rules == fingerprint),
        })
    }

    /// Each file, with its entry in the last snapshot if that still holds.
    fn files(&self) -> impl Iterator<Item = (&FoundFile, Option<&FileEntry<'a>>)> {
        let mut old = self.old_files.iter().peekable();
        self.listing.files.iter().map(move |file| {
            while old.next_if(|old| *old.path < *file.path).is_some() {}
            let entry = old.next_if(|old| *old.path == *file.path);
            (
                file,
                entry.filter(|old| {
                    self.same_rules && old.stamp == file.stamp && old.stamp.changed != 0
                }),
            )
        })
    }

    /// The files that must be read.
    pub fn jobs(&self) -> impl Iterator<Item = Job<'_>> {
        self.files().filter(|(_, kept)| kept.is_none()).map(|(file, _)| Job {
            root: &self.source.root,
            rules: &self.rules,
            file,
        })
    }

    /// Takes an outcome for each of [`Changes::jobs`], and returns the number of the snapshot.
    pub fn write_snapshot(
        &self,
        writer: &StoreWriter,
        outcomes: &mut impl Iterator<Item = Outcome>,
    ) -> Result<(u32, ProjectSummary)> {
        let mut files = Vec::with_capacity(self.listing.files.len());
        let mut skips = self.listing.skips.clone();
        let lasting =
            |skip: &&Skip| matches!(skip.reason, SkipReason::Binary | SkipReason::BinaryTail);
        let mut old_skips = self.old_skips.iter().filter(lasting).peekable();
        for (FoundFile { path, .. }, kept) in self.files() {
            if let Some(&entry) = kept {
                while old_skips.next_if(|skip| *skip.path < **path).is_some() {}
                skips.extend(old_skips.next_if(|skip| *skip.path == **path).cloned());
                files.push(entry);
            } else if let Some(Outcome::Read { blob, traits, stamp, skip }) = outcomes.next() {
                skips.extend(skip.map(|(reason, detail)| Skip {
                    path: path.to_vec(),
                    reason,
                    detail,
                }));
                files.push(FileEntry { path, blob, traits, stamp });
            }
        }
        skips.sort();
        let number = match self.previous {
            Some(number) if files == self.old_files && skips == self.old_skips => number,
            _ => writer.write_snapshot(&files, &skips)?,
        };
        Ok((number, ProjectSummary { skips, ..self.count(&files) }))
    }

    fn count(&self, files: &[FileEntry<'_>]) -> ProjectSummary {
        let mut summary = ProjectSummary {
            name: self.source.name.clone(),
            files: files.len(),
            ..Default::default()
        };
        let (mut added, mut removed) = (Vec::new(), HashMap::<Option<BlobAddress>, usize>::new());
        let mut old = self.old_files.iter().peekable();
        for file in files {
            while let Some(gone) = old.next_if(|old| old.path < file.path) {
                *removed.entry(gone.blob).or_default() += 1;
            }
            match old.next_if(|old| old.path == file.path) {
                Some(old) => summary.changed += usize::from(old.blob != file.blob),
                None => added.push(file.blob),
            }
        }
        old.for_each(|gone| *removed.entry(gone.blob).or_default() += 1);
        for blob in added {
            match removed.get_mut(&blob).filter(|left| blob.is_some() && **left > 0) {
                Some(left) => (*left, summary.renamed) = (*left - 1, summary.renamed + 1),
                None => summary.added += 1,
            }
        }
        summary.removed = removed.values().sum();
        summary
    }
}
