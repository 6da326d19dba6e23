//! The pages, in Chromium.

mod node;

#[test]
fn the_pages_work_in_a_browser() {
    node::run("test", "playwright-core", &["chromium"]);
}
