//! A devicetree's labels and nodes. A node is named without its unit address.

use super::code::Tag;
use super::{Code, Outline};
use crate::{Kind, Span};

pub(in crate::tables) fn recognise(code: &Code, outline: &mut Outline) {
    let mut depth = 0_usize;
    let mut in_value = false;
    for at in 0..code.len() {
        let span = code.span(at);
        match code.tag(at) {
            Tag::Symbol(b'=') => in_value = true,
            Tag::Symbol(b';') => in_value = false,
            Tag::Symbol(b'{') => depth += 1,
            Tag::Symbol(b'}') => {
                depth = depth.saturating_sub(1);
                outline.close(span.end, |level| level >= depth);
            }
            Tag::Name if in_value => {}
            Tag::Name if code.is(at + 1, b':') => {
                outline.define_globally(span, Kind::Label, span);
            }
            Tag::Name if code.is(at + 1, b'{') => {
                let length = code.name(at).iter().take_while(|&&byte| byte != b'@').count();
                let name = Span { end: span.start + length as u32, ..span };
                if code.is(at.wrapping_sub(1), b'&') {
                    outline.reopen(span, Kind::Node, depth);
                } else if length > 0 {
                    outline.open(name, Kind::Node, span.start, depth);
                }
            }
            _ => {}
        }
    }
}
