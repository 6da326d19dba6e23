//! Checking a webhook's delivery, and reading what it is about.

use ring::hmac;
use serde_json::Value;

use crate::Kind;

/// The header that proves where a delivery is from.
pub fn proof_header(kind: Kind) -> &'static str {
    if kind == Kind::GitLab { "x-gitlab-token" } else { "x-hub-signature-256" }
}

/// Whether `proof` shows that the sender of `body` knows `secret`.
pub fn is_authentic(kind: Kind, secret: &str, proof: &str, body: &[u8]) -> bool {
    let expected = match kind {
        Kind::GitLab => secret.to_owned(),
        Kind::GitHub | Kind::Gitea => {
            let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), body);
            let digits: String = tag.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
            format!("sha256={digits}")
        }
    };
    // These hashes compare in constant time.
    blake3::hash(expected.as_bytes()) == blake3::hash(proof.as_bytes())
}

/// The id of the repository whose branches or tags have changed. None for any other event.
pub fn pushed_repository(body: &[u8]) -> Option<u64> {
    // GitHub sends its JSON in a form, unless it is told otherwise.
    let field = url::form_urlencoded::parse(body).find(|(name, _)| name == "payload");
    let payload = field.filter(|_| body.starts_with(b"payload=")).map(|(_, json)| json);
    let event: Value =
        serde_json::from_slice(payload.as_ref().map_or(body, |json| json.as_bytes())).ok()?;
    let changes_refs = event["ref"].is_string() || event["refs"].is_array();
    event["project_id"].as_u64().or(event["repository"]["id"].as_u64()).filter(|_| changes_refs)
}
