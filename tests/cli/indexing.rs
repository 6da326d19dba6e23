//! `index`, `status` and `verify`, and finding the index.

use std::fs;
use std::process::Command;
use std::time::Duration;

use crate::Tree;

#[test]
fn a_missing_index_names_the_command_that_makes_one() {
    let tree = Tree::empty();
    tree.run(&["search", "tea"]).fails_with("`srcdex index DIR`");
    tree.run(&["grep", "--index", "../none", "tea"])
        .fails_with("`srcdex index --index ../none DIR`");
    tree.run(&["index", "absent"]).fails_with("cannot index absent");
}

#[test]
fn an_update_reads_only_what_changed() {
    let tree =
        Tree::new(&[("same", "tea"), ("edited", "old"), ("moved", "cup"), ("deleted", "pot")]);
    // A file that is read in the instant of its last change is read once more, to be sure.
    std::thread::sleep(Duration::from_millis(50));
    assert!(tree.index(&[]).contains("proj: 4 files (4 added)\nread 4 files"));
    assert!(tree.index(&[]).contains("(nothing changed)\nread 0 files"));
    tree.write("edited", "new");
    fs::rename(tree.root.join("moved"), tree.root.join("renamed")).unwrap();
    fs::remove_file(tree.root.join("deleted")).unwrap();
    assert!(tree.index(&[]).contains("3 files (1 changed, 1 renamed, 1 removed)\nread 2 files"));
    tree.check(&[("old OR pot", ""), ("tea OR new OR cup", "edited:1 renamed:1 same:1")]);
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let tree = Tree::indexed(&[("a", "old")]);
    let modified = tree.root.join("a").metadata().unwrap().modified().unwrap();
    tree.write("a", "new");
    fs::File::options()
        .write(true)
        .open(tree.root.join("a"))
        .unwrap()
        .set_modified(modified)
        .unwrap();
    tree.index(&[]);
    tree.check(&[("new", "a:1")]);
}

#[test]
fn copies_are_stored_once_and_the_index_stands_alone() {
    let mut random = fastrand::Rng::with_seed(5);
    let text: String = (0..20_000).map(|_| format!("word{}\n", random.u32(..))).collect();
    let tree = Tree::indexed(&[("a", &text)]);
    let size = || tree.run(&["status", "--json"]).json()[0]["bytes"].as_u64().unwrap();
    let alone = size();
    tree.write("copy/a", &text);
    tree.index(&[]);
    assert!(size() < alone + 1000);
    fs::remove_dir_all(&tree.root).unwrap();
    fs::create_dir(&tree.root).unwrap();
    assert_eq!(tree.out(&["grep", "-c", "word"]), "a:20000\ncopy/a:20000\n");
}

