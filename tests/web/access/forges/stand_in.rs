//! GitHub and GitLab, as small servers that answer as their API documentation says.

mod cluster;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::super::leaks::{JEWELS, MAIN, Noise, OTHERS, REVEALING, leak, requests};
use super::{ADMIN, PUBLIC_URL, WEBHOOK_SECRET};
use crate::harness::{Server, Tree, eventually};

const SITE_TOKEN: &str = "site-token";
/// `SITE_TOKEN`, after each forge's name for the user of a token.
const GIT_LOGINS: [&str; 2] =
    ["Basic eC1hY2Nlc3MtdG9rZW46c2l0ZS10b2tlbg==", "Basic b2F1dGgyOnNpdGUtdG9rZW4="];

#[derive(Clone, Default)]
struct Repository {
    id: u64,
    name: &'static str,
    is_public: bool,
    is_fork: bool,
    has_member: bool,
    /// A list skips it, as when its pages shift.
    is_skipped: bool,
}

#[derive(Default)]
struct State {
    repositories: Vec<Repository>,
    /// The status for every request to the API.
    outage: Option<u16>,
    rate_limited_requests: usize,
}

#[derive(Clone)]
struct StandIn {
    kind: &'static str,
    url: String,
    /// It has a work tree for each repository, named by its id.
    tree: Tree,
    state: Arc<Mutex<State>>,
}

impl StandIn {
    fn start(kind: &'static str) -> StandIn {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let forge = StandIn { kind, url, tree: Tree::new(&[("a", "")]), state: Arc::default() };
        let serving = forge.clone();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|stream| serving.serve(stream))
        });
        forge.add(
            Repository { id: 1, name: "acme/open", has_member: true, ..Repository::default() },
            "main.cc",
            MAIN,
        );
        forge.add(
            Repository { id: 2, name: "acme/vault", ..Repository::default() },
            "jewels.cc",
            JEWELS,
        );
        forge
    }

    fn add(&self, repository: Repository, file: &str, text: &str) {
        self.push(repository.id, file, text);
        self.state.lock().unwrap().repositories.push(repository);
    }

    fn push(&self, id: u64, file: &str, text: &str) {
        self.tree.write(format!("{id}/{file}"), text);
        self.tree.commit(&id.to_string(), "Polish the crown");
        self.tree.git(&id.to_string(), &["update-server-info"]);
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state.lock().unwrap());
    }

    fn mirror(&self, keys: &str, signs_in: bool) -> Tree {
        let tree = Tree::new(&[("a", "")]);
        let client = signs_in.then_some(["srcdex", "placeholder"]);
        tree.configure_forge(self.kind, &self.url, SITE_TOKEN, keys, client);
        tree
    }

    fn sign_in(&self, server: &Server) -> String {
        server.sign_in(|address| {
            let state = address.split("state=").nth(1).unwrap().split('&').next().unwrap();
            format!("{PUBLIC_URL}/auth/callback?code=1&state={state}")
        })
    }

    fn serve(&self, mut stream: TcpStream) {
        let mut reader = BufReader::new(&stream);
        let head: Vec<String> = (&mut reader)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let header = |name: &str| {
            let fields = head.iter().filter_map(|line| line.split_once(": "));
            fields
                .into_iter()
                .find(|(key, _)| key.eq_ignore_ascii_case(name))
                .map_or("", |(_, value)| value)
        };
        let _ = reader.read_exact(&mut vec![0; header("content-length").parse().unwrap_or(0)]);
        let target = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
        let (status, headers, body) = self.answer(target, header("authorization"));
        let head = format!(
            "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n",
            body.len()
        );
        let _ = stream.write_all(&[head.as_bytes(), &body].concat());
    }

    fn answer(&self, target: &str, credential: &str) -> (u16, String, Vec<u8>) {
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let bare = |status| (status, String::new(), Vec::new());
        let json = |value: Value| (200, String::new(), value.to_string().into_bytes());
        let mut state = self.state.lock().unwrap();
        if let Some((name, file)) = path[1..].split_once(".git/") {
            if !GIT_LOGINS.contains(&credential) {
                return (401, "www-authenticate: Basic\r\n".into(), Vec::new());
            }
            let repository = state.repositories.iter().find(|repository| repository.name == name);
            let file = repository
                .map(|repository| self.tree.root.join(format!("{}/.git/{file}", repository.id)));
            return file
                .and_then(|file| std::fs::read(file).ok())
                .map_or(bare(404), |bytes| (200, String::new(), bytes));
        }
        let is_github = self.kind == "github";
        if path == if is_github { "/login/oauth/access_token" } else { "/oauth/token" } {
            return json(json!({"access_token": "user-token", "token_type": "bearer"}));
        }
        if let Some(status) = state.outage {
            return bare(status);
        }
        if state.rate_limited_requests > 0 {
            state.rate_limited_requests -= 1;
            return (if is_github { 403 } else { 429 }, "retry-after: 1\r\n".into(), Vec::new());
        }
        let Some(route) = path.strip_prefix(if is_github { "/api/v3" } else { "/api/v4" }) else {
            return bare(404);
        };
        let all = state.repositories.iter();
        let listed: Vec<&Repository> = match (credential.trim_start_matches("Bearer "), route) {
            ("user-token", "/user") if is_github => return json(json!({"id": 7, "login": "ann"})),
            ("user-token", "/user") => return json(json!({"id": 7, "username": "ann"})),
            ("user-token", "/projects") if query.contains("visibility=internal") => Vec::new(),
            ("user-token", "/projects") if !query.contains("min_access_level=20") => {
                return bare(400);
            }
            ("user-token", "/user/repos" | "/projects") => {
                all.filter(|repository| repository.has_member).collect()
            }
            (SITE_TOKEN, "/user/repos" | "/projects") => {
                all.filter(|repository| !repository.is_skipped).collect()
            }
            (SITE_TOKEN, "/orgs/acme/repos" | "/groups/acme/projects") => {
                all.filter(|repository| repository.name.starts_with("acme/")).collect()
            }
            (SITE_TOKEN, _) => {
                let mut found =
                    all.filter(|repository| route.ends_with(&format!("/{}", repository.id)));
                return found
                    .next()
                    .map_or(bare(404), |repository| json(self.describe(repository)));
            }
            _ => return bare(401),
        };
        // Each page has one repository.
        let (query, page) = query
            .split_once("&page=")
            .map_or((query, 0), |(query, page)| (query, page.parse().unwrap()));
        let next =
            format!("link: <{}{path}?{query}&page={}>; rel=\"next\"\r\n", self.url, page + 1);
        let rows = Value::from_iter(listed.get(page).map(|repository| self.describe(repository)));
        (
            200,
            if page + 1 < listed.len() { next } else { String::new() },
            rows.to_string().into_bytes(),
        )
    }

    fn describe(&self, Repository { id, name, is_public, is_fork, .. }: &Repository) -> Value {
        match self.kind {
            "github" => {
                json!({"id": id, "full_name": name, "private": !is_public, "fork": is_fork, "permissions": {"pull": true}})
            }
            _ => json!({
                "id": id,
                "path_with_namespace": name,
                "visibility": if *is_public { "public" } else { "private" },
                "repository_access_level": "enabled",
                "forked_from_project": is_fork.then(|| json!({"id": 1})),
            }),
        }
    }

    fn deliver(&self, server: &Server, secret: &str, id: u64) -> u16 {
        let (body, header, proof) = if self.kind == "github" {
            let body = json!({"ref": "refs/heads/main", "repository": {"id": id}}).to_string();
            let key = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, secret.as_bytes());
            let tag = ring::hmac::sign(&key, body.as_bytes());
            let digits: String = tag.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
            (body, "x-hub-signature-256", format!("sha256={digits}"))
        } else {
            (
                json!({"ref": "refs/heads/main", "project_id": id}).to_string(),
                "x-gitlab-token",
                secret.to_owned(),
            )
        };
        server.send("POST", "/webhook", &[(header, &proof)], &body).status
    }
}

