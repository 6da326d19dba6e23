//! Cleaning up the temporary folders of processes that were killed.

use std::fs;

/// Each run of git and of ctags has a temporary folder. Its owner's process id comes after these.
const PREFIXES: [&str; 2] = ["srcdex-git-", "srcdex-ctags-"];

/// Removes the folders whose owner has exited.
pub(super) fn remove_orphaned() {
    for entry in std::env::temp_dir().read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_str().and_then(owner).is_some_and(srcdex_os::has_exited) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn owner(name: &str) -> Option<u32> {
    let (owner, _) =
        PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix))?.split_once('-')?;
    owner.parse().ok()
}
