//! `read`

use srcdex_engine::view::{FileView, Window};

use super::Tool;
use super::symbols::{MAX_CANDIDATES, undefined};
use crate::arguments::{ANY_REVISION, END_LINE, MAX_NUMBER, START_LINE, Shape, parameter};
use crate::page::{PAGE_BYTES, pluralized, remark, truncated};
use crate::request::{Request, numbered};
use crate::target::{LINE, require_name};
use crate::{Failure, Result, fail};

/// The most lines of one answer.
pub const PAGE_LINES: usize = 400;
/// A longer line is cut.
pub const MAX_LINE_BYTES: usize = 1000;
/// The most of a file that is read from a repository.
const PAST_BYTES: u64 = 64 << 20;
/// How many other definitions of a name are mentioned.
const MAX_ALTERNATIVES: usize = 5;

pub const READ: Tool = Tool {
    name: "read",
    description: "Read numbered lines: of the file `path`, from `start_line` to `end_line`; or, \
        with `symbol`, just the definition of that function, class or other name, wherever it is. \
        Up to 400 lines at a time.",
    parameters: &[
        parameter("path", Shape::Text, "The file; with `symbol`, one that defines or uses it"),
        START_LINE,
        END_LINE,
        parameter("symbol", Shape::Text, "The name whose definition to read; it may be qualified"),
        LINE,
        ANY_REVISION,
    ],
    is_search: false,
    run,
};

fn run(request: &Request<'_>) -> Result<String> {
    let arguments = request.arguments;
    let start = arguments.number("start_line");
    let end = arguments.number("end_line");
    if arguments.text("symbol").is_some() {
        if start.or(end).is_some() {
            fail!("give either `symbol`, or `path` with `start_line` and `end_line`, but not both");
        }
        return symbol(request);
    }
    let Some((path, numbers)) = request.path_and_position() else {
        fail!("give the `path` of a file, or the `symbol` whose definition you want");
    };
    let start = start.or(arguments.number("line")).or(numbers.first().copied());
    let (start, end) = range(start, end)?;
    let Excerpt { path, view, gaps } =
        excerpt(request, path, (start, end.min(start + PAGE_LINES - 1)))?;
    if view.lines.is_empty() && start > 1 {
        let refusal =
            format!("{path} has no line {start}; its last is {}\n{gaps}", view.line_count);
        fail!("{}", refusal.trim_end());
    }
    Ok(format!(
        "{path}, {}\n{}{gaps}",
        pluralized(view.line_count, "line"),
        listing(&path, &view, end)
    ))
}

/// The first and the last line that are asked for.
pub fn range(start: Option<usize>, end: Option<usize>) -> Result<(usize, usize)> {
    let (start, end) = (start.unwrap_or(1), end.unwrap_or(MAX_NUMBER.max(start.unwrap_or(1))));
    if end < start {
        fail!("`end_line` is before `start_line`; it is the last line, not a count");
    }
    Ok((start, end))
}

/// Some lines of a file.
struct Excerpt {
    path: String,
    view: FileView,
    /// A remark on what they may lack, or nothing.
    gaps: String,
}

/// Lines from the index, or from the repository if `rev` is not indexed.
fn excerpt(request: &Request<'_>, typed: &str, lines: (usize, usize)) -> Result<Excerpt> {
    if let (Some(name), [(project, path)]) =
        (request.arguments.text("rev"), &request.past_places(typed)?[..])
        && project.at(name)?.is_none()
    {
        let index = request.index;
        let bytes = index.file_at(index.revision(*project, path, name)?, path, PAST_BYTES)?;
        let window = Window { lines: lines.0..lines.1 + 1, whole_up_to: (0, 0) };
        let view = index.view_of(*project, (path, &bytes), &window)?;
        let view = view.ok_or_else(|| Failure(format!("{typed} is binary in {name}")))?;
        return Ok(Excerpt { path: request.paths.show(*project, path), view, gaps: String::new() });
    }
    let file = request.file(typed)?;
    Ok(Excerpt {
        path: request.show(file),
        view: request.lines(file, lines.0, lines.1)?,
        gaps: request.gaps(&request.index.gaps_of(file)?),
    })
}

fn symbol(request: &Request<'_>) -> Result<String> {
    let navigator = request.navigator()?;
    let target = request.target(&navigator)?;
    let resolution = navigator.definitions(&target, MAX_CANDIDATES)?;
    require_name(&resolution.name)?;
    let gaps = request.gaps(&navigator.gaps(&target)?);
    let Some((symbol, others)) = resolution.symbols.split_first() else {
        return Err(Failure(undefined(&resolution.name) + &gaps));
    };
    let position = &symbol.location.position;
    let first = symbol.first_line;
    let last = symbol.last_line;
    let path = request.path_of(&symbol.location);
    let file = position.project.find(&position.path)?;
    let file = file.ok_or_else(|| Failure(format!("the index has no {path}")))?;
    let view = request.lines(file, first, last.min(first + PAGE_LINES - 1))?;

    let mut answer = String::new();
    if !resolution.is_certain {
        answer += &remark(match others.len() {
            0 => "A guess: the only definition of that name, but nothing shows that it is meant.",
            _ => {
                "A guess: the likeliest of several definitions. For another, give its `path` and `line`."
            }
        });
        answer.extend(
            others
                .iter()
                .take(MAX_ALTERNATIVES)
                .map(|other| remark(format!("Also: {}", request.symbol_heading(other)))),
        );
        if others.len() > MAX_ALTERNATIVES {
            answer += &remark("There are more, which `definition` lists.");
        }
    }
    answer += &format!("{}\n", request.symbol_heading(symbol));
    // The comment above a definition is not among its lines.
    let documentation = navigator.describe(symbol)?.documentation;
    if let Some(text) = documentation.filter(|text| !is_shown(text, &view)) {
        answer += &remark(format!("Documented: {}", truncated(&text, 2 * MAX_LINE_BYTES)));
    }
    Ok(answer + &listing(&path, &view, last) + &gaps)
}

fn is_shown(documentation: &str, view: &FileView) -> bool {
    let opening = documentation.lines().next().unwrap_or_default();
    numbered(view).any(|(_, text)| text.contains(opening))
}

/// The lines of `view`, and how to get those after them up to `end`.
fn listing(path: &str, view: &FileView, end: usize) -> String {
    let mut text = String::new();
    let mut next = 1;
    for (number, line) in numbered(view) {
        if text.len() > PAGE_BYTES {
            break;
        }
        text += &format!("{number}\t{}\n", truncated(&line, MAX_LINE_BYTES));
        next = number + 1;
    }
    let end = end.min(view.line_count);
    if next <= end {
        let next_call = format!("path={path} start_line={next} end_line={end}");
        text += &remark(format!("Cut. For the rest, call `read` with {next_call}."));
    }
    text
}
