//! What an index holds, and whether it is intact.

use std::collections::BTreeMap;
use std::path::Path;

use srcdex_api::status::{LanguageTotal, ProjectContents, Storage};
use srcdex_store::Store;

use crate::{FileFormat, Index, Project, Result, Skip, StoreError, parallel};

impl Index {
    /// Its folder, format and size.
    pub fn storage(&self) -> Result<Storage> {
        let Store { directory, segments, snapshots, .. } = &*self.store;
        let segment_bytes: u64 = segments.iter().map(|segment| segment.file_bytes()).sum();
        let snapshot_bytes: u64 = snapshots.iter().map(|snapshot| snapshot.file_bytes()).sum();
        Ok(Storage {
            directory: Some(directory.display().to_string()),
            format: srcdex_store::FORMAT_VERSION,
            bytes: segment_bytes + snapshot_bytes + self.history_bytes()?,
            segments: segments.len(),
        })
    }

    /// A project's languages, and its files that were analysed only in part.
    pub fn contents(&self, project: Project<'_>) -> Result<ProjectContents> {
        let mut totals = BTreeMap::new();
        let mut contents = ProjectContents::default();
        for file in 0..project.file_count() {
            let FileFormat { language, shortfall, .. } = self.format(project.id(file))?;
            if let Some(shortfall) = shortfall {
                contents.shortfalls.push((project.file(file)?.path.to_vec(), shortfall));
            }
            let total =
                totals.entry(language).or_insert(LanguageTotal { language, files: 0, bytes: 0 });
            total.files += 1;
            total.bytes += project.snapshot.stamp(file)?.size;
        }
        contents.languages.extend(totals.into_values());
        contents.languages.sort_by_key(|total| std::cmp::Reverse(total.bytes));
        Ok(contents)
    }
}

impl<'a> Project<'a> {
    /// Whether its files are those of a bare repository's head.
    pub fn is_bare(&self) -> bool {
        self.state.refs_stamp.is_some()
    }

    /// What is left out of its indexed revisions, and may hide matches.
    pub fn revision_gaps(&self) -> Result<Vec<&'a Skip>> {
        let revisions = self.revision_tree().filter(|tree| !tree.is_default());
        revisions.map_or(Ok(Vec::new()), |tree| tree.gaps())
    }

    /// The number of files in its tree. In a tree of revisions, each content of a path is one.
    pub fn file_count(&self) -> usize {
        self.snapshot.file_count()
    }

    /// When it was last compared with its source.
    pub fn checked_at(&self) -> jiff::Timestamp {
        jiff::Timestamp::from_second(self.state.checked_at).unwrap_or_default()
    }

    /// When it was last known to be current. A mirror is only as current as its last fetch.
    pub fn current_at(&self) -> jiff::Timestamp {
        let fetched = self.mirror_status().and_then(|status| status.fetched_at);
        fetched.map_or(self.checked_at(), |fetched| self.checked_at().min(fetched))
    }
}

/// The version of the Universal Ctags that an update would use, or else why it would use none.
pub fn ctags_version(program: Option<&Path>) -> std::result::Result<String, String> {
    let ctags = srcdex_ctags::Ctags::find(program);
    ctags.map(|ctags| ctags.version().to_owned()).map_err(|reason| reason.to_string())
}

/// The outcome of [`verify`].
#[derive(Debug, Default)]
pub struct Verification {
    /// The number of sound files.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
    /// What is wrong with each of the others.
    pub faults: Vec<StoreError>,
}

/// Checks every checksum of the index in `directory`.
pub fn verify(directory: &Path) -> Result<Verification> {
    loop {
        let manifest = Store::read_manifest(directory)?;
        let mut paths = srcdex_store::root_paths(directory);
        paths.extend(srcdex_store::file_paths(directory, &manifest));
        let check = |file: usize| Ok(srcdex_store::verify_file(&paths[file]));
        let mut verification = Verification::default();
        for outcome in parallel::map(crate::index::all_threads(), paths.len(), check)? {
            match outcome {
                Ok(bytes) => {
                    verification.files += 1;
                    verification.bytes += bytes;
                }
                Err(error) => verification.faults.push(error),
            }
        }
        // A file that an update has replaced meanwhile is not missing.
        if verification.faults.is_empty() || Store::read_manifest(directory)? == manifest {
            return Ok(verification);
        }
    }
}
