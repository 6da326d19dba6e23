//! A file that names projects, and mirrors.

use std::fs;

use serde_json::{Value, json};

use crate::history::Repo;
use crate::{Run, Tree};

const TWO: &str = "[[projects]]\npath = \"a\"\n\n[[projects]]\nname = \"bee\"\npath = \"deep/b\"\n";

fn two(more: &str) -> Tree {
    let file = format!("{TWO}{more}");
    Tree::new(&[("all.toml", &*file), ("a/x.c", "int tea;"), ("deep/b/src/y.c", "int tea;")])
}

fn index(tree: &Tree, options: &[&str]) -> Run {
    tree.run(&[&["index", "all.toml"], options].concat())
}

#[track_caller]
fn indexed(tree: &Tree, options: &[&str]) -> String {
    let run = index(tree, options);
    assert_eq!(run.status, 0, "{run:#?}");
    run.err
}

fn status_of(tree: &Tree, name: &str) -> Value {
    let status = tree.run(&["status", "--json"]).json().remove(0);
    let mut projects = status["projects"].as_array().unwrap().iter();
    projects.find(|project| project["name"] == name).cloned().unwrap_or_default()
}

#[test]
fn the_index_of_a_file_is_found_from_its_folder_and_its_projects() {
    let tree = two("");
    assert_eq!(tree.run(&["index", "--config", "all.toml"]).status, 0);
    tree.check(&[("tea", "a/x.c:1 bee/src/y.c:1"), ("tea project:bee", "bee/src/y.c:1")]);
    assert_eq!(tree.run_in("deep/b/src", &["grep", "-l", "tea"]).out, "y.c\n");
    tree.run_in("deep", &["search", "tea"]).fails_with("no index covers");
    let named = tree.run_in("deep", &["grep", "-l", "tea", "--index", "../all.toml"]);
    assert_eq!(named.out, "a/x.c\nbee/src/y.c\n");

    tree.write("a/x.c", "int pot;");
    assert!(tree.run_in("deep/b", &["index"]).err.contains("a: 1 file (1 changed)"));
    tree.write("all.toml", "[[projects]]\npath = \"a\"");
    let run = tree.run(&["index"]);
    assert!(run.err.contains("bee: removed") && run.err.contains("analysed 0"), "{run:#?}");
    tree.run_in("deep/b", &["search", "tea"]).fails_with("no index covers");
}

#[test]
fn a_file_of_projects_may_be_named_in_capitals() {
    let tree = two("");
    fs::rename(tree.root.join("all.toml"), tree.root.join("ALL.TOML")).unwrap();
    assert_eq!(tree.run(&["index", "ALL.TOML"]).status, 0);
    let named = tree.run_in("deep", &["grep", "-l", "tea", "--index", "../ALL.TOML"]);
    assert_eq!(named.out, "a/x.c\nbee/src/y.c\n");
}

#[test]
fn projects_inherit_the_top_and_add_to_it() {
    let tree = two("exclude = [\"z.*\"]\nencoding = \"gbk\"\ndescription = \"Second\"\n");
    let configuration = fs::read_to_string(tree.root.join("all.toml")).unwrap();
    tree.write(
        "all.toml",
        format!("exclude = [\"gen/\"]\n[languages]\n\"*.t\" = \"c\"\n{configuration}"),
    );
    tree.write("a/srcdex.toml", "[languages]\n\"*.u\" = \"c\"");
    for path in ["a/gen/g.c", "a/z.t", "a/w.u", "deep/b/gen/g.c", "deep/b/z.c"] {
        tree.write(path, "int pot;");
    }
    tree.write("deep/b/old.c", encoding_rs::GBK.encode("// 缓存\n").0);
    indexed(&tree, &[]);
    tree.check(&[("defs:pot", "a/w.u:1 a/z.t:1"), ("缓存", "bee/old.c:1")]);
    assert!(tree.out(&["status"]).contains("description: Second"));

    // The index keeps command-line options, but not settings that were removed from the file.
    indexed(&tree, &["--exclude", "w.u"]);
    tree.write("all.toml", TWO);
    tree.out(&["index"]);
    tree.check(&[("pot", "a/gen/g.c:1 a/z.t:1 bee/gen/g.c:1 bee/z.c:1")]);
}

