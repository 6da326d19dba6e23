//! URLs, includes and paths in a text, and where they lead.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use bstr::ByteSlice;
use linkify::{LinkFinder, LinkKind};
use srcdex_api::Service;
use srcdex_api::files::{FileView, LinkName, LinkRequest, TokenClass};

use super::code::MAX_LINE_BYTES;
use super::html::Markup;
use super::place::PageTarget;
use crate::Result;

/// The most words of one page that are looked up as paths.
const MAX_PATHS: usize = 1000;

/// A part of a text that is a link.
pub struct Mention {
    pub range: Range<usize>,
    /// The page of a file. None for a URL, which is its own target.
    file: Option<String>,
}

impl Mention {
    pub fn push(&self, out: &mut Markup, text: &str) {
        out.raw("<a class=\"mention\"");
        out.raw(if self.file.is_some() { " href=\"" } else { " rel=\"noreferrer\" href=\"" });
        out.text(self.file.as_deref().unwrap_or(text)).raw("\">").text(text).raw("</a>");
    }
}

/// The pages of the indexed files that some lines name.
#[derive(Default)]
pub struct FileLinks {
    pub includes: HashMap<String, String>,
    words: HashMap<String, String>,
}

impl FileLinks {
    /// Looks up all the names in `view` with one request.
    pub fn resolve(
        service: &dyn Service,
        place: &PageTarget,
        view: &FileView,
    ) -> Result<FileLinks> {
        let request = LinkRequest { from: place.file(), names: link_names(view) };
        let targets = service.link_targets(&request)?;
        let mut links = FileLinks::default();
        for (name, target) in request.names.into_iter().zip(targets) {
            let Some(href) = target.map(|path| place.at(&path).link("xref")) else { continue };
            match name {
                LinkName::Include(name) => links.includes.insert(name, href),
                LinkName::Word(word) => links.words.insert(word, href),
            };
        }
        Ok(links)
    }

    /// The URLs in `text` and its paths of indexed files, in order.
    pub fn mentions(&self, text: &str) -> Vec<Mention> {
        let files = path_words(text).filter_map(|range| {
            let href = self.words.get(&text[range.clone()])?;
            Some(Mention { range, file: Some(href.clone()) })
        });
        let mut mentions: Vec<_> = urls(text).chain(files).collect();
        mentions.sort_by_key(|mention| mention.range.start);
        mentions
    }
}

/// The includes of `view`, and the words of its prose that look like paths.
fn link_names(view: &FileView) -> Vec<LinkName> {
    let text = |range: &Range<usize>| {
        view.text[range.start..range.end.min(range.start + MAX_LINE_BYTES)].to_str_lossy()
    };
    let mut includes = HashSet::new();
    let mut prose = Vec::new();
    if view.format.language.is_prose() {
        prose.extend(view.lines.iter().map(|line| text(&line.text)));
    }
    for token in &view.tokens {
        match token.class {
            TokenClass::Include => {
                _ = includes.insert(include_target(&text(&token.text)).to_owned())
            }
            TokenClass::Comment | TokenClass::String => prose.push(text(&token.text)),
            _ => {}
        }
    }
    let mut seen = HashSet::new();
    let words = prose.iter().flat_map(|text| path_words(text).map(|range| &text[range]));
    let words = words.filter(|&word| seen.insert(word)).take(MAX_PATHS);
    let words = words.map(|word| LinkName::Word(word.to_owned()));
    includes.into_iter().map(LinkName::Include).chain(words).collect()
}

/// An include's token without its delimiters.
pub fn include_target(token: &str) -> &str {
    token.trim_start_matches(['<', '"', '\'']).trim_end_matches(['>', '"', '\''])
}

/// Writes text, with its `mentions` as links.
pub fn linked<'m>(out: &'m mut Markup, text: &str, mentions: &[Mention]) -> &'m mut Markup {
    let mut written = 0;
    for mention in mentions {
        mention.push(out.text(&text[written..mention.range.start]), &text[mention.range.clone()]);
        written = mention.range.end;
    }
    out.text(&text[written..])
}

/// Writes text, with its URLs as links.
pub fn with_urls<'m>(out: &'m mut Markup, text: &str) -> &'m mut Markup {
    linked(out, text, &Vec::from_iter(urls(text)))
}

/// Only http and https, since another scheme could run a script.
fn urls(text: &str) -> impl Iterator<Item = Mention> {
    let links = LinkFinder::new().kinds(&[LinkKind::Url]).url_can_be_iri(false).links(text);
    links.filter_map(|link| {
        // In a string literal, a backslash starts an escape.
        let url = link.as_str().split('\\').next()?;
        let is_web = url.starts_with("http://") || url.starts_with("https://");
        is_web.then(|| Mention { range: link.start()..link.start() + url.len(), file: None })
    })
}

/// The words outside URLs that end like a file's name, with a dot and an extension.
fn path_words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '/' | '+' | '-');
    let mut urls = urls(text).map(|url| url.range).peekable();
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let dot = end + text[end..].find('.')?;
            let start = end + text[end..dot].trim_end_matches(is_part).len();
            end = text.len() - text[dot..].trim_start_matches(is_part).len();
            let word = text[start..end].trim_end_matches(['.', '-']);
            let Some((_, extension)) = word.rsplit_once('.') else { continue };
            if !extension.starts_with(|c: char| c.is_ascii_alphabetic()) || extension.contains('/')
            {
                continue;
            }
            while urls.next_if(|url| url.end <= start).is_some() {}
            if urls.peek().is_none_or(|url| start + word.len() <= url.start) {
                return Some(start..start + word.len());
            }
        }
    })
}
