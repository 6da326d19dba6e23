//! From the names in a request to projects, revisions and files of the index.

use srcdex_api::files::{FileInfo, PathInfo, PathKind, Skip};
use srcdex_api::status::group_names;
use srcdex_api::{Error, ErrorKind, Failure, FileRef, ProjectPath, Result, Scope};
use srcdex_history::Revision;
use srcdex_reader::{File, Index, Project};
use srcdex_store::ProjectSource;

use crate::Local;
use crate::local::ResolvedRevision;

/// The index, narrowed to the projects and groups of a scope.
pub(crate) struct Selection {
    pub index: Index,
    /// One for each name that is not known.
    pub notices: Vec<String>,
}

/// The files of a project in some revision.
pub(crate) enum Tree<'a> {
    Indexed(Project<'a>),
    /// Only its repository has it.
    Committed(Revision<'a>),
}

impl Local {
    pub(crate) fn select(&self, scope: &Scope) -> Selection {
        let index = &self.index;
        let sources = || index.projects().map(|project| project.source());
        let exists = |name: &str| index.project(name).is_some();
        match selected_names(scope, sources, exists, |name| index.missing_project_message(name)) {
            Some((names, notices)) => Selection { index: index.restricted(names), notices },
            None => Selection { index: index.clone(), notices: Vec::new() },
        }
    }

    /// The projects of `index` that have a path of `scope`, as they are in its revision.
    pub(crate) fn projects_in<'a>(
        &self,
        index: &'a Index,
        scope: &Scope,
    ) -> Result<Vec<Project<'a>>> {
        let names =
            scope.paths.iter().map(|path| self.project(&path.project).map(|_| &*path.project));
        let names = names.collect::<Result<std::collections::BTreeSet<&str>>>()?;
        let projects: Vec<_> = match names.is_empty() {
            true => index.projects().collect(),
            false => names.into_iter().filter_map(|name| index.project(name)).collect(),
        };
        let Some(revision) = &scope.revision else { return Ok(projects) };
        let projects = projects.into_iter().filter_map(|project| project.at(revision).transpose());
        let projects = projects.collect::<srcdex_reader::Result<Vec<_>>>()?;
        if projects.is_empty() { Err(not_indexed(revision)) } else { Ok(projects) }
    }

    pub(crate) fn project(&self, name: &str) -> Result<Project<'_>> {
        self.index.project(name).ok_or_else(|| no_project(name, &self.index.failures()))
    }

    /// The project of `file` in its revision, which must be indexed.
    pub(crate) fn indexed_project(&self, file: &FileRef) -> Result<Project<'_>> {
        let project = self.project(&file.project)?;
        let Some(revision) = &file.revision else { return Ok(project) };
        project.at(revision)?.ok_or_else(|| not_indexed(revision))
    }

    /// The revision of `file`: from the index if that has it.
    pub(crate) fn tree(&self, file: &FileRef) -> Result<Tree<'_>> {
        match self.indexed_project(file) {
            Err(Error { kind: ErrorKind::RevisionNotIndexed, .. }) => {
                self.revision(file).map(Tree::Committed)
            }
            project => project.map(Tree::Indexed),
        }
    }

    /// The revision of `file` in its repository.
    pub(crate) fn revision(&self, file: &FileRef) -> Result<Revision<'_>> {
        let project = self.project(&file.project)?;
        let resolved = self.commits.lock().get(file).cloned();
        if let Some(ResolvedRevision { repository, commit }) = resolved {
            return Ok(self.history().resolved_revision(project, &repository, commit)?);
        }
        let name = file.revision.as_deref().unwrap_or("HEAD");
        let revision = self.history().revision(project, &file.path, name)?;
        let repository = revision.repository().to_vec();
        self.commits
            .lock()
            .insert(file.clone(), ResolvedRevision { repository, commit: revision.id });
        Ok(revision)
    }

    /// What is at `path`, or where its links lead.
    pub(crate) fn path_info(&self, project: Project<'_>, path: &[u8]) -> Result<PathInfo> {
        let is_link = project.find(path)?.map(|file| file.is_link()).transpose()? == Some(true);
        let path = project.follow_links(path)?.unwrap_or_else(|| path.to_vec());
        let target = ProjectPath { project: project.name().to_owned(), path };
        let mut skip = None;
        if !target.path.is_empty() {
            let mut skips = project.skips()?.iter().filter(|skip| self.may_see(skip));
            skip = skips.find(|skip| skip.covers(&target.path)).map(describe_skip);
        }
        let kind = if let Some(file) = project.find(&target.path)? {
            let format = self.index.format(file.id)?;
            PathKind::File(FileInfo { format, stats: self.files().stats(file)? })
        } else if project.has_folder(&target.path)? {
            PathKind::Folder
        } else if let Some(skip) = &skip {
            PathKind::Missing(format!("{target} is not indexed ({})", skip.reason))
        } else if project.is_stale {
            PathKind::Missing(format!(
                "the index has no {target}, and its project is not up to date"
            ))
        } else {
            PathKind::Missing(format!("there is no {target}"))
        };
        Ok(PathInfo { target, is_link, kind, skip })
    }

    /// The file at `path`, or where its links lead.
    pub(crate) fn file<'a>(
        &self,
        project: Project<'a>,
        path: &[u8],
    ) -> Result<(File<'a>, PathInfo)> {
        let info = self.path_info(project, path)?;
        info.file()?;
        let file = project.find(&info.target.path)?;
        Ok((file.ok_or_else(|| ErrorKind::Internal.with("the file is gone"))?, info))
    }

    /// Only the owner may learn that an excluded path exists.
    pub(crate) fn may_see(&self, skip: &srcdex_store::Skip) -> bool {
        self.is_owner() || !skip.is_excluded()
    }
}

