//! Running git and srcdex on one repository, apart from the user's own settings and indexes.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use crate::process::{Run, SEARCH_EXIT_CODES, measure, require};
use crate::workspace::srcdex_binary;

/// The options of every task that compares srcdex with git.
#[derive(clap::Args)]
pub struct CommonOptions {
    /// Chooses what is compared
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// The number of timed runs, whose median counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    pub runs: u8,
    /// The srcdex to run [default: a fresh release build]
    #[arg(long, value_name = "PROGRAM")]
    srcdex: Option<PathBuf>,
}

pub struct Tools<'a> {
    pub repository: &'a Path,
    srcdex: PathBuf,
    pub scratch: TempDir,
}

impl<'a> Tools<'a> {
    pub fn new(repository: &'a Path, common: &CommonOptions) -> Result<Tools<'a>> {
        require("git", "install it")?;
        let srcdex = srcdex_binary(common.srcdex.as_deref())?;
        Ok(Tools { repository, srcdex, scratch: tempfile::tempdir()? })
    }

    pub fn index_folder(&self) -> PathBuf {
        self.scratch.path().join("index")
    }

    /// The output of `srcdex status --json`.
    pub fn status(&self) -> Result<Value> {
        self.srcdex(&["status", "--json"])?.json_lines()?.pop().context("srcdex printed no status")
    }

    pub fn git(&self, arguments: &[&str]) -> Result<Run> {
        let mut command = Command::new("git");
        command.envs(["HOME", "XDG_CONFIG_HOME"].map(|name| (name, self.scratch.path())));
        // Only for grep does 1 mean that nothing was found.
        let good_codes = if arguments.first() == Some(&"grep") { SEARCH_EXIT_CODES } else { &[0] };
        command.arg("--literal-pathspecs").args(arguments).current_dir(self.repository);
        measure(&mut command, good_codes)
    }

    pub fn srcdex(&self, arguments: &[&str]) -> Result<Run> {
        let mut command = Command::new(&self.srcdex);
        command.env("SRCDEX_INDEX", self.index_folder());
        measure(command.args(arguments).current_dir(self.repository), SEARCH_EXIT_CODES)
    }
}
