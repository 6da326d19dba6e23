//! Tests of the grammars, through the public interface.

mod definitions;
mod regions;
mod robustness;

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
    let mut previous_end = 0;
    for region in &analysis.regions {
        let span = region.span;
        let is_sound =
            previous_end <= span.start && span.start < span.end && span.end as usize <= text.len();
        assert!(is_sound, "{region:?} in {}", context());
        previous_end = span.end;
    }
    assert!(analysis.definitions.is_sorted_by_key(|definition| definition.span.start));
    for definition in &analysis.definitions {
        let (span, extent) = (definition.span, definition.extent);
        let is_sound = span.start < span.end
            && extent.start <= span.start
            && span.end <= extent.end
            && extent.end as usize <= text.len()
            && !text[span.range()].iter().any(|byte| b"\r\n".contains(byte))
            && definition.container.is_none_or(|at| (at as usize) < analysis.containers.len())
            && definition.signature.is_none_or(|signature| {
                span.end <= signature.start && signature.end as usize <= text.len()
            });
        assert!(is_sound, "{definition:?} in {}", context());
    }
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
        let found = outline(language, &source.replace('\n', ending));
        assert_eq!(found.join("; "), expected.join("; "), "with {ending:?} in:\n{source}");
    }
}
