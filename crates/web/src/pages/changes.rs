//! How one file differs, as a table or as a patch.

use std::ops::Range;

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use srcdex_api::files::{FileView, Token, TokenClass};
use srcdex_api::history::{DiffLine, FileDiff, Hunk, LineKind};

use srcdex_api::patch::write_patch;

use super::code::class_of;
use super::html::Markup;
use super::units::Count;

/// Words are compared in lines of at most this many bytes.
const MAX_WORD_DIFF_BYTES: usize = 1000;

/// The layouts, which OpenGrok calls `s`, `u`, `t`, `o` and `n`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Sides,
    Unified,
    Text,
    Old,
    New,
}

/// Ascending ranges of a line, each with its class.
type Highlights = Vec<(Range<usize>, &'static str)>;

/// A line of a hunk, with its highlighting.
struct DiffRow<'a> {
    line: &'a DiffLine,
    /// On the old side and on the new.
    numbers: [usize; 2],
    text: String,
    colours: Highlights,
    /// The words that changed.
    marks: Vec<Range<usize>>,
}

/// A file's old side and its new, where they could be analysed.
pub type Views = [Option<FileView>; 2];

/// `whole` is the link to the same diff without hidden lines. Each run of changes has an id that
/// starts with `id`, and is the same there.
pub fn table(file: &FileDiff, views: &Views, format: Format, id: &str, whole: &str) -> Markup {
    let mut out = Markup::default();
    if format == Format::Text {
        out.raw("<pre>");
        write_patch(&decoded(file, views), <[u8]>::to_vec, |_, line| _ = out.bytes(line).raw("\n"));
        out.raw("</pre>").reveal_reordering(0);
        return out;
    }
    out.raw(if format == Format::Sides { "<table class=\"sides\">" } else { "<table>" });
    let mut next = 1;
    let mut changes = 0;
    for hunk in &file.hunks {
        let first = hunk.new_start + usize::from(hunk.new_lines == 0);
        if first > next {
            out.raw("<tr class=\"hidden-lines\"><td colspan=\"")
                .number(1 + usize::from(format == Format::Sides));
            out.raw("\"><a data-expands href=\"")
                .text(whole)
                .raw("#")
                .text(id)
                .raw("-")
                .number(changes + 1);
            out.raw("\">").text(&Count::of(first - next).to_string());
            out.raw(" unchanged lines hidden</a> <code>")
                .text(heading(hunk))
                .raw("</code></td></tr>");
        }
        next = first + hunk.new_lines;
        let mut lines = diff_rows(hunk, views);
        let is_context = |row: &DiffRow<'_>| row.line.kind == LineKind::Context;
        for run in lines.chunk_by_mut(|a, b| is_context(a) == is_context(b)) {
            let mut opening = Markup::default();
            if is_context(&run[0]) {
                opening.raw("<tr>");
            } else {
                changes += 1;
                opening
                    .raw("<tr class=\"chunk\" id=\"")
                    .text(id)
                    .raw("-")
                    .number(changes)
                    .raw("\">");
            }
            push_run(&mut out, run, format, opening);
        }
    }
    out.raw("</table>");
    out
}

/// Git's heading has the file's own encoding, and is too short to guess that from.
fn heading(hunk: &Hunk) -> &str {
    hunk.heading.to_str().unwrap_or_default().trim_end()
}

/// `file`, with its lines in UTF-8.
fn decoded(file: &FileDiff, views: &Views) -> FileDiff {
    let hunks = file.hunks.iter().map(|hunk| {
        let rows = diff_rows(hunk, views).into_iter();
        let lines = rows.map(|row| DiffLine { text: row.text.into_bytes(), ..*row.line });
        Hunk { heading: heading(hunk).into(), lines: lines.collect(), ..*hunk }
    });
    FileDiff { hunks: hunks.collect(), ..file.clone() }
}

fn diff_rows<'a>(hunk: &'a Hunk, views: &Views) -> Vec<DiffRow<'a>> {
    let mut next = [hunk.old_start, hunk.new_start];
    let lines = hunk.lines.iter().map(|line| {
        let numbers = next;
        next[0] += usize::from(line.kind != LineKind::Added);
        next[1] += usize::from(line.kind != LineKind::Removed);
        let bytes = line.text.strip_suffix(b"\r").unwrap_or(&line.text);
        let side = usize::from(line.kind != LineKind::Removed);
        // A view ends a line at a carriage return too, and git does not.
        let view = if bytes.contains(&b'\r') { None } else { views[side].as_ref() };
        let (text, colours) = view
            .and_then(|view| coloured(view, numbers[side]))
            .unwrap_or_else(|| (bytes.to_str_lossy().into_owned(), Vec::new()));
        DiffRow { line, numbers, text, colours, marks: Vec::new() }
    });
    lines.collect()
}

/// The decoded text of a line, as git numbers them, and its colours.
fn coloured(view: &FileView, number: usize) -> Option<(String, Highlights)> {
    let line = view.lines.get(number.checked_sub(view.lines.first()?.number)?)?;
    if line.feed_number != number {
        return None;
    }
    let text = view.text[line.text.clone()].to_str().ok()?;
    let colour = |token: &Token| {
        let range = token.text.start - line.text.start..token.text.end - line.text.start;
        let class = match token.class {
            TokenClass::Comment => "c",
            TokenClass::String | TokenClass::Include => "s",
            TokenClass::Keyword => "k",
            TokenClass::Number => "n",
            TokenClass::Definition(kind) if !kind.is_local() => class_of(kind),
            TokenClass::Definition(_) | TokenClass::Reference(_) => return None,
        };
        text.get(range.clone()).map(|_| (range, class))
    };
    Some((text.to_owned(), view.tokens[line.tokens.clone()].iter().filter_map(colour).collect()))
}

