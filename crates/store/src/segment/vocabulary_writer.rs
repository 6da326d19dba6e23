//! Turning the log of a segment's terms into its vocabulary and postings.

use srcdex_syntax::words::fold_into;
use zerocopy::IntoBytes;
use zerocopy::little_endian::U32;

use super::postings::Posting;
use super::signature::SignatureBuilder;
use super::term_log::TermLog;
use super::term_table::TermArena;
use super::vocabulary::{BLOCK_TERMS, NOT_ASCII, trigrams};
use crate::container::ContainerWriter;
use crate::error::Result;
use crate::varint;

/// Writes the term blocks, their offsets, the postings and the blocks' signatures.
pub(super) fn write(arena: &TermArena, log: &TermLog, out: &mut ContainerWriter) -> Result<()> {
    let order = sorted(arena);
    let mut lists = vec![ListState::UNSEEN; arena.count()];
    let mut firsts = vec![Posting::ORIGIN; arena.count()];
    replay(log, &mut lists, |id, first| firsts[id] = first, |size, _| *size += 1);

    let mut signatures = SignatureBuilder::new();
    let mut offsets = vec![U32::ZERO];
    let mut terms = Vec::new();
    let mut block = Vec::new();
    let mut folded = Vec::new();
    let mut postings_end = 0;
    let [mut lengths, mut bytes, mut heads] = [const { Vec::new() }; 3];
    for ids in order.chunks(BLOCK_TERMS) {
        [&mut block, &mut lengths, &mut bytes, &mut heads].into_iter().for_each(Vec::clear);
        varint::push(&mut heads, postings_end);
        // Fetched in a loop of their own, so that the cache misses overlap.
        terms.clear();
        terms.extend(
            ids.iter().map(|&id| (arena.get(id), lists[id as usize].counter, firsts[id as usize])),
        );
        let all_ascii = terms.iter().fold(true, |so_far, (term, ..)| so_far & term.is_ascii());
        block.push(ids.len() as u8 | if all_ascii { 0 } else { NOT_ASCII });
        let mut previous = &[][..];
        let mut previous_first = Posting::ORIGIN;
        for (&id, &(term, size, first)) in ids.iter().zip(&terms) {
            let shared = shared_length(previous, term);
            lists[id as usize] = ListState { counter: postings_end, ..ListState::UNSEEN };
            varint::push(&mut lengths, shared as u32);
            varint::push(&mut lengths, (term.len() - shared) as u32);
            bytes.extend_from_slice(&term[shared..]);
            first.push_first(previous_first, size, &mut heads);
            postings_end += size;
            previous = term;
            previous_first = first;

            folded.clear();
            let seen = if all_ascii { shared.saturating_sub(2) } else { 0 };
            fold_into(&term[seen..], &mut folded);
            folded.push(0);
            trigrams(&folded).for_each(|key| signatures.add_key(key));
        }
        signatures.end_item();
        varint::push_bytes(&mut block, &lengths);
        varint::push_bytes(&mut block, &bytes);
        block.extend_from_slice(&heads);
        out.write(&block)?;
        offsets.push(offsets[offsets.len() - 1] + block.len() as u32);
    }
    out.end_section();
    out.section(offsets.as_bytes())?;

    drop((firsts, order));
    let mut postings = vec![0; postings_end as usize];
    let put = |offset: &mut u32, byte| {
        postings[*offset as usize] = byte;
        *offset += 1;
    };
    replay(log, &mut lists, |_, _| {}, put);
    out.section(&postings)?;
    signatures.write(out)
}

fn shared_length(a: &[u8], b: &[u8]) -> usize {
    let words =
        a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0).take_while(|(a, b)| a == b).count();
    8 * words + a[8 * words..].iter().zip(&b[8 * words..]).take_while(|(a, b)| a == b).count()
}

/// A term's postings, while the log is replayed.
#[derive(Clone, Copy)]
struct ListState {
    /// Their size in the first replay; in the second, the offset of their next byte.
    counter: u32,
    last: Posting,
}

impl ListState {
    const UNSEEN: ListState =
        ListState { counter: 0, last: Posting { chunk: u32::MAX, ..Posting::ORIGIN } };
}

/// Passes each term's first posting to `first`, and each byte of its later ones to `emit`, with the
/// term's counter.
fn replay(
    log: &TermLog,
    lists: &mut [ListState],
    mut first: impl FnMut(usize, Posting),
    mut emit: impl FnMut(&mut u32, u8),
) {
    let mut start = 0;
    for (chunk, &end) in (0..).zip(&log.chunk_ends) {
        let entries = start..end as usize;
        for (&id, &roles) in log.terms[entries.clone()].iter().zip(&log.roles[entries]) {
            let ListState { counter, last } = &mut lists[id as usize];
            let posting = Posting { chunk, roles };
            match std::mem::replace(last, posting) {
                Posting { chunk: u32::MAX, .. } => first(id as usize, posting),
                previous => posting.encode(previous, |byte| emit(counter, byte)),
            }
        }
        start = end as usize;
    }
}

struct SortEntry {
    key: u64,
    id: u32,
    is_ascii: bool,
}

/// The term ids in the vocabulary's order. It sorts by eight bytes at a time, so that most
/// comparisons are of integers, however long the prefixes that terms share.
fn sorted(arena: &TermArena) -> Vec<u32> {
    let mut entries: Vec<SortEntry> =
        (0..arena.count() as u32).map(|id| SortEntry { key: 0, id, is_ascii: true }).collect();
    let mut folded = Vec::new();
    let mut unsorted = vec![(0..entries.len(), 0)];
    while let Some((range, depth)) = unsorted.pop() {
        let mut start = range.start;
        let run = &mut entries[range];
        if depth >= 256 {
            run.sort_by_cached_key(|&SortEntry { id, .. }| {
                let mut folded = Vec::new();
                fold_into(arena.get(id), &mut folded);
                (folded, arena.get(id))
            });
            continue;
        }
        for SortEntry { key, id, is_ascii } in run.iter_mut() {
            let mut term = arena.get(*id);
            if depth == 0 {
                *is_ascii = term.is_ascii();
            }
            if !*is_ascii {
                folded.clear();
                fold_into(term, &mut folded);
                term = &folded;
            }
            let suffix = term.get(depth..).unwrap_or_default();
            let padded = || std::array::from_fn(|at| *suffix.get(at).unwrap_or(&0));
            let bytes = suffix.first_chunk().copied().unwrap_or_else(padded);
            *key = u64::from_be_bytes(bytes.map(|byte: u8| byte.to_ascii_lowercase()));
        }
        run.sort_unstable_by_key(|entry| entry.key);
        for equal in run.chunk_by_mut(|a, b| a.key == b.key) {
            match equal {
                [_] => {}
                [SortEntry { key, .. }, ..] if *key & 0xff != 0 => {
                    unsorted.push((start..start + equal.len(), depth + 8))
                }
                _ => equal.sort_unstable_by_key(|&SortEntry { id, .. }| arena.get(id)),
            }
            start += equal.len();
        }
    }
    entries.iter().map(|&SortEntry { id, .. }| id).collect()
}
