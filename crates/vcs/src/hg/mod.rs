//! Mercurial, through the `hg` program.
//!
//! As with git, it runs in a private repository that only points at the real store. So it reads no
//! configuration, knows of no hook, extension or remote, and writes its caches elsewhere.

mod log;
mod tree;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;
use srcdex_os::Canonical;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::At;
use crate::git::layout::read_small;
use crate::git::sandbox::link_all;
use crate::process::Sandbox;
use crate::{
    Blame, BlameRequest, CancelToken, Commit, DiffRequest, Entry, Error, FileDiff, FileVersion,
    HeadStamp, Location, LogRequest, ObjectId, Ref, Repository, Result, System, Visit, compare,
};

const ID_BYTES: usize = 20;
/// Requirements that only concern the work tree, or where the store is.
const OMITTED_REQUIREMENTS: [&str; 5] =
    ["shared", "relshared", "exp-sparse", "dirstate-v2", "dirstate-tracked-key-v1"];
/// Each of these would load an extension that fetches content.
const REFUSED_REQUIREMENTS: [&str; 3] = ["git", "exp-remotefilelog-repo-req-1", "remotefilelog"];

pub(crate) struct Mercurial {
    location: Location,
    /// The work tree's `.hg`. A share has its store in [`Location::storage`].
    folder: PathBuf,
    requirements: Vec<u8>,
    cancel: Option<CancelToken>,
}

impl Mercurial {
    /// `top` is canonical.
    pub fn at(top: &Path, prefix: &[u8]) -> Result<Option<Mercurial>> {
        let folder = top.join(".hg");
        let Some(listed) = read_small(&folder.join("requires")) else { return Ok(None) };
        let unusable = |why: String| Error::Unusable { path: top.to_owned(), why };
        let shared = read_small(&folder.join("sharedpath"));
        let storage = shared
            .map_or(folder.clone(), |path| folder.join(path.trim_ascii_end().to_path_lossy()));
        let storage =
            storage.canonical().map_err(|cause| unusable(format!("its store is gone: {cause}")))?;
        let of_store = read_small(&storage.join("store/requires")).unwrap_or_default();
        let is_among =
            |names: &[&str], line: &[u8]| names.iter().any(|name| name.as_bytes() == line);
        if let Some(name) = listed
            .lines()
            .chain(of_store.lines())
            .find(|line| is_among(&REFUSED_REQUIREMENTS, line))
        {
            return Err(unusable(format!("it needs the extension {}", name.as_bstr())));
        }
        let kept = listed.lines().filter(|line| !is_among(&OMITTED_REQUIREMENTS, line));
        let location =
            Location { work_tree: Some(top.to_owned()), storage, prefix: prefix.to_vec() };
        Ok(Some(Mercurial { location, folder, requirements: bstr::join("\n", kept), cancel: None }))
    }

    /// Prepares `hg NAME`.
    fn command(&self, name: &'static str) -> Result<Sandbox> {
        let mut command = Command::new("hg");
        let is_setting = |name: &std::ffi::OsString| name.as_encoded_bytes().starts_with(b"HG");
        std::env::vars_os()
            .map(|(name, _)| name)
            .filter(is_setting)
            .for_each(|name| _ = command.env_remove(name));
        command.envs([
            ("HGRCPATH", ""),
            ("HGPLAIN", "1"),
            ("HGENCODING", "utf-8"),
            ("LC_ALL", "C"),
        ]);
        command.args([name, "--noninteractive", "--config", "subrepos.allowed=false"]);
        let sandbox = Sandbox::new(
            command,
            name,
            self.folder.parent().unwrap_or(&self.folder),
            self.cancel.as_ref(),
        )?;
        let private = sandbox.folder.path().join(".hg");
        fs::create_dir_all(private.join("cache")).at(&private)?;
        fs::write(private.join("requires"), [&self.requirements[..], b"\n"].concat())
            .at(&private)?;
        link_all(&self.location.storage, &private, &["store"]).at(&private)?;
        link_all(&self.folder, &private, &["bookmarks", "localtags"]).at(&private)?;
        // These are small, and take long to compute. Mercurial checks them before it uses them.
        for name in ["tags2-visible", "branch2-served", "branch2-visible"] {
            if let Some(cached) = read_small(&self.location.storage.join("cache").join(name)) {
                fs::write(private.join("cache").join(name), cached).at(&private)?;
            }
        }
        Ok(sandbox)
    }

