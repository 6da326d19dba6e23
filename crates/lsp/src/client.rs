//! The editor: what it can show, and what is sent to it.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};

use gen_lsp_types::{
    LogMessageNotification, LogMessageParams, MessageType, Notification, Request,
    ShowMessageNotification, ShowMessageParams,
};
use lsp_server::{ErrorCode, Message, RequestId, Response};
use serde_json::Value;

use crate::lock;

/// Why a request has no result.
pub struct Failure {
    code: ErrorCode,
    message: String,
}

impl Failure {
    pub fn new(message: impl Display) -> Failure {
        Failure::of(ErrorCode::RequestFailed, message)
    }

    pub fn of(code: ErrorCode, message: impl Display) -> Failure {
        Failure { code, message: message.to_string() }
    }

    pub fn cancelled() -> Failure {
        Failure::of(ErrorCode::RequestCanceled, "the request was cancelled")
    }
}

impl From<srcdex_engine::Error> for Failure {
    fn from(error: srcdex_engine::Error) -> Failure {
        match error {
            srcdex_engine::Error::Interrupted => Failure::cancelled(),
            other => Failure::new(other),
        }
    }
}

pub struct Client {
    pub shows_markdown: bool,
    pub shows_progress: bool,
    pub nests_symbols: bool,
    next_id: AtomicI32,
    /// Who waits to hear whether a request of ours succeeded.
    waiting: Mutex<HashMap<RequestId, Sender<bool>>>,
    warned: Mutex<HashSet<String>>,
}

impl Client {
    /// Reads only what it needs of `capabilities`, so that an oddity elsewhere does no harm.
    pub fn new(capabilities: &Value) -> Client {
        let document = &capabilities["textDocument"];
        let formats = document["hover"]["contentFormat"].as_array();
        Client {
            shows_markdown: formats.is_some_and(|formats| formats.contains(&"markdown".into())),
            shows_progress: capabilities["window"]["workDoneProgress"] == true,
            nests_symbols: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            next_id: AtomicI32::new(1),
            waiting: Mutex::default(),
            warned: Mutex::default(),
        }
    }

    /// An editor that no longer reads has left, and the end of the input will say so.
    fn send(&self, message: impl Into<Message>) {
        let _ = message.into().write(&mut std::io::stdout().lock());
    }

    pub fn respond(&self, id: RequestId, outcome: Result<Value, Failure>) {
        self.send(match outcome {
            Ok(result) => Response::new_ok(id, result),
            Err(Failure { code, message }) => Response::new_err(id, code as i32, message),
        });
    }

    pub fn notify<N: Notification>(&self, params: N::Params) {
        self.send(lsp_server::Notification::new(N::METHOD.into(), params));
    }

    /// The receiver is told whether the request succeeded.
    pub fn request<R: Request>(&self, params: R::Params) -> Receiver<bool> {
        let id = RequestId::from(self.next_id.fetch_add(1, Relaxed));
        let (sender, receiver) = mpsc::channel();
        lock(&self.waiting).insert(id.clone(), sender);
        self.send(lsp_server::Request::new(id, R::METHOD.into(), params));
        receiver
    }

    pub fn on_response(&self, response: &Response) {
        if let Some(waiting) = lock(&self.waiting).remove(&response.id) {
            let _ = waiting.send(response.response_result.is_ok());
        }
    }

    pub fn show(&self, kind: MessageType, message: impl Display) {
        let message = format!("srcdex: {message}");
        self.notify::<ShowMessageNotification>(ShowMessageParams { kind, message });
    }

    /// For what would else be said at every move of the cursor.
    pub fn warn_once(&self, message: String) {
        if lock(&self.warned).insert(message.clone()) {
            self.show(MessageType::Warning, message);
        }
    }

    pub fn log(&self, message: impl Display) {
        let kind = MessageType::Info;
        let message = message.to_string();
        self.notify::<LogMessageNotification>(LogMessageParams { kind, message });
    }
}
