//! Refs, files, logs, diffs and blame.

use srcdex_vcs::{BlameRequest, ChangeKind, EntryKind, Error, LineKind, Object, RefKind};

use super::*;

#[test]
fn refs_and_revision_names() {
    let fixture = Fixture::new();
    let first = fixture.commit("first words", &[("a", "1")]);
    fixture.git(&["tag", "-a", "-m", "inner", "v1.0+é"]);
    fixture.git(&["tag", "-a", "-m", "outer", "nested", "v1.0+é"]);
    fixture.git(&["tag", "of-a-tree", "HEAD^{tree}"]);
    fixture.git(&["update-ref", "refs/heads/--all", "HEAD"]);
    fixture.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    fixture.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main"]);
    let second = fixture.commit("second", &[]);

    let repository = fixture.open();
    let refs = repository.refs().unwrap();
    let seen: Vec<_> =
        refs.iter().map(|reference| (reference.kind, &*reference.name, reference.commit)).collect();
    let expected = [
        (RefKind::Branch, "--all", first),
        (RefKind::Branch, "main", second),
        (RefKind::RemoteBranch, "origin/main", first),
        (RefKind::Tag, "nested", first),
        (RefKind::Tag, "v1.0+é", first),
    ];
    assert_eq!(seen, expected);
    assert!(
        refs.iter()
            .all(|reference| (reference.time, reference.commit_time) == (1700000060, 1700000060))
    );
    for name in ["--all", "v1.0+é", "nested", "HEAD~", "main@{1}", ":/first wo", &first.short()] {
        assert_eq!(repository.resolve(name).unwrap(), first, "{name}");
    }
    for name in ["", "nothing", "of-a-tree", "HEAD:a", "main..main", "^main", "main\nmain"] {
        assert!(matches!(repository.resolve(name), Err(Error::UnknownRevision(_))), "{name}");
    }
    let gone = ObjectId::parse("12".repeat(20)).unwrap();
    assert_eq!(repository.ancestry(&[second], &[gone]).unwrap(), [second, first]);
    assert_eq!(repository.ancestry(&[second], &[first]).unwrap(), [second]);
    assert!(repository.ancestry(&[gone], &[]).is_err());
}

#[test]
#[cfg(unix)]
fn files_and_their_content() {
    let fixture = Fixture::new();
    std::os::unix::fs::symlink("d/x", fixture.root.join("link")).unwrap();
    let first = fixture.commit("one", &[("d/x", "content"), ("d.c", ""), ("run\t\"me", "#!")]);
    fixture.git(&["update-index", "--chmod=+x", "run\t\"me"]);
    fixture.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{first},module")]);
    fixture.git(&["commit", "-m", "two"]);

    let repository = fixture.open();
    let head = repository.head().unwrap().unwrap();
    let files = collect_stream(|visit| repository.files(head, b"", visit));
    // A submodule's id is no content, so one that no repository has stands in for it.
    let absent = srcdex_vcs::ObjectId::from_bytes(&[7; 20]).unwrap();
    let ids =
        files.iter().map(|file| if file.kind == EntryKind::Submodule { absent } else { file.id });
    let sizes = repository.sizes(&ids.collect::<Vec<_>>()).unwrap();
    let seen: Vec<_> =
        files.iter().zip(sizes).map(|(file, size)| (&file.path[..], file.kind, size)).collect();
    let expected: [(&[u8], _, _); 5] = [
        (b"d.c", EntryKind::File, Some(0)),
        (b"d/x", EntryKind::File, Some(7)),
        (b"link", EntryKind::Symlink, Some(3)),
        (b"module", EntryKind::Submodule, None),
        (b"run\t\"me", EntryKind::Executable, Some(2)),
    ];
    assert_eq!(seen, expected);
    assert_eq!(collect_stream(|visit| repository.files(head, b"d", visit)), files[1..2]);
    assert_eq!(repository.entry(head, b"d").unwrap().unwrap().kind, EntryKind::Folder);
    assert_eq!(repository.entry(head, b"d/y").unwrap(), None);

    let mut objects = repository.objects().unwrap();
    assert_eq!(objects.read(files[1].id, 6).unwrap(), Object::TooLarge(7));
    assert_eq!(objects.read(files[0].id, 6).unwrap(), Object::Content(Vec::new()));
    assert_eq!(objects.read(files[1].id, 7).unwrap(), Object::Content(b"content".into()));
}

