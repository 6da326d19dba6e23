//! Every route, for a project that excludes `secrets/`. Each answer must be that of a server whose
//! project never had that folder.

use serde_json::{Value, json};
use srcdex_api::ProjectPath;

use super::leaks::{JEWELS, MAIN, Noise, OTHERS, all_routes, asked_routes, leak, requests};
use super::tokens::{TOKENS, create};
use super::{ADMIN, PROXY, methods, rule};
use crate::harness::{Reply, Server, Tree};
use crate::mcp;

/// Requests that reveal the folder unless it is excluded. `v1` is indexed, and `v2` is only in git.
const REVEALING: &str = "
    / /index.jsp /status.jsp /xref/ /xref/open/ /xref/open/?r=v1 /xref/open/?r=v2 /metrics /metrics/prometheus
    /search?full=shared /s?full=crown /search?full=crowm /search?full=crown+rev:v1 /search?hist=polish
    /search?path=jewels /search?defs=unlock /search?full=re:/cr.wn/
    /xref/open/secrets /xref/open/secrets/?r=v2 /xref/open/secrets/jewels.cc
    /xref/open/secrets/jewels.cc?r=HEAD /xref/open/secrets/jewels.cc?r=v1 /xref/open/secrets/jewels.cc?r=v2
    /xref/open/secrets/jewels.cc?a=true /xref/open/secrets/jewels.cc?r=v2&a=true /xref/open/secrets/gone.txt?r=v2
    /xref/open/link/jewels.cc /raw/open/link/jewels.cc /more/open/secrets/jewels.cc?full=crown
    /more/open/secrets/jewels.cc?full=crown&r=v1 /raw/open/secrets/jewels.cc /raw/open/secrets/jewels.cc?r=HEAD
    /raw/open/secrets/gone.txt?r=v2 /download/open/secrets/jewels.cc?r=v2
    /history/open/secrets /history/open/secrets/jewels.cc /history/open/secrets/gone.txt /commit/open?r=HEAD
    /commit/open?r=v1 /commit/open/secrets?r=HEAD /rss/open/secrets
    /switch/open/secrets/jewels.cc?to=v2&fi=3 /xref/open/secrets/jewels.cc?r=v2&part=hits&mark=crown
    /history/open/secrets/jewels.cc?lines=1 
    /diff/open/secrets/jewels.cc?r1=v1&r2=HEAD /diff/open/main.cc?r1=/open/secrets/jewels.cc@v1&r2=HEAD
    /definition?name=unlock /definition/?name=unlock /definition/open/main.cc?at=4:3
    /references?name=shared_call /references/?name=shared_call /references/open/main.cc?name=shared_call
    /callers?name=shared_call /callers/?name=shared_call /callers/open/main.cc?name=shared_call
    /callees?name=unlock /callees/?name=unlock /callees/open/secrets/jewels.cc?name=unlock
    /hierarchy?name=Crown /hierarchy/?name=Crown /hierarchy/open/secrets/jewels.cc?name=Crown
    /trace?text=unlock%2B0x1/0x2 OWN/trace?text=jewels.cc:1 OWN/builds?path=/open/secrets/jewels.cc

    OWN/status OWN/search?q=shared&facets=true OWN/search?q=hist:polish OWN/grep?pattern=crown
    OWN/grep?pattern=.&path=/open/secrets OWN/complete?q=cro OWN/complete?q=path:jew OWN/find?q=jewels
    OWN/file?path=/open/secrets/jewels.cc OWN/file?path=/open/secrets/jewels.cc&rev=v1
    OWN/outline?path=/open/secrets/jewels.cc OWN/tree?path=/open OWN/tree?path=/open&rev=v1
    OWN/definition?name=unlock OWN/references?name=shared_call OWN/callers?name=shared_call
    OWN/callees?name=unlock OWN/hierarchy?name=Crown OWN/log?path=/open/secrets /history/open?changed=crown
    OWN/commit?path=/open&rev=HEAD OWN/diff?path=/open&from=v1&to=HEAD OWN/diff?path=/open/secrets&to=HEAD
    OWN/blame?path=/open/secrets/jewels.cc OWN/blame?path=/open/secrets/jewels.cc&rev=v2

    REST/search?full=shared REST/suggest?field=full&full=cro REST/file/content?path=/open/secrets/jewels.cc
    REST/file/genre?path=/open/secrets/jewels.cc REST/file/defs?path=/open/secrets/jewels.cc REST/list?path=/open
    REST/history?path=/open/secrets REST/history?path=/open&withFiles=true
    REST/annotation?path=/open/secrets/jewels.cc REST/projects/open/files
