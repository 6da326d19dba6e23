//! Revisions as commits, and blame.

use std::collections::{BTreeMap, HashMap};
use std::ops::{ControlFlow, Range};

use roxmltree::Node;

use super::copy::Lineage;
use super::{Subversion, elements, read_xml, text_of, tree};
use crate::compare::{ChangeFilter, LineOrigin, MAX_FILE_BYTES, pair_renames, trace_back};
use crate::{
    Change, ChangeKind, Commit, Commits, Error, LogRequest, ObjectId, Repository, Result,
    Signature, Visit, below,
};

const REVISIONS_PER_RUN: usize = 256;

/// A file or folder that a revision changed, from the top of the working copy.
struct ChangedPath {
    action: String,
    path: Vec<u8>,
    is_folder: bool,
    from: Option<Vec<u8>>,
    is_copy: bool,
}

pub(super) fn log(
    svn: &Subversion,
    request: &LogRequest<'_>,
    visit: Visit<'_, Commit>,
) -> Result<()> {
    let mut filter = ChangeFilter::new(request)?;
    let lineage = svn.lineage()?;
    // Without a list from Subversion, every revision is asked whether it changed the path.
    let mut is_listed = true;
    let revisions = match request.commits {
        Commits::Exactly(ids) => ids.iter().filter_map(ObjectId::revision).collect(),
        Commits::From(tip) => {
            let (_, tip) = svn.at_commit(tip)?;
            let listed = (!request.path.is_empty())
                .then(|| revisions_of(svn, &lineage, tip, request.path))
                .transpose()?
                .flatten();
            is_listed = listed.is_some() || request.path.is_empty();
            listed.unwrap_or_else(|| lineage.up_to(tip).iter().rev().copied().collect())
        }
    };
    let needs_changes = request.changes || filter.follows() || !is_listed;
    let mut lines = Vec::from_iter(
        request.lines.iter().map(|lines| lines.start().saturating_sub(1)..*lines.end()),
    );
    for batch in revisions.chunks(REVISIONS_PER_RUN) {
        for (mut commit, paths) in read_entries(svn, &lineage, batch, needs_changes)? {
            commit.changes = file_changes(svn, &lineage, &commit, &paths)?;
            let has_changes = filter.narrow(&mut commit);
            let is_wanted = match request.lines {
                [] => has_changes || is_listed,
                _ => changes_lines(svn, &commit, &mut lines)?,
            };
            if is_wanted && visit(commit).is_break()
                || lines.is_empty() && !request.lines.is_empty()
            {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// The revisions of what is at `path` in `tip`, newest first. None if nothing is there.
fn revisions_of(
    svn: &Subversion,
    lineage: &Lineage,
    tip: u32,
    path: &[u8],
) -> Result<Option<Vec<u32>>> {
    let sandbox = svn.command_at("log", &lineage.absolute(tip, path)?, tip)?.args(&[
        "--quiet",
        "--revision",
        &format!("{tip}:1"),
    ]);
    read_xml(sandbox, |log| {
        elements(log, "logentry").map(|entry| entry.attribute("revision")?.parse().ok()).collect()
    })
}

/// Whether `commit` changes `lines` of its one file. They become those of the version before.
fn changes_lines(svn: &Subversion, commit: &Commit, lines: &mut Vec<Range<usize>>) -> Result<bool> {
    let Some(Change { path, from, .. }) = commit.changes.first() else { return Ok(false) };
    let read = |commit: ObjectId, path: &[u8]| {
        let file = svn.read_files(commit, &[path], MAX_FILE_BYTES)?.pop().flatten();
        Result::Ok(file.and_then(|file| file.bytes).unwrap_or_default())
    };
    let old = commit
        .parents
        .first()
        .map(|&parent| read(parent, from.as_ref().unwrap_or(path)))
        .transpose()?;
    let is_changed;
    (*lines, is_changed) = trace_back(&old.unwrap_or_default(), &read(commit.id, path)?, lines);
    Ok(is_changed)
}

fn read_entries(
    svn: &Subversion,
    lineage: &Lineage,
    revisions: &[u32],
    needs_changes: bool,
) -> Result<Vec<(Commit, Vec<ChangedPath>)>> {
    let list = Vec::from_iter(revisions.iter().map(u32::to_string)).join(",");
    let mut sandbox = svn.command_at("log", b"", lineage.fetched)?.args(&["--change", &list]);
    sandbox.command.args(needs_changes.then_some("--verbose"));
    let entries = read_xml(sandbox, |log| {
        elements(log, "logentry").map(|entry| read_entry(lineage, entry)).collect()
    });
    entries?.ok_or(Error::UnknownRevision(list))
}

fn read_entry(lineage: &Lineage, entry: Node<'_, '_>) -> Option<(Commit, Vec<ChangedPath>)> {
    let revision: u32 = entry.attribute("revision")?.parse().ok()?;
    let time = text_of(entry, "date")
        .and_then(|date| date.parse().ok())
        .map_or(0, jiff::Timestamp::as_second);
    let author = Signature {
        name: text_of(entry, "author").unwrap_or("(no author)").to_owned(),
        time,
        ..Signature::default()
    };
    let message = text_of(entry, "msg").unwrap_or_default().trim_end();
    let kept = &message[..message.floor_char_boundary(Commit::MESSAGE_BYTES)];
    let paths = elements(entry, "path").filter_map(|changed| {
        let source = changed
            .attribute("copyfrom-path")
            .zip(changed.attribute("copyfrom-rev").and_then(|number| number.parse().ok()));
        Some(ChangedPath {
            action: changed.attribute("action")?.to_owned(),
            path: lineage
                .relative(revision, changed.text()?)
                .filter(|path| !path.is_empty())?
                .to_vec(),
            is_folder: changed.attribute("kind") == Some("dir"),
            from: source
                .and_then(|(path, revision)| lineage.relative(revision, path))
                .map(<[u8]>::to_vec),
            is_copy: source.is_some(),
        })
    });
    let commit = Commit {
        id: ObjectId::of_revision(revision),
        parents: Vec::from_iter(
            lineage.up_to(revision.saturating_sub(1)).last().copied().map(ObjectId::of_revision),
        ),
        committer: author.clone(),
        author,
        message: kept.to_owned(),
        message_is_cut: kept.len() < message.len(),
        changes: Vec::new(),
    };
    Some((commit, paths.collect()))
}

/// Subversion names only the folder when it copies or deletes all that is in one.
fn file_changes(
    svn: &Subversion,
    lineage: &Lineage,
    commit: &Commit,
    paths: &[ChangedPath],
) -> Result<Vec<Change>> {
    let revision = commit.id.revision().unwrap_or_default();
    let mut changes = BTreeMap::new();
    let mut sorted = Vec::from_iter(paths);
    sorted.sort_by_key(|changed| &changed.path);
    for ChangedPath { action, path, is_folder, from, is_copy } in sorted {
        if *is_folder && matches!(&action[..], "D" | "R") {
            for file in tree::list(svn, lineage, revision.saturating_sub(1), path, true)? {
                changes.insert(
                    file.path.clone(),
                    Change { kind: ChangeKind::Deleted, path: file.path, from: None },
                );
            }
        }
        if *is_folder && *is_copy {
            for file in tree::list(svn, lineage, revision, path, true)? {
                let from = from
                    .as_ref()
                    .zip(below(path, &file.path))
                    .map(|(source, inside)| tree::join(source, inside));
                changes.insert(
                    file.path.clone(),
                    Change { kind: ChangeKind::Added, path: file.path, from },
                );
            }
        }
        let kind = match &action[..] {
            _ if *is_folder => continue,
            // It was copied with its folder, and then edited.
            "M" if changes.contains_key(path) => continue,
            "A" => ChangeKind::Added,
            "D" => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        };
        changes.insert(path.clone(), Change { kind, path: path.clone(), from: from.clone() });
    }
    // A file that is restored from an older revision is a copy of itself.
    let changes = changes
        .into_values()
        .map(|change| Change { from: change.from.filter(|from| *from != change.path), ..change });
    Ok(pair_renames(changes.collect()))
}

pub(super) fn blame(svn: &Subversion, commit: ObjectId, path: &[u8]) -> Result<Vec<LineOrigin>> {
    let (lineage, revision) = svn.at_commit(commit)?;
    let sandbox =
        svn.command_at("blame", &lineage.absolute(revision, path)?, revision)?.args(&["--force"]);
    let revisions: Option<Vec<u32>> = read_xml(sandbox, |blame| {
        elements(blame, "commit").map(|line| line.attribute("revision")?.parse().ok()).collect()
    })?;
    let mut names = HashMap::new();
    svn.log(
        &LogRequest { path, follow: true, ..LogRequest::of(Commits::From(commit)) },
        &mut |mut commit| {
            names.extend(commit.changes.pop().map(|change| (commit.id, change.path)));
            ControlFlow::Continue(())
        },
    )?;
    // Subversion does not say what number a line had.
    let lines = (1..).zip(revisions.unwrap_or_default()).map(|(line, revision)| {
        let commit = ObjectId::of_revision(revision);
        LineOrigin { commit, path: names.get(&commit).map_or(path, Vec::as_slice).to_vec(), line }
    });
    Ok(lines.collect())
}
