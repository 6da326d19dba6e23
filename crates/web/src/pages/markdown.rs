//! Markdown, rendered as GitHub does and then sanitised.

use std::borrow::Cow;

use ammonia::{Builder, UrlRelative};
use bstr::ByteSlice;
use comrak::nodes::NodeValue;
use comrak::{Arena, Options};
use percent_encoding::percent_decode_str;
use srcdex_api::history::parse_lines;

use super::html::Markup;
use super::place::PageTarget;

/// A larger file is shown only as its source.
pub const MAX_BYTES: u64 = 512 << 10;
/// Keeps a document's anchors apart from the page's own. The scripts know it too.
const ANCHOR_PREFIX: &str = "readme-";
const ALERT_CLASSES: [&str; 6] = [
    "markdown-alert",
    "markdown-alert-note",
    "markdown-alert-tip",
    "markdown-alert-important",
    "markdown-alert-warning",
    "markdown-alert-caution",
];

pub fn is_markdown(name: &[u8]) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with(b".md") || name.ends_with(b".markdown")
}

/// A file of `folder`, which its links are relative to.
pub fn document(markdown: &str, folder: PageTarget) -> Markup {
    let mut options = github_options();
    options.extension.alerts = true;
    options.extension.footnotes = true;
    options.extension.shortcodes = true;
    options.extension.tasklist = true;
    options.extension.front_matter_delimiter = Some("---".to_owned());
    options.extension.header_id_prefix = Some(String::new());
    // The sanitiser decides which HTML stays.
    options.render.r#unsafe = true;

    let mut builder = Builder::default();
    builder.add_tags(["input", "section"]);
    for tag in ["a", "div", "li", "p", "h1", "h2", "h3", "h4", "h5", "h6"] {
        builder.add_tag_attributes(tag, ["id", "align"]);
    }
    builder
        .add_tag_attributes("a", ["name", "aria-label"])
        .add_tag_attributes("input", ["checked"]);
    for (attribute, value) in [("type", "checkbox"), ("disabled", ""), ("aria-label", "Done")] {
        builder.set_tag_attribute_value("input", attribute, value);
    }
    builder.add_allowed_classes("div", ALERT_CLASSES);
    builder.add_allowed_classes("p", ["markdown-alert-title"]).add_allowed_classes("a", ["anchor"]);
    builder.id_prefix(Some(ANCHOR_PREFIX)).url_relative(UrlRelative::PassThrough);
    builder.attribute_filter(move |_, attribute, value| match attribute {
        "href" if has_host(value) => Some(value.into()),
        "href" => local_link(&folder, "xref", value).map(Cow::Owned),
        "src" if has_host(value) => None,
        "src" => local_link(&folder, "download", value).map(Cow::Owned),
        "name" => Some(format!("{ANCHOR_PREFIX}{value}").into()),
        _ => Some(value.into()),
    });
    Markup::sanitised(&builder.clean(&to_html(markdown, &options)))
}

/// A doc comment. Its HTML stays text, as in `Vec<T>`, and only links to other hosts lead anywhere.
pub fn comment(markdown: &str) -> Markup {
    let mut options = github_options();
    options.render.escape = true;
    let mut builder = Builder::default();
    builder.url_relative(UrlRelative::Deny).rm_tags(["img", "h1", "h2", "h3", "h4", "h5", "h6"]);
    Markup::sanitised(&builder.clean(&to_html(markdown, &options)))
}

fn github_options() -> Options<'static> {
    let mut options = Options::default();
    options.extension.autolink = true;
    options.extension.strikethrough = true;
    options.extension.table = true;
    options
}

fn to_html(markdown: &str, options: &Options<'_>) -> String {
    let arena = Arena::new();
    let root = comrak::parse_document(&arena, markdown, options);
    for node in Vec::from_iter(root.descendants()) {
        let value = &mut node.data.borrow_mut().value;
        match value {
            // An image on another host is not fetched. Its description stays, as text.
            NodeValue::Image(image) if has_host(&image.url) => {
                Vec::from_iter(node.children())
                    .into_iter()
                    .for_each(|child| node.insert_before(child));
                node.detach();
            }
            NodeValue::FrontMatter(text) => {
                let mut html = Markup::default();
                html.raw("<pre>").text(text.trim().trim_matches('-').trim()).raw("</pre>");
                *value = NodeValue::Raw(html.to_string());
            }
            _ => {}
        }
    }
    let mut html = String::new();
    comrak::format_html(root, options, &mut html).expect("a string takes any text");
    html
}

fn has_host(link: &str) -> bool {
    let start = link.split(['/', '#', '?']).next().unwrap_or_default();
    link.starts_with("//") || start.contains(':')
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
    let page = folder.at(&parts.join(&b'/')).link(route);
    let names_lines = fragment.starts_with('L') && parse_lines(fragment).is_some();
    Some(match fragment {
        "" => page,
        _ if names_lines => format!("{page}#{fragment}"),
        _ => format!("{page}#{ANCHOR_PREFIX}{fragment}"),
    })
}
