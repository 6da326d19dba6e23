//! A small text for each parser.

use std::time::Duration;

use srcdex_syntax::Analysis;

use crate::{analyse, check_invariants, installed, outline, unmark};

/// Some parsers never finish on some broken texts.
const BRIEF: Duration = Duration::from_millis(200);

/// A parser, a text and its definitions.
const FIXTURES: &[(&str, &str, &str)] = &[
    (
        "Ada",
        "package body Farm.Tanks is\n  procedure Mix (A : Integer) is\n    Level : Integer;\n  \
         begin\n    null;\n  end Mix;\nend Farm.Tanks;\n",
        "package Tanks in Farm; subprogram Mix(A : Integer) in Farm.Tanks 2-6; variable Level in Mix",
    ),
    ("Awk", "function total(a, b) {\n  return a + b\n}\n", "function total(a, b) 1-3"),
    (
        "Basic",
        "Public Class Tank\n  Protected Overrides Sub Mix(a)\n    Stir a\n  End Sub\nEnd Class\n",
        "class Tank; function Mix(a) 2-4",
    ),
    (
        "Clojure",
        "(defn mix-all [x]\n  x)\n(def ^:private level 1)\n(defmacro twice [x] x)\n(defrecord Tank [a])\n",
        "function mix-all 1-2; variable level; macro twice; record Tank",
    ),
    (
        "Cobol",
        "       PROGRAM-ID. TANKS.\n       PROCEDURE DIVISION.\n       MIX-ALL.\n           STOP RUN.\n",
        "program TANKS; division PROCEDURE; paragraph MIX-ALL",
    ),
    (
        "Cobol",
        "PROGRAM-ID. TANKS.\nPROCEDURE DIVISION.\nMIX-ALL.\n  STOP RUN.\n",
        "program TANKS; division PROCEDURE; paragraph MIX-ALL",
    ),
    (
        "Eiffel",
        "class TANK\nfeature\n  mix (a: INTEGER)\n    do\n    end\nend\n",
        "class TANK; feature mix(a: INTEGER) in TANK 3-5",
    ),
    (
        "EmacsLisp",
        "(defcustom tank-size 1)\n(defun tank-mix (a)\n  a)\n",
        "custom tank-size; function tank-mix(a) 2-3",
    ),
    (
        "Erlang",
        "-module(tank).\n-define(MAX, 1).\nmix(N) ->\n  N.\n",
        "module tank; macro MAX; function mix(N) in tank 3-4",
    ),
    (
        "Fortran",
        "module Farm\ncontains\nsubroutine MixTank(a)\nreal :: level\nif (a) then\nend if\n\
         end subroutine\nend module\n",
        "module Farm; subroutine MixTank(a) in Farm 3-7; local level in MixTank",
    ),
    (
        "Fortran",
        "      SUBROUTINE MIX\n   10 CONTINUE\n      END\n      SUBROUTINE POUR\n      END\n",
        "subroutine MIX 1-3; label 10; subroutine POUR 4-5",
    ),
    (
        "Haskell",
        "module Farm.Tank where\nimport Data.List\nmix :: Int -> Int\nmix 0 = 1\nmix n =\n  n\n\
         pour x = x\nclass Eq a => Liquid a where\n",
        "module Tank in Farm; function mix 3-6; function pour; class Liquid",
    ),
    (
        "JSON",
        "{‹\"tanks\"›: [1, {‹\"id\"›: 2}], ‹\"id\"›: null}",
        "array tanks; number id in tanks.1; null id",
    ),
    ("JSON", "[0, {‹\"id\"›: 1}]", "number id in 1"),
    (
        "Lisp",
        "(defvar *level* 1)\n(defun mix-all (a)\n  a)\n",
        "variable *level*; function mix-all(a) 2-3",
    ),
    (
        "Lua",
        "function Tank:mix(a)\n  return a\nend\nlocal function pour() end\nreturn Tank\n",
        "function mix(a) in Tank 1-3; function pour()",
    ),
    (
        "OCaml",
        "type tank = Empty | Full\nlet mix a b =\n  a + b\n",
        "type tank; constructor Empty in tank; constructor Full in tank; function mix 2-3",
    ),
    (
        "Pascal",
        "unit Farm;\ntype\n  TTank = class\n  end;\nimplementation\nprocedure TTank.Mix(a: integer);\n\
         var\n  b: integer;\nbegin\nend;\nend.\n",
        "module Farm; class TTank; procedure Mix(a: integer) in TTank 6-10",
    ),
    (
        "Perl",
        "package Farm::Tank;\nsub mix\n{\n  1\n}\nsub Farm::pour { }\n%h = (\n  format => 1);\n",
        "package Tank in Farm; subroutine mix 2-5; subroutine pour in Farm",
    ),
    (
        "PowerShell",
        "function Get-Tank($name) {\n  1\n}\n$level = 2\nclass Tank {\n}\n",
        "function Get-Tank($name) 1-3; variable level; class Tank",
    ),
    (
        "R",
        "mix.all <- function(a) {\n  a\n}\nlevel <- 3\n",
        "function mix.all(a) 1-3; parameter a in mix.all; globalVar level",
    ),
    ("Scheme", "(define (mix a)\n  a)\n", "function mix 1-2"),
    (
        "SQL",
        "create table tanks (id int);\ncreate procedure mix(a int) is\n  level int;\nbegin\n  null;\nend;\n",
        "table tanks; field id in tanks; procedure mix(a int) 2-6; local level in mix",
    ),
    (
        "SystemVerilog",
        "module tank(input clk);\n  task mix;\n    level = 1;\n  endtask\nendmodule\n",
        "module tank; port clk in tank; task mix in tank 2-4",
    ),
    ("Tcl", "proc mix {a} {\n  puts $a\n}\n", "procedure mix{a} 1-3; parameter a in mix"),
    (
        "Terraform",
        "resource ‹\"farm_tank\"› ‹\"main-1\"› {\n  provider = farm\n}\nvariable ‹\"level\"› {}\n",
        "resource main-1; variable level",
    ),
    (
        "Terraform",
        "«/*\nvariable gone {}\n*/»\nx = ‹<<E\nvariable quoted {}\nE›\nvariable größe {}\n",
        "variable größe",
    ),
    ("Verilog", "module tank;\n  wire full;\nendmodule\n", "module tank; net full in tank"),
    ("Yaml", "base: &tank 1\ncopy: *tank\n", "anchor tank"),
];

