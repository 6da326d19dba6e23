//! The parameters and the caveats that all routes of navigation share.

use serde::Serialize;
use srcdex_api::navigation::{Position, Question, Target};
use utoipa::{IntoParams, ToSchema};

use crate::api::wire::Gap;
use crate::params::MAX_NUMBER;
use crate::search::{parse_scope, parse_use_filter};
use crate::{Error, Params, Result, View};

const MAX_ANSWERS: usize = 20_000;

/// A name or a position, and where to look.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only documents the parameters that `parse` reads")]
pub struct QuestionParams {
    /// Whatever has this name, which may be qualified. Give this or a position.
    name: Option<String>,
    /// /project/path of a position
    path: Option<String>,
    /// Its line
    line: Option<usize>,
    /// Its column, in characters from 1. Without one, the line's main name is meant.
    column: Option<usize>,
    /// Look only in these projects
    project: Option<Vec<String>>,
    /// Look only in these groups of projects
    group: Option<Vec<String>>,
    /// An indexed revision; only the projects that have it are looked in
    rev: Option<String>,
}

/// Which uses to list.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only documents the parameters that `parse` reads")]
pub struct FilterParams {
    /// List only the uses in these: /project or /project/path
    under: Option<Vec<String>>,
    /// The uses in tests: include, exclude or only
    tests: Option<String>,
}

/// Why an answer may lack something.
#[derive(Serialize, ToSchema)]
pub struct Caveats {
    notices: Vec<String>,
    gaps: Vec<Gap>,
}

impl From<srcdex_api::Caveats> for Caveats {
    fn from(caveats: srcdex_api::Caveats) -> Caveats {
        Caveats { gaps: Gap::list(&caveats), notices: caveats.notices }
    }
}

/// Reads [`QuestionParams`], and the limit `n`.
pub fn parse(view: &View, params: &Params, default_limit: usize) -> Result<Question> {
    let file = params.bytes("path").map(|path| view.address(path)).transpose()?;
    let line = params.number("line", 1..=MAX_NUMBER)?;
    let column = params.number("column", 1..=MAX_NUMBER)?;
    let limit = params.number("n", 1..=MAX_ANSWERS)?.unwrap_or(default_limit);
    let target = match (params.string("name")?, file, line, column) {
        (Some(name), None, None, None) => Target::Name(name),
        (None, Some(file), Some(line), Some(column)) => {
            Target::Position(Position { file, line, column })
        }
        (None, Some(file), Some(line), None) => Target::Line { file, line },
        _ => return Err(Error::bad_request("give either `name`, or `path` and `line`")),
    };
    Ok(Question {
        uses: parse_use_filter(view, params)?,
        ..Question::new(target, parse_scope(params)?, limit)
    })
}
