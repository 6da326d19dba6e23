//! `callers` and `hierarchy`

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use srcdex_api::Service;
use srcdex_api::navigation::{
    Call, CallPathRequest, CallRequest, Direction, Location, Question, Relative, Symbol, Target,
};

use super::Tool;
use crate::context::Context;
use crate::page::{Page, remark};
use crate::target::{FilterArguments, SymbolArguments, line_text, require_name};
use crate::{Result, fail};

/// How many call sites and relatives are looked for. Every page asks for as many.
const MAX_CALLS: usize = 1000;
const MAX_RELATIVES: usize = 1000;
const MAX_PATHS: usize = 10;
/// How many lines of one function's calls are named.
const MAX_LISTED_SITES: usize = 12;

const NO_SINGLE_FUNCTION: &str = "Guesses: the name stands for no single function. `definition` \
    lists the candidates; give the `path` and `line` of one.";

/// Show the tree of the callers or callees of a function.
#[derive(Deserialize, JsonSchema)]
pub struct Callers {
    #[serde(flatten)]
    target: SymbolArguments,
    #[serde(flatten)]
    uses: FilterArguments,
    #[schemars(extend("enum" = ["callers", "callees"]))]
    direction: Option<String>,
    /// Only the shortest call paths to this function
    to: Option<String>,
    #[schemars(range(min = 1, max = 6))]
    depth: Option<usize>,
    #[schemars(range(min = 1, max = 500))]
    limit: Option<usize>,
    offset: Option<usize>,
}

impl Tool for Callers {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        let context = Context::new(service, current, self.target.rev.as_deref())?;
        let (title, direction) = match self.direction.as_deref() {
            Some("callees") => ("Callees", Direction::Callees),
            _ if self.to.is_some() => ("Call paths", Direction::Callees),
            _ => ("Callers", Direction::Callers),
        };
        let uses = context.use_filter(&self.uses)?;
        let tree = context.ask(&self.target, MAX_CALLS, |question| {
            if let Some(to) = self.to.clone().map(Target::Name) {
                let question = Question { limit: MAX_PATHS, ..question };
                return service.call_paths(&CallPathRequest { question, to });
            }
            let question = Question { uses, ..question };
            service.calls(&CallRequest { question, direction, depth: self.depth.unwrap_or(1) })
        })?;
        require_name(&tree.name)?;
        let mut answer = match &tree.root {
            Some(root) => format!("{title} of {}\n", context.symbol_heading(root)),
            None => format!("{title} of `{}`\n{}", tree.name, remark(NO_SINGLE_FUNCTION)),
        };
        let items = format_calls(&context, direction, tree.root.as_ref(), &tree.calls, "");
        let mut page = Page::new(self.offset, self.limit.unwrap_or(50));
        items.iter().for_each(|item| page.offer(&[], item));
        let if_empty = "None found. `references` also lists uses that are no calls.\n";
        answer += &page.finish("functions", Some(items.len()), if_empty);
        if tree.is_cut && self.to.is_some() {
            answer += &remark("Incomplete: there may be more paths.");
        } else if tree.is_cut {
            answer += &remark(format!(
                "Incomplete: only about {MAX_CALLS} calls were followed. Lower `depth`, or ask \
                 about one branch."
            ));
        }
        Ok(context.with_caveats(&answer, &tree.caveats))
    }
}

/// An item for each of the calls below `parent`, depth first.
fn format_calls(
    context: &Context<'_>,
    direction: Direction,
    parent: Option<&Symbol>,
    calls: &[Call],
    indent: &str,
) -> Vec<String> {
    let deeper = format!("{indent}  ");
    let mut items = Vec::new();
    for call in calls {
        let function = call.function.as_ref();
        let mut item = match function {
            Some(Symbol { qualified_name, location, .. }) => {
                format!("{indent}- {qualified_name} at {}", context.path_and_line(location))
            }
            None if call.name.is_empty() => format!("{indent}- (outside any function)"),
            None => format!("{indent}- {} (not defined in the index)", call.name),
        };
        item.extend(call.route().map(|route| format!("  [{route}]")));
        item += if call.is_certain { "" } else { "  [guess]" };
        item += if call.is_repeated { "  [expanded elsewhere]" } else { "" };
        let (label, caller) = match direction {
            Direction::Callers => ("", function),
            Direction::Callees => ("called at ", parent),
        };
        let sites = format_sites(context, &call.sites, caller);
        item.extend(sites.map(|sites| format!("\n{deeper}{label}{sites}")));
        items.push(item);
        items.extend(format_calls(context, direction, function, &call.calls, &deeper));
    }
    items
}

/// The first call, and the lines of the others. Their file is named unless it is that of `caller`.
fn format_sites(
    context: &Context<'_>,
    sites: &[Location],
    caller: Option<&Symbol>,
) -> Option<String> {
    let first = sites.first()?;
    let relative_to = |known: Option<&Location>, site: &Location| match known {
        Some(known) if known.position.file == site.position.file => site.position.line.to_string(),
        _ => context.path_and_line(site),
    };
    let mut lines: Vec<_> = sites.iter().map(|site| relative_to(Some(first), site)).collect();
    lines.dedup();
    let others = &lines[1..];
    let listed = others[..others.len().min(MAX_LISTED_SITES)].join(" ");
    let also = match others.len() {
        0 => String::new(),
        1..=MAX_LISTED_SITES => format!("  [also at {listed}]"),
        count => format!("  [also at {listed} and {} more]", count - MAX_LISTED_SITES),
    };
    let line = relative_to(caller.map(|caller| &caller.location), first);
    Some(format!("{line}: {}{also}", line_text(first)))
}

/// Show base and derived types, overrides, or what a function pointer holds.
#[derive(Deserialize, JsonSchema)]
pub struct Hierarchy {
    #[serde(flatten)]
    target: SymbolArguments,
    #[schemars(range(min = 1, max = 500))]
    limit: Option<usize>,
    offset: Option<usize>,
}

impl Tool for Hierarchy {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        let context = Context::new(service, current, self.target.rev.as_deref())?;
        let tree =
            context.ask(&self.target, MAX_RELATIVES, |question| service.hierarchy(&question))?;
        let Some(root) = &tree.root else {
            let message = "that stands for no single type or method; `definition` lists the \
                candidates, and you can give the `path` and `line` of one\n";
            fail!("{}", context.with_caveats(message, &tree.caveats));
        };
        let headings = tree.relation.headings().map(|heading| format!("## {heading}"));
        let mut page = Page::new(self.offset, self.limit.unwrap_or(100));
        for (heading, relatives) in headings.iter().zip([&tree.above, &tree.below]) {
            for Relative { symbol, distance, note } in relatives {
                let note = note.as_ref().map(|note| format!("  [{note}]")).unwrap_or_default();
                let indent = "  ".repeat(distance.saturating_sub(1));
                page.offer(
                    &[heading],
                    &format!("{indent}- {}{note}", context.symbol_heading(symbol)),
                );
            }
        }
        let mut answer = format!("Hierarchy of {}\n", context.symbol_heading(root));
        let if_empty = "The index has nothing above or below it.\n";
        answer += &page.finish("entries", Some(tree.above.len() + tree.below.len()), if_empty);
        if tree.is_cut {
            answer += &remark("Incomplete: there are more; ask about one branch.");
        }
        Ok(context.with_caveats(&answer, &tree.caveats))
    }
}
