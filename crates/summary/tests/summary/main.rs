//! Tests of the parsers, through the public interface.

#[path = "../../../syntax/tests/syntax/invariants.rs"]
mod invariants;
mod oracle;
mod robustness;

use srcdex_syntax::{Analysis, Language};

/// The fixtures that the grammars are tested on.
const FIXTURES: [(&str, &str); 4] = [
    ("go", include_str!("../../../grammars/tests/grammars/fixtures/go.txt")),
    ("java", include_str!("../../../grammars/tests/grammars/fixtures/java.txt")),
    ("python", include_str!("../../../grammars/tests/grammars/fixtures/python.txt")),
    ("rust", include_str!("../../../grammars/tests/grammars/fixtures/rust.txt")),
];

fn language(name: &str) -> Language {
    Language::from_name(name).unwrap()
}

/// Analyses `text`, and checks all that [`Analysis`] promises.
#[track_caller]
fn analyse(name: &str, text: &[u8]) -> Analysis {
    let analysis = srcdex_summary::analyse(language(name), text);
    invariants::check_invariants(&analysis, text);
    analysis
}
