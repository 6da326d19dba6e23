//! `system` and `configuration`

use axum::Json;
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::{Value, json};
use srcdex_api::status::StatusRequest;

use super::admin::Admin;
use super::projects::{lookup, visible_projects};
use super::search::escaped;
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
) -> Result<Json<Value>> {
    lookup(&name, &settings(&view).await?)
}

/// As `java.beans.XMLEncoder` writes an object.
pub async fn configuration(_: Admin, view: View) -> Result<impl IntoResponse> {
    let mut xml =
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<java class=\"java.beans.XMLDecoder\">\n \
        <object class=\"org.opengrok.indexer.configuration.Configuration\">\n"
            .to_owned();
    for (name, value) in settings(&view).await? {
        let value = match value {
            Value::String(text) => format!("<string>{}</string>", escaped(&text)),
            Value::Bool(switch) => format!("<boolean>{switch}</boolean>"),
            Value::Number(number) => format!("<int>{number}</int>"),
            _ => continue,
        };
        xml += &format!("  <void property=\"{name}\">{value}</void>\n");
    }
    Ok(([(header::CONTENT_TYPE, "application/xml")], xml + " </object>\n</java>\n"))
}
