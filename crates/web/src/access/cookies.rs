//! The cookies: one while a sign-in is under way, one for its session, and one for a secret link.

use std::time::Duration;

use axum::http::{HeaderMap, HeaderName, header};
use srcdex_access::oidc::Oidc;

pub struct Cookie {
    name: String,
    is_secure: bool,
}

impl Cookie {
    pub fn session(oidc: &Oidc) -> Cookie {
        Cookie::new("session", oidc.url.as_str(), oidc.url.scheme() == "https")
    }

    /// Each pending sign-in has its own cookie, since several tabs may sign in at once.
    pub fn pending(oidc: &Oidc, state: &str) -> Cookie {
        Cookie::new("attempt", state, oidc.url.scheme() == "https")
    }

    pub fn owner(port: u16) -> Cookie {
        Cookie::new("owner", &port.to_string(), false)
    }

    /// A host's ports and paths share their cookies, so `discriminator` keeps the names apart.
    /// `__Host-` keeps other hosts of the domain from setting it.
    fn new(purpose: &str, discriminator: &str, is_secure: bool) -> Cookie {
        let start = if is_secure { "__Host-" } else { "" };
        let hash = blake3::hash(discriminator.as_bytes());
        Cookie { name: format!("{start}srcdex-{purpose}-{}", &hash.to_hex()[..12]), is_secure }
    }

    pub fn value<'h>(&self, headers: &'h HeaderMap) -> Option<&'h str> {
        all(headers).find_map(|(name, value)| (name == self.name).then_some(value))
    }

    pub fn set(&self, value: &str, lifetime: Duration) -> (HeaderName, String) {
        let name = &self.name;
        let seconds = lifetime.as_secs();
        let secure = if self.is_secure { "; Secure" } else { "" };
        let attributes = format!("Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}");
        (header::SET_COOKIE, format!("{name}={value}; {attributes}"))
    }

    pub fn clear(&self) -> (HeaderName, String) {
        self.set("", Duration::ZERO)
    }
}

/// The name and value of each cookie of a request.
pub fn all(headers: &HeaderMap) -> impl Iterator<Item = (&str, &str)> {
    // Another application's cookie on the same line need not be text.
    let lines = headers.get_all(header::COOKIE).into_iter();
    let pairs = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    pairs.filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='))
}
