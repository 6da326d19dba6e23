//! How one file differs, as a table or as a patch.

use std::ops::Range;

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use srcdex_engine::history::{DiffLine, FileDiff, Hunk, LineKind};

use super::html::Markup;
use super::units::Count;

/// Words are compared in lines of at most this many bytes.
const COMPARED_BYTES: usize = 1000;

/// The layouts, which OpenGrok calls `s`, `u`, `t`, `o` and `n`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Sides,
    Unified,
    Text,
    Old,
    New,
}

/// A line, ready to show.
struct Shown<'a> {
    line: &'a DiffLine,
    /// On the old side and on the new.
    numbers: [usize; 2],
    text: String,
    /// The words that changed.
    marks: Vec<Range<usize>>,
}

/// `whole` leads to a page that hides no lines.
pub fn table(file: &FileDiff, format: Format, whole: &str) -> Markup {
    let mut out = Markup::default();
    if format == Format::Text {
        out.raw("<pre>").bytes(&patch(file).replace("\r\n", "\n")).raw("</pre>");
        return out;
    }
    out.raw(if format == Format::Sides { "<table class=\"sides\">" } else { "<table>" });
    let mut next = 1;
    for hunk in &file.hunks {
        let first = hunk.new_start + usize::from(hunk.new_lines == 0);
        if first > next {
            out.raw("<tr class=\"hidden-lines\"><td colspan=\"")
                .number(1 + usize::from(format == Format::Sides));
            out.raw("\"><a href=\"")
                .text(whole)
                .raw("\">")
                .text(&Count::of(first - next).to_string());
            out.raw(" unchanged lines hidden</a> <code>")
                .bytes(&hunk.heading)
                .raw("</code></td></tr>");
        }
        next = first + hunk.new_lines;
        let mut lines = shown(hunk);
        let is_context = |own: &Shown<'_>| own.line.kind == LineKind::Context;
        for run in lines.chunk_by_mut(|a, b| is_context(a) == is_context(b)) {
            push_run(&mut out, run, format);
        }
    }
    out.raw("</table>");
    out
}

fn shown(hunk: &Hunk) -> Vec<Shown<'_>> {
    let mut next = [hunk.old_start, hunk.new_start];
    let lines = hunk.lines.iter().map(|line| {
        let numbers = next;
        next[0] += usize::from(line.kind != LineKind::Added);
        next[1] += usize::from(line.kind != LineKind::Removed);
        let text = line.text.strip_suffix(b"\r").unwrap_or(&line.text).to_str_lossy().into_owned();
        Shown { line, numbers, text, marks: Vec::new() }
    });
    lines.collect()
}

/// Lines that are all unchanged, or all changed.
fn push_run(out: &mut Markup, run: &mut [Shown<'_>], format: Format) {
    let is_change = run[0].line.kind != LineKind::Context;
    let sides: [&[Shown<'_>]; 2] = if is_change {
        let removed = run.iter().take_while(|own| own.line.kind == LineKind::Removed).count();
        let (old, new) = run.split_at_mut(removed);
        old.iter_mut().zip(new.iter_mut()).for_each(|(old, new)| mark_words(old, new));
        [old, new]
    } else {
        [run, run]
    };
    let mut opening = if is_change { "<tr class=\"chunk\">" } else { "<tr>" };
    if format == Format::Sides {
        for row in 0..sides[0].len().max(sides[1].len()) {
            out.raw(std::mem::replace(&mut opening, "<tr>"));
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
        push_cell(out.raw(std::mem::replace(&mut opening, "<tr>")), sides[side], side);
        out.raw("</tr>");
    }
}

/// Lines of one kind.
fn push_cell(out: &mut Markup, lines: &[Shown<'_>], side: usize) {
    let (cell, before, after) = match lines.first().map(|own| own.line.kind) {
        None => ("<td class=\"absent\">", "", ""),
        Some(LineKind::Context) => ("<td>", "<span class=\"it\">", "</span>"),
        Some(LineKind::Removed) => ("<td class=\"removed\">", "<del class=\"d\">", "</del>"),
        Some(LineKind::Added) => ("<td class=\"added\">", "<span class=\"a it\">", "</span>"),
    };
    out.raw(cell);
    for Shown { line, numbers, text, marks } in lines {
        out.raw(before).number(numbers[side]).raw(after).marked(text, marks, "mark");
        out.raw(if line.is_unterminated {
            "<span class=\"unterminated\"></span><br/>"
        } else {
            "<br/>"
        });
    }
    out.raw("</td>");
}

/// Marks what differs, unless the lines have too little in common for that to help.
fn mark_words(old: &mut Shown<'_>, new: &mut Shown<'_>) {
    if old.text.len().max(new.text.len()) > COMPARED_BYTES {
        return;
    }
    let (old_words, new_words) = (words(&old.text), words(&new.text));
    let (mut marks, mut kept) = ([Vec::new(), Vec::new()], 0);
    let mut offsets = [0, 0];
    for operation in capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        for (side, words) in [&old_words[old_range], &new_words[new_range]].into_iter().enumerate()
        {
            let start = offsets[side];
            offsets[side] += words.iter().map(|word| word.len()).sum::<usize>();
            match tag {
                DiffTag::Equal => kept += words.iter().map(|word| word.trim().len()).sum::<usize>(),
                _ => marks[side].push(start..offsets[side]),
            }
        }
    }
    if 3 * kept >= old.text.trim().len() + new.text.trim().len() {
        [old.marks, new.marks] = marks;
    }
}

/// Words, runs of spaces, and each other character.
fn words(mut text: &str) -> Vec<&str> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let rest = match first {
            c if is_in_word(c) => text.trim_start_matches(is_in_word),
            c if c.is_whitespace() => text.trim_start(),
            c => &text[c.len_utf8()..],
        };
        words.push(&text[..text.len() - rest.len()]);
        text = rest;
    }
    words
}

/// A unified diff, which `patch -p1` reads.
pub fn patch(file: &FileDiff) -> Vec<u8> {
    let (mut out, new) = (Vec::new(), &file.change.path[..]);
    let old = file.change.from.as_deref().unwrap_or(new);
    for (sign, side, path, kind) in
        [("--- ", "a/", old, file.old_kind), ("+++ ", "b/", new, file.new_kind)]
    {
        // The tab says where a name with spaces ends.
        let name = kind.map_or(b"/dev/null".to_vec(), |_| [side.as_bytes(), path, b"\t"].concat());
        out.extend([sign.as_bytes(), &name.replace("\n", "\\n"), b"\n"].concat());
    }
    for Hunk { old_start, old_lines, new_start, new_lines, lines, .. } in &file.hunks {
        out.extend(format!("@@ -{old_start},{old_lines} +{new_start},{new_lines} @@\n").bytes());
        for line in lines {
            let end = if line.is_unterminated { "\n\\ No newline at end of file\n" } else { "\n" };
            out.extend([&[line.kind as u8], &line.text[..], end.as_bytes()].concat());
        }
    }
    out
}
