//! Linux, macOS and the BSDs.

use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::io::Errno;
use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit, test_kill_process};

const OWNER_ONLY: u32 = 0o700;
/// macOS refuses more, even where the hard limit is infinite.
const MACOS_MAX_OPEN_FILES: u64 = 10_240;

/// Tells a file from another that has replaced it. It is 0 where the system has none.
pub fn inode(metadata: &Metadata) -> u64 {
    metadata.ino()
}

/// Makes the creations and renames in `folder` durable.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Creates a folder that only its owner can enter, unless it exists.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().mode(OWNER_ONLY).recursive(true).create(folder)
}

/// Lets only its owner enter an existing folder.
pub fn restrict_folder(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(OWNER_ONLY))
}

/// Makes the file or folder `target` readable as `name`.
pub fn link(target: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, name)
}

/// Whether it is certain that no process has this id.
pub fn has_exited(process: u32) -> bool {
    let id = i32::try_from(process).ok().and_then(Pid::from_raw);
    id.is_some_and(|id| test_kill_process(id) == Err(Errno::SRCH))
}

/// Raises the limit on open files towards `wanted`, and returns the new limit.
pub fn raise_file_limit(wanted: u64) -> u64 {
    let wanted = if cfg!(target_os = "macos") { wanted.min(MACOS_MAX_OPEN_FILES) } else { wanted };
    let limit = getrlimit(Resource::Nofile);
    let Some(current) = limit.current else { return wanted };
    let raised = wanted.min(limit.maximum.unwrap_or(wanted)).max(current);
    let outcome = setrlimit(Resource::Nofile, Rlimit { current: Some(raised), ..limit });
    outcome.map_or(current, |()| raised)
}
