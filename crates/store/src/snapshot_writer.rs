//! Writing a snapshot a file at a time. All but the paths are buffered in a temporary file.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use zerocopy::little_endian::{U16, U32, U64};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use crate::container::ContainerWriter;
use crate::error::{At, Result};
use crate::{BlobAddress, FileEntry, RevisionTable, Skip};

const BUFFER_BYTES: usize = 64 * 1024;

/// A file's part of sections 1 to 4.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Row {
    path_end: U32,
    blob: [U32; 2],
    traits: U16,
    stamp: [U64; 4],
}

/// A snapshot being written.
pub struct SnapshotWriter {
    number: u32,
    out: ContainerWriter,
    rows: BufWriter<File>,
    count: u32,
    path_bytes: usize,
}

impl SnapshotWriter {
    pub(crate) fn new(number: u32, out: ContainerWriter) -> Result<SnapshotWriter> {
        let path = &out.path;
        let rows = tempfile::tempfile_in(path.parent().unwrap_or(path)).at(path)?;
        let rows = BufWriter::with_capacity(BUFFER_BYTES, rows);
        Ok(SnapshotWriter { number, out, rows, count: 0, path_bytes: 0 })
    }

    /// Adds a file. Paths must be added in ascending order.
    pub fn push(&mut self, file: &FileEntry<'_>) -> Result<()> {
        self.out.write(file.path)?;
        self.path_bytes += file.path.len();
        self.count += 1;
        let row = Row {
            path_end: path_offset(self.path_bytes).at(&self.out.path)?,
            blob: file.blob_record(),
            traits: U16::new(file.traits),
            stamp: file.stamp_record(),
        };
        self.rows.write_all(row.as_bytes()).at(&self.out.path)
    }

    /// Completes the file, waits until it is on disk, and returns its number.
    pub fn finish(self, skips: &[Skip]) -> Result<u32> {
        self.finish_with(skips, None)
    }

    /// Like [`SnapshotWriter::finish`], with the revisions of files that came from a repository.
    pub fn finish_with(self, skips: &[Skip], revisions: Option<&RevisionTable>) -> Result<u32> {
        let path = &self.out.path.clone();
        let mut out = self.out;
        let rows = self.rows.into_inner().map_err(|error| error.into_error()).at(path)?;
        let mut rows = BufReader::with_capacity(BUFFER_BYTES, rows);
        out.end_section();
        out.write(U32::ZERO.as_bytes())?;
        let columns: [fn(&Row) -> &[u8]; 4] = [
            |row| row.path_end.as_bytes(),
            |row| row.blob.as_bytes(),
            |row| row.traits.as_bytes(),
            |row| row.stamp.as_bytes(),
        ];
        let mut row = Row::new_zeroed();
        let mut links = Vec::with_capacity(self.count as usize);
        for (pass, column) in columns.into_iter().enumerate() {
            rows.rewind().at(path)?;
            for file in 0..self.count {
                rows.read_exact(row.as_mut_bytes()).at(path)?;
                out.write(column(&row))?;
                let [segment, blob] = row.blob.map(U32::get);
                let link = Link { address: BlobAddress { segment, blob }, file };
                links.extend((pass == 0 && segment != 0).then_some(link));
            }
            out.end_section();
        }

        write_links(&mut out, links)?;
        out.section(&Skip::encode_list(skips))?;
        revisions.map(|table| table.write(&mut out)).transpose()?;
        out.finish_and_sync().map(|()| self.number)
    }
}

/// Says that a blob is the content of the file at a position.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub address: BlobAddress,
    pub file: u32,
}

/// Writes sections 5 and 6.
pub(crate) fn write_links(out: &mut ContainerWriter, mut links: Vec<Link>) -> Result<()> {
    // The links are mostly in order, which the stable sort takes advantage of.
    links.sort();
    out.records(links.iter().map(|link| [link.address.blob, link.file].map(U32::new)))?;
    let mut end = 0;
    out.records(links.chunk_by(|a, b| a.address.segment == b.address.segment).map(|run| {
        end += run.len() as u32;
        [run[0].address.segment, end].map(U32::new)
    }))
}

pub(crate) fn path_offset(offset: usize) -> io::Result<U32> {
    let too_large = |_| io::Error::other("a project's paths take over 4 GiB; split it");
    u32::try_from(offset).map(U32::new).map_err(too_large)
}
