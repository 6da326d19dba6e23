//! Unusual content that is indexed, and how answers report content that is not.

#![cfg(unix)]

use std::io::Write;
use std::os::unix::fs::symlink;

use flate2::{Compression, write::GzEncoder};

use crate::Tree;
use crate::history::Repo;

const TEA: &str = "int tea(void) { return 1; }\n";

/// Each of `commands` finds something, and says in one line what it may lack.
#[track_caller]
fn assert_gap_reported(tree: &Tree, commands: &[&str], gap: &str) {
    for command in commands {
        let run = tree.run(&command.split(' ').collect::<Vec<_>>());
        let is_reported = run.err.contains("results may be incomplete") && run.err.contains(gap);
        assert!(
            run.status == 0 && is_reported && run.err.lines().count() == 1,
            "{command}: {run:#?}"
        );
    }
}

#[track_caller]
fn assert_silent(tree: &Tree, arguments: &[&str]) {
    let run = tree.run(arguments);
    assert!(run.status == 0 && run.err.is_empty(), "{arguments:?}: {run:#?}");
}

#[test]
fn a_source_file_with_a_nul_is_searched_and_grep_says_what_ripgrep_leaves_out() {
    let tree = Tree::indexed(&[
        ("key.ts", "function join(a, b) {\n  return a + \"\0\" + b;\n}\n"),
        ("use.ts", "join(1, 2);\n"),
    ]);
    tree.check(&[("defs:join", "key.ts:1"), ("join", "key.ts:1 use.ts:1")]);
    assert_eq!(tree.out(&["grep", "-l", "join"]), "use.ts\n");
    assert_gap_reported(&tree, &["grep join"], "key.ts");
    assert_silent(&tree, &["grep", "1, 2"]);
    assert_eq!(tree.out(&["grep", "-l", "join", "key.ts"]), "key.ts\n");
}

#[test]
fn what_git_tracks_is_indexed_though_a_rule_names_it() {
    let repo = Repo::new();
    repo.commit("Start", &[("build/rules.py", "tea"), (".clang-format", "tea")]);
    repo.write(".gitignore", "build/\n.*\n/parts/\n*.{log,tmp}\n");
    ["build/made.o", ".cache", "x.log"].iter().for_each(|path| repo.write(path, "tea"));
    repo.index(&[]);
    repo.check(&[("tea", ".clang-format:1 build/rules.py:1 x.log:1")]);
    repo.git(&["add", "--force", "build/made.o"]);
    repo.git(&["rm", "--cached", ".clang-format"]);
    repo.index(&[]);
    repo.check(&[("tea", "build/made.o:1 build/rules.py:1 x.log:1")]);
}

#[test]
fn dotted_projects_and_nested_bare_repositories_are_indexed() {
    let repo = Repo::plain();
    repo.init("../up");
    repo.commit_in("../up", "Brew", &[("a.c", TEA)]);
    repo.git(&["clone", "--bare", "../up", "team/kit.git"]);
    repo.write(".github/ci.yml", "job: tea\n");
    repo.index(&["--projects"]);
    repo.check(&[("tea", ".github/ci.yml:1 team/kit.git/a.c:1")]);
    assert_eq!(repo.found("hist:brew"), "team/kit.git/a.c");
}

#[test]
fn a_second_work_tree_inside_the_tree_is_not_indexed_again() {
    let repo = Repo::new();
    repo.commit("Start", &[("a.c", TEA)]);
    repo.git(&["worktree", "add", ".trees/one"]);
    repo.index(&[]);
    repo.check(&[("defs:tea", "a.c:1")]);
}

#[test]
fn a_link_is_found_by_its_name_and_leads_to_its_target() {
    let tree = Tree::new(&[("base/pot.c", TEA)]);
    symlink("base/pot.c", tree.root.join("kettle.c")).unwrap();
    symlink("base", tree.root.join("current")).unwrap();
    tree.index(&[]);
    tree.check(&[("file:kettle.c", "kettle.c"), ("tea", "base/pot.c:1")]);
    assert_silent(&tree, &["search", "tea"]);
    for path in ["kettle.c", "current/pot.c"] {
        assert!(tree.out(&["lines", "tea", path]).contains("int tea"), "{path}");
    }
}

