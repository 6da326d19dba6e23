//! A commit as the text that `hist:` searches, and the tests of one term or phrase against it.

use std::ops::Range;

use bstr::ByteSlice;
use fixedbitset::FixedBitSet;
use srcdex_query::{Pattern, TermMatcher, find_phrases, is_history_stop_word, may_be_commit_id};
use srcdex_reader::{Error, Index, Result};
use srcdex_store::history::{Graph, TextBlock};
use srcdex_syntax::words;
use srcdex_vcs::{Commit, Signature};

/// Where the whole id starts in [`searched_text`].
const ID_OFFSET: usize = 9;

/// One line with the short and the whole id, the date and the author; then the message.
pub fn searched_text(commit: &Commit) -> String {
    let Signature { name, email, time, .. } = &commit.author;
    let date = jiff::Timestamp::from_second(*time).unwrap_or_default();
    let id = commit.id.to_string();
    let date = date.strftime("%a %b %d %H:%M:%S UTC %Y");
    format!("{id:.8} {id} {date} {name} <{email}>\n{}", commit.message)
}

/// Calls `visit` with the position, byte range and folded text of each token, except stop words.
pub fn for_each_term(text: &str, mut visit: impl FnMut(usize, Range<usize>, &[u8])) {
    /// No stop word is longer.
    const STOP_WORD_BYTES: usize = 5;
    let mut folded = Vec::new();
    for (position, token) in words::searchable_tokens(text.as_bytes()).enumerate() {
        folded.clear();
        words::fold_into(&text.as_bytes()[token.range()], &mut folded);
        if folded.len() > STOP_WORD_BYTES || !folded.to_str().is_ok_and(is_history_stop_word) {
            visit(position, token.range(), &folded);
        }
    }
}

enum TermTest {
    Equal(String),
    /// For scripts without spaces, where a token is a whole clause.
    Inside(String),
    Matcher(Box<TermMatcher>),
}

impl TermTest {
    fn of(term: &str) -> TermTest {
        let test = if words::is_unspaced(term) { TermTest::Inside } else { TermTest::Equal };
        test(term.to_owned())
    }

    fn passes(&self, term: &[u8]) -> bool {
        match self {
            TermTest::Equal(wanted) => wanted.as_bytes() == term,
            TermTest::Inside(wanted) => term.contains_str(wanted),
            TermTest::Matcher(matcher) => matcher.matches(&term.to_str_lossy()),
        }
    }

    /// The commits that have a term which passes.
    fn commits(&self, graph: &Graph) -> Result<FixedBitSet> {
        let (prefix, limit) = match self {
            TermTest::Equal(term) => (&term[..], 1),
            TermTest::Inside(_) => ("", usize::MAX),
            TermTest::Matcher(matcher) => (matcher.prefix(), usize::MAX),
        };
        let mut commits = FixedBitSet::with_capacity(graph.count());
        for (base, file) in graph.files() {
            for term in file.terms_starting_with(prefix.as_bytes())?.take(limit) {
                if self.passes(file.term(term)?) {
                    file.commits_with(term, |commit| commits.insert(base + commit))?;
                }
            }
        }
        Ok(commits)
    }
}

/// A term or a phrase of `hist:`.
pub struct HistoryTest {
    /// A stop word is `None`: any token matches it. The last term is never one.
    terms: Vec<Option<TermTest>>,
    slop: usize,
    /// A commit whose id starts with these digits matches too.
    id_prefix: Option<String>,
}

