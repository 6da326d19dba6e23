//! `definition`, `references`, `callers`, `callees` and `hierarchy`

mod question;
mod symbols;

use axum::Json;
use serde::Serialize;
use srcdex_navigate as navigate;
use utoipa::ToSchema;

use self::question::{Asked, Caveats, Question, ask};
use self::symbols::{Definition, Occurrence};
use crate::{Error, Params, Result, View};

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
        let definitions = definitions.collect::<Result<_>>()?;
        let certain = found.is_certain;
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
        ("n" = Option<usize>, Query, description = "The most uses: 1,000"),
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
        let root = tree.root.map(Definition::from);
        let calls = tree.calls.into_iter().map(Call::from);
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
