//! `printed:`: finding the format string that printed a message.
//!
//! The postings of the message's words bound how much of it a chunk's strings can explain. Chunks
//! are read from the highest bound down, until none can come near the best format so far.

mod formats;
mod message;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};

use srcdex_reader::text::{Text, TextReader};
use srcdex_reader::{Error, FileId, Index, Result, file_traits, parallel};

use self::formats::formats_in;
use self::message::{Fit, Message};
use super::{ScoredFile, Search};
use crate::names::chunks_quoting;
use crate::work::cost;

/// A format is listed if it explains this share of what the best does.
const MIN_SHARE: f32 = 0.7;
const MAX_MESSAGE_BYTES: usize = 4096;
/// How many chunks are read before the best so far is looked at again. It doubles each time.
const FIRST_BATCH: usize = 16;
/// How far beyond its chunk a format may reach.
const MARGIN_BYTES: usize = 1024;
/// Between equal formats, that of a test or of generated code comes last.
const SOURCE_BONUS: f32 = 0.05;

pub(super) struct Printed {
    message: Message,
    /// For each chunk of each segment: the bytes of the message's words that its strings have.
    bounds: Vec<Vec<u16>>,
}

/// A format that fits, and where it is written.
struct Printer {
    fit: Fit,
    written: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
struct Chunk {
    bound: u16,
    position: usize,
    number: usize,
}

impl Printed {
    pub fn look_up(
        index: &Index,
        text: &str,
        includes_segment: impl Fn(usize) -> bool + Sync,
    ) -> Result<Printed> {
        if text.len() > MAX_MESSAGE_BYTES {
            return Err(Error::Query(format!(
                "`printed:` takes one message, of {MAX_MESSAGE_BYTES} bytes at most"
            )));
        }
        let message = Message::new(text);
        let mut weights = BTreeMap::<&[u8], u16>::new();
        message.words().for_each(|word| *weights.entry(word).or_default() += word.len() as u16);
        if weights.is_empty() {
            return Err(Error::Query(
                "`printed:` needs a word of three letters or more; `text:` finds any text".into(),
            ));
        }
        let segments = index.segments();
        let threads = index.threads_for(segments.len() * weights.len() * cost::LOOKUP);
        let bounds = parallel::map(threads, segments.len(), |position| {
            let mut bounds = Vec::new();
            for (word, weight) in weights.iter().filter(|_| includes_segment(position)) {
                index.check_cancelled()?;
                let chunks = chunks_quoting(&segments[position], word)?;
                bounds.resize(bounds.len().max(chunks.last().map_or(0, |last| last + 1)), 0);
                chunks.into_iter().for_each(|chunk| bounds[chunk] += weight);
            }
            Ok(bounds)
        })?;
        Ok(Printed { message, bounds })
    }

    /// The formats that fit and touch `chunk`, which is numbered within `text`.
    fn printers_in(&self, text: &mut Text<'_>, chunk: usize) -> Result<Vec<Printer>> {
        let own = text.load(chunk..chunk + 1)?;
        let window =
            own.start.saturating_sub(MARGIN_BYTES)..text.bytes().len().min(own.end + MARGIN_BYTES);
        text.read(window.clone())?;
        let (bytes, analysis) = text.annotated(window.clone())?;
        let formats = formats_in(bytes, &analysis.regions, window).into_iter();
        let touching =
            formats.filter(|format| format.written.iter().any(|part| own.contains(&part.start)));
        Ok(touching
            .filter_map(|format| {
                Some(Printer { fit: self.message.fit(&format)?, written: format.written })
            })
            .collect())
    }