#[test]
fn a_listing_is_filtered_and_never_removes_by_failing() {
    for kind in ["github", "gitlab"] {
        let forge = StandIn::start(kind);
        forge.add(
            Repository { id: 3, name: "abe/open", is_fork: true, ..Repository::default() },
            "main.cc",
            MAIN,
        );
        let tree = forge.mirror("", false);
        let mirrored = |tree: &Tree| {
            let paths = tree.run(&["search", "-l", "shared_call", "--index", "../site.toml"]);
            Vec::from_iter(paths.lines().map(|path| path.rsplit_once('/').unwrap().0)).join(" ")
        };
        let index = ["index", "../site.toml", "--fetch"];
        forge.change(|state| state.rate_limited_requests = 1);
        tree.run(&index);
        assert_eq!(
            mirrored(&tree),
            "acme/open abe/open acme/vault",
            "the fork ranks below its original"
        );
        for status in [500, 401, 404] {
            forge.change(|state| state.outage = Some(status));
            tree.fails(&index, "forge 127.0.0.1");
        }
        forge.change(|state| (state.outage, state.repositories[1].is_skipped) = (None, true));
        tree.run(&index);
        assert_eq!(mirrored(&tree), "acme/open abe/open acme/vault");
        forge.change(|state| state.repositories[1].is_skipped = false);

        for (keys, expected) in [
            ("forks = false", "acme/open acme/vault"),
            ("owners = ['acme']\nskip = ['*/v*']", "acme/open"),
            ("repositories = ['ABE/*']\nprefix = 'old'", "old/abe/open"),
        ] {
            tree.configure_forge(kind, &forge.url, SITE_TOKEN, keys, None);
            tree.run(&["index", "../site.toml"]);
            assert_eq!(mirrored(&tree), expected);
        }
    }
}

