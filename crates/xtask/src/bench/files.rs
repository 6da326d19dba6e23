//! Trees on disk: their size, copies of them, and whether the page cache holds them.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Some systems drop pages that were read only once.
const MAX_WARMING_PASSES: usize = 5;

#[derive(Default)]
pub struct Size {
    pub files: u64,
    pub bytes: u64,
}

/// Calls `visit` with every regular file at or under `root`, by name.
pub fn each_file(root: &Path, mut visit: impl FnMut(&Path) -> io::Result<()>) -> Result<()> {
    for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            visit(entry.path())
                .with_context(|| format!("cannot use {}", entry.path().display()))?;
        }
    }
    Ok(())
}

pub fn size(root: &Path) -> Result<Size> {
    let mut size = Size::default();
    each_file(root, |path| {
        size.files += 1;
        size.bytes += path.metadata()?.len();
        Ok(())
    })?;
    Ok(size)
}

/// The bytes that this process and its finished children have read from disks, or 0 if unknown.
pub fn bytes_from_disk() -> u64 {
    let counts = fs::read_to_string("/proc/self/io").unwrap_or_default();
    let count = counts.lines().find_map(|line| line.strip_prefix("read_bytes: "));
    count.and_then(|count| count.parse().ok()).unwrap_or(0)
}

/// Reads every file at or under `root`, until next to nothing comes from the disk.
pub fn warm(root: &Path) -> Result<()> {
    for _ in 0..MAX_WARMING_PASSES {
        let before = bytes_from_disk();
        let mut bytes = 0;
        each_file(root, |path| {
            io::copy(&mut File::open(path)?, &mut io::sink()).map(|read| bytes += read)
        })?;
        if bytes_from_disk() - before <= bytes / 100 {
            break;
        }
    }
    Ok(())
}

/// Takes the content of every file at or under `root` out of the page cache.
#[cfg(target_os = "linux")]
pub fn evict(root: &Path) -> Result<()> {
    use rustix::fs::{Advice, fadvise};
    each_file(root, |path| Ok(fadvise(File::open(path)?, 0, None, Advice::DontNeed)?))
}

#[cfg(not(target_os = "linux"))]
pub fn evict(_: &Path) -> Result<()> {
    anyhow::bail!("only Linux can take single files out of the page cache")
}

/// Copies the files of `tree` to `copy`, each with `suffix` appended, and returns their paths.
pub fn copy_tree(tree: &Path, copy: &Path, suffix: &str) -> Result<Vec<PathBuf>> {
    let mut copies = Vec::new();
    each_file(tree, |path| {
        let target = copy.join(path.strip_prefix(tree).unwrap_or(path));
        fs::create_dir_all(target.parent().unwrap_or(copy))?;
        let mut out = File::create(&target)?;
        io::copy(&mut File::open(path)?, &mut out)?;
        copies.push(target);
        out.write_all(suffix.as_bytes())
    })?;
    // Flush now, so that writeback does not slow what is timed next.
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(File::open(copy)?)?;
    Ok(copies)
}

/// Removes a file or folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot remove {}", path.display())),
    }
}
