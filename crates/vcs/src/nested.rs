//! A commit's files together with those of its submodules.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::{Entry, EntryKind, ObjectId, Repository, Result};

/// How deep submodules of submodules are followed.
pub const MAX_SUBMODULE_DEPTH: usize = 4;

/// A submodule, at the commit that its parent pins.
pub struct Pinned {
    /// From the top of the outermost repository.
    pub folder: Vec<u8>,
    /// It has the commit.
    pub repository: Arc<dyn Repository>,
    /// The commit.
    pub commit: ObjectId,
}

/// The submodules of a commit at any depth, each before those inside it. One whose repository or
/// commit is missing is left out.
pub fn pinned_submodules(repository: &dyn Repository, commit: ObjectId) -> Result<Vec<Pinned>> {
    let mut found = Vec::new();
    collect(repository, commit, b"", MAX_SUBMODULE_DEPTH, &mut found).map(|()| found)
}

fn collect(
    parent: &dyn Repository,
    commit: ObjectId,
    above: &[u8],
    depth: usize,
    found: &mut Vec<Pinned>,
) -> Result<()> {
    for submodule in if depth == 0 { Vec::new() } else { parent.submodules(commit)? } {
        let Some(repository) = parent.open_submodule(&submodule) else { continue };
        let entry = parent.entry(commit, &submodule.path).ok().flatten();
        let Some(Entry { id, kind: EntryKind::Submodule, .. }) = entry else { continue };
        let folder = [above, &submodule.path].concat();
        let is_repeated = found.iter().any(|pinned| pinned.folder == folder);
        if is_repeated || repository.resolve(&id.to_string()).is_err() {
            continue;
        }
        let inside = [&folder[..], b"/"].concat();
        let repository: Arc<dyn Repository> = repository.into();
        found.push(Pinned { folder, repository: Arc::clone(&repository), commit: id });
        collect(&*repository, id, &inside, depth - 1, found)?;
    }
    Ok(())
}

/// The entries of one repository, with paths from the top of the outermost.
pub struct FileList {
    /// None for the outermost.
    pub submodule: Option<Arc<dyn Repository>>,
    /// A submodule is among them only if it has no list of its own.
    pub entries: Vec<Entry>,
}

/// Like [`Repository::files`], with a further list for each submodule below `folder`.
pub fn files_with_submodules(
    repository: &dyn Repository,
    commit: ObjectId,
    folder: &[u8],
) -> Result<Vec<FileList>> {
    let list = |repository: &dyn Repository, commit, folder: &[u8], above: &[u8]| {
        let mut entries = Vec::new();
        let outcome = repository.files(commit, folder, &mut |mut entry| {
            entry.path.splice(..0, above.iter().copied());
            entries.push(entry);
            ControlFlow::Continue(())
        });
        outcome.map(|()| entries)
    };
    let entries = list(repository, commit, folder, b"")?;
    let has_submodules = entries.iter().any(|entry| entry.kind == EntryKind::Submodule);
    let mut lists = vec![FileList { submodule: None, entries }];
    for pinned in if has_submodules { pinned_submodules(repository, commit)? } else { Vec::new() } {
        let link = lists.iter_mut().find_map(|list| {
            let position = list.entries.binary_search_by(|entry| entry.path.cmp(&pinned.folder));
            Some(list.entries.remove(position.ok()?))
        });
        if link.is_some() {
            let above = [&pinned.folder[..], b"/"].concat();
            let entries = list(&*pinned.repository, pinned.commit, b"", &above)?;
            lists.push(FileList { submodule: Some(pinned.repository), entries });
        }
    }
    Ok(lists)
}
