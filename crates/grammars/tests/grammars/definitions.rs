//! Definitions, containers, signatures and scopes.

use crate::{analyse, check, outline};

/// Each language, its fixture, and the fixture's outline.
pub const FIXTURES: &[(&str, &str, &str)] = &[
    (
        "csharp",
        include_str!("fixtures/csharp.txt"),
        "macro FAST; namespace Geo.Maps; typedef Moved in Geo.Maps; record Pair in Geo.Maps;
         property Left in Geo.Maps.Pair; enum Side in Geo.Maps; enumerator Left in Geo.Maps.Side;
         class Pin in Geo.Maps; field x in Geo.Maps.Pin; field y in Geo.Maps.Pin;
         event Changed in Geo.Maps.Pin; property Size in Geo.Maps.Pin; local size;
         method ~Pin in Geo.Maps.Pin; method operator + in Geo.Maps.Pin; argument a; argument b;
         method Move in Geo.Maps.Pin; argument dx; argument rest; local one; local result;
         argument c; function Step in Geo.Maps.Pin.Move",
    ),
    (
        "go",
        include_str!("fixtures/go.txt"),
        "package geo; struct Pin in geo; member x in geo.Pin; member y in geo.Pin;
         member Reader in geo.Pin; interface Drawer in geo; method Draw in geo.Drawer;
         type Metres in geo; alias Old in geo; constant Max in geo; constant Min in geo;
         variable origin in geo; argument p; method Move in geo.Pin; argument dx; argument rest;
         local err; local a; local b; local i; label again; argument c; local d;
         function main in geo",
    ),
    (
        "java",
        include_str!("fixtures/java.txt"),
        "package a.b; annotation Tag in a.b; method value in a.b.Tag; record Pair in a.b;
         field left in a.b.Pair; enum Side in a.b; enumConstant LEFT in a.b.Side; class Pin in a.b;
         field x in a.b.Pin; field y in a.b.Pin; method Pin in a.b.Pin; argument all; local one;
         local in; local e; argument c; method call in a.b.Pin.Pin; local z;
         interface Sink in a.b.Pin; method take in a.b.Pin.Sink",
    ),
    (
        "javascript",
        include_str!("fixtures/javascript.txt"),
        "constant a; constant c; variable plain; function add; argument x; argument y; local sum;
         function Pin; argument size; local i; method move in Pin; generator make; constant tools;
         property limits in tools; property most in tools.limits; method cut in tools;
         method glue in tools; class Box;
         field lid in Box; method open in Box; method constructor in Box; field width in Box;
         method area in Box",
    ),
    (
        "kotlin",
        include_str!("fixtures/kotlin.txt"),
        "package geo; alias Id in geo; enum Side in geo; enumConstant LEFT in geo.Side;
         interface Sink in geo; method take in geo.Sink; class Pin in geo; property x in geo.Pin;
         argument y; property label in geo.Pin; object Companion in geo.Pin;
         constant MAX in geo.Pin; method move in geo.Pin;
         argument dx; local a; local b; local i; argument e; object Origin in geo;
         constant top in geo; function far away in geo",
    ),
    (
        "php",
        include_str!("fixtures/php.txt"),
        r"namespace Geo; constant DEBUG; enum Side in Geo; enumerator Left in Geo\Side;
          class Pin in Geo; constant MAX in Geo\Pin; field label in Geo\Pin;
          method __construct in Geo\Pin; field x in Geo\Pin; argument y; local total; local key;
          local one; namespace Other; function make in Other; variable top in Other",
    ),
    (
        "python",
        include_str!("fixtures/python.txt"),
        "variable LIMIT; variable other; function double; argument n; class Pin;
         field count in Pin; method move in Pin; argument self; argument dx; argument rest;
         argument dy; field x in Pin; local total; local i; local j; local file;
         function inner in Pin.move; local total; alias Pins",
    ),
    (
        "ruby",
        include_str!("fixtures/ruby.txt"),
        "module Geo; class Pin in Geo::Maps; constant LIMIT in Geo::Maps::Pin;
         property x in Geo::Maps::Pin; property y in Geo::Maps::Pin;
         method move! in Geo::Maps::Pin; argument dx; argument dy; argument rest;
         field moved in Geo::Maps::Pin; local total; argument one; local twice;
         alias go in Geo::Maps::Pin; singletonMethod make in Geo::Maps::Pin;
         singletonMethod origin in Geo::Maps::Pin",
    ),
    (
        "rust",
        include_str!("fixtures/rust.txt"),
        "module geo; struct Pin in geo; field x in geo::Pin; enum Shape in geo;
         enumerator Dot in geo::Shape; enumerator Line in geo::Shape;
         field length in geo::Shape::Line; interface Draw in geo; typedef Ink in geo::Draw;
         method draw in geo::Draw; implementation Pin in geo; method draw in geo::Pin; argument a;
         argument b; local x; local z; local n; local add; argument c; constant MAX;
         variable COUNT; macro twice; function inside; variable TABLE",
    ),
    (
        "typescript",
        include_str!("fixtures/typescript.txt"),
        "namespace Geo; enum Side in Geo; enumerator Left in Geo.Side; enumerator Right in Geo.Side;
         interface Sink in Geo; property size in Geo.Sink; method take in Geo.Sink;
         method new in Geo.Sink; alias Id in Geo;
         function load; class Pin; field label in Pin; method constructor in Pin; field x in Pin;
         argument y; local z; method move in Pin",
    ),
    (
        "tsx",
        include_str!("fixtures/tsx.txt"),
        "alias Props; property title in Props; function Card; argument title; function after",
    ),
];

