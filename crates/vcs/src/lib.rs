//! Version control, behind one interface: [`Repository`]. Git is its only implementation so far.
//!
//! A repository is data. Nothing in it makes this crate run a program, reach the network or write
//! into it, and no revision or path is ever taken as an option. Only [`mirror`] writes, into a
//! folder of its own.

mod cancel;
mod data;
mod error;
mod git;
mod id;
mod nested;
mod request;

use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use srcdex_syntax::Encoding;

pub use cancel::CancelToken;
pub use data::{
    Blame, BlameOrigin, BlameSpan, Change, ChangeKind, Commit, DiffLine, Entry, EntryKind,
    FileDiff, Hunk, LineKind, Object, Ref, RefKind, Signature, Submodule, TrackedPath,
};
pub use error::{Error, Result};
pub use git::layout::is_git_folder;
pub use git::mirror::{MirrorRequest, mirror, without_credentials};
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
pub trait Repository: Send + Sync {
    /// The repository's work tree and storage.
    fn location(&self) -> &Location;

    /// Makes calls fail, even running ones, once `token` is cancelled.
    fn set_cancel_token(&mut self, token: CancelToken);

    /// Decodes messages and names that are not UTF-8 with `encoding`, instead of guessing.
    fn set_encoding(&mut self, encoding: Option<&'static Encoding>);

    /// Whether it was made to have no work tree of its own, though it may have linked ones.
    fn is_declared_bare(&self) -> bool;

    /// The paths that its work tree tracks, ascending.
    fn tracked(&self) -> Result<Vec<TrackedPath>>;

    /// A cheap stamp that changes whenever [`Repository::tracked`] may have.
    fn tracked_stamp(&self) -> u64;

    /// A cheap check of whether some tracked path may not be checked out.
    fn may_lack_paths(&self) -> bool;

    /// The files of ignore rules that hold for its whole work tree, lowest precedence first. They
    /// need not exist.
    fn ignore_files(&self) -> Vec<PathBuf>;

    /// Whether its ignore rules match a name in any case.
    fn ignores_case(&self) -> bool;

    /// The commits at which a shallow clone's history is cut.
    fn shallow_commits(&self) -> Vec<ObjectId>;

    /// A cheap stamp that changes whenever [`Repository::head`] may have. Read it before the head.
    fn head_stamp(&self) -> HeadStamp;

    /// A cheap stamp that changes whenever [`Repository::refs`] or the head may have.
    fn refs_stamp(&self) -> u64;

    /// The folders in which some entry changes whenever a stamp does: any stamp, or with `all_refs`
    /// false any but [`Repository::refs_stamp`]. They may differ after such a change. None if there
    /// is no such list.
    fn stamp_folders(&self, _all_refs: bool) -> Option<Vec<PathBuf>> {
        None
    }

    /// How long a command, such as a checkout, has had the work tree locked. It is cheap.
    fn lock_age(&self) -> Option<std::time::Duration>;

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
    fn files(&self, commit: ObjectId, folder: &[u8], visit: Visit<'_, Entry>) -> Result<()>;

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
    fn sizes(&self, ids: &[ObjectId]) -> Result<Vec<Option<u64>>>;

    /// A reader of content. It is slow to start and fast to use, so keep one for each thread.
    fn objects(&self) -> Result<Box<dyn ObjectReader>>;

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

    /// Writes the content to `out`, however large it is. False if it is missing.
    fn copy(&mut self, id: ObjectId, out: &mut dyn Write) -> Result<bool>;
}

/// The repository whose work tree has its top at `folder`, or that is `folder` itself.
/// It starts no process.
pub fn open(folder: &Path) -> Result<Option<Box<dyn Repository>>> {
    Ok(git::Git::open(folder)?.map(|git| Box::new(git) as _))
}

/// Like [`open`], but `folder` may be anywhere in a work tree.
pub fn discover(folder: &Path) -> Result<Option<Box<dyn Repository>>> {
    Ok(git::Git::discover(folder)?.map(|git| Box::new(git) as _))
}
