//! A private git folder for one run of git, which only points at the real objects and refs.
//!
//! A list of settings to override would never be complete. Instead git reads no configuration but
//! ours: not the repository's, the user's or the system's. So it knows of no hook, filter, pager,
//! monitor, signing program or remote, attributes name drivers that do not exist, and who owns the
//! repository does not matter. `info/grafts` is not linked, and replace refs are off.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use super::Git;
use super::layout::read_head;
use crate::error::At;
use crate::process::Sandbox;
use crate::{Error, ObjectId, Result};

/// What all work trees of a repository share.
const SHARED_FILES: [&str; 5] = ["refs", "packed-refs", "reftable", "logs", "shallow"];
/// What a linked work tree has of its own.
const PER_WORK_TREE_FILES: [&str; 2] = ["reftable", "logs"];
/// Revision names that are files beside `HEAD`.
const OTHER_HEADS: [&str; 6] =
    ["ORIG_HEAD", "FETCH_HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"];

/// The ids of the tree without entries, which every repository has.
const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const EMPTY_TREE_SHA256: &str = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";

impl Git {
    /// Prepares `git NAME`, which sees the repository's refs.
    pub(super) fn command(&self, name: &'static str) -> Result<Sandbox> {
        let mut sandbox = self.sandbox(name, true)?;
        let head = read_head(&self.git_folder).ok_or_else(|| Error::Unusable {
            path: sandbox.repository_path.clone(),
            why: "its HEAD cannot be read".into(),
        })?;
        let top = sandbox.folder.path().to_owned();
        let storage = &self.location.storage;
        let mut private = top.join("repository");
        link_all(storage, &private, &SHARED_FILES).at(&top)?;
        if !private.join("refs").exists() {
            fs::create_dir(private.join("refs")).at(&top)?;
        }
        if self.git_folder != *storage {
            private = top.join("repository/worktrees/linked");
            fs::create_dir_all(&private).at(&top)?;
            fs::write(private.join("commondir"), "../..\n").at(&top)?;
            link_all(&self.git_folder, &private, &PER_WORK_TREE_FILES).at(&top)?;
            sandbox.command.env("GIT_DIR", &private);
        }
        link_all(&self.git_folder, &private, &OTHER_HEADS).at(&top)?;
        fs::write(private.join("HEAD"), head).at(&top)?;
        Ok(sandbox)
    }

    /// Prepares `git NAME` with an empty work tree, no refs, and `commit` checked out.
    pub(super) fn command_at(&self, name: &'static str, commit: ObjectId) -> Result<Sandbox> {
        let sandbox = self.command_with_work_tree(name)?;
        sandbox.write("repository/HEAD", format!("{commit}\n").as_bytes())?;
        Ok(sandbox)
    }

    /// Prepares `git NAME` with an empty work tree and no refs.
    pub(super) fn command_with_work_tree(&self, name: &'static str) -> Result<Sandbox> {
        let mut sandbox = self.sandbox(name, false)?;
        let top = sandbox.folder.path().to_owned();
        link_all(&self.location.storage, &top.join("repository"), &["shallow"]).at(&top)?;
        fs::create_dir(top.join("repository/refs")).at(&top)?;
        fs::create_dir(top.join("work")).at(&top)?;
        sandbox.command.env("GIT_WORK_TREE", top.join("work")).current_dir(top.join("work"));
        Ok(sandbox)
    }

    fn sandbox(&self, name: &'static str, sees_refs: bool) -> Result<Sandbox> {
        let repository = self.location.work_tree.as_ref().unwrap_or(&self.git_folder);
        let mut sandbox =
            Sandbox::new(git_without_env(|_| true), name, repository, self.cancel.as_ref())?;
        let top = sandbox.folder.path();
        fs::create_dir(top.join("repository")).at(top)?;
        let command = &mut sandbox.command;
        command.arg(name).env("GIT_DIR", top.join("repository"));
        command.env("GIT_OBJECT_DIRECTORY", self.location.storage.join("objects"));
        // With these here, the user's own configuration and attributes are not found.
        command.env("HOME", top).env("XDG_CONFIG_HOME", top);
        command.envs([
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_ATTR_NOSYSTEM", "1"),
            ("GIT_NO_REPLACE_OBJECTS", "1"),
            ("GIT_LITERAL_PATHSPECS", "1"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_ALLOW_PROTOCOL", ""),
        ]);

        let config = [
            "[core]\nrepositoryformatversion = 1\n",
            if sees_refs { "bare = true\n" } else { "" },
            "[extensions]\n",
            if self.format.is_sha256 { "objectformat = sha256\n" } else { "" },
            if sees_refs && self.format.has_reftable { "refstorage = reftable\n" } else { "" },
        ];
        sandbox.write("repository/config", config.concat().as_bytes())?;
        sandbox.write("repository/HEAD", b"ref: refs/heads/none\n")?;
        // Git 2.43 to 2.45 otherwise read a bare repository's attributes from its head.
        sandbox
            .set("attr.tree", if self.format.is_sha256 { EMPTY_TREE_SHA256 } else { EMPTY_TREE });
        sandbox.is_partial = self.format.is_partial;
        // As git does: the work tree's mailmap, or a bare repository's committed one.
        let is_bare = self.location.work_tree.is_none();
        sandbox.set("mailmap.blob", if is_bare { "HEAD:.mailmap" } else { "" });
        if let Some(mailmap) = self.work_tree_file(".mailmap") {
            sandbox.set("mailmap.file", mailmap);
        }
        Ok(sandbox)
    }
}

/// The `git` program, without those of the user's `GIT_*` variables that are `unwanted`.
pub(super) fn git_without_env(unwanted: impl Fn(&str) -> bool) -> Command {
    let mut command = Command::new("git");
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_ascii_uppercase();
        if upper.starts_with("GIT_") && unwanted(&upper) {
            command.env_remove(name);
        }
    }
    command.envs([("LC_ALL", "C"), ("GIT_TERMINAL_PROMPT", "0"), ("GIT_NO_LAZY_FETCH", "1")]);
    command
}

impl Sandbox {
    /// Sets one of git's options. Through the environment, a value needs no quoting.
    pub fn set(&mut self, key: &str, value: impl AsRef<OsStr>) {
        let is_key = |name: &OsStr| name.as_encoded_bytes().starts_with(b"GIT_CONFIG_KEY_");
        let keys = self.command.get_envs().filter(|(name, value)| is_key(name) && value.is_some());
        let count = keys.count();
        self.command.env(format!("GIT_CONFIG_KEY_{count}"), key);
        self.command.env(format!("GIT_CONFIG_VALUE_{count}"), value);
        self.command.env("GIT_CONFIG_COUNT", (count + 1).to_string());
    }
}

pub(crate) fn link_all(real: &Path, private: &Path, names: &[impl AsRef<Path>]) -> io::Result<()> {
    for name in names {
        let target = real.join(name);
        if target.metadata().is_ok_and(|metadata| metadata.is_file() || metadata.is_dir()) {
            srcdex_os::link(&target, &private.join(name))?;
        }
    }
    Ok(())
}