#[test]
fn paths_are_relative_inside_the_tree_and_named_outside() {
    let tree = Tree::indexed(&[("top.c", "tea"), ("sub/in.c", "tea"), ("sub2/far.c", "tea")]);
    assert_eq!(tree.run_in("sub", &["grep", "-l", "tea"]).out, "in.c\n");
    assert_eq!(tree.run_in("sub", &["grep", "-l", "tea", "../sub2"]).out, "../sub2/far.c\n");
    assert_eq!(tree.run_in("sub", &["search", "-l", "tea"]).out, "in.c\n../sub2/far.c\n../top.c\n");
    let outside = |arguments: &[&str]| {
        let output =
            tree.command("..", arguments).env("SRCDEX_INDEX", tree.index_folder()).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert_eq!(outside(&["grep", "-l", "tea"]), "proj/sub/in.c\nproj/sub2/far.c\nproj/top.c\n");
    assert_eq!(outside(&["lines", "tea", "/proj/top.c"]), "Lines Matching full:tea\n\n1 tea\n");
    assert_eq!(fs::read_dir(&tree.root).unwrap().count(), 3, "nothing is written into the tree");
}

#[test]
fn index_alone_repeats_the_last_run_from_any_folder() {
    let tree = Tree::new(&[("sub/a", "tea"), ("build/b", "tea")]);
    tree.index(&["--exclude", "build"]);
    tree.write("c", "tea");
    assert_eq!(tree.run_in("sub", &["index"]).status, 0);
    tree.check(&[("tea", "c:1 sub/a:1")]);
    assert!(tree.out(&["status"]).contains("build/: ignored, --exclude build\n"));
    tree.run(&["grep", "tea", "build/b"]).fails_with("not indexed: ignored");
}

#[test]
fn each_folder_can_be_a_project() {
    let tree = Tree::new(&[("one/a", "tea"), ("two/a", "tea"), ("loose", "tea")]);
    assert!(tree.index(&["--projects"]).contains("skipped 1 file outside every project"));
    tree.check(&[("tea", "one/a:1 two/a:1"), ("tea project:two", "two/a:1")]);
    assert_eq!(tree.run_in("one", &["search", "-l", "tea"]).out, "a\n../two/a\n");
    fs::remove_dir_all(tree.root.join("one")).unwrap();
    assert!(tree.run(&["index"]).err.contains("one: removed"));
    tree.check(&[("tea", "two/a:1")]);
}

#[test]
fn gitignore_counts_inside_a_work_tree_only() {
    let tree = Tree::indexed(&[
        (".gitignore", "*.o\n!keep.o\n"),
        ("a.o", "tea"),
        ("keep.o", "tea"),
        ("sub/b.o", "tea"),
        ("sub/c", "tea"),
    ]);
    tree.check(&[("tea", "a.o:1 keep.o:1 sub/b.o:1 sub/c:1")]);
    assert!(
        Command::new("git")
            .args(["init", "--quiet"])
            .current_dir(&tree.root)
            .status()
            .unwrap()
            .success()
    );
    assert!(tree.index(&[]).contains("skipped: 2 ignored"));
    tree.check(&[("tea", "keep.o:1 sub/c:1"), ("path:config", "")]);
    assert!(tree.out(&["status"]).contains("a.o: ignored, `*.o` in .gitignore\n"));
    assert!(tree.run(&["index", "sub"]).err.contains("sub: 1 file"));
    tree.index(&["--no-ignore"]);
    tree.check(&[("tea", "a.o:1 keep.o:1 sub/b.o:1 sub/c:1")]);
}

#[test]
fn the_index_neither_indexes_itself_nor_takes_over_a_folder() {
    let tree = Tree::new(&[("docs/1.segment", "mine")]);
    tree.run(&["index", "--index", "docs"]).fails_with("is not an index");
    assert_eq!(fs::read_dir(tree.root.join("docs")).unwrap().count(), 1);
    tree.index(&["--index", "inside"]);
    assert!(tree.index(&["--index", "inside"]).contains("proj: 1 file (nothing changed)"));
}

#[test]
fn an_index_of_a_subfolder_does_not_hide_the_trees() {
    let tree = Tree::indexed(&[("sub/a", "old")]);
    assert!(tree.run(&["index", "sub"]).err.contains("is indexed already"));
    tree.write("sub/a", "new");
    tree.index(&[]);
    assert_eq!(tree.out(&["grep", "new", "sub"]), "sub/a:new\n");
}

#[test]
fn a_tree_that_does_not_fit_in_memory_is_read_in_rounds() {
    let tree = Tree::empty();
    // A dash sorts before a slash, and a dot between the two.
    let paths: Vec<_> =
        (0..1500).map(|n| format!("d{}{}n{n}", n % 7, ["/", "-x/", ".", "/y/"][n % 4])).collect();
    paths.iter().enumerate().for_each(|(n, path)| tree.write(path, format!("tea{}\n", n % 500)));
    let summary = tree.index(&["--memory", "1"]);
    assert!(
        summary.contains("1,500 files (1500 added)") && summary.contains("analysed 500 "),
        "{summary}"
    );
    fs::rename(tree.root.join(&paths[0]), tree.root.join("zz")).unwrap();
    fs::remove_file(tree.root.join(&paths[1])).unwrap();
    assert!(tree.index(&["--memory", "1"]).contains("(1 renamed, 1 removed)"));
    let mut expected: Vec<_> = paths[2..].iter().map(|path| &path[..]).chain(["zz"]).collect();
    expected.sort();
    assert_eq!(tree.out(&["grep", "-l", "tea"]).lines().collect::<Vec<_>>(), expected);
}
