//! A repository is data, and what users type is never an option.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use srcdex_vcs::{BlameRequest, Error, mirror};

use super::*;

/// A program that leaves a file called `ran` beside the work tree.
fn tripwire(fixture: &Fixture) -> String {
    let path = fixture.beside("tripwire");
    fs::write(&path, format!("#!/bin/sh\ntouch '{}'\n", fixture.beside("ran").display())).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path.display().to_string()
}

fn contents(folder: &Path, entries: &mut Vec<(PathBuf, std::time::SystemTime)>) {
    entries.push((folder.to_owned(), folder.metadata().unwrap().modified().unwrap()));
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .for_each(|entry| contents(&entry.unwrap().path(), entries));
}

#[test]
fn nothing_in_a_repository_is_obeyed_or_changed() {
    let fixture = Fixture::new();
    let attributes = "* diff=own filter=own\n";
    let first = fixture.commit("one", &[("a", "1\n"), (".gitattributes", attributes)]);
    let second = fixture.commit("two", &[("a", "2\n")]);
    let third = fixture.commit("three", &[("a", "3\n")]);
    fixture.git(&["replace", &second.to_string(), &first.to_string()]);
    fixture.write(".git/info/grafts", &format!("{third}\n"));
    fixture.write(".git/info/attributes", attributes);
    let program = tripwire(&fixture);
    for hook in ["post-index-change", "reference-transaction"] {
        fs::create_dir_all(fixture.root.join(".git/hooks")).unwrap();
        fs::copy(&program, fixture.root.join(".git/hooks").join(hook)).unwrap();
    }
    let programs = "core.fsmonitor core.pager pager.log core.alternateRefsCommand diff.external \
        diff.own.textconv diff.own.command filter.own.clean filter.own.smudge gpg.program \
        remote.origin.uploadpack";
    programs.split(' ').for_each(|key| drop(fixture.git(&["config", key, &program])));
    fixture.git(&["config", "log.showSignature", "true"]);
    fixture.git(&["config", "remote.origin.url", &fixture.url()]);
    fixture.git(&["config", "remote.origin.promisor", "true"]);
    fixture.git(&["config", "blame.ignoreRevsFile", "absent"]);
    let mut before = Vec::new();
    let mut after = Vec::new();
    contents(&fixture.root, &mut before);

    let repository = fixture.open();
    assert_eq!(messages(&*repository), ["three", "two", "one"]);
    assert_eq!(diff(&*repository, Some(first), third)[0].hunks[0].lines.len(), 2);
    let search = LogRequest { changed_text: Some(b"2"), ..LogRequest::of(Commits::From(third)) };
    assert_eq!(collect_stream(|visit| repository.log(&search, visit)).len(), 2);
    for contents in [None, Some(&b"3\n4\n"[..])] {
        repository
            .blame(&BlameRequest { commit: third, path: b"a", contents, lines: None })
            .unwrap();
    }
    let absent = ObjectId::parse("12".repeat(20)).unwrap();
    repository.objects().unwrap().read(absent, 10).unwrap();
    repository.refs().unwrap();

    contents(&fixture.root, &mut after);
    assert_eq!(before, after);
    assert!(!fixture.beside("ran").exists());
    // Check that the tripwire works: plain git runs it.
    fixture.git(&["log", "--patch"]);
    assert!(fixture.beside("ran").exists());
}

#[test]
fn names_are_neither_options_nor_patterns() {
    let fixture = Fixture::new();
    let names = ["--output=x", ":(glob)*", "*", "-L1"];
    let head = fixture.commit("one", &names.map(|name| (name, name)));
    let repository = fixture.open();
    for name in names {
        let path = name.as_bytes();
        let request = LogRequest { path, changes: true, ..LogRequest::of(Commits::From(head)) };
        assert_eq!(
            collect_stream(|visit| repository.log(&request, visit))[0].changes.len(),
            1,
            "{name}"
        );
        assert_eq!(repository.entry(head, path).unwrap().unwrap().path, path);
        repository
            .blame(&BlameRequest { commit: head, path, contents: None, lines: None })
            .unwrap();
        assert!(matches!(repository.resolve(name), Err(Error::UnknownRevision(_))), "{name}");
    }
    for path in ["../a", "/a", "a/./b", "a\0"] {
        assert!(matches!(repository.entry(head, path.as_bytes()), Err(Error::BadPath(_))));
    }
}

#[test]
fn a_url_is_never_a_command() {
    let fixture = Fixture::new();
    let program = tripwire(&fixture);
    for url in [format!("ext::{program}"), format!("--upload-pack={program}")] {
        assert!(matches!(
            mirror(copy_of(&url), &fixture.beside("copy")),
            Err(Error::Mirror { .. })
        ));
    }
    assert!(!fixture.beside("ran").exists() && !fixture.beside("copy").exists());
}
