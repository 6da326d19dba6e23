//! The life of a connection: its start, the reading of messages, and its end.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use parking_lot::Mutex;
use serde_json::{Value, json};
use srcdex_api::host::Grant;
use srcdex_api::{CancelToken, Host};

use crate::client::{Client, Failure};
use crate::progress::follow_indexer;
use crate::uris::{self, Aliases};
use crate::worker::{Task, Worker, is_temporary};

/// How the editor left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// After asking the server to shut down.
    Orderly,
    /// Without that.
    Abrupt,
}

/// The requests that have no response yet, each with what cancels it.
pub(crate) type Pending = Arc<Mutex<HashMap<RequestId, CancelToken>>>;

/// Serves one editor until it leaves. `open` is given the editor's folder, if it names one,
/// and returns a host whose indexer, if it has one, is running.
pub fn serve(
    open: impl FnOnce(Option<&Path>) -> Result<Arc<dyn Host>, String>,
) -> io::Result<Ending> {
    let mut input = io::stdin().lock();
    let Some(Request { id, params, .. }) = await_initialize(&mut input)? else {
        return Ok(Ending::Abrupt);
    };
    let client = Arc::new(Client::new(&params["capabilities"]));
    let root = root_of(&params);
    let host = open(root.as_deref()).map_err(|error| {
        client.respond(id.clone(), Err(Failure::new(&error)));
        io::Error::other(error)
    })?;
    client.respond(id, Ok(capabilities()));
    if !client.shows_progress
        && host.open(&Grant::Owner).is_err_and(|error| is_temporary(&*host, &error))
    {
        client.inform("building the index; answers come once it is done");
    }

    let (tasks, queue) = mpsc::channel();
    let pending = Pending::default();
    let worker = Worker::new(host.clone(), client.clone(), Aliases::new(root.as_deref()));
    let worker_pending = pending.clone();
    let builder = thread::Builder::new().name("answers".into());
    let worker = builder.spawn(move || worker.run(queue, &worker_pending))?;
    let mut connection =
        Connection { client, host: Some(host), pending, tasks, ending: Ending::Abrupt };
    let outcome = connection.read_all(&mut input);

    // What was asked before a shutdown is still answered. An update may be ended at any moment.
    if connection.ending == Ending::Abrupt {
        connection.pending.lock().values().for_each(CancelToken::cancel);
    }
    drop(connection.tasks);
    worker.join().map_err(|_| io::Error::other("a fault in srcdex ended the server"))?;
    // The progress thread goes on. Keeping the lock stops it from writing half a message at exit.
    std::mem::forget(io::stdout().lock());
    outcome.map(|()| connection.ending)
}

fn await_initialize(input: &mut impl io::BufRead) -> io::Result<Option<Request>> {
    while let Some(message) = Message::read(input)? {
        match message {
            Message::Request(request) if request.method == "initialize" => {
                return Ok(Some(request));
            }
            Message::Request(Request { id, .. }) => {
                let failure =
                    Failure::of(ErrorCode::ServerNotInitialized, "`initialize` must come first");
                Client::default().respond(id, Err(failure));
            }
            Message::Notification(notification) if notification.method == "exit" => break,
            _ => {}
        }
    }
    Ok(None)
}

fn root_of(params: &Value) -> Option<PathBuf> {
    let uri = params["workspaceFolders"][0]["uri"].as_str().or(params["rootUri"].as_str());
    uri.and_then(uris::to_path).or_else(|| params["rootPath"].as_str().map(PathBuf::from))
}

fn capabilities() -> Value {
    json!({
        "serverInfo": { "name": "srcdex", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": gen_lsp_types::TextDocumentSyncKind::Incremental },
            "definitionProvider": true,
            "declarationProvider": true,
            "implementationProvider": true,
            "referencesProvider": true,
            "hoverProvider": true,
            "documentSymbolProvider": true,
            "workspaceSymbolProvider": true,
            "callHierarchyProvider": true,
            "typeHierarchyProvider": true,
        },
    })
}

struct Connection {
    client: Arc<Client>,
    /// The progress thread takes it.
    host: Option<Arc<dyn Host>>,
    pending: Pending,
    tasks: Sender<Task>,
    ending: Ending,
}

impl Connection {
    fn read_all(&mut self, input: &mut impl io::BufRead) -> io::Result<()> {
        while let Some(message) = Message::read(input)? {
            match message {
                Message::Request(request) => self.on_request(request),
                Message::Response(response) => self.client.on_response(&response),
                Message::Notification(notification) if notification.method == "exit" => break,
                Message::Notification(notification) => self.on_notification(notification)?,
            }
        }
        Ok(())
    }

    fn on_request(&mut self, request: Request) {
        if self.ending == Ending::Orderly {
            let failure = Failure::of(ErrorCode::InvalidRequest, "the server was shut down");
            return self.client.respond(request.id, Err(failure));
        }
        if request.method == "shutdown" {
            self.ending = Ending::Orderly;
        }
        let cancel = CancelToken::default();
        self.pending.lock().insert(request.id.clone(), cancel.clone());
        let _ = self.tasks.send(Task::Request(request, cancel));
    }

    fn on_notification(&mut self, notification: Notification) -> io::Result<()> {
        match &*notification.method {
            // Until then the server may ask nothing of the editor, not even to show progress.
            "initialized" => {
                let Some(host) = self.host.take() else { return Ok(()) };
                let client = self.client.clone();
                let builder = thread::Builder::new().name("progress".into());
                builder.spawn(move || follow_indexer(&*host, &client))?;
            }
            "$/cancelRequest" => {
                let id = serde_json::from_value::<RequestId>(notification.params["id"].clone());
                if let Some(cancel) = id.ok().and_then(|id| self.pending.lock().remove(&id)) {
                    cancel.cancel();
                }
            }
            _ => drop(self.tasks.send(Task::Notification(notification))),
        }
        Ok(())
    }
}
