//! Every route, for someone who may not read the project `vault`. Each answer must be that of a
//! server which never had it.

use std::collections::BTreeSet;

use regex_automata::meta::Regex;
use serde_json::{Value, json};
use srcdex_api::ProjectPath;

use super::tokens::TOKENS;
use super::{ADMIN, ANN, Headers, PROXY, methods, rule};
use crate::harness::{Reply, Server, Tree};
use crate::mcp;

/// Requests that reveal `vault` to someone who may read it. `COMMIT` is one of its commits.
pub const REVEALING: &str = "
    / /index.jsp /status.jsp /xref/ /metrics /metrics/prometheus
    /search?full=shared /s?full=shared /search?full=crown /search?full=crowm /search?full=shared&live=1
    /search?full=twin_only /search?full=shared&project=vault /search?full=shared&group=inner
    /search?full=shared&group=everything /search?full=project:v*+shared /search?full=group:in*+shared
    /search?full=rev:secret-1+shared /search?full=shared&rev=* /search?hist=crown /search?path=jewels
    /search?defs=unlock /search?refs=shared_call /search?type=python /search?full=re:/cr.wn/
    /search?full=about:crowns /search?q=shared+crowns+unlocking /search?q=crown( /search?q=crown&project=open
    /search?q=file:/vault/ /search?full=text:crow /search?full=crow* /search?full=crowm~ /search?full=-absent+*:*
    /xref/vault /xref/vault/jewels.cc /xref/vault/jewels.cc?r=COMMIT /xref/vault/jewels.cc?a=true
    /xref/vault/?part=entries /xref/vault/jewels.cc?r=secret-1 /xref/vault/twin.c /xref/vault/link
    /more/vault/jewels.cc?full=crown /raw/vault/jewels.cc /raw/vault/twin.c /download/vault/seal.bin
    /history/vault /history/vault?part=revisions /commit/vault?r=COMMIT /rss/vault /rss/open?also=/vault
    /diff/vault/jewels.cc?r1=secret-1&r2=COMMIT /diff/vault /switch/vault/jewels.cc?to=secret-1&fi=2
    /xref/vault/jewels.cc?part=hits&mark=crown /history/vault/jewels.cc?lines=unlock
    /definition?name=unlock /definition/?name=unlock /definition/open/main.cc?at=4:3
    /definition/open/main.cc?at=4:3&part=card /references?name=shared_call /references/?name=shared_call
    /references/open/main.cc?name=shared_call /callers?name=shared_call /callers/?name=shared_call
    /callers/open/main.cc?name=shared_call /callees?name=unlock /callees/?name=unlock
    /callees/vault/jewels.cc?name=unlock /hierarchy?name=Crown /hierarchy/?name=Crown
    /hierarchy/vault/jewels.cc?name=Crown /hierarchy?name=Base
    /trace?text=unlock%2B0x1/0x2 OWN/trace?text=jewels.cc:1 OWN/builds?path=/vault/jewels.cc

    OWN/status OWN/search?q=shared&facets=true OWN/search?q=crowm&facets=true OWN/search?q=twin_only
    OWN/search?q=shared&project=vault OWN/search?q=hist:crown OWN/search?q=shared&rev=secret-*
    OWN/grep?pattern=crown OWN/grep?pattern=twin_only OWN/grep?pattern=.&path=/vault
    OWN/complete?q=cro OWN/complete?q=shared_ OWN/complete?q=shared_9 OWN/complete?q=defs:unl
    OWN/complete?q=path:jew OWN/complete?q=hist:cro OWN/complete?q=project: OWN/complete?q=rev:
    OWN/complete?q=shared+cro OWN/complete?q=cro&project=vault OWN/find?q=jewels OWN/find?q=twin
    OWN/find?project=vault OWN/file?path=/vault/jewels.cc OWN/outline?path=/vault/jewels.cc
    OWN/tree OWN/tree?path=/vault OWN/definition?name=unlock
    OWN/definition?path=/open/main.cc&line=4&column=3 OWN/references?name=shared_call
    OWN/callers?name=shared_call OWN/callees?name=unlock OWN/hierarchy?name=Crown OWN/log?path=/vault
    OWN/commit?path=/vault&rev=COMMIT OWN/diff?path=/vault&to=COMMIT OWN/blame?path=/vault/jewels.cc

    REST/search?full=shared REST/search?full=shared&projects=vault REST/suggest?field=full&full=cro
    REST/suggest?field=full&full=twin_ REST/suggest/popularity/vault REST/file/content?path=/vault/twin.c
    REST/file/genre?path=/vault/jewels.cc REST/file/defs?path=/vault/jewels.cc REST/list?path=/
    REST/list?path=/vault REST/history?path=/vault REST/annotation?path=/vault/jewels.cc REST/projects
    REST/projects/indexed REST/projects/vault/files REST/projects/vault/repositories
    REST/projects/vault/repositories/type REST/projects/vault/property/name
    REST/repositories/property/type?repository=/vault REST/groups REST/groups/inner/allprojects
    REST/groups/everything/allprojects REST/groups/everything/pattern REST/messages
    REST/messages?tag=vault REST/messages?tag=inner
";

/// Requests that must reveal `vault` to nobody without an admin token. A `+` follows a method.
pub const OTHERS: &str = "
    /healthz /readyz /readyz?idle=true /help.jsp /settings.jsp /opensearch?project=vault /assets/1/main.js
    /xref /more /more/ /raw /raw/ /download /download/ /history /history/ /commit /commit/ /diff /diff/ /rss /rss/
    /switch /switch/ /account POST+/webhook /.well-known/oauth-protected-resource/none POST+/register
    /auth/sign-in /auth/callback POST+/auth/sign-out /no/such/page
    /xref/open/ /xref/open/main.cc /xref/open/twin.c /xref/open/../vault/jewels.cc /xref/open/link
    /xref/open/main.cc?r=COMMIT /commit/open?r=COMMIT /raw/open/jewels.cc?r=COMMIT /history/open
    /diff/open/main.cc?r1=/vault/jewels.cc@COMMIT&r2=HEAD /raw/open/link /raw/open/link/jewels.cc
    OWN/openapi.json OWN/none REST/none REST/suggest/config REST/system/ping REST/system/version
    REST/system/indextime REST/status/1 DELETE+REST/status/1 REST/configuration
    REST/configuration/sourceRoot POST+REST/projects DELETE+REST/projects/vault
    DELETE+REST/projects/vault/data PUT+REST/projects/vault/indexed DELETE+REST/messages?tag=vault
    DELETE+REST/projects/vault/historycache DELETE+REST/projects/vault/annotationcache
    POST+REST/groups/inner/match PUT+REST/suggest/rebuild PUT+REST/suggest/rebuild/vault
    POST+REST/suggest/init/raw POST+REST/configuration/authorization/reload
    PUT+REST/system/includes/reload POST+REST/system/pathdesc
";

/// The routes that need no sign-in.
const OPEN: [&str; 9] = [
    "/.well-known/oauth-protected-resource/none",
    "/register",
    "/webhook",
    "/healthz",
    "/readyz",
    "/assets/1/main.js",
    "/auth/sign-in",
    "/auth/callback",
    "/auth/sign-out",
];

/// A file that may be read, and one that may not. Each uses the other's names.
pub const MAIN: &str =
    "struct Base {};\nint shared_call() { return 0; } // shared\nint main() {\n  unlock();\n}\n";
pub const JEWELS: &str =
    "struct Crown : Base {};\nint unlock() { return shared_call(); } // shared crown\n";

const BOSS: (&str, &str) = ("x-user", "boss");

/// Calls of MCP's tools, each of which reveals `vault` to its readers.
fn tool_calls() -> Vec<(&'static str, Value)> {
    vec![
        ("search", json!({"query": "shared"})),
        ("search", json!({"query": "crowm OR crown"})),
        ("grep", json!({"pattern": "crown|twin_only"})),
        ("read", json!({"path": "vault/jewels.cc"})),
        ("read", json!({"path": "jewels.cc"})),
        ("read", json!({"symbol": "unlock"})),
        ("outline", json!({})),
        ("outline", json!({"path": "vault"})),
        ("definition", json!({"symbol": "unlock"})),
        ("references", json!({"symbol": "shared_call"})),
        ("callers", json!({"symbol": "shared_call"})),
        ("hierarchy", json!({"symbol": "Crown"})),
        ("trace", json!({"text": "unlock+0x1/0x2"})),
        ("log", json!({"path": "vault"})),
        ("blame", json!({"path": "vault/jewels.cc"})),
    ]
}

/// A server with `vault`, one without it, and a commit of it.
fn servers() -> (Server, Server, String) {
    let twin = "int twin_only(void) { return shared_call(); }\n";

    let tree = Tree::new(&[
        ("open/main.cc", MAIN),
        ("open/twin.c", twin),
        ("open/notes.txt", "shared_rare\n"),
        ("attic/twin.c", twin),
        ("vault/twin.c", twin),
        ("vault/jewels.cc", JEWELS),
        ("vault/tool.py", "shared = 1\n"),
        ("vault/seal.bin", "\0\x01"),
        ("vault/broken.zip", "PK\x03\x04\0"),
    ]);
    // Completion reads only the most common words. These outnumber and outrank all of `open`'s.
    let words: String = (0..1500).map(|number| format!("shared_{number} ")).collect();
    (0..4)
        .for_each(|file| tree.write(format!("vault/words{file}.txt"), format!("{words}{file}\n")));
    for project in ["open", "vault"] {
        std::os::unix::fs::symlink("../vault", tree.root.join(project).join("link")).unwrap();
    }
    tree.commit("open", "Start");
    tree.commit("vault", "Hide the crown");
    tree.git("vault", &["tag", "secret-1"]);
    tree.write("vault/jewels.cc", format!("{JEWELS}int polish;\n"));
    let commit = tree.commit("vault", "Polish the crown");

    let serve = |name: &str, hidden: &str, tags: &[&str]| {
        let open =
            "[[groups]]\nname = 'everything'\npattern = '.*'\n[[projects]]\npath = 'proj/open'\n";
        let rules = rule("'open'", "users = ['ann']") + &rule("'*'", "users = ['boss']");
        std::fs::write(tree.beside(name), [open, hidden, TOKENS, PROXY, &rules].concat()).unwrap();
        // With one thread, the projects share their segment.
        let server = tree.serve_as_admin(&[&format!("../{name}"), "--threads", "1"]);
        let main = json!({"text": "Maintenance", "tags": ([&["main"], tags].concat())});
        let tagged = tags.iter().map(|tag| json!({"text": format!("About {tag}"), "tags": [tag]}));
        for message in tagged.chain([main]) {
            assert_eq!(
                server.send("POST", "/api/v1/messages", &[ADMIN], &message.to_string()).status,
                201
            );
        }
        server
    };
    // `attic` comes before `open`, and `unmounted` gives the indexer a failure to report.
    let hidden = "[[projects]]\npath = 'proj/vault'\nrevisions = ['secret-*']\ndescription = 'Jewels'\n\
        [[projects]]\npath = 'proj/attic'\n[[projects]]\npath = 'proj/unmounted'\n\
        [[groups]]\nname = 'inner'\nprojects = ['vault']\n";
    (serve("with.toml", hidden, &["vault", "inner"]), serve("without.toml", "", &[]), commit)
}

/// The method and the path of each request of `table`.
pub fn requests(table: &str, commit: &str) -> Vec<(String, String)> {
    let table = table.replace("OWN", "/api/srcdex/v1").replace("REST", "/api/v1");
    let request = |word: &str| {
        let (method, path) = word.split_at(word.find('/').unwrap());
        (method.strip_suffix('+').unwrap_or("GET").to_owned(), path.replace("COMMIT", commit))
    };
    table.split_whitespace().map(request).collect()
}

/// What differs between any two servers: clocks, durations, and `suggest`'s random letters.
pub struct Noise(Regex);

impl Noise {
    pub fn with(more: &[&str]) -> Noise {
        let patterns = [
            r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*",
            r#""time":\d+"#,
            r"[\d.]+ ms",
            r#""(identifier|queryText)":"\w+""#,
        ];
        Noise(Regex::new_many(&[&patterns, more].concat()).unwrap())
    }

    /// `reply` as text, without the noise and without the headers that are derived from it.
    pub fn without(&self, reply: &Reply) -> String {
        let text = self.mask(&reply.text);
        let headers = reply.headers.iter().filter(|(name, _)| match name.as_str() {
            "date" => false,
            "etag" | "content-length" => text == reply.text,
            _ => true,
        });
        format!("{} {:?}\n{text}", reply.status, headers.collect::<Vec<_>>())
    }

    pub fn mask(&self, text: &str) -> String {
        self.0.split(text).map(|span| &text[span.range()]).collect::<Vec<_>>().join("#")
    }
}

/// Describes the problem if `seen` differs from `expected` or is a 500. Both come from
/// [`Noise::without`].
pub fn leak(name: &str, seen: &str, expected: &str) -> Option<String> {
    if let Some((seen, expected)) = seen.lines().zip(expected.lines()).find(|(a, b)| a != b) {
        return Some(format!("{name} leaks:\n  {seen}\n  {expected}"));
    }
    (seen != expected || seen.starts_with("500")).then(|| format!("{name} leaks or fails: {seen}"))
}

/// The patterns of all routes. Axum lists them nowhere but in a router's printed form.
pub fn all_routes() -> BTreeSet<String> {
    let printed = format!("{:?}", srcdex_web::routes());
    let printed = printed.split("fallback_router").next().unwrap();
    printed.split('"').filter(|part| part.starts_with('/')).map(str::to_owned).collect()
}

/// The patterns of the routes that `server` has answered with any status other than `status`.
pub fn asked_routes(server: &Server, status: u16) -> BTreeSet<String> {
    let metrics = server.get_with("/metrics", &[ADMIN]).text;
    let lines = metrics.lines().filter(|line| !line.contains(&format!("status=\"{status}\"")));
    let routes = lines.filter_map(|line| line.strip_prefix("srcdex_http_requests_total{route=\""));
    routes.map(|rest| rest.split('"').next().unwrap().to_owned()).collect()
}

#[test]
fn every_route_answers_as_if_a_hidden_project_were_not_there() {
    let (with, without, commit) = servers();
    let noise = Noise::with(&[]);
    let mut problems = Vec::new();
    let mut compare = |name: &str,
                       is_revealing: bool,
                       ask: &dyn Fn(&Server, Headers<'_>) -> Reply| {
        let answers =
            |who| [&with, &without].map(|server| ask(server, &[who, ("host", "localhost")]));
        let hidden = answers(ANN);
        let shown = answers(BOSS).map(|reply| noise.without(&reply));
        let [seen, expected] = hidden.each_ref().map(|reply| noise.without(reply));
        problems.extend(leak(name, &seen, &expected));
        if is_revealing == (shown[0] == shown[1]) {
            problems.push(format!("{name} is in the wrong list: {:.600}", shown[0]));
        }
        let caching = hidden[0].header("cache-control");
        if !name.starts_with("/assets/") && !["private, no-cache", "no-store"].contains(&caching) {
            problems.push(format!("{name} may be kept by a shared cache: {caching}"));
        }
    };
    for (table, is_revealing) in [(REVEALING, true), (OTHERS, false)] {
        for (method, path) in requests(table, &commit) {
            compare(&path, is_revealing, &|server, who| server.send(&method, &path, who, ""));
        }
    }
    for (tool, arguments) in tool_calls() {
        let ask =
            |server: &Server, who: Headers<'_>| mcp::call(server, tool, arguments.clone(), who);
        compare(&format!("{tool} {arguments}"), true, &ask);
    }
    let [ann, boss] = ["ann", "boss"].map(|user| {
        let token =
            with.tree.run(&["token", "create", user, "--user", user, "--config", "../with.toml"]);
        let file = ProjectPath::new("vault", b"jewels.cc");
        let ask = |server: &Server| {
            methods::ask_all(&server.remote(Some(token.trim())), &file, &["secret-1", &commit])
        };
        [&with, &without].map(ask)
    });
    for method in ann[0].keys() {
        problems.extend(leak(method, &noise.mask(&ann[0][method]), &noise.mask(&ann[1][method])));
        if noise.mask(&boss[0][method]) == noise.mask(&boss[1][method]) {
            problems.push(format!("{method} would tell nothing anyway: {:.600}", boss[0][method]));
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));

    let mut asked = asked_routes(&with, 405);
    assert!(asked.remove("other"));
    let routes = all_routes();
    let uncovered: Vec<_> = routes.symmetric_difference(&asked).collect();
    assert!(uncovered.is_empty(), "add a request to the lists for each of {uncovered:?}");
    let headers = [
        ANN,
        ("content-type", "application/json"),
        ("accept", "application/json, text/event-stream"),
    ];
    let listing = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).to_string();
    let tools = crate::column(
        &with.send("POST", "/mcp", &headers, &listing).json()["result"]["tools"],
        "name",
    );
    let called = tool_calls().into_iter().map(|(tool, _)| tool);
    assert_eq!(
        BTreeSet::from_iter(called),
        tools.split(' ').collect(),
        "add a call of each new tool"
    );

    for (method, path) in
        requests(&[REVEALING, OTHERS, "POST+/mcp POST+/api/service/projects"].concat(), &commit)
    {
        let reply = with.send(&method, &path, &[], "");
        assert_eq!(reply.status != 401, OPEN.contains(&&path[..]), "{path}: {}", reply.text);
        assert!(!reply.text.contains("Maintenance") && !reply.text.contains("unmounted"), "{path}");
    }
}

