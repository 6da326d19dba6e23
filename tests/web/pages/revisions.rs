//! A page keeps to its revision and its content, and every link that it offers works.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;

use crate::harness::{Server, Tree, eventually};

const OLD: &str = "int heat(void) {\n  return 1;\n}\nint boil(void) {\n  return heat();\n}\n";

/// `v1` has `old/pot.c`. It then gets two more lines at its top, and moves to `new/pan.c`.
fn moved_file() -> Tree {
    let tree =
        Tree::new(&[("old/pot.c", OLD), ("old/lid.c", "int lid;\n"), ("gone.c", "int g;\n")]);
    tree.commit("", "Start");
    tree.git("", &["tag", "v1"]);
    tree.write("old/pot.c", format!("int a;\nint b;\n{}", OLD.replace('1', "2")));
    tree.commit("", "Heat more");
    tree.git("", &["mv", "old", "new"]);
    tree.git("", &["rm", "--quiet", "gone.c"]);
    tree.commit("", "Move the folder");
    tree.git("", &["mv", "new/pot.c", "new/pan.c"]);
    tree.commit("", "Move the file");
    tree
}

#[test]
fn the_switcher_follows_a_path_and_its_lines() {
    let server = moved_file().serve(&[]);
    for (from, to) in [
        ("new/pan.c?to=v1&fi=6-7&a=true", "old/pot.c?a=true&r=v1#4-5"),
        ("old/pot.c?r=v1&fi=5", "new/pan.c#7"),
        ("new?to=v1", "old?r=v1"),
        ("old?r=v1", "new"),
        ("new/pan.c?to=typo&fi=2", "new/pan.c?note=unknown#2"),
    ] {
        assert_eq!(server.target(&format!("/switch/proj/{from}")), format!("/xref/proj/{to}"));
    }
    let nearest = server.follow("/switch/proj/gone.c?r=v1");
    assert!(nearest.one("p.notice").text().contains("nearest folder"));
}

#[test]
fn a_path_is_followed_though_it_moved_back_and_forth() {
    let tree = moved_file();
    for [from, to] in [["new/pan.c", "away.c"], ["away.c", "new/pan.c"]] {
        tree.git("", &["mv", from, to]);
        tree.commit("", "Move");
    }
    let target = tree.serve(&[]).target("/switch/proj/new/pan.c?to=v1");
    assert_eq!(target, "/xref/proj/old/pot.c?r=v1");
}

#[test]
fn blame_steps_back_and_keeps_the_line() {
    let tree = moved_file();
    let server = tree.serve(&[]);
    let cells = server.page("/xref/proj/new/pan.c?a=true").all("span.blame");
    let [first, second] = ["v1", "HEAD~2"].map(|name| tree.git("", &["rev-parse", name]));
    assert_eq!(cells[3].one("a.r").attribute("href"), format!("/commit/proj/old/pot.c?r={second}"));
    let before = server.target(&cells[3].one("a.before").attribute("href"));
    assert_eq!(before, format!("/xref/proj/old/pot.c?a=true&r={first}#2"));
    assert!(cells[4].all("a.before").is_empty(), "nothing comes before the first commit");
}

#[test]
fn a_revision_that_is_not_indexed_is_never_left_in_silence() {
    let server = moved_file().serve(&[]);
    let page = server.page("/xref/proj/old/pot.c?r=v1");
    assert!(page.source.contains("name=\"unindexed\""));
    assert_eq!(
        server.page("/xref/proj/old/pot.c?r=v1&part=tree").texts("a"),
        ["lid.c", "pot.c", "gone.c"]
    );
    let click = server.target("/xref/proj/old/pot.c?r=v1&name=heat&at=5:10");
    assert_eq!(server.target(&click), "/xref/proj/old/pot.c?r=v1#1");
    let callers = server.page("/callers/proj/old/pot.c?r=v1&name=heat&at=1:5");
    assert!(callers.one("p.notice").text().contains("v1 is not indexed"));
    let results = server.page("/search?full=lid&project=proj&unindexed=1");
    assert!(results.one("p.notice").text().contains("not indexed"));

    let indexed = moved_file().serve(&["--rev", "v1"]);
    for path in ["/history/proj/old/pot.c?r=v1", "/commit/proj?r=v1"] {
        let page = indexed.page(path);
        assert!(page.source.contains("name=\"rev\" value=\"v1\""), "{path}");
    }
    assert!(indexed.page("/commit/proj?r=v1").link("History").contains("?r="));
}

#[test]
fn links_mean_the_content_that_was_shown() {
    let tree = Tree::new(&[("a.c", OLD)]);
    let commit = tree.commit("", "Start");
    let server = tree.serve(&[]);
    let tag = || server.page("/xref/proj/a.c").one("div.code").attribute("data-version");
    let edit = |text: String| {
        let before = tag();
        tree.write("a.c", text);
        eventually("the edit is indexed", || tag() != before);
        before
    };
    let committed = edit(format!("int a;\n{OLD}"));
    let status = |tag: &str| server.get(&format!("/xref/proj/a.c?part=version&v={tag}")).text;
    assert_eq!([status(&committed), status(&tag())], ["changed", "current"]);
    let permalink =
        |lines: &str, tag: &str| format!("/xref/proj/a.c?permalink=1&fi={lines}&v={tag}");
    let pinned = server.target(&server.target(&permalink("5", &committed)));
    assert_eq!(pinned, format!("/xref/proj/a.c?r={commit}#5"));
    assert_eq!(server.get(&server.target(&format!("/raw/proj/a.c?v={committed}"))).text, OLD);
    let edited = server.target(&permalink("6", &tag()));
    assert_eq!(edited, format!("/xref/proj/a.c?note=edited&r={commit}#5"));

    let lost = edit(format!("int b;\n{OLD}"));
    assert_eq!(server.target(&permalink("1", &lost)), "/xref/proj/a.c?note=changed#1");
    server.get(&format!("/xref/proj/a.c?part=hits&mark=a&v={lost}")).fails_with(409, "changed");
    let guess = server.page(&format!("/xref/proj/a.c?name=heat&at=6:10&v={lost}"));
    assert!(guess.one("p.notice").text().contains("by the name alone"));
}

