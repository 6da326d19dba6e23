//! A source tree, the real binary serving it on a free loopback port, and a client.

use std::env::{join_paths, split_paths};
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;
use ureq::http::{HeaderMap, Request};

/// A folder called `proj`, beside a home folder of its own.
#[derive(Clone)]
pub struct Tree {
    pub scratch: Arc<TempDir>,
    pub root: PathBuf,
}

/// A running server, which ends when this is dropped.
pub struct Server {
    pub tree: Tree,
    /// `127.0.0.1:PORT`
    pub host: String,
    /// Empty, or like `/source`.
    pub prefix: String,
    pub child: Child,
    /// The secret in the printed link, or empty.
    pub secret: String,
    log: Arc<Mutex<String>>,
    agent: ureq::Agent,
}

/// Keeps runs of git paused until it is dropped.
pub struct HeldGit {
    folder: PathBuf,
}

impl HeldGit {
    /// Waits until a git is held, and gives the id of its process.
    pub fn process(&self) -> String {
        let read = || fs::read_to_string(self.folder.join("process")).unwrap_or_default();
        eventually("git is started", || read().ends_with('\n'));
        read().trim().to_owned()
    }
}

impl Drop for HeldGit {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.join("held"));
    }
}

/// A response. Redirects are not followed.
#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    pub bytes: Vec<u8>,
}

