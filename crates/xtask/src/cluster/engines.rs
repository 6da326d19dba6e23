//! Three NATS servers, as `deploy/cluster/nats.conf` sets them up, and SeaweedFS. All on loopback.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::daemon::{Daemon, free_port, wait_for};

const NATS_CONFIGURATION: &str = include_str!("../../../../deploy/cluster/nats.conf");
const NATS_SERVERS: usize = 3;
const BUCKET: &str = "code";
/// Each role, and what its key may do in the store.
const ROLES: [(&str, &[&str]); 3] = [
    ("front", &["Read", "List", "Write"]),
    ("searcher", &["Read", "List"]),
    ("indexer", &["Admin", "Read", "List", "Write"]),
];

pub struct Engines {
    folder: PathBuf,
    pub nats: Vec<NatsServer>,
    pub store: Daemon,
    store_port: u16,
}

pub struct NatsServer {
    pub daemon: Daemon,
    pub data: PathBuf,
    port: u16,
    monitor_port: u16,
}

fn password(role: &str) -> String {
    format!("placeholder-{role}")
}

fn get(port: u16, path: &str) -> Result<String> {
    let config =
        ureq::Agent::config_builder().proxy(None).timeout_global(Some(Duration::from_secs(2)));
    let response =
        config.build().new_agent().get(format!("http://127.0.0.1:{port}{path}")).call()?;
    Ok(response.into_body().read_to_string()?)
}

impl Engines {
    /// Their data and logs go into `folder`.
    pub fn start(folder: &Path) -> Result<Engines> {
        make_certificates(&folder.join("tls"))?;
        let nats = start_nats(folder).context("install the package nats-server")?;
        let store_port = free_port();
        let store = start_store(folder, store_port).context("install conda-forge's seaweedfs")?;
        let engines = Engines { folder: folder.to_owned(), nats, store, store_port };
        engines.nats_leader()?;
        engines.wait_for_store()?;
        Ok(engines)
    }

    pub fn wait_for_store(&self) -> Result<()> {
        wait_for("the store", || get(self.store_port, "/healthz").map(drop))
    }

    /// The position of the server that leads JetStream, once there is one.
    pub fn nats_leader(&self) -> Result<usize> {
        let leads = |(position, server): (usize, &NatsServer)| {
            let state: Value =
                serde_json::from_str(&get(server.monitor_port, "/jsz").ok()?).ok()?;
            (state["meta_cluster"]["leader"] == format!("nats{position}")).then_some(position)
        };
        wait_for("a leader of NATS", || {
            self.nats.iter().enumerate().find_map(leads).context("none")
        })
    }

    /// The environment of a process with `role`.
    pub fn variables(&self, role: &str) -> [(&'static str, String); 8] {
        let servers = self.nats.iter().map(|server| format!("tls://127.0.0.1:{}", server.port));
        [
            ("SRCDEX_STORE", format!("s3://{BUCKET}/cluster")),
            ("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{}", self.store_port)),
            ("AWS_ACCESS_KEY_ID", role.to_owned()),
            ("AWS_SECRET_ACCESS_KEY", password(role)),
            ("SRCDEX_NATS", Vec::from_iter(servers).join(",")),
            ("SRCDEX_NATS_USER", role.to_owned()),
            ("SRCDEX_NATS_PASSWORD", password(role)),
            ("SRCDEX_NATS_CA", self.folder.join("tls/ca.crt").display().to_string()),
        ]
    }
}

fn make_certificates(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let common = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 7";
    let authority = "-subj /CN=authority -keyout ca.key -out ca.crt";
    let server = "-subj /CN=nats -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key \
                  -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    for particular in [authority, server] {
        let words = common.split(' ').chain(particular.split(' '));
        let output = Command::new("openssl").args(words).current_dir(folder).output();
        let output = output.context("cannot run openssl")?;
        ensure!(output.status.success(), "openssl: {}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(())
}

fn start_nats(folder: &Path) -> Result<Vec<NatsServer>> {
    fs::write(folder.join("nats.conf"), NATS_CONFIGURATION)?;
    let routes = [(); NATS_SERVERS].map(|()| format!("nats://127.0.0.1:{}", free_port()));
    let start = |(position, route): (usize, &String)| {
        let name = format!("nats{position}");
        let [port, monitor_port] = [free_port(), free_port()];
        let mut command = Command::new("nats-server");
        command.current_dir(folder).args(["--config", "nats.conf", "--addr", "127.0.0.1"]);
        command.args(["--name", &name, "--store_dir", &name]);
        command.args(["--port", &port.to_string(), "--http_port", &monitor_port.to_string()]);
        command.args(["--cluster", route, "--routes", &routes.join(",")]);
        command.envs(ROLES.map(|(role, _)| (role.to_uppercase() + "_PASSWORD", password(role))));
        let daemon = Daemon::start(command, &folder.join(format!("{name}.log")))?;
        Ok(NatsServer { daemon, data: folder.join(name), port, monitor_port })
    };
    routes.iter().enumerate().map(start).collect()
}

fn start_store(folder: &Path, port: u16) -> Result<Daemon> {
    let data = folder.join("store");
    fs::create_dir(&data)?;
    let identities = ROLES.map(|(role, actions)| {
        let credentials = [json!({"accessKey": role, "secretKey": password(role)})];
        json!({"name": role, "credentials": credentials, "actions": actions})
    });
    fs::write(data.join("s3.json"), json!({"identities": identities}).to_string())?;

    let mut command = Command::new("weed");
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.current_dir(&data).args(["-logtostderr", "server", "-dir=."]);
    // By default it listens on the outer address, and reports to its makers.
    command.args(["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]);
    command.args(["-master.peers=none", "-master.volumeSizeLimitMB=512", "-volume.max=100"]);
    command.args(["-s3", "-s3.config=s3.json", "-s3.iam=false", "-s3.port.iceberg=0"]);
    command.args(["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]);
    command.args([format!("-s3.port={port}"), format!("-s3.port.grpc={}", free_port())]);
    for part in ["master", "volume", "filer"] {
        command.arg(format!("-{part}.port={}", free_port()));
        command.arg(format!("-{part}.port.grpc={}", free_port()));
    }
    Daemon::start(command, &folder.join("store.log"))
}
