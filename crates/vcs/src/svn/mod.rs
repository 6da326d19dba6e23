//! Subversion, through its own programs.
//!
//! A working copy has no history, so `copy.rs` fetches that into a local repository, which answers
//! every request. The working copy's top is the top of what this shows: its commits are the
//! revisions that changed that folder, under its present name or the ones that it was copied from.

mod copy;
mod log;
mod tree;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::UNIX_EPOCH;

use bstr::ByteSlice;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use roxmltree::{Document, Node};
use xxhash_rust::xxh3::xxh3_64;

use self::copy::Lineage;
use crate::process::Sandbox;
use crate::{
    Blame, BlameRequest, CancelToken, Commit, DiffRequest, Entry, Error, FileDiff, FileVersion,
    HeadStamp, Location, LogRequest, ObjectId, Ref, Repository, Result, System, Visit, compare,
    number, text,
};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// The codes of errors that only say that a path does not exist.
const NOT_FOUND: [&str; 5] = ["160013", "170000", "195012", "150000", "155010"];

pub(crate) struct Subversion {
    location: Location,
    top: PathBuf,
    cancel: Option<CancelToken>,
}

/// Prepares a run of one of Subversion's programs, whose messages are in English and paths in UTF-8.
fn program(name: &str) -> Command {
    let mut command = Command::new(name);
    command.env("LC_ALL", "C.UTF-8").env("LANGUAGE", "en");
    command
}

/// Prepares `svn NAME` without the user's settings and credentials.
fn command(name: &'static str, top: &Path, cancel: Option<&CancelToken>) -> Result<Sandbox> {
    let sandbox = Sandbox::new(program("svn"), name, top, cancel)?;
    Ok(sandbox.args(&[name, "--non-interactive", "--no-auth-cache", "--config-dir", "settings"]))
}

/// Runs a command with `--xml`, and gives its root element to `read`. None if its target is missing.
fn read_xml<T>(
    sandbox: Sandbox,
    read: impl FnOnce(Node<'_, '_>) -> Option<T>,
) -> Result<Option<T>> {
    let mut process = sandbox.args(&["--xml"]).start(b"")?;
    let output = text(&process.read_all()?);
    if process.status()? != Some(0) {
        let errors = process.error_summary();
        let is_missing = NOT_FOUND.iter().any(|code| errors.contains(&format!("{code}:")));
        return if is_missing { Ok(None) } else { Err(process.abort()) };
    }
    let value = Document::parse(&output).ok().and_then(|document| read(document.root_element()));
    value.map(Some).ok_or_else(|| process.abort())
}

fn elements<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.descendants().filter(move |node| node.has_tag_name(name))
}

fn text_of<'a>(node: Node<'a, '_>, name: &'static str) -> Option<&'a str> {
    elements(node, name).next()?.text()
}

/// Whether a working copy has `path` under version control.
pub(crate) fn is_versioned(path: &Path) -> Result<bool> {
    let mut sandbox = command("info", path, None)?;
    sandbox.command.arg(path.join("@"));
    Ok(read_xml(sandbox, |_| Some(()))?.is_some())
}

impl Subversion {
    /// `top` is canonical.
    pub fn at(top: &Path, prefix: Vec<u8>) -> Option<Subversion> {
        let storage = top.join(".svn");
        let is_working_copy = storage.join("wc.db").is_file();
        let location = Location { work_tree: Some(top.to_owned()), storage, prefix };
        is_working_copy.then(|| Subversion { location, top: top.to_owned(), cancel: None })
    }

    /// Prepares `svn NAME` for the file or folder at an absolute `path` of the local copy.
    fn command_at(&self, name: &'static str, path: &[u8], revision: u32) -> Result<Sandbox> {
        Ok(command(name, &self.top, self.cancel.as_ref())?.args(&[&self.url(path, revision)]))
    }

    fn url(&self, path: &[u8], revision: u32) -> String {
        let copy =
            std::path::absolute(self.location.storage.join(copy::REPOSITORY)).unwrap_or_default();
        let whole = [copy.as_os_str().as_encoded_bytes(), path].concat();
        format!("file://{}@{revision}", percent_encode(&whole, ESCAPED))
    }

    /// The highest revision in the working copy: that of its last change, or else of its last update.
    fn highest_revision(&self, of_changes: bool) -> Result<u32> {
        let mut sandbox = Sandbox::new(program("svnversion"), "", &self.top, self.cancel.as_ref())?;
        sandbox.command.args(of_changes.then_some("--committed")).arg(&self.top);
        let mut process = sandbox.start(b"")?;
        // It prints like `4:6M`.
        let output = process.read_all()?;
        let last = output
            .rsplit_str(":")
            .next()
            .unwrap_or_default()
            .trim_end_with(|c| !c.is_ascii_digit());
        number(last).ok_or_else(|| process.abort())
    }

    fn lineage(&self) -> Result<Lineage> {
        Lineage::read(&self.location.storage).ok_or_else(|| self.not_fetched())
    }

    fn not_fetched(&self) -> Error {
        Error::NotFetched(self.top.file_name().unwrap_or_default().display().to_string())
    }

