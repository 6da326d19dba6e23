//! Runs tests that are written for Node, against the binary that cargo has built.

use std::path::Path;
use std::process::Command;

fn answers(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok_and(|output| output.status.success())
}

/// Runs a script of `package.json`, which needs one of its packages and some programs.
pub fn run(script: &str, package: &str, programs: &[&str]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let missing = ["npm"].iter().chain(programs).find(|program| !answers(program));
    let is_installed = root.join("node_modules").join(package).exists();
    let need = missing.map(|program| format!("{program} on PATH"));
    if let Some(need) = need.or((!is_installed).then(|| "`npm ci` to have run".to_owned())) {
        let complaint = format!("the {} tests need {need}", env!("CARGO_CRATE_NAME"));
        assert!(std::env::var_os("CI").is_none(), "{complaint}");
        // Unlike `eprintln!`, this is not captured.
        let notice = format!("SKIPPED: {complaint}\n");
        return std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
    }
    let mut npm = Command::new("npm");
    npm.args(["run", "--silent", script]).current_dir(root);
    let output = npm.env("SRCDEX", env!("CARGO_BIN_EXE_srcdex")).output().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
}
