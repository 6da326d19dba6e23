//! A cluster's set-up and administration. `cargo xtask cluster` compares its answers, and breaks it.

#[expect(dead_code, reason = "the task uses more of it")]
#[path = "../../crates/xtask/src/cluster/daemon.rs"]
mod daemon;
#[expect(dead_code, reason = "the task uses more of it")]
#[path = "../../crates/xtask/src/cluster/engines.rs"]
mod engines;

use std::process::Command;

use self::daemon::Daemon;
use self::engines::Engines;
use crate::harness::{Server, Tree, eventually};

const ADMIN: (&str, &str) = ("authorization", "Bearer placeholder-token");

/// NATS and a store, for the processes that run in one tree.
pub struct Cluster {
    engines: Engines,
    tree: Tree,
}

impl Cluster {
    pub fn beside(tree: &Tree) -> Cluster {
        Cluster { engines: Engines::start(tree.scratch.path()).unwrap(), tree: tree.clone() }
    }

    fn command(&self, role: &str, line: &str) -> Command {
        let mut command = self.tree.command(&Vec::from_iter(line.split(' ')));
        command.envs(self.engines.variables(role));
        command
    }

    /// The exit code and all output of a command.
    pub fn run(&self, role: &str, line: &str) -> (i32, String) {
        outcome(self.command(role, line))
    }

    /// Starts a searcher or an indexer.
    pub fn start(&self, role: &str, name: &str, options: &str) -> Daemon {
        let command =
            self.command(role, &format!("serve --role {role} --cache ../{name} {options}"));
        Daemon::start(command, &self.tree.root.with_file_name(name).with_extension("log")).unwrap()
    }

    pub fn start_front(&self, options: &[&str]) -> Server {
        let variables =
            self.engines.variables("front").map(|(name, value)| format!("{name}='{value}'"));
        let exports =
            format!("export SRCDEX_ADMIN_TOKEN=placeholder-token {}", variables.join(" "));
        self.tree.start_limited(&exports, &[&["--role", "front"], options].concat())
    }
}

fn outcome(mut command: Command) -> (i32, String) {
    let output = command.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[track_caller]
fn assert_fails((code, text): (i32, String), cause: &str) {
    assert!(code == 2 && text.contains(cause), "{code}: {text}");
}

#[test]
fn unsafe_or_incomplete_options_are_refused_before_any_connection() {
    let tree = Tree::new(&[
        ("keys", "\u{feff}[default]\r\naws_access_key_id = a\r\naws_secret_access_key = b\r\n"),
        ("half", "aws_access_key_id=a"),
    ]);
    let local = "http://127.0.0.1:9";
    for (endpoint, options, cause) in [
        (local, "", "there are no keys"),
        (local, "--store-keys-file half", "needs the lines"),
        ("http://store.invalid", "--store-keys-file keys", "store.invalid unencrypted"),
        (local, "--store-keys-file keys", "name NATS's servers"),
        (local, "--store-keys-file keys --nats nats://bus.invalid", "bus.invalid unencrypted"),
        (local, "--store-keys-file keys --nats nats://ann:hunter2@127.0.0.1:9", "without a login"),
        (local, "--store-keys-file keys --nats nats://127.0.0.1:9 --nats-user ann", "no password"),
    ] {
        let mut command = tree.command(&["cluster", "status", "--store", "s3://code"]);
        command.env_clear().env("AWS_ENDPOINT_URL", endpoint).args(options.split_whitespace());
        let (code, text) = outcome(command);
        assert!(!text.contains("hunter2"), "{text}");
        assert_fails((code, text), cause);
    }
}

#[test]
fn requires_nats_a_cluster_grows_from_nothing_and_is_administered() {
    let tree = crate::two_projects();
    let cluster = Cluster::beside(&tree);
    assert_eq!(
        cluster.run("indexer", "cluster init --shards 2"),
        (0, "added 2 empty shards\n".into())
    );
    assert_fails(cluster.run("indexer", "cluster move 7 main"), "no shard 7");
    assert_fails(cluster.run("searcher", "cluster move 0 other"), "cannot write `layout`");
    let front = cluster.start_front(&[]);
    assert_eq!(front.get("/readyz").status, 503);

    let _indexer = cluster.start("indexer", "indexer", ". --projects");
    let searcher = cluster.start("searcher", "searcher", "--pool main");
    let total = || front.get("/api/srcdex/v1/search?q=add").json()["total"].as_u64();
    eventually("both projects are served", || total() == Some(3));
    assert_eq!(front.json("/api/srcdex/v1/log?path=/p")["commits"].as_array().unwrap().len(), 3);
    let metrics = front.get("/metrics").text;
    assert!(metrics.contains("srcdex_shard_copies{shard=\"1\",pool=\"main\"} 1"), "{metrics}");
    assert!(front.get("/status.jsp").text.contains("Shards"));
    let (code, listed) = cluster.run("indexer", "cluster status --projects");
    assert!(
        code == 0 && listed.contains("  project: q\n") && listed.contains("  copy: "),
        "{listed}"
    );

    assert_eq!(front.send("DELETE", "/api/v1/projects/q", &[ADMIN], "").status, 202);
    eventually("it is gone", || total() == Some(2));
    assert_eq!(front.send("POST", "/api/v1/projects", &[ADMIN], "q").status, 202);
    eventually("it is back", || total() == Some(3));

    drop(searcher);
    front.get("/api/srcdex/v1/search?q=add").fails_with(503, "answers: p, q");
    let page = front.get("/search?full=add");
    assert!(page.status == 503 && page.text.contains("partial=true"), "{}", page.text);
    let page = front.get("/search?full=add&partial=true");
    assert!(page.status == 200 && page.text.contains("no copy of its shard"), "{}", page.text);
    let asked = format!("search add --server {}", front.url(""));
    assert_fails(cluster.run("front", &asked), "answers: p, q");
    let (_, partial) = cluster.run("front", &format!("{asked} --partial"));
    assert!(partial.contains("no copy of its shard answers"), "{partial}");
    assert_fails(cluster.run("indexer", "cluster status"), "no copy answers");
}