";

const HARMLESS: &str = "
    /rss/open /history/open/main.cc /xref/open/main.cc?a=true /raw/open/main.cc?r=v2
    REST/suggest/popularity/open REST/projects REST/projects/indexed REST/projects/open/repositories
    REST/projects/open/repositories/type REST/projects/open/property/name REST/groups REST/messages
    REST/repositories/property/type?repository=/open REST/groups/g/allprojects REST/groups/g/pattern
";

const READER: (&str, &str) = ("x-user", "ann");

fn tool_calls() -> Vec<(&'static str, Value)> {
    vec![
        ("search", json!({"query": "shared"})),
        ("grep", json!({"pattern": "crown"})),
        ("grep", json!({"pattern": ".", "path": "open/secrets"})),
        ("read", json!({"path": "open/secrets/jewels.cc"})),
        ("read", json!({"path": "jewels.cc"})),
        ("outline", json!({"path": "open"})),
        ("definition", json!({"symbol": "unlock"})),
        ("references", json!({"symbol": "shared_call"})),
        ("callers", json!({"symbol": "shared_call"})),
        ("hierarchy", json!({"symbol": "Crown"})),
        ("trace", json!({"text": "unlock+0x1/0x2"})),
        ("log", json!({"path": "open/secrets"})),
        ("blame", json!({"path": "open/secrets/jewels.cc"})),
    ]
}

fn serve(has_secrets: bool, options: &[&str]) -> Server {
    let tree = Tree::new(&[("open/main.cc", MAIN)]);
    std::os::unix::fs::symlink("secrets", tree.root.join("open/link")).unwrap();
    for (round, (message, tag)) in
        [("Start", "v1"), ("Go on", "v2"), ("Polish", "v3")].into_iter().enumerate()
    {
        tree.write("open/notes.txt", format!("round {round}\n"));
        if has_secrets {
            let _ = std::fs::remove_dir_all(tree.root.join("open/secrets"));
            tree.write("open/secrets/jewels.cc", format!("{JEWELS}int cut_{round};\n"));
            (round < 2).then(|| tree.write("open/secrets/gone.txt", "crown\n"));
        }
        tree.commit("open", message);
        tree.git("open", &["tag", tag]);
    }
    let rules = [TOKENS, PROXY, &rule("'*'", "users = ['ann']")].concat();
    tree.serve_ruled(&rules, &[&["--rev", "v1", "--no-watch"], options].concat())
}

