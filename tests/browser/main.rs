//! The pages, in Chromium.

mod node;

#[test]
fn requires_node_the_pages_work_in_a_browser() {
    node::run("test", "playwright-core", &["chromium", "openssl"]);
}
