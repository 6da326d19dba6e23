//! Comments, literals, directives and keywords.

use srcdex_syntax::Language;

#[track_caller]
fn check(marked: &str) {
    crate::check_marked(marked, |text| crate::analyse(Language::OBJCPP, text));
}

#[test]
fn comments() {
    check("a «c/*/ \" */» b «c/**/» / c «c// d \\\r\n e»\r\nf «c// g»\rh «c/* open»");
}

#[test]
fn literals() {
    check(r#"«s"a\"//"» «s'"'» «s'\''» «sL"b"» «su8'c'» «s"\\"» name«s"d"» case«s'e'»"#);
    check("«sR\"x(a\n)\" )x\"» b «s\"c\\\nd\"» «s\"open»\ne");
    check("«sR\"(never closed»\nint a; «s\"b\"»");
    check("1'000'000 + 0xff'ff + «s'a'»\n«k#if» 1'0 > 2'0\n");
}

#[test]
fn stray_apostrophes() {
    check("«k#error» don't do what can't be done\n«k#if» 0\nit's ' odd\n«k#endif»\n«s'a'»");
}

#[test]
fn directives() {
    check("«k#include» «i<a//b.h>» «c// c»\n «k# import» «i\"d\\\"»\n«k#include» NAME\na < b > c");
    check("«k#define» S(x) #x «s\"/*\"» \\\n #if «c/* a\n b */» y\n«k@end»");
}

#[test]
fn keywords_depend_on_the_language() {
    assert!(Language::C.is_keyword(b"while") && Language::CPP.is_keyword(b"class"));
    assert!(Language::CUDA.is_keyword(b"__global__") && Language::OPENCL.is_keyword(b"kernel"));
    for word in ["class", "new", "kernel", "__packed", "whale", ""] {
        assert!(!Language::C.is_keyword(word.as_bytes()), "{word}");
    }
}
