//! Both transports of the Model Context Protocol, driven by its official SDK.

#[path = "../browser/node.rs"]
mod node;

#[test]
fn requires_node_the_tools_work_with_the_official_client() {
    node::run("test:mcp", "@modelcontextprotocol/sdk", &[]);
}
