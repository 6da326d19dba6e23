//! What the targets share.

#[path = "../crates/syntax/tests/syntax/invariants.rs"]
mod invariants;

use std::fs;
use std::path::PathBuf;

pub use invariants::check_invariants;
use srcdex_indexer::{Progress, Update};
use srcdex_store::ProjectSource;
use srcdex_syntax::Language;

/// The language that an input's first byte stands for, and the rest as its text.
pub fn split_language(input: &[u8]) -> Option<(Language, &[u8])> {
    let (code, text) = input.split_first()?;
    Some((Language::from_code(*code)?, text))
}

/// The folder of a new index of a few small files, in one segment.
pub fn small_index() -> PathBuf {
    let scratch = tempfile::tempdir().unwrap().keep();
    let root = scratch.join("tree");
    let directory = scratch.join("index");
    let header = "namespace tea { template <class T> struct Pot { T *lid; int pour(int cups); }; }";
    let steps: String =
        (0..300).map(|n| format!("int step{n}(void) {{ return {n}; }}\n")).collect();
    let files: [(&str, &[u8]); 4] = [
        ("pot.h", header.as_bytes()),
        ("steps.c", steps.as_bytes()),
        ("notes.txt", b"caf\xe9 cr\xe8me\rth\xe9 glac\xe9\r"),
        ("ops.td", "def int_brew : Op<\"茶\">; // steep\n".as_bytes()),
    ];
    fs::create_dir(&root).unwrap();
    files.iter().for_each(|(path, text)| fs::write(root.join(path), text).unwrap());
    let project = ProjectSource { name: "p".into(), root, ..ProjectSource::default() };
    let update = Update { projects: vec![project], threads: Some(1), ..Update::default() };
    srcdex_indexer::update(&directory, &update, &Progress::default()).unwrap();
    directory
}
