//! The writer's lock. Its file has the holder's process id, padded to ten bytes, and a line feed.
//! A writer that exits cleanly leaves blanks there.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use crate::error::{At, Error, Result};

pub(crate) const LOCK: &str = "lock";
const WIDTH: usize = 10;

/// Released by the system, however the process ends.
pub(crate) struct Lock {
    file: File,
    /// Whether the last holder was killed.
    pub was_abandoned: bool,
}

impl Lock {
    pub fn take(directory: &Path) -> Result<Lock> {
        let path = directory.join(LOCK);
        let opened =
            File::options().create(true).truncate(false).read(true).write(true).open(&path);
        let file = opened.at(&path)?;
        let outcome = file.try_lock();
        let mut content = Vec::new();
        // Some systems let nobody read a file that another has locked.
        let _ = (&file).take(WIDTH as u64).read_to_end(&mut content);
        let holder = str::from_utf8(&content).ok().and_then(|text| text.trim().parse().ok());
        outcome.map_err(|error| match error {
            TryLockError::Error(cause) => Error::Io { path: path.clone(), cause },
            TryLockError::WouldBlock => Error::Locked { directory: directory.to_owned(), holder },
        })?;
        let mut lock = Lock { file, was_abandoned: holder.is_some() };
        lock.sign(&std::process::id().to_string()).at(&path)?;
        Ok(lock)
    }

    /// Overwrites in place, which works on a full disk too.
    fn sign(&mut self, holder: &str) -> io::Result<()> {
        self.file.rewind()?;
        self.file.write_all(format!("{holder:<WIDTH$}\n").as_bytes())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // If this fails, the next writer only searches for leftover files in vain.
        let _ = self.sign("");
    }
}

/// Whether the lock file in `directory` has the content that a writer gives it.
pub(crate) fn is_signed(directory: &Path) -> bool {
    let path = directory.join(LOCK);
    path.metadata().is_ok_and(|file| file.len() == WIDTH as u64 + 1)
        && fs::read_to_string(path).is_ok_and(|text| {
            text.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches(' ') == "\n"
        })
}
