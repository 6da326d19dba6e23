//! What few parsers report of a routine: where its parameters are, and where it ends.

use std::ops::Range;

use crate::dialect::Dialect;
use crate::locate::is_in_word;
use crate::source::Source;

const MAX_SIGNATURE_BYTES: usize = 4096;
const END_WORDS: [&str; 3] = ["end", "endfunction", "endtask"];
const FORTRAN_ENDS: [&str; 2] = ["endsubroutine", "endfunction"];

/// The bracketed list that follows the name which ends at `from`. If the parser `reported` one,
/// other text may come between.
pub(crate) fn signature(
    source: &Source,
    from: usize,
    reported: Option<&str>,
) -> Option<Range<usize>> {
    let (open, close) = match reported.and_then(|reported| reported.bytes().next()) {
        Some(b'{') => (b'{', b'}'),
        _ => (b'(', b')'),
    };
    let end = source.text.len().min(from + MAX_SIGNATURE_BYTES);
    let rest = &source.tidied[from..end];
    let gap = match reported {
        Some(_) => memchr::memchr2(open, b'\n', rest),
        None => rest.iter().position(|byte| !b" \t".contains(byte)),
    };
    let start = from + gap.filter(|&gap| rest[gap] == open)?;
    let mut depth = 0;
    let mut brackets = memchr::memchr2_iter(open, close, &source.tidied[start..end])
        .map(|at| start + at)
        .filter(|&at| source.region_at(at).is_none());
    let last = brackets.find(|&at| {
        depth += if source.tidied[at] == open { 1 } else { -1 };
        depth <= 0
    })?;
    (depth == 0).then_some(start..last + 1)
}

/// Finds the last lines of routines, which it must be given in their order.
pub(crate) struct Ends<'a> {
    source: &'a Source<'a>,
    dialect: Dialect,
    /// No line is read twice, so a routine inside another gets no end. It opens no scope either.
    unread: usize,
}

impl<'a> Ends<'a> {
    pub fn new(source: &'a Source, dialect: Dialect) -> Ends<'a> {
        Ends { source, dialect, unread: 0 }
    }

    /// The last line of the routine that starts on line `first`, if it has more than one. The
    /// next routine starts on line `next`.
    pub fn last_line(&mut self, first: usize, next: usize) -> Option<usize> {
        if first < self.unread {
            return None;
        }
        let by_statement = self.dialect.has_end_statements.then(|| self.end_statement(first, next));
        let last = by_statement.flatten().or_else(|| self.by_indentation(first, next));
        self.unread = self.unread.max(last.unwrap_or(first) + 1);
        last
    }

    fn end_statement(&self, first: usize, next: usize) -> Option<usize> {
        (first + 1..next).find(|&number| {
            self.code(number).is_some_and(|(_, code)| {
                // Spaces mean nothing, and a label may come first.
                let letters = code.iter().take_while(|&&byte| byte != b'!');
                let letters = letters.filter(|byte| !byte.is_ascii_digit() && **byte != b' ');
                let letters = letters.map(u8::to_ascii_lowercase);
                letters.clone().eq(*b"end")
                    || FORTRAN_ENDS
                        .iter()
                        .any(|end| letters.clone().take(end.len()).eq(end.bytes()))
            })
        })
    }

    /// Errs on the short side: a line is better left without a scope than given the wrong one.
    fn by_indentation(&mut self, first: usize, next: usize) -> Option<usize> {
        let indentation = self.source.trimmed_line(first)?.start - self.source.line(first)?.start;
        let mut last = None;
        for number in first + 1..=self.source.line_count() {
            self.unread = number;
            let Some((own_indentation, code)) = self.code(number) else { continue };
            let word = &code[..code.iter().take_while(|byte| is_in_word(byte)).count()];
            let is_among =
                |words: &[&str]| words.iter().any(|w| word.eq_ignore_ascii_case(w.as_bytes()));
            let is_level = own_indentation == indentation && number != next;
            if is_level && (code[0] == b'}' || is_among(&END_WORDS)) {
                return Some(number);
            }
            let continues = b"{)".contains(&code[0]) || is_among(self.dialect.continuations);
            if own_indentation <= indentation && !(is_level && continues) {
                break;
            }
            last = Some(number);
        }
        last
    }

    /// The indentation and text of a line that starts with code.
    fn code(&self, number: usize) -> Option<(usize, &'a [u8])> {
        let code = self.source.trimmed_line(number)?;
        let indentation = code.start - self.source.line(number)?.start;
        self.source
            .region_at(code.start)
            .is_none()
            .then(|| (indentation, &self.source.tidied[code]))
    }
}
