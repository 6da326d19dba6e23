//! Comparing a folder with its last snapshot, a part at a time, and writing the next one.

use std::path::Path;
use std::sync::atomic::AtomicU64;

use srcdex_reader::rules::ProjectRules;
use srcdex_reader::{Project, Result};
use srcdex_source::{FoundFile, Listing, Touched, Walker};
use srcdex_store::{FileEntry, ProjectSource, Skip, SnapshotWriter, StoreWriter};

use super::ProjectSummary;
use super::ingest::{IndexedFile, Job, Outcome};
use super::origin::Origin;
use super::partial_diff::PartialDiff;
use super::retries::Retries;
use super::summary::ChangeCounter;

/// The comparison of one project.
pub(super) struct FolderDiff<'a> {
    pub source: &'a ProjectSource,
    rules: ProjectRules<'a>,
    previous: Option<Project<'a>>,
    /// Whether the analyses of the last snapshot are still valid.
    same_rules: bool,
    /// How many of the last snapshot's files come before the next part.
    passed: usize,
    /// The new snapshot. It is started only at the first difference.
    next: Option<SnapshotWriter>,
    /// Used instead of `next` when only the touched paths are listed.
    partial: Option<PartialDiff<'a>>,
    skips: Vec<Skip>,
    counter: ChangeCounter,
}

/// The files of a folder that one round handles.
pub(super) struct Part {
    listing: Listing,
    /// For each file, its position in the last snapshot if it is unchanged.
    kept: Vec<Option<u32>>,
}

impl Part {
    pub fn len(&self) -> usize {
        self.kept.len()
    }
}

impl<'a> FolderDiff<'a> {
    pub fn new(
        source: &'a ProjectSource,
        previous: Option<Project<'a>>,
        same_rules: bool,
    ) -> Result<Self> {
        Ok(FolderDiff {
            source,
            rules: ProjectRules::new(&source.rules)?,
            previous,
            same_rules,
            passed: 0,
            next: None,
            partial: None,
            skips: Vec::new(),
            counter: ChangeCounter::default(),
        })
    }

