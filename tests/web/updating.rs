//! The server follows its sources, and says so when it cannot.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::column;
use crate::harness::{Server, Tree, eventually};
use crate::serving::metric;

impl Server {
    #[track_caller]
    fn wait_for_hits(&self, word: &str, hits: &str) {
        eventually(&format!("{word} is in {hits}"), || self.hits(&format!("full={word}")) == hits);
    }

    fn gaps(&self, query: &str) -> String {
        let gaps = &self.api(&format!("search?q={query}"))["gaps"];
        format!("{} {}", column(gaps, "kind"), column(gaps, "project")).trim().to_owned()
    }
}

impl Tree {
    /// Points a link elsewhere in one step.
    fn point(&self, link: &str, target: &str) {
        symlink(target, self.root.join("staged")).unwrap();
        fs::rename(self.root.join("staged"), self.root.join(link)).unwrap();
    }
}

#[test]
fn edits_are_followed_by_default() {
    let server = Tree::new(&[("a.c", "int tea;\n")]).serve(&[]);
    server.tree.write("a.c", "int pot;\n");
    server.wait_for_hits("pot", "/proj/a.c:1");
}

#[test]
fn a_failing_project_is_told_of_for_as_long_as_it_fails() {
    let tree = Tree::new(&[("p/a.c", "int tea;\n"), ("q/b.c", "int tea;\n")]);
    let server = tree.serve(&["--projects"]);
    tree.write("q/srcdex.toml", "nonsense\n");
    eventually("it fails", || server.gaps("tea") == "stale q");
    // Another project's success does not clear it.
    tree.write("p/a.c", "int tea, pot;\n");
    server.wait_for_hits("pot", "/p/a.c:1");
    assert_eq!([server.gaps("tea"), server.gaps("tea+project:p")], ["stale q", ""]);
    assert_eq!(column(&server.api("status")["failures"], "project"), "q");
    assert_eq!(metric(&server, "srcdex_projects_failing"), 1);
    assert!(server.get("/status.jsp").text.contains("srcdex.toml:1"));
    let tool = |name, arguments| crate::mcp::call(&server, name, arguments, &[]);
    for reply in [
        server.get("/search?full=tea"),
        server.get("/api/v1/search?full=tea"),
        server.get("/references?name=tea"),
        server.get("/xref/q/b.c"),
        server.get("/xref/q/"),
        server.get("/xref/q/new.c"),
        tool("search", json!({"query": "tea"})),
        tool("read", json!({"path": "q/b.c"})),
        tool("read", json!({"path": "q/new.c"})),
        tool("outline", json!({"path": "q/b.c"})),
        tool("outline", json!({"path": "q"})),
    ] {
        assert!(reply.text.contains("is not up to date"), "{}", reply.text);
    }
    for call in ["file?path=/q/b.c", "outline?path=/q/b.c", "tree?path=/q", "find?q=new"] {
        assert_eq!(column(&server.api(call)["gaps"], "project"), "q", "{call}");
    }
    assert!(!server.get("/xref/p/a.c").text.contains("is not up to date"));

    fs::remove_file(tree.root.join("q/srcdex.toml")).unwrap();
    eventually("it is mended", || server.gaps("tea").is_empty());
    assert!(server.api("status")["error"].is_null());
    assert!(!server.get("/status.jsp").text.contains("srcdex.toml:1"));
}

#[test]
fn the_timestamp_is_that_of_the_stalest_project() {
    let tree = Tree::new(&[("p/a.c", "int tea;\n"), ("q/b.c", "int tea;\n")]);
    let server = tree.serve(&["--projects", "--no-watch"]);
    let before = metric(&server, "srcdex_index_timestamp_seconds");
    std::thread::sleep(std::time::Duration::from_millis(2100));
    tree.write("q/srcdex.toml", "nonsense\n");
    tree.write("p/a.c", "int pot;\n");
    assert!(!tree.command(&["index"]).output().unwrap().status.success());
    assert_eq!(server.hits("full=pot"), "/p/a.c:1");
    assert!(before > 0 && metric(&server, "srcdex_index_timestamp_seconds") <= before + 1);
}

#[test]
fn a_silent_remote_stops_no_other_project() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let tree = Tree::new(&[("p/a.c", "int tea;\n")]);
    let configure = |timeout: &str| {
        let url = format!("git://{}/far", silent.local_addr().unwrap());
        let projects =
            format!("[[projects]]\npath = 'p'\n[[projects]]\nurl = '{url}'\ntimeout = '{timeout}'");
        tree.write("all.toml", projects);
    };
    configure("5m");
    for word in ["pot", "cup"] {
        let server = tree.start(&["all.toml"]);
        let (mut never_answered, _) = silent.accept().unwrap();
        eventually("it is ready", || server.get("/readyz").status == 200);
        tree.write("p/a.c", word);
        server.wait_for_hits(word, "/p/a.c:1");
        assert_eq!(server.gaps(word), "stale far");
        let notices = &server.api("search?q=tea&project=far")["notices"];
        assert!(notices.to_string().contains("first fetch is not done"), "{notices}");
        drop(server);
        if cfg!(target_os = "linux") {
            never_answered.set_read_timeout(Some(std::time::Duration::from_secs(30))).unwrap();
            std::io::copy(&mut never_answered, &mut std::io::sink())
                .expect("git ends with the server");
        }
    }
    configure("1s");
    let server = tree.start(&["all.toml"]);
    server.wait_until_idle();
    let failures = &server.api("status")["failures"];
    assert!(column(failures, "reason").contains("silent for 1s"), "{failures}");
    assert_eq!(column(failures, "project"), "far");
}

