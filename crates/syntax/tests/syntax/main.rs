//! Tests of the analysers and of language detection, through the public interface.

mod build_files;
mod c;
mod compiler;
mod cpp;
mod detection;
mod invariants;
mod lexing;
mod macro_rules;
mod objc;
mod preprocessor;
mod recognition;
mod regions;
mod robustness;
mod table_robustness;

use invariants::check_invariants;
use srcdex_syntax::{Analysis, Language, RegionKind};

fn language(name: &str) -> Language {
    Language::from_name(name).unwrap_or_else(|| panic!("no language is named {name}"))
}

/// Checks every definition, each written as `kind name` or `kind name in container`.
#[track_caller]
fn check(language: Language, source: &str, expected: &str) {
    let expected: Vec<_> =
        expected.split(';').map(str::trim).filter(|entry| !entry.is_empty()).collect();
    assert_eq!(outline(&analyse(language, source.as_bytes()), source), expected, "in:\n{source}");
}

/// Checks every scope, each written as `name first-last` with the numbers of its lines.
#[track_caller]
fn check_scopes(language: Language, source: &str, expected: &str) {
    let line = |at: u32| source[..at as usize].matches('\n').count() + 1;
    let analysis = analyse(language, source.as_bytes());
    let scopes = analysis.scopes().map(|scope| {
        let name = String::from_utf8_lossy(scope.name(source.as_bytes()));
        format!("{name} {}-{}", line(scope.span.start), line(scope.extent.end))
    });
    assert_eq!(scopes.collect::<Vec<_>>().join("; "), expected, "in:\n{source}");
}

/// Checks a source in which each region is marked, as `«c...»` for a comment.
#[track_caller]
fn check_marked(marked: &str, analyse: impl Fn(&[u8]) -> Analysis) {
    let marks = ["«c", "«s", "«i", "«k", "»"];
    let source = marks.iter().fold(marked.to_owned(), |source, mark| source.replace(mark, ""));
    let mut actual = source.clone();
    for region in analyse(source.as_bytes()).regions.iter().rev() {
        let mark = match region.kind {
            RegionKind::Comment => "«c",
            RegionKind::String => "«s",
            RegionKind::Include => "«i",
            RegionKind::Keyword => "«k",
            RegionKind::Markup => "«m",
        };
        actual.insert(region.span.end as usize, '»');
        actual.insert_str(region.span.start as usize, mark);
    }
    assert_eq!(actual, marked);
}

/// A random sequence of some of `pieces`, mixed with spaces and stray bytes.
fn random_text(random: &mut fastrand::Rng, pieces: &[&str]) -> Vec<u8> {
    // A small subset makes each combination of pieces more likely.
    let chosen: Vec<_> =
        (0..random.usize(3..30)).map(|_| pieces[random.usize(..pieces.len())]).collect();
    let spacing = random.u8(1..40);
    let mut text = Vec::new();
    for _ in 0..random.usize(..60) {
        text.extend(chosen[random.usize(..chosen.len())].bytes());
        match random.u8(..40) {
            0 => text.push(random.u8(..)),
            roll if roll <= spacing => text.push(b' '),
            _ => {}
        }
    }
    text
}

/// Leaves out the containers of locals, which would only repeat their functions.
fn outline(analysis: &Analysis, source: &str) -> Vec<String> {
    let entries = analysis.definitions.iter().map(|definition| {
        let name = String::from_utf8_lossy(definition.name(source.as_bytes()));
        let container = definition.container.filter(|_| !definition.kind.is_local());
        let container = container.map(|index| &analysis.containers[index as usize].name);
        let suffix = container.map(|name| format!(" in {name}")).unwrap_or_default();
        format!("{} {name}{suffix}", definition.kind.name())
    });
    entries.collect()
}

/// Analyses `text`, and checks the invariants of [`Analysis`].
#[track_caller]
fn analyse(language: Language, text: &[u8]) -> Analysis {
    let analysis = language.analyse(text);
    check_invariants(&analysis, text);
    analysis
}
