//! Definitions in Python.

use super::resolves;

#[test]
fn imports_scopes_and_attributes() {
    resolves(&[
        ("pkg/__init__.py", "from .tools import Base as Root\n"),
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
            "from .tools import clean as tidy
import pkg.other
from pkg import Root, other as o

class ⟦job⟧Job(⟨base⟩Root):
    def go(self, ⟦argument⟧item):
        self.⟦size⟧size = ⟨tools⟩tidy(⟨argument⟩item)
        return self.⟨run⟩run() + self.⟨size⟩size

def start():
    ⟦local⟧item = ⟨job⟩Job()
    ⟨local⟩item.⟨run⟩run()
    item.go(⟨argument⟩item=1)
    pkg.other.⟨other⟩clean(1)
    o.⟨other⟩clean(2)
",
        ),
    ]);
}

#[test]
fn the_standard_library_is_not_taken_for_a_namesake() {
    let marked = resolves(&[
        ("app/__init__.py", ""),
        ("app/json.py", "def ⟦own⟧dumps(x): ...\n"),
        ("tools/path.py", "def join(a, b): ...\n"),
        (
            "app/main.py",
            "import json\nfrom os.path import join\nfrom . import json as own\ndef a(): json.⟦outside⟧⟨⟩dumps(⟨⟩join(1, 2))\ndef b(): own.⟨own⟩dumps(1)\n",
        ),
    ]);
    let run = marked.tree.run(&["def", marked.at("outside")]);
    assert!(run.out.is_empty() && run.err.contains("outside the index"), "{run:#?}");
    assert_eq!(marked.fields(&["callers", marked.at("own")], &["name"]), ["b"]);
}

#[test]
fn annotations_and_conditions_give_types() {
    resolves(&[(
        "a.py",
        "from typing import Optional
class Cat:
    def ⟦cat⟧feed(self): ...
class Dog:
    def ⟦dog⟧feed(self): ...
    def __enter__(self) -> 'Dog': ...
    @property
    def friend(self) -> Optional[Cat]: ...
Pet = Optional['Cat']
def pat(pet: Pet): pet.⟨cat⟩feed()
def visit(pet: Cat | Dog, dogs: dict[str, list[Dog]], stray):
    if isinstance(pet, Dog):
        pet.⟨dog⟩feed()
        pet.friend.⟨cat⟩feed()
    for name, pack in dogs.items():
        with pack[0] as leader:
            leader.⟨dog⟩feed()
    stray.⟨cat?⟩feed()
",
    )]);
}

#[test]
fn constructions_and_decorators_are_calls() {
    let marked = resolves(&[(
        "a.py",
        "class Tin:
    def ⟦init⟧__init__(self): ...
def ⟦sealed⟧sealed(f): ...
def pack():
    @⟨sealed⟩sealed
    def inner(): ...
    return Tin()
",
    )]);
    assert_eq!(marked.fields(&["callers", marked.at("init")], &["line"]), ["7"]);
    assert_eq!(marked.fields(&["callers", marked.at("sealed")], &["line"]), ["5"]);
}
