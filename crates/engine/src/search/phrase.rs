//! Phrases: terms at neighbouring positions.

use std::ops::Range;

use memchr::memmem::Finder;
use srcdex_syntax::words::is_searchable_symbol;

use crate::text::{line_end, line_start};

/// The whole lines of `lowered`, a chunk of ASCII in lower case, that may hold an exact phrase, or
/// `None` if one may cross its edge. It looks at letters only, which is much quicker than cutting
/// the chunk into tokens.
pub(super) fn lines_with(terms: &[&str], lowered: &[u8]) -> Option<Vec<Range<usize>>> {
    let is_kept =
        |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || is_searchable_symbol(*byte);
    let forwards = |start: usize| (start..lowered.len()).filter(|&at| is_kept(&lowered[at]));
    let backwards = |end: usize| (0..end).rev().filter(|&at| is_kept(&lowered[at]));
    let from = |place: usize| terms[place..].iter().flat_map(|term| term.bytes());
    let before = |place: usize| terms[..place].iter().flat_map(|term| term.bytes()).rev();
    // Past the chunk's edge, anything may follow.
    let agrees = |(at, wanted): (usize, u8)| lowered[at] == wanted;
    let crosses = |place| {
        forwards(0).zip(from(place)).all(agrees)
            || backwards(lowered.len()).zip(before(place)).all(agrees)
    };
    if (1..terms.len()).any(crosses) {
        return None;
    }
    let longest = (0..terms.len()).max_by_key(|&place| terms[place].len())?;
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

/// Finds a phrase, given the ascending positions of each of its terms. Calls `visit` with the
/// position of each term, for every occurrence.
///
/// As in Lucene, terms match if their positions, less their places in the phrase, differ by at most
/// `slop`; no two may share a position. A long phrase of one common word is very slow, so the
/// search stops when `should_continue` returns false.
pub(crate) fn find_phrases(
    positions: &[Vec<usize>],
    slop: usize,
    should_continue: impl Fn() -> bool,
    mut visit: impl FnMut(&[usize]),
) {
    let count = positions.len();
    let mut occurrence = Vec::with_capacity(count);
    // Without slop, every term gives the same occurrences as the first.
    for (place, occurrences) in positions.iter().enumerate().take(if slop == 0 { 1 } else { count })
    {
        for &position in occurrences {
            if !should_continue() {
                return;
            }
            occurrence.clear();
            for (other, candidates) in positions.iter().enumerate() {
                // Shifted by `place`, so that nothing is negative.
                let earliest = position + other;
                let latest = (position + other).saturating_add(slop);
                let from = candidates.partition_point(|&candidate| candidate + place < earliest);
                let mut fitting =
                    candidates[from..].iter().take_while(|&&candidate| candidate + place <= latest);
                match fitting.find(|candidate| !occurrence.contains(*candidate)) {
                    Some(&candidate) => occurrence.push(candidate),
                    None => break,
                }
            }
            if occurrence.len() == count {
                visit(&occurrence);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::find_phrases;

    fn occurs(text: &str, phrase: &str, slop: usize) -> bool {
        let positions: Vec<Vec<usize>> =
            phrase.chars().map(|c| text.match_indices(c).map(|(at, _)| at).collect()).collect();
        let mut any = false;
        find_phrases(&positions, slop, || true, |_| any = true);
        any
    }

    #[test]
    fn moves_are_counted_as_in_lucene() {
        for (text, phrase, needed) in [
            ("ab", "ab", 0),
            ("axb", "ab", 1),
            ("ba", "ab", 2),
            ("axxbc", "abc", 2),
            ("cba", "abc", 4),
            ("axa", "aa", 1),
        ] {
            assert!(occurs(text, phrase, needed), "{text} {phrase}");
            assert!(needed == 0 || !occurs(text, phrase, needed - 1), "{text} {phrase}");
        }
        assert!(!occurs("a", "aa", 9));
    }
}
