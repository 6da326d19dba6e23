//! A linker script's symbols, output sections and memory regions.
//!
//! A section is named without its leading dot, as the references to it are.

use super::code::Tag;
use super::{Code, Outline};
use crate::{Kind, Span};

pub(in crate::tables) fn recognise(code: &Code, outline: &mut Outline) {
    // `command` is the name before the outermost brace, and `head` starts the statement in it.
    let mut depth = 0_usize;
    let mut command = b"".as_slice();
    let mut head = None;
    for at in 0..code.len() {
        let before = at.wrapping_sub(1);
        let follows_end = matches!(code.tag(before), Tag::Symbol(b'{' | b'}' | b';'));
        if code.is_name(at) && (code.starts_line(at) || follows_end) {
            head = Some(at);
        }
        match code.tag(at) {
            Tag::Symbol(b'{') => {
                command = if depth == 0 { code.name(before) } else { command };
                depth += 1;
                head = None;
            }
            Tag::Symbol(b'}') => {
                depth = depth.saturating_sub(1);
                head = None;
                outline.close(code.span(at).end, |level| level >= depth);
            }
            Tag::Symbol(b'=' | b'?' | b';' | b'>') => head = None,
            Tag::Symbol(b':') if depth == 1 => {
                let Some(head) = head.take() else { continue };
                let Some(name) = undotted(code, head) else { continue };
                let start = code.span(head).start;
                if command == b"MEMORY" {
                    outline.define(name, Kind::Section, code.extent(head, at));
                } else if command == b"SECTIONS" {
                    outline.close(start, |_| true);
                    outline.open(name, Kind::Section, start, depth);
                }
            }
            // In `} > region :segment = fill`, nothing is assigned.
            Tag::Name if matches!(code.tag(before), Tag::Symbol(b':' | b'>')) => {}
            Tag::Name if code.assigns(at + 1) && (depth == 0 || command != b"MEMORY") => {
                if let Some(name) = undotted(code, at) {
                    outline.define(name, Kind::Symbol, code.span(at));
                }
            }
            _ => {}
        }
    }
}

/// The name at `at` without its leading dots. `None` for `.` itself, and for a number.
fn undotted(code: &Code, at: usize) -> Option<Span> {
    let name = code.name(at);
    let span = code.span(at);
    let dots = name.iter().position(|&byte| byte != b'.')?;
    (!name[0].is_ascii_digit()).then_some(Span { start: span.start + dots as u32, ..span })
}
