//! A git repository of made-up C files, whose every line follows from a file's number and version.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The name of its folder, and so of its project.
pub const PROJECT: &str = "made";
const FUNCTIONS: usize = 100;

/// The version of each file that a tree has.
pub type Versions = BTreeMap<usize, u32>;

pub fn path(file: usize) -> String {
    format!("part{}/file{file}.c", file % 8)
}

/// The first line of a file.
pub fn heading(version: u32) -> String {
    format!("static const int version = {version};")
}

/// About 9 kB. Its second line defines `entry_FILE`, which calls `step_FILE` in the third.
pub fn text(file: usize, version: u32) -> String {
    let mut random = fastrand::Rng::with_seed((file as u64) << 32 | u64::from(version));
    let mut text = format!(
        "{}\nint entry_{file}(int n) {{ return step_{file}(n) + version; }}\n\
         int step_{file}(int n) {{ return n; }}\n",
        heading(version)
    );
    for _ in 0..FUNCTIONS {
        let [name, other, note] = [(); 3].map(|()| random.u32(..1 << 20));
        let body = format!("{{ return n < {other} ? turn_{other:x}(n) : 0; }}");
        let _ = writeln!(text, "static int turn_{name:x}(int n) {body} /* see {note:x} */");
    }
    text
}

/// The repository's work tree.
pub struct Tree {
    pub root: PathBuf,
}

impl Tree {
    /// Makes an empty repository in `scratch`.
    pub fn new(scratch: &Path) -> Result<Tree> {
        let tree = Tree { root: scratch.canonicalize()?.join(PROJECT) };
        fs::create_dir(&tree.root)?;
        tree.git(&["init", "--quiet", "--initial-branch=main"])?;
        Ok(tree)
    }

    /// Writes through a rename, so that no reader sees half of the file.
    pub fn write(&self, file: usize, version: u32) -> Result<()> {
        let staged = self.root.with_extension("staged");
        let path = self.root.join(path(file));
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        fs::write(&staged, text(file, version))?;
        Ok(fs::rename(staged, path)?)
    }

    pub fn remove(&self, file: usize) -> Result<()> {
        Ok(fs::remove_file(self.root.join(path(file)))?)
    }

    pub fn commit(&self, message: &str) -> Result<()> {
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message])
    }

    /// Runs git without the user's settings.
    pub fn git(&self, arguments: &[&str]) -> Result<()> {
        let mut git = Command::new("git");
        git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.env("GIT_CONFIG_NOSYSTEM", "1").current_dir(&self.root);
        git.args(["-c", "user.name=Generator", "-c", "user.email=", "-c", "gc.auto=0"]);
        let output = git.args(arguments).output().context("cannot run git")?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "git {arguments:?} failed: {errors}");
        Ok(())
    }

    /// Runs `srcdex` in the tree, on the index in `index`. Queries read the index as it is.
    pub fn command(&self, srcdex: &Path, index: &Path) -> Command {
        let mut command = Command::new(srcdex);
        command.current_dir(&self.root).env("SRCDEX_INDEX", index).env_remove("SRCDEX_CTAGS");
        command.env("SRCDEX_NO_UPDATE", "1");
        command
    }
}
