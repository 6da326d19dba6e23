//! The local copy of a server's history: a repository that `svnrdump` and `svnadmin` fill, and a
//! list of the revisions that concern the working copy.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use xxhash_rust::xxh3::xxh3_128;

use super::{Subversion, command, elements, program, read_xml, text_of};
use crate::error::At;
use crate::process::{error_summary, spawn_error};
use crate::supervised::run_supervised;
use crate::{Error, Result, below, check_path, number, without_credentials};

pub(super) const REPOSITORY: &str = "repository";
const LINEAGE: &str = "lineage";
/// An interrupted fetch keeps the steps that it has done.
const REVISIONS_PER_STEP: u32 = 2000;
/// A server says nothing while it sends one large revision.
const TIMEOUT: Duration = Duration::from_secs(10 * 60);
/// Another scheme would name a tunnel, which is a program to run.
const SCHEMES: [&str; 5] = ["file://", "http://", "https://", "svn://", "svn+ssh://"];
const BRANCH_FOLDERS: [&str; 3] = ["trunk", "branches", "tags"];

/// Where a working copy comes from.
pub(super) struct Origin {
    root: String,
    uuid: String,
    /// Percent-encoded, with a leading slash unless it is empty.
    path: String,
}

impl Origin {
    pub fn of(svn: &Subversion) -> Result<Origin> {
        let mut sandbox = command("info", &svn.top, svn.cancel.as_ref())?;
        // Without it, an `@` in the folder's name would start a revision.
        sandbox.command.arg(svn.top.join("@"));
        let origin = read_xml(sandbox, |info| {
            let path =
                text_of(info, "relative-url")?.strip_prefix('^')?.trim_end_matches('/').to_owned();
            Some(Origin {
                root: text_of(info, "root")?.to_owned(),
                uuid: text_of(info, "uuid")?.to_owned(),
                path,
            })
        });
        origin?.ok_or_else(|| Error::Unusable {
            path: svn.top.clone(),
            why: "`svn info` does not know it".into(),
        })
    }

    pub fn name(&self) -> String {
        format!(
            ".svn-{:032x}",
            xxh3_128([&self.root[..], &self.uuid, &self.path].join("\n").as_bytes())
        )
    }

    /// The folder that holds its trunk and branches, since a server may have many projects.
    fn fetched_url(&self) -> String {
        let parts = Vec::from_iter(self.path.split('/'));
        let end = parts.iter().position(|part| BRANCH_FOLDERS.contains(part)).unwrap_or(0);
        format!("{}{}", self.root, parts[..end].join("/"))
    }
}

/// The history of the working copy's top folder.
pub(super) struct Lineage {
    /// The last revision that it covers.
    pub fetched: u32,
    /// Those that changed the folder, ascending.
    revisions: Vec<u32>,
    /// The folder's absolute path from each of these revisions on, descending.
    paths: Vec<(u32, String)>,
}

impl Lineage {
    /// Its file has a line for `fetched`, one for `revisions`, and one for each of `paths`.
    pub fn read(folder: &Path) -> Option<Lineage> {
        let text = fs::read_to_string(folder.join(LINEAGE)).ok()?;
        let mut lines = text.lines();
        let fetched = lines.next()?.parse().ok()?;
        let revisions = lines
            .next()?
            .split_whitespace()
            .map(str::parse)
            .collect::<std::result::Result<_, _>>()
            .ok()?;
        let paths = lines.map(|line| {
            line.split_once(' ')
                .and_then(|(first, path)| Some((first.parse().ok()?, path.to_owned())))
        });
        Some(Lineage { fetched, revisions, paths: paths.collect::<Option<_>>()? })
    }

    fn write(&self, folder: &Path) -> Result<()> {
        let revisions = Vec::from_iter(self.revisions.iter().map(u32::to_string)).join(" ");
        let paths =
            String::from_iter(self.paths.iter().map(|(first, path)| format!("{first} {path}\n")));
        let staged = folder.join(LINEAGE).with_extension("new");
        fs::write(&staged, format!("{}\n{revisions}\n{paths}", self.fetched)).at(&staged)?;
        File::options().write(true).open(&staged).and_then(|file| file.sync_all()).at(&staged)?;
        fs::rename(&staged, folder.join(LINEAGE)).at(&staged)
    }

    pub fn up_to(&self, revision: u32) -> &[u32] {
        &self.revisions[..self.revisions.partition_point(|&other| other <= revision)]
    }

    fn top(&self, revision: u32) -> &[u8] {
        let current = self.paths.iter().find(|(first, _)| *first <= revision).or(self.paths.last());
        current.map_or(b"", |(_, path)| path.as_bytes())
    }

    /// Where the repository has `path` in a revision.
    pub fn absolute(&self, revision: u32, path: &[u8]) -> Result<Vec<u8>> {
        check_path(path)?;
        Ok([self.top(revision), if path.is_empty() { b"" } else { b"/" }, path].concat())
    }

