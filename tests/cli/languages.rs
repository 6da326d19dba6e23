//! Each way of reading a file, through the index: own analysers, grammars, ctags and containers.

use std::io::Write;

use crate::{Run, Tree};

const TEST: &str = "\
; RUN: opt -S %s | FileCheck --check-prefix=WIDE %s
; The root of a square.
define float @geo.root(float %x) {
; WIDE: [[ROOT:%.*]] = call float @llvm.sqrt.f32
; WIDE-NEXT: ret float [[ROOT]]
  %r = call float @llvm.sqrt.f32(float %x)
  ret float %r
}
@.str.1 = constant i8 0
";

#[test]
fn llvm_names_whole_and_by_their_parts() {
    let tree = Tree::indexed(&[("root.ll", TEST)]);
    tree.check(&[
        ("defs:geo.root", "root.ll:3"),
        ("defs:@.str.1", "root.ll:9"),
        ("refs:sqrt", "root.ll:4 root.ll:6"),
        ("refs:llvm.sqrt.f32", "root.ll:4 root.ll:6"),
        ("refs:llvm.s*", "root.ll:4 root.ll:6"),
        ("refs:square", ""),
        ("defs:WIDE", "root.ll:1"),
        ("square in:comment lang:llvm", "root.ll:2"),
    ]);
    assert_eq!(
        tree.out(&["lines", "refs:ROOT", "root.ll"]),
        "Lines Matching refs:ROOT\n\n\
         4 ; WIDE: [[ROOT:%.*]] = call float @llvm.sqrt.f32  in geo.root()  capture\n\
         5 ; WIDE-NEXT: ret float [[ROOT]]  in geo.root()\n"
    );
}

#[test]
fn assembly_build_files_and_macros() {
    Tree::indexed(&[
        ("m.h", ".macro SAVE_PAIR\nnop\n.endm\n"),
        ("e.S", "#include \"m.h\"\nSAVE_PAIR\n"),
        ("Kconfig", "config KETTLE\n\tbool \"Kettle\"\n"),
        ("call.c", "SYSCALL_DEFINE1(pour, int, cups)\n{\n\treturn cups;\n}\n"),
        ("run", "#!/bin/sh\nwarm_up() { :; }\n"),
    ])
    .check(&[
        ("defs:SAVE_PAIR", "m.h:1"),
        ("refs:SAVE_PAIR", "e.S:2 m.h:1"),
        ("defs:CONFIG_KETTLE", "Kconfig:1"),
        ("defs:sys_pour", "call.c:1"),
        ("defs:warm_up type:sh", "run:2"),
    ]);
}

#[test]
fn names_that_are_no_words() {
    Tree::indexed(&[
        (
            "a.mir",
            "---\nname: f\nbody: |\n  bb.0:\n    %7:_(s32) = COPY $x\n    RET %7, %70\n...\n",
        ),
        ("b.td", "def OR : Op;\n"),
        ("c.cpp", "struct S { bool operator==(S o) { return true; } };\n"),
        ("d.ll", "@\"two words\" = global i8 0\n"),
    ])
    .check(&[
        ("defs:%7", "a.mir:5"),
        ("refs:%7", "a.mir:5 a.mir:6"),
        ("refs:%99 lang:mir", ""),
        ("defs:OR", "b.td:1"),
        ("defs:operator==", "c.cpp:1"),
        ("defs:S::operator==", "c.cpp:1"),
        (r#"defs:"two words""#, "d.ll:1"),
    ]);
}

#[test]
fn the_mainstream() {
    Tree::indexed(&[
        ("a.js", "const q = /[\"]/;\nfunction tidy() {}\ntidy();\n"),
        ("pot.py", "class Pot:\n    def pour(self):\n        \"\"\"pour it\"\"\"\n"),
        ("cup.php", "<?php\nnamespace Shop;\nclass Cup { function pour() {} }\n"),
    ])
    .check(&[
        ("refs:tidy", "a.js:2 a.js:3"),
        ("defs:Pot.pour", "pot.py:2"),
        ("defs:Cup::pour", "cup.php:3"),
        ("pour in:string", "pot.py:3"),
    ]);
}

#[test]
fn a_parser_out_of_time_leaves_the_lexer_and_a_report() {
    let tree = Tree::new(&[
        ("a.js", "// tidy\nfunction tidy() {}\n"),
        ("srcdex.toml", "parse_seconds = 0"),
    ]);
    assert!(
        tree.index(&[])
            .contains("definitions may be missing in 1 file over the parser's time limit")
    );
    tree.check(&[("refs:tidy", "a.js:2"), ("defs:tidy", "")]);
    assert!(tree.out(&["status"]).contains("a.js: over the parser's time limit\n"));
    tree.run(&["search", "defs:tidy"])
        .says("a.js (over the parser's time limit) may lack definitions");
    assert!(tree.run(&["outline", "a.js"]).err.contains("time limit"));
    tree.write("srcdex.toml", "");
    tree.index(&[]);
    tree.check(&[("defs:tidy", "a.js:2")]);
}

#[test]
fn requires_ctags_definitions_come_once_it_is_there() {
    let tree = Tree::new(&[
        ("a.f90", "subroutine MixTank()\nend subroutine\n"),
        ("b.f90", "call MIXTANK() ! MixTank\n"),
        ("c.c", "int MixTank;\n"),
    ]);
    let without =
        |command: &str| Run::from(tree.command("", &[command]).env("PATH", "").output().unwrap());
    assert!(without("index").err.contains("2 files indexed without Universal Ctags"));
    assert!(without("status").out.contains("Universal Ctags is not installed"));
    tree.check(&[("refs:mixtank", "a.f90:1 b.f90:1"), ("defs:MIXTANK", "")]);
    tree.run(&["index", "--ctags", "./absent"]).fails_with("cannot run");

    tree.require_ctags();
    assert!(tree.index(&[]).contains("and analysed 2 in"));
    tree.check(&[("defs:MIXTANK", "a.f90:1"), ("defs:MixTank", "a.f90:1 c.c:1")]);
}

#[test]
fn search_looks_inside_compressed_files_and_grep_does_not() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packed.write_all(b"/* old */\nint steep(void) { return 0; }\n").unwrap();
    let tree = Tree::indexed(&[("tea.c.gz", packed.finish().unwrap())]);
    tree.check(&[
        ("defs:steep", "tea.c.gz:2"),
        ("type:gzip type:c", "tea.c.gz"),
        ("text:steep(", "tea.c.gz:2"),
    ]);
    assert_eq!(tree.run(&["grep", "steep"]).status, 1);
    tree.run(&["grep", "steep", "tea.c.gz"]).fails_with("does not look inside gzip");
}

