//! Grouping projects by the folders that they were indexed from.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Arc;

use srcdex_api::layout::{RenamedFolder, SourceTree};
use srcdex_store::ProjectSource;

use crate::Index;

impl Index {
    /// The trees of all its projects.
    pub fn source_trees(&self) -> Arc<Vec<SourceTree>> {
        let group = || Arc::new(source_trees(self.projects().map(|project| project.source())));
        if self.scope.sees_all() {
            Arc::clone(self.derived.trees.get_or_init(group))
        } else {
            group()
        }
    }
}

/// The trees of `projects`, which are ascending.
pub fn source_trees<'a>(projects: impl Iterator<Item = &'a ProjectSource>) -> Vec<SourceTree> {
    let mut groups = BTreeMap::<(Option<&OsStr>, bool), Vec<&ProjectSource>>::new();
    for source in projects {
        let folder = source.remote.is_none().then(|| source.source_folder().as_os_str());
        groups.entry((folder, source.discovered)).or_default().push(source);
    }
    let is_renamed = |source: &&&ProjectSource| {
        source.discovered && source.root.file_name() != Some(source.name.as_ref())
    };
    let renamed = |source: &&ProjectSource| RenamedFolder {
        project: source.name.clone(),
        root: Some(source.root.clone()),
    };
    let trees = groups.into_iter().map(|((folder, is_folder_of_projects), sources)| SourceTree {
        folder: folder.map(PathBuf::from),
        is_folder_of_projects,
        projects: sources.iter().map(|source| &source.name[..]).collect(),
        renamed: sources.iter().filter(is_renamed).map(renamed).collect(),
    });
    trees.collect()
}
