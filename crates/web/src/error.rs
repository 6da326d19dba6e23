//! Why a request failed: a status, and the cause in words.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use srcdex_engine::history::VcsError;
use srcdex_query::ParseError;

/// The result of handling a request.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure. As a response it is JSON, and is also among the extensions, so that a layer can
/// make a page of it.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct Error {
    /// The response's status.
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
}

impl Error {
    /// A failure with any status.
    pub fn new(status: StatusCode, message: impl Into<String>) -> Error {
        Error { status, message: message.into(), field: None, position: None }
    }

    /// 400.
    pub fn bad_request(message: impl Into<String>) -> Error {
        Error::new(StatusCode::BAD_REQUEST, message)
    }

    /// 404.
    pub fn not_found(message: impl Into<String>) -> Error {
        Error::new(StatusCode::NOT_FOUND, message)
    }

    /// 500.
    pub fn internal(message: impl Into<String>) -> Error {
        Error::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }

    /// 503: the same request may succeed later.
    pub fn unavailable(message: impl Into<String>) -> Error {
        Error::new(StatusCode::SERVICE_UNAVAILABLE, message)
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<srcdex_engine::Error> for Error {
    fn from(error: srcdex_engine::Error) -> Error {
        use srcdex_engine::Error as Engine;
        let status = match &error {
            Engine::Query(_)
            | Engine::Pattern(_)
            | Engine::History(_)
            | Engine::Vcs(VcsError::AmbiguousRevision(_) | VcsError::BadPath(_)) => {
                StatusCode::BAD_REQUEST
            }
            Engine::NoHistory(_)
            | Engine::NoSuchFile(_)
            | Engine::Vcs(VcsError::UnknownRevision(_)) => StatusCode::NOT_FOUND,
            Engine::Interrupted => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Error::new(status, error.to_string())
    }
}

impl From<ParseError> for Error {
    fn from(ParseError { message, position, form_field, .. }: ParseError) -> Error {
        let field = form_field.map(|field| field.name().to_owned());
        Error { position: field.as_ref().map(|_| position), field, ..Error::bad_request(message) }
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