#[test]
fn only_a_signed_webhook_starts_a_fetch() {
    for kind in ["github", "gitlab"] {
        let forge = StandIn::start(kind);
        let server = forge.mirror("poll = '1h'", false).serve_forge();
        forge.push(1, "new.c", "int heron;\n");
        assert_eq!(forge.deliver(&server, "wrong", 1), 403);
        assert_eq!(forge.deliver(&server, WEBHOOK_SECRET, 1), 202);
        eventually("the push is indexed", || {
            server.finds(ADMIN, "heron+project:acme/open") == ["/acme/open/new.c"]
        });
        forge.add(Repository { id: 3, name: "acme/new", ..Repository::default() }, "a.c", "");
        assert_eq!(forge.deliver(&server, WEBHOOK_SECRET, 3), 202);
        server.comes_to_show(ADMIN, "acme/new acme/open acme/vault");
    }
}

#[test]
fn what_the_forge_does_not_confirm_is_hidden() {
    for kind in ["github", "gitlab"] {
        let forge = StandIn::start(kind);
        forge.change(|state| state.repositories[1].is_public = true);
        let server = forge.mirror("poll = '1s'", true).serve_forge();
        let cookies = forge.sign_in(&server);
        let session = ("cookie", &cookies[..]);
        server.comes_to_show(session, "acme/open acme/vault");
        forge.change(|state| state.repositories[1].is_public = false);
        server.comes_to_show(session, "acme/open");

        let bearer = server.make_token(&cookies);
        let token = ("authorization", &bearer[..]);
        assert!(!server.send("POST", "/account", &[token], "name=more").text.contains("new-token"));
        forge.change(|state| state.outage = Some(500));
        eventually("nobody is let in", || {
            [session, token].iter().all(|&who| server.projects(&[who]).status == 503)
        });
        forge.change(|state| state.outage = None);
        server.comes_to_show(token, "acme/open");
        server.send("POST", "/account", &[session], "revoke=ann/laptop");
        assert_eq!(server.projects(&[token]).status, 401);
        assert!(!server.log().contains("-token"), "{}", server.log());
    }
}

#[test]
fn every_route_answers_as_if_an_unreadable_repository_were_not_there() {
    let forge = StandIn::start("github");
    let commit = forge.tree.git("2", &["rev-parse", "HEAD"]);
    let servers = ["poll = '1s'", "poll = '1s'\nskip = ['*/vault']"]
        .map(|keys| forge.mirror(keys, true).serve_forge());
    assert_eq!(servers[0].finds(ADMIN, "crown"), ["/acme/vault/jewels.cc"]);
    let tokens = servers.each_ref().map(|server| server.make_token(&forge.sign_in(server)));
    let table = [REVEALING, OTHERS]
        .concat()
        .replace("vault", "acme/vault")
        .replace("/open/", "/acme/open/");
    let noise = Noise::with(&["state=\\w+&nonce=\\w+&code_challenge=[\\w-]+"]);
    let mut problems = Vec::new();
    for (method, path) in
        requests(&table, &commit).into_iter().filter(|(_, path)| !path.starts_with("/auth/"))
    {
        let [seen, expected] = [0, 1].map(|side| {
            let headers = [("authorization", &tokens[side][..]), ("host", "localhost")];
            noise.without(&servers[side].send(&method, &path, &headers, ""))
        });
        problems.extend(leak(&path, &seen, &expected));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn a_submodule_gets_no_credentials_unless_its_url_is_trusted() {
    let forge = StandIn::start("github");
    forge.tree.write("2/more.c", "");
    let commit = forge.tree.commit("2", "Pin this");
    forge.tree.git("2", &["update-server-info"]);
    forge.tree.write("1/.gitmodules", "[submodule \"lib\"]\npath = lib\nurl = ../vault.git\n");
    forge.tree.git("1", &["add", ".gitmodules"]);
    forge.tree.git("1", &["update-index", "--add", "--cacheinfo", &format!("160000,{commit},lib")]);
    forge.tree.git("1", &["commit", "--quiet", "-m", "Borrow"]);
    forge.tree.git("1", &["update-server-info"]);

    let tree = forge.mirror("skip = ['acme/vault']", false);
    let untrusting = std::fs::read_to_string(tree.beside("site.toml")).unwrap();
    let trusting = format!("submodule_urls = ['{}/acme']\n{untrusting}", forge.url);
    for (text, found) in
        [(&untrusting, ""), (&trusting, "/acme/open/lib/jewels.cc"), (&untrusting, "")]
    {
        tree.configure(text);
        assert_eq!(tree.serve_forge().finds(ADMIN, "path:jewels").join(" "), found);
    }
}
