//! The projects of an index, and what it holds of them.
//!
//! What describes the machine, such as a folder's path, needs [`Grant::Admin`](crate::host::Grant).
//! What names an excluded path is only for the index's owner.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use srcdex_syntax::{Language, Shortfall};

use crate::files::Skip;
use crate::history::{ObjectId, System};
use crate::{Caveats, Failure, Scope};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Projects {
    /// Ascending by name.
    pub projects: Vec<ProjectInfo>,
    /// The projects whose last update failed, ascending by name. Some may never have been indexed.
    pub failures: Vec<Failure>,
    pub caveats: Caveats,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProjectInfo {
    pub name: String,
    pub description: Option<String>,
    /// Each group that it is in, after those around that one, with `/` between them.
    pub groups: Vec<String>,
    pub files: usize,
    /// When it was last compared with its source.
    pub checked_at: Timestamp,
    /// The folder that it was read from.
    #[serde(with = "path_bytes")]
    pub root: Option<PathBuf>,
    /// Whether it was indexed as one of the folders in a folder of projects.
    pub is_discovered: bool,
    pub forge: Option<ForgeInfo>,
}

/// Asks for one page of the list of projects.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProjectQuery {
    /// Only those whose name, description or groups have each of its words, in any case.
    pub text: String,
    pub start: usize,
    pub limit: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProjectPage {
    /// Ascending by name.
    pub projects: Vec<ProjectInfo>,
    /// How many match.
    pub matches: usize,
    /// How many there are, whether or not they match.
    pub total: usize,
    /// The groups of all those.
    pub groups: Vec<String>,
}

impl ProjectPage {
    /// The scope of just its projects. None if it has none, since an empty scope means all.
    pub fn scope(&self) -> Option<Scope> {
        let projects: Vec<String> =
            self.projects.iter().map(|project| project.name.clone()).collect();
        (!projects.is_empty()).then(|| Scope { projects, ..Scope::default() })
    }
}

/// The repository of a forge that a project mirrors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ForgeInfo {
    /// What comes before a commit and a path, in the address of a file's page there.
    pub files_url: String,
    pub is_fork: bool,
    pub is_archived: bool,
}

impl ProjectInfo {
    /// `fork` and `archived`, where they apply.
    pub fn marks(&self) -> Vec<&'static str> {
        let marks = self.forge.iter().flat_map(|forge| {
            [forge.is_fork.then_some("fork"), forge.is_archived.then_some("archived")]
        });
        marks.flatten().collect()
    }

    /// The folder that was named to index it: its root, or the folder of projects.
    pub fn source_folder(&self) -> Option<&Path> {
        let root = self.root.as_deref()?;
        Some(if self.is_discovered { root.parent().unwrap_or(root) } else { root })
    }
}

/// A path as bytes, since it may not be UTF-8.
pub(crate) mod path_bytes {
    use std::path::PathBuf;

    use bstr::ByteVec;
    use serde::{Deserializer, Serializer};

    pub fn serialize<S: Serializer>(path: &Option<PathBuf>, out: S) -> Result<S::Ok, S::Error> {
        serde_bytes::serialize(&path.as_deref().map(Vec::from_path_lossy).as_deref(), out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Option<PathBuf>, D::Error> {
        let bytes: Option<Vec<u8>> = serde_bytes::deserialize(input)?;
        Ok(bytes.map(Vec::into_path_buf_lossy))
    }
}

/// The names of the groups at `paths`. A group inside another also goes by its own name alone.
pub fn group_names(paths: &[String]) -> impl Iterator<Item = &str> {
    paths.iter().flat_map(|path| [&path[..], path.rsplit('/').next().unwrap_or(path)])
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StatusRequest {
    pub scope: Scope,
    /// Whether to fill in the storage, and each project's source and contents. It looks at every file.
    pub contents: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Status {
    pub storage: Option<Storage>,
    /// Ascending by name.
    pub projects: Vec<ProjectStatus>,
    /// As in [`Projects`].
    pub failures: Vec<Failure>,
}

/// The index on its disk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Storage {
    pub directory: Option<String>,
    pub format: u32,
    pub bytes: u64,
    pub segments: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProjectStatus {
    pub project: ProjectInfo,
    /// When it was last known to be current. A mirror is only as current as its last fetch.
    pub current_at: Timestamp,
    /// Whether its files are those of `HEAD` in a bare repository, and not of a working tree.
    pub is_bare: bool,
    /// The branches and tags that are indexed, the oldest first.
    pub revisions: Vec<IndexedRevision>,
    pub history: HistoryStatus,
    pub source: Option<SourceStatus>,
    pub contents: ProjectContents,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexedRevision {
    /// As users write it: `main`, `v1.0`.
    pub name: String,
    /// `refs/tags/v1.0`, or `HEAD`.
    pub full_name: String,
    pub commit: ObjectId,
    /// In seconds since 1970.
    pub time: i64,
}

/// How a project is indexed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceStatus {
    pub configuration: Option<String>,
    /// The flags of `srcdex index` that select its files and revisions.
    pub options: Vec<String>,
    pub links: Vec<LinkRule>,
    pub mirror: Option<MirrorStatus>,
    /// Whether its folder is gone, so that the index has only its last content.
    pub is_missing: bool,
}

/// What a regex matches in a commit message is a link.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkRule {
    pub pattern: String,
    pub url: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MirrorStatus {
    /// Without credentials.
    pub url: String,
    pub fetched_at: Option<Timestamp>,
    /// Why the last fetch failed, if it did.
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProjectContents {
    /// The largest total first. Files without content count as binary.
    pub languages: Vec<LanguageTotal>,
    /// Ascending by path.
    pub skips: Vec<Skip>,
    /// What is left out of its indexed revisions, and may hide matches.
    pub revision_gaps: Vec<Skip>,
    /// The paths of the files that were analysed only in part, each with the cause.
    pub shortfalls: Vec<(Vec<u8>, Shortfall)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LanguageTotal {
    pub language: Language,
    pub files: usize,
    /// In the source tree.
    pub bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum HistoryStatus {
    /// It was indexed without history, or the caller may not read that.
    Off,
    /// Its repositories were not looked for yet.
    Unknown,
    /// Ascending by folder. None if the project is under no version control.
    Repositories(Vec<RepositoryStatus>),
}

impl HistoryStatus {
    pub fn repositories(&self) -> &[RepositoryStatus] {
        if let HistoryStatus::Repositories(repositories) = self { repositories } else { &[] }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RepositoryStatus {
    pub folder: Vec<u8>,
    pub system: System,
    /// The commit that was checked out when the project was indexed.
    pub head: Option<ObjectId>,
    /// The number of its stored commits.
    pub commits: usize,
    /// Their size in the index. Work trees of one repository share them.
    pub bytes: u64,
    pub state: HistoryState,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HistoryState {
    Complete,
    /// Reading the commits is under way, or was interrupted.
    Unfinished,
    Failed(String),
}
