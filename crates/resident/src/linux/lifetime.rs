//! How a watcher leaves its caller, and when it has no reason to stay.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use srcdex_indexer::{indexed_projects, on_demand};

const MIN_OPEN_FILES: u64 = 1024;

/// Tells one version of a file from another.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct FileId {
    device: u64,
    inode: u64,
    modified: (i64, i64),
}

impl FileId {
    fn of(path: &Path) -> io::Result<FileId> {
        let metadata = path.metadata()?;
        let modified = (metadata.mtime(), metadata.mtime_nsec());
        Ok(FileId { device: metadata.dev(), inode: metadata.ino(), modified })
    }

    /// The file that this process runs, even if it has been replaced since.
    pub fn of_program() -> io::Result<FileId> {
        FileId::of(Path::new("/proc/self/exe"))
    }
}

/// Leaves the caller's terminal, and closes the descriptors that came from it. It must run before
/// the process opens a file or starts a thread.
pub(super) fn detach() -> io::Result<()> {
    // This fails only for a process that a shell has started by hand.
    let _ = rustix::process::setsid();
    let entries = Path::new("/proc/self/fd").read_dir()?.flatten();
    let open: Vec<i32> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > libc::STDERR_FILENO) {
        #[allow(unsafe_code)]
        // SAFETY: no object owns an inherited descriptor. That of the listing is closed already, and
        // no other thread can have reused it.
        unsafe {
            libc::close(descriptor);
        }
    }
    Ok(())
}

/// Lifts the caller's limits on resources, which would otherwise fail later commands. It fails if
/// one that matters cannot be lifted.
pub(super) fn lift_limits() -> io::Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    for resource in [Resource::Nofile, Resource::Fsize, Resource::Cpu, Resource::As, Resource::Data]
    {
        let maximum = getrlimit(resource).maximum;
        if maximum.is_some_and(|limit| resource != Resource::Nofile || limit < MIN_OPEN_FILES) {
            return Err(io::Error::other("its resources are limited"));
        }
        setrlimit(resource, Rlimit { current: maximum, maximum })?;
    }
    Ok(())
}

/// Closes standard output, which tells the caller that the watcher listens.
pub(super) fn announce() -> io::Result<()> {
    Ok(rustix::stdio::dup2_stdout(File::options().write(true).open("/dev/null")?)?)
}

/// What a watcher needs in order to be of use.
pub(super) struct Purpose {
    directory: PathBuf,
    /// Kept open, so that no other folder gets its inode, and with that this watcher's socket.
    folder: File,
    program_path: PathBuf,
    pub program: FileId,
}

impl Purpose {
    pub fn new(directory: &Path) -> io::Result<Purpose> {
        Ok(Purpose {
            directory: directory.to_owned(),
            folder: File::open(directory)?,
            program_path: std::env::current_exe()?,
            program: FileId::of_program()?,
        })
    }

    /// Whether the index is still at its path, and may be written.
    pub fn has_index(&self) -> bool {
        let inode = |metadata: std::fs::Metadata| (metadata.dev(), metadata.ino());
        self.directory.metadata().map(inode).ok() == self.folder.metadata().map(inode).ok()
            && srcdex_store::holds_index(&self.directory)
            && on_demand::may_write(&self.directory)
    }

    pub fn has_program(&self) -> bool {
        FileId::of(&self.program_path).is_ok_and(|id| id == self.program)
    }

    /// Whether some tree of the index exists. `last_found` saves reading the list of them each time.
    pub fn has_tree(&self, last_found: &mut Option<PathBuf>) -> bool {
        if !last_found.as_ref().is_some_and(|tree| tree.exists()) {
            let projects = indexed_projects(&self.directory);
            let local = projects.iter().filter(|project| project.remote.is_none());
            let mut trees = local.map(|project| project.source_folder());
            *last_found = trees.find(|tree| tree.exists()).map(Path::to_owned);
        }
        last_found.is_some()
    }
}
