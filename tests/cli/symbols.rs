//! Definitions and references, through the index.

use serde_json::json;

use crate::Tree;

#[test]
fn c_and_cpp() {
    Tree::indexed(&[
        ("brew.c", "/* brew is slow */\nint brew(void) { return 1; }\nint go(void) { return brew(); }\n"),
        ("pin.cpp", "namespace geo { struct Pin {}; }\ngeo::Pin home;\n"),
        ("alias.c", "MAKE_ALIAS(one, two)\nint\nthree(int n)\n{ return n; }\n"),
        ("slot.h", "#ifdef WIDE\n#define SLOT(x) 8\n#else\n#define SLOT(x) 4\n#endif\nint only_declared(int z);\n"),
        ("pot.cpp", "Pot::~Pot() {}\nvoid Pot::pour() { long n = 10UL; }\nvoid Cup::pour() {}\n"),
    ])
    .check(&[
        ("defs:brew", "brew.c:2"),
        ("refs:brew", "brew.c:2 brew.c:3"),
        ("refs:geo::Pin", "pin.cpp:2"),
        ("defs:three", "alias.c:3"),
        ("defs:MAKE_ALIAS", ""),
        ("defs:SLOT", "slot.h:2 slot.h:4"),
        ("defs:only_declared", ""),
        ("refs:only_declared", "slot.h:6"),
        ("refs:define", ""),
        ("refs:UL", ""),
        ("defs:Cup::pour", "pot.cpp:3"),
        (r"defs:\~Pot", "pot.cpp:1"),
    ]);
}

#[test]
fn outlines() {
    let source = "void later(int);\nclass Pot {\n  int pour(int cups,\n    bool hot) {\n    int n = cups;\n  }\n};\n";
    let tree = Tree::indexed(&[("pot.cpp", source), ("notes", "nothing\n")]);
    assert_eq!(
        tree.out(&["outline", "pot.cpp"]),
        "2 class    Pot\n3 function pour(int cups, bool hot)  in Pot\n"
    );
    let definitions = tree.run(&["outline", "--all", "--json", "pot.cpp"]).json();
    let kinds: Vec<_> = definitions.iter().map(|symbol| symbol["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["prototype", "class", "function", "argument", "argument", "local"]);
    assert_eq!(
        definitions[2],
        json!({"name": "pour", "kind": "function", "line": 3, "end_line": 6, "container": "Pot", "signature": "(int cups, bool hot)"})
    );
    assert_eq!(tree.run(&["outline", "notes"]).status, 1);
}
