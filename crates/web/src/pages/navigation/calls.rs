//! The tree of callers or callees. Which of its nodes are open is in the address, so a link opens
//! one, and the diagram always agrees with the list.

use axum::response::Response;
use srcdex_engine::Index;
use srcdex_navigate::{Call, CallTree, Target};

use super::diagram::Diagram;
use super::{Answer, Entry, SymbolQuery, SymbolResult};
use crate::pages::PageRequest;
use crate::pages::html::{Markup, icon};
use crate::pages::place::Link;
use crate::{Error, Params, Result};

/// The most calls in the first levels, and below each node that is opened.
const DEFAULT_LIMIT: usize = 300;
const MAX_DEPTH: usize = 4;
/// Each node that is opened is one more search.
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
    /// Its place in each level, as in `call-0-2`.
    id: String,
    entry: Option<Entry>,
    sites: Markup,
    /// Whether it is open, and the page on which it is not, or is.
    toggle: Option<(bool, String)>,
    remark: &'static str,
}

struct TreeBuilder<'q, 'a> {
    question: &'q SymbolQuery<'a>,
    route: &'static str,
    limit: usize,
    /// The nodes that were opened below the first levels, and closed within them.
    opened: Vec<&'a str>,
    closed: Vec<&'a str>,
    is_cut: bool,
}

pub fn callers(request: &PageRequest, index: &Index) -> Result<Response> {
    page(SymbolQuery::new(request, index)?, "callers")
}

pub fn callees(request: &PageRequest, index: &Index) -> Result<Response> {
    page(SymbolQuery::new(request, index)?, "callees")
}

fn page(question: SymbolQuery<'_>, route: &'static str) -> Result<Response> {
    let params = &question.ask.params;
    let limit = question.limit(DEFAULT_LIMIT)?;
    let depth = params.number("depth", 1..=MAX_DEPTH)?.unwrap_or(1);
    let opened = params.all("open")?;
    let closed = params.all("close")?;
    if opened.len() > MAX_OPENED {
        return Err(Error::bad_request(format!("at most {MAX_OPENED} functions can be open")));
    }
    let mut builder =
        TreeBuilder { question: &question, route, limit, opened, closed, is_cut: false };
    let CallTree { name, root, calls, is_cut } = builder.find(&question.target, depth)?;
    let nodes = builder.nodes(calls, "call", if is_cut { 0 } else { depth - 1 })?;
    let cut = builder.is_cut.then(|| question.cut(route, limit, "There are more calls.".into()));
    let answer = if nodes.is_empty() {
        Answer::Nothing(format!("No {route} were found. Calls through pointers are not seen."))
    } else {
        let link = |levels: usize| Link {
            label: levels.to_string(),
            href: question
                .place
                .link_with(route, &question.params(route).and("depth", levels.to_string())),
            is_current: levels == depth,
        };
        let mut list = Markup::default();
        push_list(&mut list, &nodes, route);
        let label = root.as_ref().map_or_else(|| name.clone(), |root| root.qualified_name());
        let diagram = Diagram::new(&label, &nodes, route == "callers");
        Answer::Calls(Calls { depths: (1..=MAX_DEPTH).map(link).collect(), list, diagram })
    };
    question.render(SymbolResult { route, name, subject: root, cut, answer })
}

impl<'a> TreeBuilder<'_, 'a> {
    fn find(&mut self, target: &Target<'a>, depth: usize) -> Result<CallTree<'a>> {
        let tree = match self.route {
            "callers" => self.question.navigator.callers(target, depth, self.limit)?,
            _ => self.question.navigator.callees(target, depth, self.limit)?,
        };
        self.is_cut |= tree.is_cut;
        Ok(tree)
    }

    /// `known` is how many levels below `calls` were found in full.
    fn nodes(
        &mut self,
        calls: Vec<Call<'a>>,
        parent: &str,
        complete_levels: usize,
    ) -> Result<Vec<Node>> {
        let each = calls.into_iter().enumerate();
        each.map(|(position, call)| {
            self.node(call, format!("{parent}-{position}"), complete_levels)
        })
        .collect()
    }

    fn node(&mut self, mut call: Call<'a>, id: String, complete_levels: usize) -> Result<Node> {
        let question = self.question;
        let below = std::mem::take(&mut call.calls);
        let mut remark = if call.is_repeated { "repeated" } else { "" };
        let (toggle, below) = match &call.function {
            None => (None, Vec::new()),
            Some(_) if self.closed.contains(&&id[..]) => {
                (Some((false, self.without("close", &id))), Vec::new())
            }
            Some(_) if !below.is_empty() => {
                (Some((true, question.ask.params.clone().and("close", &id))), below)
            }
            Some(function) if self.opened.contains(&&id[..]) => {
                let below = self.find(&function.target(), 1)?.calls;
                remark = if below.is_empty() { "no more" } else { remark };
                (Some((true, self.without("open", &id))), below)
            }
            Some(_) if complete_levels > 0 && !call.is_repeated && call.is_certain => {
                (None, Vec::new())
            }
            // The tree starts anew at that function.
            Some(function) if self.opened.len() == MAX_OPENED => {
                let href = question.link_about(&function.location, self.route);
                return Ok(Node { toggle: Some((false, href)), ..self.leaf(&call, id, remark) });
            }
            Some(_) => (Some((false, question.ask.params.clone().and("open", &id))), Vec::new()),
        };
        let href = |params| format!("{}#{id}", question.place.link_with(self.route, &params));
        let toggle = toggle.map(|(is_open, params)| (is_open, href(params)));
        let levels_below =
            if self.opened.contains(&&id[..]) { 0 } else { complete_levels.saturating_sub(1) };
        let children = self.nodes(below, &id, levels_below)?;
        Ok(Node { toggle, children, ..self.leaf(&call, id, remark) })
    }

    /// The parameters, in which `key` names neither a node nor those below it.
    fn without(&self, key: &str, id: &str) -> Params {
        let params = &self.question.ask.params;
        let below = format!("{id}-");
        let kept = params.all_bytes(key);
        let kept =
            kept.filter(|node| *node != id.as_bytes() && !node.starts_with(below.as_bytes()));
        kept.fold(params.without(key), |params, node| params.and(key, node))
    }

    fn leaf(&self, call: &Call<'_>, id: String, remark: &'static str) -> Node {
        let question = self.question;
        let entry = call.function.as_ref().map(|function| question.entry(function));
        let mut lines: Vec<_> = call.sites.iter().collect();
        lines.dedup_by_key(|site| (&site.position.path, site.position.line));
        let (shown, others) = lines.split_at(lines.len().min(SHOWN_SITES));
        let mut sites = Markup::default();
        shown.iter().for_each(|site| _ = sites.append(&question.row(site, "")));
        if !others.is_empty() {
            sites.raw("<p class=\"also\">and on line").raw(if others.len() > 1 { "s" } else { "" });
            for site in others {
                sites.raw(" <a href=\"").text(&question.href(site)).raw("\">");
                sites.number(site.position.line).raw("</a>");
            }
            sites.raw("</p>");
        }
        let site = call.sites.first();
        let (label, href) = match (&entry, site) {
            (Some(entry), _) => (entry.name.clone(), entry.href.clone()),
            (None, Some(site)) if call.name.is_empty() => {
                (question.place_of(site).name(), question.href(site))
            }
            (None, _) => {
                (call.name.clone(), site.map(|site| question.href(site)).unwrap_or_default())
            }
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
        if let Some((is_open, href)) = &node.toggle {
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
