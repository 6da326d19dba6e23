//! Infers what few parsers report: where a routine's parameters are, and where it ends.

use std::ops::Range;

use crate::dialect::Dialect;
use crate::locate::is_word_byte;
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
    let after_name = &source.sanitized[from..end];
    let gap = match reported {
        Some(_) => memchr::memchr2(open, b'\n', after_name),
        None => after_name.iter().position(|byte| !b" \t".contains(byte)),
    };
    let start = from + gap.filter(|&gap| after_name[gap] == open)?;
    let mut depth = 0;
    let mut brackets = memchr::memchr2_iter(open, close, &source.sanitized[start..end])
        .map(|at| start + at)
        .filter(|&at| source.region_at(at).is_none());
    let last = brackets.find(|&at| {
        depth += if source.sanitized[at] == open { 1 } else { -1 };
        depth <= 0
    })?;
    (depth == 0).then_some(start..last + 1)
}

/// Finds the last lines of routines, which must be passed in source order.
pub(crate) struct EndFinder<'a> {
    source: &'a Source<'a>,
    dialect: Dialect,
    /// No line is read twice, so a routine inside another gets no end. It opens no scope either.
    first_unread: usize,
}

impl<'a> EndFinder<'a> {
    pub fn new(source: &'a Source, dialect: Dialect) -> EndFinder<'a> {
        EndFinder { source, dialect, first_unread: 0 }
    }

    /// The last line of the routine that starts on line `first`, if it has more than one. The
    /// next routine starts on line `next`.
    pub fn last_line(&mut self, first: usize, next: usize) -> Option<usize> {
        if first < self.first_unread {
            return None;
        }
        let by_statement = self.dialect.has_end_statements.then(|| self.end_statement(first, next));
        let last = by_statement.flatten().or_else(|| self.by_indentation(first, next));
        self.first_unread = self.first_unread.max(last.unwrap_or(first) + 1);
        last
    }

    fn end_statement(&self, first: usize, next: usize) -> Option<usize> {
        (first + 1..next).find(|&number| {
            self.code(number).is_some_and(|(_, code)| {
                // Fortran ignores spaces, and a label may come first.
                let letters = code.iter().take_while(|&&byte| byte != b'!');
                let letters = letters.filter(|byte| !byte.is_ascii_digit() && **byte != b' ');
                let letters = letters.map(u8::to_ascii_lowercase);
                let starts_with = |end: &&str| letters.clone().take(end.len()).eq(end.bytes());
                letters.clone().eq(*b"end") || FORTRAN_ENDS.iter().any(starts_with)
            })
        })
    }

    /// Errs on the short side: a line is better left without a scope than given the wrong one.
    fn by_indentation(&mut self, first: usize, next: usize) -> Option<usize> {
        let indentation = self.source.trimmed_line(first)?.start - self.source.line(first)?.start;
        let mut last = None;
        for number in first + 1..=self.source.line_count() {
            self.first_unread = number;
            let Some((line_indentation, code)) = self.code(number) else { continue };
            let word = &code[..code.iter().take_while(|byte| is_word_byte(byte)).count()];
            let is_among = |words: &[&str]| {
                words.iter().any(|candidate| word.eq_ignore_ascii_case(candidate.as_bytes()))
            };
            let is_level = line_indentation == indentation && number != next;
            if is_level && (code[0] == b'}' || is_among(&END_WORDS)) {
                return Some(number);
            }
            let continues = b"{)".contains(&code[0]) || is_among(self.dialect.continuations);
            if line_indentation <= indentation && !(is_level && continues) {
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
        let is_code = self.source.region_at(code.start).is_none();
        is_code.then(|| (indentation, &self.source.sanitized[code]))
    }
}
