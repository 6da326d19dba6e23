//! What the tools share: reading an agent's paths, and reporting caveats.

use std::path::Path;

use srcdex_api::files::{FileView, FindRequest, PathInfo, ReadRequest, Window};
use srcdex_api::status::StatusRequest;
use srcdex_api::{Caveats, Error, ErrorKind, FileRef, ProjectPath, Scope, Service};
use srcdex_paths::Viewpoint;

use crate::page::remark;
use crate::{Failure, Result, fail};

/// How many paths or revisions an error suggests.
const MAX_SUGGESTIONS: usize = 5;

/// The index as one call sees it.
pub struct Context<'a> {
    pub service: &'a dyn Service,
    pub viewpoint: Viewpoint<'a>,
}

/// A path as the tools print it, with the numbers that may follow it as in `a.c:12:5`.
pub struct PathAndPosition<'a> {
    pub path: &'a str,
    pub line: Option<usize>,
    pub column: Option<usize>,
}

impl<'a> Context<'a> {
    /// `revision` must be indexed.
    pub fn new(
        service: &'a dyn Service,
        current: Option<&'a Path>,
        revision: Option<&str>,
    ) -> Result<Context<'a>> {
        match (Viewpoint::new(service, current, revision), revision) {
            (Err(Error { kind: ErrorKind::RevisionNotIndexed, .. }), Some(revision)) => fail!(
                "the revision `{revision}` is not indexed ({}); leave `rev` out, or use `read` \
                 with a path, `log` or `blame`, which take any commit",
                suggest_revisions(service)?
            ),
            (viewpoint, _) => Ok(Context { service, viewpoint: viewpoint? }),
        }
    }

    /// The indexed file or folder that `typed` names. A folder may hold several projects.
    pub fn resolve(&self, typed: &str) -> Result<Vec<PathInfo>> {
        self.viewpoint.resolve(Path::new(typed)).map_err(|error| self.path_failure(typed, error))
    }

    /// The same for a path that may exist only in history.
    pub fn resolve_in_history(&self, typed: &str) -> Result<Vec<ProjectPath>> {
        let paths = self.viewpoint.resolve_in_history(Path::new(typed));
        paths.map_err(|error| self.path_failure(typed, error))
    }

    /// The scope of the argument `path`. Without one, it is the whole index.
    pub fn scope(&self, typed: Option<&str>) -> Result<Scope> {
        let infos = typed.map(|typed| self.resolve(typed)).transpose()?;
        Ok(self.viewpoint.scope(infos.into_iter().flatten().map(|info| info.target).collect()))
    }

    /// The one indexed file that `typed` names.
    pub fn file(&self, typed: &str) -> Result<ProjectPath> {
        let file = self.resolve(typed)?.pop().filter(|info| info.file().is_ok());
        file.map(|info| info.target).ok_or_else(|| is_folder(typed))
    }

    /// The file that `typed` names in a revision that need not be indexed.
    pub fn file_at(&self, typed: &str, revision: Option<&str>) -> Result<FileRef> {
        if revision.is_none() {
            return Ok(self.file(typed)?.at(None));
        }
        let [file] = &self.resolve_in_history(typed)?[..] else { return Err(is_folder(typed)) };
        Ok(file.at(revision))
    }

    /// Splits a line and a column off `typed`, unless they are part of an indexed path.
    pub fn split_position<'t>(&self, typed: &'t str) -> PathAndPosition<'t> {
        let mut split = PathAndPosition { path: typed, line: None, column: None };
        while split.column.is_none()
            && let Some((path, digits)) = split.path.rsplit_once(':')
            && let Ok(number @ 1..) = digits.parse::<u32>()
            && self.viewpoint.resolve(Path::new(split.path)).is_err()
        {
            split = PathAndPosition { path, line: Some(number as usize), column: split.line };
        }
        split
    }

    /// The lines of a file from `first` to `last`.
    pub fn read(&self, file: FileRef, first: usize, last: usize) -> Result<(FileView, Caveats)> {
        let text = self.service.read(&ReadRequest { file, window: Window::of(first..last + 1) })?;
        Ok((text.view.ok_or_else(|| self.no_text(&text.file))?, text.caveats))
    }

    pub fn no_text(&self, file: &PathInfo) -> Failure {
        let path = self.show(&file.target);
        let reason = file.skip.as_ref().map_or("binary".to_owned(), ToString::to_string);
        ErrorKind::Skipped.with(format!("the index has no text of {path} ({reason})")).into()
    }

    pub fn show(&self, file: &ProjectPath) -> String {
        self.viewpoint.show_text(&file.project, &file.path)
    }

    /// `answer`, with a remark for each notice before it, and one on the gaps after it.
    pub fn with_caveats(&self, answer: &str, caveats: &Caveats) -> String {
        let notices: String = caveats.notices.iter().map(remark).collect();
        notices + answer + &self.viewpoint.gap_summary(caveats).map(remark).unwrap_or_default()
    }

    /// For a path that the index lacks, it suggests the files that have similar names.
    fn path_failure(&self, typed: &str, error: Error) -> Failure {
        if error.kind != ErrorKind::NotFound {
            return error.into();
        }
        let name = typed.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let scope = self.viewpoint.scope(Vec::new());
        let revision =
            scope.revision.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        let request = FindRequest { scope, text: name.to_owned(), limit: MAX_SUGGESTIONS };
        let Ok(similar) = self.service.find_paths(&request) else { return error.into() };
        let paths: Vec<_> = similar.best.iter().map(|path| self.show(&path.file)).collect();
        let advice = match paths.is_empty() {
            true => "`outline` without a path lists what it has".to_owned(),
            false => format!("similar paths: {}", paths.join(", ")),
        };
        let message = format!("the index has no {typed}{revision}; {advice}\n");
        Failure(self.with_caveats(&message, &similar.caveats))
    }
}

fn is_folder(typed: &str) -> Failure {
    ErrorKind::IsFolder.with(format!("{typed} is a folder")).into()
}

fn suggest_revisions(service: &dyn Service) -> Result<String> {
    let projects = service.status(&StatusRequest::default())?.projects;
    let revisions = projects.iter().flat_map(|project| project.revisions.iter().rev());
    let names: Vec<_> = revisions.take(MAX_SUGGESTIONS).map(|revision| &*revision.name).collect();
    Ok(match names.is_empty() {
        true => "none is".to_owned(),
        false => format!("some that are: {}", names.join(", ")),
    })
}
