//! Writing a file of commits. Texts go to disk as they come; the rest waits in memory.

use foldhash::HashMap;
use srcdex_vcs::{ChangeKind, Commit, ObjectId};
use zerocopy::IntoBytes;
use zerocopy::little_endian::{I64, U32};

use super::file::{BLOCK_COMMITS, push_text};
use super::{CommitsEntry, TermFilter};
use crate::container::ContainerWriter;
use crate::error::{At, Result};
use crate::format::COMMITS;
use crate::{StoreWriter, varint};

const LEVEL: i32 = 3;
/// The estimated overhead of a hash map's entry: its slot, and two allocations.
const ENTRY_BYTES: usize = 112;
/// Keeps every list's offsets within 32 bits.
const MAX_BYTES: usize = 1 << 30;

struct PendingCommit {
    id: ObjectId,
    time: i64,
    parents: Vec<ObjectId>,
    /// Paths are numbered in the order in which they were first seen.
    changes: Vec<PendingChange>,
}

struct PendingChange {
    kind: ChangeKind,
    path: u32,
    from: Option<u32>,
}

struct Postings {
    last: u32,
    deltas: Vec<u8>,
}

/// A file of commits that is being written.
pub struct CommitsBuilder {
    number: u32,
    out: ContainerWriter,
    compressor: zstd::bulk::Compressor<'static>,
    block: Vec<u8>,
    block_ends: Vec<U32>,
    commits: Vec<PendingCommit>,
    paths: HashMap<Box<[u8]>, u32>,
    terms: HashMap<Box<[u8]>, Postings>,
    memory: usize,
    limit: usize,
}

impl CommitsBuilder {
    /// Starts a file, which is full when it takes about `memory` bytes.
    pub fn new(writer: &StoreWriter, memory: usize) -> Result<CommitsBuilder> {
        let (number, out) = writer.new_file(COMMITS)?;
        Ok(CommitsBuilder {
            number,
            compressor: zstd::bulk::Compressor::new(LEVEL).at(&out.path)?,
            out,
            block: Vec::new(),
            block_ends: vec![U32::ZERO],
            commits: Vec::new(),
            paths: HashMap::default(),
            terms: HashMap::default(),
            memory: 0,
            limit: memory.min(MAX_BYTES),
        })
    }

    /// Whether it should be finished.
    pub fn is_full(&self) -> bool {
        self.memory >= self.limit || self.text_bytes() as usize >= MAX_BYTES
    }

    /// Adds a commit.
    pub fn add(&mut self, commit: &Commit) -> Result<()> {
        let changes = commit.changes.iter().map(|change| {
            let from = change.from.as_ref().map(|from| self.path_number(from));
            PendingChange { kind: change.kind, path: self.path_number(&change.path), from }
        });
        let changes: Vec<_> = changes.collect();
        let parents = commit.parents.clone();
        let time = commit.committer.time;
        let heap_bytes = size_of_val(&*changes) + size_of_val(&*parents);
        self.memory += 2 * size_of::<PendingCommit>() + heap_bytes;
        self.commits.push(PendingCommit { id: commit.id, time, parents, changes });
        push_text(&mut self.block, commit);
        if self.commits.len().is_multiple_of(BLOCK_COMMITS) { self.end_block() } else { Ok(()) }
    }

    /// Adds `term` to the commit that was added last.
    pub fn add_term(&mut self, term: &[u8]) {
        let commit = self.commits.len().saturating_sub(1) as u32;
        match self.terms.get_mut(term) {
            Some(postings) if postings.last == commit => {}
            Some(postings) => {
                varint::push(&mut postings.deltas, commit - postings.last);
                postings.last = commit;
                self.memory += 3;
            }
            None => {
                let mut deltas = Vec::new();
                varint::push(&mut deltas, commit);
                self.terms.insert(term.into(), Postings { last: commit, deltas });
                self.memory += term.len() + ENTRY_BYTES;
            }
        }
    }

