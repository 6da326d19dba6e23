//! `[[projects]]`

use std::path::{Path, PathBuf};

use srcdex_os::Canonical;
use toml::Spanned;

use super::errors::{ConfigError, Result, bail_at, unknown};
use super::table::{Settings, Table, reject_keys, span_of};
use crate::mirrors::without_credentials;

/// A project's name is also used as the name of its mirror's folder.
const MAX_NAME_BYTES: usize = 200;

/// A project that a file names.
pub struct ListedProject {
    pub name: String,
    pub origin: Origin,
    /// Of a mirror, if not the remote's default.
    pub branch: Option<String>,
    pub settings: Settings,
}

pub enum Origin {
    Folder { path: PathBuf, line: usize },
    Remote(String),
}

/// Paths are relative to `base`. `line_of` gives the line number of a byte offset.
pub fn check(
    tables: Vec<Spanned<Table>>,
    base: &Path,
    line_of: impl Fn(usize) -> usize,
) -> Result<Vec<ListedProject>> {
    let mut projects: Vec<ListedProject> = Vec::new();
    // By a name in lower case, its position.
    let mut taken = std::collections::HashMap::<String, usize>::new();
    for table in tables {
        let header = table.span();
        let mut table = table.into_inner();
        let outer = [
            ("projects", span_of(&table.projects)),
            ("groups", span_of(&table.groups)),
            ("forges", span_of(&table.forges)),
            ("manifests", span_of(&table.manifests)),
        ];
        reject_keys(&outer, "is not a key of a project; give it tables of its own, in [[ and ]]")?;
        let access = [("access", table.access.as_ref().map(|_| header.clone()))];
        reject_keys(&access, "is not a key of a project; name the project in [[access.rules]]")?;
        let (origin, span) = match (table.path.take(), table.url.take()) {
            (Some(path), None) => {
                let line = line_of(path.span().start);
                (Origin::Folder { path: folder(&path, base)?, line }, path.span())
            }
            (None, Some(url)) => (Origin::Remote(remote(&url, base)?), url.span()),
            (None, None) => bail_at!(header, "a project needs a `path` or a `url`"),
            (Some(_), Some(url)) => {
                bail_at!(url.span(), "a project has a `path` or a `url`, not both")
            }
        };
        if matches!(origin, Origin::Folder { .. }) {
            reject_keys(
                &[("branch", span_of(&table.branch))],
                "needs a `url`; a folder is indexed as it is",
            )?;
        }
        let branch = table.branch.take().map(Spanned::into_inner);
        let name = table.name.take().unwrap_or_else(|| Spanned::new(span, name_of(&origin)));
        let same = taken.insert(name.get_ref().to_ascii_lowercase(), projects.len());
        validate_name("project", &name, same.map(|other| &*projects[other].name).into_iter())?;
        let settings = table.settings()?;
        projects.push(ListedProject { name: name.into_inner(), origin, branch, settings });
    }
    Ok(projects)
}

pub fn is_forbidden_in_name(c: char) -> bool {
    c.is_control() || "/\\:*?\"<>|".contains(c)
}

/// Fails for a name that could not be a folder's on every system, or that is `taken`.
pub fn validate_name<'a>(
    noun: &str,
    name: &Spanned<String>,
    mut taken: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let text = name.get_ref();

    if !(1..=MAX_NAME_BYTES).contains(&text.len())
        || matches!(&text[..], "." | "..")
        || text.trim() != text
        || text.contains(is_forbidden_in_name)
    {
        bail_at!(
            name.span(),
            "{text:?} cannot name a {noun}: a `name` has 1 to {MAX_NAME_BYTES} bytes, is not . or .., \
             and has no space at its ends and none of / \\ : * ? \" < > |"
        );
    }
    if let Some(other) = taken.find(|other| other.eq_ignore_ascii_case(text)) {
        bail_at!(name.span(), "there is a {noun} `{other}` already; give this one another `name`");
    }
    Ok(())
}

/// Fails if the file lists its projects, and `name` is none of them.
pub fn require_listed(name: &Spanned<String>, listed: Option<&[ListedProject]>) -> Result<()> {
    let names = || listed.into_iter().flatten().map(|project| &*project.name);
    if listed.is_some() && names().all(|other| other != name.get_ref()) {
        return Err(unknown("project", name, names()));
    }
    Ok(())
}

fn folder(path: &Spanned<String>, base: &Path) -> Result<PathBuf> {
    let text = path.get_ref();
    if text.is_empty() || text.contains("://") {
        bail_at!(path.span(), "a `path` names a folder; for a remote, write `url`");
    }
    Ok(path_from(base, text))
}

/// Resolves `text` against `base`, or against the home folder if it starts with `~/`.
pub fn path_from(base: &Path, text: &str) -> PathBuf {
    let home = text.strip_prefix("~/").and_then(|path| Some(std::env::home_dir()?.join(path)));
    home.unwrap_or_else(|| base.join(text))
}

pub fn remote(url: &Spanned<String>, base: &Path) -> Result<String> {
    let text = url.get_ref();
    if text.is_empty() || text.starts_with('-') || text.contains(char::is_control) {
        bail_at!(url.span(), "that is no URL");
    }
    let Some((_, after_scheme)) = text.split_once("://") else {
        // As in git, `host:path` is for ssh, and all else is a folder.
        let is_ssh = text.split('/').next().is_some_and(|start| start.contains(':'));
        return Ok(if is_ssh { text.clone() } else { base.join(text).to_string_lossy().into() });
    };
    // A password with one of these characters could not be found, and so not hidden in messages.
    let host_end = after_scheme.find(['/', '?', '#', ' ']).unwrap_or(after_scheme.len());
    if host_end > 0 && after_scheme[host_end..].contains('@') {
        let advice =
            "write / ? # and space in a password as %2F %3F %23 %20, and @ in a path as %40";
        return Err(ConfigError::new(url.span(), advice));
    }
    Ok(text.clone())
}

fn name_of(origin: &Origin) -> String {
    let last = match origin {
        Origin::Folder { path, .. } => {
            let real = path.file_name().map_or(path.canonical().ok(), |_| Some(path.clone()));
            real.unwrap_or_default().file_name().unwrap_or_default().to_string_lossy().into_owned()
        }
        Origin::Remote(url) => {
            let url = without_credentials(url);
            url.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default().to_owned()
        }
    };
    last.strip_suffix(".git").filter(|stem| !stem.is_empty()).unwrap_or(&last).to_owned()
}