impl HistoryTest {
    /// Fails for a wildcard or a regex that does not compile.
    pub fn new(pattern: &Pattern) -> Result<HistoryTest> {
        let mut id_prefix = None;
        let (terms, slop) = match pattern {
            Pattern::Term(digits) if may_be_commit_id(digits) => {
                id_prefix = Some(digits.clone());
                // In a message, an id that starts with a digit is a number and then a word.
                let mut terms = Vec::new();
                for_each_term(digits, |place, _, term| {
                    terms.resize_with(place, || None);
                    terms.push(Some(TermTest::of(&term.to_str_lossy())));
                });
                (terms, 0)
            }
            Pattern::Term(term) => (vec![Some(TermTest::of(term))], 0),
            Pattern::Phrase { terms, slop } => {
                let end =
                    terms.iter().rposition(|term| !term.is_empty()).map_or(0, |last| last + 1);
                let tests =
                    terms[..end].iter().map(|term| (!term.is_empty()).then(|| TermTest::of(term)));
                (tests.collect(), *slop as usize)
            }
            other => {
                let matcher = other.matcher(true).map_err(|why| Error::Query(why.to_string()))?;
                (vec![Some(TermTest::Matcher(Box::new(matcher)))], 0)
            }
        };
        Ok(HistoryTest { terms, slop, id_prefix })
    }

    /// The commits that match, reachable or not.
    pub(super) fn commits(&self, index: &Index, graph: &Graph) -> Result<Vec<usize>> {
        let tests = self.terms.iter().flatten();
        let is_one_term = tests.clone().count() == 1;
        let by_term = tests.map(|test| index.check_cancelled().and_then(|()| test.commits(graph)));
        let with_all = by_term.collect::<Result<Vec<_>>>()?.into_iter().reduce(|a, b| &a & &b);
        let mut matching = Vec::new();
        let mut block = TextBlock::default();
        for commit in with_all.unwrap_or_default().ones() {
            index.check_cancelled()?;
            if is_one_term
                || !self.marks(index, &searched_text(&graph.text(commit, &mut block)?)).is_empty()
            {
                matching.push(commit);
            }
        }
        if let Some(digits) = &self.id_prefix {
            matching.extend(commits_by_id(graph, digits)?);
            matching.sort_unstable();
            matching.dedup();
        }
        Ok(matching)
    }

    /// The tokens of `text` that take part in a match.
    pub(super) fn marks(&self, index: &Index, text: &str) -> Vec<Range<usize>> {
        let length = self.terms.len();
        let tests = || (0..length).filter_map(|place| Some((place, self.terms[place].as_ref()?)));
        let mut positions = vec![Vec::new(); length];
        let mut tokens = Vec::new();
        for_each_term(text, |position, token, term| {
            for (place, _) in tests().filter(|(_, test)| test.passes(term)) {
                positions[place].push(position);
                tokens.push((position, token.clone()));
            }
        });
        // Any token matches a stop word.
        let end = tokens.last().map_or(0, |(last, _)| last + length);
        for gap in (0..length).filter(|&place| self.terms[place].is_none()) {
            positions[gap].extend(0..end);
        }
        let mut marks = Vec::new();
        if let Some(digits) = &self.id_prefix
            && text.get(ID_OFFSET..).is_some_and(|id| id.starts_with(digits))
        {
            marks.push(ID_OFFSET..ID_OFFSET + digits.len());
        }
        let should_continue = || index.check_cancelled().is_ok();
        find_phrases(&positions, self.slop, should_continue, |occurrence| {
            for (place, _) in tests() {
                let found = tokens.partition_point(|(position, _)| *position < occurrence[place]);
                let (_, range) = &tokens[found];
                marks.push(range.clone());
            }
        });
        marks
    }
}

/// The commits whose ids start with `digits`.
fn commits_by_id(graph: &Graph, digits: &str) -> Result<Vec<usize>> {
    // Comparing the first byte rules out most ids without formatting them.
    let first_byte = u8::from_str_radix(&digits[..2], 16).ok();
    let mut commits = Vec::new();
    for commit in 0..graph.count() {
        let id = graph.id(commit)?;
        if id.as_bytes().first().copied() == first_byte && id.to_string().starts_with(digits) {
            commits.push(commit);
        }
    }
    Ok(commits)
}
