//! Where a local holds, told from braces alone.

use srcdex_syntax::{Definition, Kind, Span};

use crate::languages::is_word_byte;
use crate::source::{Source, contains};

/// Whether every local of a function holds throughout it.
fn has_flat_functions(source: &Source<'_>, local: &Definition) -> bool {
    matches!(source.language().name(), "python" | "ruby" | "php" | "shell" | "lua" | "cmake")
        || source.slice(local.extent).starts_with(b"var ")
            && source.language().name() == "javascript"
}

/// Whether `local` belongs to the block after it, as an argument or the variable of a loop does.
fn heads_block(source: &Source<'_>, local: &Definition) -> bool {
    let before = source.slice(Span { end: local.span.start, ..source.line_at(local.span.start) });
    let is_header = |word: &[u8]| {
        matches!(
            word,
            b"for" | b"foreach" | b"if" | b"while" | b"switch" | b"catch" | b"try" | b"using"
        )
    };
    let statement = before.rsplit(|byte| b"{;".contains(byte)).next().unwrap_or_default();
    let mut words = statement.split(|&byte| !is_word_byte(byte)).filter(|word| !word.is_empty());
    local.kind == Kind::Argument || words.by_ref().take(2).any(is_header)
}

/// Whether the code at `offset` can see `local`, which is defined earlier in the same function.
pub(super) fn sees(source: &Source<'_>, offset: u32, local: &Definition) -> bool {
    let parent = source.parent(local);
    if parent.is_some_and(|parent| !contains(parent.extent, offset)) {
        return false;
    }
    let is_own_argument = parent
        .and_then(|parent| parent.signature)
        .is_some_and(|span| contains(span, local.span.start));
    if is_own_argument || has_flat_functions(source, local) {
        return true;
    }
    let is_arm = source.language().name() == "rust"
        && !source.slice(local.extent).starts_with(b"let")
        && local.kind == Kind::Local;
    if is_arm {
        return contains(local.extent, offset);
    }
    let heads_block = heads_block(source, local);
    // `let count = count + 1` reads the earlier one.
    if !heads_block
        && local.kind == Kind::Local
        && matches!(source.language().name(), "rust" | "go")
        && contains(local.extent, offset)
    {
        return false;
    }
    // A pattern's own braces close before its scope begins.
    let from = if heads_block { local.span.end } else { local.extent.end.min(offset) };
    let mut depth = 0;
    let mut has_block = false;
    for (at, byte) in source.code(Span { start: from, end: offset }) {
        match byte {
            b'{' => (depth, has_block) = (depth + 1, true),
            b'}' if depth == 0 && (has_block || at >= local.extent.end) => return false,
            b'}' if depth == 0 => {}
            b'}' => {
                depth -= 1;
                let goes_on =
                    source.text()[at as usize + 1..].trim_ascii_start().starts_with(b"else");
                if heads_block && depth == 0 && !goes_on {
                    return false;
                }
            }
            b';' if local.kind == Kind::Argument && depth == 0 => return false,
            _ => {}
        }
    }
    true
}
