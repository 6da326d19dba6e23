//! OpenGrok's REST API, with its routes, shapes, key order and statuses.

mod admin;
mod files;
mod history;
mod messages;
mod projects;
mod search;
mod suggest;
mod system;

use std::sync::Arc;

use axum::extract::{FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use axum::routing::{MethodFilter, MethodRouter, any, get, post};
use hyper::ext::ReasonPhrase;
use jiff::Timestamp;
use serde::{Serialize, Serializer};
use srcdex_api::ProjectPath;
use srcdex_api::host::JobKind;

use crate::{Error, Params, Result, Router, Site, View};

const CONFIGURE: &str = "set the server's flags or edit its srcdex.toml, and restart it";
/// OpenGrok's tools write what they get here over the site's own file.
const NO_XML: &str = "srcdex has no configuration.xml; edit its srcdex.toml, which `srcdex import-opengrok` makes, \
    and add or update a project with POST projects or PUT projects/{name}/indexed";
const NO_CACHE: &str = "srcdex keeps no such cache; PUT projects/{name}/indexed updates a project";
const NO_PLUG_INS: &str = "srcdex has no plug-ins, and a change to [access] counts at once";
const NO_SUGGESTER: &str = "suggestions come from the index itself, and need no building";

pub fn router() -> Router {
    let for_other_origins = Router::new()
        .route("/search", get(search::search))
        .route("/suggest", get(suggest::suggest))
        .route("/suggest/config", get(suggest::config))
        .route("/file/content", get(files::content))
        .route("/file/genre", get(files::genre))
        .route("/file/defs", get(files::definitions))
        .route("/list", get(files::list))
        .route("/history", get(history::history))
        .route("/annotation", get(history::annotation))
        .route_layer(from_fn(crate::origins::allow));
    Router::new()
        .route("/projects", get(projects::indexed).post(admin::add))
        .route("/projects/indexed", get(projects::indexed))
        .route("/projects/{project}", admin::job(MethodFilter::DELETE, JobKind::Remove))
        .route("/projects/{project}/data", admin::job(MethodFilter::DELETE, JobKind::RemoveData))
        .route("/projects/{project}/indexed", admin::job(MethodFilter::PUT, JobKind::Reindex))
        .route("/projects/{project}/files", get(projects::files))
        .route("/projects/{project}/repositories", get(projects::repositories))
        .route("/projects/{project}/repositories/type", get(projects::repository_types))
        .route("/projects/{project}/property/{name}", replaced(CONFIGURE).get(projects::property))
        .route("/projects/{project}/historycache", replaced(NO_CACHE))
        .route("/projects/{project}/annotationcache", replaced(NO_CACHE))
        .route("/repositories/property/{name}", get(projects::repository_property))
        .route("/groups", get(projects::groups))
        .route("/groups/{group}/allprojects", get(projects::members))
        .route("/groups/{group}/pattern", get(projects::pattern))
        .route("/groups/{group}/match", replaced("GET groups/{name}/allprojects lists the members"))
        .route("/suggest/popularity/{project}", get(suggest::popularity))
        .route("/suggest/rebuild", replaced(NO_SUGGESTER))
        .route("/suggest/rebuild/{project}", replaced(NO_SUGGESTER))
        .route("/suggest/init/{source}", replaced(NO_SUGGESTER))
        .route("/messages", post(messages::post).get(messages::list).delete(messages::remove))
        .route("/status/{job}", get(admin::poll).delete(admin::forget))
        .route("/configuration", replaced(NO_XML))
        .route("/configuration/{name}", replaced(CONFIGURE).get(system::setting))
        .route("/configuration/authorization/reload", replaced(NO_PLUG_INS))
        .route("/system/ping", get(async || ()))
        .route("/system/indextime", get(system::index_time))
        .route("/system/version", get(system::version))
        .route("/system/includes/reload", replaced("POST messages puts a notice on the pages"))
        .route(
            "/system/pathdesc",
            replaced("give a project a description in srcdex.toml, or a folder a README"),
        )
        .merge(for_other_origins)
        .fallback(crate::router::no_such_route)
}

/// OpenGrok's tools print the status line of a failure, and not its body. So this copies the
/// advice there, for the failures that need the administrator to act.
pub async fn advise_in_status_line(request: Request, next: Next) -> Response {
    let is_rest_call = request.uri().path().starts_with("/api/v1/");
    let mut response = next.run(request).await;
    let needs_action = matches!(response.status().as_u16(), 401 | 403 | 409 | 501);
    if is_rest_call
        && needs_action
        && let Some(error) = response.extensions().get::<Error>()
    {
        let plain = error.message.replace(|c: char| !matches!(c, ' '..='~'), "?");
        if let Ok(reason) = ReasonPhrase::try_from(plain) {
            response.extensions_mut().insert(reason);
        }
    }
    response
}

/// A 501 for a call that srcdex lacks, with advice on what to use instead.
fn replaced(advice: &'static str) -> MethodRouter<Arc<Site>> {
    any(async move || Error::new(StatusCode::NOT_IMPLEMENTED, format!("not implemented: {advice}")))
}

/// The required parameter `path`.
fn parse_path(view: &View, params: &Params) -> Result<ProjectPath> {
    let missing = || Error { status: StatusCode::NOT_ACCEPTABLE, ..crate::params::missing("path") };
    view.address(params.bytes("path").ok_or_else(missing)?)
}

/// A time as Java writes it in JSON.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct JavaTime(pub Timestamp);

impl Serialize for JavaTime {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.collect_str(&self.0.strftime("%Y-%m-%dT%H:%M:%S.%3f+00:00"))
    }
}

/// A JSON object whose keys keep their order.
struct OrderedObject<K, V>(Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for OrderedObject<K, V> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// [`axum::extract::Path`], with our JSON error as its rejection.
struct PathParams<T>(T);

impl<T: serde::de::DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for PathParams<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<PathParams<T>> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|axum::extract::Path(values)| PathParams(values))
            .map_err(|error| Error::bad_request(error.body_text()))
    }
}
