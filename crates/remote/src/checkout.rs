//! Recognising the user's own copy of a server's project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use srcdex_api::files::FolderRequest;
use srcdex_api::layout::{Layout, NameSet, SourceTree};
use srcdex_api::status::ProjectInfo;
use srcdex_api::{ProjectPath, Result, Service};

const MAX_NAMESAKES: usize = 8;

/// If a folder around `current` is a copy of the project of its name, it becomes that project's
/// root. Paths are then read and shown as with a local index.
pub(crate) fn adopt(service: &dyn Service, layout: &mut Layout, current: &Path) -> Result<()> {
    // On the server's own machine, its administrator may be inside the indexed tree.
    if layout
        .trees
        .iter()
        .filter_map(|tree| tree.folder.as_ref())
        .any(|tree| current.starts_with(tree))
    {
        return Ok(());
    }
    let mut candidates = Vec::new();
    for root in current.ancestors() {
        let Some(folder_name) = root.file_name().and_then(|name| name.to_str()) else { continue };
        // A clone of a forge's `owner/repo` is called `repo`.
        let is_named = |name: &&str| name.rsplit('/').next() == Some(folder_name);
        for tree in layout.trees.iter() {
            for name in tree.projects.iter().filter(is_named).take(MAX_NAMESAKES) {
                let likeness = percent_present(service, name, root)?;
                candidates.extend((likeness > 50).then_some((likeness, root, (tree, name))));
            }
        }
    }
    // A project often has a folder of its own name, as in `tool/crates/tool`. So the top of a
    // repository wins, then the best likeness, then the outermost.
    let best = candidates
        .into_iter()
        .max_by_key(|(likeness, root, _)| (root.join(".git").exists(), *likeness));
    let Some((_, root, (tree, name))) = best else { return Ok(()) };
    let mut copy = SourceTree {
        folder: Some(root.to_owned()),
        projects: NameSet::from_iter([name]),
        ..SourceTree::default()
    };
    if tree.is_folder_of_projects {
        let siblings = tree.projects.iter().filter(|name| root.with_file_name(name).is_dir());
        copy.projects = siblings.collect();
        copy.folder = root.parent().map(Path::to_owned);
        copy.is_folder_of_projects = true;
    }
    let trees = Arc::make_mut(&mut layout.trees);
    for tree in trees.iter_mut() {
        tree.projects =
            tree.projects.iter().filter(|name| copy.projects.get(name).is_none()).collect();
    }
    trees.push(copy);
    Ok(())
}

/// Where `layout` has a project, if that is the user's copy or the usual place.
pub(crate) fn root_in(layout: &Layout, ProjectInfo { name, .. }: &ProjectInfo) -> Option<PathBuf> {
    // The copy comes last.
    let tree = layout
        .trees
        .last()
        .filter(|tree| tree.projects.get(name).is_some() && tree.renamed.is_empty())?;
    let folder = tree.folder.as_ref()?;
    Some(if tree.is_folder_of_projects { folder.join(name) } else { folder.clone() })
}

/// How many of the project's top-level entries `root` has. Its name alone proves little, since a
/// project may be called `src`.
fn percent_present(service: &dyn Service, project: &str, root: &Path) -> Result<usize> {
    let folder = ProjectPath::new(project, b"").at(None);
    let entries = service.folder(&FolderRequest { folder, ..FolderRequest::default() })?.entries;
    let present = entries.iter().filter(|entry| root.join(entry.name.to_path_lossy()).exists());
    Ok(100 * present.count() / entries.len().max(1))
}