#[test]
fn every_route_answers_as_if_an_excluded_path_were_not_there() {
    let excluding = serve(true, &["--exclude", "secrets/"]);
    let lacking = serve(false, &["--exclude", "secrets/"]);
    let showing = serve(true, &[]);
    // The commits' ids differ, and so do the indexes' folders and sizes.
    let noise = Noise::with(&[
        r"\b[0-9a-f]{7,40}\b",
        r"/\.tmp\w+",
        r"[\d.]+ [kM]B",
        r"(?m)^srcdex_(http|index_)\S+ .*\n",
    ]);
    let mut problems = Vec::new();
    let mut compare = |name: &str, is_revealing: bool, ask: &dyn Fn(&Server) -> Reply| {
        let [seen, expected, shown] =
            [&excluding, &lacking, &showing].map(|server| noise.without(&ask(server)));
        problems.extend(leak(name, &seen, &expected));
        if is_revealing && shown == expected {
            problems.push(format!("{name} would tell nothing anyway: {shown:.600}"));
        }
    };
    let headers = [READER, ("host", "localhost")];
    for (table, is_revealing) in [(REVEALING, true), (HARMLESS, false), (OTHERS, false)] {
        for (method, path) in requests(table, "v2") {
            compare(&path, is_revealing, &|server| server.send(&method, &path, &headers, ""));
        }
    }
    for (tool, arguments) in tool_calls() {
        compare(&format!("{tool} {arguments}"), true, &|server| {
            mcp::call(server, tool, arguments.clone(), &headers)
        });
    }
    // The files' times differ too, and so do the sizes of the index and of the stored commits.
    let noise =
        Noise::with(&[r"\b[0-9a-f]{7,40}\b", r"/\.tmp\w+", r"(format|commits): \d+,\s+bytes: \d+"]);
    let [seen, expected, shown] = [&excluding, &lacking, &showing].map(|server| {
        let header = create(&server.tree, &["laptop", "--user", "ann"]);
        let file = ProjectPath::new("open", b"secrets/jewels.cc");
        methods::ask_all(&server.remote(header.strip_prefix("Bearer ")), &file, &["v1", "v2"])
    });
    for (method, answer) in &expected {
        let answer = noise.mask(answer);
        problems.extend(leak(method, &noise.mask(&seen[method]), &answer));
        // These answer for a repository or a project, whether or not it has the path.
        let ignores_paths =
            ["version", "refs", "layout", "find_projects", "revision_names"].contains(method);
        if noise.mask(&shown[method]) == answer && !ignores_paths {
            problems.push(format!("{method} would tell nothing anyway: {answer:.600}"));
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
    let uncovered: Vec<_> =
        all_routes().difference(&asked_routes(&excluding, 405)).cloned().collect();
    assert!(uncovered.is_empty(), "add a request to the lists for each of {uncovered:?}");
    assert_eq!(excluding.get_with("/raw/open/secrets/jewels.cc?r=HEAD", &[ADMIN]).status, 404);
}

#[test]
fn a_second_serve_keeps_the_exclusion() {
    let tree = Tree::new(&[("a.c", "int tea;\n"), ("secrets/key.txt", "tea\n")]);
    tree.run(&["index", ".", "--exclude", "secrets/"]);
    assert_eq!(tree.serve(&[]).hits("full=tea"), "/proj/a.c:1");
}

#[test]
fn an_index_from_before_an_exclusion_is_not_served_meanwhile() {
    let tree = Tree::new(&[("a.c", "int tea;\n"), ("secrets/key.txt", "tea\n")]);
    tree.run(&["index", ".", "--index", "../index"]);
    let lock = std::fs::File::open(tree.beside("index/lock")).unwrap();
    lock.lock().unwrap();
    let server = tree.start(&[".", "--index", "../index", "--exclude", "secrets/"]);
    assert_eq!(server.get("/raw/proj/secrets/key.txt").status, 503);
    server.get("/api/v1/search?full=tea").fails_with(503, "new exclusions");
    drop(lock);
    server.wait_until_idle();
    assert_eq!(server.hits("full=tea"), "/proj/a.c:1");
}

#[test]
fn a_project_whose_update_fails_is_not_served_without_a_new_exclusion() {
    let tree = Tree::new(&[("a/secrets/key.txt", "tea\n"), ("b/b.c", "int tea;\n")]);
    tree.run(&["index", ".", "--projects"]);
    tree.write("a/srcdex.toml", "bad = 1");
    let server = tree.serve(&["--exclude", "secrets/"]);
    server.get("/api/srcdex/v1/file?path=/a/secrets/key.txt").fails_with(404, "new exclusions");
    assert_eq!(server.hits("full=tea"), "/b/b.c:1");
}
