//! Index files that are cut short, missing or altered.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::contents;
use crate::history::Repo;
use crate::{Run, Tree, generated};

/// Commands that together read every kind of index file.
const QUESTIONS: [&[&str]; 8] = [
    &["grep", "-n", "^"],
    &["grep", "-c", r"return step_\d"],
    &["search", "defs:version OR turn_1*"],
    &["search", "defs:version rev:v1"],
    &["search", "hist:second"],
    &["callers", "step_1"],
    &["log", "part1/file1.c"],
    &["status", "--json"],
];

/// An index with history, a revision, and an option that keeps a file out.
fn indexed() -> Repo {
    let repo = Repo::new();
    (0..2).for_each(|file| repo.write(generated::path(file), generated::text(file, 1)));
    repo.commit("first", &[("secret", "hidden")]);
    repo.git(&["tag", "v1"]);
    repo.commit("second", &[(&generated::path(1), &generated::text(1, 2))]);
    repo.index(&["--rev", "v1", "--exclude", "secret"]);
    repo
}

fn answers(tree: &Tree) -> Vec<String> {
    QUESTIONS.iter().map(|question| tree.out(question)).collect()
}

/// Replaces a file as a failing disk would, with no trace in its times.
fn alter(path: &Path, bytes: &[u8]) {
    let modified = path.metadata().unwrap().modified().unwrap();
    fs::write(path, bytes).unwrap();
    File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
}

fn flipped(bytes: &[u8], at: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[at] ^= 1 << (at % 8);
    bytes
}

fn flip_middle(path: &Path) {
    let bytes = fs::read(path).unwrap();
    alter(path, &flipped(&bytes, bytes.len() / 2));
}

/// The files of one kind, the oldest first.
fn files_of(folder: &Path, kind: &str) -> Vec<PathBuf> {
    let mut names: Vec<_> =
        contents(folder).into_keys().filter(|name| name.ends_with(kind)).collect();
    names.sort_by_key(String::len);
    names.iter().map(|name| folder.join(name)).collect()
}

#[track_caller]
fn repairs(run: Run) -> String {
    assert!(run.status == 0 && run.err.contains("the index was repaired"), "{run:#?}");
    run.err
}

#[test]
fn no_damage_gives_a_wrong_answer() {
    let repo = indexed();
    let folder = repo.index_folder();
    let right = answers(&repo);
    let mut random = fastrand::Rng::with_seed(3);
    let mut files = contents(&folder);
    files.remove("lock");
    for (name, intact) in &files {
        let path = folder.join(name);
        let length = intact.len();
        // Both ends, and pages all over a large file.
        let stride = (length / 12).max(1024);
        let inside =
            (0..length).step_by(stride).map(|at| random.usize(at..length.min(at + stride)));
        let flips = inside.chain([8, length - 6]).map(|at| Some(flipped(intact, at)));
        let cuts = [0, length / 2].map(|length| Some(intact[..length].to_vec()));
        let absence = (name != "manifest.projects" && name != "settings").then_some(None);
        for damaged in flips.chain(cuts).chain(absence) {
            match damaged {
                Some(bytes) => fs::write(&path, bytes).unwrap(),
                None => fs::remove_file(&path).unwrap(),
            }
            let message = format!("{name} is damaged");
            repo.run(&["verify"]).fails_with(&message);
            for (question, right) in QUESTIONS.iter().zip(&right) {
                match repo.run(question) {
                    run if run.status == 0 => assert_eq!(run.out, *right, "{name}: {question:?}"),
                    run => {
                        run.fails_with(&message);
                        run.fails_with("run `srcdex index`");
                        assert!(right.starts_with(&run.out), "{name}: {question:?}: {run:#?}");
                    }
                }
            }
        }
        fs::write(path, intact).unwrap();
    }
    // The failed reads marked the index as damaged. The next update only checks and unmarks it.
    assert!(!repo.run(&["index"]).err.contains("repaired") && !folder.join("damaged").exists());
}

#[test]
fn index_alone_repairs_every_kind_of_file_and_keeps_its_options() {
    let repo = indexed();
    let folder = repo.index_folder();
    let mut right = answers(&repo);
    // The status has times and sizes.
    right.pop();
    let cut = |path: &Path| alter(path, &fs::read(path).unwrap()[..40]);
    let remove = |path: &Path| fs::remove_file(path).unwrap();
    for kind in ["segment", "snapshot", "catalog", "commits", "manifest", "projects"] {
        let damages: [&dyn Fn(&Path); 3] = [&flip_middle, &cut, &remove];
        for damage in &damages[..if kind == "projects" { 2 } else { 3 }] {
            damage(&files_of(&folder, kind).pop().unwrap());
            repo.run(&["verify"]).fails_with(&format!("{kind} is damaged"));
            repairs(repo.run_in("part1", &["index"]));
            let verified = repo.out(&["verify"]);
            assert!(
                verified.contains(&format!(" {} files", contents(&folder).len() - 1)),
                "{kind}"
            );
            assert_eq!(answers(&repo)[..right.len()], right, "{kind}");
        }
    }
}

#[test]
fn index_sees_by_itself_that_a_file_is_gone_or_was_written_to() {
    let repo = indexed();
    let folder = repo.index_folder();
    for kind in ["segment", "snapshot", "commits"] {
        let path = files_of(&folder, kind).remove(0);
        // The file's modification time must be later than the manifest's.
        std::thread::sleep(std::time::Duration::from_millis(50));
        fs::write(&path, flipped(&fs::read(&path).unwrap(), 100)).unwrap();
        repairs(repo.run(&["index"]));
        fs::remove_file(files_of(&folder, kind).remove(0)).unwrap();
        repairs(repo.run(&["index"]));
    }
    repo.out(&["verify"]);
}

