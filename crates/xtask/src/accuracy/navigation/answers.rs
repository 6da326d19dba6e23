//! Asking the real binary.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::Options;
use super::findings::Position;
use super::sample::Case;
use crate::process::{measure, require};
use crate::workspace;

/// How many answers are looked at.
pub const LIMIT: usize = 5;

/// One line of `srcdex def --json`.
#[derive(Clone)]
pub struct Answer {
    pub place: Position,
    pub name: String,
    pub kind: String,
    pub container: String,
    pub is_certain: bool,
}

impl Answer {
    fn parse(line: &str) -> Option<Answer> {
        let value: Value = serde_json::from_str(line).ok()?;
        let text = |key: &str| value[key].as_str().map(str::to_owned);
        let number = |key: &str| value[key].as_u64().map(|number| number as usize);
        Some(Answer {
            place: Position {
                path: text("path")?,
                line: number("line")?,
                column: number("column")?,
            },
            name: text("name")?,
            kind: text("kind").unwrap_or_default(),
            container: text("container").unwrap_or_default(),
            is_certain: value["certain"].as_bool()?,
        })
    }
}

/// What srcdex says of one use.
pub struct Reply {
    pub by_position: Vec<Answer>,
    pub by_name: Vec<Answer>,
    /// Of the whole process that was asked by position.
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
            let (by_position, seconds) = self.definitions(&case.position())?;
            let name = &case.used.name;
            if !names.contains_key(name) {
                names.insert(name, self.definitions(name)?.0);
            }
            replies.push(Reply { by_position, by_name: names[name].clone(), seconds });
        }
        Ok(replies)
    }

    fn definitions(&self, target: &str) -> Result<(Vec<Answer>, f64)> {
        let mut command = Command::new(&self.program);
        command.current_dir(self.tree).args(["def", "--json", "--limit", &LIMIT.to_string()]);
        if let Some(index) = &self.index {
            command.arg("--index").arg(index);
        }
        let run = measure(command.args(["--", target]), &[0, 1])?;
        let parse =
            |line| Answer::parse(line).with_context(|| format!("cannot read the answer {line}"));
        let printed = String::from_utf8_lossy(&run.stdout);
        Ok((printed.lines().map(parse).collect::<Result<_>>()?, run.wall_seconds))
    }
}

/// The seconds that ripgrep takes to look for `name` in all of `tree`, once that is in memory.
pub fn time_scan(tree: &Path, name: &str) -> Result<f64> {
    let mut command = Command::new("rg");
    command.current_dir(tree).env_remove("RIPGREP_CONFIG_PATH");
    command.args(["--no-ignore", "--hidden", "--count", "--fixed-strings", "--", name, "."]);
    measure(&mut command, &[0, 1])?;
    Ok(measure(&mut command, &[0, 1])?.wall_seconds)
}
