//! Texts that are not queries.

use srcdex_query::{ErrorKind, Field, Form, ParseError, Query, parse};

use crate::random_text;

fn parse_or_literal(typed: &str) -> Result<(Query, Option<ParseError>), ParseError> {
    Form { full: typed.into(), ..Form::default() }.parse_or_literal()
}

#[test]
fn grammar_errors_fall_back_to_literal_text() {
    for (typed, position, advice) in [
        ("foo()", 4, r"write \)"),
        ("a[0]", 1, "range"),
        ("a/b", 1, "never closed"),
        ("é (a", 3, "never closed"),
        ("\"a", 0, "never closed"),
        ("a AND", 5, "ends where"),
        ("OR a", 0, "missing a term"),
        ("~Foo", 0, r"write \~"),
        ("a~1.5", 1, "whole number"),
        ("a ^ b", 2, "needs a number"),
        (r"C\users", 1, "escape"),
        ("a\\", 1, r"write \\"),
        ("default:", 8, "ends where"),
        ("x = a / (b / c)", 14, r"write \)"),
        ("→", 0, "no searchable token"),
    ] {
        let error = parse(typed).unwrap_err();
        assert_eq!(error.position, position, "{typed}");
        assert!(error.message.contains(advice), "{typed}: {error}");
        let error = ParseError { form_field: Some(Field::Full), ..error };
        assert_eq!(parse_or_literal(typed), Ok((Query::Text(typed.into()), Some(error))));
    }
}

#[test]
fn other_errors_stand() {
    for (typed, position, advice) in [
        (" \n", 0, "empty"),
        ("kind:func", 5, "function"),
        ("lang:klingon", 5, "text"),
        ("a in:strings", 5, "code, comment, string"),
        ("case:maybe", 5, "no, yes"),
        ("text:\"a", 5, "never closed"),
        ("text:\"\"", 5, "needs a value"),
        ("file:", 5, "needs a value"),
        (r"re:/\/a(b/", 7, "unclosed group"),
        ("re:/a/i", 6, "case:no"),
        ("x /a[b/", 4, "never closed"),
        ("/a{3,2}/", 2, "n <= m"),
        (r"/\bfoo/", 1, "re:/.../"),
        ("/.*a.{30}/", 1, "too complex"),
        (&"(".repeat(30_000), 64, "nested"),
        (&"a".repeat(40_000), 0, "longer than 32768 bytes"),
        (&"a ".repeat(1025), 2048, "more than 1024 terms"),
        (&"(-a)".repeat(1025), 4098, "more than 1024 terms"),
        (&format!("/{}/", "~".repeat(9000)), 52, "nested"),
        (&format!("/a{}/", "*".repeat(9000)), 51, "nested"),
        (&format!("/{}/", "a".repeat(20_000)), 1, "longer"),
    ] {
        let error = parse_or_literal(typed).unwrap_err();
        assert_eq!(error.position, position, "{typed}");
        assert!(error.message.contains(advice), "{typed}: {error}");
    }
}

#[test]
fn the_pointer_counts_characters() {
    assert_eq!(parse("é\t)").unwrap_err().pointer("é\t)"), "é )\n  ^");
}

#[test]
fn forms_name_the_field_at_fault() {
    assert_eq!(Form::default().parse().unwrap_err().kind, ErrorKind::Empty);
    let form = Form { full: "a[0]".into(), defs: "foo()".into(), ..Form::default() };
    let error = form.parse().unwrap_err();
    assert_eq!((&error.form_field, error.position), (&Some(Field::Defs), 4));
    let (query, notice) = form.parse_or_literal().unwrap();
    assert_eq!((query.to_string().as_str(), notice), ("+defs:foo +text:\"a[0]\"", Some(error)));
}

#[test]
fn long_queries_fit_the_stack() {
    let printed = |typed: &str| parse(typed).unwrap().to_string();

    let regex = format!("/{}a{}/", "(".repeat(49), ")".repeat(49));
    assert_eq!(
        printed(&format!("{}{regex}{}", "(a ".repeat(64), ")".repeat(64))),
        format!("{}+full:a +full:{regex}{}", "+full:a +(".repeat(63), ")".repeat(63))
    );
    assert_eq!(printed(&"a -b ".repeat(512)), ["+full:a -full:b"; 512].join(" "));

    let Ok(Query::Match { pattern, .. }) = parse(&format!("/{}/", "a.".repeat(4000))) else {
        panic!("a long sequence is a valid regex")
    };
    let matcher = pattern.matcher(true).unwrap();
    assert!(matcher.matches(&"ab".repeat(4000)));
    assert!(!matcher.matches(&"ab".repeat(3999)));

    // Each derivative of this one walks the whole sequence, until the budget runs out.
    let error = parse(&format!("/{}/", "a?".repeat(4000))).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Value);
    assert!(error.message.contains("too complex"), "{error}");
}

#[test]
fn no_text_panics() {
    let pieces: Vec<_> = r#"a,B,é,缓,1,0.5, , ,	,AND , OR ,NOT,&&,||,+,-,!,(,),[,],{,}, TO ,",/,/,\,\u,\ud840,:,::,*,?,~,^,.,<,>,&,|,@,#,',text:,re:,path:,defs:,hist:,in:,code,file:"#
        .split(',')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60_000 {
        let text = random_text(&mut random, &pieces, 9);
        let form = Form { path: text.clone(), refs: text.clone(), ..Form::default() };
        for result in [parse(&text), form.parse(), form.parse_or_literal().map(|(q, _)| q)] {
            match result {
                Ok(query) => assert!(!query.to_string().is_empty(), "{text}"),
                Err(error) => assert!(text.is_char_boundary(error.position), "{text}"),
            }
        }
    }
}
