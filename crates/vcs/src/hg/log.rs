//! Changesets and their names, from `hg log` with templates that end each field with a NUL.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use bstr::ByteSlice;

use super::{Mercurial, pattern, quoted};
use crate::compare::{ChangeFilter, pair_renames};
use crate::process::Process;
use crate::{
    Change, ChangeKind, Commit, Commits, Error, LogRequest, ObjectId, Ref, RefKind, Result,
    Signature, Visit, number, text,
};

const COMMIT: &str =
    r"{node} {p1node} {p2node}\0{sub('\0', '', author)}\0{date|hgdate}\0{sub('\0', '', desc)}\0";
/// Each starts with git's letter. A copy is followed by its source.
const CHANGES: &str = r"{file_adds % 'A{file}\0'}{file_mods % 'M{file}\0'}{file_dels % 'D{file}\0'}{file_copies % 'C{name}\0{source}\0'}";
const NAMES: &str = r"{node} {date|hgdate}\0{tags % 'T{tag}\0'}{bookmarks % 'B{bookmark}\0'}{if(revset('%d and head() and not closed()', rev), 'B{branch}\0')}\0";
/// Bounds the length of a command line.
const IDS_PER_RUN: usize = 2000;

fn start(hg: &Mercurial, revset: &str, template: &str) -> Result<Process> {
    hg.command("log")?.args(&["--hidden", "--rev", revset, "--template", template]).start(b"")
}

fn ids_of(hg: &Mercurial, revset: &str) -> Result<Vec<ObjectId>> {
    let mut process = start(hg, revset, r"{node}\0")?;
    let ids = process
        .read_all()?
        .split_str("\0")
        .filter_map(|id| ObjectId::parse(id)?.nonzero())
        .collect();
    process.finish().map(|()| ids)
}

/// A revset of those of `ids` that exist.
fn any_of(ids: &[ObjectId]) -> String {
    String::from_iter(ids.iter().map(|id| format!("id({id})+"))) + "none()"
}

pub(super) fn ancestry(
    hg: &Mercurial,
    tips: &[ObjectId],
    known: &[ObjectId],
) -> Result<Vec<ObjectId>> {
    ids_of(hg, &format!("reverse(ancestors({}) - ancestors({}))", any_of(tips), any_of(known)))
}

pub(super) fn resolve(hg: &Mercurial, name: &str) -> Result<ObjectId> {
    let unknown = || Error::UnknownRevision(name.to_owned());
    let is_step = |c: char| c == '^' || c == '~' || c.is_ascii_digit();
    let tail = &name[name.trim_end_matches(is_step).len()..];
    let steps = &tail[tail.find(['^', '~']).unwrap_or(tail.len())..];
    let symbol = match &name[..name.len() - steps.len()] {
        "HEAD" | "." => hg.parent().ok_or_else(unknown)?.to_string(),
        // Mercurial and OpenGrok print a changeset as `12:89abcdef`. No name has a colon.
        other => other.rsplit(':').next().unwrap_or_default().to_owned(),
    };
    match ids_of(hg, &format!("present({}{steps})", quoted(symbol.as_bytes()))) {
        Ok(ids) => ids.first().copied().ok_or_else(unknown),
        Err(Error::Failed { message, .. }) if message.contains("ambiguous") => {
            Err(Error::AmbiguousRevision(name.to_owned()))
        }
        Err(Error::Failed { message, .. }) if message.contains("parse error") => Err(unknown()),
        Err(error) => Err(error),
    }
}

pub(super) fn refs(hg: &Mercurial) -> Result<Vec<Ref>> {
    let revset = "sort(tag() or bookmark() or head())";
    let mut process =
        hg.command("log")?.args(&["--rev", revset, "--template", NAMES]).start(b"")?;
    // A branch's newest head stands for it.
    let mut refs = BTreeMap::new();
    while let Some(header) = process.read_field(0)? {
        let mut fields = header.split_str(" ");
        let dated = fields.next().and_then(ObjectId::parse).zip(fields.next().and_then(number));
        let (commit, time) = dated.ok_or_else(|| process.abort())?;
        while let [letter, name @ ..] = &process.expect_field(0)?[..] {
            let kind = if *letter == b'T' { RefKind::Tag } else { RefKind::Branch };
            refs.insert(
                (kind, text(name)),
                Ref { kind, name: text(name), commit, time, commit_time: time },
            );
        }
    }
    process.finish().map(|()| refs.into_values().filter(|found| found.name != "tip").collect())
}

