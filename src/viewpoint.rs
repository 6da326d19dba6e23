//! Paths as the user sees them: from the current folder inside the indexed tree, and as
//! `project/path` elsewhere.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;
use srcdex_engine::{Failure, File, Gap, Index, Project, SkipReason, slashed};
use srcdex_syntax::Language;

use crate::output::notice;

/// A file or folder of a project. The empty path is the project itself.
pub type Place<'a> = (Project<'a>, Vec<u8>);

pub struct Viewpoint<'a> {
    index: &'a Index,
    /// As they are by default, or at the revision that was asked for.
    projects: Vec<Project<'a>>,
    revision: Option<&'a str>,
    current: &'a Path,
    /// The tree that the current folder is in, and the way from there to it, with a final slash.
    home: Option<(&'a Path, Vec<u8>)>,
}

/// Resolves `.` and `..` without asking the disk, where the file may be gone.
fn normalised(path: &Path) -> PathBuf {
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

impl<'a> Viewpoint<'a> {
    pub fn new(index: &'a Index, current: &'a Path) -> Viewpoint<'a> {
        let around = index
            .projects()
            .map(|project| project.tree())
            .filter_map(|tree| Some((tree, current.strip_prefix(tree).ok()?)));
        let home = around.min_by_key(|(_, below)| below.as_os_str().len()).map(|(tree, below)| {
            let mut below = slashed(below);
            below.extend((!below.is_empty()).then_some(b'/'));
            (tree, below)
        });
        Viewpoint { index, projects: index.projects().collect(), revision: None, current, home }
    }

    /// Sees the projects that have this indexed revision, as they are there.
    pub fn at(self, revision: Option<&'a str>) -> Result<Viewpoint<'a>> {
        let Some(name) = revision else { return Ok(self) };
        let projects = self.index.projects().filter_map(|project| project.at(name).transpose());
        let projects: Vec<_> = projects.collect::<Result<_, _>>()?;
        ensure!(
            !projects.is_empty(),
            "`{name}` is no indexed revision; `srcdex status` lists them, and `srcdex index --rev` adds more"
        );
        Ok(Viewpoint { projects, revision, ..self })
    }

    /// How a path within a project is printed.
    pub fn show(&self, project: Project<'_>, path: &[u8]) -> Vec<u8> {
        let home = self.home.as_ref().filter(|(tree, _)| tree.as_os_str() == project.tree());
        let whole = match home {
            Some(_) if !project.is_discovered() => path.to_vec(),
            _ => [project.name().as_bytes(), b"/", path].concat(),
        };
        let Some((_, below)) = home.filter(|(_, below)| !below.is_empty()) else { return whole };
        let same = below.iter().zip(&whole).take_while(|(a, b)| a == b).count();
        let shared = below[..same].rfind_byte(b'/').map_or(0, |slash| slash + 1);
        let climbs = below[shared..].iter().filter(|&&byte| byte == b'/').count();
        [&b"../".repeat(climbs), &whole[shared..]].concat()
    }

    pub fn show_file(&self, file: File<'_>) -> Vec<u8> {
        self.show(file.project, file.path)
    }

    /// The path of a gap. That of a whole project is its name.
    pub fn show_gap(&self, gap: &Gap) -> String {
        let project = self.index.projects().find(|project| project.name() == gap.project);
        let shown = project.map(|project| self.show(project, &gap.path));
        let shown = shown.filter(|shown| !shown.is_empty());
        shown.map_or(gap.project.clone(), |shown| shown.to_str_lossy().into_owned())
    }

    /// What a command covers when no path is given: the current folder, or every project.
    pub fn default_places(&self) -> Result<Vec<Place<'a>>> {
        match self.home {
            Some(_) => self.resolve(Path::new(".")),
            None => Ok(self.all_places()),
        }
    }

    pub fn all_places(&self) -> Vec<Place<'a>> {
        self.projects.iter().map(|&project| (project, Vec::new())).collect()
    }

    /// The ways to read a path of the user's, the likeliest first.
    fn readings(&self, typed: &Path) -> Vec<Vec<Place<'a>>> {
        let joined = self.current.join(typed);
        let mut readings = vec![
            self.places_on_disk(&normalised(&joined)),
            joined.canonicalize().map(|real| self.places_on_disk(&real)).unwrap_or_default(),
        ];
        readings.insert(
            if self.home.is_some() { readings.len() } else { 0 },
            self.places_by_name(typed),
        );
        readings
    }

    /// Like [`Viewpoint::resolve`], for a path that may exist only in history. A link has a past of
    /// its own, and does not stand for its target.
    pub fn resolve_past(&self, typed: &Path) -> Result<Vec<Place<'a>>> {
        let literal = self.places_on_disk(&normalised(&self.current.join(typed)));
        if let [(project, path)] = &literal[..]
            && let Some(skip) = project.skip_covering(path)?
            && matches!(skip.reason, SkipReason::Symlink | SkipReason::OutsideLink)
            && skip.path == *path
        {
            return Ok(literal);
        }
        self.resolve(typed).or_else(|error| {
            self.readings(typed).into_iter().find(|places| !places.is_empty()).ok_or(error)
        })
    }

    /// The indexed files and folders that a path of the user's stands for. Never empty.
    pub fn resolve(&self, typed: &Path) -> Result<Vec<Place<'a>>> {
        let joined = self.current.join(typed);
        let readings = self.readings(typed);
        for places in &readings {
            for (project, path) in places {
                if let Some(target) = project.follow_links(path)? {
                    return Ok(vec![(*project, target)]);
                }
                if project.find(path)?.is_some() || project.has_folder(path)? {
                    return Ok(places.clone());
                }
            }
        }
        for (project, path) in readings.iter().flatten() {
            // Whoever can open the index may also learn what it excludes.
            if let Some(skip) = project.skips()?.iter().find(|skip| skip.covers(path)) {
                bail!("{}: not indexed: {skip}", typed.display());
            }
        }
        if let Some(revision) = self.revision {
            bail!("{}: no such file or folder in {revision}", typed.display());
        }
        let may_have_it = |failure: &Failure| {
            typed.starts_with(&failure.project)
                || readings.iter().flatten().any(|(project, _)| project.name() == failure.project)
        };
        if let Some(failure) = self.index.failures().into_iter().find(may_have_it) {
            bail!("{}: not in the index; {failure}", typed.display());
        }
        match readings.into_iter().find(|places| !places.is_empty()) {
            Some(places)
                if joined.is_dir()
                    && joined.read_dir().is_ok_and(|mut entries| entries.next().is_none()) =>
            {
                Ok(places)
            }
            Some(_) if joined.exists() => {
                bail!("{}: not in the index yet; run `srcdex index`", typed.display())
            }
            None if joined.exists() => bail!("{}: outside every indexed project", typed.display()),
            _ => bail!("{}: no such file or folder in the index", typed.display()),
        }
    }

    /// The one file, with its text, that a path of the user's stands for. It says so if the file
    /// was analysed only in part.
    pub fn resolve_file(&self, typed: &Path) -> Result<File<'a>> {
        for (project, path) in self.resolve(typed)? {
            if let Some(file) = project.find(&path)? {
                if let Some(shortfall) = self.index.reading(file.id)?.shortfall {
                    notice(format_args!("definitions may be missing in a file {shortfall}"));
                }
                return self.require_text(file).map(|()| file);
            }
        }
        bail!("{}: is a folder; name one file", typed.display())
    }

    /// Fails, with the reason, for a file that is indexed by its path alone. Says so if only its
    /// start is.
    pub fn require_text(&self, file: File<'_>) -> Result<()> {
        let shown = self.show_file(file);
        match file.project.skip_covering(file.path)? {
            Some(skip) if self.index.reading(file.id)?.language == Language::BINARY => {
                bail!("{}: its content is not indexed: {skip}", shown.as_bstr())
            }
            Some(skip) if skip.reason == SkipReason::BinaryTail => {
                notice(format_args!("{}: only its start is indexed: {skip}", shown.as_bstr()))
            }
            _ => {}
        }
        Ok(())
    }

    fn places_on_disk(&self, path: &Path) -> Vec<Place<'a>> {
        let inside = self.projects.iter().copied().filter_map(|project| {
            Some((project, slashed(path.strip_prefix(project.root()).ok()?)))
        });
        let below =
            self.projects.iter().copied().filter(|project| project.root().starts_with(path));
        match inside.min_by_key(|(_, path)| path.len()) {
            Some(innermost) => vec![innermost],
            None => below.map(|project| (project, Vec::new())).collect(),
        }
    }

    fn places_by_name(&self, typed: &Path) -> Vec<Place<'a>> {
        let typed = normalised(typed.strip_prefix("/").unwrap_or(typed));
        let within = |project: Project<'a>| {
            Some((project, slashed(typed.strip_prefix(project.name()).ok()?)))
        };
        self.projects.iter().copied().filter_map(within).collect()
    }
}
