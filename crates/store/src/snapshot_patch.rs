//! Writing a snapshot that differs from another in few files, by copying the rest in bulk.

use std::ops::Range;

use zerocopy::IntoBytes;
use zerocopy::little_endian::{U16, U32, U64};

use crate::container::{ContainerWriter, partition_point};
use crate::error::{At, Result};
use crate::snapshot::{BLOBS, PATH_OFFSETS, PATHS, STAMPS, TRAITS};
use crate::snapshot_writer::{Link, path_offset, write_links};
use crate::{BlobAddress, FileEntry, Skip, Snapshot};

/// How a snapshot differs from the one before.
pub struct Patch<'a> {
    /// The positions of the files to remove, ascending and disjoint.
    pub dropped: &'a [Range<usize>],
    /// Ascending by path. No file that stays has one of their paths.
    pub added: &'a [FileEntry<'a>],
    /// The complete list of skips of the new snapshot.
    pub skips: &'a [Skip],
}

/// A run of the new snapshot's files.
enum Piece<'a> {
    Kept(Range<usize>),
    Added(&'a FileEntry<'a>),
}

pub(crate) fn write(mut out: ContainerWriter, old: &Snapshot, patch: &Patch<'_>) -> Result<()> {
    let pieces = pieces(old, patch)?;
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
    write_links(&mut out, links(old, &pieces)?)?;
    out.section(&Skip::encode_list(patch.skips))?;
    out.finish_and_sync()
}

fn pieces<'a>(old: &Snapshot, patch: &Patch<'a>) -> Result<Vec<Piece<'a>>> {
    let mut pieces = Vec::new();
    let mut added = patch.added.iter().peekable();
    let mut start = 0;
    let count = old.file_count();
    for gap in patch.dropped.iter().chain([&(count..count)]) {
        while let Some(file) = added.peek()
            && start < gap.start
        {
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
        path_offset(written).at(&out.path)?;
        out.write(bytes)?;
    }
    out.end_section();
    out.section(ends.as_bytes())
}

/// The links of the new snapshot. Those of the kept files come first, and are still in order.
fn links(old: &Snapshot, pieces: &[Piece<'_>]) -> Result<Vec<Link>> {
    const DROPPED: u32 = u32::MAX;
    let mut new_positions = vec![DROPPED; old.file_count()];
    let mut added = Vec::new();
    let mut count = 0;
    for piece in pieces {
        match piece {
            Piece::Kept(files) => {
                let slots = new_positions[files.clone()].iter_mut();
                slots.zip(count..).for_each(|(slot, position)| *slot = position);
                count += files.len() as u32;
            }
            Piece::Added(file) => {
                added.extend(file.blob.map(|address| Link { address, file: count }));
                count += 1;
            }
        }
    }
    let mut links = Vec::with_capacity(count as usize);
    for of_segment in old.links()? {
        for (blob, file) in of_segment.all()?.filter(|&(_, file)| new_positions[file] != DROPPED) {
            let address = BlobAddress { segment: of_segment.segment, blob };
            links.push(Link { address, file: new_positions[file] });
        }
    }
    links.extend(added);
    Ok(links)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::container::Container;
    use crate::directory::numbered;
    use crate::format::SNAPSHOT;
    use crate::{SkipReason, Stamp, StoreWriter};

    fn entry(path: &str, segment: u32, blob: u32) -> FileEntry<'_> {
        let blob = (segment != 0).then_some(BlobAddress { segment, blob });
        FileEntry { path: path.as_bytes(), blob, traits: 3, stamp: Stamp::default() }
    }

    #[test]
    fn a_patch_gives_the_bytes_of_a_snapshot_that_is_written_in_full() {
        let folder = tempfile::tempdir().unwrap();
        let writer = StoreWriter::open(folder.path(), &Default::default()).unwrap();
        let path_of = |number| numbered(folder.path(), number, SNAPSHOT);
        let skips = [Skip { path: b"e".into(), reason: SkipReason::Binary, detail: "why".into() }];
        let write_in_full = |files: &[FileEntry<'_>]| {
            let mut snapshot = writer.new_snapshot().unwrap();
            files.iter().for_each(|file| snapshot.push(file).unwrap());
            path_of(snapshot.finish(&skips).unwrap())
        };
        let [b, c, e, f] = [entry("b", 2, 5), entry("c", 4, 0), entry("e", 0, 0), entry("f", 1, 7)];
        let added @ [a, d, g] = [entry("a", 2, 5), entry("d", 9, 1), entry("g", 1, 2)];
        let old = Snapshot::new(Container::open(&write_in_full(&[b, c, e, f]), SNAPSHOT).unwrap());
        assert_eq!(old.skips().unwrap(), skips);

        let patch = Patch { dropped: &[1..2, 3..3], added: &added, skips: &skips };
        let patched = path_of(writer.patch_snapshot(&old, &patch).unwrap());
        let expected = write_in_full(&[a, b, d, e, f, g]);
        assert_eq!(std::fs::read(patched).unwrap(), std::fs::read(expected).unwrap());
    }
}
