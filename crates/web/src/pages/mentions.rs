//! Web addresses and paths in running text.

use std::collections::HashMap;
use std::ops::Range;

use srcdex_engine::Project;

use super::html::Markup;
use super::place::Place;
use crate::Result;

/// The most words of one page that are looked up as paths.
const MAX_PATHS: usize = 1000;

/// A part of a text that leads somewhere.
pub struct Mention {
    pub range: Range<usize>,
    /// The page of a file. A web address leads to itself.
    file: Option<String>,
}

impl Mention {
    pub fn push(&self, out: &mut Markup, text: &str) {
        out.raw("<a class=\"mention\"");
        out.raw(if self.file.is_some() { " href=\"" } else { " rel=\"noreferrer\" href=\"" });
        out.text(self.file.as_deref().unwrap_or(text)).raw("\">").text(text).raw("</a>");
    }
}

/// Finds what the prose of one file mentions.
pub struct Mentions<'a> {
    project: Project<'a>,
    place: &'a Place,
    /// Where the words that look like paths lead.
    pages: HashMap<String, Option<String>>,
}

impl<'a> Mentions<'a> {
    pub fn new(project: Project<'a>, place: &'a Place) -> Mentions<'a> {
        Mentions { project, place, pages: HashMap::new() }
    }

    /// The web addresses and the paths of indexed files, in order.
    pub fn find(&mut self, text: &str) -> Result<Vec<Mention>> {
        let mut found = Vec::new();
        let mut done = 0;
        for url in urls(text).map(Some).chain([None]) {
            let end = url.as_ref().map_or(text.len(), |url| url.range.start);
            for range in paths(&text[done..end]).map(|own| done + own.start..done + own.end) {
                let file = self.page_of(&text[range.clone()])?;
                found.extend(file.is_some().then_some(Mention { range, file }));
            }
            done = url.as_ref().map_or(end, |url| url.range.end);
            found.extend(url);
        }
        Ok(found)
    }

    fn page_of(&mut self, word: &str) -> Result<Option<String>> {
        if self.pages.len() < MAX_PATHS && !self.pages.contains_key(word) {
            let file = self.project.mentioned(&self.place.address.path, word.as_bytes())?;
            let page = file.map(|file| self.place.at(file.path).link("xref"));
            self.pages.insert(word.to_owned(), page);
        }
        Ok(self.pages.get(word).cloned().flatten())
    }
}

/// Text, in which its `mentions` are links.
pub fn linked<'m>(out: &'m mut Markup, text: &str, mentions: &[Mention]) -> &'m mut Markup {
    let mut done = 0;
    for mention in mentions {
        mention.push(out.text(&text[done..mention.range.start]), &text[mention.range.clone()]);
        done = mention.range.end;
    }
    out.text(&text[done..])
}

/// Text, in which web addresses are links.
pub fn with_urls<'m>(out: &'m mut Markup, text: &str) -> &'m mut Markup {
    linked(out, text, &Vec::from_iter(urls(text)))
}

fn urls(text: &str) -> impl Iterator<Item = Mention> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let url = first_url(&text[done..])?;
        let range = done + url.start..done + url.end;
        done = range.end;
        Some(Mention { range, file: None })
    })
}

fn first_url(text: &str) -> Option<Range<usize>> {
    text.match_indices(':').find_map(|(colon, _)| {
        let start = ["https", "http"].iter().find_map(|own| text[..colon].strip_suffix(own))?.len();
        let rest = text[colon..].strip_prefix("://")?;
        let ends_it = |c: char| !c.is_ascii_graphic() || "\"'`<>\\()[]{}".contains(c);
        let rest = rest.split(ends_it).next()?.trim_end_matches(['.', ',', ';', ':', '!', '?']);
        (!rest.is_empty()).then_some(start..colon + "://".len() + rest.len())
    })
}

/// The words of `text` that end as a file's name does, with a dot and an extension.
fn paths(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '/' | '+' | '-');
    let mut done = 0;
    std::iter::from_fn(move || {
        loop {
            let dot = done + text[done..].find('.')?;
            let start = done + text[done..dot].trim_end_matches(is_part).len();
            done = text.len() - text[dot..].trim_start_matches(is_part).len();
            let word = text[start..done].trim_end_matches(['.', '-']);
            if word.rsplit_once('.').is_some_and(|(_, extension)| {
                extension.starts_with(|c: char| c.is_ascii_alphabetic()) && !extension.contains('/')
            }) {
                return Some(start..start + word.len());
            }
        }
    })
}
