use super::{Html, kitchen};
use crate::harness::Tree;

/// Each line of a file's page, after its number.
fn lines(page: &Html) -> Vec<String> {
    let line = |row: &Html| {
        format!("{}:{}", row.one("a").text(), &row.text()[row.one("a").text().len()..])
    };
    page.all("div.block div").iter().map(line).collect()
}

#[test]
fn every_name_is_a_link() {
    let server = kitchen().serve(&[]);
    let code = server.page("/xref/proj/src/kettle.c").one("div.code");
    assert_eq!(code.link("boil"), "/s?refs=boil&project=proj");
    assert_eq!(code.link("heat"), "?name=heat&at=5:28");
    assert_eq!(code.all("div.block div")[4].link("limit"), "?name=limit&at=5:20");
    assert_eq!(code.link("kettle.h"), "/xref/proj/include/kettle.h");
    assert_eq!(code.link("https://example.org/tea"), "https://example.org/tea");
    assert_eq!(code.texts("span.n"), ["100", "0x1F"]);
    assert_eq!(code.texts("span.k"), ["#include", "static", "int", "int", "int", "return"]);
    assert_eq!(code.one("div.block").attribute("data-scopes"), r#"[[4,6,"boil"]]"#);
}

#[test]
fn a_class_is_not_coloured_as_its_constructor() {
    let server = Tree::new(&[("a.cpp", "Pot::Pot() {}\nvoid pour(Pot *pot) {}\n")]).serve(&[]);
    assert_eq!(server.page("/xref/proj/a.cpp").all("div.block div")[1].texts("a.xc"), ["Pot"]);
}

#[test]
fn the_paths_of_indexed_files_are_links() {
    let comment = "/* See b.h, docs/notes.txt. Not e.g. a.c, gone/b.h, 1.5 or é.h */";
    let tree = Tree::new(&[
        ("src/a.c", &format!("{comment}\nchar *s = \"../top.txt\";\n")[..]),
        ("src/b.h", ""),
        ("top.txt", ""),
        ("docs/notes.txt", "Read src/b.h and http://example.org/src/a.c, not top.txt.\n"),
    ]);
    let server = tree.serve(&[]);
    let links = |file: &str| {
        let links = server.page(&format!("/xref/proj/{file}")).all("a.mention");
        links
            .iter()
            .map(|link| link.attribute("href").replace("/xref/proj/", ""))
            .collect::<Vec<_>>()
    };
    assert_eq!(links("src/a.c"), ["src/b.h", "docs/notes.txt", "top.txt"]);
    assert_eq!(links("docs/notes.txt"), ["src/b.h", "http://example.org/src/a.c"]);
    assert_eq!(lines(&server.page("/xref/proj/src/a.c"))[0], format!("1:{comment}"));
    let notes = server.page("/xref/proj/docs/notes.txt");
    assert_eq!(lines(&notes), ["1:Read src/b.h and http://example.org/src/a.c, not top.txt."]);
    assert_eq!(notes.link("and"), "?name=and&at=1:14");
}

#[test]
fn names_that_are_no_words_are_found() {
    let tree = Tree::new(&[
        ("a.ll", "define void @user() {\n  call void @tea.pot()\n  ret void\n}\n"),
        ("b.ll", "define void @tea.pot() {\n  ret void\n}\n"),
        ("c.c", "#include <deep/far.h>\nint x = OR;\n"),
        ("else/deep/far.h", "#define OR 1\n"),
    ]);
    let server = tree.serve(&[]);
    for (file, name, target) in
        [("a.ll", "tea.pot", "b.ll"), ("c.c", "OR", "far.h"), ("c.c", "deep/far.h", "far.h")]
    {
        let page = server.follow(&server.link_in(&format!("/xref/proj/{file}"), name));
        // A guess is listed rather than jumped to.
        let guess = page.all("ol.candidates a").first().map(|link| link.attribute("href"));
        let page = guess.map_or(page, |href| server.follow(&href));
        assert!(page.one("title").text().starts_with(target), "{name}");
    }
}

#[test]
fn text_is_shown_and_served_as_it_was() {
    let files: [(&str, &[u8]); 6] = [
        ("ends.txt", b"a\r\nb\rc\n\nd"),
        ("marked.c", b"\xef\xbb\xbfint a;\n"),
        ("latin.c", b"/* un caf\xe9 tr\xe8s fort */\n"),
        ("wide.txt", b"\xff\xfea\0\n\0"),
        ("empty.txt", b""),
        ("data.bin", b"\0\x01\x02"),
    ];
    let expected: [&[&str]; 6] = [
        &["1:a", "2:b", "3:c", "4:", "5:d"],
        &["1:int a;"],
        &["1:/* un café très fort */"],
        &["1:a"],
        &[],
        &[],
    ];
    let server = Tree::new(&files).serve(&[]);
    for ((name, bytes), expected) in files.into_iter().zip(expected) {
        assert_eq!(lines(&server.page(&format!("/xref/proj/{name}"))), expected);
        assert_eq!(server.get(&format!("/raw/proj/{name}")).bytes, bytes);
    }
    let counts = server.page("/xref/proj/").texts("#dirlist td.roomy");
    assert_eq!(counts, ["", "0 lines", "5 lines", "1 lines", "1 lines", "1 lines"]);
    let modified = server.get("/raw/proj/data.bin").header("last-modified").to_owned();
    assert_eq!(
        server.get_with("/raw/proj/data.bin", &[("if-modified-since", &modified)]).status,
        304
    );
}

#[test]
fn a_long_file_comes_in_parts_that_agree() {
    let body: String = (2..30_000).map(|line| format!("  step({line}); // on\n")).collect();
    let text = format!("void walk(void) {{\n{body}}}\nint last;\n{}\n", "x".repeat(20_000));
    let server = Tree::new(&[("long.c", text)]).serve(&[]);
    let first = server.page("/xref/proj/long.c");
    assert_eq!(lines(&first).len(), 1000);
    assert_eq!(lines(&server.follow(&first.link("Later lines")))[0], "1001:  step(1001); // on");
    for from in [201, 14_801, 29_601] {
        let block = server.page(&format!("/xref/proj/long.c?part=block&from={from}"));
        let expected: Vec<_> =
            (from..from + 200).map(|line| format!("{line}:  step({line}); // on")).collect();
        assert_eq!(lines(&Html::new(format!("<p>{}</p>", block.source))), expected);
        assert_eq!(block.attribute("data-scopes"), r#"[[1,30000,"walk"]]"#);
        assert_eq!(block.all("span.c").len(), 200);
    }
    let end = lines(&server.page("/xref/proj/long.c?fi=last"));
    assert_eq!(end[0], "30001:int last;");
    assert!(end[1].ends_with("x… 10.0 kB more on this line"));
    let results = server.page("/search?full=last&xrd=1");
    for link in [first.all("nav.outline a").pop().unwrap(), results.one("a.s")] {
        assert_eq!(link.attribute("href"), "/xref/proj/long.c?fi=30001#30001");
    }
    assert_eq!(lines(&server.page("/xref/proj/long.c?from=99999")), [""; 0]);
}

#[test]
fn a_folder_has_totals_and_last_commits() {
    let server = kitchen().serve(&[]);
    let rows = server.page("/xref/proj/").all("#dirlist tbody tr");
    assert_eq!(rows[1].texts("td"), ["src", "183 B", "7 lines", "2023-11-14", "Boil <hotter>"]);
    let tree = server.page("/xref/proj/src/tea.c?part=tree");
    assert_eq!(tree.texts("span"), ["include", "src", "kettle.c", "tea.c", "tools/deep/down"]);
    assert!(server.page("/status.jsp").text().contains("2 commits"));
}
