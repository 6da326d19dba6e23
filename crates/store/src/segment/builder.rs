//! Writing a segment. Content streams to disk; the rest waits in memory until the end.

use srcdex_syntax::{Definition, Language};
use zerocopy::IntoBytes;
use zerocopy::little_endian::U32;

use super::annotations::PageWriter;
use super::blob::{BlobRecord, NewBlob};
use super::content::{self, Compressor};
use super::postings::Roles;
use super::signature::SignatureBuilder;
use super::terms::{RoleCursor, TermCollector};
use super::zstd_frames::PageCompressor;
use super::{Chunk, TableMemory, dictionary, grams, vocabulary_writer};
use crate::container::ContainerWriter;
use crate::error::{At, Result};
use crate::format::SEGMENT;
use crate::{BlobAddress, SegmentEntry, varint};

/// Offsets are 32 bits wide, so a segment takes no new blob once any part of it is this large.
const MAX_SECTION_BYTES: usize = 1 << 30;

/// A segment being written.
pub struct SegmentBuilder {
    number: u32,
    out: ContainerWriter,
    dictionary: Vec<u8>,
    chunk_compressor: Compressor,
    page_compressor: PageCompressor,
    frame_offsets: Vec<U32>,
    chunks: Vec<Chunk>,
    blobs: Vec<BlobRecord>,
    first_chunks: Vec<U32>,
    page_writer: PageWriter,
    pages: Vec<u8>,
    page_offsets: Vec<U32>,
    signatures: SignatureBuilder,
    folded: Vec<u8>,
    terms: TermCollector,
    text_bytes: u64,
}

impl SegmentBuilder {
    pub(crate) fn new(
        number: u32,
        out: ContainerWriter,
        dictionary: &[u8],
        used_memory: Option<TableMemory>,
    ) -> Result<SegmentBuilder> {
        let path = &out.path.clone();
        // An older segment's dictionary is longer, and has its most useful text last.
        let dictionary =
            &dictionary[dictionary.len().saturating_sub(dictionary::DICTIONARY_BYTES)..];
        Ok(SegmentBuilder {
            number,
            out,
            dictionary: dictionary.to_vec(),
            chunk_compressor: Compressor::new(dictionary).at(path)?,
            page_compressor: PageCompressor::new().at(path)?,
            frame_offsets: vec![U32::ZERO],
            chunks: Vec::new(),
            blobs: Vec::new(),
            first_chunks: vec![U32::ZERO],
            page_writer: PageWriter::default(),
            pages: Vec::new(),
            page_offsets: vec![U32::ZERO],
            signatures: SignatureBuilder::new(),
            folded: Vec::new(),
            terms: TermCollector::new(used_memory).at(path)?,
            text_bytes: 0,
        })
    }

    /// Whether it should be finished, to keep within `memory` bytes.
    pub fn is_full(&self, memory: usize) -> bool {
        let tables = self.chunks.len() * 16 + self.blobs.len() * (size_of::<BlobRecord>() + 8);
        let used = self.terms.memory() + self.signatures.memory() + self.pages.len() + tables;
        used >= memory.min(MAX_SECTION_BYTES) || self.frames_end() as usize >= MAX_SECTION_BYTES
    }

    /// Where the next blob will be.
    pub fn next_address(&self) -> BlobAddress {
        BlobAddress { segment: self.number, blob: self.blobs.len() as u32 }
    }

