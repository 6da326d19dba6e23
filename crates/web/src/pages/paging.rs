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
    let href = |start| request.link(&params.with_number("start", start));
    let near = current.saturating_sub(NEIGHBOURS)..=current + NEIGHBOURS;
    let mut pages: Vec<_> =
        [0, last].into_iter().chain(near).filter(|&page| page <= last).collect();
    pages.sort_unstable();
    pages.dedup();
    let before = start.saturating_sub(size).min(last * size);
    let mut links = Vec::from_iter((start > 0).then(|| Link::new("Previous", href(before))));
    for (position, &page) in pages.iter().enumerate() {
        if position > 0 && pages[position - 1] + 1 < page {
            links.push(Link::new("…", String::new()));
        }
        links
            .push(Link::new((page + 1).to_string(), href(page * size)).current_if(page == current));
    }
    links.extend((start + size < total).then(|| Link::new("Next", href(start + size))));
    links
}
