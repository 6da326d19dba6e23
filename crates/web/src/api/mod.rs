//! Our own JSON API. It has separate types, so that a change in the service cannot break a client.

mod files;
mod finding;
mod grep;
mod history;
mod navigation;
mod search;
mod status;
mod wire;

use axum::Json;
use axum::routing::get;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};

use crate::Router;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "srcdex",
        version = "1",
        description = "Searches and reads indexed source code. Lines count from 1. A range is a \
            pair of offsets in Unicode characters, from 0, without its end. Any call may fail with \
            a 4xx or 5xx status and an `Error`."
    ),
    // Relative to this document, so that it holds under any prefix.
    servers((url = ".")),
    components(schemas(crate::Error)),
modifiers(&TokenScheme),
// A server without access rules needs no token.
security((), ("token" = [])),
    paths(
        search::search,
        grep::grep,
        finding::complete,
        finding::find,
        files::file,
        files::outline,
        files::tree,
        navigation::definition,
        navigation::references,
        navigation::callers,
        navigation::callees,
        navigation::hierarchy,
        navigation::systems::trace,
        navigation::systems::builds,
        history::log,
        history::commit,
        history::diff,
        history::blame,
        status::status,
    )
)]
struct Document;

struct TokenScheme;

impl utoipa::Modify for TokenScheme {
    fn modify(&self, document: &mut utoipa::openapi::OpenApi) {
        let scheme = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        document.components.get_or_insert_default().add_security_scheme("token", scheme);
    }
}

pub fn router() -> Router {
    Router::new()
        .route("/search", get(search::search))
        .route("/grep", get(grep::grep))
        .route("/complete", get(finding::complete))
        .route("/find", get(finding::find))
        .route("/file", get(files::file))
        .route("/outline", get(files::outline))
        .route("/tree", get(files::tree))
        .route("/definition", get(navigation::definition))
        .route("/references", get(navigation::references))
        .route("/callers", get(navigation::callers))
        .route("/callees", get(navigation::callees))
        .route("/hierarchy", get(navigation::hierarchy))
        .route("/trace", get(navigation::systems::trace))
        .route("/builds", get(navigation::systems::builds))
        .route("/log", get(history::log))
        .route("/commit", get(history::commit))
        .route("/diff", get(history::diff))
        .route("/blame", get(history::blame))
        .route("/status", get(status::status))
        .route("/openapi.json", get(async || Json(Document::openapi())))
        .fallback(crate::router::no_such_route)
}
