//! Resolves a request's target. Users and agents miscount columns, so they may give a name instead.

use bstr::ByteSlice;
use srcdex_api::files::{FileView, Line, Token, TokenClass, Window};
use srcdex_api::navigation::{Position, Question, Symbol, Target};
use srcdex_api::{ErrorKind, Result, Row};
use srcdex_navigate::{Navigator, Target as NavigatorTarget};
use srcdex_reader::File;
use srcdex_search::unqualified;

use crate::Local;
use crate::spelling::whole_words;

/// How much of a line an error quotes, and how many lines it lists.
const MAX_QUOTED_BYTES: usize = 200;
const MAX_LISTED_SYMBOLS: usize = 20;
/// How many names of a line are resolved, to find its main one.
const MAX_TRIED_NAMES: usize = 16;

pub(crate) fn locate(
    local: &Local,
    navigator: &Navigator<'_>,
    question: &Question,
) -> Result<NavigatorTarget> {
    let revision = question.scope.revision.as_deref();
    match &question.target {
        Target::Name(name) => Ok(navigator
            .function_of_frame(name)
            .unwrap_or_else(|| NavigatorTarget::Name(name.clone()))),
        Target::Position(position) if local.leaves_to_peers(&position.file.project) => {
            Ok(NavigatorTarget::Position(position.clone()))
        }
        Target::Position(position) => {
            let project = local.indexed_project(&position.file.at(revision))?;
            let mut position = position.clone();
            if question.buffers.iter().all(|buffer| buffer.file != position.file) {
                let (_, info) = local.file(project, &position.file.path)?;
                position.file = info.target;
            }
            Ok(NavigatorTarget::Position(position))
        }
        Target::Line { file, line } => {
            let project = local.indexed_project(&file.at(revision))?;
            let (file, info) = local.file(project, &file.path)?;
            let line = *line;
            let at = |column| {
                NavigatorTarget::Position(Position { file: info.target.clone(), line, column })
            };
            let columns = names_on_line(local, file, line)?;
            for &column in &columns {
                if navigator
                    .definitions(&at(column), 1)?
                    .symbols
                    .iter()
                    .any(|symbol| !symbol.kind.is_local())
                {
                    return Ok(at(column));
                }
            }
            let missing =
                || ErrorKind::NameNotOnLine.with(format!("line {line} has no name in its code"));
            columns.first().map(|&column| at(column)).ok_or_else(missing)
        }
        Target::NameInFile { name, file, line, column } => {
            let project = local.indexed_project(&file.at(revision))?;
            let (file, info) = local.file(project, &file.path)?;
            let (line, column) = match *line {
                Some(line) => (line, column_on_line(local, file, name, line, *column)?),
                None => match defined_at(navigator, file, name)? {
                    Some(position) => (position.line, position.column),
                    None => first_use(local, file, name)?,
                },
            };
            Ok(NavigatorTarget::Position(Position { file: info.target, line, column }))
        }
    }
}

/// The columns of the names on a line: first what it defines, then what it calls, then the rest.
fn names_on_line(local: &Local, file: File<'_>, line_number: usize) -> Result<Vec<usize>> {
    let view = view(local, file, Window::of(line_number..line_number.saturating_add(1)))?;
    let line = only_line(&view, line_number)?;
    let rank = |token: &Token| match token.class {
        TokenClass::Definition(_) => Some(0),
        TokenClass::Reference(_) if view.text[token.text.end..].starts_with(b"(") => Some(1),
        TokenClass::Reference(_) => Some(2),
        _ => None,
    };
    let mut names: Vec<_> = view.tokens[line.tokens.clone()]
        .iter()
        .filter_map(|token| Some((rank(token)?, token.text.start)))
        .collect();
    names.sort_unstable();
    names.truncate(MAX_TRIED_NAMES);
    Ok(names
        .into_iter()
        .map(|(_, start)| 1 + view.text[line.text.start..start].chars().count())
        .collect())
}

