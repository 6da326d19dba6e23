//! What a tree holds stays text, and its names lead to the right files.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::harness::Tree;

#[test]
fn every_link_opens_the_right_file() {
    let names: [&[u8]; 6] =
        [b"F#/m.fs", b"g++ old/n.c", b"p::q.js", b"50%.c", b"a?b=c&d;\\.c", b"caf\xe9.c"];
    let tree = Tree::new(&[("other.c", "")]);
    for (number, name) in names.into_iter().enumerate() {
        tree.write(OsStr::from_bytes(name), format!("pebble mark{number}\n"));
    }
    tree.commit("", "Add pebbles");
    let server = tree.serve(&["--prefix", "/source"]);
    let hits = server.page("/search?full=pebble+mark*").all("#results tr");
    let hits: Vec<_> = hits.iter().filter(|row| row.attribute("class") != "dir").collect();
    assert_eq!(hits.len(), names.len());
    server.page("/search?full=pebble&folder=caf%E9");
    for hit in hits {
        let name = hit.one("td.f").text();
        let mark = hit.texts("b").pop().unwrap();
        let file = server.follow(&hit.link(&name));
        let log = server.follow(&file.link("History"));
        let links = ["Context", "Blame", "Download"].map(|text| hit.link(text));
        let others =
            [file.link("Raw"), file.link("Permalink"), log.one("td.compare a").attribute("href")];
        for href in links.iter().chain(&others) {
            assert!(server.follow(href).source.contains(&mark), "{href}");
        }
        let folder = server.follow(&file.all("h1 a").pop().unwrap().attribute("href"));
        assert!(
            server.follow(&folder.one("#dirlist").link(&name)).source.contains(&mark),
            "{name}"
        );
    }
}

#[test]
fn markup_stays_text_on_every_page() {
    const BAIT: &str = "<bait x='\">";
    let name = format!("{BAIT}/{BAIT}.c");
    let tree = Tree::new(&[(
        &name[..],
        format!("#include \"{BAIT}\"\n// {BAIT} http://example.org/{BAIT}\n"),
    )]);
    tree.write("README", BAIT);
    tree.commit("", BAIT);
    tree.git("", &["commit", "--amend", "--no-edit", "--author=bait'\" <one@example.org>"]);
    tree.git("", &["tag", "<bait>"]);
    let server = tree.serve(&[]);
    let bait = "%3Cbait%20x=%27%22%3E";
    let file = format!("proj/{bait}/{bait}.c");
    for path in [
        format!(
            "/search?full=bait&path={bait}&hist=bait&type={bait}&rev={bait}&folder={bait}&group={bait}"
        ),
        format!("/search?full={bait}&xrd=1"),
        "/search?full=bait+hist:bait".into(),
        format!("/more/{file}?full={bait}&context=3"),
        format!("/xref/{file}?a=true"),
        format!("/xref/{file}?part=tree"),
        format!("/xref/{file}?r={bait}"),
        "/xref/proj/?r=%3Cbait%3E".into(),
        "/xref/proj/".into(),
        format!("/history/{file}"),
        "/history/proj?part=revisions".into(),
        "/commit/proj?r=HEAD".into(),
        "/rss/proj".into(),
        format!("/opensearch?project={bait}"),
    ] {
        let text = server.get(&path).text;
        assert!(
            text.contains("bait") && !text.contains("<bait") && !text.contains("'\">"),
            "{path}: {text}"
        );
        assert!(!text.contains(" style=") && !text.contains("<script>"), "{path}");
    }
}

#[test]
fn a_readme_is_rendered_and_sanitised() {
    let readme = "# Tea *time*\n\n[up](../a.c) [top](#tea-time) [out](../../x) [run](javascript:go())\n\
        ![here](p%20q.png) ![there](https://example.org/p.png)\n\n\
        <p id=\"site-query\" style=\"color:red\" onclick=\"go()\">Kept<script>go()</script></p>\n";
    let server = Tree::new(&[("docs/README.md", readme)]).serve(&["--prefix", "/source"]);
    let shown = server.page("/xref/proj/docs/").one("div.readme");
    assert_eq!(shown.one("h1").attribute("id"), "readme-tea-time");
    let links = ["up", "top", "out", "run"].map(|text| shown.link(text));
    assert_eq!(links, ["/source/xref/proj/a.c", "#readme-tea-time", "", ""]);
    let images: Vec<_> = shown.all("img").iter().map(|image| image.attribute("src")).collect();
    assert_eq!(images, ["/source/download/proj/docs/p%20q.png"]);
    assert!(shown.text().contains("there"));
    assert!(
        shown.source.contains("<p id=\"readme-site-query\">Kept</p>")
            && !shown.source.contains("go()"),
        "{}",
        shown.source
    );
}

#[test]
fn raw_files_cannot_run() {
    let server =
        Tree::new(&[("a.html", "<script>go()</script>"), ("b.js", "go()"), ("c.svg", "<svg/>")])
            .serve(&[]);
    for name in ["a.html", "b.js", "c.svg"] {
        let raw = server.get(&format!("/raw/proj/{name}"));
        let saved = server.get(&format!("/download/proj/{name}"));
        assert_eq!(raw.header("content-type"), "text/plain; charset=utf-8");
        assert_eq!(saved.header("content-disposition"), format!("attachment; filename=\"{name}\""));
        assert!(
            ["application/octet-stream", "image/svg+xml"].contains(&saved.header("content-type"))
        );
        for reply in [raw, saved] {
            assert!(reply.header("content-security-policy").ends_with("sandbox"));
            assert_eq!(reply.header("x-content-type-options"), "nosniff");
        }
    }
}

#[test]
fn a_binary_file_is_served_only_while_it_is_the_one_that_was_listed() {
    let tree = Tree::new(&[("a/one.bin", b"\0one"), ("two.bin", b"\0two"), ("six.bin", b"\0six")]);
    let server = tree.serve(&[]);
    assert_eq!(server.get("/raw/proj/a/one.bin").bytes, b"\0one");
    let outside = tree.scratch.path().join("outside");
    std::fs::rename(tree.root.join("a"), &outside).unwrap();
    std::os::unix::fs::symlink(&outside, tree.root.join("a")).unwrap();
    std::fs::remove_file(tree.root.join("six.bin")).unwrap();
    std::os::unix::fs::symlink(outside.join("one.bin"), tree.root.join("six.bin")).unwrap();
    tree.write("two.bin", b"\0changed");
    for name in ["a/one.bin", "two.bin", "six.bin"] {
        server.get(&format!("/raw/proj/{name}")).fails_with(404, "has changed");
    }
    server.get("/raw/proj/%2e%2e/outside/one.bin").fails_with(400, "is no address");
}
