//! The shapes that a repository comes in, and mirrors.

use srcdex_vcs::{Object, discover, mirror};

use super::*;

#[test]
fn a_plain_folder_is_none_and_an_empty_repository_has_no_head() {
    let fixture = Fixture::new();
    fs::create_dir_all(fixture.beside("plain/.git")).unwrap();
    assert!(srcdex_vcs::open(&fixture.beside("plain")).unwrap().is_none());
    assert_eq!(fixture.open().head().unwrap(), None);
    assert_eq!(fixture.open().refs().unwrap(), []);

    fs::create_dir(fixture.beside("lost")).unwrap();
    fs::write(fixture.beside("lost/.git"), "gitdir: ../gone\n").unwrap();
    assert!(srcdex_vcs::open(&fixture.beside("lost")).is_err());
}

#[test]
fn every_layout_gives_its_own_history() {
    for format in ["--object-format=sha1", "--object-format=sha256"] {
        let fixture = Fixture::with(&[format]);
        let first = fixture.commit("one", &[("lib/a.c", "1\n")]);
        fixture.git(&["worktree", "add", "-b", "side", "../linked"]);
        fixture.commit("two", &[("lib/a.c", "2\n")]);
        fixture.git(&["clone", "--bare", ".", "../bare.git"]);
        fixture.git(&["clone", "--depth=1", &fixture.url(), "../shallow"]);
        fixture.git(&["clone", "--shared", ".", "../borrowing"]);
        fixture.git(&["clone", "--separate-git-dir=../apart.git", ".", "../apart"]);

        for whole in ["work", "bare.git", "borrowing", "apart"] {
            assert_eq!(messages(&*open(&fixture.beside(whole))), ["two", "one"], "{whole}");
        }
        assert_eq!(messages(&*open(&fixture.beside("shallow"))), ["two"]);
        assert_ne!(open(&fixture.beside("shallow")).head_stamp().boundary, 0);
        let linked = open(&fixture.beside("linked"));
        assert_eq!(messages(&*linked), ["one"]);
        assert_eq!(linked.location().storage, fixture.open().location().storage);
        assert_eq!(diff(&*linked, None, first).len(), 1);
        assert_eq!(open(&fixture.beside("bare.git")).location().work_tree, None);
        assert_eq!(discover(&fixture.root.join("lib")).unwrap().unwrap().location().prefix, b"lib");
    }
}

#[test]
#[cfg(unix)]
fn the_git_folder_or_its_parts_may_be_links() {
    let fixture = Fixture::new();
    fixture.commit("one", &[]);
    let real = fixture.root.join(".git");
    fs::create_dir(fixture.beside("whole")).unwrap();
    std::os::unix::fs::symlink(&real, fixture.beside("whole/.git")).unwrap();
    fs::create_dir_all(fixture.beside("parts/.git")).unwrap();
    for part in ["HEAD", "config", "objects", "refs", "packed-refs"] {
        std::os::unix::fs::symlink(real.join(part), fixture.beside("parts/.git").join(part))
            .unwrap();
    }
    for name in ["whole", "parts"] {
        assert_eq!(messages(&*open(&fixture.beside(name))), ["one"]);
    }
}

#[test]
fn a_partial_clone_is_read_without_fetching() {
    let fixture = Fixture::new();
    let first = fixture.commit("one", &[("a", "1\n2\n3\n4\n")]);
    fixture.git(&["mv", "a", "b"]);
    fixture.commit("two", &[("b", "1\n2\n3\n4\n5\n")]);
    fixture.git(&["config", "uploadpack.allowFilter", "true"]);
    fixture.git(&["clone", "--bare", "--filter=blob:none", &fixture.url(), "../partial"]);
    let partial = open(&fixture.beside("partial"));
    assert_eq!(messages(&*partial), ["two", "one"]);
    let entry = partial.entry(first, b"a").unwrap().unwrap();
    assert_eq!(entry.size, None);
    assert_eq!(partial.objects().unwrap().read(entry.id, 100).unwrap(), Object::Missing);
}

#[test]
fn stamps_change_when_refs_move() {
    let fixture = Fixture::new();
    fixture.commit("one", &[]);
    let repository = fixture.open();
    let stamps = || (repository.head_stamp(), repository.refs_stamp());
    let (first_head, first_refs) = stamps();
    assert_eq!(stamps(), (first_head, first_refs));
    fixture.git(&["tag", "release/1"]);
    assert_eq!(repository.head_stamp(), first_head);
    assert_ne!(repository.refs_stamp(), first_refs);
    fixture.git(&["pack-refs", "--all"]);
    let (packed_head, packed_refs) = stamps();
    fixture.commit("two", &[]);
    fixture.git(&["pack-refs", "--all"]);
    assert_ne!(repository.head_stamp(), packed_head);
    assert_ne!(repository.refs_stamp(), packed_refs);
}

#[test]
fn a_mirror_follows_its_source() {
    let fixture = Fixture::new();
    let folder = fixture.beside("mirrors/copy");
    mirror(copy_of(&fixture.url()), &folder).unwrap();
    fixture.commit("one", &[]);
    fixture.git(&["branch", "doomed"]);
    fixture.git(&["tag", "v1"]);
    mirror(copy_of(&fixture.url()), &folder).unwrap();
    let names = || {
        open(&folder)
            .refs()
            .unwrap()
            .into_iter()
            .map(|reference| reference.name)
            .collect::<Vec<_>>()
    };
    assert_eq!(names(), ["doomed", "main", "v1"]);

    fixture.git(&["branch", "-D", "doomed"]);
    fixture.git(&["tag", "-d", "v1"]);
    fixture.git(&["branch", "-m", "trunk"]);
    fixture.git(&["commit", "--amend", "--allow-empty", "-m", "rewritten"]);
    mirror(copy_of(&fixture.url()), &folder).unwrap();
    assert_eq!(names(), ["trunk"]);
    assert_eq!(messages(&*open(&folder)), ["rewritten"]);
    fixture.git(&["checkout", "--detach"]);
    fixture.commit("detached", &[]);
    mirror(copy_of(&fixture.url()), &folder).unwrap();
    assert_eq!(messages(&*open(&folder)), ["detached", "rewritten"]);

    let message = mirror(copy_of(&fixture.url()), &fixture.root).unwrap_err().to_string();
    assert!(message.contains("holds other files"), "{message}");
    let shown = srcdex_vcs::without_credentials("https://user:secret@example.org/a@b");
    assert_eq!(shown, "https://example.org/a@b");
}

#[test]
fn a_mirror_follows_a_shallow_source() {
    let fixture = Fixture::new();
    let shallow = fixture.beside("shallow");
    let folder = fixture.beside("copy");
    let url = format!("file://{}", shallow.display());
    fixture.commit("one", &[]);
    fixture.git(&["clone", "--bare", "--depth=1", &fixture.url(), "../shallow"]);
    mirror(copy_of(&url), &folder).unwrap();
    ["two", "three"].iter().for_each(|message| _ = fixture.commit(message, &[]));
    git_in(&shallow, &["fetch", "--depth=1", &fixture.url(), "+main:main"]);
    mirror(copy_of(&url), &folder).unwrap();
    assert_eq!(messages(&*open(&folder)), ["three"]);
}
