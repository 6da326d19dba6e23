//! The entries of a folder, with their totals.

use std::ops::Range;

use bstr::ByteSlice;

use crate::{File, FileId, Index, Project, Result};

/// The size and age of a file, or of all the files below a folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FileFacts {
    /// In the source tree.
    pub bytes: u64,
    /// None if no text is stored.
    pub lines: Option<u64>,
    /// The latest modification, in nanoseconds since 1970.
    pub modified: i64,
}

/// A file or folder in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FolderEntry<'a> {
    /// Its own name.
    pub name: &'a [u8],
    /// `name`, and the folders below it while each is all that its parent holds: `org/example`.
    pub chain: &'a [u8],
    /// None for a folder.
    pub file: Option<FileId>,
    range: Range<usize>,
}

impl<'a> Project<'a> {
    /// The folders in `folder` and then its files, each by name without regard to case. None if
    /// there is no such folder. It costs a lookup for each entry, however much lies below.
    pub fn entries(&self, folder: &[u8]) -> Result<Option<Vec<FolderEntry<'a>>>> {
        let snapshot = self.snapshot;
        let mut left = snapshot.files_below(folder)?;
        let mut entries = Vec::new();
        let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
        while let Some(first) = self.first_shown(left.clone())? {
            let path = snapshot.path(first)?;
            let relative = path.get(start..).unwrap_or_default();
            let (name, chain, end) = match relative.find_byte(b'/') {
                None => (relative, relative, first + 1),
                Some(slash) => {
                    let end = snapshot.files_below(&path[..start + slash])?.end.max(first + 1);
                    // Paths are sorted, so the common prefix of the first and the last is common to
                    // all.
                    let last = self.first_shown((first..end).rev())?.unwrap_or(first);
                    let last = snapshot.path(last)?.get(start..).unwrap_or_default();
                    let shared = relative.iter().zip(last).take_while(|(a, b)| a == b).count();
                    let chain_end = relative[..shared].rfind_byte(b'/').unwrap_or(slash);
                    (&relative[..slash], &relative[..chain_end], end)
                }
            };
            let file = (name == relative).then(|| self.id(first));
            entries.push(FolderEntry { name, chain, file, range: first..end });
            left.start = end;
        }
        entries.sort_by_cached_key(|entry| (entry.file.is_some(), entry.name.to_ascii_lowercase()));
        Ok((folder.is_empty() || !entries.is_empty()).then_some(entries))
    }

    /// A snapshot of revisions has the files of all of them.
    fn first_shown(&self, files: impl Iterator<Item = usize>) -> Result<Option<usize>> {
        for file in files {
            if self.shows(file)? {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }
}

impl Index {
    /// [`Project::entries`], each with its totals. No content is read.
    pub fn folder<'a>(
        &self,
        project: Project<'a>,
        folder: &[u8],
    ) -> Result<Option<Vec<(FolderEntry<'a>, FileFacts)>>> {
        let with_totals = |entry: FolderEntry<'a>| {
            let facts = self.totals(project, entry.range.clone())?;
            Ok((entry, facts))
        };
        let Some(entries) = project.entries(folder)? else { return Ok(None) };
        entries.into_iter().map(with_totals).collect::<Result<_>>().map(Some)
    }

    /// The totals of a whole project.
    pub fn project_facts(&self, project: Project<'_>) -> Result<FileFacts> {
        self.totals(project, 0..project.snapshot.file_count())
    }

    /// The size and age of one file.
    pub fn facts(&self, file: File<'_>) -> Result<FileFacts> {
        let position = file.id.file as usize;
        self.totals(file.project, position..position + 1)
    }

    fn totals(&self, project: Project<'_>, files: Range<usize>) -> Result<FileFacts> {
        let mut total = FileFacts::default();
        for file in files {
            if !project.shows(file)? {
                continue;
            }
            let stamp = project.snapshot.stamp(file)?;
            total.bytes += stamp.size;
            total.modified = total.modified.max(stamp.modified);
            if let Some(content) = self.content(project.id(file))? {
                *total.lines.get_or_insert(0) += content.blob()?.lines as u64;
            }
        }
        Ok(total)
    }
}
