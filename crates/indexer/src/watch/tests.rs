//! Watches on a system that refuses them or loses their reports, which a real one does only at
//! limits that are set for the whole machine. The deadline only ends a test that would hang.

use std::cell::{Cell, RefCell};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use notify::event::{CreateKind, Flag};
use notify::{Config, ErrorKind, Event, EventHandler, EventKind, RecursiveMode, Watcher};
use srcdex_api::search::Sort;
use srcdex_reader::Index;
use srcdex_store::ProjectSource;

use super::WatchEvent;
use super::notifier::{Handler, Notifier, QUEUE_CAPACITY};
use super::session::Session;
use crate::Update;

/// No rescan comes by itself within a test.
const RESCAN: Duration = Duration::from_secs(3600);

/// It reports only what a test tells it to.
#[derive(Default)]
struct System {
    limit: usize,
    /// In the order in which their watches began.
    watched: Vec<PathBuf>,
    handler: Option<Handler>,
}

struct SystemWatcher(Rc<RefCell<System>>);

impl Watcher for SystemWatcher {
    fn new<F: EventHandler>(_: F, _: Config) -> notify::Result<Self> {
        Err(notify::Error::generic("it belongs to a system"))
    }

    fn watch(&mut self, path: &Path, _: RecursiveMode) -> notify::Result<()> {
        let mut system = self.0.borrow_mut();
        if system.watched.len() == system.limit {
            return Err(notify::Error::new(ErrorKind::MaxFilesWatch));
        }
        system.watched.push(path.to_owned());
        Ok(())
    }

    fn unwatch(&mut self, path: &Path) -> notify::Result<()> {
        self.0.borrow_mut().watched.retain(|watched| watched != path);
        Ok(())
    }

    fn kind() -> notify::WatcherKind {
        notify::WatcherKind::NullWatcher
    }
}

impl Drop for SystemWatcher {
    fn drop(&mut self) {
        self.0.take();
    }
}

/// A watch that has started, on a project with one file in one folder.
struct Fixture<'a> {
    session: Session<'a>,
    root: &'a Path,
    index: &'a Path,
    system: Rc<RefCell<System>>,
    warnings: &'a RefCell<Vec<String>>,
    /// How many updates were tried.
    attempts: &'a Cell<usize>,
}

/// Without a `limit` on its watches, the system has no watcher to give.
fn watching(limit: Option<usize>, test: impl FnOnce(Fixture<'_>)) {
    let scratch = tempfile::tempdir().unwrap();
    let [root, index] = ["proj", "index"].map(|name| scratch.path().join(name));
    let system = Rc::<RefCell<System>>::default();
    let notifier = Notifier::with(|handler| {
        let limit = limit.ok_or_else(|| notify::Error::generic("too many open files"))?;
        system.replace(System { limit, watched: Vec::new(), handler: Some(handler) });
        Ok(SystemWatcher(Rc::clone(&system)))
    });
    let project = ProjectSource { name: "proj".into(), root: root.clone(), ..Default::default() };
    let plan = || Ok(Update { projects: vec![project.clone()], ..Update::default() });
    let warnings = &RefCell::new(Vec::new());
    let attempts = &Cell::new(0);
    let mut report = |event| match event {
        WatchEvent::Warning(warning) => warnings.borrow_mut().push(warning),
        WatchEvent::Idle => attempts.set(attempts.get() + 1),
        _ => {}
    };
    let session = Session::new(&index, &plan, RESCAN, notifier, &mut report);
    let mut fixture = Fixture { session, root: &root, index: &index, system, warnings, attempts };
    fixture.write("old/a", "first");
    fixture.step_until_found("first");
    test(fixture);
}

impl Fixture<'_> {
    fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn report(&self, event: Event) {
        self.system.borrow_mut().handler.as_mut().unwrap()(Ok(event));
    }

    fn report_new(&self, path: &str) {
        self.report(Event::new(EventKind::Create(CreateKind::Any)).add_path(self.root.join(path)));
    }

    fn finds(&self, word: &str) -> bool {
        let query = srcdex_query::parse(word).unwrap();
        Index::open(self.index).is_ok_and(|index| {
            srcdex_search::Searcher::new(&index)
                .search(&query)
                .unwrap()
                .rank(Sort::FullPath, 1)
                .unwrap()
                .total
                == 1
        })
    }

    #[track_caller]
    fn step_until_found(&mut self, word: &str) {
        let start = Instant::now();
        while !self.finds(word) {
            assert!(start.elapsed().as_secs() < 25, "never: {word}\n{:?}", self.warnings);
            self.session.step();
        }
    }

    /// Edits go on being found, no watch is held, and `why` was said once.
    #[track_caller]
    fn goes_on_by_rescans(&mut self, reason: &str) {
        for word in ["second", "third"] {
            self.write("old/a", word);
            self.step_until_found(word);
        }
        assert!(self.system.borrow().watched.is_empty());
        let warnings = self.warnings.borrow();
        assert!(matches!(&warnings[..], [only] if only.contains(reason)), "{warnings:?}");
    }
}

