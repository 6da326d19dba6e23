//! Runs a program with a timeout on inactivity.

use std::io::{self, Read};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

/// How much of the end of standard error is kept. The rest is progress.
const MAX_STDERR_BYTES: usize = 16 << 10;

enum Chunk {
    Output(Vec<u8>),
    Error(Vec<u8>),
}

/// Runs `command` to its end. If it writes nothing for `timeout`, kills it and returns `None`.
pub(crate) fn run_supervised(
    command: &mut Command,
    timeout: Duration,
) -> io::Result<Option<Output>> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(target_os = "linux")]
    kill_on_parent_exit(command);
    let mut child = command.spawn()?;
    let (sender, chunks) = mpsc::channel();
    forward(child.stdout.take(), Chunk::Output, sender.clone());
    forward(child.stderr.take(), Chunk::Error, sender);
    let mut stdout = Vec::new();
    let mut stderr = Vec::new();
    loop {
        match chunks.recv_timeout(timeout) {
            Ok(Chunk::Output(bytes)) => stdout.extend(bytes),
            Ok(Chunk::Error(bytes)) => {
                stderr.extend(bytes);
                stderr.drain(..stderr.len().saturating_sub(MAX_STDERR_BYTES));
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Ok(Some(Output { status: child.wait()?, stdout, stderr }));
            }
            Err(RecvTimeoutError::Timeout) => {
                // It may have ended, and left its pipes to a helper that lives on, as ssh's do.
                let ended = child.try_wait()?;
                if ended.is_none() {
                    child.kill()?;
                    child.wait()?;
                }
                return Ok(ended.map(|status| Output { status, stdout, stderr }));
            }
        }
    }
}

/// If this process dies, nothing else would enforce the timeout.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn kill_on_parent_exit(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Signal, set_parent_process_death_signal};

    // SAFETY: between fork and exec it makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
}

/// Nothing waits for the thread, which ends with the pipe.
fn forward(
    pipe: Option<impl Read + Send + 'static>,
    wrap: fn(Vec<u8>) -> Chunk,
    sender: Sender<Chunk>,
) {
    let Some(mut pipe) = pipe else { return };
    std::thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if sender.send(wrap(buffer[..length].to_vec())).is_err() {
                break;
            }
        }
    });
}
