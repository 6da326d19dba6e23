//! Input beyond a limit is refused. Input just within it takes bounded memory and time.

#![cfg(unix)]

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use crate::{Run, Tree};

/// The system ends a process that goes beyond a gibibyte of data or a minute of work.
fn capped(tree: &Tree, arguments: &[&str]) -> Run {
    tree.run_limited("ulimit -d 1048576 && ulimit -t 60", arguments)
}

#[test]
fn queries_and_regexes() {
    let tree = Tree::indexed(&[("a.c", "int tea;\n")]);
    for (query, refusal) in [
        ("tea ".repeat(10_000), "longer than 32768 bytes"),
        ("tea ".repeat(1025), "more than 1024 terms"),
        ("(".repeat(65) + "tea" + &")".repeat(65), "nested more than 64 deep"),
        ("full:/.*a.{30}/".into(), "too complex"),
        (format!("\"{}\"", "a ".repeat(8000)), "more than 1024 terms"),
        (
            Vec::from_iter((0..900).map(|n| format!("full:/[a-z]*a[a-z]{{11}}{n}/"))).join(" OR "),
            "too complex",
        ),
        (r"re:/(\w{1000}){1000}/".into(), "too large to compile"),
        (r"re:/\w{200}/ ".repeat(1000), "too large to compile"),
    ] {
        let run = capped(&tree, &["search", &query]);
        run.fails_with(refusal);
        assert!(run.err.len() < 1000, "{refusal}");
    }
    capped(&tree, &["grep", r"(\w{1000}){1000}"]).fails_with("too large to compile");
    capped(&tree, &["grep", &("(".repeat(9000) + &")".repeat(9000))]).fails_with("nest");
    for query in [
        "tea ".repeat(1024),
        "*e* ".repeat(1024),
        "re:/t.a/ ".repeat(1024),
        "(".repeat(64) + "tea" + &")".repeat(64),
        format!("tea OR \"{}\"", "a ".repeat(1023)),
    ] {
        assert_eq!(capped(&tree, &["search", "-l", &query]).out, "a.c\n");
    }
}

#[test]
fn a_wildcard_stands_for_any_number_of_words() {
    let tree = Tree::indexed(&[("a", String::from_iter((0..100_000).map(|n| format!("w{n}\n"))))]);
    assert_eq!(capped(&tree, &["search", "--count", "w*"]).out, "a:100000\n");
}

#[test]
fn deep_source_and_an_archive_that_expands() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all("boom\n".repeat(200_000).as_bytes()).unwrap();
    let tree = Tree::new(&[("bomb.txt.gz", encoder.finish().unwrap().repeat(2000))]);
    let nested = |open: &str, close: &str| open.repeat(50_000) + " tea " + &close.repeat(50_000);
    let paths = ["a.cpp", "a.java", "a.js", "a.mlir", "a.py", "a.rb", "a.rs", "a.td"];
    for path in paths {
        tree.write(path, [nested("f {", "}"), nested("(", ")"), nested("a<", ">")].join("\n"));
    }
    assert_eq!(capped(&tree, &["index", ".", "--threads", "2"]).status, 0);
    assert_eq!(tree.out(&["search", "-l", "--sort", "fullpath", "tea"]), paths.join("\n") + "\n");
    assert!(tree.out(&["status"]).contains("bomb.txt.gz: unpacked only in part\n"));
    for path in paths {
        assert!(capped(&tree, &["def", &format!("{path}:1:150002")]).status < 2, "{path}");
    }
}

#[test]
fn a_limit_holds_within_one_file() {
    let calls = "  pour();\n".repeat(5000);
    let tree =
        Tree::indexed(&[("a.c", format!("void pour(void) {{}}\nvoid all(void) {{\n{calls}}}\n"))]);
    for command in ["refs", "callers"] {
        let run = capped(&tree, &[command, "pour", "--limit", "10", "--json"]);
        assert!((10..=11).contains(&run.json().len()), "{command}: {}", run.json().len());
        run.says("limit");
    }
    assert_eq!(capped(&tree, &["refs", "pour", "--json"]).json().len(), 5001);
}

#[test]
fn a_limit_on_the_size_of_files_is_named() {
    let tree = Tree::new(&[("a", String::from_iter((0..100_000).map(|n| format!("w{n}\n"))))]);
    tree.run_limited("ulimit -f 16", &["index", "."]).fails_with("File too large");
    tree.index(&[]);
    tree.check(&[("w99999", "a:100000")]);
}
