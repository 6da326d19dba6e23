//! A request's way to the index, and to the address that its client sees.

use std::num::NonZero;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use srcdex_engine::{Failure, Index, Interrupt};
use tokio::time::{Instant, timeout_at};

use crate::access::{Credential, Visitor};
use crate::indexing::{self, IndexingStatus};
use crate::messages::{MAIN_TAG, Message};
use crate::scheduler::Scheduler;
use crate::search::is_in_group;
use crate::site::Current;
use crate::{Error, Result, Site};

pub(crate) const FORWARDED_PREFIX: &str = "x-forwarded-prefix";
/// The most bytes that the query of one request may take.
const QUERY_MEMORY: usize = 256 << 20;

/// The path that all links start with: empty, or like `/source`. It needs no escaping.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Base(String);

impl std::str::FromStr for Base {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Base, String> {
        let path = text.strip_suffix('/').unwrap_or(text);
        let is_plain = |part: &str| {
            !matches!(part, "" | "." | "..")
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
        };
        match path.strip_prefix('/') {
            Some(parts) if parts.split('/').all(is_plain) => Ok(Base(path.to_owned())),
            _ if path.is_empty() => Ok(Base::default()),
            _ => Err(format!("`{text}` is no path like /source, of letters, digits and - . _ ~")),
        }
    }
}

impl Base {
    /// What a proxy says that the base is, or else `own`.
    pub(crate) fn external(headers: &HeaderMap, own: &Base) -> Result<Base> {
        let Some(value) = headers.get(FORWARDED_PREFIX) else { return Ok(own.clone()) };
        let base = String::from_utf8_lossy(value.as_bytes()).parse();
        base.map_err(|why| Error::bad_request(format!("X-Forwarded-Prefix: {why}")))
    }
}

/// `http://host:port` as the client sees it, for the few addresses that must be absolute.
pub fn origin(headers: &HeaderMap) -> Result<String> {
    let first = |name| headers.get(name)?.to_str().ok()?.split(',').next().map(str::trim);
    let scheme = first("x-forwarded-proto").filter(|own| *own == "https").unwrap_or("http");
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
    match first("x-forwarded-host").or(first("host")) {
        Some(host) if !host.is_empty() && host.chars().all(is_plain) => {
            Ok(format!("{scheme}://{host}"))
        }
        _ => Err(Error::bad_request("`Host` or `X-Forwarded-Host` names no host")),
    }
}

impl std::ops::Deref for Base {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for Base {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

/// What one request sees: the state of the index that was published when it came. This is the only
/// way to the index, so what a caller may not see is taken out here.
#[derive(Clone)]
pub struct View {
    /// What its links start with.
    pub base: Base,
    /// The server.
    pub site: Arc<Site>,
    pub(crate) visitor: Arc<Visitor>,
    current: Current,
    /// Why the state must not be shown yet.
    withheld: Option<String>,
    /// When all of the request's work must be done.
    deadline: Instant,
}

/// Interrupts the work when the request is dropped, as it is when the client leaves.
struct InterruptOnDrop(Interrupt);

impl Drop for InterruptOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

impl View {
    pub(crate) async fn of(
        site: &Arc<Site>,
        headers: &HeaderMap,
        visitor: Arc<Visitor>,
    ) -> Result<View> {
        let base = Base::external(headers, &site.settings.prefix)?;
        let deadline = Instant::now() + site.settings.deadline;
        let mut current = site.current().await;
        if let Some(reason) = site.indexing.status().health.stalled {
            current.index = current.index.map(|index| Arc::new(index.outdated(&reason)));
        }
        if !visitor.reads_all() {
            current.failure = None;
            current.index = current.index.map(|index| match &visitor.grant {
                Some(grant) => Arc::new(grant.narrow(&index)),
                None => Arc::new(index.permitted(|_| false)),
            });
        }
        let withheld = current.index.as_ref().and_then(|index| site.indexing.withholds(index));
        if withheld.is_some() {
            current.index = None;
        }
        Ok(View { base, site: Arc::clone(site), visitor, current, withheld, deadline })
    }

    /// What is left to see once its visitor has signed out.
    pub(crate) fn as_stranger(&self) -> View {
        let visitor = Arc::new(self.visitor.as_stranger());
        View { visitor, current: Current::default(), ..self.clone() }
    }

