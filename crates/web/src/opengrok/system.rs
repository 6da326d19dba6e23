//! `system` and `configuration`

use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::{Value, json};
use srcdex_api::status::StatusRequest;

use super::admin::Admin;
use super::projects::{lookup, visible_projects};

use super::{JavaTime, PathParams};
use crate::search::{DEFAULT_FILES, DEFAULT_ROWS};
use crate::view::Workload;
use crate::{Error, Result, View};

pub async fn index_time(view: View) -> Result<Json<JavaTime>> {
    let latest = visible_projects(&view)?.iter().map(|project| project.checked_at).max();
    Ok(Json(JavaTime(latest.ok_or_else(|| Error::not_found("no project is indexed"))?)))
}

pub async fn version() -> &'static str {
    concat!(env!("CARGO_PKG_VERSION"), " (srcdex)")
}

/// What OpenGrok's settings would be. They name the server's folders, so only an admin reads them.
async fn settings(view: &View) -> Result<[(&'static str, Value); 6]> {
    let request = StatusRequest { contents: true, ..StatusRequest::default() };
    let status = view.run(Workload::Read, move |service| Ok(service.status(&request)?)).await?;
    let mut parents = status.projects.iter().map(|status| status.project.root.as_ref()?.parent());
    let source_root =
        parents.next().filter(|&first| parents.all(|parent| parent == first)).flatten();
    let data_root = status.storage.and_then(|storage| std::path::absolute(storage.directory?).ok());
    Ok([
        ("sourceRoot", json!(source_root.map(|root| root.to_string_lossy()))),
        ("dataRoot", json!(data_root.unwrap_or_default().to_string_lossy())),
        ("projectsEnabled", json!(true)),
        ("allowLeadingWildcard", json!(true)),
        ("hitsPerPage", json!(DEFAULT_FILES)),
        ("contextLimit", json!(DEFAULT_ROWS)),
    ])
}

pub async fn setting(
    _: Admin,
    view: View,
    PathParams(name): PathParams<String>,
) -> Result<Response> {
    let settings = settings(&view).await?;
    if settings.iter().any(|(key, value)| *key == name && value.is_null()) {
        let advice = "the projects are not folders of one source root; list those that srcdex should pull with a `url`";
        return Err(Error::new(StatusCode::CONFLICT, advice));
    }
    lookup(&name, &settings)
}