    /// Adds a blob whose text and original are at most 1 GiB together.
    pub fn add(&mut self, blob: &NewBlob<'_>) -> Result<()> {
        let analysis = blob.analysis;
        let first_chunk = self.chunks.len();
        let cursor = RoleCursor::new(&analysis.regions);
        self.add_chunks(blob.text, blob.language, cursor, &analysis.definitions)?;
        let text_chunks = self.chunks.len() - first_chunk;
        self.add_chunks(blob.original, blob.language, RoleCursor::without_roles(), &[])?;

        let annotated = !analysis.regions.is_empty() || !analysis.definitions.is_empty();
        let first_page = annotated.then_some(self.page_offsets.len() - 1);
        if annotated {
            self.page_writer.encode(analysis, blob.text.len(), |page| {
                varint::push(&mut self.pages, page.len() as u32);
                let frame = self.page_compressor.compress(page).at(&self.out.path)?;
                self.pages.extend_from_slice(frame);
                self.page_offsets.push(U32::new(self.pages.len() as u32));
                Ok(())
            })?;
        }
        self.blobs.push(BlobRecord::new(blob, text_chunks, first_page));
        self.first_chunks.push(U32::new(self.chunks.len() as u32));
        self.text_bytes += blob.text.len() as u64;
        Ok(())
    }

    fn add_chunks(
        &mut self,
        text: &[u8],
        language: Language,
        mut cursor: RoleCursor<'_>,
        definitions: &[Definition],
    ) -> Result<()> {
        let mut definitions = definitions.iter().peekable();
        let mut offset = 0;
        let mut lines_before = U32::ZERO;
        for chunk in content::split(text) {
            let frames_end = self.frames_end();
            let frame = self.chunk_compressor.compress(chunk).at(&self.out.path)?;
            self.out.write(frame)?;
            self.frame_offsets.push(U32::new(frames_end + frame.len() as u32));
            self.chunks.push(Chunk { offset: U32::new(offset as u32), lines_before });

            grams::add_grams(chunk, &mut self.folded, &mut self.signatures);
            self.signatures.end_item();
            self.terms.add_tokens(chunk, offset, language, &mut cursor).at(&self.out.path)?;
            if offset > 0 {
                self.terms.add_opening(chunk).at(&self.out.path)?;
            }
            offset += chunk.len();
            lines_before += memchr::memchr_iter(b'\n', chunk).count() as u32;
            while let Some(definition) = definitions.next_if(|d| d.span.range().start < offset) {
                let roles = Roles::of_definition(definition.kind) | Roles::of_language(language);
                self.terms.add(definition.name(text), roles).at(&self.out.path)?;
            }
            self.terms.end_chunk();
        }
        Ok(())
    }

    fn frames_end(&self) -> u32 {
        self.frame_offsets[self.chunks.len()].get()
    }

    /// Completes the file. `full` says that it reached its memory limit.
    pub fn finish(self, full: bool) -> Result<(SegmentEntry, TableMemory)> {
        let (arena, log, mut memory) = self.terms.finish().at(&self.out.path)?;
        let mut by_key: Vec<U32> = (0..self.blobs.len() as u32).map(U32::new).collect();
        by_key.sort_unstable_by_key(|blob| &self.blobs[blob.get() as usize].key);
        let mut out = self.out;
        out.end_section();
        out.section(self.frame_offsets.as_bytes())?;
        out.section(self.chunks.as_bytes())?;
        out.section(&self.dictionary)?;
        out.section(self.blobs.as_bytes())?;
        out.section(self.first_chunks.as_bytes())?;
        out.section(by_key.as_bytes())?;
        out.section(&self.pages)?;
        // Writing the vocabulary needs the memory.
        drop(self.pages);
        out.section(self.page_offsets.as_bytes())?;
        self.signatures.write(&mut out)?;
        let summaries = vocabulary_writer::write(&arena, &log, &mut memory, &mut out)?;
        let in_part = self.blobs.iter().zip(0..).filter(|(record, _)| record.shortfall != 0);
        out.records(in_part.map(|(_, blob)| U32::new(blob)))?;
        out.section(summaries.as_bytes())?;
        out.finish()?;
        let dictionary = dictionary::hash_of(&self.dictionary);
        let entry = SegmentEntry {
            number: self.number,
            dictionary,
            text_bytes: self.text_bytes,
            full,
            version: SEGMENT.version,
        };
        Ok((entry, memory))
    }
}
