//! Which language a file is read as.

use srcdex_syntax::Language;

#[track_caller]
pub(crate) fn check(path: &str, text: &str, expected: &str) {
    let language = Language::detect(path.as_bytes(), text.as_bytes());
    assert_eq!(language.name(), expected, "{path}: {text}");
}

#[test]
fn by_extension() {
    for (path, expected) in [
        ("a.c", "c"),
        ("a.C", "cpp"),
        ("a.H", "cpp"),
        ("a.CPP", "cpp"),
        ("a.cu", "cuda"),
        ("a.hip", "hip"),
        ("a.cl", "opencl"),
        ("a.c/readme", "text"),
        ("a.c.txt", "text"),
    ] {
        check(path, "", expected);
    }
}

#[test]
fn headers() {
    check("a.h", "struct class *new;\n/*\nclass of things\n*/\nint private; // a::b\n", "c");
    check("a.h", "#ifdef __cplusplus\nextern \"C\" {\n#endif\n", "c");
    check("a.h", "namespace a {\n}", "cpp");
    check("a.h", "#include <vector>\n", "cpp");
    check("a.h", "std::string name();", "cpp");
    check("a.h", "// -*- C++ -*-\n", "cpp");
    check("a.h", "@interface A\n@end", "objc");
    check("a.h", "@class A;\nclass B {};", "objcpp");
}

#[test]
fn shared_extensions() {
    check("a.def", "// Opcodes.\nOP(add)\nOP(sub)\n", "c");
    check("a.def", "LIBRARY a\nEXPORTS\n  f\n", "text");
    check("a.inc", "template <class T>\nvoid f() {}\n", "cpp");
    check("a.inc", "// Saves.\n.macro save\n push r1\n.endm\n", "asm");
    check("a.inc", "# Flags.\nFLAGS := $(shell flags)\n", "text");
    check("a.cppm", "export module a;\nexport int f();\n", "cpp");
    check("a.cl", ";; Adds.\n(defun add (a b) (+ a b))", "text");
    check("a.m", "#import <A/A.h>\n", "objc");
    check("a.m", "% Adds.\nfunction c = add(a, b)\n  c = a + b;\nend", "matlab");
    check("a.d", "a.o: a.c \\\n a.h\n", "text");
    check("a.d", "import std.stdio;\nvoid main() {}\n", "text");
    check("include/vector", "// -*- C++ -*-\n", "cpp");
    check("include/span", "#pragma once\nnamespace std {\n}\n", "cpp");
    check("NOTES", "Use\nnamespace a {\n}\n", "text");
}

#[test]
fn every_header_has_the_type_c() {
    let types = |language: Language, path: &str| -> Vec<_> {
        language.opengrok_types(path.as_bytes()).collect()
    };
    assert_eq!(types(Language::C, "a.h"), ["c"]);
    assert_eq!(types(Language::CPP, "a.h"), ["c", "cxx"]);
    assert_eq!(types(Language::CPP, "a.cc"), ["cxx"]);
}

#[test]
fn names_and_constants_agree_with_the_table() {
    for (name, language) in [
        ("C", Language::C),
        ("c++", Language::CPP),
        ("cuda", Language::CUDA),
        ("hip", Language::HIP),
        ("opencl", Language::OPENCL),
        ("objective-c", Language::OBJC),
        ("objcpp", Language::OBJCPP),
    ] {
        assert_eq!(Language::from_name(name), Some(language));
    }
}
