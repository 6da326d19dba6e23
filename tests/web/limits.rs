//! Requests that ask for too much are refused, and the server goes on.

use crate::harness::Tree;

#[test]
fn long_queries_large_pages_and_large_bodies() {
    let tree = Tree::new(&[("a.c", "int tea;\n")]);
    tree.write("../token", "placeholder-token");
    let server = tree.serve(&["--admin-token-file", "../token"]);
    for route in ["/api/srcdex/v1/search?q=", "/api/v1/search?full=", "/search?full="] {
        let ask = |query: String| server.get(&format!("{route}{query}"));
        for (query, refusal) in [("t".repeat(40_000), "32768"), ("t+".repeat(1025), "1024 terms")] {
            let reply = ask(query);
            assert!(reply.status == 400 && reply.text.contains(refusal), "{route}");
        }
    }
    server.get("/api/srcdex/v1/search?q=tea&n=1001").fails_with(400, "1000");
    let headers = [
        ("authorization", "Bearer placeholder-token"),
        ("content-type", "application/json"),
        ("accept", "application/json, text/event-stream"),
    ];
    for (route, most) in [("/api/v1/messages", 2 << 20), ("/mcp", 1 << 20)] {
        assert_eq!(server.send("POST", route, &headers, &" ".repeat(most + 1)).status, 413);
    }
    assert_eq!(server.json("/api/srcdex/v1/search?q=tea")["total"], 1);
}
