//! Distinguishing an unmounted disk from a project whose files were deleted.

use std::cell::LazyCell;
use std::path::Path;
use std::time::UNIX_EPOCH;

use srcdex_api::Failure;
use srcdex_reader::Index;
use srcdex_store::{ProjectSource, Store};

use super::indexed_projects;

/// A failure for each of `projects` that must keep its indexed content: its folder cannot be
/// read, or had files and now holds nothing at all, as a mount point without its disk does.
pub(super) fn failures(directory: &Path, projects: &[ProjectSource]) -> Vec<Failure> {
    let had_files = LazyCell::new(|| match Store::open(directory) {
        Ok(store) => {
            let index = Index::new(store.into(), 1);
            let with_files = index.projects().filter(|project| project.file_count() > 0);
            with_files.map(|project| project.source().clone()).collect()
        }
        Err(_) => indexed_projects(directory),
    });
    let failure = |ProjectSource { name, root, .. }: &ProjectSource| {
        let reason = match root.read_dir() {
            Err(cause) => srcdex_source::Error::Root { path: root.clone(), cause }.to_string(),
            Ok(mut entries) => {
                let is_empty =
                    entries.all(|entry| entry.is_ok_and(|entry| entry.file_name() == "lost+found"));
                if !is_empty || !had_files.iter().any(|old| old.name == *name && old.root == *root)
                {
                    return None;
                }
                format!(
                    "{} is empty, as if its disk were not mounted; if its files are gone for good, run `srcdex index --remove {name}`",
                    root.display()
                )
            }
        };
        Some(Failure { project: name.clone(), reason })
    };
    projects.iter().filter_map(failure).collect()
}

/// An id that survives a rename of the folder, and differs for a new folder of the same name.
pub(crate) fn folder_id(root: &Path) -> Option<u64> {
    let metadata = root.metadata().ok()?;
    let created = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
    let id = created.as_nanos() as u64;
    // Folders that are made in one tick of the clock differ in their inodes.
    Some(id ^ srcdex_os::inode(&metadata).reverse_bits())
}
