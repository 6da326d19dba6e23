//! Keeping stored history current, in every shape of repository.

use srcdex_api::files::FolderRequest;
use srcdex_api::history::LogRequest;
use srcdex_api::search::{QueryText, SearchRequest};
use srcdex_api::{ProjectPath, Scope, Service, collect};
use srcdex_service::Local;

use super::*;

#[test]
fn new_commits_are_added_and_small_files_merged() {
    let repo = Repo::new();
    for step in 1..=9 {
        repo.commit(&format!("word{step}"), &[(&format!("f{step}"), &step.to_string())]);
        assert!(repo.index(&[]).contains("(1 new)"));
        assert!(repo.commit_files().len() < 4);
    }
    assert_eq!(repo.found("hist:word*").split(", ").count(), 9);
    assert_eq!(repo.log(&["f2"]), "word2");
    assert!(repo.out(&["status"]).contains(".: 9 commits"));

    // With no ref moved, git is not even looked for.
    let run: Run = repo.command("", &["index"]).env("PATH", "").output().unwrap().into();
    assert!(run.err.contains("9 commits (0 new)") && !run.err.contains("not read"), "{run:?}");
}

#[test]
fn rewritten_commits_vanish_but_not_from_an_open_reader() {
    let repo = Repo::new();
    repo.commit("base", &[("a", "1")]);
    repo.index(&[]);
    let doomed = repo.commit("doomed", &[("a", "2")]);
    repo.index(&[]);
    let reader = Local::open(&repo.index_folder()).unwrap();
    let before = repo.commit_files();

    repo.git(&["commit", "--amend", "-m", "amended"]);
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "--prune=now"]);
    assert_ne!(repo.try_git("", &["cat-file", "-e", &doomed]).status, 0);
    assert!(repo.index(&[]).contains("2 commits (1 new)"));
    assert_eq!((repo.found("hist:doomed"), repo.found("hist:amended")), ("".into(), "a".into()));

    let request = SearchRequest::new(QueryText::Text("hist:doomed".into()));
    assert_eq!(collect(|sink| reader.search(&request, sink)).unwrap().1.total, 1);
    drop(reader);
    // A child that another test has just forked may briefly inherit the reader's lock.
    let is_reclaimed = |_| {
        repo.index(&[]);
        before.iter().filter(|file| file.exists()).count() == 1
    };
    assert!((0..20).any(is_reclaimed));
}

#[test]
fn no_history_drops_it_and_is_remembered() {
    let repo = Repo::new();
    repo.commit("first", &[("a", "1")]);
    repo.index(&[]);
    repo.index(&["--no-history"]);
    assert_eq!(repo.run(&["index"]).status, 0);
    assert!(repo.commit_files().is_empty());
    assert!(repo.run(&["search", "hist:first"]).err.contains("--no-history"));
    repo.run(&["log"]).fails_with("--no-history");
    repo.index(&["--reset"]);
    assert_eq!(repo.found("hist:first"), "a");
}

#[test]
fn a_shallow_clone_may_be_deepened() {
    let repo = Repo::plain();
    repo.init("../origin");
    repo.commit_in("../origin", "early", &[("a", "1")]);
    repo.commit_in("../origin", "late", &[("b", "2")]);
    let url = format!("file://{}", repo.root.with_file_name("origin").display());
    repo.git(&["clone", "--depth=1", &url, "."]);
    repo.index(&[]);
    assert_eq!((repo.found("hist:late"), repo.log(&["a"])), ("a, b".into(), "late".into()));
    repo.git(&["fetch", "--unshallow"]);
    assert_eq!(repo.log(&["a"]), "early");
    repo.index(&[]);
    assert_eq!((repo.found("hist:late"), repo.found("hist:early")), ("b".into(), "a".into()));
}

