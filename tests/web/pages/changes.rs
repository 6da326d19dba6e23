//! Commits, comparisons, patches and the filters of a log.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::harness::{Server, Tree};

fn numbered(word: &str, count: usize) -> String {
    (1..=count).map(|line| format!("{word} {line}\n")).collect()
}

fn subjects(server: &Server, path: &str) -> Vec<String> {
    server.page(path).texts("span.subject")
}

#[test]
fn a_patch_gives_the_tree_of_its_commit() {
    let tree = Tree::new(&[
        ("moved.txt", numbered("moved", 30).as_bytes()),
        ("edited.txt", numbered("edited", 30).as_bytes()),
        ("run.sh", b"run\n"),
        ("gone.bin", b"\0gone"),
        ("logo.bin", &[0, 1, 2].repeat(900)),
        ("was empty", b""),
        ("becomes a link", b"text\n"),
        ("dos.txt", b"a\r\nb\r\nc"),
    ]);
    let first = tree.commit("", "Start");
    tree.git("", &["mv", "moved.txt", "there.txt"]);
    tree.git("", &["mv", "edited.txt", "é \"q\".txt"]);
    tree.git("", &["rm", "--quiet", "gone.bin", "was empty", "becomes a link"]);
    tree.write("é \"q\".txt", numbered("edited", 31));
    tree.write("logo.bin", [0, 1, 2].repeat(901));
    tree.write("new.bin", b"\0new");
    tree.write("folder/empty", "");
    tree.write("dos.txt", "a\r\nB\r\nc");
    symlink("run.sh", tree.root.join("becomes a link")).unwrap();
    fs::set_permissions(tree.root.join("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    let second = tree.commit("", "Change every kind of thing");
    let server = tree.serve(&[]);

    let page = server.page("/commit/proj?r=HEAD");
    assert!(page.texts("span.badge").contains(&"mode 100644 → 100755".to_owned()));
    let patch = server.get(&page.link("Patch")).bytes;
    let printed = tree.run(&["diff", "--binary", "--server", &server.url(""), &first, &second]);
    assert_eq!(String::from_utf8_lossy(&patch), printed.replace("proj/", ""));
    let file = tree.scratch.path().join("patch");
    fs::write(&file, patch).unwrap();
    tree.git("", &["read-tree", &first]);
    tree.git("", &["apply", "--cached", file.to_str().unwrap()]);
    assert_eq!(tree.git("", &["write-tree"]), tree.git("", &["rev-parse", "HEAD^{tree}"]));
}

#[test]
fn a_file_is_compared_with_what_it_was() {
    let text = numbered("line", 40);
    let tree = Tree::new(&[("old.txt", &text), ("dos.txt", &text)]);
    let first = tree.commit("", "Start");
    tree.write("copy.txt", format!("{text}copied\n"));
    tree.write("old.txt", format!("original\n{text}"));
    let second = tree.commit("", "Copy");
    tree.git("", &["mv", "old.txt", "new.txt"]);
    tree.commit("", "Move");
    tree.write("new.txt", "rewritten\n");
    tree.write("dos.txt", text.replace('\n', "\r\n"));
    tree.commit("", "Rewrite");
    let server = tree.serve(&[]);

    let copy = server.page(&format!("/diff/proj/copy.txt?r1=/proj/old.txt@{first}&r2={second}"));
    assert_eq!(copy.texts("#difftable h2"), ["old.txt → copy.txt"]);
    assert_eq!(copy.texts("td.added"), ["41copied\n"]);
    for name in ["old.txt", "new.txt"] {
        let moved = server.page(&format!("/diff/proj/{name}?r1={first}&r2=HEAD"));
        assert_eq!(moved.texts("#difftable h2"), ["old.txt → new.txt"]);
    }
    let unchanged = server.page(&format!("/diff/proj/new.txt?r1={second}&r2=HEAD~1"));
    assert_eq!(unchanged.texts("#difftable span.badge"), ["renamed"]);
    let endings = server.page("/diff/proj/dos.txt?r1=HEAD~1&r2=HEAD");
    assert_eq!(endings.texts("#difftable span.badge"), ["line endings LF → CRLF"]);
    server.get("/diff/proj/none.txt?r1=HEAD~1&r2=HEAD").fails_with(404, "either revision has");
    let typo = server.get("/diff/proj?r1=nonesuch&r2=HEAD");
    typo.fails_with(404, "nonesuch");
    assert!(typo.text.contains("name=\"r1\" value=\"nonesuch\""));
}

#[test]
fn the_text_format_is_decoded() {
    let text = |word: &str| {
        let text = format!("// 这是一个用来烧水的水壶，请小心使用\n// {word}\n");
        encoding_rs::GBK.encode(&text).0.into_owned()
    };
    let tree = Tree::new(&[("a.c", text("水还是冷的"))]);
    tree.commit("", "Start");
    tree.write("a.c", text("水已经开了"));
    tree.commit("", "Boil");
    let page = tree.serve(&[]).page("/diff/proj/a.c?r1=HEAD~1&r2=HEAD&format=t");
    assert!(page.one("pre").text().ends_with("-// 水还是冷的\n+// 水已经开了\n"));
}

#[test]
fn every_file_of_a_large_commit_can_be_read() {
    let tree = Tree::new(&[("f099", "a file, and then a link\n")]);
    tree.commit("", "Start");
    for number in (0..250).filter(|&number| number != 99) {
        tree.write(format!("f{number:03}"), numbered(&format!("{number:0>400}"), 100));
    }
    fs::remove_file(tree.root.join("f099")).unwrap();
    symlink("f000", tree.root.join("f099")).unwrap();
    tree.commit("", "Add much");
    let server = tree.serve(&[]);

    let first = server.page("/commit/proj?r=HEAD");
    assert_eq!(first.all("ul.changed-files li").len(), 251);
    let deferred = &first.all("#difftable article")[90];
    assert!(deferred.all("td").is_empty());
    assert_eq!(server.page(&deferred.attribute("data-source")).all("span.a").len(), 100);
    // The two halves of a change of type are on two pages.
    let second = server.follow(&first.link("Next")).all("#difftable article");
    assert_eq!(second[0].texts("td.added"), ["1f000\n"]);
    assert_eq!(second[1].all("span.a").len(), 100);
    let asked = server.page("/commit/proj/f240?r=HEAD");
    assert!(asked.texts("#difftable h2").contains(&"f240".to_owned()));
    assert_eq!(server.follow(&asked.link("1")).texts("#difftable h2")[0], "f000");
    let found = server.page("/commit/proj?r=HEAD&file=F24");
    assert_eq!(found.one("ul.changed-files").link("f249"), "?r=HEAD&start=200#file-251");
}

#[test]
fn filters_take_what_people_paste() {
    let tree = Tree::new(&[("a.c", "int a;\n")]);
    tree.commit("", "Start");
    tree.write("a.c", "int a;\nif (a[0]) {\n  b(*a);\n}\n");
    tree.write("dos.c", "one();\r\ntwo();\r\n");
    tree.git("", &["add", "."]);
    let author = "--author=helper[bot] <1+x@example.org>";
    tree.git("", &["commit", "--quiet", author, "--message=fix(a): more"]);
    let server = tree.serve(&[]);
    for filter in [
        "author=helper[bot]",
        "author=1%2Bx@example.org",
        "grep=fix(",
        "grep=^f.x",
        "changed=if+(a[0])+{%0D%0A++b(*a);",
        "changed=one();%0D%0Atwo();",
    ] {
        let filter = filter.replace('^', "%5E").replace('{', "%7B");
        assert_eq!(subjects(&server, &format!("/history/proj?{filter}")), ["fix(a): more"]);
    }
}

#[test]
fn lines_and_functions_have_a_history() {
    let text = |heat: u32, pour: u32| {
        let padding = "int pad;\n".repeat(20);
        format!(
            "int heat() {{\n  return {heat};\n}}\n{padding}int pour() {{\n  return {pour};\n}}\n"
        )
    };
    let tree = Tree::new(&[("old.c", text(1, 1))]);
    let first = tree.commit("", "Start");
    for (message, heat, pour) in [("Heat", 2, 1), ("Pour", 2, 2)] {
        tree.write("old.c", text(heat, pour));
        tree.commit("", message);
    }
    tree.git("", &["mv", "old.c", "new.c"]);
    tree.commit("", "Move");
    tree.write("new.c", format!("{}{}", "// not committed\n".repeat(23), text(2, 2)));
    let server = tree.serve(&[]);
    assert_eq!(subjects(&server, "/history/proj/new.c?lines=pour"), ["Pour", "Start"]);
    assert_eq!(subjects(&server, "/history/proj/new.c?lines=24-26"), ["Heat", "Start"]);
    assert_eq!(subjects(&server, "/history/proj/new.c?lines=24-26&r=HEAD"), ["Pour", "Start"]);
    let log = server.page("/history/proj/new.c?lines=heat");
    assert_eq!(log.link(&first[..8]), format!("/commit/proj/old.c?r={first}"));
    for (lines, cause) in [("boil", "does not define"), ("900", "no such lines")] {
        let page = server.page(&format!("/history/proj/new.c?lines={lines}"));
        assert!(page.one("p.error").text().contains(cause));
    }
    let printed = tree.run(&["log", "--server", &server.url(""), "-L", "heat", "proj/new.c"]);
    assert!(printed.lines().map(|line| line.rsplit(' ').next().unwrap()).eq(["Heat", "Start"]));
}

#[test]
fn a_deleted_folder_has_the_log_of_a_folder() {
    let tree = Tree::new(&[("lib/a.c", numbered("a", 20)), ("keep", String::new())]);
    tree.commit("", "Start");
    tree.git("", &["checkout", "--quiet", "-b", "side"]);
    tree.write("lib/b.c", "b\n");
    tree.commit("", "Side");
    tree.git("", &["checkout", "--quiet", "main"]);
    tree.write("lib/c.c", "c\n");
    tree.commit("", "Main");
    tree.git("", &["merge", "--quiet", "--message=Merge", "side"]);
    tree.git("", &["rm", "--quiet", "-r", "lib"]);
    tree.commit("", "Delete");
    let expected = tree.git("", &["log", "--format=%s", "--", "lib"]);
    assert!(expected.contains("Merge"));
    assert_eq!(subjects(&tree.serve(&[]), "/history/proj/lib"), Vec::from_iter(expected.lines()));
}

#[test]
fn a_hit_leads_to_all_its_matching_commits() {
    let tree = Tree::new(&[("a.c", "")]);
    for round in 0..26 {
        tree.write("a.c", format!("int a{round};\n"));
        tree.commit("", if round % 2 == 0 { "Mend a leak" } else { "Tidy" });
    }
    let server = tree.serve(&[]);
    let all = server.follow(&server.page("/search?hist=leak").link("3 more commits…"));
    assert_eq!(all.texts("#more b"), ["leak"; 13]);
}
