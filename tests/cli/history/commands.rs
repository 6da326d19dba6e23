//! `log`, `blame`, `show` and `diff`.

use super::*;

/// Branches, merges, renames, copies and deletions, on a clock that stalls and jumps back.
fn random_history(seed: u64) -> Repo {
    let repo = Repo::new();
    let mut random = fastrand::Rng::with_seed(seed);
    repo.commit("start", &[]);
    ["b1", "b2"].iter().for_each(|branch| drop(repo.git(&["branch", branch])));
    for step in 0..45 {
        let branch = |random: &mut fastrand::Rng| ["main", "b1", "b2"][random.usize(..3)];
        let [path, other_path] =
            [(); 2].map(|()| format!("d{}/f{}", random.u8(..2), random.u8(..3)));
        let text = fs::read_to_string(repo.root.join(&path));
        match (random.u8(..9), text) {
            (0, _) => drop(repo.git(&["checkout", branch(&mut random)])),
            (1, _) => drop(repo.try_git("", &["merge", "--no-commit", branch(&mut random)])),
            (2, Ok(_)) => fs::remove_file(repo.root.join(&path)).unwrap(),
            (3, Ok(text)) => repo.write(&other_path, text),
            (4, Ok(text)) => {
                fs::remove_file(repo.root.join(&path)).unwrap();
                repo.write(&other_path, text);
            }
            (_, text) => {
                let fresh = || format!("made in {step}\n").repeat(5);
                repo.write(&path, text.unwrap_or_else(|_| fresh()) + &format!("{step}\n"));
            }
        }
        repo.clock.set(1_700_000_000 + 1000 * (step / 2 + random.u64(..2)));
        repo.commit(&format!("step {step}"), &[]);
        if step % 12 == 0 {
            repo.index(&[]);
        }
    }
    for branch in ["main", "b1", "b2"] {
        repo.try_git("", &["merge", "--no-commit", branch]);
        repo.commit("join", &[]);
    }
    repo.index(&[]);
    repo
}

#[test]
fn logs_are_gits_own() {
    for seed in 0..4 {
        let repo = random_history(seed);
        let check = |arguments: &[&str], git_arguments: &[&str]| {
            let expected =
                repo.git(&[&["log", "--format=%H"], git_arguments].concat()).replace('\n', ", ");
            assert_eq!(
                repo.column("commit", &[&["log"], arguments].concat()),
                expected,
                "{seed}: {arguments:?}"
            );
        };
        check(&[], &[]);
        check(&["--rev", "b1"], &["b1"]);
        check(&["--changed", "made in 1"], &["-Smade in 1"]);
        for folder in ["d0", "d1"].into_iter().filter(|folder| repo.root.join(folder).exists()) {
            check(&[folder], &["--", folder]);
        }
        for path in ["d0/f0", "d0/f1", "d0/f2", "d1/f0", "d1/f1", "d1/f2"] {
            check(&[path], &["--follow", "--", path]);
            check(&[path, "--rev", "HEAD~3"], &["--follow", "HEAD~3", "--", path]);
        }
    }
}

#[test]
fn a_log_is_filtered_and_printed() {
    let repo = Repo::new();
    let first = repo.commit("Add it\n\nCloses 12", &[("src/old", "1\n2\n--flag\n")]);
    repo.git(&["tag", "-a", "-m", "release", "v1"]);
    repo.git(&["mv", "src/old", "src/new"]);
    repo.git(&["commit", "-m", "Move it", "--author=Author Two <two@example.org>"]);
    repo.index(&[]);
    // A commit that the index has not seen.
    repo.commit("Trim it", &[("src/new", "1\n2\n")]);

    assert_eq!(repo.log(&["src/new", "--grep", r"^closes \d+"]), "Add it\n\nCloses 12");
    assert_eq!(repo.log(&["--grep", "CLOSES"]), "");
    assert_eq!(repo.log(&["--author", "two@"]), "Move it");
    assert_eq!(repo.log(&["--changed", "--flag", "--limit", "1"]), "Trim it");
    assert_eq!(repo.column("path", &["log", "src/new"]), "src/new, src/new, src/old");
    assert_eq!(repo.log(&["src/old", "-n1"]), "Move it");
    assert_eq!(repo.log(&["never"]), "");
    let line = format!("{first:.8} 2023-11-14 Author One: Add it (v1)\n");
    assert_eq!(repo.out(&["log", "--rev", "v1"]), line);
    let listed = repo.run_in("src", &["log", "--files"]).out;
    assert!(listed.contains("Move it\n  R old -> new\n"), "{listed}");
    assert_eq!(repo.column("date", &["log", "--rev", "v1"]), "2023-11-14T23:15:20+01:00");
    repo.run(&["log", "--rev", "v2"]).fails_with("no commit is called `v2`");
    assert_eq!(repo.log(&["--grep", "a("]), "");
}

