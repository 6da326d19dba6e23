//! Projects whose disk is not mounted.

use std::fs;

use crate::Tree;
use crate::history::Repo;

/// Leaves an empty folder in the place of `name`, and returns a function that undoes that.
fn unmount(tree: &Tree, name: &str) -> impl FnOnce() {
    let place = tree.root.join(name);
    let disk = tree.root.with_file_name(format!("disk-{name}"));
    fs::rename(&place, &disk).unwrap();
    fs::create_dir(&place).unwrap();
    move || fs::rename(disk, place).unwrap()
}

#[test]
fn an_empty_mount_point_does_not_empty_its_project() {
    let repo = Repo::plain();
    repo.init("disk");
    repo.commit_in("disk", "first", &[("a.c", "tea")]);
    repo.git(&["clone", "--bare", "disk", "bare"]);
    repo.write("local/b.c", "tea");
    fs::create_dir(repo.root.join("always-empty")).unwrap();
    repo.index(&["--projects"]);

    let mount = unmount(&repo, "disk");
    let _ = unmount(&repo, "bare");
    repo.write("local/c.c", "tea");
    let run = repo.run(&["index"]);
    run.fails_with("disk is empty, as if its disk were not mounted");
    assert_eq!(run.err.matches("was not updated").count(), 2, "{run:#?}");
    repo.run(&["index", "--rebuild"]).fails_with("a rebuild would lose it");
    repo.check(&[("tea", "bare/a.c:1 disk/a.c:1 local/b.c:1 local/c.c:1")]);
    assert_eq!(repo.found("hist:first"), "bare/a.c, disk/a.c");

    mount();
    assert_eq!(repo.run(&["index", "--remove", "bare"]).status, 0);
    assert!(repo.index(&["--projects"]).contains("disk: 1 file (nothing changed)"));
    repo.check(&[("tea", "disk/a.c:1 local/b.c:1 local/c.c:1")]);
}

#[test]
fn a_folder_that_is_gone_or_empty_keeps_all_its_projects() {
    let tree = Tree::new(&[("all/one/a.c", "tea"), ("all/two/a.c", "tea")]);
    for options in [&["--index", "single"][..], &["--index", "many", "--projects"]] {
        let index = || tree.run(&[&["index", "all"], options].concat());
        assert_eq!(index().status, 0);
        let mount = unmount(&tree, "all");
        assert_eq!(index().status, 2);
        fs::remove_dir(tree.root.join("all")).unwrap();
        index().fails_with("cannot index all");
        assert_eq!(tree.out(&["grep", "-l", "tea", options[0], options[1]]).lines().count(), 2);
        mount();
    }
}

#[test]
#[cfg(unix)]
fn a_link_that_leads_nowhere_keeps_its_project_until_it_is_removed() {
    let tree = Tree::new(&[("local/a.c", "tea"), ("../disk/far/a.c", "tea")]);
    std::os::unix::fs::symlink("../disk/far", tree.root.join("far")).unwrap();
    tree.index(&["--projects"]);
    fs::remove_dir_all(tree.root.join("../disk")).unwrap();
    tree.run(&["index"]).fails_with("project far was not updated");
    tree.check(&[("tea", "far/a.c:1 local/a.c:1")]);
    fs::remove_file(tree.root.join("far")).unwrap();
    assert!(tree.run(&["index"]).err.contains("far: removed"));
}

#[test]
#[cfg(unix)]
fn a_disk_that_goes_during_an_update_publishes_nothing() {
    use std::os::unix::fs::PermissionsExt;

    let tree = Tree::new(&[("disk/a.c", "tea")]);
    let index = ["index", "disk", "--index", "index"];
    assert_eq!(tree.run(&index).status, 0);
    // Ctags is first looked for when a file needs it, which is after the listing.
    tree.write("disk/0.lua", "function pour() end");
    let ctags = tree.root.join("bin/ctags");
    tree.write(&ctags, format!("#!/bin/sh\n/bin/rm -f '{}'/disk/*\n", tree.root.display()));
    fs::set_permissions(&ctags, fs::Permissions::from_mode(0o755)).unwrap();
    let output = tree.command("", &index).env("PATH", ctags.parent().unwrap()).output();
    crate::Run::from(output.unwrap()).fails_with("disk is empty");
    assert_eq!(tree.out(&["grep", "-l", "tea", "--index", "index"]), "disk/a.c\n");
}
