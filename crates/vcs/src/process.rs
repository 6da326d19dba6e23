//! A running program, whose output is read in pieces of bounded size.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::Arc;

use bstr::ByteSlice;
use parking_lot::Mutex;
use tempfile::TempDir;

use crate::error::At;
use crate::git::layout::read_small;
use crate::{CancelToken, Error, Result, text};

/// Longer than any path, name or header line.
const MAX_FIELD_BYTES: usize = 1 << 20;

/// Dropping it ends the process.
pub(crate) struct Process {
    /// Cancelling the request kills it.
    child: Arc<Mutex<Child>>,
    input: Option<ChildStdin>,
    pub output: BufReader<ChildStdout>,
    name: String,
    repository_path: PathBuf,
    folder: TempDir,
    is_partial: bool,
}

/// A run that is being set up, with a private folder that lasts as long.
pub(crate) struct Sandbox {
    pub command: Command,
    /// The program's subcommand, for messages.
    pub name: &'static str,
    /// The repository, for messages.
    pub repository_path: PathBuf,
    pub folder: TempDir,
    pub cancel: Option<CancelToken>,
    /// Whether the repository is a partial clone, from which objects may be missing.
    pub is_partial: bool,
}

impl Sandbox {
    /// `command` will run in the private folder.
    pub fn new(
        mut command: Command,
        name: &'static str,
        repository: &Path,
        cancel: Option<&CancelToken>,
    ) -> Result<Sandbox> {
        // The process id lets a later update see whether the folder is still in use.
        let prefix = format!("srcdex-git-{}-", std::process::id());
        let folder = tempfile::Builder::new().prefix(&prefix).tempdir().at(&std::env::temp_dir())?;
        command.current_dir(folder.path());
        Ok(Sandbox {
            command,
            name,
            repository_path: repository.to_owned(),
            folder,
            cancel: cancel.cloned(),
            is_partial: false,
        })
    }

    pub fn args(mut self, arguments: &[&str]) -> Sandbox {
        self.command.args(arguments);
        self
    }

    /// Writes a file that lasts as long as the run, and returns its path.
    pub fn write(&self, name: &str, content: &[u8]) -> Result<OsString> {
        let path = self.folder.path().join(name);
        fs::write(&path, content).at(&path)?;
        Ok(path.into())
    }

    /// Starts it, with all of its input. Input and errors are files, so no pipe can fill up.
    pub fn start(self, input: &[u8]) -> Result<Process> {
        if input.is_empty() {
            return self.spawn(Stdio::null());
        }
        let file = File::open(self.write("input", input)?).at(self.folder.path())?;
        self.spawn(file.into())
    }

    /// Starts it, to answer one [`Process::request`] after another.
    pub fn start_interactive(self) -> Result<Process> {
        self.spawn(Stdio::piped())
    }

    fn spawn(self, input: Stdio) -> Result<Process> {
        let Sandbox { mut command, name, repository_path, folder, cancel, is_partial } = self;
        let errors = File::create(folder.path().join("errors")).at(folder.path())?;
        let spawned = command.stdin(input).stdout(Stdio::piped()).stderr(errors).spawn();
        let mut child = spawned.map_err(|cause| spawn_error(&command, cause))?;
        let name = format!("{} {name}", command.get_program().display());
        let output = child.stdout.take().expect("the output is piped");
        let output = BufReader::with_capacity(1 << 16, output);
        let input = child.stdin.take();
        let child = Arc::new(Mutex::new(child));
        cancel.iter().for_each(|cancel| cancel.kill_on_cancel(&child));
        Ok(Process { child, input, output, name, repository_path, folder, is_partial })
    }
}

pub(crate) fn spawn_error(command: &Command, cause: io::Error) -> Error {
    let program = command.get_program();
    match cause.kind() {
        ErrorKind::NotFound => Error::NoProgram(program.display().to_string()),
        _ => Error::Io { path: program.into(), cause },
    }
}

