//! Names that TableGen and the preprocessor make.

use super::{Marked, resolves};

const TOY: &str = r#"include "Formats.td"
multiclass Forms<string mnemonic> {
  def _rr : Inst<mnemonic>;
  let MayTrap = 1 in
  def _rm : Inst<mnemonic # "m">;
}
multiclass Widths<string mnemonic> {
  foreach width = [8, 16] in
  defm width : Forms<mnemonic>;
}
defm ⟦mix⟧MIX : Widths<"mix">;
def ⟦stir⟧STIR : Inst<"stir $a">;
def ⟦gpr⟧GPR : RegisterClass;
def ⟦steam⟧FeatureSteam : SubtargetFeature<"steam", "HasSteam">;
def ⟦heat⟧heat_EQ : Joined;
if !unheard(1) then defm ⟦maybe⟧MAYBE : Forms<"maybe">;
"#;
const FORMATS: &str = "class Inst<string text> { string Text = text; bit MayTrap = 0; }
class RegisterClass; class Joined; class SubtargetFeature<string name, string field>;
";

fn toy() -> Marked {
    resolves(&[
        ("Toy/Toy.td", TOY),
        ("Toy/Formats.td", FORMATS),
        (
            "Toy/Use.cpp",
            "int pick(int op) {
  if (op == Toy::⟨mix⟩MIX16_rm || op == Toy::⟨stir⟩STIR) return Toy::⟨gpr⟩GPRRegClassID;
  return op == Toy::⟨maybe?⟩MAYBE_rr ? options::⟨heat⟩OPT_heat_EQ : Toy::MIX8_rm;
}
",
        ),
        ("test/mix.mir", "body: |\n  %1 = ⟨mix⟩MIX16_rm %0\n"),
    ])
}

#[test]
fn a_record_leads_to_all_that_make_it_and_to_its_uses() {
    let marked = toy();
    assert_eq!(marked.fields(&["def", "Toy::MIX16_rm"], &["line"]), ["11", "9", "5"]);
    assert_eq!(
        marked.fields(&["refs", "Toy::MIX16_rm"], &["role", "path"]),
        ["definition Toy/Toy.td", "use Toy/Use.cpp", "use test/mix.mir"]
    );
    assert_eq!(marked.fields(&["def", "hasSteam"], &["name"]), ["FeatureSteam"]);
    assert_eq!(marked.fields(&["def", "stir"], &["name"]), ["STIR"]);
    assert!(marked.fields(&["def", "Toy::MIX32_rm"], &["certain"]).iter().all(|it| it == "false"));
}

#[test]
fn a_hierarchy_goes_through_multiclasses_and_lists_who_sets_a_field() {
    let marked = toy();
    let derived = marked.fields(&["hierarchy", "Inst"], &["name"]);
    assert!(
        ["Forms", "Widths", "MIX", "STIR"].iter().all(|name| derived.contains(&name.to_string())),
        "{derived:?}"
    );
    let setters = marked.fields(&["hierarchy", "Inst::MayTrap"], &["name", "note"]);
    assert_eq!(setters[1..3], ["MIX8_rm = 1", "MIX16_rm = 1"]);
}

#[test]
fn macros_paste_names_list_entries_and_alias_members() {
    resolves(&[
        (
            "jug.h",
            "#define FLAG(name) static inline int Is##name(int f) { return f; }
#define BOTH(name) FLAG(name) FLAG(Not##name)
BOTH(⟦damp⟧Damp)
#define COLOURS(X) X(⟦red⟧RED) X(GREEN)
#define ENTRY(name) COLOUR_##name,
enum colour { COLOURS(ENTRY) };
#define FIELD(name) int name;
union any { COLOURS(FIELD) };
struct common { int ⟦level⟧common_level; };
struct jug {
  struct common base;
#define ⟦alias⟧jug_level base.common_level
};
#define LOOP(x) LOOP(x) AGAIN(x)
#define AGAIN(x) LOOP(x##x)
LOOP(Wet)
",
        ),
        (
            "use.c",
            "#include \"jug.h\"
int use(struct jug *jug) {
  return ⟨damp⟩IsNotDamp(⟨red⟩COLOUR_RED) + jug->⟨alias⟩jug_level + ⟨⟩IsWet(⟨⟩GREEN);
}
",
        ),
    ]);
}

#[test]
fn a_global_that_every_architecture_gives_one_type_has_it() {
    resolves(&[
        ("include/task.h", "struct task { int ⟦id⟧id; };\nstruct other { int id; };\n"),
        ("arch/a/current.h", "#include <task.h>\nstruct task *get(void);\n#define current get()\n"),
        ("arch/b/current.h", "#include <task.h>\nextern struct task *current;\n"),
        ("core.c", "#include <task.h>\nint own_id(void) { return current->⟨id⟩id; }\n"),
    ]);
}

#[test]
fn a_write_is_listed_or_said_to_be_possible() {
    let marked = Marked::new(&[(
        "jug.c",
        "#define STORE(x, v) (*(volatile int *)&(x) = (v))
#define LOAD(x) (*(const volatile int *)&(x))
struct jug { int level; char name[8]; };
void increment(int *counter);
int peek(const int *counter);
void fill(struct jug *jug) {
  STORE(jug->level, 9);
  increment(&jug->level);
  LOAD(jug->level) + peek(&jug->level) + sizeof(jug->level);
  int *kept = &jug->level;
  strcpy(jug->name, \"a\");
  strcpy(buffer, jug->name);
}
",
    )]);
    assert_eq!(marked.fields(&["refs", "jug.level", "--role", "write"], &["line"]), ["7", "8"]);
    let run = marked.tree.run(&["refs", "jug.level", "--role", "write"]);
    assert!(run.err.contains("writes may be missing: 1 other use takes"), "{run:#?}");
    assert_eq!(marked.fields(&["refs", "jug.name", "--role", "write"], &["line"]), ["11"]);
}
