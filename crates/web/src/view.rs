//! A request's only way to the index.

use std::num::NonZero;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use bstr::ByteSlice;
use srcdex_api::host::{Grant, IndexerStatus};
use srcdex_api::{Budget, CancelToken, ErrorKind, ProjectPath, Scope, Service};
use tokio::time::{Instant, timeout_at};

use crate::access::Visitor;
use crate::{Base, Error, Result, Site};

/// The most bytes that the query of one request may take.
const MAX_QUERY_MEMORY: usize = 256 << 20;

/// GitLab's groups nest 20 deep.
const MAX_NAME_PARTS: usize = 24;

/// What one request sees: the state of the index that was published when it came, with only the
/// projects of its visitor's grant. So no handler checks access to a project.
#[derive(Clone)]
pub struct View {
    /// What its links start with.
    pub base: Base,
    pub site: Arc<Site>,
    pub visitor: Arc<Visitor>,
    /// When all of the request's work must be done.
    pub deadline: Instant,
    service: srcdex_api::Result<Arc<dyn Service>>,
}

/// Which scheduler a piece of work goes to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Workload {
    /// It reads a few files, or waits for git.
    Read,
    /// It may read the whole index, so only a few run at once.
    Search,
}

/// Cancels the work when the request is dropped, as it is when the client leaves.
struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Runs short work off the async threads, without a scheduler or a deadline.
pub async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.map_err(|panic| Error::internal(format!("a fault in srcdex: {panic}")))
}

impl View {
    pub async fn new(site: &Arc<Site>, headers: &HeaderMap, visitor: Arc<Visitor>) -> Result<View> {
        let base = Base::external(headers, &site.settings.prefix)?;
        let deadline = Instant::now() + site.settings.deadline;
        let grant = visitor.grant.clone().unwrap_or_else(|| Grant::Projects(Arc::default()));
        let host = Arc::clone(&site.settings.host);
        let service = run_blocking(move || host.open(&grant).map(Arc::from)).await?;
        Ok(View { base, site: Arc::clone(site), visitor, deadline, service })
    }

    /// What is left to see once its visitor has signed out.
    pub fn as_stranger_at(&self, address: &str) -> View {
        let visitor = Arc::new(self.visitor.as_stranger_at(address));
        let service = Err(ErrorKind::Unavailable.with("you have signed out"));
        View { visitor, service, ..self.clone() }
    }

    /// The service without a budget, which is a 503 while there is no index. On an async thread it
    /// may only be asked for `projects`. Anything else belongs in [`View::run`].
    pub fn service(&self) -> Result<&Arc<dyn Service>> {
        self.service.as_ref().map_err(|error| error.clone().into())
    }

    /// Reads `/project/path`, where the name of a project that the visitor may see can have slashes.
    pub fn address(&self, bytes: &[u8]) -> Result<ProjectPath> {
        let plain = crate::address::parse(bytes)?;
        let Ok(service) = &self.service else { return Ok(plain) };
        let exists = |name: &str| service.projects(&Scope::project(name)).is_ok();
        let mut longer = plain.clone();
        for _ in 0..MAX_NAME_PARTS {
            if longer.project.is_empty() || exists(&longer.project) {
                return Ok(longer);
            }
            let (part, rest) = longer.path.split_once_str("/").unwrap_or((&longer.path, b""));
            if part.is_empty() {
                break;
            }
            longer = ProjectPath::new(&format!("{}/{}", longer.project, part.to_str_lossy()), rest);
        }
        Ok(plain)
    }

    /// Whether there is no index yet, and one is on its way.
    pub fn is_indexing(&self) -> bool {
        self.service.as_ref().is_err_and(|error| error.kind == ErrorKind::NotReady)
    }

    /// It describes all projects, so it is empty for a visitor who may not read all.
    pub fn indexer_status(&self) -> IndexerStatus {
        let host = &self.site.settings.host;
        if self.visitor.reads_all() { host.indexer_status() } else { IndexerStatus::default() }
    }

    /// Does `work` off the async threads. It is cancelled at the deadline, or when this future is
    /// dropped.
    pub async fn run<T: Send + 'static>(
        &self,
        workload: Workload,
        work: impl FnOnce(&dyn Service) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let service = self.service()?;
        let scheduler = match workload {
            Workload::Read => &self.site.reads,
            Workload::Search => &self.site.searches,
        };
        // When every core is taken, more threads would only cost their start.
        let is_crowded = workload == Workload::Search && scheduler.is_full();
        let threads = is_crowded.then_some(NonZero::<usize>::MIN);

        let allows_partial = self.visitor.params().flag("partial")?;

        let cancel = CancelToken::default();
        let _guard = CancelOnDrop(cancel.clone());
        let Ok(Some(permit)) = timeout_at(self.deadline, scheduler.admit(cancel.clone())).await
        else {
            let timeout = self.site.settings.deadline;
            return Err(Error::unavailable(format!(
                "the server was busy for {timeout:?}; try again"
            )));
        };
        let budget = Budget {
            cancel: Some(cancel.clone()),
            memory: Some(MAX_QUERY_MEMORY),
            threads,
            allows_partial,
        };
        let service = service.with_budget(budget);
        let task = run_blocking(move || {
            // The permit lasts until the work ends, whether or not anyone waits for it.
            let _permit = permit;
            if cancel.checkpoint() {
                return Err(ErrorKind::Cancelled.with("the request was cancelled").into());
            }
            work(&*service)
        });
        timeout_at(self.deadline, task).await.map_err(|_| self.timeout_error())??
    }

    pub fn timeout_error(&self) -> Error {
        let timeout = self.site.settings.deadline;
        let message =
            format!("no answer within {timeout:?}; ask for less, or raise the server's --timeout");
        Error::new(StatusCode::GATEWAY_TIMEOUT, message)
    }
}

impl FromRequestParts<Arc<Site>> for View {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<View> {
        let visitor = parts.extensions.get().cloned();
        let visitor = visitor.ok_or_else(|| Error::internal("nobody let this request in"))?;
        View::new(site, &parts.headers, visitor).await
    }
}
