//! Finding a leaf's matches in a text.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use foldhash::HashSet;
use srcdex_query::find_phrases;
use srcdex_reader::text::{Text, definitions_starting_in, line_end, line_start, region_at};
use srcdex_reader::{Index, Result};
use srcdex_store::segment::Roles;
use srcdex_syntax::words::{self, TokenKind};
use srcdex_syntax::{Analysis, Definition};

use super::leaf::{Leaf, Stream, Tokens};
use super::phrase::lines_with;
use crate::Pattern;

/// How many matches are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MatchLimit {
    /// Stop after the first chunk with a match.
    First,
    /// All matches on the first this many matching lines.
    Lines(usize),
    All,
}

/// Adds to `marks` the offsets of matches, in any order and perhaps twice. `candidates` is the
/// leaf's set of chunks of the segment.
pub(super) fn find(
    index: &Index,
    leaf: &Leaf,
    candidates: &FixedBitSet,
    text: &mut Text<'_>,
    limit: MatchLimit,
    marks: &mut Vec<Range<usize>>,
) -> Result<()> {
    let before = marks.len();
    let mut searched = 0;
    let mut lowered = Vec::new();
    // A phrase with slop may mark a line long before the chunk that it is found in.
    let mut lines = 0;
    let is_loose = matches!(leaf, Leaf::Tokens(Tokens { slop: 1.., .. }));
    for chunk in text.chunks_in(candidates) {
        let chunk_start = marks.len();
        if chunk < searched {
            continue;
        }
        index.check_cancelled()?;
        match leaf {
            Leaf::Text { pattern, places, .. } if pattern.spans_lines() => {
                return find_text(pattern, *places, text, text.all_chunks(), marks);
            }
            Leaf::Text { pattern, places, .. } => {
                find_text(pattern, *places, text, chunk..chunk + 1, marks)?
            }
            Leaf::Tokens(tokens) if tokens.predicates.len() == 1 => {
                let offsets = text.load(chunk..chunk + 1)?;
                for lines in candidate_lines(tokens, text.bytes(), offsets, &mut lowered) {
                    let matches = TokenMatches::within(tokens, text, lines)?;
                    marks.extend(matches.tokens.into_iter().map(|token| token.mark));
                }
            }
            Leaf::Tokens(tokens) => {
                let offsets = text.load(chunk..chunk + 1)?;
                let lowered = lower_ascii(&text.bytes()[offsets.clone()], &mut lowered);
                let terms = tokens.exact_phrase();
                let bytes = &text.bytes()[offsets.clone()];
                let plain = terms.zip(lowered);
                match plain.and_then(|(terms, lowered)| lines_with(&terms, bytes, lowered)) {
                    None => searched = find_phrase(index, tokens, text, chunk, candidates, marks)?,
                    Some(ranges) => {
                        for Range { start, end } in ranges {
                            let lines = offsets.start + start..offsets.start + end;
                            let matches = TokenMatches::within(tokens, text, lines)?;
                            matches.mark_phrases(index, tokens, marks)?;
                        }
                    }
                }
            }
        }
        match limit {
            MatchLimit::First if marks.len() > before => break,
            MatchLimit::Lines(wanted) if !is_loose => {
                lines += lines_marked(
                    text.bytes(),
                    text.extent(chunk..chunk + 1),
                    &marks[chunk_start..],
                );
                if lines >= wanted {
                    break;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The lines at `offsets` that may match a single token. A substring search is much faster than
/// tokenising all the text.
fn candidate_lines(
    leaf: &Tokens,
    text: &[u8],
    offsets: Range<usize>,
    lowered: &mut Vec<u8>,
) -> Vec<Range<usize>> {
    let bytes = &text[offsets.clone()];
    let piece = leaf.predicates[0].longest_literal().to_ascii_lowercase();
    // A definition's name need not appear literally in the text.
    let is_spelled = leaf.stream != Stream::Definitions && piece.len() > 1 && piece.is_ascii();
    let Some(lowered) = is_spelled.then(|| lower_ascii(bytes, lowered)).flatten() else {
        return vec![offsets];
    };
    let finder = memchr::memmem::Finder::new(&piece);
    let mut lines = Vec::new();
    let mut end = 0;
    while let Some(start) = finder.find(&lowered[end..]).map(|offset| end + offset) {
        end = line_end(bytes, start);
        lines.push(offsets.start + line_start(bytes, start)..offsets.start + end);
    }
    lines
}

/// `text` with its ASCII in lower case, unless that hides some ASCII of its true lower case.
fn lower_ascii<'a>(text: &[u8], lowered: &'a mut Vec<u8>) -> Option<&'a [u8]> {
    lowered.clear();
    lowered.extend(text.iter().map(u8::to_ascii_lowercase));
    (text.is_ascii() || !words::has_char_folding_to_ascii(text)).then_some(lowered)
}

fn role_at(analysis: &Analysis, offset: usize) -> Roles {
    region_at(analysis, offset).map_or(Roles::CODE, Roles::of_region)
}

fn find_text(
    pattern: &Pattern,
    places: Roles,
    text: &mut Text<'_>,
    chunks: Range<usize>,
    marks: &mut Vec<Range<usize>>,
) -> Result<()> {
    let offsets = text.load(chunks)?;
    let window = &text.bytes()[offsets.clone()];
    // An empty match after the last terminator, or within one, is on no line.
    let on_a_line = |found: &Range<usize>| match window.get(found.start) {
        None => !matches!(window.last(), Some(b'\n' | b'\r')),
        Some(&byte) => {
            !(found.is_empty() && byte == b'\n' && window[..found.start].ends_with(b"\r"))
        }
    };
    let matches = pattern.matches(window, 0..window.len()).filter(on_a_line);
    let mut matches: Vec<_> =
        matches.map(|found| offsets.start + found.start..offsets.start + found.end).collect();
    if places != Roles::TOKEN && !matches.is_empty() {
        let (_, analysis) = text.annotated(offsets)?;
        let inside = |offset| role_at(analysis, offset).intersects(places);
        matches.retain(|found| {
            inside(found.start) && inside(found.start.max(found.end.saturating_sub(1)))
        });
    }
    marks.append(&mut matches);
    Ok(())
}

/// A token that passes one of a leaf's predicates.
struct TokenMatch {
    /// Among the tokens of the leaf's stream.
    position: usize,
    predicate: usize,
    mark: Range<usize>,
}

/// The tokens of a stretch of text that pass a leaf's predicates.
struct TokenMatches {
    tokens: Vec<TokenMatch>,
    /// The number of all its tokens in the leaf's stream.
    length: usize,
}

impl TokenMatches {
    fn in_chunk(leaf: &Tokens, text: &mut Text<'_>, chunk: usize) -> Result<TokenMatches> {
        let offsets = text.load(chunk..chunk + 1)?;
        TokenMatches::within(leaf, text, offsets)
    }

    /// `offsets` are whole lines, and loaded.
    fn within(leaf: &Tokens, text: &mut Text<'_>, offsets: Range<usize>) -> Result<TokenMatches> {
        let language = text.blob.language;
        let ignores_case = language.ignores_case();
        let joins_names = language.joins_names();
        let unannotated = Analysis::default();
        let (bytes, analysis) = match (leaf.stream, leaf.places) {
            (Stream::Full, Roles::TOKEN) => (text.bytes(), &unannotated),
            _ => text.annotated(offsets.clone())?,
        };
        let mut tokens = Vec::new();
        let mut length = 0;
        let mut scratch = Vec::new();
        // `counts` is called only for the few tokens that pass.
        let mut next =
            |position: usize, name: &[u8], at: Range<usize>, counts: &dyn Fn() -> bool| {
                for (predicate, rule) in leaf.predicates.iter().enumerate() {
                    let in_other_case =
                        || (ignores_case && rule.passes_in_any_case(name)).then_some(0..name.len());
                    if let Some(part) = rule.find(name, &mut scratch).or_else(in_other_case)
                        && counts()
                    {
                        let mark = if part.len() == name.len() {
                            at.clone()
                        } else {
                            at.start + part.start..at.start + part.end
                        };
                        tokens.push(TokenMatch { position, predicate, mark });
                    }
                }
            };
        let stretch = &bytes[offsets.clone()];
        let range_of = |token: words::Token| offsets.start + token.start..offsets.start + token.end;
        match leaf.stream {
            Stream::Full => {
                // Most tokens are ruled out by their length, which is much quicker than by their letters.
                let lengths = leaf
                    .predicates
                    .iter()
                    .fold(0, |lengths, predicate| lengths | predicate.ascii_lengths());
                let lengths = if stretch.is_ascii() { lengths } else { u64::MAX };
                let mut inner_words = words::inner_words(stretch).into_iter().peekable();
                for token in words::searchable_tokens(stretch) {
                    let mut test = |word: Range<usize>| {
                        let at = offsets.start + word.start..offsets.start + word.end;
                        if lengths >> (word.len() % 64) & 1 != 0 {
                            let is_in_place =
                                || role_at(analysis, at.start).intersects(leaf.places);
                            next(length, &stretch[word], at.clone(), &is_in_place);
                        }
                    };
                    test(token.range());
                    while let Some(word) = inner_words.next_if(|word| word.start < token.end) {
                        test(word);
                    }
                    length += 1;
                }
            }
            Stream::References => {
                for token in words::tokens(stretch).filter(|token| token.kind == TokenKind::Word) {
                    let refers = || {
                        region_at(analysis, range_of(token).start).is_none()
                            && language.is_reference(stretch, token.range())
                    };
                    // Only a phrase needs positions, which takes classifying every word.
                    if leaf.predicates.len() == 1 || refers() {
                        next(length, &stretch[token.range()], range_of(token), &refers);
                        length += 1;
                    }
                    if joins_names
                        && leaf.predicates.len() == 1
                        && let Some(name) = language.joined_name(stretch, token.range())
                    {
                        let at = offsets.start + name.start..offsets.start + name.end;
                        let is_code =
                            || at.clone().all(|offset| region_at(analysis, offset).is_none());
                        next(length, &stretch[name.clone()], at.clone(), &|| {
                            language.is_name(&stretch[name.clone()]) && is_code()
                        });
                    }
                }
            }
            Stream::Definitions => {
                for definition in definitions_in(analysis, offsets.clone()) {
                    next(length, definition.name(bytes), definition.span.range(), &|| {
                        qualifies(leaf, definition, analysis)
                    });
                    length += 1;
                }
            }
        }
        // A token and a word inside it may both pass, and the token counts.
        if leaf.stream == Stream::Full {
            tokens.sort_by_key(|token| (token.position, token.predicate));
            tokens.dedup_by_key(|token| (token.position, token.predicate));
        }
        Ok(TokenMatches { tokens, length })
    }

    fn mark_phrases(
        &self,
        index: &Index,
        leaf: &Tokens,
        marks: &mut Vec<Range<usize>>,
    ) -> Result<()> {
        let mut positions = vec![Vec::new(); leaf.predicates.len()];
        self.tokens.iter().for_each(|token| positions[token.predicate].push(token.position));
        let mark_of = |predicate: usize, position: usize| {
            let is_before =
                |token: &TokenMatch| (token.position, token.predicate) < (position, predicate);
            self.tokens[self.tokens.partition_point(is_before)].mark.clone()
        };
        let last = leaf.predicates.len() - 1;
        let should_continue = || index.check_cancelled().is_ok();
        let mut marked = HashSet::default();
        find_phrases(&positions, leaf.slop, should_continue, |occurrence| match leaf.slop {
            0 if leaf.stream == Stream::Full => {
                marks.push(mark_of(0, occurrence[0]).start..mark_of(last, occurrence[last]).end)
            }
            // Occurrences overlap, and each would mark all its words again.
            _ => {
                let words = occurrence
                    .iter()
                    .enumerate()
                    .map(|(predicate, &position)| mark_of(predicate, position));
                marks.extend(words.filter(|mark| marked.insert(mark.clone())));
            }
        });
        index.check_cancelled()
    }

    fn then(mut self, next: TokenMatches) -> TokenMatches {
        let shift =
            |token: TokenMatch| TokenMatch { position: self.length + token.position, ..token };
        self.tokens.extend(next.tokens.into_iter().map(shift));
        TokenMatches { length: self.length + next.length, ..self }
    }
}

/// The definitions, not declarations, whose names start at `offsets`.
pub(super) fn definitions_in(
    analysis: &Analysis,
    offsets: Range<usize>,
) -> impl Iterator<Item = &Definition> {
    definitions_starting_in(analysis, offsets)
        .filter(|definition| !definition.kind.is_declaration())
}

fn qualifies(leaf: &Tokens, definition: &Definition, analysis: &Analysis) -> bool {
    let container =
        definition.container.map_or("", |index| &analysis.containers[index as usize].name);
    let is_inside = |wanted: &String| {
        let outer = container.strip_suffix(wanted.trim_start_matches(':'));
        outer.is_some_and(|outer| outer.is_empty() || outer.ends_with([':', '.', '\\']))
    };
    leaf.kinds.as_ref().is_none_or(|kinds| kinds.contains(&definition.kind))
        && leaf.container.as_ref().is_none_or(is_inside)
}

/// Finds the occurrences of a phrase that have a token in `chunk`, or in the candidates after it
/// that this reads anyway. Returns the chunk after the last of those.
fn find_phrase(
    index: &Index,
    leaf: &Tokens,
    text: &mut Text<'_>,
    chunk: usize,
    candidates: &FixedBitSet,
    marks: &mut Vec<Range<usize>>,
) -> Result<usize> {
    let reach = leaf.slop.saturating_add(leaf.predicates.len());
    let mut matches = TokenMatches::in_chunk(leaf, text, chunk)?;
    let (Some(first), Some(last)) = (matches.tokens.first(), matches.tokens.last()) else {
        return Ok(chunk + 1);
    };
    // A phrase crosses line ends, and so chunks: read as far as one with a token here can reach.
    let mut before = first.position;
    let mut after = matches.length - 1 - last.position;
    let mut start = chunk;
    let mut end = chunk + 1;
    let mut searched = chunk + 1;
    while before < reach && start > 0 {
        index.check_cancelled()?;
        start -= 1;
        let earlier = TokenMatches::in_chunk(leaf, text, start)?;
        before += earlier.length;
        matches = earlier.then(matches);
    }
    while after < reach && end < text.all_chunks().end {
        index.check_cancelled()?;
        let later = TokenMatches::in_chunk(leaf, text, end)?;
        after += later.length;
        if let Some(last) = later.tokens.last()
            && candidates.contains(text.first_chunk + end)
        {
            after = later.length - 1 - last.position;
            searched = end + 1;
        }
        matches = matches.then(later);
        end += 1;
    }
    matches.mark_phrases(index, leaf, marks)?;
    Ok(searched)
}

/// A lower bound on the number of lines of `text[within]` in which one of `marks` starts.
fn lines_marked(text: &[u8], within: Range<usize>, marks: &[Range<usize>]) -> usize {
    let mut starts: Vec<_> =
        marks.iter().map(|mark| mark.start).filter(|start| within.contains(start)).collect();
    starts.sort_unstable();
    let apart = starts.array_windows().filter(|&&[a, b]| text[a..b].contains(&b'\n'));
    apart.count() + usize::from(!starts.is_empty())
}
