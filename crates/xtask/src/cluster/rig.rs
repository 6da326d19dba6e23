//! An index, a server of its own, and a cluster that it was imported into.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::daemon::{Daemon, free_port, wait_for};
use super::engines::Engines;
use crate::process::measure;

/// Each has half of the shards.
pub const POOLS: [&str; 2] = ["east", "west"];
const COPIES: usize = 2;
const FRONTS: usize = 2;
pub const ADMIN_TOKEN: &str = "placeholder-admin";
pub const API: &str = "/api/srcdex/v1";

/// A server's address, with a connection to it.
#[derive(Clone)]
pub struct Site {
    pub origin: String,
    agent: ureq::Agent,
}

#[derive(Clone, PartialEq)]
pub struct Reply {
    pub status: u16,
    pub location: String,
    pub text: String,
}

impl Site {
    fn on_free_port() -> Site {
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let config = config.max_redirects(0).timeout_global(Some(Duration::from_secs(120)));
        Site { origin: format!("http://127.0.0.1:{}", free_port()), agent: config.build().into() }
    }

    pub fn send(&self, method: &str, path: &str, token: &str, body: &str) -> Result<Reply> {
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.origin))
            // Absolute addresses are then the same on all servers.
            .header("host", "localhost")
            .header("authorization", format!("Bearer {token}"));
        let response = match method {
            "GET" => self.agent.run(request.body(())?),
            _ => {
                let request = request.header("content-type", "application/json");
                self.agent.run(
                    request.header("accept", "application/json, text/event-stream").body(body)?,
                )
            }
        };
        let (head, mut body) = response.with_context(|| format!("{method} {path}"))?.into_parts();
        let location = head.headers.get("location").and_then(|value| value.to_str().ok());
        Ok(Reply {
            status: head.status.as_u16(),
            location: location.unwrap_or_default().to_owned(),
            text: String::from_utf8_lossy(&body.with_config().read_to_vec()?).into_owned(),
        })
    }

    /// The answer to an administrator's call of the JSON API, which must succeed.
    pub fn json(&self, call: &str) -> Result<Value> {
        let reply = self.send("GET", &format!("{API}/{call}"), ADMIN_TOKEN, "")?;
        ensure!(reply.status == 200, "{call} gave {}: {}", reply.status, reply.text);
        Ok(serde_json::from_str(&reply.text)?)
    }
}

/// The elements of an array, or none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub struct Node {
    pub daemon: Daemon,
    pub cache: PathBuf,
}

/// The processes end when this is dropped.
pub struct Rig {
    srcdex: PathBuf,
    folder: PathBuf,
    pub single: Site,
    pub fronts: Vec<Site>,
    /// The single server, and then the fronts.
    pub servers: Vec<Daemon>,
    /// The copies of one pool are next to each other.
    pub searchers: Vec<Node>,
    pub indexers: Vec<Node>,
    pub engines: Engines,
    pub import_seconds: f64,
}

impl Rig {
    /// Imports `index`, and starts all but the indexers. The servers take `server_options`.
    pub fn start(
        srcdex: &Path,
        folder: &Path,
        index: &Path,
        shards: u32,
        server_options: &[&str],
    ) -> Result<Rig> {
        let mut rig = Rig {
            srcdex: srcdex.to_owned(),
            folder: folder.to_owned(),
            single: Site::on_free_port(),
            fronts: Vec::from_iter((0..FRONTS).map(|_| Site::on_free_port())),
            servers: Vec::new(),
            searchers: Vec::new(),
            indexers: Vec::new(),
            engines: Engines::start(folder)?,
            import_seconds: 0.0,
        };
        let mut import = rig.command(Some("indexer"));
        import
            .args(["cluster", "import", "--shards", &shards.to_string()])
            .env("SRCDEX_INDEX", index);
        import.args(POOLS.iter().flat_map(|pool| ["--pool", pool]));
        rig.import_seconds = measure(&mut import, &[0])?.wall_seconds;

        for pool in POOLS {
            for copy in 0..COPIES {
                let node =
                    rig.start_node("searcher", &format!("{pool}{copy}"), &["--pool", pool])?;
                rig.searchers.push(node);
            }
        }
        let mut single = rig.command(None);
        single.args(["serve", "--no-index"]).env("SRCDEX_INDEX", index);
        let mut commands = vec![(single, &rig.single)];
        for site in &rig.fronts {
            let mut front = rig.command(Some("front"));
            front.args(["serve", "--role", "front"]);
            commands.push((front, site));
        }
        for (number, (mut command, site)) in commands.into_iter().enumerate() {
            command
                .args(["--listen", site.origin.trim_start_matches("http://")])
                .args(server_options);
            command.env("SRCDEX_ADMIN_TOKEN", ADMIN_TOKEN);
            rig.servers.push(Daemon::start(command, &folder.join(format!("server{number}.log")))?);
        }
        wait_for("the single server", || rig.single.json("status"))?;
        rig.wait_until_healthy()?;
        Ok(rig)
    }

    /// The binary, with nothing of the user's environment. With a `role`, it can reach the cluster.
    pub fn command(&self, role: Option<&str>) -> Command {
        let mut command = isolated(&self.srcdex, &self.folder);
        command.envs(role.into_iter().flat_map(|role| self.engines.variables(role)));
        command
    }

    pub fn start_node(&self, role: &str, name: &str, options: &[&str]) -> Result<Node> {
        let cache = self.folder.join(name);
        let mut command = self.command(Some(role));
        command.args(["serve", "--role", role]).args(options).env("SRCDEX_CACHE", &cache);
        command.env("HOSTNAME", name).env("SRCDEX_LOG", "srcdex=info,srcdex_cluster=debug");
        Ok(Node { daemon: Daemon::start(command, &cache.with_extension("log"))?, cache })
    }

    /// Waits until each front sees every shard's latest state on all searchers of its pool, and on no other.
    pub fn wait_until_healthy(&self) -> Result<()> {
        let check = |front: &Site| {
            let status = front.json("status")?;
            ensure!(
                status["indexing"].is_null() && status["error"].is_null(),
                "{}",
                status["error"]
            );
            for shard in items(&status["shards"]) {
                let is_current =
                    |copy: &Value| ["pool", "generation"].iter().all(|key| copy[key] == shard[key]);
                let copies = items(&shard["copies"]);
                ensure!(copies.len() == COPIES && copies.iter().all(is_current), "{shard}");
            }
            Ok(())
        };
        wait_for("two copies of each shard", || self.fronts.iter().try_for_each(check))
    }

    /// Fails if a process has ended or panicked.
    pub fn check_processes(&mut self) -> Result<()> {
        let nodes =
            self.searchers.iter_mut().chain(&mut self.indexers).map(|node| &mut node.daemon);
        for daemon in nodes.chain(&mut self.servers) {
            let log = daemon.log();
            ensure!(
                !daemon.has_ended() && !log.contains("panicked"),
                "a process has failed:\n{log}"
            );
        }
        Ok(())
    }
}

/// `srcdex`, at home in `folder`.
pub fn isolated(srcdex: &Path, folder: &Path) -> Command {
    let mut command = Command::new(srcdex);
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.current_dir(folder).env("HOME", folder).env("TMPDIR", folder);
    command
}
