//! Tells the family's languages from each other, and from others that share their extensions.

use memchr::memmem;

use crate::{Language, scan};

/// How much of a file is looked at.
const SAMPLE_BYTES: usize = 32 * 1024;

/// A `.h` file.
pub(crate) fn header(text: &[u8]) -> Option<Language> {
    let mut cpp = has_cpp_mode_line(text);
    let mut objc = false;
    for line in code_lines(text) {
        objc |= is_objc(line);
        cpp = cpp || is_cpp(line);
    }
    Some(match (objc, cpp) {
        (true, true) => Language::OBJCPP,
        (true, false) => Language::OBJC,
        (false, true) => Language::CPP,
        (false, false) => Language::C,
    })
}

/// A file that is meant to be included, and could also be assembly, Make or a list of exports.
pub(crate) fn fragment(text: &[u8]) -> Option<Language> {
    looks_like_family(text).then(|| header(text))?
}

pub(crate) fn cpp_fragment(text: &[u8]) -> Option<Language> {
    (looks_like_family(text) || has_c_markers(text) || code_lines(text).any(is_cpp))
        .then_some(Language::CPP)
}

/// A file without an extension, as the standard library's headers are.
pub(crate) fn bare_header(text: &[u8]) -> Option<Language> {
    let is_header = has_cpp_mode_line(text)
        || code_lines(text).next().is_some_and(is_directive)
            && code_lines(text).any(is_cpp)
            && looks_like_family(text);
    is_header.then_some(Language::CPP)
}

/// A `.cl` file, unless it is Lisp.
pub(crate) fn opencl(text: &[u8]) -> Option<Language> {
    let is_lisp =
        code_lines(text).next().is_some_and(|line| starts_with_any(line, &[";", "(", "#|"]));
    (!is_lisp).then_some(Language::OPENCL)
}

/// A `.m` file, unless it is MATLAB, Mathematica or Mercury.
pub(crate) fn objc(text: &[u8]) -> Option<Language> {
    has_c_markers(text).then_some(Language::OBJC)
}

/// A `.mm` file, unless it is troff or a mind map.
pub(crate) fn objcpp(text: &[u8]) -> Option<Language> {
    (has_c_markers(text) || code_lines(text).any(is_cpp)).then_some(Language::OBJCPP)
}

fn has_c_markers(text: &[u8]) -> bool {
    let starts_c = ["void ", "int ", "static ", "typedef ", "extern "];
    starts_with_any(text.trim_ascii_start(), &["//", "/*"])
        || code_lines(text)
            .any(|line| is_objc(line) || is_directive(line) || starts_with_any(line, &starts_c))
}

fn has_cpp_mode_line(text: &[u8]) -> bool {
    let top = &text[..text.len().min(256)];
    memmem::find_iter(top, b"-*-").any(|at| {
        starts_with_any(top[at + 3..].trim_ascii_start(), &["C++", "c++", "mode: c++", "Mode: C++"])
    })
}

/// Compares the number of lines that look like C with those that only other languages have.
fn looks_like_family(text: &[u8]) -> bool {
    let mut c_lines = 0;
    let mut foreign_lines = 0;
    let mut total_lines = 0;
    for line in code_lines(text) {
        if starts_with_any(line, &["import std", "import core", "module "]) && line != b"module ;" {
            return false;
        }
        total_lines += 1;
        if is_foreign(line) {
            foreign_lines += 1;
        } else if b";{}(),\\".contains(&line[line.len() - 1]) || is_directive(line) || is_cpp(line)
        {
            c_lines += 1;
        }
    }
    let commented = starts_with_any(text.trim_ascii_start(), &["//", "/*"]);
    has_cpp_mode_line(text)
        || foreign_lines * 8 <= c_lines && (commented || c_lines * 2 > total_lines)
}

