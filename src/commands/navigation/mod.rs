//! `srcdex def`, `refs`, `callers`, `callees` and `hierarchy`.

pub mod calls;
pub mod definitions;
pub mod hierarchy;
mod printer;
pub mod references;

use std::num::NonZero;
use std::path::Path;

use anyhow::{Result, bail};
use srcdex_navigate::{Navigator, Position, Target};

use self::printer::Printer;
use super::{Outcome, report_gaps};
use crate::location::Location;
use crate::output::{ColorChoice, Painter};
use crate::viewpoint::Viewpoint;

// The arguments that they all take. A doc comment here would replace their summaries.
#[derive(clap::Args)]
pub struct Question {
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

impl Question {
    fn limit_or(&self, default: usize) -> usize {
        self.limit.map_or(default, NonZero::get)
    }

    /// The file, line and column that the target names, unless it is a name.
    fn position(&self) -> Result<Option<(&Path, usize, usize)>> {
        fn numbered(text: &str) -> Option<(&str, usize)> {
            let (rest, number) = text.rsplit_once(':')?;
            Some((rest, number.parse().ok()?))
        }
        // Compilers end a position with a colon.
        let Some((rest, column)) = numbered(self.target.trim_end_matches(':')) else {
            return Ok(None);
        };
        match numbered(rest) {
            Some((path, line)) => Ok(Some((Path::new(path), line, column))),
            None => bail!("{}: a position needs a column too: FILE:LINE:COLUMN", self.target),
        }
    }

    /// Runs `answer`, which pushes its lines to the printer and says whether it found any.
    fn ask(
        &self,
        location: &Location,
        answer: impl for<'a> FnOnce(&Navigator<'a>, &Target<'a>, &mut Printer<'_>) -> Result<bool>,
    ) -> Result<Outcome> {
        let position = self.position()?;
        let index = &*location.open(position.map(|(path, ..)| path))?;
        let viewpoint = Viewpoint::new(index, &location.current).at(self.rev.as_deref())?;
        let target = match position {
            Some((path, line, column)) => {
                let file = viewpoint.resolve_file(path)?;
                Target::Position(Position {
                    project: file.project,
                    path: file.path.into(),
                    line,
                    column,
                })
            }
            None if self.target.trim().is_empty() => bail!("the target is empty"),
            None => Target::Name(self.target.clone()),
        };
        let places = viewpoint.all_places();
        let navigator = Navigator::new(index).within(places.iter().map(|place| place.0).collect());
        let painter = Painter::new(self.color);
        let mut printer =
            Printer::new(&viewpoint, painter, self.json, self.group || painter.is_terminal);
        let found = answer(&navigator, &target, &mut printer)?;
        printer.finish()?;
        report_gaps(&viewpoint, &navigator.gaps(&target)?);
        // Freeing what it has read would only delay the end.
        std::mem::forget(navigator);
        Ok(Outcome::found_if(found))
    }
}

/// Fails if there was no name to look for.
fn require_name(name: &str) -> Result<()> {
    anyhow::ensure!(!name.is_empty(), "there is no name at that position");
    Ok(())
}
