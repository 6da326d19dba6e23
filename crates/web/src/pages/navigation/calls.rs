//! The tree of callers or callees. The URL says which nodes are open, so a plain link opens one,
//! and the diagram always agrees with the list.

use std::collections::HashMap;

use askama::Template;
use axum::response::Response;
use srcdex_api::Service;
use srcdex_api::navigation::{
    Call, CallPathRequest, CallRequest, CallTree, Direction, Location, Question, Target,
};
use xxhash_rust::xxh3::xxh3_64;

use super::diagram::Diagram;
use super::{Answer, Entry, SymbolQuery, SymbolResult};
use crate::pages::PageRequest;
use crate::pages::html::{Markup, icon};
use crate::pages::place::Link;
use crate::{Error, Params, Result};

/// The most calls in the first levels, and below each node that is opened.
const DEFAULT_LIMIT: usize = 300;
const DEFAULT_PATHS: usize = 10;
const MAX_DEPTH: usize = 4;
/// Each opened node costs one more request to the service.
const MAX_OPENED: usize = 40;
/// In a tree that is cut, how many functions get their own calls, and how many each.
const MAX_DEEPENED: usize = 20;
const DEEPENED_LIMIT: usize = 50;
/// How many of a function's calls are shown as lines. The others are only numbered.
const SHOWN_SITES: usize = 2;

pub struct Calls {
    pub depths: Vec<Link>,
    pub nodes: Vec<Node>,
    pub diagram: Diagram,
    /// Each path in words, if the tree is of the paths to one function.
    pub paths: Vec<String>,
}

/// A function in the tree.
#[derive(Template)]
#[template(path = "navigation/call.html")]
pub struct Node {
    route: &'static str,
    pub label: String,
    pub href: String,
    pub is_certain: bool,
    pub children: Vec<Node>,
    /// A hash of its address, for its element.
    id: String,
    entry: Option<Entry>,
    sites: Vec<Markup>,
    other_sites: Vec<Link>,
    toggle: Option<Toggle>,
    remark: &'static str,
    /// How the calls reach the function, unless they name it.
    through: Option<String>,
}

/// The link that opens or closes a node.
struct Toggle {
    is_open: bool,
    href: String,
}

struct TreeBuilder<'a> {
    query: &'a SymbolQuery<'a>,
    route: &'static str,
    /// The addresses of the nodes that were opened below the first levels, and closed within them.
    opened: Vec<String>,
    closed: Vec<String>,
    is_cut: bool,
    /// How many more functions may get calls that the limit left out.
    deepened_left: usize,
}

/// The levels below a node.
#[derive(Clone, Copy, Default)]
struct Levels {
    wanted: usize,
    /// Whether they were found in full.
    are_complete: bool,
}

pub fn callers(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    page(SymbolQuery::new(request, service, DEFAULT_LIMIT)?, "callers")
}

pub fn callees(request: &PageRequest, service: &dyn Service) -> Result<Response> {
    match request.params.string("to")? {
        Some(to) => paths(SymbolQuery::new(request, service, DEFAULT_PATHS)?, to),
        None => page(SymbolQuery::new(request, service, DEFAULT_LIMIT)?, "callees"),
    }
}

/// The shortest paths to the function `to`.
fn paths(query: SymbolQuery<'_>, to: String) -> Result<Response> {
    let route = "callees";
    let request =
        CallPathRequest { question: query.question.clone(), to: Target::Name(to.clone()) };
    let tree = query.service.call_paths(&request)?;
    let builder = TreeBuilder {
        query: &query,
        route,
        opened: Vec::new(),
        closed: Vec::new(),
        is_cut: false,
        deepened_left: 0,
    };
    let nodes = builder.whole(&tree.calls, "");
    let answer = match (nodes.is_empty(), tree.is_cut) {
        (true, true) => Answer::Nothing(format!(
            "No path to {to} was found before the search reached its limit."
        )),
        (true, false) => Answer::Nothing(format!("No chain of calls leads to {to}.")),
        (false, _) => Answer::Calls(Calls {
            depths: Vec::new(),
            diagram: Diagram::new(tree.label(), &nodes, false),
            paths: tree.paths().iter().map(|path| tree.path_text(path)).collect(),
            nodes,
        }),
    };
    let has_more = tree.is_cut && !tree.calls.is_empty();
    let cut = has_more.then(|| query.truncation(route, Some("More paths are as short.".into())));
    let CallTree { name, root, caveats, .. } = tree;
    query.render(SymbolResult { route, name, subject: root, cut, answer, caveats })
}

