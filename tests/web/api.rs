//! Our own JSON API.

use serde_json::{Value, json};
use srcdex_api::search::{QueryText, SearchRequest};
use srcdex_api::{RowLimits, Service, collect};

use crate::harness::Tree;
use crate::{column, escaped, two_projects};

#[test]
fn search_gives_ranges_and_revisions() {
    let server = two_projects().serve(&["--projects", "--rev", "v*"]);
    assert_eq!(
        server.api("search?q=refs:add+lang:c&lines=1"),
        json!({
            "query": "+refs:add +lang:c", "total": 1, "facets": null, "suggestions": [], "notices": [], "gaps": [],
            "files": [{
                "project": "p", "path": "a.c", "address": "/p/a.c", "language": "c", "revisions": [],
                "lines": [{"line": 1, "text": "int add(int x) {", "matches": [[4, 7]], "offset": 0, "cut": false, "scope": "add", "kind": "function"}],
                "more_lines": true, "commits": [], "total_commits": 0,
            }],
        })
    );
    assert_eq!(server.api("search?q=subtract&rev=v1")["total"], 0);
    let old = server.api("search?q=how&rev=v1&facets=true");
    assert_eq!(
        (&old["files"][0]["revisions"], column(&old["facets"]["folders"], "files")),
        (&json!(["v1"]), String::new())
    );
    assert_eq!(
        server.api("search?q=hist:subtraction")["files"][0]["commits"][0]["matches"],
        json!([[8, 19]])
    );
    assert_eq!(server.api("file?path=/p/doc/notes.txt&rev=v1")["lines"], json!(["how to add"]));
    assert_eq!(
        column(&server.api("find?q=notes&project=p&rev=v1")["files"], "path"),
        "doc/notes.txt"
    );
    assert_eq!(column(&server.api("complete?q=rev:")["completions"], "text"), "v1");
    assert_eq!(column(&server.api("status")["projects"][0]["revisions"], "name"), "v1");
}

#[test]
fn facets_count_every_file_and_narrow_to_just_those() {
    let paths = [
        "p/src/a[1]/x.c",
        "p/src/a[1]/y/z.py",
        "p/src/a[1]-b/x.c",
        "p/src/top.c",
        "q/one/x.c",
        "q/two/x.txt",
    ];
    let tree = Tree::new(&paths.map(|path| (path, "pebble\n")));
    tree.write("p/other/none.c", "stone\n");
    let server = tree.serve(&["--projects"]);
    let facets = server.api("search?q=pebble&facets=true&n=1")["facets"].clone();
    let counts = |list: &str, name: &str| {
        format!("{}: {}", column(&facets[list], name), column(&facets[list], "files"))
    };
    assert_eq!(counts("languages", "name"), "c python text: 4 1 1");
    assert_eq!(counts("projects", "name"), "p q: 4 2");
    assert_eq!(counts("folders", "path"), "src/a[1] src/a[1]-b one two: 2 1 1 1");
    for (list, key, name) in [
        ("languages", "lang", "name"),
        ("projects", "project", "name"),
        ("folders", "folder", "path"),
    ] {
        for facet in facets[list].as_array().unwrap() {
            let call = format!("search?q=pebble&{key}={}", escaped(facet[name].as_str().unwrap()));
            assert_eq!(server.api(&call)["total"], facet["files"], "{facet}");
        }
    }
}

/// Over many chunks, with several terms, so that each term's reading stops at another place.
#[test]
fn capped_rows_are_the_first_of_all_rows() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut word = || {
        ["red", "red green", "blue", "green\nblue"]
            .get(random.usize(..150))
            .unwrap_or(&"filler text")
    };
    let text: String = (0..6000).map(|_| format!("{} {}\n", word(), word())).collect();
    let server = Tree::new(&[("a.txt", text)]).serve(&[]);
    for query in ["red", "red OR blue", "\"green blue\" red", "\"blue red\"~9", "re:/gre+n/ blue"] {
        let file = |rows: usize| {
            let row_limits = RowLimits { rows, ..RowLimits::default() };
            let request =
                SearchRequest { row_limits, ..SearchRequest::new(QueryText::Text(query.into())) };
            let (mut files, _) =
                collect(|sink| server.remote(None).search(&request, sink)).unwrap();
            files.remove(0)
        };
        let every_row = file(usize::MAX).rows;
        for rows in [0, 1, 7, 40, every_row.len() - 1, every_row.len()] {
            let capped = file(rows);
            assert_eq!(capped.rows, every_row[..rows.min(every_row.len())], "{query} {rows}");
            assert_eq!(capped.has_more, rows < every_row.len(), "{query} {rows}");
        }
    }
}

