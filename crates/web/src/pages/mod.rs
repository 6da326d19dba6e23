//! The pages, at OpenGrok's addresses. Each is rendered here, and works without scripts.
//!
//! A template escapes whatever it is given. What is written by hand, for speed, is [`html::Markup`].

mod assets;
mod blame;
mod changes;
mod code;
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
mod mentions;
mod message;
mod more;
mod navigation;
mod paging;
mod place;
mod raw;
mod readme;
mod results;
mod rows;
mod sign_in;
mod status;
mod tree;
mod units;
mod version;
mod xref;

use std::sync::Arc;

use askama::Template;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use srcdex_engine::Index;

pub use self::failure::page as failure;
pub use self::sign_in::{refusal, signed_out};
use crate::{Address, Error, Params, Result, Router, Site, View};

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
        ("diff", reading(diff::page)),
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
        .route("/status.jsp", reading(status::page))
        .route("/opensearch", without_index(feeds::open_search))
        .route("/help.jsp", without_index(help::help))
        .route("/settings.jsp", without_index(help::settings))
        .route("/assets/{version}/{name}", get(assets::serve))
        .fallback(without_index(|_| Err(Error::not_found("there is no page at this address"))))
}

/// What a page was asked for.
struct PageRequest {
    view: View,
    /// What follows the route's name.
    address: Address,
    params: Params,
    headers: HeaderMap,
    uri: Uri,
}

type Page = fn(&PageRequest, &Index) -> Result<Response>;

fn reading(page: Page) -> MethodRouter<Arc<Site>> {
    route(move |request| async move {
        request.view.clone().run(move |index| page(&request, index)).await
    })
}

fn searching(page: Page) -> MethodRouter<Arc<Site>> {
    route(move |request| async move {
        request.view.clone().run_search(move |index| page(&request, index)).await
    })
}

/// For a page that needs no index.
fn without_index(page: fn(&PageRequest) -> Result<Response>) -> MethodRouter<Arc<Site>> {
    route(move |request| async move { page(&request) })
}

/// Answers with `handler`, and makes a page of its failure.
fn route<F: Future<Output = Result<Response>> + Send>(
    handler: impl Fn(PageRequest) -> F + Copy + Send + Sync + 'static,
) -> MethodRouter<Arc<Site>> {
    get(move |view: View, address: Result<Address>, params, headers, uri| async move {
        let outcome = match address {
            Ok(address) => {
                handler(PageRequest { view: view.clone(), address, params, headers, uri }).await
            }
            Err(error) => Err(error),
        };
        outcome.unwrap_or_else(|error| failure::page(&view, error))
    })
}

fn render(template: &impl Template) -> Result<Response> {
    Ok(Html(template.render()?).into_response())
}

/// A 302, as OpenGrok's clients expect.
fn redirect(location: String) -> Result<Response> {
    Ok((StatusCode::FOUND, [(header::LOCATION, location)]).into_response())
}
