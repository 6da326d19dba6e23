//! `messages`

use axum::Json;
use axum::body::Bytes;
use axum::http::StatusCode;
use jiff::{Span, SpanRelativeTo, Timestamp};
use serde::Deserialize;
use srcdex_api::Scope;

use super::JavaTime;
use super::admin::Admin;
use crate::access::Credential;
use crate::messages::{MAIN_TAG, Message, tags_of};
use crate::params::invalid;
use crate::{Error, Params, Result, View};

const LEVELS: [&str; 4] = ["success", "info", "warning", "error"];
const MAX_TEXT_BYTES: usize = 16 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NewMessage {
    tags: Option<Vec<String>>,
    text: String,
    message_level: Option<String>,
    duration: Option<String>,
}

pub async fn post(_: Admin, view: View, body: Bytes) -> Result<StatusCode> {
    let NewMessage { tags, text, message_level, duration } = serde_json::from_slice(&body)
        .map_err(|error| Error::bad_request(format!("the body is no message: {error}")))?;
    if text.trim().is_empty() || text.len() > MAX_TEXT_BYTES {
        return Err(Error::bad_request(format!(
            "`text` must have from 1 to {MAX_TEXT_BYTES} bytes"
        )));
    }
    let level = message_level.as_deref().unwrap_or("info");
    let Some(level) = LEVELS.into_iter().find(|name| name.eq_ignore_ascii_case(level)) else {
        return Err(invalid("messageLevel", &format!("one of {}", LEVELS.join(", ")), level));
    };
    let created = Timestamp::now();
    let duration = duration.as_deref().unwrap_or("PT10M");
    let span = duration.parse::<Span>();
    let expires = span.and_then(|span| {
        created.checked_add(span.to_duration(SpanRelativeTo::days_are_24_hours())?)
    });
    let Some(expiration) = expires.ok().filter(|&expires| expires > created).map(JavaTime) else {
        return Err(invalid("duration", "a positive one like PT10M", duration));
    };
    let tags = tags.filter(|tags| !tags.is_empty()).unwrap_or_else(|| vec![MAIN_TAG.to_owned()]);
    view.site.messages.post(Message {
        text,
        level,
        tags,
        created: JavaTime(created),
        expiration,
    })?;
    Ok(StatusCode::CREATED)
}

/// An admin reads any tag. Others read those of the projects and groups that they see.
pub async fn list(view: View, params: Params) -> Result<Json<Vec<Message>>> {
    let tag = params.text("tag")?.unwrap_or(MAIN_TAG);
    let listing = view
        .service()
        .map_or(Ok(Default::default()), |service| service.projects(&Scope::default()))?;
    let is_visible = |tag: &str| {
        matches!(view.visitor.credential, Credential::AdminToken(_))
            || tag == MAIN_TAG
            || listing.projects.iter().flat_map(tags_of).any(|visible| visible == tag)
    };
    let mut messages = if is_visible(tag) { view.site.messages.tagged(tag) } else { Vec::new() };
    if !view.visitor.reads_all() {
        messages.iter_mut().for_each(|message| message.tags.retain(|tag| is_visible(tag)));
    }
    Ok(Json(messages))
}

/// With a body, only the messages that have that text.
pub async fn remove(_: Admin, view: View, params: Params, body: Bytes) -> Result<StatusCode> {
    let tag = params.text("tag")?.unwrap_or(MAIN_TAG);
    view.site.messages.remove(tag, |message| body.is_empty() || message.text.as_bytes() == body);
    Ok(StatusCode::NO_CONTENT)
}
