//! A commit as the text that `hist:` searches, and the predicates that match a term or phrase in it.

use std::ops::Range;

use bstr::ByteSlice;
use fixedbitset::FixedBitSet;
use srcdex_query::{Pattern, TermMatcher, find_phrases, is_history_stop_word, may_be_commit_id};
use srcdex_reader::{Error, Index, Result};
use srcdex_store::history::{Graph, TermHash, TextBlock};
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

enum TermPredicate {
    Equal(String),
    /// For scripts without spaces, where a token is a whole clause.
    Inside(String),
    Matcher(Box<TermMatcher>),
}

impl TermPredicate {
    fn of(term: &str) -> TermPredicate {
        let predicate =
            if words::is_unspaced(term) { TermPredicate::Inside } else { TermPredicate::Equal };
        predicate(term.to_owned())
    }

    fn passes(&self, term: &[u8]) -> bool {
        match self {
            TermPredicate::Equal(wanted) => wanted.as_bytes() == term,
            TermPredicate::Inside(wanted) => term.contains_str(wanted),
            TermPredicate::Matcher(matcher) => matcher.matches(&term.to_str_lossy()),
        }
    }

    /// The commits that have a term which passes.
    fn commits(&self, graph: &Graph) -> Result<FixedBitSet> {
        let (prefix, limit) = match self {
            TermPredicate::Equal(term) => (&term[..], 1),
            TermPredicate::Inside(_) => ("", usize::MAX),
            TermPredicate::Matcher(matcher) => (matcher.prefix(), usize::MAX),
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
pub struct HistoryPredicate {
    /// A stop word is `None`: any token matches it. The last term is never one.
    terms: Vec<Option<TermPredicate>>,
    slop: usize,
    /// A commit whose id starts with these digits matches too.
    id_prefix: Option<String>,
}

impl HistoryPredicate {
    /// Fails for a wildcard or a regex that does not compile.
    pub fn new(pattern: &Pattern) -> Result<HistoryPredicate> {
        let mut id_prefix = None;
        let (terms, slop) = match pattern {
            Pattern::Term(digits) if may_be_commit_id(digits) => {
                id_prefix = Some(digits.clone());
                // In a message, an id that starts with a digit is a number and then a word.
                let mut terms = Vec::new();
                for_each_term(digits, |term_index, _, term| {
                    terms.resize_with(term_index, || None);
                    terms.push(Some(TermPredicate::of(&term.to_str_lossy())));
                });
                (terms, 0)
            }
            Pattern::Term(term) => (vec![Some(TermPredicate::of(term))], 0),
            Pattern::Phrase { terms, slop } => {
                let end =
                    terms.iter().rposition(|term| !term.is_empty()).map_or(0, |last| last + 1);
                let predicates = terms[..end]
                    .iter()
                    .map(|term| (!term.is_empty()).then(|| TermPredicate::of(term)));
                (predicates.collect(), *slop as usize)
            }
            other => {
                let matcher =
                    other.matcher(true).map_err(|error| Error::Query(error.to_string()))?;
                (vec![Some(TermPredicate::Matcher(Box::new(matcher)))], 0)
            }
        };
        Ok(HistoryPredicate { terms, slop, id_prefix })
    }

    /// The terms that every matching commit has.
    pub(super) fn required_terms(&self) -> Vec<TermHash> {
        let terms = self.terms.iter().flatten().filter_map(|predicate| match predicate {
            TermPredicate::Equal(term) if self.id_prefix.is_none() => {
                Some(TermHash::of(term.as_bytes()))
            }
            _ => None,
        });
        terms.collect()
    }

    /// The commits that match, reachable or not.
    pub(super) fn commits(&self, index: &Index, graph: &Graph) -> Result<Vec<usize>> {
        let predicates = self.terms.iter().flatten();
        let is_one_term = predicates.clone().count() == 1;
        let by_term = predicates
            .map(|predicate| index.check_cancelled().and_then(|()| predicate.commits(graph)));
        let candidates = by_term.collect::<Result<Vec<_>>>()?.into_iter().reduce(|a, b| &a & &b);
        let mut matching = Vec::new();
        let mut block = TextBlock::default();
        for commit in candidates.unwrap_or_default().ones() {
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
        let predicates = || {
            (0..length)
                .filter_map(|term_index| Some((term_index, self.terms[term_index].as_ref()?)))
        };
        let mut positions = vec![Vec::new(); length];
        let mut tokens = Vec::new();
        for_each_term(text, |position, token, term| {
            for (term_index, _) in predicates().filter(|(_, predicate)| predicate.passes(term)) {
                positions[term_index].push(position);
                tokens.push((position, token.clone()));
            }
        });
        // Any token matches a stop word.
        let end = tokens.last().map_or(0, |(last, _)| last + length);
        for gap in (0..length).filter(|&term_index| self.terms[term_index].is_none()) {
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
            for (term_index, _) in predicates() {
                let found =
                    tokens.partition_point(|(position, _)| *position < occurrence[term_index]);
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
