//! `index --watch`. Deadlines only end a test that would hang.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use crate::Tree;
use crate::history::Repo;

/// How long to wait before concluding that no update has happened.
const A_WHILE: Duration = Duration::from_millis(800);

struct Watch<'a> {
    tree: &'a Tree,
    process: Child,
    log: PathBuf,
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Watch<'_> {
    fn start<'a>(tree: &'a Tree, options: &[&str]) -> Watch<'a> {
        let log = tree.scratch.path().join("log");
        let mut command = tree.command("", &[&["index", "--watch"], options].concat());
        let process = command.stderr(File::create(&log).unwrap()).spawn().unwrap();
        let watch = Watch { tree, process, log };
        watch.says("watching for changes");
        watch
    }

    fn stderr(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    fn until(&self, what: &str, holds: impl Fn() -> bool) {
        let start = Instant::now();
        while !holds() {
            assert!(start.elapsed().as_secs() < 25, "never: {what}\n{}", self.stderr());
            sleep(Duration::from_millis(30));
        }
    }

    #[track_caller]
    fn says(&self, text: &str) {
        self.until(text, || self.stderr().contains(text));
    }

    #[track_caller]
    fn finds(&self, query: &str, hits: &str) {
        self.until(&format!("{query} in {hits}"), || self.tree.hits(query) == hits);
    }
}

#[test]
fn edits_renames_and_ignore_files_are_followed() {
    let tree = Tree::new(&[("a.c", "tea"), ("d/e/b.c", "tea"), ("d.c", "tea")]);
    let watch = Watch::start(&tree, &[]);
    let at = |path| tree.root.join(path);
    tree.write("new/deep/c.c", "tea");
    fs::remove_file(at("a.c")).unwrap();
    watch.finds("tea", "d.c:1 d/e/b.c:1 new/deep/c.c:1");
    fs::rename(at("d"), at("m")).unwrap();
    watch.finds("tea", "d.c:1 m/e/b.c:1 new/deep/c.c:1");
    tree.write("m/e/b.c", "pot");
    watch.finds("pot", "m/e/b.c:1");

    tree.write(".ignore", "e/\n.*");
    watch.finds("pot", "");
    tree.write(".ignore", "");
    watch.finds("pot", "m/e/b.c:1");
    fs::remove_dir_all(at("m")).unwrap();
    tree.write("m/e/b.c", "cup");
    watch.finds("cup", "m/e/b.c:1");
    tree.write("m/e/b.t", "int jug;");
    watch.finds("jug", "m/e/b.t:1");
    tree.write("srcdex.toml", "[languages]\n\"*.t\" = \"c\"");
    watch.finds("defs:jug", "m/e/b.t:1");
}

#[test]
fn random_changes_end_as_a_fresh_index_would() {
    let tree = Tree::new(&[(".ignore", "c/\n*.o")]);
    let watch = Watch::start(&tree, &[]);
    let mut random = fastrand::Rng::with_seed(7);
    let path = |random: &mut fastrand::Rng| {
        let names = ["a", "a.c", "a-b", "b", "c", "x.o"];
        let parts: Vec<_> = (0..random.usize(1..4)).map(|_| names[random.usize(..6)]).collect();
        tree.root.join(parts.join("/"))
    };
    for round in 0..12 {
        for _ in 0..12 {
            let chosen = path(&mut random);
            let other = path(&mut random);
            // Many of these fail, for a file in a folder's place or the like.
            let _ = match random.u8(..8) {
                0 => fs::remove_dir_all(&chosen).or_else(|_| fs::remove_file(&chosen)),
                1 | 2 => fs::rename(chosen, other),
                kind => fs::create_dir_all(chosen.parent().unwrap()).and_then(|()| {
                    fs::write(
                        chosen,
                        if kind == 3 { "\0".into() } else { format!("tea {}", random.u8(..9)) },
                    )
                }),
            };
        }
        tree.write("round", format!("tea round{round}"));
        tree.index(&["--index", "../fresh"]);
        let state = |index: &[&str]| {
            let out = |command: &[&str]| tree.out(&[command, index].concat());
            let status = tree.run(&[&["status", "--json"], index].concat()).json().remove(0);
            let skips = status["projects"][0]["skipped"].as_array().unwrap().iter();
            let binary = skips.filter(|skip| skip["reason"] == "binary").count();
            (out(&["grep", "tea"]), status["projects"][0]["files"].clone(), binary)
        };
        let fresh = state(&["--index", "../fresh"]);
        watch.until(&format!("{fresh:?}"), || state(&[]) == fresh);
    }
}

