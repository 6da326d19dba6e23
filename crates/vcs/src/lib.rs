//! Version control, behind one interface: [`Repository`]. Git, Mercurial and Subversion implement it.
//!
//! A repository is data. Nothing in it makes this crate run a program, reach the network or write
//! into it, and no revision or path is ever taken as an option. Only [`mirror`] and
//! [`Repository::fetch_history`] do the last two, into folders of their own.

mod cancel;
mod compare;
mod data;
mod discover;
mod error;
mod git;
mod hg;
mod id;
mod nested;
mod process;
mod request;
mod supervised;
mod svn;

use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use srcdex_syntax::Encoding;

pub use cancel::CancelToken;
pub use data::{
    Blame, BlameOrigin, BlameSpan, Change, ChangeKind, Commit, DiffLine, Entry, EntryKind,
    FileDiff, Hunk, LineKind, Object, Ref, RefKind, Signature, Submodule, System, TrackedPath,
};
pub use discover::{MARKERS, discover, is_committed_content, open};
pub use error::{Error, Result};
pub use git::layout::{holds_only_git, is_git_folder};
pub use git::mirror::{MirrorRequest, Trust, mirror, without_credentials};
pub use git::portable::{PortableCheckout, PortableRefs};
pub use git::submodules::submodule_mirror;
pub use id::ObjectId;
pub use nested::{FileList, MAX_SUBMODULE_DEPTH, Pinned, files_with_submodules, pinned_submodules};
pub use request::{BlameRequest, Commits, DiffDetail, DiffRequest, LogRequest};

/// A callback for the items of a stream. `Break` ends the stream.
pub type Visit<'a, T> = &'a mut dyn FnMut(T) -> ControlFlow<()>;

/// Where a repository is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The top of its work tree. A bare repository has none.
    pub work_tree: Option<PathBuf>,
    /// Where its commits are kept. Linked work trees share this.
    pub storage: PathBuf,
    /// The path from the top to the folder that was asked for, with `/` between its parts.
    pub prefix: Vec<u8>,
}

/// Values that change when a repository does. Reading them starts no process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeadStamp {
    /// Changes whenever the checked-out commit may have.
    pub head: u64,
    /// Changes when a shallow clone's history is cut at other commits. 0 if it is whole.
    pub boundary: u64,
}

/// A repository. Paths are bytes from its top, whatever [`Location::prefix`] is, and the empty
/// path is the top itself. It holds no resources, and each call sees the repository as it is then.
///
/// The methods that have a body are for what only some systems can do.
pub trait Repository: Send + Sync {
    /// The repository's work tree and storage.
    fn location(&self) -> &Location;

    /// What kind it is.
    fn system(&self) -> System;

    /// If its history is on a server: a name for a local copy of that.
    fn copy_name(&self) -> Result<Option<String>> {
        Ok(None)
    }

    /// Makes `folder` the place of that copy, and so its storage.
    fn set_copy(&mut self, _folder: PathBuf) {}

    /// Brings that copy up to the work tree, unless that needs the network and may not use it.
    fn fetch_history(&self, _may_use_network: bool) -> Result<()> {
        Ok(())
    }

    /// Makes calls fail, even running ones, once `token` is cancelled.
    fn set_cancel_token(&mut self, token: CancelToken);