#[test]
fn rescans_stand_in_for_a_watcher_that_cannot_start() {
    watching(None, |mut fixture| fixture.goes_on_by_rescans("too many open files"));
}

#[test]
fn rescans_stand_in_when_the_limit_is_reached_at_once() {
    watching(Some(0), |mut fixture| fixture.goes_on_by_rescans("max_user_watches"));
}

#[test]
#[cfg(target_os = "linux")]
fn rescans_stand_in_when_a_new_folder_passes_the_limit() {
    watching(Some(2), |mut fixture| {
        assert!(fixture.warnings.borrow().is_empty());
        fixture.write("new/b", "fresh");
        fixture.report_new("new");
        fixture.step_until_found("fresh");
        fixture.goes_on_by_rescans("max_user_watches");
    });
}

#[test]
fn an_overflow_of_the_systems_queue_renews_the_files_and_the_watches() {
    watching(Some(9), |mut fixture| {
        // A folder that takes another's place has no watch.
        fs::remove_dir_all(fixture.root.join("old")).unwrap();
        fixture.system.borrow_mut().watched.truncate(1);
        fixture.write("old/a", "lost");
        fixture.write("new/b", "fresh");
        (0..3).for_each(|_| fixture.session.step());
        assert!(fixture.finds("first"));

        fixture.report(Event::new(EventKind::Other).set_flag(Flag::Rescan));
        fixture.step_until_found("lost");
        assert!(fixture.finds("fresh") && !fixture.finds("first"));
        let mut watched = fixture.system.borrow().watched.clone();
        watched.sort();
        let folders = if cfg!(target_os = "linux") { &["", "new", "old"][..] } else { &[""] };
        assert_eq!(watched, Vec::from_iter(folders.iter().map(|name| fixture.root.join(name))));
    });
}

#[test]
fn a_change_that_finds_our_own_queue_full_is_not_lost() {
    watching(Some(9), |mut fixture| {
        (0..QUEUE_CAPACITY).for_each(|_| fixture.report_new("other"));
        fixture.write("old/b", "late");
        fixture.report_new("old/b");
        fixture.step_until_found("late");
    });
}

#[test]
fn meeting_another_writer_once_is_no_trouble() {
    watching(Some(9), |mut fixture| {
        let lock = fs::File::open(fixture.index.join("lock")).unwrap();
        let before = fixture.attempts.get();
        lock.lock().unwrap();
        fixture.write("old/b", "late");
        fixture.report_new("old/b");
        while fixture.attempts.get() == before {
            fixture.session.step();
        }
        assert!(!fixture.finds("late"));
        drop(lock);
        fixture.step_until_found("late");
        assert_eq!(*fixture.warnings.borrow(), [""; 0]);
    });
}
