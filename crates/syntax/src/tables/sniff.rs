//! Detects languages from the start of a text, where the file name is not enough.

use memchr::memmem;

use super::bytes::{is_blank, is_one_of, line_end, lines, run_end};
use crate::detect::file_name;
use crate::{Language, scan};

/// How much of a file a claim looks at.
const SAMPLE_BYTES: usize = 16 * 1024;
/// How far into a file a mode line may be.
const TOP_BYTES: usize = 256;

/// The program that a `#!` line names, past any `env` and without its version.
pub(crate) fn interpreter(text: &[u8]) -> Option<&[u8]> {
    let text = top(text).strip_prefix(b"#!")?;
    let line = &text[..line_end(text, 0)];
    let mut words = line.split(|&byte| is_blank(byte)).filter(|word| !word.is_empty());
    // Rust's `#![attribute]` is not a path.
    let path = words.next().filter(|path| !path.starts_with(b"["))?;
    let mut program = file_name(path);
    if program == b"env" {
        program = file_name(words.find(|word| word[0] != b'-' && !word.contains(&b'='))?);
    }
    let version = program.iter().position(|byte| byte.is_ascii_digit() || *byte == b'.');
    Some(&program[..version.unwrap_or(program.len())])
}

/// The language that a signature in the first bytes identifies, such as `<?php`.
pub(crate) fn opening(text: &[u8]) -> Option<Language> {
    let name = match top(text) {
        top if top.starts_with(b"<?php") => "php",
        [b'.' | b'\'', ..] => manual_page(text)?,
        [b'b', b'e', b'g', b'i', b'n', b' ', b'0'..=b'7', b'0'..=b'7', b'0'..=b'7', ..] => {
            "uuencode"
        }
        _ if is_markup(text) => "xml",
        _ => return None,
    };
    Language::from_name(name)
}

fn manual_page(text: &[u8]) -> Option<&'static str> {
    let is_comment = |line: &[u8]| matches!(line, [b'.' | b'\'', b'\\', b'"', ..] | b".");
    let first_macro = sample(text).find(|line| !is_comment(line)).map(first_word);
    match first_macro {
        Some(b".Dd" | b".Dt" | b".Os") => Some("mandoc"),
        Some(b".TH" | b".so") => Some("troff"),
        _ => matches!(top(text), [_, b'\\', b'"', ..]).then_some("troff"),
    }
}

/// A tag or a comment alone is not enough: Markdown starts with those too.
pub(super) fn is_markup(text: &[u8]) -> bool {
    let start = top(text).trim_ascii_start();
    ["<?xml", "<!doctype", "<html", "<svg"]
        .iter()
        .any(|opening| starts_with_any_case(start, opening))
}

pub(super) fn is_sql(text: &[u8]) -> bool {
    sample(text).any(|line| starts_with_any_case(line.trim_ascii_start(), "create "))
}

/// Objective-C and Mercury use `.m` too.
pub(super) fn is_matlab(text: &[u8]) -> bool {
    let is_objective_c = crate::c_family::sniff::objc(text).is_some();
    let starts_code =
        |line: &[u8]| line.starts_with(b"%") || is_one_of(first_word(line), "function classdef");
    !is_objective_c
        && sample(text).any(starts_code)
        && !sample(text).any(|line| line.starts_with(b":-"))
}

/// The language that an Emacs or Vim mode line near the top names.
pub(crate) fn mode_line(text: &[u8]) -> Option<Language> {
    let top = top(text);
    let after = |text: &'_ [u8], mark: &[u8]| memmem::find(text, mark).map(|at| at + mark.len());
    let emacs = || {
        let line = &top[after(top, b"-*-")?..];
        let settings = &line[..after(&line[..line_end(line, 0)], b"-*-")? - 3];
        Some(&settings[after(settings, b"ode:").unwrap_or(0)..])
    };
    let vim = || {
        let line = &top[after(top, b"vim:")?..];
        let line = &line[..line_end(line, 0)];
        Some(&line[after(line, b"ft=").or_else(|| after(line, b"filetype="))?..])
    };
    let value = emacs().or_else(vim)?.trim_ascii_start();
    let name = &value[..run_end(value, 0, |byte| !b" \t;:".contains(&byte))];
    Language::from_name(str::from_utf8(name).ok()?)
}

/// A `.pl` file, unless it is Prolog.
pub(super) fn is_perl(text: &[u8]) -> bool {
    let is_clause = |line: &[u8]| line.starts_with(b":- ") || line.ends_with(b":-");
    interpreter(text).is_some()
        || !(top(text).starts_with(b"%") && !sample(text).any(|line| line.ends_with(b";"))
            || sample(text).any(is_clause))
}

/// A `.r` file, unless it is Rez or REBOL.
pub(super) fn is_r(text: &[u8]) -> bool {
    !has_line_starting(text, &["#include", "/*", "rebol", "resource '"])
}

/// A `.v` file, unless it is Coq or V.
pub(super) fn is_verilog(text: &[u8]) -> bool {
    let starts = ["module", "endmodule", "primitive", "`", "//", "/*", "wire ", "parameter "];
    has_line_starting(text, &starts)
        && !has_line_starting(text, &["fn ", "pub fn ", "require ", "proof.", "qed.", "inductive "])
}

/// A `.e` file, unless it is Specman, Euphoria or a job's log.
pub(super) fn is_eiffel(text: &[u8]) -> bool {
    let starts_class =
        |line| is_one_of(first_word(line), "class deferred expanded frozen note indexing");
    sample(text).any(starts_class)
}

/// A `.cls`, `.ctl` or `.frm` file, unless it is TeX, Apex or a database's.
pub(super) fn is_visual_basic(text: &[u8]) -> bool {
    let starts = [
        "attribute vb_",
        "begin vb.",
        "option explicit",
        "end sub",
        "end function",
        "end property",
    ];
    has_line_starting(text, &starts)
}

/// A `.x` or `.script` file, unless it is a debugger's script or an RPC specification.
pub(super) fn is_linker_script(text: &[u8]) -> bool {
    sample(text).any(|line| is_one_of(first_word(line), "SECTIONS MEMORY PHDRS OUTPUT_FORMAT"))
}

/// A `.spec` file, unless it is PyInstaller's or a test.
pub(super) fn is_rpm_spec(text: &[u8]) -> bool {
    has_line_starting(text, &["%description", "%prep", "%files"])
}

fn top(text: &[u8]) -> &[u8] {
    scan::head(text, TOP_BYTES)
}

/// The first lines, trimmed.
fn sample(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let text = scan::head(text, SAMPLE_BYTES);
    lines(text, 0).map(|line| text[line].trim_ascii())
}

fn first_word(line: &[u8]) -> &[u8] {
    &line[..run_end(line, 0, |byte| !b" \t({".contains(&byte))]
}

fn has_line_starting(text: &[u8], starts: &[&str]) -> bool {
    sample(text).any(|line| starts.iter().any(|start| starts_with_any_case(line, start)))
}

fn starts_with_any_case(text: &[u8], start: &str) -> bool {
    text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start.as_bytes()))
}
