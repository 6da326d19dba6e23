//! `definition`, `references`, `callers`, `callees` and `hierarchy`

use axum::Json;
use serde::Serialize;
use srcdex_engine::Index;
use srcdex_navigate::{self as navigate, Navigator, Position, Target};
use utoipa::{IntoParams, ToSchema};

use super::wire::{Gap, Place, at_revision, ranges};
use crate::search::{MOST, gaps, select};
use crate::{Address, Error, Params, Result, View};

const MOST_ANSWERS: usize = 20_000;

/// A name or a position, and where to look.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
struct Question {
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
struct Asked<'a> {
    navigator: Navigator<'a>,
    target: Target<'a>,
    caveats: Caveats,
}

/// Why an answer may lack something.
#[derive(Serialize, ToSchema)]
struct Caveats {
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
            line: params.number("line", 1..=MOST)?,
            column: params.number("column", 1..=MOST)?,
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
        let gaps = gaps(projects.iter().copied())?.into_iter().map(Gap::from).collect();
        let navigator = Navigator::new(index).within(projects);
        Ok(Asked { navigator, target, caveats: Caveats { notices, gaps } })
    }
}

/// Gives `answer` the question in `params`, and the limit `n`.
async fn ask<T: Send + 'static>(
    (view, params): (View, Params),
    default_limit: usize,
    answer: impl FnOnce(Asked<'_>, usize) -> Result<T> + Send + 'static,
) -> Result<Json<T>> {
    let question = Question::new(&params)?;
    let limit = params.number("n", 1..=MOST_ANSWERS)?.unwrap_or(default_limit);
    view.run_search(move |index| answer(question.on(index, &params)?, limit).map(Json)).await
}

/// A name where it stands.
#[derive(Serialize, ToSchema)]
struct Occurrence {
    #[serde(flatten)]
    place: Place,
    line: usize,
    /// In characters, from 1.
    column: usize,
    /// The line, or the part of a very long one around the name.
    text: String,
    /// The range of `text` that the name takes.
    matches: Vec<[usize; 2]>,
    /// The function that it is in.
    scope: Option<String>,
}

impl From<navigate::Location<'_>> for Occurrence {
    fn from(
        navigate::Location { position, text, mark, scope, .. }: navigate::Location<'_>,
    ) -> Self {
        let Position { project, path, line, column } = position;
        let (place, matches) =
            (Place::new(project.name(), &path), ranges(text.as_bytes(), &[mark]));
        Occurrence { place, line, column, text, matches, scope }
    }
}

/// A definition or a declaration.
#[derive(Serialize, ToSchema)]
struct Definition {
    name: String,
    /// Universal Ctags' long name, or `argument`.
    kind: &'static str,
    /// The qualified name of what encloses it.
    container: Option<String>,
    language: &'static str,
    #[serde(flatten)]
    occurrence: Occurrence,
    /// The first and last line of the whole construct.
    start_line: usize,
    end_line: usize,
}

impl From<navigate::Symbol<'_>> for Definition {
    fn from(symbol: navigate::Symbol<'_>) -> Definition {
        Definition {
            name: symbol.name,
            kind: symbol.kind.name(),
            container: symbol.container,
            language: symbol.language.name(),
            occurrence: symbol.location.into(),
            start_line: symbol.first_line,
            end_line: symbol.last_line,
        }
    }
}

/// What a name may stand for.
#[derive(Serialize, ToSchema)]
pub struct Resolution {
    /// What was looked for. Empty if no name stands at the position.
    name: String,
    /// The likeliest first.
    definitions: Vec<Candidate>,
    /// Whether the source singles out the first. If not, all are guesses.
    certain: bool,
    /// Whether the limit left some out.
    more: bool,
    #[serde(flatten)]
    caveats: Caveats,
}

#[derive(Serialize, ToSchema)]
struct Candidate {
    #[serde(flatten)]
    definition: Definition,
    /// Its declaration as it is written, without any body.
    signature: String,
    /// Its comment, without the markers.
    documentation: Option<String>,
}

/// Finds the definition of a name.
#[utoipa::path(
    get,
    path = "/definition",
    params(
        Question,
        ("declaration" = Option<bool>, Query, description = "Prefer declarations"),
        ("n" = Option<usize>, Query, description = "The most definitions: 20"),
    ),
    responses((status = 200, body = Resolution), (status = "default", body = Error))
)]
pub async fn definition(view: View, params: Params) -> Result<Json<Resolution>> {
    let declaration = params.flag("declaration")?;
    ask((view, params), 20, move |Asked { navigator, target, caveats }, limit| {
        let found = match declaration {
            true => navigator.declarations(&target, limit)?,
            false => navigator.definitions(&target, limit)?,
        };
        let definitions = found.symbols.into_iter().map(|symbol| {
            let navigate::Description { signature, documentation } = navigator.describe(&symbol)?;
            Ok(Candidate { definition: symbol.into(), signature, documentation })
        });
        let (definitions, certain) = (definitions.collect::<Result<_>>()?, found.is_certain);
        Ok(Resolution { name: found.name, definitions, certain, more: found.is_cut, caveats })
    })
    .await
}

/// The occurrences of a name, or of one symbol.
#[derive(Serialize, ToSchema)]
pub struct References {
    /// What was looked for. Empty if no name stands at the position.
    name: String,
    /// What they were narrowed to. If null, they are all that have the name.
    symbol: Option<Definition>,
    /// By role, then the nearest file first, then by line.
    references: Vec<Reference>,
    /// How many files with the name were not read, since the limit was reached.
    unread_files: usize,
    #[serde(flatten)]
    caveats: Caveats,
}

