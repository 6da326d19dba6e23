//! A ctags process in interactive mode.
//!
//! One thread writes to it and another reads, so that no full pipe blocks either side, and the
//! caller only ever waits with a deadline. They end when the pipes close.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use srcdex_syntax::Shortfall;
use tempfile::TempDir;

use crate::Installation;
use crate::arguments::NO_OPTION_FILES;
use crate::budget::{POLL_INTERVAL, TimeBudget};

/// About a million tags. More means a runaway parser.
const MAX_RESPONSE_BYTES: u64 = 128 << 20;

/// A line of output. Most are tags.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Tag {
    #[serde(rename = "_type")]
    message_type: MessageType,
    fatal: bool,
    pub name: String,
    /// 1-based.
    pub line: usize,
    pub end: Option<usize>,
    pub kind: String,
    pub language: String,
    pub signature: Option<String>,
    pub scope: Option<String>,
    pub scope_kind: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum MessageType {
    Tag,
    Completed,
    #[default]
    #[serde(other)]
    Other,
}

/// A child with a folder of its own for its temporary files. Dropping it kills the child and
/// removes the folder.
pub(crate) struct ChildGuard {
    child: Child,
    _folder: TempDir,
}

impl ChildGuard {
    pub fn start(
        program: &Path,
        arguments: &[&str],
        stdin: Stdio,
    ) -> io::Result<(ChildGuard, ChildStdout)> {
        // The process id lets a later update see whether the folder is still in use.
        let prefix = format!("srcdex-ctags-{}-", std::process::id());
        let folder = tempfile::Builder::new().prefix(&prefix).tempdir()?;
        let mut child = Command::new(program)
            .args(arguments)
            .current_dir(&folder)
            .env("TMPDIR", folder.path())
            .env("LC_ALL", "C")
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let stdout = child.stdout.take();
        let guard = ChildGuard { child, _folder: folder };
        Ok((guard, stdout.ok_or(io::ErrorKind::BrokenPipe)?))
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

struct Request {
    alias: String,
    text: Arc<Vec<u8>>,
}

pub(crate) struct Process {
    _guard: ChildGuard,
    requests: Sender<Request>,
    responses: Receiver<Vec<Tag>>,
    /// The total size of the texts that it has parsed.
    pub bytes_parsed: usize,
}

impl Process {
    pub fn start(installation: &Installation) -> io::Result<Process> {
        let options = installation.parsers.arguments.iter().map(String::as_str);
        let arguments: Vec<_> = NO_OPTION_FILES.into_iter().chain(options).collect();
        let (mut guard, stdout) =
            ChildGuard::start(&installation.program, &arguments, Stdio::piped())?;
        let stdin = guard.child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (requests, request_receiver) = mpsc::channel();
        let (response_sender, responses) = mpsc::channel();
        let named_thread = |name: &str| thread::Builder::new().name(name.into());
        named_thread("ctags input").spawn(move || write_requests(stdin, request_receiver))?;
        named_thread("ctags output").spawn(move || read_responses(stdout, response_sender))?;
        Ok(Process { _guard: guard, requests, responses, bytes_parsed: 0 })
    }

    /// Whether the process accepted its options and responds.
    pub fn is_ready(&mut self, limit: Duration) -> bool {
        self.tags("empty.txt", &Arc::new(b"\n".to_vec()), &TimeBudget::of(limit)).is_ok()
    }

    /// The tags of `text`. After an error the process is of no more use.
    pub fn tags(
        &mut self,
        alias: &str,
        text: &Arc<Vec<u8>>,
        budget: &TimeBudget,
    ) -> Result<Vec<Tag>, Shortfall> {
        let request = Request { alias: alias.into(), text: Arc::clone(text) };
        self.requests.send(request).map_err(|_| Shortfall::CtagsFailed)?;
        loop {
            match self.responses.recv_timeout(budget.remaining().min(POLL_INTERVAL)) {
                Ok(tags) => {
                    self.bytes_parsed += text.len();
                    return Ok(tags);
                }
                Err(RecvTimeoutError::Timeout) if budget.remaining().is_zero() => {
                    return Err(Shortfall::TimeLimit);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(Shortfall::CtagsFailed),
            }
        }
    }
}

fn write_requests(mut stdin: ChildStdin, requests: Receiver<Request>) -> io::Result<()> {
    for Request { alias, text } in requests {
        let command =
            serde_json::json!({"command": "generate-tags", "filename": alias, "size": text.len()});
        stdin.write_all(format!("{command}\n").as_bytes())?;
        stdin.write_all(&text)?;
    }
    Ok(())
}

/// Ends at the first sign of failure, which the caller sees as a closed channel.
fn read_responses(stdout: ChildStdout, responses: Sender<Vec<Tag>>) -> Option<()> {
    let mut output = BufReader::new(stdout).take(MAX_RESPONSE_BYTES);
    let mut line = Vec::new();
    let mut tags = Vec::new();
    loop {
        line.clear();
        output.read_until(b'\n', &mut line).ok()?;
        let tag: Tag = serde_json::from_slice(&line).ok()?;
        match tag.message_type {
            _ if tag.fatal => return None,
            MessageType::Tag => tags.push(tag),
            MessageType::Completed => {
                responses.send(std::mem::take(&mut tags)).ok()?;
                output.set_limit(MAX_RESPONSE_BYTES);
            }
            // The greeting, and warnings.
            MessageType::Other => {}
        }
    }
}
