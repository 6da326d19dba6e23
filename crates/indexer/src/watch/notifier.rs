//! The system's reports of changes in folders.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use notify::event::{CreateKind, ModifyKind, RemoveKind};
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, RecursiveMode, Watcher};

/// Changes that wait while an update runs. Beyond this many, a rescan is cheaper.
pub(super) const QUEUE_CAPACITY: usize = 1 << 16;
/// inotify watches one folder at a time, so ignored ones cost nothing. Others watch a whole tree.
const BY_FOLDER: bool = cfg!(any(target_os = "linux", target_os = "android"));

/// Something happened at a path.
pub(super) struct Change {
    pub location: PathBuf,
    /// None if the event does not say.
    pub is_folder: Option<bool>,
}

/// The callback for a watcher's events.
pub(super) type Handler = Box<dyn FnMut(notify::Result<Event>) + Send>;

pub(super) struct Notifier {
    /// None once watching has failed.
    watcher: Option<Box<dyn Watcher>>,
    changes: Receiver<Change>,
    overflowed: Arc<AtomicBool>,
    /// Why watching failed, until that has been reported.
    pub failure: Option<String>,
}

impl Notifier {
    /// With the system's own watcher.
    pub fn new() -> Notifier {
        // Leaves out read events, of which an update causes many.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        Notifier::with(|handler| notify::RecommendedWatcher::new(handler, config))
    }

    pub fn with<W: Watcher + 'static>(
        start: impl FnOnce(Handler) -> notify::Result<W>,
    ) -> Notifier {
        let (sender, changes) = sync_channel(QUEUE_CAPACITY);
        let overflowed = Arc::<AtomicBool>::default();
        let lost = Arc::clone(&overflowed);
        let handle = move |event: notify::Result<Event>| {
            let complete = event.ok().filter(|event| !event.need_rescan());
            let sent = complete
                .map(|event| changes_of(event).all(|change| sender.try_send(change).is_ok()));
            lost.fetch_or(sent != Some(true), Relaxed);
        };
        let mut notifier = Notifier { watcher: None, changes, overflowed, failure: None };
        match start(Box::new(handle)) {
            Ok(watcher) => notifier.watcher = Some(Box::new(watcher)),
            Err(error) => notifier.give_up(&error),
        }
        notifier
    }

    pub fn is_working(&self) -> bool {
        self.watcher.is_some()
    }

    pub fn add(&mut self, folder: &Path, is_root: bool) {
        let Some(watcher) = self.watcher.as_mut().filter(|_| BY_FOLDER || is_root) else { return };
        let mode = if BY_FOLDER { RecursiveMode::NonRecursive } else { RecursiveMode::Recursive };
        // A folder that is gone or unreadable is reported by its parent when that changes.
        if let Err(error) = watcher.watch(folder, mode)
            && (matches!(error.kind, ErrorKind::MaxFilesWatch) || folder.read_dir().is_ok())
            && !matches!(error.kind, ErrorKind::PathNotFound)
        {
            self.give_up(&error);
        }
    }

    pub fn remove(&mut self, folder: &Path) {
        if let Some(watcher) = &mut self.watcher {
            // The watch of a deleted folder is gone already.
            let _ = watcher.unwatch(folder);
        }
    }

    /// The queued changes. Waits up to `timeout` if there are none.
    pub fn take(&self, timeout: Duration) -> Vec<Change> {
        if !self.is_working() {
            std::thread::sleep(timeout);
        }
        let first = self.changes.recv_timeout(timeout).ok();
        first.into_iter().chain(self.changes.try_iter().take(QUEUE_CAPACITY)).collect()
    }

    /// Whether changes were lost since the last call.
    pub fn overflowed(&self) -> bool {
        self.overflowed.swap(false, Relaxed)
    }

    /// Ends every watch: the user's other programs share the limit.
    fn give_up(&mut self, error: &notify::Error) {
        self.watcher = None;
        self.failure = Some(match error.kind {
            ErrorKind::MaxFilesWatch => "the system's limit on watched folders is reached \
                (on Linux, raise fs.inotify.max_user_watches)"
                .into(),
            _ => format!("the system does not report changes ({error})"),
        });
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
