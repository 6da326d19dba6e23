//! What git knows of a work tree: which paths it tracks, and where its ignore rules are.

use std::env;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::Duration;

use bstr::ByteSlice;

use super::Git;
use super::layout::read_small;
use super::sandbox::{git_without_env, link_all};
use crate::error::At;
use crate::supervised::run_supervised;
use crate::{Result, TrackedPath};

/// A configuration may include a pipe, which would block.
const CONFIG_TIMEOUT: Duration = Duration::from_secs(5);
const SYSTEM_CONFIGS: [&str; 3] =
    ["/etc/gitconfig", "/usr/local/etc/gitconfig", "/opt/homebrew/etc/gitconfig"];

pub(super) fn tracked(git: &Git) -> Result<Vec<TrackedPath>> {
    if !git.git_folder.join("index").is_file() {
        return Ok(Vec::new());
    }
    let sandbox = git.command_with_work_tree("ls-files")?;
    // A split index keeps most of its entries in a second file.
    let entries = git.git_folder.read_dir().at(&git.git_folder)?.flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.retain(|name| name == "index" || name.as_encoded_bytes().starts_with(b"sharedindex."));
    let private = sandbox.folder.path().join("repository");
    link_all(&git.git_folder, &private, &names).at(&private)?;
    let mut process = sandbox.args(&["-z", "-t", "--stage", "--sparse"]).start(b"")?;
    let mut paths = Vec::new();
    while let Some(record) = process.read_field(0)? {
        // `TAG MODE ID STAGE`, a tab and the path.
        let (fields, path) = record.split_once_str("\t").ok_or_else(|| process.abort())?;
        paths.push(TrackedPath {
            path: path.into(),
            is_sparse: fields.starts_with(b"S "),
            is_submodule: fields.get(2..8) == Some(b"160000"),
        });
    }
    process.finish().map(|()| paths)
}

pub(super) fn tracked_stamp(git: &Git) -> u64 {
    let mut hasher = DefaultHasher::new();
    if let Ok(index) = git.git_folder.join("index").metadata() {
        (index.len(), index.modified().ok()).hash(&mut hasher);
    }
    hasher.finish()
}

pub(super) fn ignore_files(git: &Git) -> Vec<PathBuf> {
    let configured = may_name_excludes_file(git).then(|| configured_excludes_file(git)).flatten();
    let global = configured.or_else(|| Some(user_folder()?.join("ignore")));
    global.into_iter().chain([git.location.storage.join("info/exclude")]).collect()
}

/// The user's own folder of git's settings.
fn user_folder() -> Option<PathBuf> {
    let config_home = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    let base = config_home.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".config")))?;
    Some(base.join("git"))
}

/// A quick text search, which for most configurations saves a process per repository and update.
fn may_name_excludes_file(git: &Git) -> bool {
    let mut files =
        vec![git.location.storage.join("config"), git.git_folder.join("config.worktree")];
    files.extend(SYSTEM_CONFIGS.map(PathBuf::from));
    files.extend(user_folder().map(|folder| folder.join("config")));
    files.extend(env::home_dir().map(|home| home.join(".gitconfig")));
    let may_name = |text: Vec<u8>| {
        let text = text.to_ascii_lowercase();
        text.contains_str("excludesfile") || text.contains_str("[include")
    };
    let is_setting = |name: OsString| name.as_encoded_bytes().starts_with(b"GIT_CONFIG_");
    env::vars_os().any(|(name, _)| is_setting(name))
        || files.iter().filter_map(|file| read_small(file)).any(may_name)
}

/// The only command for which git reads the real configuration. `git config` runs nothing.
fn configured_excludes_file(git: &Git) -> Option<PathBuf> {
    let top = git.location.work_tree.as_ref()?;
    let mut command = git_without_env(|name| !name.starts_with("GIT_CONFIG_"));
    command.args(["config", "--null", "--type=path", "--get", "core.excludesFile"]);
    command.env("GIT_DIR", &git.git_folder).current_dir(top);
    let output = run_supervised(&mut command, CONFIG_TIMEOUT).ok()??;
    Some(top.join(output.stdout.strip_suffix(b"\0")?.to_path_lossy()))
}
