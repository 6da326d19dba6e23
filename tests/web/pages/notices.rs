//! What a page says beside its content: the indexer's progress, and the administrators' messages.

use serde_json::json;

use super::Html;
use crate::harness::{Tree, eventually};

#[test]
fn every_page_shows_the_first_run_until_it_is_done() {
    let tree = Tree::new(&[("a.c", "int early;\n")]);
    let (index, lock) = tree.locked_index();
    let server = tree.start(&[".", "--index", &index]);
    let paths = ["/", "/search?full=early&xrd=1", "/xref/proj/a.c", "/status.jsp"];
    for path in paths {
        let reply = server.get(path);
        assert_eq!((reply.status, reply.header("retry-after")), (503, "2"), "{path}");
        assert!(reply.text.contains(r#"<noscript><meta http-equiv="refresh""#), "{path}");
        let page = Html::new(reply.text);
        assert_eq!((page.one("h1").text(), page.all("progress").len()), ("Indexing".into(), 1));
    }
    let kept = Html::new(server.get("/search?full=early&lang=c").text).one("header form");
    let values = kept.all("input").iter().map(|input| input.attribute("value")).collect::<Vec<_>>();
    assert_eq!(values, ["early", "auto", "c"]);
    eventually("it says what it waits for", || server.get("/").text.contains("being updated"));
    server.page("/help.jsp");
    drop(lock);
    server.wait_until_idle();
    for path in paths {
        let reply = server.get(path);
        assert_eq!((reply.status, reply.text.contains("refresh")), (200, false), "{path}");
    }
}

#[test]
fn a_failed_first_run_is_named_on_every_page() {
    let tree = Tree::new(&[("a.c", "int a;\n")]);
    let server = tree.start_limited("ulimit -f 2", &["."]);
    eventually("it fails", || server.get("/").text.contains("File too large"));
    assert!(Html::new(server.get("/").text).all("progress").is_empty());
}

#[test]
fn a_watch_shows_its_updates() {
    let tree = Tree::new(&[("a.c", "int a;\n")]);
    tree.commit("", "Start");
    let server = tree.serve(&["--watch"]);
    let held_git = tree.hold_git("log");
    tree.git("", &["commit", "--allow-empty", "--message", "Go on"]);
    held_git.process();
    assert_eq!(server.api("status")["indexing"]["phase"], "history");
    assert!(server.page("/status.jsp").one("p.notice").text().contains("An update is under way"));
    drop(held_git);
    server.wait_until_idle();
    assert!(server.page("/status.jsp").text().contains("2 commits"));
}

#[test]
fn messages_show_where_their_tags_say() {
    let groups = "[[groups]]\nname = \"drinks\"\n[[groups]]\nname = \"hot\"\nparent = \"drinks\"\npattern = \"tea\"\n";
    let tree = Tree::new(&[
        ("tea/a.c", "pot"),
        ("soup/a.c", "pot"),
        ("srcdex.toml", groups),
        ("token", "placeholder"),
    ]);
    let server =
        tree.serve(&["--projects", "--config", "srcdex.toml", "--admin-token-file", "token"]);
    for (tag, text) in [("main", "<b>All</b>"), ("tea", "Tea"), ("hot", "Hot")] {
        let body = json!({"tags": [tag], "text": text, "messageLevel": "warning"}).to_string();
        let bearer = [("authorization", "Bearer placeholder")];
        assert_eq!(server.send("POST", "/api/v1/messages", &bearer, &body).status, 201);
    }
    for (path, expected) in [
        ("/", "<b>All</b> Tea Hot"),
        ("/help.jsp", "<b>All</b>"),
        ("/xref/soup/a.c", "<b>All</b>"),
        ("/xref/tea/a.c", "<b>All</b> Tea Hot"),
        ("/search?full=pot", "<b>All</b>"),
        ("/search?full=pot&project=soup,tea", "<b>All</b> Tea Hot"),
        ("/search?full=pot&group=drinks&xrd=1", "<b>All</b> Tea Hot"),
    ] {
        assert_eq!(server.page(path).texts("p.warning").join(" "), expected, "{path}");
    }
}
