//! ripgrep's JSON messages.

use std::time::Duration;

use base64::Engine;
use bstr::ByteSlice;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use srcdex_api::grep::GrepFile;

use crate::output::Output;

#[derive(Serialize)]
#[serde(tag = "type", content = "data", rename_all = "lowercase")]
enum Message<'a> {
    Begin { path: Data<'a> },
    Match(Line<'a>),
    Context(Line<'a>),
    End { path: Data<'a>, binary_offset: Option<u64>, stats: Statistics },
    Summary { elapsed_total: Elapsed, stats: Statistics },
}

#[derive(Serialize)]
struct Line<'a> {
    path: Data<'a>,
    lines: Data<'a>,
    line_number: usize,
    absolute_offset: usize,
    submatches: Vec<Submatch<'a>>,
}

#[derive(Serialize)]
struct Submatch<'a> {
    r#match: Data<'a>,
    start: usize,
    end: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Data<'a> {
    Text(&'a str),
    /// In Base64, for what is not UTF-8.
    Bytes(String),
}

fn data(bytes: &[u8]) -> Data<'_> {
    str::from_utf8(bytes)
        .map_or_else(|_| Data::Bytes(base64::prelude::BASE64_STANDARD.encode(bytes)), Data::Text)
}

#[derive(Clone, Copy, Default)]
struct Elapsed(Duration);

impl Serialize for Elapsed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Elapsed(time) = self;
        let mut object = serializer.serialize_struct("Elapsed", 3)?;
        object.serialize_field("secs", &time.as_secs())?;
        object.serialize_field("nanos", &time.subsec_nanos())?;
        object.serialize_field("human", &format!("{:.6}s", time.as_secs_f64()))?;
        object.end()
    }
}

/// Totals over the files that match. Only the summary has a time: files are not timed singly.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Statistics {
    elapsed: Elapsed,
    searches: usize,
    searches_with_match: usize,
    bytes_searched: usize,
    bytes_printed: usize,
    matched_lines: usize,
    matches: usize,
}

impl Statistics {
    pub fn add(&mut self, other: Statistics) {
        self.searches += other.searches;
        self.searches_with_match += other.searches_with_match;
        self.bytes_searched += other.bytes_searched;
        self.bytes_printed += other.bytes_printed;
        self.matched_lines += other.matched_lines;
        self.matches += other.matches;
    }
}

pub fn push_file(output: &mut Output, path: &[u8], file: &GrepFile) -> Statistics {
    let start = output.buffer.len();
    let mut stats = Statistics {
        searches: 1,
        searches_with_match: 1,
        bytes_searched: file.length,
        ..Default::default()
    };
    output.json(&Message::Begin { path: data(path) });
    for line in &file.lines {
        let text = file.text(line);
        let matches = file.matches(line);
        let submatches = matches.iter().map(|range| Submatch {
            r#match: data(&text[range.clone()]),
            start: range.start,
            end: range.end,
        });
        let message = Line {
            path: data(path),
            lines: data(text),
            line_number: line.number,
            absolute_offset: line.offsets.start,
            submatches: submatches.collect(),
        };
        if line.is_context {
            output.json(&Message::Context(message));
        } else {
            output.json(&Message::Match(message));
            stats.matched_lines += text.lines_with_terminator().count();
            stats.matches += matches.len();
        }
    }
    stats.bytes_printed = output.buffer.len() - start;
    output.json(&Message::End { path: data(path), binary_offset: None, stats });
    stats
}

pub fn push_summary(output: &mut Output, stats: Statistics, elapsed: Duration) {
    let stats = Statistics { elapsed: Elapsed(elapsed), ..stats };
    output.json(&Message::Summary { elapsed_total: stats.elapsed, stats });
}
