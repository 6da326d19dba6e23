//! `callers` and `hierarchy`

use srcdex_navigate::{Call, Symbol};

use super::Tool;
use crate::arguments::{INDEXED_REVISION, OFFSET, Shape, parameter};
use crate::page::{Page, remark};
use crate::request::Request;
use crate::target::{COLUMN, LINE, PATH, SYMBOL, line_text, require_name};
use crate::{Result, fail};

/// How many call sites and relatives are looked for. Every page asks for as many.
const MAX_CALLS: usize = 1000;
const MAX_RELATIVES: usize = 1000;
/// How many lines of one function's calls are named.
const MAX_LISTED_SITES: usize = 12;

pub const CALLERS: Tool = Tool {
    name: "callers",
    description: "Show the functions that call a function, or with direction=callees those that \
        it calls, as an indented tree with the lines of the calls. Calls that the source does not \
        tie to this very function are marked as guesses. Calls through pointers are not seen.",
    parameters: &[
        SYMBOL,
        PATH,
        LINE,
        COLUMN,
        parameter("direction", Shape::Choice(&["callers", "callees"]), "By default callers"),
        parameter("depth", Shape::Number(1, 6), "How many levels: 1"),
        INDEXED_REVISION,
        parameter("limit", Shape::Number(1, 500), "The most functions: 50"),
        OFFSET,
    ],
    is_search: true,
    run: callers,
};

pub const HIERARCHY: Tool = Tool {
    name: "hierarchy",
    description: "Show the bases of a class or interface and the types derived from it; or the \
        methods that a method overrides and those that override it.",
    parameters: &[
        SYMBOL,
        PATH,
        LINE,
        COLUMN,
        INDEXED_REVISION,
        parameter("limit", Shape::Number(1, 500), "The most entries: 100"),
        OFFSET,
    ],
    is_search: true,
    run: hierarchy,
};

fn callers(request: &Request<'_>) -> Result<String> {
    let arguments = request.arguments;
    let navigator = request.navigator()?;
    let target = request.target(&navigator)?;
    let depth = arguments.number("depth").unwrap_or(1);
    let are_callees = arguments.text("direction") == Some("callees");
    let (title, tree) = match are_callees {
        true => ("Callees", navigator.callees(&target, depth, MAX_CALLS)?),
        false => ("Callers", navigator.callers(&target, depth, MAX_CALLS)?),
    };
    require_name(&tree.name)?;
    let mut answer = match &tree.root {
        Some(root) => format!("{title} of {}\n", request.symbol_heading(root)),
        None => {
            format!("{title} of `{}`\n", tree.name)
                + &remark(
                    "Guesses: the name stands for no single function. `definition` lists the candidates; give the `path` and `line` of one.",
                )
        }
    };
    let mut items = Vec::new();
    flatten(request, (tree.root.as_ref(), &tree.calls), (are_callees, 0), &mut items);
    let mut page = Page::new(arguments, 50);
    items.iter().all(|item| page.offer(&[], item));
    answer += &match page.is_empty() {
        true => "None found. `references` also lists uses that are no calls.\n".to_owned(),
        false => page.finish("functions", Some(items.len())),
    };
    if tree.is_cut {
        answer += &remark(format!(
            "Incomplete: only about {MAX_CALLS} calls were followed. Lower `depth`, or ask about one branch."
        ));
    }
    Ok(answer + &request.gaps(&navigator.gaps(&target)?))
}

fn flatten<'a>(
    request: &Request<'_>,
    (parent, calls): (Option<&Symbol<'a>>, &[Call<'a>]),
    (are_callees, level): (bool, usize),
    items: &mut Vec<String>,
) {
    let indent = "  ".repeat(level);
    for call in calls {
        let mut item = format!("{indent}- ");
        item += &match &call.function {
            Some(function) => {
                format!(
                    "{} at {}",
                    function.qualified_name(),
                    request.path_and_line(&function.location)
                )
            }
            None if call.name.is_empty() => "(outside any function)".to_owned(),
            None => format!("{} (not defined in the index)", call.name),
        };
        item += if call.is_certain { "" } else { "  [guess]" };
        item += if call.is_repeated { "  [expanded elsewhere]" } else { "" };
        let caller = if are_callees { parent } else { call.function.as_ref() };
        let called = if are_callees { "called at " } else { "" };
        item.extend(sites(request, call, caller).map(|text| format!("\n{indent}  {called}{text}")));
        items.push(item);
        flatten(request, (call.function.as_ref(), &call.calls), (are_callees, level + 1), items);
    }
}

/// The first call, and the lines of the others. Their file is named unless it is that of `caller`.
fn sites(request: &Request<'_>, call: &Call<'_>, caller: Option<&Symbol<'_>>) -> Option<String> {
    let first = call.sites.first()?;
    let path = request.path_of(first);
    let is_named = caller.is_some_and(|caller| request.path_of(&caller.location) == path);
    let shown = if is_named { String::new() } else { format!("{path}:") };
    let mut others: Vec<_> = call
        .sites
        .iter()
        .map(|site| match request.path_of(site) == path {
            true => format!(" {}", site.position.line),
            false => format!(" {}", request.path_and_line(site)),
        })
        .collect();
    others.dedup();
    others.remove(0);
    let named = others[..others.len().min(MAX_LISTED_SITES)].concat();
    let also = match others.len() {
        0 => String::new(),
        1..=MAX_LISTED_SITES => format!("  [also at{named}]"),
        count => format!("  [also at{named} and {} more]", count - MAX_LISTED_SITES),
    };
    Some(format!("{shown}{}: {}{also}", first.position.line, line_text(first)))
}

fn hierarchy(request: &Request<'_>) -> Result<String> {
    let navigator = request.navigator()?;
    let target = request.target(&navigator)?;
    let hierarchy = navigator.hierarchy(&target, MAX_RELATIVES)?;
    let Some(root) = &hierarchy.root else {
        fail!(
            "that stands for no single type or method; `definition` lists the candidates, and you \
             can give the `path` and `line` of one"
        );
    };
    let headings = match root.kind.opens_scope() || root.kind.is_declaration() {
        true => ["## Overrides", "## Overridden by"],
        false => ["## Bases", "## Derived types"],
    };
    let mut page = Page::new(request.arguments, 100);
    for (heading, relatives) in headings.into_iter().zip([&hierarchy.above, &hierarchy.below]) {
        for relative in relatives {
            let indent = "  ".repeat(relative.distance.saturating_sub(1));
            page.offer(
                &[heading],
                &format!("{indent}- {}", request.symbol_heading(&relative.symbol)),
            );
        }
    }
    let mut answer = format!("Hierarchy of {}\n", request.symbol_heading(root));
    answer += &match page.is_empty() {
        true => "The index has nothing above or below it.\n".to_owned(),
        false => page.finish("entries", Some(hierarchy.above.len() + hierarchy.below.len())),
    };
    answer.extend(
        hierarchy.is_cut.then(|| remark("Incomplete: there are more; ask about one branch.")),
    );
    Ok(answer + &request.gaps(&navigator.gaps(&target)?))
}
