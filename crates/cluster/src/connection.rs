//! The options that say where NATS and the store are, and their credentials. No flag takes a secret,
//! since any user can read a command line.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use async_nats::{ConnectOptions, ServerAddr};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, RetryConfig};
use url::Url;

use crate::bus::Bus;
use crate::storage::Bucket;
use crate::{Cluster, start_runtime};

const PASSWORD_VARIABLE: &str = "SRCDEX_NATS_PASSWORD";

// A doc comment here would replace the summary of each command that has it.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Cluster")]
#[allow(missing_docs)]
pub struct Connection {
    /// The cluster's bucket, as s3://BUCKET/PREFIX; AWS_ENDPOINT_URL and AWS_REGION say where it is
    #[arg(long, env = "SRCDEX_STORE", value_name = "URL")]
    store: Option<String>,
    /// A file with aws_access_key_id and aws_secret_access_key [default: the AWS_ variables]
    #[arg(long, env = "SRCDEX_STORE_KEYS_FILE", value_name = "FILE")]
    store_keys_file: Option<PathBuf>,
    /// Without keys, ask the cloud's metadata address for them
    #[arg(long)]
    cloud_credentials: bool,
    /// NATS's servers, as tls://HOST:PORT, with commas between them
    #[arg(
        long,
        env = "SRCDEX_NATS",
        hide_env_values = true,
        value_name = "URLS",
        value_delimiter = ','
    )]
    nats: Vec<String>,
    /// The user at NATS
    #[arg(long, env = "SRCDEX_NATS_USER", value_name = "NAME")]
    nats_user: Option<String>,
    /// A file with that user's password [default: the one in SRCDEX_NATS_PASSWORD]
    #[arg(long, env = "SRCDEX_NATS_PASSWORD_FILE", value_name = "FILE")]
    nats_password_file: Option<PathBuf>,
    /// The certificate authority of NATS's servers [default: the system's]
    #[arg(long, env = "SRCDEX_NATS_CA", value_name = "FILE")]
    nats_ca: Option<PathBuf>,
    /// Let code travel to NATS and the store without TLS, beyond loopback too
    #[arg(long, env = "SRCDEX_ALLOW_PLAINTEXT", value_parser = clap::builder::FalseyValueParser::new())]
    allow_plaintext: bool,
}

impl Connection {
    /// Whether a store is named.
    pub fn is_given(&self) -> bool {
        self.store.is_some()
    }

