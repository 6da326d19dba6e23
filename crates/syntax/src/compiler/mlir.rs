//! MLIR. Each dialect has its own syntax, so only the patterns that they share are recognised.
//!
//! Numbered values are left out, as in LLVM IR.

use super::builder::{AnalysisBuilder, Name};
use crate::scan::{self, byte, text_start};
use crate::{Analysis, Kind, RegionKind, Span};

const SYMBOL_PUNCTUATION: [u8; 3] = *b"_.$";
const VALUE_PUNCTUATION: [u8; 4] = *b"_.$-";

pub(super) fn analyse(text: &[u8]) -> Analysis {
    let builder = AnalysisBuilder::new(text);
    let mut reader = Reader { text, builder, bodies: Vec::new(), depth: 0 };
    let mut at = scan::space_end(text, text_start(text));
    while at < text.len() {
        let head_end = reader.statement(at);
        at = scan::space_end(text, reader.rest_of_line(head_end));
    }
    reader.close_open_bodies(text.len());
    reader.builder.analysis
}

/// The body of a symbol, whose `}` has not been seen yet.
struct Body {
    index: usize,
    container: Option<u32>,
    /// How many braces are open outside it.
    depth: u32,
    in_function: bool,
}

struct Reader<'a> {
    text: &'a [u8],
    builder: AnalysisBuilder<'a>,
    bodies: Vec<Body>,
    depth: u32,
}