    /// Where the best formats of a text in the segment at `position` are written, the best first.
    pub fn marks(&self, position: usize, text: &mut Text<'_>) -> Result<Vec<Vec<Range<usize>>>> {
        let bound = |chunk: usize| {
            self.bounds[position].get(text.first_chunk + chunk).copied().unwrap_or(0)
        };
        let mut chunks: Vec<(u16, usize)> =
            text.all_chunks().map(|chunk| (bound(chunk), chunk)).collect();
        chunks.sort_by_key(|&(bound, _)| Reverse(bound));
        let mut printers: Vec<Printer> = Vec::new();
        let mut floor = 1.0_f32;
        for (bound, chunk) in chunks {
            if f32::from(bound) < floor {
                break;
            }
            let found = self.printers_in(text, chunk)?;
            floor = found.iter().map(|printer| floor_of(printer.fit)).fold(floor, f32::max);
            printers.extend(found);
        }
        printers.retain(|printer| printer.fit.word_bytes as f32 >= floor);
        printers.sort_by(|a, b| {
            b.fit.score.total_cmp(&a.fit.score).then(a.written[0].start.cmp(&b.written[0].start))
        });
        Ok(printers.into_iter().map(|printer| printer.written).collect())
    }
}

/// The fewest bytes of words that another format must explain, once one has this fit.
fn floor_of(fit: Fit) -> f32 {
    MIN_SHARE * fit.score.min(fit.word_bytes as f32)
}

impl Search<'_> {
    /// The files with the best formats, of those that the rest of the query selects, in no order.
    /// Also the fewest bytes of words that those explain.
    pub(super) fn printers(&self, printed: &Printed) -> Result<(Vec<ScoredFile>, f32)> {
        let mut chunks: Vec<Chunk> = Vec::new();
        for (position, bounds) in printed.bounds.iter().enumerate() {
            let likely = bounds.iter().enumerate().filter(|(_, bound)| **bound > 0);
            chunks.extend(likely.map(|(number, &bound)| Chunk { bound, position, number }));
        }
        chunks.sort_by_key(|chunk| Reverse(chunk.bound));
        let mut found: Vec<(FileId, Fit)> = Vec::new();
        let mut floor = self.context.map_or(1.0, |context| context.printed_floor.max(1.0));
        let mut unread = &chunks[..];
        let mut batch_size = FIRST_BATCH;
        while !unread.is_empty() {
            let (batch, rest) = unread.split_at(batch_size.min(unread.len()));
            let files = self.files_of(batch)?;
            let read =
                |reader: &mut TextReader, task: usize| self.best_fit(printed, files[task], reader);
            self.in_order(
                self.index.threads_for(files.len() * cost::LISTING),
                files.len(),
                read,
                |fit| {
                    found.extend(fit);
                    ControlFlow::Continue(())
                },
            )?;
            floor = found.iter().map(|&(_, fit)| floor_of(fit)).fold(floor, f32::max);
            unread = &rest[..rest.partition_point(|chunk| f32::from(chunk.bound) >= floor)];
            batch_size *= 2;
        }
        found.retain(|(_, fit)| fit.word_bytes as f32 >= floor);
        found.sort_by(|(a, a_fit), (b, b_fit)| a.cmp(b).then(b_fit.score.total_cmp(&a_fit.score)));
        found.dedup_by_key(|(file, _)| *file);
        let scored = found.into_iter().map(|(file, fit)| {
            let is_source =
                file_traits::is_source(self.project(file).snapshot.traits(file.file as usize)?);
            Ok(ScoredFile { file, score: fit.score + if is_source { SOURCE_BONUS } else { 0.0 } })
        });
        Ok((scored.collect::<Result<_>>()?, floor))
    }

    /// Each file that has one of `chunks`, with that chunk's number in its segment.
    fn files_of(&self, chunks: &[Chunk]) -> Result<Vec<(FileId, usize)>> {
        let mut by_segment = vec![Vec::new(); self.index.segments().len()];
        chunks.iter().for_each(|chunk| by_segment[chunk.position].push(chunk.number));
        by_segment.iter_mut().for_each(|numbers| numbers.sort_unstable());
        let mut files = Vec::new();
        for &project in &self.projects {
            for links in project.snapshot.links()? {
                let position = self.index.segment_position(project, &links)?;
                let numbers = &by_segment[position];
                if numbers.is_empty() {
                    continue;
                }
                let owners = self.index.segments()[position].chunk_owners()?;
                let blobs: Vec<u32> = owners.blobs_of(numbers.iter().copied()).collect();
                links.visit(&blobs, |blob, file| {
                    let own = owners.chunks_of(blob);
                    let within =
                        numbers[numbers.partition_point(|&number| number < own.start)..].iter();
                    files.extend(
                        within
                            .take_while(|&&number| number < own.end)
                            .map(|&number| (project.id(file), number)),
                    );
                    Result::Ok(())
                })?;
            }
        }
        Ok(files)
    }

    fn best_fit(
        &self,
        printed: &Printed,
        (file, chunk): (FileId, usize),
        reader: &mut TextReader,
    ) -> Result<Option<(FileId, Fit)>> {
        let selection =
            self.score(&self.project(file), file.file as usize, self.index.content(file)?, reader)?;
        let Some(content) = selection.and(self.index.content(file)?) else { return Ok(None) };
        let mut text = content.text(reader)?;
        let chunk = chunk - text.first_chunk;
        let fits = printed.printers_in(&mut text, chunk)?.into_iter().map(|printer| printer.fit);
        Ok(fits.max_by(|a, b| a.score.total_cmp(&b.score)).map(|fit| (file, fit)))
    }
}
