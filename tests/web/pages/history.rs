use crate::harness::Tree;

#[test]
fn a_revision_reads_alike_whether_indexed_or_not() {
    let (tree, [first, _]) = super::kitchen_and_commits();
    tree.write("src/new.c", "int fresh;\n");
    tree.write("logo.png", b"\0picture");
    tree.commit("", "Add more");
    tree.git("", &["tag", "v2"]);
    for options in [&[][..], &["--rev", "v*"]] {
        let server = tree.serve(options);
        for revision in ["v1", &first] {
            let page = server.page(&format!("/xref/proj/src/kettle.c?r={revision}&a=true"));
            assert_eq!(page.texts("div.code span.n"), ["90", "0x1F"]);
            assert_eq!(page.texts("a.r"), [&first[..8]; 6]);
            let folder = server.follow(&page.one("h1").link("src"));
            assert_eq!(folder.texts("#dirlist td.name"), ["kettle.c", "tea.c"]);
            assert_eq!(folder.all("#dirlist tbody tr")[1].one("td.number").text(), "29 B");
            server.get(&format!("/xref/proj/src/new.c?r={revision}")).fails_with(404, "new.c");
        }
        assert_eq!(server.get("/raw/proj/logo.png?r=v2").bytes, b"\0picture");
        let listed = server.page("/history/proj/src?part=revisions").texts("a");
        assert!(
            listed.iter().any(|label| label.starts_with("v1 "))
                && listed.contains(&"main branch".into())
        );
        if !options.is_empty() {
            let results = server.page("/search?full=90&rev=*&xrd=1");
            assert_eq!(results.link("kettle.c"), "/xref/proj/src/kettle.c?r=v1");
            let page = server.follow(&results.link("kettle.c"));
            assert_eq!(page.one("div.code").link("heat"), "?r=v1&name=heat&at=5:28");
        }
    }
}

#[test]
fn a_permanent_link_is_to_the_very_lines() {
    let (tree, [_, second]) = super::kitchen_and_commits();
    tree.write("src/tea.c", "/* edited */\n");
    let server = tree.serve(&[]);
    let target = server.target("/xref/proj/src/kettle.c?permalink=1");
    assert_eq!(target, format!("/xref/proj/src/kettle.c?r={second}"));
    let refusal = server.target("/xref/proj/src/tea.c?permalink=1&fi=1");
    assert_eq!(refusal, "/xref/proj/src/tea.c?note=uncommitted#1");
    assert!(server.follow(&refusal).one("p.notice").text().contains("not committed"));
    assert_eq!(server.page("/xref/proj/src/tea.c?a=true").texts("span.blame"), ["Not committed"]);
}

#[test]
fn a_renamed_file_is_compared_in_every_format() {
    let text: String = (1..=60).map(|line| format!("line {line}\n")).collect();
    let tree = Tree::new(&[("a@b.txt", &text)]);
    let first = tree.commit("", "Start");
    tree.git("", &["mv", "a@b.txt", "c d.txt"]);
    tree.write("c d.txt", text.replace("line 40", "line forty"));
    let second = tree.commit("", "Rename, as https://example.org/why says");
    let server = tree.serve(&[]);

    let log = server.page("/history/proj/c%20d.txt");
    let sides: Vec<_> =
        log.all("td.compare input").iter().map(|input| input.attribute("value")).collect();
    assert_eq!(sides[2], format!("/proj/a@b.txt@{first}"));
    assert_eq!(log.link("https://example.org/why"), "https://example.org/why");
    assert_eq!(server.page("/history/proj/c%20d.txt?grep=start").all("td.revision").len(), 1);
    let older = server.follow(&server.page("/history/proj?n=1").link("Next"));
    assert_eq!(older.texts("td.revision"), [&first[..8]]);

    let diff = format!("/diff/proj/c%20d.txt?r1={}&r2={}", sides[2], sides[1].replace(' ', "+"));
    for (format, marks) in
        [("s", &["40", "forty"][..]), ("u", &["40", "forty"]), ("o", &["40"]), ("n", &["forty"])]
    {
        let page = server.page(&format!("{diff}&format={format}"));
        assert_eq!(page.texts("mark"), marks);
        let whole = server.follow(&page.link("31 unchanged lines hidden")).one("#difftable").text();
        assert!(whole.contains("line 1\n") && whole.contains("line 60\n"));
    }
    let patch = server.get(&format!("{diff}&format=t&action=download")).text;
    assert!(
        patch.contains("rename to c d.txt\n--- a/a@b.txt\n+++ b/c d.txt\t\n@@ -32,17 +32,17 @@"),
        "{patch}"
    );
    let commit = server.page(&format!("/commit/proj?r={second}"));
    assert_eq!(commit.texts("#difftable h2"), ["a@b.txt → c d.txt"]);
    assert_eq!(server.follow(&commit.link(&first[..8])).all("span.a").len(), 60);
}

#[test]
fn a_diff_has_the_colours_and_the_encoding_of_its_files() {
    let text = |word: &str, number: usize| {
        let comment =
            format!("/* un café très fort\n{} if {word} été\n */\n", " * while\n".repeat(9));
        let text = format!("{comment}int brew(void) {{ return {number} + 7; }}\n");
        encoding_rs::WINDOWS_1252.encode(&text).0.into_owned()
    };
    let tree = Tree::new(&[("a.c", text("old", 1)), ("b.txt", b"a\rb\nc\n".to_vec())]);
    tree.commit("", "Start");
    tree.write("a.c", text("new", 2));
    tree.write("b.txt", "a\rb\nd\n");
    tree.commit("", "Change");
    let server = tree.serve(&[]);
    let files = server.page("/commit/proj?r=HEAD&format=u").all("#difftable article");
    // The hunk starts inside the comment.
    assert_eq!(
        files[0].texts("td.added"),
        ["11 if new été\n", "13int brew(void) { return 2 + 7; }\n"]
    );
    assert_eq!(files[0].texts("td.added span.c"), [" if ", " été"]);
    assert_eq!(files[0].texts("td.added span.k"), ["int", "void", "return"]);
    assert_eq!(files[0].texts("mark"), ["old", "new", "1", "2"]);
    assert_eq!(files[1].texts("td.added"), ["2d\n"]);
    assert!(server.follow(&files[0].link("Whole file")).text().contains("un café"));
}

#[test]
fn a_past_folder_is_listed_whatever_it_holds() {
    let large = "word\n".repeat(200_000);
    let tree = Tree::new(&[("top/inner/README", &large[..]), ("top/inner/lib/a.c", "int a;\n")]);
    tree.commit("top/inner", "Start");
    let server = tree.serve(&[]);
    let rows = |path: &str| server.follow(&format!("/xref/proj{path}?r=main")).texts("#dirlist td");
    assert_eq!(rows(""), ["top", ""]);
    assert_eq!(rows("/top/inner"), ["lib", "", "README", "1.0 MB"]);
    assert_eq!(rows("/top/inner/lib"), ["a.c", "7 B"]);
    server.get("/xref/proj/top/inner/lib/a.c/?r=main").fails_with(404, "no folder");
}
