//! Machine IR: YAML documents, each a function, after an optional module of LLVM IR.

use super::builder::{AnalysisBuilder, Name};
use super::llvm_ir;
use crate::scan::{self, byte, text_start};
use crate::{Analysis, Kind, Span};

pub(super) fn analyse(text: &[u8]) -> Analysis {
    let builder = AnalysisBuilder::new(text);
    let mut reader = Reader { text, builder, document: Document::default() };
    let mut at = scan::space_end(text, text_start(text));
    while at < text.len() {
        at = scan::space_end(text, reader.line(at));
    }
    reader.end_document(text.len());
    reader.builder.analysis
}

#[derive(Default)]
struct Document {
    /// The offset of the document's `---`, or else of its first key.
    start: Option<usize>,
    /// The indentation of the top-level keys.
    indent: Option<usize>,
    function: Option<usize>,
    container: Option<u32>,
}

struct Reader<'a> {
    text: &'a [u8],
    builder: AnalysisBuilder<'a>,
    document: Document,
}

impl Reader<'_> {
    /// Reads the line whose first visible byte is at `at`, and returns its end.
    fn line(&mut self, at: usize) -> usize {
        let text = self.text;
        match text[at] {
            b';' | b'#' => return self.builder.line_comment(at),
            b'-' | b'.' if is_marker(text, at) => return self.marker(at),
            b'b' if text[at..].starts_with(b"bb.") => self.block(at),
            _ if self.document.function.is_none() => return self.header_line(at),
            _ => {}
        }
        self.rest_of_line(at)
    }

    /// Reads `---` or `...`, and any module that it starts.
    fn marker(&mut self, at: usize) -> usize {
        let text = self.text;
        if text[at] == b'.' {
            self.end_document(at + 3);
            return self.rest_of_line(at);
        }
        self.end_document(at);
        let bar = scan::blanks_end(text, at + 3);
        if byte(text, bar) != b'|' {
            self.document.start = Some(at);
            return self.rest_of_line(at);
        }
        let mut end = bar;
        while end < text.len() && !is_marker(text, end) {
            end = scan::space_end(text, scan::line_end(text, end));
        }
        llvm_ir::read_module(&text[..end], bar + 1, &mut self.builder);
        end
    }

    /// Reads a line that precedes the document's `name:` key, or that holds it.
    fn header_line(&mut self, at: usize) -> usize {
        let text = self.text;
        let indent = at - scan::line_start(text, at).max(text_start(text));
        let start = *self.document.start.get_or_insert(at);
        if indent > *self.document.indent.get_or_insert(indent) || !text[at..].starts_with(b"name:")
        {
            return self.rest_of_line(at);
        }
        let value = scan::blanks_end(text, at + "name:".len());
        let (first, end) = match byte(text, value) {
            quote @ (b'"' | b'\'') => {
                (value + 1, scan::next_of(text, value + 1, [quote, b'\n', b'\r']))
            }
            _ => (value, scan::next_of(text, value, *b" \t\n\r")),
        };
        if first == end {
            return self.rest_of_line(at);
        }
        let name = Name { span: Span::new(first, end), end }.trimmed(text);
        let index = self.builder.open(start, name, Kind::Function, None);
        self.document.function = Some(index);
        self.document.container = self.builder.container(index);
        self.rest_of_line(end + usize::from(matches!(byte(text, end), b'"' | b'\'')))
    }

    fn end_document(&mut self, limit: usize) {
        if let Some(index) = std::mem::take(&mut self.document).function {
            self.builder.extend_before(index, limit);
        }
    }

    /// Defines `bb.2.loop:` as `bb.2`, which is how branches name it.
    fn block(&mut self, at: usize) {
        let number = at + "bb.".len();
        let digits = self.text[number..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        if digits > 0 {
            let name = Span::new(at, number + digits);
            self.builder.define(name, Kind::Block, self.document.container);
        }
    }

    /// Defines the virtual registers between `at` and an instruction's `=`.
    fn results(&mut self, at: usize, equals: usize) {
        let text = &self.text[..equals];
        for sigil in memchr::memchr_iter(b'%', &text[at..]) {
            let name = at + sigil + 1;
            let end = scan::name_end(self.text, name, *b"_-");
            if end > name {
                self.builder.define(Span::new(name, end), Kind::Register, self.document.container);
            }
        }
    }

    fn rest_of_line(&mut self, start: usize) -> usize {
        let text = self.text;
        let mut at = start;
        loop {
            let stop = scan::next_of(text, at, *b"\n\r=;#\"/");
            at = match byte(text, stop) {
                b'=' => {
                    if at == start {
                        self.results(start, stop);
                    }
                    stop + 1
                }
                b'#' if !matches!(text[..stop], [.., b' ' | b'\t']) => stop + 1,
                b';' | b'#' => self.builder.line_comment(stop),
                b'"' => llvm_ir::quoted(text, stop, &mut self.builder),
                b'/' if byte(text, stop + 1) == b'*' => self.builder.slash(text, stop),
                b'/' => stop + 1,
                _ => return stop,
            };
        }
    }
}

/// Whether `---` or `...` starts a line at `at`.
fn is_marker(text: &[u8], at: usize) -> bool {
    matches!(text[at..], [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..])
        && (at == text_start(text) || matches!(text[at - 1], b'\n' | b'\r'))
}
