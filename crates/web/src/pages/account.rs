//! `/account`: who the visitor is, and the tokens that they have made.

use askama::Template;
use axum::body::Bytes;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use srcdex_access::tokens::Token;

use super::failure::{self, sentence};
use super::frame::Frame;
use super::html::icon;
use super::render;
use super::units::LocalTime;
use crate::view::run_blocking;
use crate::{Error, Params, Result, View};

const MAX_TOKENS: usize = 32;
const MAX_NAME_BYTES: usize = 60;
const MAX_DAYS: usize = 366;

#[derive(Template)]
#[template(path = "account_page.html")]
struct AccountPage {
    frame: Frame,
    /// None unless the visitor may make tokens.
    tokens: Option<Vec<Token>>,
    /// That of a token which was just made.
    secret: Option<String>,
    failure: Option<String>,
}

fn day(seconds: &i64) -> LocalTime {
    LocalTime::from_nanoseconds(seconds.saturating_mul(1_000_000_000))
}

pub async fn show(view: View) -> Response {
    respond(view, Params::default()).await
}

pub async fn change(view: View, body: Bytes) -> Response {
    respond(view, Params::parse(&String::from_utf8_lossy(&body))).await
}

async fn respond(view: View, form: Params) -> Response {
    let owned = view.clone();
    let response = run_blocking(move || page(&owned, &form)).await.flatten();
    let response = response.unwrap_or_else(|error| failure::page(&view, error, None));
    ([(header::CACHE_CONTROL, "no-store")], response).into_response()
}

fn page(view: &View, form: &Params) -> Result<Response> {
    let mut page = AccountPage {
        frame: Frame::new(view, "Account"),
        tokens: None,
        secret: None,
        failure: None,
    };
    // Only a forge says when its users lose their access, and a token must not make tokens.
    let visitor = &view.visitor;
    let owner = visitor.identity.forge_user.as_ref().filter(|_| visitor.has_session());
    let store =
        visitor.policy.as_ref().and_then(|policy| view.site.settings.guard.token_store(policy));
    let Some((owner, store)) = owner.zip(store) else { return render(&page) };
    let is_own = |token: &Token| token.forge_user.as_ref() == Some(owner);
    let unwritable = |reason: String| {
        tracing::warn!("{reason}");
        Error::unavailable("the server cannot use its file of tokens; its log says why")
    };
    if let Some(name) = form.text("revoke")? {
        let revoke = |tokens: &mut Vec<Token>| {
            tokens.retain(|token| !(is_own(token) && token.name == name));
            Ok(())
        };
        store.edit(revoke).map_err(unwritable)?;
    } else if let Some(name) = form.text("name")? {
        let days = form.number("days", 1..=MAX_DAYS)?.unwrap_or(90) as i64;
        let full_name = format!("{}/{}", visitor.user.as_deref().unwrap_or_default(), name.trim());
        let (mut token, secret) =
            Token::new(full_name, false, visitor.identity.clone()).map_err(Error::internal)?;
        token.expires = Some(Timestamp::now().as_second() + days * 24 * 60 * 60);
        let add = |tokens: &mut Vec<Token>| {
            tokens.retain(|other| !(is_own(other) && other.has_expired()));
            if name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
                page.failure =
                    Some(format!("a name is one line of at most {MAX_NAME_BYTES} bytes"));
            } else if tokens.iter().any(|other| other.name == token.name) {
                page.failure = Some("there is a token of that name already".to_owned());
            } else if tokens.iter().filter(|other| is_own(other)).count() >= MAX_TOKENS {
                page.failure = Some(format!("you have {MAX_TOKENS} tokens; revoke one first"));
            } else {
                tokens.push(token);
                page.secret = Some(secret);
            }
            Ok(())
        };
        store.edit(add).map_err(unwritable)?;
    }
    page.tokens = Some(store.list().map_err(unwritable)?.into_iter().filter(is_own).collect());
    page.failure = page.failure.as_deref().map(sentence);
    let status = if page.failure.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    Ok((status, render(&page)?).into_response())
}
