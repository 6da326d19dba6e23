//! Streams of commits.

use std::ffi::OsString;

use bstr::{ByteSlice, ByteVec};

use super::blame::unquote;
use super::{Git, id_lines, number, path_argument, zone_minutes};
use crate::process::Process;
use crate::{Change, ChangeKind, Commit, Commits, LogRequest, ObjectId, Result, Signature, Visit};

/// Starts each commit's record. A change's status, which may come next instead, never starts so.
const COMMIT_MARKER: u8 = 1;
const AS_WRITTEN: &str = "--format=%x01%H %P%x00%an%x00%ae%x00%ad%x00%cn%x00%ce%x00%cd%x00%B";
const MAILMAPPED: &str = "--format=%x01%H %P%x00%aN%x00%aE%x00%ad%x00%cN%x00%cE%x00%cd%x00%B";

pub(super) fn ancestry(git: &Git, tips: &[ObjectId], known: &[ObjectId]) -> Result<Vec<ObjectId>> {
    // `--ignore-missing` would ignore a missing tip too, so missing `known` ids are removed here.
    let mut present = Vec::new();
    if !known.is_empty() {
        let sandbox = git.command("cat-file")?.args(&["--batch-check=%(objectname)"]);
        let mut process = sandbox.start(id_lines("", known).as_bytes())?;
        while let Some(line) = process.read_field(b'\n')? {
            present.extend(ObjectId::parse(line));
        }
        process.finish()?;
    }
    let mut ids = Vec::new();
    if tips.is_empty() {
        return Ok(ids);
    }
    let input = id_lines("", tips) + &id_lines("^", &present);
    let mut process = git.command("rev-list")?.args(&["--stdin", "--"]).start(input.as_bytes())?;
    while let Some(line) = process.read_field(b'\n')? {
        ids.push(ObjectId::parse(line).ok_or_else(|| process.abort())?);
    }
    process.finish().map(|()| ids)
}

pub(super) fn log(git: &Git, request: &LogRequest<'_>, visit: Visit<'_, Commit>) -> Result<()> {
    let mut sandbox = git.command("log")?;
    let format = if request.mailmap { MAILMAPPED } else { AS_WRITTEN };
    sandbox.command.args(["-z", "--date=raw", "--no-notes", "--no-textconv", "--stdin", format]);
    sandbox.command.arg(git.rename_option());
    sandbox.command.args(request.changes.then_some("--name-status"));
    sandbox.command.args(request.merge_changes.then_some("--diff-merges=first-parent"));
    sandbox.command.args(request.follow.then_some("--follow"));
    // Otherwise git flushes the pipe after each commit.
    if matches!(request.commits, Commits::Exactly(_)) {
        sandbox.command.env("GIT_FLUSH", "0");
    }
    if let Some(changed @ [_, ..]) = request.changed_text {
        let is_multiline = changed.contains(&b'\n');
        let changed = &if is_multiline { lines_regex(changed) } else { changed.to_vec() }[..];
        sandbox.command.args(is_multiline.then_some("--pickaxe-regex"));
        // In one argument: git looks for `--` and its log's own options before it reads `-S`.
        sandbox.command.arg([b"-S", changed].concat().into_os_string_lossy());
    }
    let input = match request.commits {
        Commits::From(tip) => id_lines("", &[tip]),
        Commits::Exactly([]) => return Ok(()),
        Commits::Exactly(ids) => {
            sandbox.command.arg("--no-walk=unsorted");
            id_lines("", ids)
        }
    };
    let path = path_argument(request.path)?;
    for lines in request.lines {
        let mut range = OsString::from(format!("-L{},{}:", lines.start(), lines.end()));
        range.extend(path.as_deref());
        sandbox.command.arg(range);
    }
    sandbox.command.arg("--").args(path.filter(|_| request.lines.is_empty()));
    let mut process = sandbox.start(input.as_bytes())?;
    while let Some(ids) = process.read_field(0)? {
        let mut commit = read_commit(git, &ids, &mut process)?;
        commit.changes = match request.lines {
            [] => read_changes(&mut process)?,
            _ => read_line_patch(&mut process)?,
        };
        if visit(commit).is_break() {
            return Ok(());
        }
    }
    process.finish()
}

