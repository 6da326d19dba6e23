//! The calls that change something.

use serde_json::json;

use crate::harness::{Reply, Server, Tree, eventually};
use crate::{column, two_projects};

const BEARER: (&str, &str) = ("authorization", "Bearer placeholder-token");

fn serve(tree: &Tree, options: &[&str]) -> Server {
    let file = tree.scratch.path().join("token");
    std::fs::write(&file, "placeholder-token\n").unwrap();
    tree.serve(&[&["--admin-token-file", file.to_str().unwrap()], options].concat())
}

fn call(server: &Server, method: &str, call: &str, body: &str) -> Reply {
    server.send(method, &format!("/api/v1/{call}"), &[BEARER], body)
}

/// Follows the polling protocol, and gives the final status.
#[track_caller]
fn finish(server: &Server, accepted: Reply) -> u16 {
    assert_eq!(accepted.status, 202, "{}", accepted.text);
    let ask = |method| server.fetch(method, accepted.header("location"), &[BEARER], "").status;
    eventually("the job ends", || ask("GET") != 202);
    let status = ask("GET");
    assert_eq!([ask("DELETE"), ask("GET")], [200, 404]);
    status
}

#[test]
fn changes_need_the_token() {
    let tree = two_projects();
    let without = tree.serve(&["--projects"]);
    let with = serve(&tree, &["--projects"]);
    for (method, call) in [
        ("POST", "projects"),
        ("DELETE", "projects/p"),
        ("DELETE", "projects/p/data"),
        ("PUT", "projects/p/indexed"),
        ("POST", "messages"),
        ("DELETE", "messages"),
        ("GET", "status/1"),
        ("DELETE", "status/1"),
        ("GET", "configuration/sourceRoot"),
    ] {
        let path = format!("/api/v1/{call}");
        without.send(method, &path, &[BEARER], "").fails_with(401, "--admin-token-file");
        with.send(method, &path, &[], "").fails_with(401, "Authorization: Bearer");
        with.send(method, &path, &[("authorization", "Bearer placeholder")], "")
            .fails_with(401, "not an admin token");
    }
    assert_eq!(with.rest("projects"), json!(["p", "q"]));
}

#[test]
fn projects_are_added_updated_and_removed() {
    let tree = two_projects();
    let server = serve(&tree, &["--projects", "--prefix", "/source", "--no-watch"]);
    tree.write("r/new.c", "int fresh;\n");
    tree.write("q/more.c", "int fresh;\n");
    assert_eq!(finish(&server, call(&server, "POST", "projects", "r")), 201);
    assert_eq!(server.hits("full=fresh"), "/r/new.c:1");
    assert_eq!(finish(&server, call(&server, "PUT", "projects/q/indexed", "")), 204);
    assert_eq!(server.hits("full=fresh"), "/q/more.c:1 /r/new.c:1");
    assert_eq!(finish(&server, call(&server, "DELETE", "projects/r", "")), 204);
    assert_eq!(finish(&server, call(&server, "DELETE", "projects/q/data", "")), 204);
    assert_eq!(server.rest("projects"), json!(["p"]));
    assert!(tree.root.join("r/new.c").exists());

    std::fs::create_dir(tree.scratch.path().join("outside")).unwrap();
    let outside = tree.scratch.path().join("outside");
    for name in ["../outside", outside.to_str().unwrap(), "p/doc", ".", "none"] {
        call(&server, "POST", "projects", name).fails_with(404, "no project's name");
    }
    call(&server, "POST", "projects", " ").fails_with(400, "the project's name");
    call(&server, "DELETE", "projects/none", "").fails_with(404, "no project is called");

    tree.write("q/srcdex.toml", "nonsense\n");
    assert_eq!(finish(&server, call(&server, "POST", "projects", "q")), 500);
    assert!(server.api("status")["error"].as_str().unwrap().contains("srcdex.toml"));

    let proxied = [
        BEARER,
        ("x-forwarded-proto", "https"),
        ("x-forwarded-host", "example.org"),
        ("x-forwarded-prefix", "/code"),
    ];
    let accepted = server.send("PUT", "/api/v1/projects/p/indexed", &proxied, "");
    assert!(accepted.header("location").starts_with("https://example.org/code/api/v1/status/"));
    call(&serve(&tree, &["--no-index"]), "POST", "projects", "r").fails_with(409, "--no-index");
}