    /// The lineage, and the number of `commit`, which it must reach.
    fn at_commit(&self, commit: ObjectId) -> Result<(Lineage, u32)> {
        let revision =
            commit.revision().ok_or_else(|| Error::UnknownRevision(commit.to_string()))?;
        let lineage = self.lineage()?;
        if revision > lineage.fetched { Err(self.not_fetched()) } else { Ok((lineage, revision)) }
    }
}

impl Repository for Subversion {
    fn location(&self) -> &Location {
        &self.location
    }

    fn system(&self) -> System {
        System::Subversion
    }

    fn copy_name(&self) -> Result<Option<String>> {
        Ok(Some(copy::Origin::of(self)?.name()))
    }

    fn set_copy(&mut self, folder: PathBuf) {
        self.location.storage = folder;
    }

    fn fetch_history(&self, may_use_network: bool) -> Result<()> {
        copy::fetch(self, may_use_network)
    }

    fn set_cancel_token(&mut self, token: CancelToken) {
        self.cancel = Some(token);
    }

    fn head_stamp(&self) -> HeadStamp {
        let database = self.top.join(".svn/wc.db").metadata().ok();
        let written =
            database.and_then(|file| file.modified().ok()?.duration_since(UNIX_EPOCH).ok());
        HeadStamp {
            head: xxh3_64(&written.unwrap_or_default().as_nanos().to_le_bytes()),
            boundary: 0,
        }
    }

    fn stamp_folders(&self, _all_refs: bool) -> Option<Vec<PathBuf>> {
        Some(vec![self.top.join(".svn")])
    }

    fn head(&self) -> Result<Option<ObjectId>> {
        Ok(Some(self.highest_revision(true)?)
            .filter(|&revision| revision > 0)
            .map(ObjectId::of_revision))
    }

    /// Its branches and tags are folders.
    fn refs(&self) -> Result<Vec<Ref>> {
        Ok(Vec::new())
    }

    fn resolve(&self, name: &str) -> Result<ObjectId> {
        let unknown = || Error::UnknownRevision(name.to_owned());
        let symbol = name.trim_end_matches('^');
        let revision = match symbol {
            "HEAD" | "BASE" => self.highest_revision(true)?,
            _ => symbol.strip_prefix('r').unwrap_or(symbol).parse().map_err(|_| unknown())?,
        };
        let lineage = self.lineage()?;
        if revision > lineage.fetched {
            return Err(if revision <= self.highest_revision(false)? {
                self.not_fetched()
            } else {
                unknown()
            });
        }
        // A revision that changed only other folders stands for the last that changed this one.
        let found = lineage.up_to(revision).iter().rev().nth(name.len() - symbol.len());
        found.copied().map(ObjectId::of_revision).ok_or_else(unknown)
    }

    fn entry(&self, commit: ObjectId, path: &[u8]) -> Result<Option<Entry>> {
        tree::entry(self, commit, path)
    }

    fn entries(&self, commit: ObjectId, folder: &[u8]) -> Result<Vec<Entry>> {
        let (lineage, revision) = self.at_commit(commit)?;
        tree::list(self, &lineage, revision, folder, false)
    }

    fn copy_file(&self, commit: ObjectId, entry: &Entry, out: &mut dyn Write) -> Result<bool> {
        let (lineage, revision) = self.at_commit(commit)?;
        let sandbox =
            self.command_at("cat", &lineage.absolute(revision, &entry.path)?, revision)?;
        sandbox.start(b"")?.copy_to(out).map(|()| true)
    }

    fn read_files(
        &self,
        commit: ObjectId,
        paths: &[&[u8]],
        limit: u64,
    ) -> Result<Vec<Option<FileVersion>>> {
        let read = |path: &&[u8]| {
            let Some(entry) = self.entry(commit, path)?.filter(|entry| entry.kind.is_file()) else {
                return Ok(None);
            };
            let mut bytes = (entry.size <= Some(limit)).then(Vec::new);
            bytes.as_mut().map(|bytes| self.copy_file(commit, &entry, bytes)).transpose()?;
            Ok(Some(FileVersion { kind: entry.kind, bytes }))
        };
        paths.iter().map(read).collect()
    }

    fn ancestry(&self, tips: &[ObjectId], known: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let Some(&tip) = tips.iter().max() else { return Ok(Vec::new()) };
        let (lineage, revision) = self.at_commit(tip)?;
        let ids = lineage.up_to(revision).iter().rev().copied().map(ObjectId::of_revision);
        Ok(ids.take_while(|id| Some(id) > known.iter().max()).collect())
    }

    fn log(&self, request: &LogRequest<'_>, visit: Visit<'_, Commit>) -> Result<()> {
        log::log(self, request, visit)
    }

    fn diff(&self, request: &DiffRequest<'_>, visit: Visit<'_, FileDiff>) -> Result<()> {
        compare::diff(self, request, || tree::changes(self, request), visit)
    }

    fn blame(&self, request: &BlameRequest<'_>) -> Result<Blame> {
        compare::blame(self, request, log::blame(self, request.commit, request.path)?)
    }
}
