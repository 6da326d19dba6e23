//! Tokens, after the preprocessor.

use std::ops::Range;

use foldhash::HashSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tag {
    Word,
    Integer,
    /// A string, or `[{ code }]`.
    Text,
    /// `!name`
    Operator,
    Symbol,
    End,
}

pub(crate) struct Lexer {
    text: Vec<u8>,
    pub tag: Tag,
    pub bytes: Range<usize>,
    /// For each `#ifdef` that is open, whether its current arm is read.
    arms: Vec<bool>,
}

/// The names that `#define` has seen.
pub(crate) type Defined = HashSet<Vec<u8>>;

fn is_letter(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// The value of a token that starts with a digit, unless it is a name such as `8i16`.
pub(crate) fn integer(token: &[u8]) -> Option<i64> {
    let (digits, radix) = match token {
        [b'0', b'x', digits @ ..] => (digits, 16),
        [b'0', b'b', digits @ ..] => (digits, 2),
        _ => (token, 10),
    };
    // Only the low bits of a wider number are kept.
    Some(i128::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()? as i64)
}

impl Lexer {
    /// Where the line that has `offset` ends. A very long one counts as ending with the file.
    pub fn line_end(&self, offset: usize) -> usize {
        const MAX_LINE_BYTES: usize = 4096;
        let rest = self.text.get(offset..).unwrap_or_default();
        let newline = memchr::memchr(b'\n', &rest[..rest.len().min(MAX_LINE_BYTES)]);
        offset + newline.unwrap_or(rest.len())
    }
    pub fn new(text: Vec<u8>) -> Lexer {
        Lexer { text, tag: Tag::End, bytes: 0..0, arms: Vec::new() }
    }

    pub fn token(&self) -> &[u8] {
        &self.text[self.bytes.clone()]
    }

    /// The first byte of the text after the token that is not white space.
    pub fn next_byte(&self) -> Option<u8> {
        self.text[self.bytes.end..].trim_ascii_start().first().copied()
    }

    pub fn advance(&mut self, defined: &mut Defined) {
        loop {
            let start = self.skip_blanks(self.bytes.end);
            let (tag, length) = self.measure(start);
            self.tag = tag;
            self.bytes = start..start + length;
            let is_directive = self.token() == b"#" && self.directive(defined);
            if tag == Tag::End || !is_directive && self.arms.last() != Some(&false) {
                return;
            }
        }
    }

    fn skip_blanks(&self, mut at: usize) -> usize {
        loop {
            let rest = &self.text[at..];
            at += match rest {
                [b'/', b'/', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                [b'/', b'*', ..] => nested_comment_length(rest),
                [first, ..] if first.is_ascii_whitespace() => 1,
                _ => return at,
            };
        }
    }

    fn measure(&self, start: usize) -> (Tag, usize) {
        let rest = &self.text[start..];
        let word_end =
            |from: usize| from + rest[from..].iter().take_while(|byte| is_letter(byte)).count();
        match rest {
            [] => (Tag::End, 0),
            [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..] => {
                let length = word_end(1);
                (if integer(&rest[..length]).is_some() { Tag::Integer } else { Tag::Word }, length)
            }
            [first, ..] if is_letter(first) => (Tag::Word, word_end(1)),
            [b'!', ..] => (Tag::Operator, word_end(1)),
            [b'$', ..] => (Tag::Symbol, word_end(1)),
            [b'"', ..] => (Tag::Text, string_length(rest)),
            [b'[', b'{', ..] => {
                (Tag::Text, memchr::memmem::find(rest, b"}]").map_or(rest.len(), |end| end + 2))
            }
            [b'.', b'.', b'.', ..] => (Tag::Symbol, 3),
            _ => (Tag::Symbol, 1),
        }
    }

    /// Reads the rest of the directive that the current `#` starts, if it starts one.
    fn directive(&mut self, defined: &mut Defined) -> bool {
        let previous = self.text[..self.bytes.start].iter().rfind(|byte| !b" \t".contains(byte));
        if !matches!(previous, None | Some(b'\n' | b'\r')) {
            return false;
        }
        let rest = &self.text[self.bytes.end..];
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        let keyword = line.split(|byte| !is_letter(byte)).next().unwrap_or_default();
        let name = line[keyword.len()..]
            .trim_ascii_start()
            .split(|byte| !is_letter(byte))
            .next()
            .unwrap_or_default();
        let is_read = self.arms.last() != Some(&false);
        match keyword {
            b"ifdef" | b"ifndef" => {
                self.arms.push(is_read && defined.contains(name) == (keyword == b"ifdef"))
            }
            b"else" => {
                self.arms.pop();
                self.arms.push(!is_read && self.arms.last() != Some(&false));
            }
            b"endif" => _ = self.arms.pop(),
            b"define" => defined.extend(is_read.then(|| name.to_vec())),
            _ => return false,
        }
        self.bytes.end += line.len();
        true
    }

    /// The content of the current string or code.
    pub fn content(&self) -> String {
        let quoted = match self.token() {
            [b'[', b'{', code @ .., b'}', b']'] => {
                return String::from_utf8_lossy(code).into_owned();
            }
            [b'"', quoted @ .., b'"'] => quoted,
            _ => &[],
        };
        let mut content = Vec::with_capacity(quoted.len());
        let mut bytes = quoted.iter();
        while let Some(&byte) = bytes.next() {
            content.push(match (byte == b'\\').then(|| bytes.next()).flatten() {
                Some(b'n') => b'\n',
                Some(b't') => b'\t',
                escaped => escaped.copied().unwrap_or(byte),
            });
        }
        String::from_utf8_lossy(&content).into_owned()
    }
}

fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at) {
        at += 1 + usize::from(byte == b'\\');
        if matches!(byte, b'"' | b'\n' | b'\r') {
            break;
        }
    }
    at.min(text.len())
}

fn nested_comment_length(text: &[u8]) -> usize {
    let mut depth = 0;
    let mut at = 0;
    while at < text.len() {
        let change =
            i32::from(text[at..].starts_with(b"/*")) - i32::from(text[at..].starts_with(b"*/"));
        depth += change;
        at += 1 + usize::from(change != 0);
        if depth == 0 {
            break;
        }
    }
    at
}
