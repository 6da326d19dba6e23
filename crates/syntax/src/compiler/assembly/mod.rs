//! Assembly in GNU's and LLVM's syntax for any target, and the plainest forms of MASM and NASM.

mod comments;
mod preprocessor;
mod symbols;

use std::cell::OnceCell;

use self::comments::Comments;
use self::symbols::Symbols;
use super::builder::{AnalysisBuilder, Name};
use crate::scan::{self, byte, lower_case, text_start};
use crate::{Analysis, Kind, MacroRules, RegionKind, Span};

const NAME_PUNCTUATION: [u8; 3] = *b"_.$";

/// The longest literal of one character, as `'\n'`.
const MAX_CHAR_LITERAL_BYTES: usize = 4;
/// No directive that defines or closes a name is longer.
const MAX_DIRECTIVE_BYTES: usize = 8;

pub(super) fn analyse(text: &[u8], rules: &MacroRules) -> Analysis {
    let mut reader = Reader {
        text,
        rules,
        builder: AnalysisBuilder::new(text),
        comments: Comments::new(text),
        symbols: Symbols::default(),
        macros: Vec::new(),
        conditionals: 0,
        linker_script: OnceCell::new(),
    };
    let mut at = scan::space_end(text, text_start(text));
    while at < text.len() {
        at = scan::space_end(text, reader.line(at));
    }
    let Reader { mut builder, symbols, .. } = reader;
    symbols.apply(text, &mut builder);
    builder.analysis
}

struct Reader<'a> {
    text: &'a [u8],
    rules: &'a MacroRules,
    builder: AnalysisBuilder<'a>,
    comments: Comments<'a>,
    symbols: Symbols<'a>,
    /// The definition index of each `.macro` whose `.endm` has not been seen yet.
    macros: Vec<usize>,
    /// How many of the preprocessor's conditionals are open.
    conditionals: u32,
    linker_script: OnceCell<bool>,
}

impl<'a> Reader<'a> {
    /// Reads the line whose first visible byte is at `at`, and returns its end.
    #[inline]
    fn line(&mut self, mut at: usize) -> usize {
        let text = self.text;
        if text[at] == b'#'
            && let Some(end) = self.preprocessor_line(at)
        {
            return end;
        }
        if comments::starts_line(text, at) || text[at..].starts_with(b"//") {
            return self.builder.line_comment(at);
        }
        at = self.statement(at);
        loop {
            at = scan::next_of(text, at, *b"\n\r/\"'#;@!|");
            at = match byte(text, at) {
                b'\n' | b'\r' | 0 => return at,
                b'/' => self.builder.slash(text, at),
                b'"' | b'\'' => self.literal(at),
                _ if self.comments.starts_at(at) => self.builder.line_comment(at),
                b';' => self.statement(scan::blanks_end(text, at + 1)),
                _ => at + 1,
            };
        }
    }

    /// Records the literal at `quote` and returns its end. A stray quote opens none.
    fn literal(&mut self, quote: usize) -> usize {
        let text = self.text;
        let limit = text.len().min(quote + MAX_CHAR_LITERAL_BYTES);
        let end = match text[quote] {
            b'"' => Ok(scan::quoted_end(text, quote).unwrap_or_else(|line_end| line_end)),
            _ => scan::quoted_end(&text[..limit], quote),
        };
        end.map_or(quote + 1, |end| self.builder.region(quote, end, RegionKind::String))
    }

    /// Reads any labels at `at` and the head of the statement after them, and returns its end.
    #[inline]
    fn statement(&mut self, mut at: usize) -> usize {
        let text = self.text;
        loop {
            // NASM's directives start with a percent sign.
            let sigil = usize::from(byte(text, at) == b'%');
            let Some(name) = Name::at(text, at + sigil, NAME_PUNCTUATION) else { return at };
            let word = &text[name.span.range()];
            let next = scan::blanks_end(text, name.end);
            match (byte(text, next), byte(text, next + 1)) {
                _ if sigil == 1 => return self.directive(at, word, next),
                (b':', after) if is_label(word, after) => {
                    if !word[0].is_ascii_digit() {
                        self.builder.open(at, name.trimmed(text), Kind::Label, None);
                    }
                    at = scan::blanks_end(text, next + 1);
                    continue;
                }
                _ if text[at] == b'"' => return at,
                (b'=', after) if after != b'=' => {
                    let value = scan::blanks_end(text, next + 1);
                    if is_constant(word, byte(text, value)) {
                        self.builder.open(at, name.trimmed(text), Kind::Constant, None);
                    }
                }
                _ if word[0] == b'.' => return self.directive(at, &word[1..], next),
                (b'(', _) => self.invocation(at, word, next),
                (b'.' | b'e' | b'E' | b'm' | b'M' | b'p' | b'P', _) => self.infix(at, name, next),
                _ if word.eq_ignore_ascii_case(b"endm") => self.end_macro(name.end),
                _ => {}
            }
            return name.end;
        }
    }

