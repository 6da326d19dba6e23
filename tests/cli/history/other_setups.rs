//! Repositories and git configurations that differ from the usual.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use super::Repo;
use crate::Run;

fn three_commits() -> Repo {
    let repo = Repo::new();
    repo.commit("first", &[("d/a.c", "one\n")]);
    repo.git(&["branch", "stable"]);
    repo.commit("second", &[("d/a.c", "one\ntwo\n")]);
    repo.commit("third", &[("d/a.c", "one\ntwo\nthree\n")]);
    repo
}

impl Repo {
    fn write_script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Fetches and indexes the one project of a file with these `settings`.
    fn mirror(&self, settings: &str, variables: &[(&str, &str)]) -> Run {
        self.write("../all.toml", format!("[[projects]]\nname = 'm'\n{settings}"));
        let mut command = self.command("..", &["index", "all.toml", "--fetch", "--index", "index"]);
        command.env_remove("GIT_ASKPASS").envs(variables.iter().copied());
        command.output().unwrap().into()
    }

    fn mirrored_lines(&self) -> String {
        self.run_in("..", &["grep", "-I", ".", "--index", "index"]).out
    }
}

#[test]
fn a_mirror_follows_its_branch_and_survives_a_killed_fetch() {
    let repo = three_commits();
    assert_eq!(repo.mirror("url = './proj'\nbranch = 'stable'", &[]).status, 0);
    assert_eq!(repo.mirrored_lines(), "one\n");
    repo.git(&["branch", "-f", "stable", "HEAD~"]);
    for lock in ["refs/heads/stable.lock", "HEAD.lock", "packed-refs.lock"] {
        repo.write(format!("../index/mirrors/m/git/{lock}"), "");
    }
    assert_eq!(repo.mirror("url = './proj'\nbranch = 'stable'", &[]).status, 0);
    assert_eq!(repo.mirrored_lines(), "one\ntwo\n");
    repo.mirror("url = './proj'\nbranch = 'absent'", &[]).fails_with("it has no `absent`");
    repo.mirror("path = 'proj'\nbranch = 'stable'", &[]).fails_with("`branch` needs a `url`");
    repo.mirror("url = './proj'", &[]);
    assert_eq!(repo.mirrored_lines(), "one\ntwo\nthree\n");
}

#[test]
fn a_mirror_uses_the_users_remote_helper() {
    let repo = three_commits();
    let protocol =
        r#"read request; printf 'connect\n\n'; read request; echo; exec git upload-pack "$2""#;
    repo.write_script("../bin/git-remote-own", protocol);
    let path =
        format!("{}:{}", repo.root.with_file_name("bin").display(), std::env::var("PATH").unwrap());
    let settings = format!("url = 'own::{}'", repo.root.display());
    let run = repo.mirror(&settings, &[("PATH", &path)]);
    assert_eq!(repo.mirrored_lines(), "one\ntwo\nthree\n", "{run:?}");
    repo.write("../.gitconfig", "[protocol \"own\"]\nallow = never\n");
    repo.mirror(&settings, &[("PATH", &path)]).fails_with("not allowed");
}

#[test]
fn a_mirror_asks_the_users_program_for_a_password() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let settings = format!("url = 'http://{}/r.git'", listener.local_addr().unwrap());
    // It answers 401 until it gets `ann:ann`.
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().take(20) {
            let head = Vec::from_iter(
                BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty()),
            );
            let status = if head.iter().any(|line| line.ends_with("Basic YW5uOmFubg==")) {
                418
            } else {
                401
            };
            let _ = write!(
                stream,
                "HTTP/1.1 {status} No\r\nWWW-Authenticate: Basic\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
            );
        }
    });
    let repo = Repo::plain();
    repo.write_script("ask", "echo ann");
    let program = repo.root.join("ask").display().to_string();
    repo.mirror(&settings, &[]).fails_with("terminal prompts disabled");
    repo.mirror(&settings, &[("GIT_ASKPASS", &program)]).fails_with("418");
    repo.write("../.gitconfig", format!("[core]\naskPass = {program}\n"));
    repo.mirror(&settings, &[]).fails_with("418");
}

#[test]
fn a_treeless_clone_is_indexed_and_says_what_it_lacks() {
    let repo = three_commits();
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    repo.git(&[
        "clone",
        "-q",
        "--filter=tree:0",
        &format!("file://{}", repo.root.display()),
        "../thin",
    ]);
    let run = |arguments: &[&str]| repo.run_in("../thin", arguments);
    let advice = "git fetch --refetch --filter=blob:none";
    run(&["index", ".", "--rev", "origin/*"]).says(advice);
    assert_eq!(run(&["grep", "three"]).out, "d/a.c:three\n");
    assert_eq!(run(&["log"]).out.lines().count(), 3);
    run(&["log", "d/a.c"]).fails_with(advice);
    run(&["search", "one rev:origin/stable"]).says("treeless");

    repo.git_in("../thin", &advice.split(' ').skip(1).collect::<Vec<_>>());
    run(&["index", "."]);
    assert_eq!(run(&["search", "-l", "hist:first"]).out, "d/a.c\n");
}

#[test]
fn a_bare_repository_may_be_called_dot_git() {
    let repo = three_commits();
    repo.git(&["clone", "-q", "--bare", ".", "../all/x/.git"]);
    for (folder, index) in [("all/x", "alone"), ("all", "nested")] {
        repo.run_in("..", &["index", folder, "--index", index]);
        assert_eq!(repo.run_in("..", &["grep", "-I", "three", "--index", index]).out, "three\n");
    }
}

#[test]
fn blame_reads_a_file_that_git_converts_on_checkout() {
    let repo = Repo::new();
    let wide = |text: &str| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes))
    };
    repo.write("u.txt", wide("thé\n"));
    repo.commit("first", &[(".gitattributes", "u.txt working-tree-encoding=UTF-16\n")]);
    repo.write("u.txt", wide("thé\nnew\n"));
    repo.index(&[]);
    assert_eq!(repo.column("summary", &["blame", "u.txt"]), "first, -");
    assert_eq!(repo.column("text", &["blame", "u.txt"]), "thé, new");
}

/// Git 2.43 to 2.45 would read them.
#[test]
fn the_attributes_in_a_commit_change_no_diff() {
    let repo = three_commits();
    repo.commit("fourth", &[(".gitattributes", "* -diff\n")]);
    repo.index(&[]);
    assert!(repo.out(&["diff", "stable", "HEAD", "d"]).contains("+three"));
}

/// As on macOS, where both spellings name one file.
#[test]
fn a_name_that_git_composes_has_its_history() {
    let repo = Repo::new();
    let (composed, on_disk) = ("caf\u{e9}.c", "cafe\u{301}.c");
    repo.commit("first", &[(composed, "one\n")]);
    repo.git(&["config", "core.precomposeUnicode", "true"]);
    fs::rename(repo.root.join(composed), repo.root.join(on_disk)).unwrap();
    repo.index(&[]);
    assert_eq!(
        [repo.log(&[on_disk]), repo.column("summary", &["blame", on_disk])],
        ["first", "first"]
    );
    assert_eq!(repo.found("hist:first"), on_disk);
}
