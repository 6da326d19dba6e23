//! From a provider's claims to a user and their groups.

use serde_json::Value;

use super::{Oidc, SignInError};
use crate::Identity;

pub(super) type Claims = serde_json::Map<String, Value>;

/// The claims that vouch for `email`. The second is Entra ID's.
const VERIFICATIONS: [&str; 2] = ["email_verified", "xms_edov"];

/// The claim called `name`, or else the nested one that its dots lead to.
fn claim<'a>(claims: &'a Claims, name: &str) -> Option<&'a Value> {
    claims.get(name).or_else(|| {
        let mut splits = name.match_indices('.').map(|(dot, _)| (&name[..dot], &name[dot + 1..]));
        splits.find_map(|(outer, inner)| claim(claims.get(outer)?.as_object()?, inner))
    })
}

/// The names in a claim: one name, a list of names or of named objects, or an object's keys.
fn group_names(claim: &Value) -> Option<Vec<String>> {
    let name_of = |group: &Value| {
        let name = group.as_str().or_else(|| group.get("name").or(group.get("value"))?.as_str());
        name.map(str::to_owned)
    };
    match claim {
        Value::Null => Some(Vec::new()),
        Value::Array(groups) => groups.iter().map(name_of).collect(),
        Value::Object(groups) => Some(groups.keys().cloned().collect()),
        other => name_of(other).map(|name| vec![name]),
    }
}

impl Oidc {
    /// Whether `claims` say all that the settings need.
    pub(super) fn is_complete(&self, claims: &Claims) -> bool {
        let has = |name: &str| claim(claims, name).is_some();
        has(&self.user_claim)
            && self.groups_claim.as_deref().is_none_or(has)
            && (self.user_claim != "email" || VERIFICATIONS.into_iter().any(has))
    }

    /// `sources` are sets of claims about one person, the most trusted first.
    pub(super) fn identity(&self, sources: &[Claims]) -> Result<Identity, SignInError> {
        let name = &self.user_claim;
        let user = sources.iter().find_map(|claims| claim(claims, name));
        let user = user.and_then(Value::as_str).filter(|user| !user.is_empty());
        let user = user.ok_or_else(|| {
            format!("the provider gave no `{name}`; check `user_claim` and `scopes`")
        })?;
        if name == "email" {
            require_verified(user, sources)?;
        }
        let groups = self.groups_claim.as_deref().map(|name| groups(name, sources)).transpose()?;
        let groups = groups.unwrap_or_default();
        Ok(Identity { user: Some(user.to_owned()), groups, forge_user: None })
    }
}

fn require_verified(address: &str, sources: &[Claims]) -> Result<(), SignInError> {
    let about_it =
        sources.iter().filter(|claims| claims.get("email").is_some_and(|a| a == address));
    let flags = about_it.flat_map(|claims| VERIFICATIONS.map(|name| claims.get(name))).flatten();
    let flags: Vec<&Value> = flags.collect();
    if flags.iter().any(|&flag| flag == true || flag == "true") {
        return Ok(());
    }
    let reason = match flags.is_empty() {
        true => {
            "the provider does not say whether your e-mail address is verified; \
             an administrator must choose another `user_claim`"
        }
        false => "the provider has not verified your e-mail address; verify it there",
    };
    Err(SignInError::Refused(reason.to_owned()))
}

fn groups(name: &str, sources: &[Claims]) -> Result<Vec<String>, SignInError> {
    if let Some(value) = sources.iter().find_map(|claims| claim(claims, name)) {
        let malformed =
            || format!("the claim `{name}` holds no names of groups; check `groups_claim`");
        return Ok(group_names(value).ok_or_else(malformed)?);
    }
    // Entra ID sends only a pointer for someone who is in very many groups.
    let is_left_out = |claims: &Claims| {
        claims.get("_claim_names").is_some_and(|pointers| pointers.get(name).is_some())
            || name == "groups" && claims.contains_key("hasgroups")
    };
    if sources.iter().any(is_left_out) {
        let reason = "the provider left out your groups, since you are in too many; \
                      an administrator must have it send only those that are assigned to this application";
        return Err(SignInError::Refused(reason.to_owned()));
    }
    // Some providers leave an empty list out.
    tracing::warn!("a user has no groups, since the provider gave no `{name}`");
    Ok(Vec::new())
}
