//! The query language, from the command line.

use std::time::{Duration, UNIX_EPOCH};

use serde_json::json;

use crate::Tree;

#[test]
fn exact_text_and_regexes() {
    let tree = Tree::indexed(&[
        ("a.c", "m = 4 << 12;"),
        ("b.c", "m = 4 << (12 - k);"),
        ("gear", "gear = \"turbo\"\nturbo = 1\n"),
        ("birds", "amber falcon\namber heron\n"),
        ("kettle.c", "int old_kettle_count;"),
        ("lamps", "Lantern:\nlantern:\nLANTERN:\n"),
        ("cache.c", "// 清空缓存队列\n// 调用flush函数\n"),
    ]);
    tree.check(&[
        (r#"text:"4 << 12""#, "a.c:1"),
        (r#"text:"\"turbo\"""#, "gear:1"),
        ("re:/amb[e]r fal.on/", "birds:1"),
        ("re:/(?s)falcon.amber/", "birds:1 birds:2"),
        (r"re:/falcon\namber/", "birds:1 birds:2"),
        (r#"text:"Lantern:""#, "lamps:1"),
        (r#"text:"Lantern:" case:no"#, "lamps:1 lamps:2 lamps:3"),
        (r#"text:"lantern:""#, "lamps:1 lamps:2 lamps:3"),
        (r#"text:"lantern:" case:yes"#, "lamps:2"),
        ("缓存", "cache.c:1"),
        ("text:缓存", "cache.c:1"),
        ("flush", "cache.c:2"),
        ("kettle", ""),
    ]);
    let marked = tree.out(&["search", "--color", "always", "text:kettle"]);
    assert!(marked.ends_with("int old_\x1b[0m\x1b[1m\x1b[31mkettle\x1b[0m_count;\n"), "{marked:?}");
}

#[test]
fn a_word_after_much_noise_is_found() {
    let mut random = fastrand::Rng::with_seed(3);
    let noise: String =
        (0..5000 * 61).map(|at| if at % 61 == 60 { '\n' } else { random.alphabetic() }).collect();
    Tree::indexed(&[("noise", noise + "marker: quokka_end")])
        .check(&[("quokka_end", "noise:5001")]);
}

#[test]
fn opengroks_operators() {
    let tree = Tree::indexed(&[
        ("a", "red fox\njumps over\nthe dog\n"),
        ("b", "fox red\n"),
        ("c", "red, \"quick\" fox 1.5\n"),
        ("d", "a lone dog->tail\n"),
    ]);
    tree.check(&[
        ("red dog", "a:1 a:3"),
        ("jumps OR lone", "a:2 d:1"),
        ("red -dog", "b:1 c:1"),
        ("-dog", ""),
        ("jumps over OR dog", "a:2 a:3"),
        (r#""red fox""#, "a:1"),
        (r#""fox jumps""#, "a:1 a:2"),
        (r#""red fox"~1"#, "a:1"),
        (r#""red fox"~2"#, "a:1 b:1 c:1"),
        (r#""quick fox""#, "c:1"),
        (r#""dog->tail""#, "d:1"),
        ("ju*s", "a:2"),
        ("*uic?", "c:1"),
        ("/l.n./", "d:1"),
        ("jmups~1", "a:2"),
        ("[lone TO over}", "d:1"),
        ("1.5", "c:1"),
        (r"\. fox", ""),
        ("tail^2", "d:1"),
        ("nosuch:fox", ""),
        ("*:* -red", "d"),
    ]);
}

#[test]
fn fields_of_the_file() {
    let tree = Tree::indexed(&[
        ("lib/tool.ko", "x"),
        ("x.ko/readme", "x"),
        ("tool.ko.txt", "x"),
        ("src/util/main.c", "int x;"),
        ("src/shape.h", "namespace n { class Shape { public: int x; }; }"),
        ("logo.png", "\0x"),
    ]);
    tree.check(&[
        ("file:*.ko", "lib/tool.ko"),
        ("file:src/*.h", "src/shape.h"),
        ("file:util/", "src/util/main.c"),
        ("file:/util/", ""),
        ("path:.c", "src/util/main.c"),
        ("path:util/src", "src/util/main.c"),
        (r#"path:"util src""#, ""),
        ("path:logo", "logo.png"),
        ("type:c", "src/shape.h src/util/main.c"),
        ("type:file", "logo.png"),
        ("x lang:cpp", "src/shape.h:1"),
        ("int project:pro*", "src/shape.h:1 src/util/main.c:1"),
        ("int project:other", ""),
    ]);
}

#[test]
fn places_and_kinds() {
    let source =
        "/* tea */\nchar *s = \"tea\";\nint tea(void) {\n  int pot;\n}\nstruct pot { int x; };\n";
    Tree::indexed(&[("a.c", source)]).check(&[
        ("tea in:comment", "a.c:1"),
        ("text:te in:string", "a.c:2"),
        ("tea in:code", "a.c:3"),
        ("tea -in:code", "a.c:1 a.c:2"),
        ("re:/t.a/ in:(code OR string)", "a.c:2 a.c:3"),
        ("defs:pot", "a.c:4 a.c:6"),
        ("defs:pot kind:struct", "a.c:6"),
        ("defs:pot -kind:struct", "a.c:4"),
        ("defs:pot kind:macro", ""),
        ("kind:function", "a.c:3"),
        ("refs:int", ""),
        ("refs:Tea", ""),
    ]);
}

#[test]
fn definitions_come_first_and_source_before_the_rest() {
    let call = "void f(void) { brew(); brew(); }\n";
    let tree = Tree::indexed(&[
        ("a/tests/use.c", call),
        ("b/vendor/use.c", call),
        ("c/table.c", &format!("/* Generated: do not edit. */\n{call}")),
        ("d/use.c", call),
        ("e/pot.c", "void brew(void) {}\n"),
    ]);
    for query in ["brew", "refs:brew", "text:brew", "bre*"] {
        assert!(tree.out(&["search", "-l", query]).starts_with("e/pot.c\nd/use.c\n"), "{query}");
    }
    let limited = tree.run(&["search", "--limit", "1", "brew"]);
    assert_eq!(
        (&*limited.out, &*limited.err),
        ("e/pot.c:1:void brew(void) {}\n", "srcdex: showing 1 of 5 files\n")
    );
}

#[test]
fn boosts_and_sort_orders() {
    let tree = Tree::new(&[("a", "tea"), ("b", "pot"), ("c", "tea")]);
    for (name, seconds) in [("a", 2000), ("b", 1000), ("c", 3000)] {
        let file = std::fs::File::options().write(true).open(tree.root.join(name)).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
    }
    tree.index(&[]);
    assert_eq!(tree.out(&["search", "-l", "tea OR pot^3"]), "b\na\nc\n");
    assert_eq!(tree.out(&["search", "-l", "--sort", "fullpath", "tea OR pot^3"]), "a\nb\nc\n");
    assert_eq!(tree.out(&["search", "-l", "--sort", "lastmodtime", "tea OR pot"]), "c\na\nb\n");
    tree.check(&[("date:[19700101003000000 TO 19700101004000000]", "a")]);
}

#[test]
fn output_forms() {
    let tree = Tree::indexed(&[("a.c", "int go(void) {\n  /* é */ int tea;\n  return tea;\n}\n")]);
    assert_eq!(tree.out(&["search", "tea"]), "a.c:2:  /* é */ int tea;\na.c:3:  return tea;\n");
    assert_eq!(tree.out(&["search", "--count", "tea"]), "a.c:2\n");
    assert_eq!(
        tree.run(&["search", "--json", "defs:tea"]).json(),
        [
            json!({"project": "proj", "path": "a.c", "line": 2, "column": 15, "text": "  /* é */ int tea;", "scope": "go", "kind": "local"})
        ]
    );
    let explained = tree.run(&["search", "--explain", "Tea go"]).err;
    assert!(
        explained.starts_with("query: +full:tea +full:go\n") && explained.contains(" 1 chunks, "),
        "{explained}"
    );
}

#[test]
fn faulty_queries_say_what_to_do() {
    let tree = Tree::indexed(&[("a.c", "x = a[0];\ny = a;\n")]);
    let pasted = tree.run(&["search", "a[0]"]);
    assert!(pasted.out == "a.c:1:x = a[0];\n" && pasted.err.contains("read as code"), "{pasted:?}");
    tree.run(&["search", "re:/ab(c/"]).fails_with("re:/ab(c/\n      ^");
    tree.run(&["search", "x kind:funtion"]).fails_with("function");
    tree.run(&["search", "file:a[b"]).fails_with("is no glob");
}

#[test]
fn a_phrase_is_found_across_any_gap() {
    let files: Vec<_> = (4080..4100)
        .map(|at| {
            (
                at.to_string(),
                format!("{} red\n{}Fox den", "x".repeat(at), "\n".repeat(at % 2 * 9000)),
            )
        })
        .collect();
    let tree =
        Tree::indexed(&files.iter().map(|(name, text)| (&name[..], text)).collect::<Vec<_>>());
    assert_eq!(tree.out(&["search", "-l", r#""red fox den""#]).lines().count(), files.len());
}

/// Counts of work stand in for timings, which no test can rely on.
#[test]
fn a_page_reads_only_its_own_files_and_counts_all() {
    let tree = Tree::empty();
    for n in 0..300 {
        let filler: String =
            (0..if n % 50 == 0 { 3000 } else { 9 }).map(|k| format!("int v{n}_{k};\n")).collect();
        tree.write(format!("f{n:03}.c"), format!("struct pot{n} {{ int spin_lock; }};\n{filler}"));
    }
    tree.index(&[]);
    for (query, most_blocks) in
        [("struct", 1), ("refs:spin_lock", 1), ("defs:pot*", 7), ("*_lock", 12)]
    {
        let page = tree.run(&["search", "--limit", "5", "--explain", query]);
        let unlimited = tree.out(&["search", query]);
        let blocks = page
            .err
            .split_once("read: ")
            .and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
        assert!(
            page.err.contains("matched: 300 files") && page.err.contains(", 5 chunks,"),
            "{page:#?}"
        );
        assert!(blocks.is_some_and(|blocks: usize| blocks <= most_blocks), "{page:#?}");
        // A file that matches in a small part of itself comes last.
        assert!(
            unlimited.starts_with(&page.out)
                && unlimited.lines().last().unwrap().starts_with("f250.c"),
            "{query}"
        );
    }
}

#[test]
fn a_fuzzy_term_skips_most_of_a_large_vocabulary_and_misses_nothing() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut word = |_| {
        let stem = random.choice(["", "", "register_", "zzz_", "ééé"]).unwrap();
        let length = random.usize(2..9);
        stem.to_owned() + &String::from_iter((0..length).map(|_| random.char('a'..='f')))
    };
    let words: Vec<String> = (0..40_000).map(&mut word).collect();
    let tree = Tree::indexed(&[("a", words.join("\n"))]);
    for (term, edits) in
        [("abcdef", 2), ("fad", 1), ("zz_abc", 2), ("éébead", 2), ("register_face", 2)]
    {
        let near = srcdex_query::Pattern::Fuzzy { term: term.into(), edits }.matcher(true).unwrap();
        let lines = (1..).zip(&words).filter(|(_, word)| near.matches(word));
        let expected: String = lines.map(|(line, word)| format!("a:{line}:{word}\n")).collect();
        assert!(
            !expected.is_empty() && tree.out(&["search", &format!("{term}~{edits}")]) == expected
        );
    }
    let blocks = |query| {
        let explanation = tree.run(&["search", "-l", "--explain", query]).err;
        explanation
            .split("read: ")
            .nth(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .parse::<usize>()
            .unwrap()
    };
    assert!(blocks("abcdef~2") * 3 < blocks("full:/.*/") * 2);
}
