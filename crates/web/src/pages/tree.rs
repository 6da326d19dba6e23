//! The tree of files that a script shows beside a page.

use askama::Template;
use bstr::ByteSlice;
use srcdex_api::Service;
use srcdex_api::files::{FolderEntry, FolderRequest};

use super::html::icon;
use super::place::PageTarget;
use super::units::Count;
use crate::{Params, Result};

/// The most entries of one folder.
const MAX_ENTRIES: usize = 500;

#[derive(Template)]
#[template(path = "tree.html")]
pub struct Tree {
    folder: PageTarget,
    nodes: Vec<Node>,
    omitted: Count,
}

struct Node {
    entry: FolderEntry,
    place: PageTarget,
    is_current: bool,
    /// None unless it is an open folder.
    children: Option<Tree>,
}

/// Lists `folder`, and opens the folders down to `target`, which is relative to it.
pub fn read(service: &dyn Service, folder: PageTarget, target: Option<&[u8]>) -> Result<Tree> {
    let request = FolderRequest { folder: folder.file(), ..FolderRequest::default() };
    let after = |name: &[u8]| match target?.strip_prefix(name)? {
        [] => Some(&[][..]),
        tail => tail.strip_prefix(b"/"),
    };
    let mut nodes = Vec::new();
    let mut omitted = 0;
    for (position, entry) in service.folder(&request)?.entries.into_iter().enumerate() {
        let inner_target = after(&entry.name).map(|_| after(&entry.chain).unwrap_or_default());
        if position >= MAX_ENTRIES && inner_target.is_none() {
            omitted += 1;
            continue;
        }
        let place = folder.child(&entry.chain);
        let is_open = entry.is_folder && inner_target.is_some();
        let children = is_open.then(|| read(service, place.clone(), inner_target)).transpose()?;
        let is_current = inner_target.is_some_and(<[u8]>::is_empty);
        nodes.push(Node { entry, place, is_current, children });
    }
    Ok(Tree { folder, nodes, omitted: Count(omitted) })
}
