//! Watching on Linux. The kernel queues an event before the call that caused it returns, so whoever
//! empties the queue has seen every change that was made until then.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::notifier::{Backend, Change, Changes};

/// A write through a memory map shows only when the file is closed.
const WRITES: WatchFlags =
    WatchFlags::MODIFY.union(WatchFlags::CLOSE_WRITE).union(WatchFlags::ATTRIB);
const FOLDER_EVENTS: WatchFlags = WRITES
    .union(WatchFlags::CREATE)
    .union(WatchFlags::DELETE)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::DELETE_SELF)
    .union(WatchFlags::MOVE_SELF)
    .union(WatchFlags::ONLYDIR);
/// Beyond this many at once, a rescan is cheaper. It also ends a read that writers keep up with.
const MAX_CHANGES: usize = 1 << 16;

/// The `statfs` types of the file systems that only this machine's kernel writes to.
const LOCAL_FILE_SYSTEMS: [u32; 19] = [
    0x0000_4d44, // FAT
    0x0000_9660, // ISO 9660
    0x0000_3434, // NILFS
    0x0000_ef53, // ext2, ext3 and ext4
    0x0000_f15f, // eCryptfs
    0x0102_1994, // tmpfs
    0x2011_bab0, // exFAT
    0x2fc1_2fc1, // ZFS
    0x3153_464a, // JFS
    0x5265_4973, // ReiserFS
    0x5846_5342, // XFS
    0x7366_746e, // NTFS
    0x7371_7368, // SquashFS
    0x794c_7630, // overlayfs
    0x8584_58f6, // ramfs
    0x9123_683e, // Btrfs
    0xca45_1a4e, // bcachefs
    0xe0f5_e1e2, // EROFS
    0xf2f5_2010, // F2FS
];

pub(super) struct Inotify {
    queue: OwnedFd,
    /// By watch descriptor. One inode may be watched under several paths.
    paths: HashMap<i32, Vec<PathBuf>>,
    descriptors: HashMap<PathBuf, i32>,
    /// The watched folders that another machine or program may change without an event.
    on_other_file_systems: BTreeSet<PathBuf>,
    mounts: Option<Mounts>,
}

impl Inotify {
    pub fn new() -> io::Result<Inotify> {
        Ok(Inotify {
            queue: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?,
            paths: HashMap::new(),
            descriptors: HashMap::new(),
            on_other_file_systems: BTreeSet::new(),
            mounts: Mounts::open().ok(),
        })
    }

    /// Returns whether `path` was not yet watched as the inode that it is now.
    fn add(&mut self, path: &Path, flags: WatchFlags) -> io::Result<bool> {
        let descriptor = inotify::add_watch(&self.queue, path, flags)?;
        if self.descriptors.get(path) == Some(&descriptor) {
            return Ok(false);
        }
        self.unwatch(path);
        self.descriptors.insert(path.to_owned(), descriptor);
        self.paths.entry(descriptor).or_default().push(path.to_owned());
        Ok(true)
    }
}

impl Backend for Inotify {
    fn watch_folder(&mut self, folder: &Path, is_root: bool) -> io::Result<()> {
        let links = if is_root { WatchFlags::empty() } else { WatchFlags::DONT_FOLLOW };
        self.add(folder, FOLDER_EVENTS | links)?;
        if !LOCAL_FILE_SYSTEMS.contains(&(rustix::fs::statfs(folder)?.f_type as u32)) {
            self.on_other_file_systems.insert(folder.to_owned());
        }
        Ok(())
    }

    fn watch_file(&mut self, file: &Path) -> io::Result<bool> {
        // If a folder has taken its place, that keeps its own events.
        self.add(file, WRITES | WatchFlags::DONT_FOLLOW | WatchFlags::MASK_ADD)
    }

    fn unwatch(&mut self, path: &Path) {
        self.on_other_file_systems.remove(path);
        let Some(descriptor) = self.descriptors.remove(path) else { return };
        let paths = self.paths.entry(descriptor).or_default();
        paths.retain(|other| other != path);
        if paths.is_empty() {
            self.paths.remove(&descriptor);
            // The watch of a deleted folder is gone already.
            let _ = inotify::remove_watch(&self.queue, descriptor);
        }
    }

    fn take(&mut self) -> Changes {
        let mut changes = Changes::default();
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut events = inotify::Reader::new(&self.queue, &mut buffer);
        for count in 0.. {
            let event = match events.next() {
                Err(Errno::AGAIN) => break,
                Ok(event) if count < MAX_CHANGES => event,
                _ => return Changes { overflowed: true, ..changes },
            };
            changes.overflowed |= event.events().contains(ReadFlags::QUEUE_OVERFLOW);
            let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
            let is_folder = name.map(|_| event.events().contains(ReadFlags::ISDIR));
            for path in self.paths.get(&event.wd()).into_iter().flatten() {
                let location = name.map_or_else(|| path.clone(), |name| path.join(name));
                changes.list.push(Change { location, is_folder });
            }
            if event.events().contains(ReadFlags::IGNORED) {
                for path in self.paths.remove(&event.wd()).unwrap_or_default() {
                    self.on_other_file_systems.remove(&path);
                    self.descriptors.remove(&path);
                }
            }
        }
        let mount_points = self.mounts.iter_mut().flat_map(Mounts::changed_points);
        changes.list.extend(mount_points.map(|location| Change { location, is_folder: None }));
        changes
    }

    fn blind_spot(&self) -> Option<String> {
        let folder = self.on_other_file_systems.first()?.display();
        Some(format!("{folder} is on a file system that may not report every change"))
    }
}

/// The table of mounts. Mounting over a folder changes its content, and causes no event.
struct Mounts {
    table: File,
    lines: BTreeSet<Vec<u8>>,
}

impl Mounts {
    fn open() -> io::Result<Mounts> {
        let mut table = File::open("/proc/self/mountinfo")?;
        Ok(Mounts { lines: read_lines(&mut table)?, table })
    }

    /// Where something was mounted or unmounted since the last call.
    fn changed_points(&mut self) -> Vec<PathBuf> {
        let mut polled = [PollFd::new(&self.table, PollFlags::PRI)];
        if rustix::event::poll(&mut polled, Some(&Timespec::default())) == Ok(0) {
            return Vec::new();
        }
        let Ok(lines) = read_lines(&mut self.table) else { return Vec::new() };
        let before = std::mem::replace(&mut self.lines, lines);
        let changed = before.symmetric_difference(&self.lines);
        changed.filter_map(|line| line.split_str(" ").nth(4)).map(unescape).collect()
    }
}

fn read_lines(table: &mut File) -> io::Result<BTreeSet<Vec<u8>>> {
    let mut text = Vec::new();
    table.rewind()?;
    table.read_to_end(&mut text)?;
    Ok(text.lines().map(<[u8]>::to_vec).collect())
}

fn unescape(field: &[u8]) -> PathBuf {
    let escapes = [(r"\040", " "), (r"\011", "\t"), (r"\012", "\n"), (r"\134", r"\")];
    let path = escapes.iter().fold(field.to_vec(), |path, (code, byte)| path.replace(code, byte));
    OsStr::from_bytes(&path).into()
}
