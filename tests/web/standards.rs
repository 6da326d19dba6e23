//! What monitors, proxies, caches and other programs may expect of the server.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::harness::Tree;

fn tree() -> Tree {
    let large = Vec::from_iter((0..3_000_000).map(|offset| (offset % 251) as u8));
    Tree::new(&[("a.c", "0123456789\n".repeat(300).into_bytes()), ("large", large)])
}

#[test]
fn a_monitor_may_use_a_containers_name() {
    let server = tree().serve(&[]);
    let status = |path, host| server.get_with(path, &[("host", host)]).status;
    let paths = ["/healthz", "/readyz", "/metrics", "/metrics/prometheus", "/raw/proj/a.c"];
    assert_eq!(paths.map(|path| status(path, "srcdex:8080")), [200, 200, 200, 200, 403]);
    assert_eq!(paths.map(|path| status(path, "other.example.org")), [200, 200, 403, 403, 403]);
}

#[test]
fn a_token_may_be_a_basic_password() {
    let tree = tree();
    tree.write("../all.toml", "[[projects]]\npath = 'proj'\n[access]\ntokens = 'tokens'\n[[access.rules]]\nprojects = ['*']\nusers = ['ann']\n");
    let token =
        tree.run(&["token", "create", "laptop", "--user", "ann", "--config", "../all.toml"]);
    tree.run(&["index", "../all.toml"]);
    let server = tree.start(&["../all.toml"]);
    let status = |password: &str| {
        let header = format!("Basic {}", BASE64_STANDARD.encode(format!("any:{password}")));
        server.get_with("/api/v1/projects", &[("authorization", &header)]).status
    };
    assert_eq!([token.trim(), "srcdex_wrong", "other"].map(status), [200, 401, 401]);
    let document = server
        .get_with(
            "/api/srcdex/v1/openapi.json",
            &[("authorization", &format!("Bearer {}", token.trim()))],
        )
        .json();
    assert_eq!(document["components"]["securitySchemes"]["token"]["scheme"], "bearer");
    assert_eq!(document["security"], json!([{}, {"token": []}]));
}

#[test]
fn absolute_addresses_follow_the_proxy() {
    let server = tree().serve(&[]);
    for (headers, origin) in [
        (
            &[(
                "forwarded",
                r#"for=192.0.2.1;Host="code.example.org:8443";proto=https, host=inner"#,
            )][..],
            "https://code.example.org:8443/",
        ),
        (
            &[("x-forwarded-host", "code.example.org:80"), ("x-forwarded-port", "81")],
            "http://code.example.org:81/",
        ),
        (&[("x-forwarded-proto", "https"), ("x-forwarded-port", "443")], "https://127.0.0.1/"),
    ] {
        assert!(server.get_with("/opensearch", headers).text.contains(origin), "{origin}");
    }
}

#[test]
fn head_and_not_modified_have_the_headers_of_get() {
    let server = tree().serve(&[]);
    let gzip = ("accept-encoding", "gzip");
    let whole = server.get_with("/xref/proj/a.c", &[gzip]);
    let head = server.send("HEAD", "/xref/proj/a.c", &[], "");
    assert_eq!((head.header("etag"), &*head.text), (whole.header("etag"), ""));
    assert_eq!(server.send("HEAD", "/raw/proj/large", &[], "").header("content-length"), "3000000");
    let unchanged =
        server.get_with("/xref/proj/a.c", &[gzip, ("if-none-match", whole.header("etag"))]);
    assert_eq!(unchanged.status, 304);
    assert!(unchanged.headers.get_all("vary").iter().eq(whole.headers.get_all("vary")));
}

#[test]
fn a_download_can_be_resumed() {
    let tree = tree();
    let server = tree.serve(&["--no-watch"]);
    // That changes only the file's ctime.
    fs::hard_link(tree.root.join("large"), tree.root.with_file_name("link")).unwrap();
    for (name, asked, range) in [
        ("a.c", "2-4", 2..5),
        ("a.c", "-3", 3297..3300),
        ("a.c", "3290-9999", 3290..3300),
        ("large", "7-2500000", 7..2_500_001),
        ("large", "2999990-", 2_999_990..3_000_000),
    ] {
        let file = fs::read(tree.root.join(name)).unwrap();
        let part = server.get_with(
            &format!("/download/proj/{name}"),
            &[("range", &format!("bytes={asked}")), ("accept-encoding", "gzip")],
        );
        let expected = format!("bytes {}-{}/{}", range.start, range.end - 1, file.len());
        assert_eq!((part.status, part.header("content-range")), (206, &*expected));
        assert!(part.bytes == file[range], "{asked}");
    }
    let status = |headers: &[(&str, &str)]| server.get_with("/raw/proj/large", headers).status;
    let date = server.get("/raw/proj/large").header("last-modified").to_owned();
    assert_eq!(status(&[("range", "bytes=3000000-")]), 416);
    assert_eq!(status(&[("range", "bytes=1-"), ("if-range", &date)]), 206);
    assert_eq!(
        status(&[("range", "bytes=1-"), ("if-range", "Mon, 01 Jan 2001 00:00:00 GMT")]),
        200
    );
    assert_eq!(
        [status(&[("range", "lines=1-")]), status(&[("range", "bytes=0-1,5-6")])],
        [200, 200]
    );
}

#[test]
fn mcp_answers_a_batch_on_both_transports() {
    let batch = json!([
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "grep", "arguments": {"pattern": "789"}}},
        {"jsonrpc": "2.0", "method": "notifications/roots/list_changed"},
        {"jsonrpc": "2.0", "id": "b", "method": "ping"},
    ]);
    let check = |answer: Value| {
        let mut responses = answer.as_array().unwrap().clone();
        responses.sort_by_key(|response| response["id"].is_string());
        assert!(responses[0]["result"].to_string().contains("0123456789"), "{answer}");
        assert_eq!(responses[1..], [json!({"jsonrpc": "2.0", "id": "b", "result": {}})]);
    };
    let tree = tree();
    let server = tree.serve(&[]);
    let headers =
        [("content-type", "application/json"), ("accept", "application/json, text/event-stream")];
    check(server.send("POST", "/mcp", &headers, &batch.to_string()).json());
    assert_eq!(server.send("POST", "/mcp", &headers, &json!([batch[1]]).to_string()).status, 202);
    assert_eq!(server.send("POST", "/mcp", &headers, "[]").status, 400);

    let params = json!({"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}});
    let opening = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
    let opened = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let mut agent =
        tree.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    writeln!(agent.stdin.take().unwrap(), "{opening}\n{opened}\n{batch}").unwrap();
    let output = String::from_utf8(agent.wait_with_output().unwrap().stdout).unwrap();
    check(serde_json::from_str(output.lines().nth(1).unwrap()).unwrap());
}

#[test]
fn the_container_has_a_numeric_user_and_takes_any_flag_of_serve() {
    let value = |key| {
        include_str!("../../deploy/Containerfile")
            .lines()
            .find_map(|line| line.strip_prefix(key))
            .unwrap()
    };
    assert!(value("USER ").split(':').all(|id| id.parse::<u32>().is_ok_and(|id| id > 0)));
    let entry_point: Vec<&str> = serde_json::from_str(value("ENTRYPOINT ")).unwrap();
    let tree = tree();
    tree.run(&["index", "."]);
    // The harness listens on loopback instead.
    let ["srcdex", "serve", "--listen", _, flags @ ..] = &entry_point[..] else {
        panic!("{entry_point:?}")
    };
    assert_eq!(tree.start(&[flags, &["--no-index"]].concat()).get("/raw/proj/a.c").status, 200);
}
