//! Searching the candidate chunks of one file, line by line.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use memchr::memchr_iter;
use srcdex_api::grep::{GrepLine, GrepOptions};
use srcdex_reader::text::{Text, line_end, line_start};
use srcdex_reader::{Index, Result};
use srcdex_syntax::BINARY_PROBE_BYTES;

use crate::Pattern;
use crate::pattern::{CandidateLine, Lanes, LineAutomaton};

/// Chunks are searched this many at a time, while they are still in the processor's cache.
const WINDOW_CHUNKS: usize = 8;

/// What to search for, and how.
#[derive(Clone, Copy)]
pub(super) struct Matcher<'a> {
    pub pattern: &'a Pattern,
    /// If there is one, it finds the lines instead of the pattern's regex.
    pub automaton: Option<&'a LineAutomaton>,
    pub options: GrepOptions,
}

/// The lines found in one file. Each thread reuses one across files, to keep its buffers.
#[derive(Default)]
pub(super) struct Scan {
    pub lines: Vec<GrepLine>,
    /// The bytes of all `lines`.
    pub text: Vec<u8>,
    pub matches: Vec<Range<usize>>,
    lanes: Lanes,
    windows: Vec<Range<usize>>,
    cache: Option<regex_automata::meta::Cache>,
}

impl Scan {
    pub fn run(
        &mut self,
        index: &Index,
        text: &mut Text<'_>,
        candidates: &FixedBitSet,
        Matcher { pattern, automaton, options }: Matcher<'_>,
    ) -> Result<()> {
        self.lines.clear();
        self.text.clear();
        self.matches.clear();
        self.choose_windows(text, candidates, pattern, options);
        let mut remaining = options.max_count.unwrap_or(usize::MAX);
        for position in 0..self.windows.len() {
            if remaining == 0 {
                break;
            }
            index.check_cancelled()?;
            let chunks = self.windows[position].clone();
            let mut window = Window {
                base: text.extent(chunks.clone()).start,
                counted_to: 0,
                line_number: text.lines_before(chunks.start) + 1,
                text: text.window(chunks)?,
                reported: 0,
                context_left: 0,
                pattern,
                options,
                scan: self,
            };
            window.search(automaton, &mut remaining);
        }
        Ok(())
    }

    /// Drops the lines that ripgrep would not reach in a text with a NUL, and says whether one of
    /// them matched.
    pub fn drop_binary_lines(&mut self, text: &mut Text<'_>) -> Result<bool> {
        if self.lines.is_empty() {
            return Ok(false);
        }
        let bytes = text.window(text.all_chunks())?;
        let end = match memchr::memchr(0, bytes) {
            Some(nul) if nul >= BINARY_PROBE_BYTES => line_start(bytes, nul),
            Some(_) => 0,
            None => bytes.len(),
        };
        let kept = self.lines.partition_point(|line| line.offsets.end <= end);
        let drops_match = self.lines.drain(kept..).any(|line| !line.is_context);
        if self.lines.iter().all(|line| line.is_context) {
            self.lines.clear();
        }
        Ok(drops_match)
    }

    /// Chooses the runs of chunks that contain every match with its context.
    fn choose_windows(
        &mut self,
        text: &Text<'_>,
        candidates: &FixedBitSet,
        pattern: &Pattern,
        options: GrepOptions,
    ) {
        self.windows.clear();
        let count = text.all_chunks().end;
        let has_context = options.before > 0 || options.after > 0;
        for chunk in text.chunks_in(candidates) {
            if pattern.spans_lines() {
                return self.windows.push(0..count);
            }
            let mut start = chunk;
            let mut end = chunk + 1;
            let done = self.windows.last().map_or(0, |last| last.end);
            while start > done
                && text.lines_before(chunk) - text.lines_before(start) < options.before
            {
                start -= 1;
            }
            end = end.max(done);
            while end < count
                && text.lines_before(end) - text.lines_before(chunk + 1) < options.after
            {
                end += 1;
            }
            match self.windows.last_mut() {
                Some(last) if start <= last.end && (has_context || last.len() < WINDOW_CHUNKS) => {
                    last.end = end
                }
                _ => self.windows.push(start..end),
            }
        }
    }
}

/// Whole lines of a file. Offsets are within `text`.
struct Window<'a> {
    text: &'a [u8],
    /// The offset of `text` in the file.
    base: usize,
    /// Line feeds have been counted up to this offset.
    counted_to: usize,
    /// The number of the line at `counted_to`.
    line_number: usize,
    /// The end of the last line that was reported.
    reported: usize,
    /// How many lines after it are context.
    context_left: usize,
    pattern: &'a Pattern,
    options: GrepOptions,
    scan: &'a mut Scan,
}

