//! Phrases: terms at neighbouring positions.

/// Finds a phrase, given the ascending positions of each of its terms. Calls `visit` with the
/// position of each term, for every occurrence.
///
/// As in Lucene, terms match if their positions, less their places in the phrase, differ by at most
/// `slop`; no two may share a position. A long phrase of one common word is very slow, so the
/// search stops when `should_continue` returns false.
pub fn find_phrases(
    positions: &[Vec<usize>],
    slop: usize,
    should_continue: impl Fn() -> bool,
    mut visit: impl FnMut(&[usize]),
) {
    let count = positions.len();
    let mut occurrence = Vec::with_capacity(count);
    // Without slop, every term gives the same occurrences as the first.
    for (term_index, occurrences) in
        positions.iter().enumerate().take(if slop == 0 { 1 } else { count })
    {
        for &position in occurrences {
            if !should_continue() {
                return;
            }
            occurrence.clear();
            for (other, candidates) in positions.iter().enumerate() {
                // Shifted by `term_index`, so that nothing is negative.
                let earliest = position + other;
                let latest = (position + other).saturating_add(slop);
                let from =
                    candidates.partition_point(|&candidate| candidate + term_index < earliest);
                let mut fitting = candidates[from..]
                    .iter()
                    .take_while(|&&candidate| candidate + term_index <= latest);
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
