//! A service whose requests travel to another process.

use std::ops::ControlFlow;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use srcdex_api::host::{Grant, IndexerStatus, JobKind, JobState};
use srcdex_api::layout::Layout;
use srcdex_api::status::Projects;
use srcdex_api::{Budget, CancelToken, Error, ErrorKind, Host, Result, Service, Sink};

use crate::protocol::{Frame, encode_request};

/// Takes the payload of each frame. It breaks at the last one, or earlier if it has enough.
pub type FrameSink<'a> = &'a mut (dyn FnMut(&[u8]) -> ControlFlow<()> + Send);

/// Carries requests to a service, and their frames back.
pub trait Transport: Send + Sync {
    /// Sends a request, and gives `receive` its frames until that breaks. It fails if they end first.
    fn exchange(
        &self,
        method: &str,
        body: &[u8],
        budget: &Budget,
        receive: FrameSink<'_>,
    ) -> Result<()>;

    /// Translates an error of the other side, or one about a frame that does not decode.
    fn adapt_error(&self, error: Error) -> Error {
        error
    }

    /// Translates the other side's projects. It may ask `service` about them.
    fn adapt_projects(&self, _service: &dyn Service, projects: Projects) -> Result<Projects> {
        Ok(projects)
    }

    /// The same for where they are.
    fn adapt_layout(&self, _service: &dyn Service, layout: Layout) -> Result<Layout> {
        Ok(layout)
    }
}

/// A [`Service`] on the other side of a [`Transport`].
#[derive(Clone)]
pub struct Client {
    pub(crate) transport: Arc<dyn Transport>,
    pub(crate) budget: Budget,
}

impl Client {
    /// It sends nothing yet.
    pub fn new(transport: impl Transport + 'static) -> Client {
        Client { transport: Arc::new(transport), budget: Budget::default() }
    }

    /// The same, within `budget`.
    pub fn within(self, budget: Budget) -> Client {
        Client { budget, ..self }
    }

    /// Calls a method that has no items.
    pub fn call<Answer: DeserializeOwned + Send>(
        &self,
        method: &str,
        request: &impl Serialize,
    ) -> Result<Answer> {
        self.stream(method, request, &mut |()| ControlFlow::Continue(()))
    }

    /// Once `sink` breaks, it fails with [`ErrorKind::Cancelled`].
    pub fn stream<Item: DeserializeOwned, Answer: DeserializeOwned + Send>(
        &self,
        method: &str,
        request: &impl Serialize,
        sink: Sink<'_, Item>,
    ) -> Result<Answer> {
        let mut answer = None;
        let is_cancelled = || self.budget.cancel.as_ref().is_some_and(CancelToken::is_cancelled);
        let mut receive = |payload: &[u8]| {
            answer = Some(match rmp_serde::from_slice(payload) {
                Ok(Frame::Item(_)) if is_cancelled() => return ControlFlow::Break(()),
                Ok(Frame::Item(item)) => return sink(item),
                Ok(Frame::Done(answer)) => answer,
                Err(cause) => Err(ErrorKind::Unavailable.with(format!("bad answer: {cause}"))),
            });
            ControlFlow::Break(())
        };
        self.transport.exchange(method, &encode_request(request)?, &self.budget, &mut receive)?;
        match answer {
            Some(answer) => answer.map_err(|error| self.transport.adapt_error(error)),
            None => Err(ErrorKind::Cancelled.with("the request was cancelled")),
        }
    }
}

/// The other side has the indexer. A server takes jobs only through its administrators' API.
impl Host for Client {
    fn open(&self, _: &Grant) -> Result<Box<dyn Service>> {
        Ok(Box::new(self.clone()))
    }

    fn indexer_status(&self) -> IndexerStatus {
        IndexerStatus::default()
    }

    fn submit_job(&self, _: JobKind, _: &str) -> Result<String> {
        Err(no_jobs())
    }

    fn job_state(&self, _: &str) -> Result<JobState> {
        Err(no_jobs())
    }

    fn forget_job(&self, _: &str) -> Result<()> {
        Err(no_jobs())
    }
}

fn no_jobs() -> Error {
    ErrorKind::ReadOnly.with("--server only reads the index")
}
