use super::kitchen;
use crate::harness::Tree;

#[test]
fn a_single_hit_leads_to_its_file() {
    let server = kitchen().serve(&[]);
    for (asked, target) in [
        ("/s?defs=limit", "/xref/proj/src/kettle.c?fi=limit#limit"),
        ("/search?path=tea.c", "/xref/proj/src/tea.c"),
        ("/search?full=heat", "/xref/proj/src/kettle.c?fi=5#5"),
        ("/xref/proj/src/kettle.c?mo=21", "/xref/proj/src/kettle.c?fi=2#2"),
        ("/search?full=+", "/"),
        ("/xref/proj/src", "/xref/proj/src/"),
    ] {
        assert_eq!(server.target(asked), target);
    }
    for listed in ["full=heat&xrd=1", "full=limit", "full=heat&hist=kettle", "full=heat("] {
        assert_eq!(
            server.page(&format!("/search?{listed}")).texts("td.f"),
            ["kettle.c"],
            "{listed}"
        );
    }
}

#[test]
fn all_lines_read_as_the_command_prints_them() {
    let tree = kitchen();
    let long = format!("void f(int pot) {{\n\t{} pot < '\"';\n}}\n", "x".repeat(150));
    tree.write("a.c", long);
    let server = tree.serve(&[]);
    for (query, file) in
        [("refs:pot", "a.c"), ("defs:degrees", "src/kettle.c"), ("LIMIT-1", "src/kettle.c")]
    {
        let page = server.page(&format!("/more/proj/{file}?full={query}"));
        let text = format!("{}\n\n{}", page.one("h1").text(), page.one("#more").text());
        assert_eq!(text, tree.run(&["lines", query, file]));
    }
    let page = server.page("/more/proj/src/kettle.c?refs=heat&context=1");
    assert_eq!(page.texts("span.near span.n"), ["4", "6"]);
    assert!(page.link("in boil()").ends_with("kettle.c#4"));
}

#[test]
fn links_narrow_page_and_widen_a_search() {
    let server = kitchen().serve(&["--prefix", "/source"]);
    let first = server.page("/search?full=boil&n=3&sort=fullpath");
    assert_eq!(server.follow(&first.link("Next")).texts("td.f"), ["order.py"]);
    assert_eq!(server.follow(&first.link("python 1")).texts("td.f"), ["order.py"]);
    let narrowed = server.follow(&first.link("src/ 2"));
    assert_eq!(narrowed.texts("td.f"), ["kettle.c", "tea.c"]);
    assert_eq!(server.follow(&narrowed.link("Remove Folder: src ")).all("td.f").len(), 3);
    assert!(server.target("/search?full=boil&n=3&start=9").ends_with("start=3"));

    let misspelt = server.page("/search?full=degrese");
    assert_eq!(server.follow(&misspelt.link("degrees")).all("td.f").len(), 2);
    for example in server.page("/help.jsp").all("table.reference a") {
        let page = server.follow(&example.attribute("href"));
        let notices = page.texts("p.notice");
        assert!(
            notices.iter().all(|notice| notice.contains("most about them")),
            "{}",
            example.text()
        );
    }
}

#[test]
fn a_term_of_several_tokens_is_offered_as_a_phrase() {
    let server = Tree::new(&[("a.c", "p->len\nq->len"), ("b.c", "len > p - 1")]).serve(&[]);
    let offer = server.page("/search?full=p-%3Elen").one("p.phrase").link("\"p->len\"");
    assert_eq!(server.follow(&offer).texts("td.f"), ["a.c"]);
    assert!(server.follow(&offer).all("p.phrase").is_empty());
}

#[test]
fn many_counts_are_folded() {
    let tree = Tree::new(&[("other.c", "")]);
    (10..25).for_each(|folder| tree.write(format!("{folder}/a.c"), "pot"));
    let facets = tree.serve(&[]).page("/search?full=pot").one("nav.facets");
    assert_eq!((facets.all("a").len(), facets.texts("summary")), (15, vec!["5 more".to_owned()]));
}

#[test]
fn faults_are_named_on_a_page() {
    let server = Tree::new(&[("a.c", "a[0] a[0]")]).serve(&[]);
    for (path, status, cause) in [
        ("/search?full=lang:nonesuch", 400, "nonesuch"),
        ("/search?full=a&n=0", 400, "`n` must be"),
        ("/more/proj/a.c", 400, "empty"),
        ("/xref/proj/b.c", 404, "no /proj/b.c"),
        ("/history/proj/a.c", 404, "not under version control"),
        ("/diff/proj/a.c", 404, "not under version control"),
        ("/nowhere", 404, "no page"),
    ] {
        let reply = server.get(path);
        reply.fails_with(status, cause);
        assert!(reply.header("content-type").starts_with("text/html"), "{path}");
    }
    assert!(server.page("/search?full=a%5B0%5D").one("p.notice").text().contains("literal text"));
}

