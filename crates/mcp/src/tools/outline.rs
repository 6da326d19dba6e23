//! `outline`

use bstr::ByteSlice;
use srcdex_engine::{File, Project};

use super::Tool;
use crate::arguments::{INDEXED_REVISION, OFFSET, Shape, parameter};
use crate::page::{MAX_ROW_BYTES, Page, pluralized, remark, truncated};
use crate::request::Request;
use crate::{Place, Result};

pub const OUTLINE: Tool = Tool {
    name: "outline",
    description: "List what a file defines and declares, with kinds, signatures and ranges of \
        lines, so that you can `read` only what you need. For a folder, list its entries. Without \
        `path`, list the projects, with their indexed revisions and when they were last updated.",
    parameters: &[
        parameter("path", Shape::Text, "A file or folder"),
        parameter("locals", Shape::Switch, "Add local variables and arguments"),
        INDEXED_REVISION,
        parameter("limit", Shape::Number(1, 1000), "The most entries: 200"),
        OFFSET,
    ],
    is_search: false,
    run,
};

/// How many of a project's revisions are named.
const MAX_LISTED_REVISIONS: usize = 10;

fn run(request: &Request<'_>) -> Result<String> {
    let typed = request.arguments.text("path");
    let page = Page::new(request.arguments, 200);
    match &request.places(typed)?[..] {
        [(project, path)] if typed.is_some() => match project.find(path)? {
            Some(file) => definitions(request, file, page),
            None => entries(request, *project, path, page),
        },
        roots => projects(request, roots, page),
    }
}

fn definitions(request: &Request<'_>, file: File<'_>, mut page: Page) -> Result<String> {
    let view = request.lines(file, 1, 1)?;
    let mut symbols = request.index.outline(file.id)?;
    symbols.retain(|symbol| request.arguments.is_on("locals") || !symbol.kind.is_local());
    for symbol in &symbols {
        let mut item = symbol.line.to_string();
        item.extend((symbol.end_line > symbol.line).then(|| format!("-{}", symbol.end_line)));
        let signature = truncated(symbol.signature.as_deref().unwrap_or_default(), MAX_ROW_BYTES);
        item += &format!(" {} {}{signature}", symbol.kind.name(), symbol.name);
        item.extend(symbol.container.as_ref().map(|container| format!("  [in {container}]")));
        if !page.offer(&[], &item) {
            break;
        }
    }
    let language = view.reading.language.name();
    let lines = pluralized(view.line_count, "line");
    let mut answer = format!("{}, {language}, {lines}\n", request.show(file));
    answer += &match page.is_empty() {
        true => "It defines nothing. Use `read` for its text.\n".to_owned(),
        false => page.finish("definitions", Some(symbols.len())),
    };
    let shortfall = view.reading.shortfall;
    answer.extend(shortfall.map(|cause| remark(format!("Some may be missing in a file {cause}."))));
    Ok(answer + &request.gaps(&request.index.gaps_of(file)?))
}

fn entries(
    request: &Request<'_>,
    project: Project<'_>,
    folder: &[u8],
    mut page: Page,
) -> Result<String> {
    let entries = project.entries(folder)?.unwrap_or_default();
    for entry in &entries {
        let slash = if entry.file.is_some() { "" } else { "/" };
        if !page.offer(&[], &format!("  {}{slash}", entry.chain.as_bstr())) {
            break;
        }
    }
    let listing = page.finish("entries", Some(entries.len()));
    let gaps = request.gaps(&request.index.stale_gaps(|name| name == project.name()));
    Ok(format!("{}\n{listing}{gaps}", folder_path(request, project, folder)))
}

fn projects(request: &Request<'_>, roots: &[Place<'_>], mut page: Page) -> Result<String> {
    for (project, _) in roots {
        let name = project.name();
        let path = folder_path(request, *project, b"");
        let mut item = format!("{path}  project {name}, updated {}", project.checked_at());
        let revisions = project.revisions()?;
        let named =
            revisions.iter().rev().take(MAX_LISTED_REVISIONS).map(|revision| &revision.name[..]);
        if !revisions.is_empty() {
            item += &format!(", revisions {}", named.collect::<Vec<_>>().join(" "));
        }
        if let left @ 1.. = revisions.len().saturating_sub(MAX_LISTED_REVISIONS) {
            item += &format!(" and {left} older");
        }
        if !page.offer(&[], &item) {
            break;
        }
    }
    Ok(match page.is_empty() {
        true => "The index has no projects.".to_owned(),
        false => page.finish("projects", Some(roots.len())),
    })
}

/// With a final slash.
fn folder_path(request: &Request<'_>, project: Project<'_>, folder: &[u8]) -> String {
    let slash = if folder.is_empty() { "" } else { "/" };
    let path = request.paths.show(project, &[folder, slash.as_bytes()].concat());
    if path.is_empty() { "./".to_owned() } else { path }
}
