//! Comparing only the touched parts of a folder, and patching them into its snapshot.

use std::ops::Range;

use srcdex_reader::{Project, Result};
use srcdex_source::Touched;
use srcdex_store::{FileEntry, Patch, Skip, StoreWriter};

use super::ProjectSummary;
use super::summary::ChangeCounter;

/// What the touched parts of a project hold now.
pub(super) struct PartialDiff<'a> {
    pub previous: Project<'a>,
    touched: &'a Touched,
    /// Sorted by path. An entry only borrows its path, so that is kept beside it.
    files: Vec<(Box<[u8]>, FileEntry<'static>)>,
}

impl<'a> PartialDiff<'a> {
    pub fn new(previous: Project<'a>, touched: &'a Touched) -> Self {
        PartialDiff { previous, touched, files: Vec::new() }
    }

    pub fn push(&mut self, FileEntry { path, blob, traits, stamp }: FileEntry<'_>) {
        self.files.push((path.into(), FileEntry { path: b"", blob, traits, stamp }));
    }

    /// Writes the new snapshot and returns its number, or that of the last if nothing changed.
    pub fn finish(
        self,
        mut skips: Vec<Skip>,
        writer: &StoreWriter,
    ) -> Result<(u32, ProjectSummary)> {
        let old = self.previous.snapshot;
        let old_skips = self.previous.skips()?;
        let is_touched =
            |skip: &Skip| self.touched.covers(skip.path.strip_suffix(b"/").unwrap_or(&skip.path));
        skips.extend(old_skips.iter().filter(|skip| !is_touched(skip)).cloned());
        skips.sort();
        skips.dedup();

        let dropped = self.dropped()?;
        let mut counter = ChangeCounter::default();
        let added: Vec<_> =
            self.files.iter().map(|(path, entry)| FileEntry { path, ..*entry }).collect();
        let mut count = old.file_count() + added.len();
        let mut is_same = skips == old_skips;
        for file in &added {
            let before =
                old.files_at(file.path)?.next().map(|position| old.entry(position)).transpose()?;
            counter.add(file.blob, before.map(|before| before.blob), true);
            is_same &= before == Some(*file);
        }
        for position in dropped.iter().cloned().flatten() {
            let before = old.entry(position)?;
            count -= 1;
            if added.binary_search_by_key(&before.path, |file| file.path).is_err() {
                counter.remove(before.blob);
                is_same = false;
            }
        }
        let number = match is_same {
            true => self.previous.state.number,
            false => writer
                .patch_snapshot(old, &Patch { dropped: &dropped, added: &added, skips: &skips })?,
        };
        Ok((
            number,
            ProjectSummary { files: count, ..counter.summary(self.previous.name(), skips) },
        ))
    }

    /// Where the touched files are in the last snapshot.
    fn dropped(&self) -> Result<Vec<Range<usize>>> {
        let old = self.previous.snapshot;
        let mut dropped = Vec::new();
        for path in self.touched.outermost() {
            dropped.extend([old.files_at(path)?, old.files_below(path)?]);
        }
        dropped.retain(|range| !range.is_empty());
        dropped.sort_by_key(|range| range.start);
        Ok(dropped)
    }
}
