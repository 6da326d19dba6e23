//! Cleaning up the temporary folders of processes that were killed.

use std::fs;
use std::path::Path;

/// Each run of git and of ctags has a temporary folder. Its owner's process id comes after these.
const PREFIXES: [&str; 2] = ["srcdex-git-", "srcdex-ctags-"];

/// Removes the folders whose owner has exited. Does nothing on a system without `/proc`.
pub(super) fn remove_orphaned() {
    let is_running = |process: &str| Path::new("/proc").join(process).exists();
    if !is_running("self") {
        return;
    }
    for entry in std::env::temp_dir().read_dir().into_iter().flatten().flatten() {
        if entry.file_name().to_str().and_then(owner).is_some_and(|owner| !is_running(owner)) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn owner(name: &str) -> Option<&str> {
    let (owner, _) =
        PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix))?.split_once('-')?;
    owner.parse::<u32>().is_ok().then_some(owner)
}
