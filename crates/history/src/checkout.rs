//! Mapping a project's paths to its repositories and their paths.

use bstr::ByteSlice;
use srcdex_reader::rules::encoding_of;
use srcdex_reader::{Error, HEAD, Index, Project, RepositoryCopies, Result, Visibility};
use srcdex_store::history::Checkout;
use srcdex_vcs::{CancelToken, Change, ChangeKind, EntryKind, ObjectId, Repository};

use unicode_normalization::UnicodeNormalization;

use crate::History;

/// `path` relative to `folder`, if it is that folder or lies in it.
pub(super) fn strip_folder<'p>(folder: &[u8], path: &'p [u8]) -> Option<&'p [u8]> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix(b"/"),
    }
}

pub(super) fn join_path(folder: &[u8], path: &[u8]) -> Vec<u8> {
    let separator: &[u8] = if folder.is_empty() || path.is_empty() { b"" } else { b"/" };
    [folder, separator, path].concat()
}

/// The position of the innermost of `checkouts` that holds `path`.
pub(super) fn innermost_checkout(checkouts: &[Checkout], mut path: &[u8]) -> Option<usize> {
    loop {
        match checkouts.binary_search_by(|checkout| checkout.folder[..].cmp(path)) {
            Ok(position) => return Some(position),
            Err(_) if path.is_empty() => return None,
            Err(_) => path = &path[..path.rfind_byte(b'/').unwrap_or(0)],
        }
    }
}

/// The checkout that holds `path`, and then those inside it.
pub(super) fn checkouts_for<'c>(checkouts: &'c [Checkout], path: &[u8]) -> Vec<&'c Checkout> {
    let is_inside = |checkout: &&Checkout| {
        strip_folder(path, &checkout.folder).is_some_and(|rest| !rest.is_empty())
    };
    let holder = innermost_checkout(checkouts, path).map(|position| &checkouts[position]);
    holder.into_iter().chain(checkouts.iter().filter(is_inside)).collect()
}

/// A repository as it is checked out in a project. It translates paths between the two.
#[derive(Clone, Copy)]
pub(super) struct ProjectRepo<'a> {
    pub project: Project<'a>,
    pub checkout: &'a Checkout,
    cancel: Option<&'a CancelToken>,
    copies: Option<&'a dyn RepositoryCopies>,
}

impl<'a> ProjectRepo<'a> {
    /// It only translates paths.
    pub fn new(project: Project<'a>, checkout: &'a Checkout) -> ProjectRepo<'a> {
        ProjectRepo { project, checkout, cancel: None, copies: None }
    }

    fn of_index(index: &'a Index, project: Project<'a>, checkout: &'a Checkout) -> ProjectRepo<'a> {
        ProjectRepo {
            project,
            checkout,
            cancel: index.cancel_token(),
            copies: index.repositories(),
        }
    }

    /// Whether it is a submodule of a bare repository, whose own head means nothing to the project.
    pub fn is_pinned(&self) -> bool {
        self.project.is_bare() && !self.checkout.folder.is_empty()
    }

    pub fn open(&self) -> Result<Box<dyn Repository>> {
        let locate = |copies: &dyn RepositoryCopies| {
            copies.locate(self.project.name(), &self.checkout.folder, self.cancel)
        };
        let folder = match self.copies.map(locate).transpose()?.flatten() {
            Some(copy) => copy,
            None if self.is_pinned() => self.checkout.storage.clone(),
            None => srcdex_source::path_of(self.project.root(), &self.checkout.folder),
        };
        let repository = match self.checkout.prefix.is_empty() {
            _ if !folder.is_dir() => None,
            true => srcdex_vcs::open(&folder)?,
            false => srcdex_vcs::discover(&folder)?,
        };
        let repository = repository.filter(|repo| {
            repo.location().prefix == self.checkout.prefix && repo.system() == self.checkout.system
        });
        let mut repository = repository.ok_or_else(|| {
            let name = self.name();
            let reason = match self.copies {
                Some(_) => "is not in the cluster, which copies only git's",
                None => "is gone from where it was indexed",
            };
            Error::NoSuchFile(format!("the repository of {name} {reason}"))
        })?;
        repository.set_copy(self.checkout.storage.clone());
        repository.set_encoding(encoding_of(self.project.source()));
        self.cancel.into_iter().for_each(|cancel| repository.set_cancel_token(cancel.clone()));
        Ok(repository)
    }

    /// The repository's path for a project path. A folder above the checkout maps to its root.
    pub fn repo_path(&self, path: &[u8]) -> Vec<u8> {
        let relative = strip_folder(&self.checkout.folder, path).unwrap_or_default();
        let path = join_path(&self.checkout.prefix, relative);
        match self.checkout.precomposes_names.then(|| path.to_str()) {
            Some(Ok(text)) => text.nfc().collect::<String>().into_bytes(),
            _ => path,
        }
    }

    /// The project's path for a repository file, unless the file is outside the project or hidden.
    pub fn project_path(&self, path: &[u8], visibility: &Visibility<'_>) -> Option<Vec<u8>> {
        let path = join_path(&self.checkout.folder, strip_folder(&self.checkout.prefix, path)?);
        (!visibility.hides(&path, false)).then_some(path)
    }

    /// A change as the project sees it: a file that moves in is added, one that moves out deleted.
    pub fn project_change(&self, change: &Change, visibility: &Visibility<'_>) -> Option<Change> {
        let Change { kind, path, from } = change;
        let plain = |kind, path| Some(Change { kind, path, from: None });
        let project_path = |path: &Vec<u8>| self.project_path(path, visibility);
        match (project_path(path), from.as_ref().map(project_path)) {
            (Some(path), Some(None)) => plain(ChangeKind::Added, path),
            (Some(path), from) => Some(Change { kind: *kind, path, from: from.flatten() }),
            (None, Some(Some(from))) if *kind == ChangeKind::Renamed => {
                plain(ChangeKind::Deleted, from)
            }
            (None, _) => None,
        }
    }

    /// For messages: `project/folder`.
    pub fn name(&self) -> String {
        display_path(self.project, &self.checkout.folder)
    }
}

