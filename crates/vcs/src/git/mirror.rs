//! Bare copies of remote repositories.
//!
//! Unlike everything else here, this heeds the user's and the system's git configuration, which is
//! where credentials, proxies and certificates are.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use bstr::ByteSlice;

use super::process::{complaint, spawn_error};
use super::sandbox::git_without;
use crate::error::At;
use crate::{Error, ObjectId, Result};

/// Tells a mirror from a repository of the user's, whose branches a refresh would overwrite.
const MARKER: &str = "srcdex-mirror";
/// The user's variables that say how to reach a server, and not where a repository is.
const KEPT: [&str; 5] = ["GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_CONFIG_"];
const SETTINGS: [&str; 8] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "credential.interactive=false",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "fetch.recurseSubmodules=false",
    // Give up on a server that has sent nothing for five minutes.
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=300",
];

/// Makes `folder` a bare copy of the branches and tags at `url`, or brings that copy up to date.
/// What is gone there goes here too. It never prompts, and speaks only git's own protocols.
pub fn mirror(url: &str, folder: &Path) -> Result<()> {
    let refusal = |why: String| Error::Mirror { url: without_credentials(url), why };
    if url.is_empty() || url.starts_with('-') || url.contains(char::is_control) {
        return Err(refusal("that is no URL".into()));
    }
    let folder = &std::path::absolute(folder).at(folder)?;
    if folder.join(MARKER).is_file() {
        return refresh(url, folder);
    }
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(refusal(format!("{} holds other files", folder.display())));
    }
    // Beside its place, so that a copy that is cut short is never taken for a mirror.
    let parent = folder.parent().unwrap_or(folder);
    fs::create_dir_all(parent).at(parent)?;
    let staging = tempfile::Builder::new().prefix(".cloning-").tempdir_in(parent).at(parent)?;
    let staged = staging.path().join("mirror");
    let options = ["clone", "--quiet", "--bare", "--no-local", "--template=", "--origin=origin"];
    run(git().args(options).args(["--", url]).arg(&staged), url)?;
    // The URL may hold a password, and is given anew each time.
    run(git_in(&staged).args(["config", "--remove-section", "remote.origin"]), url)?;
    fs::write(staged.join(MARKER), "").at(&staged)?;
    fs::rename(&staged, folder).at(folder)
}

fn refresh(url: &str, folder: &Path) -> Result<()> {
    let options = ["fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head"];
    // Otherwise git passes over the new commits of a shallow source, and still succeeds.
    let options = [&options[..], &["--update-shallow", "--", url]].concat();
    let fetch = |refs: &[&str]| run(git_in(folder).args(&options).args(refs), url);
    fetch(&["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"])?;
    let listed = run(git_in(folder).args(["ls-remote", "--symref", "--", url, "HEAD"]), url)?;
    let heads = || listed.lines().filter_map(|line| line.strip_suffix(b"\tHEAD"));
    let mut defaults = heads().filter_map(|head| head.strip_prefix(b"ref: ")?.to_os_str().ok());
    if let Some(name) = defaults.find(|name| name.as_encoded_bytes().starts_with(b"refs/heads/")) {
        run(git_in(folder).args(["symbolic-ref", "HEAD"]).arg(name), url)?;
    } else if let Some(detached) = heads().find_map(ObjectId::from_hex) {
        fetch(&["HEAD"])?;
        run(git_in(folder).args(["update-ref", "--no-deref", "HEAD", &detached.to_string()]), url)?;
    }
    Ok(())
}

fn git() -> Command {
    let mut command = git_without(|name| !KEPT.iter().any(|kept| name.starts_with(kept)));
    command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    command.envs([
        ("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh"),
        ("GIT_ASKPASS", ""),
        ("GCM_INTERACTIVE", "never"),
        // Ssh would ask on the terminal. This makes it ask a program that declines.
        ("SSH_ASKPASS", "false"),
        ("SSH_ASKPASS_REQUIRE", "force"),
    ]);
    command
}

fn git_in(folder: &Path) -> Command {
    let mut command = git();
    command.env("GIT_DIR", folder);
    command
}

fn run(command: &mut Command, url: &str) -> Result<Vec<u8>> {
    let output = command.stdin(Stdio::null()).output().map_err(spawn_error)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let shown = without_credentials(url);
    Err(Error::Mirror { why: complaint(&output.stderr).replace(url, &shown), url: shown })
}

/// `url` as it may be shown: without the user and password before its host.
pub fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let host = rest.split('/').next().unwrap_or_default().rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}