#[test]
fn a_linked_file_of_projects_is_followed_when_the_link_is_swapped() {
    let tree = Tree::new(&[("p/a.c", "int tea;\n"), ("q/b.c", "int tea;\n")]);
    let entry = |name| format!("[[projects]]\npath = '{}/{name}'\n", tree.root.display());
    // Kubernetes lays a mounted configuration out like this.
    tree.write("..1/projects.toml", entry("p") + &entry("q"));
    tree.point("..data", "..1");
    tree.point("projects.toml", "..data/projects.toml");
    let server = tree.start(&["projects.toml"]);
    server.wait_until_idle();
    server.wait_for_hits("tea", "/p/a.c:1 /q/b.c:1");
    tree.write("..2/projects.toml", entry("p"));
    tree.point("..data", "..2");
    fs::remove_dir_all(tree.root.join("..1")).unwrap();
    server.wait_for_hits("tea", "/p/a.c:1");
}

#[test]
fn a_linked_folder_is_followed_when_the_link_is_swapped() {
    let tree = Tree::new(&[("one/a.c", "int tea;\n"), ("two/b.c", "int tea;\n")]);
    tree.point("current", "one");
    let server = tree.start(&["current"]);
    server.wait_until_idle();
    server.wait_for_hits("tea", "/current/a.c:1");
    tree.point("current", "two");
    server.wait_for_hits("tea", "/current/b.c:1");
    tree.write("two/b.c", "int pot;\n");
    server.wait_for_hits("pot", "/current/b.c:1");
}

#[test]
fn an_update_that_cannot_write_is_counted_and_told_with_answers() {
    let tree = Tree::new(&[("a.c", "int tea;\n")]);
    let server = tree.start_limited("ulimit -f 200", &["."]);
    server.wait_until_idle();
    tree.write("large.txt", String::from_iter((0..200_000).map(|n| format!("w{n}\n"))));
    eventually("it fails", || server.gaps("tea") == "stale proj");
    assert!(metric(&server, "srcdex_update_failures_total") > 0);
    assert!(server.api("status")["error"].to_string().contains("File too large"));
    fs::remove_file(tree.root.join("large.txt")).unwrap();
    eventually("it is mended", || server.gaps("tea").is_empty());
}

/// Serves the tree with the library `panics.c`.
#[cfg(target_os = "linux")]
fn serve_with_panics(tree: &Tree, options: &[&str]) -> Server {
    tree.write("../panics.c", include_str!("panics.c"));
    let preload =
        "cc -shared -fPIC -o ../panics.so ../panics.c -ldl && export LD_PRELOAD=$HOME/panics.so";
    let server = tree.start_limited(preload, &[&[".", "--threads", "2"], options].concat());
    server.wait_until_idle();
    server
}

#[cfg(target_os = "linux")]
#[test]
fn a_panic_in_an_analyser_costs_one_file_its_definitions_for_a_while() {
    let tree =
        Tree::new(&[("p/a.rb", "def tea; end\n"), ("q/b.c", "int tea;\n"), ("../no-clock", "")]);
    let server = serve_with_panics(&tree, &["--projects", "--no-watch"]);
    assert_eq!(
        [server.hits("full=tea"), server.hits("def=tea")],
        ["/p/a.rb:1 /q/b.c:1", "/q/b.c:1"]
    );
    assert_eq!(server.gaps("defs:tea"), "unanalysed p");
    tree.run(&["index"]);
    assert_eq!(server.hits("def=tea"), "/p/a.rb:1 /q/b.c:1");
}

#[cfg(target_os = "linux")]
#[test]
fn the_watch_outlasts_a_panic() {
    let tree = Tree::new(&[("a.c", "int tea;\n")]);
    let server = serve_with_panics(&tree, &[]);
    tree.write("../no-date", "");
    tree.write("a.c", "int pot;\n");
    eventually("it panics", || server.log().contains("panicked"));
    eventually("answers say so", || server.gaps("tea") == "stale proj");
    fs::remove_file(tree.root.join("../no-date")).unwrap();
    tree.write("b.c", "int pot;\n");
    server.wait_for_hits("pot", "/proj/a.c:1 /proj/b.c:1");
    eventually("it is mended", || server.gaps("pot").is_empty());
}
