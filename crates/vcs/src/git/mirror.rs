//! Bare copies of remote repositories.
//!
//! Unlike everything else here, this reads the user's and the system's git configuration, which is
//! where credentials, proxies and certificates are.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use bstr::ByteSlice;
use percent_encoding::percent_decode_str;

use super::sandbox::git_without_env;
use crate::error::At;
use crate::process::{error_summary, spawn_error};
use crate::supervised::run_supervised;
use crate::{Error, ObjectId, Result};

/// Distinguishes a mirror from a repository of the user's, whose branches a refresh would
/// overwrite.
const MARKER: &str = "srcdex-mirror";
/// The user's variables that say how to reach a server, and not where a repository is.
const KEPT_VARIABLES: [&str; 7] = [
    "GIT_ASKPASS",
    "GIT_ALLOW_PROTOCOL",
    "GIT_SSH",
    "GIT_SSL_",
    "GIT_PROXY_",
    "GIT_HTTP_",
    "GIT_CONFIG_",
];
const ANONYMOUS_VARIABLES: [&str; 1] = ["GIT_SSL_CA"];
const SETTINGS: [&str; 9] = [
    "protocol.file.allow=always",
    // Its URLs are command lines.
    "protocol.ext.allow=never",
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "fetch.recurseSubmodules=false",
    // Git shows no progress while it unpacks loose objects, which would trigger the timeout.
    "fetch.unpackLimit=1",
    "http.lowSpeedLimit=1",
];
/// Gives git the credentials from its environment, which other users cannot read. `printf` is
/// built into the shell, so they are on no command line.
const CREDENTIAL_HELPER: &str =
    r#"!f() { printf 'username=%s\npassword=%s\n' "$SRCDEX_USER" "$SRCDEX_PASSWORD"; }; f"#;

/// What to copy.
#[derive(Clone, Copy)]
pub struct MirrorRequest<'a> {
    /// It may hold credentials.
    pub url: &'a str,
    /// How long to wait for a server that is silent.
    pub timeout: Duration,
    /// The branch, tag or commit that the copy's head is, if not the remote's default.
    pub head: Option<&'a str>,
    /// Who chose the URL.
    pub trust: Trust,
}

/// How much of the user's git configuration a URL gets.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    /// The user wrote it, so it may name any remote helper that git would run for them.
    Typed,
    /// It comes from a list that the user named. A helper needs `protocol.NAME.allow = always`.
    Listed,
    /// It is fetched as by a stranger: without the user's configuration, credentials or keys.
    Anonymous,
}

/// A remote repository, and how to reach it.
struct Remote {
    /// Without any secret.
    url: String,
    login: Option<Login>,
    timeout: Duration,
    head: Option<String>,
    trust: Trust,
}

/// The credentials of an HTTP address.
struct Login {
    /// `https://host:port`, the only place that they go to.
    origin: String,
    user: String,
    password: Option<String>,
}

/// Makes `folder` a bare copy of the branches and tags at `url`, or brings that copy up to date.
/// Refs that were deleted there are pruned. It never prompts on the terminal, and
/// gives up on a server that is silent for `timeout`. Only one call at a time may use `folder`.
pub fn mirror(request: MirrorRequest<'_>, folder: &Path) -> Result<()> {
    let url = request.url;
    let mirror_error = |why: String| Error::Mirror { url: without_credentials(url), why };
    let remote = Remote::new(request).ok_or_else(|| mirror_error("that is no URL".into()))?;
    let folder = &std::path::absolute(folder).at(folder)?;
    if folder.join(MARKER).is_file() {
        remove_stale_locks(folder);
        return remote.refresh(folder);
    }
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(mirror_error(format!("{} holds other files", folder.display())));
    }
    // Cloned beside its destination, so that an interrupted clone is never taken for a mirror.
    let parent = folder.parent().unwrap_or(folder);
    fs::create_dir_all(parent).at(parent)?;
    let staging = tempfile::Builder::new().prefix(".cloning-").tempdir_in(parent).at(parent)?;
    let staged = staging.path().join("mirror");
    let options = ["clone", "--progress", "--bare", "--no-local", "--template=", "--origin=origin"];
    remote.run(remote.git().args(options).args(["--", &remote.url]).arg(&staged))?;
    // The URL is passed on each fetch, not stored.
    remote.run(remote.git_in(&staged).args(["config", "--remove-section", "remote.origin"]))?;
    remote.pin_head(&staged)?;
    fs::write(staged.join(MARKER), "").at(&staged)?;
    fs::rename(&staged, folder).at(folder)
}

