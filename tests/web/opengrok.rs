//! OpenGrok's REST API: its shapes, and the requests that its clients send.

use serde_json::json;

use crate::harness::{Server, Tree};
use crate::{column, escaped, two_projects};

/// The body as it is sent, so that the order of its keys counts. The time is left out.
fn exact(server: &Server, call: &str) -> String {
    let text = server.get(&format!("/api/v1/{call}")).text;
    match text.strip_prefix("{\"time\":") {
        Some(rest) => format!("{{{}", rest.split_once(',').unwrap().1),
        None => text,
    }
}

#[test]
fn search_has_its_shape_and_parameters() {
    let server = two_projects().serve(&["--projects"]);
    assert_eq!(
        exact(&server, "search?symbol=add&projects=p&type=c"),
        r#"{"resultCount":1,"results":{"/p/a.c":[{"line":"int <b>add</b>(int x) {","lineNumber":"1","tag":"function"},{"line":"  q-&gt;n = <b>add</b>(1) + <b>add</b>(2);","lineNumber":"5","tag":null}]},"startDocument":0,"endDocument":0}"#
    );
    assert_eq!(
        exact(&server, "search?path=notes"),
        r#"{"resultCount":1,"results":{"/p/doc/notes.txt":[{"line":"...","lineNumber":"","tag":null}]},"startDocument":0,"endDocument":0}"#
    );
    assert_eq!(
        exact(&server, "search?full=add&start=7"),
        r#"{"resultCount":3,"results":{},"startDocument":7,"endDocument":7}"#
    );
    for (parameters, expected) in [
        ("full=add", "/p/a.c:1,5 /p/doc/notes.txt:1 /q/lib/b.py:2"),
        ("def=add", "/p/a.c:1"),
        ("def=twice&full=return&maxhitsperfile=1", "/p/a.c:4"),
        ("full=add&projects=q&projects=gone", "/q/lib/b.py:2"),
        ("full=add&projects=gone", ""),
        ("full=add&sort=fullpath&start=1&maxresults=1", "/p/doc/notes.txt:1"),
        ("full=add&sort=whatever&maxresults=1", "/p/a.c:1,5"),
        ("full=add&maxresults=0", ""),
        ("full=add&type=python", "/q/lib/b.py:2"),
        ("hist=subtraction", "/p/doc/notes.txt:"),
    ] {
        assert_eq!(server.hits(parameters), expected, "{parameters}");
    }
    let capped = server.rest("search?symbol=add&maxhitsperfile=2");
    assert_eq!(capped["results"]["/p/a.c"][1]["line"], "  q-&gt;n = <b>add</b>(1) + add(2);");
    let commit = &server.rest("search?hist=why&path=a.c")["results"]["/p/a.c"][0];
    assert_eq!(commit["line"], "And explain &lt;<b>why</b>&gt;.");
    assert_eq!(
        server.rest("search?full=add&projects=gone")["notices"],
        json!(["no project is called `gone`"])
    );

    for (parameters, cause) in [
        ("", "the query is empty"),
        ("full=foo()", r#""field":"full","position":"#),
        ("full=a&start=-1", "`start` must be a whole number"),
        ("full=a&maxresults=x", "`maxresults` must be"),
        ("full=a&maxhitsperfile=-1", "`maxhitsperfile` must be"),
        ("full=a&start=2147483647&maxresults=1", "add up to over"),
        ("full=%FF", "`full` is not UTF-8"),
        ("full=re:/(/", "message"),
    ] {
        server.get(&format!("/api/v1/search?{parameters}")).fails_with(400, cause);
    }
}

#[test]
fn results_keep_their_rank() {
    let tree =
        Tree::new(&[("a.c", "int f(void) { return rank(); }\n"), ("z.c", "int rank(void) {}\n")]);
    let server = tree.serve(&[]);
    let is_a_first = |sort: &str| {
        let text = exact(&server, &format!("search?full=rank&sort={sort}"));
        text.find("/proj/a.c").unwrap() < text.find("/proj/z.c").unwrap()
    };
    assert_eq!((is_a_first("relevancy"), is_a_first("fullpath")), (false, true));
}

#[test]
fn files_and_folders() {
    let tree = two_projects();
    let server = tree.serve(&["--projects"]);
    let content = |path: &str, accept| {
        server.get_with(&format!("/api/v1/file/content?path={path}"), &[("accept", accept)])
    };
    assert_eq!(content("/p/a.c", "text/plain").text, crate::ADDER);
    assert_eq!(content("p/a.c", "*/*").header("content-type"), "text/plain");
    assert_eq!(content("q/logo.bin", "application/octet-stream").bytes, b"\0\x01\x02\xff");
    content("q/logo.bin", "text/plain").fails_with(406, "application/octet-stream");
    content("p/doc", "text/plain").fails_with(404, "is a folder");
    assert_eq!(exact(&server, "file/genre?path=/p/a.c"), "PLAIN");
    server.get("/api/v1/file/genre?path=/q/logo.bin").fails_with(404, "no genre");

    let definitions = exact(&server, "file/defs?path=/p/a.c");
    let start = r#"[{"type":"function","signature":"(int x)","text":"int add(int x) {","symbol":"add","lineStart":4,"lineEnd":7,"line":1,"namespace":null},{"type":"argument","signature":"(int x)","text":"add(int x)","symbol":"x","lineStart":12,"lineEnd":13,"line":1,"#;
    assert!(definitions.starts_with(start), "{definitions}");
    assert_eq!(exact(&server, "file/defs?path=/q/logo.bin"), "[]");

    let listed = server.rest("list?path=p");
    let date = |entry: usize| listed[entry]["date"].as_i64().unwrap();
    assert_eq!(
        exact(&server, "list?path=/p/"),
        format!(
            r#"[{{"path":"/p/doc","numLines":2,"loc":null,"date":{},"description":null,"pathDescription":"","isDirectory":true,"size":null}},{{"path":"/p/a.c","numLines":6,"loc":null,"date":{},"description":null,"pathDescription":"","isDirectory":false,"size":{}}}]"#,
            date(0),
            date(1),
            crate::ADDER.len()
        )
    );
    assert_eq!(column(&server.rest("list?path=/"), "path"), "/p /q");
    server.get("/api/v1/list?path=/p/a.c").fails_with(400, "is a file");
    for call in ["file/content", "file/genre", "file/defs", "list", "history", "annotation"] {
        server.get(&format!("/api/v1/{call}")).fails_with(406, "`path` is missing");
        server.get(&format!("/api/v1/{call}?path=/p/none.c")).fails_with(404, "none.c");
        server.get(&format!("/api/v1/{call}?path=/none/a.c")).fails_with(404, "no project");
    }
}

#[test]
fn history_and_annotation() {
    let (tree, ids) = crate::two_projects_and_commits();
    let server = tree.serve(&["--projects"]);
    let [first, second, third] = ids.map(|id| id[..8].to_owned());
    assert_eq!(
        exact(&server, "history?path=/p/a.c&withFiles=true&start=1"),
        format!(
            r#"{{"entries":[{{"revision":"{first}","date":1700000000000,"author":"Author One <one@example.org>","tags":null,"message":"Add adder","files":["/p/old.c"]}}],"start":1,"count":1000,"total":2}}"#
        )
    );
    let page = server.rest("history?path=p&max=2");
    assert_eq!((column(&page["entries"], "tags"), &page["total"]), ("null v1".into(), &json!(3)));
    assert_eq!(server.get("/api/v1/history?path=/q/lib/b.py").status, 204);

    let lines = server.rest("annotation?path=/p/doc/notes.txt");
    assert_eq!(column(&lines, "revision"), format!("{second} {third}"));
    assert_eq!(column(&lines, "version"), "1/2 2/2");
    assert_eq!(
        exact(&server, "annotation?path=/p/doc/notes.txt&revision=v1"),
        format!(
            r#"[{{"revision":"{second}","author":"Author One","description":"changeset: {second}\nsummary: Rename it\nuser: Author One <one@example.org>\ndate: Tue Nov 14 22:13:20 UTC 2023","version":"1/1"}}]"#
        )
    );
    server.get("/api/v1/annotation?path=/p/a.c&revision=v9").fails_with(404, "`v9`");
}

#[test]
fn projects_groups_and_the_system() {
    let tree = two_projects();
    let file = tree.scratch.path().join("site.toml");
    std::fs::write(&file, "[[groups]]\nname = \"core\"\npattern = \"p\"\n").unwrap();
    let server = tree.serve(&["--projects", "--config", file.to_str().unwrap()]);
    for (call, expected) in [
        ("projects", r#"["p","q"]"#),
        ("projects/indexed", r#"["p","q"]"#),
        ("projects/p/repositories", r#"["/p"]"#),
        ("projects/q/repositories", "[]"),
        ("projects/p/repositories/type", r#"["git"]"#),
        ("projects/p/files", r#"["/p/a.c","/p/doc/notes.txt"]"#),
        ("projects/p/property/indexed", "true"),
        ("repositories/property/type?repository=/p", "git"),
        ("groups", r#"["core"]"#),
        ("groups/core/allprojects", r#"["p"]"#),
        ("groups/core/pattern", "p"),
        ("suggest/popularity/p?field=full", "[]"),
        ("messages?tag=p", "[]"),
        ("system/ping", ""),
        ("system/version", concat!(env!("CARGO_PKG_VERSION"), " (srcdex)")),
    ] {
        assert_eq!(exact(&server, call), expected, "{call}");
    }
    assert_eq!(column(&server.api("search?q=add&group=core")["files"], "project"), "p p");
    let time = server.rest("system/indextime");
    assert!(
        time.as_str().is_some_and(|text| text.len() == 29 && text.ends_with(".000+00:00")),
        "{time}"
    );
    for (call, cause) in [
        ("projects/r/files", "no project is called `r`"),
        ("projects/p/property/colour", "no property `colour`"),
        ("repositories/property/type?repository=/q", "no repository"),
        ("groups/none/allprojects", "no group"),
        ("nothing", "this API has no /nothing"),
    ] {
        server.get(&format!("/api/v1/{call}")).fails_with(404, cause);
    }
}

/// What editor plug-ins and MCP servers send, with and without the usual prefix.
#[test]
fn the_requests_of_clients() {
    let tree = two_projects();
    for options in [&["--projects"][..], &["--projects", "--prefix", "/source"]] {
        let server = tree.serve(options);
        // One sends the web form's names, joins projects by commas, and has Basic credentials.
        let basic =
            [("authorization", "Basic dXNlcjpwbGFjZWhvbGRlcg=="), ("accept", "application/json")];
        for call in [
            "search?defs=add&projects=p,q",
            "suggest/config",
            "groups",
            "projects/p/repositories",
            "file/defs?path=p/a.c",
        ] {
            assert_eq!(server.get_with(&format!("/api/v1/{call}"), &basic).status, 200, "{call}");
        }
        assert_eq!(server.hits("defs=adder&projects=p,q&maxresults=10"), "/q/lib/b.py:1");
        assert_eq!(server.hits("refs=twice&projects=p%2Cq"), "/p/a.c:4");
        // One repeats projects, pages, has a token, and leaves out the leading slash.
        let bearer = [("authorization", "Bearer placeholder")];
        assert_eq!(server.get_with("/api/v1/projects/indexed", &bearer).json(), json!(["p", "q"]));
        assert_eq!(
            server.hits("symbol=add&projects=p&projects=q&maxresults=1&start=0&sort=fullpath"),
            "/p/a.c:1,5"
        );
        assert!(server.rest("list?path=q/lib")[0]["date"].is_i64());
        assert!(
            server
                .get_with("/api/v1/file/content?path=q/lib/b.py", &bearer)
                .text
                .starts_with("def")
        );
        // One quotes and escapes a selection, and finds its column by the markers.
        let answer =
            server.rest(&format!("search?full={}&projects=p", escaped(r#""q\->n = add\(1\)""#)));
        assert_eq!(answer["results"]["/p/a.c"][0]["line"], "  <b>q-&gt;n = add(1)</b> + add(2);");
    }
}
