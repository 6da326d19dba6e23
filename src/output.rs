//! Writing to standard output and standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::{ControlFlow, Range};

use anstyle::{Reset, Style};
use anyhow::Result;
use bstr::ByteSlice;
use serde::Serialize;
use srcdex_resident::Stream;

use crate::console::Console;

/// Output is buffered up to this size, unless it goes to a terminal.
const BUFFER_BYTES: usize = 32 * 1024;

/// The reader of standard output has exited, which is not a failure.
#[derive(Debug, thiserror::Error)]
#[error("the output was closed")]
pub struct PipeClosed;

/// What a failed write to standard output means for the command.
pub fn write_error(error: io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => PipeClosed.into(),
        _ => anyhow::Error::new(error).context("cannot write the output"),
    }
}

/// Writes a line to standard error. A failure is ignored, since it cannot be reported.
pub fn eprint_line(line: impl Display) {
    let mut bytes = Vec::new();
    for line in line.to_string().split('\n') {
        push_sanitized(&mut bytes, line.as_bytes());
        bytes.push(b'\n');
    }
    let _ = Console::current().write(Stream::Stderr, &bytes);
}

/// Writes a line to standard error, after the program's name.
pub fn warn(message: impl Display) {
    eprint_line(format!("srcdex: {message}"));
}

/// Writes all of a command's output, unchanged.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut output = Output::new(ColorChoice::Never);
    output.raw(bytes);
    output.finish()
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

/// The colours of ripgrep and git.
pub mod style {
    use anstyle::{AnsiColor, Style};

    pub const PATH: Style = AnsiColor::Magenta.on_default();
    pub const NUMBER: Style = AnsiColor::Green.on_default();
    pub const MATCH: Style = AnsiColor::Red.on_default().bold();
    pub const DIM: Style = Style::new().dimmed();
    pub const COMMIT: Style = AnsiColor::Yellow.on_default();
    pub const ADDED: Style = AnsiColor::Green.on_default();
    pub const REMOVED: Style = AnsiColor::Red.on_default();
    pub const HUNK: Style = AnsiColor::Cyan.on_default();
}

/// Buffered standard output. [`Output::finish`] reports its first error, so that a callback which
/// cannot fail can write to it.
pub struct Output {
    pub buffer: Vec<u8>,
    pub is_terminal: bool,
    pub is_colored: bool,
    /// That of [`Output::marked`].
    pub match_style: Style,
    /// Whether each item is written at once.
    pub is_line_buffered: bool,
    console: Console,
    error: Option<io::Error>,
}

impl Output {
    pub fn new(color: ColorChoice) -> Output {
        let console = Console::current();
        let is_terminal = console.is_terminal;
        let is_colored = color == ColorChoice::Always
            || color == ColorChoice::Auto && is_terminal && console.allows_color;
        Output {
            buffer: Vec::new(),
            is_terminal,
            is_colored,
            match_style: style::MATCH,
            is_line_buffered: is_terminal,
            console,
            error: None,
        }
    }

    /// Appends bytes that are safe for a terminal.
    pub fn raw(&mut self, bytes: impl AsRef<[u8]>) {
        self.buffer.extend_from_slice(bytes.as_ref());
    }

    /// Appends untrusted text: unchanged for a program, and sanitised for a terminal.
    pub fn text(&mut self, text: impl AsRef<[u8]>) {
        if self.is_terminal {
            push_sanitized(&mut self.buffer, text.as_ref())
        } else {
            self.raw(text)
        }
    }

    pub fn line(&mut self, text: impl AsRef<[u8]>) {
        self.text(text);
        self.raw("\n");
    }

    pub fn styled(&mut self, style: Style, text: impl AsRef<[u8]>) {
        if !self.is_colored || text.as_ref().is_empty() {
            return self.text(text);
        }
        // Like ripgrep, it resets the style before it sets one. Writing to memory cannot fail.
        let _ = write!(self.buffer, "{Reset}{style}");
        self.text(text);
        let _ = write!(self.buffer, "{Reset}");
    }

    pub fn number(&mut self, number: usize) {
        self.styled(style::NUMBER, itoa::Buffer::new().format(number));
    }

    /// Appends the part `shown` of `text`, and highlights the `marks` in it.
    pub fn marked(&mut self, text: &[u8], shown: Range<usize>, marks: &[Range<usize>]) {
        let mut written = shown.start;
        let marks = if self.is_colored && !self.match_style.is_plain() { marks } else { &[] };
        let marks = &marks[marks.partition_point(|mark| mark.end <= shown.start)..];
        let marks = &marks[..marks.partition_point(|mark| mark.start < shown.end)];
        for touching in marks.chunk_by(|a, b| a.end == b.start) {
            let start = touching[0].start.max(written);
            let end = touching[touching.len() - 1].end.min(shown.end);
            self.text(&text[written..start]);
            self.styled(self.match_style, &text[start..end]);
            written = end;
        }
        self.text(&text[written..shown.end]);
    }

    /// Appends `value` as one line of JSON.
    pub fn json(&mut self, value: &impl Serialize) {
        serde_json::to_writer(&mut self.buffer, value).expect("plain data serialises to memory");
        self.raw("\n");
    }

    /// Flushes the buffer if that is due, and breaks once a write has failed.
    pub fn end_item(&mut self) -> ControlFlow<()> {
        if self.is_line_buffered || self.buffer.len() >= BUFFER_BYTES {
            self.flush();
        }
        if self.error.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn finish(mut self) -> Result<()> {
        self.flush();
        self.error.map_or(Ok(()), |error| Err(write_error(error)))
    }

    fn flush(&mut self) {
        if self.error.is_none() {
            if self.is_terminal {
                self.buffer = with_json_escapes(&self.buffer);
            }
            self.error = self.console.write(Stream::Stdout, &self.buffer).err();
        }
        self.buffer.clear();
    }
}

/// Appends `text`, with printable symbols in place of control characters.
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

/// Escapes the Unicode controls, which `serde_json` leaves in strings, for a terminal.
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
