//! What `/mcp` shares with the other routes. The tools themselves are tested in `tests/mcp`.

use serde_json::{Value, json};

use crate::harness::{Reply, Server, Tree, eventually};
use crate::serving::{endless_query, metric};
use crate::two_projects;

/// Calls a tool, in the version of the protocol that has no handshake.
pub fn call(server: &Server, tool: &str, arguments: Value, more: &[(&str, &str)]) -> Reply {
    let version = "2026-07-28";
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": version,
        "io.modelcontextprotocol/clientInfo": {"name": "tests", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let headers = [
        ("content-type", "application/json"),
        ("accept", "application/json, text/event-stream"),
        ("mcp-protocol-version", version),
        ("mcp-method", "tools/call"),
        ("mcp-name", tool),
    ];
    server.send("POST", "/mcp", &[&headers, more].concat(), &body.to_string())
}

#[test]
fn paths_start_with_their_projects() {
    let server = two_projects().serve(&["--projects"]);
    let text = |tool, arguments| {
        let answer = call(&server, tool, arguments, &[]).json();
        answer["result"]["content"][0]["text"].as_str().unwrap().to_owned()
    };
    assert_eq!(text("grep", json!({"pattern": "adder"})), "q/lib/b.py\n  1: def adder():");
    assert_eq!(text("search", json!({"query": "add", "path": "/q", "lines": 0})), "q/lib/b.py");
    assert!(text("read", json!({"path": "a.c"})).contains("similar paths: p/a.c"));
    assert_eq!(text("read", json!({"path": "q/../p/a.c"})), text("read", json!({"path": "p/a.c"})));
    assert!(text("read", json!({"path": "p/../../proj/p/a.c"})).contains("the index has no"));
    assert!(text("log", json!({"path": "q"})).contains("the other tools work"));
}

#[test]
fn other_sites_are_refused_unless_they_are_named() {
    let ours = "https://tools.example.org";
    let server = Tree::new(&[("a.c", "int a;\n")]).serve(&["--cors", ours]);
    let ask = |headers: &[(&str, &str)]| call(&server, "outline", json!({}), headers);
    assert_eq!(ask(&[]).status, 200);
    ask(&[("origin", "https://other.example.org")]).fails_with(403, "add it with --cors");
    ask(&[("host", "other.example.org")]).fails_with(403, "start it with --host");
    let allowed = ask(&[("origin", ours)]);
    assert_eq!((allowed.status, allowed.header("access-control-allow-origin")), (200, ours));

    let asking = [("origin", ours), ("access-control-request-headers", "mcp-method")];
    let preflight = server.send("OPTIONS", "/mcp", &asking, "");
    assert_eq!(preflight.header("access-control-allow-headers"), "mcp-method");
    assert_eq!(preflight.header("access-control-allow-origin"), ours);
    assert_eq!(server.get("/mcp").status, 405);
}

#[test]
fn a_tool_takes_a_search_slot_and_ends_at_the_deadline() {
    let (tree, query) = endless_query();
    let server = tree.serve(&["--timeout", "1s"]);
    let running = || metric(&server, "srcdex_searches_running");
    let result = std::thread::scope(|scope| {
        let asking = scope.spawn(|| call(&server, "search", json!({"query": query}), &[]));
        eventually("the search runs", || running() == 1);
        asking.join().unwrap().json()["result"].take()
    });
    assert_eq!(result["isError"], true);
    assert!(result.to_string().contains("no answer within 1s; ask for less"), "{result}");
    eventually("the search ends", || running() == 0);
}
