//! The requests and selectors that OpenGrok's clients scrape, at the root and under a prefix.

use super::Html;
use crate::harness::{Server, Tree};

#[test]
fn scraped_pages_keep_their_shape() {
    let (tree, ids) = super::kitchen_and_commits();
    for options in [&[][..], &["--prefix", "/source"]] {
        let server = tree.serve(options);
        searches(&server);
        listings(&server);
        history(&server, ids.each_ref().map(|id| &id[..8]));
    }
}

fn searches(server: &Server) {
    let prefix = &server.prefix;
    let results = server.page("/search?refs=boil&project=proj&sort=fullpath").one("#results");
    let title = "Searched refs:boil (Results 1 – 4 of 4) sorted by path";
    assert_eq!(results.texts("p.pagetitle"), [title]);
    assert_eq!(results.texts("tr.dir"), ["/proj/include/", "/proj/src/", "/proj/tools/deep/down/"]);
    assert_eq!(
        results.all("td.f a")[1].attribute("href"),
        format!("{prefix}/xref/proj/src/kettle.c")
    );
    assert_eq!(results.texts("code.con a.s span.l"), ["1", "4", "1", "1"]);

    assert_eq!(server.target("/search?defs=limit"), "/xref/proj/src/kettle.c?fi=3#3");
    let file = server.page("/xref/proj/src/kettle.c?fi=3");
    assert_eq!(file.texts("title"), ["kettle.c - cross reference for /proj/src/kettle.c"]);
    assert!(!file.source.contains("pagetitle") && !file.source.contains("id=\"results\""));
    assert!(file.source.contains("<a class=\"l\" name=\"3\" href=\"#3\">"));
    assert_eq!(file.texts("a.intelliWindow-symbol"), ["limit", "boil", "degrees"]);
    assert!(file.source.contains("class=\"xf intelliWindow-symbol\" name=\"boil\""));

    let more = server.page("/more/proj/src/kettle.c?refs=limit");
    assert_eq!(more.texts("#more a.s span.l"), ["3", "5"]);
}

fn listings(server: &Server) {
    let home = server.page("/");
    assert_eq!(home.one("select#project option").attribute("value"), "proj");
    assert!(home.source.contains("<meta name=\"generator\" content=\"{OpenGrok 1."));
    let links = server.page("/xref/proj/").all("table#dirlist td.name a");
    let links: Vec<_> = links.iter().map(|link| link.attribute("href")).collect();
    let expected = ["include/", "src/", "tools/deep/down/"];
    assert_eq!(links, expected.map(|name| format!("{}/xref/proj/{name}", server.prefix)));
}

fn history(server: &Server, [first, second]: [&str; 2]) {
    assert_eq!(server.get("/annotate/proj/src/kettle.c").status, 404);
    let blame = server.page("/xref/proj/src/kettle.c?a=true").all("span.blame a.r");
    assert_eq!(
        blame.iter().map(Html::text).collect::<Vec<_>>(),
        [first, first, second, first, first, first]
    );
    let title = "summary: Boil <hotter>\nuser: Author One <one@example.org>\ndate: 2023-11-14 22:13:20 +0000";
    assert_eq!(blame[2].attribute("title"), format!("changeset: {second}\n{title}"));

    let rows = server.page("/history/proj/src/kettle.c").all("table#revisions tbody tr");
    let cells = rows[0].texts("td");
    assert_eq!([&cells[0], &cells[2], &cells[3]], [second, "2023-11-14", "Author One"]);
    assert_eq!(
        cells[4].split_whitespace().collect::<Vec<_>>().join(" "),
        "Boil <hotter> Tea needs it."
    );

    let sides = format!("r1=/proj/src/kettle.c@{first}&r2=/proj/src/kettle.c@{second}");
    let diff = server.page(&format!("/diff/proj/src/kettle.c?{sides}&format=u")).one("#difftable");
    assert_eq!([diff.texts("del.d"), diff.texts("span.a")], [["3"], ["3"]]);
    assert_eq!(diff.texts("span.it"), ["1", "2", "3", "4", "5", "6"]);
    assert_eq!(diff.texts("td.removed"), ["3static int limit = 90;\n"]);
    assert!(diff.source.contains("<mark>90</mark>;<br/>"));

    let feed = server.page("/rss/proj/src/").source;
    for part in [
        &format!("<title>{first} - Add the kettle</title>"),
        "<dc:creator>Author One ",
        "<pubDate>Tue, 14 Nov 2023 22:13:20 GMT</pubDate>",
        "Tea needs it.\n\nList of files:\n/proj/src/kettle.c\n",
        &format!("<link>{}", server.url("/commit/proj?r=")),
    ] {
        assert!(feed.contains(part), "{part} is not in {feed}");
    }
    let template = server.url("/search?project=proj&#38;read=auto&#38;full={searchTerms}");
    assert!(server.page("/opensearch?project=proj").source.contains(&template));
}

#[test]
fn projects_are_listed_by_group() {
    let configuration = "[[groups]]\nname = \"drinks\"\npattern = \"tea\"\n";
    let tree =
        Tree::new(&[("tea/a.c", "pot"), ("soup/a.c", "pot"), ("srcdex.toml", configuration)]);
    let server = tree.serve(&["--projects", "--config", "srcdex.toml"]);
    let groups = server.page("/").all("select#project optgroup");
    let groups: Vec<_> =
        groups.iter().map(|group| (group.attribute("label"), group.text())).collect();
    assert_eq!(groups, [("drinks".into(), "tea".into()), ("Other".into(), "soup".into())]);
    assert_eq!(server.page("/search?full=pot&group=drinks&xrd=1").texts("tr.dir"), ["/tea/"]);
    assert_eq!(server.page("/xref/").texts("#dirlist td.name"), ["soup", "tea"]);
}