#[test]
fn submodules_and_nested_repositories_are_interleaved() {
    let repo = Repo::new();
    repo.init("../library");
    repo.commit("outer one", &[("a", "1")]);
    repo.commit_in("../library", "inner one", &[("l", "1\n")]);
    repo.git(&["submodule", "add", "../library", "lib"]);
    repo.commit("outer two", &[]);
    repo.init("tools/nested");
    repo.commit_in("tools/nested", "nested one", &[("n", "1")]);
    repo.commit_in("lib", "inner two", &[("l", "1\n2\n")]);
    assert!(repo.index(&[]).contains("5 commits in 3 repositories"));

    assert_eq!(repo.log(&[]), "inner two, nested one, outer two, inner one, outer one");
    assert_eq!(repo.log(&["--limit", "2"]), "inner two, nested one");
    assert_eq!(repo.log(&["tools"]), "nested one");
    assert_eq!(repo.log(&["lib/l"]), "inner two, inner one");
    assert_eq!(repo.found("hist:inner"), "lib/l");
    assert_eq!(repo.column("summary", &["blame", "lib/l"]), "inner one, inner two");
    assert!(repo.out(&["show", "HEAD"]).contains("outer two"));
    assert!(repo.run_in("lib", &["show", "HEAD"]).out.contains("+++ b/l\n"));
    let partial = repo.run(&["log", "--rev", "HEAD~"]);
    assert!(partial.status == 0 && partial.err.contains("tools/nested is left out"), "{partial:?}");

    let index = Local::open(&repo.index_folder()).unwrap();
    let project = &index.projects(&Scope::default()).unwrap().projects[0].name;
    let folder = ProjectPath::new(project, b"").at(None);
    let request = FolderRequest { folder, last_commits: true, ..FolderRequest::default() };
    let entries = index.folder(&request).unwrap().entries;
    let latest = entries.iter().filter_map(|entry| Some((entry, entry.last_commit.as_ref()?)));
    let mut latest: Vec<_> =
        latest.map(|(entry, commit)| (&entry.name[..], &commit.message[..])).collect();
    latest.sort();
    let expected: [(&[u8], _); 4] = [
        (b".gitmodules", "outer two"),
        (b"a", "outer one"),
        (b"lib", "inner two"),
        (b"tools", "nested one"),
    ];
    assert_eq!(latest, expected);
    let request = LogRequest { files: true, start: 1, limit: 2, count: true, ..Default::default() };
    let (entries, summary) = collect(|sink| index.log(&request, sink)).unwrap();
    assert_eq!((summary.total, entries.len()), (Some(5), 2));
    assert_eq!(entries[0].commit.changes[0].path, b"tools/nested/n");
}

#[test]
fn work_trees_share_commits_and_keep_their_own_heads() {
    let repo = Repo::plain();
    repo.init("main");
    repo.commit_in("main", "shared", &[("a", "1")]);
    repo.git_in("main", &["worktree", "add", "-b", "side", "../linked"]);
    repo.commit_in("linked", "sideways", &[("a", "2")]);
    repo.index(&["--projects"]);
    assert_eq!(repo.commit_files().len(), 1);
    assert_eq!(repo.found("hist:shared"), "linked/a, main/a");
    assert_eq!(repo.found("hist:sideways"), "linked/a");
    assert_eq!(repo.log(&["linked/a"]), "sideways, shared");
    repo.run(&["show", "HEAD"]).fails_with("name a path");

    repo.git_in("main", &["worktree", "remove", "../linked"]);
    assert!(repo.index(&["--projects"]).contains("1 commit (0 new)"));
    assert_eq!(repo.found("hist:shared"), "main/a");
}

#[test]
fn a_project_may_be_a_folder_of_a_work_tree() {
    let repo = Repo::plain();
    repo.init("..");
    repo.commit_in("..", "outside", &[("far", "1\n2\n")]);
    repo.commit_in("..", "inside", &[("proj/a", "3\n"), ("other", "4\n")]);
    repo.git(&["mv", "../far", "near"]);
    repo.commit("moved in", &[]);
    repo.index(&[]);
    assert_eq!(repo.log(&[]), "moved in, inside");
    assert_eq!(repo.column("path", &["log", "near"]), "near, -");
    assert_eq!(repo.found("hist:outside"), "near");
    assert_eq!(repo.column("path", &["diff", "HEAD~2", "HEAD"]), "a, near");
    assert_eq!(repo.out(&["show", "HEAD", "a"]), "3\n");
    assert_eq!(repo.column("summary", &["blame", "near"]), "outside, outside");
}

