//! How one revision differs from another, as the project sees it.

use std::ops::ControlFlow;

use srcdex_api::history::DiffRequest as DiffQuery;
use srcdex_api::is_within;
use srcdex_reader::{Error, Result, Visibility};
use srcdex_vcs::{
    Change, ChangeKind, DiffDetail, DiffRequest, EntryKind, FileDiff, ObjectId, Repository,
};

use super::checkout::display_path;
use super::{MAX_FILE_BYTES, Revision};

/// What is compared, in paths of the project.
struct Subject {
    path: Vec<u8>,
    /// The file's name on the old side, if that is another.
    old_path: Option<Vec<u8>>,
}

impl Revision<'_> {
    /// Gives `visit` each file that differs from the commit `from`, until it breaks. Without one,
    /// every file is new. The budget and the highlighting of `query` are left to the caller.
    pub fn diff(
        &self,
        from: Option<ObjectId>,
        query: &DiffQuery,
        mut visit: impl FnMut(FileDiff) -> ControlFlow<()>,
    ) -> Result<()> {
        let repo = self.repo;
        let subject = self.subject(from, query)?;
        let root = self.repository();
        if !is_within(&subject.path, root) && !is_within(root, &subject.path) {
            return Ok(());
        }
        let path = repo.repo_path(&subject.path);
        let old_path = subject.old_path.as_ref().map(|path| repo.repo_path(path));
        let request = DiffRequest {
            paths: &[&path],
            old_path: old_path.as_deref(),
            detail: query.detail,
            context: query.context,
            file_bytes: query.file_bytes.min(MAX_FILE_BYTES as usize),
            ..DiffRequest::names(from, self.id)
        };
        let is_copy =
            subject.old_path.map(|path| self.kind(&path)).transpose()?.flatten().is_some();
        let repository = repo.open()?;

        let wanted = query.files.clone().unwrap_or(0..usize::MAX);
        let mut position = 0;
        let mut skip_to = None;
        if wanted.start > 0 && old_path.is_none() {
            let Some(start) = self.start_of(&*repository, &request, wanted.start)? else {
                return Ok(());
            };
            position = start.position;
            skip_to = Some(start.path);
        }
        let request = DiffRequest { skip_to: skip_to.as_deref(), ..request };
        self.visible_files(&*repository, &request, &mut |mut file| {
            if is_copy && file.change.from.is_some() {
                file.change.kind = ChangeKind::Copied;
            }
            if wanted.contains(&position) {
                visit(file)?;
            }
            position += 1;
            if position < wanted.end { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    }

    /// Follows a file that only one side has under the requested name.
    fn subject(&self, from: Option<ObjectId>, query: &DiffQuery) -> Result<Subject> {
        if !query.only_path {
            return Ok(Subject { path: self.repository().to_vec(), old_path: None });
        }
        let mut path = query.to.path.clone();
        let mut old_path = query.old_path.clone().unwrap_or_else(|| path.clone());
        let old = from.map(|id| Revision { id, ..*self });
        let old_kind = old.map(|old| old.kind(&old_path)).transpose()?.flatten();
        let new_kind = self.kind(&path)?;
        let is_file = |kind: Option<EntryKind>| kind.is_some_and(EntryKind::is_file);
        match (old, old_kind, new_kind) {
            (_, None, None) => {
                let name = display_path(self.project(), &path);
                return Err(Error::NoSuchFile(format!("neither revision has {name}")));
            }
            (Some(old), None, _) if is_file(new_kind) => {
                old_path = self.renamed_path(&path, old.id)?.unwrap_or_else(|| path.clone());
            }
            (Some(old), _, None) if is_file(old_kind) => {
                path = old.renamed_path(&old_path, self.id)?.unwrap_or_else(|| old_path.clone());
            }
            _ if is_file(old_kind) && is_file(new_kind) => {}
            _ => old_path.clone_from(&path),
        }
        // A rename may have led to a folder, or another repository's file may have been named.
        let are_files = || -> Result<bool> {
            let old_kind = old.map(|old| old.kind(&old_path)).transpose()?.flatten();
            Ok(is_file(old_kind) && is_file(self.kind(&path)?))
        };
        let is_pair = old_path != path && are_files()?;
        Ok(Subject { path, old_path: is_pair.then_some(old_path) })
    }

    /// Where git must start so that the visible file at `position` comes soon.
    fn start_of(
        &self,
        repository: &dyn Repository,
        request: &DiffRequest<'_>,
        position: usize,
    ) -> Result<Option<Start>> {
        let visibility = Visibility::of(self.repo.project)?;
        let mut start = None::<Start>;
        let mut count = 0;
        repository.diff(&DiffRequest { detail: DiffDetail::Names, ..*request }, &mut |file| {
            if self.repo.project_change(&file.change, &visibility).is_some() {
                // A change of type is two files with one path.
                if start.as_ref().is_none_or(|start| start.path != file.change.path) {
                    start = Some(Start { position: count, path: file.change.path });
                }
                count += 1;
            }
            if count > position { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(start.filter(|_| count > position))
    }

    fn visible_files(
        &self,
        repository: &dyn Repository,
        request: &DiffRequest<'_>,
        visit: &mut dyn FnMut(FileDiff) -> ControlFlow<()>,
    ) -> Result<()> {
        let repo = self.repo;
        let visibility = Visibility::of(repo.project)?;
        let mut outcome = Ok(());
        repository.diff(request, &mut |file| {
            let Some(change) = repo.project_change(&file.change, &visibility) else {
                return ControlFlow::Continue(());
            };
            if change.kind == file.change.kind {
                return visit(FileDiff { change, ..file });
            }
            // It was renamed from or to a hidden name, whose lines are in these hunks.
            let path = repo.repo_path(&change.path);
            let alone = DiffRequest { paths: &[&path], old_path: None, skip_to: None, ..*request };
            let mut flow = ControlFlow::Continue(());
            outcome = repository.diff(&alone, &mut |single_file| {
                if matches!(&single_file.change, Change { path: other, from: None, .. } if *other == path) {
                    flow = visit(FileDiff { change: change.clone(), ..single_file });
                }
                flow
            });
            if outcome.is_ok() { flow } else { ControlFlow::Break(()) }
        })?;
        Ok(outcome?)
    }
}

/// A file in the list of those that differ.
struct Start {
    position: usize,
    /// In the repository.
    path: Vec<u8>,
}