#[test]
fn each_parser_finds_its_definitions() {
    let ctags = installed();
    let mut session = ctags.session();
    let mut wrong = Vec::new();
    for (parser, source, expected) in FIXTURES {
        let (text, regions) = unmark(source);
        let actual = outline(&analyse(&mut session, parser, text.as_bytes(), regions), &text);
        if actual != *expected {
            wrong.push(format!("{parser} gives {actual}\n  and not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_answer_does_not_depend_on_earlier_texts() {
    let ctags = installed();
    let mut shared = ctags.session();
    for (parser, source, _) in FIXTURES {
        let text = source.as_bytes();
        let alone = analyse(&mut ctags.session(), parser, text, Vec::new());
        for end in (1..text.len()).step_by(7) {
            let _ = shared.definitions(parser, b"a", &text[..end], BRIEF, &mut Default::default());
            assert_eq!(analyse(&mut shared, parser, text, Vec::new()), alone, "{parser} {end}");
        }
    }
}

#[test]
fn random_input() {
    let ctags = installed();
    let mut session = ctags.session();
    let mut random = fastrand::Rng::with_seed(1);
    let pieces: [&[u8]; _] = [b"\r", b"\r\n", b"\n", b"\0", b"\xff", b"\xc3\xa9", b"(", b".", b" "];
    for (parser, source, _) in FIXTURES {
        for _ in 0..40 {
            let (text, regions) = unmark(source);
            let mut text = text.into_bytes();
            for _ in 0..random.usize(1..6) {
                let at = random.usize(..text.len());
                let end = text.len().min(at + random.usize(..2));
                text.splice(at..end, pieces[random.usize(..pieces.len())].iter().copied());
            }
            let mut analysis = Analysis { regions, ..Default::default() };
            let _ = session.definitions(parser, b"a", &text, BRIEF, &mut analysis);
            check_invariants(&analysis, &text);
        }
    }
}