/// The last few lines of standard error, joined into one.
pub(crate) fn error_summary(errors: &[u8]) -> String {
    let lines =
        ByteSlice::lines(errors).filter(|line| !line.is_empty() && !line.starts_with(b"hint:"));
    let lines: Vec<_> = lines.map(|line| line.strip_prefix(b"fatal: ").unwrap_or(line)).collect();
    text(&lines[lines.len().saturating_sub(5)..].join(&b"; "[..]))
}

impl Process {
    /// Reads up to `delimiter`, keeping at most `limit` bytes in `buffer`. Returns the field's
    /// whole length, or `None` at the end of the output.
    pub fn read_until(
        &mut self,
        delimiter: u8,
        limit: usize,
        buffer: &mut Vec<u8>,
    ) -> Result<Option<usize>> {
        buffer.clear();
        let mut reader = self.output.by_ref().take(limit as u64 + 1);
        if reader.read_until(delimiter, buffer).at(&self.repository_path)? == 0 {
            return Ok(None);
        }
        if buffer.pop_if(|last| *last == delimiter).is_some() || buffer.len() <= limit {
            return Ok(Some(buffer.len()));
        }
        buffer.truncate(limit);
        Ok(Some(limit + self.output.skip_until(delimiter).at(&self.repository_path)?.max(1)))
    }

    /// The output up to the next `delimiter`, if there is any left.
    pub fn read_field(&mut self, delimiter: u8) -> Result<Option<Vec<u8>>> {
        let mut field = Vec::new();
        Ok(self.read_until(delimiter, MAX_FIELD_BYTES, &mut field)?.map(|_| field))
    }

    /// Like [`Process::read_field`], but the end of the output is an error.
    pub fn expect_field(&mut self, delimiter: u8) -> Result<Vec<u8>> {
        self.read_field(delimiter)?.ok_or_else(|| self.abort())
    }

    /// All the rest of the output.
    pub fn read_all(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.output.read_to_end(&mut bytes).at(&self.repository_path).map(|_| bytes)
    }

    /// Writes the rest of the output to `out`, and fails unless the program succeeds.
    pub fn copy_to(mut self, out: &mut dyn Write) -> Result<()> {
        io::copy(&mut self.output, out).map_err(Error::Output)?;
        self.finish()
    }

    /// The next byte, which stays unread.
    pub fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.output.fill_buf().at(&self.repository_path)?.first().copied())
    }

    /// Sends one line, and reads one.
    pub fn request(&mut self, line: impl std::fmt::Display) -> Result<Vec<u8>> {
        let input = self.input.as_mut();
        match input.map(|input| input.write_all(format!("{line}\n").as_bytes())) {
            Some(Ok(())) => self.expect_field(b'\n'),
            _ => Err(self.abort()),
        }
    }

    /// Waits for the program after the end of its output, and returns its exit status.
    pub fn status(&mut self) -> Result<Option<i32>> {
        self.input = None;
        Ok(self.child.lock().wait().at(&self.repository_path)?.code())
    }

    /// Fails unless the program, whose output has ended, succeeded.
    pub fn finish(mut self) -> Result<()> {
        if self.status()? == Some(0) { Ok(()) } else { Err(self.abort()) }
    }

    /// Kills the program after unexpected output, and returns an error with its own message.
    pub fn abort(&mut self) -> Error {
        self.stop();
        let mut message = self.error_summary();
        let lacks_tree =
            ["unable to read tree", "not a tree object"].iter().any(|text| message.contains(text));
        if self.is_partial && lacks_tree {
            return Error::Treeless(self.repository_path.clone());
        }
        if message.is_empty() {
            message = "it ended early, or its output is not understood".into();
        }
        Error::Failed { command: self.name.clone(), path: self.repository_path.clone(), message }
    }

    pub fn error_summary(&self) -> String {
        error_summary(&read_small(&self.folder.path().join("errors")).unwrap_or_default())
    }

    fn stop(&mut self) {
        // Either fails only if the process is gone already.
        let mut child = self.child.lock();
        let _ = child.kill();
        let _ = child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}
