//! The scopes of locals, judged by braces alone.

use srcdex_syntax::{Definition, Kind, Span};

use crate::source::Source;
use crate::text::{contains, is_word_byte};

const BLOCK_KEYWORDS: [&[u8]; 8] =
    [b"for", b"foreach", b"if", b"while", b"switch", b"catch", b"try", b"using"];

/// The last local or nested function called `name` that is in scope at `offset`.
pub(super) fn visible<'s>(
    source: &'s Source<'_>,
    name: &'s [u8],
    offset: u32,
) -> Option<&'s Definition> {
    let is_nested = |local| source.parent(local).is_some_and(|parent| parent.kind.opens_scope());
    source.named_before(name, offset).find(|local| {
        !matches!(local.kind, Kind::Field | Kind::Capture | Kind::Prefix)
            && (local.kind.is_local() || is_nested(local))
            && is_in_scope(source, offset, local)
    })
}

/// Whether `local` belongs to the block after it, as an argument or the variable of a loop does.
fn heads_block(source: &Source<'_>, local: &Definition) -> bool {
    let before = source.line_before(local.span.start);
    let statement = before.rsplit(|byte| b"{;".contains(byte)).next().unwrap_or_default();
    let words = statement.split(|&byte| !is_word_byte(byte)).filter(|word| !word.is_empty());
    local.kind == Kind::Argument || words.take(2).any(|word| BLOCK_KEYWORDS.contains(&word))
}

/// Whether the code at `offset` can see `local`, which is defined before it.
fn is_in_scope(source: &Source<'_>, offset: u32, local: &Definition) -> bool {
    let parent = source.parent(local);
    if parent.is_some_and(|parent| !contains(parent.extent, offset)) {
        return false;
    }
    let signature = parent.and_then(|parent| parent.signature);
    let is_parameter = signature.is_some_and(|span| contains(span, local.span.start));
    let has_function_scope = matches!(
        source.language().name(),
        "ruby" | "php" | "shell" | "lua" | "cmake" | "elixir" | "julia" | "starlark"
    );
    if is_parameter || has_function_scope {
        return true;
    }
    let heads_block = heads_block(source, local);
    // A pattern's own braces close before its scope begins.
    let start = if heads_block { local.span.end } else { local.extent.end.min(offset) };
    let mut depth = 0;
    let mut has_block = false;
    for (at, byte) in source.code(Span { start, end: offset }) {
        has_block |= byte == b'{';
        match byte {
            b'{' => depth += 1,
            b'}' if depth == 0 && (has_block || at >= local.extent.end) => return false,
            b'}' if depth == 0 => {}
            b'}' => {
                depth -= 1;
                let next = source.text()[at as usize + 1..].trim_ascii_start();
                if heads_block && depth == 0 && !next.starts_with(b"else") {
                    return false;
                }
            }
            b';' if local.kind == Kind::Argument && depth == 0 => return false,
            _ => {}
        }
    }
    true
}
