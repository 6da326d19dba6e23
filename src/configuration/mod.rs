//! Configuration files: TOML that names projects, and says how they are indexed and who may read them.

mod access;
mod faults;
mod groups;
mod projects;
mod rules;
mod table;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use regex_automata::meta::Regex;
use srcdex_access::Policy;
use toml::Spanned;

pub use self::access::idle_rules;
use self::faults::Fault;
pub use self::faults::suggestion;
use self::groups::Groups;
pub use self::projects::{Listed, Origin, path_from};
pub use self::table::Settings;
use self::table::{Table, place, refuse};

/// A project's own configuration has this name, at its root.
pub const FILE_NAME: &str = "srcdex.toml";

/// A file that the user named.
pub struct Configuration {
    /// For every project.
    pub defaults: Settings,
    pub groups: Groups,
    /// None if it only says how to index the projects of the command line.
    pub projects: Option<Vec<Listed>>,
    pub access: Option<Policy>,
}

impl Configuration {
    /// The files that no project may show: those that `[access]` names, and `file` itself if it
    /// holds rules or a password.
    pub fn secret_files(&self, file: &Path) -> Vec<PathBuf> {
        let has_password = |project: &Listed| matches!(&project.origin, Origin::Remote(url) if srcdex_engine::without_credentials(url) != *url);
        let is_secret = self.access.is_some() || self.projects.iter().flatten().any(has_password);
        let mut files = Vec::from_iter(is_secret.then(|| file.to_owned()));
        files.extend(self.access.iter().flat_map(Policy::secret_files));
        files
    }
}

/// Reads a file that the user named. Its `path` is absolute.
pub fn read(path: &Path) -> Result<Configuration> {
    understand(path, &bytes_of(path)?)
}

/// The rules in the `bytes` of a file.
pub fn access_in(path: &Path, bytes: &[u8]) -> Result<Option<Policy>> {
    Ok(understand(path, bytes)?.access)
}

/// The file may be a link that is later pointed elsewhere, so the files of `[access]` start at
/// `path` as it is, though projects start at the real one.
fn understand(path: &Path, bytes: &[u8]) -> Result<Configuration> {
    let real = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    parse(path, bytes, |mut top, line_of| {
        let own =
            [("name", place(&top.name)), ("path", place(&top.path)), ("url", place(&top.url))];
        refuse(&own, "is a key of a project; write [[projects]] above it")?;
        let base = real.parent().unwrap_or(real);
        let projects = top.projects.take().map(Spanned::into_inner);
        let projects = projects.map(|tables| projects::check(tables, base, line_of)).transpose()?;
        let groups = top.groups.take().map(Spanned::into_inner).unwrap_or_default();
        let groups = Groups::new(&groups, projects.as_deref())?;
        let access = top.access.take().map(|own| access::check(own, path, projects.as_deref()));
        let access = access.transpose()?;
        Ok(Configuration { defaults: top.settings()?, groups, projects, access })
    })
}

/// Reads the configuration that the tree at `root` brings along, if any.
pub fn read_own(root: &Path) -> Result<Settings> {
    let path = root.join(FILE_NAME);
    if !path.is_file() {
        return Ok(Settings::default());
    }
    parse(&path, &bytes_of(&path)?, |top, _| {
        top.require_harmless()?;
        refuse(&[("name", place(&top.name))], "is for a project of a file named with --config")?;
        top.settings()
    })
}

fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn parse<T>(
    path: &Path,
    bytes: &[u8],
    check: impl FnOnce(Table, &dyn Fn(usize) -> usize) -> Result<T, Fault>,
) -> Result<T> {
    let decoded =
        srcdex_syntax::decode(bytes).with_context(|| format!("{} is not text", path.display()))?;
    let text = String::from_utf8_lossy(&decoded.text);
    let ends: Vec<usize> = text.match_indices('\n').map(|(end, _)| end).collect();
    let line_of = |place: usize| 1 + ends.partition_point(|&end| end < place);
    let top = toml::from_str(&text).map_err(|error| faults::explain(&error, &text));
    top.and_then(|top| check(top, &line_of)).map_err(|(place, message)| {
        let message = srcdex_engine::without_credentials(&message);
        anyhow!("{}:{}: {message}", path.display(), line_of(place.start))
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

fn regex(pattern: &Spanned<String>) -> Result<Regex, Fault> {
    Regex::new(pattern.get_ref()).map_err(|error| {
        let why = error.syntax_error().map_or(error.to_string(), ToString::to_string);
        let why = why.lines().last().unwrap_or_default().trim_start_matches("error: ");
        (pattern.span(), format!("`{pattern}` is no regex: {why}"))
    })
}
