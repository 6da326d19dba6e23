//! A symbol's declaration and comment, as a hover card shows them.

use bstr::ByteSlice;
use srcdex_syntax::{Kind, RegionKind, Span};

use crate::Description;
use crate::resolver::Resolver;
use crate::source::{Site, Source};

const MAX_SIGNATURE_BYTES: u32 = 1024;
const MAX_SIGNATURE_LINES: usize = 12;
const MAX_DOCUMENTATION_BYTES: usize = 4096;

/// Where the declaration ends and its body begins.
fn head_end(source: &Source<'_>, site: &Site) -> u32 {
    let from = site.signature.map_or(site.span.end, |signature| signature.end);
    let tail = Span { start: from, end: site.extent.end.max(from) };
    let has_body = site.is_function()
        || crate::languages::has_members(site.kind)
        || matches!(site.kind, Kind::Def | Kind::Multiclass);
    let ends: &[u8] = match site.language.name() {
        _ if !has_body => return tail.end,
        "python" => b":",
        "ruby" | "asm" => b"\n",
        _ => b"{;",
    };
    let is_initialiser = |at: u32, byte: u8| {
        let is_single = |at: u32| source.text().get(at as usize) != Some(&b':');
        site.kind == Kind::Function
            && srcdex_syntax::c_family::is_cpp(site.language)
            && byte == b':'
            && is_single(at + 1)
            && is_single(at.saturating_sub(1))
    };
    source
        .code(tail)
        .find(|&(at, byte)| ends.contains(&byte) || is_initialiser(at, byte))
        .map_or(tail.end, |end| end.0)
}

fn signature(source: &Source<'_>, site: &Site) -> String {
    let start = site.extent.start.max(site.span.start.saturating_sub(MAX_SIGNATURE_BYTES));
    let whole = head_end(source, site);
    let span = Span { start, end: whole.min(site.span.end + MAX_SIGNATURE_BYTES) };
    let line = source.slice(source.line_at(start));
    let indent = line.len() - line.trim_ascii_start().len();
    let text = source.slice(span).to_str_lossy();
    let outdented = |line: &str| {
        line[(line.len() - line.trim_ascii_start().len()).min(indent)..].trim_end().to_owned()
    };
    let mut lines: Vec<String> = text.trim().trim_end_matches(';').lines().map(outdented).collect();
    if lines.len() > MAX_SIGNATURE_LINES || span.end < whole {
        lines.truncate(MAX_SIGNATURE_LINES);
        lines.push("…".into());
    }
    lines.join("\n")
}

/// The comments on the lines just above a definition, or else the one after it or its docstring.
fn comment(source: &Source<'_>, site: &Site) -> Option<Span> {
    let is_blank = |span: Span, most_lines: usize| {
        let gap = source.slice(span);
        gap.trim_ascii().is_empty()
            && gap.iter().filter(|&&byte| byte == b'\n').count() <= most_lines
    };
    let regions = source.regions();
    let mut start = source
        .line_at(site.extent.start)
        .start
        .max(site.extent.start.saturating_sub(MAX_SIGNATURE_BYTES));
    // Attributes stand between a comment and what it is about.
    while let Some(above) = start.checked_sub(1).map(|offset| source.line_at(offset))
        && [&b"#["[..], b"@"]
            .iter()
            .any(|marker| source.slice(above).trim_ascii_start().starts_with(marker))
    {
        start = above.start;
    }
    let mut leading = None::<Span>;
    let mut next = start;
    let leads_line = source
        .slice(Span { start: source.line_at(site.extent.start).start, end: site.extent.start })
        .trim_ascii()
        .is_empty();
    for region in regions[..regions.partition_point(|region| region.span.end <= start)]
        .iter()
        .rev()
        .filter(|_| leads_line || site.kind != Kind::Argument)
    {
        let alone =
            is_blank(Span { end: region.span.start, ..source.line_at(region.span.start) }, 0);
        if region.kind != RegionKind::Comment
            || !alone
            || !is_blank(Span { start: region.span.end, end: next }, 1)
        {
            break;
        }
        leading = Some(Span {
            start: region.span.start,
            end: leading.map_or(region.span.end, |span| span.end),
        });
        next = region.span.start;
    }
    let is_docstring =
        site.language.name() == "python" && (site.is_function() || site.kind == Kind::Class);
    let end = if is_docstring { head_end(source, site) + 1 } else { site.extent.end };
    let following = source.regions_from(end).first().filter(|region| {
        let gap = source.slice(Span { start: end, end: region.span.start });
        match region.kind {
            RegionKind::String => is_docstring && gap.trim_ascii().is_empty(),
            RegionKind::Comment => gap.iter().all(|byte| b" \t,;".contains(byte)),
            _ => false,
        }
    });
    let following = following.map(|region| region.span);
    if is_docstring { following.or(leading) } else { leading.or(following) }
}

/// The words of a comment, without its markers and their indentation.
fn strip_markers(comment: &str) -> Option<String> {
    let comment =
        comment.trim().trim_end_matches("*/").trim_end_matches("\"\"\"").trim_end_matches("'''");
    let comment = comment.trim_start_matches("\"\"\"").trim_start_matches("'''");
    fn unmarked(line: &str) -> &str {
        let line = line.trim();
        let text = line.trim_start_matches(['/', '*', '#', ';', '!']);
        let text = if text.len() < line.len() { text.trim_start_matches('<') } else { text };
        text.strip_prefix(' ').unwrap_or(text)
    }
    let mut text = comment.lines().map(unmarked).collect::<Vec<_>>().join("\n").trim().to_owned();
    if text.len() > MAX_DOCUMENTATION_BYTES {
        text.truncate(text.floor_char_boundary(MAX_DOCUMENTATION_BYTES));
        text.push('…');
    }
    Some(text).filter(|text| text.chars().any(char::is_alphanumeric))
}

impl Resolver<'_> {
    pub fn describe(&self, site: &Site) -> Description {
        let documentation = |site: &Site| {
            let source = self.cache.source_near(site.file, site.extent)?;
            strip_markers(&source.slice(comment(&source, site)?).to_str_lossy())
        };
        let declared = || {
            self.declarations_of(site)
                .sites
                .iter()
                .filter(|declaration| *declaration != site)
                .find_map(documentation)
        };
        let source = self.cache.source_near(site.file, site.extent);
        Description {
            signature: source.map(|source| signature(&source, site)).unwrap_or_default(),
            documentation: documentation(site).or_else(declared),
        }
    }
}
