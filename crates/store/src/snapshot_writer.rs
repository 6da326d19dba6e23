//! Writing a snapshot a file at a time. All but the paths wait in a nameless file, not in memory.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use zerocopy::little_endian::{U16, U32, U64};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use crate::container::ContainerWriter;
use crate::error::{At, Result};
use crate::format::SNAPSHOT;
use crate::revisions::RevisionTable;
use crate::skip::Skip;
use crate::snapshot::FileEntry;
use crate::varint;

const BUFFER_BYTES: usize = 64 * 1024;
pub(crate) const TOO_MANY_PATHS: &str = "a project's paths take over 4 GiB; split it";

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
    path_bytes: u32,
}

impl SnapshotWriter {
    pub(crate) fn create(number: u32, path: &Path) -> Result<SnapshotWriter> {
        let rows = tempfile::tempfile_in(path.parent().unwrap_or(path)).at(path)?;
        let out = ContainerWriter::create(path, SNAPSHOT)?;
        let rows = BufWriter::with_capacity(BUFFER_BYTES, rows);
        Ok(SnapshotWriter { number, out, rows, count: 0, path_bytes: 0 })
    }

    /// Adds a file whose path comes before no earlier one's.
    pub fn push(&mut self, file @ &FileEntry { path, traits, .. }: &FileEntry<'_>) -> Result<()> {
        self.out.write(path)?;
        let end = u32::try_from(self.path_bytes as usize + path.len());
        let too_many = |_| std::io::Error::other(TOO_MANY_PATHS);
        (self.path_bytes, self.count) =
            (end.map_err(too_many).at(self.out.path())?, self.count + 1);
        let row = Row {
            path_end: U32::new(self.path_bytes),
            blob: file.blob_record(),
            traits: U16::new(traits),
            stamp: file.stamp_record(),
        };
        self.rows.write_all(row.as_bytes()).at(self.out.path())
    }

    /// Completes the file, waits until it is on disk, and returns its number.
    pub fn finish(self, skips: &[Skip]) -> Result<u32> {
        self.finish_with(skips, None)
    }

    /// Like [`SnapshotWriter::finish`], perhaps for files that were read from a repository.
    pub fn finish_with(self, skips: &[Skip], revisions: Option<&RevisionTable>) -> Result<u32> {
        let path = &self.out.path().to_owned();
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
                links.extend((pass == 0 && segment != 0).then_some([segment, blob, file]));
            }
            out.end_section();
        }

        links.sort();
        links
            .iter()
            .try_for_each(|&[_, blob, file]| out.write([blob, file].map(U32::new).as_bytes()))?;
        out.end_section();
        let mut end = 0;
        for of_segment in links.chunk_by(|a, b| a[0] == b[0]) {
            end += of_segment.len() as u32;
            out.write([of_segment[0][0], end].map(U32::new).as_bytes())?;
        }
        out.end_section();

        out.section(&encode_skips(skips))?;
        revisions.map(|table| table.write(&mut out)).transpose()?;
        out.finish_and_sync().map(|()| self.number)
    }
}

pub(crate) fn encode_skips(skips: &[Skip]) -> Vec<u8> {
    let mut listed = Vec::new();
    for skip in skips {
        listed.push(skip.reason as u8);
        varint::push_bytes(&mut listed, &skip.path);
        varint::push_bytes(&mut listed, skip.detail.as_bytes());
    }
    listed
}
