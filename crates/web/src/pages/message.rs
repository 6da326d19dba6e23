//! A commit's message, with the project's patterns and web addresses as links.

use std::ops::Range;

use srcdex_api::history::{LogEntry, MessageLink};

use super::html::Markup;
use super::mentions::with_urls;

/// In a log, a longer message is folded.
const MAX_UNFOLDED_CHARS: usize = 200;

pub struct Message {
    pub subject: Markup,
    /// What follows the first line.
    pub body: Option<Markup>,
    pub is_long: bool,
}

impl Message {
    pub fn of(entry: &LogEntry) -> Message {
        let whole = &entry.commit.message;
        let text = whole.trim_start();
        let start = whole.len() - text.len();
        let subject = text.lines().next().unwrap_or_default();
        let body = text[subject.len()..].trim_start_matches(['\r', '\n']);
        let mut body =
            (!body.is_empty()).then(|| linked(entry, whole.len() - body.len()..whole.len()));
        if entry.commit.message_is_cut {
            body.get_or_insert_default().raw("\n… The rest of this message is left out.");
        }
        Message {
            subject: linked(entry, start..start + subject.len()),
            body,
            is_long: text.chars().nth(MAX_UNFOLDED_CHARS).is_some(),
        }
    }
}

/// The HTML of a part of the message.
fn linked(entry: &LogEntry, part: Range<usize>) -> Markup {
    let text = |range: Range<usize>| entry.commit.message[range].replace("\r\n", "\n");
    let mut out = Markup::default();
    let mut written = part.start;
    for MessageLink { range, url } in &entry.links {
        if part.start <= range.start && range.end <= part.end {
            with_urls(&mut out, &text(written..range.start)).raw("<a rel=\"noreferrer\" href=\"");
            out.text(url).raw("\">").text(&text(range.clone())).raw("</a>");
            written = range.end;
        }
    }
    with_urls(&mut out, &text(written..part.end));
    out
}
