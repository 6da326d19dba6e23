//! Neither a repository, nor the environment, nor a name makes srcdex do more than read.
#![cfg(unix)]

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn configuration_and_environment_are_not_obeyed() {
    let repo = Repo::new();
    repo.commit("first", &[("a", "1\n"), (".gitattributes", "* diff=own filter=own\n")]);
    repo.commit("second", &[("a", "2\n")]);
    repo.init("../decoy");
    repo.commit_in("../decoy", "decoy", &[]);
    repo.write("a", "2\n3\n");
    let [program, ran, decoy] =
        ["tripwire", "ran", "decoy/.git"].map(|n| repo.root.with_file_name(n));
    repo.write(&program, format!("#!/bin/sh\ntouch '{}'\n", ran.display()));
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    for key in
        ["core.fsmonitor", "core.pager", "diff.external", "diff.own.textconv", "filter.own.clean"]
    {
        repo.git(&["config", key, program.to_str().unwrap()]);
    }
    repo.git(&["config", "log.showRoot", "false"]);
    fs::copy(repo.root.join(".git/config"), repo.root.with_file_name(".gitconfig")).unwrap();

    for (arguments, expected) in [
        (&["index", "."][..], ""),
        (&["search", "hist:first"], "first"),
        (&["log", "--changed", "1", "a"], "first"),
        (&["blame", "a"], "not committed"),
        (&["show", "HEAD"], "-1\n+2\n"),
    ] {
        let mut command = repo.command("", arguments);
        command.env("GIT_DIR", &decoy).env("GIT_COMMON_DIR", &decoy).env("GIT_TRACE", &ran);
        command.env("GIT_EXTERNAL_DIFF", &program).env("GIT_CONFIG_PARAMETERS", "'not a setting'");
        let run: Run = command.output().unwrap().into();
        assert!(run.status == 0 && run.out.contains(expected), "{arguments:?}: {run:#?}");
    }
    assert!(!ran.exists());
}

#[test]
fn requires_root_a_repository_need_not_be_ours() {
    let repo = Repo::new();
    repo.commit("first", &[("a", "1\n")]);
    for folder in [&repo.root.join(".git"), &repo.root] {
        std::os::unix::fs::chown(folder, Some(54321), None)
            .expect("only root can give files away; pass `-- --skip requires_root`");
    }
    assert!(repo.try_git("", &["log"]).err.contains("dubious ownership"));
    assert_has_history_while_read_only(&repo);
}

#[test]
fn a_repository_need_not_be_writable() {
    let repo = Repo::new();
    repo.commit("first", &[("a", "1\n")]);
    assert_has_history_while_read_only(&repo);
}

fn assert_has_history_while_read_only(repo: &Repo) {
    let folder = repo.root.join(".git");
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o555)).unwrap();
    repo.index(&[]);
    assert_eq!((repo.found("hist:first"), repo.log(&["a"])), ("a".into(), "first".into()));
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn odd_names_are_only_names() {
    let repo = Repo::new();
    let paths = ["--all", ":(top)x", "*", "g++ old/50%.c", "a\nb"];
    paths.iter().for_each(|path| drop(repo.commit("own", &[(path, &path.repeat(9))])));
    let stray = OsStr::from_bytes(b"caf\xe9");
    repo.write(stray, "bytes\n");
    repo.commit("stray", &[]);
    let revisions = ["--output=written", "fix/50%+é#1", "v1.0_rc-2"];
    revisions
        .iter()
        .for_each(|name| drop(repo.git(&["update-ref", &format!("refs/tags/{name}"), "HEAD"])));
    repo.index(&[]);

    for path in paths {
        assert_eq!(repo.log(&["--", path]), "own", "{path}");
        assert_eq!(repo.out(&["show", "--", "HEAD", path]), path.repeat(9));
        assert!(repo.column("summary", &["blame", "--", path]).starts_with("own"));
    }
    let run: Run = repo.command("", &[OsStr::new("log"), stray]).output().unwrap().into();
    assert!(run.out.contains("stray"), "{run:?}");
    for name in revisions {
        assert_eq!(repo.log(&["--rev", name, "-n1"]), "stray");
        assert_eq!(repo.column("change", &["diff", "--", &format!("{name}~"), name]), "added");
    }
    repo.run(&["show", "--", "--help"]).fails_with("no commit is called `--help`");
    repo.run(&["show", "HEAD", "../outside"]).fails_with("no such file");
    assert!(!repo.root.join("written").exists());
}

#[test]
fn a_changed_text_is_never_an_option() {
    let repo = Repo::new();
    let texts = ["--", "--quiet", "--source", "-q", "-h", "-L1,1:a"];
    repo.commit("without", &[("a", "plain\n")]);
    repo.commit("with", &[("a", &texts.join("\n"))]);
    repo.index(&[]);
    for text in texts {
        let changed = format!("--changed={text}");
        assert_eq!(repo.log(&[&changed]), "with", "{text}");
        assert_eq!(repo.log(&[&changed, "a"]), "with", "{text}");
    }
}
