//! Tokenises text in batches, without a branch for each token.

use super::{TokenKind, in_word, masks, tokens, within};

/// A batch ends at about this many bytes.
const MAX_BATCH_BYTES: usize = 16 * 1024;

/// Ascending offsets. The entries past `count` are scratch space.
#[derive(Default)]
struct Offsets {
    offsets: Vec<u32>,
    count: usize,
}

impl Offsets {
    fn reset(&mut self) {
        self.offsets.resize(MAX_BATCH_BYTES + 2 * 64, 0);
        self.count = 0;
    }

    fn push(&mut self, offset: usize) {
        self.offsets[self.count] = offset as u32;
        self.count += 1;
    }

    /// Appends `base` plus each set bit's index. Writing 8 at a time beats testing after each.
    #[inline(always)]
    fn extend(&mut self, base: usize, mut bits: u64) {
        let room = &mut self.offsets[self.count..self.count + 64];
        self.count += bits.count_ones() as usize;
        for group in room.as_chunks_mut::<8>().0 {
            for offset in group {
                *offset = base as u32 + (bits | 1 << 63).trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
            if bits == 0 {
                break;
            }
        }
    }
}

/// The tokens that [`tokens`] gives for one batch of text, grouped by kind.
#[derive(Default)]
pub struct TokenBatch {
    starts: Offsets,
    ends: Offsets,
    symbols: Offsets,
}

impl TokenBatch {
    /// Where each word or number starts, and where each ends.
    pub fn words(&self) -> (&[u32], &[u32]) {
        (&self.starts.offsets[..self.starts.count], &self.ends.offsets[..self.starts.count])
    }

    /// Where each symbol is.
    pub fn symbols(&self) -> &[u32] {
        &self.symbols.offsets[..self.symbols.count]
    }

    /// Tokenises the batch of `text` that starts at `from`, and returns the start of the next.
    pub fn fill(&mut self, text: &[u8], from: usize) -> usize {
        [&mut self.starts, &mut self.ends, &mut self.symbols].into_iter().for_each(Offsets::reset);
        let tail = &text[from..];
        if tail.len() <= MAX_BATCH_BYTES && tail.is_ascii() {
            fill_ascii(self, text, from);
            return text.len();
        }
        for token in tokens(tail) {
            match token.kind {
                _ if token.start >= MAX_BATCH_BYTES => return from + token.start,
                TokenKind::Symbol => self.symbols.push(from + token.start),
                _ => {
                    self.starts.push(from + token.start);
                    self.ends.push(from + token.end);
                }
            }
        }
        text.len()
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn fill_ascii(batch: &mut TokenBatch, text: &[u8], from: usize) {
    // Carries from the previous block: the class of its last byte, each in the lowest bit.
    let mut last_word = 0;
    let mut last_number = 0;
    let mut last_point = 0;
    let mut fraction_end = usize::MAX;
    for base in (from..=text.len()).step_by(64) {
        let [word, digit, visible, dot] = masks(&text[base..], |bytes| {
            let digit = within(bytes, b'0', b'9');
            [in_word(bytes), digit, within(bytes, b'!', b'~'), within(bytes, b'.', b'.')]
        });
        let after_word = word << 1 | last_word;
        // Adding one to a run of digits carries through all of it.
        let number = digit & (digit ^ digit.wrapping_add(digit & (!after_word | last_number)));
        let after_number = number << 1 | last_number;

        let mut dots = dot & after_number;
        let mut points = 0;
        while dots != 0 {
            let at = base + dots.trailing_zeros() as usize;
            let digits = text[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            if digits > 0 && at != fraction_end {
                points |= dots & dots.wrapping_neg();
                fraction_end = at + 1 + digits;
            }
            dots &= dots - 1;
        }
        let suffixes = after_number & word & !digit;
        batch.starts.extend(base, word & !after_word & !(points << 1 | last_point) | suffixes);
        batch.ends.extend(base, after_word & !word & !points | suffixes);
        batch.symbols.extend(base, visible & !word & !points);
        last_word = word >> 63;
        last_number = number >> 63;
        last_point = points >> 63;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_same_tokens_as_one_by_one() {
        let pieces = ["a", "_Z9", "7", "42", ".", ".", " ", "\n", "->", "\x7f", "\x01", "é", "缓"];
        let mut random = fastrand::Rng::with_seed(3);
        let mut batch = TokenBatch::default();
        for round in 0..3000 {
            let count = if round % 100 < 2 { 30_000 } else { 200 };
            let kinds = 11 + round % 2 * 2;
            let pieces = (0..random.usize(..count)).map(|_| pieces[random.usize(..kinds)]);
            let text = pieces.collect::<String>();
            let mut actual = Vec::new();
            let mut from = 0;
            while from < text.len() {
                from = batch.fill(text.as_bytes(), from);
                let (starts, ends) = batch.words();
                actual.extend(starts.iter().zip(ends).map(|(&start, &end)| (start, end, false)));
                actual.extend(batch.symbols().iter().map(|&at| (at, at + 1, true)));
            }
            actual.sort();
            let expected = tokens(text.as_bytes()).map(|token| {
                (token.start as u32, token.end as u32, token.kind == TokenKind::Symbol)
            });
            assert_eq!(actual, expected.collect::<Vec<_>>(), "{text:?}");
        }
    }
}
