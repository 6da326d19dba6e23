//! Windows. `unix.rs` says what each function is for.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

/// The standard library gives no file index yet.
pub fn inode(_: &Metadata) -> u64 {
    0
}

/// A folder cannot be opened as a file, and NTFS journals its changes.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// It inherits its parent's access list, which in a user's profile is private.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)
}

/// The inherited access list stays.
pub fn restrict_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A symbolic link needs privileges, and a junction or a hard link does not. What those cannot
/// reach, on a share or another volume, is copied.
pub fn link(target: &Path, name: &Path) -> io::Result<()> {
    if target.is_file() {
        return fs::hard_link(target, name).or_else(|_| fs::copy(target, name).map(drop));
    }
    if junction::create(target, name).is_ok() && name.is_dir() {
        return Ok(());
    }
    let _ = fs::remove_dir(name);
    fs::create_dir(name)?;
    target.read_dir()?.try_for_each(|entry| {
        let file_name = entry?.file_name();
        link(&target.join(&file_name), &name.join(&file_name))
    })
}

/// It is never certain here.
pub fn has_exited(_: u32) -> bool {
    false
}

/// There is no such limit.
pub fn raise_file_limit(wanted: u64) -> u64 {
    wanted
}