#[derive(Serialize, ToSchema)]
struct Reference {
    /// definition, declaration, call, write, use; or unresolved, if only the name is known to agree.
    role: &'static str,
    /// That of a definition or declaration.
    kind: Option<&'static str>,
    #[serde(flatten)]
    occurrence: Occurrence,
}

/// Finds the uses of a name, or of the one symbol at a position.
#[utoipa::path(
    get,
    path = "/references",
    params(
        Question,
        ("n" = Option<usize>, Query, description = "No more files are read once there are this many: 1,000"),
    ),
    responses((status = 200, body = References), (status = "default", body = Error))
)]
pub async fn references(view: View, params: Params) -> Result<Json<References>> {
    ask((view, params), 1000, |Asked { navigator, target, caveats }, limit| {
        let found = navigator.references(&target, limit)?;
        let references = found.references.into_iter().map(|own| Reference {
            role: own.role.name(),
            kind: own.kind.map(|kind| kind.name()),
            occurrence: own.location.into(),
        });
        Ok(References {
            name: found.name,
            symbol: found.symbol.map(Definition::from),
            references: references.collect(),
            unread_files: found.unread_files,
            caveats,
        })
    })
    .await
}

/// Callers or callees, to some depth.
#[derive(Serialize, ToSchema)]
pub struct CallTree {
    /// What was looked for. Empty if no name stands at the position.
    name: String,
    /// Null unless it stands for just one function.
    root: Option<Definition>,
    /// The certain ones first.
    calls: Vec<Call>,
    /// Whether the limit left some out.
    more: bool,
    #[serde(flatten)]
    caveats: Caveats,
}

/// A function that calls, or is called by, the one above it.
#[derive(Serialize, ToSchema)]
struct Call {
    /// Empty for calls outside every function.
    name: String,
    /// Null if the index neither defines nor declares it.
    function: Option<Definition>,
    /// Where the calls stand, in the caller.
    sites: Vec<Occurrence>,
    /// Whether the source shows that they mean this function, and not another of its name.
    certain: bool,
    /// Whether it is expanded elsewhere in the tree.
    repeated: bool,
    #[schema(no_recursion)]
    calls: Vec<Call>,
}

impl From<navigate::Call<'_>> for Call {
    fn from(call: navigate::Call<'_>) -> Call {
        Call {
            name: call.name,
            function: call.function.map(Definition::from),
            sites: call.sites.into_iter().map(Occurrence::from).collect(),
            certain: call.is_certain,
            repeated: call.is_repeated,
            calls: call.calls.into_iter().map(Call::from).collect(),
        }
    }
}

async fn calls(view: View, params: Params, are_callers: bool) -> Result<Json<CallTree>> {
    let depth = params.number("depth", 1..=10)?.unwrap_or(1);
    ask((view, params), 1000, move |Asked { navigator, target, caveats }, limit| {
        let tree = match are_callers {
            true => navigator.callers(&target, depth, limit)?,
            false => navigator.callees(&target, depth, limit)?,
        };
        let (root, calls) =
            (tree.root.map(Definition::from), tree.calls.into_iter().map(Call::from));
        Ok(CallTree { name: tree.name, root, calls: calls.collect(), more: tree.is_cut, caveats })
    })
    .await
}

/// Finds the functions that call a function.
#[utoipa::path(
    get,
    path = "/callers",
    params(
        Question,
        ("depth" = Option<usize>, Query, description = "How many levels: 1, up to 10"),
        ("n" = Option<usize>, Query, description = "The most calls in the whole tree: 1,000"),
    ),
    responses((status = 200, body = CallTree), (status = "default", body = Error))
)]
pub async fn callers(view: View, params: Params) -> Result<Json<CallTree>> {
    calls(view, params, true).await
}

/// Finds the functions that a function calls.
#[utoipa::path(
    get,
    path = "/callees",
    params(
        Question,
        ("depth" = Option<usize>, Query, description = "How many levels: 1, up to 10"),
        ("n" = Option<usize>, Query, description = "The most calls in the whole tree: 1,000"),
    ),
    responses((status = 200, body = CallTree), (status = "default", body = Error))
)]
pub async fn callees(view: View, params: Params) -> Result<Json<CallTree>> {
    calls(view, params, false).await
}

/// A type's or a method's place in its hierarchy.
#[derive(Serialize, ToSchema)]
pub struct Hierarchy {
    /// Null unless the question stands for just one type or method.
    root: Option<Definition>,
    /// Its bases, or the methods that it overrides.
    above: Vec<Relative>,
    /// The types derived from it, or the methods that override it.
    below: Vec<Relative>,
    /// Whether the limit left some out.
    more: bool,
    #[serde(flatten)]
    caveats: Caveats,
}

/// Each comes before those that are reached through it.
#[derive(Serialize, ToSchema)]
struct Relative {
    #[serde(flatten)]
    definition: Definition,
    /// 1 for a direct base or derived type.
    distance: usize,
}

/// Finds base and derived types, or overridden and overriding methods.
#[utoipa::path(
    get,
    path = "/hierarchy",
    params(Question, ("n" = Option<usize>, Query, description = "The most relatives: 1,000")),
    responses((status = 200, body = Hierarchy), (status = "default", body = Error))
)]
pub async fn hierarchy(view: View, params: Params) -> Result<Json<Hierarchy>> {
    ask((view, params), 1000, |Asked { navigator, target, caveats }, limit| {
        let found = navigator.hierarchy(&target, limit)?;
        let [above, below] = [found.above, found.below].map(|relatives| {
            let each = relatives.into_iter();
            each.map(|own| Relative { definition: own.symbol.into(), distance: own.distance })
                .collect()
        });
        let root = found.root.map(Definition::from);
        Ok(Hierarchy { root, above, below, more: found.is_cut, caveats })
    })
    .await
}
