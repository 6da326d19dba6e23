//! Runs tests that are written for Node, against the binary that cargo has built.

use std::path::Path;
use std::process::Command;

/// Runs a script of `package.json`. Fails if its `package` or one of `programs` is missing.
pub fn run(script: &str, package: &str, programs: &[&str]) {
    const SKIP: &str = "or pass `-- --skip requires_node`";
    for program in ["npm"].iter().chain(programs) {
        let is_installed = Command::new(program).arg("--version").output().is_ok();
        assert!(is_installed, "install `{program}`, {SKIP}");
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert!(root.join("node_modules").join(package).exists(), "run `npm ci`, {SKIP}");

    let mut npm = Command::new("npm");
    npm.args(["run", "--silent", script]).current_dir(root);
    let output = npm.env("SRCDEX", env!("CARGO_BIN_EXE_srcdex")).output().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
}
