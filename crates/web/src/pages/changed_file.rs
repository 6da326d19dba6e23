//! The card of one file on the page of a commit or a comparison.

use askama::Template;
use bstr::ByteSlice;
use srcdex_api::history::{ChangeKind, DiffLine, FileDiff, LineKind};

use super::changes::{self, Format, Views};
use super::html::Markup;

#[derive(Template)]
#[template(path = "changed_file.html")]
pub struct ChangedFile {
    /// Among all the files, from 0.
    position: usize,
    label: String,
    /// What happened to it, beyond an edit.
    kinds: Vec<String>,
    /// The lines that were added and removed.
    pub tally: Option<[usize; 2]>,
    links: FileLinks,
    /// Whether the page had no room for its changes.
    is_deferred: bool,
    may_hide_lines: bool,
    table: Option<Markup>,
    is_cut: bool,
    is_binary: bool,
}

pub struct FileLinks {
    /// The file in the last revision that has it.
    pub page: Option<String>,
    /// This card alone, for a script.
    pub part: String,
    /// A page with room for more of its changes.
    pub alone: Option<String>,
    /// The same page, with all of this file's lines.
    pub whole: String,
    /// Whether this page has those already.
    pub is_whole: bool,
}

impl ChangedFile {
    pub fn new(
        position: usize,
        file: &FileDiff,
        views: &Views,
        format: Format,
        links: FileLinks,
    ) -> Self {
        let lines = |kind| {
            file.hunks.iter().flat_map(|hunk| &hunk.lines).filter(move |line| line.kind == kind)
        };
        let has_both_sides = file.old_kind.is_some() && file.new_kind.is_some();
        let has_hunks = !file.hunks.is_empty();
        let format =
            if format == Format::Sides && !has_both_sides { Format::Unified } else { format };
        let endings =
            match [LineKind::Removed, LineKind::Added].map(|kind| line_ending(lines(kind))) {
                [Some(old), Some(new)] if old != new => Some(format!("line endings {old} → {new}")),
                _ => None,
            };
        let id = format!("file-{}", position + 1);
        ChangedFile {
            position,
            label: label_of(file),
            kinds: kind_of(file).into_iter().chain(endings).collect(),
            tally: has_hunks
                .then(|| [LineKind::Added, LineKind::Removed].map(|kind| lines(kind).count())),
            is_deferred: file.is_cut && !has_hunks,
            may_hide_lines: has_both_sides
                && has_hunks
                && !file.is_cut
                && !links.is_whole
                && !shows_all(file, views),
            table: has_hunks.then(|| changes::table(file, views, format, &id, &links.whole)),
            is_cut: file.is_cut,
            is_binary: file.is_binary,
            links,
        }
    }
}

/// Its path, after the one that it had before.
pub fn label_of(file: &FileDiff) -> String {
    let paths = file.change.from.iter().chain([&file.change.path]);
    Vec::from_iter(paths.map(|path| path.to_str_lossy())).join(" → ")
}

/// What happened to a file, unless it was just edited.
pub fn kind_of(file: &FileDiff) -> Option<String> {
    let kind = Some(file.change.kind).filter(|&kind| kind != ChangeKind::Modified);
    let modes = file.old_kind.zip(file.new_kind).filter(|(old, new)| old != new);
    let mode = modes.map(|(old, new)| format!("mode {} → {}", old.mode(), new.mode()));
    let words = Vec::from_iter(kind.map(|kind| kind.name().to_owned()).into_iter().chain(mode));
    (!words.is_empty()).then(|| words.join(", "))
}

/// How `lines` end. None without any that does.
fn line_ending<'a>(lines: impl Iterator<Item = &'a DiffLine>) -> Option<&'static str> {
    let terminated = lines.filter(|line| !line.is_unterminated);
    let endings = terminated.map(|line| if line.text.ends_with(b"\r") { "CRLF" } else { "LF" });
    endings.reduce(|a, b| if a == b { a } else { "mixed" })
}

fn shows_all(file: &FileDiff, [_, new]: &Views) -> bool {
    let shown: usize = file.hunks.iter().map(|hunk| hunk.new_lines).sum();
    new.as_ref().is_some_and(|view| view.line_count == shown)
}
