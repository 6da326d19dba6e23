//! The packages, messages, enumerations, services and their members in Protocol Buffers.

use super::code::Tag;
use super::{Code, Outline};
use crate::Kind;

pub(in crate::tables) fn recognise(code: &Code, outline: &mut Outline) {
    outline.separator = Some('.');
    let partners = code.partners();
    let mut first = 0;
    while first < code.len() {
        let mut last = first;
        while !matches!(code.tag(last), Tag::Symbol(b';' | b'{' | b'}') | Tag::Nothing) {
            // Options in brackets may hold braces.
            last = if code.is(last, b'[') { partners[last] as usize } else { last + 1 };
        }
        outline.close(code.span(first.saturating_sub(1)).end, |close| close < first);
        let end = if code.is(last, b'{') { partners[last] as usize } else { last };
        let name = code.span(first + 1);
        let extent = code.extent(first, end);
        let is_named = code.is_name(first + 1) && first + 1 < last;
        let is_block = is_named && first + 2 == last && code.is(last, b'{');
        let block_kind = match code.name(first) {
            b"message" => Some(Kind::Message),
            b"enum" => Some(Kind::Enum),
            b"service" => Some(Kind::Service),
            _ => None,
        };
        match (code.name(first), block_kind) {
            (_, Some(kind)) if is_block => _ = outline.open(name, kind, extent.start, end),
            (b"oneof", _) if is_block => _ = outline.define(name, Kind::Field, extent),
            (b"package", _) if is_named && first + 2 == last => {
                outline.define(name, Kind::Package, extent);
            }
            (b"rpc", _) if is_named => _ = outline.define(name, Kind::Rpc, extent),
            (b"option", _) => last = end,
            _ => {
                let sign = (first + 1..last).find(|&at| code.is(at, b'='));
                let is_numbered =
                    |&at: &usize| code.is_name(at - 1) && code.tag(at + 1) != Tag::String;
                let in_enum = outline.innermost_kind() == Some(Kind::Enum);
                let kind = if in_enum { Kind::Enumerator } else { Kind::Field };
                if let Some(sign) = sign.filter(is_numbered) {
                    outline.define(code.span(sign - 1), kind, extent);
                }
            }
        }
        first = last + 1;
    }
    let end = code.span(code.len().saturating_sub(1)).end;
    outline.close(end, |_| true);
}
