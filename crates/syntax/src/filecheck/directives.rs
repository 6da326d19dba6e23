//! Finds the `WORD:` that makes a line one of lit's or FileCheck's.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use wide::u8x16;

use crate::scan::{self, byte, is_name_byte};
use crate::{Definition, Span};

/// The maximum length of a directive, and of the comment marker before it.
const MAX_DIRECTIVE_BYTES: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Directive {
    /// `RUN`, or a substitution for it.
    Command,
    /// When the test runs, or is expected to fail.
    Condition,
    /// A check prefix, with any suffix.
    Check,
    /// A `{LITERAL}` check, which cannot define variables.
    Literal,
    /// `COM`, which disables the rest of its line.
    Comment,
}

/// Whether `text` has a RUN line, or two check lines: one may be a note that says `CHECK:`.
pub(super) fn is_test(text: &[u8]) -> bool {
    static RUN: LazyLock<Finder> = LazyLock::new(|| Finder::new("RUN:"));
    static CHECK: LazyLock<Finder> = LazyLock::new(|| Finder::new("CHECK"));
    let is_check = |&at: &usize| {
        matches!(byte(text, at + "CHECK".len()), b':' | b'-')
            && follows_marker(text, at)
            && byte(text, scan::name_end(text, at, *b"_-")) == b':'
    };
    RUN.find_iter(text).any(|at| follows_marker(text, at))
        || CHECK.find_iter(text).filter(is_check).nth(1).is_some()
}

/// Whether only blanks and punctuation precede `at` on its line.
fn follows_marker(text: &[u8], at: usize) -> bool {
    let in_marker = |byte: &&u8| !is_name_byte(**byte) && !b"\"\n\r".contains(byte);
    let length = text[..at].iter().rev().take(MAX_DIRECTIVE_BYTES).take_while(in_marker).count();
    let before = &text[..at - length];
    // Fortran's fixed form starts comments with a letter.
    let before = if length > 0 { before.strip_suffix(b"C").unwrap_or(before) } else { before };
    matches!(before.last(), None | Some(b'\n' | b'\r'))
}

/// A recently seen check directive, stored as the 32 bytes that end with its colon.
#[derive(Clone, Copy)]
struct CachedDirective {
    window: [u8; 32],
    /// The directive's length. The byte before it has to match too.
    length: usize,
}

impl CachedDirective {
    #[inline]
    fn matches(&self, window: &[u8; 32]) -> bool {
        let (cached, _) = self.window.as_chunks::<16>();
        let (current, _) = window.as_chunks::<16>();
        let compare = |half: usize| u8x16::new(cached[half]).cmp_eq(u8x16::new(current[half]));
        let equal = compare(0).move_mask() as u32 | (compare(1).move_mask() as u32) << 16;
        equal.leading_ones() as usize > self.length
    }
}

pub(super) struct Reader<'a> {
    text: &'a [u8],
    /// Sorted.
    prefixes: Vec<&'a [u8]>,
    /// Whether a directive may start with each byte.
    initials: [bool; 256],
    /// Most lines repeat one of these, and need no look-up.
    cache: [CachedDirective; 4],
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a [u8], declared: &[Definition]) -> Reader<'a> {
        let mut prefixes: Vec<_> =
            declared.iter().map(|prefix| &text[prefix.span.range()]).collect();
        prefixes.push(b"CHECK");
        prefixes.sort_unstable();
        prefixes.dedup();
        let mut initials = [false; 256];
        for &initial in prefixes.iter().map(|prefix| &prefix[0]).chain(b"ACDRUX") {
            initials[usize::from(initial)] = true;
        }
        let never_matches = CachedDirective { window: [0; 32], length: 32 };
        Reader { text, prefixes, initials, cache: [never_matches; 4] }
    }

    /// The first directive from `from`, and its span up to and including the colon.
    #[inline]
    pub fn next(&mut self, from: usize) -> Option<(Directive, Span)> {
        let text = self.text;
        let mut at = from;
        loop {
            at = scan::next_of(text, at, *b":") + 1;
            let before = text.get(from..at)?;
            let window = text[..at].last_chunk();
            if let Some(window) = window
                && let Some(cached) = self.cache.iter().find(|cached| cached.matches(window))
                && cached.length <= before.len()
            {
                return Some((Directive::Check, Span::new(at - cached.length, at)));
            }
            let before = &before[..before.len() - 1];
            let plain = before.strip_suffix(b"{LITERAL}").unwrap_or(before);
            let backwards = plain.iter().rev().take(MAX_DIRECTIVE_BYTES);
            let length = backwards.take_while(|&&byte| is_name_byte(byte) || byte == b'-').count();
            let word = &plain[plain.len() - length..];
            let start = from + plain.len() - length;
            let directive = match self.classify(word) {
                Some(Directive::Check) if plain.len() < before.len() => Directive::Literal,
                Some(directive) => directive,
                None => continue,
            };
            if let Some(&window) = window
                && directive == Directive::Check
            {
                self.cache.rotate_right(1);
                self.cache[0] = CachedDirective { window, length: at - start };
            }
            return Some((directive, Span::new(start, at)));
        }
    }

    #[inline]
    fn classify(&self, word: &[u8]) -> Option<Directive> {
        word.first().filter(|&&initial| self.initials[usize::from(initial)])?;
        match word {
            b"RUN" | b"DEFINE" | b"REDEFINE" => Some(Directive::Command),
            b"REQUIRES" | b"UNSUPPORTED" | b"XFAIL" | b"ALLOW_RETRIES" => {
                Some(Directive::Condition)
            }
            b"COM" => Some(Directive::Comment),
            // Any suffix will do: a RUN line may complete a prefix, as in `CHECK-%os`.
            _ => (1..=word.len())
                .filter(|&end| word.get(end).is_none_or(|&next| next == b'-'))
                .any(|end| self.prefixes.binary_search(&&word[..end]).is_ok())
                .then_some(Directive::Check),
        }
    }
}
