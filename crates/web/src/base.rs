//! The address of the server as its client sees it, which a proxy may change.

use axum::http::HeaderMap;
use axum::http::uri::Authority;

use crate::{Error, Result};

pub const FORWARDED_PREFIX: &str = "x-forwarded-prefix";

/// The path that all links start with: empty, or like `/source`. It needs no escaping.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Base(String);

impl std::str::FromStr for Base {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Base, String> {
        let path = text.strip_suffix('/').unwrap_or(text);
        let is_plain = |part: &str| {
            !matches!(part, "" | "." | "..")
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
        };
        match path.strip_prefix('/') {
            Some(parts) if parts.split('/').all(is_plain) => Ok(Base(path.to_owned())),
            _ if path.is_empty() => Ok(Base::default()),
            _ => Err(format!("`{text}` is no path like /source, of letters, digits and - . _ ~")),
        }
    }
}

impl Base {
    /// What a proxy says that the base is, or else `configured`.
    pub(crate) fn external(headers: &HeaderMap, configured: &Base) -> Result<Base> {
        let Some(value) = headers.get(FORWARDED_PREFIX) else { return Ok(configured.clone()) };
        let base = String::from_utf8_lossy(value.as_bytes()).parse();
        base.map_err(|error| Error::bad_request(format!("X-Forwarded-Prefix: {error}")))
    }
}

/// `http://host:port` as the client sees it, for the few addresses that must be absolute.
pub fn origin(headers: &HeaderMap) -> Result<String> {
    let first = |name| headers.get(name)?.to_str().ok()?.split(',').next().map(str::trim);
    let forwarded = |wanted: &str| {
        let mut pairs = first("forwarded")?.split(';').filter_map(|pair| pair.split_once('='));
        let (_, value) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))?;
        Some(value.trim().trim_matches('"'))
    };
    let scheme = first("x-forwarded-proto").or_else(|| forwarded("proto"));
    let is_secure = scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case("https"));
    let (scheme, usual_port) = if is_secure { ("https", 443) } else { ("http", 80) };

    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
    let host = first("x-forwarded-host").or_else(|| forwarded("host")).or(first("host"));
    let authority = host
        .filter(|host| host.chars().all(is_plain))
        .and_then(|host| host.parse::<Authority>().ok());
    let authority = authority.filter(|authority| !authority.host().is_empty());
    let authority = authority.ok_or_else(|| {
        Error::bad_request("`Host`, `Forwarded` or `X-Forwarded-Host` names no host")
    })?;
    let port =
        first("x-forwarded-port").and_then(|port| port.parse().ok()).or(authority.port_u16());
    Ok(match port.filter(|&port| port != usual_port) {
        Some(port) => format!("{scheme}://{}:{port}", authority.host()),
        None => format!("{scheme}://{}", authority.host()),
    })
}

impl std::ops::Deref for Base {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for Base {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}
