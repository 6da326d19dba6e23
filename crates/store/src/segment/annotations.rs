//! A blob's analysis, in pages, so that a listing reads only the part around its lines.
//!
//! Page `n` describes the 32 KiB of text from `n * 32768`: the regions that overlap it, the scope
//! that is open at its start, and the definitions whose names start in it. It is a varint of its size
//! and a frame, with no dictionary, of 15 columns. Each is a varint length, then varints of one meaning, which
//! compress far better together than in records:
//!
//! ```text
//! for each region:      0 gap since the previous one's end, 1 length, 2 kind
//! for each definition:  3 kind, 4 flags, 5 distance from the previous name's start, 6 name length,
//!                       7 extent before the name, 8 extent from the name's start
//!     if flags & 1:     9 signature's gap after the name, 10 its length
//!     if flags & 2:     11 container, counted back
//!     if flags & 4:     12 spelling, after its length
//! for each container:   13 kind, 14 name after its length
//! ```
//!
//! A page's containers are listed in the order of their first use, and column 11 counts back from
//! those used so far: 0 is a new one, and 1 the latest.

use std::ops::Range;

use srcdex_syntax::{Analysis, Container, Definition, Kind, Region, RegionKind, Span};

use super::{Blob, Decompressor, Segment, View};
use crate::error::Result;
use crate::varint::{push, push_bytes, take, take_bytes};

const PAGE_BYTES: usize = 32 * 1024;
const HAS_SIGNATURE: u32 = 1;
const HAS_CONTAINER: u32 = 2;
const HAS_SPELLING: u32 = 4;

const COLUMNS: usize = 15;
const REGIONS: usize = 0;
const REGION_KINDS: usize = 2;
const KINDS: usize = 3;
const FLAGS: usize = 4;
const NAMES: usize = 5;
const BEFORE_NAMES: usize = 7;
const FROM_NAMES: usize = 8;
const SIGNATURES: usize = 9;
const CONTAINERS: usize = 11;
const SPELLINGS: usize = 12;
const CONTAINER_KINDS: usize = 13;
const CONTAINER_NAMES: usize = 14;

/// A page being written. One writer serves a whole segment, to reuse its buffers.
#[derive(Default)]
pub(super) struct PageWriter {
    columns: [Vec<u8>; COLUMNS],
    /// The analysis's containers that the page uses.
    containers: Vec<u32>,
    page: Vec<u8>,
}

impl PageWriter {
    /// Calls `emit` with each page, uncompressed, of the analysis of a text of `text_bytes`.
    pub fn encode(
        &mut self,
        analysis: &Analysis,
        text_bytes: usize,
        mut emit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut regions = &analysis.regions[..];
        let mut definitions = &analysis.definitions[..];
        let mut scopes = analysis.scopes().peekable();
        for start in (0..text_bytes as u32).step_by(PAGE_BYTES) {
            let end = start + PAGE_BYTES as u32;
            regions = &regions[regions.partition_point(|region| region.span.end <= start)..];
            let mut previous = 0;
            for Region { span, kind } in regions.iter().take_while(|region| region.span.start < end)
            {
                self.push_span(REGIONS, previous, *span);
                push(&mut self.columns[REGION_KINDS], *kind as u32);
                previous = span.end;
            }

            while scopes.next_if(|scope| scope.extent.end <= start).is_some() {}
            let open = scopes.peek().copied().filter(|scope| scope.span.start < start);
            let count = definitions.partition_point(|definition| definition.span.start < end);
            let on_page = definitions.split_off(..count).unwrap_or_default();
            previous = 0;
            for definition in open.into_iter().chain(on_page) {
                self.push_definition(definition, previous);
                previous = definition.span.start;
            }

            for index in self.containers.drain(..) {
                let container = &analysis.containers[index as usize];
                push(&mut self.columns[CONTAINER_KINDS], container.kind as u32);
                push_bytes(&mut self.columns[CONTAINER_NAMES], container.name.as_bytes());
            }
            self.page.clear();
            for column in &mut self.columns {
                push_bytes(&mut self.page, column);
                column.clear();
            }
            emit(&self.page)?;
        }
        Ok(())
    }

    /// Writes to `column` and the next one.
    #[inline]
    fn push_span(&mut self, column: usize, base: u32, span: Span) {
        push(&mut self.columns[column], span.start.wrapping_sub(base));
        push(&mut self.columns[column + 1], span.end.wrapping_sub(span.start));
    }

    fn push_definition(&mut self, definition: &Definition, previous: u32) {
        let Definition { span, spelling, kind, extent, signature, container } = definition;
        let flag = |present: bool, flag: u32| if present { flag } else { 0 };
        let flags = flag(signature.is_some(), HAS_SIGNATURE)
            | flag(container.is_some(), HAS_CONTAINER)
            | flag(spelling.is_some(), HAS_SPELLING);
        push(&mut self.columns[KINDS], *kind as u32);
        push(&mut self.columns[FLAGS], flags);
        self.push_span(NAMES, previous, *span);
        push(&mut self.columns[BEFORE_NAMES], span.start.saturating_sub(extent.start));
        push(&mut self.columns[FROM_NAMES], extent.end.saturating_sub(span.start));
        if let Some(signature) = signature {
            self.push_span(SIGNATURES, span.end, *signature);
        }
        if let Some(container) = container {
            let distance = self.containers.iter().rev().position(|used| used == container);
            self.containers.extend(distance.is_none().then_some(container));
            push(&mut self.columns[CONTAINERS], distance.map_or(0, |back| back as u32 + 1));
        }
        if let Some(spelling) = spelling {
            push_bytes(&mut self.columns[SPELLINGS], spelling.as_bytes());
        }
    }
}

