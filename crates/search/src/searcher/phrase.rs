//! A quick filter for the lines that may hold an exact phrase.

use std::ops::Range;

use memchr::memmem::Finder;
use srcdex_reader::text::{line_end, line_start};
use srcdex_syntax::words::{inner_words, is_searchable_symbol};

/// The whole lines of `chunk` that may hold an exact phrase. `lowered` is the chunk in lower case. It
/// looks at ASCII only, which is much quicker than cutting the chunk into tokens. `None` if it cannot
/// tell, as when the phrase may cross the chunk's edge.
pub(super) fn lines_with(
    terms: &[&str],
    chunk: &[u8],
    lowered: &[u8],
) -> Option<Vec<Range<usize>>> {
    let is_term =
        |word: Range<usize>| terms.iter().any(|term| term.as_bytes() == &lowered[word.clone()]);
    let is_plain =
        |term: &&str| term.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if !terms.iter().all(is_plain) || inner_words(chunk).into_iter().any(is_term) {
        return None;
    }
    let is_kept =
        |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || is_searchable_symbol(*byte);
    let forwards = |start: usize| (start..lowered.len()).filter(|&at| is_kept(&lowered[at]));
    let backwards = |end: usize| (0..end).rev().filter(|&at| is_kept(&lowered[at]));
    let from = |term_index: usize| terms[term_index..].iter().flat_map(|term| term.bytes());
    let before = |term_index: usize| terms[..term_index].iter().flat_map(|term| term.bytes()).rev();
    // Past the chunk's edge, anything may follow.
    let agrees = |(at, wanted): (usize, u8)| lowered[at] == wanted;
    let crosses = |term_index| {
        forwards(0).zip(from(term_index)).all(agrees)
            || backwards(lowered.len()).zip(before(term_index)).all(agrees)
    };
    if (1..terms.len()).any(crosses) {
        return None;
    }
    let longest = (0..terms.len()).max_by_key(|&term_index| terms[term_index].len())?;
    let finder = Finder::new(terms[longest]);
    let mut lines = Vec::<Range<usize>>::new();
    let mut start = 0;
    while let Some(anchor) = finder.find(&lowered[start..]).map(|offset| start + offset) {
        let after = forwards(anchor).zip(from(longest));
        let earlier = backwards(anchor).zip(before(longest));
        if after.clone().chain(earlier.clone()).all(agrees) {
            let farthest = |pair: Option<(usize, u8)>| pair.map_or(anchor, |(at, _)| at);
            let first = farthest(earlier.last());
            let last = farthest(after.last());
            // On one long line, each occurrence would otherwise look for the same ends.
            match lines.last_mut().filter(|lines| first < lines.end) {
                Some(lines) if last < lines.end => {}
                Some(lines) => lines.end = line_end(lowered, last),
                None => lines.push(line_start(lowered, first)..line_end(lowered, last)),
            }
        }
        start = anchor + 1;
    }
    Some(lines)
}
