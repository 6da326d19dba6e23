//! A real Gitea, on loopback.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{ADMIN, Cookies, PUBLIC_URL, WEBHOOK_SECRET, request};
use crate::harness::{Tree, eventually};

const PASSWORD: &str = "placeholder-1A";
/// Gitea refuses to run as root.
const NOBODY: u32 = 65534;

struct Gitea {
    folder: TempDir,
    url: String,
    token: String,
    server: Option<Child>,
}

impl Drop for Gitea {
    fn drop(&mut self) {
        if let Some(server) = &mut self.server {
            let _ = server.kill();
            let _ = server.wait();
        }
    }
}

impl Gitea {
    fn start() -> Gitea {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let url = format!("http://127.0.0.1:{port}");
        let mut gitea =
            Gitea { folder: TempDir::new().unwrap(), url, token: String::new(), server: None };
        let configuration = format!(
            "[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = {}/\nOFFLINE_MODE = true\nDISABLE_SSH = true\n\
             [database]\nDB_TYPE = sqlite3\nSQLITE_JOURNAL_MODE = WAL\n[oauth2]\nJWT_SIGNING_ALGORITHM = ES256\n\
             ACCESS_TOKEN_EXPIRATION_TIME = 5\n[security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n\
             [mirror]\nENABLED = false\n[repository]\nDISABLE_MIGRATIONS = true\n[openid]\nENABLE_OPENID_SIGNIN = false\n\
             [webhook]\nALLOWED_HOST_LIST = loopback\n[api]\nMAX_RESPONSE_ITEMS = 2\n",
            gitea.url
        );
        let file = gitea.folder.path().join("app.ini");
        fs::write(&file, configuration).unwrap();
        if file.metadata().unwrap().uid() == 0 {
            for path in [gitea.folder.path(), &file] {
                chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        gitea.run("migrate");
        gitea.run(&format!(
            "admin user create --admin --username boss --password {PASSWORD} --email boss@example.org --must-change-password=false"
        ));
        gitea.token =
            gitea.run("admin user generate-access-token --username boss --scopes all --raw");
        gitea.server = Some(gitea.command("web").stdout(Stdio::null()).spawn().unwrap());
        eventually("Gitea listens", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
        gitea
    }

    fn command(&self, words: &str) -> Command {
        let folder = self.folder.path();
        let owner = folder.metadata().unwrap();
        let mut command = Command::new("gitea");
        command.args(words.split(' ')).arg("-w").arg(folder).arg("-c").arg(folder.join("app.ini"));
        command
            .uid(owner.uid())
            .gid(owner.gid())
            .current_dir(folder)
            .env("HOME", folder)
            .env("USER", "git");
        command
    }

    fn run(&self, words: &str) -> String {
        let output = self.command(words).output();
        let output = output.expect("install `gitea`, or pass `-- --skip requires_gitea`");
        assert!(output.status.success(), "gitea {words}: {output:?}");
        String::from_utf8_lossy(&output.stdout).lines().last().unwrap_or_default().to_owned()
    }

    #[track_caller]
    fn api(&self, method: &str, path: &str, body: Value) -> Value {
        let token = format!("token {}", self.token);
        let headers = [("authorization", &token[..]), ("content-type", "application/json")];
        let reply =
            request(method, &format!("{}/api/v1{path}", self.url), &headers, &body.to_string());
        assert!(reply.status < 300, "{method} {path}: {}", reply.text);
        serde_json::from_str(&reply.text).unwrap_or_default()
    }

    fn add_repository(&self, name: &str, is_private: bool, word: &str) {
        self.api("POST", "/orgs/acme/repos", json!({"name": name, "private": is_private}));
        self.commit(name, word);
    }

    /// Adds a file whose name has `word`.
    fn commit(&self, repository: &str, word: &str) {
        self.api(
            "POST",
            &format!("/repos/acme/{repository}/contents/{word}.c"),
            json!({"content": "aW50IGE7Cg=="}),
        );
    }

    /// Signs `user` in, agrees to the request at `address`, and returns where that leads.
    fn authorize(&self, user: &str, address: &str) -> String {
        let mut cookies = Cookies::default();
        let mut submit = |page: &str, action: &str, fields: &str| {
            let page =
                cookies.keep(request("GET", page, &[("cookie", &cookies.header())], "")).text;
            let hidden = page.split("<input type=\"hidden\" name=\"").skip(1).map(|input| {
                let parts: Vec<_> = input.split('"').collect();
                format!("{}={}&", parts[0], parts[2].replace(' ', "+"))
            });
            let form = String::from_iter(hidden) + fields;
            let headers = [
                ("cookie", &cookies.header()[..]),
                ("content-type", "application/x-www-form-urlencoded"),
            ];
            cookies.keep(request("POST", &format!("{}{action}", self.url), &headers, &form))
        };
        submit(
            &format!("{}/user/login", self.url),
            "/user/login",
            &format!("user_name={user}&password={PASSWORD}"),
        );
        submit(address, "/login/oauth/grant", "granted=true").header("location").to_owned()
    }
}

#[test]
fn requires_gitea_its_repositories_and_permissions_are_followed() {
    let gitea = Gitea::start();
    let user = json!({"username": "ann", "email": "ann@example.org", "password": PASSWORD, "must_change_password": false});
    gitea.api("POST", "/admin/users", user);
    gitea.api("POST", "/orgs", json!({"username": "acme"}));
    for (name, is_private, word) in
        [("api", true, "plover"), ("site", false, "wren"), ("vault", true, "crown")]
    {
        gitea.add_repository(name, is_private, word);
    }
    let add_team = |name: &str, unit: &str, repository: &str| {
        let team = json!({"name": name, "permission": "read", "units_map": {unit: "read"}});
        let team = format!("/teams/{}", gitea.api("POST", "/orgs/acme/teams", team)["id"]);
        gitea.api("PUT", &format!("{team}/members/ann"), json!({}));
        gitea.api("PUT", &format!("{team}/repos/acme/{repository}"), json!({}));
        team
    };
    let team = add_team("core", "repo.code", "api");
    add_team("triage", "repo.issues", "vault");
    let application = json!({"name": "srcdex", "confidential_client": true, "redirect_uris": [format!("{PUBLIC_URL}/auth/callback")]});
    let application = gitea.api("POST", "/user/applications/oauth2", application);
    let client = ["client_id", "client_secret"].map(|key| application[key].as_str().unwrap());

    // With no polling, only the webhook can tell of a push.
    let tree = Tree::new(&[("a", "")]);
    tree.configure_forge("gitea", &gitea.url, &gitea.token, "poll = '1h'", None);
    let server = tree.serve_forge();
    assert_eq!(server.sees(&[ADMIN]), "acme/api acme/site acme/vault");
    let hook =
        json!({"url": server.url("/webhook"), "content_type": "json", "secret": WEBHOOK_SECRET});
    gitea.api(
        "POST",
        "/orgs/acme/hooks",
        json!({"type": "gitea", "active": true, "events": ["push"], "config": hook}),
    );
    gitea.commit("api", "heron");
    eventually("the push is indexed", || {
        server.finds(ADMIN, "path:heron") == ["/acme/api/heron.c"]
    });
    let page = server.get_with("/xref/acme/api/heron.c", &[ADMIN]).text;
    let (_, link) = page.split_once(&format!("href=\"{}", gitea.url)).unwrap();
    let link = link.split('"').next().unwrap();
    assert!(link.starts_with("/acme/api/src/commit/") && link.ends_with("/heron.c"), "{link}");
    drop(server);

    tree.configure_forge("gitea", &gitea.url, &gitea.token, "poll = '1s'", Some(client));
    let server = tree.serve_forge();
    assert_eq!(server.projects(&[]).status, 401);
    let cookies = server.sign_in(|address| gitea.authorize("ann", address));
    let bearer = server.make_token(&cookies);
    drop(server);
    let server = tree.serve_forge();
    let session = ("cookie", &cookies[..]);
    let both_see = |projects: &str| {
        [session, ("authorization", &bearer)]
            .into_iter()
            .for_each(|who| server.comes_to_show(who, projects));
    };
    both_see("acme/api acme/site");

    gitea.api("PATCH", "/repos/acme/api", json!({"name": "core"}));
    both_see("acme/core acme/site");
    gitea.api("PATCH", "/repos/acme/site", json!({"private": true}));
    both_see("acme/core");
    gitea.api("DELETE", &format!("{team}/members/ann"), json!({}));
    both_see("");
    gitea.api("PUT", &format!("{team}/members/ann"), json!({}));
    both_see("acme/core");

    gitea.api("DELETE", "/repos/acme/vault", json!({}));
    gitea.api("DELETE", "/repos/acme/core", json!({}));
    gitea.add_repository("core", true, "sceptre");
    eventually("the name's new repository is indexed", || {
        assert!(server.finds(session, "path:sceptre").is_empty());
        server.finds(ADMIN, "path:sceptre") == ["/acme/core/sceptre.c"]
    });
    assert!(
        server.finds(session, "path:sceptre").is_empty()
            && server.finds(ADMIN, "path:plover").is_empty()
    );
    server.comes_to_show(ADMIN, "acme/core acme/site");

    gitea.api("DELETE", "/admin/users/ann?purge=true", json!({}));
    eventually("the user is out", || {
        [session, ("authorization", &bearer)]
            .iter()
            .all(|&who| server.projects(&[who]).status == 401)
    });
}
