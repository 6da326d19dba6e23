//! Watching outside Linux, where a watch covers a whole tree and its events come with a delay.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, sync_channel};

use notify::event::{CreateKind, ModifyKind, RemoveKind};
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, RecursiveMode, Watcher};

use super::notifier::{Backend, Change, Changes};

/// Changes that wait while an update runs. Beyond this many, a rescan is cheaper.
const QUEUE_CAPACITY: usize = 1 << 16;

pub(super) struct Portable {
    watcher: notify::RecommendedWatcher,
    changes: Receiver<Change>,
    overflowed: Arc<AtomicBool>,
}

impl Portable {
    pub fn new() -> io::Result<Portable> {
        let (sender, changes) = sync_channel(QUEUE_CAPACITY);
        let overflowed = Arc::<AtomicBool>::default();
        let lost = Arc::clone(&overflowed);
        let handle = move |event: notify::Result<Event>| {
            let complete = event.ok().filter(|event| !event.need_rescan());
            let sent = complete
                .map(|event| changes_of(event).all(|change| sender.try_send(change).is_ok()));
            lost.fetch_or(sent != Some(true), Relaxed);
        };
        // Leaves out read events, of which an update causes many.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = notify::RecommendedWatcher::new(handle, config).map_err(io_error)?;
        Ok(Portable { watcher, changes, overflowed })
    }
}

impl Backend for Portable {
    fn watch_folder(&mut self, folder: &Path, is_root: bool) -> io::Result<()> {
        match is_root {
            true => self.watcher.watch(folder, RecursiveMode::Recursive).map_err(io_error),
            false => Ok(()),
        }
    }

    fn watch_file(&mut self, _: &Path) -> io::Result<bool> {
        Ok(false)
    }

    fn unwatch(&mut self, folder: &Path) {
        // Only a root has a watch to end.
        let _ = self.watcher.unwatch(folder);
    }

    fn take(&mut self) -> Changes {
        let list = self.changes.try_iter().take(QUEUE_CAPACITY).collect();
        Changes { list, overflowed: self.overflowed.swap(false, Relaxed) }
    }

    fn blind_spot(&self) -> Option<String> {
        Some("this system reports changes with a delay".to_owned())
    }
}

fn io_error(error: notify::Error) -> io::Error {
    match error.kind {
        ErrorKind::Io(cause) => cause,
        ErrorKind::PathNotFound => io::ErrorKind::NotFound.into(),
        ErrorKind::MaxFilesWatch => io::ErrorKind::StorageFull.into(),
        _ => io::Error::other(error),
    }
}

fn changes_of(Event { kind, mut paths, .. }: Event) -> impl Iterator<Item = Change> {
    let is_folder = match kind {
        EventKind::Create(CreateKind::Folder) | EventKind::Remove(RemoveKind::Folder) => Some(true),
        EventKind::Create(CreateKind::File) | EventKind::Remove(RemoveKind::File) => Some(false),
        EventKind::Modify(ModifyKind::Data(_)) => Some(false),
        EventKind::Modify(ModifyKind::Metadata(_)) => paths.first().map(|path| path.is_dir()),
        _ => None,
    };
    paths.retain(|_| !kind.is_access());
    paths.into_iter().map(move |location| Change { location, is_folder })
}