/// Two repositories that were indexed one after the other, and so share no file.
fn two_projects() -> (Repo, PathBuf) {
    let repo = Repo::plain();
    for name in ["one", "two"] {
        repo.init(name);
        repo.commit_in(name, "first", &[("a.c", &format!("int tea, {name};"))]);
        assert_eq!(repo.run(&["index", name, "--index", "index"]).status, 0);
    }
    let folder = repo.root.join("index");
    (repo, folder)
}

fn run_on(tree: &Tree, arguments: &[&str]) -> Run {
    tree.run(&[arguments, &["--index", "index"]].concat())
}

#[test]
fn a_repair_reads_the_projects_that_need_it_and_no_other() {
    let (repo, folder) = two_projects();
    for kind in ["segment", "commits", "catalog", "manifest"] {
        flip_middle(&files_of(&folder, kind)[0]);
        run_on(&repo, &["verify"]).fails_with("damaged");
        let summary = repairs(run_on(&repo, &["index", "two"]));
        assert!(
            summary.contains(&format!("analysed {} in", u8::from(kind == "segment"))),
            "{summary}"
        );
        assert_eq!(run_on(&repo, &["search", "-l", "+tea +hist:first"]).out.lines().count(), 2);
    }

    // The newest segment is that of `one`. The other project need not even be there.
    fs::remove_dir_all(repo.root.join("two")).unwrap();
    fs::remove_file(files_of(&folder, "segment").pop().unwrap()).unwrap();
    repairs(run_on(&repo, &["index", "one"]));
    assert_eq!(run_on(&repo, &["grep", "-l", "tea"]).out, "one/a.c\ntwo/a.c\n");
}

#[test]
fn a_repair_does_not_drop_a_project_that_is_away() {
    let (repo, folder) = two_projects();
    fs::remove_dir_all(repo.root.join("one")).unwrap();
    fs::create_dir(repo.root.join("one")).unwrap();
    fs::remove_file(&files_of(&folder, "segment")[0]).unwrap();
    let before = contents(&folder);
    run_on(&repo, &["index", "two"]).fails_with("a repair would lose it");
    run_on(&repo, &["index", "two", "--rebuild"]).fails_with("a rebuild would lose it");
    assert_eq!(contents(&folder), before);
    repairs(run_on(&repo, &["index", "--remove", "one"]));
    assert_eq!(run_on(&repo, &["grep", "-l", "tea"]).out, "two/a.c\n");
}

#[test]
fn a_folder_that_is_no_index_is_left_as_it_is() {
    let cases: [&[(&str, &str)]; 6] = [
        &[("notes", "")],
        &[("lock", "mine")],
        &[("manifest", "mine")],
        &[("manifest", "mine"), ("lock", "")],
        &[("manifest", "mine"), ("lock", "4242\n"), ("1.segment", "mine")],
        &[("manifest.projects", "mine")],
    ];
    for files in cases {
        let repo = Repo::new();
        let url = format!("[[projects]]\nurl = \"file://{}\"", repo.root.display());
        repo.commit("first", &[("all.toml", &url)]);
        files.iter().for_each(|(name, text)| repo.write(format!("index/{name}"), text));
        let before = contents(&repo.root.join("index"));
        for command in [&["index", "."][..], &["index", ".", "--rebuild"], &["index", "all.toml"]] {
            run_on(&repo, command).fails_with("is not an index");
        }
        assert_eq!(run_on(&repo, &["verify"]).status, 2);
        assert_eq!(contents(&repo.root.join("index")), before);
    }
}

#[test]
fn the_remains_of_an_index_are_taken_over() {
    let tree = Tree::new(&[("src/a.c", "int tea;"), ("index/lock", ""), ("index/1.segment", "")]);
    assert_eq!(run_on(&tree, &["index", "src"]).status, 0);
    let folder = tree.root.join("index");
    for name in contents(&folder).into_keys().filter(|name| name != "lock") {
        fs::write(folder.join(name), "overwritten").unwrap();
    }
    repairs(run_on(&tree, &["index", "src"]));

    // A backup may lack the lock, and hold a file that is not srcdex's.
    fs::rename(folder.join("lock"), folder.join("note")).unwrap();
    fs::write(folder.join("manifest"), "").unwrap();
    repairs(run_on(&tree, &["index", "src"]));
    assert!(folder.join("note").exists());
    assert_eq!(run_on(&tree, &["grep", "-l", "tea"]).out, "src/a.c\n");
}

#[test]
fn damaged_or_lost_settings_lose_no_exclusion() {
    let tree = crate::Tree::new(&[("a.c", "tea"), ("secrets/b.c", "tea")]);
    tree.index(&["--exclude", "secrets/"]);
    let settings = tree.index_folder().join("settings");
    flip_middle(&settings);
    assert!(tree.index(&[]).contains("the options of the last update hold"));
    tree.check(&[("tea", "a.c:1")]);
    assert!(tree.out(&["verify"]).starts_with("ok"));
    fs::remove_file(settings).unwrap();
    tree.index(&[]);
    tree.check(&[("tea", "a.c:1")]);
}
