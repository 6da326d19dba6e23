//! A srcdex server on loopback, and clients for it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

/// A running server, which ends when this is dropped.
pub struct Server {
    pub child: Child,
    origin: String,
    /// The first warning, error or panic on the server's standard error.
    pub notice: Arc<OnceLock<String>>,
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Server {
    /// Runs `serve`, which must listen on loopback.
    pub fn start(serve: &mut Command) -> Result<Server> {
        let child = serve.stderr(Stdio::piped()).spawn()?;
        let notice = Arc::new(OnceLock::new());
        let mut server = Server { child, origin: String::new(), notice: Arc::clone(&notice) };
        let errors = server.child.stderr.take().context("the server has no standard error")?;
        let mut lines = BufReader::new(errors).lines().map_while(Result::ok);
        let first = lines.next().unwrap_or_default();
        let Some(origin) = first.strip_prefix("listening on ") else { bail!("no server: {first}") };
        server.origin = origin.trim_end_matches('/').into();
        let is_notice = |line: &String| line.starts_with("srcdex: ") || line.contains("panicked");
        std::thread::spawn(move || lines.filter(is_notice).for_each(|line| _ = notice.set(line)));
        Ok(server)
    }

    /// The body of a page, as a browser would get it if `compressed`.
    pub fn get(&self, client: &ureq::Agent, path: &str, compressed: bool) -> Result<Vec<u8>> {
        let encodings = if compressed { "gzip, deflate, br, zstd" } else { "identity" };
        let url = format!("{}{path}", self.origin);
        let response = client.get(url).header("accept-encoding", encodings).call();
        let body = response.and_then(|response| response.into_body().with_config().read_to_vec());
        body.with_context(|| format!("GET {path}"))
    }

    /// The seconds to the last byte of a compressed page, and its size.
    pub fn time(&self, client: &ureq::Agent, path: &str) -> Result<(f64, usize)> {
        let started = Instant::now();
        let body = self.get(client, path, true)?;
        Ok((started.elapsed().as_secs_f64(), body.len()))
    }
}

/// Percent-encodes a parameter's value, or one part of a path.
pub fn encode(text: impl AsRef<[u8]>) -> String {
    percent_encode(text.as_ref(), NON_ALPHANUMERIC).to_string()
}

/// One connection, kept open. It follows redirects.
pub fn client() -> ureq::Agent {
    let limit = Some(Duration::from_secs(60));
    ureq::Agent::config_builder().proxy(None).timeout_global(limit).build().into()
}
