//! Completions, spellings and the file finder.

use serde_json::json;

use crate::harness::Tree;
use crate::{column, escaped};

fn tree() -> Tree {
    Tree::new(&[
        ("p/a.c", "int lantern_lit(void) { return lantern_oil; } // Landmark\n"),
        ("p/b.c", "int heron = lantern_oil;\n"),
        ("p/c.c", "int otter = lantern_oil + lantern_wick;\n"),
        ("q/lane-map.py", "lantern_glass = 1\n"),
    ])
}

#[test]
fn completes_words_fields_and_values() {
    let tree = tree();
    let server = tree.serve(&["--projects"]);
    let texts =
        |call: &str| column(&server.api(&format!("complete?{call}"))["completions"], "text");
    for (typed, expected) in [
        ("lante", "lantern_oil lantern_lit lantern_wick lantern_glass"),
        ("LAND", "Landmark"),
        ("refs:land", ""),
        ("defs:lan", "lantern_lit lantern_glass"),
        ("otter lante", "lantern_oil lantern_wick"),
        ("otter -lante", "lantern_oil lantern_wick"),
        ("otter OR defs:lantern_g", "lantern_glass"),
        ("-otter lantern_w", ""),
        ("(heron OR \"the lantern_w", "lantern_wick"),
        ("lang:python lante", "lantern_glass"),
        ("path:lane-", "lane-map"),
        ("pro", "project:"),
        ("project:", "p q"),
        ("x in:co", "code comment"),
        ("lang:pyt", "python"),
        ("", ""),
    ] {
        assert_eq!(texts(&format!("q={}", escaped(typed))), expected, "{typed}");
    }
    assert_eq!(texts("q=lante&project=q"), "lantern_glass");
    assert_eq!(texts("q=lante&n=1"), "lantern_oil");
    assert_eq!(texts("field=refs&refs=lante&full=heron"), "lantern_oil");
    let inside = server.api(&format!("complete?q={}&caret=11", escaped("é OR defs:herd x")));
    assert_eq!(inside["replace"], json!([10, 14]));
    server.get("/api/srcdex/v1/complete?q=a&caret=2").fails_with(400, "`caret` must be");
    server.get("/api/srcdex/v1/complete?q=a&field=colour").fails_with(400, "`field` must be");

    // Words of replaced content are still in some segment.
    tree.write("p/c.c", "int otter;\n");
    tree.run(&["index"]);
    assert_eq!(texts("q=lantern_w"), "");
}

#[test]
fn completes_the_words_of_commits() {
    let tree = tree();
    tree.commit("p", "Polish the Lantern");
    tree.commit("q", "Polite glass");
    let commit =
        |arguments: &[&str]| tree.git("p", &[&["commit", "--allow-empty"], arguments].concat());
    commit(&["--message", "Poll it"]);
    let server = tree.serve(&["--projects"]);
    commit(&["--amend", "--message", "Polish again"]);
    tree.run(&["index"]);
    let completions = &server.api("complete?q=hist:POL")["completions"];
    assert_eq!(
        [column(completions, "text"), column(completions, "count")],
        ["polish polite", "2 1"]
    );
    assert_eq!(
        server.rest("suggest?field=hist&hist=pol&projects[]=q")["suggestions"],
        json!([{"phrase": "polite", "projects": ["q"], "score": 1}])
    );
}

#[test]
fn suggests_as_opengrok_does() {
    let server = tree().serve(&["--projects"]);
    let answer = server
        .rest("suggest?projects[]=p&projects%5B%5D=q&field=full&caret=9&full=int+lante&defs=");
    assert_eq!(
        answer["suggestions"][0],
        json!({"phrase": "lantern_oil", "projects": ["p"], "score": 3})
    );
    let identifier = answer["identifier"].as_str().unwrap();
    assert!(identifier.len() == 10 && identifier.starts_with("lante"), "{answer}");
    assert_eq!(
        (&answer["queryText"], &answer["partialResult"]),
        (&json!(format!("int {identifier}")), &json!(false))
    );
    assert_eq!(
        column(&server.rest("suggest?field=full&full=Land")["suggestions"], "phrase"),
        "landmark"
    );
    assert_eq!(
        column(&server.rest("suggest?field=defs&defs=lan&projects[]=q")["suggestions"], "phrase"),
        "lantern_glass"
    );
    server.get("/api/v1/suggest?full=a").fails_with(400, "`field` is missing");
    server.get("/api/v1/suggest?field=type&type=c").fails_with(400, "not `type`");
    server.get("/api/v1/suggest?field=full&full=a&caret=-1").fails_with(400, "`caret`");
    assert!(server.get("/api/v1/suggest/config").text.starts_with(r#"{"enabled":true,"maxResults":10,"minChars":0,"allowedProjects":null,"maxProjects":32767,"#));
}

#[test]
fn suggests_spellings_when_nothing_matches() {
    let server = tree().serve(&["--projects"]);
    let spellings =
        |call: &str| server.api(&format!("search?facets=1&{call}"))["suggestions"].clone();
    assert_eq!(spellings("q=heron+lantren_oil")[0], "lantern_oil");
    assert_eq!(spellings("defs=Heron"), json!(["heron"]));
    assert_eq!(spellings("q=heron+otter"), json!([]));
    assert_eq!(spellings("q=herom&project=q"), json!([]));
}

#[test]
fn finds_files_by_letters_of_their_paths() {
    let paths = [
        "core/SelectionDAG.cpp",
        "core/SelectionDAGDumper.cpp",
        "dag/notes",
        "net/tcp.c",
        "net/tcp_input.c",
        "tools/cp.c",
        "é/naïve.txt",
    ];
    let server = Tree::new(&paths.map(|path| (path, "x\n"))).serve(&[]);
    let find = |text: &str| server.api(&format!("find?n=2&q={}", escaped(text)));
    for (text, expected) in [
        ("tcp", "net/tcp.c net/tcp_input.c"),
        ("tcpin", "net/tcp_input.c"),
        ("SELDAG", "core/SelectionDAG.cpp core/SelectionDAGDumper.cpp"),
        ("dump core", "core/SelectionDAGDumper.cpp"),
        ("net/tcp.c", "net/tcp.c net/tcp_input.c"),
        ("pct", ""),
    ] {
        assert_eq!(column(&find(text)["files"], "path"), expected, "{text}");
    }
    assert_eq!(find("")["total"], 7);
    assert_eq!(find("ïve")["files"][0]["matches"], json!([[4, 7]]));
}