#[test]
fn groups_nest_and_select() {
    let tree = two("[[groups]]\nname = \"all\"\nprojects = [\"a\"]\n\
        [[groups]]\nname = \"insects\"\nparent = \"all\"\npattern = \"b.*\"\n\
        [[groups]]\nname = \"none\"\npattern = \"e\"");
    indexed(&tree, &[]);
    tree.check(&[
        ("tea group:all", "a/x.c:1 bee/src/y.c:1"),
        ("tea group:insects", "bee/src/y.c:1"),
        ("tea -group:all/*", "a/x.c:1"),
        ("tea group:none", ""),
    ]);
    assert_eq!(status_of(&tree, "bee")["groups"], json!(["all", "all/insects"]));
}

#[test]
fn a_fault_names_its_line_and_changes_nothing() {
    let tree = two("");
    indexed(&tree, &[]);
    let link = |pattern, url| format!("[[links]]\npattern = '{pattern}'\nurl = '{url}'");
    for (more, line, message) in [
        ("revisons = []", 7, "did you mean `revisions`?"),
        ("[[projets]]", 7, "did you mean `projects`?"),
        ("exclude = \"x\"", 7, "write a list"),
        ("refresh = \"soon\"", 7, "like 30s"),
        ("url = \"file:///x\"", 7, "not both"),
        ("[[projects]]\nname = \"c\"", 7, "needs a `path` or a `url`"),
        ("[[projects]]\npath = \"other/A\"", 8, "there is a project `a` already"),
        ("[[projects]]\npath = \"a\"\nname = \"../up\"", 9, "cannot name a project"),
        ("[[projects]]\nurl = \"https://me:se/cret@example.org/r\"", 8, "%2F"),
        ("exclude = \"https://me:secret@example.org/r\"", 7, "https://example.org/r"),
        ("[[groups]]\nname = \"g\"\nprojects = [\"be\"]", 9, "did you mean `bee`?"),
        ("[[groups]]\nname = \"g\"\nparent = \"g\"", 9, "inside itself"),
        ("[[groups]]\nname = \"g\"\npattern = \"(\"", 9, "is no regex"),
        (&link("(", "https://example.org/"), 8, "is no regex"),
        (&link("x", "javascript:$0"), 9, "http://"),
        (&link("x", "https://$0/"), 9, "fixed host"),
        (&link("x", "https://example.org/$1"), 9, "names a group"),
    ] {
        tree.write("all.toml", format!("{TWO}{more}"));
        let run = index(&tree, &[]);
        run.fails_with(&format!("all.toml:{line}: "));
        run.fails_with(message);
        assert!(!run.err.contains("cret"), "{run:#?}");
    }
    tree.check(&[("tea", "a/x.c:1 bee/src/y.c:1")]);
}

#[test]
fn a_trees_own_file_names_nothing_outside() {
    let tree = Tree::new(&[("a.c", "int tea;"), ("srcdex.toml", "")]);
    tree.index(&["--config", "srcdex.toml"]);
    tree.write("srcdex.toml", "[[projects]]\npath = \"..\"\nname = \"up\"");
    tree.run(&["index"]).fails_with("names its own projects");
    for text in ["[[projects]]\npath = \"..\"", "url = \"file:///x\"", "links = []"] {
        tree.write("srcdex.toml", text);
        tree.run(&["index", ".", "--reset"]).fails_with("is not for a tree's own configuration");
    }
}

#[test]
fn a_project_that_fails_keeps_its_content_and_stops_no_other() {
    let tree = two("");
    indexed(&tree, &[]);
    fs::remove_dir_all(tree.root.join("deep")).unwrap();
    tree.write("a/x.c", "int pot;");
    index(&tree, &[]).fails_with("all.toml:6: cannot read");
    tree.check(&[("pot", "a/x.c:1"), ("tea", "bee/src/y.c:1")]);
    assert!(tree.out(&["status"]).contains("its folder is missing"));
    index(&tree, &["--rebuild"]).fails_with("--remove");

    tree.run(&["index", "--remove", "be"]).fails_with("did you mean `bee`?");
    assert!(tree.run(&["index", "--remove", "bee"]).err.contains("bee: removed"));
    tree.check(&[("pot", "a/x.c:1"), ("tea", "")]);
}

