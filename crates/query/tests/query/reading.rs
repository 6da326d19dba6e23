//! What the text of a search box is taken for.

use srcdex_query::{Reading, Switches, interpret, parse};

use crate::random_text;

/// The readings that are tried, by their first letters, and the first in its printed form.
#[track_caller]
fn read(typed: &str) -> (String, String) {
    let attempts = interpret(typed, Switches::default()).unwrap().attempts;
    let letter =
        |reading: Reading| if reading == Reading::Question { "?" } else { &reading.name()[..1] };
    let mut letters: Vec<&str> = attempts.iter().map(|attempt| letter(attempt.reading)).collect();
    letters.dedup();
    (letters.concat(), attempts[0].query.to_string())
}

#[test]
fn well_formed_queries_keep_their_meaning() {
    for typed in [
        "high-vt",
        "p->len OR std::vector",
        "get*",
        "kettle~1",
        "\"out of memory\" in:string",
        "a OR b",
        "(a OR b) -c",
        "a b OR c",
        "defs:Foo refs:(A OR B)",
        "refs:size -path:test",
        "lang:c -test",
        "full:/get[a-z]+/",
        "path:/src/ x",
        "path:[a TO b.c]",
        "text:foo( re:(a|b)c",
        "[a TO b]",
        "*:*",
    ] {
        assert_eq!(read(typed), ("q".into(), parse(typed).unwrap().to_string()), "{typed}");
    }
}

#[test]
fn the_text_decides_what_is_tried() {
    for (typed, order, first) in [
        ("err != nil", "c", r#"text:"err != nil""#),
        ("  zmalloc(sizeof(*d));\t", "c", r#"text:"zmalloc(sizeof(*d));""#),
        ("http://localhost", "c", r#"text:"http://localhost""#),
        ("/* a comment */", "c", r#"text:"/* a comment */""#),
        ("#include", "c", r##"text:"#include""##),
        ("*args, **kwargs", "c", r#"text:"*args, **kwargs""#),
        ("name: str", "c", r#"text:"name: str""#),
        ("lang:c argv[i] -path:test", "c", r#"+text:"argv[i]" +lang:c -path:test"#),
        (r#"text:"@app.route("/")""#, "c", r#"text:"@app.route(\"/\")""#),
        ("-Wall", "cq", r#"text:"-Wall""#),
        ("return -x", "cq", r#"text:"return -x""#),
        ("char *name", "cq", r#"text:"char *name""#),
        ("os.path", "cq", r#"text:"os.path""#),
        ("the key has the wrong type", "cq?", r#"text:"the key has the wrong type""#),
        ("WHERE active AND NOT deleted", "cq", r#"text:"WHERE active AND NOT deleted""#),
        ("import os\nimport sys", "cq?", "text:\"import os\nimport sys\""),
        ("what's a kettle", "c?", r#"text:"what's a kettle""#),
        ("f(x) AND lang:c", "c", r#"+text:"f(x)" +lang:c"#),
        (r"a\|b", "rcq", "re:/a|b/"),
        ("/a.b/i", "cr", r#"text:"/a.b/i""#),
        (r"x path:/\.h$/ file:src\a.c ext:c", "q", r"+full:x +path:/\.h$/ +file:src/a.c +file:*.c"),
        ("type: string", "cq", r#"text:"type: string""#),
        ("FIXME|XXX", "rc", "re:/FIXME|XXX/"),
        ("dict.*Add lang:c", "rc", "+re:/dict.*Add/ +lang:c"),
        ("import java.util.*;", "crc", r#"text:"import java.util.*;""#),
        (r"/dict(Add|Find)\(/", "rq", r"re:/dict(Add|Find)\(/"),
        ("session cookie sign", "q?", "+full:session +full:cookie +full:sign"),
        ("where are retries handled?", "c?", r#"text:"where are retries handled?""#),
        ("about:how it works lang:c", "q", r#"+about:"how it works" +lang:c"#),
        ("“out of\u{a0}thyme”", "q", r#"full:"out of thyme""#),
        ("a OR b lang:c", "q", "+(full:a full:b) +lang:c"),
        ("a lang:c OR lang:go", "q", "+full:a +(lang:c lang:go)"),
        ("Fault case:yes", "q", "+full:Fault +case:yes"),
        ("0x4A7* v1.2.3", "cq", r#"text:"0x4A7* v1.2.3""#),
        ("sym:a repo:b language:go", "q", "+defs:a +project:b +lang:go"),
        ("path:*.c path:/net/core/", "q", r#"+file:*.c +path:"net core""#),
    ] {
        assert_eq!(read(typed), (order.into(), first.into()), "{typed}");
    }
}

#[test]
fn switches_decide_instead() {
    let printed = |typed, switches| {
        let attempts = interpret(typed, switches).unwrap().attempts;
        attempts[0].query.to_string()
    };
    let only = |reading| Switches { reading: Some(reading), ..Switches::default() };
    assert_eq!(printed("high-vt lang:c", only(Reading::Code)), r#"+text:"high-vt" +lang:c"#);
    assert_eq!(printed("a.b", only(Reading::Regex)), "re:/a.b/");
    assert_eq!(printed("a -b", only(Reading::Query)), "+full:a -full:b");
    assert_eq!(printed("tea pot", only(Reading::Question)), r#"about:"tea pot""#);
    let match_case = Switches { match_case: true, ..Switches::default() };
    assert_eq!(printed("A OR B", match_case), "+(full:A full:B) +case:yes");
    assert_eq!(interpret("lang:c a(", only(Reading::Regex)).unwrap_err().position, 8);
}

#[test]
fn no_text_panics_in_any_reading() {
    let pieces = r#"a,B,é,e,́,0x1,1.2, , , ,“,”, OR ,-,!,(,),[,],",/,\,:,*,?,|,.,text:,re:,about:,path:,lang:c,case:yes,where is "#;
    let pieces: Vec<_> = pieces.split(',').collect();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..20_000 {
        let text = random_text(&mut random, &pieces, 8);
        let reading = Reading::ALL.get(random.usize(..8)).copied();
        let switches = Switches { reading, match_case: random.bool(), whole_word: random.bool() };
        match interpret(&text, switches) {
            Ok(found) => assert!(!found.attempts[found.likeliest].query.to_string().is_empty()),
            Err(error) => assert!(text.is_char_boundary(error.position), "{text}"),
        }
    }
}