fn page(query: SymbolQuery<'_>, route: &'static str) -> Result<Response> {
    let params = &query.request.params;
    let depth = params.number("depth", 1..=MAX_DEPTH)?.unwrap_or(1);
    let opened = params.all("open")?;
    let closed = params.all("close")?;
    if opened.len() > MAX_OPENED {
        return Err(Error::bad_request(format!("at most {MAX_OPENED} functions can be open")));
    }
    let mut builder = TreeBuilder {
        query: &query,
        route,
        opened,
        closed,
        is_cut: false,
        deepened_left: MAX_DEEPENED,
    };
    let CallTree { name, root, calls, is_cut, caveats } =
        builder.find(query.question.target.clone(), depth, query.question.limit)?;
    let nodes = builder.nodes(calls, "", Levels { wanted: depth - 1, are_complete: !is_cut })?;
    let cut = builder.is_cut.then(|| query.truncation(route, Some("There are more calls.".into())));
    let answer = if nodes.is_empty() {
        Answer::Nothing(format!("No {route} were found."))
    } else {
        let link = |levels: usize| {
            let label = levels.to_string();
            let params = query.params(route).and_those_of(params, &["n"]).and("depth", &label);
            let href = query.place.link_with(route, &params);
            Link::new(label, href).current_if(levels == depth)
        };
        let label = root.as_ref().map_or_else(|| name.clone(), |root| root.qualified_name.clone());
        let diagram = Diagram::new(&label, &nodes, route == "callers");
        Answer::Calls(Calls {
            depths: (1..=MAX_DEPTH).map(link).collect(),
            nodes,
            diagram,
            paths: Vec::new(),
        })
    };
    query.render(SymbolResult { route, name, subject: root, cut, answer, caveats })
}

/// The address of each of `calls`: its function, after those that lead to it. Unlike a position, it
/// means the same function in a longer list, and after an update.
fn addresses(calls: &[Call], parent: &str) -> Vec<String> {
    let key = |call: &Call| {
        let file =
            call.function.as_ref().map(|function| function.location.position.file.to_string());
        let origin = format!("{file:?} {:?} {}", call.through, call.is_certain);
        format!("{}~{:04x}", call.label().replace('/', "."), xxh3_64(origin.as_bytes()) as u16)
    };
    let keys: Vec<String> = calls.iter().map(key).collect();
    let mut counts = HashMap::<&str, usize>::new();
    keys.iter().for_each(|key| *counts.entry(key).or_default() += 1);
    let addresses = calls.iter().zip(&keys).map(|(call, key)| match &call.function {
        // Only its line tells an overload from the others.
        Some(function) if counts[&key[..]] > 1 => {
            format!("{parent}{key}:{}/", function.location.position.line)
        }
        _ => format!("{parent}{key}/"),
    });
    addresses.collect()
}

fn element_id(address: &str) -> String {
    format!("call-{:08x}", xxh3_64(address.as_bytes()) as u32)
}

