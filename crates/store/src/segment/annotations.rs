//! A blob's analysis, in pages, so that a listing reads only the part around its lines.
//!
//! Page `n` describes the 32 KiB of text from `n * 32768`: the regions that overlap it, the scope
//! that is open at its start, and the definitions whose names start in it. It is a zstd frame, with
//! no dictionary, of varints:
//!
//! ```text
//! count, then for each region:      gap since the previous one's end, length, kind
//! count, then for each definition:  kind, flags, distance from the previous name's start,
//!                                   name length, extent before the name, extent after it,
//!                                   if flags & 1: signature's gap after the name, its length
//!                                   if flags & 2: container, as its position in this page
//!                                   if flags & 4: spelling, after its length
//! count, then for each container:   kind, name after its length
//! ```

use std::ops::Range;

use srcdex_syntax::{Analysis, Container, Definition, Kind, Region, RegionKind, Span};

use super::{Blob, Decompressor, Segment, View};
use crate::error::Result;
use crate::varint::{push, push_bytes, take, take_bytes};

const PAGE_BYTES: usize = 32 * 1024;
const HAS_SIGNATURE: u32 = 1;
const HAS_CONTAINER: u32 = 2;
const HAS_SPELLING: u32 = 4;

/// Calls `emit` with each page, uncompressed, of the analysis of a text of `text_bytes`.
pub(super) fn encode(
    analysis: &Analysis,
    text_bytes: usize,
    mut emit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let (mut regions, mut definitions) = (&analysis.regions[..], &analysis.definitions[..]);
    let mut scopes = analysis.scopes().peekable();
    let (mut page, mut containers) = (Vec::new(), Vec::new());
    for start in (0..text_bytes as u32).step_by(PAGE_BYTES) {
        let end = start + PAGE_BYTES as u32;
        page.clear();
        regions = &regions[regions.partition_point(|region| region.span.end <= start)..];
        let overlapping = &regions[..regions.partition_point(|region| region.span.start < end)];
        push(&mut page, overlapping.len() as u32);
        let mut previous = 0;
        for Region { span, kind } in overlapping {
            push_span(&mut page, previous, *span);
            push(&mut page, *kind as u32);
            previous = span.end;
        }

        while scopes.next_if(|scope| scope.extent.end <= start).is_some() {}
        let open = scopes.peek().copied().filter(|scope| scope.span.start < start);
        let own;
        (own, definitions) =
            definitions.split_at(definitions.partition_point(|d| d.span.start < end));
        push(&mut page, own.len() as u32 + u32::from(open.is_some()));
        containers.clear();
        previous = 0;
        for definition in open.into_iter().chain(own) {
            push_definition(&mut page, definition, previous, &mut containers);
            previous = definition.span.start;
        }

        push(&mut page, containers.len() as u32);
        for container in containers.iter().map(|&index| &analysis.containers[index as usize]) {
            push(&mut page, container.kind as u32);
            push_bytes(&mut page, container.name.as_bytes());
        }
        emit(&page)?;
    }
    Ok(())
}

fn push_span(page: &mut Vec<u8>, base: u32, span: Span) {
    push(page, span.start.wrapping_sub(base));
    push(page, span.end.wrapping_sub(span.start));
}

fn take_span(input: &mut &[u8], base: u32) -> Option<Span> {
    let start = base.wrapping_add(take(input)?);
    Some(Span { start, end: start.checked_add(take(input)?)? })
}

fn push_definition(
    page: &mut Vec<u8>,
    definition: &Definition,
    previous: u32,
    containers: &mut Vec<u32>,
) {
    let Definition { span, spelling, kind, extent, signature, container } = definition;
    let flag = |present: bool, flag: u32| if present { flag } else { 0 };
    push(page, *kind as u32);
    push(
        page,
        flag(signature.is_some(), HAS_SIGNATURE)
            | flag(container.is_some(), HAS_CONTAINER)
            | flag(spelling.is_some(), HAS_SPELLING),
    );
    push_span(page, previous, *span);
    push(page, span.start.saturating_sub(extent.start));
    push(page, extent.end.saturating_sub(span.end));
    if let Some(signature) = signature {
        push_span(page, span.end, *signature);
    }
    if let Some(container) = container {
        let position =
            containers.iter().rposition(|known| known == container).unwrap_or_else(|| {
                containers.push(*container);
                containers.len() - 1
            });
        push(page, position as u32);
    }
    if let Some(spelling) = spelling {
        push_bytes(page, spelling.as_bytes());
    }
}

fn take_kind(input: &mut &[u8]) -> Option<Kind> {
    Kind::from_code(take(input)?.try_into().ok()?)
}

fn take_text(input: &mut &[u8]) -> Option<String> {
    String::from_utf8(take_bytes(input)?.to_vec()).ok()
}

fn take_definition(input: &mut &[u8], previous: u32, first_container: u32) -> Option<Definition> {
    let (kind, flags) = (take_kind(input)?, take(input)?);
    let span = take_span(input, previous)?;
    let extent = Span {
        start: span.start.checked_sub(take(input)?)?,
        end: span.end.checked_add(take(input)?)?,
    };
    let mut definition =
        Definition { span, spelling: None, kind, extent, signature: None, container: None };
    if flags & HAS_SIGNATURE != 0 {
        definition.signature = Some(take_span(input, span.end)?);
    }
    if flags & HAS_CONTAINER != 0 {
        definition.container = Some(first_container.checked_add(take(input)?)?);
    }
    if flags & HAS_SPELLING != 0 {
        definition.spelling = Some(take_text(input)?.into());
    }
    Some(definition)
}

/// Adds a page to `analysis`, leaving out what starts before `from`, which earlier pages gave.
fn decode(mut page: &[u8], from: u32, analysis: &mut Analysis) -> Option<()> {
    use RegionKind::{Comment, Include, Keyword, String};
    let input = &mut page;
    let mut previous = 0;
    for _ in 0..take(input)? {
        let span = take_span(input, previous)?;
        let kind = *[Comment, String, Include, Keyword].get(take(input)? as usize)?;
        analysis.regions.extend((span.start >= from).then_some(Region { span, kind }));
        previous = span.end;
    }
    previous = 0;
    for _ in 0..take(input)? {
        let definition = take_definition(input, previous, analysis.containers.len() as u32)?;
        previous = definition.span.start;
        analysis.definitions.extend((previous >= from).then_some(definition));
    }
    for _ in 0..take(input)? {
        analysis.containers.push(Container { kind: take_kind(input)?, name: take_text(input)? });
    }
    Some(())
}

impl Segment {
    /// Widens a range of text to the one that [`Segment::analysis`] describes at the same cost.
    pub fn analysis_extent(text: Range<usize>) -> Range<usize> {
        text.start / PAGE_BYTES * PAGE_BYTES..text.end.next_multiple_of(PAGE_BYTES)
    }

    /// The part of a blob's analysis that bears on a range of its text, with the scope open there.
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
            decode(&bytes, from as u32, &mut analysis).ok_or_else(malformed)?;
        }
        let known = |index: u32| (index as usize) < analysis.containers.len();
        let sound =
            analysis.definitions.iter().all(|definition| definition.container.is_none_or(known));
        if sound { Ok(analysis) } else { Err(malformed()) }
    }
}