/// What is left to read of each column of a page.
struct PageReader<'a> {
    columns: [&'a [u8]; COLUMNS],
}

impl PageReader<'_> {
    /// Adds a page to `analysis`. What starts before `from` is skipped, since earlier pages had it.
    fn decode(mut page: &[u8], from: u32, analysis: &mut Analysis) -> Option<()> {
        use RegionKind::{Comment, Include, Keyword, Markup, String};
        let mut reader = PageReader { columns: [&[]; COLUMNS] };
        for column in &mut reader.columns {
            *column = take_bytes(&mut page)?;
        }
        let mut previous = 0;
        analysis.regions.reserve(reader.columns[REGION_KINDS].len());
        while !reader.columns[REGION_KINDS].is_empty() {
            let span = reader.span(REGIONS, previous)?;
            let kind = *[Comment, String, Include, Keyword, Markup]
                .get(reader.number(REGION_KINDS)? as usize)?;
            analysis.regions.extend((span.start >= from).then_some(Region { span, kind }));
            previous = span.end;
        }
        let mut containers = analysis.containers.len() as u32;
        previous = 0;
        analysis.definitions.reserve(reader.columns[FLAGS].len());
        while !reader.columns[FLAGS].is_empty() {
            let definition = reader.definition(previous, &mut containers)?;
            previous = definition.span.start;
            analysis.definitions.extend((previous >= from).then_some(definition));
        }
        while analysis.containers.len() < containers as usize {
            let kind = reader.kind(CONTAINER_KINDS)?;
            analysis.containers.push(Container { kind, name: reader.text(CONTAINER_NAMES)? });
        }
        Some(())
    }

    /// `containers` is the number of containers seen so far.
    fn definition(&mut self, previous: u32, containers: &mut u32) -> Option<Definition> {
        let kind = self.kind(KINDS)?;
        let flags = self.number(FLAGS)?;
        let span = self.span(NAMES, previous)?;
        let extent = Span {
            start: span.start.checked_sub(self.number(BEFORE_NAMES)?)?,
            end: span.start.checked_add(self.number(FROM_NAMES)?)?,
        };
        let mut definition = Definition::new(span, kind, extent);
        if flags & HAS_SIGNATURE != 0 {
            definition.signature = Some(self.span(SIGNATURES, span.end)?);
        }
        if flags & HAS_CONTAINER != 0 {
            let back = self.number(CONTAINERS)?;
            definition.container = Some(containers.checked_sub(back)?);
            *containers += u32::from(back == 0);
        }
        if flags & HAS_SPELLING != 0 {
            definition.spelling = Some(self.text(SPELLINGS)?.into());
        }
        Some(definition)
    }

    #[inline]
    fn number(&mut self, column: usize) -> Option<u32> {
        take(&mut self.columns[column])
    }

    #[inline]
    fn span(&mut self, column: usize, base: u32) -> Option<Span> {
        let start = base.wrapping_add(self.number(column)?);
        Some(Span { start, end: start.checked_add(self.number(column + 1)?)? })
    }

    fn kind(&mut self, column: usize) -> Option<Kind> {
        Kind::from_code(self.number(column)?.try_into().ok()?)
    }

    fn text(&mut self, column: usize) -> Option<String> {
        String::from_utf8(take_bytes(&mut self.columns[column])?.to_vec()).ok()
    }
}

impl Segment {
    /// Widens a range of text to the one that [`Segment::analysis`] describes at the same cost.
    pub fn analysis_extent(text: Range<usize>) -> Range<usize> {
        text.start / PAGE_BYTES * PAGE_BYTES..text.end.next_multiple_of(PAGE_BYTES)
    }

    /// The part of a blob's analysis that covers a range of its text, with the scope that is open
    /// there.
    pub fn analysis(
        &self,
        blob: &Blob,
        text: Range<usize>,
        decompressor: &mut Decompressor,
    ) -> Result<Analysis> {
        let mut analysis = Analysis { shortfall: blob.shortfall, ..Analysis::default() };
        let Some(first_page) = blob.first_page else { return Ok(analysis) };
        let pages =
            text.start / PAGE_BYTES..text.end.min(blob.bytes(View::Text)).div_ceil(PAGE_BYTES);
        let malformed = || self.file.damaged("a page of annotations is malformed");
        let mut bytes = Vec::new();
        for page in pages.clone() {
            let from = if page == pages.start { 0 } else { page * PAGE_BYTES };
            self.read_page(first_page + page, decompressor, &mut bytes)?;
            PageReader::decode(&bytes, from as u32, &mut analysis).ok_or_else(malformed)?;
        }
        Ok(analysis)
    }
}
