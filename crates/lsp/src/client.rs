//! The editor: what it can show, and what is sent to it.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use gen_lsp_types::{
    MessageType, Notification, Request, ShowMessageNotification, ShowMessageParams,
};
use lsp_server::{ErrorCode, Message, RequestId, Response};
use parking_lot::Mutex;
use serde_json::{Value, json};
use srcdex_api::ErrorKind;

/// How long the editor may take to answer a request of ours.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(5);

pub type Result<T> = std::result::Result<T, Failure>;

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

impl From<srcdex_api::Error> for Failure {
    fn from(error: srcdex_api::Error) -> Failure {
        if error.kind == ErrorKind::Cancelled { Failure::cancelled() } else { Failure::new(error) }
    }
}

#[derive(Default)]
pub struct Client {
    pub shows_markdown: bool,
    pub shows_progress: bool,
    pub nests_symbols: bool,
    next_id: AtomicI32,
    /// For each request of ours that has no response yet, where to send whether it succeeded.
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
            ..Client::default()
        }
    }

    /// An editor that no longer reads has left, and the end of the input will say so.
    fn send(&self, message: impl Into<Message>) {
        let _ = message.into().write(&mut std::io::stdout().lock());
    }

    pub fn respond(&self, id: RequestId, outcome: Result<Value>) {
        self.send(match outcome {
            Ok(result) => Response::new_ok(id, result),
            Err(Failure { code, message }) => Response::new_err(id, code as i32, message),
        });
    }

    /// Reports a message that could not be read. JSON-RPC gives such an error the id null.
    pub fn report_unreadable(&self, reason: &str) {
        let error = json!({"code": ErrorCode::ParseError as i32, "message": reason});
        let text = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
        let mut output = std::io::stdout().lock();
        let _ = write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())
            .and_then(|()| output.flush());
    }

    pub fn notify<N: Notification>(&self, params: N::Params) {
        self.send(lsp_server::Notification::new(N::METHOD.into(), params));
    }

    pub fn next_id(&self) -> i32 {
        self.next_id.fetch_add(1, Relaxed)
    }

    /// Waits for the response, and returns whether the request succeeded.
    pub fn request<R: Request>(&self, params: R::Params) -> bool {
        let id = RequestId::from(self.next_id());
        let (sender, receiver) = mpsc::channel();
        self.waiting.lock().insert(id.clone(), sender);
        self.send(lsp_server::Request::new(id, R::METHOD.into(), params));
        receiver.recv_timeout(RESPONSE_TIMEOUT) == Ok(true)
    }

    pub fn on_response(&self, response: &Response) {
        if let Some(waiting) = self.waiting.lock().remove(&response.id) {
            let _ = waiting.send(response.response_result.is_ok());
        }
    }

    pub fn show(&self, kind: MessageType, message: impl Display) {
        let message = format!("srcdex: {message}");
        self.notify::<ShowMessageNotification>(ShowMessageParams { kind, message });
    }

    /// For a warning that would otherwise repeat at every poll or move of the cursor.
    pub fn warn_once(&self, message: String) {
        if self.warned.lock().insert(message.clone()) {
            self.show(MessageType::Warning, message);
        }
    }

    pub fn inform(&self, message: impl Display) {
        self.show(MessageType::Info, message);
    }
}
