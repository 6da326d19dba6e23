//! `index --rev` and `rev:`.

use std::fs;
use std::process::Command;

use super::Repo;

impl Repo {
    /// The lines that a query finds, by path.
    #[track_caller]
    fn lines(&self, query: &str) -> String {
        self.out(&["search", "--sort", "path", "--", query])
    }

    /// `v1`, `v2` and `v3`, and an edit on top.
    fn with_three_tags() -> Repo {
        let repo = Repo::new();
        repo.commit("first", &[("a.c", "int kettle = 1;\n"), ("same.c", "int kettle;\n")]);
        repo.git(&["tag", "v1"]);
        repo.commit(
            "second",
            &[("a.c", "int kettle = 2;\n"), ("lib/gone.c", "int pot(void) { return kettle; }\n")],
        );
        repo.git(&["tag", "-a", "v2", "-m", "two"]);
        fs::remove_dir_all(repo.root.join("lib")).unwrap();
        repo.commit("third", &[("a.c", "int kettle = 1;\n")]);
        repo.git(&["tag", "v3"]);
        repo.write("a.c", "int kettle = 4;\n");
        repo
    }
}

#[test]
fn a_file_that_is_the_same_in_many_revisions_is_one_hit() {
    let repo = Repo::with_three_tags();
    assert!(
        repo.index(&["--rev", "v*"])
            .contains("3 revisions (3 new or moved), with 4 distinct files")
    );
    assert_eq!(repo.lines("kettle"), "a.c:1:int kettle = 4;\nsame.c:1:int kettle;\n");
    assert_eq!(repo.lines("kettle rev:v1"), "a.c:1:int kettle = 1;\nsame.c:1:int kettle;\n");
    for (query, expected) in [
        ("kettle rev:v*", "a.c@v1,v3\na.c@v2\nlib/gone.c@v2\nsame.c@v1,v2,v3\n"),
        ("rev:(v1 OR v2) path:same", "same.c@v1,v2\n"),
        ("rev:v1 rev:v2", "same.c@v1,v2\n"),
        ("rev:v2 -rev:v1", "a.c\nlib/gone.c\n"),
        ("rev:refs/tags/v2 defs:pot", "lib/gone.c\n"),
        ("(rev:v2 defs:pot) OR 4", "a.c\nlib/gone.c@v2\n"),
        ("rev:v2 hist:second", "a.c\nlib/gone.c\n"),
        ("rev:v1 hist:second", ""),
        ("kettle -rev:v1", "a.c\n"),
    ] {
        assert_eq!(repo.out(&["search", "-l", "--sort", "path", "--", query]), expected, "{query}");
    }
    let hit = &repo.run(&["search", "--json", "rev:v* text:\"= 1\""]).json()[0];
    assert_eq!(
        (hit["path"].as_str(), hit["revisions"].to_string()),
        (Some("a.c"), r#"["v1","v3"]"#.into())
    );
    let run = repo.run(&["search", "kettle rev:v9"]);
    assert!(run.status == 1 && run.err.contains("names no indexed revision"), "{run:#?}");
    repo.run(&["search", "kettle rev:\"v[\""]).fails_with("is no glob");
}

#[test]
fn every_command_reads_a_revision() {
    let repo = Repo::with_three_tags();
    repo.index(&["--rev", "v*"]);
    assert_eq!(repo.out(&["grep", "--rev", "v2", "= [0-9]"]), "a.c:int kettle = 2;\n");
    assert_eq!(repo.out(&["grep", "--rev", "v2", "-l", "kettle", "lib"]), "lib/gone.c\n");
    assert!(repo.out(&["outline", "--rev", "v2", "lib/gone.c"]).contains("function pot"));
    assert!(repo.out(&["lines", "--rev", "v2", "kettle", "a.c"]).contains("= 2;"));
    assert!(repo.out(&["lines", "kettle rev:v*", "lib/gone.c"]).contains("in pot()"));
    repo.run(&["lines", "kettle rev:v1", "lib/gone.c"]).fails_with("in no indexed revision");
    repo.run(&["grep", "--rev", "v3", "kettle", "lib"]).fails_with("no such file or folder in v3");
    repo.run(&["grep", "--rev", "main", "kettle"]).fails_with("`main` is no indexed revision");
    let status = repo.run(&["status", "--json"]).json();
    assert_eq!(
        status[0]["projects"][0]["revisions"][1]["commit"],
        repo.git(&["rev-parse", "v2^{}"])
    );
}

#[test]
fn seventy_branches_share_a_file() {
    let repo = Repo::new();
    repo.commit("base", &[("base.txt", "granite\n")]);
    for number in 0..70 {
        repo.git(&["checkout", "-q", "-b", &format!("topic/{number}"), "main"]);
        repo.commit("own", &[("own.txt", &format!("pebble{number}\n"))]);
    }
    repo.git(&["checkout", "-q", "main"]);
    repo.index(&["--rev", "topic/*"]);
    assert_eq!(repo.lines("pebble69 rev:*"), "own.txt@topic/69:1:pebble69\n");
    let hits = repo.run(&["search", "--json", "granite rev:topic/*"]).json();
    assert_eq!((hits.len(), hits[0]["revisions"].as_array().unwrap().len()), (1, 70));
}

#[test]
fn only_what_moved_is_read_and_what_went_is_forgotten() {
    let repo = Repo::with_three_tags();
    repo.index(&["--rev", "v*", "--rev", "main", "--rev", "none*"]);
    repo.git(&["checkout", "a.c"]);
    repo.git(&["tag", "-d", "v2"]);
    repo.git(&["reset", "--hard", "v1"]);
    repo.commit("rewritten", &[("a.c", "int urn;\n")]);
    let summary = repo.run(&["index"]).err;
    assert!(summary.contains("3 revisions (1 new or moved), with 3 distinct files"), "{summary}");
    assert!(summary.contains("no branch or tag of proj matches `none*`"), "{summary}");
    assert_eq!(
        repo.lines("rev:* file:a.c int"),
        "a.c@main:1:int urn;\na.c@v1,v3:1:int kettle = 1;\n"
    );
    assert_eq!(repo.lines("rev:* pot"), "");
    assert!(repo.run(&["index"]).err.contains("(0 new or moved)"));
    repo.index(&["--reset"]);
    assert_eq!(repo.lines("rev:* int"), "");
}

#[test]
fn a_bare_repository_is_searched_at_its_head() {
    let repo = Repo::with_three_tags();
    repo.git(&["clone", "-q", "--bare", ".", "../store.git"]);
    let run = |arguments: &[&str]| repo.run_in("../store.git", arguments);
    assert!(run(&["index", "."]).err.contains("2 files (2 added)"));
    assert_eq!(run(&["grep", "kettle ="]).out, "a.c:int kettle = 1;\n");
    assert_eq!(run(&["search", "-l", "rev:HEAD hist:third"]).out, "a.c\n");
    assert!(run(&["blame", "a.c"]).out.contains("int kettle = 1;"));
    assert!(run(&["index"]).err.contains("2 files (nothing changed)"));

    repo.commit("fourth", &[("new.c", "int urn;\n")]);
    repo.git(&["push", "-q", "../store.git", "main"]);
    assert!(run(&["index", ".", "--rev", "v1"]).err.contains("3 files (1 added, 1 changed)"));
    assert_eq!(run(&["search", "text:\"kettle =\""]).out, "a.c:1:int kettle = 4;\n");
    assert_eq!(run(&["search", "-l", "rev:HEAD -rev:v1 urn"]).out, "new.c\n");
    assert_eq!(run(&["search", "-l", "rev:* urn"]).out, "");

    repo.git(&["init", "-q", "--bare", "../empty.git"]);
    assert!(repo.run_in("../empty.git", &["index", ".", "--rev", "*"]).err.contains("0 files"));
    assert_eq!(repo.run_in("../empty.git", &["search", "ref"]).status, 1);
    repo.git(&["push", "-q", "../empty.git", "main:other"]);
    assert!(repo.run_in("../empty.git", &["index"]).err.contains("HEAD of empty names no commit"));
    assert_eq!(repo.run_in("../empty.git", &["search", "-l", "urn rev:other"]).out, "new.c\n");
}

#[test]
fn a_head_is_read_once_with_the_other_revisions() {
    let repo = Repo::with_three_tags();
    repo.git(&["rm", "same.c"]);
    repo.commit("fourth", &[("a.bin", "\0"), ("b.bin", "\0\0")]);
    repo.git(&["clone", "-q", "--bare", ".", "../store.git"]);
    let run = |arguments: &[&str]| repo.run_in("../store.git", arguments);
    let summary = run(&["index", ".", "--rev", "v*"]).err;
    for part in ["3 files (3 added)", "skipped: 2 binary;", "7 distinct files", "read 7 files"] {
        assert!(summary.contains(part), "{summary}");
    }
    assert_eq!(run(&["search", "kettle"]).out, "a.c:1:int kettle = 4;\n");
    assert_eq!(run(&["status", "--json"]).json()[0]["projects"][0]["bytes"], 19);
}

#[test]
#[cfg(unix)]
fn a_head_forgets_what_it_no_longer_skips() {
    let repo = Repo::new();
    std::os::unix::fs::symlink("elsewhere", repo.root.join("link")).unwrap();
    repo.commit("first", &[("mended", "\0"), ("still", "\0"), ("gen/a", "tea\n")]);
    repo.git(&["clone", "-q", "--bare", ".", "../store.git"]);
    let run = |arguments: &[&str]| repo.run_in("../store.git", arguments);
    let summary = run(&["index", ".", "--exclude", "gen"]).err;
    assert!(summary.contains("skipped: 2 binary, 1 symlink, 1 ignored;"), "{summary}");

    repo.git(&["rm", "-r", "link", "gen"]);
    repo.commit("second", &[("mended", "tea\n"), ("link", "tea\n")]);
    repo.git(&["push", "-q", "../store.git", "main"]);
    let summary = run(&["index"]).err;
    assert!(summary.contains("skipped: 1 binary;"), "{summary}");
}

#[test]
fn odd_names_folders_and_exclusions() {
    let repo = Repo::new();
    let files = [
        ("in/a.txt", "tea\n"),
        ("in/skip/b.txt", "tea\n"),
        ("in/c.bin", "tea\0"),
        ("out.txt", "tea\n"),
    ];
    repo.commit("one", &files);
    ["x{1}+é", "twin"].iter().for_each(|name| drop(repo.git(&["tag", name])));
    repo.commit("two", &[("in/a.txt", "more tea\n")]);
    repo.git(&["branch", "twin"]);
    let run = |arguments: &[&str]| repo.run_in("in", arguments);
    assert_eq!(run(&["index", ".", "--rev", "*", "--exclude", "skip"]).status, 0);
    assert_eq!(run(&["search", "tea rev:\"x{1}+é\""]).out, "a.txt:1:tea\n");
    assert_eq!(run(&["search", "tea rev:twin"]).out, "a.txt:1:tea\n");
    assert_eq!(run(&["search", "tea rev:heads/twin"]).out, "a.txt:1:more tea\n");
    assert_eq!(run(&["search", "path:bin rev:twin"]).out, "c.bin\n");

    let plain = Repo::plain();
    assert!(plain.index(&["--rev", "v*"]).contains("its folder is in no git repository"));
}

#[test]
fn revisions_say_that_they_leave_out_nested_repositories() {
    let repo = Repo::with_three_tags();
    let notices = |query| repo.run(&["search", query]).err;
    assert!(!repo.index(&["--rev", "v*"]).contains("nested"));
    assert_eq!(notices("kettle rev:v1"), "");

    repo.init("tools");
    repo.commit_in("tools", "inner", &[("t.c", "int kettle;\n")]);
    assert!(repo.index(&["--rev", "v*"]).contains("nested: tools is a repository of its own"));
    assert!(notices("kettle rev:v1").contains("does not search submodules"));
    assert_eq!(notices("kettle"), "");

    // A submodule counts even where it is not checked out.
    let link = format!("160000,{},absent", repo.git(&["rev-parse", "HEAD"]));
    repo.git(&["update-index", "--add", "--cacheinfo", &link]);
    repo.git(&["commit", "-m", "link"]);
    repo.git(&["tag", "v4"]);
    assert!(repo.index(&["--rev", "v*"]).contains("nested: absent and 1 more are repositories"));
}

#[test]
fn content_that_a_partial_clone_lacks_is_reported() {
    let repo = Repo::with_three_tags();
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", repo.root.display());
    repo.git(&["clone", "-q", "--filter=blob:none", &url, "../partial"]);
    assert!(
        repo.run_in("../partial", &["index", ".", "--rev", "v2"]).err.contains("lacks its content")
    );
    let run = repo.run_in("../partial", &["search", "rev:v2 pot"]);
    assert!(run.status == 1 && run.err.contains("results may be incomplete"), "{run:#?}");
}

/// Random commits, tags and deletions, with an update after each, against `git grep`.
#[test]
fn searches_agree_with_git_grep() {
    let repo = Repo::new();
    let mut random = fastrand::Rng::with_seed(9);
    let mut tags = Vec::new();
    for step in 0..14 {
        for _ in 0..3 {
            let path = format!("d{}/f{}.txt", random.u8(..2), random.u8(..3));
            match random.u8(..4) {
                0 => drop(fs::remove_file(repo.root.join(path))),
                _ => repo.write(
                    path,
                    format!("{}tea {}\n", "\n".repeat(random.usize(..2)), random.u8(..2)),
                ),
            }
        }
        repo.commit("step", &[]);
        if tags.len() > 2 && random.bool() {
            let tag: String = tags.swap_remove(random.usize(..tags.len()));
            repo.git(&["tag", "-d", &tag]);
        }
        tags.push(format!("t{step}"));
        repo.git(&[
            "tag",
            &tags[tags.len() - 1],
            &format!("HEAD~{}", random.usize(..=step.min(2))),
        ]);
        repo.index(&["--rev", "t*", "--no-history"]);
        for tag in &tags {
            let expected =
                repo.try_git("", &["grep", "-n", "tea", tag]).out.replace(&format!("{tag}:"), "");
            assert_eq!(repo.lines(&format!("tea rev:{tag}")), expected, "{tag} at step {step}");
        }
    }
}

/// Branches and merges at random. Each commit changes the one file, so a tag's version of it has
/// all the commits that the tag reaches.
#[test]
fn each_of_many_tags_has_its_own_history() {
    let repo = Repo::new();
    let mut random = fastrand::Rng::with_seed(5);
    let mut stream = String::new();
    for commit in 1..=900_usize {
        let time = 1_700_000_000 + commit;
        stream += &format!("commit refs/heads/main\nmark :{commit}\n");
        stream += &format!("committer A <a@example.org> {time} +0000\ndata 4\nstep\n");
        if commit > 8 {
            stream += &format!("from :{}\n", commit - random.usize(1..4));
        }
        if commit > 8 && random.u8(..3) == 0 {
            stream += &format!("merge :{}\n", commit - random.usize(4..8));
        }
        stream += &format!("M 644 inline f\ndata 3\n{commit:03}\n");
        if commit % 15 == 0 {
            stream += &format!("reset refs/tags/v{commit:03}\nfrom :{commit}\n");
        }
    }
    repo.write("../stream", stream);
    let mut import = Command::new("git");
    import.args(["fast-import", "--quiet"]).current_dir(&repo.root);
    import.stdin(fs::File::open(repo.root.join("../stream")).unwrap());
    assert!(import.status().unwrap().success());
    repo.index(&["--rev", "v*"]);

    let line = |tag: &str| format!("f@{tag}:{}", repo.git(&["rev-list", "--count", tag]));
    let expected: Vec<_> = repo.git(&["tag"]).lines().map(line).collect();
    let counts = repo.out(&["search", "--count", "hist:step rev:v*"]);
    let mut counts: Vec<_> = counts.lines().collect();
    counts.sort_unstable();
    assert_eq!(counts, expected);
}
