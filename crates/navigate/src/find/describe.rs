//! A symbol's declaration and comment, as a hover card shows them.

use bstr::ByteSlice;
use srcdex_syntax::{Kind, RegionKind, Span};

use crate::Description;
use crate::languages::has_members;
use crate::resolve::Resolver;
use crate::site::Site;
use crate::source::Source;

const MAX_SIGNATURE_BYTES: u32 = 1024;
const MAX_SIGNATURE_LINES: usize = 12;
const MAX_DOCUMENTATION_BYTES: usize = 4096;

pub(crate) fn describe(resolver: &Resolver<'_>, site: &Site) -> Description {
    let Resolver { cache, linker, tablegen, .. } = resolver;
    let documentation = |site: &Site| {
        let source = cache.source_of(site)?;
        strip_markers(&source.slice(comment(&source, site)?).to_str_lossy())
    };
    let written = || cache.source_of(site).map(|source| signature(&source, site));
    let signature = tablegen.printed(site).or_else(written);
    Description {
        signature: signature.unwrap_or_default(),
        documentation: documentation(site).or_else(|| documentation(&linker.declaration_of(site))),
    }
}

/// Where the declaration ends and its body begins.
fn head_end(source: &Source<'_>, site: &Site) -> u32 {
    let tail = site.tail();
    let has_body = site.is_function()
        || has_members(site.kind)
        || matches!(site.kind, Kind::Def | Kind::Multiclass);
    let ends: &[u8] = match site.language.name() {
        _ if !has_body => return tail.end,
        "python" => b":",
        "ruby" | "asm" => b"\n",
        _ => b"{;",
    };
    // A single colon starts the initialisers of a constructor.
    let may_initialise = site.kind == Kind::Function && site.is_cpp();
    let is_colon = |at: u32| source.text().get(at as usize) == Some(&b':');
    let is_single_colon = |at| is_colon(at) && !is_colon(at + 1) && !is_colon(at.saturating_sub(1));
    let is_end =
        |&(at, byte): &(u32, u8)| ends.contains(&byte) || may_initialise && is_single_colon(at);
    source.code(tail).find(is_end).map_or(tail.end, |(at, _)| at)
}

fn signature(source: &Source<'_>, site: &Site) -> String {
    let start = site.extent.start.max(site.span.start.saturating_sub(MAX_SIGNATURE_BYTES));
    let end = head_end(source, site);
    let span = Span { start, end: end.min(site.span.end + MAX_SIGNATURE_BYTES) };
    let indent_of = |line: &[u8]| line.len() - line.trim_ascii_start().len();
    let indent = indent_of(source.slice(source.line_at(start)));
    let text = source.slice(span).to_str_lossy();
    let lines = text.trim().trim_end_matches(';').lines();
    let mut lines: Vec<&str> =
        lines.map(|line| line[indent_of(line.as_bytes()).min(indent)..].trim_end()).collect();
    if lines.len() > MAX_SIGNATURE_LINES || span.end < end {
        lines.truncate(MAX_SIGNATURE_LINES);
        lines.push("…");
    }
    lines.join("\n")
}

/// The comments on the lines just above a definition, or else the one after it or its docstring.
fn comment(source: &Source<'_>, site: &Site) -> Option<Span> {
    let has_docstring =
        site.language.name() == "python" && (site.is_function() || site.kind == Kind::Class);
    let end = if has_docstring { head_end(source, site) + 1 } else { site.extent.end };
    let following = source.regions_from(end).first().and_then(|region| {
        let gap = source.slice(Span { start: end, end: region.span.start });
        let is_attached = match region.kind {
            RegionKind::String => has_docstring && gap.trim_ascii().is_empty(),
            RegionKind::Comment => gap.iter().all(|byte| b" \t,;".contains(byte)),
            _ => false,
        };
        is_attached.then_some(region.span)
    });
    let above = comment_above(source, site);
    if has_docstring { following.or(above) } else { above.or(following) }
}

