//! The thread that applies edits and answers requests, one at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, MessageType,
};
use lsp_server::{ErrorCode, Notification, Request};
use serde_json::{Value, from_value};
use srcdex_engine::{Index, Interrupt, Published};

use crate::client::{Client, Failure};
use crate::documents::Documents;
use crate::handlers::{self, Context};
use crate::indexer::{FirstRun, Locate};
use crate::lock;
use crate::paths::Paths;
use crate::server::Pending;

/// How long after the server's start a request waits for the first index. An editor asks as soon
/// as a file is open, and a small tree is indexed by then.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(20);

pub enum Task {
    Request(Request, Interrupt),
    Notification(Notification),
}

pub struct Worker {
    client: Arc<Client>,
    paths: Paths,
    locate: Locate,
    first_run: FirstRun,
    started: Instant,
    documents: Documents,
    published: Published,
}

impl Worker {
    pub fn new(client: Arc<Client>, paths: Paths, locate: Locate, first_run: FirstRun) -> Worker {
        let (documents, published) = Default::default();
        Worker { client, paths, locate, first_run, started: Instant::now(), documents, published }
    }

    pub fn run(mut self, queue: Receiver<Task>, pending: &Pending) {
        for task in queue {
            match task {
                Task::Notification(Notification { method, params }) => {
                    if let Err(error) = self.on_notification(&method, params) {
                        self.client.show(
                            MessageType::Error,
                            format_args!("cannot read `{method}`: {error}"),
                        );
                    }
                }
                Task::Request(Request { id, method, params }, interrupt) => {
                    let answer = || self.answer(&method, params, &interrupt);
                    let outcome = catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(|_| {
                        Err(Failure::of(
                            ErrorCode::InternalError,
                            "a fault in srcdex ended the request",
                        ))
                    });
                    lock(pending).remove(&id);
                    self.client.respond(id, outcome);
                }
            }
        }
    }

    fn on_notification(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        match method {
            "textDocument/didOpen" => {
                let DidOpenTextDocumentParams { text_document } = from_value(params)?;
                self.documents.open(text_document.uri, text_document.text);
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document, content_changes } =
                    from_value(params)?;
                self.documents.change(&text_document.text_document_identifier.uri, content_changes);
            }
            "textDocument/didClose" => {
                let DidCloseTextDocumentParams { text_document } = from_value(params)?;
                self.documents.close(&text_document.uri);
            }
            _ => {}
        }
        Ok(())
    }

    fn answer(
        &mut self,
        method: &str,
        params: Value,
        interrupt: &Interrupt,
    ) -> Result<Value, Failure> {
        if method == "shutdown" {
            return Ok(Value::Null);
        }
        let unknown =
            || Failure::of(ErrorCode::MethodNotFound, format_args!("srcdex has no `{method}`"));
        let handler = handlers::handler(method).ok_or_else(unknown)?;
        let index = self.await_index(interrupt)?.interruptible(interrupt.clone());
        self.documents.analyse(&index)?;
        handler(&Context::new(&index, &self.documents, &self.paths, &self.client), params)
    }

    fn await_index(&mut self, interrupt: &Interrupt) -> Result<Index, Failure> {
        loop {
            if interrupt.is_raised() {
                return Err(Failure::cancelled());
            }
            let first_run = self.first_run.get().cloned();
            match (self.latest_index(), first_run) {
                (Ok(index), _) => return Ok(index),
                (Err(_), None) if self.started.elapsed() < PATIENCE => std::thread::sleep(POLL),
                (Err(_), None) => {
                    return Err(Failure::new("the first indexing run is not done yet"));
                }
                (Err(_), Some(Err(why))) => {
                    return Err(Failure::new(format_args!("there is no index: {why}")));
                }
                (Err(why), Some(Ok(()))) => return Err(Failure::new(why)),
            }
        }
    }

    /// The state that is published now, whoever wrote it. If that cannot be opened, the last one.
    fn latest_index(&mut self) -> Result<Index, String> {
        let opened = (self.locate)().and_then(|directory| {
            self.published.open(&directory).map_err(|error| error.to_string())
        });
        match (opened, self.published.last()) {
            (Err(why), Some(index)) => {
                self.client
                    .warn_once(format!("answers are from an earlier state of the index: {why}"));
                Ok(index.clone())
            }
            (opened, _) => opened,
        }
    }
}