#[test]
fn every_language_has_a_fixture() {
    assert!(srcdex_grammars::language_names().eq(FIXTURES.iter().map(|&(language, ..)| language)));
}

#[test]
fn fixtures_give_their_outlines() {
    for (language, source, expected) in FIXTURES {
        check(language, source, expected);
    }
}

/// Checks every scope, each written as `extent|signature`.
#[track_caller]
fn check_scopes(language: &str, source: &str, expected: &[&str]) {
    let analysis = analyse(language, source.as_bytes());
    let scopes = analysis.scopes().map(|scope| {
        let signature = scope.signature.unwrap_or_default();
        format!("{}|{}", &source[scope.extent.range()], &source[signature.range()])
    });
    assert_eq!(scopes.collect::<Vec<_>>(), expected);
}

#[test]
fn scopes_have_extents_and_signatures() {
    check_scopes(
        "rust",
        "pub fn f(a: u8) { fn g() {} }",
        &["pub fn f(a: u8) { fn g() {} }|(a: u8)"],
    );
    check_scopes("python", "@x\ndef f(a): pass\nb = 1", &["@x\ndef f(a): pass|(a)"]);
    check_scopes("go", "func (r T) f(a int) {}", &["func (r T) f(a int) {}|(a int)"]);
    check_scopes(
        "javascript",
        "var f = (a) => 1, g = (b) => 2;",
        &["var f = (a) => 1|(a)", "var f = (a) => 1, g = (b) => 2|(b)"],
    );
}

#[test]
fn syntax_errors_leave_what_can_be_found() {
    for (language, source, expected) in [
        ("rust", "fn a() { let = ; }\nfn b() {}", "function b"),
        ("rust", "pub macro shout($a:expr) { $a }", "macro shout"),
        ("python", "print 'a' ) (\ndef b(): pass", "function b"),
        ("kotlin", "class A {\nfun <T> List<T>.b() { c(", "function b"),
        ("java", "class A { void b() { if (", "class A"),
        ("javascript", "function a() { call(", "function a"),
    ] {
        let entries = outline(language, source);
        assert!(entries.iter().any(|entry| entry == expected), "{entries:?} in {source}");
    }
}

#[test]
fn csharp_conditionals_may_cut_through_constructs() {
    check(
        "csharp",
        "#if A\nclass B : C\n#else\nclass B\n#endif\n{\n#if D\nint e;\n#else\nint f;\n#endif\n\
         void G() { switch (e) {\n#if H\ncase 1: break;\n#endif\ncase 2: Run(); } } }",
        "class B; field e in B; field f in B; method G in B",
    );
}

#[test]
fn kotlin_soft_keywords_may_be_names() {
    check(
        "kotlin",
        "class A {\nvar set = 0\nfun b() {\nval in1 = suspend { 1 }\nin1.c()\nset = 1\n}\nfun d() {}\n}",
        "class A; property set in A; method b in A; local in1; method d in A",
    );
}
