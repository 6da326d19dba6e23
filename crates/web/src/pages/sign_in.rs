//! The pages for someone who is not let in.

use askama::Template;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::frame::Frame;
use super::html::icon;
use super::{failure, render};
use crate::{Error, Result, View};

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage {
    frame: Frame,
    reason: &'static str,
    link: String,
    /// Whether it follows the link by itself.
    proceeds: bool,
}

/// With a `link`, it leads on to a sign-in. That is no redirect, since the pages' policy lets no
/// form lead to another site, and only a script knows which line the address names.
pub fn refusal(view: &View, error: Error, link: Option<String>) -> Response {
    let is_unknown = error.status == StatusCode::UNAUTHORIZED;
    let mut response = match link {
        Some(link) => {
            let (frame, reason) =
                (Frame::new(view, "Sign in"), "This site needs to know who you are.");
            (error.status, render(&SignInPage { frame, reason, link, proceeds: true }))
                .into_response()
        }
        None => failure::page(view, error),
    };
    let challenge = (header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    response.headers_mut().extend(is_unknown.then_some(challenge));
    response
}

/// It waits for a click, since the provider would sign them straight back in.
pub fn signed_out(view: &View) -> Result<Response> {
    render(&SignInPage {
        frame: Frame::new(view, "Signed out"),
        reason: "You may still be signed in at your provider.",
        link: view.visitor.sign_in_link().unwrap_or_default(),
        proceeds: false,
    })
}