    /// The index, for what its manifest answers, such as the projects' names. Anything more belongs
    /// in [`View::run`]. It is a 503 until the first indexing run has published.
    pub fn index(&self) -> Result<&Index> {
        self.current.index.as_deref().ok_or_else(|| {
            if let Some(reason) = &self.withheld {
                return Error::unavailable(reason.clone());
            }
            let failure = self.current.failure.clone().or(self.indexing().health.stalled);
            let failure = failure.or_else(|| indexing::describe(&self.failures()));
            Error::unavailable(match failure {
                Some(failure) if !self.is_indexing() => format!("there is no index: {failure}"),
                None if !self.is_indexing() && !self.visitor.reads_all() => {
                    "there is no index; the server's log says why".to_owned()
                }
                _ => "the first indexing run is not done yet".to_owned(),
            })
        })
    }

    /// Whether the first index is on its way.
    pub fn is_indexing(&self) -> bool {
        self.current.index.is_none() && self.site.indexing.status().running.is_some()
    }

    /// What the indexer is doing. That tells of all projects, so others learn nothing.
    pub fn indexing(&self) -> IndexingStatus {
        if self.visitor.reads_all() { self.site.indexing.status() } else { Default::default() }
    }

    /// The projects that it sees whose last update failed.
    pub fn failures(&self) -> Vec<Failure> {
        match &self.current.index {
            Some(index) => index.failures(),
            None if self.visitor.reads_all() => self.site.indexing.last_failures(),
            None => Vec::new(),
        }
    }

    /// The notices with `tag`. An admin reads any tag, and others those of the projects and groups
    /// that they see.
    pub(crate) fn messages(&self, tag: &str) -> Vec<Message> {
        let is_seen = |tag: &str| {
            let mut projects = self.current.index.iter().flat_map(|index| index.projects());
            matches!(self.visitor.credential, Credential::AdminToken(_))
                || tag == MAIN_TAG
                || projects.any(|own| own.name() == tag || is_in_group(own, tag))
        };
        let mut messages = self.site.messages.tagged(tag);
        messages.retain(|_| self.visitor.grant.is_some() && is_seen(tag));
        if !self.visitor.reads_all() {
            messages.iter_mut().for_each(|message| message.tags.retain(|tag| is_seen(tag)));
        }
        messages
    }

    /// Why a newer state than this one cannot be opened.
    pub fn failure(&self) -> Option<&str> {
        self.current.failure.as_deref()
    }

    /// Does `work` off the async threads. It is interrupted at the deadline, or when this future is
    /// dropped.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Index) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run_in(&self.site.reads, self.index()?.clone(), work).await
    }

    /// Like [`View::run`], for work that may read the whole index. Only a few run at once.
    pub async fn run_search<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Index) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut index = self.index()?.clone();
        if self.site.searches.is_full() {
            // Every core is taken, so more threads would only cost their start.
            index.set_threads(NonZero::<usize>::MIN);
        }
        self.run_in(&self.site.searches, index, work).await
    }

    async fn run_in<T: Send + 'static>(
        &self,
        scheduler: &Arc<Scheduler>,
        index: Index,
        work: impl FnOnce(&Index) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let allowed = self.site.settings.deadline;
        let deadline = self.deadline;
        let guard = InterruptOnDrop(Interrupt::default());
        let Ok(Some(turn)) = timeout_at(deadline, scheduler.admit(guard.0.clone())).await else {
            return Err(Error::unavailable(format!(
                "the server was busy for {allowed:?}; try again"
            )));
        };
        let index = index.interruptible(guard.0.clone()).within_memory(QUERY_MEMORY);
        let task = tokio::task::spawn_blocking(move || {
            // The turn lasts until the work ends, whether or not anyone waits for it.
            let _turn = turn;
            index.proceed()?;
            work(&index)
        });
        match timeout_at(deadline, task).await {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(panic)) => Err(Error::internal(format!("a fault in srcdex: {panic}"))),
            Err(_) => Err(Error::new(
                StatusCode::GATEWAY_TIMEOUT,
                format!(
                    "no answer within {allowed:?}; ask for less, or raise the server's --timeout"
                ),
            )),
        }
    }
}

impl FromRequestParts<Arc<Site>> for View {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<View> {
        let visitor = parts.extensions.get().cloned();
        let visitor = visitor.ok_or_else(|| Error::internal("nobody let this request in"))?;
        View::of(site, &parts.headers, visitor).await
    }
}
