//! What must not be indexed or shown, and who can read an index.

#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::Tree;
use crate::history::Repo;

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn an_exclusion_holds_in_history() {
    let repo = Repo::new();
    repo.commit("Start", &[("a.c", "int tea;\n"), ("secrets/key.txt", "hunter2\n")]);
    repo.git(&["tag", "v1"]);
    repo.commit("Rotate", &[("secrets/key.txt", "hunter3\n")]);
    repo.commit("Both", &[("a.c", "int pot;\n"), ("secrets/key.txt", "hunter4\n")]);
    repo.index(&["--exclude", "secrets/", "--rev", "v1"]);
    for command in [
        "search hunter*",
        "search hunter*+rev:v1",
        "search hist:rotate",
        "search path:key",
        "grep hunter --rev v1",
        "show HEAD",
        "show HEAD~1",
        "show v1",
        "diff v1 HEAD",
        "log --json",
        "log --changed hunter3",
    ] {
        let arguments: Vec<_> = command.split(' ').map(|word| word.replace('+', " ")).collect();
        let out = repo.out(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
        assert!(!out.contains("hunter") && !out.contains("key.txt"), "{command}: {out}");
    }
    assert_eq!(repo.log(&["--changed", "hunter3"]), "");
    assert_eq!(repo.log(&["--changed", "pot"]), "Both");
    assert!(repo.out(&["diff", "v1", "HEAD"]).contains("+int pot;"));
    for command in ["log", "blame"] {
        let run = repo.run(&[command, "secrets/key.txt"]);
        assert!(run.status > 0 && run.out.is_empty(), "{run:#?}");
    }
}

#[test]
fn a_new_index_is_private_and_an_administrators_folder_keeps_its_mode() {
    let tree = Tree::indexed(&[("a.c", "int tea;\n")]);
    assert_eq!(mode(&tree.index_folder()), 0o700);
    let cache = tree.index_folder().parent().unwrap().to_owned();
    fs::set_permissions(&cache, fs::Permissions::from_mode(0o755)).unwrap();
    tree.index(&["--no-history"]);
    assert_eq!(mode(&cache), 0o700);
    tree.index(&["--index", "../made/new"]);
    assert_eq!(mode(&tree.root.join("../made/new")), 0o700);

    let shared = tree.root.join("../shared");
    fs::create_dir(&shared).unwrap();
    fs::set_permissions(&shared, fs::Permissions::from_mode(0o750)).unwrap();
    tree.index(&["--index", "../shared"]);
    assert_eq!(mode(&shared), 0o750);
}

#[test]
fn a_git_folder_is_known_by_its_content() {
    let repo = Repo::plain();
    repo.init("../up");
    repo.commit_in("../up", "Start", &[("a.c", "int tea;\n")]);
    for copy in [".bare", "team/kit.git"] {
        repo.git(&["clone", "--bare", "../up", copy]);
        repo.git_in(copy, &["remote", "set-url", "origin", "https://me:hunter2@example.org/kit"]);
    }
    repo.write(".git", "gitdir: ./.bare\n");
    repo.write("docs/HEAD", "not a repository: tea\n");
    repo.write("docs/objects/list", "tea\n");
    repo.index(&[]);
    repo.check(&[("hunter2", ""), ("tea", "docs/HEAD:1 docs/objects/list:1 team/kit.git/a.c:1")]);
}

#[test]
fn untracked_credentials_are_skipped_and_listed() {
    let repo = Repo::new();
    repo.commit("Start", &[("tests/.env", "KEY=tracked\n"), (".env.example", "KEY=blank\n")]);
    let key = "KEY\n-----BEGIN PRIVATE KEY-----\n";
    let untracked = [".aws/credentials", ".env", "deploy/.env.production", "deploy/site.pem"];
    untracked.iter().for_each(|path| repo.write(path, key));
    repo.write("deploy/public.pem", "KEY\n-----BEGIN CERTIFICATE-----\n");
    repo.index(&[]);
    assert_eq!(repo.found("KEY"), ".env.example, deploy/public.pem, tests/.env");
    let status = repo.out(&["status"]);
    for path in [".aws/", ".env", "deploy/site.pem"] {
        assert!(status.contains(&format!(" {path}: secret")), "{path}: {status}");
    }
    repo.index(&["--exclude", "!deploy/site.pem"]);
    repo.check(&[("PRIVATE", "deploy/site.pem:2")]);
}

#[test]
fn srcdexs_own_files_are_never_indexed() {
    let repo = Repo::new();
    repo.write("site.toml", "[access]\ntokens = \"keys\"\n# hunter2\n");
    repo.out(&["token", "create", "robot", "--user", "ann", "--config", "site.toml"]);
    fs::copy(repo.root.join("keys"), repo.root.join("keys.backup")).unwrap();
    repo.commit("Start", &[("a.c", "int robot;\n")]);
    repo.index(&["--config", "site.toml", "--index", "index"]);
    assert_eq!(repo.out(&["grep", "-l", "robot|hunter2", "--index", "index"]), "a.c\n");
    let shown = repo.out(&["show", "HEAD", "--index", "index"]);
    assert!(
        shown.contains("int robot") && !shown.contains("blake3") && !shown.contains("hunter2"),
        "{shown}"
    );
}

#[test]
fn what_git_ignores_is_ignored_wherever_that_is_set() {
    let settings = [
        (".git/config", "[core]\n\texcludesFile = ~/skip\n"),
        ("../.gitconfig", "[core]\n\texcludesFile = ~/skip # mine\n"),
        ("../.gitconfig", "[include]\n\tpath = more\n"),
    ];
    for (file, text) in settings {
        let repo = Repo::new();
        repo.write("../more", "[core]\n\texcludesfile = \"~/skip\"\n");
        repo.write("../skip", "*.dump\n");
        repo.write(file, fs::read_to_string(repo.root.join(file)).unwrap_or_default() + text);
        ["a.dump", "b.c"].iter().for_each(|path| repo.write(path, "tea\n"));
        repo.index(&[]);
        assert_eq!(repo.hits("tea"), "b.c:1", "{text}");
    }
}

#[test]
fn an_exclusion_may_be_spelled_as_any_path() {
    let tree = Tree::new(&[("out/a.c", "int tea;"), ("src/out/b.c", "int tea;")]);
    let absolute = format!("{}/out", tree.root.display());
    for spelling in ["./out", "./out/", "/out", "proj/out/", "../proj/out", "~/proj/out", &absolute]
    {
        let summary = tree.index(&["--reset", "--exclude", spelling]);
        assert_eq!(tree.hits("tea"), "src/out/b.c:1", "{spelling}");
        assert!(!summary.contains("matches nothing"), "{spelling}: {summary}");
    }
    assert!(tree.index(&["--exclude", "otu/"]).contains("the exclusion `otu/` matches nothing"));
}

#[test]
fn a_mirrors_password_reaches_its_server_and_no_command_line() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://me:hunter2@{}/kit", listener.local_addr().unwrap());
    let tree = Tree::new(&[("all.toml", format!("[[projects]]\nurl = \"{url}\"\n"))]);
    tree.write(
        "../bin/git",
        "#!/bin/sh\necho \"$@\" >>\"$HOME/calls\"\nPATH=${PATH#*:} exec git \"$@\"\n",
    );
    fs::set_permissions(tree.root.join("../bin/git"), fs::Permissions::from_mode(0o755)).unwrap();
    let server = std::thread::spawn(move || {
        listener.incoming().take(4).flatten().find_map(|mut client| {
            let head = BufReader::new(&client).lines().map_while(Result::ok);
            let head: Vec<_> = head.take_while(|line| !line.is_empty()).collect();
            let refusal = "HTTP/1.1 401 No\r\nWWW-Authenticate: Basic\r\nConnection: close\r\n\r\n";
            client.write_all(refusal.as_bytes()).unwrap();
            head.into_iter().find(|line| line.starts_with("Authorization"))
        })
    });
    let environment = "export PATH=$HOME/bin:$PATH no_proxy=127.0.0.1";
    tree.run_limited(environment, &["index", "all.toml"]).fails_with("cannot mirror");
    assert_eq!(server.join().unwrap().unwrap(), "Authorization: Basic bWU6aHVudGVyMg==");
    let calls = fs::read_to_string(tree.root.join("../calls")).unwrap();
    assert!(calls.contains("clone") && !calls.contains("hunter2"), "{calls}");
}

