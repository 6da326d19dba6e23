//! Completion and spelling suggestions from the index's vocabulary.
//!
//! The size of a term's postings estimates its frequency without reading them. So each segment
//! takes its largest terms, and reads postings only until enough of them occur in the wanted files.
//! In a segment that holds a hidden project, those sizes would leak that project's words, so every
//! term that could be among the most frequent is counted exactly.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::ops::ControlFlow;

use bstr::ByteSlice;
use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};
use srcdex_api::search::ReadStats;
use srcdex_history::History;
use srcdex_query::{Field, Pattern, path_tokens};
use srcdex_reader::{Content, FileId, Index, Result, parallel};
use srcdex_store::segment::{OPENING_TERM, Postings, Roles, Segment, Term};
use srcdex_syntax::words;

use crate::lookup::TermBounds;
use crate::token_predicate::{CaseRule, TokenPredicate};
use crate::work::cost;

/// The limit on terms whose postings are read, for each segment.
const MAX_CANDIDATES: usize = 512;
/// A fuzzy lookup is skipped if it needs more blocks of one segment than this.
const MAX_FUZZY_BLOCKS: usize = 2048;

/// Some words, the most common first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Words {
    /// Each as it is most often written, and about how many places have it.
    pub words: Vec<(String, usize)>,
    /// Whether there are fewer than were asked for, and rare ones were not looked at.
    pub is_partial: bool,
}

impl Words {
    /// Adds up the counts of several indexes.
    pub fn merge(parts: Vec<Words>, ignores_case: bool) -> Words {
        let is_partial = parts.iter().any(|part| part.is_partial);
        let counts = parts.into_iter().flat_map(|part| part.words);
        Words { words: most_common(counts, ignores_case, usize::MAX), is_partial }
    }
}

/// Finds words of an index's vocabulary.
#[derive(Clone, Copy)]
pub struct Completer<'a> {
    /// Only its projects have a say.
    pub index: &'a Index,
    /// `full`, `defs`, `refs`, `path` or, to complete one, `hist`. Other fields have no words.
    pub field: &'a Field,
    /// Only words of these files. By default, those of every project's default revision. It does
    /// not narrow `hist`.
    pub files: Option<&'a [FileId]>,
    /// The most words to give.
    pub limit: usize,
}

