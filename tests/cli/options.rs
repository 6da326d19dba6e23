//! The options that an index keeps, and the folders that it knows.

use std::fs;

use crate::Tree;
use crate::history::Repo;

#[test]
fn options_last_until_they_are_reset() {
    let repo = Repo::new();
    repo.commit("Start", &[("a.c", "tea"), ("secrets/b.c", "tea"), ("out/c.c", "tea")]);
    repo.git(&["tag", "v1"]);
    repo.index(&["--exclude", "secrets/", "--rev", "v*"]);
    for again in [&["index", "."][..], &["index"], &["index", "../proj", "--rebuild"]] {
        repo.out(again);
        repo.check(&[("tea", "a.c:1 out/c.c:1"), ("tea rev:v1", "a.c:1 out/c.c:1")]);
    }
    repo.index(&["--exclude", "out/"]);
    repo.check(&[("tea", "a.c:1")]);
    repo.index(&["--reset", "--exclude", "a.c"]);
    repo.check(&[("tea", "out/c.c:1 secrets/b.c:1")]);
}

#[test]
fn without_a_folder_the_last_run_is_repeated() {
    let tree = Tree::new(&[("one/kit/a.c", "tea"), ("two/kit/b.c", "pot")]);
    let index = tree.root.with_file_name("index");
    let run = |folder, arguments: &[&str]| {
        crate::Run::from(
            tree.command(folder, arguments).env("SRCDEX_INDEX", &index).output().unwrap(),
        )
    };
    let files = || run("", &["grep", "-l", "."]).out;
    run("", &["index", "one/kit"]).says("kit: 1 file");
    tree.write("one/kit/c.c", "cup");
    for unrelated in ["two", "two/kit"] {
        run(unrelated, &["index"]).says("kit: 2 files");
        assert_eq!(files(), "kit/a.c\nkit/c.c\n");
    }
    run("", &["index", "two/kit"]).fails_with("add `--replace kit`");
    assert_eq!(files(), "kit/a.c\nkit/c.c\n");
    run("", &["index", "two/kit", "--replace", "kit"]).says("kit: 1 file");
    assert_eq!(files(), "kit/b.c\n");
}

#[test]
fn a_renamed_folder_is_one_project_and_keeps_its_exclusions() {
    let tree = Tree::new(&[("old/a.c", "tea"), ("old/secrets/b.c", "tea")]);
    tree.out(&["index", "old", "--exclude", "secrets/", "--index", "index"]);
    fs::rename(tree.root.join("old"), tree.root.join("new")).unwrap();
    tree.run(&["index", "new", "--index", "index"]).says("old: removed");
    assert_eq!(tree.out(&["grep", "-l", "tea", "--index", "index"]), "new/a.c\n");
}

#[test]
fn a_moved_index_finds_its_mirrors() {
    let repo = Repo::plain();
    repo.init("up");
    repo.commit_in("up", "Start", &[("a.c", "int tea;\n")]);
    repo.write("all.toml", format!("[[projects]]\nurl = \"file://{}/up\"", repo.root.display()));
    repo.out(&["index", "all.toml", "--index", "here"]);
    fs::rename(repo.root.join("here"), repo.root.join("there")).unwrap();
    fs::remove_dir_all(repo.root.join("up")).unwrap();
    assert!(repo.out(&["show", "HEAD", "--index", "there"]).contains("+int tea;"));
    repo.run(&["index", "--index", "there"]).says("nothing changed");
}

#[test]
fn settings_that_do_nothing_are_named() {
    let tree = Tree::new(&[("firmware/a.tpl", "int tea;")]);
    let index = |text: &str| {
        tree.write("../site.toml", text);
        tree.run(&["index", ".", "--projects", "--config", "../site.toml"])
    };
    for glob in [".tpl", "tpl"] {
        index(&format!("[languages]\n\"{glob}\" = \"c\""))
            .says("matches no file; did you mean `*.tpl`?");
    }
    assert!(!index("[languages]\n\"*.tpl\" = \"c\"").err.contains("srcdex:"));
    index("encoding = \"cp936\"").fails_with("did you mean `gbk`?");
    let run = index(
        "[access]\ntokens = 'keys'\n[[access.rules]]\nprojects = ['Firmware']\nusers = ['ann ']",
    );
    run.says("`Firmware`, which is no project; did you mean `firmware`?");
    run.says("did you mean `ann`?");
}

#[test]
fn utf_16_without_a_mark_is_read_when_it_is_named() {
    let wide: Vec<u8> = "int tea; // 缓存\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let setting = b"encoding = \"utf-16le\"".to_vec();
    let tree =
        Tree::indexed(&[("a.c", wide), ("b.c", b"int tea;\n".to_vec()), ("srcdex.toml", setting)]);
    tree.check(&[("defs:tea", "a.c:1 b.c:1"), ("缓存", "a.c:1")]);
}

