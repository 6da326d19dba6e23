//! Whatever the input, analysis finishes quickly and its result is valid.

use srcdex_syntax::{Language, Shortfall};

use crate::analyse;

const LANGUAGES: [Language; 3] = [Language::C, Language::CPP, Language::OBJCPP];

/// Separated by spaces.
const PIECES: &str = "a b A_B __x é 1 1'0 ( ) ( ) { } { } [ ] < > ; ; , , : :: = * & && ^ ~ - -> ... \
    f(a) f(){ [](){ int auto const static typedef extern struct class enum namespace using template \
    operator requires concept try catch if for case return default public friend throw typeof asm \
    \" ' R\"( )\" /* */ // \\ \n \n \r \t # \n#if\t0\n \n#if\n \n#else\n \n#endif\n \n#define \n#include \
    \n.macro\t .endm @interface @implementation @protocol @property @catch @end in \
    TEST(a,b) SYSCALL_DEFINE1( LLVM_LIBC_FUNCTION( NS_ENUM(a,b) LIST_HEAD(";

#[test]
fn random_input() {
    let pieces: Vec<_> = PIECES.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text = crate::random_text(&mut random, &pieces);
        Language::detect([b"a.h".as_slice(), b"a.inc", b"a.m", b"a"][random.usize(..4)], &text);
        for language in LANGUAGES {
            analyse(language, &text);
        }
    }
}

/// Quadratic time would take minutes here, and recursion would overflow the stack.
#[test]
fn deep_and_long_input() {
    let shapes = [
        ("(", ")"),
        ("{;", "}"),
        ("struct a {", "} b;"),
        ("namespace a {", "}"),
        ("int (*", ")"),
        ("if (;", ")"),
        ("f([](int a) {;", "})"),
        ("int (a) [] {;", "}"),
        ("A::A() : a() [] {;", "}"),
        ("a<", ">"),
        ("a::", ""),
        ("a(b) ", ""),
        ("struct a : ", ""),
        ("typedef struct {} a ", ""),
        ("R\"(\n", ""),
        ("'a", ""),
        ("\n.macro a", ""),
        ("{\n#if A\n", "}\n#else\n#endif\n"),
        ("@interface A ", ""),
        ("@interface A template <a> ", ""),
    ];
    for (opening, closing) in shapes {
        let text = opening.repeat(30_000) + &closing.repeat(30_000);
        for language in LANGUAGES {
            analyse(language, text.as_bytes());
            analyse(language, format!("void f() {{ {text} }}").as_bytes());
        }
    }
}

#[test]
fn skipped_bodies_are_reported() {
    let shortfall = |depth: usize| {
        let text = "namespace a {".repeat(depth) + "int b;" + &"}".repeat(depth);
        analyse(Language::CPP, text.as_bytes()).shortfall
    };
    assert_eq!((shortfall(50), shortfall(200)), (None, Some(Shortfall::TooDeep)));
}
