//! A printed message, and how well a format explains it.

use std::ops::Range;

use bstr::ByteSlice;
use srcdex_syntax::words::{self, TokenKind};

use super::formats::{Format, Gap, push_normalised};

/// Shorter words are in too many strings to find any, and count only to break ties.
const MIN_WORD_BYTES: usize = 3;
/// What a byte of a format is worth that is in no such word.
const PUNCTUATION: f32 = 0.25;
/// What a byte costs that the message lacks, as one of another version may.
const MISSING: f32 = 1.5;
/// For a placeholder whose value is of another kind, and for text after the format's end.
const MISFIT: f32 = 0.2;

pub(super) struct Message {
    text: Vec<u8>,
    /// The words that are looked up, ascending.
    words: Vec<Range<usize>>,
}

/// How much of a message a format explains.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    /// The bytes of the message's words that are constant in the format. The index bounds this.
    pub word_bytes: u32,
    pub score: f32,
}

impl Message {
    pub fn new(printed: &str) -> Message {
        let mut text = Vec::new();
        printed.trim().bytes().for_each(|byte| push_normalised(&mut text, byte));
        let tokens = words::tokens(&text).filter(|token| token.kind == TokenKind::Word);
        let words =
            tokens.map(words::Token::range).filter(|word| word.len() >= MIN_WORD_BYTES).collect();
        Message { text, words }
    }

    /// Each word, as often as it occurs.
    pub fn words(&self) -> impl Iterator<Item = &[u8]> {
        self.words.iter().map(|word| &self.text[word.clone()])
    }

    /// `None` unless the message has most of the format's text, in order.
    pub fn fit(&self, format: &Format) -> Option<Fit> {
        let mut end = None;
        let mut word_bytes = 0;
        let mut matched = 0;
        let mut missing = 0;
        let mut misfits = 0_u16;
        for (position, piece) in format.pieces.iter().enumerate() {
            let mut wanted = &piece.text[..];
            // A log trims its lines, and a value may be padded or empty.
            if position == 0 || wanted.trim_ascii().is_empty() {
                wanted = wanted.trim_ascii_start();
            }
            if position + 1 == format.pieces.len() {
                wanted = wanted.trim_ascii_end();
            }
            let from = end.unwrap_or(0);
            let find = |wanted: &[u8]| {
                Some(from + self.text[from..].find(wanted)?)
                    .map(|start| start..start + wanted.len())
            };
            let Some(found) = find(wanted).or_else(|| find(wanted.trim_ascii())) else {
                missing += wanted.len();
                continue;
            };
            let value =
                if wanted.is_empty() { &self.text[from..] } else { &self.text[from..found.start] };
            let is_number = |value: &[u8]| {
                value
                    .trim_ascii()
                    .trim_start_with(|c| c == '-')
                    .first()
                    .is_some_and(u8::is_ascii_digit)
            };
            misfits += u16::from(piece.before == Gap::Number && end.is_some() && !is_number(value));
            misfits +=
                u16::from(wanted.is_empty() && piece.before != Gap::None && value.is_empty());
            let inside =
                self.words.iter().filter(|word| found.start <= word.start && word.end <= found.end);
            word_bytes += inside.map(Range::len).sum::<usize>();
            matched += found.len();
            end = if wanted.is_empty() { end } else { Some(found.end) };
        }
        let is_closed = format.pieces.last().is_some_and(|last| !last.text.trim_ascii().is_empty());
        misfits += u16::from(is_closed && end != Some(self.text.len()));
        let score = word_bytes as f32 + PUNCTUATION * (matched - word_bytes) as f32
            - MISSING * missing as f32
            - MISFIT * f32::from(misfits);
        (word_bytes > 0 && score > 0.0 && missing * 2 < matched)
            .then_some(Fit { word_bytes: word_bytes as u32, score })
    }
}
