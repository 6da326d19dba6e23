//! Texts that nobody would write.

use crate::{FIXTURES, analyse, language};

/// Runs both uses of the parser.
#[track_caller]
fn parse(name: &str, text: &[u8]) -> srcdex_syntax::Analysis {
    let summary = srcdex_summary::summarise(language(name), text).unwrap();
    for declaration in summary.declarations() {
        assert!(text.get(summary[declaration].name.range()).is_some());
    }
    analyse(name, text)
}

#[test]
fn damaged_fixtures_keep_the_invariants() {
    let noise: &[&[u8]] = &[
        b"\r", b"\n", b"\xff", b"\0", b"\"", b"'", b"`", b"{", b"}", b"(", b")", b"[", b"]", b"<",
        b">", b"/*", b"@", b"#", b":", b"\\", b"\t",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (name, source) in FIXTURES {
        for _ in 0..3000 {
            let mut text = source.as_bytes().to_vec();
            for _ in 0..random.usize(1..8) {
                let at = random.usize(..=text.len());
                let cut = at..text.len().min(at + random.usize(..20));
                let piece = match random.bool() {
                    true => noise[random.usize(..noise.len())],
                    false => &source.as_bytes()[random.usize(..source.len())..],
                };
                text.splice(cut, piece.iter().take(12).copied());
            }
            text.truncate(random.usize(..=text.len() * 2));
            parse(name, &text);
        }
    }
}

#[test]
fn an_error_leaves_the_rest_of_the_file() {
    let cases = [
        ("go", "package p\nfunc first( {\n\tx := [\n}\nfunc last() {}\n"),
        ("java", "class A {\n  void first() { int x = (; }\n  void last() {}\n}\n"),
        ("python", "def first():\n    x = = 1\ndef last(): pass\n"),
        ("rust", "fn first() { let x = (; }\nfn last() {}\n"),
    ];
    for (name, text) in cases {
        let analysis = parse(name, text.as_bytes());
        assert!(analysis.shortfall.is_some(), "{name}");
        assert_eq!(analysis.definitions.last().unwrap().name(text.as_bytes()), b"last", "{name}");
    }
}

#[test]
fn deep_nesting_fits_the_stack_of_a_thread() {
    let openings = [
        "(",
        "[",
        "{",
        "a(",
        "a.",
        "a + ",
        "!",
        "-",
        "&",
        "*",
        "A<",
        "[]",
        "a = ",
        "a ? b : ",
        "if a {} else ",
        "if (a) ",
        "mod a {",
        "class A {",
        "func() {",
        "func() ",
        "|a| ",
        "a -> ",
        "lambda: ",
        "not ",
        "a if b else ",
        "use a::{",
        "(A) ",
        "@A(",
        "struct { a ",
        "a: ",
        "#[cfg(not(",
        "m!{",
        "await ",
        "a @ ",
    ];
    let heads = ["", "x = ", "fn f() { let ", "func f() { ", "class A { A f() { ", "type A = "];
    let work = move || {
        for (name, _) in FIXTURES {
            for opening in openings {
                let closing: String = (opening.chars().rev())
                    .filter_map(|c| "([{<".find(c).map(|at| [')', ']', '}', '>'][at]))
                    .collect();
                for head in heads {
                    let text = [head, &opening.repeat(4000), "a", &closing.repeat(4000)];
                    parse(name, text.concat().as_bytes());
                }
            }
        }
        let stairs: String = (0..2000).map(|depth| " ".repeat(depth) + "def a():\n").collect();
        assert!(parse("python", stairs.as_bytes()).shortfall.is_some());
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}
