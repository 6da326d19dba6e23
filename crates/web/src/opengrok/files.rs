//! `file/content`, `file/genre`, `file/defs` and `list`

use axum::Json;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use srcdex_engine::Symbol;
use srcdex_engine::view::FileBytes;
use srcdex_syntax::Kind;
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;

use super::address;
use crate::{Error, Params, Result, View};

const TEXT: &str = "text/plain";
const BYTES: &str = "application/octet-stream";

pub async fn content(view: View, params: Params, headers: HeaderMap) -> Result<Response> {
    let address = address(&params)?;
    let accepted = headers.get(header::ACCEPT).and_then(|own| own.to_str().ok()).unwrap_or("*/*");
    let accepts_any = accepted.contains("*/*");
    let accepts_bytes = accepts_any || accepted.contains(BYTES);
    let accepts_text = accepts_any || accepted.contains(TEXT) || accepted.contains("text/*");
    let (kind, bytes) = view
        .run(move |index| {
            let file = address.file(index)?;
            let reading = index.reading(file.id)?;
            let kind = match reading.language.is_text() && reading.container.is_none() {
                true if accepts_text => TEXT,
                _ if accepts_bytes => BYTES,
                _ => {
                    let message =
                        format!("{address} is not of a type that `Accept` names; ask for {BYTES}");
                    return Err(Error::new(StatusCode::NOT_ACCEPTABLE, message));
                }
            };
            Ok((kind, index.bytes(file)?))
        })
        .await?;
    let (size, body) = match bytes {
        FileBytes::Stored(bytes) => (bytes.len() as u64, Body::from(bytes)),
        FileBytes::OnDisk(file, size) => {
            (size, Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file).take(size))))
        }
    };
    let size = [(header::CONTENT_LENGTH, size)];
    Ok(([(header::CONTENT_TYPE, kind), (header::VARY, "accept")], size, body).into_response())
}

pub async fn genre(view: View, params: Params) -> Result<&'static str> {
    let address = address(&params)?;
    view.run(move |index| match index.reading(address.file(index)?.id)? {
        reading if reading.container.is_some() => Ok("XREFABLE"),
        reading if reading.language.is_text() => Ok("PLAIN"),
        _ => Err(Error::not_found(format!("{address} has no indexed text, and so no genre"))),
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
    let address = address(&params)?;
    view.run(move |index| {
        let mut definitions = Vec::new();
        let mut function = None;
        for site in index.definition_sites(address.file(index)?.id)? {
            let Symbol { name, kind, line, container, mut signature, .. } = site.symbol;
            let mut text = site.text.split_whitespace().collect::<Vec<_>>().join(" ");
            match (&signature, &function) {
                (_, Some((owner, parameters))) if kind == Kind::Argument => {
                    (text, signature) =
                        (format!("{owner}{parameters}"), Some(String::clone(parameters)));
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
    let address = address(&params)?;
    view.run(move |index| {
        let project = (!address.project.is_empty()).then(|| address.project(index)).transpose()?;
        let entries =
            crate::folders::entries(index, &address, project)?.into_iter().map(|own| Entry {
                path: own.address.to_string(),
                num_lines: own.lines,
                loc: (),
                date: own.modified.map(|time| time.as_millisecond()),
                description: (),
                path_description: "",
                is_directory: own.is_folder,
                size: (!own.is_folder).then_some(own.bytes),
            });
        Ok(Json(entries.collect()))
    })
    .await
}
