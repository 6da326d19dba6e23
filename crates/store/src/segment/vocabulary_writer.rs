//! Turning the log of a segment's terms into its vocabulary and postings.

use srcdex_syntax::words::fold_into;
use zerocopy::IntoBytes;
use zerocopy::little_endian::U32;

use super::postings::Posting;
use super::signature::SignatureBuilder;
use super::term_log::Log;
use super::term_table::Spellings;
use super::vocabulary::{BLOCK_TERMS, NOT_ASCII, trigrams};
use crate::container::ContainerWriter;
use crate::error::Result;
use crate::varint;

/// Writes the term blocks, their offsets, the postings and the blocks' signatures.
pub(super) fn write(spellings: &Spellings, log: &Log, out: &mut ContainerWriter) -> Result<()> {
    let order = sorted(spellings);
    let mut lists = vec![List::UNSEEN; spellings.count()];
    let mut firsts = vec![Posting::ORIGIN; spellings.count()];
    replay(log, &mut lists, |id, first| firsts[id] = first, |size, _| *size += 1);

    let mut signatures = SignatureBuilder::new();
    let mut offsets = vec![U32::ZERO];
    let mut terms = Vec::new();
    let mut block = Vec::new();
    let mut folded = Vec::new();
    let mut postings_end = 0;
    let [mut lengths, mut bytes, mut places] = [const { Vec::new() }; 3];
    for ids in order.chunks(BLOCK_TERMS) {
        [&mut block, &mut lengths, &mut bytes, &mut places].into_iter().for_each(Vec::clear);
        varint::push(&mut places, postings_end);
        // Fetched in a loop of their own, so that the cache misses overlap.
        terms.clear();
        terms.extend(
            ids.iter()
                .map(|&id| (spellings.get(id), lists[id as usize].counter, firsts[id as usize])),
        );
        let all_ascii = terms.iter().fold(true, |all, (term, ..)| all & term.is_ascii());
        block.push(ids.len() as u8 | if all_ascii { 0 } else { NOT_ASCII });
        let mut previous = &[][..];
        let mut previous_first = Posting::ORIGIN;
        for (&id, &(term, size, first)) in ids.iter().zip(&terms) {
            let shared = shared_length(previous, term);
            lists[id as usize] = List { counter: postings_end, ..List::UNSEEN };
            varint::push(&mut lengths, shared as u32);
            varint::push(&mut lengths, (term.len() - shared) as u32);
            bytes.extend_from_slice(&term[shared..]);
            first.push_first(previous_first, size, &mut places);
            postings_end += size;
            (previous, previous_first) = (term, first);

            folded.clear();
            let known = if all_ascii { shared.saturating_sub(2) } else { 0 };
            fold_into(&term[known..], &mut folded);
            folded.push(0);
            trigrams(&folded).for_each(|key| signatures.add_key(key));
        }
        signatures.end_item();
        varint::push_bytes(&mut block, &lengths);
        varint::push_bytes(&mut block, &bytes);
        block.extend_from_slice(&places);
        out.write(&block)?;
        offsets.push(offsets[offsets.len() - 1] + block.len() as u32);
    }
    out.end_section();
    out.section(offsets.as_bytes())?;

    drop((firsts, order));
    let mut postings = vec![0; postings_end as usize];
    let put = |place: &mut u32, byte| {
        postings[*place as usize] = byte;
        *place += 1;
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
struct List {
    /// Their size, and in the second replay the place of the next.
    counter: u32,
    last: Posting,
}

impl List {
    const UNSEEN: List = List { counter: 0, last: Posting { chunk: u32::MAX, ..Posting::ORIGIN } };
}

/// Hands over each term's first posting, and each byte of its others with the term's counter.
fn replay(
    log: &Log,
    lists: &mut [List],
    mut first: impl FnMut(usize, Posting),
    mut emit: impl FnMut(&mut u32, u8),
) {
    let mut start = 0;
    for (chunk, &end) in (0..).zip(&log.chunk_ends) {
        let entries = start..end as usize;
        for (&id, &roles) in log.terms[entries.clone()].iter().zip(&log.roles[entries]) {
            let List { counter, last } = &mut lists[id as usize];
            let posting = Posting { chunk, roles };
            match std::mem::replace(last, posting) {
                Posting { chunk: u32::MAX, .. } => first(id as usize, posting),
                previous => posting.encode(previous, |byte| emit(counter, byte)),
            }
        }
        start = end as usize;
    }
}

struct Keyed {
    key: u64,
    id: u32,
    is_ascii: bool,
}

/// The term ids in the vocabulary's order. It sorts by eight bytes at a time, so that most
/// comparisons are of integers, however long the prefixes that terms share.
fn sorted(spellings: &Spellings) -> Vec<u32> {
    let mut keyed: Vec<Keyed> =
        (0..spellings.count() as u32).map(|id| Keyed { key: 0, id, is_ascii: true }).collect();
    let mut folded = Vec::new();
    let mut unsorted = vec![(0..keyed.len(), 0)];
    while let Some((range, depth)) = unsorted.pop() {
        let mut start = range.start;
        let run = &mut keyed[range];
        if depth >= 256 {
            run.sort_by_cached_key(|&Keyed { id, .. }| {
                let mut folded = Vec::new();
                fold_into(spellings.get(id), &mut folded);
                (folded, spellings.get(id))
            });
            continue;
        }
        for Keyed { key, id, is_ascii } in run.iter_mut() {
            let mut term = spellings.get(*id);
            if depth == 0 {
                *is_ascii = term.is_ascii();
            }
            if !*is_ascii {
                folded.clear();
                fold_into(term, &mut folded);
                term = &folded;
            }
            let rest = term.get(depth..).unwrap_or_default();
            let bytes = rest
                .first_chunk()
                .copied()
                .unwrap_or_else(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
            *key = u64::from_be_bytes(bytes.map(|byte: u8| byte.to_ascii_lowercase()));
        }
        run.sort_unstable_by_key(|keyed| keyed.key);
        for equal in run.chunk_by_mut(|a, b| a.key == b.key) {
            match equal {
                [_] => {}
                [Keyed { key, .. }, ..] if *key & 0xff != 0 => {
                    unsorted.push((start..start + equal.len(), depth + 8))
                }
                _ => equal.sort_unstable_by_key(|&Keyed { id, .. }| spellings.get(id)),
            }
            start += equal.len();
        }
    }
    keyed.iter().map(|&Keyed { id, .. }| id).collect()
}
