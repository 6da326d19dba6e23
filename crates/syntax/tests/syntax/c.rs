//! Definitions in C, and in OpenCL.

use srcdex_syntax::Language;

#[track_caller]
fn check(source: &str, expected: &str) {
    crate::check(Language::C, source, expected);
}

#[test]
fn functions_and_prototypes() {
    check(
        "/* brew is slow */\nint brew(void) { return 1; }\nint go(void) { return brew(); }\n",
        "function brew; function go",
    );
    check("int add(int a, int b);\nsize_t size(item_t);", "prototype add; prototype size");
    check(
        "static struct node *find(const char *key, size_t, int (*less)(int a), int v[], ...) {}",
        "function find; argument key; argument less; argument v",
    );
    check("void (*handler(int signal))(int) {}", "function handler; argument signal");
    check("int (isdigit)(int c) {}", "function isdigit; argument c");
    check(
        "int outer(void) { int inner(int x) {} }",
        "function outer; function inner in outer; argument x",
    );
}

#[test]
fn old_style_definitions() {
    check(
        "int\ncopy(to, from)\n\tchar *to;\n\tregister char *from;\n{\n\tint n;\n}\n",
        "function copy; argument to; argument from; local n",
    );
    check("main(argc, argv)\nchar **argv;\n{\n}\n", "function main; argument argc; argument argv");
    check("NOTE(a)\nint f(b) long b; {}", "function f; argument b");
}

#[test]
fn variables() {
    check("\u{feff}int first_var;\n", "variable first_var");
    check(
        "int a = f(1, 2), *b, c[2] = {1, 2}, (*d)(void), (*e)[3];",
        "variable a; variable b; variable c; variable d; variable e",
    );
    check("extern int errno_value; extern int set = 1;", "externvar errno_value; variable set");
    check("handler_t (*table[4])(int); typeof(x) y;", "variable table; variable y");
    check(
        "int class, new, private, größe;",
        "variable class; variable new; variable private; variable größe",
    );
}

#[test]
fn types() {
    check(
        "struct list; struct list { struct list *next; unsigned a : 1, : 2, b : 3; u8 : 4; };",
        "struct list; member next in list; member a in list; member b in list",
    );
    check(
        "typedef struct { union { int i; float f; } as; } value_t, *value_p;",
        "member i in value_t; member f in value_t; member as in value_t;
         typedef value_t; typedef value_p",
    );
    check(
        "enum colour { RED = MIX(1, B), GREEN, MORE(x) BLUE }; enum { LONE }; enum colour all[] = { RED };",
        "enum colour; enumerator RED in colour; enumerator GREEN in colour;
         enumerator BLUE in colour; enumerator LONE; variable all",
    );
    check(
        "typedef int (*compare)(int a); typedef void done(int);",
        "typedef compare; typedef done",
    );
    check("struct s { enum e kind : 2; };", "struct s; member kind in s");
}

#[test]
fn locals_and_labels() {
    check(
        "void f(void) { size_t n; node *p = 0; for (int i = 0, j; i < n; i++) { u8 b[2]; }
         again: n = a ? b : c; g(n); *p = 1; p->x = 2; get(*p)[0] = 1;
         switch (n) { case A: default: break; } n = ({ int t = 1; t; }); goto again; }",
        "function f; local n; local p; local i; local j; local b; label again; local t",
    );
}

#[test]
fn unknown_macros() {
    check("MAKE_ALIAS(one, two)\nint\nthree(int n)\n{ return n; }\n", "function three; argument n");
    check("static int __init start(void) {}", "function start");
    check(
        "int x __read_mostly = 1; u32 __cold y; u8 z __aligned(8);",
        "variable x; variable y; variable z",
    );
    check("void lock(void) __acquires(x) {}", "function lock");
    check("static void __printf(1, 2) say(const char *s, ...) {}", "function say; argument s");
    check("EXPORT(f);\nregister_driver(d);\nstatic MAKE(a, 1);", "");
    check(
        "VECTOR(int) *sizes; API RESULT WINAPI Open(HANDLE h);",
        "variable sizes; prototype Open",
    );
    check(
        "struct __packed a { int x; } __aligned(4); struct { int y; } __packed;",
        "struct a; member x in a; member y",
    );
    check(
        "struct a { int x; } PACKED_STRUCT; int __mode __read_mostly;",
        "struct a; member x in a; variable __mode",
    );
    check("int PREFIXED(walk)(int depth) {}", "function walk; argument depth");
    check("CHECK_CASE(a, b) { int n; }", "local n");
    check("struct s { GROUP(g, int a; int b;); };", "struct s; member a in s; member b in s");
    check(
        "void f(void) { each(a, b, c) { int n; } each(a, b)\n*p = 1; each(a) x = 1; int m; }",
        "function f; local n; local m",
    );
}

#[test]
fn assembly_in_headers() {
    check(".macro SAVE_PAIR a\nmov r1, r2\n.endm\nint x;", "macro SAVE_PAIR; variable x");
    check("ldr r1, [r2]\n", "");
}

#[test]
fn opencl() {
    crate::check(
        Language::OPENCL,
        "kernel void scale(global float4 *v, __local int *) { local int n; }",
        "function scale; argument v; local n",
    );
}

#[test]
fn extents_and_signatures() {
    let source = "static int\nf(int a)\n{ }\n#define M(x) x \\\n + 1\nstruct s { int m, n; } v;";
    let analysis = crate::analyse(Language::C, source.as_bytes());
    let actual: Vec<_> = analysis
        .definitions
        .iter()
        .map(|definition| {
            (
                &source[definition.extent.range()],
                definition.signature.map(|span| &source[span.range()]),
            )
        })
        .collect();
    let expected = [
        ("static int\nf(int a)\n{ }", Some("(int a)")),
        ("int a", None),
        ("#define M(x) x \\\n + 1", Some("(x)")),
        ("struct s { int m, n; }", None),
        ("int m, n;", None),
        ("int m, n;", None),
        ("struct s { int m, n; } v;", None),
    ];
    assert_eq!(actual, expected);
}
