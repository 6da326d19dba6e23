//! A repository gives away all that it holds: other folders' commits and messages, and other
//! branches' files. So its history is only for those who may read each of its projects.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use srcdex_store::history::{Catalog, Checkout};

use crate::scope::Concealed;
use crate::{Index, Project, Result};

/// Where the concealed projects are.
#[derive(Default)]
pub(crate) struct Whereabouts {
    storages: HashSet<PathBuf>,
    /// The roots of those whose repository is not recorded.
    roots: Vec<PathBuf>,
}

impl Index {
    /// Whether a repository of `project` also holds a project that this handle may not read.
    pub(super) fn withholds_history(&self, project: Project<'_>) -> Result<bool> {
        let Some(concealed) = &self.scope.concealed else { return Ok(false) };
        let catalog = self.store.history.catalog()?;
        let others = concealed.whereabouts.get_or_init(|| self.whereabouts(concealed, catalog));
        let is_shared = |checkout: &Checkout| {
            let folder = srcdex_source::path_of(project.root(), &checkout.folder);
            let depth = checkout.prefix.split_str("/").filter(|part| !part.is_empty()).count();
            let top = folder.ancestors().nth(depth).unwrap_or(Path::new(""));
            others.storages.contains(&checkout.storage)
                || others.roots.iter().any(|root| root.starts_with(top))
        };
        Ok(catalog.checkouts(project.name()).unwrap_or_default().iter().any(is_shared))
    }

    fn whereabouts(&self, concealed: &Concealed, catalog: &Catalog) -> Whereabouts {
        let mut found = Whereabouts::default();
        let sources = self.store.manifest.projects.iter().map(|entry| &entry.source);
        for source in sources.filter(|source| concealed.has(&source.name)) {
            let checkouts = catalog.checkouts(&source.name).unwrap_or_default().iter();
            let opened = checkouts.filter(|own| !own.storage.as_os_str().is_empty());
            if opened.clone().all(|own| !own.folder.is_empty()) {
                found.roots.push(source.root.clone());
            }
            found.storages.extend(opened.map(|own| own.storage.clone()));
        }
        found
    }
}
