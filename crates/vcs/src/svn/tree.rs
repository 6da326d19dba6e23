//! The files of a revision, and those that differ between two.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use percent_encoding::percent_decode_str;

use super::copy::Lineage;
use super::{Subversion, elements, read_xml, text_of};
use crate::{
    Change, ChangeKind, Commits, DiffRequest, Entry, EntryKind, LogRequest, ObjectId, Repository,
    Result,
};

pub(super) fn join(folder: &[u8], name: &[u8]) -> Vec<u8> {
    [folder, if folder.is_empty() || name.is_empty() { b"" } else { b"/" }, name].concat()
}

pub(super) fn entry(svn: &Subversion, commit: ObjectId, path: &[u8]) -> Result<Option<Entry>> {
    let folder = Entry { path: path.to_vec(), kind: EntryKind::Folder, id: commit, size: None };
    if path.is_empty() {
        return Ok(Some(folder));
    }
    let (lineage, revision) = svn.at_commit(commit)?;
    // Only a file lists itself.
    let sandbox = svn
        .command_at("list", &lineage.absolute(revision, path)?, revision)?
        .args(&["--depth", "empty"]);
    read_xml(sandbox, |list| match text_of(list, "size") {
        Some(size) => Some(Entry { kind: EntryKind::File, size: size.parse().ok(), ..folder }),
        None => Some(folder),
    })
}

/// What is in `folder`, or with `is_recursive` the files at any depth.
pub(super) fn list(
    svn: &Subversion,
    lineage: &Lineage,
    revision: u32,
    folder: &[u8],
    is_recursive: bool,
) -> Result<Vec<Entry>> {
    let id = ObjectId::of_revision(revision);
    if entry(svn, id, folder)?.is_none_or(|entry| entry.kind.is_file()) {
        return Ok(Vec::new());
    }
    let depth = if is_recursive { "infinity" } else { "immediates" };
    let sandbox = svn
        .command_at("list", &lineage.absolute(revision, folder)?, revision)?
        .args(&["--depth", depth]);
    let entries = read_xml(sandbox, |list| {
        let entries = elements(list, "entry").map(|entry| {
            let size = text_of(entry, "size").and_then(|size| size.parse().ok());
            let kind = if entry.attribute("kind") == Some("dir") {
                EntryKind::Folder
            } else {
                EntryKind::File
            };
            Some(Entry { path: join(folder, text_of(entry, "name")?.as_bytes()), kind, id, size })
        });
        entries.collect::<Option<Vec<_>>>()
    });
    let mut entries = entries?.unwrap_or_default();
    entries.retain(|entry| entry.kind.is_file() || !is_recursive);
    Ok(entries)
}

pub(super) fn changes(svn: &Subversion, request: &DiffRequest<'_>) -> Result<Vec<Change>> {
    let (lineage, to) = svn.at_commit(request.to)?;
    let Some(from) = request.from else {
        let files = list(svn, &lineage, to, b"", true)?.into_iter();
        return Ok(files
            .map(|file| Change { kind: ChangeKind::Added, path: file.path, from: None })
            .collect());
    };
    let (_, from) = svn.at_commit(from)?;
    let old = lineage.absolute(from, b"")?;
    let new = svn.url(&lineage.absolute(to, b"")?, to);
    let old_url = svn.url(&old, from);
    let start = percent_decode_str(old_url.rsplit_once('@').map_or("", |(url, _)| url)).count();
    let listed =
        read_xml(svn.command_at("diff", &old, from)?.args(&[&new, "--summarize"]), |diff| {
            let files =
                elements(diff, "path").filter(|path| path.attribute("kind") == Some("file"));
            let changes = files.filter_map(|file| {
                let kind = match file.attribute("item")? {
                    "added" => ChangeKind::Added,
                    "deleted" => ChangeKind::Deleted,
                    "none" => return None,
                    _ => ChangeKind::Modified,
                };
                let path = Vec::from_iter(percent_decode_str(file.text()?).skip(start + 1));
                Some((path.clone(), Change { kind, path, from: None }))
            });
            Some(BTreeMap::from_iter(changes))
        });
    let mut changes = listed?.unwrap_or_default();
    // Only a single revision records where its files came from.
    if lineage.up_to(to.saturating_sub(1)).last() == Some(&from) {
        let ids = [request.to];
        svn.log(
            &LogRequest { changes: true, ..LogRequest::of(Commits::Exactly(&ids)) },
            &mut |commit| {
                for change in commit.changes {
                    let is_new = changes
                        .get(&change.path)
                        .is_some_and(|listed| listed.kind == ChangeKind::Added);
                    if let Some(source) = change
                        .from
                        .as_ref()
                        .filter(|_| is_new && change.kind == ChangeKind::Renamed)
                    {
                        changes.remove(source);
                        changes.insert(change.path.clone(), change);
                    }
                }
                ControlFlow::Continue(())
            },
        )?;
    }
    Ok(changes.into_values().collect())
}
