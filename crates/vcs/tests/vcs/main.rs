//! Tests on real repositories that they make, with the `git` on `PATH`.

mod guards;
mod layouts;
mod reading;

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Command;

use srcdex_vcs::{Commit, Commits, DiffRequest, FileDiff, LogRequest, ObjectId, Repository};
use tempfile::TempDir;

/// How long a mirror's source may be silent.
fn copy_of(url: &str) -> srcdex_vcs::MirrorRequest<'_> {
    let timeout = std::time::Duration::from_secs(60);
    srcdex_vcs::MirrorRequest { url, timeout, head: None, trust: srcdex_vcs::Trust::Typed }
}

/// A work tree called `work`, with room beside it.
struct Fixture {
    scratch: TempDir,
    root: PathBuf,
}

#[track_caller]
fn git_in(folder: &Path, arguments: &[&str]) -> String {
    let mut command = Command::new("git");
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.args(["-c", "user.name=Author One", "-c", "user.email=one@example.org"]);
    command.args(["-c", "protocol.file.allow=always"]).env("GIT_CONFIG_NOSYSTEM", "1");
    command
        .env("GIT_AUTHOR_DATE", "1700000000 -0130")
        .env("GIT_COMMITTER_DATE", "1700000060 +0000");
    let output = command.args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{arguments:?}: {output:?}");
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}

impl Fixture {
    fn with(options: &[&str]) -> Fixture {
        let scratch = tempfile::tempdir().unwrap();
        git_in(scratch.path(), &[&["init", "-b", "main"], options, &["work"]].concat());
        Fixture { root: scratch.path().canonicalize().unwrap().join("work"), scratch }
    }

    fn new() -> Fixture {
        Fixture::with(&[])
    }

    #[track_caller]
    fn git(&self, arguments: &[&str]) -> String {
        git_in(&self.root, arguments)
    }

    fn write(&self, path: &str, content: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn commit(&self, message: &str, files: &[(&str, &str)]) -> ObjectId {
        files.iter().for_each(|(path, content)| self.write(path, content));
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "-m", message]);
        ObjectId::parse(self.git(&["rev-parse", "HEAD"])).unwrap()
    }

    fn beside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn url(&self) -> String {
        format!("file://{}", self.root.display())
    }

    fn open(&self) -> Box<dyn Repository> {
        open(&self.root)
    }
}

fn open(folder: &Path) -> Box<dyn Repository> {
    srcdex_vcs::open(folder).unwrap().unwrap()
}

fn collect_stream<T>(
    stream: impl FnOnce(srcdex_vcs::Visit<'_, T>) -> srcdex_vcs::Result<()>,
) -> Vec<T> {
    let mut items = Vec::new();
    stream(&mut |item| {
        items.push(item);
        ControlFlow::Continue(())
    })
    .unwrap();
    items
}

/// Every commit from the head, with its changes.
fn history(repository: &dyn Repository) -> Vec<Commit> {
    let head = Commits::From(repository.head().unwrap().unwrap());
    collect_stream(|visit| {
        repository.log(&LogRequest { changes: true, ..LogRequest::of(head) }, visit)
    })
}

fn messages(repository: &dyn Repository) -> Vec<String> {
    history(repository).into_iter().map(|commit| commit.message).collect()
}

fn diff(repository: &dyn Repository, from: Option<ObjectId>, to: ObjectId) -> Vec<FileDiff> {
    let request = DiffRequest {
        detail: Default::default(),
        context: 3,
        file_bytes: 4096,
        ..DiffRequest::names(from, to)
    };
    collect_stream(|visit| repository.diff(&request, visit))
}
