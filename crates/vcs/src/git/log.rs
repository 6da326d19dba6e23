//! Streams of commits.

use std::fmt::Write;

use bstr::{ByteSlice, ByteVec};

use super::process::Process;
use super::{Git, number, path_argument, zone_minutes};
use crate::{Change, ChangeKind, Commit, Commits, LogRequest, ObjectId, Result, Signature, Visit};

/// Starts each commit. The status of a change, which may stand in its place, never does.
const OPENER: u8 = 1;
const AS_WRITTEN: &str = "--format=%x01%H %P%x00%an%x00%ae%x00%ad%x00%cn%x00%ce%x00%cd%x00%B";
const MAILMAPPED: &str = "--format=%x01%H %P%x00%aN%x00%aE%x00%ad%x00%cN%x00%cE%x00%cd%x00%B";

fn id_lines(sign: &str, ids: &[ObjectId]) -> String {
    ids.iter().fold(String::new(), |mut lines, id| {
        let _ = writeln!(lines, "{sign}{id}");
        lines
    })
}

pub(super) fn ancestry(git: &Git, tips: &[ObjectId], known: &[ObjectId]) -> Result<Vec<ObjectId>> {
    // `--ignore-missing` would pass over a missing tip too, so the known ones are sifted here.
    let mut present = Vec::new();
    if !known.is_empty() {
        let mut run = git.command("cat-file")?;
        run.command.arg("--batch-check=%(objectname)");
        let mut process = run.start(id_lines("", known).as_bytes())?;
        while let Some(line) = process.next(b'\n')? {
            present.extend(ObjectId::from_hex(line));
        }
        process.finish()?;
    }
    let mut ids = Vec::new();
    if tips.is_empty() {
        return Ok(ids);
    }
    let mut run = git.command("rev-list")?;
    run.command.args(["--stdin", "--"]);
    let mut process = run.start((id_lines("", tips) + &id_lines("^", &present)).as_bytes())?;
    while let Some(line) = process.next(b'\n')? {
        ids.push(ObjectId::from_hex(line).ok_or_else(|| process.garbled())?);
    }
    process.finish().map(|()| ids)
}

pub(super) fn log(git: &Git, request: &LogRequest<'_>, visit: Visit<'_, Commit>) -> Result<()> {
    let mut run = git.command("log")?;
    let format = if request.mailmap { MAILMAPPED } else { AS_WRITTEN };
    run.command.args(["-z", "--date=raw", "--no-notes", "--no-textconv", "--stdin", format]);
    run.command.arg(git.rename_option());
    run.command.args(request.changes.then_some("--name-status"));
    run.command.args(request.merge_changes.then_some("--diff-merges=first-parent"));
    run.command.args(request.follow.then_some("--follow"));
    // Otherwise git writes each commit to a pipe by itself.
    run.command.envs(matches!(request.commits, Commits::Exactly(_)).then_some(("GIT_FLUSH", "0")));
    if let Some(changed @ [_, ..]) = request.changed_text {
        // In one argument: git looks for `--` and its log's own options before it reads `-S`.
        run.command.arg([b"-S", changed].concat().into_os_string_lossy());
    }
    let input = match request.commits {
        Commits::From(tip) => id_lines("", &[tip]),
        Commits::Exactly([]) => return Ok(()),
        Commits::Exactly(ids) => {
            run.command.arg("--no-walk=unsorted");
            id_lines("", ids)
        }
    };
    run.command.arg("--").args(path_argument(request.path)?);
    let mut process = run.start(input.as_bytes())?;
    while let Some(ids) = process.next(0)? {
        if visit(read_commit(git, &ids, &mut process)?).is_break() {
            return Ok(());
        }
    }
    process.finish()
}

impl Git {
    /// Likeness takes the content, which a partial clone may lack. Identity takes only the ids.
    pub(super) fn rename_option(&self) -> &'static str {
        if self.format.is_partial { "--find-renames=100%" } else { "--find-renames" }
    }
}

fn read_commit(git: &Git, ids: &[u8], process: &mut Process) -> Result<Commit> {
    let ids = ids.strip_prefix(&[OPENER]).unwrap_or_default().split_str(" ");
    let ids: Option<Vec<_>> = ids.filter(|id| !id.is_empty()).map(ObjectId::from_hex).collect();
    let Some((&id, parents)) = ids.as_ref().and_then(|ids| ids.split_first()) else {
        return Err(process.garbled());
    };
    let author = read_signature(git, process)?;
    let committer = read_signature(git, process)?;
    let mut message = Vec::new();
    let length = process.read_until(0, Commit::MESSAGE_BYTES, &mut message)?;
    let message_is_cut = length.ok_or_else(|| process.garbled())? > message.len();
    let mut changes = Vec::new();
    while process.peek()?.is_some_and(|next| next != OPENER) {
        let status = process.expect(0)?;
        changes.push(read_change(status.trim_ascii_start(), process)?);
    }
    let parents = parents.to_vec();
    let message = git.prose(message.trim_ascii_end());
    Ok(Commit { id, parents, author, committer, message, message_is_cut, changes })
}

fn read_signature(git: &Git, process: &mut Process) -> Result<Signature> {
    let name = process.expect(0)?;
    let email = process.expect(0)?;
    let date = process.expect(0)?;
    // Git leaves out a date that it cannot read.
    let (time, zone) = date.split_once_str(" ").unwrap_or_default();
    let time = number(time).unwrap_or(0);
    let offset = zone_minutes(zone);
    Ok(Signature { name: git.prose(&name), email: git.prose(&email), time, offset })
}

/// Reads the one or two paths that follow a status such as `M` or `R087`.
pub(super) fn read_change(status: &[u8], process: &mut Process) -> Result<Change> {
    let kind = status.first().and_then(|&letter| ChangeKind::from_letter(letter));
    let kind = kind.ok_or_else(|| process.garbled())?;
    let has_source = matches!(kind, ChangeKind::Renamed | ChangeKind::Copied);
    let from = has_source.then(|| process.expect(0)).transpose()?;
    Ok(Change { kind, from, path: process.expect(0)? })
}
