//! `definition` and `references`

use srcdex_navigate::Role;

use super::Tool;
use crate::Result;
use crate::arguments::{INDEXED_REVISION, OFFSET, Shape, parameter};
use crate::page::{Page, indented, pluralized, remark, truncated};
use crate::request::Request;
use crate::target::{COLUMN, LINE, PATH, SYMBOL, line_text, require_name};

/// How many definitions and references are looked for. Every page asks for as many, since a
/// longer list need not start like a shorter one.
pub const MAX_CANDIDATES: usize = 200;
const MAX_REFERENCES: usize = 3000;

pub const DEFINITION: Tool = Tool {
    name: "definition",
    description: "Find where a name is defined, with its signature and doc comment. Give the \
        `path` and `line` where you saw it: scopes, types and imports then single out the right \
        one, also across languages. Otherwise candidates are listed, the likeliest first, and \
        marked as guesses. For the body, use `read` with the same arguments.",
    parameters: &[
        SYMBOL,
        PATH,
        LINE,
        COLUMN,
        INDEXED_REVISION,
        parameter("limit", Shape::Number(1, 100), "The most candidates: 8"),
        OFFSET,
    ],
    is_search: true,
    run: definition,
};

pub const REFERENCES: Tool = Tool {
    name: "references",
    description: "List the uses of a name in code, grouped as definitions, declarations, calls, \
        writes and other uses, each with its enclosing function, the nearest files first. With \
        `path` and `line`, only those of that one symbol; uses that may or may not mean it come \
        last, as unresolved.",
    parameters: &[
        SYMBOL,
        PATH,
        LINE,
        COLUMN,
        parameter(
            "role",
            Shape::Choice(&["definition", "declaration", "call", "write", "use", "unresolved"]),
            "Only this group",
        ),
        INDEXED_REVISION,
        parameter("limit", Shape::Number(1, 500), "The most references: 60"),
        OFFSET,
    ],
    is_search: true,
    run: references,
};

pub fn undefined(name: &str) -> String {
    format!(
        "The index has no definition of `{name}`. It may be generated, or come from a library. \
         Check its spelling and case with `search` for defs:*part*, or `grep` for it.\n"
    )
}

fn definition(request: &Request<'_>) -> Result<String> {
    let navigator = request.navigator()?;
    let target = request.target(&navigator)?;
    let resolution = navigator.definitions(&target, MAX_CANDIDATES)?;
    require_name(&resolution.name)?;
    let gaps = request.gaps(&navigator.gaps(&target)?);
    if resolution.symbols.is_empty() {
        return Ok(undefined(&resolution.name) + &gaps);
    }
    // Beside a certain answer, other candidates are noise.
    let symbols =
        if resolution.is_certain { &resolution.symbols[..1] } else { &resolution.symbols[..] };
    let mut page = Page::new(request.arguments, 8);
    page.skip_to_offset();
    for symbol in symbols.iter().skip(page.offset).take(page.limit) {
        let description = navigator.describe(symbol)?;
        let mut item = request.symbol_heading(symbol);
        if symbol.last_line > symbol.first_line {
            item += &format!(", lines {}-{}", symbol.first_line, symbol.last_line);
        }
        item += &format!("\n{}", indented("  ", &truncated(&description.signature, 600)));
        if let Some(text) = description.documentation {
            let bytes = if symbols.len() == 1 { 2000 } else { 200 };
            item += &format!("\n{}", indented("  | ", &truncated(&text, bytes)));
        }
        if !page.offer(&[], &item) {
            break;
        }
    }
    let mut answer = match (resolution.is_certain, &resolution.origin) {
        (true, _) => String::new(),
        (_, Some(_)) => remark("Guesses, the likeliest first: the source does not single one out."),
        (_, None) => remark("Guesses by name alone. To resolve a use, give its `path` and `line`."),
    };
    answer += &page.finish("candidates", Some(symbols.len()));
    if resolution.is_cut && !resolution.is_certain {
        answer +=
            &remark(format!("There are over {MAX_CANDIDATES}; qualify the name to narrow them."));
    }
    Ok(answer + &gaps)
}

fn references(request: &Request<'_>) -> Result<String> {
    let navigator = request.navigator()?;
    let target = request.target(&navigator)?;
    let mut found = navigator.references(&target, MAX_REFERENCES)?;
    let name = &found.name;
    require_name(name)?;
    let groups = found.references.chunk_by(|a, b| a.role == b.role);
    let counts: Vec<_> =
        groups.map(|group| format!("{} {}", group[0].role.name(), group.len())).collect();
    let mut answer = match &found.symbol {
        _ if counts.is_empty() => format!(
            "No code has `{name}`. Check its spelling and case; `grep` also reads comments and strings.\n"
        ),
        Some(symbol) => {
            format!("References to {}: {}\n", request.symbol_heading(symbol), counts.join(", "))
        }
        None => {
            format!("References to `{name}`: {}\n", counts.join(", "))
                + &remark(
                    "By name alone, so they may be of several symbols. The `path` and `line` of a definition narrow them.",
                )
        }
    };
    if let Some(role) = request.arguments.text("role") {
        found.references.retain(|reference| reference.role.name() == role);
        answer
            .extend(found.references.is_empty().then(|| format!("None has the role `{role}`.\n")));
    }
    let mut page = Page::new(request.arguments, 60);
    for reference in &found.references {
        let location = &reference.location;
        let role = reference.role;
        let caveat =
            if role == Role::Unresolved { " (guesses: only the name is the same)" } else { "" };
        let mut item = format!("  {}: {}", location.position.line, line_text(location));
        match (reference.kind, &location.scope) {
            (Some(kind), _) => item += &format!("  [{}]", kind.name()),
            (None, Some(scope)) => item += &format!("  [in {scope}]"),
            (None, None) => {}
        }
        let heading = format!("## {}{caveat}", role.heading());
        if !page.offer(&[&heading, &request.path_of(location)], &item) {
            break;
        }
    }
    answer += &page.finish("references", Some(found.references.len()));
    if found.unread_files > 0 {
        answer += &remark(format!(
            "Incomplete: the name is in {} too. `search` for refs:{name} with a `path` reaches those.",
            pluralized(found.unread_files, "more file")
        ));
    }
    Ok(answer + &request.gaps(&navigator.gaps(&target)?))
}