/// The line of a view that was asked for just `number`.
fn only_line(view: &FileView, number: usize) -> Result<&Line> {
    let missing = || format!("there is no line {number}; the last is {}", view.line_count);
    view.lines
        .first()
        .filter(|line| line.number == number)
        .ok_or_else(|| ErrorKind::NameNotOnLine.with(missing()))
}

/// The column of `symbol` on a line: the occurrence nearest to `near`, or else the first in code.
fn column_on_line(
    local: &Local,
    file: File<'_>,
    symbol: &str,
    line_number: usize,
    near: Option<usize>,
) -> Result<usize> {
    let view = view(local, file, Window::of(line_number..line_number.saturating_add(1)))?;
    let line = only_line(&view, line_number)?;
    let text = view.line_text(line);
    let name = unqualified(symbol);
    let is_prose = |offset: usize| {
        let token =
            view.tokens.iter().find(|token| token.text.contains(&(line.text.start + offset)));
        token.is_some_and(|token| matches!(token.class, TokenClass::Comment | TokenClass::String))
    };
    let column = |offset: usize| 1 + text[..offset].chars().count();
    let best = whole_words(&text, name).min_by_key(|&offset| {
        let columns = column(offset)..=column(offset) + name.len();
        let distance = near.map(|near| near.abs_diff(near.clamp(*columns.start(), *columns.end())));
        let lacks_qualifier = !text[..offset + name.len()].ends_with(symbol);
        (distance, is_prose(offset), lacks_qualifier)
    });
    best.map(column).ok_or_else(|| {
        let message =
            format!("line {line_number} has no `{name}`; it reads: {}", quote(&text, 0..0));
        ErrorKind::NameNotOnLine.with(message)
    })
}

/// Where the file defines `name`. Its definition is preferred to a declaration, and that to a local.
fn defined_at(navigator: &Navigator<'_>, file: File<'_>, name: &str) -> Result<Option<Position>> {
    let dotted = |name: &str| format!(".{}", name.replace("::", "."));
    let mut symbols = navigator.outline(&file.project_path())?;
    symbols.retain(|symbol| dotted(&symbol.qualified_name).ends_with(&dotted(name)));
    let rank = |symbol: &Symbol| (symbol.kind.is_local(), symbol.kind.is_declaration());
    let best = symbols.iter().map(rank).min();
    symbols.retain(|symbol| Some(rank(symbol)) == best);
    if symbols.len() <= 1 {
        return Ok(symbols.pop().map(|symbol| symbol.location.position));
    }
    let mut message = format!("{} symbols are called `{name}`:", symbols.len());
    for Symbol { location, .. } in symbols.iter().take(MAX_LISTED_SYMBOLS) {
        let text = quote(&location.text, location.mark.clone());
        message += &format!("\n{}: {text}", location.position.line);
    }
    Err(ErrorKind::AmbiguousName.with(message))
}

/// The line and column where the file's code first has `symbol`.
fn first_use(local: &Local, file: File<'_>, symbol: &str) -> Result<(usize, usize)> {
    let view = view(local, file, Window::of(1..usize::MAX))?;
    let name = unqualified(symbol);
    for line in &view.lines {
        let token = view.tokens[line.tokens.clone()].iter().find(|token| {
            matches!(token.class, TokenClass::Reference(_) | TokenClass::Definition(_))
                && [name, symbol].map(str::as_bytes).contains(&&view.text[token.text.clone()])
        });
        if let Some(token) = token {
            let column = 1 + view.text[line.text.start..token.text.start].chars().count();
            return Ok((line.number, column));
        }
    }
    Err(ErrorKind::NameNotInFile.with(format!("the code has no `{name}`")))
}

fn view(local: &Local, file: File<'_>, window: Window) -> Result<FileView> {
    let view = local.files().view(file.id, &window)?;
    view.ok_or_else(|| ErrorKind::Skipped.with("the index has no text of the file"))
}

/// A line, or the part of a long one around `mark`.
fn quote(text: &str, mark: std::ops::Range<usize>) -> String {
    Row::snippet(text.as_bytes(), mark, MAX_QUOTED_BYTES).trim_start().to_owned()
}
