//! `[[projects]]`

use std::path::{Path, PathBuf};

use toml::Spanned;

use super::errors::ConfigError;
use super::table::{Settings, Table, reject_keys, span_of};

/// A name is also that of a mirror's folder.
const MAX_NAME_BYTES: usize = 200;

/// A project that a file names.
pub struct ListedProject {
    pub name: String,
    pub origin: Origin,
    pub settings: Settings,
}

pub enum Origin {
    /// With the line that names it.
    Folder(PathBuf, usize),
    Remote(String),
}

/// Paths start at `base`. `line_of` gives the line of a place in the text.
pub fn check(
    tables: Vec<Spanned<Table>>,
    base: &Path,
    line_of: impl Fn(usize) -> usize,
) -> Result<Vec<ListedProject>, ConfigError> {
    let mut projects: Vec<ListedProject> = Vec::new();
    for table in tables {
        let header = table.span();
        let mut table = table.into_inner();
        let outer = [("projects", span_of(&table.projects)), ("groups", span_of(&table.groups))];
        reject_keys(&outer, "is not a key of a project; give it tables of its own, in [[ and ]]")?;
        let access = [("access", table.access.as_ref().map(|_| header.clone()))];
        reject_keys(&access, "is not a key of a project; name the project in [[access.rules]]")?;
        let (origin, spelling) = match (table.path.take(), table.url.take()) {
            (Some(path), None) => {
                (Origin::Folder(folder(&path, base)?, line_of(path.span().start)), path)
            }
            (None, Some(url)) => (Origin::Remote(remote(&url, base)?), url),
            (None, None) => return Err((header, "a project needs a `path` or a `url`".into())),
            (Some(_), Some(url)) => {
                return Err((url.span(), "a project has a `path` or a `url`, not both".into()));
            }
        };
        let name =
            table.name.take().unwrap_or_else(|| Spanned::new(spelling.span(), name_of(&origin)));
        validate_name("project", &name, projects.iter().map(|project| &*project.name))?;
        projects.push(ListedProject {
            name: name.into_inner(),
            origin,
            settings: table.settings()?,
        });
    }
    Ok(projects)
}

/// Fails for a name that could not be a folder's on every system, or that is `taken`.
pub fn validate_name<'a>(
    noun: &str,
    name: &Spanned<String>,
    mut taken: impl Iterator<Item = &'a str>,
) -> Result<(), ConfigError> {
    let text = name.get_ref();
    let is_forbidden = |c: char| c.is_control() || "/\\:*?\"<>|".contains(c);
    let message = if !(1..=MAX_NAME_BYTES).contains(&text.len())
        || matches!(&text[..], "." | "..")
        || text.trim() != text
        || text.contains(is_forbidden)
    {
        format!(
            "{text:?} cannot name a {noun}: a `name` has 1 to {MAX_NAME_BYTES} bytes, is not . or .., \
             and has no space at its ends and none of / \\ : * ? \" < > |"
        )
    } else if let Some(other) = taken.find(|other| other.eq_ignore_ascii_case(text)) {
        format!("there is a {noun} `{other}` already; give this one another `name`")
    } else {
        return Ok(());
    };
    Err((name.span(), message))
}

fn folder(path: &Spanned<String>, base: &Path) -> Result<PathBuf, ConfigError> {
    let text = path.get_ref();
    if text.is_empty() || text.contains("://") {
        return Err((path.span(), "a `path` names a folder; for a remote, write `url`".into()));
    }
    Ok(path_from(base, text))
}

/// A path that starts at `base`, or at `~/`.
pub fn path_from(base: &Path, text: &str) -> PathBuf {
    let home = text.strip_prefix("~/").and_then(|path| Some(std::env::home_dir()?.join(path)));
    home.unwrap_or_else(|| base.join(text))
}

fn remote(url: &Spanned<String>, base: &Path) -> Result<String, ConfigError> {
    let text = url.get_ref();
    if text.is_empty() || text.starts_with('-') || text.contains(char::is_control) {
        return Err((url.span(), "that is no URL".into()));
    }
    let Some((_, after_scheme)) = text.split_once("://") else {
        // As git has it, `host:path` is for ssh, and all else is a folder.
        let is_ssh = text.split('/').next().is_some_and(|start| start.contains(':'));
        return Ok(if is_ssh { text.clone() } else { base.join(text).to_string_lossy().into() });
    };
    // Such a password could not be told from the rest, to keep it out of messages.
    let (host, path) = after_scheme
        .split_at(after_scheme.find(['/', '?', '#', ' ']).unwrap_or(after_scheme.len()));
    if !host.is_empty() && path.contains('@') {
        let advice =
            "write / ? # and space in a password as %2F %3F %23 %20, and @ in a path as %40";
        return Err((url.span(), advice.into()));
    }
    Ok(text.clone())
}

fn name_of(origin: &Origin) -> String {
    let last = match origin {
        Origin::Folder(path, _) => {
            let real = path.file_name().map_or(path.canonicalize().ok(), |_| Some(path.clone()));
            real.unwrap_or_default().file_name().unwrap_or_default().to_string_lossy().into_owned()
        }
        Origin::Remote(url) => {
            let url = srcdex_engine::without_credentials(url);
            url.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default().to_owned()
        }
    };
    last.strip_suffix(".git").filter(|stem| !stem.is_empty()).unwrap_or(&last).to_owned()
}
