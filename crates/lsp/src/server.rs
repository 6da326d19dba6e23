//! The life of a connection: its start, the reading of messages, and its end.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::string::FromUtf8Error;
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
use crate::uris;
use crate::worker::{Task, Worker, is_temporary};
use crate::workspace::{Folder, roots_in};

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

/// Is given one of the editor's folders, if it names any, and returns a host whose indexer, if it
/// has one, is running.
pub type Opener<'a> = &'a dyn Fn(Option<&Path>) -> Result<Arc<dyn Host>, String>;

/// Serves one editor until it leaves.
pub fn serve(open: Opener<'_>) -> io::Result<Ending> {
    let mut input = io::stdin().lock();
    let Some(Request { id, params, .. }) = await_initialize(&mut input)? else {
        return Ok(Ending::Abrupt);
    };
    let client = Arc::new(Client::new(&params["capabilities"]));
    let mut roots = roots_in(&params["workspaceFolders"]).into_iter();
    let root = roots.next().or_else(|| older_root(&params));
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
    let worker = Worker::new(Folder::new(root, host.clone()), client.clone());
    let worker_pending = pending.clone();
    let builder = thread::Builder::new().name("answers".into());
    let worker = builder.spawn(move || worker.run(queue, &worker_pending))?;
    let mut connection =
        Connection { client, open, unfollowed: vec![host], pending, tasks, ending: Ending::Abrupt };
    roots.for_each(|root| connection.add_folder(root));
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

/// The next message that can be read. Each other one gets a parse error.
fn read_message(input: &mut impl io::BufRead) -> io::Result<Option<Message>> {
    loop {
        let error = match Message::read(input) {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => error,
            outcome => return outcome,
        };
        let Ok(undecodable) = error.downcast::<FromUtf8Error>() else {
            Client::default().report_unreadable("the message is not JSON-RPC");
            continue;
        };
        Client::default().report_unreadable("the message is not UTF-8");
        // Neovim sends a binary buffer's bytes as they are. Dropping an edit would put our copy of
        // the text out of step, and dropping a request would leave the editor waiting.
        if let Ok(message) = serde_json::from_str(&String::from_utf8_lossy(undecodable.as_bytes()))
        {
            return Ok(Some(message));
        }
    }
}

fn await_initialize(input: &mut impl io::BufRead) -> io::Result<Option<Request>> {
    while let Some(message) = read_message(input)? {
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

/// The folder of an editor that sends no `workspaceFolders`.
fn older_root(params: &Value) -> Option<PathBuf> {
    params["rootUri"]
        .as_str()
        .and_then(uris::to_path)
        .or_else(|| params["rootPath"].as_str().map(PathBuf::from))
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
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        },
    })
}

struct Connection<'a> {
    client: Arc<Client>,
    open: Opener<'a>,
    /// The hosts whose progress is not shown yet.
    unfollowed: Vec<Arc<dyn Host>>,
    pending: Pending,
    tasks: Sender<Task>,
    ending: Ending,
}

impl Connection<'_> {
    fn add_folder(&mut self, root: PathBuf) {
        match (self.open)(Some(&root)) {
            Ok(host) => {
                self.unfollowed.push(host.clone());
                let _ = self.tasks.send(Task::AddFolder(Folder::new(Some(root), host)));
            }
            Err(error) => {
                self.client.warn_once(format!("{} is not served: {error}", root.display()))
            }
        }
    }

    fn show_progress(&mut self) -> io::Result<()> {
        for host in self.unfollowed.drain(..) {
            let client = self.client.clone();
            let builder = thread::Builder::new().name("progress".into());
            builder.spawn(move || follow_indexer(&*host, &client))?;
        }
        Ok(())
    }

    fn read_all(&mut self, input: &mut impl io::BufRead) -> io::Result<()> {
        while let Some(message) = read_message(input)? {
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
            "initialized" => self.show_progress()?,
            "workspace/didChangeWorkspaceFolders" => {
                let event = &notification.params["event"];
                roots_in(&event["added"]).into_iter().for_each(|root| self.add_folder(root));
                for root in roots_in(&event["removed"]) {
                    let _ = self.tasks.send(Task::RemoveFolder(root));
                }
                self.show_progress()?;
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