impl Remote {
    fn new(MirrorRequest { url, timeout, head, trust }: MirrorRequest<'_>) -> Option<Remote> {
        let head = head.map(str::to_owned);
        let remote = |url, login| Some(Remote { url, login, timeout, head, trust });
        if url.is_empty()
            || url.starts_with('-')
            || url.starts_with("ext::")
            || url.contains(char::is_control)
        {
            return None;
        }
        let Some((scheme, user_info, address)) = split_user_info(url) else {
            return remote(url.to_owned(), None);
        };
        let mut parts = user_info.splitn(2, ':');
        let user = parts.next().unwrap_or_default();
        if !["http", "https"].iter().any(|http| http.eq_ignore_ascii_case(scheme)) {
            // Ssh needs the user, and takes no password.
            return remote(format!("{scheme}://{user}@{address}"), None);
        }
        if percent_decode_str(user_info).any(|byte| byte.is_ascii_control()) {
            return None;
        }
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let host = address.split('/').next().unwrap_or_default();
        let login = Login {
            origin: format!("{scheme}://{host}"),
            user: decode(user),
            password: parts.next().map(decode),
        };
        remote(format!("{scheme}://{address}"), Some(login))
    }

    fn pin_head(&self, folder: &Path) -> Result<()> {
        let Some(head) = &self.head else { return Ok(()) };
        let unknown = || Error::Mirror {
            url: without_credentials(&self.url),
            why: format!("it has no `{head}`"),
        };
        let commit =
            crate::open(folder)?.and_then(|copy| copy.resolve(head).ok()).ok_or_else(unknown)?;
        self.run(self.git_in(folder).args([
            "update-ref",
            "--no-deref",
            "HEAD",
            &commit.to_string(),
        ]))
        .map(drop)
    }

    fn refresh(&self, folder: &Path) -> Result<()> {
        let options = [
            "fetch",
            "--progress",
            "--prune",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-auto-maintenance",
            // Otherwise git skips the new commits of a shallow source, and still succeeds.
            "--update-shallow",
            "--",
            &self.url,
        ];
        let run = |arguments: &[&str]| self.run(self.git_in(folder).args(arguments));
        let fetch = |refs: &[&str]| run(&[&options, refs].concat());
        fetch(&["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"])?;
        let listed = run(&["ls-remote", "--symref", "--", &self.url, "HEAD"])?;
        let heads = || listed.lines().filter_map(|line| line.strip_suffix(b"\tHEAD"));
        let mut targets = heads().filter_map(|head| head.strip_prefix(b"ref: "));
        let branch = targets.find(|target| target.starts_with(b"refs/heads/"));
        if self.head.is_some() {
            self.pin_head(folder)?;
        } else if let Some(name) = branch.and_then(|branch| branch.to_os_str().ok()) {
            self.run(self.git_in(folder).args(["symbolic-ref", "HEAD"]).arg(name))?;
        } else if let Some(detached) = heads().find_map(ObjectId::parse) {
            fetch(&["HEAD"])?;
            run(&["update-ref", "--no-deref", "HEAD", &detached.to_string()])?;
        }
        // Packing is local, and may be silent for long. If it fails, the copy is only larger.
        let mut packing = self.git_in(folder);
        let _ = packing.args(["gc", "--auto", "--quiet"]).stdin(Stdio::null()).output();
        Ok(())
    }