fn is_foreign(line: &[u8]) -> bool {
    let starts =
        ["ifeq", "ifneq", "ifdef", "include ", "EXPORTS", "LIBRARY", "SECTIONS", "<?", "%"];
    match line {
        [b'.', letter, ..] => letter.is_ascii_alphabetic() && !line.contains(&b'='),
        [b';', _, ..] => true,
        [b'#', ..] => !is_directive(line),
        _ => {
            starts_with_any(line, &starts)
                || line.windows(2).any(|pair| pair == b"$(" || pair == b":=")
                || line.windows(3).any(|triple| triple == b".o:")
        }
    }
}

fn is_directive(line: &[u8]) -> bool {
    let names =
        ["include", "import", "define", "undef", "if", "else", "elif", "endif", "pragma", "error"];
    line.strip_prefix(b"#").is_some_and(|name| starts_with_any(name.trim_ascii_start(), &names))
}

fn is_objc(line: &[u8]) -> bool {
    matches!(line[0], b'@' | b'#')
        && starts_with_any(
            line,
            &["@interface", "@implementation", "@protocol", "@class", "#import"],
        )
}

fn is_cpp(line: &[u8]) -> bool {
    if line[0] == b'#' {
        // Only C++ has headers without an extension.
        return line
            .strip_prefix(b"#include <")
            .is_some_and(|name| !name.contains(&b'.') && name.contains(&b'>'));
    }
    let (first, after_first) = split_word(line);
    let (second, after_second) = split_word(after_first);
    let starts_cpp = match first {
        b"template" => after_first.starts_with(b"<"),
        b"namespace" => {
            matches!(after_second.first(), Some(b'{'))
                || !second.is_empty() && after_second.is_empty()
        }
        b"class" => !second.is_empty() && !after_second.starts_with(b"="),
        b"using" => second == b"namespace" || !second.is_empty() && after_second.starts_with(b"="),
        b"public" | b"protected" | b"private" => after_first == b":",
        b"enum" => second == b"class" && !after_second.starts_with(b"{"),
        b"struct" => !second.is_empty() && after_second.starts_with(b":"),
        b"constexpr" | b"virtual" => !second.is_empty(),
        b"static" | b"inline" => second == b"constexpr",
        b"extern" => after_first.starts_with(b"\"C++\""),
        _ => false,
    };
    starts_cpp || has_qualified_name(line)
}

fn has_qualified_name(line: &[u8]) -> bool {
    memchr::memchr(b':', line).is_some_and(|at| {
        matches!(line[at..], [_, b':', next, ..] if next.is_ascii_alphabetic())
            && line[..at].last().is_some_and(u8::is_ascii_alphanumeric)
            && !line[..at].iter().any(|byte| matches!(byte, b'"' | b'/' | b'['))
    })
}

fn split_word(line: &[u8]) -> (&[u8], &[u8]) {
    let length = line.iter().take_while(|&&byte| scan::is_name_byte(byte)).count();
    (&line[..length], line[length..].trim_ascii_start())
}

fn starts_with_any(line: &[u8], starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start.as_bytes()))
}

/// The first lines, trimmed and cut short at any comment. None is empty.
fn code_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut unread = scan::head(text, SAMPLE_BYTES);
    std::iter::from_fn(move || {
        while !unread.is_empty() {
            let mut end = 0;
            let resume = loop {
                end = scan::next_of(unread, end, *b"\n\r/");
                match &unread[end..] {
                    [b'/', b'*', inside @ ..] => {
                        break memmem::find(inside, b"*/").map(|at| end + at + 4);
                    }
                    [b'/', b'/', ..] => break Some(scan::line_end(unread, end)),
                    [b'/', ..] => end += 1,
                    [] => break None,
                    _ => break Some(end + 1),
                }
            };
            let line = unread[..end].trim_ascii();
            unread = resume.map_or(&[], |at| &unread[at..]);
            if !line.is_empty() {
                return Some(line);
            }
        }
        None
    })
}
