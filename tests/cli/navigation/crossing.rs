//! Names that cross languages, and those of compilers' own languages.

use super::resolves;

#[test]
fn records_are_found_from_cpp_and_machine_ir() {
    resolves(&[
        ("lib/Target/Toy/Toy.td", "def ⟦toy⟧ADDrr : Op;\ndefm ⟦family⟧MUL : Sizes;\n"),
        ("lib/Target/Yo/Yo.td", "def ⟦yo⟧ADDrr : Op;\n"),
        ("include/Generic.td", "def ⟦generic⟧G_MIX : Op;\n"),
        (
            "lib/Shared/pick.cpp",
            "int pick() { return Toy::⟨toy⟩ADDrr + Yo::⟨yo⟩ADDrr + Toy::⟨family?⟩MUL_wide; }\n",
        ),
        (
            "test/Yo/mix.mir",
            "---
name: mix
body: |
  ⟦entry⟧bb.0.entry:
    %⟦zero⟧0:_(s32) = ⟨generic⟩G_MIX
    %1 = ⟨yo⟩ADDrr %⟨zero⟩0.low
    BR %⟨entry⟩bb.0
...
",
        ),
    ]);
}

#[test]
fn an_intrinsic_is_one_symbol_under_three_spellings() {
    let marked = resolves(&[
        (
            "Intrinsics.td",
            "def ⟦mix⟧int_toy_mix : I;\ndef ⟦fast⟧int_toy_mix_fast : I;\ndef : Pat<(⟨mix⟩int_toy_mix)>;\n",
        ),
        ("lower.cpp", "int id() { return Intrinsic::⟨mix⟩toy_mix; }\nint toy_mix;\n"),
        (
            "test/mix.ll",
            "declare float @⟨mix⟩llvm.toy.mix.f32(float)
define void @f() {
  call float @llvm.⟨mix⟩toy.mix.f32(float 0.0)
  call void @⟨fast⟩llvm.toy.mix.fast()
  call void @⟨mix⟩llvm.toy.mix()
}
",
        ),
        ("test/emit.c", "// RUN: cc %s | FileCheck %s\n// CHECK: call @llvm.toy.⟨mix⟩mix.v2f32(\n"),
    ]);
    for target in ["int_toy_mix", "@llvm.toy.mix.f32", "Intrinsic::toy_mix", marked.at("mix")] {
        let mut places = marked.fields(&["refs", target], &["path", "line"]);
        places.sort();
        let references = "Intrinsics.td 1, Intrinsics.td 3, lower.cpp 1, test/emit.c 2, test/mix.ll 1, test/mix.ll 3, test/mix.ll 5";
        assert_eq!(places.join(", "), references, "{target}");
        assert_eq!(marked.fields(&["def", target], &["line", "certain"]), ["1 true"], "{target}");
    }
}

#[test]
fn a_check_variable_is_the_nearest_under_its_prefix() {
    resolves(&[(
        "a.ll",
        "; RUN: tool %s | FileCheck -check-prefixes=ALL,⟦old⟧OLD %s
; RUN: tool -new %s | FileCheck -check-prefixes=ALL,NEW -D⟦given⟧BITS=8 %s
; OLD: [[TEX:r0]]
; OLD: [[⟦second⟧TEX:r1]]
; NEW: [[⟦new⟧TEX:r2]]
; ALL: [[⟦shared⟧SUM:r3]]
; ⟨old⟩OLD-NEXT: use [[⟨second⟩TEX]] [[⟨shared⟩SUM]]
; NEW-SAME: use [[⟨new⟩TEX]] [[#⟨given⟩BITS]]
; ALL: use [[⟨new?⟩TEX]]
; OLD: [[TEX:r4]]
",
    )]);
}

#[test]
fn values_of_ir_belong_to_their_function() {
    resolves(&[(
        "a.ll",
        "@⟦global⟧x = global i32 0
define i32 @⟦first⟧first(i32 %x) {
  ret i32 %x
}
define i32 @second(i32 %⟦argument⟧x) {
  %⟦one⟧1 = call i32 @⟨first⟩first(i32 %⟨argument⟩x)
  store i32 %⟨one⟩1, ptr @⟨global⟩x
  br label %⟨end⟩for.end
⟦end⟧for.end:
  ret i32 0
}
",
    )]);
}

#[test]
fn kconfig_and_assembly_are_found_from_c() {
    let marked = resolves(&[
        ("arch/arm/Kconfig", "config ⟦arm⟧SMP\n\tbool\n"),
        ("arch/mips/Kconfig", "config ⟦mips⟧SMP\n\tbool\n"),
        ("arch/mips/Makefile", "obj-$(⟨mips⟩CONFIG_SMP) += boot.o\n"),
        ("include/cpu.h", "void park(void);\nvoid wake(void);\n"),
        ("arch/arm/park.S", "\t.globl park\n⟦arm park⟧park:\n\tret\n"),
        (
            "arch/mips/park.S",
            "SYM_FUNC_START(⟦park⟧park)\n\tjal ⟨boot⟩boot\nSYM_FUNC_END(park)\n⟦wake⟧wake:\n\tnop\n",
        ),
        (
            "arch/mips/boot.c",
            "#include <cpu.h>
#ifdef ⟨mips⟩CONFIG_SMP
void ⟦boot⟧boot(void) { if (IS_ENABLED(⟨mips⟩CONFIG_SMP)) ⟨park⟩park(); ⟨wake⟩wake(); }
#endif
",
        ),
    ]);
    let uses = marked.fields(&["refs", marked.at("mips"), "--role", "use"], &["path", "line"]);
    assert_eq!(uses, ["arch/mips/Makefile 1", "arch/mips/boot.c 2", "arch/mips/boot.c 3"]);
}

#[test]
fn tablegen_has_arguments_fields_and_bases() {
    resolves(&[
        ("other/Base.td", "class Op { int Size; }\n"),
        ("Base.td", "class ⟦op⟧Op<int ⟦argument⟧n> { int ⟦size⟧Size = ⟨argument⟩n; }\n"),
        ("Toy.td", "include \"Base.td\"\ndef ADD : ⟨op⟩Op<1> { let ⟨size⟩Size = 2; }\n"),
    ]);
}
