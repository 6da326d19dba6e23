//! The facets beside the results, which narrow a search, and the chips that remove a filter.

use bstr::ByteSlice;
use srcdex_api::search::Facets;

use super::PageRequest;
use super::place::Link;
use super::units::Count;
use crate::{Params, Result};

/// The most links in one facet, and how many of them show before it is unfolded.
const MAX_ITEMS: usize = 200;
const UNFOLDED_ITEMS: usize = 10;

pub struct Facet {
    pub title: &'static str,
    pub items: Vec<Item>,
}

impl Facet {
    pub fn parts(&self) -> [&[Item]; 2] {
        // The "more" line takes the room of one item, so a single item is never folded.
        let count = self.items.len();
        self.items.split_at(if count > UNFOLDED_ITEMS + 1 { UNFOLDED_ITEMS } else { count }).into()
    }
}

pub struct Item {
    pub label: String,
    /// The whole of what `label` shortens.
    pub title: String,
    pub href: String,
    pub count: Count,
}

/// The facets that have an item with fewer than `total` files.
pub fn facets(request: &PageRequest, params: &Params, facets: &Facets, total: usize) -> Vec<Facet> {
    let item = |label: &str, params: Params, count| Item {
        label: label.into(),
        title: label.into(),
        href: request.link(&params),
        count: Count::of(count),
    };
    let within =
        |project: &str| params.without("searchall").without("group").with("project", project);
    let is_one_project = facets.projects.len() == 1;
    let projects = facets.projects.iter().map(|(name, count)| item(name, within(name), *count));
    let languages = facets.languages.iter();
    let languages = languages.map(|(language, count)| {
        item(language.name(), params.with("lang", language.name()), *count)
    });
    let folders = facets.folders.iter().map(|(folder, files)| {
        let path = folder.path.to_str_lossy();
        let title = format!("{}/{path}/", folder.project);
        let name = format!("{}/", path.rsplit('/').next().unwrap_or_default());
        let params = within(&folder.project).with("folder", &folder.path);
        Item {
            title: title.clone(),
            ..item(if is_one_project { &name } else { &title }, params, *files)
        }
    });
    // Where all the files are in one folder, this would not narrow anything.
    let own_files =
        facets.own_files.iter().filter(|_| !facets.folders.is_empty()).map(|(folder, files)| {
            let title = format!("Directly in {}/", folder.to_string().trim_end_matches('/'));
            let params = within(&folder.project).with("folder", &folder.path).with("shallow", "1");
            let name = title.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let label = format!("Directly in {name}/");
            Item {
                title: title.clone(),
                ..item(if is_one_project { &label } else { &title }, params, *files)
            }
        });
    let mut folders: Vec<_> = folders.chain(own_files).collect();
    folders.sort_by_key(|item| std::cmp::Reverse(item.count.0));
    folders.truncate(MAX_ITEMS);
    let groups: [(_, Vec<_>); 3] = [
        ("Project", projects.take(MAX_ITEMS).collect()),
        ("Language", languages.take(MAX_ITEMS).collect()),
        ("Folder", folders),
    ];
    let narrows = |facet: &Facet| facet.items.iter().any(|item| item.count.0 < total as u64);
    groups.into_iter().map(|(title, items)| Facet { title, items }).filter(narrows).collect()
}

/// For each way in which the search is narrowed, a link that undoes it.
pub fn chips(
    request: &PageRequest,
    params: &Params,
    has_choice_of_projects: bool,
) -> Result<Vec<Link>> {
    let mut chips = Vec::new();
    let kinds = [
        ("project", "Project"),
        ("group", "Group"),
        ("rev", "Revision"),
        ("lang", "Language"),
        ("folder", "Folder"),
        // These can be out of sight, under "More fields".
        ("defs", "Definition"),
        ("refs", "Symbol"),
        ("path", "File Path"),
        ("hist", "History"),
        ("type", "Type"),
    ];
    for (key, title) in kinds.into_iter().skip(usize::from(!has_choice_of_projects)) {
        let value = match key {
            "folder" => params.bytes(key).unwrap_or_default().to_str_lossy().into_owned(),
            _ => params.all(key)?.join(", "),
        };
        let label = format!("{title}: {value}");
        let others = if key == "folder" { params.without("shallow") } else { params.clone() };
        let href = request.link(&others.without(key));
        chips.extend((!value.is_empty()).then_some(Link::new(label, href)));
    }
    if params.flag("shallow")? {
        chips.push(Link::new("No subfolders", request.link(&params.without("shallow"))));
    }
    Ok(chips)
}
