//! Running a program and measuring what it costs.

use std::io::{self, BufRead, BufReader, Read, Seek};
use std::process::{ChildStdout, Command, ExitStatus, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use wait4::{ResUse, Wait4};

/// The exit codes of a search that found something, or nothing.
pub const SEARCH_EXIT_CODES: &[i32] = &[0, 1];

const PIPE_BYTES: usize = 64 << 10;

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
    // Keeping megabytes of output would take a part of the time that is measured.
    let discard = |output| {
        let mut output = BufReader::with_capacity(PIPE_BYTES, output);
        while let length @ 1.. = output.fill_buf()?.len() {
            output.consume(length);
        }
        Ok(Vec::new())
    };
    Ok(run(command, SEARCH_EXIT_CODES, discard)?.wall_seconds)
}

/// Runs `command` with no input and its output drained from a pipe. It must exit with one of
/// `good_codes`.
pub fn measure(command: &mut Command, good_codes: &[i32]) -> Result<Run> {
    run(command, good_codes, read_all)
}

fn run(
    command: &mut Command,
    good_codes: &[i32],
    drain: impl FnOnce(ChildStdout) -> io::Result<Vec<u8>>,
) -> Result<Run> {
    // Errors go to a file, so that only one pipe has to be drained.
    let mut errors = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors.try_clone()?);
    let start = Instant::now();
    let mut child = command.spawn().with_context(|| format!("cannot run {command:?}"))?;
    let stdout = drain(child.stdout.take().expect("the output is piped"))?;
    let ResUse { status, rusage } = child.wait4()?;
    let wall_seconds = start.elapsed().as_secs_f64();

    errors.rewind()?;
    let stderr = String::from_utf8_lossy(&read_all(errors)?).into_owned();
    let is_good = status.code().is_some_and(|code| good_codes.contains(&code));
    ensure!(is_good, "{command:?} failed ({status})\n{}", stderr.trim_end());
    let cpu_seconds = (rusage.utime + rusage.stime).as_secs_f64();
    Ok(Run { wall_seconds, cpu_seconds, peak_bytes: rusage.maxrss, status, stdout, stderr })
}

fn read_all(mut reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).map(|_| bytes)
}

/// Fails with `remedy` unless `program` is on the search path.
pub fn require(program: &str, remedy: &str) -> Result<()> {
    ensure!(which::which(program).is_ok(), "`{program}` is not on the PATH; {remedy}");
    Ok(())
}