#[test]
fn a_gap_is_told_with_each_answer_that_it_bears_on() {
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12\n",
        "0".repeat(64)
    );
    type MakeGap<'a> = &'a dyn Fn(&Repo);
    let cases: [(&str, MakeGap); 4] = [
        ("link out of the project", &|repo| {
            repo.write("../elsewhere/b.c", TEA);
            symlink("../elsewhere", repo.root.join("vendor")).unwrap();
        }),
        ("outside the sparse checkout", &|repo| {
            repo.commit("More", &[("vendor/b.c", TEA)]);
            repo.git(&["sparse-checkout", "set", "src"]);
        }),
        ("Git LFS pointer", &|repo| repo.write("vendor/b.c", &pointer)),
        ("binary data in a source file", &|repo| {
            repo.write("vendor/b.c", TEA.to_owned() + &"\0".repeat(99))
        }),
    ];
    for (gap, make) in cases {
        let repo = Repo::new();
        repo.commit("Start", &[("src/a.c", &format!("{TEA}int pour(void) {{ return tea(); }}\n"))]);
        make(&repo);
        repo.index(&[]);
        let commands =
            ["search tea", "search defs:tea", "grep tea", "def tea", "refs tea", "callers tea"];
        assert_gap_reported(&repo, &commands, gap);
        assert_silent(&repo, &["search", "tea file:/src/**"]);
        assert_silent(&repo, &["grep", "tea", "src"]);
    }
}

#[test]
fn an_archive_that_is_cut_may_hide_text_but_no_definition() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    (0..50_000).for_each(|line| writeln!(encoder, "line {line}").unwrap());
    let packed = encoder.finish().unwrap();
    let tree =
        Tree::indexed(&[("a.c", TEA.as_bytes()), ("log.txt.gz", &packed[..packed.len() / 2])]);
    assert_gap_reported(&tree, &["search tea"], "log.txt.gz");
    assert_silent(&tree, &["search", "tea lang:c"]);
    assert_silent(&tree, &["def", "tea"]);
}

#[test]
fn compiled_code_that_is_cut_hides_no_source() {
    let object = [&b"\x7fELF"[..], &[0; 20]].concat();
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&object).unwrap();
    let tree = Tree::indexed(&[
        ("a.c", TEA.into()),
        ("core.gz", encoder.finish().unwrap()),
        ("core", object),
    ]);
    assert!(tree.out(&["status"]).contains("core.gz: unpacked only in part"));
    assert_silent(&tree, &["search", "tea"]);
}

#[test]
fn a_file_without_definitions_is_told_of_only_if_it_has_the_name() {
    let deep = format!("{} int tea; {}", "namespace n {".repeat(5000), "}".repeat(5000));
    let tree = Tree::indexed(&[("a.c", format!("{TEA}int pot;\n")), ("deep.cpp", deep)]);
    assert_gap_reported(&tree, &["search defs:tea", "def tea", "refs tea"], "deep.cpp");
    assert_silent(&tree, &["search", "tea"]);
    assert_silent(&tree, &["search", "defs:pot"]);
    assert_silent(&tree, &["def", "pot"]);

    let tree = Tree::new(&[("a.c", TEA), ("b.pas", "procedure tea;\nbegin end;\n")]);
    tree.run_limited("PATH=/nowhere", &["index", "."]).says("proj: 2 files");
    assert_gap_reported(&tree, &["search defs:tea", "def tea"], "b.pas");
}

