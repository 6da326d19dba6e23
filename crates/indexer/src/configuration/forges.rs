//! `[[forges]]`

use std::path::{Path, PathBuf};
use std::time::Duration;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use srcdex_forge::{Kind, Site};
use toml::Spanned;

use super::access::address;
use super::errors::{ConfigError, Result, bail_at};
use super::projects::{path_from, validate_name};
use crate::forges::Forge;

type Text = Spanned<String>;

const DEFAULT_POLL: Duration = Duration::from_secs(2 * 60);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[forges]] table")]
pub struct ForgeTable {
    kind: Kind,
    url: Text,
    token_file: Option<String>,
    webhook_secret_file: Option<String>,
    #[serde(default)]
    owners: Vec<String>,
    #[serde(default)]
    repositories: Vec<Text>,
    #[serde(default)]
    skip: Vec<Text>,
    forks: Option<bool>,
    archived: Option<bool>,
    prefix: Option<Text>,
    poll: Option<Text>,
}

/// Paths are relative to the folder of `file`.
pub fn check(tables: Vec<ForgeTable>, file: &Path) -> Result<Vec<Forge>> {
    let path = |text: String| -> PathBuf { path_from(file.parent().unwrap_or(file), &text) };
    let mut forges: Vec<Forge> = Vec::new();
    for table in tables {
        let site = Site { kind: table.kind, url: address(&table.url)? };
        if forges.iter().any(|other| other.site.key() == site.key()) {
            bail_at!(
                table.url.span(),
                "this forge has a table already; list all its `owners` there"
            );
        }
        if site.url.host_str() == Some("gitlab.com") && table.owners.is_empty() {
            bail_at!(table.url.span(), "name the `owners` to mirror; this site has millions");
        }
        if let Some(prefix) = &table.prefix {
            validate_name("prefix", prefix, std::iter::empty())?;
        }
        forges.push(Forge {
            site,
            token_file: table.token_file.map(path),
            webhook_secret_file: table.webhook_secret_file.map(path),
            owners: table.owners,
            wanted: globs(&table.repositories)?,
            skipped: globs(&table.skip)?,
            has_forks: table.forks.unwrap_or(true),
            has_archives: table.archived.unwrap_or(true),
            prefix: table.prefix.map(|prefix| prefix.into_inner() + "/").unwrap_or_default(),
            poll: table
                .poll
                .as_ref()
                .map(super::spanned_duration)
                .transpose()?
                .unwrap_or(DEFAULT_POLL),
        });
    }
    Ok(forges)
}

fn globs(patterns: &[Text]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let glob = GlobBuilder::new(pattern.get_ref()).case_insensitive(true).build();
        set.add(glob.map_err(|error| ConfigError::new(pattern.span(), error.to_string()))?);
    }
    set.build().map_err(|error| ConfigError::new(0..0, error.to_string()))
}
