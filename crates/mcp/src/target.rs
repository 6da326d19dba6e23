//! Which symbol a call means, and how symbols are printed.

use schemars::JsonSchema;
use serde::Deserialize;
use srcdex_api::navigation::{Location, Position, Question, Symbol, Target, Tests, UseFilter};
use srcdex_api::{ErrorKind, Row};

use crate::context::Context;
use crate::page::MAX_ROW_BYTES;
use crate::{Result, fail};

// Models count columns badly, so a name and a line do as well.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct SymbolArguments {
    /// As `Lexer::next`
    pub symbol: Option<String>,
    /// Where you saw it
    pub path: Option<String>,
    #[schemars(range(min = 1))]
    pub line: Option<usize>,
    #[schemars(range(min = 1))]
    pub column: Option<usize>,
    pub rev: Option<String>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct FilterArguments {
    /// Only uses in this folder
    pub under: Option<String>,
    #[schemars(extend("enum" = ["exclude", "only"]))]
    pub tests: Option<String>,
}

impl Context<'_> {
    pub fn use_filter(&self, arguments: &FilterArguments) -> Result<UseFilter> {
        let places = arguments
            .under
            .as_ref()
            .map(|folder| self.viewpoint.resolve(folder.as_ref()))
            .transpose()?;
        let paths = places.into_iter().flatten().map(|place| place.target).collect();
        Ok(UseFilter {
            paths,
            tests: arguments.tests.as_deref().and_then(Tests::from_name).unwrap_or_default(),
        })
    }
    /// Sends a question about the symbol that `arguments` name.
    pub fn ask<T>(
        &self,
        arguments: &SymbolArguments,
        limit: usize,
        send: impl FnOnce(Question) -> srcdex_api::Result<T>,
    ) -> Result<T> {
        use ErrorKind::{AmbiguousName, NameNotInFile, NameNotOnLine, Skipped};
        let target = self.target(arguments)?;
        let question = Question::new(target.clone(), self.viewpoint.scope(Vec::new()), limit);
        send(question).map_err(|mut error| {
            if let Target::NameInFile { file, .. } | Target::Line { file, .. } = &target
                && matches!(error.kind, AmbiguousName | NameNotInFile | NameNotOnLine | Skipped)
            {
                error.message = format!("{}: {error}", self.show(file));
            }
            error.into()
        })
    }

    fn target(&self, arguments: &SymbolArguments) -> Result<Target> {
        let name = arguments.symbol.as_ref().map(|name| name.trim().trim_end_matches("()").into());
        let Some(path) = &arguments.path else {
            return match (name, arguments.line) {
                (Some(name), None) => Ok(Target::Name(name)),
                (_, Some(_)) => fail!("`line` needs the `path` of its file"),
                (None, _) => fail!("give `symbol`, and if you know them its `path` and `line`"),
            };
        };
        let typed = self.split_position(path);
        let file = self.file(typed.path)?;
        match (name, arguments.line.or(typed.line), arguments.column.or(typed.column)) {
            (Some(name), line, column) => Ok(Target::NameInFile { name, file, line, column }),
            (None, Some(line), Some(column)) => {
                Ok(Target::Position(Position { file, line, column }))
            }
            (None, Some(line), None) => Ok(Target::Line { file, line }),
            (None, ..) => fail!("give `symbol` too: the name that you mean in {}", typed.path),
        }
    }

    /// `path:line`
    pub fn path_and_line(&self, Location { position, .. }: &Location) -> String {
        format!("{}:{}", self.show(&position.file), position.line)
    }

    /// `function Lexer::next at path:line`
    pub fn symbol_heading(&self, Symbol { kind, qualified_name, location, .. }: &Symbol) -> String {
        format!("{} {qualified_name} at {}", kind.name(), self.path_and_line(location))
    }
}

/// The line that holds a name, without its indentation.
pub fn line_text(Location { text, mark, .. }: &Location) -> String {
    Row::snippet(text.as_bytes(), mark.clone(), MAX_ROW_BYTES).trim_start().to_owned()
}

/// Fails if there is no name at the position that was given.
pub fn require_name(name: &str) -> Result<()> {
    if name.is_empty() {
        fail!("there is no name at that position; give `symbol` in place of `column`");
    }
    Ok(())
}
