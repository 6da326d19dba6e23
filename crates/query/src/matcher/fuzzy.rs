//! Edit distance, for the small budgets of fuzzy terms.

/// Whether at most `edits` insertions, deletions, substitutions or swaps of neighbours turn `a`
/// into `b`. With two edits, trying each at the first difference beats filling a table.
pub(super) fn is_within(a: &str, b: &str, edits: u8) -> bool {
    if edits == 0 {
        return a == b;
    }
    let same = a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count());
    let (a, b) = (&a[same..], &b[same..]);
    let (Some((a_first, a_rest)), Some((b_first, b_rest))) = (split_first(a), split_first(b))
    else {
        return a.chars().chain(b.chars()).nth(usize::from(edits)).is_none();
    };
    let unswapped = || a_rest.strip_prefix(b_first).zip(b_rest.strip_prefix(a_first));
    is_within(a_rest, b_rest, edits - 1)
        || is_within(a_rest, b, edits - 1)
        || is_within(a, b_rest, edits - 1)
        || unswapped().is_some_and(|(a, b)| is_within(a, b, edits - 1))
}

fn split_first(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    Some((chars.next()?, chars.as_str()))
}