/// Waits until `condition` holds. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl Tree {
    pub fn new(files: &[(&str, impl AsRef<[u8]>)]) -> Tree {
        let scratch = Arc::new(tempfile::tempdir().unwrap());
        let tree = Tree { root: scratch.path().canonicalize().unwrap().join("proj"), scratch };
        fs::create_dir(&tree.root).unwrap();
        files.iter().for_each(|(path, content)| tree.write(path, content));
        tree
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// The binary, to run in the tree.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_srcdex"));
        command.args(arguments);
        command
    }

    fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(&self.root).env("HOME", self.scratch.path());
        command.env("SRCDEX_NO_UPDATE", "1");
        for name in [
            "SRCDEX_INDEX",
            "SRCDEX_SERVER",
            "SRCDEX_TOKEN",
            "SRCDEX_TOKEN_FILE",
            "SRCDEX_CTAGS",
            "SRCDEX_ADMIN_TOKEN",
            "XDG_CACHE_HOME",
        ] {
            command.env_remove(name);
        }
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path = [self.scratch.path().join("bin")].into_iter().chain(split_paths(&inherited));
        command.env("PATH", join_paths(path).unwrap());
        command
    }

    /// The folder for an index, and its lock, which is held as another writer would hold it.
    pub fn locked_index(&self) -> (String, fs::File) {
        let index = self.scratch.path().join("index");
        fs::create_dir(&index).unwrap();
        let lock = fs::File::create(index.join("lock")).unwrap();
        lock.lock().unwrap();
        (index.to_str().unwrap().to_owned(), lock)
    }

    /// Makes the binary's runs of `git SUBCOMMAND` wait, as they would in a huge repository.
    pub fn hold_git(&self, subcommand: &str) -> HeldGit {
        let folder = self.scratch.path().join("bin");
        let script = format!(
            r#"#!/bin/sh
folder=${{0%/*}} PATH=${{PATH#*:}}
if [ "$1" = {subcommand} ] && [ -e "$folder/held" ]; then
  echo $$ >"$folder/process"
  while [ -e "$folder/held" ]; do sleep 0.05; done
fi
exec git "$@"
"#
        );
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("held"), "").unwrap();
        fs::write(folder.join("git"), script).unwrap();
        fs::set_permissions(folder.join("git"), fs::Permissions::from_mode(0o755)).unwrap();
        HeldGit { folder }
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        succeed(self.command(arguments))
    }

    /// The output of git in `folder`, where all commits have one author and one date.
    #[track_caller]
    pub fn git(&self, folder: &str, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args(arguments).current_dir(self.root.join(folder));
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "Author One")
                .env(format!("GIT_{role}_EMAIL"), "one@example.org")
                .env(format!("GIT_{role}_DATE"), "1700000000 +0000");
        }
        succeed(git).trim().to_owned()
    }

    /// Commits all of `folder`, which becomes a repository if it is none, and gives the id.
    #[track_caller]
    pub fn commit(&self, folder: &str, message: &str) -> String {
        self.git(folder, &["init", "--quiet", "--initial-branch=main"]);
        self.git(folder, &["add", "--all"]);
        self.git(folder, &["commit", "--quiet", "--message", message]);
        self.git(folder, &["rev-parse", "HEAD"])
    }

    /// Serves the tree, and waits until all of it is indexed.
    pub fn serve(&self, options: &[&str]) -> Server {
        let server = self.start(&[&["."], options].concat());
        server.wait_until_idle();
        server
    }

    /// Starts a server, and waits only until it listens.
    pub fn start(&self, arguments: &[&str]) -> Server {
        self.start_limited("true", arguments)
    }

    /// Like [`Tree::start`], after a line of shell that sets its limits.
    pub fn start_limited(&self, limits: &str, arguments: &[&str]) -> Server {
        let mut command = self.program("sh");
        command.args([
            "-c",
            &format!("{limits} && exec \"$@\""),
            "sh",
            env!("CARGO_BIN_EXE_srcdex"),
        ]);
        command.args(["serve", "--listen", "127.0.0.1:0"]);
        let mut child = command.args(arguments).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let log = Arc::new(Mutex::new(String::new()));
        let kept = Arc::clone(&log);
        let keep = move |line: &str| kept.lock().unwrap().extend([line, "\n"]);
        let address = lines.find_map(|line| {
            keep(&line);
            Some(line.strip_prefix("listening on http://")?.trim_end_matches('/').to_owned())
        });
        let address = address.unwrap_or_else(|| panic!("it did not start: {log:?}"));
        std::thread::spawn(move || lines.for_each(|line| keep(&line)));
        let (address, secret) = address.split_once("/?secret=").unwrap_or((&address, ""));
        let (host, prefix) = address.split_at(address.find('/').unwrap_or(address.len()));
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.max_redirects(0).build().into();
        Server {
            tree: self.clone(),
            host: host.into(),
            prefix: prefix.into(),
            secret: secret.into(),
            child,
            log,
            agent,
        }
    }
}

#[track_caller]
fn succeed(mut command: Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

impl Server {
    /// Waits until the indexer has nothing left to do.
    pub fn wait_until_idle(&self) {
        eventually("the index is ready", || self.get("/readyz?idle=true").status == 200);
    }

    pub fn signal(&self, name: &str) {
        let command = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
    }

    /// What it has written to standard error.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// `path` is below the prefix, and is sent verbatim.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{}{path}", self.host, self.prefix)
    }

    pub fn get(&self, path: &str) -> Reply {
        self.get_with(path, &[])
    }

    pub fn get_with(&self, path: &str, headers: &[(&str, &str)]) -> Reply {
        self.send("GET", path, headers, "")
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        self.fetch(method, &self.url(path), headers, body)
    }

    pub fn fetch(&self, method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        assert!(url.starts_with(&format!("http://{}/", self.host)), "{url} is not this server");
        let request = Request::builder().method(method).uri(url);
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        // Without a length, an empty body is sent in chunks, and one left unread ends the connection.
        let response = match (method, body) {
            ("GET", "") => self.agent.run(request.body(()).unwrap()),
            (_, "") => self.agent.run(request.body(body).unwrap()),
            _ => self.agent.run(request.header("connection", "close").body(body).unwrap()),
        };
        let (parts, mut body) = response.unwrap().into_parts();
        let bytes = body.with_config().read_to_vec().unwrap();
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Reply { status: parts.status.as_u16(), headers: parts.headers, text, bytes }
    }

    /// The JSON of a request that must succeed.
    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        let reply = self.get(path);
        assert_eq!(reply.status, 200, "{path}: {}", reply.text);
        reply.json()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_else(|_| panic!("no JSON: {}", self.text))
    }

    /// Empty if it is missing.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn fails_with(&self, status: u16, cause: &str) {
        assert!(
            self.status == status && self.text.contains(cause),
            "{} {}",
            self.status,
            self.text
        );
    }
}