pub(super) fn log(
    hg: &Mercurial,
    request: &LogRequest<'_>,
    visit: Visit<'_, Commit>,
) -> Result<()> {
    let mut filter = ChangeFilter::new(request)?;
    let file = quoted(&pattern(request.path));
    let revsets = match request.commits {
        Commits::Exactly(ids) => ids.chunks(IDS_PER_RUN).map(any_of).collect(),
        Commits::From(tip) if !request.lines.is_empty() => {
            let ranges = request.lines.iter().map(|lines| {
                format!(
                    "followlines({file}, {}:{}, startrev=id({tip}))+",
                    lines.start(),
                    lines.end()
                )
            });
            vec![format!("sort({}none(), -rev)", String::from_iter(ranges))]
        }
        Commits::From(tip)
            if request.follow && super::tree::entry(hg, tip, request.path)?.is_some() =>
        {
            vec![format!("sort(follow({file}, startrev=id({tip})), -rev)")]
        }
        Commits::From(tip) if request.path.is_empty() => {
            vec![format!("reverse(ancestors(id({tip})))")]
        }
        Commits::From(tip) => vec![format!("reverse(ancestors(id({tip}))) and file({file})")],
    };
    let needs_changes = request.changes || filter.follows();
    let template = [COMMIT, if needs_changes { CHANGES } else { "" }, r"\0"].concat();
    for revset in revsets {
        let mut process = start(hg, &revset, &template)?;
        while let Some(ids) = process.read_field(0)? {
            let mut commit = read_commit(&ids, &mut process)?;
            filter.narrow(&mut commit);
            if let ControlFlow::Break(()) = visit(commit) {
                return Ok(());
            }
        }
        process.finish()?;
    }
    Ok(())
}

fn read_commit(ids: &[u8], process: &mut Process) -> Result<Commit> {
    let mut ids = ids.split_str(" ").filter_map(|id| ObjectId::parse(id)?.nonzero());
    let id = ids.next().ok_or_else(|| process.abort())?;
    let author = signature(&process.expect_field(0)?, &process.expect_field(0)?);
    let mut message = Vec::new();
    let length = process
        .read_until(0, Commit::MESSAGE_BYTES, &mut message)?
        .ok_or_else(|| process.abort())?;
    let mut changes = BTreeMap::new();
    while let [letter, path @ ..] = &process.expect_field(0)?[..] {
        let kind = ChangeKind::from_letter(*letter).ok_or_else(|| process.abort())?;
        let from = (kind == ChangeKind::Copied).then(|| process.expect_field(0)).transpose()?;
        changes.insert(path.to_vec(), Change { kind, path: path.to_vec(), from });
    }
    Ok(Commit {
        id,
        parents: ids.collect(),
        committer: author.clone(),
        author,
        message_is_cut: length > message.len(),
        message: text(message.trim_ascii_end()),
        changes: pair_renames(changes.into_values().collect()),
    })
}

/// `date` is the time, and the zone's seconds west of UTC.
fn signature(user: &[u8], date: &[u8]) -> Signature {
    let parts = user.trim_ascii_end().strip_suffix(b">").and_then(|user| user.rsplit_once_str("<"));
    let (name, email) = parts.unwrap_or((user, b""));
    let (time, west) = date.split_once_str(" ").unwrap_or_default();
    let offset = -number(west).unwrap_or(0) / 60;
    Signature {
        name: text(name.trim_ascii()),
        email: text(email),
        time: number(time).unwrap_or(0),
        offset,
    }
}
