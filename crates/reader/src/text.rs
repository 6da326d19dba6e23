//! A blob's text, decompressed only where it is looked at.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use srcdex_api::search::ReadStats;
use srcdex_store::SkipReason;
use srcdex_store::segment::{Blob, Chunk, Decompressor, Segment, View};
use srcdex_syntax::{Analysis, Decoding, Definition, RegionKind};

use crate::{File, Index, Result};

const CHUNKS_PER_READ: usize = 64;
/// Most texts fit, so that a reader seldom replaces its buffer.
const MIN_BUFFER_BYTES: usize = 128 << 10;

/// One thread's reusable buffers for reading texts.
#[derive(Default)]
pub struct TextReader {
    decompressor: Decompressor,
    /// Each loaded chunk at its own offset. The rest is left over from other texts.
    buffer: Vec<u8>,
    loaded: FixedBitSet,
    /// What it has read so far.
    pub work: ReadStats,
    /// For putting short texts together, and for windows.
    pub scratch: Vec<u8>,
}

impl TextReader {
    /// Runs `read` with `buffer` as the text buffer, and returns the buffer with the result.
    pub fn with_buffer<T>(
        &mut self,
        buffer: Vec<u8>,
        read: impl FnOnce(&mut TextReader) -> T,
    ) -> (T, Vec<u8>) {
        let original = std::mem::replace(&mut self.buffer, buffer);
        (read(self), std::mem::replace(&mut self.buffer, original))
    }
}

/// One view of a blob. Its chunks are numbered from 0, and its offsets are the text's own.
pub struct Text<'a> {
    segment: &'a Segment,
    /// The record of the text.
    pub blob: Blob,
    /// The segment's number for chunk 0.
    pub first_chunk: usize,
    chunks: &'a [Chunk],
    length: usize,
    reader: &'a mut TextReader,
    /// The analysis that was read last.
    analysis: Option<Analysis>,
    /// The offsets that it covers.
    analysed: Range<usize>,
}

impl<'a> Text<'a> {
    /// Decompresses nothing yet.
    pub fn open(
        segment: &'a Segment,
        blob: Blob,
        view: View,
        reader: &'a mut TextReader,
    ) -> Result<Text<'a>> {
        let text = Text::open_for_windows(segment, blob, view, reader)?;
        if text.reader.buffer.len() < text.length {
            // Fresh zeroed memory costs nothing until it is touched; resizing would touch it all.
            text.reader.buffer = vec![0; text.length.next_power_of_two().max(MIN_BUFFER_BYTES)];
        }
        text.reader.loaded.clear();
        text.reader.loaded.grow(text.chunks.len());
        Ok(text)
    }

    /// Like [`Text::open`], for a text whose bytes are read only through [`Text::window`].
    pub fn open_for_windows(
        segment: &'a Segment,
        blob: Blob,
        view: View,
        reader: &'a mut TextReader,
    ) -> Result<Text<'a>> {
        let range = blob.chunks(view);
        let length = blob.bytes(view);
        let chunks = segment.chunks(range.clone())?;
        let first_chunk = range.start;
        Ok(Text {
            segment,
            blob,
            first_chunk,
            chunks,
            length,
            reader,
            analysis: None,
            analysed: 0..0,
        })
    }

    /// In bytes.
    #[inline]
    pub fn length(&self) -> usize {
        self.length
    }

    /// The numbers of its chunks.
    #[inline]
    pub fn all_chunks(&self) -> Range<usize> {
        0..self.chunks.len()
    }

    /// Which of this text's chunks are in `set`, which has a bit for each chunk of the segment.
    pub fn chunks_in<'s>(&self, set: &'s FixedBitSet) -> impl Iterator<Item = usize> + use<'s> {
        let first = self.first_chunk;
        self.all_chunks().filter(move |chunk| set.contains(first + chunk))
    }

    /// The offsets of a run of chunks.
    #[inline]
    pub fn extent(&self, chunks: Range<usize>) -> Range<usize> {
        let offset = |chunk| self.chunks.get(chunk).map_or(self.length, Chunk::offset);
        offset(chunks.start)..offset(chunks.end)
    }

    /// The number of line feeds before a chunk.
    #[inline]
    pub fn lines_before(&self, chunk: usize) -> usize {
        self.chunks[chunk].lines_before()
    }

    /// The chunk that holds `offset`.
    #[inline]
    pub fn chunk_at(&self, offset: usize) -> usize {
        self.chunks.partition_point(|chunk| chunk.offset() <= offset).saturating_sub(1)
    }

    /// Makes a run of chunks readable, and returns its offsets.
    pub fn load(&mut self, chunks: Range<usize>) -> Result<Range<usize>> {
        let mut start = chunks.start;
        while start < chunks.end {
            let wanted = (start..chunks.end).take(CHUNKS_PER_READ);
            let run =
                start..start + wanted.take_while(|&chunk| !self.reader.loaded.put(chunk)).count();
            start = run.end.max(start + 1);
            if !run.is_empty() {
                let extent = self.extent(run.clone());
                let TextReader { decompressor, buffer, work, .. } = &mut *self.reader;
                work.chunks += run.len() as u64;
                work.text_bytes += extent.len() as u64;
                // An invalid extent gives an empty buffer, which the segment reports as damage.
                let destination = buffer[..self.length].get_mut(extent).unwrap_or_default();
                let numbers = self.first_chunk + run.start..self.first_chunk + run.end;
                self.segment.read_chunks(numbers, decompressor, destination)?;
            }
        }
        Ok(self.extent(chunks))
    }

    /// The bytes of a run of chunks, which the next window replaces. Unlike [`Text::load`], it uses
    /// the same memory each time, which stays in the processor's cache.
    pub fn window(&mut self, chunks: Range<usize>) -> Result<&[u8]> {
        let extent = self.extent(chunks.clone());
        let length = extent.len().min(self.length);
        let mut window = std::mem::take(&mut self.reader.scratch);
        window.resize(window.len().max(length), 0);
        for start in chunks.clone().step_by(CHUNKS_PER_READ) {
            let run = start..chunks.end.min(start + CHUNKS_PER_READ);
            let Range { start, end } = self.extent(run.clone());
            let within = start.wrapping_sub(extent.start)..end.wrapping_sub(extent.start);
            let numbers = self.first_chunk + run.start..self.first_chunk + run.end;
            let destination = window[..length].get_mut(within).unwrap_or_default();
            self.segment.read_chunks(numbers, &mut self.reader.decompressor, destination)?;
        }
        self.reader.work.chunks += chunks.len() as u64;
        self.reader.work.text_bytes += length as u64;
        self.reader.scratch = window;
        Ok(&self.reader.scratch[..length])
    }

    /// The bytes at `offsets`, loaded if need be.
    pub fn read(&mut self, offsets: Range<usize>) -> Result<&[u8]> {
        if !offsets.is_empty() && offsets.end <= self.length {
            self.load(self.chunk_at(offsets.start)..self.chunk_at(offsets.end - 1) + 1)?;
        }
        Ok(self.bytes().get(offsets).unwrap_or_default())
    }

    /// The whole text, of which only the loaded chunks mean anything.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.reader.buffer[..self.length]
    }

    /// An analysis that covers at least `offsets`.
    pub fn into_analysis(self, offsets: Range<usize>) -> Result<Analysis> {
        Ok(self.segment.analysis(&self.blob, offsets, &mut self.reader.decompressor)?)
    }

    /// [`Text::bytes`], and an analysis that covers at least `offsets`.
    pub fn annotated(&mut self, offsets: Range<usize>) -> Result<(&[u8], &Analysis)> {
        let is_covered = self.analysed.start <= offsets.start && offsets.end <= self.analysed.end;
        let analysis = match self.analysis.take() {
            Some(analysis) if is_covered => analysis,
            _ => {
                self.analysed = Segment::analysis_extent(offsets);
                let decompressor = &mut self.reader.decompressor;
                self.segment.analysis(&self.blob, self.analysed.clone(), decompressor)?
            }
        };
        Ok((&self.reader.buffer[..self.length], self.analysis.insert(analysis)))
    }
}

