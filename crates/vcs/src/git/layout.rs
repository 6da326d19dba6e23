//! Finding a repository's folders, as gitrepository-layout(5) has them, without running git.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use srcdex_os::Canonical;

use super::Git;
use crate::error::At;
use crate::{Error, Location, ObjectId, Result};

/// The most that is read of one of git's own small files.
const MAX_SMALL_FILE_BYTES: u64 = 16 << 20;

/// The only settings that are read from a repository's configuration.
#[derive(Clone, Copy, Default)]
pub(super) struct Format {
    pub is_sha256: bool,
    pub has_reftable: bool,
    /// Whether content may be missing, as after `git clone --filter`.
    pub is_partial: bool,
    pub is_bare: bool,
    pub ignores_case: bool,
    pub precomposes_names: bool,
}

impl Format {
    pub fn id_bytes(self) -> usize {
        if self.is_sha256 { 32 } else { 20 }
    }

    fn parse(config: &[u8]) -> std::result::Result<Format, String> {
        let mut format = Format::default();
        let mut section = String::new();
        let is_true = |value: &str| matches!(value, "true" | "yes" | "on" | "1");
        for line in config.to_str_lossy().to_lowercase().lines() {
            let mut line = line.split(['#', ';']).next().unwrap_or_default().trim();
            if line.starts_with('[')
                && let Some((header, setting)) = line[1..].split_once(']')
            {
                section = header.split_whitespace().next().unwrap_or_default().to_owned();
                line = setting;
            }
            let (key, value) = line.split_once('=').unwrap_or((line, "true"));
            match (&*section, key.trim(), value.trim().trim_matches('"')) {
                ("core", "bare", "true") => format.is_bare = true,
                ("core", "ignorecase", value) => format.ignores_case = is_true(value),
                ("core", "precomposeunicode", value) => format.precomposes_names = is_true(value),
                ("extensions", "objectformat", "sha256") => format.is_sha256 = true,
                ("extensions", "refstorage", "reftable") => format.has_reftable = true,
                ("extensions", "objectformat", "sha1") | ("extensions", "refstorage", "files") => {}
                ("extensions", key @ ("objectformat" | "refstorage"), value) => {
                    return Err(format!("its {key}, `{value}`, is not known"));
                }
                ("extensions", "partialclone", _) | ("remote", "promisor", "true") => {
                    format.is_partial = true
                }
                _ => {}
            }
        }
        Ok(format)
    }
}

/// The content of a regular file. Opening a pipe in its place would block.
pub(crate) fn read_small(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    file.take(MAX_SMALL_FILE_BYTES).read_to_end(&mut bytes).ok().map(|_| bytes)
}

/// The content of `HEAD` in `folder`. Very old repositories have a link there.
pub(super) fn read_head(folder: &Path) -> Option<Vec<u8>> {
    let path = folder.join("HEAD");
    match fs::read_link(&path) {
        Ok(target) if target.starts_with("refs") => {
            Some([b"ref: ", target.as_os_str().as_encoded_bytes(), b"\n"].concat())
        }
        _ => read_small(&path),
    }
}

fn named_folder(base: &Path, name: &[u8]) -> PathBuf {
    base.join(name.trim_end_with(|c| c == '\n' || c == '\r').to_path_lossy())
}

/// Whether `folder` is git's own, whatever it is called. `has` looks up its entries.
pub fn is_git_folder(folder: &Path, has: impl Fn(&str) -> bool) -> bool {
    let is_head = |head: Vec<u8>| {
        head.starts_with(b"ref:") || ObjectId::parse(head.trim_ascii_end()).is_some()
    };
    has("HEAD") && has("objects") && read_head(folder).is_some_and(is_head)
}

/// Whether `.git` is the only entry of `folder`.
pub fn holds_only_git(folder: &Path) -> bool {
    let is_git =
        |entry: std::io::Result<fs::DirEntry>| entry.is_ok_and(|entry| entry.file_name() == ".git");
    folder.read_dir().is_ok_and(|mut entries| entries.all(is_git))
}

impl Git {
    pub fn open(folder: &Path) -> Result<Option<Git>> {
        Git::at(&folder.canonical().at(folder)?)
    }

    /// `top` is canonical.
    pub fn at(top: &Path) -> Result<Option<Git>> {
        let marker = top.join(".git");
        let unusable = |why: String| Error::Unusable { path: top.to_owned(), why };
        let has_head = |folder: &Path| folder.join("HEAD").symlink_metadata().is_ok();
        let (git_folder, is_bare) = match marker.metadata() {
            Ok(metadata) if metadata.is_file() => {
                let pointer = read_small(&marker).unwrap_or_default();
                let name = pointer.strip_prefix(b"gitdir: ");
                let name = name.ok_or_else(|| unusable("its .git file names no folder".into()))?;
                (named_folder(top, name), false)
            }
            Ok(_) if has_head(&marker) => (marker, false),
            Ok(metadata) if metadata.is_dir() && marker.read_dir().is_err() => {
                return Err(unusable("its .git folder cannot be read".into()));
            }
            Err(_) if marker.is_symlink() => {
                return Err(unusable("its .git link leads nowhere".into()));
            }
            _ if has_head(top) && top.join("objects").is_dir() && top.join("refs").is_dir() => {
                (top.to_owned(), true)
            }
            _ => return Ok(None),
        };
        let canonical = |folder: PathBuf| {
            let canonical = folder.canonical();
            canonical.map_err(|cause| unusable(format!("{}: {cause}", folder.display())))
        };
        let git_folder = canonical(git_folder)?;
        let storage = match read_small(&git_folder.join("commondir")) {
            Some(name) => canonical(named_folder(&git_folder, &name))?,
            None => git_folder.clone(),
        };
        if !storage.join("objects").is_dir() {
            return Err(unusable(format!("{} has no objects", storage.display())));
        }
        let config = read_small(&storage.join("config")).unwrap_or_default();
        let format = Format::parse(&config).map_err(unusable)?;
        // Beside a bare `.git`, people keep its linked work trees, and those are the content then.
        let is_bare = is_bare || format.is_bare && git_folder == storage && holds_only_git(top);
        let work_tree = (!is_bare).then(|| top.to_owned());
        let location = Location { work_tree, storage, prefix: Vec::new() };
        Ok(Some(Git { location, git_folder, format, cancel: None, encoding: None }))
    }

    /// A regular file at the top of the work tree. A link could lead out of it.
    pub(super) fn work_tree_file(&self, name: &str) -> Option<PathBuf> {
        let path = self.location.work_tree.as_ref()?.join(name);
        path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()).then_some(path)
    }
}
