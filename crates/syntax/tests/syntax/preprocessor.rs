//! Macros, conditional arms, and recovery from brackets that do not balance.

use srcdex_syntax::Language;

use crate::{check, check_scopes};

const C: Language = Language::C;

#[test]
fn both_arms_define() {
    check(
        C,
        "#ifdef WIDE\n#define SLOT(x) 8\n#else\n#define SLOT(x) 4\n#endif\n",
        "macro SLOT; macro SLOT",
    );
    check(
        C,
        "#if A\nint a;\n#elif B\nint b;\n#else\nint c;\n#endif\n",
        "variable a; variable b; variable c",
    );
    check(C, "enum {\n#if A\nX\n#else\nY\n#endif\n};", "enumerator X; enumerator Y");
    check(C, "int x =\n#if A\nf(1)\n#else\ng(y)\n#endif\n;", "variable x");
}

#[test]
fn macro_bodies_define_nothing() {
    check(C, "# define \\\n OPEN { int x; \\\r\n int y;\rint z;", "macro OPEN; variable z");
}

#[test]
fn arms_that_each_open_a_brace() {
    let source = "#if A\nint f(int a) {\n#else\nint f(void) {\n#endif\n int n;\n}\nint g() {}";
    check(C, source, "function f; argument a; function f; local n; function g");
    check_scopes(C, source, "f 2-2; f 4-7; g 8-8");
    check_scopes(
        C,
        "void f() {\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n }\n}\nvoid g() {}",
        "f 1-8; g 9-9",
    );
    check_scopes(C, "#if A\nint f() {\n#else\n#error no\n#endif\n x();\n}\n", "f 2-7");
}

#[test]
fn arms_that_each_close_a_brace() {
    check_scopes(
        C,
        "void f() {\n#if A\n a(); }\n#else\n b(); }\n#endif\nvoid g() {}",
        "f 1-5; g 7-7",
    );
}

#[test]
fn arms_that_share_a_body() {
    check(
        C,
        "#if A\nint f(int a)\n#else\nlong g(long b)\n#endif\n{ int n; }",
        "function f; argument a; function g; argument b; local n",
    );
}

#[test]
fn disabled_arms_may_hold_anything() {
    check(C, "#if 0\nit isn't ( { finished\n#endif\nint f() {}", "function f");
    check(C, "#if 0\nint old;\n#endif\n", "variable old");
}

#[test]
fn a_hidden_brace_spoils_one_function_at_most() {
    check_scopes(C, "void f()\n{\n\tif (a) {\n\tEND_IF\n}\nvoid g()\n{\n}\n", "f 1-5; g 6-8");
    check_scopes(C, "void f()\n{\n\tBEGIN\n\t}\n\tx();\n}\nvoid g()\n{\n}\n", "f 1-6; g 7-9");
    check_scopes(C, "void f()\n{\n\tx(;\nvoid g()\n{\n}\n", "f 1-3; g 4-6");
}
