//! CMake's functions, macros, variables, options, targets and projects.

use super::{Code, Outline};
use crate::Kind;
use crate::tables::bytes::is_one_of;

pub(in crate::tables) fn recognise(code: &Code, outline: &mut Outline) {
    let partners = code.partners();
    let mut at = 0;
    let mut depth = 0_usize;
    let mut command = Vec::new();
    while at < code.len() {
        if !(code.is_name(at) && code.is(at + 1, b'(')) {
            at += 1;
            continue;
        }
        let first = at + 2;
        let close = partners[at + 1] as usize;
        let extent = code.extent(at, close);
        let is_whole = code.is_name(first) && (first + 1 == close || !code.touches_next(first));
        let name = if is_whole { Some(code.span(first)) } else { code.string_content(first) };
        command.clear();
        command.extend(code.name(at).iter().map(u8::to_ascii_lowercase));
        match (command.as_slice(), name) {
            (b"function" | b"macro", _) => {
                depth += 1;
                if let Some(name) = name {
                    let kind = if command == b"macro" { Kind::Macro } else { Kind::Function };
                    outline.open(name, kind, extent.start, depth);
                    for argument in (first + 1..close).filter(|&index| code.is_name(index)) {
                        outline.define(code.span(argument), Kind::Argument, code.span(argument));
                    }
                }
            }
            (b"endfunction" | b"endmacro", _) => {
                outline.close(extent.end, |level| level >= depth);
                depth = depth.saturating_sub(1);
            }
            (b"set", Some(name))
                if outline.is_in_function()
                    && !(first..close).any(|at| is_one_of(code.name(at), "CACHE PARENT_SCOPE")) =>
            {
                outline.define(name, Kind::Local, extent);
            }
            (command, Some(name)) => {
                if let Some(kind) = kind_defined_by(command) {
                    outline.define_globally(name, kind, extent);
                }
            }
            _ => {}
        }
        at = close + 1;
    }
}

fn kind_defined_by(command: &[u8]) -> Option<Kind> {
    // Projects wrap `add_library` and `add_executable` under names of the same shape.
    let adds = |what: &[u8]| command.starts_with(b"add_") && command.ends_with(what);
    match command {
        b"set" => Some(Kind::Variable),
        b"option" | b"cmake_dependent_option" => Some(Kind::Option),
        b"project" => Some(Kind::Project),
        _ => (adds(b"_library") || adds(b"_executable") || command == b"add_custom_target")
            .then_some(Kind::Target),
    }
}
