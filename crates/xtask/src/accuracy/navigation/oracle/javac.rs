//! Java's compiler, asked through `Uses.java`.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::Oracle;
use crate::accuracy::navigation::findings::Position;
use crate::process::measure;

/// Where the symbol of each use is declared.
pub struct Javac(HashMap<Position, Vec<Position>>);

impl Javac {
    pub fn run<'a>(tree: &Path, paths: impl Iterator<Item = &'a str>) -> Result<Javac> {
        let folder = tempfile::tempdir()?;
        let program = folder.path().join("Uses.java");
        let list = folder.path().join("files");
        fs_err::write(&program, include_str!("Uses.java"))?;
        fs_err::write(&list, paths.filter(|path| !path.ends_with("module-info.java")).join("\n"))?;
        let run = measure(Command::new("java").arg(program).arg(list).current_dir(tree), &[0])?;
        let mut uses = HashMap::new();
        for line in run.text().lines() {
            let mut positions = line.split('\t').tuples().map(|(path, line, column)| {
                anyhow::Ok(Position {
                    path: path.into(),
                    line: line.parse()?,
                    column: column.parse()?,
                })
            });
            let used = positions.next().context("Uses.java printed an empty line")??;
            uses.insert(used, positions.try_collect()?);
        }
        Ok(Javac(uses))
    }
}

impl Oracle for Javac {
    fn definitions(&mut self, position: &Position, _: &str) -> Result<Vec<Position>> {
        Ok(self.0.get(position).cloned().unwrap_or_default())
    }
}
