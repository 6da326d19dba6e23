//! Tests against the installed Universal Ctags, and against scripts that misbehave in its place.
//!
//! `SRCDEX_TEST_CTAGS` names another installation to test.

#[path = "../../../syntax/tests/syntax/invariants.rs"]
mod invariants;
mod languages;
mod places;
#[cfg(unix)]
mod programs;

use invariants::check_invariants;
use std::env;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use srcdex_ctags::{Ctags, Session};
use srcdex_syntax::{Analysis, Region, RegionKind, Span};

const LIMIT: Duration = Duration::from_secs(60);

/// The installed ctags. Without one the test fails, since a skipped test would print "ok".
fn installed() -> &'static Ctags {
    static CTAGS: OnceLock<Ctags> = OnceLock::new();
    CTAGS.get_or_init(|| {
        let program = env::var_os("SRCDEX_TEST_CTAGS").map(PathBuf::from);
        Ctags::find(program.as_deref()).unwrap_or_else(|reason| {
            panic!("{reason}. To run this test, install the package `universal-ctags`.")
        })
    })
}

/// Checks every definition, each written as `kind name(signature) in container first-last`. The
/// lines are there for a routine of more than one. In `source`, «» surround each comment and
/// ‹› around each string.
#[track_caller]
fn check(parser: &str, source: &str, expected: &str) {
    let ctags = installed();
    let (text, regions) = unmark(source);
    let analysis = analyse(&mut ctags.session(), parser, text.as_bytes(), regions);
    assert_eq!(outline(&analysis, &text), expected, "in:\n{source}");
}

fn unmark(source: &str) -> (String, Vec<Region>) {
    let mut text = String::new();
    let mut regions = Vec::new();
    let mut start = 0;
    for c in source.chars() {
        let span = Span::new(start, text.len());
        match c {
            '«' | '‹' => start = text.len(),
            '»' => regions.push(Region { span, kind: RegionKind::Comment }),
            '›' => regions.push(Region { span, kind: RegionKind::String }),
            _ => text.push(c),
        }
    }
    (text, regions)
}

fn outline(analysis: &Analysis, text: &str) -> String {
    let line = |at: u32| text[..at as usize].replace("\r\n", "\n").split(['\r', '\n']).count();
    let entries = analysis.definitions.iter().map(|definition| {
        let name = String::from_utf8_lossy(definition.name(text.as_bytes()));
        let signature = definition.signature.map_or("", |signature| &text[signature.range()]);
        let mut entry = format!("{} {name}{signature}", definition.kind.name());
        if let Some(index) = definition.container {
            entry += &format!(" in {}", analysis.containers[index as usize].name);
        }
        let first = line(definition.extent.start);
        let last = line(definition.extent.end);
        if definition.kind.opens_scope() && first < last {
            entry += &format!(" {first}-{last}");
        }
        entry
    });
    entries.collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn analyse(session: &mut Session, parser: &str, text: &[u8], regions: Vec<Region>) -> Analysis {
    let mut analysis = Analysis { regions, ..Analysis::default() };
    session.definitions(parser, b"a", text, LIMIT, &mut analysis).unwrap();
    check_invariants(&analysis, text);
    analysis
}