#[test]
fn bug_numbers_become_links() {
    let repo = Repo::new();
    repo.commit("Fix #12 and BUG a&b", &[("a.c", "int tea;")]);
    repo.write(
        "../links.toml",
        "links = [{ pattern = '#(\\d+)', url = 'https://example.org/i/$1' },\n\
         { pattern = 'BUG (?<id>\\S+)|\\d+', url = 'http://example.org/?id=${id}' }]",
    );
    repo.index(&["--config", "../links.toml"]);
    let expected = json!([
        {"text": "#12", "url": "https://example.org/i/12"},
        {"text": "BUG a&b", "url": "http://example.org/?id=a%26b"},
    ]);
    assert_eq!(repo.run(&["log", "--json"]).json()[0]["links"], expected);
    assert_eq!(repo.run(&["show", "--json", "HEAD"]).json()[0]["links"], expected);
}

#[test]
fn a_log_names_the_projects_whose_history_is_off() {
    let repo = Repo::plain();
    for folder in ["a", "deep/b"] {
        repo.init(folder);
        repo.commit_in(folder, folder, &[("x.c", "int tea;")]);
    }
    repo.write("plain/y.c", "int tea;");
    repo.write("all.toml", format!("{TWO}history = false\n[[projects]]\npath = \"plain\""));
    indexed(&repo, &[]);
    assert_eq!(repo.log(&[]), "a");
    let notices = "srcdex: bee has no history, since it was indexed with --no-history\n";
    assert_eq!(repo.run(&["log"]).err, notices);
}

#[test]
fn bare_repositories_are_named_without_their_ending() {
    let repo = Repo::plain();
    repo.init("../up");
    repo.commit_in("../up", "first", &[("a.c", "int tea;")]);
    for copy in ["one.git", "two.git", "two"] {
        repo.git(&["clone", if copy == "two" { "-q" } else { "--bare" }, "../up", copy]);
    }
    repo.index(&["--projects"]);
    repo.check(&[("tea -project:two*", "one/a.c:1"), ("tea project:two.git", "two.git/a.c:1")]);
}

#[test]
fn a_mirror_is_fetched_when_due_and_outlives_its_server() {
    let repo = Repo::plain();
    repo.init("up");
    repo.commit_in("up", "first", &[("a.c", "int tea;")]);
    repo.git_in("up", &["tag", "v1"]);
    let url = format!("file://{}/up", repo.root.display());
    let entry = |more| format!("[[projects]]\nurl = \"{url}\"\nrevisions = [\"v*\"]\n{more}");
    repo.write("all.toml", entry("refresh = \"1d\""));
    indexed(&repo, &[]);
    repo.commit_in("up", "second", &[("a.c", "int pot;")]);
    indexed(&repo, &[]);
    repo.check(&[("tea", "up/a.c:1")]);
    indexed(&repo, &["--fetch"]);
    repo.check(&[("pot", "up/a.c:1"), ("tea", ""), ("tea rev:v1", "up/a.c:1")]);
    assert_eq!(repo.log(&[]), "second, first");

    // Neither a rebuild nor a lost manifest mistakes the mirror for someone else's files.
    let folder = repo.index_folder();
    fs::remove_file(folder.join("manifest")).unwrap();
    fs::remove_dir_all(repo.root.join("up")).unwrap();
    indexed(&repo, &["--rebuild"]);
    repo.write("all.toml", entry("refresh = \"0s\""));
    index(&repo, &[]).fails_with("project up was not updated: cannot mirror");
    repo.check(&[("pot", "up/a.c:1")]);
    assert!(repo.out(&["status"]).contains("the last fetch failed"));

    repo.write("all.toml", "projects = []");
    indexed(&repo, &[]);
    assert_eq!(folder.join("mirrors").read_dir().unwrap().count(), 0);
}

#[test]
fn credentials_are_neither_stored_nor_shown() {
    let repo = Repo::plain();
    repo.init("up");
    repo.commit_in("up", "first", &[("a.c", "int tea;")]);
    // Git ignores the host of a file URL.
    let entry = |name| {
        format!(
            "[[projects]]\nurl = \"file://me:secret@localhost{}/{name}\"\n",
            repo.root.display()
        )
    };
    repo.write("all.toml", entry("up") + &entry("absent"));
    let run = index(&repo, &[]);
    run.fails_with("project absent was not updated: cannot mirror file://localhost/");
    repo.check(&[("tea", "up/a.c:1")]);
    assert!(!(run.err + &repo.out(&["status"])).contains("secret"));
    let mut waiting = vec![repo.index_folder()];
    while let Some(path) = waiting.pop() {
        match path.read_dir() {
            Ok(entries) => waiting.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => {
                assert!(!String::from_utf8_lossy(&fs::read(&path).unwrap()).contains("secret"))
            }
        }
    }
}
