//! The modules and variables of Android's blueprints.

use super::code::Tag;
use super::starlark::define_target;
use super::{Code, Outline};
use crate::Kind;

pub(in crate::tables) fn recognise(code: &Code, outline: &mut Outline) {
    let partners = code.partners();
    let mut at = 0;
    while at < code.len() {
        match code.tag(at) {
            Tag::Name if code.assigns(at + 1) => {
                outline.define(code.span(at), Kind::Variable, code.span(at));
            }
            Tag::Name if code.is(at + 1, b'{') => {
                define_target(code, &partners, at + 1, b':', outline)
            }
            Tag::Symbol(b'(' | b'[' | b'{') => at = partners[at] as usize,
            _ => {}
        }
        at += 1;
    }
}