#[test]
fn only_what_is_reported_is_looked_at_until_a_rescan() {
    let tree = Tree::new(&[("a.c", "tea"), ("d/b.c", "tea"), ("d/linked", "")]);
    let watch = Watch::start(&tree, &[]);
    // The system reports no event in the tree for a new hard link outside it, nor for a write there.
    let outside = tree.root.join("../outside");
    fs::hard_link(tree.root.join("d/linked"), &outside).unwrap();
    tree.write("../outside", "unseen");
    tree.write("d/b.c", "pot");
    watch.finds("pot", "d/b.c:1");
    if cfg!(target_os = "linux") {
        tree.check(&[("unseen", "")]);
    }
    drop(watch);
    fs::remove_file(&outside).unwrap();
    let watch = Watch::start(&tree, &["--rescan", "1s"]);
    fs::hard_link(tree.root.join("d/linked"), &outside).unwrap();
    tree.write("../outside", "later");
    watch.finds("later", "d/linked:1");
}

#[test]
fn what_is_left_out_causes_no_update() {
    let tree = Tree::new(&[(".ignore", "out/\n*.log"), ("out/a", "x"), ("gen/a", "x")]);
    let watch = Watch::start(&tree, &[".", "--exclude", "gen", "--index", "own"]);
    let written = || tree.root.join("own/manifest").metadata().unwrap().modified().unwrap();
    watch.until("rest", || written().elapsed().is_ok_and(|age| age.as_secs() >= 4));
    let before = written();
    ["out/a", "out/new/b", "gen/a", "build.log"].iter().for_each(|path| tree.write(path, "y"));
    sleep(A_WHILE);
    assert_eq!(written(), before);
}

#[test]
fn a_switch_is_one_update_and_commits_and_tags_follow() {
    let repo = Repo::new();
    repo.commit("first", &[("a.c", "tea"), ("d/b.c", "tea")]);
    let watch = Watch::start(&repo, &["--rev", "v*"]);
    repo.write(".git/index.lock", "");
    repo.write("a.c", "pot");
    sleep(A_WHILE);
    repo.check(&[("pot", "")]);
    repo.write("d/b.c", "pot");
    // A write that the watch has not yet seen when the lock goes would rightly be a second update.
    sleep(A_WHILE);
    fs::remove_file(repo.root.join(".git/index.lock")).unwrap();
    watch.says("proj: 2 changed");

    repo.git(&["switch", "-c", "other"]);
    repo.commit("second", &[]);
    watch.until("a commit", || repo.log(&[]) == "second, first");
    repo.git(&["tag", "v1"]);
    watch.says("1 new or moved revision");
    repo.git(&["switch", "main"]);
    watch.finds("tea", "a.c:1 d/b.c:1");
    repo.check(&[("pot rev:v1", "a.c:1 d/b.c:1")]);
    assert!(!watch.stderr().contains("1 changed"), "{}", watch.stderr());

    let left_over = File::create(repo.root.join(".git/index.lock")).unwrap();
    left_over.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    repo.write("a.c", "cup");
    watch.finds("cup", "a.c:1");
}

#[test]
fn a_nested_repository_keeps_its_history_through_edits_elsewhere() {
    let repo = Repo::plain();
    let watch = Watch::start(&repo, &[]);
    repo.init("hal");
    repo.commit_in("hal", "tune curve", &[("fan.c", "int fan;")]);
    watch.until("history", || repo.out(&["status"]).contains("1 commit"));
    repo.write("a.c", "tea");
    watch.finds("tea", "a.c:1");
    assert_eq!(repo.found("hist:curve"), "hal/fan.c");
    repo.write("lost/.git", "gitdir: nowhere\n");
    watch.says("history of proj/lost not read");
}

