//! One page of a list, as text that says where it is cut. Remarks stand in square brackets.

use std::ops::Range;

use srcdex_engine::Row;

use crate::arguments::Arguments;

/// A page ends after the item that takes it beyond this: some 5,000 tokens.
pub const PAGE_BYTES: usize = 20_000;
/// A longer line in a list is cut around its match.
pub const MAX_ROW_BYTES: usize = 200;

/// Leaving out less than this would not make up for saying so.
const REMARK_BYTES: usize = 25;

pub struct Page {
    pub offset: usize,
    pub limit: usize,
    text: String,
    /// How many items were offered, the skipped ones too.
    offered: usize,
    shown: usize,
    /// Those of the last item that was shown.
    headings: Vec<String>,
}

impl Page {
    /// The page that `offset` and `limit` ask for.
    pub fn new(arguments: &Arguments, default_limit: usize) -> Page {
        Page {
            offset: arguments.number("offset").unwrap_or(0),
            limit: arguments.number("limit").unwrap_or(default_limit),
            text: String::new(),
            offered: 0,
            shown: 0,
            headings: Vec::new(),
        }
    }

    /// How many items of the list it takes to fill this page, and to know whether more follow.
    pub fn needed(&self) -> usize {
        self.offset + self.limit + 1
    }

    /// For a caller that offers only the items from the offset on.
    pub fn skip_to_offset(&mut self) {
        self.offered = self.offset;
    }

    /// Offers the list's next item, which stands under `headings`. False once the page is full.
    pub fn offer(&mut self, headings: &[&str], item: &str) -> bool {
        self.offered += 1;
        if self.offered <= self.offset {
            return true;
        }
        if self.shown == self.limit || self.text.len() > PAGE_BYTES {
            return false;
        }
        let same = self.headings.iter().zip(headings).take_while(|(a, b)| a == *b).count();
        self.headings.truncate(same);
        for heading in &headings[same..] {
            self.text.extend([heading, "\n"]);
            self.headings.push((*heading).to_owned());
        }
        self.text.extend([item, "\n"]);
        self.shown += 1;
        true
    }

    /// Whether the list has nothing at all.
    pub fn is_empty(&self) -> bool {
        self.offered == 0
    }

    /// The items, and how to get the next. `total` is the list's length, if that is known.
    pub fn finish(self, nouns: &str, total: Option<usize>) -> String {
        let first = self.offset + 1;
        let end = self.offset + self.shown;
        let length = total.unwrap_or(self.offered);
        let of = total.map(|total| format!(" of {total}")).unwrap_or_default();
        let remark = match self.shown {
            0 if self.offset > 0 => {
                format!("[Nothing at offset={}: the list of {nouns} has {length}.]\n", self.offset)
            }
            _ if end < length => format!(
                "[Cut: these are {nouns} {first}-{end}{of}. For more, repeat the call with offset={end}.]\n"
            ),
            _ if self.offset > 0 => format!("[These are the last {nouns}: {first}-{end}.]\n"),
            _ => String::new(),
        };
        self.text + &remark
    }
}

/// A line of its own, which is no content.
pub fn remark(text: impl std::fmt::Display) -> String {
    format!("[{text}]\n")
}

pub fn pluralized(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A row's text, with an ellipsis where it is cut.
pub fn row_text(row: &Row) -> String {
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    [ellipsis(row.cut_before > 0), row.text.trim_end(), ellipsis(row.cut_after)].concat()
}

/// A line, or the part of a long one around `mark`.
pub fn around(text: &str, mark: Range<usize>) -> String {
    let mut row = Row { text: text.to_owned(), marks: vec![mark], ..Row::default() };
    row.cut_to(MAX_ROW_BYTES);
    row_text(&row)
}

/// The start of a text, which says how much is left out.
pub fn truncated(text: &str, bytes: usize) -> String {
    match text.split_at(text.floor_char_boundary(bytes)) {
        (_, omitted) if omitted.len() <= REMARK_BYTES => text.to_owned(),
        (kept, omitted) => {
            format!("{kept}… [{}]", pluralized(omitted.chars().count(), "more character"))
        }
    }
}

/// Each line of `text`, after `indent`.
pub fn indented(indent: &str, text: &str) -> String {
    let lines: Vec<_> = text.lines().map(|line| [indent, line].concat()).collect();
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}
