//! References, calls, hierarchies, and what the commands print.

use super::Marked;

fn meters() -> Marked {
    Marked::new(&[
        (
            "meter.h",
            "struct ⟦meter⟧Meter {
  virtual int read();
  int ⟦count⟧count;
};
struct Dial : Meter { int read() override { return 2; } };
struct Knob : Dial {};
struct Clock : Knob { int read() override { return 3; } int read(int); };
struct Book { int read(); int count; };
",
        ),
        ("meter.cpp", "#include \"meter.h\"\nint Meter::⟦read⟧read() {\n  return count++;\n}\n"),
        (
            "use.cpp",
            "#include \"meter.h\"
int poll(Meter &meter, Book &book) {
  meter.count = book.count; // count
  return meter.read() + book.read() + meter.count;
}
template <class T> int any(T thing) { return thing.read(); }
int again(Meter &meter, Book &book) { return poll(meter, book) + again(meter, book); }
int ⟦top⟧top(Meter &meter, Book &book) { return again(meter, book) + missing(); }
",
        ),
    ])
}

#[test]
fn a_position_narrows_references_and_sets_the_unresolved_apart() {
    let marked = meters();
    let fields = ["role", "path", "line", "scope"];
    let narrowed = [
        "definition meter.cpp 2 read",
        "declaration meter.h 2 null",
        "call use.cpp 4 poll",
        "unresolved use.cpp 6 any",
    ];
    assert_eq!(marked.fields(&["refs", marked.at("read")], &fields), narrowed);
    assert_eq!(marked.fields(&["refs", "Meter::read"], &fields), narrowed);
    assert_eq!(
        marked.fields(&["refs", "read", "--role", "call"], &["line", "column"]),
        ["4 16", "4 30", "6 52"]
    );
    assert_eq!(
        marked.fields(&["refs", marked.at("count")], &["role", "line", "column"]),
        ["definition 3 7", "write 3 10", "write 3 9", "use 4 45"]
    );

    let plain = marked.tree.run(&["refs", marked.at("read")]);
    assert!(plain.out.starts_with("meter.cpp:2:int Meter::read() {\n"), "{plain:#?}");
    assert!(plain.err.contains("1 unresolved use of `read`, listed last"), "{plain:#?}");
    let grouped = marked.tree.out(&["refs", "--group", marked.at("read")]);
    assert!(
        grouped.contains(
            "\nCalls (1)\nuse.cpp:4: return meter.read() + book.read() + meter.count;  in poll()\n"
        ),
        "{grouped}"
    );
    assert!(marked.tree.run(&["refs", "read", "--limit", "1"]).err.contains("2 files unread"));
}

#[test]
fn callers_and_callees_go_to_a_depth_and_stop_at_recursion() {
    let marked = meters();
    let fields = ["depth", "name", "line", "certain"];
    assert_eq!(
        marked.fields(&["callers", marked.at("read"), "--depth", "9"], &fields),
        ["1 poll 4 true", "2 again 7 true", "3 again 7 true", "3 top 8 true", "1 any 6 false"]
    );
    assert_eq!(marked.fields(&["callers", "poll"], &fields), ["1 again 7 true"]);
    assert_eq!(
        marked.fields(
            &["callees", marked.at("top"), "--depth", "3"],
            &["depth", "name", "container", "kind"]
        ),
        [
            "1 again null function",
            "2 poll null function",
            "3 read Meter function",
            "3 read Book prototype",
            "2 again null function",
            "1 missing null null"
        ]
    );
    assert_eq!(marked.tree.run(&["callers", "top"]).status, 1);
    assert!(
        marked.tree.run(&["callees", "top", "--limit", "1"]).err.contains("stopped at the limit")
    );
}

#[test]
fn hierarchies_have_types_and_overrides() {
    let marked = meters();
    let fields = ["role", "depth", "name", "container"];
    assert_eq!(
        marked.fields(&["hierarchy", "Dial"], &fields),
        ["root null Dial null", "base 1 Meter null", "derived 1 Knob null", "derived 2 Clock null"]
    );
    assert_eq!(
        marked.fields(&["hierarchy", marked.at("read")], &fields),
        ["root null read Meter", "override 1 read Dial", "override 2 read Clock"]
    );
    assert_eq!(marked.tree.run(&["hierarchy", "count"]).status, 1);
}

