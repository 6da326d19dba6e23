//! The query string: repeated keys, values of any bytes, and errors that name the parameter.

use std::ops::RangeInclusive;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use bstr::ByteSlice;
use percent_encoding::percent_decode;

use crate::address::encode;
use crate::{Error, Result};

/// Offsets and counts in parameters fit 32 bits.
pub const MAX_NUMBER: usize = i32::MAX as usize;

/// A request's parameters, in order. An empty value counts as none, as a form sends it.
#[derive(Clone, Debug, Default)]
pub struct Params(Vec<(String, Vec<u8>)>);

impl Params {
    /// Reads a query string, without its `?`.
    pub fn parse(query: &str) -> Params {
        let decode =
            |text: &str| -> Vec<u8> { percent_decode(text.replace('+', " ").as_bytes()).collect() };
        let pairs = query.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        let pairs = pairs.filter(|(_, value)| !value.is_empty());
        Params(
            pairs.map(|(key, value)| (decode(key).to_str_lossy().into(), decode(value))).collect(),
        )
    }

    /// The first value of `key`, which need not be UTF-8.
    pub fn bytes(&self, key: &str) -> Option<&[u8]> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| &value[..])
    }

    /// Every value of `key`, which need not be UTF-8.
    pub fn all_bytes(&self, key: &str) -> impl Iterator<Item = &[u8]> {
        self.0.iter().filter(move |(name, _)| name == key).map(|(_, value)| &value[..])
    }

    /// The first value of `key`.
    pub fn text(&self, key: &str) -> Result<Option<&str>> {
        self.bytes(key).map(|value| as_text(key, value)).transpose()
    }

    /// Like [`Params::text`], for a request to the service, which owns its fields.
    pub fn string(&self, key: &str) -> Result<Option<String>> {
        Ok(self.text(key)?.map(str::to_owned))
    }

    /// The first value of the first of `keys` that has one, or else the empty text.
    pub fn any_of(&self, keys: &[&str]) -> Result<String> {
        let value = keys.iter().find_map(|key| self.text(key).transpose());
        Ok(value.transpose()?.unwrap_or_default().to_owned())
    }

    /// The first value of `key`, which must have one.
    pub fn required(&self, key: &str) -> Result<&str> {
        self.text(key)?.ok_or_else(|| missing(key))
    }

    /// Every value of `key`.
    pub fn all(&self, key: &str) -> Result<Vec<String>> {
        self.all_bytes(key).map(|value| as_text(key, value).map(str::to_owned)).collect()
    }

    /// A whole number within `range`.
    pub fn number(&self, key: &str, range: RangeInclusive<usize>) -> Result<Option<usize>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        let number = text.parse().ok().filter(|number| range.contains(number));
        let expected = || format!("a whole number from {} to {}", range.start(), range.end());
        number.map(Some).ok_or_else(|| invalid(key, &expected(), text))
    }

    /// A boolean, false by default.
    pub fn flag(&self, key: &str) -> Result<bool> {
        match self.text(key)?.map(str::to_ascii_lowercase).as_deref() {
            Some("true" | "1" | "on" | "yes") => Ok(true),
            Some("false" | "0" | "off" | "no") | None => Ok(false),
            Some(other) => Err(invalid(key, "true or false", other)),
        }
    }

    /// These parameters without `key`.
    pub fn without(&self, key: &str) -> Params {
        Params(self.0.iter().filter(|(name, _)| name != key).cloned().collect())
    }

    /// These parameters with `value` as the only one of `key`.
    pub fn with(&self, key: &str, value: impl AsRef<[u8]>) -> Params {
        self.without(key).and(key, value)
    }

    /// Like [`Params::with`], for a number whose default is 0 and is left out.
    pub fn with_number(&self, key: &str, number: usize) -> Params {
        if number == 0 { self.without(key) } else { self.with(key, number.to_string()) }
    }

    /// These parameters, and those of `other` that have one of `keys`.
    pub fn and_those_of(mut self, other: &Params, keys: &[&str]) -> Params {
        self.0.extend(other.0.iter().filter(|(name, _)| keys.contains(&&name[..])).cloned());
        self
    }

    /// These parameters with one more.
    pub fn and(mut self, key: &str, value: impl AsRef<[u8]>) -> Params {
        let value = Some(value.as_ref()).filter(|value| !value.is_empty());
        self.0.extend(value.map(|value| (key.to_owned(), value.to_vec())));
        self
    }
}

pub(crate) fn missing(key: &str) -> Error {
    Error::bad_request(format!("the parameter `{key}` is missing"))
}

pub(crate) fn invalid(key: &str, expected: &str, value: &str) -> Error {
    Error::bad_request(format!("`{key}` must be {expected}, not `{value}`"))
}

fn as_text<'a>(key: &str, value: &'a [u8]) -> Result<&'a str> {
    value.to_str().map_err(|_| Error::bad_request(format!("`{key}` is not UTF-8")))
}

/// The query string, without a `?`.
impl std::fmt::Display for Params {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, (key, value))| {
            write!(out, "{}{}={}", if position > 0 { "&" } else { "" }, encode(key), encode(value))
        })
    }
}

impl<S: Sync> FromRequestParts<S> for Params {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Params> {
        Ok(Params::parse(parts.uri.query().unwrap_or_default()))
    }
}
