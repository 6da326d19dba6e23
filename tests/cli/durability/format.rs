//! Indexes that other versions wrote.

use std::fs;
use std::path::Path;

use bstr::ByteSlice;

use super::contents;
use super::rig::names_in;
use crate::history::Repo;
use crate::{Run, Tree};

/// A tree with a copy of the index that `format-1/README.md` describes.
fn released() -> Tree {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/durability/format-1/index");
    let tree = Tree::empty();
    contents(&fixture).iter().for_each(|(name, bytes)| tree.write(format!("index/{name}"), bytes));
    tree
}

fn run_on(tree: &Tree, arguments: &[&str]) -> Run {
    tree.run(&[arguments, &["--index", "index"]].concat())
}

#[track_caller]
fn check_answers(tree: &Tree) {
    let rows = |query| {
        let hits = run_on(tree, &["search", "--json", "--sort", "fullpath", query]).json();
        let row = |hit: &serde_json::Value| {
            let text = |key| hit[key].as_str().unwrap_or("-").to_owned();
            format!("{}:{} {} {}", text("path"), hit["line"], text("kind"), text("scope"))
        };
        hits.iter().map(row).collect::<Vec<_>>().join(", ")
    };
    for (query, expected) in [
        ("defs:boil", "kitchen/kettle.c:3 function boil"),
        ("refs:boil", "kitchen/kettle.c:3 function boil, kitchen/kettle.c:4 - pour"),
        ("defs:brew lang:python", "kitchen/brew.py:1 function brew"),
        ("water in:comment", "kitchen/kettle.c:1 - -"),
        ("\"green tea\" in:string", "kitchen/brew.py:2 - brew"),
        ("*ettl* in:comment", ""),
        ("defs:bioll~", "kitchen/kettle.c:3 function boil"),
        ("*eave* in:code", "kitchen/brew.py:1 argument brew"),
        ("café", "kitchen/latin.c:1 - -"),
        ("\"shelf 599 holds\"", "kitchen/stock.txt:599 - -"),
        ("path:photo", "kitchen/photo.bin:null - -"),
        ("text:\">= 100\"", ""),
        ("text:\">= 100\" rev:v1", "kitchen/kettle.c:3 - boil"),
        ("defs:brew rev:v1", "kitchen/tea.py:1 function brew"),
    ] {
        assert_eq!(rows(query), expected, "{query}");
    }
    let out = |arguments: &[&str]| run_on(tree, arguments).out;
    let stock = (1..=600).map(|shelf| format!("shelf {shelf} holds cups, saucers and spoons\n"));
    assert_eq!(out(&["grep", "-I", r"cups, s\w+ and"]), stock.collect::<String>());
    assert_eq!(out(&["grep", "-c", r"(?-u)caf\xE9"]), "kitchen/latin.c:1\n");
    assert!(out(&["callers", "boil"]).starts_with("kitchen/kettle.c:4:"));
    assert!(out(&["status"]).contains("photo.bin: binary"));

    let commits = run_on(tree, &["search", "--json", "hist:stock file:brew.py"]).json();
    let commit = ["text", "author", "date"].map(|key| commits[0][key].as_str().unwrap());
    assert_eq!(commit, ["Stock the kitchen", "Fixture", "2024-01-01T12:00:00+01:00"]);
    let touched = out(&["search", "-l", "--sort", "fullpath", "hist:mountains"]);
    assert_eq!(touched, "kitchen/brew.py\nkitchen/kettle.c\n");
    assert!(out(&["verify"]).starts_with("ok"));
}

#[test]
fn an_index_of_the_released_format_answers_and_takes_updates() {
    let tree = released();
    check_answers(&tree);
    // So many small segments are merged, the old one among them.
    for round in 0..4 {
        tree.write(format!("pantry/{round}.c"), format!("int flour_{round};"));
        let run = run_on(&tree, &["index", "pantry"]);
        assert!(run.status == 0 && !run.err.contains("repaired"), "{run:#?}");
    }
    assert!(!tree.root.join("index/1.segment").exists());
    assert_eq!(run_on(&tree, &["grep", "-l", "flour"]).out.lines().count(), 4);
    check_answers(&tree);
}

#[test]
fn the_first_update_rewrites_old_segments_without_their_sources() {
    let tree = released();
    tree.write("pantry/a.c", "int flour;");
    assert_eq!(run_on(&tree, &["index", "pantry"]).status, 0);
    assert!(!tree.root.join("index/1.segment").exists());
    check_answers(&tree);
}