#[test]
fn a_long_build_tells_a_log_how_far_it_is() {
    let repo = Repo::new();
    repo.commit("Start", &[("a.c", "int tea;\n")]);
    // This git waits until the log has a line.
    let git = "#!/bin/sh\nfor i in $(seq 600); do [ -s \"${0%/*}/../log\" ] || sleep 0.1; done\nPATH=${PATH#*:} exec git \"$@\"\n";
    repo.write("../bin/git", git);
    repo.run_limited(
        "chmod +x ../bin/git && PATH=$HOME/bin:$PATH && exec 2>../log",
        &["index", "."],
    );
    let log = fs::read_to_string(repo.root.join("../log")).unwrap();
    let phases = ["listing: ", "indexing: ", "writing: ", "history: "];
    assert!(
        phases.iter().any(|phase| log.starts_with(phase)) && log.contains("proj: 1 file"),
        "{log}"
    );
}

#[test]
fn an_exclusion_with_a_projects_name_follows_its_rename() {
    let tree =
        Tree::new(&[("old/a.c", "tea"), ("old/secrets/b.c", "tea"), ("kit/secrets/c.c", "tea")]);
    tree.index(&["--projects", "--exclude", "old/secrets/"]);
    fs::rename(tree.root.join("old"), tree.root.join("new")).unwrap();
    for _ in 0..2 {
        tree.index(&[]);
        assert_eq!(tree.hits("tea"), "kit/secrets/c.c:1 new/a.c:1");
    }
}

#[test]
fn a_moved_tree_keeps_its_exclusions_in_the_cache() {
    let tree = Tree::new(&[("old/a.c", "tea"), ("old/secrets/b.c", "tea"), ("old/out/c.c", "tea")]);
    tree.run_in("old", &["index", ".", "--exclude", "old/secrets/", "--exclude", "out/"])
        .says("1 file");
    fs::rename(tree.root.join("old"), tree.root.join("new")).unwrap();
    tree.run_in("new", &["index", "."]).says("1 file");
    assert_eq!(tree.run_in("new", &["grep", "-l", "tea"]).out, "a.c\n");
}

#[test]
fn a_part_of_an_indexed_tree_starts_with_its_exclusions() {
    let paths = ["a.c", "secrets/b.c", "out/c.c", "x/out/d.c", "x/gen/e.c", "tmp/f.c"];
    let tree = Tree::empty();
    paths.iter().for_each(|path| tree.write(format!("kit/lib/{path}"), "tea"));
    let globs =
        ["secrets/", "kit/l*/out/", "**/x/gen", "/tmp"].map(|glob| format!("--exclude={glob}"));
    tree.index(&[&["--projects"][..], &globs.each_ref().map(String::as_str)].concat());
    for folder in ["kit/lib", "kit"] {
        tree.run_in(folder, &["index", "."]).says("the same exclusions");
        let paths = tree.run_in(folder, &["grep", "-l", "tea"]).out.replace("lib/", "");
        assert_eq!(paths, "a.c\ntmp/f.c\nx/out/d.c\n", "{folder}");
    }
}

#[test]
fn a_project_that_cannot_take_a_new_exclusion_is_hidden_until_it_can() {
    let tree = Tree::new(&[("a/a.c", "tea"), ("a/secrets/key", "tea"), ("b/b.c", "tea")]);
    tree.write("all.toml", "[[projects]]\npath = 'a'\n[[projects]]\npath = 'b'\n");
    type Change = fn(&Tree);
    let troubles: [(Change, Change); 2] = [
        (
            |tree| tree.write("a/srcdex.toml", "bad = 1"),
            |tree| fs::remove_file(tree.root.join("a/srcdex.toml")).unwrap(),
        ),
        (
            |tree| fs::rename(tree.root.join("a"), tree.root.join("away")).unwrap(),
            |tree| fs::rename(tree.root.join("away"), tree.root.join("a")).unwrap(),
        ),
    ];
    for (spoil, mend) in troubles {
        tree.out(&["index", "all.toml", "--reset"]);
        spoil(&tree);
        tree.run(&["index", "all.toml"]).fails_with("project a was not updated");
        assert_eq!(tree.out(&["grep", "-l", "tea"]), "a/a.c\na/secrets/key\nb/b.c\n");

        tree.run(&["index", "all.toml", "--exclude", "secrets/"]).fails_with("was not updated");
        for command in ["grep", "search"] {
            let run = tree.run(&[command, "-l", "tea"]);
            assert_eq!(run.out, "b/b.c\n");
            run.says("hidden until an update applies its new exclusions");
        }
        mend(&tree);
        tree.out(&["index", "all.toml"]);
        let run = tree.run(&["grep", "-l", "tea"]);
        assert_eq!((&*run.out, &*run.err), ("a/a.c\nb/b.c\n", ""));
    }
}

#[test]
fn a_group_or_a_token_for_nobody_is_named() {
    let tree = Tree::new(&[("firmware/a.c", "tea")]);
    tree.write(
        "../site.toml",
        "[[groups]]\nname = 'g'\nprojects = ['Firmware']\n[access]\ntokens = 'keys'\n",
    );
    assert!(
        tree.index(&["--projects", "--config", "../site.toml"])
            .contains("did you mean `firmware`?")
    );
    tree.run(&["token", "create", "x", "--user", "ann ", "--config", "../site.toml"])
        .fails_with("did you mean `ann`?");
}