#[test]
fn a_text_is_found_in_a_file_of_any_revision() {
    let tree = Tree::new(&[("a.txt", "Tea tea\r\nnone\r(TÉA) té\n")]);
    tree.commit("", "Start");
    let server = tree.serve(&[]);
    for revision in ["", "HEAD"] {
        let hits = |text: &str| {
            server.json(&format!("/xref/proj/a.txt?part=hits&r={revision}&mark={text}"))["lines"]
                .to_string()
        };
        assert_eq!(
            ["tea", "Tea", "t%C3%A9", "(", "."].map(hits),
            ["[1,1]", "[1]", "[3,3]", "[3]", "[]"]
        );
    }
}

#[test]
fn the_finder_takes_paths_as_they_are_printed() {
    let server = moved_file().serve(&[]);
    for typed in ["/proj/new/pan.c", "proj/new/pan.c:12", "./new/pan.c:12:5:", "pan.c%23L3-L4"] {
        let found = server.json(&format!("/api/srcdex/v1/find?q={typed}"));
        assert_eq!(found["files"][0]["path"], "new/pan.c", "{typed}");
    }
}

/// A project with a submodule, whose own tag `v1` is later than the commit that `v1` pins.
fn with_submodule() -> Tree {
    let tree = Tree::new(&[("top.c", OLD), ("lib/a.c", "int a;\n"), ("doomed/b.c", "int b;\n")]);
    tree.commit("lib", "Pinned");
    tree.write("wide.txt", b"\xff\xfea\0\n\0");
    tree.write("logo.bin", b"\0logo");
    symlink("top.c", tree.root.join("link.c")).unwrap();
    symlink("nowhere", tree.root.join("dangling")).unwrap();
    tree.commit("", "Start");
    tree.git("", &["tag", "v1"]);
    tree.write("lib/a.c", "int later;\n");
    tree.commit("lib", "Later");
    tree.git("lib", &["tag", "v1"]);
    tree.git("", &["rm", "--quiet", "-r", "doomed"]);
    tree.commit("", "Go on");
    tree.write("untracked.c", "int u;\n");
    tree
}

#[test]
fn a_submodule_is_at_the_commit_that_a_revision_pins() {
    let log = with_submodule().serve(&[]).page("/history/proj?r=v1");
    assert_eq!(
        BTreeSet::from_iter(log.texts("span.subject")),
        ["Pinned", "Start"].map(String::from).into()
    );
    assert_eq!(log.texts("span.repository"), ["lib"]);
}

/// Follows every link from the project's page on.
fn crawl(server: &Server) {
    let mut seen = BTreeSet::new();
    let mut queue = vec![("/xref/proj/".to_owned(), String::new())];
    while let Some((path, referrer)) = queue.pop() {
        assert!(seen.len() < 2000 && path.len() < 400, "the links do not end: {path}");
        let reply = server.get(&path);
        assert!(reply.status < 400, "{path} from {referrer}: {} {}", reply.status, reply.text);
        let mut links = vec![reply.header("location").to_owned()];
        if reply.header("content-type").starts_with("text/html") {
            let page = super::Html::new(reply.text);
            links.extend(page.all("main a").iter().map(|link| link.attribute("href")));
        }
        for link in links {
            let link = link.split('#').next().unwrap();
            let own_path = path.split('?').next().unwrap();
            let link =
                if link.starts_with('?') { format!("{own_path}{link}") } else { link.to_owned() };
            let is_endless = [
                "/s?",
                "/more",
                "/search",
                "/call",
                "/references",
                "/hierarchy",
                "format=",
                "/help",
            ];
            let is_wanted =
                link.starts_with('/') && !is_endless.iter().any(|part| link.contains(part));
            if is_wanted && seen.insert(link.clone()) {
                queue.push((link, path.clone()));
            }
        }
    }
    assert!(seen.len() > 100, "{seen:?}");
}

#[test]
fn no_link_leads_to_an_error() {
    crawl(&with_submodule().serve(&["--rev", "v1"]));
    crawl(&moved_file().serve(&[]));
}

#[test]
fn a_repository_that_has_moved_is_named_without_its_folder() {
    let tree = moved_file();
    let server = tree.serve(&["--no-watch"]);
    std::fs::rename(&tree.root, tree.scratch.path().join("elsewhere")).unwrap();
    let reply = server.get("/history/proj/new/pan.c");
    reply.fails_with(404, "is gone");
    assert!(!reply.text.contains(tree.scratch.path().to_str().unwrap()));
    assert!(server.page("/xref/proj/new/pan.c?a=true").one("p.notice").text().contains("is gone"));
}
