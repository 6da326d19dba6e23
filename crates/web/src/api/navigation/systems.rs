//! `trace` and `builds`

use axum::Json;
use serde::Serialize;
use srcdex_api::navigation::{self, TraceRequest};
use utoipa::ToSchema;

use super::question::Caveats;
use super::symbols::Occurrence;
use crate::search::parse_scope;
use crate::view::Workload;
use crate::{Error, Params, Result, View};

/// The frames of a stack trace, in its order.
#[derive(Serialize, ToSchema)]
pub struct Trace {
    frames: Vec<Frame>,
    #[serde(flatten)]
    caveats: Caveats,
}

#[derive(Serialize, ToSchema)]
struct Frame {
    /// The line of the trace that it starts on.
    number: usize,
    function: Option<String>,
    /// Null if it is not in the index.
    source: Option<Occurrence>,
    /// Why `source` is missing, or is not certain.
    remark: Option<&'static str>,
}

/// Finds the source of each frame of a stack trace.
#[utoipa::path(
    get,
    path = "/trace",
    params(
        ("text" = String, Query, description = "The trace"),
        ("project" = Option<Vec<String>>, Query, description = "Look only in these projects"),
        ("rev" = Option<String>, Query, description = "An indexed revision"),
    ),
    responses((status = 200, body = Trace), (status = "default", body = Error))
)]
pub async fn trace(view: View, params: Params) -> Result<Json<Trace>> {
    let request =
        TraceRequest { text: params.required("text")?.to_owned(), scope: parse_scope(&params)? };
    let trace = view.run(Workload::Search, move |service| Ok(service.trace(&request)?)).await?;
    let frames = trace.frames.into_iter().map(|frame| Frame {
        remark: frame.remark(),
        number: frame.number,
        function: frame.function,
        source: frame.link.map(|link| link.location.into()),
    });
    Ok(Json(Trace { frames: frames.collect(), caveats: trace.caveats.into() }))
}

/// How Kbuild's makefiles build a file.
#[derive(Serialize, ToSchema)]
pub struct Builds {
    /// The options that it needs, in words. Empty if it needs none.
    condition: String,
    /// From the nearest makefile upwards.
    steps: Vec<BuildStep>,
}

#[derive(Serialize, ToSchema)]
struct BuildStep {
    #[serde(flatten)]
    occurrence: Occurrence,
    /// One that must be off starts with `!`.
    options: Vec<String>,
    /// One step of each level must be taken.
    level: usize,
}

/// Finds the lines of makefiles that build a file.
#[utoipa::path(
    get,
    path = "/builds",
    params(
        ("path" = String, Query, description = "/project/path"),
        ("rev" = Option<String>, Query, description = "An indexed revision"),
    ),
    responses((status = 200, body = Builds), (status = "default", body = Error))
)]
pub async fn builds(view: View, params: Params) -> Result<Json<Builds>> {
    let file = view.address(params.required("path")?.as_bytes())?.at(params.text("rev")?);
    let steps = view.run(Workload::Read, move |service| Ok(service.build_steps(&file)?)).await?;
    let condition = navigation::BuildStep::condition_text(&steps);
    let steps = steps.into_iter().map(|step| BuildStep {
        occurrence: step.location.into(),
        options: step.options,
        level: step.level,
    });
    Ok(Json(Builds { condition, steps: steps.collect() }))
}
