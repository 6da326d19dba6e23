//! A sign-in that is under way. The browser keeps it, so that strangers cannot fill the server.
//!
//! Its ticket is `TIME.RANDOM.DESTINATION`. The state, the nonce and PKCE's verifier are hashes of
//! that under the server's key, so a ticket that was altered matches no state.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use jiff::Timestamp;

use crate::Result;

/// How long someone may take at the provider.
pub const SIGN_IN_TIMEOUT: Duration = Duration::from_secs(15 * 60);

/// One sign-in.
pub struct PendingSignIn {
    /// For the browser to keep, in characters that a cookie can hold.
    pub ticket: String,
    /// The OAuth `state` parameter, which the provider returns.
    pub state: String,
    /// Where the browser wanted to go.
    pub destination: String,
    pub(super) nonce: String,
    pub(super) verifier: String,
}

impl PendingSignIn {
    pub(super) fn new(key: &[u8; 32], destination: &str) -> Result<PendingSignIn> {
        let now = Timestamp::now().as_second();
        let random = BASE64.encode(crate::random()?);
        let ticket = format!("{now}.{random}.{}", BASE64.encode(destination));
        Ok(PendingSignIn::of(key, ticket, destination.to_owned()))
    }

    pub(super) fn resume(key: &[u8; 32], ticket: &str, state: &str) -> Option<PendingSignIn> {
        let started = ticket.split('.').next()?;
        let destination = ticket.rsplit('.').next()?;
        let age = Timestamp::now().as_second().abs_diff(started.parse().ok()?);
        let destination = String::from_utf8(BASE64.decode(destination).ok()?).ok()?;
        let pending = PendingSignIn::of(key, ticket.to_owned(), destination);
        // Hashes compare in constant time.
        let matches_state =
            blake3::hash(pending.state.as_bytes()) == blake3::hash(state.as_bytes());
        (matches_state && age < SIGN_IN_TIMEOUT.as_secs()).then_some(pending)
    }

    fn of(key: &[u8; 32], ticket: String, destination: String) -> PendingSignIn {
        let [state, nonce, verifier] = ["state", "nonce", "verifier"].map(|purpose| {
            blake3::keyed_hash(key, format!("{purpose} {ticket}").as_bytes()).to_string()
        });
        PendingSignIn { ticket, state, destination, nonce, verifier }
    }

    /// The PKCE code challenge, by the method S256.
    pub(super) fn challenge(&self) -> String {
        BASE64.encode(ring::digest::digest(&ring::digest::SHA256, self.verifier.as_bytes()))
    }
}
