//! Merging: rewriting small and mostly outdated segments as fewer, from their own content.
//!
//! A merge feeds stored blobs through the same builder as indexing does, so it keeps to the same
//! memory budget and needs no source tree.

use std::collections::HashMap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use srcdex_api::host::Phase;
use srcdex_reader::Result;
use srcdex_reader::text::{Text, TextReader};
use srcdex_store::segment::{Blob, NewBlob, Segment, View};
use srcdex_store::{BlobAddress, FileEntry, SegmentEntry, Store, StoreWriter};

use super::Progress;
use super::budget::Budget;
use super::dictionary::stored_dictionary;
use super::segment_writer::SegmentWriter;

/// This many segments of like size become one.
const MERGE_WIDTH: usize = 4;
/// Below this, all sizes count as alike: rewriting them costs less than searching them apart.
const TINY_BYTES: u64 = 256 * 1024;

/// The blobs of a segment that some snapshot still uses.
struct Usage {
    blobs: FixedBitSet,
    /// About the size of their text.
    bytes: u64,
}

fn usages(store: &Store) -> Result<Vec<Usage>> {
    let segments = store.segments.iter().zip(&store.manifest.segments);
    let unused = |(segment, entry): (&Segment, &SegmentEntry)| Usage {
        blobs: FixedBitSet::with_capacity(segment.blob_count()),
        bytes: entry.text_bytes,
    };
    let mut usages: Vec<Usage> = segments.map(unused).collect();
    for snapshot in &store.snapshots {
        for links in snapshot.links()? {
            let blobs = &mut usages[store.segment_position(snapshot, links.segment)?].blobs;
            let count = blobs.len();
            blobs.extend(links.all()?.map(|(blob, _)| blob as usize).filter(|&blob| blob < count));
        }
    }
    for (Usage { blobs, bytes }, segment) in usages.iter_mut().zip(&store.segments) {
        for unused in blobs.zeroes() {
            *bytes = bytes.saturating_sub(segment.blob(unused as u32)?.bytes(View::Text) as u64);
        }
    }
    Ok(usages)
}

/// The positions of the segments to rewrite. With `upgrades`, those of an older version are too.
fn segments_to_merge(
    entries: &[SegmentEntry],
    usages: &[Usage],
    upgrades: bool,
    compacts: bool,
) -> Vec<usize> {
    let wasteful = |&position: &usize| {
        let Usage { blobs, bytes } = &usages[position];
        let entry = &entries[position];
        blobs.is_clear()
            || *bytes < entry.text_bytes / 2
            || upgrades && entry.is_outdated()
            || compacts && !blobs.is_full()
    };
    let (mut chosen, mut growing): (Vec<usize>, Vec<usize>) =
        (0..entries.len()).partition(wasteful);
    growing.retain(|&position| !entries[position].full);
    growing.sort_by_key(|&position| usages[position].bytes);
    // A segment joins only others that add up to its size, so each rewrite of a blob doubles the
    // segment that it is in, and no blob is rewritten often.
    let mut smaller = 0;
    let mut joining = 0;
    for (rank, &position) in growing.iter().enumerate() {
        if usages[position].bytes <= TINY_BYTES.max(smaller) {
            joining = rank + 1;
        }
        smaller += usages[position].bytes;
    }
    if joining >= MERGE_WIDTH {
        chosen.extend(&growing[..joining]);
    }
    chosen.sort_unstable();
    chosen
}

/// Merges what is worth it, and publishes the result. Until then, searches use the old segments.
pub(super) fn merge_segments(
    writer: &StoreWriter,
    budget: Budget,
    upgrades: bool,
    compacts: bool,
    progress: &Progress,
) -> Result<()> {
    let store = writer.published()?;
    let entries = &store.manifest.segments;
    let usages = usages(&store)?;
    let chosen = segments_to_merge(entries, &usages, upgrades, compacts);
    if chosen.is_empty() {
        return Ok(());
    }

    progress.begin(Phase::Merging, chosen.iter().map(|&position| usages[position].bytes).sum());
    let dictionary = stored_dictionary(&store)?;
    let mut moved = HashMap::new();
    let merged = std::thread::scope(|scope| {
        let mut output = SegmentWriter::new(scope, writer, dictionary, budget.segment_memory());
        let mut reader = TextReader::default();
        for &position in &chosen {
            let segment = &store.segments[position];
            for blob in usages[position].blobs.ones().map(|blob| blob as u32) {
                let address = copy(segment, blob, &mut reader, &mut output, progress)?;
                moved.insert(BlobAddress { segment: segment.number(), blob }, address);
            }
        }
        output.finish()
    })?;

    let mut manifest = store.manifest.clone();
    let is_chosen = |number| chosen.iter().any(|&position| entries[position].number == number);
    manifest.segments.retain(|entry| !is_chosen(entry.number));
    manifest.segments.extend(merged);
    let states =
        manifest.projects.iter_mut().flat_map(|project| &mut Arc::make_mut(project).snapshots);
    for (state, snapshot) in states.zip(&store.snapshots) {
        if snapshot.links()?.any(|links| is_chosen(links.segment)) {
            let mut next = writer.new_snapshot()?;
            for file in 0..snapshot.file_count() {
                let entry = snapshot.entry(file)?;
                let blob = entry.blob.map(|address| *moved.get(&address).unwrap_or(&address));
                next.push(&FileEntry { blob, ..entry })?;
            }
            state.number =
                next.finish_with(snapshot.skips()?, snapshot.revision_table()?.as_ref())?;
        }
    }
    Ok(writer.publish(manifest)?)
}

/// Adds a stored blob to `output`, and returns its new address.
fn copy(
    segment: &Segment,
    number: u32,
    reader: &mut TextReader,
    output: &mut SegmentWriter<'_, '_>,
    progress: &Progress,
) -> Result<BlobAddress> {
    let blob = segment.blob(number)?;
    let mut original = Text::open(segment, blob.clone(), View::Original, reader)?;
    let original = &original.read(0..original.length())?.to_vec();
    let mut text = Text::open(segment, blob.clone(), View::Text, reader)?;
    let whole = text.load(text.all_chunks())?;
    let (text, analysis) = text.annotated(whole)?;
    let builder = output.builder()?;
    let address = builder.next_address();
    let Blob { key, decoding, language, container, .. } = blob;
    builder.add(&NewBlob { key, text, original, decoding, language, container, analysis })?;
    progress.finish_file(text.len() as u64);
    Ok(address)
}