impl Completer<'_> {
    /// The words that start with `prefix`, in any case.
    pub fn complete(&self, prefix: &str) -> Result<Words> {
        let prefix = words::fold(prefix);
        if *self.field == Field::Path {
            return self.complete_path(&prefix);
        }
        if *self.field == Field::Hist {
            let counts = History::new(self.index).words(&prefix, MAX_CANDIDATES)?.into_iter();
            return Ok(Words { words: most_common(counts, true, self.limit), is_partial: false });
        }
        let bounds = [TermBounds::starting_with(prefix.as_bytes())];
        self.words(&bounds, usize::MAX, |term| term.folded.starts_with(prefix.as_bytes()))
    }

    /// The words that start with `text`, then those that contain it, and then those that have its
    /// characters in order. Within each kind the shortest come first. Case does not count.
    pub fn loosely_matching(&self, text: &str) -> Result<Words> {
        let text = words::fold(text).into_bytes();
        let has_in_order = |word: &[u8]| {
            let mut rest = word.iter();
            text.iter().all(|wanted| rest.any(|byte| byte == wanted))
        };
        let all = || TermBounds::starting_with(b"");
        type WordTest<'t> = &'t (dyn Fn(&[u8]) -> bool + Sync);
        let kinds: [(TermBounds, WordTest<'_>); 3] = [
            (TermBounds::starting_with(&text), &|word| word.starts_with(&text)),
            (all().containing(&text), &|word| bstr::ByteSlice::contains_str(word, &text)),
            (all(), &has_in_order),
        ];
        let mut found = Words::default();
        for (bounds, passes) in kinds {
            let Words { mut words, is_partial } =
                self.words(&[bounds], usize::MAX, |term| passes(term.folded))?;
            words.retain(|(word, _)| found.words.iter().all(|(earlier, _)| earlier != word));
            words.sort_by_key(|(word, _)| word.len());
            found.words.extend(words);
            found.is_partial |= is_partial;
            if found.words.len() >= self.limit || text.is_empty() {
                break;
            }
        }
        Ok(found)
    }

    /// Words that are an edit from `word`, or two if it is long. It may miss some of a short word's.
    pub fn similar_words(&self, word: &str) -> Result<Words> {
        let edits = if word.chars().count() < 8 { 1 } else { 2 };
        let (predicates, _) = TokenPredicate::all_of(
            &Pattern::Fuzzy { term: words::fold(word), edits },
            &Field::Full,
            CaseRule::Ignored,
        )?;
        self.words(predicates[0].bounds(), MAX_FUZZY_BLOCKS, |term| {
            predicates[0].passes(term.text, term.folded)
        })
    }

    fn words(
        &self,
        bounds: &[TermBounds],
        max_blocks: usize,

        passes: impl Fn(&Term<'_>) -> bool + Sync,
    ) -> Result<Words> {
        let Completer { field, files, limit, .. } = *self;
        let role = match field {
            Field::Full => Roles::TOKEN,
            Field::Refs => Roles::REFERENCE,
            Field::Defs => Roles::DEFINITION,
            _ => return Ok(Words::default()),
        };
        let segments = self.index.segments();
        let wanted = self.chunks_of_files(files)?;
        let has_hidden = self.index.segments_with_hidden()?;
        // Take extra from each segment, since the segments' counts are added up.
        let segment_limit = 3 * limit;
        let of_segment = |position: usize| {
            let segment = &segments[position];
            let wanted = &wanted[position];
            let mut counts = Vec::new();
            if wanted.is_clear() {
                return Ok((counts, false));
            }
            let count_chunks = |postings: &Postings| {
                self.index.check_cancelled()?;
                let mut chunks = 0;
                segment.read_postings(std::slice::from_ref(postings), |chunk, roles| {
                    chunks += usize::from(roles.intersects(role) & wanted.contains(chunk));
                })?;
                Ok(chunks)
            };
            if has_hidden[position] {
                return Ok((
                    commonest_terms(segment, bounds, segment_limit, &passes, count_chunks)?,
                    false,
                ));
            }
            let (terms, has_more) = largest_terms(segment, bounds, max_blocks, &passes)?;
            for Candidate { text, postings } in terms {
                let chunks = count_chunks(&postings)?;
                counts.extend((chunks > 0).then_some((text, chunks)));
                if counts.len() >= segment_limit {
                    break;
                }
            }
            Ok((counts, has_more))
        };
        let threads = self.index.threads_for(segments.len() * cost::LOOKUP);
        let by_segment = parallel::map(threads, segments.len(), of_segment)?;
        let has_more = by_segment.iter().any(|(_, has_more)| *has_more);
        let counts = by_segment.into_iter().flat_map(|(counts, _)| counts);
        let words = most_common(counts, field.is_folded(), limit);
        Ok(Words { is_partial: has_more && words.len() < limit, words })
    }

    /// For each segment, the chunks of `files`, or else of all that are searched by default.
    fn chunks_of_files(&self, files: Option<&[FileId]>) -> Result<Vec<FixedBitSet>> {
        let owners = self.index.segments().iter().map(Segment::chunk_owners);
        let owners = owners.collect::<srcdex_store::Result<Vec<_>>>()?;
        let mut chunks = self.index.empty_chunk_sets();
        let mut add =
            |position: usize, blob| chunks[position].insert_range(owners[position].chunks_of(blob));
        for &file in files.unwrap_or_default() {
            if let Some(Content { position, number, .. }) = self.index.content(file)? {
                add(position, number);
            }
        }
        for project in self.index.projects().filter(|_| files.is_none()) {
            for links in project.snapshot.links()? {
                let position = self.index.segment_position(project, &links)?;
                links.all()?.for_each(|(blob, _)| add(position, blob));
            }
        }
        Ok(chunks)
    }

    fn complete_path(&self, prefix: &str) -> Result<Words> {
        let mut counts = HashMap::<&str, usize>::new();
        let mut folded = Vec::new();
        let finder = memchr::memmem::Finder::new(prefix);
        let mut count = |id: FileId| {
            let path = self.index.path(id)?;
            folded.clear();
            words::fold_into(path, &mut folded);
            if finder.find(&folded).is_some() {
                for token in path_tokens(path.to_str().unwrap_or_default()) {
                    folded.clear();
                    words::fold_into(token.as_bytes(), &mut folded);
                    if folded.starts_with(prefix.as_bytes()) {
                        *counts.entry(token).or_default() += 1;
                    }
                }
            }
            Result::Ok(())
        };
        match self.files {
            Some(files) => files.iter().copied().try_for_each(count)?,
            None => self.index.projects().try_for_each(|project| {
                (0..project.file_count()).try_for_each(|file| count(project.id(file)))
            })?,
        }
        let counts = counts.into_iter().map(|(token, count)| (token.to_owned(), count));
        Ok(Words { words: most_common(counts, true, self.limit), is_partial: false })
    }
}

struct Candidate {
    text: String,
    postings: Postings,
}

/// The words that pass and have the most postings, those first; and whether there are others.
fn largest_terms(
    segment: &Segment,
    bounds: &[TermBounds],
    max_blocks: usize,
    passes: impl Fn(&Term<'_>) -> bool,
) -> Result<(Vec<Candidate>, bool)> {
    let mut terms = Vec::new();
    let mut threshold = 0;
    let order = |a: &Candidate, b: &Candidate| {
        b.postings.bytes().cmp(&a.postings.bytes()).then_with(|| a.text.cmp(&b.text))
    };
    for bounds in bounds {
        let blocks = bounds.blocks(segment)?;
        let blocks = if blocks.len() > max_blocks { &[] } else { &blocks[..] };
        bounds.scan(segment, blocks, &mut ReadStats::default(), |term| {
            if term.postings.bytes() > threshold && is_word(&term) && passes(&term) {
                let text = term.text.to_str_lossy().into_owned();
                terms.push(Candidate { text, postings: term.postings });
                if terms.len() == 2 * MAX_CANDIDATES {
                    terms.select_nth_unstable_by(MAX_CANDIDATES, order);
                    threshold = terms[MAX_CANDIDATES].postings.bytes();
                    terms.truncate(MAX_CANDIDATES);
                }
            }
            ControlFlow::Continue(())
        })?;
    }
    terms.sort_unstable_by(order);
    terms.dedup_by(|a, b| a.text == b.text);
    Ok((terms, threshold > 0))
}

/// Exactly the `limit` words that pass and occur in the most chunks.
fn commonest_terms(
    segment: &Segment,
    bounds: &[TermBounds],
    limit: usize,
    passes: impl Fn(&Term<'_>) -> bool,
    count_chunks: impl Fn(&Postings) -> Result<usize>,
) -> Result<Vec<(String, usize)>> {
    // A heap with the next word to evict on top.
    let mut best = BinaryHeap::<(Reverse<usize>, String)>::new();
    let mut outcome = Ok(());
    for bounds in bounds {
        bounds.scan(segment, &bounds.blocks(segment)?, &mut ReadStats::default(), |term| {
            // A posting takes at least a byte, so the size is an upper bound on the count.
            let at_best = (Reverse(term.postings.bytes()), term.text);
            let last = if best.len() >= limit { best.peek() } else { None };
            let is_out = last.is_some_and(|(chunks, text)| at_best >= (*chunks, text.as_bytes()));
            if is_out || !is_word(&term) || !passes(&term) {
                return ControlFlow::Continue(());
            }
            match count_chunks(&term.postings) {
                Ok(0) => {}
                Ok(_) if best.iter().any(|(_, text)| text.as_bytes() == term.text) => {}
                Ok(chunks) => best.push((Reverse(chunks), term.text.to_str_lossy().into_owned())),
                Err(error) => {
                    outcome = Err(error);
                    return ControlFlow::Break(());
                }
            }
            if best.len() > limit {
                best.pop();
            }
            ControlFlow::Continue(())
        })?;
    }
    outcome.map(|()| best.into_iter().map(|(Reverse(chunks), text)| (text, chunks)).collect())
}

fn is_word(term: &Term<'_>) -> bool {
    term.text.first().is_some_and(|&first| first > OPENING_TERM)
}

/// Adds up the counts of each word; if `folded`, under its most common spelling.
fn most_common(
    counts: impl Iterator<Item = (String, usize)>,
    folded: bool,
    limit: usize,
) -> Vec<(String, usize)> {
    let sorted = |mut words: Vec<(String, usize)>| {
        words.sort_unstable_by(|(a, of_a), (b, of_b)| (of_b, a.len(), a).cmp(&(of_a, b.len(), b)));
        words
    };
    let mut spellings = HashMap::<String, usize>::new();
    counts.for_each(|(word, count)| *spellings.entry(word).or_default() += count);
    let mut words = HashMap::new();
    for (word, count) in sorted(spellings.into_iter().collect()) {
        let key = if folded { words::fold(&word) } else { word.clone() };
        let (_, total) = words.entry(key).or_insert((word, 0));
        *total += count;
    }
    sorted(words.into_values().collect()).into_iter().take(limit).collect()
}
