//! The writer's lock. Its file has the holder's process id, padded to ten bytes, and a line feed.
//! A background writer puts [`BACKGROUND_MARK`] after its id. A writer that exits cleanly leaves
//! blanks there.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use crate::error::{At, Error, Result};

pub(crate) const LOCK: &str = "lock";
const WIDTH: usize = 10;
const BACKGROUND_MARK: char = '&';
/// A holder signs just after it has taken the lock. One that never does is another program.
const SIGNING_PAUSES: [Duration; 2] = [Duration::from_millis(2), Duration::from_millis(20)];

/// Released by the system, however the process ends.
pub(crate) struct Lock {
    file: File,
    /// Whether the last holder was killed.
    pub was_abandoned: bool,
}

impl Lock {
    /// A writer that `is_background` was not asked for by a user, so others should wait for it.
    pub fn take(directory: &Path, is_background: bool) -> Result<Lock> {
        for pause in SIGNING_PAUSES {
            match Lock::try_take(directory, is_background) {
                Err(Error::Locked { holder: None, .. }) => std::thread::sleep(pause),
                outcome => return outcome,
            }
        }
        Lock::try_take(directory, is_background)
    }

    fn try_take(directory: &Path, is_background: bool) -> Result<Lock> {
        let path = directory.join(LOCK);
        let opened =
            File::options().create(true).truncate(false).read(true).write(true).open(&path);
        let file = opened.at(&path)?;
        let outcome = file.try_lock();
        let mut content = Vec::new();
        // Some systems let nobody read a file that another has locked.
        let _ = (&file).take(WIDTH as u64).read_to_end(&mut content);
        let signature = str::from_utf8(&content).unwrap_or_default().trim();
        let holder = signature.trim_end_matches(BACKGROUND_MARK).parse().ok();
        outcome.map_err(|error| match error {
            TryLockError::Error(cause) => Error::Io { path: path.clone(), cause },
            TryLockError::WouldBlock => Error::Locked {
                directory: directory.to_owned(),
                holder,
                is_background: signature.ends_with(BACKGROUND_MARK),
            },
        })?;
        let mut lock = Lock { file, was_abandoned: holder.is_some() };
        let mut signature = std::process::id().to_string();
        signature.extend(is_background.then_some(BACKGROUND_MARK));
        lock.sign(&signature).at(&path)?;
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
