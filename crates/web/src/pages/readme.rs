//! The READMEs of a folder. Markdown is rendered, and then sanitised.

use std::borrow::Cow;

use ammonia::{Builder, UrlRelative};
use bstr::ByteSlice;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use srcdex_engine::Index;
use srcdex_engine::view::Window;

use super::html::Markup;
use super::place::Place;
use super::version::Version;
use crate::Result;

const MAX_FILES: usize = 3;
const MAX_BYTES: u64 = 512 << 10;
/// Keeps a README's anchors apart from the page's own.
const ANCHOR_PREFIX: &str = "readme-";

pub struct Readme {
    pub place: Place,
    pub content: Markup,
}

/// Those among `files`, which are names with sizes.
pub fn all<'n>(
    index: &Index,
    version: Version<'_>,
    folder: &Place,
    files: impl Iterator<Item = (&'n [u8], u64)>,
) -> Result<Vec<Readme>> {
    let window = Window { lines: 1..usize::MAX, whole_up_to: (0, 0) };
    let is_readme = |name: &[u8]| name.starts_with(b"readme") || name.ends_with(b"readme");
    let files =
        files.filter(|(name, size)| *size <= MAX_BYTES && is_readme(&name.to_ascii_lowercase()));
    let mut readmes = Vec::new();
    for (name, _) in files.take(MAX_FILES) {
        let place = folder.child(name);
        let path = &place.address.path[..];
        let view = match version {
            Version::Indexed(project) => match project.find(path)? {
                Some(file) => index.view(file.id, &window)?,
                None => None,
            },
            Version::Past(revision) => {
                let bytes = index.file_at(revision, path, MAX_BYTES)?;
                index.view_of(revision.project(), (path, &bytes), &window)?
            }
        };
        let Some(view) = view.filter(|view| view.reading.container.is_none()) else { continue };
        let name = name.to_ascii_lowercase();
        let mut content = Markup::default();
        if name.ends_with(b".md") || name.ends_with(b".markdown") {
            content = sanitised(&html_of(&view.text.to_str_lossy()), folder.clone());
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

fn html_of(markdown: &str) -> String {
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

/// As GitHub makes them, since tables of contents count on that.
fn anchor(title: &str) -> String {
    let kept = title.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.flat_map(char::to_lowercase).map(|c| if c == ' ' { '-' } else { c }).collect()
}

fn sanitised(html: &str, folder: Place) -> Markup {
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
fn local_link(folder: &Place, route: &str, link: &str) -> Option<String> {
    let (path, fragment) = link.split_once('#').unwrap_or((link, ""));
    if path.is_empty() {
        return Some(format!("#{ANCHOR_PREFIX}{fragment}"));
    }
    let path: Vec<u8> = percent_decode_str(path.split('?').next()?).collect();
    let start = if path.starts_with(b"/") { &[][..] } else { &folder.address.path };
    let path = srcdex_engine::view::normalised(start.split_str("/").chain(path.split_str("/")))?;
    Some(folder.at(&path).link(route))
}
