//! The tree of callers or callees. The URL says which nodes are open, so a plain link opens one,
//! and the diagram always agrees with the list.

use axum::response::Response;
use srcdex_api::Service;
use srcdex_api::navigation::{Call, CallRequest, CallTree, Direction, Question, Target};

use super::diagram::Diagram;
use super::{Answer, Entry, SymbolQuery, SymbolResult};
use crate::pages::PageRequest;
use crate::pages::html::{Markup, icon};
use crate::pages::place::Link;
use crate::{Error, Params, Result};

/// The most calls in the first levels, and below each node that is opened.
const DEFAULT_LIMIT: usize = 300;
const MAX_DEPTH: usize = 4;
/// Each opened node costs one more request to the service.
const MAX_OPENED: usize = 40;
/// How many of a function's calls are shown as lines. The others are only numbered.
const SHOWN_SITES: usize = 2;

pub struct Calls {
    pub depths: Vec<Link>,
    pub list: Markup,
    pub diagram: Diagram,
}

/// A function in the tree.
pub struct Node {
    pub label: String,
    pub href: String,
    pub is_certain: bool,
    pub children: Vec<Node>,
    /// Its position in each level, as in `call-0-2`.
    id: String,
    entry: Option<Entry>,
    sites: Markup,
    toggle: Option<Toggle>,
    remark: &'static str,
}

/// The link that opens or closes a node.
struct Toggle {
    is_open: bool,
    href: String,
}

struct TreeBuilder<'a> {
    query: &'a SymbolQuery<'a>,
    route: &'static str,
    /// The ids of the nodes that were opened below the first levels, and closed within them.
    opened: Vec<String>,
    closed: Vec<String>,
    is_cut: bool,
}

pub fn callers(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    page(SymbolQuery::new(request, service, DEFAULT_LIMIT)?, "callers")
}

pub fn callees(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    page(SymbolQuery::new(request, service, DEFAULT_LIMIT)?, "callees")
}

fn page(query: SymbolQuery<'_>, route: &'static str) -> Result<Response> {
    let params = &query.request.params;

    let depth = params.number("depth", 1..=MAX_DEPTH)?.unwrap_or(1);
    let opened = params.all("open")?;
    let closed = params.all("close")?;
    if opened.len() > MAX_OPENED {
        return Err(Error::bad_request(format!("at most {MAX_OPENED} functions can be open")));
    }
    let mut builder = TreeBuilder { query: &query, route, opened, closed, is_cut: false };
    let CallTree { name, root, calls, is_cut, caveats } =
        builder.find(query.question.target.clone(), depth)?;
    let nodes = builder.nodes(calls, "call", if is_cut { 0 } else { depth - 1 })?;
    let cut = builder.is_cut.then(|| query.truncation(route, Some("There are more calls.".into())));
    let answer = if nodes.is_empty() {
        Answer::Nothing(format!("No {route} were found. Calls through pointers are not seen."))
    } else {
        let link = |levels: usize| Link {
            label: levels.to_string(),
            href: query
                .place
                .link_with(route, &query.params(route).and("depth", levels.to_string())),
            is_current: levels == depth,
        };
        let mut list = Markup::default();
        push_list(&mut list, &nodes, route);
        let label = root.as_ref().map_or_else(|| name.clone(), |root| root.qualified_name.clone());
        let diagram = Diagram::new(&label, &nodes, route == "callers");
        Answer::Calls(Calls { depths: (1..=MAX_DEPTH).map(link).collect(), list, diagram })
    };
    query.render(SymbolResult { route, name, subject: root, cut, answer, caveats })
}

