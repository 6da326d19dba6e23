//! Edit distance, for the small budgets of fuzzy terms.

/// Matches the texts within some edits of a term.
#[derive(Clone, Debug)]
pub(super) struct Fuzzy {
    term: String,
    edits: u8,
    /// A bit for each ASCII character that the term lacks.
    absent_mask: u128,
}

impl Fuzzy {
    pub fn new(term: &str, edits: u8) -> Fuzzy {
        let present = term.bytes().filter(u8::is_ascii).fold(0, |mask, byte| mask | 1 << byte);
        Fuzzy { term: term.to_owned(), edits, absent_mask: !present }
    }

    #[inline]
    pub fn matches(&self, text: &str) -> bool {
        // Each character that the term lacks costs an edit, which rules out nearly every text.
        let is_absent = |byte: &u8| byte.is_ascii() && self.absent_mask >> byte & 1 != 0;
        text.bytes().filter(is_absent).count() <= usize::from(self.edits)
            && is_within(&self.term, text, self.edits)
    }
}

/// Whether at most `edits` insertions, deletions, substitutions or swaps of neighbours turn `a`
/// into `b`. With two edits, trying each at the first difference beats filling a table.
fn is_within(a: &str, b: &str, edits: u8) -> bool {
    if edits == 0 {
        return a == b;
    }
    let same = a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(|(x, y)| x == y).count());
    let a = &a[same..];
    let b = &b[same..];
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