    /// The files that hold its secrets, which no project may show.
    pub fn secret_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.store_keys_file.iter().chain(&self.nats_password_file)
    }

    /// Checks the options, and connects to NATS.
    pub fn connect(&self) -> Result<Cluster> {
        #[expect(
            deprecated,
            reason = "it lacks post-quantum key exchange, but AWS-LC is slow to build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A transfer must not delay a call. A message passes several tasks, and on one thread that wakes nobody.
        let bucket = Arc::new(Bucket::new(self.store()?, start_runtime(2)?));
        let runtime = start_runtime(1)?;
        let (servers, options) = self.nats()?;
        Ok(Cluster { bus: Bus::connect(&servers, options, runtime.clone())?, bucket, runtime })
    }

    fn store(&self) -> Result<Box<dyn object_store::ObjectStore>> {
        let address = self
            .store
            .as_deref()
            .context("name the cluster's bucket with --store or SRCDEX_STORE")?;
        let address = address.trim().strip_prefix("s3://").filter(|rest| !rest.contains('@'));
        let address = address.context("--store must be of the form s3://BUCKET/PREFIX")?;
        let (bucket, prefix) = address.split_once('/').unwrap_or((address, ""));
        let mut builder = AmazonS3Builder::from_env().with_bucket_name(bucket);
        if let Some(file) = &self.store_keys_file {
            for (key, value) in read_keys(file)? {
                builder = builder.with_config(key, value);
            }
        }

        let has = |key| builder.get_config_value(&key).is_some();
        // With neither of these, the library would ask the metadata address by itself.
        let has_credentials =
            has(Key::AccessKeyId) || has(Key::WebIdentityTokenFile) && has(Key::RoleArn);
        ensure!(
            has_credentials || self.cloud_credentials,
            "there are no keys for the store; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, name a \
             file with --store-keys-file, or allow --cloud-credentials"
        );
        let endpoint =
            builder.get_config_value(&Key::S3Endpoint).or(builder.get_config_value(&Key::Endpoint));
        if let Some(endpoint) = endpoint {
            let url =
                Url::parse(&endpoint).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            let url =
                url.context("AWS_ENDPOINT_URL must be a URL such as https://s3.example.org")?;
            if url.scheme() == "http" {
                self.check_plaintext(url.host_str().unwrap_or_default(), "https://")?;
                builder = builder.with_allow_http(true);
            }
        }
        // A large file may take long, so only silence counts. The callers try again by themselves.
        let limits = [(ClientConfigKey::Timeout, "24h"), (ClientConfigKey::ReadTimeout, "1m")];
        for (key, value) in limits {
            builder = builder.with_config(Key::Client(key), value);
        }
        let retry = RetryConfig {
            max_retries: 2,
            retry_timeout: Duration::from_secs(120),
            ..RetryConfig::default()
        };
        Ok(Box::new(PrefixStore::new(builder.with_retry(retry).build()?, prefix)))
    }

    fn nats(&self) -> Result<(Vec<ServerAddr>, ConnectOptions)> {
        ensure!(!self.nats.is_empty(), "name NATS's servers with --nats or SRCDEX_NATS");
        // The message does not repeat the text, which may hold a password.
        let parse = |text: &String| {
            text.trim().parse().ok().filter(|server: &ServerAddr| !server.has_user_pass())
        };
        let servers: Option<Vec<ServerAddr>> = self.nats.iter().map(parse).collect();
        let servers = servers.context(
            "--nats takes addresses such as tls://nats.example.org:4222, without a login",
        )?;
        let uses_tls = servers.iter().any(ServerAddr::tls_required) || self.nats_ca.is_some();
        if !uses_tls {
            servers.iter().try_for_each(|server| self.check_plaintext(server.host(), "tls://"))?;
        }

        let user = self
            .nats_user
            .clone()
            .context("name a user of NATS with --nats-user or SRCDEX_NATS_USER")?;
        let password = match &self.nats_password_file {
            Some(file) => read_text(file)?,
            None => std::env::var(PASSWORD_VARIABLE).unwrap_or_default(),
        };
        ensure!(
            !password.trim().is_empty(),
            "there is no password for NATS; name a file with --nats-password-file, or set {PASSWORD_VARIABLE}"
        );
        let mut options = ConnectOptions::new()
            .user_and_password(user, password.trim().to_owned())
            .require_tls(uses_tls);
        if let Some(file) = &self.nats_ca {
            options = options.add_root_certificates(file.clone());
        }
        Ok((servers, options))
    }

    fn check_plaintext(&self, host: &str, scheme: &str) -> Result<()> {
        let is_loopback = host == "localhost"
            || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        ensure!(
            is_loopback || self.allow_plaintext,
            "code would travel to {host} unencrypted; use {scheme}, or add --allow-plaintext"
        );
        Ok(())
    }
}

fn read_text(file: &Path) -> Result<String> {
    let text =
        std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// Reads one profile as AWS's `credentials` has it, or the same as a file of variables.
fn read_keys(file: &Path) -> Result<Vec<(Key, String)>> {
    let mut keys = Vec::new();
    for (name, value) in read_text(file)?.lines().filter_map(|line| line.split_once('=')) {
        let name = name.trim().trim_start_matches("export ").to_ascii_lowercase();
        let Ok(key @ (Key::AccessKeyId | Key::SecretAccessKey | Key::Token)) = name.parse() else {
            continue;
        };
        if keys.iter().any(|(known, _)| *known == key) {
            bail!("{} has {name} twice; keep one profile in it", file.display());
        }
        keys.push((key, value.trim().trim_matches(['"', '\'']).to_owned()));
    }
    let has = |wanted| keys.iter().any(|(key, _)| *key == wanted);
    ensure!(
        has(Key::AccessKeyId) && has(Key::SecretAccessKey),
        "{} needs the lines aws_access_key_id = ... and aws_secret_access_key = ...",
        file.display()
    );
    Ok(keys)
}
