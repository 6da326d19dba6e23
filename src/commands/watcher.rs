//! `srcdex stop`, and the hidden command that runs a watcher.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use srcdex_indexer::{Location, configuration};

use super::Outcome;
use crate::output::eprint_line;

const IDLE_VARIABLE: &str = "SRCDEX_WATCHER_IDLE";
const DEFAULT_IDLE: Duration = Duration::from_secs(30 * 60);

/// How long a watcher stays without a command.
pub fn max_idle() -> Result<Duration> {
    match std::env::var(IDLE_VARIABLE).unwrap_or_default().trim() {
        "" => Ok(DEFAULT_IDLE),
        text => configuration::duration(text).map_err(|error| anyhow!("{IDLE_VARIABLE}: {error}")),
    }
}

pub fn run(location: &Location) -> Result<Outcome> {
    srcdex_resident::serve(&location.find_index(None)?, max_idle()?, crate::forward::run)
        .context("cannot watch")?;
    Ok(Outcome::Found)
}

pub fn stop(location: &Location) -> Result<Outcome> {
    eprint_line(match srcdex_resident::stop(&location.find_index(None)?) {
        Some(pid) => format!("stopped the watcher, process {pid}"),
        None => "no watcher is running".to_owned(),
    });
    Ok(Outcome::Found)
}