#[test]
fn scripts_inside_pages_and_notebooks() {
    let notebook = r#"{"cells": [
 {"cell_type": "markdown", "source": ["def prose(): pass"]},
 {"cell_type": "code", "source": [
  "def whisk(eggs):\n",
  "    return \"fold\"\n"
 ]}
], "nbformat": 4}"#;
    Tree::indexed(&[
        ("a.vue", "<template><p>function no() {}</p></template>\n<script lang=\"ts\">\nfunction knead(n: number) {}\n</script>\n"),
        ("b.svelte", "<script>\n  function proof() {}\n</script>\n<p>{proof()}</p>\n"),
        ("c.html", "<p>x</p>\n<script>\nfunction bake() {}\n</script>\n"),
        ("d.ipynb", notebook),
    ])
    .check(&[
        ("defs:knead", "a.vue:3"),
        ("defs:no", ""),
        ("defs:proof lang:svelte", "b.svelte:2"),
        ("defs:bake", "c.html:3"),
        ("defs:whisk", "d.ipynb:4"),
        ("defs:prose", ""),
    ]);
}

#[test]
fn languages_whose_keywords_introduce_definitions() {
    let files = [
        ("a.dart", "// class No {}\nclass Sieve {\n  void shake(int n) {}\n}\n"),
        ("a.ex", "defmodule Pantry.Shelf do\n  def stock(n), do: n\nend\n"),
        ("a.zig", "const Ladle = struct {\n    pub fn scoop() void {}\n};\n"),
        ("a.groovy", "class Grater {\n  def shred(cheese) { }\n}\n"),
        ("a.jl", "struct Whisk\nend\nfroth(x) = x\n"),
        ("a.vhd", "ENTITY Toaster IS\nEND ENTITY Toaster;\n"),
        ("BUILD.gn", "source_set(\"crockery\") {\n}\n"),
        ("simmer.m", "function y = simmer(x)\n  % no\n  y = x';\nend\n"),
        ("a.frag", "vec3 glaze(vec3 c) { return c; }\n"),
    ];
    Tree::indexed(&files).check(&[
        ("defs:No", ""),
        ("defs:shake lang:dart", "a.dart:3"),
        ("defs:stock lang:elixir", "a.ex:2"),
        ("defs:Ladle OR defs:scoop", "a.zig:1 a.zig:2"),
        ("defs:shred lang:groovy", "a.groovy:2"),
        ("defs:Whisk OR defs:froth", "a.jl:1 a.jl:3"),
        ("defs:toaster lang:vhdl", "a.vhd:1"),
        ("defs:crockery lang:gn", "BUILD.gn:1"),
        ("defs:simmer lang:matlab", "simmer.m:1"),
        ("defs:glaze lang:glsl", "a.frag:1"),
    ]);
}
