//! The keys of the file as TOML has them, and the settings that projects inherit.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use serde::Deserialize;
use srcdex_history::Linker;
use srcdex_store::{LinkPattern, ProjectSource, Rules};
use toml::Spanned;

use super::access::AccessTable;
use super::errors::{ConfigError, Result};
use super::forges::ForgeTable;
use super::groups::GroupTable;
use super::manifests::ManifestTable;
use super::rules::{self, Macro};

type Text = Spanned<String>;

/// The top of the file, or one of its projects. They share most keys, and serde cannot flatten
/// those without losing their spans.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Table {
    pub projects: Option<Spanned<Vec<Spanned<Table>>>>,
    pub groups: Option<Spanned<Vec<GroupTable>>>,
    pub forges: Option<Spanned<Vec<ForgeTable>>>,
    pub manifests: Option<Spanned<Vec<ManifestTable>>>,
    pub access: Option<AccessTable>,

    pub name: Option<Text>,
    pub path: Option<Text>,
    pub url: Option<Text>,
    pub branch: Option<Text>,

    description: Option<String>,
    affinity: Option<Text>,
    refresh: Option<Text>,
    timeout: Option<Text>,
    submodule_urls: Option<Spanned<Vec<String>>>,
    exclude: Option<Spanned<Vec<Text>>>,
    ignore_files: Option<Spanned<bool>>,
    revisions: Option<Spanned<Vec<Text>>>,
    history: Option<Spanned<bool>>,
    links: Option<Spanned<Vec<Link>>>,

    #[serde(default)]
    pub languages: BTreeMap<String, Text>,
    #[serde(default)]
    pub macros: Vec<Macro>,
    pub encoding: Option<Text>,
    pub parse_seconds: Option<Spanned<f64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a pattern and a url")]
struct Link {
    pattern: Text,
    url: Text,
}

/// A table's validated settings for a project.
#[derive(Default)]
pub struct Settings {
    pub refresh: Option<Duration>,
    pub timeout: Option<Duration>,
    pub submodule_urls: Vec<String>,
    /// As they were typed.
    pub excludes: Vec<String>,
    description: Option<String>,
    affinity: Option<String>,
    ignore_files: Option<bool>,
    revisions: Option<Vec<String>>,
    history: Option<bool>,
    links: Vec<LinkPattern>,
    rules: Rules,
}

pub fn span_of<T>(value: &Option<Spanned<T>>) -> Option<Range<usize>> {
    value.as_ref().map(Spanned::span)
}

/// Fails for the first of `keys` that has a span, and so is in the file.
pub fn reject_keys(keys: &[(&str, Option<Range<usize>>)], reason: &str) -> Result<()> {
    keys.iter().try_for_each(|(key, span)| match span {
        Some(span) => Err(ConfigError::new(span.clone(), format!("`{key}` {reason}"))),
        None => Ok(()),
    })
}

impl Table {
    /// Rejects the keys that an in-tree file may not set: anyone who can commit can write that file.
    pub fn validate_in_tree(&self) -> Result<()> {
        let keys = [
            ("projects", span_of(&self.projects)),
            ("groups", span_of(&self.groups)),
            ("forges", span_of(&self.forges)),
            ("manifests", span_of(&self.manifests)),
            ("submodule_urls", span_of(&self.submodule_urls)),
            ("access", self.access.as_ref().map(|_| 0..0)),
            ("path", span_of(&self.path)),
            ("url", span_of(&self.url)),
            ("branch", span_of(&self.branch)),
            ("affinity", span_of(&self.affinity)),
            ("links", span_of(&self.links)),
            ("refresh", span_of(&self.refresh)),
            ("timeout", span_of(&self.timeout)),
            ("exclude", span_of(&self.exclude)),
            ("ignore_files", span_of(&self.ignore_files)),
            ("revisions", span_of(&self.revisions)),
            ("history", span_of(&self.history)),
        ];
        reject_keys(&keys, "is not for a tree's own configuration; use a file named with --config")
    }

    pub fn settings(mut self) -> Result<Settings> {
        let duration = |text: Text| super::spanned_duration(&text);
        let links = self.links.take().into_iter().flat_map(Spanned::into_inner);
        Ok(Settings {
            rules: rules::take(&mut self)?,
            refresh: self.refresh.map(duration).transpose()?,
            timeout: self.timeout.map(duration).transpose()?,
            submodule_urls: self.submodule_urls.map(Spanned::into_inner).unwrap_or_default(),
            description: self.description,
            affinity: self.affinity.map(Spanned::into_inner),
            excludes: self.exclude.map(globs).transpose()?.unwrap_or_default(),
            ignore_files: self.ignore_files.map(Spanned::into_inner),
            revisions: self.revisions.map(globs).transpose()?,
            history: self.history.map(Spanned::into_inner),
            links: links.map(link).collect::<Result<_, _>>()?,
        })
    }
}

impl Settings {
    /// Overrides what `project` has. Links and rules add to it. The caller expands the excludes.
    pub fn apply(&self, project: &mut ProjectSource) {
        rules::extend(&mut project.rules, &self.rules);
        project.links.splice(..0, self.links.iter().cloned());
        project.description = self.description.clone().or(project.description.take());
        project.affinity = self.affinity.clone().or(project.affinity.take());
        project.selection.no_ignore =
            self.ignore_files.map_or(project.selection.no_ignore, |on| !on);
        project.no_history = self.history.map_or(project.no_history, |on| !on);
        if let Some(revisions) = &self.revisions {
            project.revisions.clone_from(revisions);
        }
    }
}

pub fn validate_glob(glob: &str, span: Range<usize>) -> Result<()> {
    let invalid = |error: globset::Error| format!("`{glob}` is no glob: {}", error.kind());
    globset::Glob::new(glob).map(drop).map_err(|error| ConfigError::new(span, invalid(error)))
}

fn globs(list: Spanned<Vec<Text>>) -> Result<Vec<String>> {
    list.get_ref().iter().try_for_each(|glob| validate_glob(glob.get_ref(), glob.span()))?;
    Ok(list.into_inner().into_iter().map(Spanned::into_inner).collect())
}

fn link(Link { pattern, url }: Link) -> Result<LinkPattern> {
    super::regex(&pattern)?;
    let link = LinkPattern { pattern: pattern.into_inner(), url: url.get_ref().clone() };
    Linker::new(std::slice::from_ref(&link))
        .map_err(|error| ConfigError::new(url.span(), error.to_string()))?;
    Ok(link)
}