#[test]
fn each_result_leads_to_its_matching_lines_and_back() {
    let server = crate::two_projects().serve(&["--projects", "--rev", "v1"]);
    let link = |page: &str, before: &str| {
        let (_, rest) = page.split_once(before).unwrap_or_else(|| panic!("no {before} in {page}"));
        rest.split('"').next().unwrap().replace("&#38;", "&").replace("&amp;", "&")
    };
    let results =
        server.get("/search?defs=add&project=p&project=q&type=c&rev=v1&sort=fullpath&xrd=1").text;
    assert_eq!(results.matches(">Lines Matching</a>").count(), 1);
    let lines = server.get(&link(&results, r#"<a class="lines" href=""#)).text;
    assert!(lines.contains(">Revision v1<") && lines.contains("twice"), "{lines}");
    let back = format!("/search?{}", link(&lines, r#"href="/search?"#));
    for kept in ["defs=add", "project=p", "project=q", "type=c", "rev=v1", "sort=fullpath"] {
        assert!(back.split(['?', '&']).any(|pair| pair == kept), "{kept} in {back}");
    }
    assert!(server.get(&back).text.contains(">Lines Matching</a>"));
}

#[test]
fn only_the_search_box_departs_from_lucene() {
    let server = Tree::new(&[("a.c", "err != nil\n"), ("b.c", "err\n")]).serve(&[]);
    let searched =
        |asked: &str| server.page(&format!("/search?xrd=1&{asked}")).one("b.query-text").text();
    assert_eq!(searched("full=err+OR+nil+lang:c"), "full:err full:nil +lang:c");
    assert_eq!(searched("full=err+OR+nil+lang:c&read=auto"), "+(full:err full:nil) +lang:c");
    assert_eq!(searched("q=err+!%3D+nil&path=a.c"), "+text:\"err != nil\" +path:a +path:. +path:c");
    assert_eq!(server.json("/api/srcdex/v1/search?q=/e.r/")["query"], "full:/e.r/");
    assert_eq!(server.json("/api/srcdex/v1/search?q=/e.r/&read=auto")["query"], "re:/e.r/");
    server.get("/search?full=a&read=mind").fails_with(400, "`read` must be");
}

#[test]
fn files_and_rows_come_best_first() {
    let late = format!("import brew\n{}def brew(): pass\n", "x = brew\n".repeat(3000));
    let files = [("a/one.py", &late[..]), ("b/two.py", "brew()\n"), ("a/one_test.py", "brew()\n")];
    let page = Tree::new(&files).serve(&[]).page("/search?full=brew");
    assert_eq!(page.texts("td.f"), ["one.py", "two.py", "one_test.py"]);
    assert_eq!(page.texts("tr.dir"), ["/proj/a/", "/proj/b/", "/proj/a/"]);
    assert_eq!(page.texts("a.s span.l")[..3], ["3002", "2", "3"]);
}

#[test]
fn folder_counts_add_up_to_the_total() {
    let files = ["src/a.c", "src/b.c", "src/deep/c.c"].map(|path| (path, "pot pot"));
    let server = Tree::new(&files).serve(&[]);
    let page = server.page("/search?full=pot");
    assert_eq!(page.texts("nav.facets a"), ["Directly in src/ 2", "deep/ 1"]);
    assert_eq!(server.follow(&page.link("Directly in src/ 2")).texts("td.f"), ["a.c", "b.c"]);
}

#[test]
fn projects_and_groups_narrow_a_search_and_its_links() {
    let tree = Tree::new(
        &["p", "q", "r"]
            .map(|name| format!("{name}/a.c"))
            .each_ref()
            .map(|path| (&path[..], "int pot;")),
    );
    tree.write("site.toml", "[[groups]]\nname = 'g'\nprojects = ['p', 'q']\n");
    let server = tree.serve(&["--projects", "--config", "site.toml"]);
    let folders =
        |asked: &str| server.page(&format!("/search?full=pot&xrd=1&{asked}")).texts("tr.dir");
    assert_eq!(folders("read=auto&group=g&project=q&project=r"), ["/q/"]);
    assert_eq!(folders("group=g&project=r"), ["/p/", "/q/", "/r/"]);

    let results = server.page("/search?refs=pot&project=q&xrd=1");
    let references = server.follow(&results.link("References")).source;
    assert!(references.contains("/xref/q/a.c") && !references.contains("/xref/p/a.c"));
    let elsewhere = server.page("/search?full=pot+path:p&project=q");
    assert_eq!(elsewhere.texts("p.cause"), ["1 file matches in other projects."]);
}

#[test]
fn the_context_of_a_changed_file_says_so() {
    let server = Tree::new(&[("a.c", "first\nsecond\npot\n")]).serve(&[]);
    let part = |word: &str| {
        server.get(&format!("/more/proj/a.c?full={word}&context=1&lines=1&part=rows")).text
    };
    assert!(!part("first").contains("has changed"));
    assert!(part("pot").contains("These lines match now") && part("pot").contains("<b>pot</b>"));
    assert!(part("gone").contains("It no longer matches"));
}
