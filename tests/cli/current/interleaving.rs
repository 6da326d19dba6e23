//! Random changes and queries with no pause between them. Every answer equals a plain scan's.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::{Live, eventually, is_running, signal};
use crate::history::Repo;

const WORDS: [&str; 5] = ["tea", "pot", "cup", "urn", "mug"];
const STEPS: usize = 150;

/// The files below `folder`, or else its folders, without git's own.
fn entries(folder: &Path, wants_folders: bool) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.ends_with(".git") {
            continue;
        }
        found.extend(path.is_dir().then(|| entries(&path, wants_folders)).into_iter().flatten());
        found.extend((path.is_dir() == wants_folders).then_some(path));
    }
    found.sort();
    found
}

fn plain_scan(root: &Path, word: &str) -> Vec<String> {
    let mut hits = Vec::new();
    for file in entries(root, false) {
        let shown = file.strip_prefix(root).unwrap().display().to_string();
        let text = fs::read_to_string(&file).unwrap();
        let lines = (1..).zip(text.lines()).filter(|(_, line)| line.contains(word));
        hits.extend(lines.map(|(number, line)| format!("{shown}:{number}:{line}")));
    }
    hits.sort();
    hits
}

/// Texts often have the same size, so that only their times tell them apart.
fn random_text(random: &mut Rng) -> String {
    let mut word = || WORDS[random.usize(..WORDS.len())];
    format!("{} {}\n{}\n", word(), word(), word())
}

/// Makes one change, and describes it.
fn change(live: &Live, random: &mut Rng, step: usize) -> String {
    let file = random.choice(entries(&live.root, false));
    let folder = random.choice(entries(&live.root, true));
    let parent = random.choice(entries(&live.root, true)).filter(|_| random.bool());
    let fresh = parent.unwrap_or(live.root.clone()).join(format!("n{step}"));
    let text = random_text(random);
    let kind = random.u8(..12);
    match (kind, &file, &folder) {
        (0..=2, Some(file), _) => fs::write(file, text).unwrap(),
        (3, Some(file), _) => {
            // As editors save.
            fs::write(&fresh, text).unwrap();
            fs::rename(&fresh, file).unwrap();
        }
        (4, Some(file), _) => fs::rename(file, &fresh).unwrap(),
        (5, Some(file), _) => {
            fs::remove_file(file).unwrap();
            if random.bool() {
                live.write(file.join("inner.c"), text);
            }
        }
        (6, _, Some(folder)) if !fresh.starts_with(folder) => {
            fs::rename(folder, &fresh).unwrap();
            live.write(fresh.join("moved.c"), text);
        }
        (7, _, Some(folder)) => {
            fs::remove_dir_all(folder).unwrap();
            if random.bool() {
                live.write(folder.join("again.c"), text);
            }
        }
        (8, ..) => {
            live.commit("Work", &[]);
            live.git(&["checkout", ["main", "side"][random.usize(..2)]]);
        }
        (9, ..) => live.write(fresh.join("deep/er/new.c"), text),
        _ => live.write(&fresh, text),
    }
    format!("{kind}: {file:?} {folder:?} {fresh:?}")
}

fn interleave(seed: u64) {
    let random = &mut Rng::with_seed(seed);
    let repo = Repo::new();
    repo.commit("Start", &[("a.c", "tea\n"), ("d/b.c", "pot\n")]);
    repo.git(&["branch", "side"]);
    let live = Live::of(repo, &[]);
    let mut watchers = Vec::new();
    let mut history = Vec::new();
    for step in 0..STEPS {
        history.push(change(&live, random, step));
        match random.u8(..25) {
            0 | 1 => {
                watchers.extend(live.watcher().inspect(|&pid| signal("KILL", pid)));
                history.push("killed".into());
            }
            2 => drop(live.index(&[])),
            3..=9 => continue,
            _ => {}
        }
        let word = WORDS[random.usize(..WORDS.len())];
        let arguments: &[&str] = match random.u8(..8) {
            0 => &["grep", "-n", word, "--no-watcher"],
            1 | 2 => &["search", word],
            _ => &["grep", "-n", word],
        };
        let run = live.ask(arguments);
        let mut lines: Vec<&str> = run.out.lines().collect();
        lines.sort();
        assert_eq!(lines, plain_scan(&live.root, word), "seed {seed}, {arguments:?}: {history:#?}");
        assert!(run.err.is_empty() && run.status == i32::from(lines.is_empty()), "{run:#?}");
    }
    watchers.extend(live.watcher());
    live.ask(&["stop"]);
    eventually("no watcher is left", || !watchers.iter().any(|&pid| is_running(pid)));
    assert_eq!(live.run(&["verify"]).status, 0);
}

/// `SRCDEX_SEEDS=100..200` runs more.
#[test]
fn every_answer_equals_a_plain_scan() {
    let seeds = std::env::var("SRCDEX_SEEDS").unwrap_or("0..3".into());
    let (start, end) = seeds.split_once("..").unwrap();
    (start.parse().unwrap()..end.parse().unwrap()).for_each(interleave);
}