#[test]
fn a_file_lists_its_best_lines_and_for_opengrok_its_first() {
    let text = "// tea\n".repeat(12) + "int tea;\n";
    let server = Tree::new(&[("a.c", text)]).serve(&[]);
    let file = &server.api("search?q=tea&lines=2")["files"][0];
    assert_eq!(column(&file["lines"], "line"), "1 13");
    assert_eq!(file["more_lines"], true);
    let page = server.get("/search?full=tea").text;
    assert!(page.contains("a.c#13\"") && !page.contains("a.c#10\""));
    assert_eq!(server.hits("full=tea&maxhitsperfile=2"), "/proj/a.c:1,2");
}

#[test]
fn grep_finds_lines_with_context() {
    let server = two_projects().serve(&["--projects"]);
    let places = |call: &str| {
        let answer = server.api(&format!("grep?{call}"));
        let files = answer["files"].as_array().unwrap().iter();
        let files = files.map(|file| {
            format!("{}:{}", file["path"].as_str().unwrap(), column(&file["lines"], "line"))
        });
        files.chain((answer["more"] == true).then(|| "more".into())).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(places("pattern=add"), "a.c:1 5, doc/notes.txt:1, lib/b.py:1 2");
    assert_eq!(places("pattern=add&n=3"), "a.c:1 5, doc/notes.txt:1, more");
    assert_eq!(
        places("pattern=ADD&case=no&word=1&path=/q&path=/p/doc"),
        "doc/notes.txt:1, lib/b.py:2"
    );
    assert_eq!(places("pattern=add(1)&fixed=1&context=1"), "a.c:4 5 6");
    assert_eq!(places("pattern=add%5Cs%2Band&multiline=1"), "doc/notes.txt:1");
    assert_eq!(
        server.api("grep?pattern=add.%5Cd")["files"][0]["lines"][0]["matches"],
        json!([[9, 14], [18, 23]])
    );
}

#[test]
fn files_outlines_and_folders() {
    let server = two_projects().serve(&["--projects"]);
    let part = server.api("file?path=/p/a.c&line=3&n=2");
    assert_eq!(
        (&part["total"], &part["lines"]),
        (&json!(6), &json!(["}", "int twice(struct q *q) {"]))
    );
    assert_eq!(server.api("file?path=/p/a.c&line=9")["lines"], json!([]));
    assert_eq!(
        server.api("outline?path=/p/a.c")["symbols"][0],
        json!({"name": "add", "kind": "function", "line": 1, "end_line": 3, "container": null, "signature": "(int x)"})
    );
    assert_eq!(
        column(&server.api("outline?path=/p/a.c&all=true")["symbols"], "name"),
        "add x twice q"
    );
    assert_eq!(column(&server.api("tree")["entries"], "lines"), "8 2");
    let entries = &server.api("tree?path=/q")["entries"];
    assert_eq!(
        [column(entries, "name"), column(entries, "folder"), column(entries, "lines")],
        ["lib logo.bin", "true false", "2 null"]
    );
    let status = server.api("status");
    assert_eq!(
        (&status["ready"], &status["indexing"], column(&status["projects"], "files")),
        (&json!(true), &Value::Null, "2 2".into())
    );
}

#[test]
fn history() {
    let (tree, [first, second, third]) = crate::two_projects_and_commits();
    let server = tree.serve(&["--projects"]);
    let log = |call: &str| {
        let answer = server.api(&format!("log?{call}"));
        format!("{} {}", column(&answer["commits"], "commit"), answer["more"])
    };
    assert_eq!(log("path=/p/a.c"), format!("{second} {first} false"));
    assert_eq!(log("path=/p&start=1&n=1"), format!("{second} true"));
    assert_eq!(log("path=/p&grep=mention&author=one"), format!("{third} false"));
    let commit = server.api("commit?path=/p&rev=v1");
    assert_eq!(
        commit["author"],
        json!({"name": "Author One", "email": "one@example.org", "date": "2023-11-14T22:13:20+00:00"})
    );
    assert_eq!(
        [column(&commit["files"], "change"), column(&commit["files"], "old_path")],
        ["renamed added", "old.c null"]
    );
    let diff = server.api("diff?path=/p&to=HEAD");
    assert_eq!(
        (&diff["from"], &diff["files"][0]["hunks"][0]["lines"]),
        (&json!(second), &json!([" how to add", "+and subtract"]))
    );
    assert_eq!(server.api(&format!("diff?path=/p&to={first}"))["from"], Value::Null);
    assert_eq!(
        column(&server.api(&format!("diff?path=/p/doc&from={first}&to=HEAD"))["files"], "change"),
        "added"
    );
    assert_eq!(
        server.api("blame?path=/p/a.c&line=3&n=1")["lines"],
        json!([{"line": 3, "text": "}", "commit": first, "original_path": "old.c", "original_line": 3}])
    );
}

#[test]
fn bad_parameters_name_their_cause() {
    let server = two_projects().serve(&["--projects"]);
    for (call, status, cause) in [
        ("search", 400, "`q` is missing"),
        ("search?q=a)", 400, "position"),
        ("search?q=a&n=0", 400, "`n` must be a whole number from 1 to 1000"),
        ("search?q=a&start=99999999999999999999", 400, "`start`"),
        ("search?q=a&sort=size", 400, "`sort` must be"),
        ("search?q=a&lang=klingon", 400, "`klingon`"),
        ("search?q=a&facets=maybe", 400, "`facets` must be true or false"),
        ("search?q=file:[", 400, "message"),
        ("grep", 400, "`pattern` is missing"),
        ("grep?pattern=(", 400, "unclosed group"),
        ("grep?pattern=a&case=upper", 400, "`case`"),
        ("grep?pattern=a&path=/p/none", 404, "/p/none"),
        ("file", 400, "`path` is missing"),
        ("file?path=/", 400, "project's name"),
        ("file?path=/p/doc", 404, "is a folder"),
        ("file?path=/q/logo.bin", 404, "no indexed text"),
        ("file?path=/p/a.c&rev=v1", 404, "no indexed revision"),
        ("tree?path=/p/a.c", 400, "is a file"),
        ("log?path=/q", 404, "message"),
        ("log?path=/p/a.c&lines=99", 400, "no such lines"),
        ("commit?path=/p", 400, "`rev` is missing"),
        ("commit?path=/p&rev=--help", 404, "`--help`"),
        ("diff?path=/p&to=HEAD&from=v9", 404, "`v9`"),
        ("blame?path=/p/a.c&line=99", 400, "no such lines"),
        ("nothing", 404, "this API has no"),
    ] {
        server.get(&format!("/api/srcdex/v1/{call}")).fails_with(status, cause);
    }
}

/// Whether `value` has just the keys and the types that `schema` gives it.
fn conforms(value: &Value, schema: &Value, document: &Value) -> bool {
    fn properties<'a>(schema: &'a Value, document: &'a Value) -> Vec<(&'a String, &'a Value)> {
        let named = schema["$ref"].as_str().and_then(|name| document.pointer(&name[1..]));
        let parts = schema["allOf"].as_array().into_iter().flatten().chain(named);
        let direct = schema["properties"].as_object().into_iter().flatten();
        direct.chain(parts.flat_map(|part| properties(part, document))).collect()
    }
    let has_type = |name: &str| schema["type"].to_string().contains(name);
    match (value, schema["$ref"].as_str(), schema["oneOf"].as_array()) {
        (_, Some(name), _) => conforms(value, document.pointer(&name[1..]).unwrap(), document),
        (_, _, Some(choices)) => choices.iter().any(|choice| conforms(value, choice, document)),
        (Value::Object(fields), ..) => {
            let declared = properties(schema, document);
            let has = |(name, property): &(&String, &Value)| {
                fields.get(*name).is_some_and(|value| conforms(value, property, document))
            };
            declared.len() == fields.len() && declared.iter().all(has)
        }
        (Value::Array(items), ..) => {
            items.iter().all(|item| conforms(item, &schema["items"], document))
        }
        (Value::Null, ..) => has_type("null"),
        (Value::Bool(_), ..) => has_type("boolean"),
        (Value::Number(_), ..) => has_type("integer"),
        (Value::String(_), ..) => has_type("string"),
    }
}

