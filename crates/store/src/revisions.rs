//! Which revisions have each file of a snapshot that was read from a repository.
//!
//! Such a snapshot has a path once for each content that it has in some revision, the newest first.
//! Revisions are numbered from the oldest, so that most files are in one run of them. A file's runs
//! are varint pairs: the gap since the last run's end, and the length.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use srcdex_vcs::ObjectId;
use zerocopy::IntoBytes;
use zerocopy::little_endian::U32;

use crate::container::ContainerWriter;
use crate::error::Result;
use crate::varint;

/// A branch or tag, or `HEAD`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexedRevision {
    /// As users write it: `main`, `origin/main`, `v1.0`. A branch named like a tag is `heads/NAME`.
    pub name: String,
    /// `refs/tags/v1.0`, or `HEAD`.
    pub full_name: String,
    /// The commit that it pointed at when it was indexed.
    pub commit: ObjectId,
    /// When that commit was made, in seconds since 1970.
    pub time: i64,
}

/// The revisions of a snapshot being written.
#[derive(Default)]
pub struct RevisionTable {
    revisions: Vec<IndexedRevision>,
    ends: Vec<U32>,
    runs: Vec<u8>,
}

impl RevisionTable {
    /// `revisions` come oldest first.
    pub fn new(revisions: Vec<IndexedRevision>) -> RevisionTable {
        RevisionTable { revisions, ..RevisionTable::default() }
    }

    /// Records which revisions have the next file. The runs are ascending and disjoint.
    pub fn push(&mut self, runs: impl IntoIterator<Item = Range<u32>>) {
        let mut end = 0;
        for run in runs {
            varint::push(&mut self.runs, run.start - std::mem::replace(&mut end, run.end));
            varint::push(&mut self.runs, run.end - run.start);
        }
        self.ends.push(U32::new(self.runs.len() as u32));
    }

    pub(crate) fn write(&self, out: &mut ContainerWriter) -> Result<()> {
        out.json_section(&self.revisions)?;
        out.write(U32::ZERO.as_bytes())?;
        out.section(self.ends.as_bytes())?;
        out.section(&self.runs)
    }
}

/// Decodes the runs in `bytes`, up to the first that exceeds `count` revisions.
pub(crate) fn runs(mut bytes: &[u8], count: usize) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + varint::take(&mut bytes)? as usize;
        end = start + varint::take(&mut bytes)? as usize;
        (end <= count).then_some(start..end)
    })
}
