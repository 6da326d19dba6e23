//! Telling from a few files whether refs have moved.
//!
//! Small files count by their content, since two writes within one tick of the clock leave the
//! same times.

use std::hash::Hash;
use std::path::Path;

use bstr::ByteSlice;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Git;
use super::layout::{read_head, read_small};
use crate::HeadStamp;

/// How many symbolic refs in a row git follows.
const SYMBOLIC_DEPTH: usize = 5;

pub(super) fn head(git: &Git) -> HeadStamp {
    let mut hasher = Xxh3::new();
    let storage = &git.location.storage;
    let mut content = read_head(&git.own);
    for _ in 0..=SYMBOLIC_DEPTH {
        content.hash(&mut hasher);
        let Some(name) = content.as_ref().and_then(|own| own.strip_prefix(b"ref:")) else { break };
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
    (head, boundary).hash(&mut hasher);
    for kind in ["heads", "remotes", "tags"] {
        add_loose_refs(&git.location.storage.join("refs").join(kind), &mut hasher);
    }
    add_packed_refs(git, &mut hasher);
    hasher.digest()
}

fn add_loose_refs(folder: &Path, hasher: &mut Xxh3) {
    let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
    entries.sort_by_cached_key(|entry| entry.file_name());
    for entry in entries {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            add_loose_refs(&path, hasher);
        } else {
            (path.as_os_str().as_encoded_bytes(), read_small(&path)).hash(hasher);
        }
    }
}

fn add_packed_refs(git: &Git, hasher: &mut Xxh3) {
    if let Ok(packed) = git.location.storage.join("packed-refs").metadata() {
        (packed.len(), packed.modified().ok()).hash(hasher);
        // Git replaces this file by renaming another over it.
        #[cfg(unix)]
        std::os::unix::fs::MetadataExt::ino(&packed).hash(hasher);
    }
    if git.format.has_reftable {
        for folder in [&git.own, &git.location.storage] {
            read_small(&folder.join("reftable/tables.list")).hash(hasher);
        }
    }
}
