//! Paths as a user types and reads them: relative to the current folder inside an indexed tree,
//! and as `project/path` elsewhere. The command line, MCP and LSP share this.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use srcdex_api::files::{PathInfo, PathKind};
use srcdex_api::layout::{Layout, SourceTree};
use srcdex_api::{
    Caveats, Error, ErrorKind, Failure, FileRef, Gap, ProjectPath, Result, Scope, Service,
    WorkingFolder,
};
use srcdex_os::Canonical;

/// Translates between a user's paths and those of an index.
pub struct Viewpoint<'a> {
    /// The service whose paths it translates.
    pub service: &'a dyn Service,
    /// The user's folder within an indexed tree.
    pub working_folder: WorkingFolder,
    /// With the projects that have `revision`.
    trees: Arc<Vec<SourceTree>>,
    failures: Vec<Failure>,
    revision: Option<String>,
    /// Absolute, and without links. None for a user on another machine.
    current: Option<&'a Path>,
}

impl<'a> Viewpoint<'a> {
    /// Without a `current` folder it never looks at the disk. `revision` must be indexed.
    pub fn new(
        service: &'a dyn Service,
        current: Option<&'a Path>,
        revision: Option<&str>,
    ) -> Result<Viewpoint<'a>> {
        let Layout { mut trees, failures } = service.layout(&Scope::default())?;
        let working_folder = current.and_then(|current| working_folder(&trees, current));
        let working_folder = working_folder.unwrap_or_default();
        let revision = revision.map(str::to_owned);
        if revision.is_some() {
            let scope = Scope { revision: revision.clone(), ..Scope::default() };
            trees = service.layout(&scope)?.trees;
        }
        Ok(Viewpoint { service, trees, failures, revision, current, working_folder })
    }

    /// `file` in this viewpoint's revision.
    pub fn file_ref(&self, file: &ProjectPath) -> FileRef {
        file.at(self.revision.as_deref())
    }

    /// The scope of `paths` in this viewpoint's revision. With no paths, it is the whole index.
    pub fn scope(&self, paths: Vec<ProjectPath>) -> Scope {
        Scope { paths, revision: self.revision.clone(), ..Scope::default() }
    }

    /// How a path is printed.
    pub fn show(&self, file: &ProjectPath) -> Vec<u8> {
        self.working_folder.show(&file.project, &file.path)
    }

    /// The same as text, for a path within `project`.
    pub fn show_text(&self, project: &str, path: &[u8]) -> String {
        self.working_folder.show(project, path).to_str_lossy().into_owned()
    }

    /// One line about the gaps of an answer, unless there are none.
    pub fn gap_summary(&self, caveats: &Caveats) -> Option<String> {
        let show = |gap: &Gap| self.show_text(&gap.project, &gap.path);
        caveats.gap_summary(|gap| if gap.path.is_empty() { gap.project.clone() } else { show(gap) })
    }

    /// The root folder of every project.
    pub fn all_projects(&self) -> Vec<ProjectPath> {
        roots_of(self.trees.iter())
    }

    /// Whether the current folder is in an indexed tree.
    pub fn is_in_tree(&self) -> bool {
        !self.working_folder.projects.is_empty()
    }

    /// The indexed file or folder that `typed` names. A folder may hold several projects. One that
    /// is empty on the disk comes as [`PathKind::Missing`].
    pub fn resolve(&self, typed: &Path) -> Result<Vec<PathInfo>> {
        let candidates = self.candidates(typed);
        let mut skip = None;
        for candidate in &candidates {
            let [path] = &candidate[..] else {
                let folder = |target: &ProjectPath| PathInfo::folder(target.clone());
                return Ok(candidate.iter().map(folder).collect());
            };
            match self.stat(path)? {
                PathInfo { kind: PathKind::Missing(_), skip: cause, .. } => skip = skip.or(cause),
                existing => return Ok(vec![existing]),
            }
        }
        if let Some(skip) = skip {
            return Err(error(ErrorKind::Skipped, typed, &format!("not indexed: {skip}")));
        }
        let has_project = |name| candidates.iter().flatten().any(|path| path.project == name);
        let mut failures = self.failures.iter();
        let failure = failures.find(|failure| {
            typed.starts_with(&failure.project) || has_project(&failure.project[..])
        });
        let on_disk = self.current.map(|current| current.join(typed)).filter(|path| path.exists());
        let is_empty = |path: &Path| path.read_dir().is_ok_and(|mut files| files.next().is_none());
        let reason = match (&self.revision, failure, on_disk, candidates.first()) {
            (Some(revision), ..) => format!("no such file or folder in {revision}"),
            (_, Some(failure), ..) => format!("not in the index; {failure}"),
            // The index has no empty folders, and yet searching one is not an error.
            (.., Some(path), Some(candidate)) if is_empty(&path) => {
                return Ok(vec![self.stat(&candidate[0])?]);
            }
            (.., Some(_), Some(_)) => "not in the index yet; run `srcdex index`".to_owned(),
            (.., Some(_), None) => "outside every indexed project".to_owned(),
            (.., None, _) => "no such file or folder in the index".to_owned(),
        };
        Err(error(ErrorKind::NotFound, typed, &reason))
    }

    /// The one indexed file that `typed` names.
    pub fn resolve_file(&self, typed: &Path) -> Result<PathInfo> {
        let file = self.resolve(typed)?.pop().filter(|info| info.file().is_ok());
        file.ok_or_else(|| error(ErrorKind::IsFolder, typed, "is a folder; name one file"))
    }

    /// Like [`Viewpoint::resolve`], for a path that may exist only in history. A link has a history
    /// of its own, and does not stand for its target.
    pub fn resolve_in_history(&self, typed: &Path) -> Result<Vec<ProjectPath>> {
        let literal = self.current.map(|current| self.on_disk(&normalised(&current.join(typed))));
        let mut candidates = self.candidates(typed);
        if let Some([path]) = literal.as_ref().or(candidates.first()).map(Vec::as_slice)
            && self.stat(path)?.is_link
        {
            return Ok(vec![path.clone()]);
        }
        match self.resolve(typed) {
            Ok(infos) => Ok(infos.into_iter().map(|info| info.target).collect()),
            Err(error) if candidates.is_empty() => Err(error),
            Err(_) => Ok(candidates.swap_remove(0)),
        }
    }

    fn stat(&self, path: &ProjectPath) -> Result<PathInfo> {
        self.service.stat(&self.file_ref(path))
    }

    /// What a typed path may mean, the likeliest first. Each candidate has at least one path.
    fn candidates(&self, typed: &Path) -> Vec<Vec<ProjectPath>> {
        let mut candidates = Vec::new();
        if let Some(joined) = self.current.map(|current| current.join(typed)) {
            candidates.push(self.on_disk(&normalised(&joined)));
            candidates.extend(joined.canonical().map(|real| self.on_disk(&real)));
        }
        let position = if self.is_in_tree() { candidates.len() } else { 0 };
        candidates.insert(position, self.by_project_name(typed));
        candidates.retain(|candidate| !candidate.is_empty());
        candidates.dedup();
        candidates
    }

    /// Maps an absolute path into the innermost project that holds it, or else to those below it.
    fn on_disk(&self, path: &Path) -> Vec<ProjectPath> {
        let holders = self.trees.iter().flat_map(|tree| tree.holders(path));
        let inside = holders.filter_map(|(name, root)| relative(name, path, &root));
        if let Some(innermost) = inside.min_by_key(|inside| inside.path.len()) {
            return vec![innermost];
        }
        let is_below = |tree: &&SourceTree| {
            tree.folder.as_ref().is_some_and(|folder| folder.starts_with(path))
        };
        roots_of(self.trees.iter().filter(is_below))
    }

    /// Reads `project/path`. A user on another machine may leave out the name of an only project.
    fn by_project_name(&self, typed: &Path) -> Vec<ProjectPath> {
        let typed = normalised(typed.strip_prefix("/").unwrap_or(typed));
        let named = typed.ancestors().find_map(|start| {
            let name = Vec::from_iter(start.iter().map(|part| part.to_string_lossy())).join("/");
            let name = self.trees.iter().find_map(|tree| tree.projects.get(&name))?;
            relative(name, &typed, start)
        });
        let first_two = self.trees.iter().flat_map(|tree| tree.projects.iter()).take(2);
        match (named, &Vec::from_iter(first_two)[..]) {
            (Some(path), _) => vec![path],
            (None, _) if self.current.is_some() => Vec::new(),
            (None, [only]) => Vec::from_iter(relative(only, &typed, Path::new(""))),
            (None, _) if typed.as_os_str().is_empty() => self.all_projects(),
            (None, _) => Vec::new(),
        }
    }
}

