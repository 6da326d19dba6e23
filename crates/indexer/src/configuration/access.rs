//! `[access]`

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use srcdex_access::oidc::{Oidc, Url, secure_url};
use srcdex_access::{EVERY_PROJECT, ForgeAccess, Policy, Proxy, Rule};
use srcdex_api::host::Source;
use toml::Spanned;

use super::errors::{ConfigError, Result, bail_at, unknown_projects};
use super::projects::{ListedProject, Origin, path_from, require_listed};
use crate::forges::Forge;
use crate::mirrors::without_credentials;

type Text = Spanned<String>;

const DEFAULT_RECHECK: Duration = Duration::from_secs(5 * 60);
const DEFAULT_SESSION: Duration = Duration::from_secs(12 * 60 * 60);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct AccessTable {
    tokens: Option<String>,
    oidc: Option<OidcTable>,
    forge: Option<Spanned<ForgeSignInTable>>,
    proxy: Option<Spanned<ProxyTable>>,
    #[serde(default)]
    rules: Vec<Spanned<RuleTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct OidcTable {
    issuer: Text,
    discovery_url: Option<Spanned<String>>,
    client_id: String,
    client_secret_file: Option<String>,
    url: Text,
    #[serde(default)]
    scopes: Vec<String>,
    user_claim: Option<String>,
    groups_claim: Option<String>,
    session: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct ForgeSignInTable {
    site: Option<Text>,
    client_id: String,
    client_secret_file: String,
    url: Text,
    session: Option<Text>,
    recheck: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct ProxyTable {
    addresses: Vec<Text>,
    user_header: String,
    groups_header: Option<String>,
    groups_separator: Option<char>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [[access.rules]] table")]
struct RuleTable {
    projects: Vec<Text>,
    #[serde(default)]
    users: Vec<Text>,
    #[serde(default)]
    groups: Vec<Text>,
    #[serde(default)]
    signed_in: bool,
    #[serde(default)]
    anonymous: bool,
}

/// The rules of `file` are checked against `listed`, if it names its projects.
pub fn check(
    table: AccessTable,
    file: &Path,
    listed: Option<&[ListedProject]>,
    forges: &[Forge],
) -> Result<Policy> {
    let path = |text: String| path_from(file.parent().unwrap_or(file), &text);
    let sources =
        listed.into_iter().flatten().map(|project| (project.name.clone(), source(project)));
    let rules = table.rules.into_iter().map(|table| rule(table, listed));
    let sign_in = match (table.oidc, table.forge) {
        (Some(_), Some(forge)) => {
            bail_at!(forge.span(), "people sign in by [access.oidc] or [access.forge], not both")
        }
        (Some(table), None) => Some(oidc(table, path)?),
        (None, Some(table)) => Some(forge_sign_in(table, forges, path)?),
        (None, None) => None,
    };
    Ok(Policy {
        rules: rules.collect::<Result<_>>()?,
        oidc: sign_in.map(Arc::new),
        proxy: table.proxy.map(proxy).transpose()?,
        tokens: table.tokens.map(path),
        sources: sources.collect(),
    })
}

/// A notice for each unknown project in the rules, and each user or group with stray spaces.
pub fn rule_warnings(policy: &Policy, projects: &[&str]) -> Vec<String> {
    let mut notices = Vec::new();
    for rule in &policy.rules {
        let project_names = rule.projects.iter().filter(|name| *name != EVERY_PROJECT);
        notices.extend(unknown_projects("an access rule", project_names, projects));
        let padded = rule.users.iter().chain(&rule.groups).filter(|name| name.trim() != *name);
        notices.extend(padded.map(|name| {
            format!("an access rule names {name:?}, with a space at its end or start; did you mean `{}`?", name.trim())
        }));
    }
    notices
}

fn source(project: &ListedProject) -> Source {
    match &project.origin {
        Origin::Folder { path, .. } => Source::Folder(path.clone()),
        Origin::Remote(url) => Source::Remote(without_credentials(url)),
    }
}

fn rule(table: Spanned<RuleTable>, listed: Option<&[ListedProject]>) -> Result<Rule> {
    let header = table.span();
    let RuleTable { projects, users, groups, signed_in, anonymous } = table.into_inner();
    if users.is_empty() && groups.is_empty() && !signed_in && !anonymous {
        bail_at!(header, "a rule needs `users`, `groups`, `signed_in` or `anonymous`");
    }
    let is_pattern = |name: &&Text| name.get_ref().contains('*');
    if let Some(name) = users.iter().chain(&groups).find(is_pattern) {
        bail_at!(name.span(), "`{name}` is no name; for all, write signed_in = true");
    }
    for name in projects.iter().filter(|name| name.get_ref() != EVERY_PROJECT) {
        if is_pattern(&name) {
            let reason = "a pattern could open a project that is added later";
            bail_at!(name.span(), "name each project, or write \"*\" alone: {reason}");
        }
        // A rule that outlived its project would open the next one of that name.
        require_listed(name, listed)?;
    }
    let [projects, users, groups] =
        [projects, users, groups].map(|names| names.into_iter().map(Text::into_inner).collect());
    Ok(Rule { projects, users, groups, signed_in, anonymous })
}

/// The value of `key`, a length of time.
fn seconds(key: &str, text: Option<Text>, default: Duration) -> Result<Duration> {
    let Some(text) = text else { return Ok(default) };
    match super::spanned_duration(&text)? {
        length if length.as_secs() == 0 => bail_at!(text.span(), "a `{key}` is a second at least"),
        length => Ok(length),
    }
}

fn forge_sign_in(
    table: Spanned<ForgeSignInTable>,
    forges: &[Forge],
    path: impl Fn(String) -> PathBuf,
) -> Result<Oidc> {
    let header = table.span();
    let table = table.into_inner();
    let named = table.site.as_ref().map(address).transpose()?;
    let is_named = |forge: &&Forge| named.as_ref().is_none_or(|url| forge.site.url == *url);
    let [forge] = Vec::from_iter(forges.iter().filter(is_named))[..] else {
        bail_at!(header, "this needs one [[forges]] table, or the `url` of one as its `site`");
    };
    let recheck = seconds("recheck", table.recheck, DEFAULT_RECHECK)?;
    if recheck < forge.poll.saturating_mul(2) {
        bail_at!(
            header,
            "`recheck` must be at least twice the forge's `poll`, which is {:?}",
            forge.poll
        );
    }
    Ok(Oidc {
        issuer: forge.site.address(""),
        discovery_url: None,
        client_id: table.client_id,
        client_secret_file: Some(path(table.client_secret_file)),
        url: address(&table.url)?,
        scopes: Vec::new(),
        user_claim: String::new(),
        groups_claim: None,
        session: seconds("session", table.session, DEFAULT_SESSION)?,
        forge: Some(ForgeAccess {
            site: forge.site.clone(),
            prefix: forge.prefix.clone(),
            recheck,
        }),
    })
}

fn oidc(table: OidcTable, path: impl Fn(String) -> PathBuf) -> Result<Oidc> {
    // An issuer that is never asked is only a name.
    let asked = table.discovery_url.as_ref();
    match asked {
        Some(url) => {
            secure_url(url.get_ref()).map_err(|reason| ConfigError::new(url.span(), reason))?
        }
        None => address(&table.issuer)?,
    };
    Ok(Oidc {
        discovery_url: table.discovery_url.map(Text::into_inner),
        url: address(&table.url)?,
        issuer: table.issuer.into_inner(),
        client_id: table.client_id,
        client_secret_file: table.client_secret_file.map(path),
        scopes: table.scopes,
        user_claim: table.user_claim.unwrap_or_else(|| "sub".to_owned()),
        groups_claim: table.groups_claim,
        session: seconds("session", table.session, DEFAULT_SESSION)?,
        forge: None,
    })
}

pub fn address(text: &Text) -> Result<Url> {
    if text.get_ref().contains(['?', '#', '@']) {
        bail_at!(text.span(), "this address may have no user, query or fragment");
    }
    secure_url(text.get_ref()).map_err(|reason| ConfigError::new(text.span(), reason))
}

fn proxy(table: Spanned<ProxyTable>) -> Result<Proxy> {
    let header = table.span();
    let ProxyTable { addresses, user_header, groups_header, groups_separator } = table.into_inner();
    if addresses.is_empty() {
        bail_at!(header, "`addresses` must say where the proxy connects from");
    }
    let addresses = addresses.iter().map(|address| {
        address.get_ref().parse().map_err(|reason| ConfigError::new(address.span(), reason))
    });
    Proxy::new(
        addresses.collect::<Result<_, _>>()?,
        &user_header,
        groups_header.as_deref(),
        groups_separator,
    )
    .map_err(|reason| ConfigError::new(header, reason))
}
