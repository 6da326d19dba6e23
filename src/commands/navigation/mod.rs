//! `srcdex def`, `refs`, `callers`, `callees` and `hierarchy`.

pub mod calls;
pub mod definitions;
pub mod hierarchy;
mod printer;
pub mod references;

use std::num::NonZero;
use std::path::Path;

use anyhow::{Result, bail};
use srcdex_api::navigation::{self, Position, Target};

use self::printer::Printer;
use super::require_analysis;
use crate::backend::Backend;
use crate::output::{ColorChoice, Output};

// Shared by these commands. A doc comment here would replace their summaries in `--help`.
#[derive(clap::Args)]
pub struct TargetArguments {
    /// A name, a qualified name, or FILE:LINE:COLUMN
    target: String,
    /// Show at most about this many answers
    #[arg(long, value_name = "N")]
    limit: Option<NonZero<usize>>,
    /// Read this indexed branch or tag instead of the working tree
    #[arg(long, value_name = "NAME")]
    rev: Option<String>,
    /// Print one JSON object for each line
    #[arg(long)]
    json: bool,
    /// Print headings, scopes and indentation even when the output is no terminal
    #[arg(long, conflicts_with = "json")]
    group: bool,
    /// When to use colour
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    color: ColorChoice,
}

impl TargetArguments {
    /// The file, line and column that the target names, unless it is a name.
    fn position(&self) -> Result<Option<(&Path, usize, usize)>> {
        fn numbered(text: &str) -> Option<(&str, usize)> {
            let (prefix, number) = text.rsplit_once(':')?;
            Some((prefix, number.parse().ok()?))
        }
        // Compilers end a position with a colon.
        let Some((path_and_line, column)) = numbered(self.target.trim_end_matches(':')) else {
            return Ok(None);
        };
        match numbered(path_and_line) {
            Some((path, line)) => Ok(Some((Path::new(path), line, column))),
            None => bail!("{}: a position needs a column too: FILE:LINE:COLUMN", self.target),
        }
    }

    /// The request, and a printer for its answer.
    fn prepare<'a>(
        &self,
        backend: &'a Backend,
        default_limit: usize,
    ) -> Result<(navigation::Question, Printer<'a>)> {
        let position = self.position()?;
        let viewpoint = backend.open(position.map(|(path, ..)| path), self.rev.as_deref())?;
        let target = match position {
            Some((path, line, column)) => {
                let file = viewpoint.resolve_file(path)?;
                require_analysis(&viewpoint, &file)?;
                Target::Position(Position { file: file.target, line, column })
            }
            None if self.target.trim().is_empty() => bail!("the target is empty"),
            None => Target::Name(self.target.clone()),
        };
        let limit = self.limit.map_or(default_limit, NonZero::get);
        let question = navigation::Question::new(target, viewpoint.scope(Vec::new()), limit);
        Ok((question, Printer::new(viewpoint, Output::new(self.color), self.json, self.group)))
    }
}

/// Fails if there was no name to look for.
fn require_name(name: &str) -> Result<()> {
    anyhow::ensure!(!name.is_empty(), "there is no name at that position");
    Ok(())
}