#[test]
fn a_stale_project_is_told_of_until_it_is_mended() {
    let tree = Tree::new(&[("p/a.c", TEA), ("q/b.c", TEA)]);
    tree.index(&["--projects"]);
    tree.write("q/srcdex.toml", "nonsense");
    tree.run(&["index"]).fails_with("srcdex.toml:1");
    assert_gap_reported(
        &tree,
        &["search tea", "grep tea", "def tea"],
        "project q is not up to date",
    );
    assert_silent(&tree, &["search", "tea project:p"]);
    assert_eq!(tree.run(&["status", "--json"]).json()[0]["failures"][0]["project"], "q");
    tree.write("q/srcdex.toml", "");
    tree.index(&[]);
    assert_silent(&tree, &["search", "tea"]);
}

#[test]
fn blame_says_where_a_shallow_clone_is_cut() {
    let repo = Repo::plain();
    repo.init("../up");
    repo.commit_in("../up", "Start", &[("a.c", "one\n")]);
    let cut = repo.commit_in("../up", "More", &[("a.c", "one\ntwo\n")]);
    repo.commit_in("../up", "Last", &[("b.c", "three\n")]);
    repo.git(&["clone", "--depth=2", &format!("file://{}/../up", repo.root.display()), "."]);
    repo.index(&[]);
    let run = repo.run(&["blame", "a.c"]);
    run.says("shallow");
    run.says(&cut[..7]);
    assert_silent(&repo, &["blame", "b.c"]);
}

/// The program stands in for a ctags that hangs once, as on a machine that is short of memory.
#[test]
fn requires_ctags_an_analysis_that_timed_out_is_tried_again() {
    let tree = Tree::indexed(&[("srcdex.toml", "parse_seconds = 1")]);
    tree.require_ctags();
    let script = r#"#!/bin/sh
ctags "$@" | while IFS= read -r line; do
  case $line in *'"tea"'*) [ -e "${0%/*}/hangs" ] && sleep 5 ;; esac
  printf '%s\n' "$line"
done
"#;
    tree.write("../slow-ctags", script);
    tree.write("../hangs", "");
    tree.write("b.pas", "procedure tea;\nbegin end;\n");
    let index = || {
        tree.run_limited(
            "chmod +x ../slow-ctags && export SRCDEX_CTAGS=$HOME/slow-ctags",
            &["index"],
        )
    };
    index().says("1 added");
    tree.run(&["search", "defs:tea"]).says("time limit");
    std::fs::remove_file(tree.root.join("../hangs")).unwrap();
    index().says("analysed 1");
    assert_silent(&tree, &["search", "defs:tea"]);
}

#[test]
fn a_pause_of_the_machine_costs_no_definitions() {
    let source = String::from_iter((0..20_000).map(|n| format!("def f{n}(a):\n    return a\n")));
    let tree = Tree::new(&[("a.py", &*source), ("srcdex.toml", "parse_seconds = 4")]);
    let mut indexer =
        tree.command("", &["index", "."]).stderr(std::process::Stdio::null()).spawn().unwrap();
    let pause = format!("sleep 0.15; kill -STOP {0}; sleep 4.2; kill -CONT {0}", indexer.id());
    assert!(std::process::Command::new("sh").args(["-c", &pause]).status().unwrap().success());
    assert!(indexer.wait().unwrap().success());
    tree.check(&[("defs:f19999", "a.py:39999")]);
}

#[test]
fn a_stray_nul_does_not_hide_text_of_an_unknown_language() {
    let text = "some text\n".repeat(9) + "x\0y\nneedle\n";
    let tree = Tree::indexed(&[("a.vue", &text), ("b.md", &text)]);
    tree.check(&[("needle", "a.vue:11 b.md:11")]);
}

#[test]
fn an_update_that_cannot_write_is_told_with_later_answers() {
    let tree = Tree::indexed(&[("a.c", TEA)]);
    let mut random = fastrand::Rng::with_seed(1);
    tree.write("b.txt", (0..50_000).map(|_| format!("{}\n", random.u64(..))).collect::<String>());
    tree.run_limited("ulimit -f 60", &["index"]).fails_with("File too large");
    assert_gap_reported(&tree, &["search tea", "grep tea"], "is not up to date");
    tree.run(&["outline", "b.txt"]).fails_with("File too large");
    tree.index(&[]);
    assert_silent(&tree, &["search", "tea"]);
}
