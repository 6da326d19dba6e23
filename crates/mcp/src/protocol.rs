//! The tools as an MCP server, and its Streamable HTTP. `rmcp` handles messages and versions.

use std::pin::Pin;
use std::sync::Arc;

use axum::body::Body;
use axum::http::{Request, Response, StatusCode};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::tools::{INSTRUCTIONS, TOOLS};
use crate::{Call, Failure, Result, batches};

/// No call's arguments come near this.
const MAX_REQUEST_BYTES: usize = 1 << 20;

/// Work that is under way. Dropping it cancels the work.
pub type Pending<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// Runs calls on some index. It is boxed, so that `rmcp`'s generic code is compiled only once.
pub type Runner = Arc<dyn Fn(Call) -> Pending<Result<String>> + Send + Sync>;

/// Answers one request. There are no sessions, so each may see another state of the index. The
/// caller checks `Host` and `Origin`.
pub fn answer_http(request: Request<Body>, runner: Runner) -> Pending<Response<Body>> {
    Box::pin(async move {
        let (parts, body) = request.into_parts();
        let Ok(bytes) = axum::body::to_bytes(body, MAX_REQUEST_BYTES).await else {
            let mut response =
                Response::new(Body::from("the request is too large, or was cut off"));
            *response.status_mut() = StatusCode::PAYLOAD_TOO_LARGE;
            return response;
        };
        let answer = move |request| answer_message(request, Arc::clone(&runner));
        match batches::split(&bytes) {
            Some(messages) => batches::answer_http(parts, messages, answer).await,
            None => answer(Request::from_parts(parts, bytes.into())).await,
        }
    })
}

fn answer_message(request: Request<Body>, runner: Runner) -> Pending<Response<Body>> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_REQUEST_BYTES)
        .disable_allowed_hosts()
        .disable_allowed_origins();
    let handler = move || Ok(Handler(Arc::clone(&runner)));
    let service =
        StreamableHttpService::new(handler, Arc::new(NeverSessionManager::default()), config);
    Box::pin(async move { service.handle(request).await.map(Body::new) })
}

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
            rmcp::model::Tool::new(
                tool.name,
                &*tool.description,
                crate::schema::listed(&tool.schema),
            )
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    /// An unknown tool is a protocol error. Other failures are results, so that the model sees them.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == request.name) else {
            let names = TOOLS.each_ref().map(|tool| tool.name).join(", ");
            let message = format!("there is no tool `{}`; there are {names}", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let Handler(runner) = self;
        let work = async { runner(Call::new(tool, request.arguments.unwrap_or_default())?).await };
        let outcome = context.ct.run_until_cancelled(work).await;
        let result = match outcome.unwrap_or_else(|| Err(Failure("cancelled".into()))) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text.trim_end())]),
            Err(Failure(message)) => {
                CallToolResult::error(vec![ContentBlock::text(message.trim_end())])
            }
        };
        Ok(result.into())
    }
}
