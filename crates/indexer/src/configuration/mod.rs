//! Configuration files: TOML that names projects, and says how they are indexed and who may read them.

mod access;
mod errors;
mod forges;
mod groups;
mod manifests;
pub mod opengrok;
mod projects;
mod rules;
mod table;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use regex_automata::meta::Regex;
use srcdex_access::Policy;
use srcdex_history::compile_regex;
use srcdex_os::Canonical;
use toml::Spanned;

pub use self::access::rule_warnings;
use self::errors::ConfigError;
pub use self::errors::suggestion;
use self::groups::Groups;
pub(crate) use self::projects::{ListedProject, Origin, path_from};
pub(crate) use self::table::Settings;
use self::table::{Table, reject_keys, span_of};
use crate::forges::Forge;
use crate::manifests::Manifest;
use crate::mirrors::without_credentials;

/// The name of the in-tree configuration file, at a project's root.
pub(crate) const FILE_NAME: &str = "srcdex.toml";

/// A file that the user named.
pub struct Configuration {
    /// For every project.
    pub(crate) defaults: Settings,
    pub(crate) groups: Groups,
    /// None if it only says how to index the projects of the command line.
    pub(crate) projects: Option<Vec<ListedProject>>,
    pub(crate) forges: Vec<Forge>,
    pub(crate) manifests: Vec<Manifest>,
    /// Its `[access]` section.
    pub access: Option<Policy>,
}

impl Configuration {
    /// The files that no project may show: those that `[access]` names, and `file` itself if it
    /// holds rules or a password.
    pub fn secret_files(&self, file: &Path) -> Vec<PathBuf> {
        let has_password = |project: &ListedProject| match &project.origin {
            Origin::Remote(url) => without_credentials(url) != *url,
            Origin::Folder { .. } => false,
        };
        let is_secret = self.access.is_some()
            || self.projects.iter().flatten().any(has_password)
            || self
                .manifests
                .iter()
                .any(|manifest| without_credentials(&manifest.url) != manifest.url);
        let mut files = Vec::from_iter(is_secret.then(|| file.to_owned()));
        files.extend(self.access.iter().flat_map(Policy::secret_files));
        let of_forges =
            self.forges.iter().flat_map(|forge| [&forge.token_file, &forge.webhook_secret_file]);
        files.extend(of_forges.flatten().cloned());
        files
    }
}

/// Reads a file that the user named. Its `path` is absolute.
pub fn read(path: &Path) -> Result<Configuration> {
    parse_named(path, &bytes_of(path)?)
}

/// Parses the `bytes` of a named file, and returns its `[access]` section.
pub fn access_in(path: &Path, bytes: &[u8]) -> Result<Option<Policy>> {
    Ok(parse_named(path, bytes)?.access)
}

/// The file may be a link that is later pointed elsewhere. Paths in `[access]` are relative to
/// `path` as given, but projects' paths are relative to the link's target.
fn parse_named(path: &Path, bytes: &[u8]) -> Result<Configuration> {
    let real = &path.canonical().unwrap_or_else(|_| path.to_owned());
    parse(path, bytes, |mut top, line_of| {
        let project_keys = [
            ("name", span_of(&top.name)),
            ("path", span_of(&top.path)),
            ("url", span_of(&top.url)),
            ("branch", span_of(&top.branch)),
        ];
        reject_keys(&project_keys, "is a key of a project; write [[projects]] above it")?;
        let base = real.parent().unwrap_or(real);
        let projects = top.projects.take().map(Spanned::into_inner);
        let projects = projects.map(|tables| projects::check(tables, base, line_of)).transpose()?;
        let forges =
            forges::check(top.forges.take().map(Spanned::into_inner).unwrap_or_default(), path)?;
        let manifests = top.manifests.take().map(Spanned::into_inner).unwrap_or_default();
        let manifests = manifests::check(manifests, base, projects.as_deref().unwrap_or_default())?;
        let discovers = !forges.is_empty() || !manifests.is_empty();
        let projects = projects.or(discovers.then(Vec::new));
        let groups = top.groups.take().map(Spanned::into_inner).unwrap_or_default();
        // A group may name the repositories of a forge or a manifest, which are not known yet.
        let groups = Groups::new(&groups, projects.as_deref().filter(|_| !discovers))?;
        let access =
            top.access.take().map(|table| access::check(table, path, projects.as_deref(), &forges));
        let access = access.transpose()?;
        Ok(Configuration { defaults: top.settings()?, groups, projects, forges, manifests, access })
    })
}

/// Reads the in-tree configuration of the project at `root`, if it has one.
pub(crate) fn read_in_tree(root: &Path) -> Result<Settings> {
    let path = root.join(FILE_NAME);
    if !path.is_file() {
        return Ok(Settings::default());
    }
    parse(&path, &bytes_of(&path)?, |top, _| {
        top.validate_in_tree()?;
        let name = [("name", span_of(&top.name))];
        reject_keys(&name, "is for a project of a file named with --config")?;
        top.settings()
    })
}

fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn parse<T>(
    path: &Path,
    bytes: &[u8],
    check: impl FnOnce(Table, &dyn Fn(usize) -> usize) -> Result<T, ConfigError>,
) -> Result<T> {
    let decoded =
        srcdex_syntax::decode(bytes).with_context(|| format!("{} is not text", path.display()))?;
    let text = String::from_utf8_lossy(&decoded.text);
    let ends: Vec<usize> = text.match_indices('\n').map(|(end, _)| end).collect();
    let line_of = |offset: usize| 1 + ends.partition_point(|&end| end < offset);
    let top = toml::from_str(&text).map_err(|error| errors::explain(&error, &text));
    top.and_then(|top| check(top, &line_of)).map_err(|ConfigError { span, message }| {
        let message = without_credentials(&message);
        anyhow!("{}:{}: {message}", path.display(), line_of(span.start))
    })
}

/// Reads a length of time, such as `90s`, `1h 30m` or `2 days`.
pub fn duration(text: &str) -> Result<Duration, String> {
    let days = jiff::SpanRelativeTo::days_are_24_hours();
    let signed = text.parse::<jiff::Span>().and_then(|span| span.to_duration(days));
    signed
        .and_then(Duration::try_from)
        .map_err(|_| format!("`{text}` is no length of time; write one like 30s, 15m, 2h or 1d"))
}

fn spanned_duration(text: &Spanned<String>) -> Result<Duration, ConfigError> {
    duration(text.get_ref()).map_err(|reason| ConfigError::new(text.span(), reason))
}

fn regex(pattern: &Spanned<String>) -> Result<Regex, ConfigError> {
    compile_regex(pattern.get_ref()).map_err(|reason| ConfigError::new(pattern.span(), reason))
}
