//! The parsers find what tree-sitter finds.

use std::path::{Path, PathBuf};
use std::time::Duration;

use srcdex_syntax::{Analysis, Kind};

use crate::{FIXTURES, analyse};

/// Each definition as `end kind name in container`. Locals go without containers.
fn entries(analysis: &Analysis, text: &str) -> Vec<String> {
    let entries = analysis.definitions.iter().map(|definition| {
        let container = definition.container.filter(|_| !definition.kind.is_local());
        let container = container.map_or("", |index| &analysis.containers[index as usize].name[..]);
        // Only the oracle counts the mark of a raw identifier as a part of the name.
        let name = text[definition.span.range()].trim_start_matches("r#");
        format!("{} {} {name} in {container}", definition.span.end, definition.kind.name())
    });
    entries.collect()
}

/// The definitions that only tree-sitter finds. `None` if it rejects the text.
#[track_caller]
fn missed(language: &str, text: &str) -> Option<Vec<String>> {
    let ours = analyse(language, text.as_bytes());
    assert_eq!(ours.shortfall, None, "in {:.300}", text);
    let mut parser = srcdex_grammars::Parser::default();
    let mut theirs = parser.analyse(language, text.as_bytes(), Duration::MAX).unwrap();
    let found = entries(&ours, text);
    // The oracle takes the `a` of `_ if a =>` for a binding.
    theirs.definitions.retain(|local| !text[..local.span.start as usize].ends_with("_ if "));
    // In a macro's body it sees no `impl`, so there only the names are compared.
    let macros = ours.definitions.iter().filter(|ours| ours.kind == Kind::Macro);
    let bodies: Vec<_> = macros.map(|ours| ours.span.end..ours.extent.end).collect();
    theirs.definitions.retain(|item| {
        let is_in_macro = bodies.iter().any(|body| body.contains(&item.span.start));
        !(is_in_macro && ours.definitions.iter().any(|ours| ours.span.end == item.span.end))
    });
    let missed = entries(&theirs, text).into_iter().filter(|entry| !found.contains(entry));
    (!parser.had_syntax_error()).then(|| missed.collect())
}

#[test]
fn the_fixtures_under_each_line_ending() {
    for (language, source) in FIXTURES {
        for ending in ["\n", "\r\n", "\r"] {
            let text = source.replace('\n', ending);
            assert_eq!(missed(language, &text), Some(Vec::new()), "{language} with {ending:?}");
        }
    }
}

fn rust_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            rust_files(&path, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
}

#[test]
fn the_sources_of_this_project() {
    let mut files = Vec::new();
    rust_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), &mut files);
    let mut compared = 0;
    for path in files {
        let text = std::fs::read_to_string(&path).unwrap();
        if let Some(missed) = missed("rust", &text) {
            assert!(missed.is_empty(), "{}: {missed:#?}", path.display());
            compared += 1;
        }
    }
    assert!(compared > 200, "{compared}");
}

#[test]
fn current_syntax_is_no_error() {
    let cases = [
        (
            "go",
            "package p\ntype Set[T comparable] = map[T]bool\nfunc f() { for i := range 3 { _ = i } }\nfunc last() {}\n",
        ),
        (
            "java",
            "sealed interface S permits A {}\nrecord A(int n) implements S {}\nclass B { int f(S s) { return switch (s) { case A(int n) when n > 0 -> n; case A _ -> 0; }; } void last() {} }\n",
        ),
        (
            "python",
            "type Pair[T = int] = tuple[T, T]\ntry:\n    pass\nexcept* ValueError as e:\n    x = f\"{e[\"a\"]!r}\"\nmatch x:\n    case {\"a\": [b, *c]} if b:\n        pass\ndef last(): ...\n",
        ),
        (
            "rust",
            "unsafe extern \"C\" { pub safe fn a(); }\nfn b() -> impl Sized + use<> { if let Some(c) = d() && c { let e = async || &raw const F; } c\"g\" }\nfn last() {}\n",
        ),
    ];
    for (language, text) in cases {
        let analysis = analyse(language, text.as_bytes());
        assert_eq!(analysis.shortfall, None, "{language}");
        assert_eq!(analysis.definitions.last().unwrap().name(text.as_bytes()), b"last");
    }
}
