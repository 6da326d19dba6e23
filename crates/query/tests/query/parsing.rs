//! Typed text against printed form and tree.

use srcdex_query::{Field, Form, Pattern, Query, parse, path_tokens};

#[track_caller]
fn check(rows: &[(&str, &str)]) {
    for &(typed, printed) in rows {
        assert_eq!(parse(typed).map(|q| q.to_string()), Ok(printed.to_owned()), "{typed}");
    }
}

#[test]
fn prints_as_opengrok_does() {
    check(&[
        ("High-VT", "+full:high +full:- +full:vt"),
        ("High-VT x", "+full:high +full:- +full:vt +full:x"),
        ("High-VT AND x", "+(+full:high +full:- +full:vt) +full:x"),
        ("std::string", "+full:std +full:: +full:: +full:string"),
        ("\"Foo\"", "full:foo"),
        ("\"a-b c\"~3", "full:\"a - b c\"~3"),
        ("a OR b", "full:a full:b"),
        ("a b OR c", "+full:a full:b full:c"),
        ("a OR b AND c", "full:a +full:b +full:c"),
        ("defs:Foo refs:(A OR B)", "+defs:Foo +(refs:A refs:B)"),
        ("Foo~", "full:foo~2"),
        ("a^2", "(full:a)^2.0"),
        ("foo(x)", "+full:foo +full:x"),
        ("a/b/c", "+full:a +full:/b/ +full:c"),
    ]);
}

#[test]
fn operators() {
    check(&[
        ("+a", "+full:a"),
        ("-a", "-full:a"),
        ("a NOT b !c", "+full:a -full:b -full:c"),
        ("a || b && c", "full:a +full:b +full:c"),
        ("a&&b", "+full:a +full:& +full:& +full:b"),
        ("a or b", "+full:a +full:or +full:b"),
        ("-a OR b", "-full:a full:b"),
        ("+a OR +b", "full:a full:b"),
        ("a OR NOT b", "full:a -full:b"),
        ("a - b", "+full:a +full:- +full:b"),
        ("a-b -c", "+(+full:a +full:- +full:b) -full:c"),
        ("a-b defs:c", "+(+full:a +full:- +full:b) +defs:c"),
        ("x a-b c OR d", "+full:x +full:a +full:- +full:b full:c full:d"),
        ("x (a-b ')", "+full:x +(+full:a +full:- +full:b)"),
        ("((a))", "full:a"),
        ("(a b)^1.5 c", "+(+full:a +full:b)^1.5 +full:c"),
        ("a '", "full:a"),
        ("' AND a", "+full:a"),
        ("*:* -a", "+*:* -full:a"),
        ("defs : A", "defs:A"),
        ("colour:Red", "colour:red"),
    ]);
}

#[test]
fn patterns() {
    check(&[
        ("*Foo?", "full:*foo?"),
        ("refs:Foo*", "refs:Foo*"),
        ("a.B*", "full:a.b*"),
        (r"/\W[A-Z]\//", r"full:/\W[A-Z]\//"),
        ("a~1 b~7 c~0", "+full:a~1 +full:b~2 +full:c~0"),
        ("kettles~0.8", "full:kettles~1"),
        ("a^2~1", "(full:a~1)^2.0"),
        ("\"a b\"~", "full:\"a b\""),
        ("[A TO b}", "full:[a TO b}"),
        ("defs:{\"A b\" TO *]^3", "(defs:{A b TO *])^3.0"),
        (r"foo\(\)", "+full:foo +full:( +full:)"),
        (r"\u0041 \ud840\udc00", "+full:a +full:\u{20000}"),
        (r"\AND", "full:and"),
        ("0x1F", "+full:0 +full:x1f"),
        ("调用Foo", "+full:调用 +full:foo"),
    ]);
    let pattern = Pattern::Wildcard(r"a\*-*".to_owned());
    assert_eq!(parse(r"A\*\-*"), Ok(Query::Match { field: Field::Full, pattern }));
}

#[test]
fn each_field_has_its_tokens() {
    check(&[
        ("refs:geo::Pin", "+refs:geo +refs:Pin"),
        ("refs:\"a.b\"", "refs:\"a b\""),
        (r"x defs:\~Foo", "+full:x +defs:Foo"),
        ("refs:::free", "refs:free"),
        ("file::open", "+full:file +full:: +full:: +full:open"),
        ("hist:\"the fix of a Leak.\"", "hist:\"fix ? ? leak\""),
        ("hist:(the curve)", "hist:curve"),
        ("type:C", "type:c"),
        ("date:[2020 TO 2021]", "date:[2020 TO 2021]"),
        ("path:src/Util", "+path:src +path:util"),
        ("path:drivers/net/ x", "+(+path:drivers +path:net) +full:x"),
        ("path:/drivers/net/", "+path:drivers +path:net"),
        ("path:/src path:lib/", "+path:src +path:lib"),
        ("path:(a/b OR /c.*/)", "(+path:a +path:b) path:/c.*/"),
        ("path:\"src/main.c\"", "path:\"src main . c\""),
        ("path:\". c\"", "path:\". c\""),
        ("path:.c", "path:.c path:\". c\""),
        ("x -path:.tar.gz", "+full:x -((+path:.tar +path:. +path:gz) path:\". tar . gz\")"),
    ]);
}