pub(crate) fn describe_skip(skip: &srcdex_store::Skip) -> Skip {
    let srcdex_store::Skip { path, reason, detail } = skip.clone();
    Skip { path, reason: reason.to_string(), detail, is_gap: reason.is_gap() }
}

/// The projects that `scope` names, itself or by their groups, and a notice for each name that is not
/// known. None if it names none, and so means all.
pub(crate) fn selected_names<'a, I: Iterator<Item = &'a ProjectSource>>(
    scope: &'a Scope,
    projects: impl Fn() -> I,
    exists: impl Fn(&str) -> bool,
    explain_missing: impl Fn(&str) -> String,
) -> Option<(Vec<&'a str>, Vec<String>)> {
    if scope.projects.is_empty() && scope.groups.is_empty() {
        return None;
    }
    let is_in = |project: &ProjectSource, name: &str| {
        group_names(&project.groups).any(|group| group == name)
    };
    let (mut names, unknown_projects) = split_names(&scope.projects, exists);
    let (groups, unknown_groups) =
        split_names(&scope.groups, |name| projects().any(|project| is_in(project, name)));
    let mut notices = Vec::from_iter(unknown_projects.into_iter().map(explain_missing));
    notices.extend(unknown_groups.iter().map(|name| format!("no group is called `{name}`")));
    for group in groups {
        names.extend(
            projects().filter(|project| is_in(project, group)).map(|project| &project.name[..]),
        );
    }
    Some((names, notices))
}

/// The error for a path whose project is not in an index with these `failures`.
pub(crate) fn no_project(name: &str, failures: &[Failure]) -> Error {
    match name {
        "" => ErrorKind::Invalid.with("the path must start with a project's name"),
        _ => ErrorKind::NotFound.with(srcdex_reader::gaps::missing_project_message(name, failures)),
    }
}

pub(crate) fn not_indexed(revision: &str) -> Error {
    ErrorKind::RevisionNotIndexed.with(format!("`{revision}` is no indexed revision"))
}

/// The names in `texts` that exist, and the others. A name may hold a comma itself.
fn split_names(texts: &[String], exists: impl Fn(&str) -> bool) -> (Vec<&str>, Vec<&str>) {
    let names = texts.iter().flat_map(|text| match exists(text) {
        true => vec![&text[..]],
        false => text.split(',').filter(|name| !name.is_empty()).collect(),
    });
    names.partition(|name| exists(name))
}