#[test]
fn a_log_has_people_changes_and_filters() {
    let fixture = Fixture::new();
    let first = fixture.commit("one\n\n\x01body", &[("old", "a\nb\n-c\n"), ("other", "")]);
    fixture.git(&["mv", "old", "new"]);
    let second = fixture.commit("two", &[]);
    let third = fixture.commit("three", &[]);
    fixture.write(".mailmap", "Proper Name <proper@example.org> <one@example.org>\n");

    let repository = fixture.open();
    let commits = history(&*repository);
    assert_eq!((&*commits[2].message, commits[2].summary()), ("one\n\n\x01body", "one"));
    let author = &commits[0].author;
    assert_eq!((&*author.name, author.time, author.offset), ("Proper Name", 1700000000, -90));
    let rename = &commits[1].changes[0];
    assert_eq!((rename.kind, rename.from.as_deref()), (ChangeKind::Renamed, Some(&b"old"[..])));

    let ids = |request: LogRequest<'_>| -> Vec<_> {
        collect_stream(|visit| repository.log(&request, visit))
            .iter()
            .map(|commit| commit.id)
            .collect()
    };
    let whole_log = LogRequest::of(Commits::From(third));
    assert_eq!(ids(LogRequest { path: b"new", follow: true, ..whole_log }), [second, first]);
    assert_eq!(ids(LogRequest { changed_text: Some(b"-c"), ..whole_log }), [first]);
    assert_eq!(ids(LogRequest::of(Commits::Exactly(&[first, third]))), [first, third]);
}

#[test]
#[cfg(unix)]
fn a_diff_is_data_and_says_where_it_is_cut() {
    let fixture = Fixture::new();
    let files = [("a", "1\ndiff --git x\n3"), ("binary", "\0a"), ("c", "x\n"), ("d", "kept\n")];
    let first = fixture.commit("one", &files);
    fs::remove_file(fixture.root.join("c")).unwrap();
    std::os::unix::fs::symlink("a", fixture.root.join("c")).unwrap();
    fixture.git(&["mv", "d", "e"]);
    let long = format!("short\n{}\n", "y".repeat(9000));
    let second = fixture.commit("two", &[("a", "1\n3\n"), ("binary", "\0b"), ("big", &long)]);

    let files = diff(&*fixture.open(), Some(first), second);
    let letters: Vec<u8> = files.iter().map(|file| file.change.kind as u8).collect();
    assert_eq!(letters, b"MAMDAR");
    let lines = &files[0].hunks[0].lines;
    let seen: Vec<_> = lines.iter().map(|line| (line.kind, line.is_unterminated)).collect();
    let same = LineKind::Context;
    let removed = LineKind::Removed;
    let added = LineKind::Added;
    assert_eq!(seen, [(same, false), (removed, false), (removed, true), (added, false)]);
    assert!(files[1].is_cut && files[1].hunks[0].lines.len() == 1);
    assert!(files[2].is_binary && files[5].hunks.is_empty());
    assert_eq!(diff(&*fixture.open(), Some(first), first), []);
}

#[test]
fn blame_ignores_listed_commits_and_marks_edits() {
    let fixture = Fixture::new();
    let first = fixture.commit("one", &[("é\"", "int a;\nint b;\n")]);
    let second = fixture.commit("reformat", &[("é\"", "int a;\nint  b;\n")]);
    let list = format!("# why\nnonsense\n{second} # this\n{}\n", "12".repeat(20));
    let third = fixture.commit("list", &[(".git-blame-ignore-revs", &list)]);
    fixture.git(&["clone", "--bare", ".", "../bare"]);

    let request =
        BlameRequest { commit: third, path: "é\"".as_bytes(), contents: None, lines: None };
    for repository in [fixture.open(), open(&fixture.beside("bare"))] {
        let blame = repository.blame(&request).unwrap();
        assert_eq!(blame.origins.iter().map(|origin| origin.id).collect::<Vec<_>>(), [first]);
        assert_eq!(blame.origins[0].author.email, "one@example.org");
        assert_eq!(blame.spans[0].original_path, request.path);
        assert_eq!(blame.bad_ignore_lines, [2]);
    }
    let edited = BlameRequest { commit: first, contents: Some(b"new\nint a;\n"), ..request };
    let spans = fixture.open().blame(&edited).unwrap().spans;
    let seen: Vec<_> = spans.iter().map(|span| (span.line, span.origin)).collect();
    assert_eq!(seen, [(1, None), (2, Some(0))]);
}
