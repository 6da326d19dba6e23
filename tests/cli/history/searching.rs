//! `hist:`

use super::*;

#[test]
fn a_repository_below_a_plain_folder_has_history() {
    let repo = Repo::plain();
    repo.write(".repo/manifest.xml", "<manifest/>");
    repo.write("loose.c", "curve");
    repo.init("hal");
    let id = repo.commit_in("hal", "tune fan curve", &[("fan.c", "int fan;\n")]);
    assert!(repo.index(&[]).contains("history: 1 commit (1 new)"));
    let run = repo.run(&["search", "hist:curve"]);
    let row = format!("hal/fan.c:{}:tune fan curve  Author One, 2023-11-14\n", &id[..8]);
    assert_eq!((run.out, run.err), (row, String::new()));
    let hit = &repo.run(&["search", "--json", "hist:curve"]).json()[0];
    assert!(hit["commit"] == *id && hit["text"] == "tune fan curve" && hit["line"].is_null());
}

#[test]
fn all_of_a_files_commits_are_one_text() {
    let repo = Repo::new();
    let first = repo.commit("Add the pump", &[("a.c", "int a;\n"), ("b.c", "int b;\n")]);
    repo.commit("Fix a leak\n\nSeen in valve_open. 清空缓存队列", &[("a.c", "int a, otter;\n")]);
    repo.write("b.c", "int b, otter;\n");
    repo.git(&["commit", "-am", "Leak no more", "--author=Author Two <two@example.org>"]);
    repo.write("untracked.c", "int otter;\n");
    repo.index(&[]);
    // The index alone answers.
    fs::remove_dir_all(repo.root.join(".git")).unwrap();
    for (query, expected) in [
        ("hist:LEAK", "a.c, b.c"),
        ("+hist:pump +hist:fix", "a.c"),
        ("hist:\"fix a leak\"", "a.c"),
        ("hist:\"fix the leak\"", "a.c"),
        ("hist:\"fix leak\"", ""),
        ("hist:\"fix leak\"~1", "a.c"),
        ("hist:\"leak fix\"", ""),
        ("hist:valve*", "a.c"),
        ("hist:*_open", "a.c"),
        ("hist:/p.mp/", "a.c, b.c"),
        ("hist:pmup~1", "a.c, b.c"),
        ("hist:th*", ""),
        ("hist:缓存", "a.c"),
        ("hist:two@example.org", "b.c"),
        ("hist:\"nov 14\"", "a.c, b.c"),
        (&format!("hist:{first}"), "a.c, b.c"),
        (&format!("hist:{first:.8}"), "a.c, b.c"),
        ("+otter -hist:fix", "b.c, untracked.c"),
        ("+hist:leak +path:b", "b.c"),
        ("hist:fix OR path:untracked", "a.c, untracked.c"),
    ] {
        assert_eq!(repo.found(query), expected, "{query}");
    }
    let rows = repo.column("text", &["search", "+otter +hist:(valve_open OR pump) -hist:two"]);
    assert_eq!(rows, "int a, otter;, Seen in valve_open. 清空缓存队列, Add the pump");
}

#[test]
fn a_file_keeps_its_commits_through_a_rename() {
    let repo = Repo::new();
    repo.commit("stranger", &[("new", "nothing alike\n")]);
    repo.git(&["rm", "new"]);
    repo.commit("ancestor", &[("old", "1\n2\n3\n")]);
    repo.git(&["mv", "old", "new"]);
    repo.commit("move", &[]);
    repo.index(&[]);
    assert_eq!(repo.found("hist:ancestor"), "new");
    assert_eq!(repo.found("hist:stranger"), "");
}

#[test]
fn ten_commits_are_listed_and_the_rest_counted() {
    let repo = Repo::new();
    (0..18)
        .for_each(|step| drop(repo.commit(&format!("step {step}"), &[("a", &"x".repeat(step))])));
    repo.index(&[]);
    let out = repo.out(&["search", "hist:step"]);
    let lines: Vec<_> = out.lines().collect();
    assert!(lines.len() == 11 && lines[0].contains(":step 17 "), "{out}");
    assert_eq!(lines[10], "a:...:8 more commits");
    assert_eq!(repo.out(&["search", "--count", "hist:step"]), "a:18\n");
}

#[test]
fn absent_history_is_told_of() {
    let repo = Repo::plain();
    repo.write("a.c", "int a;\n");
    assert!(!repo.index(&[]).contains("history"));
    let run = repo.run(&["search", "hist:fix"]);
    assert!(run.status == 1 && run.err.contains("no indexed file has version history"), "{run:?}");
    repo.run(&["log"]).fails_with("not under version control");
    repo.run(&["blame", "a.c"]).fails_with("not under version control");
    assert!(repo.out(&["status"]).contains("history: no version control"));

    repo.init("");
    repo.index(&[]);
    assert_eq!((repo.log(&[]), repo.log(&["a.c"])), Default::default());
    assert_eq!(repo.out(&["blame", "a.c"]), "00000000 not committed 1 int a;\n");
}

#[test]
fn a_merge_is_found_by_the_files_that_it_brought() {
    let repo = Repo::new();
    repo.commit("Start", &[("a.c", "one")]);
    repo.git(&["checkout", "-b", "side"]);
    repo.commit("Work", &[("side.c", "two")]);
    repo.git(&["checkout", "main"]);
    repo.git(&["merge", "--no-ff", "--no-commit", "side"]);
    repo.commit("Merge ticket PLUM7", &[("glue.c", "three")]);
    repo.index(&[]);
    assert_eq!(repo.found("hist:PLUM7"), "glue.c, side.c");
}

#[test]
fn a_commit_is_found_by_the_start_of_its_id() {
    let repo = Repo::new();
    let files: Vec<_> = (0..12).map(|number| format!("{number}.c")).collect();
    let ids: Vec<_> = files.iter().map(|file| repo.commit("Add", &[(file, "one")])).collect();
    repo.commit("Revert 0123abcdef", &[("undo.c", "one")]);
    repo.index(&[]);
    assert_eq!(repo.found("hist:0123ABCDEF"), "undo.c");
    for (file, id) in files.iter().zip(ids) {
        for length in [7, 12, 40] {
            assert_eq!(repo.found(&format!("hist:{}", &id[..length])), *file, "{id}");
        }
    }
}

#[test]
fn messages_are_read_in_the_projects_encoding() {
    let repo = Repo::new();
    repo.commit("Start", &[("a.c", "one"), ("srcdex.toml", "encoding = \"gbk\"")]);
    let person = "A <a@example.org> 1700000000 +0000";
    let head =
        format!("tree {}\nauthor {person}\ncommitter {person}\n\n", repo.git(&["write-tree"]));
    repo.write("../commit", [head.as_bytes(), &encoding_rs::GBK.encode("修复缓存\n").0].concat());
    repo.git(&[
        "update-ref",
        "HEAD",
        &repo.git(&["hash-object", "-t", "commit", "-w", "../commit"]),
    ]);
    repo.index(&[]);
    assert_eq!(repo.found("hist:缓存 lang:c"), "a.c");
    assert_eq!(repo.log(&[]), "修复缓存");
}
