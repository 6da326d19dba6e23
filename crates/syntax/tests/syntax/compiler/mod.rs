//! LLVM's languages, assembly, and the lines of lit and FileCheck.

mod assembly;
mod filecheck;
mod llvm_ir;
mod machine_ir;
mod mlir;
mod robustness;
mod tablegen;

use srcdex_syntax::{Analysis, Language, words};

use crate::language;

/// Checks the definitions, whichever way lines end.
#[track_caller]
fn check(name: &str, source: &str, expected: &str) {
    for line_end in ["\n", "\r\n", "\r"] {
        crate::check(language(name), &source.replace('\n', line_end), expected);
    }
}

#[track_caller]
fn check_regions(name: &str, marked: &str) {
    crate::check_marked(marked, |text| overlaid(name, text));
}

fn overlaid(name: &str, text: &[u8]) -> Analysis {
    let mut analysis = crate::analyse(language(name), text);
    srcdex_syntax::filecheck::overlay(text, &mut analysis);
    crate::check_invariants(&analysis, text);
    analysis
}

/// The words that are references, and the longer names that they start.
fn references<'a>(name: &str, source: &'a str) -> Vec<&'a str> {
    let language = language(name);
    let text = source.as_bytes();
    let regions = overlaid(name, text).regions;
    words::tokens(text)
        .filter(|token| token.kind == words::TokenKind::Word)
        .filter(|token| !regions.iter().any(|region| region.span.range().contains(&token.start)))
        .filter(|token| language.is_reference(text, token.range()))
        .flat_map(|token| [Some(token.range()), language.joined_name(text, token.range())])
        .flatten()
        .map(|range| &source[range])
        .collect()
}

#[test]
fn detection() {
    for (path, text, expected) in [
        ("a.ll", "%T = type {}\n", "llvm"),
        ("scanner.ll", "/* Words. */\n%{\n#include <a>\n%}\n", "cpp"),
        ("a.mir", "", "mir"),
        ("a.td", "", "tablegen"),
        ("a.mlir", "", "mlir"),
        ("a.s", "", "asm"),
        ("a.S", "", "asm"),
        ("a.ASM", "", "asm"),
    ] {
        assert_eq!(Language::detect(path.as_bytes(), text.as_bytes()).name(), expected, "{path}");
    }
}
