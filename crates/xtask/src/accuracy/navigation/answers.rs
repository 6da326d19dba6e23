//! Asking the real binary.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Options;
use super::findings::Position;
use super::sample::Case;
use crate::process::{Run, SEARCH_EXIT_CODES, measure, require, time};
use crate::workspace;

/// How many answers are looked at.
pub const LIMIT: usize = 5;

/// One line of `srcdex def --json`.
#[derive(Clone, serde::Deserialize)]
pub struct Answer {
    #[serde(flatten)]
    pub place: Position,
    pub name: String,
    pub kind: Option<String>,
    pub container: Option<String>,
    #[serde(rename = "certain")]
    pub is_certain: bool,
}

/// srcdex's answers for one use.
pub struct Reply {
    pub by_position: Vec<Answer>,
    pub by_name: Vec<Answer>,
    /// The wall time of `srcdex def` for the position.
    pub seconds: f64,
}

pub struct Srcdex<'a> {
    tree: &'a Path,
    program: PathBuf,
    index: Option<PathBuf>,
}

impl<'a> Srcdex<'a> {
    pub fn new(tree: &'a Path, options: &Options) -> Result<Srcdex<'a>> {
        require("rg", "install the package ripgrep")?;
        let program = workspace::srcdex_binary(options.srcdex.as_deref())?;
        let index = options.index.as_deref().map(std::path::absolute).transpose()?;
        Ok(Srcdex { tree, program, index })
    }

    pub fn ask(&self, cases: &[Case]) -> Result<Vec<Reply>> {
        let mut names = HashMap::new();
        let mut replies = Vec::new();
        for case in cases {
            let run = self.run_def(&case.position())?;
            let name = &case.used.name;
            if !names.contains_key(name) {
                names.insert(name, self.run_def(name)?.json_lines()?);
            }
            let by_position = run.json_lines()?;
            replies.push(Reply {
                by_position,
                by_name: names[name].clone(),
                seconds: run.wall_seconds,
            });
        }
        Ok(replies)
    }

    fn run_def(&self, target: &str) -> Result<Run> {
        let mut command = Command::new(&self.program);
        command.current_dir(self.tree).args(["def", "--json", "--limit", &LIMIT.to_string()]);
        if let Some(index) = &self.index {
            command.arg("--index").arg(index);
        }
        measure(command.args(["--", target]), SEARCH_EXIT_CODES)
    }
}

/// The seconds that ripgrep takes to look for `name` in all of `tree`, once that is in memory.
pub fn time_scan(tree: &Path, name: &str) -> Result<f64> {
    let mut command = Command::new("rg");
    command.current_dir(tree).env_remove("RIPGREP_CONFIG_PATH");
    command.args(["--no-ignore", "--hidden", "--count", "--fixed-strings", "--", name, "."]);
    time(&mut command)?;
    time(&mut command)
}