    /// The first parent of the work tree, which starts both formats of `dirstate`.
    fn parent(&self) -> Option<ObjectId> {
        let mut start = [0; 32];
        let path = Some(self.folder.join("dirstate")).filter(|path| path.is_file())?;
        std::io::Read::read_exact(&mut fs::File::open(path).ok()?, &mut start).ok()?;
        let id = start.strip_prefix(b"dirstate-v2\n").unwrap_or(&start);
        ObjectId::from_bytes(&id[..ID_BYTES])?.nonzero()
    }
}

/// `bytes` as a string of a revset.
fn quoted(bytes: &[u8]) -> String {
    let escaped = bytes.iter().map(|&byte| {
        if byte.is_ascii_alphanumeric() {
            char::from(byte).to_string()
        } else {
            format!("\\x{byte:02x}")
        }
    });
    format!("'{}'", String::from_iter(escaped))
}

/// The pattern for a file, or for all that is in a folder.
fn pattern(path: &[u8]) -> Vec<u8> {
    pattern_of("path:", path)
}

fn pattern_of(kind: &str, path: &[u8]) -> Vec<u8> {
    [kind.as_bytes(), if path.is_empty() { b"." } else { path }].concat()
}

impl Repository for Mercurial {
    fn location(&self) -> &Location {
        &self.location
    }

    fn system(&self) -> System {
        System::Mercurial
    }

    fn set_cancel_token(&mut self, token: CancelToken) {
        self.cancel = Some(token);
    }

    fn head_stamp(&self) -> HeadStamp {
        HeadStamp { head: self.parent().map_or(0, |id| xxh3_64(id.as_bytes())), boundary: 0 }
    }

    fn stamp_folders(&self, _all_refs: bool) -> Option<Vec<PathBuf>> {
        Some(vec![self.folder.clone()])
    }

    fn head(&self) -> Result<Option<ObjectId>> {
        Ok(self.parent())
    }

    fn refs(&self) -> Result<Vec<Ref>> {
        log::refs(self)
    }

    fn resolve(&self, name: &str) -> Result<ObjectId> {
        log::resolve(self, name)
    }

    fn entry(&self, commit: ObjectId, path: &[u8]) -> Result<Option<Entry>> {
        tree::entry(self, commit, path)
    }

    fn entries(&self, commit: ObjectId, folder: &[u8]) -> Result<Vec<Entry>> {
        tree::entries(self, commit, folder)
    }

    fn copy_file(&self, commit: ObjectId, entry: &Entry, out: &mut dyn Write) -> Result<bool> {
        tree::at(self, "cat", commit, &[&entry.path])?.start(b"")?.copy_to(out).map(|()| true)
    }

    fn read_files(
        &self,
        commit: ObjectId,
        paths: &[&[u8]],
        limit: u64,
    ) -> Result<Vec<Option<FileVersion>>> {
        tree::read_files(self, commit, paths, limit)
    }

    fn ancestry(&self, tips: &[ObjectId], known: &[ObjectId]) -> Result<Vec<ObjectId>> {
        log::ancestry(self, tips, known)
    }

    fn log(&self, request: &LogRequest<'_>, visit: Visit<'_, Commit>) -> Result<()> {
        log::log(self, request, visit)
    }

    fn diff(&self, request: &DiffRequest<'_>, visit: Visit<'_, FileDiff>) -> Result<()> {
        compare::diff(self, request, || tree::changes(self, request), visit)
    }

    fn blame(&self, request: &BlameRequest<'_>) -> Result<Blame> {
        compare::blame(self, request, tree::annotate(self, request.commit, request.path)?)
    }
}