impl TreeBuilder<'_> {
    fn find(&mut self, target: Target, depth: usize) -> Result<CallTree> {
        let direction =
            if self.route == "callers" { Direction::Callers } else { Direction::Callees };
        let question = Question { target, ..self.query.question.clone() };
        let tree = self.query.service.calls(&CallRequest { question, direction, depth })?;
        self.is_cut |= tree.is_cut;
        Ok(tree)
    }

    /// `complete_levels` is how many levels below `calls` were found in full.
    fn nodes(
        &mut self,
        calls: Vec<Call>,
        parent: &str,
        complete_levels: usize,
    ) -> Result<Vec<Node>> {
        let numbered = calls.into_iter().enumerate();
        numbered
            .map(|(position, call)| {
                self.node(call, format!("{parent}-{position}"), complete_levels)
            })
            .collect()
    }

    fn node(&mut self, mut call: Call, id: String, complete_levels: usize) -> Result<Node> {
        let query = self.query;
        let mut below = std::mem::take(&mut call.calls);
        let mut remark = if call.is_repeated { "repeated" } else { "" };
        let params = &query.request.params;
        let route = self.route;
        let toggle = |is_open, params: Params| {
            Some(Toggle {
                is_open,
                href: format!("{}#{id}", query.place.link_with(route, &params)),
            })
        };
        let toggle = match &call.function {
            None => None,
            Some(_) if self.closed.contains(&id) => {
                below.clear();
                toggle(false, self.without("close", &id))
            }
            Some(_) if !below.is_empty() => toggle(true, params.clone().and("close", &id)),
            Some(function) if self.opened.contains(&id) => {
                below = self.find(function.target(), 1)?.calls;
                remark = if below.is_empty() { "no more" } else { remark };
                toggle(true, self.without("open", &id))
            }
            Some(_) if complete_levels > 0 && !call.is_repeated && call.is_certain => None,
            // No more nodes can be opened, so the link starts a new tree at this function.
            Some(function) if self.opened.len() == MAX_OPENED => {
                Some(Toggle { is_open: false, href: query.link_about(&function.location, route) })
            }
            Some(_) => toggle(false, params.clone().and("open", &id)),
        };
        let levels_below =
            if self.opened.contains(&id) { 0 } else { complete_levels.saturating_sub(1) };
        let children = self.nodes(below, &id, levels_below)?;
        Ok(Node { toggle, children, ..self.leaf(&call, id, remark) })
    }

    /// The parameters, without the node `id` and its descendants among the values of `key`.
    fn without(&self, key: &str, id: &str) -> Params {
        let params = &self.query.request.params;
        let below = format!("{id}-");
        let kept = params.all_bytes(key);
        let kept =
            kept.filter(|node| *node != id.as_bytes() && !node.starts_with(below.as_bytes()));
        kept.fold(params.without(key), |params, node| params.and(key, node))
    }

    fn leaf(&self, call: &Call, id: String, remark: &'static str) -> Node {
        let query = self.query;
        let entry = call.function.as_ref().map(|function| query.entry(function));
        let mut lines: Vec<_> = call.sites.iter().collect();
        lines.dedup_by_key(|site| (&site.position.file, site.position.line));
        let (shown, others) = lines.split_at(lines.len().min(SHOWN_SITES));
        let mut sites = Markup::default();
        shown.iter().for_each(|site| _ = sites.append(&query.row(site, "")));
        if !others.is_empty() {
            sites.raw("<p class=\"also\">and on line").raw(if others.len() > 1 { "s" } else { "" });
            for site in others {
                sites.raw(" <a href=\"").text(&query.href(site)).raw("\">");
                sites.number(site.position.line).raw("</a>");
            }
            sites.raw("</p>");
        }
        let site = call.sites.first();
        let (label, href) = match (&entry, site) {
            (Some(entry), _) => (entry.name.clone(), entry.href.clone()),
            (None, Some(site)) if call.name.is_empty() => {
                (query.place_of(site).name(), query.href(site))
            }
            (None, _) => (call.name.clone(), site.map(|site| query.href(site)).unwrap_or_default()),
        };
        let remark = match (&entry, call.name.is_empty()) {
            (Some(_), _) => remark,
            (None, true) => "outside any function",
            (None, false) => "not in the index",
        };
        let is_certain = call.is_certain;
        let children = Vec::new();
        Node { label, href, is_certain, children, id, entry, sites, toggle: None, remark }
    }
}

fn push_list(out: &mut Markup, nodes: &[Node], route: &'static str) {
    out.raw("<ul>");
    for node in nodes {
        out.raw("<li><div class=\"entry\">");
        if let Some(Toggle { is_open, href }) = &node.toggle {
            out.raw("<a class=\"toggle\" rel=\"nofollow\" data-stays id=\"").text(&node.id);
            out.raw("\" href=\"").text(href).raw("\" aria-label=\"The ").raw(route).raw(" of ");
            out.text(&node.label).raw("\" aria-expanded=\"");
            out.raw(if *is_open { "true" } else { "false" }).raw("\">");
            out.append(&icon("down")).raw("</a>");
        }
        match &node.entry {
            Some(entry) => out.append(&entry.markup()),
            None => out.raw("<span class=\"name\">").text(&node.label).raw("</span>"),
        };
        if !node.is_certain {
            out.raw(" <span class=\"badge guess\">guess</span>");
        }
        match node.remark {
            "" => {}
            "no more" => _ = out.raw(" <span class=\"badge\">no ").raw(route).raw("</span>"),
            remark => _ = out.raw(" <span class=\"badge\">").raw(remark).raw("</span>"),
        }
        out.raw("</div>").append(&node.sites);
        if !node.children.is_empty() {
            push_list(out, &node.children, route);
        }
        out.raw("</li>");
    }
    out.raw("</ul>");
}
