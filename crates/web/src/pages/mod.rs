//! The pages, at OpenGrok's addresses. Each is rendered here, and works without scripts.
//!
//! Templates escape all they are given. HTML that is written by hand, for speed, is
//! [`html::Markup`].

mod account;
mod assets;
mod blame;
mod changed_file;
mod changes;
mod code;
mod comparison;
mod content;
mod diff;
mod facets;
mod failure;
mod feeds;
mod file;
mod folder;
mod form;
mod frame;
mod help;
mod history;
mod home;
mod html;
mod markdown;
mod mentions;
mod message;
mod more;
mod navigation;
mod note;
mod paging;
mod place;
mod project_list;
mod raw;
mod readme;
mod results;
mod rows;
mod sign_in;
mod status;
mod switch;
mod tree;
pub mod units;
mod xref;

use std::sync::Arc;

use askama::Template;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use percent_encoding::percent_decode_str;
use srcdex_api::{ProjectPath, Service};

pub use self::failure::page as failure;
use self::note::Note;
pub use self::sign_in::{refusal, signed_out};
use crate::view::Workload;
use crate::{Error, Params, Result, Router, Site, View};

pub fn router() -> Router {
    let with_paths = [
        ("xref", reading(xref::page)),
        ("more", searching(more::page)),
        ("definition", searching(navigation::definition)),
        ("references", searching(navigation::references)),
        ("callers", searching(navigation::callers)),
        ("callees", searching(navigation::callees)),
        ("hierarchy", searching(navigation::hierarchy)),
        ("raw", reading(raw::raw)),
        ("download", reading(raw::download)),
        ("history", reading(history::page)),
        ("commit", reading(diff::commit)),
        ("diff", reading(comparison::page)),
        ("switch", reading(switch::page)),
        ("rss", reading(feeds::rss)),
    ];
    let router = with_paths.into_iter().fold(Router::new(), |router, (name, handler)| {
        let ends = ["", "/", "/{*path}"].into_iter();
        ends.fold(router, |router, end| router.route(&format!("/{name}{end}"), handler.clone()))
    });
    router
        .route("/", reading(home::page))
        .route("/index.jsp", reading(home::page))
        .route("/search", searching(results::page))
        .route("/s", searching(results::page))
        .route("/trace", searching(navigation::trace))
        .route("/status.jsp", reading(status::page))
        .route("/account", get(account::show).post(account::change))
        .route("/opensearch", without_index(feeds::open_search))
        .route("/help.jsp", without_index(help::help))
        .route("/settings.jsp", without_index(help::settings))
        .route("/assets/{version}/{name}", get(assets::serve))
        .fallback(without_index(|_| Err(Error::not_found("there is no page at this address"))))
}

struct PageRequest {
    view: View,
    /// What follows the route's first segment: `/p/a.c` of `/xref/p/a.c`.
    address: ProjectPath,
    params: Params,
    note: Option<Note>,
    headers: HeaderMap,
    uri: Uri,
}

type Page = fn(&PageRequest, &dyn Service) -> Result<Response>;

fn reading(page: Page) -> MethodRouter<Arc<Site>> {
    scheduled(Workload::Read, page)
}

fn searching(page: Page) -> MethodRouter<Arc<Site>> {
    scheduled(Workload::Search, page)
}

fn scheduled(workload: Workload, page: Page) -> MethodRouter<Arc<Site>> {
    route(move |mut request| async move {
        let view = request.view.clone();
        let work = move |service: &dyn Service| match content::resolve(&mut request, service)? {
            Some(response) => Ok(response),
            None => page(&request, service),
        };
        view.run(workload, work).await
    })
}

fn without_index(page: fn(&PageRequest) -> Result<Response>) -> MethodRouter<Arc<Site>> {
    route(move |request| async move { page(&request) })
}

/// Answers with `handler`, and makes a page of its failure.
fn route<F: Future<Output = Result<Response>> + Send>(
    handler: impl Fn(PageRequest) -> F + Copy + Send + Sync + 'static,
) -> MethodRouter<Arc<Site>> {
    get(move |view: View, mut params: Params, headers, uri: Uri| async move {
        // `q` is ours, and not OpenGrok's.
        if params.bytes("q").is_some() && params.bytes("read").is_none() {
            params = params.and("read", "auto");
        }
        let search = matches!(uri.path(), "/search" | "/s").then(|| params.clone());
        let encoded = uri.path().splitn(3, '/').nth(2).unwrap_or_default();
        let outcome = match view.address(&percent_decode_str(encoded).collect::<Vec<u8>>()) {
            Ok(address) => {
                let note = Note::parse(&params);
                let params = params.without("note");
                handler(PageRequest { view: view.clone(), address, params, note, headers, uri })
                    .await
            }
            Err(error) => Err(error),
        };
        outcome.unwrap_or_else(|error| failure::page(&view, error, search.as_ref()))
    })
}

fn render(template: &impl Template) -> Result<Response> {
    Ok(Html(template.render()?).into_response())
}

/// A 302, as OpenGrok's clients expect.
fn redirect(location: String) -> Result<Response> {
    Ok((StatusCode::FOUND, [(header::LOCATION, location)]).into_response())
}