#[test]
fn a_mirror_with_another_url_keeps_nothing_of_the_last() {
    let repo = Repo::plain();
    let mirror = |name: &str| {
        repo.init(name);
        let commit = repo.commit_in(name, name, &[("a.c", &format!("int {name};\n"))]);
        let url = format!("file://{}/{name}", repo.root.display());
        repo.write("all.toml", format!("[[projects]]\nname = \"kit\"\nurl = \"{url}\"\n"));
        repo.run(&["index", "all.toml"]).says("kit: 1 file");
        commit
    };
    let old = mirror("private");
    let new = mirror("public");
    repo.check(&[("private", ""), ("hist:private", ""), ("public", "kit/a.c:1")]);
    assert!(repo.out(&["show", &new]).contains("+int public;"));
    assert_eq!(repo.run(&["show", &old]).status, 2);
}

#[cfg(target_os = "linux")]
#[test]
fn the_binary_is_position_independent() {
    const ET_DYN: u16 = 3;
    let binary = fs::File::open(env!("CARGO_BIN_EXE_srcdex")).unwrap();
    let mut kind = [0; 2];
    std::os::unix::fs::FileExt::read_exact_at(&binary, &mut kind, 16).unwrap();
    assert_eq!(u16::from_ne_bytes(kind), ET_DYN);
}

#[test]
fn backups_of_secret_files_are_secret_too() {
    let repo = Repo::new();
    repo.write("site.toml", "[access]\n# hunter2\n");
    let copies =
        [".env~", ".env-prod", "id_rsa.bak", "site.toml~", "site.toml.1", "site.toml-20260301.gz"];
    let others = [".env-example", "site.toml.md", "keyboard", "notes.bak"];
    copies.iter().chain(&others).for_each(|path| repo.write(path, "hunter2\n"));
    repo.write("deploy_key", "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2\n");
    repo.index(&["--config", "site.toml"]);
    assert_eq!(repo.found("hunter2"), ".env-example, keyboard, notes.bak, site.toml.md");
}

#[test]
fn ignore_rules_heed_gits_setting_for_case() {
    let repo = Repo::new();
    repo.commit("Start", &[(".gitignore", "PRIVATE.TXT\n"), ("private.txt", "tea\n")]);
    repo.git(&["rm", "--cached", "private.txt"]);
    for (ignores_case, hits) in [("false", "private.txt:1"), ("true", "")] {
        repo.git(&["config", "core.ignoreCase", ignores_case]);
        repo.index(&[]);
        assert_eq!(repo.hits("tea"), hits);
    }
}
