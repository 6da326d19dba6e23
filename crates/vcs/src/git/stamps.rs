//! Detects from a few files whether refs have moved.
//!
//! Small files count by their content, since two writes within one tick of the clock leave the
//! same times. Stamps are stored in the index, so they hash explicit bytes: what `Hash` feeds a
//! hasher may differ between compilers and platforms.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use bstr::ByteSlice;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Git;
use super::layout::{read_head, read_small};
use crate::HeadStamp;

/// How many symbolic refs in a row git follows.
const MAX_SYMREF_DEPTH: usize = 5;

pub(super) fn head(git: &Git) -> HeadStamp {
    let mut hasher = Xxh3::new();
    let storage = &git.location.storage;
    let mut content = read_head(&git.git_folder);
    for _ in 0..=MAX_SYMREF_DEPTH {
        add_content(content.as_deref(), &mut hasher);
        let Some(name) = content.as_ref().and_then(|text| text.strip_prefix(b"ref:")) else {
            break;
        };
        content = read_small(&storage.join(name.trim_ascii().to_path_lossy()));
    }
    if content.is_none() {
        add_packed_refs(git, &mut hasher);
    }
    let boundary = read_small(&storage.join("shallow")).map_or(0, |ids| xxh3_64(&ids) | 1);
    HeadStamp { head: hasher.digest(), boundary }
}

pub(super) fn refs(git: &Git) -> u64 {
    let mut hasher = Xxh3::new();
    let HeadStamp { head, boundary } = head(git);
    add_number(head, &mut hasher);
    add_number(boundary, &mut hasher);
    for kind in ["heads", "remotes", "tags"] {
        add_loose_refs(&git.location.storage.join("refs").join(kind), &mut hasher);
    }
    add_packed_refs(git, &mut hasher);
    // A fetch there may bring a commit that a revision pins.
    for storage in super::submodules::storages(git) {
        let storage = git.git_folder.join(storage);
        add_loose_refs(&storage.join("refs"), &mut hasher);
        add_content(read_head(&storage).as_deref(), &mut hasher);
    }
    hasher.digest()
}

pub(super) fn folders(git: &Git, all_refs: bool) -> Option<Vec<PathBuf>> {
    let storage = &git.location.storage;
    let mut folders = vec![git.git_folder.clone(), storage.clone(), storage.join("info")];
    folders.extend([&git.git_folder, storage].map(|folder| folder.join("reftable")));
    if let Some(name) = read_head(&git.git_folder)?.strip_prefix(b"ref:") {
        let branch = storage.join(name.trim_ascii().to_path_lossy());
        if branch.is_symlink() || read_small(&branch).is_some_and(|text| text.starts_with(b"ref:"))
        {
            return None;
        }
        let above = branch.ancestors().skip(1).take_while(|folder| folder != storage);
        folders.extend(above.map(Path::to_owned));
    }
    if all_refs && git.git_folder.join("modules").exists()
        || storage.join("packed-refs").is_symlink()
    {
        return None;
    }
    let mut unvisited = Vec::from_iter(all_refs.then(|| storage.join("refs")));
    while let Some(folder) = unvisited.pop() {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        unvisited.extend(inner.map(|entry| entry.path()));
        folders.push(folder);
    }
    folders.sort();
    folders.dedup();
    folders.retain(|folder| folder.is_dir());
    Some(folders)
}

fn add_loose_refs(folder: &Path, hasher: &mut Xxh3) {
    let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
    entries.sort_by_cached_key(|entry| entry.file_name());
    for entry in entries {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            add_loose_refs(&path, hasher);
        } else {
            add_bytes(path.as_os_str().as_encoded_bytes(), hasher);
            add_content(read_small(&path).as_deref(), hasher);
        }
    }
}

fn add_packed_refs(git: &Git, hasher: &mut Xxh3) {
    if let Ok(packed) = git.location.storage.join("packed-refs").metadata() {
        let modified = packed.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        add_number(packed.len(), hasher);
        add_number(modified.unwrap_or_default().as_nanos() as u64, hasher);
        // Git replaces this file by renaming another over it.
        add_number(srcdex_os::inode(&packed), hasher);
    }
    if git.format.has_reftable {
        for folder in [&git.git_folder, &git.location.storage] {
            add_content(read_small(&folder.join("reftable/tables.list")).as_deref(), hasher);
        }
    }
}

/// `content` is `None` for a missing file.
fn add_content(content: Option<&[u8]>, hasher: &mut Xxh3) {
    add_number(content.is_some().into(), hasher);
    content.inspect(|bytes| add_bytes(bytes, hasher));
}

fn add_bytes(bytes: &[u8], hasher: &mut Xxh3) {
    add_number(bytes.len() as u64, hasher);
    hasher.update(bytes);
}

fn add_number(number: u64, hasher: &mut Xxh3) {
    hasher.update(&number.to_le_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_content_is_hashed_as_stored_stamps_have_it() {
        let mut hasher = Xxh3::new();
        add_content(Some(b"ref"), &mut hasher);
        add_content(None, &mut hasher);
        let bytes = b"\x01\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0ref\0\0\0\0\0\0\0\0";
        assert_eq!(hasher.digest(), xxh3_64(bytes));
    }
}
