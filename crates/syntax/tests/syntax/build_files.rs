//! The definitions of the table-driven languages that find their own.

use crate::language;

/// Checks the definitions with each kind of line break.
#[track_caller]
fn check(name: &str, source: &str, expected: &str) {
    for line_break in ["\n", "\r\n", "\r"] {
        crate::check(language(name), &source.replace('\n', line_break), expected);
    }
}

#[track_caller]
fn check_scopes(name: &str, source: &str, expected: &str) {
    crate::check_scopes(language(name), source, expected);
}

/// Checks the text of the first definition's whole construct.
#[track_caller]
fn check_extent(name: &str, source: &str, expected: &str) {
    let analysis = crate::analyse(language(name), source.as_bytes());
    assert_eq!(&source[analysis.definitions[0].extent.range()], expected);
}

#[test]
fn make() {
    check(
        "make",
        "A = 1\nexport b-y := x \\\n no = 1\nC?=$(a:b=c)\nno += 1\nno-$(X) := 1\nifeq (a,b=c)\n\tD ::= 1\nendif",
        "variable A; variable b-y; variable C; variable D",
    );
    check(
        "make",
        ".PHONY: all\nall a.o $(x y z) %.c $(d)/e: b ; x=1\nifdef X\n\tno=1\nendif\n\tno: x\nno: X += 1\nlast::",
        "target all; target a.o; target last",
    );
    check("make", "define f\nno = 1\ndefine no\nendef\nendef\nA = 1", "function f; variable A");
    check_scopes("make", "A = 1\ndefine f\n\techo\nendef\n", "f 2-4");
    check_extent("make", "a: b\n\tc\n\n\td\n\ne: f\n", "a: b\n\tc\n\n\td");
}

#[test]
fn cmake() {
    let source = "project(P C)\nOPTION(O \"no\" ON)\nfunction(f a)\n  set(b 1)\n  set(C 1 PARENT_SCOPE)\n\
        endfunction()\nmacro(m)\nendmacro()\nset(no_${x} 1)\nset(${no} 1)\nadd_my_library(l-1 a.c)\nset(\"D\")";
    check(
        "cmake",
        source,
        "project P; option O; function f; argument a; local b; variable C; macro m; target l-1; variable D",
    );
    check_scopes("cmake", source, "f 3-6");
}

#[test]
fn kconfig() {
    check(
        "kconfig",
        "ok := y\nmenuconfig A\n\thelp\n\t  config no\nchoice\n\tprompt \"x\"\nconfig 64BIT\nendchoice",
        "variable ok; config A; config CONFIG_A; config 64BIT; config CONFIG_64BIT",
    );
    check_extent(
        "kconfig",
        "config A\n\thelp\n\t  Text.\n\nconfig B",
        "config A\n\thelp\n\t  Text.",
    );
}

#[test]
fn devicetree() {
    check(
        "devicetree",
        "#define M(x) no: no { \\\n }\n/ { soc { a: b: uart-1@1,0 { x = <(c ? d : e)>; }; }; };\n&a { port {}; };",
        "macro M; node soc; label a; label b; node uart-1 in soc; node port in a",
    );
    check_extent("devicetree", "a { b {}; }; c {};", "a { b {}; }");
}

#[test]
fn linker_scripts() {
    check(
        "ldscript",
        "#define M 1\nMEMORY { rom (rx) : ORIGIN = 0, l = 1 }\nSECTIONS {\n . = 1;\n a = b ? c : d;\n \
        .init.text 0 : AT(1) {\n PROVIDE(e = .); } > rom :no\n ASSERT(f == 1, \"\")\n .bss :\n { } :no =0\n}",
        "macro M; section rom; symbol a; section init.text; symbol e in init.text; section bss",
    );
}

#[test]
fn conditional_arms_may_each_open_or_close_a_block() {
    let source =
        "SECTIONS {\n#if X\n.a : {\n#else\n.b : {\n#endif\n#if X\n}\n#else\n}\n#endif\n.c : {}\n}";
    check("ldscript", source, "section a; section b; section c");
}

#[test]
fn starlark() {
    let source = "A = [\n  1,\n]\ndef f(a, b = g(1, no), **c):\n    d = 1\n\n    r(name = \"no\" + a)\n\n\
        cc_library(\n    srcs = g(name = \"no\"),\n    name = \"lib-1\",\n)";
    check(
        "starlark",
        source,
        "variable A; function f; argument a; argument b; argument c; local d; target lib-1",
    );
    check_scopes("starlark", source, "f 4-7");
}

#[test]
fn soong() {
    check(
        "soong",
        "a = [\"x\"]\na += [\"y\"]\ncc_library {\n  arch: { name: \"no\" },\n  name: \"libb\",\n}",
        "variable a; target libb",
    );
}

#[test]
fn protobuf() {
    check(
        "protobuf",
        "syntax = \"proto3\";\npackage a.b;\nmessage M {\n option (x) = { no: 1 };\n map<A, B> message = 1 [no = { a: 1 }];\n \
        enum E { X = -1; }\n oneof o { int32 c = 2; }\n}\nservice S { rpc R(M) returns (M) {} }",
        "package a.b; message M; field message in M; enum E in M; enumerator X in M.E; field o in M; field c in M; \
        service S; rpc R in S",
    );
    check_extent(
        "protobuf",
        "message A { message B {} }\n\nenum C {}",
        "message A { message B {} }",
    );
}

#[test]
fn shell() {
    let source = "A=1\nf() {\n  local -r b=$(x no) c\n  case ${b} in x) D=\\} ;; esac\n}\nfunction g-h\n{ :; }\n\
        i() (\n  make no=1 \\\n no=2\n)\nexport E=1 no\nfor j in a; do [ no = 1 ]; done\ncat <<X\nno=1\nX";
    check(
        "shell",
        source,
        "variable A; function f; local b; local c; variable D; function g-h; function i; variable E; variable j",
    );
    check_scopes("shell", source, "f 2-5; g-h 6-7; i 8-11");
}

#[test]
fn scala() {
    let source = "object A {\n  val b = 1\n  def c(x: Int) =\n    val d = 2\n    d\n  case class E(x: Int)\n}\ndef f = 1";
    check(
        "scala",
        source,
        "object A; constant b in A; method c in A; local d; class E in A; function f",
    );
    check_scopes("scala", source, "c 3-5; f 8-8");
}

#[test]
fn swift() {
    let source = "enum A {\n  case b\n}\nextension A {\n  class func c()\n  {\n    let d = 1\n  }\n}\nfunc e() {}";
    check("swift", source, "enum A; enumerator b in A; method c in A; local d; function e");
    check_scopes("swift", source, "c 5-8; e 10-10");
}
