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
use crate::allowance::{Allowance, LONGEST_STEP};
use crate::arguments::NO_OPTION_FILES;

/// About a million tags. More is a parser that has run away.
const MAX_ANSWER_BYTES: u64 = 128 << 20;

/// A line of output. Most are tags.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Tag {
    #[serde(rename = "_type")]
    role: Role,
    fatal: bool,
    pub name: String,
    /// From 1.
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
enum Role {
    Tag,
    Completed,
    #[default]
    #[serde(other)]
    Other,
}

/// A child with a folder of its own for its temporary files. Both go when this is dropped.
pub(crate) struct Running {
    child: Child,
    _folder: TempDir,
}

impl Running {
    pub fn start(
        program: &Path,
        arguments: &[&str],
        stdin: Stdio,
    ) -> io::Result<(Running, ChildStdout)> {
        // The id tells a later update whether the folder is still in use.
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
        let running = Running { child, _folder: folder };
        Ok((running, stdout.ok_or(io::ErrorKind::BrokenPipe)?))
    }
}

impl Drop for Running {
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
    _running: Running,
    requests: Sender<Request>,
    answers: Receiver<Vec<Tag>>,
    /// The size of all the texts that it has answered.
    pub bytes_parsed: usize,
}

impl Process {
    pub fn start(installation: &Installation) -> io::Result<Process> {
        let own = installation.parsers.arguments.iter().map(String::as_str);
        let arguments: Vec<_> = NO_OPTION_FILES.into_iter().chain(own).collect();
        let (mut running, stdout) =
            Running::start(&installation.program, &arguments, Stdio::piped())?;
        let stdin = running.child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let (requests, to_write) = mpsc::channel();
        let (read, answers) = mpsc::channel();
        let named = |name: &str| thread::Builder::new().name(name.into());
        named("ctags input").spawn(move || write_requests(stdin, to_write))?;
        named("ctags output").spawn(move || read_answers(stdout, read))?;
        Ok(Process { _running: running, requests, answers, bytes_parsed: 0 })
    }

    /// Whether it has taken its options, and answers.
    pub fn is_ready(&mut self, limit: Duration) -> bool {
        self.tags("empty.txt", &Arc::new(b"\n".to_vec()), &Allowance::of(limit)).is_ok()
    }

    /// The tags of `text`. After an error the process is of no more use.
    pub fn tags(
        &mut self,
        alias: &str,
        text: &Arc<Vec<u8>>,
        time: &Allowance,
    ) -> Result<Vec<Tag>, Shortfall> {
        let request = Request { alias: alias.into(), text: Arc::clone(text) };
        self.requests.send(request).map_err(|_| Shortfall::CtagsFailed)?;
        loop {
            match self.answers.recv_timeout(time.left().min(LONGEST_STEP)) {
                Ok(tags) => {
                    self.bytes_parsed += text.len();
                    return Ok(tags);
                }
                Err(RecvTimeoutError::Timeout) if time.left().is_zero() => {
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
fn read_answers(stdout: ChildStdout, answers: Sender<Vec<Tag>>) -> Option<()> {
    let mut output = BufReader::new(stdout).take(MAX_ANSWER_BYTES);
    let mut line = Vec::new();
    let mut tags = Vec::new();
    loop {
        line.clear();
        output.read_until(b'\n', &mut line).ok()?;
        let tag: Tag = serde_json::from_slice(&line).ok()?;
        match tag.role {
            _ if tag.fatal => return None,
            Role::Tag => tags.push(tag),
            Role::Completed => {
                answers.send(std::mem::take(&mut tags)).ok()?;
                output.set_limit(MAX_ANSWER_BYTES);
            }
            // The greeting, and warnings.
            Role::Other => {}
        }
    }
}
