//! The tools as a server of the protocol, whose messages and versions are `rmcp`'s concern.

use std::pin::Pin;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::tools::{INSTRUCTIONS, TOOLS};
use crate::{Call, Failure, Result, arguments};

/// Work that is under way. Dropping it gives the work up.
pub type Pending<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// Runs calls on some index. It is no type parameter, so that the protocol is compiled only once.
pub type Runner = Arc<dyn Fn(Call) -> Pending<Result<String>> + Send + Sync>;

pub struct Handler(pub Runner);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("srcdex", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        let tools = TOOLS.iter().map(|tool| {
            rmcp::model::Tool::new(tool.name, tool.description, arguments::schema(tool.parameters))
                .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    /// An unknown tool is an error of the protocol. All else is the tool's, which the model sees.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name) else {
            let names = TOOLS.map(|tool| tool.name).join(", ");
            let message = format!("there is no tool `{}`; there are {names}", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let work = async { self.0(Call::new(tool, request.arguments.unwrap_or_default())?).await };
        let outcome = context.ct.run_until_cancelled(work).await;
        let result = match outcome.unwrap_or_else(|| Err(Failure("cancelled".into()))) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text.trim_end())]),
            Err(Failure(message)) => CallToolResult::error(vec![ContentBlock::text(message)]),
        };
        Ok(result.into())
    }
}