#[test]
fn trouble_with_one_repository_loses_nothing_else() {
    let repo = Repo::plain();
    for folder in ["sound", "broken"] {
        repo.init(folder);
        repo.commit_in(folder, "first", &[("a", "otter")]);
    }
    repo.write("lost/.git", "gitdir: nowhere\n");
    let tree = repo.git_in("broken", &["rev-parse", "HEAD^{tree}"]);
    let object = repo.root.join(format!("broken/.git/objects/{}/{}", &tree[..2], &tree[2..]));
    let aside = repo.root.with_file_name("aside");
    fs::rename(&object, &aside).unwrap();

    let summary = repo.index(&[]);
    assert!(summary.contains("history of broken not read: git log failed"), "{summary}");
    assert!(summary.contains("history of lost not read"), "{summary}");
    assert_eq!(repo.out(&["status"]).matches("not read").count(), 2);
    assert_eq!(repo.found("otter"), "broken/a, sound/a");
    let run = repo.run(&["search", "-l", "hist:first"]);
    assert!(run.out == "sound/a\n" && run.err.contains("could not be read"), "{run:?}");

    fs::rename(&aside, &object).unwrap();
    repo.index(&[]);
    assert_eq!(repo.found("hist:first"), "broken/a, sound/a");
}

#[test]
fn without_git_the_code_is_still_indexed() {
    let repo = Repo::new();
    repo.commit("first", &[("a", "otter")]);
    let run: Run = repo.command("", &["index", "."]).env("PATH", "").output().unwrap().into();
    assert!(run.status == 0 && run.err.contains("needs the `git` program"), "{run:?}");
    assert_eq!(repo.found("otter"), "a");
}

#[test]
#[cfg(unix)]
fn code_is_searchable_while_history_is_read() {
    use std::os::unix::fs::PermissionsExt;

    let repo = Repo::new();
    repo.commit("first", &[("a", "1")]);
    repo.index(&[]);
    repo.commit("second", &[("b", "otter")]);
    // A git that searches the index before it lists commits.
    let shim = repo.root.with_file_name("bin").join("git");
    let path = std::env::var("PATH").unwrap();
    let search = format!("'{}' search -l 'otter OR hist:first'", env!("CARGO_BIN_EXE_srcdex"));
    let index = repo.index_folder();
    let seen = repo.root.with_file_name("seen");
    let search = format!("SRCDEX_INDEX='{}' {search} >'{}' 2>&1", index.display(), seen.display());
    repo.write(
        &shim,
        format!("#!/bin/sh\nPATH='{path}'\n[ $1 = rev-list ] && {search}\nexec git \"$@\"\n"),
    );
    fs::set_permissions(&shim, fs::Permissions::from_mode(0o755)).unwrap();
    repo.command("", &["index"]).env("PATH", shim.parent().unwrap()).output().unwrap();

    let seen = fs::read_to_string(seen).unwrap();
    assert!(
        ["proj/a", "proj/b", "not fully indexed yet"].iter().all(|part| seen.contains(part)),
        "{seen}"
    );
    assert_eq!(repo.run(&["search", "hist:second"]).err, "");
}

#[test]
fn damaged_history_is_found_and_read_again() {
    let repo = Repo::new();
    repo.commit("first", &[("a", "1")]);
    repo.index(&[]);
    let file = &repo.commit_files()[0];
    let mut bytes = fs::read(file).unwrap();
    bytes[40] ^= 1;
    fs::write(file, bytes).unwrap();
    repo.run(&["verify"]).fails_with(".commits is damaged");
    repo.run(&["search", "hist:first"]).fails_with("damaged");
    repo.commit("second", &[]);
    repo.index(&[]);
    assert_eq!((repo.run(&["verify"]).status, repo.found("hist:first")), (0, "a".into()));
}
