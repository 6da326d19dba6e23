//! The editor's folders. Each has a host of its own, since each may have another index.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use srcdex_api::Host;
use srcdex_paths::real_path;

use crate::uris::{self, Aliases};

pub struct Folder {
    /// As the editor names it. None if the editor has named no folder.
    root: Option<PathBuf>,
    pub host: Arc<dyn Host>,
    pub aliases: Aliases,
}

impl Folder {
    pub fn new(root: Option<PathBuf>, host: Arc<dyn Host>) -> Folder {
        Folder { aliases: Aliases::new(root.as_deref()), root, host }
    }
}

/// It is never empty.
pub struct Workspace(Vec<Folder>);

impl Workspace {
    pub fn new(first: Folder) -> Workspace {
        Workspace(vec![first])
    }

    pub fn folders(&self) -> &[Folder] {
        &self.0
    }

    pub fn add(&mut self, folder: Folder) {
        self.0.retain(|other| other.root != folder.root);
        self.0.push(folder);
    }

    /// The last folder stays, for the files that are still open.
    pub fn remove(&mut self, root: &Path) {
        if self.0.len() > 1 {
            self.0.retain(|folder| folder.root.as_deref() != Some(root));
        }
    }

    /// The innermost folder around the document that a request is about, or else the first.
    pub fn folder_for(&self, params: &Value) -> &Folder {
        let uri = params["textDocument"]["uri"].as_str().or(params["item"]["uri"].as_str());
        let path = uri.and_then(uris::to_path).map(|path| real_path(&path));
        let around = self.0.iter().filter_map(|folder| {
            let root = real_path(folder.root.as_ref()?);
            path.as_ref()?.starts_with(&root).then_some((root, folder))
        });
        around.max_by(|(a, _), (b, _)| a.cmp(b)).map_or(&self.0[0], |(_, folder)| folder)
    }
}

/// The local paths in a list of `WorkspaceFolder`.
pub fn roots_in(folders: &Value) -> Vec<PathBuf> {
    let folders = folders.as_array().into_iter().flatten();
    folders.filter_map(|folder| uris::to_path(folder["uri"].as_str()?)).collect()
}
