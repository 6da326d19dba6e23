//! Running git and srcdex on one repository, apart from the user's own settings and indexes.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process::{Run, measure};

pub struct Tools<'a> {
    pub repository: &'a Path,
    pub srcdex: PathBuf,
    pub scratch: &'a Path,
}

impl Tools<'_> {
    pub fn git(&self, arguments: &[&str]) -> Result<Run> {
        let mut command = Command::new("git");
        command.envs([("HOME", self.scratch), ("XDG_CONFIG_HOME", self.scratch)]);
        // Only for grep does 1 mean that nothing was found.
        let good_codes: &[i32] = if arguments.first() == Some(&"grep") { &[0, 1] } else { &[0] };
        command.arg("--literal-pathspecs").args(arguments).current_dir(self.repository);
        measure(&mut command, good_codes)
    }

    pub fn srcdex(&self, arguments: &[&str]) -> Result<Run> {
        let mut command = Command::new(&self.srcdex);
        command.env("SRCDEX_INDEX", self.scratch.join("index"));
        measure(command.args(arguments).current_dir(self.repository), &[0, 1])
    }
}

pub fn objects(run: &Run) -> Result<Vec<Value>> {
    let lines = run.stdout.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
    lines.map(|line| serde_json::from_slice(line).context("srcdex printed no JSON")).collect()
}
