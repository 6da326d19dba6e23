//! Between the editor's URIs and the paths of projects.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use gen_lsp_types::Uri;
use srcdex_engine::{Index, Project, slashed};
use url::Url;

/// `None` for what is no local file.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

/// `path` without links, whether or not its last parts exist yet.
fn real_path(path: &Path) -> Option<PathBuf> {
    path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize().ok()?.components().chain(rest.components()).collect())
    })
}

/// The innermost project that holds the file at `uri`, and the path within it.
pub fn place_of<'a>(index: &'a Index, uri: &Uri) -> Option<(Project<'a>, Vec<u8>)> {
    let within = |path: &Path, root_of: &dyn Fn(Project<'a>) -> Option<PathBuf>| {
        let places = index.projects().filter_map(|project| {
            Some((project, slashed(path.strip_prefix(root_of(project)?).ok()?)))
        });
        places.min_by_key(|(_, path)| path.len())
    };
    let spelled = path_of(uri.as_ref())?;
    let real = real_path(&spelled)?;
    // Links are not indexed, so the real path comes first. But a project's own folder may be one.
    let root = |project: Project<'a>| Some(project.root().to_owned());
    within(&real, &root)
        .or_else(|| within(&real, &|project| project.root().canonicalize().ok()))
        .or_else(|| within(&spelled, &root))
}

/// Spells paths as the editor does, which would else open a second buffer for one file.
pub struct Paths {
    /// The folders around the editor's that it reaches through a link: real, and as it has them.
    aliases: Vec<(PathBuf, PathBuf)>,
}

impl Paths {
    pub fn new(root: Option<&Path>) -> Paths {
        let folders = root.into_iter().flat_map(Path::ancestors);
        let aliases =
            folders.filter_map(|folder| Some((folder.canonicalize().ok()?, folder.to_owned())));
        Paths { aliases: aliases.filter(|(real, spelled)| real != spelled).collect() }
    }

    pub fn uri_of(&self, project: Project<'_>, path: &[u8]) -> Uri {
        let file = project.root().join(path.to_path_lossy());
        let respell = |(real, spelled): &(PathBuf, PathBuf)| {
            Some(spelled.join(file.strip_prefix(real).ok()?))
        };
        let file = self.aliases.iter().find_map(respell).unwrap_or(file);
        Uri(Url::from_file_path(&file).map_or_else(|()| file.display().to_string(), String::from))
    }
}
