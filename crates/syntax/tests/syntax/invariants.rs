//! The invariants of any [`Analysis`]. The other analysers' tests include this file.

use srcdex_syntax::Analysis;

#[track_caller]
pub fn check_invariants(analysis: &Analysis, text: &[u8]) {
    let context = || String::from_utf8_lossy(&text[..text.len().min(2000)]);
    let mut previous_end = 0;
    for region in &analysis.regions {
        let span = region.span;
        let is_valid =
            previous_end <= span.start && span.start < span.end && span.end as usize <= text.len();
        assert!(is_valid, "{region:?} in {:?}", context());
        previous_end = span.end;
    }
    assert!(analysis.definitions.is_sorted_by_key(|definition| definition.span.start));
    for definition in &analysis.definitions {
        let span = definition.span;
        let extent = definition.extent;
        let is_valid = span.start < span.end
            && extent.start <= span.start
            && span.end <= extent.end
            && extent.end as usize <= text.len()
            && !text[span.range()].iter().any(|byte| b"\r\n".contains(byte))
            && definition
                .container
                .is_none_or(|index| (index as usize) < analysis.containers.len())
            && definition.signature.is_none_or(|signature| {
                span.end <= signature.start
                    && signature.start < signature.end
                    && signature.end <= extent.end
            });
        assert!(is_valid, "{definition:?} in {:?}", context());
    }
}