/// The lines that a match touches. An empty match after the last line feed touches none.
fn lines_of(text: &[u8], found: Range<usize>) -> Range<usize> {
    let ends_a_line = !found.is_empty() && text[found.end - 1] == b'\n';
    line_start(text, found.start)..if ends_a_line { found.end } else { line_end(text, found.end) }
}

impl Window<'_> {
    /// Reports up to `remaining` matches, and subtracts them from it.
    fn search(&mut self, automaton: Option<&LineAutomaton>, remaining: &mut usize) {
        let mut lanes = std::mem::take(&mut self.scan.lanes);
        let candidates = automaton.map(|automaton| automaton.find(self.text, &mut lanes));
        self.search_among(candidates, remaining);
        self.scan.lanes = lanes;
    }

    /// Without `candidates`, any line may match.
    fn search_among(
        &mut self,
        mut candidates: Option<impl Iterator<Item = CandidateLine>>,
        remaining: &mut usize,
    ) {
        let text = self.text;
        let pattern = self.pattern;
        let mut spanning = pattern.spans_lines().then(|| pattern.spanning_matches(text).peekable());
        let mut position = 0;
        while position < text.len() && *remaining > 0 {
            let cache = &mut self.scan.cache;
            let lines = match (&mut spanning, &mut candidates) {
                (None, None) => pattern
                    .first_match_end(text, position, cache)
                    .map(|offset| lines_of(text, offset..offset)),
                (None, Some(candidates)) => candidates
                    .find(|line| {
                        line.is_certain || pattern.matches_line(text, line.offsets.clone(), cache)
                    })
                    .map(|line| line.offsets),
                (Some(matches), _) => matches.next().map(|first| {
                    // As in ripgrep, matches on neighbouring lines make one block.
                    let mut block = lines_of(text, first);
                    let mut taken = 1;
                    while (taken < *remaining || self.options.invert)
                        && let Some(next) =
                            matches.next_if(|next| line_start(text, next.start) <= block.end)
                    {
                        block.end = block.end.max(lines_of(text, next).end);
                        taken += 1;
                    }
                    if !self.options.invert {
                        *remaining -= taken - 1;
                    }
                    block
                }),
            };
            let lines = lines.unwrap_or(text.len()..text.len());
            if self.options.invert {
                while position < lines.start && *remaining > 0 {
                    let end = line_end(text, position);
                    self.report(position..end);
                    position = end;
                    *remaining -= 1;
                }
            } else if !lines.is_empty() {
                self.report(lines.clone());
                *remaining -= 1;
            }
            position = lines.end;
        }
        self.report_after(text.len());
    }

    fn report(&mut self, lines: Range<usize>) {
        self.report_after(lines.start);
        let mut start = lines.start;
        for _ in 0..self.options.before {
            if start <= self.reported {
                break;
            }
            start = line_start(self.text, start - 1);
        }
        while start < lines.start {
            self.push(start..line_end(self.text, start), true);
            start = self.reported;
        }
        self.push(lines, false);
        self.context_left = self.options.after;
    }

    fn report_after(&mut self, limit: usize) {
        while self.context_left > 0 && self.reported < limit {
            let line = self.reported..line_end(self.text, self.reported);
            let bytes = &self.text[line.clone()];
            let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
            let mut matches =
                || self.pattern.first_match_end(bytes, 0, &mut self.scan.cache).is_some();
            // Beyond `max_count`, a matching line within the context is still shown as a match.
            let is_match = self.options.max_count.is_some()
                && !self.pattern.spans_lines()
                && matches() != self.options.invert;
            self.push(line, !is_match);
            self.context_left -= 1;
        }
    }

    fn push(&mut self, lines: Range<usize>, is_context: bool) {
        let skipped = &self.text[self.counted_to..lines.start];
        let number = self.line_number + memchr_iter(b'\n', skipped).count();
        let is_one_line = !self.pattern.spans_lines();
        self.counted_to = if is_one_line { lines.end } else { lines.start };
        self.line_number = number + usize::from(is_one_line);
        self.reported = lines.end;
        let first_match = self.scan.matches.len();
        // In an inverted search, the matches are in the context lines.
        if self.options.locate_matches && is_context == self.options.invert {
            let has_line_feed = self.text[lines.end - 1] == b'\n';
            let end = lines.end - usize::from(has_line_feed && is_one_line);
            let matches = self.pattern.matches(self.text, lines.start..end);
            let inside = matches.filter(|found| found.start < lines.end);
            let relative = inside.map(|found| found.start - lines.start..found.end - lines.start);
            self.scan.matches.extend(relative);
        }
        let offsets = self.base + lines.start..self.base + lines.end;
        let matches = first_match..self.scan.matches.len();
        let text_start = self.scan.text.len();
        self.scan.text.extend_from_slice(&self.text[lines]);
        self.scan.lines.push(GrepLine { text_start, number, offsets, is_context, matches });
    }
}
