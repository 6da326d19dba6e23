//! Sending requests to a server, and explaining why one did not get through.

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use srcdex_api::layout::Layout;
use srcdex_api::status::Projects;
use srcdex_api::{Budget, Error, ErrorKind, Result, Service};
use ureq::http::{HeaderValue, Response, StatusCode};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::Url;

use crate::idle::IdleTimeout;
use crate::protocol::is_last;
use crate::{Client, FrameSink, Transport, read_frame};
use crate::{MAX_REQUEST_BYTES, PROTOCOL, PROTOCOL_HEADER, ROUTE, VERSION_HEADER};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A server has a deadline of its own, 30 seconds by default. This is for one that hangs.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(300);
const TOKEN_ADVICE: &str = "put a token from `srcdex token create`, or the secret of the server's \
    link, in SRCDEX_TOKEN, or name its file with --token-file";

/// A team's server. It decides what the token may see, and each request sees its latest index.
struct Server {
    agent: Agent,
    /// Without a final slash.
    url: String,
    authorization: Option<HeaderValue>,
    current: PathBuf,
    allows_partial: bool,
}

impl Client {
    /// Asks a team's server. It connects on the first request. `current` is the user's folder, which may be in a checkout.
    pub fn of_server(
        url: &str,
        token: Option<&str>,
        current: &Path,
        allows_partial: bool,
    ) -> Result<Client> {
        let url = parse_url(url)?;
        let authorization = token.map(|token| HeaderValue::try_from(format!("Bearer {token}")));
        let authorization = authorization.transpose().map_err(|_| {
            ErrorKind::Invalid.with("the token must be one line of printable characters")
        })?;
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would take the token to another address.
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_recv_response(Some(RESPONSE_TIMEOUT))
            .user_agent(concat!("srcdex/", env!("CARGO_PKG_VERSION")));
        // A proxy's loopback is not the user's.
        if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            config = config.proxy(None);
        }
        // Reading the system's certificates takes longer than most requests.
        if url.scheme() == "https" {
            config = config.tls_config(tls_config());
        }
        let url = url.as_str().trim_end_matches('/').to_owned();
        let agent = config.build().into();
        Ok(Client::new(Server {
            agent,
            url,
            authorization,
            current: current.to_owned(),
            allows_partial,
        }))
    }
}

impl Transport for Server {
    fn exchange(
        &self,
        method: &str,
        body: &[u8],
        _: &Budget,
        receive: FrameSink<'_>,
    ) -> Result<()> {
        let response = self.post(method, body)?;
        let frames = IdleTimeout::new(response.into_body().into_reader(), RESPONSE_TIMEOUT);
        let mut frames = BufReader::new(frames.map_err(|error| ErrorKind::Internal.with(error))?);
        let mut payload = Vec::new();
        loop {
            read_frame(&mut frames, &mut payload).map_err(|cause| self.cut_off(&cause))?;
            if receive(&payload).is_break() {
                break;
            }
        }
        if is_last(&payload) {
            // Reading to the end lets the next request use the same connection.
            let _ = frames.fill_buf();
        }
        Ok(())
    }

    /// A front must not try to repair a damaged file, which is on the server's disk.
    fn adapt_error(&self, error: Error) -> Error {
        match error.kind {
            ErrorKind::Damaged(_) => ErrorKind::Internal.with(format!("on {}: {error}", self.url)),
            _ => error,
        }
    }

    fn adapt_projects(&self, service: &dyn Service, mut answer: Projects) -> Result<Projects> {
        let layout = service.layout(&Default::default())?;
        for project in &mut answer.projects {
            project.root = crate::checkout::root_in(&layout, project).or(project.root.take());
        }
        Ok(answer)
    }

    fn adapt_layout(&self, service: &dyn Service, mut layout: Layout) -> Result<Layout> {
        crate::checkout::adopt(service, &mut layout, &self.current)?;
        Ok(layout)
    }
}

