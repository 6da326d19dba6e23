//! Which of the table-driven languages a file is read as.

use srcdex_syntax::Language;

use crate::detection::check;

#[test]
fn extensions_have_the_types_that_saved_queries_use() {
    let table = "java: java jav aidl; kotlin: kt kts; scala: scala; csharp: cs; vb: vb bas vbs; \
        powershell: ps1 psm1; rust: rs; golang: go; swift: swift; javascript: js; typescript: ts; \
        python: py; ruby: rb ruby; perl: pl plx perl pm ph; php: php php3 php4 phps phtml; \
        sh: sh ksh kshlib csh bash p5 awk gmk mk conf com spec flg xcl; lisp: lisp lsp el scm; \
        clojure: clj cljs cljx; erlang: erl hrl escript; haskell: hs hsc; ocaml: ml mli; lua: lua; \
        r: r R rdata rda rds; tcl: tcl tm tk wish exp tclx itcl itk; ada: ada adb ads; pascal: pas; \
        cobol: cob cbl cpy; fortran: f F f77 f90 F90 f95 f03 f08 f15; verilog: vh sv svh; sql: sql; \
        plsql: pls plb pld pks pkb pck; json: json; yaml: yaml yml; hcl: hcl; terraform: tf tfvars; \
        xml: xml html htm xaml aspx ascx asax; uuencode: uu uue base64; plain: cmake dts proto bzl";
    for (expected, extensions) in table.split("; ").filter_map(|entry| entry.split_once(": ")) {
        for extension in extensions.split(' ') {
            let path = format!("a.{extension}");
            let language = Language::detect(path.as_bytes(), b"");
            assert_eq!(
                language.opengrok_types(path.as_bytes()).collect::<Vec<_>>(),
                [expected],
                "{path}"
            );
        }
    }
}

#[test]
fn by_name() {
    for (expected, paths) in [
        ("make", "a/Makefile MAKEFILE GNUmakefile Makefile.inc Makefile_32.cpu Kbuild Makefile.in"),
        ("cmake", "CMakeLists.txt a.cmake.in"),
        ("kconfig", "Kconfig Kconfig.debug Kconfig-nommu Config.in"),
        ("starlark", "BUILD BUILD.bazel WORKSPACE"),
        ("soong", "Android.bp"),
        ("ldscript", "a.lds vmlinux.lds.S"),
        ("perl", "Makefile.PL"),
        ("python", "lit.cfg setup.py.in"),
        ("c", "Kconfig.h config.h.in config.h.cmake"),
        ("javascript", "a.jsx a.mjs a.min.js"),
        ("text", "build Makefiles Kconfig.rst Makefile.txt requirements.in .in config.in"),
    ] {
        paths.split(' ').for_each(|path| check(path, "", expected));
    }
}

#[test]
fn by_interpreter() {
    check("a", "#!/bin/sh\n", "shell");
    check("a", "#! /usr/bin/python3.11 -u\r\n", "python");
    check("a.cgi", "#!/usr/bin/env -S A=1 perl -w\n", "perl");
    check("Build", "#!/usr/bin/perl\n", "perl");
    check("rules", "#!/usr/bin/make -f\n", "make");
    check("a", "#!/usr/bin/gnuplot\n", "script");
    check("a.py", "#!/bin/sh\n", "python");
    check("a", "#![no_std]\n", "text");
}

#[test]
fn by_content() {
    check("a.plist", "<?xml version=\"1.0\"?>", "xml");
    check("a", "\n<!DOCTYPE html>", "xml");
    check("a.md", "<!-- licence -->\n# Title", "markdown");
    check("a.module", "<?php\n", "php");
    check("a.1", ".\\\" Comment\n.TH A 1\n", "troff");
    check("a.1", ".\\\" Comment\n.Dd May 1\n", "mandoc");
    check("a.1", ".hidden\n", "text");
    check("a", "begin 644 a\n", "uuencode");
    check("a.cfg", "# -*- Python -*-\n", "python");
    check("a", "# -*- coding: utf-8; mode: ruby; -*-\n", "ruby");
    check("a", "# vim: set ft=sh:\n", "shell");
    check("a", "-*- binary -*-\n", "text");
    check("a.txt", "-*- C++ -*-\n", "text");
}

#[test]
fn shared_extensions() {
    check("a.v", "module a(input b);\nendmodule", "verilog");
    check("a.v", "Require Import A.\nModule B.", "text");
    check("a.v", "module main\nfn main() {}", "text");
    check("a.e", "class A\nend", "eiffel");
    check("a.e", "error: it's over", "text");
    check("a.cls", "VERSION 1.0 CLASS\nAttribute VB_Name = \"A\"", "vb");
    check("a.cls", "\\ProvidesClass{a}", "text");
    check("a.pl", "% Facts.\nparent(a, b).", "text");
    check("a.pl", "a(X) :-\n  b(X).", "text");
    check("a.r", "#include \"Types.r\"", "text");
    check("a.ts", "<?xml version=\"1.0\"?>\n<TS/>", "xml");
    check("a.spec", "Name: a\n%description\n", "rpmspec");
    check("a.spec", "a = Analysis()", "conf");
    check("a.master", "<%@ Master %>", "xml");
    check("a.master", "host a", "text");
    check("a.x", "SECTIONS\n{\n}", "ldscript");
    check("a.script", "run\nquit", "text");
}
