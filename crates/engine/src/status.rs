//! What an index holds, and whether it is intact.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, SystemTime};

use srcdex_store::Store;
use srcdex_syntax::{Language, Shortfall};

use crate::history::HistoryStatus;
use crate::{
    File, Index, IndexedRevision, Project, Reading, Result, Selection, Skip, StoreError, parallel,
};

/// The state of an index.
pub struct Status<'a> {
    /// The version of its format.
    pub format: u32,
    /// Its size on disk.
    pub index_bytes: u64,
    /// The number of its segments.
    pub segments: usize,
    /// Its projects.
    pub projects: Vec<ProjectStatus<'a>>,
}

/// The state of a project.
pub struct ProjectStatus<'a> {
    /// Which it is.
    pub project: Project<'a>,
    /// `HEAD` for a bare repository; none for the working tree.
    pub revision: Option<&'a str>,
    /// The globs for the revisions that were asked for.
    pub revision_patterns: &'a [String],
    /// The branches and tags that are indexed, the oldest first.
    pub revisions: &'a [IndexedRevision],
    /// What is left out of those, and may hide matches.
    pub revision_gaps: Vec<&'a Skip>,
    /// Which of its files were asked for.
    pub selection: &'a Selection,
    /// When it was last compared with its folder.
    pub checked_at: SystemTime,
    /// Its files by language, the largest total first. Those without content count as binary.
    pub languages: Vec<LanguageTotal>,
    /// Everything that is left out.
    pub skips: &'a [Skip],
    /// Its version history.
    pub history: HistoryStatus,
    /// The files that were analysed only in part.
    pub shortfalls: Vec<(File<'a>, Shortfall)>,
}

/// The files of one language.
pub struct LanguageTotal {
    /// The language.
    pub language: Language,
    /// Their number.
    pub files: usize,
    /// Their size in the source tree.
    pub bytes: u64,
}

impl Project<'_> {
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
        let fetched = self.mirror_state().and_then(|state| state.fetched_at?.try_into().ok());
        fetched.map_or(self.checked_at(), |fetched| self.checked_at().min(fetched))
    }
}

impl Index {
    /// What the index holds.
    pub fn status(&self) -> Result<Status<'_>> {
        let Store { segments, snapshots, .. } = &*self.store;
        let sizes =
            segments.iter().map(|s| s.file_bytes()).chain(snapshots.iter().map(|s| s.file_bytes()));
        let projects = self.projects().map(|project| self.project_status(project));
        Ok(Status {
            format: srcdex_store::FORMAT_VERSION,
            index_bytes: sizes.sum::<u64>() + self.history_bytes()?,
            segments: segments.len(),
            projects: projects.collect::<Result<_>>()?,
        })
    }

    fn project_status<'a>(&self, project: Project<'a>) -> Result<ProjectStatus<'a>> {
        let mut totals = BTreeMap::new();
        let mut shortfalls = Vec::new();
        for file in 0..project.snapshot.file_count() {
            let Reading { language, shortfall, .. } = self.reading(project.id(file))?;
            if let Some(shortfall) = shortfall {
                shortfalls.push((project.file(file)?, shortfall));
            }
            let total =
                totals.entry(language).or_insert(LanguageTotal { language, files: 0, bytes: 0 });
            total.files += 1;
            total.bytes += project.snapshot.stamp(file)?.size;
        }
        let mut languages: Vec<LanguageTotal> = totals.into_values().collect();
        languages.sort_by_key(|total| std::cmp::Reverse(total.bytes));
        Ok(ProjectStatus {
            project,
            revision: project.state.refs_stamp.map(|_| crate::revisions::HEAD),
            revision_patterns: &project.entry.source.revisions,
            revisions: project.revisions()?,
            revision_gaps: match project.revision_tree().filter(|tree| !tree.is_default()) {
                Some(tree) => tree.gaps()?,
                None => Vec::new(),
            },
            selection: &project.entry.source.selection,
            checked_at: SystemTime::UNIX_EPOCH
                + Duration::from_secs(project.state.checked_at.max(0) as u64),
            languages,
            shortfalls,
            history: self.history_status(project)?,
            skips: project.skips()?,
        })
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
