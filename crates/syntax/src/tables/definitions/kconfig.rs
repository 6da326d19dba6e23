//! Kconfig's symbols and variables.

use super::{Code, Outline};
use crate::tables::bytes::is_one_of;
use crate::{Kind, Span};

/// The words that start an entry, and so end the one before.
const ENTRIES: &str =
    "config menuconfig choice endchoice comment menu endmenu if endif source mainmenu";

pub(in crate::tables) fn recognise(code: &Code, outline: &mut Outline) {
    for at in (0..code.len()).filter(|&at| code.starts_line(at) && code.is_name(at)) {
        let is_named = code.is_name(at + 1) && !code.starts_line(at + 1);
        if is_named && matches!(code.name(at), b"config" | b"menuconfig" | b"choice") {
            let name = code.span(at + 1);
            let extent = entry(code, at);
            outline.define(name, Kind::Config, extent);
            // C and Make know the symbol under this name.
            let prefixed = format!("CONFIG_{}", String::from_utf8_lossy(code.name(at + 1)));
            outline.define(name, Kind::Config, extent).spelling = Some(prefixed.into());
        } else if code.is(at + 1, b'=') || code.is(at + 1, b':') && code.is(at + 2, b'=') {
            outline.define(code.span(at), Kind::Variable, code.extent(at, code.line_last(at)));
        }
    }
}

/// The extent of the entry at `first`: up to the next entry, so that it includes the help text.
fn entry(code: &Code, first: usize) -> Span {
    let starts_entry = |&at: &usize| code.starts_line(at) && is_one_of(code.name(at), ENTRIES);
    let next = (first + 1..code.len()).find(starts_entry).unwrap_or(code.len());
    let end = code.text[..code.span(next).start as usize].trim_ascii_end().len();
    Span { start: code.span(first).start, end: end as u32 }
}
