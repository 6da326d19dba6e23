//! Rewrites the TypeScript that the grammar rejects into what it accepts, at the same offsets.

use memchr::memmem;
use srcdex_syntax::{Language, RegionKind};

fn is_letter(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$".contains(byte)
}

/// `input` with spaces for its comments, and quotes for its strings.
fn code_of(input: &[u8]) -> Vec<u8> {
    let mut code = input.to_vec();
    let analysis = Language::from_name("typescript").map(|language| language.analyse(input));
    for region in analysis.iter().flat_map(|analysis| &analysis.regions) {
        match region.kind {
            RegionKind::Comment => code[region.span.range()].fill(b' '),
            RegionKind::String | RegionKind::Include => code[region.span.range()].fill(b'"'),
            RegionKind::Keyword | RegionKind::Markup => {}
        }
    }
    code
}

pub(crate) fn disguise(input: &mut [u8]) {
    let code = code_of(input);
    separate_members(&code, input);
    drop_variance(&code, input);
    split_imported_types(&code, input);
    for at in memmem::find_iter(&code, b"export type *") {
        input[at + "export ".len()..][.."type".len()].fill(b' ');
    }
}

/// A member that starts with `<T>` or with `in` is read as the rest of the one before it, unless a
/// semicolon comes between them.
fn separate_members(code: &[u8], input: &mut [u8]) {
    for line_feed in memchr::memchr_iter(b'\n', code) {
        let indentation = code[line_feed + 1..].iter().take_while(|byte| b" \t".contains(byte));
        let start = line_feed + 1 + indentation.count();
        let is_misread = matches!(
            code[start..],
            [b'<', b'\n' | b'\r' | b'A'..=b'Z', ..]
                | [b'<', b'c', b'o', b'n', b's', b't', b' ', ..]
                | [b'i', b'n', b'0'..=b'9' | b'_' | b'?' | b':', ..]
        );
        if !is_misread || start == line_feed + 1 {
            continue;
        }
        let before = code[..line_feed].trim_ascii_end();
        let ends_type =
            before.last().is_some_and(|last| is_letter(last) || b">])}\"".contains(last));
        if ends_type && !before.ends_with(b"=>") {
            input[start - 1] = b';';
        }
    }
}

/// The `in` and `out` of `<in T, out U>`.
fn drop_variance(code: &[u8], input: &mut [u8]) {
    for keyword in [&b"in "[..], b"out "] {
        for at in memmem::find_iter(code, keyword) {
            let before = code[..at].trim_ascii_end();
            let starts_parameter =
                matches!(before, [.., b'<' | b','] | [.., b'<' | b' ', b'i', b'n']);
            let name = &code[at + keyword.len()..];
            let is_named =
                name.first().is_some_and(u8::is_ascii_uppercase) || name.starts_with(b"out ");
            if starts_parameter && is_named {
                input[at..at + keyword.len()].fill(b' ');
            }
        }
    }
}

/// `import("a").B<C>` becomes the union `"a" | B<C>`, and `typeof import("a")` becomes `"a"`.
fn split_imported_types(code: &[u8], input: &mut [u8]) {
    for start in memmem::find_iter(code, b"import(\"") {
        let path = start + "import(".len();
        let end = path + code[path..].iter().take_while(|&&byte| byte == b'"').count();
        let is_query = code[..start].ends_with(b"typeof ");
        match (is_query, &code[end..]) {
            (false, [b')', b'.', b'A'..=b'Z', ..]) => input[end + 1] = b'|',
            (true, [b')', next, ..]) if *next != b'.' => {
                input[start - "typeof ".len()..start].fill(b' ');
            }
            _ => continue,
        }
        input[start..path].fill(b' ');
        input[end] = b' ';
    }
}
