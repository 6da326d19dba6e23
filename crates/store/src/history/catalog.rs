//! The catalog: which repositories each project has, and which files hold their commits. Its only
//! section is this JSON.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use srcdex_vcs::{ObjectId, System};

use crate::container::Container;
use crate::directory::numbered;
use crate::error::Result;
use crate::format::CATALOG;
use crate::manifest::any_path;
use crate::{StoreWriter, mirrors};

/// All the history of an index.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    /// The projects that were searched for repositories, ascending by name.
    pub projects: Vec<ProjectHistory>,
    /// Ascending by the bytes of `storage`. Work trees and projects that share a repository share its entry.
    pub repositories: Vec<StoredRepository>,
}

/// The repositories of a project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct ProjectHistory {
    pub name: String,
    /// Ascending by folder. A file belongs to the innermost.
    pub checkouts: Vec<Checkout>,
}

/// A folder of a project that is under version control.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkout {
    /// Relative to the project.
    pub folder: Vec<u8>,
    /// What keeps its history.
    #[serde(default)]
    pub system: System,
    /// Whether the repository has accents in names composed, while the disk may have them apart.
    #[serde(default)]
    pub precomposes_names: bool,
    /// The same folder, from the top of the repository.
    pub prefix: Vec<u8>,
    /// The key of its [`StoredRepository`]; empty if the repository could not be opened.
    #[serde(with = "any_path")]
    pub storage: PathBuf,
    /// Changes whenever `head` may have.
    pub stamp: u64,
    /// The commit that was checked out when the project was indexed.
    pub head: Option<ObjectId>,
    /// The commits of the project's other revisions.
    pub tips: Vec<ObjectId>,
    /// The last `head` whose history is stored.
    pub stored_head: Option<ObjectId>,
    /// Whether the history of `head` and `tips` is stored.
    pub is_complete: bool,
    /// Why the history is incomplete. `None` if it is still being read.
    #[serde(rename = "fault")]
    pub error: Option<String>,
}

/// The stored commits of a repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredRepository {
    /// The folder that holds them. A mirror's is stored relative to the index.
    #[serde(with = "any_path")]
    pub storage: PathBuf,
    /// A hash of the commits at which a shallow clone is cut.
    pub boundary: u64,
    /// The revision and settings of the commit reader. When they change, the commits are read again.
    #[serde(default)]
    pub reader: String,
    /// Ascending. Every commit that these reach is in `files`.
    pub tips: Vec<ObjectId>,
    /// The number of those commits.
    pub commits: usize,
    /// These may also hold commits that no tip reaches any more.
    pub files: Vec<CommitsEntry>,
}

/// What the catalog records of `NUMBER.commits`.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct CommitsEntry {
    pub number: u32,
    pub commits: usize,
    /// Its size on disk.
    pub bytes: u64,
    /// Whether it filled the writer's memory, so that merging it with others gains nothing.
    pub full: bool,
}

impl Catalog {
    pub(crate) fn read(directory: &Path, file: &Container) -> Result<Catalog> {
        let mut catalog: Catalog = file.json("its JSON is not a catalog")?;
        mirrors::rebase(catalog.storages_mut(), Path::new(""), directory);
        // Where the mirrors belong in this order depends on where the index is.
        catalog.repositories.sort_by(|a, b| a.storage.as_os_str().cmp(b.storage.as_os_str()));
        Ok(catalog)
    }

    /// Writes it to disk, and returns its number.
    pub fn write(&self, writer: &StoreWriter) -> Result<u32> {
        let mut stored = self.clone();
        mirrors::rebase(stored.storages_mut(), writer.directory(), Path::new(""));
        let (number, mut out) = writer.new_file(CATALOG)?;
        out.json_section(&stored)?;
        out.finish_and_sync()?;
        if let Ok(file) = Container::open(&numbered(writer.directory(), number, CATALOG), CATALOG) {
            mirrors::rebase(stored.storages_mut(), Path::new(""), writer.directory());
            writer.cache().put_catalog(file, stored.into());
        }
        Ok(number)
    }

    pub(crate) fn file_numbers(&self) -> impl Iterator<Item = u32> {
        self.repositories.iter().flat_map(|repository| &repository.files).map(|file| file.number)
    }

    /// Adds a repository, or replaces the one at its `storage`.
    pub fn set_repository(&mut self, repository: StoredRepository) {
        match self.repository_position(&repository.storage) {
            Ok(position) => self.repositories[position] = repository,
            Err(position) => self.repositories.insert(position, repository),
        }
    }

    fn repository_position(&self, storage: &Path) -> std::result::Result<usize, usize> {
        self.repositories
            .binary_search_by(|entry| entry.storage.as_os_str().cmp(storage.as_os_str()))
    }

    fn storages_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let checkouts = self.projects.iter_mut().flat_map(|project| &mut project.checkouts);
        let repositories = self.repositories.iter_mut().map(|repository| &mut repository.storage);
        checkouts.map(|checkout| &mut checkout.storage).chain(repositories)
    }

    /// A project's checkouts. `None` if it has not been searched for repositories yet.
    pub fn checkouts(&self, project: &str) -> Option<&[Checkout]> {
        let index = self.projects.binary_search_by(|entry| entry.name.as_str().cmp(project));
        Some(&self.projects[index.ok()?].checkouts)
    }

    /// The commits that are stored of the repository at `storage`.
    pub fn repository(&self, storage: &Path) -> Option<&StoredRepository> {
        Some(&self.repositories[self.repository_position(storage).ok()?])
    }
}

impl StoredRepository {
    /// The size of its files.
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }
}
