//! Between the editor's URIs and the paths of projects.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use gen_lsp_types::Uri;
use srcdex_api::ProjectPath;
use srcdex_api::status::ProjectInfo;
use srcdex_paths::{real_path, relative};
use url::Url;

/// A file that is not on this machine has the URI `srcdex:///project/path`.
const REMOTE_SCHEME: &str = "srcdex:";

/// `None` unless `uri` names a local file.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub fn from_path(path: &Path) -> Uri {
    Uri(Url::from_file_path(path).map_or_else(|()| path.display().to_string(), String::from))
}

/// The local file at `uri`, within the innermost project that holds it.
pub fn to_local_file(projects: &[ProjectInfo], uri: &Uri) -> Option<ProjectPath> {
    let within = |path: &Path, resolve_root: fn(&Path) -> PathBuf| {
        let files = projects.iter().filter_map(|project| {
            relative(&project.name, path, &resolve_root(project.root.as_ref()?))
        });
        files.min_by_key(|file| file.path.len())
    };
    let literal = to_path(uri.as_ref())?;
    let real = real_path(&literal);
    // Links are not indexed, so the real path comes first. But a project's root may be a link.
    within(&real, Path::to_owned)
        .or_else(|| within(&real, real_path))
        .or_else(|| within(&literal, Path::to_owned))
}

pub fn from_remote_file(file: &ProjectPath) -> Uri {
    let path = Path::new("/").join(&file.project).join(file.path.to_path_lossy());
    Uri(from_path(&path).0.replacen("file:", REMOTE_SCHEME, 1))
}

pub fn to_remote_file(uri: &Uri) -> Option<ProjectPath> {
    let path = to_path(&format!("file:{}", uri.0.strip_prefix(REMOTE_SCHEME)?))?;
    let project = path.iter().nth(1)?.to_str()?;
    relative(project, &path, &Path::new("/").join(project))
}

/// The folders that the editor reaches through a link. Given a file's real path, it would open a
/// second buffer for it.
pub struct Aliases(Vec<Alias>);

struct Alias {
    real: PathBuf,
    in_editor: PathBuf,
}

impl Aliases {
    /// The aliases of the editor's folder, and of the folders around it.
    pub fn new(root: Option<&Path>) -> Aliases {
        let folders = root.into_iter().flat_map(Path::ancestors);
        let aliases = folders.map(|path| Alias { real: real_path(path), in_editor: path.into() });
        Aliases(aliases.filter(|alias| alias.real != alias.in_editor).collect())
    }

    /// The editor's path for a real one.
    pub fn apply(&self, path: PathBuf) -> PathBuf {
        let through =
            |alias: &Alias| Some(alias.in_editor.join(path.strip_prefix(&alias.real).ok()?));
        self.0.iter().find_map(through).unwrap_or(path)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_uri_of_a_remote_file_leads_back_to_it() {
        let file = ProjectPath::new("tea pot", b"src/50% #1?\xe9.c");
        let uri = from_remote_file(&file);
        assert_eq!(uri.0, "srcdex:///tea%20pot/src/50%25%20%231%3F%E9.c");
        assert_eq!(to_path(&uri.0), None);
        assert_eq!(to_remote_file(&uri), Some(file));
    }
}
