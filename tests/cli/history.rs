//! History, on real repositories that the tests make.

mod commands;
mod guards;
#[cfg(unix)]
mod other_setups;
mod remotes;
mod revisions;
mod searching;
mod systems;
mod updating;

use std::cell::Cell;
use std::fs;
use std::ops::Deref;
use std::process::Command;

use crate::{Run, Tree};

/// A tree in which git can be run, with a clock that moves on for each command.
pub(crate) struct Repo {
    tree: Tree,
    clock: Cell<u64>,
}

impl Deref for Repo {
    type Target = Tree;

    fn deref(&self) -> &Tree {
        &self.tree
    }
}

impl Repo {
    /// No folder of it is a repository yet.
    pub fn plain() -> Repo {
        Repo { tree: Tree::empty(), clock: Cell::new(1_700_000_000) }
    }

    pub fn new() -> Repo {
        let repo = Repo::plain();
        repo.init("");
        repo
    }

    pub fn init(&self, folder: &str) {
        fs::create_dir_all(self.root.join(folder)).unwrap();
        self.git_in(folder, &["init", "-b", "main"]);
    }

    fn try_git(&self, folder: &str, arguments: &[&str]) -> Run {
        let date = format!("{} +0100", self.clock.replace(self.clock.get() + 60));
        let mut command = Command::new("git");
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.args(["-c", "user.name=Author One", "-c", "user.email=one@example.org"]);
        command.args(["-c", "protocol.file.allow=always"]).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_AUTHOR_DATE", &date).env("GIT_COMMITTER_DATE", &date);
        command.args(arguments).current_dir(self.root.join(folder)).output().unwrap().into()
    }

    #[track_caller]
    pub fn git_in(&self, folder: &str, arguments: &[&str]) -> String {
        let run = self.try_git(folder, arguments);
        assert_eq!(run.status, 0, "{arguments:?}: {run:#?}");
        run.out.trim_end().to_owned()
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.git_in("", arguments)
    }

    /// Writes `files` into the repository at `folder`, commits all, and returns the commit's id.
    pub fn commit_in(&self, folder: &str, message: &str, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(path, text)| self.write(self.root.join(folder).join(path), text));
        self.git_in(folder, &["add", "--all"]);
        self.git_in(folder, &["commit", "--allow-empty", "-m", message]);
        self.git_in(folder, &["rev-parse", "HEAD"])
    }

    pub fn commit(&self, message: &str, files: &[(&str, &str)]) -> String {
        self.commit_in("", message, files)
    }

    /// The values of `key` in what a command prints with `--json`, joined by commas.
    #[track_caller]
    pub fn column(&self, key: &str, arguments: &[&str]) -> String {
        let run = self.run(&[&arguments[..1], &["--json"], &arguments[1..]].concat());
        assert_eq!(run.status, i32::from(run.out.is_empty()), "{arguments:?}: {run:#?}");
        let text = |line: &serde_json::Value| line[key].as_str().unwrap_or("-").to_owned();
        run.json().iter().map(text).collect::<Vec<_>>().join(", ")
    }

    /// The messages that `srcdex log` gives.
    #[track_caller]
    pub fn log(&self, arguments: &[&str]) -> String {
        self.column("message", &[&["log"], arguments].concat())
    }

    /// The files that a query finds.
    #[track_caller]
    pub fn found(&self, query: &str) -> String {
        self.column("path", &["search", "-l", "--sort", "path", "--", query])
    }

    /// The index's files of commits.
    fn commit_files(&self) -> Vec<std::path::PathBuf> {
        let paths = self.index_folder().read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths
            .filter(|path| path.extension().is_some_and(|extension| extension == "commits"))
            .collect()
    }
}
