//! Tests of unpacking, through the public interface, on files that they make themselves.

mod archives;
mod compiled;
mod compressed;
mod make;
mod robustness;

use srcdex_syntax::{Analysis, Shortfall, Span};
use srcdex_unpack::{Content, Unpacked};

const LIMIT: usize = 1 << 20;

/// Checks the format, with ` in part` after it if something is left out, and the text.
#[track_caller]
fn check(path: &str, bytes: &[u8], format: &str, text: &str) -> Unpacked {
    let unpacked = unpack(path, bytes, LIMIT).expect("a known format");
    assert_eq!((format_of(&unpacked).as_str(), text_of(&unpacked)), (format, text));
    unpacked
}

fn format_of(unpacked: &Unpacked) -> String {
    let is_partial = unpacked.shortfall == Some(Shortfall::UnpackedInPart);
    format!("{}{}", unpacked.container.name(), if is_partial { " in part" } else { "" })
}

#[track_caller]
fn text_of(unpacked: &Unpacked) -> &str {
    let (Content::Inner { text, .. } | Content::Listing { text, .. }) = &unpacked.content;
    str::from_utf8(text).unwrap()
}

/// Unpacks `bytes`, and checks all that is promised of the result.
#[track_caller]
fn unpack(path: &str, bytes: &[u8], limit: usize) -> Option<Unpacked> {
    let unpacked = srcdex_unpack::unpack(path.as_bytes(), bytes, limit)?;
    match &unpacked.content {
        Content::Inner { text, .. } => assert!(text.len() <= limit),
        Content::Listing { text, analysis } => {
            assert!(text.len() <= limit && text.last().is_none_or(|&last| last == b'\n'));
            assert_eq!(analysis.shortfall, unpacked.shortfall);
            check_listing(text_of(&unpacked), analysis);
        }
    }
    Some(unpacked)
}

#[track_caller]
fn check_listing(text: &str, analysis: &Analysis) {
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
    let is_in_one_line =
        |span: Span| text.get(span.range()).is_some_and(|t| !t.is_empty() && !t.contains('\n'));
    assert!(analysis.regions.iter().all(|region| is_in_one_line(region.span)));
    assert!(analysis.regions.is_sorted_by(|a, b| a.span.end <= b.span.start));
    assert!(analysis.definitions.is_sorted_by_key(|definition| definition.span.start));
    for definition in &analysis.definitions {
        let name = definition.span;
        let extent = definition.extent;
        let last = definition.signature.unwrap_or(name);
        assert!([name, extent, last].into_iter().all(is_in_one_line));
        assert!([extent.start, name.start, last.start, last.end, extent.end].is_sorted());
        assert!(definition.container.is_none_or(|at| (at as usize) < analysis.containers.len()));
    }
}
