//! The real binary, and the tree that it is asked about.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::process::{Run, SEARCH_EXIT_CODES, measure, require, time};
use crate::server::Server;
use crate::workspace::{Common, srcdex_binary};

pub struct Srcdex {
    program: PathBuf,
    pub tree: PathBuf,
    index: Option<PathBuf>,
}

impl Srcdex {
    pub fn new(tree: &Path, index: Option<&Path>, common: &Common) -> Result<Srcdex> {
        Ok(Srcdex {
            program: srcdex_binary(common)?,
            tree: fs_err::canonicalize(tree)?,
            index: index.map(std::path::absolute).transpose()?,
        })
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.tree).args(arguments);
        if let Some(index) = &self.index {
            command.arg("--index").arg(index);
        }
        command
    }

    /// Runs a reading command about `target`, with JSON output.
    pub fn run(&self, arguments: &[&str], target: &str) -> Result<Run> {
        let mut command = self.command(arguments);
        measure(command.args(["--json", "--no-update", "--", target]), SEARCH_EXIT_CODES)
    }

    pub fn serve(&self) -> Result<Server> {
        Server::start(&mut self.command(&["serve", "--no-index", "--listen", "127.0.0.1:0"]))
    }

    /// The seconds that ripgrep takes to look for `name` in all of the tree, once that is in memory.
    pub fn time_scan(&self, name: &str) -> Result<f64> {
        require("rg", "install the package ripgrep")?;
        let mut command = Command::new("rg");
        command.current_dir(&self.tree).env_remove("RIPGREP_CONFIG_PATH");
        command.args(["--no-ignore", "--hidden", "--count", "--fixed-strings", "--", name, "."]);
        time(&mut command)?;
        time(&mut command)
    }
}
