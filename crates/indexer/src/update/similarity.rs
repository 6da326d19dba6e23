//! Comparing a folder with a project, without writing anything.

use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::time::UNIX_EPOCH;

use srcdex_reader::{File, Index, Project, Result};
use srcdex_source::{FoundFile, Walker};
use srcdex_store::SkipReason;

/// Roughly how many files are compared.
const SAMPLES: usize = 64;
/// How many files are listed at a time, in search of a difference.
const FILES_PER_PART: usize = 8192;

/// What a folder must share with a project.
#[derive(Clone, Copy, PartialEq)]
pub enum Similarity {
    /// The content of nine files in ten, as after a new clone. Unrelated projects may share a few,
    /// such as a licence.
    Copied,
    /// The size and time of most files, as after a rename.
    Moved,
}

/// Whether the folder `root` has the files of `project`.
pub fn resembles(
    index: &Index,
    project: Project<'_>,
    root: &Path,
    similarity: Similarity,
) -> Result<bool> {
    let count = project.file_count();
    let samples = (0..count).step_by(1 + count / SAMPLES);
    let mut matching = 0;
    for number in samples.clone() {
        matching += usize::from(matches_on_disk(index, project.file(number)?, root, similarity)?);
    }
    Ok(match similarity {
        Similarity::Copied => 10 * matching > 9 * samples.len(),
        Similarity::Moved => 2 * matching > samples.len(),
    })
}

/// Whether a file in the project's folder was added, removed or changed since it was indexed.
pub fn is_behind(index: &Index, project: Project<'_>, index_directory: &Path) -> Result<bool> {
    let listed = AtomicU64::default();
    let selection = &project.source().selection;
    let mut walker = Walker::new(project.root(), selection, index_directory, &listed, None)?;
    let mut unseen = project.file_count();
    while !walker.is_done() {
        for found in walker.next_part(FILES_PER_PART, index.threads()).files {
            let Some(file) = project.find(&found.path)? else {
                match project.skip_covering(&found.path)? {
                    Some(skip) if skip.reason == SkipReason::Secret => continue,
                    _ => return Ok(true),
                }
            };
            if !is_same_file(index, file, &found)? {
                return Ok(true);
            }
            unseen -= 1;
        }
    }
    Ok(unseen > 0)
}

/// The inode does not count, since an index may be shipped with a copy of its tree.
fn is_same_file(index: &Index, file: File<'_>, found: &FoundFile) -> Result<bool> {
    let stamp = file.project.snapshot.stamp(file.id.file as usize)?;
    let is_copy = stamp.inode != found.stamp.inode && stamp.modified == found.stamp.modified;
    if stamp == found.stamp || is_copy && stamp.size == found.stamp.size {
        return Ok(true);
    }
    matches_on_disk(index, file, file.project.root(), Similarity::Copied)
}

fn matches_on_disk(
    index: &Index,
    file: File<'_>,
    root: &Path,
    similarity: Similarity,
) -> Result<bool> {
    let stamp = file.project.snapshot.stamp(file.id.file as usize)?;
    let location = srcdex_source::path_of(root, file.path);
    let metadata = location.symlink_metadata().ok().filter(|metadata| metadata.len() == stamp.size);
    let Some(metadata) = metadata else { return Ok(false) };
    if similarity == Similarity::Moved {
        let modified =
            metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        return Ok(modified.is_some_and(|time| time.as_nanos() as i64 == stamp.modified));
    }
    // Of a binary file or a link, only the size is known.
    let Some(stored) = index.stored_bytes(file)? else { return Ok(true) };
    Ok(metadata.is_file() && std::fs::read(&location).is_ok_and(|bytes| bytes == stored))
}
