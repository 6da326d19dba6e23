//! The life of a connection: its start, the reading of messages, and its end.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use serde_json::{Value, json};
use srcdex_engine::Interrupt;

use crate::client::{Client, Failure};
use crate::indexer::Indexer;
use crate::paths::{self, Paths};
use crate::worker::{Task, Worker};
use crate::{Workspace, lock};

/// How the editor left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// After asking the server to shut down.
    Orderly,
    /// Without that.
    Abrupt,
}

/// The requests that have no response yet, each with what cancels it.
pub(crate) type Pending = Arc<Mutex<HashMap<RequestId, Interrupt>>>;

/// Serves one editor until it leaves. `open` is given the editor's folder, if it names one.
pub fn serve(open: impl FnOnce(Option<&Path>) -> Result<Workspace, String>) -> io::Result<Ending> {
    let mut input = io::stdin().lock();
    let Some(Request { id, params, .. }) = await_initialize(&mut input)? else {
        return Ok(Ending::Abrupt);
    };
    let client = Arc::new(Client::new(&params["capabilities"]));
    let root = root_of(&params);
    let workspace = open(root.as_deref()).map_err(|why| {
        client.respond(id.clone(), Err(Failure::new(&why)));
        io::Error::other(why)
    })?;
    client.respond(id, Ok(capabilities()));

    let (tasks, queue) = mpsc::channel();
    let pending = Pending::default();
    let mut connection = Connection {
        client: Arc::clone(&client),
        indexer: Indexer::default(),
        pending: Arc::clone(&pending),
        tasks,
        ending: Ending::Abrupt,
    };
    let locate = connection.indexer.adopt(workspace);
    let worker =
        Worker::new(client, Paths::new(root.as_deref()), locate, connection.indexer.first_run());
    let thread = std::thread::Builder::new().name("answers".into());
    let worker = thread.spawn(move || worker.run(queue, &pending))?;
    let outcome = connection.read_all(&mut input);

    // What was asked before a shutdown is still answered. An update may be ended at any moment.
    if connection.ending == Ending::Abrupt {
        lock(&connection.pending).values().for_each(Interrupt::raise);
    }
    drop(connection.tasks);
    worker.join().map_err(|_| io::Error::other("a fault in srcdex ended the server"))?;
    // The indexer's thread may still report, and must not be half through a message at the exit.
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
                Client::new(&Value::Null).respond(id, Err(failure));
            }
            Message::Notification(notification) if notification.method == "exit" => break,
            _ => {}
        }
    }
    Ok(None)
}

fn root_of(params: &Value) -> Option<PathBuf> {
    let uri = params["workspaceFolders"][0]["uri"].as_str().or(params["rootUri"].as_str());
    uri.and_then(paths::path_of).or_else(|| params["rootPath"].as_str().map(PathBuf::from))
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
    indexer: Indexer,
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
        let interrupt = Interrupt::default();
        lock(&self.pending).insert(request.id.clone(), interrupt.clone());
        let _ = self.tasks.send(Task::Request(request, interrupt));
    }

    fn on_notification(&mut self, notification: Notification) -> io::Result<()> {
        match &*notification.method {
            // Until then the server may ask nothing of the editor, not even to show progress.
            "initialized" => self.indexer.start(Arc::clone(&self.client))?,
            "$/cancelRequest" => {
                let id = serde_json::from_value::<RequestId>(notification.params["id"].clone());
                if let Some(interrupt) = id.ok().and_then(|id| lock(&self.pending).remove(&id)) {
                    interrupt.raise();
                }
            }
            _ => drop(self.tasks.send(Task::Notification(notification))),
        }
        Ok(())
    }
}
