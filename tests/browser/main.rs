//! Runs the browser tests, which are written for Node, against the binary that cargo has built.

use std::path::Path;
use std::process::Command;

fn answers(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok_and(|output| output.status.success())
}

#[test]
fn the_pages_work_in_a_browser() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let needs = [
        (answers("npm"), "Node and npm"),
        (answers("chromium"), "chromium on PATH"),
        (root.join("node_modules/playwright-core").exists(), "`npm ci` to have run"),
    ];
    if let Some((_, need)) = needs.iter().find(|(is_met, _)| !is_met) {
        assert!(std::env::var_os("CI").is_none(), "the browser tests need {need}");
        // Unlike `eprintln!`, this is not captured.
        let notice = format!("SKIPPED: the browser tests need {need}\n");
        return std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
    }
    let mut npm = Command::new("npm");
    npm.args(["test", "--silent"]).current_dir(root).env("SRCDEX", env!("CARGO_BIN_EXE_srcdex"));
    let output = npm.output().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
}
