//! Running a program and measuring what it costs.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use wait4::Wait4;

/// The exit codes of a search that found something, or nothing.
pub const SEARCH_EXIT_CODES: &[i32] = &[0, 1];

/// One whole process, from its start to its exit.
pub struct Run {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    /// Linux starts this count at the parent's own peak, so measure before holding much.
    pub peak_bytes: u64,
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    pub fn json_lines<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let values = serde_json::Deserializer::from_slice(&self.stdout).into_iter();
        values.collect::<Result<_, _>>().context("srcdex printed no JSON")
    }
}

pub fn count_lines(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count()
}

/// The wall time of a search or an update, in seconds.
pub fn time(command: &mut Command) -> Result<f64> {
    Ok(measure(command, SEARCH_EXIT_CODES)?.wall_seconds)
}

/// Runs `command` with no input and its output drained from pipes. It must exit with one of
/// `good_codes`.
pub fn measure(command: &mut Command, good_codes: &[i32]) -> Result<Run> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let run = drain_and_wait(command).with_context(|| format!("cannot run {command:?}"))?;
    let is_good = run.status.code().is_some_and(|code| good_codes.contains(&code));
    ensure!(is_good, "{command:?} failed ({})\n{}", run.status, run.stderr.trim_end());
    Ok(run)
}

fn drain_and_wait(command: &mut Command) -> io::Result<Run> {
    let start = Instant::now();
    let mut child = command.spawn()?;
    let errors = child.stderr.take();
    let errors = std::thread::spawn(|| read_all(errors));
    let stdout = read_all(child.stdout.take());
    let exit = child.wait4()?;
    let wall_seconds = start.elapsed().as_secs_f64();
    let stderr = errors.join().expect("reading does not panic")?;
    Ok(Run {
        wall_seconds,
        cpu_seconds: (exit.rusage.utime + exit.rusage.stime).as_secs_f64(),
        peak_bytes: exit.rusage.maxrss,
        status: exit.status,
        stdout: stdout?,
        stderr: String::from_utf8_lossy(&stderr).into_owned(),
    })
}

fn read_all(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.expect("the stream is piped").read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Fails with `remedy` unless `program` is on the search path.
pub fn require(program: &str, remedy: &str) -> Result<()> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    let is_found = std::env::split_paths(&folders).any(|folder| folder.join(&file).is_file());
    ensure!(is_found, "`{program}` is not on the PATH; {remedy}");
    Ok(())
}
