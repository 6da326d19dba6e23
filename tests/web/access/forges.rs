//! Mirroring a forge, and reading under its permissions.

mod gitea;
mod stand_in;

use std::collections::BTreeMap;

use ureq::http::Request;

use super::{ADMIN, Headers};
use crate::harness::{Reply, Server, Tree, eventually};

/// Where the forge sends browsers back to. The tests put the server's real address in its place.
const PUBLIC_URL: &str = "http://127.0.0.1:9";
const WEBHOOK_SECRET: &str = "placeholder-hook";

/// A request to a forge that a test has started.
fn request(method: &str, url: &str, headers: Headers<'_>, body: &str) -> Reply {
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    let agent: ureq::Agent = config.max_redirects(0).build().into();
    let request = Request::builder().method(method).uri(url);
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let (parts, mut body) = agent.run(request.body(body).unwrap()).unwrap().into_parts();
    let text = body.read_to_string().unwrap();
    Reply {
        status: parts.status.as_u16(),
        headers: parts.headers,
        bytes: text.clone().into(),
        text,
    }
}

#[derive(Default)]
struct Cookies(BTreeMap<String, String>);

impl Cookies {
    fn keep(&mut self, reply: Reply) -> Reply {
        for header in reply.headers.get_all("set-cookie") {
            let (name, value) =
                header.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.0.insert(name.into(), value.into());
        }
        reply
    }

    fn header(&self) -> String {
        Vec::from_iter(self.0.iter().map(|(name, value)| format!("{name}={value}"))).join("; ")
    }
}

impl Tree {
    /// `keys` go into the forge's table. With a `client`'s id and secret, people sign in there.
    fn configure_forge(
        &self,
        kind: &str,
        url: &str,
        token: &str,
        keys: &str,
        client: Option<[&str; 2]>,
    ) {
        for (name, secret) in [("token", token), ("hook", WEBHOOK_SECRET)] {
            std::fs::write(self.beside(name), format!("{secret}\r\n")).unwrap();
        }
        let mut text = format!(
            "[[forges]]\nkind = '{kind}'\nurl = '{url}'\ntoken_file = 'token'\nwebhook_secret_file = 'hook'\n{keys}\n"
        );
        if let Some([id, secret]) = client {
            std::fs::write(self.beside("client"), secret).unwrap();
            text += &format!(
                "[access]\ntokens = 'tokens'\n[access.forge]\nclient_id = '{id}'\n\
                 client_secret_file = 'client'\nurl = '{PUBLIC_URL}'\nrecheck = '3s'\n"
            );
        }
        self.configure(&text);
    }

    fn serve_forge(&self) -> Server {
        self.serve_as_admin(&["../site.toml"])
    }
}

impl Server {
    /// `authorize` takes the forge's address, and gives the one that it leads back to. Returns the cookies.
    fn sign_in(&self, authorize: impl FnOnce(&str) -> String) -> String {
        let mut cookies = Cookies::default();
        let begun = cookies.keep(self.get("/auth/sign-in"));
        let back = authorize(begun.header("location"));
        let back = back.strip_prefix(PUBLIC_URL).unwrap_or_else(|| panic!("{back}"));
        let ended = cookies.keep(self.get_with(back, &[("cookie", &cookies.header())]));
        assert_eq!(ended.status, 303, "{}", self.log());
        cookies.header()
    }

    #[track_caller]
    fn comes_to_show(&self, who: (&str, &str), projects: &str) {
        eventually(&format!("it shows `{projects}`"), || {
            self.projects(&[who]).status == 200 && self.sees(&[who]) == projects
        });
    }

    fn finds(&self, who: (&str, &str), word: &str) -> Vec<String> {
        let answer = self.get_with(&format!("/api/srcdex/v1/search?q={word}"), &[who]).json();
        let files = answer["files"].as_array().into_iter().flatten();
        files.map(|file| file["address"].as_str().unwrap().to_owned()).collect()
    }

    /// Returns the value of `Authorization` for a token that the user of `cookies` makes.
    fn make_token(&self, cookies: &str) -> String {
        let page = self.send("POST", "/account", &[("cookie", cookies)], "name=laptop&days=7").text;
        let (_, after) = page.split_once("id=\"new-token\">").unwrap();
        format!("Bearer {}", after.split('<').next().unwrap())
    }
}

#[test]
fn a_mistake_in_a_forge_is_named() {
    let tree = Tree::new(&[("a", "")]);
    let forge = "[[forges]]\nkind = 'gitea'\nurl = 'http://127.0.0.1:9'\n";
    let sign_in =
        "[access.forge]\nclient_id = 'a'\nclient_secret_file = 'b'\nurl = 'http://localhost'\n";
    for (text, cause) in [
        (forge.replace("gitea", "gitae"), "gitea"),
        (forge.replace("127.0.0.1", "code.invalid"), "plain http is for loopback only"),
        (forge.repeat(2), "has a table already"),
        (format!("{forge}poll = '1h'\n{sign_in}"), "at least twice"),
        (format!("projects = []\n{sign_in}"), "needs one [[forges]] table"),
        // The name could pass to another repository.
        (
            format!("{forge}[[access.rules]]\nprojects = ['acme/api']\nsigned_in = true\n"),
            "acme/api",
        ),
    ] {
        tree.configure(&text);
        tree.fails(&["index", "../site.toml"], cause);
    }
}