impl Reader<'_> {
    fn container(&self) -> Option<u32> {
        self.bodies.last()?.container
    }

    fn in_function(&self) -> bool {
        self.bodies.last().is_some_and(|body| body.in_function)
    }

    /// Reads what only the start of a line can hold, and returns its end.
    fn statement(&mut self, at: usize) -> usize {
        let text = self.text;
        match text[at] {
            // This line separates a test's inputs, and some do not balance on purpose.
            b'/' if self.is_separator(at) => self.close_open_bodies(at),
            b'#' | b'!' => {
                if let Some(name) = Name::at(text, at + 1, VALUE_PUNCTUATION)
                    && name.next_non_blank(text) == b'='
                {
                    self.builder.open(at, name.trimmed(text), Kind::Alias, None);
                }
            }
            b'^' => return self.block(at),
            b'a'..=b'z' | b'A'..=b'Z' => return self.operation(at),
            _ => {}
        }
        at
    }

    /// Whether the line at `at` holds only the marker that separates a test's inputs.
    fn is_separator(&self, at: usize) -> bool {
        let line = &self.text[at..scan::line_end(self.text, at)];
        line.trim_ascii_end() == b"// -----"
    }

    fn block(&mut self, caret: usize) -> usize {
        let text = self.text;
        let Some(name) = Name::at(text, caret + 1, VALUE_PUNCTUATION) else { return caret };
        let next = scan::blanks_end(text, name.end);
        if !matches!(byte(text, next), b':' | b'(') {
            return caret;
        }
        self.builder.open(caret, name.trimmed(text), Kind::Block, self.container());
        if text[next] == b'(' { self.arguments(next, self.container()) } else { next }
    }

    /// Reads the head of an operation without results, if it is `NAME WORD... @SYMBOL`.
    fn operation(&mut self, start: usize) -> usize {
        let text = self.text;
        let operation_end = scan::name_end(text, start, SYMBOL_PUNCTUATION);
        let sigil = scan::name_end(text, operation_end, *b"_ \t\"");
        if byte(text, sigil) != b'@' {
            return start;
        }
        let kind = symbol_kind(&text[start..operation_end], self.in_function());
        let (Some(kind), Some(name)) = (kind, Name::at(text, sigil + 1, SYMBOL_PUNCTUATION)) else {
            return start;
        };
        let index = self.builder.open(start, name.trimmed(text), kind, self.container());
        let container = self.builder.container(index);
        let mut at = name.end;
        let open = scan::space_end(text, at);
        if kind == Kind::Function && byte(text, open) == b'(' {
            at = self.arguments(open, container);
            self.builder.set_signature(index, open, at);
        }
        let (end, resume) = self.head_end(at);
        if byte(text, resume) == b'{' {
            let in_function = kind == Kind::Function || self.in_function();
            self.bodies.push(Body { index, container, depth: self.depth, in_function });
        } else if kind == Kind::Function {
            let definitions = &mut self.builder.analysis.definitions;
            definitions.truncate(index + 1);
            definitions[index].kind = Kind::Prototype;
        }
        self.builder.extend(index, end);
        resume
    }

    /// Defines the values in the brackets that open at `open`, and returns their end.
    fn arguments(&mut self, open: usize, container: Option<u32>) -> usize {
        let text = self.text;
        let mut at = open + 1;
        let mut depth = 1;
        while depth > 0 {
            let stop = scan::next_of(text, at, *b"()%/\"\n\r");
            at = stop + 1;
            match byte(text, stop) {
                b'(' => depth += 1,
                b')' => depth -= 1,
                b'%' => {
                    if let Some(name) =
                        Name::at(text, at, VALUE_PUNCTUATION).filter(|name| !name.is_number(text))
                    {
                        self.builder.define(name.trimmed(text), Kind::Argument, container);
                    }
                }
                b'/' => at = self.slash(stop),
                b'"' => at = self.quoted(stop),
                _ if self.starts_top_level(stop) => return stop,
                _ => at = scan::space_end(text, stop),
            }
        }
        at
    }

    /// Returns the end of a symbol's head, and where to continue: at its body, if it has one.
    fn head_end(&mut self, mut at: usize) -> (usize, usize) {
        let text = self.text;
        let mut end = at;
        let mut depth = 0u32;
        let stop = loop {
            let stop = scan::next_of(text, at, *b"(){}<>/\"\n\r");
            let before = text[at..stop].trim_ascii_end();
            if !before.is_empty() {
                end = at + before.len();
            }
            at = stop + 1;
            match byte(text, stop) {
                b'{' if depth == 0 && !before.ends_with(b"attributes") => break stop,
                b'}' if depth == 0 => break stop,
                b'>' if text[stop - 1] == b'-' => at = scan::space_end(text, at),
                b'<' | b'>' if byte(text, at) == b'=' => {}
                b'(' | b'{' | b'<' => depth += 1,
                b')' | b'}' | b'>' => depth = depth.saturating_sub(1),
                b'/' => at = self.slash(stop),
                b'"' => at = self.quoted(stop),
                _ if self.starts_top_level(stop) => break stop,
                _ => {
                    at = scan::space_end(text, stop);
                    if depth == 0 && !continues_head(text, at) {
                        break stop;
                    }
                }
            }
            if matches!(text[stop], b')' | b'}' | b'>' | b'"') {
                end = at;
            }
        };
        (end, stop)
    }

    /// Whether what follows the line end at `at` is top-level code, even if brackets are still
    /// open.
    fn starts_top_level(&self, at: usize) -> bool {
        let next_line = &self.text[scan::space_end(self.text, at)..];
        next_line.is_empty()
            || next_line.starts_with(b"// -----")
            || next_line.starts_with(b"func.func ")
    }

    fn rest_of_line(&mut self, mut at: usize) -> usize {
        let text = self.text;
        loop {
            let stop = scan::next_of(text, at, *b"\n\r%{}/\"");
            at = stop + 1;
            match byte(text, stop) {
                b'%' => at = self.values(stop),
                b'/' => at = self.slash(stop),
                b'"' => at = self.quoted(stop),
                b'{' => self.depth += 1,
                b'}' => {
                    self.depth = self.depth.saturating_sub(1);
                    if let Some(body) = self.bodies.pop_if(|body| body.depth >= self.depth) {
                        self.builder.extend(body.index, at);
                    }
                }
                _ => return stop,
            }
        }
    }

    /// Steps over the list of values at `start`, which are defined if `=` follows: an operation's
    /// results, or a loop's variables.
    fn values(&mut self, start: usize) -> usize {
        let text = self.text;
        let count_before = self.builder.analysis.definitions.len();
        let mut at = start;
        while byte(text, at) == b'%' {
            let Some(name) = Name::at(text, at + 1, VALUE_PUNCTUATION) else { break };
            if !name.is_number(text) {
                self.builder.define(name.trimmed(text), Kind::Local, self.container());
            }
            at = name.end;
            if byte(text, at) == b':' {
                at += 1 + text[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            }
            at = scan::blanks_end(text, at);
            if byte(text, at) == b',' {
                at = scan::blanks_end(text, at + 1);
            }
        }
        let next = scan::blanks_end(text, at + usize::from(byte(text, at) == b')'));
        if byte(text, next) != b'=' || byte(text, next + 1) == b'=' {
            self.builder.analysis.definitions.truncate(count_before);
        }
        at.max(start + 1)
    }

    fn slash(&mut self, at: usize) -> usize {
        if byte(self.text, at + 1) == b'/' { self.builder.line_comment(at) } else { at + 1 }
    }

    /// Steps over quotes. They hold a string, unless it is a symbol or a generic operation.
    fn quoted(&mut self, quote: usize) -> usize {
        let text = self.text;
        let end = match scan::quoted_end(text, quote) {
            Ok(end) => end,
            Err(end) => return self.builder.region(quote, end, RegionKind::String),
        };
        let content = &text[quote + 1..end - 1];
        if text[..quote].ends_with(b"sym_name = ")
            && !content.is_empty()
            && !content.contains(&b'\\')
        {
            self.builder.define(Span::new(quote + 1, end - 1), Kind::Operation, self.container());
        } else if !text[..quote].ends_with(b"@") && byte(text, scan::blanks_end(text, end)) != b'('
        {
            self.builder.region(quote, end, RegionKind::String);
        }
        end
    }

    fn close_open_bodies(&mut self, limit: usize) {
        let end = self.text[..limit].trim_ascii_end().len();
        for body in self.bodies.drain(..) {
            self.builder.extend(body.index, end);
        }
        self.depth = 0;
    }
}

/// Whether the line at `at` continues a symbol's head, rather than starting an operation.
fn continues_head(text: &[u8], at: usize) -> bool {
    match &text[at..scan::name_end(text, at, SYMBOL_PUNCTUATION)] {
        b"" => matches!(text[at..], [b'{' | b'-' | b'(' | b':' | b'=', ..] | [b'/', b'/', ..]),
        word => matches!(word, b"attributes" | b"kernel" | b"workgroup" | b"private"),
    }
}

/// The kind of symbol that `operation` defines, or `None` if it only refers to one.
fn symbol_kind(operation: &[u8], in_function: bool) -> Option<Kind> {
    const USES: [&str; 8] =
        ["call", "invoke", "include", "launch", "global_", "declare_func", "Entry", "Execution"];
    let mnemonic = operation.rsplit(|&byte| byte == b'.').next()?;
    match mnemonic {
        b"func" | b"named_sequence" | b"subgraph" => Some(Kind::Function),
        b"module" => Some(Kind::Module),
        b"global" | b"GlobalVariable" | b"variable" => Some(Kind::Variable),
        _ if in_function || mnemonic == operation => None,
        _ if USES.iter().any(|start| mnemonic.starts_with(start.as_bytes())) => None,
        _ => Some(Kind::Operation),
    }
}
