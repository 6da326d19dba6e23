//! The system's reports of changes in folders.

use std::io;
use std::path::{Path, PathBuf};

#[cfg(target_os = "linux")]
use super::inotify::Inotify as SystemBackend;
#[cfg(not(target_os = "linux"))]
use super::portable::Portable as SystemBackend;

/// Something happened at a path.
pub(super) struct Change {
    pub location: PathBuf,
    /// None if the event does not say.
    pub is_folder: Option<bool>,
}

/// What was reported since the last look.
#[derive(Default)]
pub(super) struct Changes {
    pub list: Vec<Change>,
    /// Whether some were lost, so that anything may have changed.
    pub overflowed: bool,
}

/// One system's way to watch. [`io::ErrorKind::StorageFull`] means that its limit is reached.
pub(super) trait Backend: Send {
    /// Reports what happens to the entries of `folder`.
    fn watch_folder(&mut self, folder: &Path, is_root: bool) -> io::Result<()>;

    /// Reports writes to `file` through any of its hard links. Returns whether the watch is new.
    fn watch_file(&mut self, file: &Path) -> io::Result<bool>;

    fn unwatch(&mut self, folder: &Path);

    /// Never waits.
    fn take(&mut self) -> Changes;

    /// Why [`Backend::take`] may lack a change that was made before it was called.
    fn blind_spot(&self) -> Option<String>;
}

pub(super) struct Notifier {
    /// Once watching has failed, why.
    backend: Result<Box<dyn Backend>, String>,
}

impl Notifier {
    /// With the system's own backend.
    pub fn new() -> Notifier {
        Notifier::with(SystemBackend::new())
    }

    pub fn with(backend: io::Result<impl Backend + 'static>) -> Notifier {
        Notifier { backend: backend.map(|backend| Box::new(backend) as _).map_err(explain) }
    }

    /// Why nothing is watched.
    pub fn failure(&self) -> Option<&str> {
        self.backend.as_ref().err().map(String::as_str)
    }

    /// Why only a comparison of every file is sure to find what has changed until now.
    pub fn blind_spot(&self) -> Option<String> {
        match &self.backend {
            Ok(backend) => backend.blind_spot(),
            Err(failure) => Some(failure.clone()),
        }
    }

    pub fn watch_folder(&mut self, folder: &Path, is_root: bool) {
        if let Ok(backend) = &mut self.backend
            && let Err(error) = backend.watch_folder(folder, is_root)
        {
            self.on_error(error);
        }
    }

    /// Returns whether the watch is new.
    pub fn watch_file(&mut self, file: &Path) -> bool {
        let Ok(backend) = &mut self.backend else { return false };
        backend.watch_file(file).map_err(|error| self.on_error(error)).unwrap_or(false)
    }

    pub fn unwatch(&mut self, folder: &Path) {
        if let Ok(backend) = &mut self.backend {
            backend.unwatch(folder);
        }
    }

    pub fn take(&mut self) -> Changes {
        self.backend.as_mut().map(|backend| backend.take()).unwrap_or_default()
    }

    fn on_error(&mut self, error: io::Error) {
        use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
        // A path that is gone or unreadable is reported by its parent when that changes.
        if !matches!(error.kind(), NotFound | NotADirectory | PermissionDenied) {
            // This ends every watch, since the user's other programs share the limit.
            self.backend = Err(explain(error));
        }
    }
}

fn explain(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::StorageFull => "the system's limit on watched folders is reached \
            (on Linux, raise fs.inotify.max_user_watches)"
            .into(),
        _ => format!("the system does not report changes ({error})"),
    }
}
