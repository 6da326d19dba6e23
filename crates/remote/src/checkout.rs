//! Recognising the user's own copy of a server's project.

use std::path::Path;

use bstr::ByteSlice;
use srcdex_api::files::FolderRequest;
use srcdex_api::status::ProjectInfo;
use srcdex_api::{ProjectPath, Service};

/// If a folder around `current` is a copy of the project of its name, it becomes that project's
/// root. Paths are then read and shown as with a local index.
pub(crate) fn adopt(service: &dyn Service, projects: &mut [ProjectInfo], current: &Path) {
    // On the server's own machine, its administrator may stand in the indexed tree.
    if projects.iter().filter_map(ProjectInfo::tree).any(|tree| current.starts_with(tree)) {
        return;
    }
    let copy = current.ancestors().find_map(|root| {
        let name = root.file_name()?;
        let project = projects.iter().find(|project| *project.name == *name)?;
        is_copy(service, &project.name, root).then(|| (root, project.clone()))
    });
    let Some((copy_root, copied)) = copy else { return };
    for project in projects {
        let root = copy_root.with_file_name(&project.name);
        let is_sibling = copied.is_discovered && project.is_discovered && root.is_dir();
        if project.name == copied.name || is_sibling {
            project.root = Some(root);
        }
    }
}

/// A name alone proves little, since a project may be called `src`. So `root` must also have most
/// of what the top of the project has.
fn is_copy(service: &dyn Service, project: &str, root: &Path) -> bool {
    let folder = ProjectPath::new(project, b"").at(None);
    let top = service.folder(&FolderRequest { folder, ..FolderRequest::default() });
    let entries = top.map(|top| top.entries).unwrap_or_default();
    let present = entries.iter().filter(|entry| root.join(entry.name.to_path_lossy()).exists());
    2 * present.count() > entries.len()
}
