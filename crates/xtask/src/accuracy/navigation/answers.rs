//! Asking the real binary.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

use super::findings::{Position, Use};
use super::grader::Outcome;
use crate::accuracy::binary::Srcdex;

/// How many answers are looked at.
pub const LIMIT: usize = 5;
/// For how many uses of each tree `refs` is run. It takes far longer than `def`.
const MAX_REFERENCE_CHECKS: usize = 200;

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
    /// Whether srcdex said that the name is defined outside the index.
    pub is_outside: bool,
}

/// One line of `srcdex refs --json`.
#[derive(serde::Deserialize)]
struct Reference {
    #[serde(flatten)]
    place: Position,
    role: String,
}

impl Srcdex {
    /// Runs `srcdex def` for the position and the name of each of `uses`.
    pub fn ask(&self, uses: &[Use]) -> Result<Vec<Reply>> {
        let run_def = |target: &str| self.run(&["def", "--limit", &LIMIT.to_string()], target);
        let mut names = HashMap::<&String, Vec<Answer>>::new();
        let mut replies = Vec::new();
        for Use { position, name, .. } in uses {
            let run = run_def(&position.to_string())?;
            if !names.contains_key(name) {
                names.insert(name, run_def(name)?.json_lines()?);
            }
            replies.push(Reply {
                by_position: run.json_lines()?,
                by_name: names[name].clone(),
                seconds: run.wall_seconds,
                is_outside: run.stderr.contains("outside the index"),
            });
        }
        Ok(replies)
    }

    /// Records how `srcdex refs` of the compiler's symbol lists each of the first uses.
    pub fn check_references(&self, outcomes: &mut [Outcome<'_>]) -> Result<()> {
        for outcome in outcomes.iter_mut().take(MAX_REFERENCE_CHECKS) {
            let right = outcome.by_position.map(|rank| &outcome.reply.by_position[rank].place);
            // A whole file has no name to ask about, and a generated one is not in the tree.
            let is_name = |place: &&Position| {
                (place.line, place.column) != (1, 1) && Path::new(&place.path).is_relative()
            };
            let Some(symbol) = right.or(outcome.used.places.first()).filter(is_name) else {
                continue;
            };
            // `refs` refuses a place without a name, such as an anonymous default export.
            let run = self.run(&["refs"], &symbol.to_string()).ok();
            let references: Vec<Reference> = run.map_or(Ok(Vec::new()), |run| run.json_lines())?;
            let listed = references.iter().find(|listed| listed.place == outcome.used.position);
            outcome.listing = Some(match listed {
                Some(listed) if listed.role == "unresolved" => Listing::Unresolved,
                Some(_) => Listing::Resolved,
                None => Listing::Missing,
            });
        }
        Ok(())
    }
}

/// How `refs` shows a use.
#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    Resolved,
    Unresolved,
    Missing,
}
