//! Queries see the files as they are now. Deadlines only end a test that would hang.

mod interleaving;
mod many;
mod watcher;

use std::fs::{self, File};
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::Run;
use crate::history::Repo;

/// An indexed tree whose commands have their default settings. Its watcher ends with it.
struct Live {
    repo: Repo,
    index: PathBuf,
}

impl Deref for Live {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        &self.repo
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let mut stop = self.command("..", &["stop", "--index"]);
        let _ = stop.arg(&self.index).output();
    }
}

impl Live {
    fn of(repo: Repo, options: &[&str]) -> Live {
        repo.index(options);
        Live { index: repo.index_folder(), repo }
    }

    fn new(files: &[(&str, &str)]) -> Live {
        let repo = Repo::plain();
        files.iter().for_each(|(path, text)| repo.write(path, text));
        Live::of(repo, &[])
    }

    fn query(&self, arguments: &[&str]) -> Command {
        let mut command = self.command("", arguments);
        command.env_remove("SRCDEX_NO_UPDATE");
        command
    }

    fn ask(&self, arguments: &[&str]) -> Run {
        self.query(arguments).output().unwrap().into()
    }

    /// The files that have `word`, joined by spaces. The answer must have no notice.
    #[track_caller]
    fn files_with(&self, word: &str, flags: &[&str]) -> String {
        let run = self.ask(&[&["grep", "-l", word], flags].concat());
        assert!(run.status < 2 && run.err.is_empty(), "{run:#?}");
        run.out.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn watcher(&self) -> Option<u64> {
        self.ask(&["status", "--json"]).json()[0]["watcher"]["pid"].as_u64()
    }

    /// Every file of the index, with its content.
    fn stored(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let paths = self.index.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let files = paths.filter(|path| !path.ends_with("lock"));
        let mut files: Vec<_> = files.map(|path| (path.clone(), fs::read(path).unwrap())).collect();
        files.sort();
        files
    }
}

#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed().as_secs() < 25, "never: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn signal(name: &str, pid: u64) {
    let script = format!("kill -{name} {pid}");
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

/// A process that nobody has waited for counts as gone.
fn is_running(pid: u64) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

const BOTH_WAYS: [&[&str]; 2] = [&[], &["--no-watcher"]];

#[test]
fn every_command_sees_an_edit_at_once() {
    for flags in BOTH_WAYS {
        let live = Live::new(&[("a.c", "int boil(void) { return 1; }\n"), ("b.c", "int cup;\n")]);
        let ask = |arguments: &[&str]| live.ask(&[arguments, flags].concat());
        assert_eq!(ask(&["grep", "boil"]).status, 0);
        live.write("a.c", "\nint brew(void) { return 1; }\n");
        assert_eq!(ask(&["grep", "boil"]).status, 1);
        live.write("new/c.c", "int pour(void) { return brew(); }\n");
        assert_eq!(ask(&["search", "-l", "refs:brew"]).out, "a.c\nnew/c.c\n");
        assert!(ask(&["def", "brew"]).out.starts_with("a.c:2:"));
        live.write("d.c", "int stir;\n");
        assert!(ask(&["outline", "d.c"]).out.contains("stir"));
        assert_eq!(live.watcher().is_some(), flags.is_empty());
    }
}

#[test]
fn no_update_only_reads() {
    let live = Live::new(&[("a.c", "old\n")]);
    let before = live.stored();
    live.write("a.c", "new\n");
    assert_eq!(live.files_with("old", &["--no-update"]), "a.c");
    assert!(live.watcher().is_none() && live.stored() == before);
    live.ask(&["index", "--no-update"]).fails_with("--no-update is for the commands that answer");
}

#[test]
fn a_query_writes_nothing_unless_the_tree_has_changed() {
    for flags in BOTH_WAYS {
        let live = Live::new(&[("a.c", "tea\n")]);
        // A file that was read just after it was written is read once more.
        eventually("it is settled", || live.index(&[]).contains("read 0 files"));
        let before = live.stored();
        assert_eq!(live.files_with("tea", flags), "a.c");
        live.ask(&["stop"]);
        assert!(live.stored() == before);
    }
}

#[test]
fn changes_reach_the_index_on_the_disk() {
    let live = Live::new(&[("a.c", "old\n")]);
    assert_eq!(live.files_with("old", &[]), "a.c");
    live.write("a.c", "new\n");
    eventually("it is saved", || live.files_with("new", &["--no-update"]) == "a.c");
    live.write("a.c", "last\n");
    assert_eq!(live.files_with("last", &[]), "a.c");
    live.ask(&["stop"]).says("stopped the watcher");
    assert_eq!(live.files_with("last", &["--no-update"]), "a.c");
}

#[test]
fn another_writer_neither_delays_nor_spoils_an_answer() {
    for flags in BOTH_WAYS {
        let live = Live::new(&[("a.c", "old\n")]);
        let lock = File::open(live.index.join("lock")).unwrap();
        lock.lock().unwrap();
        for word in ["first", "second"] {
            live.write("a.c", word);
            assert_eq!(live.files_with(word, flags), "a.c");
        }
        assert_eq!(live.files_with("old", &["--no-update"]), "a.c");
        live.ask(&["index"]).fails_with("is being updated by another process");
    }
}

#[test]
fn index_waits_for_an_update_that_a_query_caused() {
    let live = Live::new(&[("a.c", "old\n")]);
    fs::write(live.index.join("lock"), "1&        \n").unwrap();
    let lock = File::open(live.index.join("lock")).unwrap();
    lock.lock().unwrap();
    let log = live.scratch.path().join("log");
    let mut index = live.query(&["index"]).stderr(File::create(&log).unwrap()).spawn().unwrap();
    eventually("it waits", || fs::read_to_string(&log).unwrap().contains("waiting, since"));
    drop(lock);
    assert!(index.wait().unwrap().success());
}

#[test]
fn an_index_that_cannot_be_written_says_its_age_when_it_is_behind() {
    let changes: [fn(&Live); 3] = [
        |live| live.write("a.c", "TEA\n"),
        |live| live.write("c.c", "tea\n"),
        |live| fs::remove_file(live.root.join("b.c")).unwrap(),
    ];
    for change in changes {
        let live = Live::new(&[("a.c", "tea\n"), ("b.c", "cup\n")]);
        let before = live.stored();
        fs::set_permissions(&live.index, fs::Permissions::from_mode(0o500)).unwrap();
        live.write("a.c", "tea\n");
        assert_eq!(live.files_with("tea", &[]), "a.c");
        change(&live);
        let run = live.ask(&["grep", "-l", "tea"]);
        run.says("ago and its files have changed since, but you cannot write the index");
        assert_eq!(run.out, "a.c\n");
        assert!(live.watcher().is_none() && live.stored() == before);
        fs::set_permissions(&live.index, fs::Permissions::from_mode(0o700)).unwrap();
    }
}

#[test]
fn history_follows_a_commit() {
    for flags in BOTH_WAYS {
        let repo = Repo::new();
        repo.commit("Boil", &[("a.c", "one\n")]);
        let live = Live::of(repo, &["--rev", "v*"]);
        let ask = |arguments: &[&str]| live.ask(&[arguments, flags].concat()).out;
        assert!(ask(&["log"]).contains("Boil"));
        live.commit("Brew", &[("b.c", "two\n")]);
        assert!(ask(&["log", "-n", "1"]).contains("Brew"));
        live.git(&["tag", "v2"]);
        assert_eq!(ask(&["grep", "two", "--rev", "v2"]), "b.c:two\n");
        eventually("it is searchable", || ask(&["search", "-l", "hist:brew"]) == "b.c\n");
    }
}

#[test]
fn ignore_rules_and_new_projects_apply_at_once() {
    for flags in BOTH_WAYS {
        let repo = Repo::plain();
        repo.init("p");
        repo.commit_in("p", "Start", &[("a.c", "tea\n")]);
        repo.write("p/b.log", "tea\n");
        let live = Live::of(repo, &["--projects"]);
        assert_eq!(live.files_with("tea", flags), "p/a.c p/b.log");
        live.write("p/.gitignore", "*.log\n");
        assert_eq!(live.files_with("tea", flags), "p/a.c");
        live.git_in("p", &["add", "--force", "b.log"]);
        assert_eq!(live.files_with("tea", flags), "p/a.c p/b.log");
        live.write("q/c.c", "tea\n");
        assert_eq!(live.files_with("tea", flags), "p/a.c p/b.log q/c.c");
        live.run(&["index", "--remove", "q"]).says("comes back with the next update");
        assert_eq!(live.files_with("tea", flags), "p/a.c p/b.log q/c.c");
        live.write("q/d.c", "tea\n");
        live.index(&["--exclude", "c.c"]);
        fs::remove_dir_all(live.root.join("p")).unwrap();
        assert_eq!(live.files_with("tea", flags), "q/d.c");
    }
}

#[test]
fn rules_from_outside_the_tree_apply_at_once() {
    let repo = Repo::plain();
    ["a.c", "b.c", "c.c", "d.c"].iter().for_each(|name| repo.write(name, "tea\n"));
    repo.write("../rules", "");
    repo.write("../site.toml", "exclude = ['x.c']");
    std::os::unix::fs::symlink("../rules", repo.root.join(".ignore")).unwrap();
    let live = Live::of(repo, &["--config", "../site.toml"]);
    // Each answer also says that the link is not indexed.
    let found = || live.ask(&["grep", "-l", "tea"]).out;
    assert_eq!(found(), "a.c\nb.c\nc.c\nd.c\n");
    live.write("../rules", "a.c\n");
    assert_eq!(found(), "b.c\nc.c\nd.c\n");

    let configuration = live.root.join("../site.toml");
    let modified = configuration.metadata().unwrap().modified().unwrap();
    live.write("../site.toml", "exclude = ['b.c']");
    File::open(configuration).unwrap().set_modified(modified).unwrap();
    assert_eq!(found(), "c.c\nd.c\n");

    live.init("..");
    live.write("../.gitignore", "c.c\n");
    assert_eq!(found(), "d.c\n");
    live.write("../.gitignore", "d.c\n");
    assert_eq!(found(), "c.c\n");
}

#[test]
fn a_write_through_a_hard_link_is_seen() {
    let live = Live::new(&[("a.c", "one\n"), ("b.c", "one\n")]);
    let outside = live.scratch.path().join("outside.c");
    fs::hard_link(live.root.join("a.c"), &outside).unwrap();
    assert_eq!(live.files_with("one", &[]), "a.c b.c");
    fs::write(&outside, "two\n").unwrap();
    assert_eq!(live.files_with("two", &[]), "a.c");
    fs::hard_link(live.root.join("b.c"), live.root.join("twin.c")).unwrap();
    live.write("twin.c", "three\n");
    assert_eq!(live.files_with("three", &[]), "b.c twin.c");
}

#[test]
fn a_tree_whose_last_file_is_deleted_has_no_matches() {
    for flags in BOTH_WAYS {
        let live = Live::new(&[("a.c", "tea\n")]);
        assert_eq!(live.files_with("tea", flags), "a.c");
        fs::remove_file(live.root.join("a.c")).unwrap();
        assert_eq!(live.files_with("tea", flags), "");
        live.write("b.c", "tea\n");
        assert_eq!(live.files_with("tea", flags), "b.c");
    }
}

#[test]
fn a_query_never_fetches_a_mirror() {
    for flags in BOTH_WAYS {
        let repo = Repo::plain();
        repo.init("../origin");
        repo.commit_in("../origin", "Start", &[("a.c", "old\n")]);
        repo.write("local/b.c", "old\n");
        let origin = repo.root.with_file_name("origin");
        let mirror = format!("name = 'far'\nurl = 'file://{}'\nrefresh = '0s'", origin.display());
        let listing = format!("[[projects]]\n{mirror}\n[[projects]]\npath = 'local'\n");
        repo.write("all.toml", listing);
        assert_eq!(repo.run(&["index", "all.toml"]).status, 0);
        let live = Live { index: repo.index_folder(), repo };
        live.commit_in("../origin", "More", &[("a.c", "new\n")]);
        live.write("local/b.c", "new\n");
        let found = live.ask(&[&["search", "-l", "new"], flags].concat());
        assert_eq!(found.out, "local/b.c\n", "{found:#?}");
    }
}

#[test]
fn a_query_without_ctags_keeps_the_definitions_of_unchanged_files_requires_ctags() {
    let live = Live::new(&[("a.lisp", "(defun steep (x) x)\n"), ("b.c", "int cup;\n")]);
    live.require_ctags();
    // A file that was indexed just after it was written does not count as unchanged.
    std::thread::sleep(Duration::from_millis(50));
    live.index(&[]);
    live.write("b.c", "int mug;\n");
    let mut query = live.query(&["search", "-l", "defs:steep OR defs:mug"]);
    let run = Run::from(query.env("PATH", "/nowhere").output().unwrap());
    assert_eq!(run.out.lines().count(), 2, "{run:#?}");
}