impl Index {
    /// A file's original bytes, if the index holds them all.
    pub fn stored_bytes(&self, file: File<'_>) -> Result<Option<Vec<u8>>> {
        let Some(content) = self.content(file.id)? else { return Ok(None) };
        let blob = content.blob()?;
        let (mark, view): (&[u8], _) = match blob.decoding {
            Decoding::Verbatim => (b"", View::Text),
            Decoding::BomRemoved => ("\u{feff}".as_bytes(), View::Text),
            Decoding::Legacy | Decoding::Utf16 => (b"", View::Original),
            Decoding::Unpacked => return Ok(None),
        };
        let size = file.project.snapshot.stamp(file.id.file as usize)?.size;
        if (mark.len() + blob.bytes(view)) as u64 != size
            && file.project.skip_covering(file.path)?.is_some_and(|skip| {
                matches!(skip.reason, SkipReason::BinaryTail | SkipReason::BinarySource)
            })
        {
            return Ok(None);
        }
        let mut reader = TextReader::default();
        let mut text = Text::open(content.segment, blob, view, &mut reader)?;
        Ok(Some([mark, text.read(0..text.length())?].concat()))
    }
}

/// The kind of the region that holds `offset`, or `None` for code.
#[inline]
pub fn region_at(analysis: &Analysis, offset: usize) -> Option<RegionKind> {
    let next = analysis.regions.partition_point(|region| region.span.range().end <= offset);
    let region = analysis.regions.get(next)?;
    (region.span.range().start <= offset).then_some(region.kind)
}

/// The definitions and declarations whose names start within `offsets`.
pub fn definitions_starting_in(
    analysis: &Analysis,
    offsets: Range<usize>,
) -> impl Iterator<Item = &Definition> {
    let start = |definition: &Definition| definition.span.range().start;
    let first = analysis.definitions.partition_point(|next| start(next) < offsets.start);
    analysis.definitions[first..].iter().take_while(move |next| start(next) < offsets.end)
}

/// `line` without its LF, CRLF or CR.
#[inline]
pub fn trim_terminator(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// The offset after each line terminator of `text`: LF, CRLF or a lone CR.
pub fn line_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    let ends_line = |&at: &usize| text[at] == b'\n' || text.get(at + 1) != Some(&b'\n');
    memchr::memchr2_iter(b'\n', b'\r', text).filter(ends_line).map(|at| at + 1)
}

/// The start of the line that holds `offset`, where only line feeds end lines.
#[inline]
pub fn line_start(text: &[u8], offset: usize) -> usize {
    memchr::memrchr(b'\n', &text[..offset]).map_or(0, |line_feed| line_feed + 1)
}

/// The end of that line, after its line feed.
#[inline]
pub fn line_end(text: &[u8], offset: usize) -> usize {
    memchr::memchr(b'\n', &text[offset..]).map_or(text.len(), |line_feed| offset + line_feed + 1)
}
