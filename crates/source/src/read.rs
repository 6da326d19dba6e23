//! Reading files that others may be changing.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

#[cfg(target_os = "linux")]
use rustix::fs::{Advice, fadvise};
use srcdex_os::Canonical;
use srcdex_store::Stamp;

const MAX_ATTEMPTS: usize = 3;
#[cfg(target_os = "linux")]
const READAHEAD_BYTES: u64 = 2 << 20;
const SECOND: i64 = 1_000_000_000;

/// The outcome of [`read_file`].
#[derive(Clone, Copy, Debug)]
pub struct ReadOutcome {
    /// The file's size, times and inode after the read.
    pub stamp: Stamp,
    /// Whether it is larger than the limit, so that only its start was read.
    pub partial: bool,
    /// Whether it changed during every attempt.
    pub unstable: bool,
}

/// Reads the file that was listed with `stamp` into `bytes`: whole, or only `head` bytes of it if
/// it is larger than `limit`. It may have been `opened` already.
pub fn read_file(
    path: &Path,
    mut opened: Option<File>,
    mut stamp: Stamp,
    limit: u64,
    head: u64,
    bytes: &mut Vec<u8>,
) -> io::Result<ReadOutcome> {
    let mut attempt = 1;
    loop {
        let file = opened.take().map_or_else(|| open(path), Ok)?;
        let started = nanoseconds(SystemTime::now());
        let partial = stamp.size > limit;
        bytes.clear();
        // One byte more than expected, so that the end shows in the same read.
        bytes.try_reserve(if partial { head } else { stamp.size + 1 } as usize)?;
        (&file).take(if partial { head } else { limit + 1 }).read_to_end(bytes)?;
        let before = std::mem::replace(&mut stamp, stamp_of(&file.metadata()?));
        let unstable = stamp != before;
        if !unstable || attempt == MAX_ATTEMPTS {
            if unstable || is_racy(stamp, started) {
                // No file has this time, so the next update reads it again.
                stamp.changed = 0;
            }
            let partial = partial || bytes.len() as u64 > limit;
            return Ok(ReadOutcome { stamp, partial, unstable });
        }
        attempt += 1;
    }
}

/// Opens a file that will be read soon, and starts the kernel's readahead.
pub fn open_and_prefetch(path: &Path) -> Option<File> {
    let file = open(path).ok()?;
    #[cfg(target_os = "linux")]
    let _ = fadvise(&file, 0, std::num::NonZero::new(READAHEAD_BYTES), Advice::WillNeed);
    Some(file)
}

/// Opens the file at `path` below `root`, if no link leads to it and it still has this `stamp`.
pub fn open_unchanged(root: &Path, path: &[u8], stamp: Stamp) -> io::Result<Option<File>> {
    let path = crate::path_of(&root.canonical()?, path);
    if path.canonical()? != path {
        return Ok(None);
    }
    // A link that appears after that check leads to another inode, or else to this very file.
    let file = open(&path)?;
    let metadata = file.metadata()?;
    // A `chmod` or a new hard link moves only the time of the last change.
    let now = Stamp { changed: stamp.changed, ..stamp_of(&metadata) };
    Ok((metadata.is_file() && now == stamp).then_some(file))
}

/// Up to `length` bytes from `offset` of a file.
pub fn read_sample(path: &Path, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut file = open(path)?;
    let mut sample = Vec::with_capacity(length);
    file.seek(SeekFrom::Start(offset))?;
    file.take(length as u64).read_to_end(&mut sample).map(|_| sample)
}

/// Whether a write just after `read_at` could leave `stamp` unchanged, because timestamps are
/// coarse. Git calls such a file racily clean.
fn is_racy(stamp: Stamp, read_at: i64) -> bool {
    let tick = if stamp.changed % SECOND == 0 { 2 * SECOND } else { SECOND / 100 };
    read_at.abs_diff(stamp.changed) <= tick as u64
}

fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    // The file may have become a pipe or a link since it was listed.
    #[cfg(unix)]
    options.custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW);
    options.read(true).open(path)
}

fn nanoseconds(time: SystemTime) -> i64 {
    let clamp = |span: std::time::Duration| i64::try_from(span.as_nanos()).unwrap_or(i64::MAX);
    time.duration_since(UNIX_EPOCH).map_or_else(|before| -clamp(before.duration()), clamp)
}

pub(crate) fn stamp_of(metadata: &Metadata) -> Stamp {
    let modified = metadata.modified().map_or(0, nanoseconds);
    #[cfg(unix)]
    let changed = metadata.ctime().saturating_mul(SECOND).saturating_add(metadata.ctime_nsec());
    #[cfg(unix)]
    return Stamp { size: metadata.len(), modified, changed, inode: metadata.ino() };
    #[cfg(not(unix))]
    return Stamp { size: metadata.len(), modified, changed: modified, inode: 0 };
}
