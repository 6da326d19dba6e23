//! Which symbol a call means. Models count columns badly, so a name and a line do as well.

use bstr::ByteSlice;
use srcdex_engine::File;
use srcdex_engine::view::Class;
use srcdex_navigate::{Location, Navigator, Position, Symbol, Target};

use crate::arguments::{MAX_NUMBER, Parameter, Shape, parameter};
use crate::page::{around, truncated};
use crate::request::{Request, numbered};
use crate::{Failure, Result, fail};

pub const SYMBOL: Parameter =
    parameter("symbol", Shape::Text, "A name, which may be qualified: `parse`, `Lexer::next`");
pub const PATH: Parameter =
    parameter("path", Shape::Text, "A file that defines or uses it, to mean just that one symbol");
pub const LINE: Parameter =
    parameter("line", Shape::Number(1, MAX_NUMBER), "The line of `path` that it stands on");
pub const COLUMN: Parameter = parameter(
    "column",
    Shape::Number(1, MAX_NUMBER),
    "Only if the line has the name twice; from 1",
);

impl<'a> Request<'a> {
    pub fn navigator(&self) -> Result<Navigator<'a>> {
        let navigator = Navigator::new(self.index);
        Ok(match self.arguments.text("rev") {
            Some(_) => navigator.within(self.projects()?),
            None => navigator,
        })
    }

    pub fn target(&self, navigator: &Navigator<'a>) -> Result<Target<'a>> {
        let symbol = self.arguments.text("symbol").map(|own| own.trim().trim_end_matches("()"));
        let line = self.arguments.number("line");
        let column = self.arguments.number("column");
        let Some((path, numbers)) = self.path_and_position() else {
            return match (symbol, line) {
                (Some(name), None) => Ok(Target::Name(name.to_owned())),
                (_, Some(_)) => fail!("`line` needs the `path` of its file"),
                (None, _) => fail!("give `symbol`, and if you know them its `path` and `line`"),
            };
        };
        let file = self.file(path)?;
        let line = line.or(numbers.first().copied());
        let column = column.or(numbers.get(1).copied());
        let (line, column) = match (symbol, line, column) {
            (Some(symbol), Some(line), near) => (line, self.column_of(file, line, symbol, near)?),
            (None, Some(line), Some(column)) => (line, column),
            (Some(symbol), None, _) => self.place_in(file, symbol, navigator)?,
            (None, ..) => fail!("give `symbol` too: the name that you mean in {path}"),
        };
        Ok(Target::Position(Position {
            project: file.project,
            path: file.path.into(),
            line,
            column,
        }))
    }

    /// Where a line has `symbol`: the place nearest to the column `near`, or else the first.
    fn column_of(
        &self,
        file: File<'_>,
        line: usize,
        symbol: &str,
        near: Option<usize>,
    ) -> Result<usize> {
        let view = self.lines(file, line, line)?;
        let path = self.show(file);
        let Some((_, text)) = numbered(&view).next() else {
            fail!("{path} has no line {line}; its last is {}", view.line_count);
        };
        let name = unqualified(symbol);
        let start = view.lines[0].text.start;
        let is_prose = |at: usize| {
            let mut prose = view
                .tokens
                .iter()
                .filter(|own| matches!(own.class, Class::Comment | Class::String));
            prose.any(|own| own.text.contains(&(start + at)))
        };
        let places = whole_words(&text, name).map(|at| {
            let column = 1 + text[..at].chars().count();
            let distance = near.map(|near| near.abs_diff(near.clamp(column, column + name.len())));
            (distance, is_prose(at), !text[..at + name.len()].ends_with(symbol), column)
        });
        places.min().map(|(.., column)| column).ok_or_else(|| {
            Failure(format!(
                "line {line} of {path} has no `{name}`; it reads: {}\nCorrect `line`, or leave it out.",
                truncated(text.trim(), 200)
            ))
        })
    }

    /// Where a file defines `symbol`, or else first uses it.
    fn place_in(
        &self,
        file: File<'a>,
        symbol: &str,
        navigator: &Navigator<'a>,
    ) -> Result<(usize, usize)> {
        let name = unqualified(symbol);
        let path = self.show(file);
        let dotted = |name: &str| format!(".{}", name.replace("::", "."));
        let mut defined = navigator.outline(file.project, file.path)?;
        defined.retain(|own| dotted(&own.qualified_name()).ends_with(&dotted(symbol)));
        let rank = |own: &Symbol<'_>| (own.kind.is_local(), own.kind.is_declaration());
        let best = defined.iter().map(rank).min();
        defined.retain(|own| Some(rank(own)) == best);
        match &defined[..] {
            [] => {}
            [only] => return Ok((only.location.position.line, only.location.position.column)),
            several => {
                let each = several.iter().take(20).map(|own| {
                    format!("\n{}: {}", own.location.position.line, line_text(&own.location))
                });
                fail!(
                    "{path} has {} symbols called `{symbol}`; add the `line` of one:{}",
                    several.len(),
                    each.collect::<String>()
                );
            }
        }
        let view = self.lines(file, 1, MAX_NUMBER)?;
        for line in &view.lines {
            let mut tokens = view.tokens[line.tokens.clone()].iter();
            if let Some(token) = tokens.find(|own| {
                matches!(own.class, Class::Reference(_) | Class::Definition(_))
                    && [name, symbol]
                        .iter()
                        .any(|name| view.text[own.text.clone()] == *name.as_bytes())
            }) {
                let before = &view.text[line.text.start..token.text.start];
                return Ok((line.number, 1 + before.chars().count()));
            }
        }
        fail!("the code of {path} has no `{name}`; leave `path` out to look everywhere")
    }

    /// `path:line`
    pub fn path_and_line(&self, location: &Location<'_>) -> String {
        format!("{}:{}", self.path_of(location), location.position.line)
    }

    pub fn path_of(&self, Location { position, .. }: &Location<'_>) -> String {
        self.paths.show(position.project, &position.path)
    }

    /// `function Lexer::next at path:line`
    pub fn symbol_heading(&self, symbol: &Symbol<'_>) -> String {
        let kind = symbol.kind.name();
        let name = symbol.qualified_name();
        format!("{kind} {name} at {}", self.path_and_line(&symbol.location))
    }
}

/// The line that a name stands on, without its indentation.
pub fn line_text(location: &Location<'_>) -> String {
    around(&location.text, location.mark.clone()).trim_start().to_owned()
}

/// Fails if no name stands at the position that was given.
pub fn require_name(name: &str) -> Result<()> {
    if name.is_empty() {
        fail!("there is no name at that position; give `symbol` in place of `column`");
    }
    Ok(())
}

fn unqualified(symbol: &str) -> &str {
    symbol.rsplit([':', '.']).find(|part| !part.is_empty()).unwrap_or(symbol)
}

/// The offsets at which `name` stands in `text`, and is no part of a longer word.
fn whole_words<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = usize> + 't {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let starts = text.match_indices(name).map(|(at, _)| at);
    starts.filter(move |&at| {
        !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word)
    })
}