/// The root folder of each project of `trees`, ascending.
fn roots_of<'t>(trees: impl Iterator<Item = &'t SourceTree>) -> Vec<ProjectPath> {
    let names = trees.flat_map(|tree| tree.projects.iter());
    let mut roots = Vec::from_iter(names.map(|name| ProjectPath::new(name, b"")));
    roots.sort();
    roots
}

fn error(kind: ErrorKind, typed: &Path, reason: &str) -> Error {
    kind.with(format_args!("{}: {reason}", typed.display()))
}

/// The innermost indexed tree that holds `current`.
fn working_folder(trees: &[SourceTree], current: &Path) -> Option<WorkingFolder> {
    let is_around =
        |tree: &&SourceTree| tree.folder.as_ref().is_some_and(|folder| current.starts_with(folder));
    let innermost = trees.iter().filter(is_around).max_by_key(|tree| &tree.folder)?;
    let mut path = relative("", current, innermost.folder.as_ref()?)?.path;
    path.extend((!path.is_empty()).then_some(b'/'));
    let is_folder_of_projects = innermost.is_folder_of_projects;
    Some(WorkingFolder { projects: innermost.projects.clone(), is_folder_of_projects, path })
}

/// `path` within the project whose folder is `root`, if it lies there.
pub fn relative(project: &str, path: &Path, root: &Path) -> Option<ProjectPath> {
    let parts = path.strip_prefix(root).ok()?.iter().map(|part| part.as_encoded_bytes());
    Some(ProjectPath { project: project.to_owned(), path: bstr::join("/", parts) })
}

/// Resolves `.` and `..` lexically, since the file may no longer exist.
pub fn normalised(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            Component::CurDir => {}
            other => normal.push(other),
        }
    }
    normal
}

/// `path`, absolute and without links, whether or not its last parts exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonical().ok()?.components().chain(rest.components()).collect())
    });
    real.unwrap_or(path)
}