fn comment_above(source: &Source<'_>, site: &Site) -> Option<Span> {
    let starts_line = |offset| source.line_before(offset).trim_ascii().is_empty();
    let mut start = site.extent.start;
    if site.kind == Kind::Argument && !starts_line(start) {
        return None;
    }
    start = source.line_at(start).start.max(start.saturating_sub(MAX_SIGNATURE_BYTES));
    // Attributes come between a comment and its definition.
    while let Some(line) = start.checked_sub(1).map(|offset| source.line_at(offset))
        && let [b'#', b'[', ..] | [b'@', ..] = source.slice(line).trim_ascii_start()
    {
        start = line.start;
    }
    let regions = source.regions();
    let mut comment = None::<Span>;
    for region in regions[..regions.partition_point(|region| region.span.end <= start)].iter().rev()
    {
        let gap = source.slice(Span { start: region.span.end, end: start });
        let is_adjacent = gap.trim_ascii().is_empty() && gap.find_iter("\n").count() <= 1;
        start = region.span.start;
        if region.kind != RegionKind::Comment || !starts_line(start) || !is_adjacent {
            break;
        }
        comment = Some(Span { start, ..comment.unwrap_or(region.span) });
    }
    comment
}

/// The text of a comment, without its markers and their indentation.
fn strip_markers(comment: &str) -> Option<String> {
    let comment = comment.trim();
    let mut lines = match comment.trim_start_matches(['r', 'u', 'R']).get(..3) {
        Some(quotes @ ("\"\"\"" | "'''")) => {
            let inner = comment.split_once(quotes).map_or("", |(_, inner)| inner);
            block_lines(inner.strip_suffix(quotes).unwrap_or(inner))
        }
        _ if comment.starts_with("/*") && comment.matches("*/").count() <= 1 => {
            let inner = comment.trim_end_matches("*/").trim_end_matches('*');
            block_lines(without_opener(inner))
        }
        _ => dedented(
            comment
                .lines()
                .map(|line| without_opener(line.trim()).trim_end_matches("*/"))
                .collect(),
        ),
    };
    lines.iter_mut().for_each(|line| *line = line.trim_end());
    let mut text = lines.join("\n").trim_matches('\n').to_owned();
    if text.len() > MAX_DOCUMENTATION_BYTES {
        text.truncate(text.floor_char_boundary(MAX_DOCUMENTATION_BYTES));
        text.push('…');
    }
    text.contains(char::is_alphanumeric).then_some(text)
}

/// A line without the run of one marker that opens its comment, and without Doxygen's `!` or `<`.
fn without_opener(line: &str) -> &str {
    let text = match line.as_bytes() {
        [b'/', b'*', ..] => line[1..].trim_start_matches('*'),
        [marker @ (b'/' | b'*' | b'#' | b';' | b'-' | b'%'), ..] => {
            line.trim_start_matches(char::from(*marker))
        }
        _ => line,
    };
    let text = text.strip_prefix('!').unwrap_or(text);
    text.strip_prefix("< ").unwrap_or(text)
}

/// The lines of a block comment or a docstring. Stars go only if every line has one.
fn block_lines(inner: &str) -> Vec<&str> {
    let mut lines = inner.lines();
    let first = lines.next().unwrap_or_default().trim_start();
    let mut others: Vec<&str> = lines.collect();
    if others.iter().map(|line| line.trim()).all(|line| line.is_empty() || line.starts_with('*')) {
        others.iter_mut().for_each(|line| *line = line.trim_start().trim_start_matches('*'));
    }
    [vec![first], dedented(others)].concat()
}

/// `lines`, without the indentation that they share.
fn dedented(lines: Vec<&str>) -> Vec<&str> {
    let indent_of = |line: &str| line.len() - line.trim_ascii_start().len();
    let written = lines.iter().filter(|line| !line.trim().is_empty());
    let shared = written.map(|line| indent_of(line)).min().unwrap_or(0);
    lines.iter().map(|line| &line[shared.min(indent_of(line))..]).collect()
}
