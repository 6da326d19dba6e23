//! A repository reveals everything in it: the commits and messages of other folders, and the files
//! of other branches. So only a user who may read all its projects may see its history.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use srcdex_store::history::{Catalog, Checkout};

use crate::scope::HiddenProjects;
use crate::{Index, Project, Result};

/// Where the hidden projects are on disk.
#[derive(Default)]
pub(crate) struct HiddenLocations {
    storages: HashSet<PathBuf>,
    /// The roots of those whose repository is not recorded.
    roots: Vec<PathBuf>,
}

impl Index {
    /// Whether a repository of `project` also holds a project that this handle may not read.
    pub fn withholds_history(&self, project: Project<'_>) -> Result<bool> {
        let Some(hidden) = &self.scope.hidden else { return Ok(false) };
        // A mirror shares its repository with no other project.
        if project.remote().is_some() {
            return Ok(false);
        }
        let catalog = self.store.history.catalog()?;
        let others = hidden.locations.get_or_init(|| self.locations(hidden, catalog));
        let is_shared = |checkout: &Checkout| {
            let folder = srcdex_source::path_of(project.root(), &checkout.folder);
            let depth = checkout.prefix.split_str("/").filter(|part| !part.is_empty()).count();
            let top = folder.ancestors().nth(depth).unwrap_or(Path::new(""));
            others.storages.contains(&checkout.storage)
                || others.roots.iter().any(|root| root.starts_with(top))
        };
        Ok(catalog.checkouts(project.name()).unwrap_or_default().iter().any(is_shared))
    }

    fn locations(&self, hidden: &HiddenProjects, catalog: &Catalog) -> HiddenLocations {
        let mut locations = HiddenLocations::default();
        let entries = self.store.manifest.projects.iter().enumerate();
        for source in
            entries.filter(|(position, _)| hidden.has(*position)).map(|(_, entry)| &entry.source)
        {
            let checkouts = catalog.checkouts(&source.name).unwrap_or_default().iter();
            let opened = checkouts.filter(|checkout| !checkout.storage.as_os_str().is_empty());
            if opened.clone().all(|checkout| !checkout.folder.is_empty()) {
                locations.roots.push(source.root.clone());
            }
            locations.storages.extend(opened.map(|checkout| checkout.storage.clone()));
        }
        locations
    }
}
