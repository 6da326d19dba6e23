//! The calls that change the index, who may make them, and polling for their outcome.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, MethodRouter, on};
use srcdex_api::host::{JobKind, JobState};

use super::PathParams;
use crate::access::{Credential, sent_secret};
use crate::view::run_blocking;
use crate::{Error, Result, Site, View};

/// Requires an admin token. A cookie never counts, so another site cannot forge such a request.
pub struct Admin;

impl FromRequestParts<Arc<Site>> for Admin {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Admin> {
        let View { visitor, .. } = View::from_request_parts(parts, site).await?;
        let has_tokens = site.settings.admin_token.is_some()
            || visitor.policy.as_ref().is_some_and(|policy| policy.tokens.is_some());
        Err(visitor.refusal(match (&visitor.credential, sent_secret(&parts.headers)) {
            (Credential::AdminToken(_), _) => return Ok(Admin),
            _ if !has_tokens => {
                "this needs an admin token, and the server has none; start it with \
                 --admin-token-file FILE, or with SRCDEX_ADMIN_TOKEN set"
            }
            (_, Some(_)) => "the token is not an admin token",
            (_, None) => "this needs an admin token, as `Authorization: Bearer TOKEN`",
        }))
    }
}

pub async fn add(_: Admin, view: View, headers: HeaderMap, body: Bytes) -> Result<Response> {
    let name = str::from_utf8(&body).map(str::trim).ok().filter(|name| !name.is_empty());
    let name = name.ok_or_else(|| Error::bad_request("the body must be the project's name"))?;
    start(view, headers, JobKind::Add, name.to_owned()).await
}

/// A route that starts a job of this kind for the project in its path.
pub fn job(method: MethodFilter, kind: JobKind) -> MethodRouter<Arc<Site>> {
    on(method, move |_: Admin, view, headers, PathParams(name)| start(view, headers, kind, name))
}

async fn start(view: View, headers: HeaderMap, kind: JobKind, project: String) -> Result<Response> {
    let status_url = format!("{}{}/api/v1/status", crate::base::origin(&headers)?, view.base);
    let job = run_blocking(move || view.site.settings.host.submit_job(kind, &project)).await??;
    Ok((StatusCode::ACCEPTED, [(header::LOCATION, format!("{status_url}/{job}"))]).into_response())
}

pub async fn poll(_: Admin, view: View, PathParams(job): PathParams<String>) -> Result<StatusCode> {
    match view.site.settings.host.job_state(&job)? {
        JobState::Pending => Ok(StatusCode::ACCEPTED),
        JobState::Done(JobKind::Add) => Ok(StatusCode::CREATED),
        JobState::Done(_) => Ok(StatusCode::NO_CONTENT),
        JobState::Failed(reason) => Err(Error::internal(reason)),
    }
}

pub async fn forget(_: Admin, view: View, PathParams(job): PathParams<String>) -> Result<()> {
    Ok(view.site.settings.host.forget_job(&job)?)
}
