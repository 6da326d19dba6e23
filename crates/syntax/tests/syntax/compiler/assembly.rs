use srcdex_syntax::{Kind, Language, MacroRule, MacroRules};

use super::{check, check_regions, language};

const FILE: &str = "#define SLOT(n) \\
    n: nop
.equ SIZE, 8
.set noreorder
LIMIT = 4
tmp .req r4
.macro save reg:req, off=0
    str \\reg, [sp, #\\off]
.endm
    .globl copy, start
    .type copy, %function
copy:
.Lloop: 1: subs r2, #1; again: bne 1b
    .size copy, . - copy
    .globl start
start:
SYM_FUNC_START(fill)
    ret
SYM_FUNC_END(fill)
ENTRY(open_ended)
    ret

table:
    .type table, @object
.comm buffer, 64
";

#[test]
fn definitions() {
    check(
        "asm",
        FILE,
        "macro SLOT; constant SIZE; constant LIMIT; alias tmp; macro save; argument reg;
         argument off; function copy; label Lloop; label again; symbol start; function fill;
         function open_ended; variable table; variable buffer",
    );
}

#[test]
fn scopes() {
    crate::check_scopes(language("asm"), FILE, "copy 12-14; fill 17-19; open_ended 20-21");
    crate::check_scopes(language("asm"), "N equ 1\nf PROC\n ret\nf ENDP\nEND", "f 2-4");
}

#[test]
fn instructions_define_nothing() {
    check("asm", "r0 = add(r1, #1)\nr1:0 = combine(#0, #1)\njump:nt out\nmov %fs:0, %rax", "");
    check("asm", "r1 = %rax\n. = 16\n", "constant r1");
    check("asm", "ENTRY(_start)\nSECTIONS\n{\n}", "");
    crate::check(Language::C, "ENTRY(one)\n", "");
}

#[test]
fn comment_styles() {
    for marked in [
        "«c# if so, x86»\nmovl $1, %eax «c# one»\ncall f@PLT; nop «c## two»",
        "«c@ Arm»\nldr r0, [r1, #4]! «c@ load»\nmov r0, # 1 «c@tight»\n.type f, @function\nb l\\@",
        "addi a0, a0, 1 «c# RISC-V»\nli a1, «s'#'» «c// slashes»\nnop «c/* a\nb */»",
        "s_mov_b32 s0, 0 «c; AMDGPU»",
        "{ r0 = ##far; r1 = #1 } «c// Hexagon»",
        "«c; Darwin»\nret «c; done»",
        "or %g0, 1, %o0\t«c! SPARC»\n.if ! (A | B)",
        "«k#include» «i<a/b.h>»\n«k#if» A\n«k# define» B(x) # x «c// c»\n«k#endif»\n.include «i\"d\"»",
        ".ascii «s\"a # \\\" ; b\"»",
    ] {
        check_regions("asm", marked);
    }
}

#[test]
fn a_projects_own_macros() {
    let mut rules = MacroRules::built_in().clone();
    let template = "irq_{}".to_owned();
    rules.extend([MacroRule { argument: 1, template, ..MacroRule::new("VECTOR", Kind::Function) }]);
    let source = "VECTOR(3, timer)";
    let analysis = language("asm").analyse_with(source.as_bytes(), &rules);
    assert_eq!(crate::outline(&analysis, source), ["function irq_timer"]);
}

#[test]
fn macros_in_headers() {
    let header = ".macro SAVE_PAIR\nnop\n.endm\n";
    crate::check(Language::detect(b"m.h", header.as_bytes()), header, "macro SAVE_PAIR");
    check("asm", "#include \"m.h\"\nSAVE_PAIR\n", "");
    check(
        "c",
        "#ifdef __ASSEMBLY__\n#ifdef BIG\n\t.macro join, a, b\n#else\n\t.macro join, b, a\n#endif
         \torr \\a, \\b, lsl #32 @ it's {\n\t.endm\n#else\nint join(void) { return 0; }\n#endif\n",
        "macro join; macro join; function join",
    );
}
