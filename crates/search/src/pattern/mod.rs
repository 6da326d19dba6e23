//! Substring and regex patterns in ripgrep's dialect: what they match, and where they might.
//!
//! A pattern goes through four stages, each a plain value: a regex tree (`dialect`), the runs of
//! text that any match must contain (`plan`), the index lookups for each run (`probe`), and a set
//! of chunks (`candidates`). Each stage may give false positives, but never false negatives.

mod candidates;
mod dialect;
mod line_automaton;
mod plan;
mod probe;

use std::ops::Range;

use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::{Input, meta};
use regex_syntax::hir::Hir;
use regex_syntax::hir::literal::{ExtractKind, Extractor};
use srcdex_api::grep::PatternOptions;
use srcdex_reader::PatternError;

pub(crate) use self::line_automaton::{CandidateLine, Lanes, LineAutomaton};
use self::plan::Plan;

/// As in ripgrep.
const AUTOMATON_LIMIT_BYTES: usize = 100 << 20;
/// The size of each thread's cache for the lazy DFA.
const CACHE_BYTES: usize = 16 << 20;

/// The regex skips to literals of this length faster than any automaton reads.
const MIN_LITERAL_BYTES: usize = 3;
/// Building a state of a [`LineAutomaton`] takes about what it saves on this many chunks.
const CHUNKS_PER_STATE: usize = 2;
const MIN_STATES: usize = 16;

/// A compiled pattern.
#[derive(Debug)]
pub struct Pattern {
    tree: Hir,
    regex: meta::Regex,
    plan: Plan,
    spans_lines: bool,
    ignores_case: bool,
}

impl Pattern {
    /// A pattern that matches whatever any of `alternatives` does.
    pub fn new(
        alternatives: &[impl AsRef<str>],
        options: PatternOptions,
    ) -> Result<Pattern, PatternError> {
        Pattern::within_budget(&[], alternatives, options)
    }

    /// Like [`Pattern::new`], within the memory that the `others` of a query leave.
    pub(crate) fn within_budget(
        others: &[&Pattern],
        alternatives: &[impl AsRef<str>],
        options: PatternOptions,
    ) -> Result<Pattern, PatternError> {
        let dialect::Parsed { tree, spans_lines, ignores_case } =
            dialect::parse(alternatives, options)?;
        let used: usize = others.iter().map(|other| other.memory_usage()).sum();
        let available = AUTOMATON_LIMIT_BYTES.checked_sub(used).ok_or(PatternError::TooLarge)?;
        let config = meta::Config::new()
            .utf8_empty(false)
            .which_captures(WhichCaptures::Implicit)
            .nfa_size_limit(Some(available))
            .hybrid_cache_capacity(CACHE_BYTES / (1 + others.len()))
            // These two engines take longer to build than most searches take to run.
            .onepass(false)
            .dfa(false);
        let regex = meta::Builder::new().configure(config).build_from_hir(&tree);
        let regex = regex.map_err(|_| PatternError::TooLarge)?;
        Ok(Pattern { regex, plan: Plan::of(&tree, spans_lines), tree, spans_lines, ignores_case })
    }

    /// Whether its options let its small letters match capitals too.
    pub(crate) fn ignores_case(&self) -> bool {
        self.ignores_case
    }

    /// An automaton for searching this many `chunks`, if that is faster than the regex.
    pub(crate) fn line_automaton(&self, chunks: usize) -> Option<LineAutomaton> {
        let max_states = chunks / CHUNKS_PER_STATE;
        let is_faster = !self.spans_lines && max_states >= MIN_STATES && !self.skips_to_literals();
        is_faster.then(|| LineAutomaton::new(&self.tree, max_states)).flatten()
    }

    fn skips_to_literals(&self) -> bool {
        let has_long_literals = |kind| {
            let literals = Extractor::new().kind(kind).extract(&self.tree);
            literals.min_literal_len().is_some_and(|length| length >= MIN_LITERAL_BYTES)
        };
        self.tree.properties().is_literal()
            || self.regex.is_accelerated()
                && [ExtractKind::Prefix, ExtractKind::Suffix].into_iter().any(has_long_literals)
    }

    /// Whether the line at `offsets` has a match, for a pattern that cannot span lines.
    pub(crate) fn matches_line(
        &self,
        text: &[u8],
        offsets: Range<usize>,
        cache: &mut Option<meta::Cache>,
    ) -> bool {
        let line = &text[offsets];
        let cache = cache.get_or_insert_with(|| self.regex.create_cache());
        let input = Input::new(line).range(..line.len() - usize::from(line.ends_with(b"\n")));
        self.regex.search_half_with(cache, &input.earliest(true)).is_some()
    }

    /// Whether a short text, such as a row or a path, has a match.
    pub(crate) fn is_match(&self, text: &[u8]) -> bool {
        self.regex.is_match(text)
    }

    /// The size of its automata, in bytes.
    pub(crate) fn memory_usage(&self) -> usize {
        self.regex.memory_usage()
    }

    /// Whether a match may hold a line feed, so that a file must be searched whole.
    pub fn spans_lines(&self) -> bool {
        self.spans_lines
    }

    /// The query plan, in words.
    pub fn plan(&self) -> String {
        self.plan.to_string()
    }

    /// The matches that lie in `within`, left to right. `text` starts and ends with whole lines.
    pub(crate) fn matches<'a>(
        &'a self,
        text: &'a [u8],
        within: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> + 'a {
        self.regex.find_iter(Input::new(text).range(within)).map(|found| found.range())
    }

    /// The matches of a pattern that spans lines. As in ripgrep, the search for each starts afresh
    /// where the last ended, so `^` matches there too.
    pub(crate) fn spanning_matches<'a>(
        &'a self,
        text: &'a [u8],
    ) -> impl Iterator<Item = Range<usize>> + 'a {
        let mut start = 0;
        std::iter::from_fn(move || {
            let found = self.regex.find(text.get(start..).filter(|rest| !rest.is_empty())?)?;
            let found = start + found.start()..start + found.end();
            start = found.end + usize::from(found.is_empty());
            Some(found)
        })
    }

    /// An offset in the first matching line from `start` on, for a pattern that cannot span lines.
    /// Each thread keeps its own `cache`: taking one from the regex's pool for each line is slow.
    #[inline]
    pub(crate) fn first_match_end(
        &self,
        text: &[u8],
        start: usize,
        cache: &mut Option<meta::Cache>,
    ) -> Option<usize> {
        let cache = cache.get_or_insert_with(|| self.regex.create_cache());
        let input = Input::new(text).range(start..);
        self.regex.search_half_with(cache, &input).map(|half| half.offset())
    }
}
