//! Writing a snapshot that differs from another in few files, by copying the rest in bulk.

use std::ops::Range;
use std::path::Path;

use zerocopy::IntoBytes;
use zerocopy::little_endian::{U16, U32, U64};

use crate::container::{ContainerWriter, partition_point};
use crate::error::{At, Result};
use crate::format::SNAPSHOT;
use crate::skip::Skip;
use crate::snapshot::{BLOBS, FileEntry, PATH_OFFSETS, PATHS, STAMPS, Snapshot, TRAITS};
use crate::snapshot_writer::{TOO_MANY_PATHS, encode_skips};

/// How a snapshot differs from the one before.
pub struct Patch<'a> {
    /// The positions of the files that go: ascending, and apart.
    pub dropped: &'a [Range<usize>],
    /// Ascending by path. No file that stays has one of their paths.
    pub added: &'a [FileEntry<'a>],
    /// All that the new snapshot leaves out.
    pub skips: &'a [Skip],
}

/// A run of the new snapshot's files.
enum Piece<'a> {
    Kept(Range<usize>),
    Added(&'a FileEntry<'a>),
}

pub(crate) fn write(path: &Path, old: &Snapshot, patch: &Patch<'_>) -> Result<()> {
    let pieces = pieces(old, patch)?;
    let mut out = ContainerWriter::create(path, SNAPSHOT)?;
    write_paths(&mut out, old, &pieces)?;
    let mut column = |section, width: usize, encode: fn(&FileEntry<'_>) -> Vec<u8>| {
        for piece in &pieces {
            match piece {
                Piece::Kept(Range { start, end }) => {
                    out.write(old.file.records(section, start * width..end * width)?)?
                }
                Piece::Added(file) => out.write(&encode(file))?,
            }
        }
        out.end_section();
        Result::Ok(())
    };
    column(BLOBS, size_of::<[U32; 2]>(), |file| file.blob_record().as_bytes().into())?;
    column(TRAITS, size_of::<U16>(), |file| U16::new(file.traits).as_bytes().into())?;
    column(STAMPS, size_of::<[U64; 4]>(), |file| file.stamp_record().as_bytes().into())?;
    write_links(&mut out, old, &pieces)?;
    out.section(&encode_skips(patch.skips))?;
    out.finish_and_sync()
}

fn pieces<'a>(old: &Snapshot, patch: &Patch<'a>) -> Result<Vec<Piece<'a>>> {
    let mut pieces = Vec::new();
    let mut added = patch.added.iter().peekable();
    let mut start = 0;
    let count = old.file_count();
    for gap in patch.dropped.iter().chain([&(count..count)]) {
        while let Some(file) = added.peek().filter(|_| start < gap.start) {
            let end = partition_point(start..gap.start, |kept| Ok(old.path(kept)? < file.path))?;
            pieces.push(Piece::Kept(std::mem::replace(&mut start, end)..end));
            pieces.extend(added.next_if(|_| end < gap.start).map(Piece::Added));
        }
        pieces.push(Piece::Kept(start..gap.start));
        start = gap.end;
    }
    pieces.extend(added.map(Piece::Added));
    Ok(pieces)
}

/// The paths, and then their offsets.
fn write_paths(out: &mut ContainerWriter, old: &Snapshot, pieces: &[Piece<'_>]) -> Result<()> {
    let mut ends = Vec::with_capacity(old.file_count() + pieces.len());
    let mut written = 0;
    ends.push(U32::ZERO);
    for piece in pieces {
        let bytes: &[u8] = match piece {
            Piece::Kept(files) => {
                let offsets = old.file.records::<U32>(PATH_OFFSETS, files.start..files.end + 1)?;
                let first = offsets[0].get();
                let last = offsets[files.len()].get();
                let shift = (written as u32).wrapping_sub(first);
                ends.extend(offsets[1..].iter().map(|end| U32::new(end.get().wrapping_add(shift))));
                old.file.records(PATHS, first as usize..last as usize)?
            }
            Piece::Added(file) => {
                ends.push(U32::new((written + file.path.len()) as u32));
                file.path
            }
        };
        written += bytes.len();
        u32::try_from(written).map_err(|_| std::io::Error::other(TOO_MANY_PATHS)).at(out.path())?;
        out.write(bytes)?;
    }
    out.end_section();
    out.section(ends.as_bytes())
}

/// The links, and then the segments that have some. Renumbering files keeps their order.
fn write_links(out: &mut ContainerWriter, old: &Snapshot, pieces: &[Piece<'_>]) -> Result<()> {
    const DROPPED: u32 = u32::MAX;
    let mut moved = vec![DROPPED; old.file_count()];
    let mut fresh = Vec::new();
    let mut count = 0;
    for piece in pieces {
        match piece {
            Piece::Kept(files) => {
                moved[files.clone()]
                    .iter_mut()
                    .zip(count..)
                    .for_each(|(position, new)| *position = new);
                count += files.len() as u32;
            }
            Piece::Added(file) => {
                fresh.extend(file.blob.map(|address| [address.segment, address.blob, count]));
                count += 1;
            }
        }
    }
    fresh.sort_unstable();
    let mut links = Vec::with_capacity(count as usize);
    let mut segments = Vec::<[U32; 2]>::new();
    let mut push = |[segment, blob, file]: [u32; 3]| {
        links.push([blob, file].map(U32::new));
        segments.pop_if(|last| last[0] == segment);
        segments.push([segment, links.len() as u32].map(U32::new));
    };
    let mut fresh = fresh.into_iter().peekable();
    for of_segment in old.links()? {
        for (blob, file) in of_segment.all()?.filter(|&(_, file)| moved[file] != DROPPED) {
            let link = [of_segment.segment, blob, moved[file]];
            while let Some(earlier) = fresh.next_if(|kept| *kept < link) {
                push(earlier);
            }
            push(link);
        }
    }
    fresh.for_each(push);
    out.section(links.as_bytes())?;
    out.section(segments.as_bytes())
}
