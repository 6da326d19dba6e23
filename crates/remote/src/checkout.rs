//! Recognising the user's own checkout of a server's project.

use std::path::Path;

use srcdex_api::status::ProjectInfo;

/// Gives a project the root of the repository around `current`, if the two have the same name. Paths
/// are then read and shown as with a local index. It changes nothing on the server's own machine,
/// where `current` lies in the indexed tree.
pub(crate) fn adopt(projects: &mut [ProjectInfo], current: &Path) {
    let mut trees = projects.iter().filter_map(|p| p.parent.as_ref().or(p.root.as_ref()));
    if trees.any(|tree| current.starts_with(tree)) {
        return;
    }
    for root in current.ancestors().filter(|folder| folder.join(".git").exists()) {
        let name = root.file_name().unwrap_or_default();
        if let Some(project) = projects.iter_mut().find(|project| *project.name == *name) {
            project.root = Some(root.to_owned());
            project.parent = None;
            return;
        }
    }
}