    fn git(&self) -> Command {
        let is_anonymous = self.trust == Trust::Anonymous;
        let kept = if is_anonymous { &ANONYMOUS_VARIABLES[..] } else { &KEPT_VARIABLES };
        let mut command = git_without_env(|name| !kept.iter().any(|kept| name.starts_with(kept)));
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        // The helper for HTTP outlives a git that is killed, unless it gives up by itself.
        command.args(["-c", &format!("http.lowSpeedTime={}", self.timeout.as_secs() + 1)]);
        command.envs([
            ("GIT_PROTOCOL_FROM_USER", if self.trust == Trust::Typed { "1" } else { "0" }),
            ("GCM_INTERACTIVE", "never"),
            // Ssh would ask on the terminal. This makes it ask a program that declines.
            ("SSH_ASKPASS", "false"),
            ("SSH_ASKPASS_REQUIRE", "force"),
        ]);
        if is_anonymous {
            // The home folder has the user's configuration, and `.netrc`.
            command.envs([("HOME", "/dev/null"), ("XDG_CONFIG_HOME", "/dev/null")]);
            command.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_ALLOW_PROTOCOL", "git:http:https")]);
            command.env_remove("NETRC").args(["-c", "http.followRedirects=false"]);
        }
        if let Some(Login { origin, user, password }) = &self.login {
            // A password in the URL wins over the user's helpers. Without one, they come first.
            if password.is_some() {
                command.args(["-c", "credential.helper="]);
            }
            command.arg(format!("--config-env=credential.{origin}.username=SRCDEX_USER"));
            command.args(["-c", &format!("credential.{origin}.helper={CREDENTIAL_HELPER}")]);
            command.env("SRCDEX_USER", user);
            command.env("SRCDEX_PASSWORD", password.as_deref().unwrap_or_default());
        }
        command
    }

    fn git_in(&self, folder: &Path) -> Command {
        let mut command = self.git();
        command.env("GIT_DIR", folder);
        command
    }

    fn run(&self, command: &mut Command) -> Result<Vec<u8>> {
        let why = match run_supervised(command, self.timeout)
            .map_err(|cause| spawn_error(command, cause))?
        {
            Some(output) if output.status.success() => return Ok(output.stdout),
            Some(output) => error_summary(&without_progress(&output.stderr)),
            None => format!("the server was silent for {:?}", self.timeout),
        };
        Err(Error::Mirror { url: without_credentials(&self.url), why })
    }
}

/// A line of progress redraws itself with carriage returns.
fn without_progress(errors: &[u8]) -> Vec<u8> {
    let is_progress = |line: &[u8]| line.contains(&b'\r') || line.starts_with(b"Cloning into ");
    // Without a program of the user's, git asks the one that is there to decline for ssh.
    let is_declined = |line: &[u8]| line.ends_with(b"askpass response from 'false'");
    bstr::join("\n", errors.lines().filter(|line| !is_progress(line) && !is_declined(line)))
}

/// A git that was killed leaves its locks, and they would fail every later fetch.
fn remove_stale_locks(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_stale_locks(&path);
        } else if path.extension().is_some_and(|extension| extension == "lock") {
            let _ = fs::remove_file(path);
        }
    }
}

/// The scheme, the user and password, and the rest of a URL that has a user.
fn split_user_info(url: &str) -> Option<(&str, &str, &str)> {
    let (scheme, address) = url.split_once("://")?;
    let at = address.split('/').next()?.rfind('@')?;
    Some((scheme, &address[..at], &address[at + 1..]))
}

/// `url` as it may be shown: without the user and password before its host.
pub fn without_credentials(url: &str) -> String {
    split_user_info(url)
        .map_or(url.to_owned(), |(scheme, _, address)| format!("{scheme}://{address}"))
}
