//! The pages for someone who is not let in.

use askama::Template;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::frame::Frame;
use super::html::icon;
use super::{failure, render};
use crate::access::SessionEnd;
use crate::access::sign_in::SIGN_IN;
use crate::{Error, Result, View};

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage {
    frame: Frame,
    reason: &'static str,
    link: String,
    /// Whether the page follows the link by itself.
    redirects: bool,
    /// Whether it offers to read on as an anonymous visitor.
    offers_anonymous: bool,
}

/// With a `link`, the page leads to a sign-in. It is not an HTTP redirect, since the content security
/// policy lets no form lead to another site, and only a script can keep the URL's fragment.
pub fn refusal(view: &View, error: Error, link: Option<String>) -> Response {
    let is_unknown = error.status == StatusCode::UNAUTHORIZED;
    let mut response = match link {
        Some(link) => (error.status, render(&invitation(view, link))).into_response(),
        None => failure::page(view, error, None),
    };
    let challenge = (header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    response.headers_mut().extend(is_unknown.then_some(challenge));
    response
}

fn invitation(view: &View, link: String) -> SignInPage {
    let visitor = &view.visitor;
    let has_expired = visitor.session_end == Some(SessionEnd::Expired);
    let offers_anonymous =
        has_expired && visitor.policy.as_ref().is_some_and(|policy| policy.admits_anonymous());
    let has_signed_out = visitor.session_end == Some(SessionEnd::SignedOut);
    SignInPage {
        frame: Frame::new(view, "Sign in"),
        reason: if has_expired {
            "Your session has ended."
        } else {
            "This site needs to know who you are."
        },
        link,
        redirects: !has_signed_out && !offers_anonymous,
        offers_anonymous,
    }
}

/// The answer to signing out.
pub fn signed_out(view: &View) -> Result<Response> {
    render(&SignInPage {
        frame: Frame::new(view, "Signed out"),
        reason: "You may still be signed in at your provider.",
        link: view.visitor.sign_in_link().unwrap_or_else(|| format!("{}{SIGN_IN}", view.base)),
        redirects: false,
        offers_anonymous: false,
    })
}
