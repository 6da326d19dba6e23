//! The entries of a folder, with their totals.

use std::ops::Range;

use bstr::ByteSlice;
use srcdex_api::files::{FileStats, FolderEntry};
use srcdex_reader::{File, Index, Project, Result};

use crate::FileReader;

impl FileReader<'_> {
    /// The folders in `folder` and then its files, each by name without regard to case. Without
    /// stats, it costs a lookup for each entry, however much lies below.
    pub fn folder(
        &self,
        project: Project<'_>,
        folder: &[u8],
        with_stats: bool,
    ) -> Result<Vec<FolderEntry>> {
        let snapshot = project.snapshot;
        let mut left = snapshot.files_below(folder)?;
        let mut entries = Vec::new();
        let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
        while let Some(first) = first_shown(project, left.clone())? {
            let path = snapshot.path(first)?;
            let relative = path.get(start..).unwrap_or_default();
            let (name, chain, end) = match relative.find_byte(b'/') {
                None => (relative, relative, first + 1),
                Some(slash) => {
                    let end = snapshot.files_below(&path[..start + slash])?.end.max(first + 1);
                    // Paths are sorted, so the common prefix of the first and the last is common to
                    // all.
                    let last = first_shown(project, (first..end).rev())?.unwrap_or(first);
                    let last = snapshot.path(last)?.get(start..).unwrap_or_default();
                    let shared = relative.iter().zip(last).take_while(|(a, b)| a == b).count();
                    let chain_end = relative[..shared].rfind_byte(b'/').unwrap_or(slash);
                    (&relative[..slash], &relative[..chain_end], end)
                }
            };
            let stats = with_stats.then(|| totals(self.index, project, first..end)).transpose()?;
            let entry = FolderEntry::new(name, name != relative);
            entries.push(FolderEntry { chain: chain.to_vec(), stats, ..entry });
            left.start = end;
        }
        entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_ascii_lowercase()));
        Ok(entries)
    }

    /// The totals of a whole project.
    pub fn project_stats(&self, project: Project<'_>) -> Result<FileStats> {
        totals(self.index, project, 0..project.file_count())
    }

    /// The size and age of one file.
    pub fn stats(&self, file: File<'_>) -> Result<FileStats> {
        file_stats(self.index, file)
    }
}

/// A snapshot of revisions has the files of all of them.
fn first_shown(project: Project<'_>, files: impl Iterator<Item = usize>) -> Result<Option<usize>> {
    for file in files {
        if project.shows(file)? {
            return Ok(Some(file));
        }
    }
    Ok(None)
}

pub(crate) fn file_stats(index: &Index, file: File<'_>) -> Result<FileStats> {
    let position = file.id.file as usize;
    totals(index, file.project, position..position + 1)
}

fn totals(index: &Index, project: Project<'_>, files: Range<usize>) -> Result<FileStats> {
    let mut total = FileStats::default();
    for file in files {
        if !project.shows(file)? {
            continue;
        }
        let stamp = project.snapshot.stamp(file)?;
        total.bytes += stamp.size;
        total.modified = total.modified.max(stamp.modified);
        if let Some(content) = index.content(project.id(file))? {
            *total.lines.get_or_insert(0) += content.blob()?.lines as u64;
        }
    }
    Ok(total)
}