/// A POSIX regex for several lines of text, whichever way they end.
fn lines_regex(text: &[u8]) -> Vec<u8> {
    let mut regex = Vec::new();
    for byte in text.replace("\r\n", "\n") {
        match byte {
            b'\n' => regex.extend(b"\r?"),
            _ if br"\.[(){*+?|^$".contains(&byte) => regex.push(b'\\'),
            _ => {}
        }
        regex.push(byte);
    }
    regex
}

impl Git {
    /// Similarity needs the content, which a partial clone may lack. Exact renames need only ids.
    pub(super) fn rename_option(&self) -> &'static str {
        if self.format.is_partial { "--find-renames=100%" } else { "--find-renames" }
    }
}

fn read_commit(git: &Git, ids: &[u8], process: &mut Process) -> Result<Commit> {
    let ids = ids.strip_prefix(&[COMMIT_MARKER]).unwrap_or_default().split_str(" ");
    let ids: Option<Vec<_>> = ids.filter(|id| !id.is_empty()).map(ObjectId::parse).collect();
    let Some((&id, parents)) = ids.as_ref().and_then(|ids| ids.split_first()) else {
        return Err(process.abort());
    };
    let author = read_signature(git, process)?;
    let committer = read_signature(git, process)?;
    let mut message = Vec::new();
    let length = process.read_until(0, Commit::MESSAGE_BYTES, &mut message)?;
    let message_is_cut = length.ok_or_else(|| process.abort())? > message.len();
    let parents = parents.to_vec();
    let message = git.decode_text(message.trim_ascii_end());
    Ok(Commit { id, parents, author, committer, message, message_is_cut, changes: Vec::new() })
}

fn read_changes(process: &mut Process) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    while process.peek()?.is_some_and(|next| next != COMMIT_MARKER) {
        let status = process.expect_field(0)?;
        changes.push(read_change(status.trim_ascii_start(), process)?);
    }
    Ok(changes)
}

/// With `-L`, only the header of the patch says what the file is called.
fn read_line_patch(process: &mut Process) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    let mut is_header = false;
    while process.peek()?.is_some_and(|next| next != COMMIT_MARKER) {
        let line = process.expect_field(b'\n')?;
        is_header |= line.starts_with(b"diff --git ");
        if is_header && let Some(name) = line.strip_prefix(b"+++ ") {
            let name = unquote(name.strip_suffix(b"\t").unwrap_or(name));
            let path = name.strip_prefix(b"b/").unwrap_or(&name).to_vec();
            changes.push(Change { kind: ChangeKind::Modified, path, from: None });
            is_header = false;
        }
    }
    Ok(changes)
}

fn read_signature(git: &Git, process: &mut Process) -> Result<Signature> {
    let name = process.expect_field(0)?;
    let email = process.expect_field(0)?;
    let date = process.expect_field(0)?;
    // Git leaves out a date that it cannot read.
    let (time, zone) = date.split_once_str(" ").unwrap_or_default();
    let time = number(time).unwrap_or(0);
    let offset = zone_minutes(zone);
    Ok(Signature { name: git.decode_text(&name), email: git.decode_text(&email), time, offset })
}

/// Reads the one or two paths that follow a status such as `M` or `R087`.
pub(super) fn read_change(status: &[u8], process: &mut Process) -> Result<Change> {
    let kind = status.first().and_then(|&letter| ChangeKind::from_letter(letter));
    let kind = kind.ok_or_else(|| process.abort())?;
    let has_source = matches!(kind, ChangeKind::Renamed | ChangeKind::Copied);
    let from = has_source.then(|| process.expect_field(0)).transpose()?;
    Ok(Change { kind, from, path: process.expect_field(0)? })
}
