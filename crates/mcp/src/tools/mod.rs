//! The tools. Each is a struct of its arguments, whose doc comments are what the agent reads.

mod calls;
mod grep;
mod history;
mod outline;
mod read;
mod search;
mod symbols;
mod trace;

use std::path::Path;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use srcdex_api::Service;

use crate::{Failure, Result, schema};

pub const INSTRUCTIONS: &str = "srcdex answers from an index of source code. Start with `search`, \
    which takes questions in plain words, and then `read` a `symbol`. For a name, prefer \
    `definition`, `references` and `callers`: the `path` and `line` where you saw it single it out. \
    `rev` is a branch or tag instead of the working tree. Text in [brackets] is a remark.";

pub static TOOLS: LazyLock<[ToolInfo; 11]> = LazyLock::new(|| {
    [
        ToolInfo::of::<search::Search>("search"),
        ToolInfo::of::<grep::Grep>("grep"),
        ToolInfo::of::<read::Read>("read"),
        ToolInfo::of::<outline::Outline>("outline"),
        ToolInfo::of::<symbols::Definition>("definition"),
        ToolInfo::of::<symbols::References>("references"),
        ToolInfo::of::<calls::Callers>("callers"),
        ToolInfo::of::<calls::Hierarchy>("hierarchy"),
        ToolInfo::of::<trace::Trace>("trace"),
        ToolInfo::of::<history::Log>("log"),
        ToolInfo::of::<history::Blame>("blame"),
    ]
});

/// The tools that never read the whole index.
const CHEAP_TOOLS: [&str; 4] = ["read", "outline", "log", "blame"];

trait Tool: Send + Sync {
    fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String>;
}

/// How a tool is listed, and how its arguments are parsed.
pub struct ToolInfo {
    pub name: &'static str,
    pub description: String,
    pub schema: Map<String, Value>,
    parse: fn(Value) -> serde_json::Result<Box<dyn Tool>>,
}

impl ToolInfo {
    fn of<T: Tool + DeserializeOwned + JsonSchema + 'static>(name: &'static str) -> ToolInfo {
        let mut schema = schema::of::<T>();
        let comment = schema.remove("description").unwrap_or_default();
        let description = comment.as_str().unwrap_or_default().replace('\n', " ");
        ToolInfo { name, description, schema, parse: |json| Ok(Box::new(T::deserialize(json)?)) }
    }
}

/// A tool, with valid arguments.
pub struct Call {
    name: &'static str,
    tool: Box<dyn Tool>,
}

impl Call {
    pub(crate) fn new(info: &ToolInfo, mut arguments: Map<String, Value>) -> Result<Call> {
        schema::validate(&info.schema, &mut arguments)?;
        let tool = (info.parse)(arguments.into()).map_err(|error| Failure(error.to_string()))?;
        Ok(Call { name: info.name, tool })
    }

    /// Whether it may read the whole index.
    pub fn is_search(&self) -> bool {
        !CHEAP_TOOLS.contains(&self.name)
    }

    /// The text that the agent gets. Paths are relative to the folder `current`. Without one, as
    /// for an agent on another machine, they are `project/path`.
    pub fn run(&self, service: &dyn Service, current: Option<&Path>) -> Result<String> {
        self.tool.run(service, current)
    }
}
