//! The files of a commit.

use std::ffi::OsString;
use std::ops::ControlFlow;

use bstr::ByteSlice;

use super::{Git, number, path_argument};
use crate::{Entry, EntryKind, ObjectId, Result, Visit};

pub(super) fn entry(git: &Git, commit: ObjectId, path: &[u8]) -> Result<Option<Entry>> {
    if path.is_empty() {
        let root = Entry { path: Vec::new(), kind: EntryKind::Folder, id: commit, size: None };
        return Ok(Some(root));
    }
    let entries = list_one_level(git, commit, path_argument(path)?)?;
    Ok(entries.into_iter().find(|entry| entry.path == path))
}

pub(super) fn entries(git: &Git, commit: ObjectId, folder: &[u8]) -> Result<Vec<Entry>> {
    let mut inside = path_argument(folder)?;
    inside.iter_mut().for_each(|folder| folder.push("/"));
    let mut entries = list_one_level(git, commit, inside)?;
    // Given a submodule as the folder, git lists the submodule itself.
    entries.retain(|entry| entry.path != folder);
    Ok(entries)
}

fn list_one_level(git: &Git, commit: ObjectId, path: Option<OsString>) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    list(git, commit, path, false, &mut |entry| {
        entries.push(entry);
        ControlFlow::Continue(())
    })?;
    Ok(entries)
}

pub(super) fn files(
    git: &Git,
    commit: ObjectId,
    folder: &[u8],
    visit: Visit<'_, Entry>,
) -> Result<()> {
    list(git, commit, path_argument(folder)?, true, &mut |entry| {
        if entry.path == folder { ControlFlow::Continue(()) } else { visit(entry) }
    })
}

fn list(
    git: &Git,
    commit: ObjectId,
    path: Option<OsString>,
    is_recursive: bool,
    visit: Visit<'_, Entry>,
) -> Result<()> {
    let mut sandbox = git.command("ls-tree")?;
    sandbox.command.args(["-z", if is_recursive { "-r" } else { "--long" }]);
    sandbox.command.args([&commit.to_string(), "--"]).args(path);
    let mut process = sandbox.start(b"")?;
    while let Some(record) = process.read_field(0)? {
        if visit(parse(&record).ok_or_else(|| process.abort())?).is_break() {
            return Ok(());
        }
    }
    process.finish()
}

/// Reads `MODE TYPE ID`, perhaps a size, a tab and the path.
fn parse(record: &[u8]) -> Option<Entry> {
    let (fields, path) = record.split_once_str("\t")?;
    let mut fields = fields.split_str(" ").filter(|field| !field.is_empty());
    let kind = entry_kind(fields.next()?)?;
    let id = ObjectId::parse(fields.nth(1)?)?;
    Some(Entry { path: path.to_vec(), kind, id, size: fields.next().and_then(number) })
}

/// What an octal mode stands for. All zeros stand for nothing.
pub(super) fn entry_kind(mode: &[u8]) -> Option<EntryKind> {
    match mode {
        b"100755" => Some(EntryKind::Executable),
        b"120000" => Some(EntryKind::Symlink),
        b"160000" => Some(EntryKind::Submodule),
        b"040000" => Some(EntryKind::Folder),
        _ => mode.starts_with(b"100").then_some(EntryKind::File),
    }
}
