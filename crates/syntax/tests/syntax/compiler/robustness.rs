//! Whatever the input, analysis finishes quickly and its result is valid.

use super::overlaid;

const LANGUAGES: [&str; 7] = ["llvm", "mir", "tablegen", "mlir", "asm", "c", "text"];

/// Separated by spaces.
const PIECES: &str = "a b.c . $ é 0 1: a: % %a %0 @ @f @\" ! !a # #0 ^ ^b ( ) { } [ ] < > -> = , : ; \
    \" ' \\ | / // /* */ \n \n \n \r \r\n \t \ndefine\t \ndeclare\t \nattributes\t type external \n} \
    \n--- \n---\t| \n... \nname: bb.0 \nfunc.func\t@f \nmodule\t@m \nx.y\t@s \n//\t----- sym_name \
    class def defm multiclass defvar defset foreach let in if then field include [{ }] #ifdef \
    \n#define\t \n#include \n#if \n.macro\t \n.endm .type\ta,@function .size\ta .set\t .req proc \
    endp \nENTRY( \nEND( \nTEST(a, \nRUN: \n;RUN: \n//RUN: --check-prefix= FileCheck -D CHECK: \
    CHECK-NEXT: {LITERAL} COM: [[ [[# [[a: %x, ]]";

#[test]
fn random_input() {
    let pieces: Vec<_> = PIECES.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text = crate::random_text(&mut random, &pieces);
        for language in LANGUAGES {
            overlaid(language, &text);
        }
    }
}

/// Quadratic time would take minutes here, and recursion would overflow the stack.
#[test]
fn deep_and_long_input() {
    let shapes = [
        "define void @f(",
        "define\n",
        "define void @f() {\n",
        "%a, ",
        "a:",
        "a:\n.size a\n.globl a\n",
        "module @a {\n",
        "func.func @f()\n// a\n",
        "multiclass a {",
        "class a<",
        "[{",
        "/*",
        "\"",
        "--- |\n",
        "ENTRY(a;",
        ".macro a\n",
        "; # @ ",
        "-check-prefix \\ ",
        "-check-prefix=a\nRUN: ",
        "CHECK-",
        "/* CHECK: [[a */",
        "/* RUN: */",
        "[[#%",
    ];
    for shape in shapes {
        let text = "; RUN: a\n; CHECK: b\n".to_owned() + &shape.repeat(30_000);
        for language in LANGUAGES {
            overlaid(language, text.as_bytes());
            overlaid(language, text.replacen('\n', " ", 2).as_bytes());
        }
    }
}
