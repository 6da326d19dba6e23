//! Where the server listens, and what another site's page can have a browser ask of it.

use super::tokens::{TOKENS, create};
use super::{ANN, Headers, PROXY, rule, three_projects};
use crate::harness::Server;

/// A server on every address, which the tests still reach through loopback.
fn everywhere(options: &[&str], configuration: &str) -> Server {
    let tree = three_projects();
    tree.configure(configuration);
    tree.run(&["index", ".", "--projects"]);
    let arguments = ["--no-index", "--config", "../site.toml", "--listen", "0.0.0.0:0"];
    let mut server = tree.start(&[&arguments, options].concat());
    server.host = server.host.replace("0.0.0.0", "127.0.0.1");
    server
}

fn fetched<'a>(site: &'a str, mode: &'a str, destination: &'a str) -> [(&'a str, &'a str); 3] {
    [("sec-fetch-site", site), ("sec-fetch-mode", mode), ("sec-fetch-dest", destination)]
}

#[test]
fn beyond_loopback_it_needs_rules_or_to_be_public() {
    let tree = three_projects();
    for address in ["0.0.0.0:0", "[::]:0"] {
        tree.fails(&["serve", ".", "--listen", address], "[access] table, or add --public");
    }
    let named = ("host", "code.example.org");
    let public = everywhere(&["--public"], "");
    assert_eq!(public.sees(&[named]), "a b c");
    assert_eq!(public.sees(&fetched("cross-site", "no-cors", "image")), "a b c");

    let ruled = everywhere(&[], &rule("'a'", "anonymous = true"));
    ruled.projects(&[named]).fails_with(403, "--host code.example.org");
    assert_eq!(ruled.sees(&[("host", "192.0.2.1:8080")]), "a");
}

#[test]
fn another_site_may_only_link() {
    let server = three_projects().serve(&["--projects"]);
    let status =
        |method, headers: Headers<'_>| server.send(method, "/raw/a/a.c", headers, "").status;
    for site in ["cross-site", "same-site"] {
        assert_eq!(status("GET", &fetched(site, "navigate", "document")), 200);
        assert_eq!(status("POST", &fetched(site, "navigate", "document")), 403);
        for (mode, destination) in [("no-cors", "image"), ("cors", "empty"), ("navigate", "iframe")]
        {
            assert_eq!(status("GET", &fetched(site, mode, destination)), 403, "{destination}");
        }
    }
    for site in ["same-origin", "none"] {
        assert_eq!(status("GET", &fetched(site, "cors", "empty")), 200);
    }
    let same_origin = format!("http://{}", server.host);
    for (origin, expected) in [(&same_origin[..], 405), ("http://127.0.0.1", 403), ("null", 403)] {
        assert_eq!(status("POST", &[("origin", origin)]), expected, "{origin}");
        let read = server.get_with("/assets/1/main.js", &[("origin", origin)]);
        assert_eq!((read.status, read.header("access-control-allow-origin")), (200, ""));
    }
    assert_eq!(server.get("/raw/a/a.c").header("cross-origin-resource-policy"), "same-origin");
}

#[test]
fn a_named_site_needs_a_token_of_its_own() {
    let site = "https://tools.example.org";
    let origin = ("origin", site);
    let configuration = [TOKENS, PROXY, &rule("'a'", "signed_in = true")].concat();
    let server = three_projects().serve_ruled(&configuration, &["--cors", site]);
    let path = "/api/srcdex/v1/search?q=in_a";
    let asking = [origin, ("access-control-request-headers", "authorization")];
    let preflight = server.send("OPTIONS", path, &asking, "");
    assert_eq!(preflight.header("access-control-allow-headers"), "authorization");
    let posing = [origin, ANN, ("x-forwarded-host", "tools.example.org")];
    assert_eq!(server.get_with(path, &posing).status, 401);

    let token = create(&server.tree, &["tools"]);
    let reply = server.get_with(path, &[origin, ("authorization", &token)]);
    assert_eq!(reply.json()["total"], 1);
    assert_eq!(reply.header("access-control-allow-origin"), site);
    assert_eq!(reply.header("access-control-allow-credentials"), "");
}
