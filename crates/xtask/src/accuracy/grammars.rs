//! `cargo xtask accuracy --grammar`: the parsers of Go, Java, Python and Rust beside tree-sitter.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use srcdex_syntax::{Analysis, DefinitionSource, Kind};

use super::source::{self, Source};
use crate::markdown::{print_header, row};
use crate::process::count_lines;

#[derive(Default)]
struct Counts {
    files: usize,
    /// The files in which each side reports a syntax error.
    errors: [usize; 2],
    definitions: [usize; 2],
    /// The definitions that one side has and the other lacks, in files that tree-sitter accepts.
    only: [usize; 2],
}

/// Where each name is, what it defines and in what.
fn entries(analysis: &Analysis) -> BTreeSet<(u32, u32, Kind, &str)> {
    let entry = |definition: &srcdex_syntax::Definition| {
        let container = definition.container.filter(|_| !definition.kind.is_local());
        let container = container.map_or("", |index| &analysis.containers[index as usize].name[..]);
        (definition.span.start, definition.span.end, definition.kind, container)
    };
    analysis.definitions.iter().map(entry).collect()
}

/// Prints the counts, and up to `show` differences of each kind, at most one from a file.
pub fn run(trees: &[PathBuf], sample: Option<usize>, show: usize, seed: u64) -> Result<()> {
    let mut parser = srcdex_grammars::Parser::default();
    let mut totals = BTreeMap::<&str, Counts>::new();
    let mut shown = BTreeMap::<String, usize>::new();
    for tree in trees {
        let mut paths = source::list(tree)?;
        fastrand::Rng::with_seed(seed).shuffle(&mut paths);
        for path in paths.into_iter().take(sample.unwrap_or(usize::MAX)) {
            let source = Source::read(tree, path)?;
            let Some(source) = source
                .filter(|source| source.language.definition_source() == DefinitionSource::Parser)
            else {
                continue;
            };
            let name = source.language.name();
            let ours = srcdex_summary::analyse(source.language, &source.text);
            let theirs = parser.analyse(name, &source.text, Duration::MAX).unwrap_or_default();
            let sides = [entries(&ours), entries(&theirs)];
            let counts = totals.entry(name).or_default();
            counts.files += 1;
            let mut report = |title: String, offset: u32| {
                let count = shown.entry(format!("{name}: {title}")).or_default();
                *count += 1;
                if *count <= show {
                    let line = 1 + count_lines(&source.text[..offset as usize]);
                    let text =
                        String::from_utf8_lossy(source.lines().nth(line - 1).unwrap_or_default());
                    println!("- {title}: {}:{line}: {:.100}", source.path.display(), text.trim());
                }
            };
            for (side, has_error) in
                [ours.shortfall.is_some(), parser.had_syntax_error()].into_iter().enumerate()
            {
                counts.errors[side] += usize::from(has_error);
                counts.definitions[side] += sides[side].len();
            }
            if parser.had_syntax_error() {
                continue;
            }
            if ours.shortfall.is_some() {
                report("an error only for srcdex".into(), 0);
            }
            for (side, title) in ["only srcdex", "only tree-sitter"].into_iter().enumerate() {
                let only: Vec<_> = sides[side].difference(&sides[1 - side]).collect();
                counts.only[side] += only.len();
                if let Some(&&(start, _, kind, _)) = only.first() {
                    report(format!("{title} has the {}", kind.name()), start);
                }
            }
        }
    }
    print_header(
        "Language | Files | with errors | for tree-sitter | Definitions | for tree-sitter | Only srcdex | Only tree-sitter",
    );
    for (name, Counts { files, errors, definitions, only }) in totals {
        row!(name, files, errors[0], errors[1], definitions[0], definitions[1], only[0], only[1]);
    }
    Ok(())
}
