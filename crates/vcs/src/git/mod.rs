//! Git, through the `git` program (2.39 or later), which never sees the real git folder: see
//! `sandbox.rs`.

mod blame;
mod diff;
pub(crate) mod layout;
mod log;
pub(crate) mod mirror;
mod objects;
pub(crate) mod portable;
mod refs;
pub(crate) mod sandbox;
mod stamps;
pub(crate) mod submodules;

mod tree;
mod work_tree;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use srcdex_syntax::Encoding;

use self::layout::Format;
use self::portable::{PortableCheckout, PortableRefs};
use crate::{
    Blame, BlameRequest, CancelToken, Commit, DiffRequest, Entry, FileDiff, HeadStamp, Location,
    LogRequest, ObjectId, ObjectReader, Ref, Repository, Result, Submodule, System, TrackedPath,
    Visit, check_path, number, text,
};

pub(crate) struct Git {
    pub location: Location,
    /// The folder with this work tree's `HEAD`. The rest is in [`Location::storage`].
    git_folder: PathBuf,
    format: Format,
    cancel: Option<CancelToken>,
    encoding: Option<&'static Encoding>,
}

impl Git {
    /// Decodes a message or a name. Git passes on the bytes of a commit that declares no encoding.
    fn decode_text(&self, bytes: &[u8]) -> String {
        let decoded = srcdex_syntax::decode_with(bytes, self.encoding);
        text(decoded.as_ref().map_or(bytes, |decoded| &decoded.text))
    }
}

impl Repository for Git {
    fn location(&self) -> &Location {
        &self.location
    }

    fn system(&self) -> System {
        System::Git
    }

    fn copy_file(&self, _commit: ObjectId, entry: &Entry, out: &mut dyn Write) -> Result<bool> {
        objects::CatFile::start(self)?.copy(entry.id, out)
    }

    fn set_cancel_token(&mut self, token: CancelToken) {
        self.cancel = Some(token);
    }

    fn set_encoding(&mut self, encoding: Option<&'static Encoding>) {
        self.encoding = encoding;
    }

    fn is_declared_bare(&self) -> bool {
        self.format.is_bare && self.git_folder == self.location.storage
    }

    fn tracked(&self) -> Result<Vec<TrackedPath>> {
        work_tree::tracked(self)
    }

    fn tracked_stamp(&self) -> u64 {
        work_tree::tracked_stamp(self)
    }

    fn may_lack_paths(&self) -> bool {
        self.git_folder.join("info/sparse-checkout").exists()
            || self.work_tree_file(".gitmodules").is_some()
    }

    fn ignore_files(&self) -> Vec<PathBuf> {
        work_tree::ignore_files(self)
    }

    fn precomposes_names(&self) -> bool {
        self.format.precomposes_names
    }

    fn ignores_case(&self) -> bool {
        self.format.ignores_case
    }

    fn shallow_commits(&self) -> Vec<ObjectId> {
        let list = layout::read_small(&self.location.storage.join("shallow")).unwrap_or_default();
        list.lines().filter_map(ObjectId::parse).collect()
    }

    fn head_stamp(&self) -> HeadStamp {
        stamps::head(self)
    }

    fn refs_stamp(&self) -> u64 {
        stamps::refs(self)
    }

    fn stamp_folders(&self, all_refs: bool) -> Option<Vec<PathBuf>> {
        stamps::folders(self, all_refs)
    }

    fn lock_age(&self) -> Option<std::time::Duration> {
        let written = self.git_folder.join("index.lock").metadata().ok()?.modified().ok()?;
        Some(written.elapsed().unwrap_or_else(|ahead| ahead.duration()))
    }

    fn head(&self) -> Result<Option<ObjectId>> {
        refs::head(self)
    }

    fn refs(&self) -> Result<Vec<Ref>> {
        refs::list(self)
    }

    fn resolve(&self, name: &str) -> Result<ObjectId> {
        refs::resolve(self, name)
    }

    fn entry(&self, commit: ObjectId, path: &[u8]) -> Result<Option<Entry>> {
        tree::entry(self, commit, path)
    }

    fn entries(&self, commit: ObjectId, folder: &[u8]) -> Result<Vec<Entry>> {
        tree::entries(self, commit, folder)
    }

    fn files(&self, commit: ObjectId, folder: &[u8], visit: Visit<'_, Entry>) -> Result<()> {
        tree::files(self, commit, folder, visit)
    }

    fn submodules(&self, commit: ObjectId) -> Result<Vec<Submodule>> {
        submodules::declared(self, commit)
    }

    fn open_submodule(&self, submodule: &Submodule) -> Option<Box<dyn Repository>> {
        Some(Box::new(submodules::open(self, submodule)?))
    }

    fn submodule_storages(&self) -> Vec<PathBuf> {
        submodules::storages(self)
    }

    fn sizes(&self, ids: &[ObjectId]) -> Result<Vec<Option<u64>>> {
        objects::sizes(self, ids)
    }

    fn objects(&self) -> Result<Box<dyn ObjectReader>> {
        Ok(Box::new(objects::CatFile::start(self)?))
    }

    fn portable(&self) -> Result<(PortableRefs, PortableCheckout)> {
        portable::describe(self)
    }

    fn pack(
        &self,
        wanted: &[ObjectId],
        known: &[ObjectId],
        scratch: &Path,
    ) -> Result<Vec<PathBuf>> {
        portable::pack(self, wanted, known, scratch)
    }

    fn ancestry(&self, tips: &[ObjectId], known: &[ObjectId]) -> Result<Vec<ObjectId>> {
        log::ancestry(self, tips, known)
    }

    fn log(&self, request: &LogRequest<'_>, visit: Visit<'_, Commit>) -> Result<()> {
        log::log(self, request, visit)
    }

    fn diff(&self, request: &DiffRequest<'_>, visit: Visit<'_, FileDiff>) -> Result<()> {
        diff::diff(self, request, visit)
    }

    fn blame(&self, request: &BlameRequest<'_>) -> Result<Blame> {
        blame::blame(self, request)
    }
}

/// The argument for a path, which goes after `--`. The top of the repository needs none.
fn path_argument(path: &[u8]) -> Result<Option<OsString>> {
    if path.is_empty() {
        return Ok(None);
    }
    check_path(path)?;
    Ok(Some(path.to_vec().into_os_string_lossy()))
}

/// One line for each id, for git's standard input.
fn id_lines(prefix: &str, ids: &[ObjectId]) -> String {
    ids.iter().map(|id| format!("{prefix}{id}\n")).collect()
}

/// The minutes that a zone such as `-0130` stands for.
fn zone_minutes(zone: &[u8]) -> i32 {
    number(zone).map_or(0, |zone: i32| zone / 100 * 60 + zone % 100)
}
