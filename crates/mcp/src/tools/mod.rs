//! The tools. Each has its description and parameters beside its function.

mod calls;
mod grep;
mod history;
mod outline;
mod read;
mod search;
mod symbols;

use serde_json::{Map, Value};
use srcdex_engine::Index;

use crate::arguments::{Arguments, Parameter};
use crate::request::Request;
use crate::{Paths, Result};

pub const INSTRUCTIONS: &str = "srcdex answers from an index of source code, quickly even in the \
    largest trees, and needs no build. For a name, use `definition`, `references` or `callers` \
    rather than a text search: given the `path` and `line` where you saw it, they tell it from \
    other symbols of that name. Use `search` to find the most relevant files, and `grep` for \
    every line that matches a regex. `outline` and then `read` with a `symbol` cost less than \
    reading a whole file. Pass paths as the tools print them. Answers are as of the index's last \
    update. A line in square brackets is a remark, such as that an answer is cut or a guess.";

pub const TOOLS: [&Tool; 10] = [
    &search::SEARCH,
    &grep::GREP,
    &read::READ,
    &outline::OUTLINE,
    &symbols::DEFINITION,
    &symbols::REFERENCES,
    &calls::CALLERS,
    &calls::HIERARCHY,
    &history::LOG,
    &history::BLAME,
];

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: &'static [Parameter],
    /// Whether it may read the whole index.
    is_search: bool,
    run: fn(&Request<'_>) -> Result<String>,
}

/// A tool, with arguments that fit it.
pub struct Call {
    tool: &'static Tool,
    arguments: Arguments,
}

impl Call {
    pub(crate) fn new(tool: &'static Tool, arguments: Map<String, Value>) -> Result<Call> {
        Ok(Call { tool, arguments: Arguments::check(tool.parameters, arguments)? })
    }

    /// Whether it may read the whole index.
    pub fn is_search(&self) -> bool {
        self.tool.is_search
    }

    /// The text that the agent gets.
    pub fn run(&self, index: &Index, paths: &dyn Paths) -> Result<String> {
        (self.tool.run)(&Request { index, paths, arguments: &self.arguments })
    }
}
