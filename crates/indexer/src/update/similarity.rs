//! Detecting that a folder is a project's folder after a move or a copy.

use std::path::Path;
use std::time::UNIX_EPOCH;

use srcdex_reader::{File, Index, Project, Result};

/// Roughly how many files are compared.
const SAMPLES: usize = 64;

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
