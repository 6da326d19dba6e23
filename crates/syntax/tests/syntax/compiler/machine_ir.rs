use super::{check, check_regions, language, references};

const FILE: &str = "# A note.
--- |
  @g = global i32 0
  define void @first() {
    ret void
  }
...
---
stack:
  - id: 0
    name: slot
name:            first
body: |
  bb.0.entry:
    successors: %bb.1
    %0:gpr(s32), dead %carry:_(s1) = G_UADDO %1, %2
    ; %9 = COPY %0
  bb.1 (align 4):
    undef %3.sub0:vreg = COPY %0
    $r0 = COPY %3
...
---
name: 'second'
body: |
  bb.0:

---
name: third
";

#[test]
fn definitions() {
    check(
        "mir",
        FILE,
        "variable g; function first; function first; block bb.0; register 0; register carry;
         block bb.1; register 3; function second; block bb.0; function third",
    );
}

#[test]
fn scopes() {
    crate::check_scopes(language("mir"), FILE, "first 4-6; first 12-21; second 23-25; third 28-28");
}

#[test]
fn regions_and_opcodes() {
    check_regions("mir", "name: f «c# a»\nbody: |\n  INLINEASM &«s\"b;\"», 1 «c/* c */», 2 «c; d»");
    assert_eq!(references("mir", "%0 = G_ADD $w0 ; no"), ["G_ADD", "w0"]);
}