#[test]
fn a_removed_project_stays_out_until_it_is_added() {
    let tree = two_projects();
    let server = serve(&tree, &["--projects", "--rescan", "200ms"]);
    assert_eq!(finish(&server, call(&server, "DELETE", "projects/q", "")), 204);
    for word in ["first", "second"] {
        tree.write("q/new.txt", word);
        tree.write("p/new.txt", word);
        eventually("the change is served", || {
            server.hits(&format!("full={word}")) == "/p/new.txt:1"
        });
    }
    assert_eq!(server.rest("projects"), json!(["p"]));

    drop(server);
    let restarted = serve(&tree, &[]);
    assert_eq!(restarted.rest("projects"), json!(["p"]));
    assert_eq!(finish(&restarted, call(&restarted, "POST", "projects", "q")), 201);
    assert_eq!(restarted.hits("full=second"), "/p/new.txt:1 /q/new.txt:1");
}

#[test]
fn messages_come_and_go() {
    let server = serve(&two_projects(), &["--projects"]);
    let post = |body: serde_json::Value| call(&server, "POST", "messages", &body.to_string());
    let texts = |tag: &str| column(&server.rest(&format!("messages?tag={tag}")), "text");
    assert_eq!(post(json!({"tags": ["main", "p"], "text": "one", "messageLevel": "warning", "duration": "P1D"})).status, 201);
    assert_eq!(post(json!({"text": "two"})).status, 201);
    assert_eq!(post(json!({"tags": ["q"], "text": "brief", "duration": "PT0.05S"})).status, 201);
    assert_eq!([texts("main"), texts("p")], ["one two", "one"]);
    let listed = server.get("/api/v1/messages?tag=p").text;
    assert!(
        listed.starts_with(
            r#"[{"text":"one","messageLevel":"warning","tags":["main","p"],"created":"2"#
        ),
        "{listed}"
    );
    eventually("it expires", || texts("q").is_empty());
    assert_eq!(call(&server, "DELETE", "messages?tag=main", "one").status, 204);
    assert_eq!([texts("main"), texts("p")], ["two", "one"]);
    call(&server, "DELETE", "messages?tag=p", "");
    assert_eq!(texts("p"), "");

    post(json!({"tags": ["main"]})).fails_with(400, "`text`");
    post(json!({"text": "a", "messageLevel": "loud"})).fails_with(400, "`messageLevel`");
    post(json!({"text": "a", "duration": "-PT1M"})).fails_with(400, "`duration`");
}

#[test]
fn the_other_calls_name_what_replaces_them() {
    let tree = two_projects();
    let server = serve(&tree, &["--projects"]);
    for (method, path, advice) in [
        ("GET", "configuration", "import-opengrok"),
        ("PUT", "configuration?reindex=true", "srcdex.toml"),
        ("PUT", "configuration/hitsPerPage", "srcdex.toml"),
        ("PUT", "projects/p/property/tabSize", "srcdex.toml"),
        ("POST", "configuration/authorization/reload", "plug-ins"),
        ("DELETE", "projects/p/historycache", "indexed"),
        ("DELETE", "projects/p/annotationcache", "indexed"),
        ("PUT", "suggest/rebuild", "index itself"),
        ("PUT", "suggest/rebuild/p", "index itself"),
        ("POST", "suggest/init/raw", "index itself"),
        ("PUT", "system/includes/reload", "messages"),
        ("POST", "system/pathdesc", "README"),
        ("POST", "groups/g/match", "allprojects"),
    ] {
        call(&server, method, path, "").fails_with(501, advice);
    }
}

/// `opengrok-mirror` joins the bare source root to each repository's path, and pulls there.
#[test]
fn opengroks_tools_find_each_repository_or_are_told_what_to_do() {
    let tree = two_projects();
    let server = serve(&tree, &["--projects"]);
    let text = |path: &str| call(&server, "GET", path, "").text;
    let repository =
        call(&server, "GET", "projects/p/repositories", "").json()[0].as_str().unwrap().to_owned();
    assert!(
        std::path::Path::new(&(text("configuration/sourceRoot") + &repository))
            .join(".git")
            .is_dir()
    );
    assert_eq!(text(&format!("repositories/property/type?repository={repository}")), "git");

    // The tools print only the status line.
    let status_line = |path: &str| {
        let mut stream = std::net::TcpStream::connect(&server.host).unwrap();
        std::io::Write::write_all(
            &mut stream,
            format!("GET /api/v1/{path} HTTP/1.0\r\n\r\n").as_bytes(),
        )
        .unwrap();
        std::io::read_to_string(stream).unwrap().lines().next().unwrap().to_owned()
    };
    assert!(
        status_line("configuration")
            .contains("501 not implemented: srcdex has no configuration.xml")
    );
    assert!(status_line("configuration/sourceRoot").contains("401 this needs an admin token"));
}
