//! The files of a changeset: their list, their content, their changes and their lines' origins.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::ops::ControlFlow;

use bstr::{ByteSlice, ByteVec};

use super::{Mercurial, pattern, pattern_of};
use crate::compare::{LineOrigin, pair_renames};
use crate::process::{Process, Sandbox};
use crate::{
    Change, ChangeKind, DiffRequest, Entry, EntryKind, FileVersion, ObjectId, Result, Visit, below,
    check_path, number,
};

/// Prepares `hg NAME` for some paths of a changeset.
pub(super) fn at(
    hg: &Mercurial,
    name: &'static str,
    commit: ObjectId,
    paths: &[&[u8]],
) -> Result<Sandbox> {
    let mut sandbox = hg.command(name)?.args(&["--hidden", "--rev", &format!("id({commit})")]);
    for path in paths {
        check_path(path)?;
        sandbox.command.arg(pattern(path).into_os_string_lossy());
    }
    Ok(sandbox)
}

/// The status 1 only says that nothing matched.
fn finish(mut process: Process) -> Result<()> {
    if matches!(process.status()?, Some(0 | 1)) { Ok(()) } else { Err(process.abort()) }
}

/// Streams the files of `sandbox`. Finding a file's size may mean reading it.
fn list(
    sandbox: Sandbox,
    commit: ObjectId,
    has_sizes: bool,
    visit: Visit<'_, Entry>,
) -> Result<()> {
    let template = if has_sizes { r"{size} {flags} {path}\0" } else { r"  {path}\0" };
    let mut process = sandbox.args(&["--template", template]).start(b"")?;
    while let Some(record) = process.read_field(0)? {
        let [size, flags, path] = Vec::from_iter(record.splitn_str(3, " "))[..] else {
            return Err(process.abort());
        };
        let kind = match flags {
            b"x" => EntryKind::Executable,
            b"l" => EntryKind::Symlink,
            _ => EntryKind::File,
        };
        if visit(Entry { path: path.to_vec(), kind, id: commit, size: number(size) }).is_break() {
            return Ok(());
        }
    }
    finish(process)
}

fn folder(commit: ObjectId, path: &[u8]) -> Entry {
    Entry { path: path.to_vec(), kind: EntryKind::Folder, id: commit, size: None }
}

pub(super) fn entry(hg: &Mercurial, commit: ObjectId, path: &[u8]) -> Result<Option<Entry>> {
    if path.is_empty() {
        return Ok(Some(folder(commit, path)));
    }
    let mut found = None;
    list(at(hg, "files", commit, &[path])?, commit, true, &mut |first| {
        found = Some(if first.path == path { first } else { folder(commit, path) });
        ControlFlow::Break(())
    })?;
    Ok(found)
}

pub(super) fn entries(hg: &Mercurial, commit: ObjectId, parent: &[u8]) -> Result<Vec<Entry>> {
    let mut entries = BTreeMap::new();
    list(at(hg, "files", commit, &[parent])?, commit, false, &mut |file| {
        let inside = below(parent, &file.path).unwrap_or_default();
        if let Some(slash) = inside.find_byte(b'/') {
            let path = &file.path[..file.path.len() - inside.len() + slash];
            entries.entry(path.to_vec()).or_insert_with(|| folder(commit, path));
        }
        ControlFlow::Continue(())
    })?;
    let mut own_files = at(hg, "files", commit, &[])?;
    own_files.command.arg(pattern_of("rootfilesin:", parent).into_os_string_lossy());
    list(own_files, commit, true, &mut |file| {
        entries.insert(file.path.clone(), file);
        ControlFlow::Continue(())
    })?;
    Ok(entries.into_values().collect())
}

pub(super) fn read_files(
    hg: &Mercurial,
    commit: ObjectId,
    paths: &[&[u8]],
    limit: u64,
) -> Result<Vec<Option<FileVersion>>> {
    let mut found = HashMap::new();
    if !paths.is_empty() {
        list(at(hg, "files", commit, paths)?, commit, true, &mut |file| {
            found.extend(paths.contains(&&file.path[..]).then(|| (file.path.clone(), file)));
            ControlFlow::Continue(())
        })?;
    }
    let small = Vec::from_iter(
        found.values().filter(|file| file.size <= Some(limit)).map(|file| &file.path[..]),
    );
    let mut contents = HashMap::new();
    if !small.is_empty() {
        let mut process = at(hg, "cat", commit, &small)?
            .args(&["--template", r"{path}\0{data|count}\0{data}"])
            .start(b"")?;
        while let Some(path) = process.read_field(0)? {
            let mut bytes =
                vec![0; number(&process.expect_field(0)?).ok_or_else(|| process.abort())?];
            process.output.read_exact(&mut bytes).map_err(|_| process.abort())?;
            contents.insert(path, bytes);
        }
        process.finish()?;
    }
    let version = |path: &&[u8]| {
        Some(FileVersion { kind: found.get(*path)?.kind, bytes: contents.get(*path).cloned() })
    };
    Ok(paths.iter().map(version).collect())
}

pub(super) fn changes(hg: &Mercurial, request: &DiffRequest<'_>) -> Result<Vec<Change>> {
    let from = request.from.map_or("null".to_owned(), |from| format!("id({from})"));
    let revisions = ["--hidden", "--rev", &from, "--rev", &format!("id({})", request.to)];
    let options = [
        "--modified",
        "--added",
        "--removed",
        "--copies",
        "--template",
        r"{status}{path}\0{source}\0",
    ];
    let mut process = hg.command("status")?.args(&revisions).args(&options).start(b"")?;
    let mut changes = Vec::new();
    while let Some([status, path @ ..]) = process.read_field(0)?.as_deref() {
        let source = process.expect_field(0)?;
        let kind = match status {
            b'A' => ChangeKind::Added,
            b'R' => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        };
        changes.push(Change {
            kind,
            path: path.to_vec(),
            from: (kind == ChangeKind::Added && !source.is_empty()).then_some(source),
        });
    }
    process.finish().map(|()| pair_renames(changes))
}

pub(super) fn annotate(hg: &Mercurial, commit: ObjectId, path: &[u8]) -> Result<Vec<LineOrigin>> {
    let template = r"{lines % '{node} {lineno} {path}\0'}";
    let mut process = at(hg, "annotate", commit, &[path])?
        .args(&["--text", "--template", template])
        .start(b"")?;
    let mut lines = Vec::new();
    while let Some(record) = process.read_field(0)? {
        let mut fields = record.splitn_str(3, " ");
        let mut read = || {
            Some(LineOrigin {
                commit: ObjectId::parse(fields.next()?)?,
                line: number(fields.next()?)?,
                path: fields.next()?.to_vec(),
            })
        };
        lines.push(read().ok_or_else(|| process.abort())?);
    }
    process.finish().map(|()| lines)
}
