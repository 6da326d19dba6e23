//! The access log: a JSON object on a line for each request.
//!
//! It has no header, no body, and only the parameters that say what was read. So it holds no token,
//! cookie or sign-in code, and no search, which may be for a password.

use std::collections::BTreeMap;
use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use axum::extract::{ConnectInfo, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use bstr::ByteSlice;
use parking_lot::Mutex;
use serde::Serialize;

use super::{Credential, Visitor};
use crate::metrics::CLIENT_LEFT;
use crate::{Params, Site};

const LOGGED_PARAMETERS: [&str; 6] = ["path", "project", "projects", "group", "r", "rev"];

/// The file or stream that requests are logged to.
pub struct AccessLog(Mutex<Sink>);

struct Sink {
    out: Box<dyn Write + Send>,
    is_failing: bool,
}

impl AccessLog {
    /// Each line is one write to `out`.
    pub fn new(out: Box<dyn Write + Send>) -> AccessLog {
        AccessLog(Mutex::new(Sink { out, is_failing: false }))
    }
}

/// Authentication runs later, so the visitor is filled in afterwards.
#[derive(Clone, Default)]
struct VisitorSlot(Arc<OnceLock<Arc<Visitor>>>);

/// Writes its line when it is dropped, so that a request whose client left is logged too.
struct Entry<'a> {
    log: &'a AccessLog,
    started: Instant,
    visitor_slot: VisitorSlot,
    line: Line,
}

#[derive(Default, Serialize)]
struct Line {
    time: String,
    peer: Option<IpAddr>,
    user: Option<String>,
    token: Option<String>,
    method: String,
    path: String,
    parameters: BTreeMap<&'static str, Vec<String>>,
    status: u16,
    milliseconds: u128,
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        let line = &mut self.line;
        line.milliseconds = self.started.elapsed().as_millis();
        if let Some(visitor) = self.visitor_slot.0.get() {
            line.user.clone_from(&visitor.user);
            if let Credential::Token(name) | Credential::AdminToken(name) = &visitor.credential {
                line.token = Some(name.clone());
            }
        }
        let mut bytes = serde_json::to_vec(line).unwrap_or_default();
        bytes.push(b'\n');
        let Sink { out, is_failing } = &mut *self.log.0.lock();
        let outcome = out.write_all(&bytes);
        if let (Err(error), false) = (&outcome, *is_failing) {
            tracing::warn!("cannot write the access log: {error}");
        }
        *is_failing = outcome.is_err();
    }
}

pub(super) fn attribute(request: &Request, visitor: &Arc<Visitor>) {
    if let Some(VisitorSlot(slot)) = request.extensions().get() {
        slot.get_or_init(|| Arc::clone(visitor));
    }
}

pub async fn record(State(site): State<Arc<Site>>, mut request: Request, next: Next) -> Response {
    let Some(log) = &site.settings.access_log else { return next.run(request).await };
    let params = Params::parse(request.uri().query().unwrap_or_default());
    let values =
        |key| params.all_bytes(key).map(|value| value.to_str_lossy().into_owned()).collect();
    let given = LOGGED_PARAMETERS.into_iter().filter(|key| params.bytes(key).is_some());
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>();
    let line = Line {
        time: format!("{:.3}", jiff::Timestamp::now()),
        peer: peer.map(|peer| peer.ip().to_canonical()),
        method: request.method().to_string(),
        path: request.uri().path().to_owned(),
        parameters: given.map(|key| (key, values(key))).collect(),
        status: CLIENT_LEFT,
        ..Line::default()
    };
    let visitor_slot = VisitorSlot::default();
    request.extensions_mut().insert(visitor_slot.clone());
    let mut entry = Entry { log, started: Instant::now(), visitor_slot, line };
    let response = next.run(request).await;
    entry.line.status = response.status().as_u16();
    response
}
