//! The thread that applies edits and answers requests, one at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, MessageType,
};
use lsp_server::{ErrorCode, Notification, Request};
use serde_json::{Value, from_value};
use srcdex_api::host::Grant;
use srcdex_api::{Budget, CancelToken, Error, ErrorKind, Host, Service};

use crate::client::{Client, Failure, Result};
use crate::context::Context;
use crate::documents::Documents;
use crate::handlers;
use crate::server::Pending;
use crate::workspace::{Folder, Workspace};

/// How long after the server's start a request waits for the first index. An editor asks as soon
/// as a file is open, and a small tree is indexed by then.
const FIRST_INDEX_TIMEOUT: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub enum Task {
    Request(Request, CancelToken),
    Notification(Notification),
    AddFolder(Folder),
    RemoveFolder(PathBuf),
}

pub struct Worker {
    workspace: Workspace,
    client: Arc<Client>,
    documents: Documents,
    /// When the last folder was added.
    started: Instant,
}

impl Worker {
    pub fn new(first: Folder, client: Arc<Client>) -> Worker {
        Worker {
            workspace: Workspace::new(first),
            client,
            documents: Documents::default(),
            started: Instant::now(),
        }
    }

    pub fn run(mut self, queue: Receiver<Task>, pending: &Pending) {
        for task in queue {
            match task {
                Task::AddFolder(folder) => {
                    self.workspace.add(folder);
                    self.started = Instant::now();
                }
                Task::RemoveFolder(root) => self.workspace.remove(&root),
                Task::Notification(Notification { method, params }) => {
                    if let Err(error) = self.on_notification(&method, params) {
                        let message = format!("cannot read `{method}`: {error}");
                        self.client.show(MessageType::Error, message);
                    }
                }
                Task::Request(Request { id, method, params }, cancel) => {
                    let answer = || self.answer(&method, params, cancel);
                    let outcome = catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(|_| {
                        let message = "a fault in srcdex ended the request";
                        Err(Failure::of(ErrorCode::InternalError, message))
                    });
                    pending.lock().remove(&id);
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

    fn answer(&self, method: &str, params: Value, cancel: CancelToken) -> Result<Value> {
        if method == "shutdown" {
            return Ok(Value::Null);
        }
        let unknown =
            || Failure::of(ErrorCode::MethodNotFound, format!("srcdex has no `{method}`"));
        let handler = handlers::find(method).ok_or_else(unknown)?;
        let ask = |folder: &Folder| {
            let service = self.await_index(&*folder.host, &cancel)?;
            let service =
                service.with_budget(Budget { cancel: Some(cancel.clone()), ..Budget::default() });
            handler(
                &Context::new(service, &self.client, &self.documents, &folder.aliases)?,
                params.clone(),
            )
        };
        if method != "workspace/symbol" {
            return ask(self.workspace.folder_for(&params));
        }
        // Two folders may share an index.
        let mut symbols = Vec::new();
        for folder in self.workspace.folders() {
            let Value::Array(mut found) = ask(folder)? else { continue };
            found.retain(|symbol| !symbols.contains(symbol));
            symbols.extend(found);
        }
        Ok(symbols.into())
    }

    fn await_index(&self, host: &dyn Host, cancel: &CancelToken) -> Result<Box<dyn Service>> {
        while !cancel.is_cancelled() {
            let may_wait = self.started.elapsed() < FIRST_INDEX_TIMEOUT;
            match host.open(&Grant::Owner) {
                Err(error) if may_wait && is_temporary(host, &error) => {}
                outcome => return Ok(outcome?),
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        Err(Failure::cancelled())
    }
}

/// Whether the index that `host` could not open may be there soon. A stalled indexer tries again,
/// and mostly waits for another process that is building the same index.
pub fn is_temporary(host: &dyn Host, error: &Error) -> bool {
    error.kind == ErrorKind::NotReady || host.indexer_status().stalled.is_some()
}