/// Rewrites an index file as a later release might, with valid checksums.
fn rewrite(path: &Path, edit: impl FnOnce(&mut u32, &mut Vec<Vec<u8>>)) {
    let old = fs::read(path).unwrap();
    let u32_at = |at: usize| u32::from_le_bytes(*old[at..].first_chunk().unwrap());
    let count = u32_at(old.len() - 8) as usize;
    let ends = (0..count).map(|section| u32_at(old.len() - 8 - 8 * (count - section)) as usize);
    let bounds: Vec<usize> = [12].into_iter().chain(ends).collect();
    let mut sections = bounds.array_windows().map(|&[start, end]| old[start..end].into()).collect();
    let mut version = u32_at(8);
    edit(&mut version, &mut sections);

    let mut body = [&old[..8], &version.to_le_bytes()].concat();
    let mut table = Vec::new();
    for section in &sections {
        body.extend(section);
        table.extend((body.len() as u64).to_le_bytes());
    }
    table.extend((sections.len() as u32).to_le_bytes());
    table.extend(crc32fast::hash(&table).to_le_bytes());
    let sums = body.chunks(1024).flat_map(|page| crc32fast::hash(page).to_le_bytes()).collect();
    fs::write(path, [body, sums, table].concat()).unwrap();
}

#[track_caller]
fn check_refused_and_left_alone(tree: &Tree, message: &str) {
    tree.write("pantry/a.c", "int flour;");
    let folder = tree.root.join("index");
    let before = contents(&folder);
    for command in [
        &["search", "boil"][..],
        &["grep", "boil"],
        &["status"],
        &["verify"],
        &["index", "pantry"],
        &["index", "pantry", "--rebuild"],
        &["index", "--remove", "kitchen"],
        &["serve", "--no-index", "--listen", "127.0.0.1:0"],
    ] {
        run_on(tree, command).fails_with(message);
    }
    assert_eq!(contents(&folder), before);
}

#[test]
fn a_newer_format_is_refused_by_name_and_left_alone() {
    let tree = released();
    let folder = tree.root.join("index");
    // Only the magic and the version are alike in all formats.
    for name in contents(&folder).keys() {
        fs::write(folder.join(name), b"srcdex\0\0\x03\0\0\0whatever comes next").unwrap();
    }
    check_refused_and_left_alone(&tree, "has format 3, and this srcdex reads up to format 2");
}

#[test]
fn an_unknown_feature_is_refused_by_name_and_left_alone() {
    let tree = released();
    rewrite(&tree.root.join("index/manifest"), |_, sections| {
        *sections = vec![b"no longer JSON".into(), br#"["relative-mirrors","shards"]"#.into()];
    });
    let message = "manifest needs the feature `shards`, which this srcdex lacks; upgrade srcdex";
    check_refused_and_left_alone(&tree, message);
}

#[test]
fn a_newer_version_of_one_file_is_refused_by_name() {
    for name in ["1.segment", "7.snapshot", "6.catalog", "5.commits"] {
        let tree = released();
        rewrite(&tree.root.join("index").join(name), |version, _| *version = 99);
        for command in [&["search", "hist:stock"][..], &["verify"]] {
            run_on(&tree, command).fails_with(&format!("{name} has format 99"));
        }
    }
}

#[test]
fn unknown_sections_are_ignored() {
    let tree = released();
    let folder = tree.root.join("index");
    for name in contents(&folder).keys() {
        rewrite(&folder.join(name), |_, sections| {
            // The empty ones stand for the optional sections that format 1 lacks.
            sections.resize(100, Vec::new());
            sections.push(b"from a later release".into());
        });
    }
    check_answers(&tree);
    tree.write("pantry/a.c", "int flour;");
    let run = run_on(&tree, &["index", "pantry"]);
    assert!(run.status == 0 && !run.err.contains("repaired"), "{run:#?}");
    check_answers(&tree);
}

#[test]
fn a_moved_index_keeps_the_history_of_its_mirrors() {
    let repo = Repo::plain();
    for name in ["local", "up"] {
        repo.init(name);
        repo.commit_in(name, "Start", &[(&format!("{name}.c"), "int tea;\n")]);
    }
    let url = format!("file://{}/up", repo.root.display());
    repo.write("all.toml", format!("[[projects]]\nurl = '{url}'\n[[projects]]\npath = 'local'"));
    repo.out(&["index", "all.toml", "--index", "here"]);
    // The mirror's path sorts before `local` at first, and after it once the index has moved.
    let moved = repo.root.join("there");
    fs::rename(repo.root.join("here"), &moved).unwrap();

    let files_named = |suffix: &str| {
        let names = names_in(&moved).unwrap().into_iter();
        names.filter(|name| name.ends_with(suffix)).collect::<Vec<_>>()
    };
    let text_of = |name: &str| fs::read(moved.join(name)).unwrap().to_str_lossy().into_owned();
    for name in ["manifest", "manifest.projects", &files_named(".catalog")[0]] {
        let text = text_of(name);
        assert!(text.contains("\"mirrors/up/git") && !text.contains("/here/"), "{text}");
    }
    assert!(text_of("manifest").contains(r#""relative-mirrors""#));

    let commits = files_named(".commits");
    let touched = ["search", "-l", "--sort", "fullpath", "hist:start", "--index", "there"];
    assert_eq!(repo.out(&touched), "local/local.c\nup/up.c\n");
    repo.out(&["index", "--index", "there"]);
    assert_eq!(files_named(".commits"), commits);
}
