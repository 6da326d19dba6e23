//! Running git and srcdex on one repository, apart from the user's own settings and indexes.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use crate::process::{Run, SEARCH_EXIT_CODES, measure, require};
use crate::workspace::{Common, srcdex_binary};

pub struct Tools<'a> {
    pub repository: &'a Path,
    srcdex: PathBuf,
    pub scratch: TempDir,
}

impl<'a> Tools<'a> {
    pub fn new(repository: &'a Path, common: &Common) -> Result<Tools<'a>> {
        require("git", "install it")?;
        Ok(Tools { repository, srcdex: srcdex_binary(common)?, scratch: tempfile::tempdir()? })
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
        command.env("SRCDEX_INDEX", self.index_folder()).env("SRCDEX_NO_UPDATE", "1");
        measure(command.args(arguments).current_dir(self.repository), SEARCH_EXIT_CODES)
    }
}
