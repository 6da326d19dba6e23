//! `system` and `configuration`

use axum::Json;
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::admin::Admin;
use super::search::escaped;
use super::{PathParams, java_time};
use crate::search::SearchRequest;
use crate::{Error, Result, View};

pub async fn index_time(view: View) -> Result<Json<String>> {
    let latest = view.index()?.projects().map(|project| project.checked_at()).max();
    Ok(Json(java_time(latest.ok_or_else(|| Error::not_found("no project is indexed"))?)))
}

pub async fn version() -> &'static str {
    concat!(env!("CARGO_PKG_VERSION"), " (srcdex)")
}

/// What OpenGrok's settings would be. They name the server's folders, so only an admin reads them.
fn settings(view: &View) -> Result<[(&'static str, Value); 6]> {
    let index = view.index()?;
    let page = SearchRequest::default();
    let parents: Vec<_> = index.projects().map(|project| project.root().parent()).collect();
    let root = parents.first().filter(|first| parents.iter().all(|own| own == *first));
    Ok([
        ("sourceRoot", json!(root.copied().flatten().map(|root| root.to_string_lossy()))),
        (
            "dataRoot",
            json!(
                std::path::absolute(&view.site.settings.directory)
                    .unwrap_or_default()
                    .to_string_lossy()
            ),
        ),
        ("projectsEnabled", json!(true)),
        ("allowLeadingWildcard", json!(true)),
        ("hitsPerPage", json!(page.page_size)),
        ("contextLimit", json!(page.lines_per_file)),
    ])
}

pub async fn setting(
    _: Admin,
    view: View,
    PathParams(name): PathParams<String>,
) -> Result<Json<Value>> {
    super::projects::lookup(&name, settings(&view)?)
}

/// As `java.beans.XMLEncoder` writes an object.
pub async fn configuration(_: Admin, view: View) -> Result<impl IntoResponse> {
    let mut xml =
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<java class=\"java.beans.XMLDecoder\">\n \
        <object class=\"org.opengrok.indexer.configuration.Configuration\">\n"
            .to_owned();
    for (name, value) in settings(&view)? {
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