#[test]
fn blame_is_of_the_indexed_copy() {
    let repo = Repo::new();
    let first = repo.commit("write", &[("a.c", "int a;\nint b;\n"), ("bin", "\0")]);
    let reformat = repo.commit("reformat", &[("a.c", "int a;\nint  b;\n")]);
    repo.write(".git-blame-ignore-revs", format!("not an id\n{reformat}\n"));
    repo.write(".mailmap", "Proper Name <one@example.org>\n");
    repo.write("a.c", "int a;\r\nint edit;\r\nint a2;\r\nint  b;\r\n");
    repo.index(&[]);
    repo.commit("later", &[("a.c", "int later;\n")]);

    assert_eq!(repo.column("summary", &["blame", "a.c"]), "write, -, -, write");
    let run = repo.run(&["blame", "a.c", "-L", "3,9"]);
    let lines = format!(
        "00000000 not committed          3 int a2;\n{first:.8} 2023-11-14 Proper Name 4 int  b;\n"
    );
    assert!(run.out == lines && run.err.contains("passed over 1 line"), "{run:?}");
    assert_eq!(repo.column("text", &["blame", "a.c", "--rev", "main"]), "int later;");
    repo.run(&["blame", "a.c", "-L", "5"]).fails_with("its last is 4");
    repo.run(&["blame", "bin"]).fails_with("binary");
    repo.run(&["blame", "."]).fails_with("is a folder");
    repo.run(&["blame", "b.c", "--rev", "main"]).fails_with("does not exist in commit");
}

#[test]
fn blame_takes_a_name_of_any_length() {
    let repo = Repo::new();
    let name = "x".repeat(70_000);
    repo.commit("write", &[("a", "1\n")]);
    repo.git(&["commit", "--amend", "-m", "write", &format!("--author={name} <x@example.org>")]);
    repo.index(&[]);
    assert!(repo.out(&["blame", "a"]).ends_with(&format!(" {name} 1 1\n")));
}

#[test]
fn blame_reads_any_encoding_that_git_can() {
    let repo = Repo::new();
    repo.write("latin", b"un caf\xe9 tr\xe8s fort\n");
    repo.commit("write", &[("marked", "\u{feff}first\n")]);
    repo.index(&[]);
    for (path, text) in [("latin", "un café très fort"), ("marked", "first")] {
        let line = &repo.run(&["blame", "--json", path]).json()[0];
        assert!(line["text"] == text && line["summary"] == "write", "{line}");
    }
}

#[test]
#[cfg(unix)]
fn a_file_that_became_a_link_keeps_its_own_past() {
    let repo = Repo::new();
    repo.commit("first", &[("README", "old\n"), ("README.md", "other\n")]);
    fs::remove_file(repo.root.join("README")).unwrap();
    std::os::unix::fs::symlink("README.md", repo.root.join("README")).unwrap();
    repo.commit("link", &[]);
    repo.index(&[]);
    assert_eq!(repo.out(&["show", "HEAD~", "README"]), "old\n");
    assert_eq!(repo.log(&["README"]), "link, first");
}

#[test]
fn a_diff_can_be_applied() {
    let repo = Repo::new();
    let long: String = (0..30).map(|line| format!("line {line}\r\n")).collect();
    let old = [("with space", "1\n2"), ("gone", "x\n"), ("moved", &long), ("tab\té", "a\n")];
    let first = repo.commit("one", &old);
    repo.git(&["rm", "gone", "moved"]);
    let edited = long.replace("line 20", "twenty");
    let new = [("with space", "1\n3\n"), ("empty", ""), ("d/moved", &edited), ("tab\té", "b")];
    let second = repo.commit("two\n\nWhy.", &new);
    repo.index(&[]);

    let patch = repo.out(&["diff", &first, "main"]);
    let shown = repo.out(&["show", "main"]);
    assert!(shown.starts_with(&format!("commit {second}\nParent:    {first}\n")), "{shown}");
    assert!(shown.ends_with(&format!("    Why.\n\n{patch}")), "{shown}");
    assert_eq!(repo.column("change", &["show", &first]), "-, added, added, added, added");
    let file = &repo.run(&["diff", "--json", "-U0", "main~", "main", "with space"]).json()[0];
    assert_eq!(file["hunks"][0]["lines"], serde_json::json!(["-2", "+3\n"]));
    assert_eq!(repo.run(&["diff", "main", "main"]).status, 1);

    assert_eq!(repo.out(&["show", &first, "moved"]), long);
    assert_eq!(repo.column("text", &["show", &first, "with space"]), "1\n2");
    repo.run(&["show", "main", "gone"]).fails_with("does not exist");
    repo.run(&["show", "main", "d"]).fails_with("is a folder");

    repo.write("../patch", patch);
    repo.git(&["checkout", &first]);
    repo.git(&["apply", "--index", "../patch"]);
    assert_eq!(repo.git(&["write-tree"]), repo.git(&["rev-parse", "main^{tree}"]));
}
