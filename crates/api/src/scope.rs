//! Naming the part of an index that a request is about.

use std::fmt;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::layout::NameSet;

/// Where a request looks. The default is every project, as it was last indexed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scope {
    /// Names, or names joined by commas. One that is unknown gives a notice.
    pub projects: Vec<String>,
    /// Groups of projects, which add to `projects`.
    pub groups: Vec<String>,
    /// Only these files and folders; an empty list means all. Requests other than `search`,
    /// `grep` and `log` look in the whole of each project that has one of them.
    pub paths: Vec<ProjectPath>,
    /// An indexed branch, tag or commit. Projects that lack it are left out. `search` also takes
    /// a glob, and `log` any commit.
    pub revision: Option<String>,
}

impl Scope {
    /// No project at all, which an empty list does not mean. None has the empty name.
    pub fn nothing() -> Scope {
        Scope { projects: vec![String::new()], ..Scope::default() }
    }

    /// One whole project. It is an error if there is none of that name.
    pub fn project(name: &str) -> Scope {
        Scope { paths: vec![ProjectPath::new(name, b"")], ..Scope::default() }
    }
}

/// A file or folder. It prints as `/project/path`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProjectPath {
    pub project: String,
    /// Empty for the project itself.
    #[serde(with = "serde_bytes")]
    pub path: Vec<u8>,
}

impl ProjectPath {
    pub fn new(project: &str, path: &[u8]) -> ProjectPath {
        ProjectPath { project: project.to_owned(), path: path.to_vec() }
    }

    /// The same path in a revision.
    pub fn at(&self, revision: Option<&str>) -> FileRef {
        let ProjectPath { project, path } = self.clone();
        FileRef { project, path, revision: revision.map(str::to_owned) }
    }
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.path.is_empty() { "" } else { "/" };
        write!(out, "/{}{slash}{}", self.project, self.path.as_bstr())
    }
}

/// A file or folder in some revision. Symbolic links inside an indexed revision are followed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileRef {
    pub project: String,
    pub path: Vec<u8>,
    /// A branch, tag or commit. By default, the project as it was last indexed.
    pub revision: Option<String>,
}

/// Whether `path` is `folder`, or lies below it.
pub fn is_within(path: &[u8], folder: &[u8]) -> bool {
    let rest = path.strip_prefix(folder);
    folder.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest[0] == b'/')
}

/// The user's working folder in an indexed tree, which decides how paths are shown. The default is
/// outside every tree.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WorkingFolder {
    /// The projects of the tree.
    pub projects: NameSet,
    /// Whether the tree has a folder for each project. Otherwise it is a project's own folder.
    pub is_folder_of_projects: bool,
    /// From the top of the tree, with a final slash unless it is empty.
    pub path: Vec<u8>,
}

impl WorkingFolder {
    /// A path relative to this folder if it is in the same tree, and else `project/path`.
    pub fn show(&self, project: &str, path: &[u8]) -> Vec<u8> {
        let is_in_tree = self.projects.get(project).is_some();
        let from_top = match is_in_tree && !self.is_folder_of_projects {
            true => path.to_vec(),
            false => [project.as_bytes(), b"/", path].concat(),
        };
        if !is_in_tree || self.path.is_empty() {
            return from_top;
        }
        let same_bytes = self.path.iter().zip(&from_top).take_while(|(a, b)| a == b).count();
        let shared = self.path[..same_bytes].rfind_byte(b'/').map_or(0, |slash| slash + 1);
        let levels_up = self.path[shared..].find_iter("/").count();
        [&b"../".repeat(levels_up), &from_top[shared..]].concat()
    }
}
