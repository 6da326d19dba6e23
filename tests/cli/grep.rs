//! `srcdex grep`: its flags and its output, which are ripgrep's.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::Tree;

fn tree() -> Tree {
    Tree::indexed(&[
        ("a.c", "grab(p);\n\ndrop(p);\ndropped\nx\ny\nDrop drop\n"),
        ("lib/b.rs", "drop"),
        ("lib/deep/.c.txt", "no\ndrop\r\n"),
    ])
}

#[test]
fn flags() {
    let tree = tree();
    for (arguments, expected) in [
        ("grab", "a.c:grab(p);\n"),
        ("-nF p); a.c", "1:grab(p);\n3:drop(p);\n"),
        ("-cw drop", "a.c:2\nlib/b.rs:1\nlib/deep/.c.txt:1\n"),
        ("-lx drop", "lib/b.rs\n"),
        ("-lx --crlf drop", "lib/b.rs\nlib/deep/.c.txt\n"),
        ("-nv -e p -e ^$ a.c", "5:x\n6:y\n"),
        ("-oi -m3 d\\w+ a.c", "drop\ndropped\nDrop\ndrop\n"),
        ("-n -m1 -A2 drop a.c", "3:drop(p);\n4:dropped\n5-x\n"),
        ("-oS Drop", "a.c:Drop\n"),
        ("--count-matches -S drop a.c", "4\n"),
        ("--count-matches -i -s drop a.c", "3\n"),
        ("-nU grab\\(p\\);\\s+drop", "a.c:1:grab(p);\na.c:2:\na.c:3:drop(p);\n"),
        ("-n -A1 -e grab -e ^y a.c", "1:grab(p);\n2-\n--\n6:y\n7-Drop drop\n"),
        ("-C1 drop lib", "lib/b.rs:drop\n--\nlib/deep/.c.txt-no\nlib/deep/.c.txt:drop\r\n"),
        ("--heading -n drop lib", "lib/b.rs\n1:drop\n\nlib/deep/.c.txt\n2:drop\r\n"),
        ("--vimgrep -i drop\\b a.c", "a.c:3:1:drop(p);\na.c:7:1:Drop drop\na.c:7:6:Drop drop\n"),
        ("-l drop -g *.rs -g *.txt", "lib/b.rs\nlib/deep/.c.txt\n"),
        ("-l drop -g !deep", "a.c\nlib/b.rs\n"),
        ("-l drop -g !deep ./lib/deep", "lib/deep/.c.txt\n"),
        ("-l drop -t rust", "lib/b.rs\n"),
        ("-l0 drop -T c -T txt", "lib/b.rs\0"),
        (
            "--color always -n ra",
            "\x1b[0m\x1b[35ma.c\x1b[0m:\x1b[0m\x1b[32m1\x1b[0m:g\x1b[0m\x1b[1m\x1b[31mra\x1b[0mb(p);\n",
        ),
        ("-q drop", ""),
    ] {
        let run = tree.run(&["grep"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>());
        assert_eq!((run.status, &*run.out, &*run.err), (0, expected, ""), "{arguments}");
    }
    assert_eq!(tree.run(&["grep", "absent"]).status, 1);
}

#[test]
fn json_has_one_message_for_a_match_over_lines() {
    let messages = tree().run(&["grep", "--json", "-U", r"grab\(p\);\s+drop"]).json();
    let types: Vec<_> = messages.iter().map(|message| message["type"].as_str().unwrap()).collect();
    assert_eq!(types, ["begin", "match", "end", "summary"]);
    let submatches = [json!({"match": {"text": "grab(p);\n\ndrop"}, "start": 0, "end": 14})];
    assert_eq!(
        messages[1]["data"],
        json!({"path": {"text": "a.c"}, "lines": {"text": "grab(p);\n\ndrop(p);\n"}, "line_number": 1, "absolute_offset": 0, "submatches": submatches})
    );
    assert_eq!(messages[3]["data"]["stats"]["matched_lines"], 3);
}

#[test]
fn case_folding_is_unicodes() {
    let tree = Tree::indexed(&[
        ("a", "300 \u{212a}elvin\n"),
        ("b", "Maſt\n"),
        ("c", "ΟΔΟΣ ПРИВЕТ\n"),
        ("d", "٣٤ cups\n"),
    ]);
    for (pattern, path) in
        [("kelvin", "a\n"), ("mast", "b\n"), ("οδος привет", "c\n"), (r"\d\d cups", "d\n")]
    {
        assert_eq!(tree.out(&["grep", "-il", pattern]), path, "{pattern}");
    }
}

#[test]
fn errors_say_what_to_do() {
    let tree = tree();
    tree.run(&["grep", "ab(c"]).fails_with("ab(c\n      ^");
    tree.run(&["grep", r"a\nb"]).fails_with("-U");
    tree.run(&["grep", "-t", "nope", "a"]).fails_with("--type-list");
    let partly = tree.run(&["grep", "grab", "missing", "a.c"]);
    partly.fails_with("missing: no such file");
    assert_eq!(partly.out, "a.c:grab(p);\n");
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let tree = Tree::indexed(&[("a", "a line of text\n".repeat(100_000))]);
    for command in ["grep", "search"] {
        let mut child = tree
            .command("", &[command, "line"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &[][..]));
    }
}

/// Counts of work stand in for timings, which no test can rely on.
#[test]
fn the_index_rules_out_nearly_every_chunk() {
    let mut random = fastrand::Rng::with_seed(4);
    let words =
        ["if", "(", ")", "!", "page", "out", "of", "memory", "->", "len", ">", "=", "12", ";\n"];
    let mut noise = || {
        (0..40_000)
            .map(|_| format!("{} x ", words[random.usize(..words.len())]))
            .collect::<String>()
    };
    let needles = "if (!page) old_kettle_count >>= 10.0.0.1/8; // Out Of Memory\n";
    let tree = Tree::indexed(&[("a", noise()), ("b", noise() + needles + &noise())]);
    for pattern in [
        "ettle_co",
        r"if \(!page\)",
        ">>=",
        "(?i)out of memory",
        r"\w+_(pot|kettle)_",
        r"\d+\.\d+\.\d+/\d",
    ] {
        let run = tree.run(&["grep", "-c", "--explain", pattern]);
        assert!(run.out == "b:1\n" && run.err.contains(", 1 chunks,"), "{pattern}: {run:#?}");
    }
}
