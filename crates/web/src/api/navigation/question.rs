//! What all the routes are asked, and where they look.

use axum::Json;
use serde::Serialize;
use srcdex_engine::Index;
use srcdex_navigate::{Navigator, Position, Target};
use utoipa::{IntoParams, ToSchema};

use crate::api::wire::{Gap, at_revision};
use crate::search::{MAX_NUMBER, select};
use crate::{Address, Error, Params, Result, View};

const MAX_ANSWERS: usize = 20_000;

/// A name or a position, and where to look.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Question {
    /// Whatever has this name, which may be qualified. Give this or a position.
    name: Option<String>,
    /// /project/path of a position
    #[param(value_type = Option<String>)]
    path: Option<Address>,
    /// Its line
    line: Option<usize>,
    /// Its column, in characters from 1
    column: Option<usize>,
    /// Look only in these projects
    project: Option<Vec<String>>,
    /// Look only in these groups of projects
    group: Option<Vec<String>>,
    /// An indexed revision; only the projects that have it are looked in
    rev: Option<String>,
}

/// A question, and where to look for its answer.
pub struct Asked<'a> {
    pub navigator: Navigator<'a>,
    pub target: Target<'a>,
    pub caveats: Caveats,
}

/// Why an answer may lack something.
#[derive(Serialize, ToSchema)]
pub struct Caveats {
    notices: Vec<String>,
    gaps: Vec<Gap>,
}

impl Question {
    fn new(params: &Params) -> Result<Question> {
        let text = |key| Result::Ok(params.text(key)?.map(str::to_owned));
        let all = |key| Result::Ok(Some(params.all(key)?.into_iter().map(str::to_owned).collect()));
        Ok(Question {
            name: text("name")?,
            path: params.bytes("path").map(Address::parse).transpose()?,
            line: params.number("line", 1..=MAX_NUMBER)?,
            column: params.number("column", 1..=MAX_NUMBER)?,
            project: all("project")?,
            group: all("group")?,
            rev: text("rev")?,
        })
    }

    fn on<'a>(self, index: &'a Index, params: &Params) -> Result<Asked<'a>> {
        let target = match (self.name, self.path, self.line, self.column) {
            (Some(name), None, None, None) => Target::Name(name),
            (None, Some(address), Some(line), Some(column)) => {
                let project = at_revision(address.project(index)?, params)?;
                address.within(project)?;
                Target::Position(Position { project, path: address.path, line, column })
            }
            _ => {
                return Err(Error::bad_request(
                    "give either `name`, or `path`, `line` and `column`",
                ));
            }
        };
        let (chosen, notices) =
            select(index, &self.project.unwrap_or_default(), &self.group.unwrap_or_default());
        let names: Vec<_> = chosen.projects().map(|project| project.name()).collect();
        let mut projects = Vec::new();
        for project in index.projects().filter(|own| names.binary_search(&own.name()).is_ok()) {
            projects.extend(self.rev.as_ref().map_or(Ok(Some(project)), |name| project.at(name))?);
        }
        if let Some(name) = self.rev.filter(|_| projects.is_empty()) {
            return Err(Error::not_found(format!("`{name}` is no indexed revision")));
        }
        let navigator = Navigator::new(index).within(projects);
        let gaps = Gap::list(&navigator.gaps(&target)?);
        Ok(Asked { navigator, target, caveats: Caveats { notices, gaps } })
    }
}

/// Gives `answer` the question in `params`, and the limit `n`.
pub async fn ask<T: Send + 'static>(
    (view, params): (View, Params),
    default_limit: usize,
    answer: impl FnOnce(Asked<'_>, usize) -> Result<T> + Send + 'static,
) -> Result<Json<T>> {
    let question = Question::new(&params)?;
    let limit = params.number("n", 1..=MAX_ANSWERS)?.unwrap_or(default_limit);
    view.run_search(move |index| answer(question.on(index, &params)?, limit).map(Json)).await
}
