//! Writing to standard output and standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::ops::{ControlFlow, Range};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use serde::Serialize;

/// Output is held back until there is this much, unless someone is watching.
const BUFFER_BYTES: usize = 32 * 1024;

/// The reader of standard output has left, which is no failure.
#[derive(Debug)]
pub struct PipeClosed;

impl Display for PipeClosed {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("the output was closed")
    }
}

/// Writes a line to standard error. If that fails, there is nobody left to tell.
pub fn eprint_line(line: impl Display) {
    let mut bytes = Vec::new();
    for line in line.to_string().split('\n') {
        push_sanitized(&mut bytes, line.as_bytes());
        bytes.push(b'\n');
    }
    let _ = io::stderr().write_all(&bytes);
}

/// A [`eprint_line`] under the program's name.
pub fn warn(message: impl Display) {
    eprint_line(format_args!("srcdex: {message}"));
}

/// Standard output. It remembers its first error, so that it can serve as a search's consumer.
pub struct Output {
    pending: Vec<u8>,
    is_terminal: bool,
    error: Option<io::Error>,
}

impl Output {
    pub fn new() -> Output {
        Output { pending: Vec::new(), is_terminal: io::stdout().is_terminal(), error: None }
    }

    pub fn write(&mut self, bytes: &[u8]) -> ControlFlow<()> {
        self.pending.extend_from_slice(bytes);
        if self.is_terminal || self.pending.len() >= BUFFER_BYTES {
            self.flush();
        }
        if self.error.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Writes the last bytes, and reports any error so far.
    pub fn finish(mut self, bytes: &[u8]) -> Result<()> {
        self.pending.extend_from_slice(bytes);
        self.flush();
        match self.error {
            Some(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                Err(error).context(PipeClosed)
            }
            Some(error) => Err(error).context("cannot write the output"),
            None => Ok(()),
        }
    }

    fn flush(&mut self) {
        if self.error.is_none() {
            if self.is_terminal {
                self.pending = with_json_escapes(&self.pending);
            }
            let mut stdout = io::stdout().lock();
            self.error = stdout.write_all(&self.pending).and_then(|()| stdout.flush()).err();
        }
        self.pending.clear();
    }
}

/// When to use colour.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum ColorChoice {
    Never,
    /// On a terminal, unless NO_COLOR is set
    #[default]
    Auto,
    #[value(alias = "ansi")]
    Always,
}

/// What a piece of output is. The colours are ripgrep's and git's.
#[derive(Clone, Copy)]
pub enum Style {
    Path,
    Number,
    Match,
    Aside,
    Commit,
    Added,
    Removed,
    Hunk,
}

/// Renders text for standard output.
#[derive(Clone, Copy)]
pub struct Painter {
    pub is_terminal: bool,
    colored: bool,
}

impl Painter {
    pub fn new(choice: ColorChoice) -> Painter {
        let is_terminal = io::stdout().is_terminal();
        let refused = || {
            std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
                || std::env::var_os("TERM").is_some_and(|term| term == "dumb")
        };
        let colored = choice == ColorChoice::Always
            || choice == ColorChoice::Auto && is_terminal && !refused();
        Painter { is_terminal, colored }
    }

    pub fn is_colored(self) -> bool {
        self.colored
    }

    /// Text from a file or its name: exact for a program, and harmless for a terminal.
    pub fn text(self, out: &mut Vec<u8>, text: &[u8]) {
        if self.is_terminal { push_sanitized(out, text) } else { out.extend_from_slice(text) }
    }

    pub fn styled(self, out: &mut Vec<u8>, style: Style, text: &[u8]) {
        if !self.colored || text.is_empty() {
            return self.text(out, text);
        }
        out.extend_from_slice(match style {
            Style::Path => b"\x1b[0m\x1b[35m",
            Style::Number => b"\x1b[0m\x1b[32m",
            Style::Match => b"\x1b[0m\x1b[1m\x1b[31m",
            Style::Aside => b"\x1b[0m\x1b[2m",
            Style::Commit => b"\x1b[0m\x1b[33m",
            Style::Added => b"\x1b[0m\x1b[32m",
            Style::Removed => b"\x1b[0m\x1b[31m",
            Style::Hunk => b"\x1b[0m\x1b[36m",
        });
        self.text(out, text);
        out.extend_from_slice(b"\x1b[0m");
    }

    pub fn number(self, out: &mut Vec<u8>, number: usize) {
        self.styled(out, Style::Number, itoa::Buffer::new().format(number).as_bytes());
    }

    /// The part `shown` of `text`, with the parts of `marks` that lie in it as matches.
    pub fn marked(
        self,
        out: &mut Vec<u8>,
        text: &[u8],
        shown: Range<usize>,
        marks: &[Range<usize>],
    ) {
        let mut written = shown.start;
        let marks = &marks[marks.partition_point(|mark| mark.end <= shown.start)..];
        let marks = &marks
            [..if self.colored { marks.partition_point(|mark| mark.start < shown.end) } else { 0 }];
        for touching in marks.chunk_by(|a, b| a.end == b.start) {
            let start = touching[0].start.max(written);
            let end = touching[touching.len() - 1].end.min(shown.end);
            self.text(out, &text[written..start]);
            self.styled(out, Style::Match, &text[start..end]);
            written = end;
        }
        self.text(out, &text[written..shown.end]);
    }
}

/// Appends `text`, with pictures in place of the characters that a terminal would obey.
fn push_sanitized(out: &mut Vec<u8>, text: &[u8]) {
    for c in text.strip_suffix(b"\r").unwrap_or(text).chars() {
        let shown = match c {
            '\t' => c,
            '\0'..='\x1f' => {
                char::from_u32(0x2400 + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            _ if c.is_control() || is_unicode_control(c) => char::REPLACEMENT_CHARACTER,
            _ => c,
        };
        out.extend_from_slice(shown.encode_utf8(&mut [0; 4]).as_bytes());
    }
}

/// The C1 controls, which start escape sequences, and the characters that reorder a line.
fn is_unicode_control(c: char) -> bool {
    matches!(c, '\u{80}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// JSON may hold those characters as they are, and means the same with escapes.
fn with_json_escapes(bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len());
    for (start, end, c) in bytes.char_indices() {
        match is_unicode_control(c) {
            true => out.extend(format!("\\u{:04x}", u32::from(c)).bytes()),
            false => out.extend_from_slice(&bytes[start..end]),
        }
    }
    out
}

/// Appends `value` as one line of JSON.
pub fn push_json(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(&mut *out, value).expect("plain data serialises to memory");
    out.push(b'\n');
}

/// `1 file`, or `2,048 files`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_terminal_gets_no_control_characters() {
        let mut out = Vec::new();
        super::push_sanitized(&mut out, "a\tb\x1b[2J\u{9b}\r".as_bytes());
        assert_eq!(String::from_utf8(out).unwrap(), "a\tb␛[2J\u{fffd}");
    }
}