impl TreeBuilder<'_> {
    fn find(&mut self, target: Target, depth: usize, limit: usize) -> Result<CallTree> {
        let direction =
            if self.route == "callers" { Direction::Callers } else { Direction::Callees };
        let question = Question { target, limit, ..self.query.question.clone() };
        let tree = self.query.service.calls(&CallRequest { question, direction, depth })?;
        self.is_cut |= tree.is_cut;
        Ok(tree)
    }

    /// All of `calls`, with nothing to open or close.
    fn whole(&self, calls: &[Call], parent: &str) -> Vec<Node> {
        let nodes = calls.iter().zip(addresses(calls, parent)).map(|(call, address)| Node {
            children: self.whole(&call.calls, &address),
            ..self.leaf(call, element_id(&address), "")
        });
        nodes.collect()
    }

    fn nodes(&mut self, calls: Vec<Call>, parent: &str, levels: Levels) -> Result<Vec<Node>> {
        let addresses = addresses(&calls, parent);
        calls
            .into_iter()
            .zip(addresses)
            .map(|(call, address)| self.node(call, address, levels))
            .collect()
    }

    fn node(&mut self, mut call: Call, address: String, mut levels: Levels) -> Result<Node> {
        let query = self.query;
        let id = element_id(&address);
        let mut below = std::mem::take(&mut call.calls);
        let is_wanted = levels.wanted > 0 && !call.is_repeated && call.is_certain;
        // The limit may be spent on the first level, and the others are still asked for.
        if let Some(function) = &call.function
            && is_wanted
            && !levels.are_complete
            && below.is_empty()
            && self.deepened_left > 0
        {
            self.deepened_left -= 1;
            let tree = self.find(function.target(), levels.wanted, DEEPENED_LIMIT)?;
            levels.are_complete = !tree.is_cut;
            below = tree.calls;
        }
        let mut remark = if call.is_repeated { "repeated" } else { "" };
        let params = &query.request.params;
        let route = self.route;
        let toggle = |is_open, params: Params| {
            let href = format!("{}#{id}", query.place.link_with(route, &params));
            Some(Toggle { is_open, href })
        };
        let toggle = match &call.function {
            None => None,
            Some(_) if self.closed.contains(&address) => {
                below.clear();
                toggle(false, self.without("close", &address))
            }
            Some(_) if !below.is_empty() => toggle(true, params.clone().and("close", &address)),
            Some(function) if self.opened.contains(&address) => {
                below = self.find(function.target(), 1, query.question.limit)?.calls;
                remark = if below.is_empty() { "no more" } else { remark };
                levels = Levels::default();
                toggle(true, self.without("open", &address))
            }
            Some(_) if is_wanted && levels.are_complete => None,
            // No more nodes can be opened, so the link starts a new tree at this function.
            Some(function) if self.opened.len() == MAX_OPENED => {
                Some(Toggle { is_open: false, href: query.link_about(&function.location, route) })
            }
            Some(_) => toggle(false, params.clone().and("open", &address)),
        };
        let levels_below = Levels { wanted: levels.wanted.saturating_sub(1), ..levels };
        let children = self.nodes(below, &address, levels_below)?;
        Ok(Node { toggle, children, ..self.leaf(&call, id, remark) })
    }

    /// The parameters, without a node and its descendants among the values of `key`.
    fn without(&self, key: &str, address: &str) -> Params {
        let params = &self.query.request.params;
        let kept = params.all_bytes(key).filter(|node| !node.starts_with(address.as_bytes()));
        kept.fold(params.without(key), |params, node| params.and(key, node))
    }

    fn leaf(&self, call: &Call, id: String, remark: &'static str) -> Node {
        let query = self.query;
        let entry = call.function.as_ref().map(|function| query.entry(function));
        let mut lines: Vec<_> = call.sites.iter().collect();
        lines.dedup_by_key(|site| (&site.position.file, site.position.line));
        let (shown, others) = lines.split_at(lines.len().min(SHOWN_SITES));
        let line_link =
            |site: &&Location| Link::new(site.position.line.to_string(), query.href(site));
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
        Node {
            route: self.route,
            label,
            href,
            is_certain: call.is_certain,
            children: Vec::new(),
            id,
            entry,
            sites: shown.iter().map(|site| query.row(site, "")).collect(),
            other_sites: others.iter().map(line_link).collect(),
            toggle: None,
            through: call.route(),
            remark,
        }
    }
}
