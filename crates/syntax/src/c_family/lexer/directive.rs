//! Preprocessor lines, and the assembler macros that headers share with assembly files.
//! Neither yields tokens.

use super::Lexer;
use crate::scan::{self, byte};
use crate::{Definition, Kind, RegionKind, Span};

impl Lexer<'_> {
    /// Reads the directive whose `#` is at `hash` and returns the end of its last line.
    pub(super) fn directive(&mut self, hash: usize) -> usize {
        let text = self.text;
        let name_start = scan::blanks_end(text, hash + 1);
        if !byte(text, name_start).is_ascii_lowercase() {
            return self.rest_of_line(name_start);
        }
        let name_end = scan::word_end(text, name_start);
        self.region(hash, name_end, RegionKind::Keyword);
        let operand = scan::blanks_end(text, name_end);
        match &text[name_start..name_end] {
            b"define" => return self.define(hash, operand),
            b"include" | b"include_next" | b"import" | b"embed" => return self.include(operand),
            b"if" | b"ifdef" | b"ifndef" => self.stream.begin_conditional(is_zero(text, operand)),
            b"else" | b"elif" | b"elifdef" | b"elifndef" => {
                let end = self.rest_of_line(operand);
                // An arm that only holds `#error` must not undo the previous arm's brackets.
                if !starts_with_error(text, end) {
                    self.stream.next_arm(is_zero(text, operand));
                }
                return end;
            }
            b"endif" => self.stream.end_conditional(),
            _ => {}
        }
        self.rest_of_line(operand)
    }

    fn define(&mut self, hash: usize, mut name: usize) -> usize {
        let text = self.text;
        loop {
            let after_gap = match (byte(text, name), byte(text, name + 1)) {
                (b'\\', b'\n' | b'\r') => scan::next_line(text, name + 1),
                (b'/', b'*') => self.comment(name),
                _ => break,
            };
            name = scan::blanks_end(text, after_gap);
        }
        let name_end = scan::word_end(text, name);
        let end = self.rest_of_line(name_end);
        if name_end > name && !text[name].is_ascii_digit() {
            let signature = (byte(text, name_end) == b'(')
                .then(|| memchr::memchr(b')', &text[name_end..end]))
                .flatten()
                .map(|length| Span::new(name_end, name_end + length + 1));
            self.macro_definition(Span::new(name, name_end), Span::new(hash, end), signature);
        }
        end
    }

    #[inline]
    fn macro_definition(&mut self, span: Span, extent: Span, signature: Option<Span>) {
        let definition = Definition { signature, ..Definition::new(span, Kind::Macro, extent) };
        self.analysis.definitions.push(definition);
    }

    fn include(&mut self, target: usize) -> usize {
        let closer = match byte(self.text, target) {
            b'<' => b'>',
            b'"' => b'"',
            _ => return self.rest_of_line(target),
        };
        match memchr::memchr3(closer, b'\n', b'\r', &self.text[target + 1..]) {
            Some(length) if self.text[target + 1 + length] == closer => {
                self.region(target, target + length + 2, RegionKind::Include);
                self.rest_of_line(target + length + 2)
            }
            _ => self.rest_of_line(target),
        }
    }

    /// Records the comments and literals in the rest of the logical line, and returns its end.
    fn rest_of_line(&mut self, mut from: usize) -> usize {
        let text = self.text;
        loop {
            let at = scan::directive_stop(text, from);
            from = match byte(text, at) {
                b'/' if matches!(byte(text, at + 1), b'/' | b'*') => self.comment(at),
                b'/' => at + 1,
                b'"' | b'\'' => {
                    let touching = text[from..at].iter().rev();
                    let word = at - touching.take_while(|&&byte| scan::is_word_byte(byte)).count();
                    if text[at] == b'\'' && text[word].is_ascii_digit() {
                        scan::number_end(text, word).max(at + 1)
                    } else {
                        self.literal(word, at).unwrap_or(at + 1)
                    }
                }
                b'\n' | b'\r' if text[at - 1] == b'\\' => scan::next_line(text, at),
                _ => return at,
            };
        }
    }

    pub(super) fn starts_assembler_macro(&self, dot: usize) -> bool {
        self.assembler_macros_enabled
            && matches!(self.text[dot..].strip_prefix(b".macro"), Some([b' ' | b'\t', ..]))
            && scan::is_word_byte(byte(self.text, scan::blanks_end(self.text, dot + 6)))
    }

    /// Reads from the `.macro` at `dot` to its `.endm`, and returns the end of that line.
    #[cold]
    pub(super) fn assembler_macro(&mut self, dot: usize) -> usize {
        let text = self.text;
        let first = self.analysis.definitions.len();
        let name_end = self.assembler_macro_name(dot);
        let length = memchr::memmem::find(&text[name_end..], b".endm");
        self.assembler_macros_enabled = length.is_some();
        let mut at = self.rest_of_line(name_end);
        while at < name_end + length.unwrap_or(0) {
            let mut line = scan::blanks_end(text, scan::next_line(text, at));
            // A nested macro, or a second head for this macro in another `#if` arm.
            if self.starts_assembler_macro(line) {
                line = self.assembler_macro_name(line);
            }
            at = if byte(text, line) == b'#' {
                self.directive(line)
            } else {
                self.rest_of_line(line)
            };
        }
        for definition in &mut self.analysis.definitions[first..] {
            if text[definition.extent.start as usize] == b'.' {
                definition.extent.end = at as u32;
            }
        }
        at
    }

    /// Defines the name after the `.macro` at `dot`, and returns its end.
    fn assembler_macro_name(&mut self, dot: usize) -> usize {
        let name = scan::blanks_end(self.text, dot + ".macro".len());
        let end = scan::word_end(self.text, name);
        self.macro_definition(Span::new(name, end), Span::new(dot, end), None);
        end
    }
}

/// Whether the condition at `at` is a lone `0`.
fn is_zero(text: &[u8], at: usize) -> bool {
    byte(text, at) == b'0'
        && matches!(byte(text, scan::blanks_end(text, at + 1)), b'\n' | b'\r' | b'/' | 0)
}

fn starts_with_error(text: &[u8], at: usize) -> bool {
    let line = text[at..].trim_ascii_start().strip_prefix(b"#");
    line.is_some_and(|line| line.trim_ascii_start().starts_with(b"error"))
}
