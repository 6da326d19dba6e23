//! A text as ctags is given it, with its lines and regions.

use std::ops::Range;
use std::sync::Arc;

use srcdex_syntax::{Region, RegionKind};

pub(crate) struct Source<'a> {
    pub text: &'a [u8],
    /// The text with the same offsets, and a final line feed. Lone CRs, NULs and invalid UTF-8 are
    /// replaced: ctags ends lines only at line feeds, stops at a NUL and drops non-UTF-8 tags.
    pub sanitized: Arc<Vec<u8>>,
    /// Where each line of `sanitized` starts, and where the last ends.
    line_starts: Vec<u32>,
    regions: &'a [Region],
}

impl<'a> Source<'a> {
    pub fn new(text: &'a [u8], regions: &'a [Region]) -> Source<'a> {
        let mut sanitized = Vec::with_capacity(text.len() + 1);
        for chunk in text.utf8_chunks() {
            sanitized.extend_from_slice(chunk.valid().as_bytes());
            sanitized.extend(chunk.invalid().iter().map(|_| b' '));
        }
        for at in memchr::memchr2_iter(b'\r', 0, text) {
            sanitized[at] = match text[at..] {
                [b'\r', b'\n', ..] => b'\r',
                [b'\r', ..] => b'\n',
                _ => b' ',
            };
        }
        if sanitized.last() != Some(&b'\n') {
            sanitized.push(b'\n');
        }
        let ends = memchr::memchr_iter(b'\n', &sanitized).map(|at| at as u32 + 1);
        let line_starts = [0].into_iter().chain(ends).collect();
        Source { text, sanitized: Arc::new(sanitized), line_starts, regions }
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len() - 1
    }

    /// The line with this 1-based number, without its terminator.
    pub fn line(&self, number: usize) -> Option<Range<usize>> {
        let start = *self.line_starts.get(number.checked_sub(1)?)? as usize;
        let end = *self.line_starts.get(number)? as usize - 1;
        Some(start..end - usize::from(self.sanitized[start..end].ends_with(b"\r")))
    }

    /// The line without the white space around it. `None` if it is blank.
    pub fn trimmed_line(&self, number: usize) -> Option<Range<usize>> {
        let line = self.line(number)?;
        let unindented = self.sanitized[line.clone()].trim_ascii_start();
        let start = line.end - unindented.len();
        (!unindented.is_empty()).then(|| start..start + unindented.trim_ascii_end().len())
    }

    /// The comment or string that the byte at `at` is in.
    pub fn region_at(&self, at: usize) -> Option<&Region> {
        let next = self.regions.partition_point(|region| region.span.end as usize <= at);
        let region = self.regions.get(next)?;
        (region.span.start as usize <= at && region.kind != RegionKind::Keyword).then_some(region)
    }
}
