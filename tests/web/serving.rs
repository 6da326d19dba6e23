//! Starting, ending, and what every response has.

use crate::harness::Tree;

#[test]
fn serves_under_a_prefix() {
    let server = Tree::new(&[("a.c", "int a;\n")]).serve(&["--prefix", "/source/"]);
    assert_eq!((&server.prefix[..], &server.get("/healthz").text[..]), ("/source", "ok\n"));
    let outside = |path| server.fetch("GET", &format!("http://{}{path}", server.host), &[], "");
    assert_eq!(outside("/").header("location"), "/source/");
    assert_eq!(outside("/source?a=b").header("location"), "/source/?a=b");
    outside("/healthz").fails_with(404, "start with /source/");
    outside("/sourcehealthz").fails_with(404, "start with /source/");
}
