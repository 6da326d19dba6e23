//! Turning the log of a segment's terms into its vocabulary and postings.

use srcdex_syntax::words::fold_into;
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, IntoBytes, KnownLayout};

use super::block_summary::BlockSummary;
use super::postings::{Posting, Roles};
use super::signature::SignatureBuilder;
use super::term_block::{BLOCK_TERMS, NOT_ASCII};
use super::term_log::TermLog;
use super::term_table::{TableMemory, TermArena, prefetch};
use super::vocabulary::trigrams;
use crate::container::ContainerWriter;
use crate::error::Result;
use crate::varint;

/// How many terms ahead memory is prefetched.
const LOOKAHEAD: usize = 16;

/// Writes the term blocks, their offsets, the postings and the blocks' signatures. Returns the
/// blocks' summaries.
pub(super) fn write(
    arena: &TermArena,
    log: &TermLog,
    scratch: &mut TableMemory,
    out: &mut ContainerWriter,
) -> Result<Vec<BlockSummary>> {
    let order = sorted(arena, scratch.as_items(arena.count()));
    let lists: &mut [ListState] = scratch.as_items(arena.count());
    lists.fill(ListState::UNSEEN);
    replay(log, lists, |size, _| *size += 1);

    let mut signatures = SignatureBuilder::new();
    let mut offsets = vec![U32::ZERO];
    let mut summaries = Vec::new();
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
        terms.extend(ids.iter().map(|&id| (arena.get(id), lists[id as usize])));
        let all_ascii = terms.iter().fold(true, |so_far, (term, ..)| so_far & term.is_ascii());
        block.push(ids.len() as u8 | if all_ascii { 0 } else { NOT_ASCII });
        summaries.push(BlockSummary::of(terms.iter().map(|&(term, ..)| term), all_ascii));
        let mut previous = &[][..];
        let mut previous_first = Posting::ORIGIN;
        for (&id, &(term, list)) in ids.iter().zip(&terms) {
            let size = list.counter;
            let first = Posting { chunk: list.first_chunk, roles: Roles(list.first_roles) };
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

    drop(order);
    let mut postings = vec![0; postings_end as usize];
    let put = |offset: &mut u32, byte| {
        postings[*offset as usize] = byte;
        *offset += 1;
    };
    replay(log, lists, put);
    out.section(&postings)?;
    signatures.write(out).map(|()| summaries)
}

fn shared_length(a: &[u8], b: &[u8]) -> usize {
    let words =
        a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0).take_while(|(a, b)| a == b).count();
    8 * words + a[8 * words..].iter().zip(&b[8 * words..]).take_while(|(a, b)| a == b).count()
}

/// A term's postings, while the log is replayed.
#[derive(Clone, Copy, FromBytes, IntoBytes, KnownLayout)]
#[repr(C)]
struct ListState {
    /// Their size in the first replay; in the second, the offset of their next byte.
    counter: u32,
    first_chunk: u32,
    /// `u32::MAX` until the first posting.
    last_chunk: u32,
    first_roles: u8,
    last_roles: u8,
    padding: [u8; 2],
}

impl ListState {
    const UNSEEN: ListState = ListState {
        counter: 0,
        first_chunk: 0,
        last_chunk: u32::MAX,
        first_roles: 0,
        last_roles: 0,
        padding: [0; 2],
    };
}

/// Notes each term's first posting, and passes each byte of its later ones to `emit`, with the term's
/// counter.
fn replay(log: &TermLog, lists: &mut [ListState], mut emit: impl FnMut(&mut u32, u8)) {
    let mut start = 0;
    for (chunk, &end) in (0..).zip(&log.chunk_ends) {
        for entry in start..end as usize {
            log.terms.get(entry + LOOKAHEAD).inspect(|&&id| prefetch(lists, id as usize));
            let list = &mut lists[log.terms[entry] as usize];
            let roles = log.roles[entry];
            let previous = Posting { chunk: list.last_chunk, roles: Roles(list.last_roles) };
            list.last_chunk = chunk;
            list.last_roles = roles.0;
            if previous.chunk == u32::MAX {
                list.first_chunk = chunk;
                list.first_roles = roles.0;
            } else {
                Posting { chunk, roles }.encode(previous, |byte| emit(&mut list.counter, byte));
            }
        }
        start = end as usize;
    }
}

#[derive(FromBytes, IntoBytes, KnownLayout)]
#[repr(C)]
struct SortEntry {
    key: u64,
    id: u32,
    /// 1 or 0.
    is_ascii: u32,
}

/// The term ids in the vocabulary's order. It sorts by eight bytes at a time, so that most
/// comparisons are of integers, however long the prefixes that terms share.
fn sorted(arena: &TermArena, entries: &mut [SortEntry]) -> Vec<u32> {
    entries.iter_mut().zip(0..).for_each(|(entry, id)| entry.id = id);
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
        for position in 0..run.len() {
            if let Some(later) = run.get(position + LOOKAHEAD) {
                arena.prefetch(later.id, run[position + LOOKAHEAD / 2].id);
            }
            let SortEntry { key, id, is_ascii } = &mut run[position];
            let mut term = arena.get(*id);
            if depth == 0 {
                *is_ascii = term.is_ascii().into();
            }
            if *is_ascii == 0 {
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
