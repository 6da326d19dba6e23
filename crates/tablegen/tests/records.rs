//! The records that TableGen's statements make.

use srcdex_tablegen::{Files, Records};

/// Has the file `common.td`.
struct Common;

impl Files for Common {
    fn include(&mut self, _: usize, path: &[u8]) -> Option<(usize, Vec<u8>)> {
        (path == b"common.td").then(|| (1, b"class Base; def Shared : Base;".to_vec()))
    }
}

fn evaluate(text: &str) -> Records {
    Records::evaluate(text.as_bytes(), &mut Common)
}

fn names(text: &str) -> String {
    let records = evaluate(text);
    assert!(records.is_complete(), "{text}");
    Vec::from_iter(records.named().map(|record| records.name(record))).join(" ")
}

const FORMS: &str = r#"
class Op<string mnemonic, int width = 8> {
  string Text = mnemonic # "." # width;
  bit IsWide = !gt(width, 8);
  bit MayTrap = 0;
}
multiclass Forms<string mnemonic, int width> {
  def _rr : Op<mnemonic, width>;
  let MayTrap = 1 in def _rm : Op<!strconcat(mnemonic, "m"), width>;
}
multiclass Widths<string mnemonic> {
  foreach width = [8, 16] in defm width : Forms<mnemonic, width>;
  def V#NAME : Op<"v">;
}
defm MIX : Widths<"mix">;
"#;

#[test]
fn multiclasses_and_loops_paste_names() {
    assert_eq!(names(FORMS), "MIX8_rr MIX8_rm MIX16_rr MIX16_rm VMIX");
    assert_eq!(
        names("foreach i = 0-2 in foreach j = {1, 4...5} in if !eq(i, 1) then def R#i#_#j;"),
        "R1_1 R1_4 R1_5"
    );
    assert_eq!(names("multiclass A { def a; } multiclass B : A { def b; } defm X : B;"), "Xa Xb");
    assert_eq!(names("multiclass A { def \"\"; } defm X : A; def : A2; class A2;"), "X");
    assert_eq!(
        names("include \"common.td\"\n#ifdef NO\ndef A;\n#else\ndef B;\n#endif\n"),
        "Shared B"
    );
}

#[test]
fn operators_compute_names() {
    for (expression, name) in [
        (r#"!if(!lt(1, 2), "yes", "no")"#, "yes"),
        (r#"!cond(!eq(1, 2): "a", true: "b")"#, "b"),
        (r#"!subst("x", "y", "axbx")"#, "ayby"),
        (r#"!toupper(!substr("kettle", 1, 3))"#, "ETT"),
        (r#"!interleave(!foreach(i, !range(3), !mul(i, 2)), "_")"#, "0_2_4"),
        (r#"!foldl("", !filter(s, ["a", "", "c"], !not(!empty(s))), sum, s, sum # s)"#, "ac"),
        (r#"!cast<string>(!add(!shl(1, 4), !size([1, 2])))"#, "18"),
        (r#"!head(!tail(!listconcat(["p"], ["q", "r"])))"#, "q"),
    ] {
        assert_eq!(
            names(&format!("defvar v = {expression}; def N_#!cast<string>(v);")),
            format!("N_{name}")
        );
    }
    let by_field =
        "class T<int n> { string S = \"s\" # n; } def t : T<4>; def A#t.S; def B#T<5>.S;";
    assert_eq!(names(by_field), "t As4 Bs5");
}

#[test]
fn a_record_has_its_makers_classes_and_fields() {
    let mut records = evaluate(FORMS);
    let record = records.find("MIX16_rm").unwrap();
    let makers =
        Vec::from_iter(records.makers(record).into_iter().map(|place| &FORMS[place.bytes]));
    assert_eq!(makers, ["MIX", "width", "_rm"]);
    assert_eq!(records.ancestors(record)[0].name, "Op");
    assert_eq!(records.text_of(record, "Text").unwrap(), "mixm.16");
    let trapping = records.setting("Op", "MayTrap", 10);
    let trapping = Vec::from_iter(trapping.iter().map(|(record, _)| records.name(*record)));
    assert_eq!(trapping, ["MIX8_rm", "MIX16_rm"]);
}

#[test]
fn a_defm_over_several_lines_has_the_line_of_the_multiclass() {
    let text = "multiclass A { def a; } multiclass B { def b; }\ndefm X : A,\n  B;";
    let records = evaluate(text);
    let outermost = |name| &text[records.makers(records.find(name).unwrap())[0].bytes.clone()];
    assert_eq!(["Xa", "Xb"].map(outermost), ["X", "B"]);
}

#[test]
fn what_cannot_be_computed_is_a_guess() {
    let records = evaluate("if !unheard(1) then def A; else def B; def C;");
    let is_guess = |name| records.is_guess(records.find(name).unwrap());
    assert_eq!(["A", "B", "C"].map(is_guess), [true, true, false]);
    assert!(!evaluate("include \"missing.td\"\ndef A;").is_complete());
}

#[test]
fn endless_input_ends() {
    let deep = format!("def A#{}1{};", "!add(1, ".repeat(50_000), ")".repeat(50_000));
    for text in [
        "multiclass M { defm a : M; defm b : M; } defm X : M;",
        "class C<int n> { string S = C<!add(n, 1)>.S # C<n>.S; } def A#C<0>.S;",
        "foreach i = 0-2000000000 in def A#i;",
        "defvar l = !listsplat(!listsplat(1, 1000000), 1000000000); def A#!size(l);",
        &deep,
        &"let a = 1 in ".repeat(50_000),
    ] {
        assert!(!evaluate(text).is_complete(), "{}", &text[..30]);
    }
}

#[test]
fn damaged_text_keeps_places_within_it() {
    let mut rng = fastrand::Rng::with_seed(18);
    for _ in 0..500 {
        let mut text = FORMS.to_owned();
        for _ in 0..3 {
            let start = rng.usize(..text.len() - 8);
            let inserted = ["", "#", "<", "{", "\"", "!if(", "NAME", "/*", "[{"][rng.usize(..9)];
            text.replace_range(start..start + rng.usize(..8), inserted);
        }
        let mut records = evaluate(&text);
        for record in Vec::from_iter(records.named()) {
            assert!(records.makers(record).iter().all(|place| place.bytes.end <= text.len()));
            records.changed_fields(record);
        }
    }
}
