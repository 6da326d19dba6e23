//! Where an index's projects are on the disk. Every command asks, so it stays small for thousands.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Failure;
use crate::status::path_bytes;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layout {
    /// Each project is in one of these.
    pub trees: Arc<Vec<SourceTree>>,
    /// As in [`Projects`](crate::status::Projects).
    pub failures: Vec<Failure>,
}

/// A folder that was named to index it, and the projects that came from it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SourceTree {
    /// None for mirrors, and for a caller who may not know.
    #[serde(with = "path_bytes")]
    pub folder: Option<PathBuf>,
    /// Whether it has a folder for each project. Otherwise it is the projects' own folder.
    pub is_folder_of_projects: bool,
    pub projects: NameSet,
    /// The projects whose folders are not named as they are, as with `tools.git`.
    pub renamed: Vec<RenamedFolder>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RenamedFolder {
    pub project: String,
    #[serde(with = "path_bytes")]
    pub root: Option<PathBuf>,
}

impl SourceTree {
    /// The projects whose folders hold `path`, each with that folder.
    pub fn holders(&self, path: &Path) -> Vec<(&str, PathBuf)> {
        let Some(folder) = &self.folder else { return Vec::new() };
        let Ok(inside) = path.strip_prefix(folder) else { return Vec::new() };
        if !self.is_folder_of_projects {
            return self.projects.iter().map(|name| (name, folder.clone())).collect();
        }
        let Some(name) = inside.iter().next() else { return Vec::new() };
        let root = folder.join(name);
        let renamed = self.renamed.iter().find(|renamed| renamed.root.as_ref() == Some(&root));
        let is_usual = |name: &&str| self.renamed.iter().all(|renamed| renamed.project != *name);
        let usual = || self.projects.get(name.to_str()?).filter(is_usual);
        let project = renamed.map(|renamed| &renamed.project[..]).or_else(usual);
        Vec::from_iter(project.map(|project| (project, root)))
    }
}

/// Names in ascending order, in one string with a NUL after each. Clones share it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NameSet(Arc<str>);

/// The names must be ascending.
impl<'a> FromIterator<&'a str> for NameSet {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> NameSet {
        NameSet(String::from_iter(names.into_iter().flat_map(|name| [name, "\0"])).into())
    }
}

impl NameSet {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator('\0')
    }

    /// Its own copy of `name`, found by binary search.
    pub fn get(&self, name: &str) -> Option<&str> {
        let mut rest = &*self.0;
        while !rest.is_empty() {
            let before = &rest.as_bytes()[..rest.len() / 2];
            let start = before.iter().rposition(|&byte| byte == 0).map_or(0, |end| end + 1);
            let (middle, after) = rest[start..].split_once('\0')?;
            rest = match middle.cmp(name) {
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Less => after,
                std::cmp::Ordering::Greater => &rest[..start],
            };
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::NameSet;

    #[test]
    fn every_name_of_a_set_is_found_and_no_other() {
        let names = ["a", "a-b", "acme/api", "b", "zeta-with-a-very-long-name", "é"];
        for count in 0..=names.len() {
            let set: NameSet = names[..count].iter().copied().collect();
            for (position, name) in names.iter().enumerate() {
                assert_eq!(set.get(name), (position < count).then_some(*name));
            }
            assert_eq!([set.get(""), set.get("acme"), set.get("zz")], [None; 3]);
        }
    }
}
