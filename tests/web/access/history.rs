//! Projects that share a repository, which would give one away through the other.

use super::{ANN, PROXY, rule};
use crate::harness::{Server, Tree};

const BOB: (&str, &str) = ("x-user", "bob");

fn rules() -> String {
    [PROXY, &rule("'a'", "users = ['ann']"), &rule("'a', 'b'", "users = ['bob']")].concat()
}

/// Each of `paths` must show history to Bob, who reads both projects, and withhold it from Ann.
#[track_caller]
fn assert_withheld(server: &Server, paths: &[String]) {
    for path in paths {
        let [ann, bob] = [ANN, BOB].map(|who| server.get_with(path, &[who]).text.to_lowercase());
        assert!(bob.contains("takeover"), "{path} shows nothing: {bob}");
        assert!(!ann.contains("takeover"), "{path} leaks: {ann}");
    }
    assert_eq!(server.get_with("/raw/a/a.c", &[ANN]).text, "int a;\n");
    assert_eq!(server.get_with("/xref/a/a.c", &[ANN]).status, 200);
    server.get_with("/history/a", &[ANN]).fails_with(404, "access to its whole repository");
}

#[test]
fn folders_of_one_repository() {
    let tree = Tree::new(&[("a/a.c", "int a;\n"), ("b/b.c", "int b;\n")]);
    tree.commit("", "Start the takeover");
    tree.write("b/b.c", "int c;\n");
    let only_b = tree.commit("", "Finish the takeover");
    let paths = [
        "/history/a",
        "/rss/a",
        "/xref/a/",
        "/xref/a/a.c?a=true",
        "/search?hist=start",
        "/api/srcdex/v1/complete?q=hist:take",
        "/api/srcdex/v1/log?path=/a",
        "/api/v1/annotation?path=/a/a.c",
        &format!("/commit/a?r={only_b}"),
    ]
    .map(str::to_owned);
    let server = tree.serve_ruled(&rules(), &[]);
    assert_withheld(&server, &paths);
    let notices = &server.get_with("/api/srcdex/v1/search?q=hist:start", &[ANN]).json()["notices"];
    assert!(notices.to_string().contains("may read only in part"), "{notices}");
    // Bob still gets history when he narrows a search to one project.
    assert!(server.get_with("/search?hist=start&project=a", &[BOB]).text.contains("takeover"));

    let projects =
        "[[projects]]\npath = 'proj/a'\n[[projects]]\npath = 'proj/b'\nhistory = false\n";
    tree.configure(&(projects.to_owned() + &rules()));
    assert_withheld(&tree.serve_as_admin(&["../site.toml"]), &paths);
}

#[test]
fn work_trees_of_one_repository() {
    let tree = Tree::new(&[("a/a.c", "int a;\n")]);
    tree.commit("a", "Start");
    tree.git("a", &["worktree", "add", "--quiet", "-b", "next", "../b"]);
    tree.write("b/plan.txt", "takeover\n");
    tree.git("b", &["add", "--all"]);
    tree.git("b", &["commit", "--quiet", "--message", "Plan the takeover"]);
    let paths =
        ["/raw/a/plan.txt?r=next", "/history/a?r=next", "/api/srcdex/v1/diff?path=/a&to=next"];
    assert_withheld(&tree.serve_ruled(&rules(), &[]), &paths.map(str::to_owned));
}