#[test]
fn a_tag_or_a_date_of_a_hidden_file_is_not_confirmed() {
    let rules = [PROXY, &rule("'*'", "users = ['boss']")].concat();
    let server = super::three_projects().serve_ruled(&rules, &[]);
    let shown = server.get_with("/raw/a/a.c", &[BOSS]);
    for condition in [
        ("if-none-match", shown.header("etag")),
        ("if-none-match", "*"),
        ("if-modified-since", shown.header("last-modified")),
    ] {
        let statuses =
            [BOSS, ANN].map(|who| server.get_with("/raw/a/a.c", &[who, condition]).status);
        assert_eq!(statuses, [304, 404], "{condition:?}");
    }
}

#[test]
fn the_first_run_shows_its_progress_only_to_those_who_read_all() {
    let tree = super::three_projects();
    tree.configure(
        &[PROXY, &rule("'a'", "users = ['ann']"), &rule("'*'", "users = ['boss']")].concat(),
    );
    let (index, _lock) = tree.locked_index();
    let server = tree.start(&[".", "--projects", "--config", "../site.toml", "--index", &index]);
    let status = |who| server.get_with("/api/srcdex/v1/status", &[who]).json();
    crate::harness::eventually("it waits", || status(BOSS)["error"].is_string());
    assert!(server.get_with("/", &[BOSS]).text.contains("<progress"));
    assert!(status(ANN)["indexing"].is_null() && status(ANN)["error"].is_null());
    let page = server.get_with("/", &[ANN]);
    page.fails_with(503, "not done yet");
    assert!(!page.text.contains("<progress") && !page.text.contains(&index));
}
