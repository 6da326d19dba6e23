use super::{check, check_regions, language, references};

#[test]
fn records() {
    check(
        "td",
        "#ifndef GUARD\n#define GUARD\ninclude \"a.td\"
         class Inst<bits<4> op, list<list<int>> l = [[1, 2]], string s = \"\"> : Base<{0, 1}> {
           field bits<8> Bits = {0, op};
           let Bits{3-0} = op;
           defvar twice = !mul(op, 2);
           code Body = [{ def no; } }];
           assert !gt(op, 0), \"zero\";
           Register Out;
         }
         multiclass Pair<int n> { def _rr : Inst<n>; defm NAME#_m : Other; }
         let A = 1, B<0> = [1] in def ADD : Inst<1>;
         let C = 2 in { defm SUB : Pair<2>; }
         def : Pat<(add $def, $in), (ADD)> { int Cost = 1; }
         def \"quoted\";\ndef 8bit;\ndef Name<1>.record : A;\ndefm \"\" : Pair<0>;\n#endif",
        "macro GUARD; class Inst; argument op; argument l; argument s; field Bits in Inst;
         local twice; field Body in Inst; field Out in Inst; multiclass Pair; argument n;
         def _rr in Pair; defm NAME#_m in Pair; def ADD; defm SUB; field Cost; def quoted; def 8bit",
    );
}

#[test]
fn other_statements() {
    check(
        "tablegen",
        "defvar Width = 4; deftype Small = bits<2>;
         defset list<Reg> All = { foreach i = {0-3} in { def R#i : Reg; } }
         if !eq(Width, 4) then def A; else { def B; }",
        "defvar Width; type Small; variable All; local i; def R#i; def A; def B",
    );
}

#[test]
fn recovers_from_missing_brackets() {
    check("td", "class A<int x {\ndef B : A<(;\ndef C { int y;\ndef D;", {
        "class A; argument x; def B; def C; field y in C; def D"
    });
}

#[test]
fn extents() {
    let source = "class A<int x> { int y = 1; }\ndef B : A<1>;";
    let definitions = language("td").analyse(source.as_bytes()).definitions;
    let extents: Vec<_> = definitions.iter().map(|record| &source[record.extent.range()]).collect();
    assert_eq!(extents, ["class A<int x> { int y = 1; }", "int x", "int y = 1;", "def B : A<1>;"]);
    assert_eq!(&source[definitions[0].signature.unwrap().range()], "<int x>");
}

#[test]
fn regions_and_code_blocks() {
    check_regions(
        "td",
        "include «i\"a.td\"» «c/* /* b */ */» x «s\"\\\"\"» [{ f(«s\"c\"»); «c// d »}] y",
    );
    assert_eq!(
        references("td", "def A { code c = [{ g(list); }]; }"),
        ["A", "code", "c", "g", "list"]
    );
}
