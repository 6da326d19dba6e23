//! `definition`, `references`, `callers`, `callees` and `hierarchy`

mod question;
mod symbols;
pub mod systems;

use axum::Json;
use serde::Serialize;
use srcdex_api::collect;
use srcdex_api::navigation::{
    self, CallPathRequest, CallRequest, DefinitionRequest, Description, Direction,
    ReferenceRequest, Role,
};
use utoipa::ToSchema;

use self::question::{Caveats, FilterParams, QuestionParams};
use self::symbols::{Definition, Occurrence};
use crate::view::Workload;
use crate::{Error, Params, Result, View};

/// What a name may stand for.
#[derive(Serialize, ToSchema)]
pub struct Resolution {
    /// What was looked for. Empty if no name stands at the position.
    name: String,
    /// The likeliest first.
    definitions: Vec<Candidate>,
    /// For a record that a `defm` makes: each `defm` within that one, and at last its `def`.
    made_by: Vec<Definition>,
    /// Whether the source singles out the first. If not, all are guesses.
    certain: bool,
    /// Whether the source shows that the name is defined outside the index.
    external: bool,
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
        QuestionParams,
        ("declaration" = Option<bool>, Query, description = "Prefer declarations"),
        ("n" = Option<usize>, Query, description = "The most definitions: 20"),
    ),
    responses((status = 200, body = Resolution), (status = "default", body = Error))
)]
pub async fn definition(view: View, params: Params) -> Result<Json<Resolution>> {
    let request = DefinitionRequest {
        question: question::parse(&view, &params, 20)?,
        declarations: params.flag("declaration")?,
        describe: usize::MAX,
    };
    let answer =
        view.run(Workload::Search, move |service| Ok(service.definitions(&request)?)).await?;
    let described = answer.symbols.into_iter().zip(answer.descriptions);
    let definitions = described.map(|(symbol, Description { signature, documentation })| {
        Candidate { definition: symbol.into(), signature, documentation }
    });
    Ok(Json(Resolution {
        name: answer.name,
        definitions: definitions.collect(),
        made_by: answer.made_by.into_iter().map(Definition::from).collect(),
        certain: answer.is_certain,
        external: answer.is_external,
        more: answer.is_cut,
        caveats: answer.caveats.into(),
    }))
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
    /// How many uses take its address, and may write it though their role is `use`.
    possible_writes: usize,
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
        QuestionParams,
        FilterParams,
        ("n" = Option<usize>, Query, description = "The most uses: 1,000"),
    ),
    responses((status = 200, body = References), (status = "default", body = Error))
)]
pub async fn references(view: View, params: Params) -> Result<Json<References>> {
    let request = ReferenceRequest {
        question: question::parse(&view, &params, 1000)?,
        roles: Role::ALL.into(),
    };
    view.run(Workload::Search, move |service| {
        let (mut references, summary) = collect(|sink| service.references(&request, sink))?;
        references.sort_by_key(|reference| reference.role);
        let references = references.into_iter().map(|reference| Reference {
            role: reference.role.name(),
            kind: reference.kind.map(|kind| kind.name()),
            occurrence: reference.location.into(),
        });
        Ok(Json(References {
            name: summary.name,
            symbol: summary.symbol.map(Definition::from),
            references: references.collect(),
            unread_files: summary.unread_files,
            possible_writes: summary.possible_writes,
            caveats: summary.caveats.into(),
        }))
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
    /// The method of a base or an interface, or the pointer, through which they may reach it.
    through: Option<String>,
    /// Whether that is a pointer.
    indirect: bool,
    /// Whether it is expanded elsewhere in the tree.
    repeated: bool,
    #[schema(no_recursion)]
    calls: Vec<Call>,
}

impl From<navigation::Call> for Call {
    fn from(call: navigation::Call) -> Call {
        Call {
            name: call.name,
            function: call.function.map(Definition::from),
            sites: call.sites.into_iter().map(Occurrence::from).collect(),
            certain: call.is_certain,
            through: call.through,
            indirect: call.is_indirect,
            repeated: call.is_repeated,
            calls: call.calls.into_iter().map(Call::from).collect(),
        }
    }
}

async fn calls(view: View, params: Params, direction: Direction) -> Result<Json<CallTree>> {
    let depth = params.number("depth", 1..=10)?.unwrap_or(1);
    let to = params
        .string("to")?
        .filter(|_| direction == Direction::Callees)
        .map(navigation::Target::Name);
    let question = question::parse(&view, &params, if to.is_some() { 10 } else { 1000 })?;
    let find = move |service: &dyn srcdex_api::Service| match to {
        Some(to) => Ok(service.call_paths(&CallPathRequest { question, to })?),
        None => Ok(service.calls(&CallRequest { question, direction, depth })?),
    };
    let tree = view.run(Workload::Search, find).await?;
    Ok(Json(CallTree {
        name: tree.name,
        root: tree.root.map(Definition::from),
        calls: tree.calls.into_iter().map(Call::from).collect(),
        more: tree.is_cut,
        caveats: tree.caveats.into(),
    }))
}

/// Finds the functions that call a function.
#[utoipa::path(
    get,
    path = "/callers",
    params(
        QuestionParams,
        FilterParams,
        ("depth" = Option<usize>, Query, description = "How many levels: 1, up to 10"),
        ("n" = Option<usize>, Query, description = "The most calls in the whole tree: 1,000"),
    ),
    responses((status = 200, body = CallTree), (status = "default", body = Error))
)]
pub async fn callers(view: View, params: Params) -> Result<Json<CallTree>> {
    calls(view, params, Direction::Callers).await
}

/// Finds the functions that a function calls.
#[utoipa::path(
    get,
    path = "/callees",
    params(
        QuestionParams,
        ("to" = Option<String>, Query, description = "Only the shortest paths to this function: `n`, or 10"),
        ("depth" = Option<usize>, Query, description = "How many levels: 1, up to 10"),
        ("n" = Option<usize>, Query, description = "The most calls in the whole tree: 1,000"),
    ),
    responses((status = 200, body = CallTree), (status = "default", body = Error))
)]
pub async fn callees(view: View, params: Params) -> Result<Json<CallTree>> {
    calls(view, params, Direction::Callees).await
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
    /// The table that holds an implementation, or the value that a record sets.
    note: Option<String>,
}

/// Finds base and derived types, or overridden and overriding methods.
#[utoipa::path(
    get,
    path = "/hierarchy",
    params(
        QuestionParams, ("n" = Option<usize>, Query, description = "The most relatives: 1,000")),
    responses((status = 200, body = Hierarchy), (status = "default", body = Error))
)]
pub async fn hierarchy(view: View, params: Params) -> Result<Json<Hierarchy>> {
    let question = question::parse(&view, &params, 1000)?;
    let answer =
        view.run(Workload::Search, move |service| Ok(service.hierarchy(&question)?)).await?;
    let relative = |navigation::Relative { symbol, distance, note }| Relative {
        definition: symbol.into(),
        distance,
        note,
    };
    Ok(Json(Hierarchy {
        root: answer.root.map(Definition::from),
        above: answer.above.into_iter().map(relative).collect(),
        below: answer.below.into_iter().map(relative).collect(),
        more: answer.is_cut,
        caveats: answer.caveats.into(),
    }))
}
