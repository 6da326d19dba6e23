//! Definitions in the other languages.

use super::resolves;

#[test]
fn python() {
    resolves(&[
        (
            "pkg/tools.py",
            "def ⟦tools⟧clean(x):\n    pass\nclass ⟦base⟧Base:\n    def ⟦run⟧run(self):\n        pass\n",
        ),
        (
            "pkg/other.py",
            "def ⟦other⟧clean(x):\n    pass\nclass Decoy:\n    def run(self):\n        self.size = 1\n",
        ),
        (
            "pkg/main.py",
            "from .tools import Base, clean as tidy
import pkg.other
from pkg import other as o

class ⟦job⟧Job(⟨base⟩Base):
    def go(self, ⟦argument⟧item):
        self.⟦size⟧size = ⟨tools⟩tidy(⟨argument⟩item)
        return self.⟨run⟩run() + self.⟨size⟩size

def start():
    ⟦local⟧item = ⟨job⟩Job()
    ⟨local⟩item.⟨run⟩run()
    pkg.other.⟨other⟩clean(1)
    o.⟨other⟩clean(2)
",
        ),
    ]);
}

#[test]
fn rust() {
    resolves(&[
        (
            "src/net/mod.rs",
            "pub struct ⟦port⟧Port;\nimpl Port {\n    pub fn ⟦new⟧new() -> Self { Port }\n    pub fn ⟦send⟧send(&self) {}\n}\npub fn ⟦open⟧open() {}\n",
        ),
        (
            "src/disk.rs",
            "pub struct Port;\nimpl Port {\n    pub fn new() -> Self { Port }\n    fn send(&self) {}\n}\npub fn ⟦disk⟧open() {}\n",
        ),
        (
            "src/main.rs",
            "use crate::net::{self, Port};
fn run(⟦argument⟧n: u8, given: &⟨port⟩Port) {
    let ⟦second⟧n = ⟨argument⟩n + 1;
    {
        let n = 0;
    }
    for ⟦loop⟧n in 0..3 { drop(⟨loop⟩n); }
    drop(⟨second⟩n);
    let port = Port::⟨new⟩new();
    port.⟨send⟩send();
    given.⟨send⟩send();
    net::⟨open⟩open();
    crate::disk::⟨disk⟩open();
}
",
        ),
    ]);
}

#[test]
fn java() {
    resolves(&[
        (
            "a/Tool.java",
            "package a;\npublic class ⟦a⟧Tool {\n  void ⟦none⟧use() {}\n  void ⟦one⟧use(int n) {}\n  int ⟦wear⟧wear;\n}\n",
        ),
        ("b/Tool.java", "package b;\npublic class Tool { void use() {} int wear; }\n"),
        ("c/Kit.java", "package c;\nclass ⟦kit⟧Kit {}\n"),
        ("d/Kit.java", "package d;\nclass Kit {}\n"),
        (
            "c/Saw.java",
            "package c;
import a.Tool;
class Saw extends ⟨a⟩Tool {
  ⟨kit⟩Kit kit;
  int cut(Tool other) {
    for (int ⟦loop⟧wear = 0; ⟨loop⟩wear < 2; wear++) { other.⟨one⟩use(⟨loop⟩wear); }
    ⟨none⟩use();
    return ⟨wear⟩wear;
  }
}
",
        ),
    ]);
}

#[test]
fn go() {
    resolves(&[
        (
            "store/open.go",
            "package store\ntype ⟦db⟧DB struct{ ⟦size⟧Size int }\nfunc ⟦open⟧Open() *DB { return nil }\n",
        ),
        (
            "store/close.go",
            "package store\nfunc (d *⟨db⟩DB) ⟦close⟧Close() int { return d.⟨size⟩Size }\n",
        ),
        (
            "net/open.go",
            "package net\ntype DB struct{ Size int }\nfunc Open() {}\nfunc (d DB) Close() {}\n",
        ),
        (
            "main.go",
            "package main\nimport (\n\t\"example.org/app/store\"\n)\nfunc main() {\n\t⟦local⟧db := store.⟨open⟩Open()\n\t⟨local⟩db.⟨close⟩Close()\n}\n",
        ),
    ]);
}

#[test]
fn typescript_and_javascript() {
    resolves(&[
        ("lib/a.ts", "export function ⟦a⟧parse() {}\nexport class Reader { ⟦read⟧read() {} }\n"),
        ("lib/b/index.js", "export function ⟦b⟧parse() {}\nexport class Writer { read() {} }\n"),
        (
            "app/main.ts",
            "import { parse, Reader } from '../lib/a';
import * as b from \"../lib/b\";
function go(reader: Reader) { ⟨a⟩parse(); b.⟨b⟩parse(); reader.⟨read⟩read(); }
",
        ),
        ("app/old.js", "const { parse } = require('../lib/b');\n⟨b⟩parse();\n"),
    ]);
}

#[test]
fn requires_ctags_fortran_ignores_case() {
    crate::Tree::indexed(&[("a", "")]).require_ctags();
    resolves(&[
        ("a.f90", "subroutine ⟦tank⟧MixTank()\nend subroutine\n"),
        ("b.f90", "program p\ncall ⟨tank⟩MIXTANK()\nend program\n"),
    ]);
}
