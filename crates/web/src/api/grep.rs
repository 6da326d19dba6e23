//! `grep`

use std::ops::ControlFlow;

use axum::Json;
use serde::Serialize;
use srcdex_api::grep::{Case, GrepOptions, GrepRequest, PatternOptions};
use srcdex_api::{ProjectPath, Scope, Service};
use utoipa::ToSchema;

use super::search::LineResult;
use super::wire::{Gap, JsonPath};
use crate::params::invalid;
use crate::search::MAX_ROW_BYTES;
use crate::view::Workload;
use crate::{Error, Params, Result, View};

/// The lines that ripgrep would find, by path.
#[derive(Serialize, ToSchema)]
pub struct GrepResults {
    files: Vec<GrepFile>,
    /// Whether the limit left lines out.
    more: bool,
    gaps: Vec<Gap>,
}

#[derive(Serialize, ToSchema)]
struct GrepFile {
    #[serde(flatten)]
    place: JsonPath,
    /// Only line feeds end them. The lines of a match that spans several come as one.
    lines: Vec<LineResult>,
}

/// Finds lines with a regex in ripgrep's dialect.
#[utoipa::path(
    get,
    path = "/grep",
    params(
        ("pattern" = String, Query, description = "The regex"),
        ("path" = Option<Vec<String>>, Query, description = "Only these files and folders, each as /project/path"),
        ("case" = Option<String>, Query, description = "yes (the default), no or smart"),
        ("fixed" = Option<bool>, Query, description = "The pattern is plain text"),
        ("word" = Option<bool>, Query, description = "Only whole words match"),
        ("multiline" = Option<bool>, Query, description = "A match may span lines"),
        ("context" = Option<usize>, Query, description = "Lines around each match: 0, up to 100"),
        ("n" = Option<usize>, Query, description = "The most lines in all: 1,000, up to 20,000"),
    ),
    responses((status = 200, body = GrepResults), (status = "default", body = Error))
)]
pub async fn grep(view: View, params: Params) -> Result<Json<GrepResults>> {
    view.clone().run(Workload::Search, move |service| run(&view, service, &params).map(Json)).await
}

fn parse_request(view: &View, params: &Params, limit: usize) -> Result<GrepRequest> {
    let case = match params.text("case")? {
        Some("yes") | None => Case::Sensitive,
        Some("no") => Case::Insensitive,
        Some("smart") => Case::Smart,
        Some(other) => return Err(invalid("case", "yes, no or smart", other)),
    };
    let syntax = PatternOptions {
        case,
        fixed_strings: params.flag("fixed")?,
        word: params.flag("word")?,
        multiline: params.flag("multiline")?,
        ..PatternOptions::default()
    };
    let context = params.number("context", 0..=100)?.unwrap_or(0);
    let mut paths =
        params.all_bytes("path").map(|path| view.address(path)).collect::<Result<Vec<_>>>()?;
    if paths.contains(&ProjectPath::default()) {
        paths.clear();
    }
    Ok(GrepRequest {
        patterns: vec![params.required("pattern")?.to_owned()],
        syntax,
        options: GrepOptions {
            before: context,
            after: context,
            // One line over the limit shows that there are more.
            max_count: Some(limit + 1),
            locate_matches: true,
            invert: false,
        },
        scope: Scope { paths, ..Scope::default() },
        max_lines: Some(limit),
        ..GrepRequest::default()
    })
}

fn run(view: &View, service: &dyn Service, params: &Params) -> Result<GrepResults> {
    let limit = params.number("n", 1..=20_000)?.unwrap_or(1000);
    let mut files = Vec::new();
    let mut lines_left = limit;
    let mut more = false;
    let summary = service.grep(&parse_request(view, params, limit)?, &mut |file| {
        more |= file.lines.len() > lines_left;
        let lines = file.lines.iter().take(lines_left).map(|line| {
            let mut row = file.row(line);
            row.cut_to(MAX_ROW_BYTES);
            LineResult::from(row)
        });
        let lines: Vec<_> = lines.collect();
        lines_left -= lines.len();
        if !lines.is_empty() {
            files.push(GrepFile { place: JsonPath::from(&file.file), lines });
        }
        ControlFlow::Continue(())
    })?;
    Ok(GrepResults { files, more, gaps: Gap::list(&summary.caveats) })
}
