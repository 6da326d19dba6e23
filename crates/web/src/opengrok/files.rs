//! `file/content`, `file/genre`, `file/defs` and `list`

use axum::Json;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use srcdex_api::files::{self, FolderEntry, FolderRequest};
use srcdex_syntax::Kind;

use super::parse_path;
use crate::view::Workload;
use crate::{Error, Params, Result, View, address, download};

const TEXT: &str = "text/plain";
const BYTES: &str = "application/octet-stream";

pub async fn content(view: View, params: Params, headers: HeaderMap) -> Result<Response> {
    let path = parse_path(&view, &params)?;
    let accepted =
        headers.get(header::ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or("*/*");
    let accepts_any = accepted.contains("*/*");
    let accepts_bytes = accepts_any || accepted.contains(BYTES);
    let accepts_text = accepts_any || accepted.contains(TEXT) || accepted.contains("text/*");
    view.clone()
        .run(Workload::Read, move |service| {
            let format = service.stat(&path.at(None))?.file()?.format;
            let media_type = match format.language.is_text() && format.container.is_none() {
                true if accepts_text => TEXT,
                _ if accepts_bytes => BYTES,
                _ => {
                    let message =
                        format!("{path} is not of a type that `Accept` names; ask for {BYTES}");
                    return Err(Error::new(StatusCode::NOT_ACCEPTABLE, message));
                }
            };
            let content = download::open(&view, service, path.at(None), &headers)?.response;
            Ok(([(header::CONTENT_TYPE, media_type), (header::VARY, "accept")], content)
                .into_response())
        })
        .await
}

pub async fn genre(view: View, params: Params) -> Result<&'static str> {
    let path = parse_path(&view, &params)?;
    view.run(Workload::Read, move |service| match service.stat(&path.at(None))?.file()?.format {
        format if format.container.is_some() => Ok("XREFABLE"),
        format if format.language.is_text() => Ok("PLAIN"),
        _ => Err(Error::not_found(format!("{path} has no indexed text, and so no genre"))),
    })
    .await
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    r#type: String,
    signature: Option<String>,
    text: String,
    symbol: String,
    line_start: usize,
    line_end: usize,
    line: usize,
    namespace: Option<String>,
}

pub async fn definitions(view: View, params: Params) -> Result<Json<Vec<Definition>>> {
    let path = parse_path(&view, &params)?;
    view.run(Workload::Read, move |service| {
        let mut definitions = Vec::new();
        let mut function = None;
        for site in service.definition_sites(&path.at(None))? {
            let files::Definition { name, kind, line, container, mut signature, .. } =
                site.definition;
            let mut text = site.text.split_whitespace().collect::<Vec<_>>().join(" ");
            match (&signature, &function) {
                (_, Some((owner, parameters))) if kind == Kind::Argument => {
                    text = format!("{owner}{parameters}");
                    signature = Some(String::clone(parameters));
                }
                (Some(parameters), _) => function = Some((name.clone(), parameters.clone())),
                _ => {}
            }
            definitions.extend((!kind.is_declaration()).then(|| Definition {
                r#type: site.tag.to_string(),
                signature,
                text,
                symbol: name,
                line_start: site.columns.start,
                line_end: site.columns.end,
                line,
                namespace: container,
            }));
        }
        Ok(Json(definitions))
    })
    .await
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    path: String,
    num_lines: Option<u64>,
    loc: (),
    date: Option<i64>,
    description: (),
    path_description: &'static str,
    is_directory: bool,
    size: Option<u64>,
}

pub async fn list(view: View, params: Params) -> Result<Json<Vec<Entry>>> {
    let path = parse_path(&view, &params)?;
    let request = FolderRequest { folder: path.at(None), stats: true, ..FolderRequest::default() };
    view.run(Workload::Read, move |service| {
        let entry = |FolderEntry { name, is_folder, stats, .. }| {
            let stats = stats.unwrap_or_default();
            Entry {
                path: address::child(&path, &name).to_string(),
                num_lines: stats.lines,
                loc: (),
                date: (stats.modified != 0).then_some(stats.modified / 1_000_000),
                description: (),
                path_description: "",
                is_directory: is_folder,
                size: (!is_folder).then_some(stats.bytes),
            }
        };
        Ok(Json(service.folder(&request)?.entries.into_iter().map(entry).collect()))
    })
    .await
}
