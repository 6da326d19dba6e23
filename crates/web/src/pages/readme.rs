//! The READMEs of a folder. Markdown is rendered, and then sanitised.

use std::borrow::Cow;

use ammonia::{Builder, UrlRelative};
use bstr::ByteSlice;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use srcdex_api::Service;
use srcdex_api::files::{FolderEntry, ReadRequest, Window};

use super::html::Markup;
use super::place::PageTarget;
use crate::Result;

const MAX_FILES: usize = 3;
const MAX_BYTES: u64 = 512 << 10;
/// Keeps a README's anchors apart from the page's own.
const ANCHOR_PREFIX: &str = "readme-";

pub struct Readme {
    pub place: PageTarget,
    pub content: Markup,
}

pub fn render_all(
    service: &dyn Service,
    folder: &PageTarget,
    entries: &[FolderEntry],
) -> Result<Vec<Readme>> {
    let is_readme = |entry: &&FolderEntry| {
        let name = entry.name.to_ascii_lowercase();
        let is_small = entry.stats.is_some_and(|stats| stats.bytes <= MAX_BYTES);
        !entry.is_folder && is_small && (name.starts_with(b"readme") || name.ends_with(b"readme"))
    };
    let mut readmes = Vec::new();
    for entry in entries.iter().filter(is_readme).take(MAX_FILES) {
        let place = folder.child(&entry.name);
        // A symbolic link has no text of its own, and its target may be of any size.
        if service.stat(&place.file()).is_ok_and(|info| info.is_link) {
            continue;
        }
        let text =
            service.read(&ReadRequest { file: place.file(), window: Window::of(1..usize::MAX) })?;
        let Some(view) = text.view.filter(|view| view.format.container.is_none()) else { continue };
        let name = entry.name.to_ascii_lowercase();
        let mut content = Markup::default();
        if name.ends_with(b".md") || name.ends_with(b".markdown") {
            content = sanitised(&markdown_to_html(&view.text.to_str_lossy()), folder.clone());
        } else {
            content
                .raw("<pre class=\"plain\">")
                .bytes(&view.text.replace("\r\n", "\n"))
                .raw("</pre>");
        }
        readmes.push(Readme { place, content });
    }
    Ok(readmes)
}

fn markdown_to_html(markdown: &str) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_FOOTNOTES;
    // An image on another host is not fetched. Its description stays, as text.
    let mut are_local = Vec::new();
    let events = Parser::new_ext(markdown, options).filter(|event| match event {
        Event::Start(Tag::Image { dest_url, .. }) => {
            are_local.push(!has_host(dest_url));
            !has_host(dest_url)
        }
        Event::End(TagEnd::Image) => are_local.pop().unwrap_or(true),
        _ => true,
    });
    let mut events: Vec<_> = events.collect();
    let mut heading = 0;
    let mut title = String::new();
    for position in 0..events.len() {
        match &events[position] {
            Event::Start(Tag::Heading { .. }) => {
                heading = position;
                title.clear();
            }
            Event::Text(text) | Event::Code(text) => title.push_str(text),
            Event::End(TagEnd::Heading(_)) => {
                if let Event::Start(Tag::Heading { id, .. }) = &mut events[heading] {
                    *id = Some(anchor(&title).into());
                }
            }
            _ => {}
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

/// A heading's anchor as GitHub makes it, which tables of contents rely on.
fn anchor(title: &str) -> String {
    let kept = title.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.flat_map(char::to_lowercase).map(|c| if c == ' ' { '-' } else { c }).collect()
}

fn sanitised(html: &str, folder: PageTarget) -> Markup {
    let mut builder = Builder::default();
    for tag in ["a", "div", "h1", "h2", "h3", "h4", "h5", "h6"] {
        builder.add_tag_attributes(tag, ["id"]);
    }
    builder.id_prefix(Some(ANCHOR_PREFIX)).url_relative(UrlRelative::PassThrough);
    builder.attribute_filter(move |_, attribute, value| match attribute {
        "href" if has_host(value) => Some(value.into()),
        "href" => local_link(&folder, "xref", value).map(Cow::Owned),
        "src" if has_host(value) => None,
        "src" => local_link(&folder, "download", value).map(Cow::Owned),
        _ => Some(value.into()),
    });
    Markup::sanitised(&builder.clean(html))
}

fn has_host(link: &str) -> bool {
    link.starts_with("//") || link.split('/').next().is_some_and(|start| start.contains(':'))
}

/// None for a link that leaves the project.
fn local_link(folder: &PageTarget, route: &str, link: &str) -> Option<String> {
    let (path, fragment) = link.split_once('#').unwrap_or((link, ""));
    if path.is_empty() {
        return Some(format!("#{ANCHOR_PREFIX}{fragment}"));
    }
    let path: Vec<u8> = percent_decode_str(path.split('?').next()?).collect();
    let start = if path.starts_with(b"/") { &[][..] } else { &folder.address.path };
    let mut parts = Vec::new();
    for part in start.split_str("/").chain(path.split_str("/")) {
        match part {
            b"" | b"." => {}
            b".." => _ = parts.pop()?,
            part => parts.push(part),
        }
    }
    Some(folder.at(&parts.join(&b'/')).link(route))
}