#[test]
fn compounds_keep_their_spelling() {
    for (typed, field, spelling, parts) in [
        ("refs:geo::Pin", Field::Refs, "geo::Pin", &["geo", "Pin"][..]),
        (r"defs:\~Foo", Field::Defs, "~Foo", &["Foo"]),
        ("defs:\"operator==\"", Field::Defs, "operator==", &["operator"]),
        ("A.b", Field::Full, "A.b", &["a", ".", "b"]),
    ] {
        let spelling = spelling.into();
        let parts = parts.iter().map(|&p| p.into()).collect();
        assert_eq!(parse(typed), Ok(Query::Compound { field, spelling, parts, inline: false }));
    }
}

#[test]
fn added_fields() {
    check(&[
        ("text:\"a b\"^2", "(text:\"a b\")^2.0"),
        ("text:p->len x", "+text:\"p->len\" +full:x"),
        ("text:-x", "text:\"-x\""),
        ("text:AND", "text:\"AND\""),
        ("text:foo(", "text:\"foo(\""),
        ("text:a)", "text:\"a)\""),
        ("text:(void*)p", "text:\"(void*)p\""),
        ("text:(\"a\")", "text:\"a\""),
        ("(a OR text:f(x)) b", "+(full:a text:\"f(x)\") +full:b"),
        ("text:(a OR http://b -c)", "text:\"a\" text:\"http://b\" -text:\"c\""),
        ("text:(a defs:B)", "+text:\"a\" +defs:B"),
        ("re:(a|b)c", "re:/(a|b)c/"),
        (r"(re:a\))", r"re:/a\)/"),
        ("re:(/a b/ OR c/d)", r"re:/a b/ re:/c\/d/"),
        ("a case:YES -in:comment", "+full:a +case:yes -in:comment"),
        ("defs:a kind:(function OR macro)", "+defs:a +(kind:function kind:macro)"),
        ("lang:(plain OR binary)", "lang:text lang:binary"),
        ("file:llvm/lib/**/[A-Z]*.{h,td}", "file:llvm/lib/**/[A-Z]*.{h,td}"),
        ("file:\"g++ old/*\"", "file:\"g++ old/*\""),
        ("project:LLVM* rev:release/*", "+project:LLVM* +rev:release/*"),
    ]);
}

#[test]
fn raw_values_print_so_that_they_read_back() {
    for (typed, query) in [
        (r#"text:"\"a\" \n \\""#, Query::Text(r#""a" \n \"#.into())),
        (r"text:a\\b", Query::Text(r"a\\b".into())),
        (r"re:/a\/\\\.\\/", Query::Regex(r"a/\\\.\\".into())),
        (r#"re:"\"a\\ /""#, Query::Regex(r#""a\\ /"#.into())),
    ] {
        assert_eq!(parse(typed).as_ref(), Ok(&query), "{typed}");
        assert_eq!(parse(&query.to_string()), Ok(query), "{typed}");
    }
}

#[test]
fn form_fields_are_escaped_and_merged() {
    // In the order full, defs, refs, path, hist, type.
    for (typed, printed) in [
        ("a OR b|||||", "full:a full:b"),
        ("|defs:A||||", "+defs:defs +defs:A"),
        ("|||src/util||", "+path:src +path:util"),
        ("|||/src||", "path:src"),
        ("|||/c:.*/||", "path:/c:.*/"),
        ("f|D|R|p|h|T", "+defs:D +full:f +hist:h +path:p +refs:R +type:t"),
        ("a OR b|||-test||", "+(full:a full:b) -path:test"),
        ("a b OR c| |||| c", "+full:a full:b full:c +type:c"),
        ("a-b|||src/x||", "+full:a +full:- +full:b +path:src +path:x"),
        ("a OR b case:no|||||c", "+(full:a full:b +case:no) +type:c"),
        ("a|→||||", "+full:a"),
        ("a|12||||", "+defs:12 +full:a"),
        ("text:\"a\tb\"|||||", "text:\"a b\""),
    ] {
        let mut texts = typed.split('|').map(str::to_owned);
        let [full, defs, refs, path, hist, r#type] = [(); 6].map(|()| texts.next().unwrap());
        let form = Form { full, defs, refs, path, hist, r#type };
        assert_eq!(form.parse().map(|q| q.to_string()), Ok(printed.to_owned()), "{typed}");
    }
}

#[test]
fn paths_split_at_slashes_dots_and_spaces() {
    for (path, tokens) in [
        ("/p/My-File.tar.gz", "p My-File . tar . gz"),
        ("a//.gitignore", "a .gitignore"),
        ("g++ old/é..c/x.", "g++ old é . .c x ."),
        ("/", ""),
    ] {
        assert_eq!(path_tokens(path).collect::<Vec<_>>().join(" "), tokens);
    }
}