/// Fails for a path that the project hides, whether or not any revision has it.
pub(super) fn require_visible(project: Project<'_>, path: &[u8]) -> Result<()> {
    if Visibility::of(project)?.hides_either(path)? {
        let path = display_path(project, path);
        return Err(Error::NoSuchFile(format!("{path} is excluded from the index")));
    }
    Ok(())
}

pub(super) fn display_path(project: Project<'_>, path: &[u8]) -> String {
    join_path(project.name().as_bytes(), path).to_str_lossy().into_owned()
}

impl<'a> History<'a> {
    /// Opens the repository of one of a project's checkouts.
    pub fn open_checkout(
        &self,
        project: Project<'a>,
        checkout: &'a Checkout,
    ) -> Result<Box<dyn Repository>> {
        ProjectRepo::of_index(self.index, project, checkout).open()
    }
    /// The commit that `name` stands for in `repo`. In an indexed revision of its project, a
    /// submodule is at the commit that is pinned there.
    pub(super) fn resolve(&self, repo: ProjectRepo<'a>, name: &str) -> Result<ObjectId> {
        let is_checked_out = name == HEAD && !repo.is_pinned();
        if !repo.checkout.folder.is_empty()
            && !is_checked_out
            && let Some(shown) = repo.project.at(name)?
            && let Some(revision) = shown.revision()?
            && let Some(pinned) = self.pinned(repo, revision.commit)?
        {
            return Ok(pinned);
        }
        Ok(repo.open()?.resolve(name)?)
    }

    /// The commit of `repo` that belongs to the commit `top` of the project's own repository.
    fn pinned(&self, repo: ProjectRepo<'a>, top: ObjectId) -> Result<Option<ObjectId>> {
        let folder = &repo.checkout.folder;
        if folder.is_empty() {
            return Ok(Some(top));
        }
        let outer = self.repos(repo.project, &folder[..folder.rfind_byte(b'/').unwrap_or(0)])?[0];
        if outer.checkout.folder.len() >= folder.len() {
            return Ok(None);
        }
        let Some(commit) = self.pinned(outer, top)? else { return Ok(None) };
        let entry = outer.open()?.entry(commit, &outer.repo_path(folder))?;
        Ok(entry.filter(|entry| entry.kind == EntryKind::Submodule).map(|entry| entry.id))
    }
    /// The checkout that holds `path`, and then those inside it. Never empty.
    pub(super) fn repos(&self, project: Project<'a>, path: &[u8]) -> Result<Vec<ProjectRepo<'a>>> {
        let no_history =
            |reason| Err(Error::NoHistory(format!("{} {reason}", display_path(project, path))));
        if project.source().no_history {
            return no_history("has no history, since it was indexed with --no-history");
        }
        if self.index.withholds_history(project)? {
            return no_history("has no history for you: that needs access to its whole repository");
        }
        require_visible(project, path)?;
        let Some(checkouts) = self.index.history().catalog()?.checkouts(project.name()) else {
            return no_history("has no history yet; let `srcdex index` finish, or run it");
        };
        let checkouts = checkouts_for(checkouts, path);
        if checkouts.is_empty() {
            return no_history("has no history: it is not under version control");
        }
        let repo = |checkout| ProjectRepo::of_index(self.index, project, checkout);
        Ok(checkouts.into_iter().map(repo).collect())
    }
}
