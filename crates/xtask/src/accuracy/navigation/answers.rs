//! Asking the real binary.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::findings::{Position, Use};
use crate::process::{SEARCH_EXIT_CODES, measure, time};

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

/// Runs `srcdex def` in `tree` for the position and the name of each of `uses`.
pub fn ask(srcdex: &Path, tree: &Path, index: Option<&Path>, uses: &[Use]) -> Result<Vec<Reply>> {
    let run_def = |target: &str| {
        let mut command = Command::new(srcdex);
        command.current_dir(tree).args(["def", "--json", "--limit", &LIMIT.to_string()]);
        command.arg("--no-update");
        if let Some(index) = index {
            command.arg("--index").arg(std::path::absolute(index)?);
        }
        measure(command.args(["--", target]), SEARCH_EXIT_CODES)
    };
    let mut names = HashMap::<&String, Vec<Answer>>::new();
    let mut replies = Vec::new();
    for Use { position, name, .. } in uses {
        let run = run_def(&position.to_string())?;
        if !names.contains_key(name) {
            names.insert(name, run_def(name)?.json_lines()?);
        }
        let by_name = names[name].clone();
        replies.push(Reply { by_position: run.json_lines()?, by_name, seconds: run.wall_seconds });
    }
    Ok(replies)
}

/// The seconds that ripgrep takes to look for `name` in all of `tree`, once that is in memory.
pub fn time_scan(tree: &Path, name: &str) -> Result<f64> {
    let mut command = Command::new("rg");
    command.current_dir(tree).env_remove("RIPGREP_CONFIG_PATH");
    command.args(["--no-ignore", "--hidden", "--count", "--fixed-strings", "--", name, "."]);
    time(&mut command)?;
    time(&mut command)
}
