//! A process that can be killed, frozen and started again. Its output goes to a file.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// It only keeps a broken run from hanging.
const PATIENCE: Duration = Duration::from_secs(180);

/// It ends when this is dropped.
pub struct Daemon {
    command: Command,
    child: Child,
    log: PathBuf,
}

impl Daemon {
    pub fn start(mut command: Command, log: &Path) -> Result<Daemon> {
        let file = File::options().create(true).append(true).open(log)?;
        command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
        let child =
            command.spawn().with_context(|| format!("cannot run {:?}", command.get_program()))?;
        Ok(Daemon { command, child, log: log.to_owned() })
    }

    /// Sends SIGKILL, and waits.
    pub fn kill(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }

    pub fn restart(&mut self) -> Result<()> {
        self.kill();
        self.child = self.command.spawn()?;
        Ok(())
    }

    /// Takes a name such as `STOP`.
    pub fn signal(&self, name: &str) -> Result<()> {
        let line = format!("kill -s {name} {}", self.child.id());
        ensure!(Command::new("sh").args(["-c", &line]).status()?.success(), "`{line}` failed");
        Ok(())
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    /// All that it has written, in all its runs.
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap_or_default()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A port that is free now. It is below those of outgoing connections, so it stays free while its
/// server is down.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    let first = 12_000 + (std::process::id() % 100) as u16 * 150;
    loop {
        let port = first + TAKEN.fetch_add(1, Relaxed);
        if TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
}

/// Tries `attempt` until it works. After too long, its last error is given.
pub fn wait_for<T>(what: &str, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let started = Instant::now();
    loop {
        match attempt() {
            Err(_) if started.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(50)),
            outcome => return outcome.with_context(|| format!("waited in vain for {what}")),
        }
    }
}
