//! The languages of compilers: LLVM's own, and assembly.
//!
//! Only TableGen has keywords. In the others a sigil or a colon makes any word a name (`%add`,
//! `@select`, `ret:`), and opcodes and directives are themselves worth searching for.

mod assembly;
mod builder;
mod llvm_ir;
mod machine_ir;
mod mlir;
mod tablegen;

use crate::Language;
use crate::language::{Claim, Row, TEXT};

const ASSEMBLY: u8 = 14;

const DOTTED: Row = Row { opengrok_type: Some("plain"), joiners: b".$", ..TEXT };

pub(crate) const ROWS: &[Row] = &[
    Row {
        code: 10,
        name: "llvm",
        aliases: &["ll", "llvm-ir", "ir"],
        extensions: &["ll"],
        claims: &[Claim { extensions: &["ll"], recognise: flex_scanner }],
        analyse: |_, text, _| llvm_ir::analyse(text),
        ..DOTTED
    },
    Row {
        code: 11,
        name: "mir",
        aliases: &["machine-ir"],
        extensions: &["mir"],
        analyse: |_, text, _| machine_ir::analyse(text),
        ..DOTTED
    },
    Row {
        code: 12,
        name: "tablegen",
        aliases: &["td", "tblgen"],
        opengrok_type: Some("plain"),
        extensions: &["td"],
        analyse: |_, text, _| tablegen::analyse(text),
        is_keyword: |_, word| tablegen::is_keyword(word),
        ..TEXT
    },
    Row {
        code: 13,
        name: "mlir",
        extensions: &["mlir"],
        analyse: |_, text, _| mlir::analyse(text),
        ..DOTTED
    },
    Row {
        code: ASSEMBLY,
        name: "asm",
        aliases: &["assembly", "assembler", "s"],
        opengrok_type: Some("asm"),
        extensions: &["s", "asm"],
        claims: &[Claim { extensions: &["inc"], recognise: assembler_macros }],
        analyse: |_, text, rules| assembly::analyse(text, rules),
        ..DOTTED
    },
];

/// A `.ll` file that is a scanner for flex, in C++.
fn flex_scanner(text: &[u8]) -> Option<Language> {
    has_early_line(text, &["%{", "%%"]).then_some(Language::CPP)
}

/// An `.inc` file of macros for the assembler.
fn assembler_macros(text: &[u8]) -> Option<Language> {
    let has_macro = has_early_line(text, &[".macro ", ".macro\t"]);
    if has_macro { Language::from_code(ASSEMBLY) } else { None }
}

fn has_early_line(text: &[u8], starts: &[&str]) -> bool {
    let top = &text[..text.len().min(4096)];
    let starts_line = |at: usize| {
        let before = top[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
        matches!(before, None | Some(b'\n' | b'\r'))
    };
    starts.iter().any(|start| memchr::memmem::find_iter(top, start).any(starts_line))
}
