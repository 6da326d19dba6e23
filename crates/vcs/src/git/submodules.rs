//! The submodules that a commit declares, and where their repositories are.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use srcdex_os::Canonical;

use super::{Git, text};
use crate::{ObjectId, Result, Submodule};

const MODULES: &str = "modules";
/// How far below `modules` a repository is looked for. A name may have slashes.
const MAX_FOLDER_DEPTH: usize = 12;

pub(super) fn declared(git: &Git, commit: ObjectId) -> Result<Vec<Submodule>> {
    let blob = format!("--blob={commit}:.gitmodules");
    let arguments = [&blob, "--no-includes", "--null", "--get-regexp", r"^submodule\."];
    let mut process = git.command("config")?.args(&arguments).start(b"")?;
    let mut by_name = BTreeMap::<String, Submodule>::new();
    // A commit without the file, or with a malformed one, declares none.
    while let Some(setting) = process.read_field(0)? {
        let Some((key, value)) = setting.split_once_str("\n") else { continue };
        let Some((name, key)) = key["submodule.".len()..].rsplit_once_str(".") else { continue };
        let submodule = by_name.entry(text(name)).or_default();
        submodule.name = text(name);
        match key {
            b"path" => submodule.path = value.trim_end_with(|c| c == '/').to_vec(),
            b"url" => submodule.url = text(value),
            _ => {}
        }
    }
    Ok(by_name.into_values().filter(|submodule| !submodule.path.is_empty()).collect())
}

/// Where the mirror in `storage` keeps its copy of a submodule.
pub fn submodule_mirror(storage: &Path, submodule: &Submodule) -> PathBuf {
    storage.join(MODULES).join(utf8_percent_encode(&submodule.name, NON_ALPHANUMERIC).to_string())
}

/// Whoever commits chooses the name and the path, so neither may lead out of the repository.
pub(super) fn open(git: &Git, submodule: &Submodule) -> Option<Git> {
    let Git { location, git_folder, .. } = git;
    let inside = |base: &Path, relative: &Path| {
        let is_plain = relative.components().all(|part| matches!(part, Component::Normal(_)));
        let folder = base.join(relative).canonical().ok()?;
        (is_plain && folder != base && folder.starts_with(base)).then_some(folder)
    };
    let in_work_tree = |top: &PathBuf| inside(top, &submodule.path.to_path_lossy());
    let folders = [
        inside(&git_folder.join(MODULES), Path::new(&submodule.name)),
        Some(submodule_mirror(&location.storage, submodule)),
        location.work_tree.as_ref().and_then(in_work_tree),
    ];
    let opened = folders.into_iter().flatten().find_map(|folder| Git::open(&folder).ok()?)?;
    Some(Git { cancel: git.cancel.clone(), encoding: git.encoding, ..opened })
}

/// The git folders of all its submodules at any depth, from its own, ascending.
pub(super) fn storages(git: &Git) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut unvisited = vec![PathBuf::from(MODULES)];
    while let Some(folder) = unvisited.pop() {
        let location = git.git_folder.join(&folder);
        if location.join("HEAD").is_file() {
            unvisited.push(folder.join(MODULES));
            found.push(folder);
        } else if folder.components().count() < MAX_FOLDER_DEPTH {
            let entries = location.read_dir().into_iter().flatten().flatten();
            let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            unvisited.extend(folders.map(|entry| folder.join(entry.file_name())));
        }
    }
    found.sort();
    found
}
