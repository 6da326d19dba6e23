//! Tests of the grammars, through the public interface.

mod definitions;
#[path = "../../../syntax/tests/syntax/invariants.rs"]
mod invariants;
mod regions;
mod robustness;

use invariants::check_invariants;
use std::time::Duration;

use srcdex_grammars::Parser;
use srcdex_syntax::Analysis;

/// Analyses `text`, and checks all that [`Analysis`] promises.
#[track_caller]
fn analyse(language: &str, text: &[u8]) -> Analysis {
    let context =
        || format!("{language} {:?}", String::from_utf8_lossy(&text[..text.len().min(2000)]));
    let analysis = Parser::default().analyse(language, text, Duration::from_secs(60));
    let analysis = analysis.unwrap_or_else(|| panic!("no analysis of {}", context()));
    check_invariants(&analysis, text);
    analysis
}

/// Every definition, as `kind name` or `kind name in container`. Locals go without containers.
#[track_caller]
fn outline(language: &str, source: &str) -> Vec<String> {
    let analysis = analyse(language, source.as_bytes());
    let entries = analysis.definitions.iter().map(|definition| {
        let name = String::from_utf8_lossy(definition.name(source.as_bytes()));
        let container = definition.container.filter(|_| !definition.kind.is_local());
        let container = container.map(|index| &analysis.containers[index as usize].name);
        let suffix = container.map(|name| format!(" in {name}")).unwrap_or_default();
        format!("{} {name}{suffix}", definition.kind.name())
    });
    entries.collect()
}

/// Checks the outline, whose entries `;` separates, under each kind of line ending.
#[track_caller]
fn check(language: &str, source: &str, expected: &str) {
    let expected: Vec<_> = expected.split(';').map(str::trim).filter(|e| !e.is_empty()).collect();
    for ending in ["\n", "\r\n", "\r"] {
        let actual = outline(language, &source.replace('\n', ending));
        assert_eq!(actual.join("; "), expected.join("; "), "with {ending:?} in:\n{source}");
    }
}
