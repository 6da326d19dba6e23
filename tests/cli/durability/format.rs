//! Indexes that other versions wrote.

use std::fs;
use std::path::Path;

use super::contents;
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
fn a_newer_format_is_refused_by_name_and_left_alone() {
    let tree = released();
    tree.write("pantry/a.c", "int flour;");
    let folder = tree.root.join("index");
    // Only the magic and the version are alike in all formats.
    for name in contents(&folder).keys() {
        fs::write(folder.join(name), b"srcdex\0\0\x03\0\0\0whatever comes next").unwrap();
    }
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
        run_on(&tree, command).fails_with("has format 3, and this srcdex reads up to format 2");
    }
    assert_eq!(contents(&folder), before);
}