    /// Reads the directive `word`, which began at `start`, and returns where to continue.
    fn directive(&mut self, start: usize, word: &[u8], operand: usize) -> usize {
        let text = self.text;
        let mut buffer = [0; MAX_DIRECTIVE_BYTES];
        let word = lower_case(word, &mut buffer).unwrap_or_default();
        match word {
            b"include" | b"incbin" => return self.include(operand),
            b"endm" | b"endmacro" => self.end_macro(start + 1 + word.len()),
            b"macro" | b"define" | b"equ" | b"set" | b"equiv" | b"eqv" | b"comm" | b"lcomm"
            | b"globl" | b"global" | b"weak" | b"type" | b"size" | b"ent" | b"proc" | b"end"
            | b"endp" => {
                if let Some(name) = Name::at(text, operand, NAME_PUNCTUATION) {
                    return self.naming_directive(start, word, name);
                }
            }
            _ => {}
        }
        operand
    }

    /// Reads a directive whose first operand is `name`.
    fn naming_directive(&mut self, start: usize, directive: &[u8], name: Name) -> usize {
        let text = self.text;
        let span = name.trimmed(text);
        let word = &text[span.range()];
        let next_byte = name.next_non_blank(text);
        match directive {
            // With a backslash, the name is made of another macro's arguments.
            b"macro" if byte(text, name.end) != b'\\' => {
                let index = self.builder.open(start, span, Kind::Macro, None);
                self.macros.push(index);
                return self.macro_parameters(index, name.end);
            }
            b"define" => _ = self.builder.open(start, span, Kind::Macro, None),
            // Without a comma, `.set` chooses an option.
            b"equ" | b"set" | b"equiv" | b"eqv" if next_byte == b',' => {
                self.builder.open(start, span, Kind::Constant, None);
            }
            b"comm" | b"lcomm" if next_byte == b',' => {
                self.builder.open(start, span, Kind::Variable, None);
            }
            b"globl" | b"global" | b"weak" => self.symbols.declare(word, Kind::Symbol),
            b"ent" | b"proc" => self.symbols.declare(word, Kind::Function),
            b"type" => return self.symbol_type(word, name.end),
            b"size" | b"end" | b"endp" => {
                self.symbols.close(word, scan::next_of(text, name.end, *b";\n\r"));
            }
            _ => {}
        }
        name.end
    }

    /// Reads the type that a `.type` directive gives to `name`, starting at `at`.
    fn symbol_type(&mut self, name: &'a [u8], at: usize) -> usize {
        let operands = &self.text[at..];
        let start = at + operands.iter().take_while(|byte| b" \t,@%#\"".contains(byte)).count();
        let end = scan::word_end(self.text, start);
        let kind = match &self.text[start..end] {
            b"function" | b"STT_FUNC" | b"gnu_indirect_function" | b"STT_GNU_IFUNC" => {
                Kind::Function
            }
            b"object" | b"STT_OBJECT" | b"tls_object" | b"STT_TLS" => Kind::Variable,
            _ => return at,
        };
        self.symbols.declare(name, kind);
        end + usize::from(byte(self.text, end) == b'"')
    }

    /// Defines the parameters that follow a macro's name, and returns their end.
    fn macro_parameters(&mut self, index: usize, mut at: usize) -> usize {
        let text = self.text;
        let container = self.builder.container(index);
        loop {
            let start = at + text[at..].iter().take_while(|byte| b" \t,".contains(byte)).count();
            let end = scan::word_end(text, start);
            if end == start || text[start].is_ascii_digit() {
                return at;
            }
            self.builder.define(Span::new(start, end), Kind::Argument, container);
            // Past any `:req` or `=default`.
            at = scan::name_end(text, end, *b"_.$:=%-\\");
        }
    }

    fn end_macro(&mut self, end: usize) {
        if let Some(index) = self.macros.pop() {
            self.builder.extend(index, end);
        }
    }

    /// Looks for a directive that follows its name, as in `tmp .req r0` and MASM's `f PROC`.
    fn infix(&mut self, start: usize, name: Name, next: usize) {
        let text = self.text;
        let span = name.trimmed(text);
        let end = scan::name_end(text, next, NAME_PUNCTUATION);
        let kind =
            match lower_case(&text[next..end], &mut [0; MAX_DIRECTIVE_BYTES]).unwrap_or_default() {
                b".req" => Kind::Alias,
                b"equ" | b".equ" => Kind::Constant,
                b"proc" => Kind::Function,
                b"macro" => Kind::Macro,
                b"endp" => return self.symbols.close(&text[span.range()], end),
                _ => return,
            };
        let index = self.builder.open(start, span, kind, None);
        if kind == Kind::Macro {
            self.macros.push(index);
        }
    }
}

/// Whether `word`, a colon and `after` are a label, and not Hexagon's `r1:0` or `jump:nt`.
fn is_label(word: &[u8], after: u8) -> bool {
    !(after.is_ascii_digit() || after.is_ascii_alphabetic() && word.starts_with(b"jump"))
}

/// Whether `word = ...` defines a name, given the value's first byte. Hexagon and BPF write their
/// instructions so, with a register on the left.
fn is_constant(word: &[u8], value: u8) -> bool {
    let register = word.split(|&byte| byte == b'.').next().unwrap_or(word);
    let digits = register.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let letters = &register[..register.len() - digits];
    let is_register = match lower_case(letters, &mut [0; 8]).unwrap_or_default() {
        b"r" | b"p" | b"v" | b"q" | b"w" | b"m" | b"c" | b"cs" | b"lc" | b"sa" => digits > 0,
        b"sp" | b"fp" | b"lr" | b"gp" | b"usr" | b"vtmp" => digits == 0,
        _ => false,
    };
    word != b"." && !word[0].is_ascii_digit() && (!is_register || matches!(value, b'%' | b'$'))
}