#[test]
fn searches_see_whole_updates_while_a_file_is_written_constantly() {
    let tree = Tree::new(&[("d0/a.c", "tea"), ("d0/b.c", "tea"), ("busy", "")]);
    let watch = Watch::start(&tree, &[]);
    let done = AtomicBool::new(false);
    let start = Instant::now();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) && start.elapsed().as_secs() < 60 {
                tree.write("busy", format!("{:?}", start.elapsed()));
                sleep(Duration::from_millis(5));
            }
        });
        for turn in 1..6 {
            let folder = |turn: i32| tree.root.join(format!("d{turn}"));
            fs::rename(folder(turn - 1), folder(turn)).unwrap();
            watch.until("a rename", || {
                let hits = tree.hits("tea");
                let at = |n| format!("d{n}/a.c:1 d{n}/b.c:1");
                assert!(hits == at(turn - 1) || hits == at(turn), "{hits}");
                hits == at(turn)
            });
        }
        done.store(true, Relaxed);
    });
}

#[test]
fn replaced_content_gives_its_space_back() {
    let noise = || (0..20_000).map(|_| format!("{:x}\n", fastrand::u64(..))).collect::<String>();
    let tree = Tree::new(&[("a.txt", noise())]);
    let watch = Watch::start(&tree, &[]);
    let folder = tree.index_folder();
    let size = || {
        let files = folder.read_dir().unwrap().filter_map(|entry| entry.ok()?.metadata().ok());
        files.map(|file| file.len()).sum::<u64>()
    };
    let first = size();
    for turn in 0..4 {
        tree.write("a.txt", format!("turn{turn}\n{}", noise()));
        watch.finds(&format!("turn{turn}"), "a.txt:1");
    }
    watch.until("less space", || size() < first * 3 / 2);
}

#[test]
fn the_lock_is_free_while_idle_and_waited_for_when_taken() {
    let tree = Tree::new(&[("a.c", "tea")]);
    let watch = Watch::start(&tree, &[]);
    watch.until("a manual update", || tree.run(&["index"]).status == 0);
    let lock = File::open(tree.index_folder().join("lock")).unwrap();
    lock.lock().unwrap();
    tree.write("a.c", "pot");
    watch.says("is being updated by");
    tree.check(&[("tea", "a.c:1")]);
    drop(lock);
    watch.finds("pot", "a.c:1");
}

#[test]
fn projects_come_go_and_fail_while_the_others_are_followed() {
    let repo = Repo::plain();
    repo.init("up");
    repo.commit_in("up", "first", &[("m.c", "tea")]);
    repo.write("a/x.c", "tea");
    let local = "[[projects]]\npath = \"a\"\n";
    repo.write("all.toml", local);
    let watch = Watch::start(&repo, &["all.toml"]);
    let url = format!("file://{}/up", repo.root.display());
    repo.write("all.toml", format!("{local}[[projects]]\nurl = \"{url}\"\nrefresh = \"1s\""));
    watch.finds("tea", "a/x.c:1 up/m.c:1");
    repo.write("all.toml", "[[projets]]");
    watch.says("did you mean `projects`?");
    fs::remove_dir_all(repo.root.join("a")).unwrap();
    watch.says("project a was not updated");
    repo.commit_in("up", "second", &[("m.c", "pot")]);
    watch.finds("pot", "up/m.c:1");

    repo.write("a/y.c", "cup");
    watch.finds("cup", "a/y.c:1");
    repo.write("a/z.c", "jug");
    watch.finds("jug", "a/z.c:1");
    repo.write("all.toml", local);
    watch.says("up: removed");
    repo.check(&[("pot", "")]);
}

#[test]
fn a_folder_of_projects_is_followed() {
    let tree = Tree::new(&[("a/x.c", "tea")]);
    let watch = Watch::start(&tree, &["--projects"]);
    tree.write("b/y.c", "tea");
    watch.finds("tea", "a/x.c:1 b/y.c:1");
    fs::remove_dir_all(tree.root.join("a")).unwrap();
    watch.says("a: removed");
    tree.check(&[("tea", "b/y.c:1")]);
}