#[test]
fn every_answer_is_as_the_openapi_document_says() {
    let server = two_projects().serve(&["--projects"]);
    let document = server.api("openapi.json");
    let calls = [
        "blame?path=/p/a.c",
        "builds?path=/p/a.c",
        "callees?name=twice",
        "callers?name=add&depth=2",
        "commit?path=/p&rev=v1",
        "complete?q=ad",
        "definition?path=/p/a.c&line=5&column=10",
        "diff?path=/p&to=HEAD",
        "file?path=/p/a.c",
        "find?q=a",
        "grep?pattern=add",
        "hierarchy?name=add",
        "log?path=/p&files=1",
        "outline?path=/p/a.c",
        "references?path=/p/a.c&line=1&column=5",
        "search?q=add+OR+hist:adder&facets=1",
        "status?",
        "trace?text=add%2B0x1/0x2",
        "tree?path=/q",
    ];
    assert_eq!(document["paths"].as_object().unwrap().len(), calls.len());
    for call in calls {
        let operation = &document["paths"][format!("/{}", call.split('?').next().unwrap())]["get"];
        let schema = &operation["responses"]["200"]["content"]["application/json"]["schema"];
        assert!(conforms(&server.api(call), schema, &document), "{call}: {schema}");
    }
}

#[test]
fn a_binary_match_beyond_the_limit_is_no_gap() {
    let with_nul = "char separator = '\0';\nint tea;\n";
    let server =
        Tree::new(&[("a.c", with_nul), ("b.txt", "tea\ntea\ntea\n"), ("c.c", with_nul)]).serve(&[]);
    let gaps = |limit: usize| {
        let answer = server.api(&format!("grep?pattern=tea&n={limit}"));
        Vec::from_iter(answer["gaps"].as_array().unwrap().iter().map(|gap| gap["path"].clone()))
    };
    assert_eq!(gaps(1), ["a.c"]);
    assert_eq!(gaps(9), ["a.c", "c.c"]);
}
