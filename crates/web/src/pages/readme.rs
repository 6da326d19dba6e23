//! The READMEs of a folder.

use bstr::ByteSlice;
use srcdex_api::Service;
use srcdex_api::files::{FolderEntry, ReadRequest, Window};

use super::html::Markup;
use super::markdown::{self, MAX_BYTES, is_markdown};
use super::place::PageTarget;
use crate::Result;

const MAX_FILES: usize = 3;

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
    let mut entries: Vec<_> = entries.iter().filter(is_readme).collect();
    // A translation has a longer name than the original.
    entries.sort_by_key(|entry| {
        (entry.name.rfind_byte(b'.').unwrap_or(entry.name.len()), !is_markdown(&entry.name))
    });
    let mut readmes = Vec::new();
    for entry in entries.into_iter().take(MAX_FILES) {
        let place = folder.child(&entry.name);
        // A symbolic link has no text of its own, and its target may be of any size.
        if service.stat(&place.file()).is_ok_and(|info| info.is_link) {
            continue;
        }
        let text =
            service.read(&ReadRequest { file: place.file(), window: Window::of(1..usize::MAX) })?;
        let Some(view) = text.view.filter(|view| view.format.container.is_none()) else { continue };
        let mut content = Markup::default();
        if is_markdown(&entry.name) {
            content = markdown::document(&view.text.to_str_lossy(), folder.clone());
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
