//! The files that say where a project's modules are. They are read as data, and nothing is run.

use std::cell::OnceCell;
use std::rc::Rc;

use bstr::ByteSlice;
use serde_json::Value;

use crate::cache::FileCache;
use crate::memo::Memo;
use crate::site::FileNumber;

/// The names that are looked for in every project. A folder with `os.py` is Python's library.
const NAMES: [&str; 7] =
    ["go.mod", "Cargo.toml", "package.json", "pyproject.toml", "setup.py", "setup.cfg", "os.py"];

/// The folder that `path` is in, without a final slash.
pub(super) fn parent(path: &[u8]) -> &[u8] {
    path.rsplit_once_str("/").map_or(&[], |(folder, _)| folder)
}

pub(super) fn file_name(path: &[u8]) -> &[u8] {
    path.rsplit_once_str("/").map_or(path, |(_, name)| name)
}

/// The folders above `path`, the nearest first. The last is the project's root, which is empty.
pub(super) fn folders_above(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(parent(path)), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

/// `relative` from `folder`, without any `.` and `..`. A path that leaves the project keeps its `..`.
pub(super) fn join(folder: &[u8], relative: impl AsRef<[u8]>) -> Vec<u8> {
    let mut parts: Vec<&[u8]> = Vec::new();
    for part in folder.split_str("/").chain(relative.as_ref().split_str("/")) {
        match part {
            b"" | b"." => {}
            b".." if parts.last().is_some_and(|last| *last != b"..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join(&b'/')
}

pub(super) struct Manifests<'a> {
    cache: Rc<FileCache<'a>>,
    all: OnceCell<Vec<FileNumber>>,
    parsed: Memo<FileNumber, Rc<Value>>,
}

impl<'a> Manifests<'a> {
    pub fn new(cache: Rc<FileCache<'a>>) -> Self {
        Manifests { cache, all: OnceCell::new(), parsed: Memo::default() }
    }

    /// The files of all projects that have one of `names`, which are among [`NAMES`].
    pub fn named(&self, names: &[&str]) -> Vec<FileNumber> {
        let all = self.all.get_or_init(|| self.cache.files_named(&NAMES));
        let has_name = |&file: &FileNumber| {
            names.iter().any(|name| name.as_bytes() == file_name(self.cache.path(file)))
        };
        all.iter().copied().filter(has_name).collect()
    }

    /// The files called `name` in the folders above `file`, the nearest first.
    pub fn above(&self, file: FileNumber, name: &'static str) -> impl Iterator<Item = FileNumber> {
        let entry = self.cache.entry(file);
        folders_above(entry.path)
            .filter_map(move |folder| self.cache.find(entry.project, &join(folder, name)))
    }

    pub fn folder(&self, manifest: FileNumber) -> &'a [u8] {
        parent(self.cache.path(manifest))
    }

    /// The content of a manifest. It is null if it does not parse. That of `go.mod` is its module's path.
    pub fn data(&self, manifest: FileNumber) -> Rc<Value> {
        self.parsed.get_or_insert_with(manifest, || {
            let source = self.cache.source(manifest);
            let text =
                source.as_ref().map(|source| source.text().to_str_lossy()).unwrap_or_default();
            let text = text.trim_start_matches('\u{feff}');
            let data = match file_name(self.cache.path(manifest)) {
                b"go.mod" => text.lines().find_map(|line| {
                    let path = line.trim().strip_prefix("module")?.split_whitespace().next()?;
                    Some(path.trim_matches('"').into())
                }),
                name if name.ends_with(b".toml") => toml::from_str(text).ok(),
                _ => json5::from_str(text).ok(),
            };
            Rc::new(data.unwrap_or_default())
        })
    }
}
