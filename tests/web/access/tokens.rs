//! `srcdex token`, and what its tokens may do.

use std::fs;

use super::{ANN, PROXY, rule, three_projects};
use crate::harness::{Server, Tree, eventually};

pub const TOKENS: &str = "[access]\ntokens = 'tokens'\n";

fn words<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    [&["token"], arguments, &["--config", "../site.toml"]].concat()
}

/// The value of `Authorization` for a new token.
pub fn create(tree: &Tree, arguments: &[&str]) -> String {
    format!("Bearer {}", tree.run(&words(&[&["create"], arguments].concat())).trim())
}

fn serve() -> Server {
    let rules = rule("'a'", "users = ['ann']") + &rule("'b'", "groups = ['crew']");
    let open = rule("'c'", "anonymous = true");
    three_projects().serve_ruled(&[TOKENS, PROXY, &rules, &open].concat(), &[])
}

#[test]
fn a_token_reads_as_its_user_until_it_is_revoked() {
    let server = serve();
    let tree = &server.tree;
    let ann = create(tree, &["laptop", "--user", "ann"]);
    let crew = create(tree, &["ann", "--group", "crew"]);
    assert_eq!(server.sees(&[("authorization", &ann)]), "a c");
    assert_eq!(server.sees(&[("authorization", &crew), ANN]), "b c");

    let stored = fs::read_to_string(tree.beside("tokens")).unwrap();
    let listed = tree.run(&words(&["list"]));
    let secret = ann.strip_prefix("Bearer srcdex_").unwrap();
    assert!(secret.len() == 64 && !stored.contains(secret) && !listed.contains(secret));
    let listed: Vec<_> =
        listed.lines().map(|line| line.split("\tcreated=2").next().unwrap()).collect();
    assert_eq!(listed, ["laptop\tread\tuser=ann", "ann\tread\tgroup=crew"]);

    tree.run(&words(&["revoke", "laptop"]));
    let hash = stored.lines().last().unwrap().rsplit('"').nth(1).unwrap();
    for refused in [ann, format!("Bearer srcdex_{hash}"), format!("Bearer {hash}")] {
        let reply = server.projects(&[("authorization", &refused)]);
        reply.fails_with(401, "unknown, revoked or expired");
        assert_eq!(reply.header("www-authenticate"), "Bearer");
    }
    assert_eq!(server.sees(&[("authorization", &crew)]), "b c");
}

#[test]
fn only_an_admin_token_changes_anything() {
    let server = serve();
    let reader = create(&server.tree, &["r"]);
    let admin = create(&server.tree, &["w", "--admin"]);
    let post = |header| server.send("POST", "/api/v1/messages", &[header], r#"{"text": "hello"}"#);
    post(("authorization", &reader[..])).fails_with(403, "not an admin token");
    post(ANN).fails_with(403, "needs an admin token");
    assert_eq!(post(("authorization", &admin[..])).status, 201);
    assert_eq!(server.sees(&[("authorization", &admin)]), "a b c");
    assert_eq!(server.sees(&[("authorization", &reader)]), "c");
}

#[test]
fn a_token_expires() {
    let server = serve();
    let long = ["long", "--expires", "90d"];
    let brief = ["brief", "--expires", "1s"];
    let [long, brief] = [long, brief].map(|arguments| create(&server.tree, &arguments));
    eventually("it expires", || server.projects(&[("authorization", &brief)]).status == 401);
    assert_eq!(server.sees(&[("authorization", &long)]), "c");
    let listed = server.tree.run(&words(&["list"]));
    assert!(listed.contains("\texpires=2") && listed.contains("\texpired=2"), "{listed}");
}

#[test]
fn a_faulty_file_lets_no_token_in_and_is_not_overwritten() {
    let server = serve();
    let token = create(&server.tree, &["ci"]);
    let file = server.tree.beside("tokens");
    let faulty = fs::read_to_string(&file).unwrap() + "pasted-secret\n";
    fs::write(&file, &faulty).unwrap();
    server.projects(&[("authorization", &token)]).fails_with(503, "cannot read its tokens");
    assert_eq!(server.sees(&[ANN]), "a c");
    eventually("it says why", || server.log().contains("tokens:2: that is no token"));
    server.tree.fails(&words(&["create", "other"]), "tokens:2");
    assert!(fs::read_to_string(&file).unwrap() == faulty && !server.log().contains("pasted"));
    fs::remove_file(file).unwrap();
    server.projects(&[("authorization", &token)]).fails_with(401, "unknown");
}

#[test]
fn commands_at_once_lose_nothing() {
    let tree = three_projects();
    tree.configure(TOKENS);
    std::thread::scope(|scope| {
        for name in ["a", "b", "c", "d", "e", "f", "g", "h"] {
            let tree = &tree;
            scope.spawn(move || create(tree, &[name]));
        }
    });
    assert_eq!(tree.run(&words(&["list"])).lines().count(), 8);
}

#[test]
fn faults_are_named() {
    let tree = three_projects();
    tree.fails(&words(&["list"]), "site.toml: No such file");
    tree.configure(PROXY);
    tree.fails(&words(&["list"]), "names no file of tokens");
    tree.configure(TOKENS);
    create(&tree, &["nightly"]);
    tree.fails(&words(&["create", "nightly"]), "already; revoke it first");
    tree.fails(&words(&["create", "a b"]), "cannot name a token");
    tree.fails(&words(&["create", "a", "--user", ""]), "cannot be empty");
    tree.fails(&words(&["create", "a", "--admin", "--user", "ann"]), "cannot be used with");
    tree.fails(&words(&["revoke", "nighty"]), "did you mean `nightly`?");
}
