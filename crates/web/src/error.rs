//! Why a request failed: a status, and the cause in words.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use srcdex_api::ErrorKind;

pub type Result<T> = std::result::Result<T, Error>;

/// A failure. As a response it is JSON, and is also among the extensions, so that a layer can
/// make a page of it.
#[derive(Clone, Debug, Serialize, thiserror::Error, utoipa::ToSchema)]
#[error("{message}")]
pub struct Error {
    #[serde(skip)]
    pub status: StatusCode,
    /// What is wrong, and what to do about it.
    pub message: String,
    /// For a query that does not parse: the field that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The byte of that field at which the fault lies, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<usize>,
    /// Whether the cause is a cluster's missing shard.
    #[serde(skip)]
    pub lacks_shard: bool,
}

impl Error {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Error {
        Error { status, message: message.into(), field: None, position: None, lacks_shard: false }
    }

    pub fn bad_request(message: impl Into<String>) -> Error {
        Error::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn not_found(message: impl Into<String>) -> Error {
        Error::new(StatusCode::NOT_FOUND, message)
    }

    pub fn internal(message: impl Into<String>) -> Error {
        Error::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }

    /// 503: the same request may succeed later.
    pub fn unavailable(message: impl Into<String>) -> Error {
        Error::new(StatusCode::SERVICE_UNAVAILABLE, message)
    }
}

impl From<srcdex_api::Error> for Error {
    fn from(srcdex_api::Error { kind, message }: srcdex_api::Error) -> Error {
        use ErrorKind::*;
        let status = match kind {
            Query { field, position, .. } => {
                let position = field.is_some().then_some(position);
                return Error { field, position, ..Error::bad_request(message) };
            }
            Invalid | PatternSyntax | PatternLineBreak => StatusCode::BAD_REQUEST,
            NameNotOnLine | NameNotInFile | AmbiguousName => StatusCode::BAD_REQUEST,
            NotFound | IsFolder | Skipped => StatusCode::NOT_FOUND,
            NoHistory | UnknownRevision | RevisionNotIndexed => StatusCode::NOT_FOUND,
            ReadOnly => StatusCode::CONFLICT,
            Unreachable(_) => return Error { lacks_shard: true, ..Error::unavailable(message) },
            NotReady | Unavailable | Outdated => StatusCode::SERVICE_UNAVAILABLE,
            Cancelled => StatusCode::GATEWAY_TIMEOUT,
            Damaged(_) | Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Error::new(status, message)
    }
}

impl From<askama::Error> for Error {
    fn from(error: askama::Error) -> Error {
        Error::internal(format!("cannot render the page: {error}"))
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(&self)).into_response();
        let advice = match self.status {
            StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "2")),
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        let advice = advice.map(|(name, value)| (name, HeaderValue::from_static(value)));
        response.headers_mut().extend(advice);
        response.extensions_mut().insert(self);
        response
    }
}
