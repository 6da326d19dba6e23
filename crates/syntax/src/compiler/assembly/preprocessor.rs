//! The C preprocessor's lines, and the macros that define names.

use super::{NAME_PUNCTUATION, Reader};
use crate::compiler::builder::Name;
use crate::scan::{self, byte};
use crate::{Kind, RegionKind, Span};

impl Reader<'_> {
    /// Reads the directive at `hash` and returns its end, or `None` if the `#` starts a comment.
    pub(super) fn preprocessor_line(&mut self, hash: usize) -> Option<usize> {
        let text = self.text;
        let start = scan::blanks_end(text, hash + 1);
        // `# if it is zero` is prose, unless it is within a conditional.
        if !byte(text, start).is_ascii_lowercase() || start > hash + 1 && self.conditionals == 0 {
            return None;
        }
        let end = scan::word_end(text, start);
        let operand = scan::blanks_end(text, end);
        let directive = &text[start..end];
        match directive {
            b"if" | b"ifdef" | b"ifndef" => self.conditionals += 1,
            b"endif" => self.conditionals = self.conditionals.saturating_sub(1),
            b"define" | b"undef" | b"include" | b"else" | b"elif" => {}
            b"error" | b"warning" | b"pragma" | b"line" => {}
            _ => return None,
        }
        self.builder.region(hash, end, RegionKind::Keyword);
        let name_end = scan::word_end(text, operand);
        Some(match directive {
            b"include" => {
                let end = self.include(operand);
                self.logical_line(end)
            }
            b"define" if name_end > operand => {
                let index =
                    self.builder.open(hash, Span::new(operand, name_end), Kind::Macro, None);
                let close = scan::next_of(text, name_end, *b")\n\r");
                if byte(text, name_end) == b'(' && byte(text, close) == b')' {
                    self.builder.set_signature(index, name_end, close + 1);
                }
                let end = self.logical_line(name_end);
                self.builder.extend(index, end);
                end
            }
            _ => self.logical_line(operand),
        })
    }

    /// Records the included file's name, if one is at `at`, and returns its end.
    pub(super) fn include(&mut self, at: usize) -> usize {
        let closer = match byte(self.text, at) {
            b'<' => b'>',
            b'"' => b'"',
            _ => return at,
        };
        let close = scan::next_of(self.text, at + 1, [closer, b'\n', b'\r']);
        let end = close + usize::from(byte(self.text, close) == closer);
        self.builder.region(at, end, RegionKind::Include)
    }

    /// Skips to the end of a directive, in which only C's comment syntax applies.
    fn logical_line(&mut self, mut at: usize) -> usize {
        let text = self.text;
        loop {
            at = scan::directive_stop(text, at);
            at = match byte(text, at) {
                b'/' => self.builder.slash(text, at),
                b'"' | b'\'' => self.literal(at),
                b'\n' | b'\r' if text[at - 1] == b'\\' => scan::next_line(text, at),
                _ => return at,
            };
        }
    }

    /// Reads a macro invocation, `NAME(...)`, where the name runs from `start` and the bracket is
    /// at `open`.
    pub(super) fn invocation(&mut self, start: usize, name: &[u8], open: usize) {
        let text = self.text;
        if let Some(rule) = self.rules.find_in_assembly(name) {
            let Some(argument) = argument(text, open, rule.argument) else { return };
            if name == b"ENTRY" && self.is_linker_script() {
                return;
            }
            let span = argument.trimmed(text);
            let index = self.builder.open(start, span, rule.kind, None);
            self.builder.analysis.definitions[index].spelling = rule.spelling(&text[span.range()]);
        } else if name.split(|&byte| byte == b'_').any(|part| matches!(part, b"END" | b"ENDPROC"))
            && let Some(argument) = argument(text, open, 0)
        {
            let end = scan::blanks_end(text, argument.end) + 1;
            self.symbols.close(&text[argument.trimmed(text).range()], end);
        }
    }

    /// Linker scripts are named `.S` to be preprocessed, and their `ENTRY` defines nothing.
    fn is_linker_script(&self) -> bool {
        let starts_line = |at| scan::starts_line(self.text, at);
        let search = || memchr::memmem::find_iter(self.text, b"SECTIONS").any(starts_line);
        *self.linker_script.get_or_init(search)
    }
}

/// The argument at `position` in the brackets that open at `open`, if it is just a name.
fn argument(text: &[u8], open: usize, position: usize) -> Option<Name> {
    let mut at = open;
    for _ in 0..position {
        at = scan::next_of(text, at + 1, *b",();\n\r");
        if byte(text, at) != b',' {
            return None;
        }
    }
    Name::at(text, scan::blanks_end(text, at + 1), NAME_PUNCTUATION)
        .filter(|name| matches!(name.next_non_blank(text), b',' | b')'))
}