impl DiffRow<'_> {
    /// A word that changed has no colour of its own, which would be hard to read on its mark.
    fn push_text(&self, out: &mut Markup) {
        let mut written = 0;
        for mark in self.marks.iter().filter(|mark| !mark.is_empty()) {
            self.push_coloured(out, written..mark.start);
            out.raw("<mark>").text(&self.text[mark.clone()]).raw("</mark>");
            written = mark.end;
        }
        self.push_coloured(out, written..self.text.len());
    }

    fn push_coloured(&self, out: &mut Markup, part: Range<usize>) {
        let mut written = part.start;
        for (range, class) in &self.colours {
            let start = range.start.max(written);
            let end = range.end.min(part.end);
            if start < end {
                out.text(&self.text[written..start]).raw("<span class=\"").raw(class).raw("\">");
                out.text(&self.text[start..end]).raw("</span>");
                written = end;
            }
        }
        out.text(&self.text[written..part.end]);
    }
}

/// Writes a run of lines that are all unchanged, or all changed. `opening` starts its first row.
fn push_run(out: &mut Markup, run: &mut [DiffRow<'_>], format: Format, opening: Markup) {
    let is_change = run[0].line.kind != LineKind::Context;
    let sides: [&[DiffRow<'_>]; 2] = if is_change {
        let removed = run.iter().take_while(|row| row.line.kind == LineKind::Removed).count();
        let (old, new) = run.split_at_mut(removed);
        old.iter_mut().zip(new.iter_mut()).for_each(|(old, new)| mark_words(old, new));
        [old, new]
    } else {
        [run, run]
    };
    let mut opening = Some(opening);
    let mut open_row = |out: &mut Markup| match opening.take() {
        Some(opening) => _ = out.append(&opening),
        None => _ = out.raw("<tr>"),
    };
    if format == Format::Sides {
        for row in 0..sides[0].len().max(sides[1].len()) {
            open_row(out);
            for (side, lines) in sides.iter().enumerate() {
                push_cell(out, lines.get(row..=row).unwrap_or_default(), side);
            }
            out.raw("</tr>");
        }
        return;
    }
    let shown =
        [format == Format::Old || format == Format::Unified && is_change, format != Format::Old];
    for side in (0..2).filter(|&side| shown[side] && !sides[side].is_empty()) {
        open_row(out);
        push_cell(out, sides[side], side);
        out.raw("</tr>");
    }
}

/// Writes a table cell of lines that all have one kind.
fn push_cell(out: &mut Markup, lines: &[DiffRow<'_>], side: usize) {
    let (cell, before, after) = match lines.first().map(|row| row.line.kind) {
        None => ("<td class=\"absent\">", "", ""),
        Some(LineKind::Context) => ("<td>", "<span class=\"it\">", "</span>"),
        Some(LineKind::Removed) => ("<td class=\"removed\">", "<del class=\"d\">", "</del>"),
        Some(LineKind::Added) => ("<td class=\"added\">", "<span class=\"a it\">", "</span>"),
    };
    out.raw(cell);
    for shown in lines {
        let start = out.end();
        shown.push_text(out.raw(before).number(shown.numbers[side]).raw(after));
        out.reveal_reordering(start).raw(if shown.line.is_unterminated {
            "<span class=\"unterminated\"></span><br/>"
        } else {
            "<br/>"
        });
    }
    out.raw("</td>");
}

/// Marks the words that differ, unless the lines have too little in common for that to help.
fn mark_words(old: &mut DiffRow<'_>, new: &mut DiffRow<'_>) {
    if old.text.len().max(new.text.len()) > MAX_WORD_DIFF_BYTES {
        return;
    }
    let old_words = words(&old.text);
    let new_words = words(&new.text);
    let mut marks = [Vec::new(), Vec::new()];
    let mut common_bytes = 0;
    let mut offsets = [0, 0];
    for operation in capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        for (side, words) in [&old_words[old_range], &new_words[new_range]].into_iter().enumerate()
        {
            let start = offsets[side];
            offsets[side] += words.iter().map(|word| word.len()).sum::<usize>();
            match tag {
                DiffTag::Equal => {
                    common_bytes += words.iter().map(|word| word.trim().len()).sum::<usize>()
                }
                _ => marks[side].push(start..offsets[side]),
            }
        }
    }
    if 3 * common_bytes >= old.text.trim().len() + new.text.trim().len() {
        [old.marks, new.marks] = marks;
    }
}

/// Words, runs of spaces, and each other character.
fn words(mut text: &str) -> Vec<&str> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let after_word = match first {
            c if is_in_word(c) => text.trim_start_matches(is_in_word),
            c if c.is_whitespace() => text.trim_start(),
            c => &text[c.len_utf8()..],
        };
        words.push(&text[..text.len() - after_word.len()]);
        text = after_word;
    }
    words
}
