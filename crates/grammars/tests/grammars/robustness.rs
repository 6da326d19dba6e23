//! Limits, and texts that nobody would write.

use std::time::Duration;

use srcdex_grammars::{Parser, language_names};

use crate::definitions::FIXTURES;
use crate::{analyse, check};

#[test]
fn a_parser_can_move_to_another_thread() {
    let mut parser = Parser::default();
    let analysis = std::thread::spawn(move || parser.analyse("go", b"package p", Duration::MAX));
    assert!(analysis.join().unwrap().is_some());
}

#[test]
fn an_unknown_language_gives_nothing() {
    assert_eq!(Parser::default().analyse("c", b"int a;", Duration::MAX), None);
}

#[test]
fn syntax_errors_are_reported() {
    let mut parser = Parser::default();
    parser.analyse("rust", b"fn (", Duration::MAX);
    assert!(parser.had_syntax_error());
    for (language, source, _) in FIXTURES {
        parser.analyse(language, source.as_bytes(), Duration::MAX);
        assert!(!parser.had_syntax_error(), "{language}");
    }
}

#[test]
fn running_out_of_time_gives_nothing_and_leaves_nothing_behind() {
    let mut parser = Parser::default();
    for (language, source, _) in FIXTURES {
        let long = source.repeat(2000);
        assert_eq!(parser.analyse(language, long.as_bytes(), Duration::from_millis(1)), None);
        assert_eq!(parser.analyse(language, b"", Duration::ZERO), None);
        let after = parser.analyse(language, source.as_bytes(), Duration::MAX);
        assert_eq!(after, Some(analyse(language, source.as_bytes())));
    }
}

#[test]
fn damaged_fixtures_keep_the_invariants() {
    let noise: &[&[u8]] = &[
        b"\r",
        b"\r\n",
        b"\xff",
        b"\xe2\x82",
        b"\0",
        b"\"",
        b"'",
        b"`",
        b"${",
        b"#{",
        b"/*",
        b"@",
        b"<<A",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (language, source, _) in FIXTURES {
        for _ in 0..150 {
            let mut text = source.as_bytes().to_vec();
            for _ in 0..random.usize(1..6) {
                let at = random.usize(..=text.len());
                let cut = at..text.len().min(at + random.usize(..20));
                let piece = match random.bool() {
                    true => noise[random.usize(..noise.len())],
                    false => &source.as_bytes()[random.usize(..source.len())..],
                };
                text.splice(cut, piece.iter().take(12).copied());
            }
            text.truncate(random.usize(..=text.len() * 2));
            analyse(language, &text);
        }
    }
}

#[test]
fn deep_nesting_needs_no_stack() {
    let nested = |open: &str, close: &str| [open.repeat(5000), close.repeat(5000)].concat();
    let work = move || {
        for language in language_names() {
            analyse(language, format!("<?php x = {}", nested("(", ")")).as_bytes());
        }
        assert_eq!(analyse("rust", nested("mod a {", "}").as_bytes()).definitions.len(), 5000);
        analyse("javascript", format!("let {} = a", nested("[", "]")).as_bytes());
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

/// Each of these makes a grammar's scanner loop or abort, if it gets to see it.
#[test]
fn scanners_are_kept_from_what_they_cannot_read() {
    analyse("kotlin", b"class A\n@B");
    analyse("kotlin", b"val a = 1\n@B(");
    let name = "A".repeat(300);
    analyse("ruby", format!("x = <<{name}\n{name}\n").as_bytes());
    analyse("ruby", format!("f({})\n", "<<ABCDEFG, ".repeat(100)).as_bytes());
    analyse("ruby", "x = <<ABCDEFG\n#{\n".repeat(100).as_bytes());
    analyse("ruby", format!("{}<<ABCD\n", "\"#{".repeat(203)).as_bytes());
    check("ruby", &format!("a <<\"{name}\"\ndef b; end"), "method b");
    let stairs: String = (0..600).map(|depth| " ".repeat(depth) + "if 'a':\n").collect();
    assert_eq!(Parser::default().analyse("python", stairs.as_bytes(), Duration::MAX), None);
}

#[test]
fn characters_may_straddle_reads() {
    let name = "é缓".repeat(10_000);
    check("go", &format!("func {name}() {{}}"), &format!("function {name}"));
}
