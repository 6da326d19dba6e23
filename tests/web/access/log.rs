//! The access log.

use std::fs;

use serde_json::{Value, json};

use super::tokens::{TOKENS, create};
use super::{ANN, PROXY, rule, three_projects};
use crate::harness::eventually;

#[test]
fn it_says_who_read_what_and_holds_no_secret() {
    let configuration = [TOKENS, PROXY, &rule("'a'", "users = ['ann']")].concat();
    let server = three_projects().serve_ruled(&configuration, &["--access-log", "../log"]);
    let token = create(&server.tree, &["laptop", "--user", "ann"]);
    let read = || fs::read_to_string(server.tree.beside("log")).unwrap();
    let earlier = read().lines().count();

    server.get_with("/api/v1/file/content?path=/a/a.c", &[("authorization", &token)]);
    server.get_with("/search?full=hush&project=a", &[ANN, ("cookie", "a=hush")]);
    server.get_with("/raw/a/a.c?access_token=hush", &[("authorization", "Bearer hush")]);
    server.get_with("/auth/callback?code=hush&state=hush", &[("x-user", "\"}\t{")]);
    server.send("POST", "/mcp", &[("host", "example.org")], "hush");

    let text = read();
    for secret in ["hush", "placeholder-token", &token["Bearer srcdex_".len()..]] {
        assert!(!text.contains(secret) && !server.log().contains(secret), "{text}");
    }
    let lines = text.lines().skip(earlier).map(|line| {
        let entry: Value = serde_json::from_str(line).unwrap();
        assert!(entry["time"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
        assert!(entry["peer"] == "127.0.0.1" && entry["milliseconds"].is_u64());
        json!(["user", "token", "method", "path", "parameters", "status"].map(|key| &entry[key]))
    });
    let expected = json!([
        ["ann", "laptop", "GET", "/api/v1/file/content", {"path": ["/a/a.c"]}, 200],
        ["ann", null, "GET", "/search", {"project": ["a"]}, 200],
        [null, null, "GET", "/raw/a/a.c", {}, 401],
        ["\"}\t{", null, "GET", "/auth/callback", {}, 404],
        [null, null, "POST", "/mcp", {}, 403],
    ]);
    assert_eq!(Value::from_iter(lines), expected);
}

#[test]
fn a_log_that_cannot_be_written_is_reported() {
    let tree = three_projects();
    tree.will_not_serve(&[".", "--access-log", "absent/log"], "cannot write absent/log");
    let server = tree.serve(&["--access-log", "/dev/full"]);
    eventually("it says so", || server.log().contains("cannot write the access log"));
    assert_eq!(server.get("/healthz").status, 200);
}
