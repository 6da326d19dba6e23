//! Watches on a system that refuses them or loses their reports, which a real one does only at
//! limits that are set for the whole machine. The deadline only ends a test that would hang.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, io};

use parking_lot::Mutex;
use srcdex_api::search::Sort;
use srcdex_reader::Index;
use srcdex_store::ProjectSource;

use super::notifier::{Backend, Change, Changes, Notifier};
use super::session::Session;
use super::tracker::{Planner, Tracker};
use super::{Watch, WatchEvent};
use crate::Update;

/// No rescan comes by itself within a test.
const RESCAN: Duration = Duration::from_secs(3600);

/// It reports only what a test tells it to.
#[derive(Default)]
struct System {
    limit: usize,
    /// In the order in which their watches began.
    watched: Vec<PathBuf>,
    changes: Changes,
    blind_spot: Option<String>,
}

struct FakeBackend(Arc<Mutex<System>>);

impl Backend for FakeBackend {
    fn watch_folder(&mut self, folder: &Path, _: bool) -> io::Result<()> {
        let mut system = self.0.lock();
        if system.watched.len() == system.limit {
            return Err(io::ErrorKind::StorageFull.into());
        }
        system.watched.push(folder.to_owned());
        Ok(())
    }

    fn watch_file(&mut self, _: &Path) -> io::Result<bool> {
        Ok(false)
    }

    fn unwatch(&mut self, folder: &Path) {
        self.0.lock().watched.retain(|watched| watched != folder);
    }

    fn take(&mut self) -> Changes {
        std::mem::take(&mut self.0.lock().changes)
    }

    fn blind_spot(&self) -> Option<String> {
        self.0.lock().blind_spot.clone()
    }
}

impl Drop for FakeBackend {
    fn drop(&mut self) {
        *self.0.lock() = System::default();
    }
}

/// A watch that has started, on a project with one file in one folder.
struct Fixture<'a> {
    watch: &'a Watch,
    session: Session<'a>,
    root: &'a Path,
    index: &'a Path,
    system: Arc<Mutex<System>>,
    warnings: &'a RefCell<Vec<String>>,
    /// How many updates were tried.
    attempts: &'a Cell<usize>,
}

/// Without a `limit` on its watches, the system has no watcher to give.
fn watching(limit: Option<usize>, test: impl FnOnce(Fixture<'_>)) {
    let scratch = tempfile::tempdir().unwrap();
    let [root, index] = ["proj", "index"].map(|name| scratch.path().join(name));
    let system = Arc::new(Mutex::new(System { limit: limit.unwrap_or(0), ..System::default() }));
    let backend = limit.map(|_| FakeBackend(Arc::clone(&system)));
    let notifier = Notifier::with(backend.ok_or_else(|| io::Error::other("too many open files")));
    let project = ProjectSource { name: "proj".into(), root: root.clone(), ..Default::default() };
    let planner: Planner =
        Arc::new(move || Ok(Update { projects: vec![project.clone()], ..Update::default() }));
    let watch = &Watch::new(&index, Arc::clone(&planner), RESCAN, Default::default());
    watch.shared.lock().tracker = Some(Tracker::new(&index, planner, notifier));
    let warnings = &RefCell::new(Vec::new());
    let attempts = &Cell::new(0);
    let mut report = |event| match event {
        WatchEvent::Warning(warning) => warnings.borrow_mut().push(warning),
        WatchEvent::Idle => attempts.set(attempts.get() + 1),
        _ => {}
    };
    let session = Session::new(watch, &mut report);
    let mut fixture =
        Fixture { watch, session, root: &root, index: &index, system, warnings, attempts };
    fixture.write("old/a", "first");
    fixture.step_until_found("first");
    test(fixture);
}

fn has(index: &Index, word: &str) -> bool {
    let query = srcdex_query::parse(word).unwrap();
    let search = srcdex_search::Searcher::new(index).search(&query).unwrap();
    search.rank(Sort::FullPath, 1).unwrap().total == 1
}

impl Fixture<'_> {
    fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn report_new(&self, path: &str) {
        let change = Change { location: self.root.join(path), is_folder: None };
        self.system.lock().changes.list.push(change);
    }

    fn finds(&self, word: &str) -> bool {
        Index::open(self.index).is_ok_and(|index| has(&index, word))
    }

    /// Whether a query that is asked now finds `word`.
    fn query_finds(&mut self, word: &str) -> bool {
        std::thread::scope(|scope| {
            let watch = self.watch;
            let query = scope.spawn(move || has(&watch.current(None).unwrap(), word));
            while !query.is_finished() {
                self.session.step();
            }
            query.join().unwrap()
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
        self.write("old/a", "asked");
        assert!(self.query_finds("asked"));
        assert!(self.system.lock().watched.is_empty());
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
        fixture.system.lock().watched.truncate(1);
        fixture.write("old/a", "lost");
        fixture.write("new/b", "fresh");
        (0..3).for_each(|_| fixture.session.step());
        assert!(fixture.finds("first"));

        fixture.system.lock().changes.overflowed = true;
        fixture.step_until_found("lost");
        assert!(fixture.finds("fresh") && !fixture.finds("first"));
        let mut watched = fixture.system.lock().watched.clone();
        watched.sort();
        let folders = ["", "new", "old"];
        assert_eq!(watched, Vec::from_iter(folders.iter().map(|name| fixture.root.join(name))));
    });
}

#[test]
fn a_query_compares_a_tree_whose_changes_may_go_unreported() {
    watching(Some(9), |mut fixture| {
        fixture.write("old/b", "unreported");
        assert!(!fixture.query_finds("unreported"));
        fixture.system.lock().blind_spot = Some("it is on a network".into());
        assert!(fixture.query_finds("unreported"));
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
        assert!(fixture.query_finds("late") && !fixture.finds("late"));
        drop(lock);
        fixture.step_until_found("late");
        assert_eq!(*fixture.warnings.borrow(), [""; 0]);
    });
}
