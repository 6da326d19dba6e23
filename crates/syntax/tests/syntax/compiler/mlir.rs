use super::{check, check_regions, language, references};

const FILE: &str = r#"#map = affine_map<(d0) -> (d0)>
!vec = vector<4xf32>
module @outer attributes {a = 1} {
  memref.global "private" constant @table : memref<2xi8> = dense<0>
  func.func private @ext(%unused: i32) -> i32
  // A note.
  mesh.mesh @grid(shape = 2)
  func.func @sum(%n: index {a.b},
                 %0: f32) ->
      tensor<4xf32, #enc<{k = 1}>>
      attributes {hot} {
    %lo, %pair:2 = "test.op"(%n) : (index) -> (index, i1, i1)
    %1 = scf.for %i = %lo to %n step %lo iter_args(%acc = %0) -> f32 {
      func.call @ext(%i) : (i32) -> ()
    }
    cf.br ^done(%1 : f32)
  ^done(%result: f32):
    return
  }
  spirv.EntryPoint "GLCompute" @sum
}
"test.symbol"() {sym_name = "generic"} : () -> ()
"#;

#[test]
fn definitions() {
    check(
        "mlir",
        FILE,
        "alias map; alias vec; module outer; variable table in outer; prototype ext in outer;
         operation grid in outer; function sum in outer; argument n; local lo; local pair; local i;
         local acc; block done; argument result; operation generic",
    );
}

#[test]
fn scopes() {
    crate::check_scopes(language("mlir"), FILE, "sum 8-19");
    let split = "func.func @a() {\n  x.y {\n// -----\nllvm.func @b()\n{\n}";
    crate::check_scopes(language("mlir"), split, "a 1-2; b 4-6");
}

#[test]
fn operations_are_names() {
    check_regions("mlir", "\"a.b\"() {c = «s\"//\"», d = @\"e\"} «c// f»");
    assert_eq!(references("mlir", "arith.addi %x"), ["arith", "arith.addi", "addi", "x"]);
}
