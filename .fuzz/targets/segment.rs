//! A segment with wrong bytes under right checksums gives errors, and no panic.
#![no_main]

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::LazyLock;

use srcdex_store::segment::{Decompressor, FuzzyFilter, Segment, View};
use srcdex_store::{Result, Store, file_paths};

struct Fixture {
    directory: PathBuf,
    segment_path: PathBuf,
    segment_bytes: Vec<u8>,
}

static FIXTURE: LazyLock<Fixture> = LazyLock::new(|| {
    let directory = srcdex_fuzz::small_index();
    let segment_path = file_paths(&directory, &Store::read_manifest(&directory).unwrap()).remove(0);
    let segment_bytes = fs::read(&segment_path).unwrap();
    Fixture { directory, segment_path, segment_bytes }
});

/// Makes each edit, which is a section, an offset in it and a byte, and renews the checksums.
fn edited(intact: &[u8], edits: &[u8]) -> Vec<u8> {
    let number = |at: usize| u32::from_le_bytes(*intact[at..].first_chunk().unwrap()) as usize;
    let count = number(intact.len() - 8);
    let ends = (0..count).map(|section| number(intact.len() - 8 - 8 * (count - section)));
    let bounds: Vec<usize> = [12].into_iter().chain(ends).collect();
    let mut bytes = intact.to_vec();
    for &[section, low, high, byte] in edits.as_chunks().0 {
        let section = usize::from(section) % count;
        let within = &mut bytes[bounds[section]..bounds[section + 1]];
        if let Some(at) = usize::from(u16::from_le_bytes([low, high])).checked_rem(within.len()) {
            within[at] = byte;
        }
    }
    let (body, sums) = bytes.split_at_mut(bounds[count]);
    for (page, sum) in body.chunks(1024).zip(sums.chunks_mut(4)) {
        sum.copy_from_slice(&crc32fast::hash(page).to_le_bytes());
    }
    bytes
}

fn read_blob(segment: &Segment, number: u32) -> Result<()> {
    let blob = segment.blob(number)?;
    let mut decompressor = Decompressor::default();
    segment.find_blob(&blob.key)?;
    for view in [View::Text, View::Original] {
        segment.chunks(blob.chunks(view))?;
        let mut text = vec![0; blob.bytes(view).min(1 << 20)];
        segment.read_chunks(blob.chunks(view), &mut decompressor, &mut text)?;
    }
    segment.analysis(&blob, 0..blob.bytes(View::Text), &mut decompressor).map(drop)
}

fn read_terms(segment: &Segment) -> Result<()> {
    segment.term_blocks_between(b"p", b"s")?;
    let blocks = Vec::from_iter(0..segment.term_block_count());
    let mut lists = Vec::new();
    segment.scan_terms(&blocks, b"", |term| {
        lists.push(term.postings);
        ControlFlow::Continue(())
    })?;
    let filter = FuzzyFilter::new("kettle", 2);
    segment.scan_fuzzy_terms(&blocks, &filter, |_| ControlFlow::Continue(()))?;
    segment.retain_fuzzy_blocks(&filter, &mut blocks.clone())?;
let mut chunks = Vec::new();
    segment.read_postings(&lists, |chunk, _| chunks.push(chunk))?;
    chunks.sort_unstable();
    let owners = segment.chunk_owners()?;
    owners.blobs_of(chunks.into_iter()).for_each(|blob| drop(owners.chunks_of(blob)));
    Ok(())
}

libfuzzer_sys::fuzz_target!(|edits: &[u8]| {
    let Fixture { directory, segment_path, segment_bytes } = &*FIXTURE;
    fs::write(segment_path, edited(segment_bytes, edits)).unwrap();
    let store = Store::open(directory).unwrap();
    let segment = &store.segments[0];
    let blobs = (0..segment.blob_count() as u32).map(|blob| read_blob(segment, blob));
    let failures = blobs.chain([read_terms(segment)]).filter(Result::is_err).count();
    assert!(failures == 0 || edits.len() >= 4);
});
