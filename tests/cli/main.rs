//! Tests of the real binary, on trees that they make themselves.

mod about;
mod configuration;
#[cfg(target_os = "linux")]
mod current;
mod durability;
mod editor;
mod files;
mod gaps;
#[path = "../../crates/xtask/src/generated.rs"]
mod generated;
mod grep;
mod history;
mod import;
mod indexing;
mod languages;
mod limits;
mod listings;
mod manual;
mod navigation;
mod options;
#[cfg(unix)]
mod plug_ins;
mod projects;
mod queries;
mod reading;
mod secrets;
mod symbols;
mod terminal;
mod watch;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A source tree called `proj`, beside a home folder of its own.
struct Tree {
    scratch: TempDir,
    root: PathBuf,
}

/// What a command did.
#[derive(Debug)]
struct Run {
    status: i32,
    bytes: Vec<u8>,
    out: String,
    err: String,
}

impl From<Output> for Run {
    fn from(Output { status, stdout, stderr }: Output) -> Run {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run {
            status: status.code().expect("no signal ends it"),
            out: text(&stdout),
            err: text(&stderr),
            bytes: stdout,
        }
    }
}

impl Run {
    #[track_caller]
    fn fails_with(&self, message: &str) {
        assert!(self.status == 2 && self.err.contains(message), "{self:#?}");
    }

    #[track_caller]
    fn says(&self, message: &str) {
        assert!(self.status < 2 && self.err.contains(message), "{self:#?}");
    }

    fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Tree {
    fn empty() -> Tree {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("proj");
        fs::create_dir(&root).unwrap();
        Tree { scratch, root }
    }

    fn new(files: &[(&str, impl AsRef<[u8]>)]) -> Tree {
        let tree = Tree::empty();
        files.iter().for_each(|(path, content)| tree.write(path, content));
        tree
    }

    fn indexed(files: &[(&str, impl AsRef<[u8]>)]) -> Tree {
        let tree = Tree::new(files);
        tree.index(&[]);
        tree
    }

    fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// The command, to run in `folder` of the tree. It answers from the index as the test has left it.
    fn command(&self, folder: &str, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_srcdex"));
        command
            .args(arguments)
            .current_dir(self.root.join(folder))
            .env("HOME", self.scratch.path())
            .env("SRCDEX_NO_UPDATE", "1");
        command
            .env_remove("SRCDEX_INDEX")
            .env_remove("SRCDEX_SERVER")
            .env_remove("SRCDEX_CTAGS")
            .env_remove("XDG_CACHE_HOME")
            .env_remove("XDG_CONFIG_HOME");
        command
    }

    /// Runs it under the limits that a line of shell sets.
    fn run_limited(&self, limits: &str, arguments: &[&str]) -> Run {
        self.through(&["sh", "-c", &format!("{limits} && exec \"$@\""), "sh"], arguments)
    }

    /// Runs `launcher`, with the binary and its arguments appended.
    fn through(&self, launcher: &[&str], arguments: &[&str]) -> Run {
        let plain = self.command("", arguments);
        let mut command = Command::new(launcher[0]);
        command.args(&launcher[1..]).arg(plain.get_program()).args(plain.get_args());
        for (name, value) in plain.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.current_dir(&self.root).output().unwrap().into()
    }

    fn run_in(&self, folder: &str, arguments: &[&str]) -> Run {
        self.command(folder, arguments).output().unwrap().into()
    }

    fn run(&self, arguments: &[&str]) -> Run {
        self.run_in("", arguments)
    }

    /// The output of a command that must not fail.
    #[track_caller]
    fn out(&self, arguments: &[&str]) -> String {
        let run = self.run(arguments);
        assert!(run.status < 2, "{arguments:?}: {run:#?}");
        run.out
    }

    /// Indexes the tree, and returns the summary.
    #[track_caller]
    fn index(&self, options: &[&str]) -> String {
        let run = self.run(&[&["index", "."], options].concat());
        assert!(run.status == 0 && run.out.is_empty(), "{run:#?}");
        run.err
    }

    /// Fails unless srcdex finds Universal Ctags.
    #[track_caller]
    fn require_ctags(&self) {
        let is_installed = !self.run(&["status", "--json"]).json()[0]["ctags"].is_null();
        assert!(is_installed, "install Universal Ctags, or pass `-- --skip requires_ctags`");
    }

    fn index_folder(&self) -> PathBuf {
        self.run(&["status", "--json"]).json()[0]["index"].as_str().unwrap().into()
    }

    /// The `path:line` of every hit of a query, by path, joined by spaces.
    #[track_caller]
    fn hits(&self, query: &str) -> String {
        let run = self.run(&["search", "--json", "--sort", "fullpath", "--", query]);
        assert_eq!(run.status, i32::from(run.out.is_empty()), "{query}: {run:#?}");
        let place = |hit: &Value| match hit["line"].as_u64() {
            Some(line) => format!("{}:{line}", hit["path"].as_str().unwrap()),
            None => hit["path"].as_str().unwrap().to_owned(),
        };
        run.json().iter().map(place).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn check(&self, cases: &[(&str, &str)]) {
        for (query, expected) in cases {
            assert_eq!(self.hits(query), *expected, "{query}");
        }
    }
}
