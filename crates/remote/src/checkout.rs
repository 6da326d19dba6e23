//! Recognising the user's own copy of a server's project.

use std::path::Path;

use bstr::ByteSlice;
use srcdex_api::files::FolderRequest;
use srcdex_api::status::ProjectInfo;
use srcdex_api::{ProjectPath, Result, Service};

/// If a folder around `current` is a copy of the project of its name, it becomes that project's
/// root. Paths are then read and shown as with a local index.
pub(crate) fn adopt(
    service: &dyn Service,
    projects: &mut [ProjectInfo],
    current: &Path,
) -> Result<()> {
    // On the server's own machine, its administrator may be inside the indexed tree.
    if projects.iter().filter_map(ProjectInfo::source_folder).any(|tree| current.starts_with(tree))
    {
        return Ok(());
    }
    let mut candidates = Vec::new();
    for root in current.ancestors() {
        let is_named = |project: &&ProjectInfo| root.file_name() == Some(project.name.as_ref());
        if let Some(project) = projects.iter().find(is_named) {
            let likeness = percent_present(service, &project.name, root)?;
            candidates.extend((likeness > 50).then(|| (likeness, root, project.clone())));
        }
    }
    // A project often has a folder of its own name, as in `tool/crates/tool`. So the top of a
    // repository wins, then the best likeness, then the outermost.
    let best = candidates
        .into_iter()
        .max_by_key(|(likeness, root, _)| (root.join(".git").exists(), *likeness));
    let Some((_, copy_root, copied)) = best else { return Ok(()) };
    for project in projects {
        let root = copy_root.with_file_name(&project.name);
        let is_sibling = copied.is_discovered && project.is_discovered && root.is_dir();
        if project.name == copied.name || is_sibling {
            project.root = Some(root);
        }
    }
    Ok(())
}

/// How many of the project's top-level entries `root` has. Its name alone proves little, since a
/// project may be called `src`.
fn percent_present(service: &dyn Service, project: &str, root: &Path) -> Result<usize> {
    let folder = ProjectPath::new(project, b"").at(None);
    let entries = service.folder(&FolderRequest { folder, ..FolderRequest::default() })?.entries;
    let present = entries.iter().filter(|entry| root.join(entry.name.to_path_lossy()).exists());
    Ok(100 * present.count() / entries.len().max(1))
}
