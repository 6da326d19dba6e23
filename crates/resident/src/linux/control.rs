//! Starting, checking and ending a watcher.

use std::io::{self, BufRead};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};
use srcdex_os::Canonical;

use super::Request;
use super::socket::{Connection, is_silence};
use crate::WatcherStatus;

/// A watcher that takes longer than this to say that it is alive counts as hung.
const MAX_SILENCE: Duration = Duration::from_millis(1500);
const MAX_START: Timespec = Timespec { tv_sec: 3, tv_nsec: 0 };
/// How long a watcher may take to save and exit.
pub(super) const MAX_STOP: Duration = Duration::from_secs(2);
const EXIT_POLL: Duration = Duration::from_millis(1);

/// Starts a watcher, and connects to it or to one that another command started meanwhile.
pub(super) fn spawn(directory: &Path) -> io::Result<Connection> {
    let mut command = Command::new(std::env::current_exe()?);
    // Under another name, the program would take its arguments for those of `grep`.
    std::os::unix::process::CommandExt::arg0(&mut command, "srcdex");
    command.arg(crate::COMMAND).arg("--index").arg(directory.canonical()?);
    command.env_remove("SRCDEX_TOKEN").current_dir("/");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    // It closes its output once it listens.
    if let Some(output) = command.spawn()?.stdout {
        rustix::event::poll(&mut [PollFd::new(&output, PollFlags::IN)], Some(&MAX_START))?;
    }
    Connection::open(directory)
}

/// What the watcher of the index in `directory` says of itself. One that is hung is ended.
pub fn status(directory: &Path) -> Option<WatcherStatus> {
    let mut connection = Connection::open(directory).ok()?;
    let mut ask = || {
        connection.send(&Request::Status)?;
        wait_for_input(&mut connection, MAX_SILENCE)?;
        let mut payload = Vec::new();
        srcdex_remote::read_frame(&mut connection.input, &mut payload)?;
        rmp_serde::from_slice(&payload).map_err(io::Error::other)
    };
    let status = ask();
    status.inspect_err(|_| kill(directory, connection.pid)).ok()
}

/// Ends the watcher of the index in `directory`, and returns its process id.
pub fn stop(directory: &Path) -> Option<u32> {
    let mut connection = Connection::open(directory).ok()?;
    if connection.send(&Request::Stop).is_ok() {
        // It sends nothing, so this waits for its exit.
        let _ = wait_for_input(&mut connection, MAX_STOP + MAX_SILENCE);
    }
    kill(directory, connection.pid);
    Some(connection.pid)
}

fn wait_for_input(connection: &mut Connection, timeout: Duration) -> io::Result<()> {
    let started = Instant::now();
    loop {
        match connection.input.fill_buf() {
            Err(error) if is_silence(&error) && started.elapsed() < timeout => {}
            outcome => return outcome.map(drop),
        }
    }
}

/// Kills the watcher `pid` with its children, and waits until another can take its place. That is
/// safe for the index at any moment.
pub(super) fn kill(directory: &Path, pid: u32) {
    // While it listens, its id cannot have passed to another process.
    let is_listening = || Connection::open(directory).is_ok_and(|watcher| watcher.pid == pid);
    let Some(leader) = Pid::from_raw(pid as i32).filter(|_| is_listening()) else { return };
    // It leads its process group, unless a shell has started it by hand.
    let killed = rustix::process::kill_process_group(leader, Signal::KILL)
        .or_else(|_| rustix::process::kill_process(leader, Signal::KILL));
    let started = Instant::now();
    while killed.is_ok() && is_listening() && started.elapsed() < MAX_SILENCE {
        std::thread::sleep(EXIT_POLL);
    }
}