    /// Completes the file, and waits until it is on disk.
    pub fn finish(mut self) -> Result<CommitsEntry> {
        let full = self.is_full();
        self.end_block()?;
        let CommitsBuilder { number, mut out, block_ends, commits, paths, terms, .. } = self;
        out.end_section();
        out.section(block_ends.as_bytes())?;
        write_graph(&mut out, &commits)?;
        write_changes(&mut out, &commits, paths)?;
        let mut terms = Vec::from_iter(terms);
        terms.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        write_list(&mut out, &terms, |(term, _), item| item.extend_from_slice(term))?;
        write_list(&mut out, &terms, |(_, postings), item| item.extend(&postings.deltas))?;
        out.section(&TermFilter::of(terms.iter().map(|(term, _)| &term[..])).0)?;

        let path = out.path.clone();
        out.finish_and_sync()?;
        let bytes = path.metadata().at(&path)?.len();
        Ok(CommitsEntry { number, commits: commits.len(), bytes, full })
    }

    fn text_bytes(&self) -> u32 {
        self.block_ends.last().map_or(0, |end| end.get())
    }

    fn path_number(&mut self, path: &[u8]) -> u32 {
        if let Some(&number) = self.paths.get(path) {
            return number;
        }
        self.memory += path.len() + ENTRY_BYTES;
        self.paths.insert(path.into(), self.paths.len() as u32);
        self.paths.len() as u32 - 1
    }

    fn end_block(&mut self) -> Result<()> {
        if !self.block.is_empty() {
            let frame = self.compressor.compress(&self.block).at(&self.out.path)?;
            self.out.write(&frame)?;
            self.block_ends.push(U32::new(self.text_bytes() + frame.len() as u32));
            self.block.clear();
        }
        Ok(())
    }
}

/// Sections 2 to 6.
fn write_graph(out: &mut ContainerWriter, commits: &[PendingCommit]) -> Result<()> {
    commits.iter().try_for_each(|commit| out.write(commit.id.as_bytes()))?;
    out.end_section();
    let id_at = |position: &U32| commits[position.get() as usize].id;
    let mut by_id: Vec<U32> = (0..commits.len() as u32).map(U32::new).collect();
    by_id.sort_unstable_by_key(id_at);
    out.section(by_id.as_bytes())?;
    out.records(commits.iter().map(|commit| I64::new(commit.time)))?;
    write_list(out, commits, |commit, item| {
        for parent in &commit.parents {
            match by_id.binary_search_by_key(parent, id_at) {
                Ok(rank) => varint::push(item, by_id[rank].get() + 1),
                Err(_) => item.extend([&[0], parent.as_bytes()].concat()),
            }
        }
    })
}

/// Sections 7 to 11.
fn write_changes(
    out: &mut ContainerWriter,
    commits: &[PendingCommit],
    paths: HashMap<Box<[u8]>, u32>,
) -> Result<()> {
    let mut paths = Vec::from_iter(paths);
    paths.sort_unstable();
    let mut ranks = vec![0; paths.len()];
    (0..).zip(&paths).for_each(|(rank, (_, number))| ranks[*number as usize] = rank);
    write_list(out, commits, |commit, item| {
        for &PendingChange { kind, path, from } in &commit.changes {
            item.push(kind as u8);
            varint::push(item, ranks[path as usize]);
            from.inspect(|&from| varint::push(item, ranks[from as usize]));
        }
    })?;
    write_list(out, &paths, |(path, _), item| item.extend_from_slice(path))?;
    let renames =
        |commit: &PendingCommit| commit.changes.iter().any(|change| change.from.is_some());
    let renaming_commits = (0..).zip(commits).filter(|(_, commit)| renames(commit));
    out.records(renaming_commits.map(|(position, _)| U32::new(position)))
}

fn write_list<T>(
    out: &mut ContainerWriter,
    items: &[T],
    encode: impl Fn(&T, &mut Vec<u8>),
) -> Result<()> {
    let mut offsets = vec![U32::ZERO];
    let mut bytes = Vec::new();
    for item in items {
        bytes.clear();
        encode(item, &mut bytes);
        out.write(&bytes)?;
        offsets.push(offsets[offsets.len() - 1] + bytes.len() as u32);
    }
    out.end_section();
    out.section(offsets.as_bytes())
}