#[test]
fn names_list_definitions_and_bad_positions_say_why() {
    let marked = meters();
    let tree = &marked.tree;
    assert_eq!(tree.out(&["def", "Meter::read"]), "meter.cpp:2:int Meter::read() {\n");
    assert_eq!(
        tree.out(&["def", "--declaration", marked.at("read")]),
        "meter.h:2:  virtual int read();\n"
    );
    assert_eq!(
        marked.fields(&["def", "count"], &["container", "certain"]),
        ["Meter false", "Book false"]
    );
    assert_eq!(tree.out(&["def", "use.cpp:1:12"]), "meter.h:1:struct Meter {\n");
    assert!(tree.run(&["def", "use.cpp:6:53"]).err.contains("a guess"));
    assert_eq!(tree.run(&["def", "Meter::write"]).status, 1);
    tree.run(&["def", "use.cpp:99:1"]).fails_with("use.cpp: it has no line 99");
    tree.run(&["def", "use.cpp:2:0"]).fails_with("line 2 has no column 0");
    tree.run(&["refs", "use.cpp:5:1"]).fails_with("no name at that position");

    tree.run(&["def", "gone.cpp:2:1"]).fails_with("no such file");
}

#[test]
fn a_line_alone_names_what_it_calls_or_defines() {
    let marked = Marked::new(&[(
        "a.c",
        "int steep(void);\nint steep(void) { return 1; }\nint brew(void) {\n  return steep();\n}\n",
    )]);
    assert_eq!(marked.fields(&["def", "a.c:4"], &["name", "line"]), ["steep 2"]);
    assert_eq!(marked.fields(&["callers", "a.c:2"], &["name"]), ["brew"]);
}

#[test]
fn uses_are_filtered_by_path_and_by_tests() {
    let marked = Marked::new(&[
        ("lib/brew.c", "int brew(void) { return 1; }\n"),
        ("app/main.c", "int main(void) { return brew(); }\n"),
        ("application/run.c", "int run(void) { return brew(); }\n"),
        ("tests/brew_test.c", "int check(void) { return brew(); }\n"),
    ]);
    let callers =
        |filter: &[&str]| marked.fields(&[&["callers", "brew"], filter].concat(), &["name"]);
    assert_eq!(callers(&["--path", "app"]), ["main"]);
    assert_eq!(callers(&["--tests", "only"]), ["check"]);
    assert_eq!(callers(&["--tests", "exclude"]), ["main", "run"]);
    let paths = marked.fields(&["refs", "brew", "--path", "lib", "--path", "tests"], &["path"]);
    assert_eq!(paths, ["lib/brew.c", "tests/brew_test.c"]);
}

#[test]
fn two_versions_of_a_library_keep_their_own_callers() {
    let library = "package mill\nfunc Grind() {}\n";
    let user = "package main\nimport \"example.org/mill\"\nfunc main() { mill.Grind() }\n";
    let module = "module example.org/mill\n";
    let tree = crate::Tree::new(&[
        ("all.toml", "[[projects]]\npath = \"new\"\n[[projects]]\npath = \"old\"\n"),
        ("new/go.mod", module),
        ("new/mill.go", library),
        ("new/cmd/main.go", user),
        ("old/go.mod", module),
        ("old/mill.go", library),
        ("old/cmd/main.go", user),
    ]);
    assert_eq!(tree.run(&["index", "all.toml"]).status, 0);
    let projects = |arguments: &[&str]| -> Vec<_> {
        let lines = tree.run(&[arguments, &["--json"]].concat()).json();
        lines.iter().map(|line| line["project"].as_str().unwrap().to_owned()).collect()
    };
    assert_eq!(projects(&["callers", "old/mill.go:2:6"]), ["old"]);
    assert_eq!(projects(&["def", "old/cmd/main.go:3:21"]), ["old"]);
    assert_eq!(projects(&["callers", "Grind", "--project", "new"]), ["new"]);
}

#[test]
fn a_cpp_constructor_and_an_override_have_callers() {
    let marked = Marked::new(&[(
        "a.cpp",
        "struct Tap { virtual void open(); };
struct Mixer : Tap { ⟦constructor⟧Mixer(int n) {} void ⟦override⟧open() override {} };
Tap *fit() { return new Mixer(1); }
void wash(Tap &tap) { tap.open(); }
",
    )]);
    assert_eq!(marked.fields(&["callers", marked.at("constructor")], &["name"]), ["fit"]);
    let callers = marked.fields(&["callers", marked.at("override")], &["name", "through"]);
    assert_eq!(callers, ["wash Tap::open"]);
}

#[test]
fn columns_count_characters() {
    let marked = super::resolves(&[(
        "a.c",
        "int ⟦size⟧größe;\r\nint f(void) { /* 😀 */ return ⟨size⟩größe; }\r\n",
    )]);
    assert_eq!(
        marked.fields(&["refs", "größe"], &["column", "text"]),
        ["5 int größe;", "30 int f(void) { /* 😀 */ return größe; }"]
    );
}
