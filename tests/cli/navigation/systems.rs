//! Function pointers, call paths, builds and printed messages.

use super::{Marked, resolves};

fn vessels() -> Marked {
    Marked::new(&[
        ("ops.h", "struct ops { int (*pour)(int); };\nstruct tap { int (*pour)(int); };\n"),
        (
            "jug.c",
            "#include \"ops.h\"
static int drip(int n) { return n; }
static int jug_pour(int n) { return drip(n); }
static int pot_pour(int n) { return drip(n); }
static int tap_pour(int n) { return n; }
const struct ops jug = { .pour = jug_pour };
void set_up(struct ops *pot, struct tap *tap) { pot->pour = &pot_pour; tap->pour = tap_pour; }
",
        ),
        (
            "serve.c",
            "#include \"ops.h\"
int serve(const struct ops *ops) { return ops->pour(1); }
int wash(const struct tap *tap) { return tap->pour(1) + pour(2); }
int party(const struct ops *ops) { return serve(ops) + party(ops); }
",
        ),
    ])
}

#[test]
fn a_pointer_has_implementations_and_their_callers_are_indirect() {
    let marked = vessels();
    let implementations = marked.fields(&["hierarchy", "ops.pour"], &["name", "note"]);
    assert_eq!(implementations[1..], ["jug_pour set in jug", "pot_pour set in set_up"]);
    assert_eq!(
        marked.fields(&["callers", "jug_pour"], &["name", "indirect", "through"]),
        ["serve true ops::pour"]
    );
}

#[test]
fn the_shortest_paths_are_listed_and_drawn() {
    let marked = vessels();
    let listed = marked.tree.out(&["paths", "party", "drip", "--group"]);
    let paths = Vec::from_iter(listed.lines().filter(|line| line.contains('→')));
    assert_eq!(paths, ["party → serve → jug_pour → drip", "party → serve → pot_pour → drip"]);
    let drawn = marked.tree.out(&["paths", "party", "drip", "--dot"]);
    assert_eq!(drawn.matches("->").count(), 5, "{drawn}");
    let none = marked.tree.run(&["paths", "wash", "drip"]);
    assert!(none.out.is_empty() && none.err.contains("no chain of calls"), "{none:#?}");
    assert!(marked.tree.run(&["paths", "wash", "nothing"]).err.contains("no function `nothing`"));
}

#[test]
fn makefiles_and_devicetrees_lead_to_sources() {
    let marked = resolves(&[
        ("Makefile", "obj-$(CONFIG_KITCHEN) += kitchen/\n"),
        (
            "kitchen/Makefile",
            "obj-$(CONFIG_KETTLE) += kettle.o\nkettle-y := main.o\nifdef CONFIG_LID\nkettle-y += \\\n\t⟨lid⟩lid.o\nendif\n",
        ),
        ("kitchen/main.c", "int main;\n"),
        (
            "kitchen/lid.c",
            "⟦lid⟧const struct id ids[] = {\n { .compatible = \"⟦fan⟧acme,fan-9x\" } };\n",
        ),
        (
            "board.dts",
            "/ {\n\tfan { compatible = \"acme,⟨fan⟩fan-9x\"; clocks = <&⟨clock⟩clk 3>; };\n\t⟦clock⟧clk: clock@100 { };\n};\n",
        ),
    ]);
    let steps = marked.tree.out(&["builds", "kitchen/lid.c", "--group"]);
    assert!(steps.contains("CONFIG_LID and CONFIG_KETTLE and CONFIG_KITCHEN"), "{steps}");
    let lines = marked.fields(&["builds", "kitchen/main.c"], &["path", "line"]);
    assert_eq!(lines, ["kitchen/Makefile 2", "kitchen/Makefile 1", "Makefile 1"]);
}

#[test]
fn a_printed_line_finds_its_format_string() {
    let marked = Marked::new(&[
        (
            "lid.c",
            "void probe(void) {
  dev_err(d, \"lid sensor write/%d, error %d\\n\", n, r);
  dev_err(d, \"lid sensor read/%d, error %d\\n\", n, r);
  pr_warn(\"%s: water level %lu is over \"
          \"the mark at %#x\\n\", name, level, mark);
  /* lid sensor read/64, error -71 */
}
",
        ),
        ("boil.rs", "fn boil() { warn!(\"cannot boil {} cups in {secs:.1} seconds\", cups); }\n"),
        ("brew.py", "log.info(f\"steeped {tea.name} for {minutes} minutes\")\n"),
        ("pour.ts", "throw new Error(`spilled ${amount} ml on the ${where}`);\n"),
    ]);
    for (message, place) in [
        ("[ 12.5] kettle 1-4: lid sensor read/64, error -71", "lid.c 3"),
        ("Jan  3 10:00:01 host kernel: jug0: water level 12 is over the mark at 0x1f", "lid.c 4"),
        ("2026-01-03T10:00:01Z WARN boil: cannot boil 4 cups in 2.5 seconds", "boil.rs 1"),
        ("INFO:root:steeped Earl Grey for 3 minutes", "brew.py 1"),
        ("Error: spilled 20 ml on the floor", "pour.ts 1"),
    ] {
        let query = format!("printed:\"{message}\"");
        assert_eq!(marked.fields(&["search", &query], &["path", "line"])[0], place, "{message}");
    }
    let elsewhere = "printed:\"lid sensor read/64, error -71\" lang:rust";
    assert!(marked.fields(&["search", elsewhere], &["path"]).is_empty());
}