    /// Starts the listing. Only `touched` paths are listed if the last snapshot is otherwise valid.
    pub fn walker(
        &mut self,
        touched: Option<&'a Touched>,
        avoid: &'a Path,
        listed: &'a AtomicU64,
    ) -> Result<Walker<'a>> {
        let comparable = self.previous.filter(|project| {
            self.same_rules && project.source() == self.source && project.state.refs_stamp.is_none()
        });
        let touched = touched.filter(|touched| comparable.is_some() && !touched.covers(b""));
        self.partial =
            comparable.zip(touched).map(|(previous, touched)| PartialDiff::new(previous, touched));
        let ProjectSource { root, selection, .. } = self.source;
        Ok(Walker::new(root, selection, avoid, listed, touched)?)
    }

    /// The last snapshot's file at a position.
    fn old(&self, file: usize) -> Result<Option<FileEntry<'a>>> {
        let snapshot = self.previous.map(|project| project.snapshot);
        let snapshot = snapshot.filter(|snapshot| file < snapshot.file_count());
        Ok(snapshot.map(|snapshot| snapshot.entry(file)).transpose()?)
    }

    /// Finds which files of the next part are unchanged.
    pub fn compare(&self, listing: Listing, retries: &Retries) -> Result<Part> {
        let mut kept = Vec::with_capacity(listing.files.len());
        let mut position = self.passed;
        for file in &listing.files {
            let mut unchanged = None;
            if let Some(PartialDiff { previous, .. }) = self.partial {
                position = previous.snapshot.files_at(&file.path)?.start;
            }
            while let Some(old) = self.old(position)?.filter(|old| *old.path <= *file.path) {
                let is_unchanged =
                    self.same_rules && old.stamp == file.stamp && old.stamp.changed != 0;
                position += 1;
                if *old.path == *file.path {
                    unchanged =
                        (is_unchanged && !retries.has(old.blob)).then_some(position as u32 - 1);
                    break;
                }
            }
            kept.push(unchanged);
        }
        Ok(Part { listing, kept })
    }

    /// The files that must be read.
    pub fn jobs<'j>(&'j self, part: &'j Part) -> impl Iterator<Item = Job<'j>> {
        let files = part.listing.files.iter().zip(&part.kept).filter(|(_, kept)| kept.is_none());
        files.map(|(file, _)| Job {
            origin: match &file.committed {
                Some(committed) => Origin::Object(&*committed.repository, &committed.id),
                None => Origin::Folder(&self.source.root),
            },
            root: &self.source.root,
            rules: &self.rules,
            file,
        })
    }

    /// Adds a part to the new snapshot. Consumes one outcome for each of [`FolderDiff::jobs`].
    pub fn record(
        &mut self,
        Part { listing, kept }: Part,
        outcomes: &mut impl Iterator<Item = Outcome>,
        writer: &StoreWriter,
    ) -> Result<()> {
        self.skips.extend(listing.skips);
        let old_skips = self.old_skips()?;
        let first = listing.files.first().map_or(&[][..], |file| &file.path);
        let old_skips = &old_skips[old_skips.partition_point(|skip| *skip.path < *first)..];
        let mut old_skips =
            old_skips.iter().filter(|skip| skip.reason.depends_on_content()).peekable();
        for (FoundFile { path, .. }, kept) in listing.files.iter().zip(kept) {
            if let Some(entry) = kept.map(|file| self.old(file as usize)).transpose()?.flatten() {
                while old_skips.next_if(|skip| *skip.path < **path).is_some() {}
                self.skips.extend(old_skips.next_if(|skip| *skip.path == **path).cloned());
                self.push(entry, writer)?;
            } else if let Some(Outcome { entry, skip }) = outcomes.next() {
                self.skips.extend(skip.map(|skip| *skip));
                if let Some(IndexedFile { blob, traits, stamp }) = entry {
                    self.push(FileEntry { path, blob, traits, stamp }, writer)?;
                }
            }
        }
        Ok(())
    }

    /// Returns the number of the new snapshot, or that of the last if nothing changed.
    pub fn finish(mut self, writer: &StoreWriter) -> Result<(u32, ProjectSummary)> {
        if let Some(partial) = self.partial {
            return partial.finish(self.skips, writer);
        }
        while let Some(removed) = self.old(self.passed)? {
            self.remove(removed, writer)?;
        }
        self.skips.sort();
        self.skips.dedup();
        let number = match self.previous {
            Some(previous) if self.next.is_none() && self.skips == self.old_skips()? => {
                previous.state.number
            }
            _ => self.take_next(writer)?.finish(&self.skips)?,
        };
        Ok((number, self.counter.summary(&self.source.name, self.skips)))
    }

    fn old_skips(&self) -> Result<&'a [Skip]> {
        Ok(self.previous.map(|project| project.skips()).transpose()?.unwrap_or_default())
    }

    fn push(&mut self, file: FileEntry<'_>, writer: &StoreWriter) -> Result<()> {
        if let Some(partial) = &mut self.partial {
            partial.push(file);
            return Ok(());
        }
        let old = loop {
            match self.old(self.passed)? {
                Some(removed) if removed.path < file.path => self.remove(removed, writer)?,
                other => break other.filter(|old| old.path == file.path),
            }
        };
        self.counter.add(file.blob, old.map(|old| old.blob), self.previous.is_some());
        if self.next.is_none() && old != Some(file) {
            self.next = Some(self.take_next(writer)?);
        }
        self.passed += usize::from(old.is_some());
        Ok(self.next.as_mut().map_or(Ok(()), |next| next.push(&file))?)
    }

    fn remove(&mut self, removed: FileEntry<'_>, writer: &StoreWriter) -> Result<()> {
        self.next = Some(self.take_next(writer)?);
        self.counter.remove(removed.blob);
        self.passed += 1;
        Ok(())
    }

    /// Takes the new snapshot's writer, or starts one with the unchanged files so far.
    fn take_next(&mut self, writer: &StoreWriter) -> Result<SnapshotWriter> {
        if let Some(next) = self.next.take() {
            return Ok(next);
        }
        let mut next = writer.new_snapshot()?;
        for file in 0..self.passed {
            self.old(file)?.map(|entry| next.push(&entry)).transpose()?;
        }
        Ok(next)
    }
}
