//! The check prefixes that RUN lines declare.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::definition;
use crate::scan::{self, byte};
use crate::{Definition, Kind};

/// The definitions of all prefixes, in order.
pub(super) fn declared(text: &[u8]) -> Vec<Definition> {
    static OPTION: LazyLock<Finder> = LazyLock::new(|| Finder::new("-check-prefix"));
    let mut definitions = Vec::new();
    // Skip options inside a list that was already read, and classify each line only once.
    let mut read_to = 0;
    let mut line_end = 0;
    let mut is_command = false;
    for option in OPTION.find_iter(text) {
        if option >= line_end {
            line_end = scan::line_end(text, option);
            is_command = command_start(&text[..option], scan::line_start(text, option)).is_some();
        }
        if is_command && option >= read_to {
            let option_end = scan::name_end(text, option, *b"-");
            read_to = read_list(text, option_end, &mut definitions);
        }
    }
    definitions
}

/// What follows the `RUN:` or `DEFINE:` of the line that starts at `line`.
fn command_start(text: &[u8], line: usize) -> Option<usize> {
    let colon = scan::next_of(text, line, *b":\n\r");
    let head = &text[line..colon];
    (byte(text, colon) == b':' && (head.ends_with(b"RUN") || head.ends_with(b"DEFINE")))
        .then_some(colon + 1)
}

/// Defines the prefixes that follow the option's name at `at`, and returns their end.
fn read_list(text: &[u8], mut at: usize, definitions: &mut Vec<Definition>) -> usize {
    loop {
        at += text[at..].iter().take_while(|byte| b" \t=,\"'".contains(byte)).count();
        if matches!(text[at..], [b'\\', b'\n' | b'\r', ..]) {
            let line = scan::space_end(text, at + 1);
            let Some(start) = command_start(text, line) else { return at };
            at = start;
            continue;
        }
        if !scan::is_name_byte(byte(text, at)) {
            return at;
        }
        let end = scan::name_end(text, at, *b"_-");
        let hyphens = text[..end].iter().rev().take_while(|&&byte| byte == b'-').count();
        definitions.push(definition(at, end - hyphens, Kind::Prefix));
        // Past any substitution that completes it.
        at = scan::name_end(text, end, *b"_-%{}\"'");
        if byte(text, at) != b',' {
            return at;
        }
    }
}