    /// The reverse. None for a path outside the folder.
    pub fn relative<'p>(&self, revision: u32, path: &'p str) -> Option<&'p [u8]> {
        let top = self.top(revision);
        below(top.strip_prefix(b"/").unwrap_or(top), path.as_bytes().strip_prefix(b"/")?)
    }
}

pub(super) fn fetch(svn: &Subversion, may_use_network: bool) -> Result<()> {
    let folder = &svn.location.storage;
    let wanted = svn.highest_revision(false)?;
    let is_fetched = || Lineage::read(folder).is_some_and(|lineage| lineage.fetched >= wanted);
    if is_fetched() {
        return Ok(());
    }
    let origin = Origin::of(svn)?;
    let url = &origin.fetched_url();
    let failed = |why: String| Error::Mirror { url: without_credentials(url), why };
    if !SCHEMES.iter().any(|scheme| url.starts_with(scheme)) || url.contains("://-") {
        return Err(failed("its scheme is not one of file, http, https, svn and svn+ssh".into()));
    }
    if !may_use_network && !url.starts_with("file://") {
        return Err(svn.not_fetched());
    }
    fs::create_dir_all(folder).at(folder)?;
    let lock = File::create(folder.join("lock")).at(folder)?;
    lock.lock().at(folder)?;
    let run = |command: &mut Command| match run_supervised(command, TIMEOUT)
        .map_err(|cause| spawn_error(command, cause))?
    {
        Some(output) if output.status.success() => Ok(output.stdout),
        Some(output) => Err(failed(error_summary(&output.stderr))),
        None => Err(failed(format!("the server was silent for {TIMEOUT:?}"))),
    };
    let repository = &folder.join(REPOSITORY);
    // `svnadmin` writes that file last.
    if !repository.join("format").exists() {
        let _ = fs::remove_dir_all(repository);
        run(program("svnadmin").arg("create").arg(repository))?;
    }
    let youngest = run(program("svnlook").arg("youngest").arg(repository))?;
    let youngest: u32 =
        number(youngest.trim_ascii()).ok_or_else(|| failed("its copy is damaged".into()))?;
    let dump = &folder.join("dump");
    for first in (youngest + 1..=wanted).step_by(REVISIONS_PER_STEP as usize) {
        let range = format!("{first}:{}", wanted.min(first.saturating_add(REVISIONS_PER_STEP - 1)));
        let _ = fs::remove_file(dump);
        // Only this reads the user's settings, where credentials and proxies are.
        let mut dumping = program("svnrdump");
        dumping
            .args(["dump", "--non-interactive", "--incremental", "--revision", &range, "--file"])
            .arg(dump);
        run(dumping.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]).arg(url))?;
        run(program("svnadmin")
            .args(["load", "--bypass-prop-validation", "--file"])
            .arg(dump)
            .arg(repository))?;
    }
    let _ = fs::remove_file(dump);
    trace(svn, percent_decode_str(&origin.path).decode_utf8_lossy().into_owned(), wanted)?
        .write(folder)
}

/// Follows the folder that is at `path` in the revision `fetched` back through its copies.
fn trace(svn: &Subversion, mut path: String, fetched: u32) -> Result<Lineage> {
    let gone =
        || Error::Unusable { path: svn.top.clone(), why: "the server lacks its folder".into() };
    let log = svn.command_at("log", path.as_bytes(), fetched)?.args(&[
        "--quiet",
        "--revision",
        &format!("1:{fetched}"),
    ]);
    let revisions = read_xml(log, |log| {
        elements(log, "logentry").map(|entry| entry.attribute("revision")?.parse().ok()).collect()
    });
    let mut lineage =
        Lineage { fetched, revisions: revisions?.ok_or_else(gone)?, paths: Vec::new() };
    let mut last = fetched;
    loop {
        let oldest = [
            "--quiet",
            "--verbose",
            "--stop-on-copy",
            "--limit",
            "1",
            "--revision",
            &format!("1:{last}"),
        ];
        let creation =
            read_xml(svn.command_at("log", path.as_bytes(), last)?.args(&oldest), |log| {
                let first: u32 =
                    elements(log, "logentry").next()?.attribute("revision")?.parse().ok()?;
                let sources = elements(log, "path").filter_map(|copied| {
                    let inside = path
                        .strip_prefix(copied.text()?)
                        .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
                    let revision: u32 = copied.attribute("copyfrom-rev")?.parse().ok()?;
                    Some((
                        inside.len(),
                        format!(
                            "{}{inside}",
                            copied.attribute("copyfrom-path")?.trim_end_matches('/')
                        ),
                        revision,
                    ))
                });
                Some((first, sources.min()))
            });
        let (first, source) = creation?.ok_or_else(gone)?;
        lineage.paths.push((first, path));
        let Some((_, source, revision)) = source.filter(|(.., revision)| *revision < first) else {
            return Ok(lineage);
        };
        path = source;
        last = revision;
    }
}
