//! Phrases: terms at neighbouring positions.

use bstr::ByteSlice;
use srcdex_syntax::words::is_searchable_symbol;

/// Whether an exact phrase might have a token in `lowered`, a chunk of ASCII in lower case. It
/// looks at letters only, which is much quicker than cutting the chunk into tokens.
pub(super) fn may_touch(terms: &[&str], lowered: &[u8]) -> bool {
    let is_kept =
        |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || is_searchable_symbol(*byte);
    // Past the chunk's edge, anything may follow.
    let continues = |text: &mut dyn Iterator<Item = &u8>, wanted: &mut dyn Iterator<Item = u8>| {
        text.filter(|byte| is_kept(byte)).zip(wanted).all(|(&byte, wanted)| byte == wanted)
    };
    let from = |place: usize| terms[place..].iter().flat_map(|term| term.bytes());
    let before = |place: usize| terms[..place].iter().flat_map(|term| term.bytes()).rev();
    let crosses = |place| {
        continues(&mut lowered.iter(), &mut from(place))
            || continues(&mut lowered.iter().rev(), &mut before(place))
    };
    let Some(longest) = (0..terms.len()).max_by_key(|&place| terms[place].len()) else {
        return false;
    };
    let mut start = 0;
    while let Some(found) = lowered[start..].find(terms[longest]).map(|found| start + found) {
        if continues(&mut lowered[found..].iter(), &mut from(longest))
            && continues(&mut lowered[..found].iter().rev(), &mut before(longest))
        {
            return true;
        }
        start = found + 1;
    }
    (1..terms.len()).any(crosses)
}

/// Finds a phrase, given the ascending positions of each of its terms. Calls `found` with the
/// position of each term, for every occurrence.
///
/// As in Lucene, terms match if their positions, less their places in the phrase, differ by at
/// most `slop`; no two may share a position.
pub(crate) fn find_phrases(positions: &[Vec<usize>], slop: usize, mut found: impl FnMut(&[usize])) {
    let count = positions.len();
    let mut chosen = Vec::with_capacity(count);
    // Without moves, every term gives the same occurrences as the first.
    for (place, own) in positions.iter().enumerate().take(if slop == 0 { 1 } else { count }) {
        for &position in own {
            chosen.clear();
            for (other, candidates) in positions.iter().enumerate() {
                // Shifted by `place`, so that nothing is negative.
                let (earliest, latest) =
                    (position + other, (position + other).saturating_add(slop));
                let from = candidates.partition_point(|&candidate| candidate + place < earliest);
                let mut fitting =
                    candidates[from..].iter().take_while(|&&candidate| candidate + place <= latest);
                match fitting.find(|candidate| !chosen.contains(*candidate)) {
                    Some(&candidate) => chosen.push(candidate),
                    None => break,
                }
            }
            if chosen.len() == count {
                found(&chosen);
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
        find_phrases(&positions, slop, |_| any = true);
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
