//! JSON-RPC batches, which version 2025-03-26 of the protocol requires and `rmcp` lacks. A batch is
//! passed on message by message, and its responses are joined again.

use std::cell::RefCell;
use std::io;

use axum::body::{Body, to_bytes};
use axum::http::request::Parts;
use axum::http::{Request, Response, StatusCode, header};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

use crate::Pending;

/// The responses are held in memory until the last has come.
const MAX_MESSAGES: usize = 100;
const INVALID_REQUEST: i32 = -32600;

/// The messages of a batch. `None` for anything else.
pub fn split(bytes: &[u8]) -> Option<Vec<Value>> {
    bytes.trim_ascii_start().starts_with(b"[").then(|| serde_json::from_slice(bytes).ok())?
}

fn invalid(id: &Value, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": INVALID_REQUEST, "message": message}})
}

/// The one response to a batch that is refused whole.
fn refusal(messages: &[Value]) -> Option<Value> {
    let message = format!("a batch has 1 to {MAX_MESSAGES} messages");
    (!(1..=MAX_MESSAGES).contains(&messages.len())).then(|| invalid(&Value::Null, &message))
}

fn is_request(message: &Value) -> bool {
    message["method"].is_string() && !message["id"].is_null()
}

/// Answers each message as a request of its own, one after another.
pub async fn answer_http(
    parts: Parts,
    messages: Vec<Value>,
    answer: impl Fn(Request<Body>) -> Pending<Response<Body>>,
) -> Response<Body> {
    if let Some(refusal) = refusal(&messages) {
        return json_response(StatusCode::BAD_REQUEST, &refusal);
    }
    let mut responses = Vec::new();
    for message in messages {
        let mut request = Request::from_parts(parts.clone(), Body::from(message.to_string()));
        request.headers_mut().remove(header::CONTENT_LENGTH);
        let response = answer(request).await;
        if response.status() != StatusCode::ACCEPTED {
            let body = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
            let failure = |_| invalid(&message["id"], &String::from_utf8_lossy(&body));
            responses.push(serde_json::from_slice(&body).unwrap_or_else(failure));
        }
    }
    if responses.is_empty() {
        let mut response = Response::default();
        *response.status_mut() = StatusCode::ACCEPTED;
        return response;
    }
    json_response(StatusCode::OK, &responses.into())
}

fn json_response(status: StatusCode, body: &Value) -> Response<Body> {
    let response =
        Response::builder().status(status).header(header::CONTENT_TYPE, "application/json");
    response.body(body.to_string().into()).expect("the header is a constant")
}

struct Batch {
    /// The ids of the requests that have no response yet.
    waiting: Vec<Value>,
    responses: Vec<Value>,
}

/// Copies lines between the standard streams and the server.
#[derive(Default)]
pub struct Relay {
    batches: RefCell<Vec<Batch>>,
}

impl Relay {
    pub async fn copy_input(&self, mut server: DuplexStream) -> io::Result<()> {
        let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
        while let Some(line) = lines.next_segment().await? {
            for mut message in self.take_apart(line) {
                message.push(b'\n');
                server.write_all(&message).await?;
            }
        }
        Ok(())
    }

    pub async fn copy_output(&self, server: DuplexStream) -> io::Result<()> {
        let mut lines = BufReader::new(server).split(b'\n');
        let mut output = tokio::io::stdout();
        while let Some(line) = lines.next_segment().await? {
            if let Some(mut message) = self.put_together(line) {
                message.push(b'\n');
                output.write_all(&message).await?;
                output.flush().await?;
            }
        }
        Ok(())
    }

    fn take_apart(&self, line: Vec<u8>) -> Vec<Vec<u8>> {
        // The server answers a batch that is passed on whole with an error.
        let Some(messages) = split(&line).filter(|messages| refusal(messages).is_none()) else {
            return if self.cancels_part_of_batch(&line) { Vec::new() } else { vec![line] };
        };
        let waiting = Vec::from_iter(
            messages
                .iter()
                .filter(|message| is_request(message))
                .map(|request| request["id"].clone()),
        );
        if !waiting.is_empty() {
            self.batches.borrow_mut().push(Batch { waiting, responses: Vec::new() });
        }
        let lines = messages.iter().map(|message| message.to_string().into_bytes());
        lines.filter(|line| !self.cancels_part_of_batch(line)).collect()
    }

    /// A cancelled request may get no response, and its batch would then never be complete.
    fn cancels_part_of_batch(&self, line: &[u8]) -> bool {
        self.batches.borrow().iter().any(|batch| {
            let message: Value = serde_json::from_slice(line).unwrap_or_default();
            message["method"] == "notifications/cancelled"
                && batch.waiting.contains(&message["params"]["requestId"])
        })
    }

    /// What to write for a line of the server's. Nothing while it belongs to an incomplete batch.
    fn put_together(&self, line: Vec<u8>) -> Option<Vec<u8>> {
        let mut batches = self.batches.borrow_mut();
        if batches.is_empty() {
            return Some(line);
        }
        let response: Value = serde_json::from_slice(&line).unwrap_or_default();
        let awaits =
            |batch: &Batch| !is_request(&response) && batch.waiting.contains(&response["id"]);
        let Some(position) = batches.iter().position(awaits) else { return Some(line) };
        let batch = &mut batches[position];
        batch.waiting.retain(|id| *id != response["id"]);
        batch.responses.push(response);
        let complete = batch.waiting.is_empty().then(|| batches.remove(position))?;
        Some(Value::from(complete.responses).to_string().into_bytes())
    }
}
