//! Links to the other pages of a list.

use super::PageRequest;
use super::place::Link;
use crate::Params;

/// How many pages on each side of the current one get a link.
const NEIGHBOURS: usize = 2;

/// For `templates/paging.html`. A link without an address is a gap.
pub fn links(
    request: &PageRequest,
    params: &Params,
    start: usize,
    size: usize,
    total: usize,
) -> Vec<Link> {
    if start == 0 && total <= size {
        return Vec::new();
    }
    let current = start / size;
    let last = total.saturating_sub(1) / size;
    let link = |label: String, start: usize, is_current| {
        let start = if start == 0 { String::new() } else { start.to_string() };
        Link { label, href: request.link(&params.with("start", start)), is_current }
    };
    let near = current.saturating_sub(NEIGHBOURS)..=current + NEIGHBOURS;
    let mut pages: Vec<_> =
        [0, last].into_iter().chain(near).filter(|&page| page <= last).collect();
    pages.sort_unstable();
    pages.dedup();
    let before = start.saturating_sub(size).min(last * size);
    let mut links = Vec::from_iter((start > 0).then(|| link("Previous".into(), before, false)));
    for (position, &page) in pages.iter().enumerate() {
        if position > 0 && pages[position - 1] + 1 < page {
            links.push(Link { label: "…".into(), href: String::new(), is_current: false });
        }
        links.push(link((page + 1).to_string(), page * size, page == current));
    }
    links.extend((start + size < total).then(|| link("Next".into(), start + size, false)));
    links
}
