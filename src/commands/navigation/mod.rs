//! The commands that lead from a name, a file or a stack trace to places in the source.

pub mod builds;
pub mod calls;
pub mod definitions;
pub mod hierarchy;
pub mod paths;
mod printer;
pub mod references;
pub mod trace;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use srcdex_api::ProjectPath;
use srcdex_api::navigation::{self, Position, Target, Tests, UseFilter};
use srcdex_paths::Viewpoint;

use self::printer::Printer;
use super::require_analysis;
use crate::backend::Backend;
use crate::output::{ColorChoice, Output};

// Shared by these commands. A doc comment here would replace their summaries in `--help`.
#[derive(clap::Args)]
pub struct TargetArguments {
    /// A name, a qualified name, FILE:LINE or FILE:LINE:COLUMN
    target: String,
    /// Show at most about this many answers
    #[arg(long, value_name = "N")]
    limit: Option<NonZero<usize>>,
    #[command(flatten)]
    output: OutputArguments,
}

#[derive(clap::Args)]
pub struct OutputArguments {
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

// Shared by `refs` and `callers`.
#[derive(clap::Args)]
pub struct FilterArguments {
    /// List only the uses in this file or folder. May be repeated
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List only the uses in this project. May be repeated
    #[arg(long = "project", value_name = "NAME")]
    projects: Vec<String>,
    /// Whether to list the uses in tests
    #[arg(long, value_name = "HOW", default_value = Tests::NAMES[0], value_parser = Tests::NAMES)]
    tests: String,
}

impl FilterArguments {
    fn filter(&self, viewpoint: &Viewpoint<'_>) -> Result<UseFilter> {
        let projects: Vec<_> =
            self.projects.iter().map(|name| ProjectPath::new(name, b"")).collect();
        let mut paths = Vec::new();
        for typed in &self.paths {
            let places = viewpoint.resolve(typed)?.into_iter().map(|place| place.target);
            paths.extend(
                places
                    .filter(|place| projects.is_empty() || self.projects.contains(&place.project)),
            );
        }
        if self.paths.is_empty() {
            paths = projects;
        } else if paths.is_empty() {
            bail!("no --path is in a project that --project names");
        }
        Ok(UseFilter { paths, tests: Tests::from_name(&self.tests).unwrap_or_default() })
    }
}

impl OutputArguments {
    /// A printer on the index that covers `path`, or else the current folder.
    fn printer<'a>(&self, backend: &'a Backend, path: Option<&Path>) -> Result<Printer<'a>> {
        let viewpoint = backend.open(path, self.rev.as_deref())?;
        Ok(Printer::new(viewpoint, Output::new(self.color), self.json, self.group))
    }
}

/// The file, line and any column that `target` names, unless it is a name.
fn position(target: &str) -> Option<(&Path, usize, Option<usize>)> {
    fn numbered(text: &str) -> Option<(&str, usize)> {
        let (prefix, number) = text.rsplit_once(':')?;
        Some((prefix, number.parse().ok()?))
    }
    // Compilers end a position with a colon.
    let (before, last) = numbered(target.trim_end_matches(':'))?;
    Some(match numbered(before) {
        Some((path, line)) => (Path::new(path), line, Some(last)),
        None => (Path::new(before), last, None),
    })
}

fn parse_target(viewpoint: &Viewpoint<'_>, typed: &str) -> Result<Target> {
    let Some((path, line, column)) = position(typed) else {
        anyhow::ensure!(!typed.trim().is_empty(), "the target is empty");
        return Ok(Target::Name(typed.to_owned()));
    };
    let file = viewpoint.resolve_file(path)?;
    require_analysis(viewpoint, &file)?;
    let file = file.target;
    Ok(match column {
        Some(column) => Target::Position(Position { file, line, column }),
        None => Target::Line { file, line },
    })
}

impl TargetArguments {
    /// The request, and a printer for its answer.
    fn prepare<'a>(
        &self,
        backend: &'a Backend,
        default_limit: usize,
    ) -> Result<(navigation::Question, Printer<'a>)> {
        let printer =
            self.output.printer(backend, position(&self.target).map(|(path, ..)| path))?;
        let target = parse_target(&printer.viewpoint, &self.target)?;
        let limit = self.limit.map_or(default_limit, NonZero::get);
        let question =
            navigation::Question::new(target, printer.viewpoint.scope(Vec::new()), limit);
        Ok((question, printer))
    }
}

/// Fails if there was no name to look for.
fn require_name(name: &str) -> Result<()> {
    anyhow::ensure!(!name.is_empty(), "there is no name at that position");
    Ok(())
}