impl Server {
    fn post(&self, method: &str, body: &[u8]) -> Result<Response<Body>> {
        let url = &self.url;
        if body.len() > MAX_REQUEST_BYTES {
            let limit = MAX_REQUEST_BYTES >> 20;
            return Err(
                ErrorKind::Invalid.with(format!("a server takes no request over {limit} MiB"))
            );
        }
        let query = if self.allows_partial { "?partial=true" } else { "" };
        let mut request = self.agent.post(format!("{url}{ROUTE}/{method}{query}"));
        request = request.content_type("application/vnd.msgpack").header(PROTOCOL_HEADER, PROTOCOL);
        if let Some(authorization) = &self.authorization {
            request = request.header("authorization", authorization);
        }
        let response = request.send(body).map_err(|cause| {
            ErrorKind::Unavailable.with(format!("cannot reach the server at {url}: {cause}"))
        })?;
        let is_our_protocol = header(&response, PROTOCOL_HEADER) == Some(PROTOCOL);
        match response.status() {
            StatusCode::OK if is_our_protocol => Ok(response),
            _ => Err(ErrorKind::Unavailable.with(self.explain_refusal(response))),
        }
    }

    fn explain_refusal(&self, mut response: Response<Body>) -> String {
        let url = &self.url;
        let status = response.status();
        if let Some(server_protocol) =
            header(&response, PROTOCOL_HEADER).filter(|value| *value != PROTOCOL)
        {
            let their_release = header(&response, VERSION_HEADER).unwrap_or("unknown");
            let our_release = env!("CARGO_PKG_VERSION");
            return format!(
                "the versions do not match: the server at {url} has protocol {server_protocol} (srcdex \
                 {their_release}), and this is protocol {PROTOCOL} (srcdex {our_release}); \
                 upgrade the older one"
            );
        }
        let body = response.body_mut().with_config().limit(1 << 16).read_to_vec();
        let body: serde_json::Value =
            serde_json::from_slice(&body.unwrap_or_default()).unwrap_or_default();
        let cause = body["message"].as_str().map_or(status.to_string(), str::to_owned);
        match (status.as_u16(), &self.authorization) {
            (401, Some(_)) => format!("the server at {url} refused the token: {cause}"),
            (401, None) => format!("the server at {url} needs a token; {TOKEN_ADVICE}"),
            (403, _) => format!("the server at {url} refused the request: {cause}"),
            (300..=399, _) => format!(
                "the server at {url} redirects to {}; give --server the address of srcdex itself",
                header(&response, "location").unwrap_or("another address")
            ),
            (200 | 404 | 405, _) => format!(
                "{url} does not answer --server ({status}): it is no srcdex, or a version that is \
                 too old, or the address lacks the server's prefix"
            ),
            _ => format!("the server at {url} cannot answer: {cause}"),
        }
    }

    fn cut_off(&self, cause: &io::Error) -> Error {
        let url = &self.url;
        ErrorKind::Unavailable.with(format!("the answer from {url} is incomplete: {cause}"))
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// The messages do not repeat `text`, which may hold a secret.
fn parse_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| {
        ErrorKind::Invalid
            .with("the server's address must be a URL such as https://code.example.org")
    })?;
    let has_login = !url.username().is_empty() || url.password().is_some();
    if has_login || url.query().is_some() || url.fragment().is_some() {
        let rule = "the server's address must have no login, query or fragment";
        return Err(ErrorKind::Invalid.with(format!("{rule}; to sign in, {TOKEN_ADVICE}")));
    }
    Ok(url)
}

fn tls_config() -> TlsConfig {
    let certificates = rustls_native_certs::load_native_certs().certs;
    let roots = certificates.iter().map(|der| Certificate::from_der(der).to_owned());
    #[expect(
        deprecated,
        reason = "it lacks post-quantum key exchange, but AWS-LC is slow to build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = TlsConfig::builder().root_certs(RootCerts::from(roots));
    config.unversioned_rustls_crypto_provider(provider).build()
}
