//! A commit's message, with the project's patterns and web addresses as links.

use srcdex_engine::Linker;
use srcdex_engine::history::Commit;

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
    pub fn of(commit: &Commit, linker: &Linker) -> Message {
        let text = commit.message.trim_start().replace("\r\n", "\n");
        let (subject, body) = text.split_once('\n').unwrap_or((&text, ""));
        let mut body = Some(body.trim_start_matches('\n'))
            .filter(|own| !own.is_empty())
            .map(|own| linked(own, linker));
        if commit.message_is_cut {
            body.get_or_insert_default().raw("\n… The rest of this message is left out.");
        }
        Message {
            subject: linked(subject, linker),
            body,
            is_long: text.chars().nth(MAX_UNFOLDED_CHARS).is_some(),
        }
    }
}

fn linked(text: &str, linker: &Linker) -> Markup {
    let mut out = Markup::default();
    for piece in linker.split(text) {
        match &piece.url {
            Some(url) => out
                .raw("<a rel=\"noreferrer\" href=\"")
                .text(url)
                .raw("\">")
                .text(piece.text)
                .raw("</a>"),
            None => with_urls(&mut out, piece.text),
        };
    }
    out
}
