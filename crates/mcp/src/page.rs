//! One page of a list, as text that says where it is cut. Remarks are in square brackets.

/// A page ends after the item that takes it beyond this: some 5,000 tokens.
pub const PAGE_BYTES: usize = 20_000;
/// A longer line in a list is cut around its match.
pub const MAX_ROW_BYTES: usize = 200;

/// About the length of the remark on a truncated text. Cutting off less would save nothing.
const REMARK_BYTES: usize = 25;

#[derive(Default)]
pub struct Page {
    pub offset: usize,
    pub limit: usize,
    text: String,
    /// How many items were offered, the skipped ones too.
    offered: usize,
    shown: usize,
    /// The headings of the last item that was shown.
    headings: Vec<String>,
}

impl Page {
    pub fn new(offset: Option<usize>, limit: usize) -> Page {
        Page { offset: offset.unwrap_or(0), limit, ..Page::default() }
    }

    /// How many items of the list it takes to fill this page, and to know whether more follow.
    pub fn needed(&self) -> usize {
        self.offset + self.limit + 1
    }

    /// For a caller that offers only the items from the offset on.
    pub fn skip_to_offset(&mut self) {
        self.offered = self.offset;
    }

    /// Offers the list's next item, which goes under `headings`. Only this page's are kept.
    pub fn offer(&mut self, headings: &[&str], item: &str) {
        self.offered += 1;
        if self.offered <= self.offset || self.shown == self.limit || self.text.len() > PAGE_BYTES {
            return;
        }
        let same = self.headings.iter().zip(headings).take_while(|(a, b)| a == *b).count();
        self.headings.truncate(same);
        for heading in &headings[same..] {
            self.text.extend([heading, "\n"]);
            self.headings.push((*heading).to_owned());
        }
        self.text.extend([item, "\n"]);
        self.shown += 1;
    }

    /// The items, and how to get the next. `total` is the list's length, if that is known.
    pub fn finish(self, nouns: &str, total: Option<usize>, if_empty: &str) -> String {
        let length = total.unwrap_or(self.offered);
        if length == 0 {
            return if_empty.to_owned();
        }
        let first = self.offset + 1;
        let end = self.offset + self.shown;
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

/// A line that is about the answer, and no part of its content.
pub fn remark(text: impl std::fmt::Display) -> String {
    format!("[{text}]\n")
}

pub fn pluralized(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `bytes` of a text, with a remark on how much is left out.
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
    let lines = text.lines().map(|line| format!("{indent}{line}").trim_end().to_owned());
    Vec::from_iter(lines).join("\n")
}