    /// Decodes messages and names that are not UTF-8 with `encoding`, instead of guessing.
    fn set_encoding(&mut self, _encoding: Option<&'static Encoding>) {}

    /// Whether it was made to have no work tree of its own, though it may have linked ones.
    fn is_declared_bare(&self) -> bool {
        false
    }

    /// The paths that its work tree tracks, ascending.
    fn tracked(&self) -> Result<Vec<TrackedPath>> {
        Ok(Vec::new())
    }

    /// A cheap stamp that changes whenever [`Repository::tracked`] may have.
    fn tracked_stamp(&self) -> u64 {
        0
    }

    /// A cheap check of whether some tracked path may not be checked out.
    fn may_lack_paths(&self) -> bool {
        false
    }

    /// The files of ignore rules that hold for its whole work tree, lowest precedence first. They
    /// need not exist.
    fn ignore_files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether it stores names in Unicode's composed form, whatever the disk has. Git does on macOS.
    fn precomposes_names(&self) -> bool {
        false
    }

    /// Whether its ignore rules match a name in any case.
    fn ignores_case(&self) -> bool {
        false
    }

    /// The commits at which a shallow clone's history is cut.
    fn shallow_commits(&self) -> Vec<ObjectId> {
        Vec::new()
    }

    /// A cheap stamp that changes whenever [`Repository::head`] may have. Read it before the head.
    fn head_stamp(&self) -> HeadStamp;

    /// A cheap stamp that changes whenever [`Repository::refs`] or the head may have.
    fn refs_stamp(&self) -> u64 {
        self.head_stamp().head
    }

    /// The folders in which some entry changes whenever a stamp does: any stamp, or with `all_refs`
    /// false any but [`Repository::refs_stamp`]. They may differ after such a change. None if there
    /// is no such list.
    fn stamp_folders(&self, _all_refs: bool) -> Option<Vec<PathBuf>> {
        None
    }

    /// How long a command, such as a checkout, has had the work tree locked. It is cheap.
    fn lock_age(&self) -> Option<std::time::Duration> {
        None
    }

    /// The commit that is checked out, or a bare repository's default. None before the first.
    fn head(&self) -> Result<Option<ObjectId>>;

    /// The branches, remote branches and tags that lead to commits, by kind and then by name.
    fn refs(&self) -> Result<Vec<Ref>>;

    /// The commit that a user's revision name stands for.
    fn resolve(&self, name: &str) -> Result<ObjectId>;

    /// What is at `path` in a commit.
    fn entry(&self, commit: ObjectId, path: &[u8]) -> Result<Option<Entry>>;

    /// What `folder` itself holds in a commit, with the sizes of its files.
    fn entries(&self, commit: ObjectId, folder: &[u8]) -> Result<Vec<Entry>>;

    /// The files, links and submodules at any depth below `folder`, ascending by path. They have no
    /// sizes, which take several times as long to find.
    fn files(&self, _commit: ObjectId, _folder: &[u8], _visit: Visit<'_, Entry>) -> Result<()> {
        Err(Error::NeedsGit("indexing revisions"))
    }

    /// Writes a file of a commit to `out`, however large it is. False if its content is missing.
    fn copy_file(&self, commit: ObjectId, entry: &Entry, out: &mut dyn Write) -> Result<bool>;

    /// The submodules that a commit declares.
    fn submodules(&self, _commit: ObjectId) -> Result<Vec<Submodule>> {
        Ok(Vec::new())
    }

    /// The repository of a submodule, if it was ever cloned.
    fn open_submodule(&self, _submodule: &Submodule) -> Option<Box<dyn Repository>> {
        None
    }

    /// The names of the copies of submodules that it keeps. It starts no process.
    fn submodule_storages(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The size of each content, unless a partial clone lacks it.
    fn sizes(&self, _ids: &[ObjectId]) -> Result<Vec<Option<u64>>> {
        Err(Error::NeedsGit("indexing revisions"))
    }

    /// A reader of content. It is slow to start and fast to use, so keep one for each thread.
    fn objects(&self) -> Result<Box<dyn ObjectReader>> {
        Err(Error::NeedsGit("reading content by its id"))
    }

    /// Some files of a commit, each if it exists, with at most `limit` bytes. For a system
    /// without [`Repository::objects`].
    fn read_files(
        &self,
        _commit: ObjectId,
        paths: &[&[u8]],
        _limit: u64,
    ) -> Result<Vec<Option<FileVersion>>> {
        Ok(paths.iter().map(|_| None).collect())
    }

    /// What a copy on another machine needs beside its objects.
    fn portable(&self) -> Result<(PortableRefs, PortableCheckout)> {
        Err(Error::NeedsGit("copying a repository"))
    }

    /// Packs the objects that `wanted` reach and `known` do not, and returns the files: none, or a
    /// pack and its index, below the empty folder `scratch`. Ids that it lacks are ignored.
    fn pack(
        &self,
        _wanted: &[ObjectId],
        _known: &[ObjectId],
        _scratch: &Path,
    ) -> Result<Vec<PathBuf>> {
        Err(Error::NeedsGit("copying a repository"))
    }

    /// The commits that `tips` reach and `known` do not, newest first. It may give too many.
    /// Commits in `known` that no longer exist are ignored.
    fn ancestry(&self, tips: &[ObjectId], known: &[ObjectId]) -> Result<Vec<ObjectId>>;

    /// Streams commits.
    fn log(&self, request: &LogRequest<'_>, visit: Visit<'_, Commit>) -> Result<()>;

    /// Streams the differences between two commits, file by file.
    fn diff(&self, request: &DiffRequest<'_>, visit: Visit<'_, FileDiff>) -> Result<()>;

    /// The commit that each line of a file comes from.
    fn blame(&self, request: &BlameRequest<'_>) -> Result<Blame>;
}

/// Reads the content of files and links by [`Entry::id`].
pub trait ObjectReader: Send {
    /// The content, if it has at most `limit` bytes.
    fn read(&mut self, id: ObjectId, limit: u64) -> Result<Object>;
}

/// A file of some commit.
pub struct FileVersion {
    /// Never a folder or a submodule.
    pub kind: EntryKind,
    /// None if it is too large.
    pub bytes: Option<Vec<u8>>,
}

/// Fails unless `path` is empty, or leads below the top of a repository.
fn check_path(path: &[u8]) -> Result<()> {
    let is_name = |part: &[u8]| !matches!(part, b"" | b"." | b"..") && !part.contains(&0);
    if path.is_empty() || path.split_str("/").all(is_name) {
        Ok(())
    } else {
        Err(Error::BadPath(text(path)))
    }
}

/// `path` relative to `folder`, if it is that folder or lies in it.
fn below<'p>(folder: &[u8], path: &'p [u8]) -> Option<&'p [u8]> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix(b"/"),
    }
}

fn text(bytes: &[u8]) -> String {
    bytes.to_str_lossy().into_owned()
}

fn number<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    digits.to_str().ok()?.parse().ok()
}
