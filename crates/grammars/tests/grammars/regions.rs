//! Comments, strings and the holes in them.

use srcdex_syntax::RegionKind;

use crate::analyse;

/// Checks a text in which `«»` marks the strings and `‹›` the comments.
#[track_caller]
fn check(language: &str, marked: &str) {
    let mut text = marked.replace(['«', '»', '‹', '›'], "");
    for region in analyse(language, text.as_bytes()).regions.iter().rev() {
        let (open, close) =
            if region.kind == RegionKind::Comment { ('‹', '›') } else { ('«', '»') };
        text.insert(region.span.end as usize, close);
        text.insert(region.span.start as usize, open);
    }
    assert_eq!(text, marked);
}

#[test]
fn comments_and_plain_strings() {
    check("rust", "‹/// a›\r\nfn f<'a>() { ‹/* /* b */ */› g(«r#\"\"\"#», «'\"'», «b\"c\"»); }");
    check("go", "package p ‹// a›\nvar s = «`b\nc`» + «\"d\"» + «'e'»");
    check("java", "class A { ‹/** a */› String s = «\"\"\"\n\"b\"\n\"\"\"» + «'c'»; }");
}

#[test]
fn holes_are_code() {
    check("javascript", "x = «`a »${f(«`b »${c}«`») ‹/* d */›}« e`»");
    check("typescript", "type T = «`a»${B}«`»");
    check("python", "x = «f'a »{b«:»{c}}« {{d}}'» ‹# e›");
    check("kotlin", "val x = «\"a »$b« \\$c »${d}« $\"» + «\"\"\"e »$f«\"\"\"»");
    check("csharp", "var x = «$\"a »{b«:x2»}« c\"» + «@\"d\\\"»;");
    check("ruby", "x = «\"a »#{b}«\"» + «<<E»«\n c »#{d}«\nE»\n‹=begin\ne\n=end›");
    check("php", "«<b>»<?php $x = «\"a »$b« {»$c->d«}\"» . «'$e'»; ?>«</b>»");
}

#[test]
fn regexes_are_strings() {
    check("javascript", "const q = «/[\"]/»;\nfunction tidy() {}\ntidy(a / b / c);");
    check("ruby", "x = «/a'»#{b}«/» if c / d");
}

#[test]
fn text_in_jsx_is_a_string() {
    check("javascript", "x = <A b=«\"c\"»>«it's»{d}</A>");
    check("tsx", "x = <A>«it's»{d as E}</A>");
}
