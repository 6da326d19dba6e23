//! The two cookies of a sign-in: one while it is under way, and one for the session.

use std::time::Duration;

use axum::http::{HeaderMap, HeaderName, header};
use srcdex_access::oidc::Oidc;

pub struct Cookie {
    name: String,
    is_secure: bool,
}

impl Cookie {
    pub fn session(oidc: &Oidc) -> Cookie {
        Cookie::new(oidc, "session", oidc.url.as_str())
    }

    /// Each has a name of its own, since several tabs may sign in at once.
    pub fn attempt(oidc: &Oidc, state: &str) -> Cookie {
        Cookie::new(oidc, "attempt", state)
    }

    /// A host's ports and paths share their cookies, so `distinction` keeps the names apart.
    /// `__Host-` keeps other hosts of the domain from setting it.
    fn new(oidc: &Oidc, purpose: &str, distinction: &str) -> Cookie {
        let is_secure = oidc.url.scheme() == "https";
        let (start, hash) =
            (if is_secure { "__Host-" } else { "" }, blake3::hash(distinction.as_bytes()));
        Cookie { name: format!("{start}srcdex-{purpose}-{}", &hash.to_hex()[..12]), is_secure }
    }

    pub fn value<'h>(&self, headers: &'h HeaderMap) -> Option<&'h str> {
        // Another application's cookie on the same line need not be text.
        let lines = headers.get_all(header::COOKIE).into_iter();
        let mut pairs = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
        pairs.find_map(|pair| {
            str::from_utf8(pair).ok()?.trim().strip_prefix(&self.name)?.strip_prefix('=')
        })
    }

    pub fn set(&self, value: &str, lifetime: Duration) -> (HeaderName, String) {
        let (name, seconds) = (&self.name, lifetime.as_secs());
        let secure = if self.is_secure { "; Secure" } else { "" };
        let attributes = format!("Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}");
        (header::SET_COOKIE, format!("{name}={value}; {attributes}"))
    }

    pub fn clear(&self) -> (HeaderName, String) {
        self.set("", Duration::ZERO)
    }
}
