//! `[[manifests]]`

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::errors::Result;
use super::projects::{ListedProject, remote, validate_name};
use crate::manifests::Manifest;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[manifests]] table")]
pub struct ManifestTable {
    name: Spanned<String>,
    url: Spanned<String>,
    branch: Option<String>,
    file: Option<String>,
    #[serde(default)]
    groups: Vec<String>,
}

/// A `url` that is a path is relative to `base`.
pub fn check(
    tables: Vec<ManifestTable>,
    base: &Path,
    projects: &[ListedProject],
) -> Result<Vec<Manifest>> {
    let mut manifests: Vec<Manifest> = Vec::new();
    for ManifestTable { name, url, branch, file, groups } in tables {
        let taken = projects.iter().map(|project| &*project.name);
        validate_name("project", &name, taken.chain(manifests.iter().map(|other| &*other.name)))?;
        let file = file.unwrap_or_else(|| "default.xml".to_owned());
        manifests.push(Manifest {
            name: name.into_inner(),
            url: remote(&url, base)?,
            branch,
            file,
            groups,
        });
    }
    Ok(manifests)
}
