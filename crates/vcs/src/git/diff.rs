//! Differences between commits, as data.
//!
//! Git first lists the files, with exact paths, and then prints their patches in the same order.
//! So nothing is taken from a patch's header, where paths are quoted and ambiguous.

use std::ffi::OsString;

use bstr::ByteSlice;

use super::log::read_change;
use super::tree::entry_kind;
use super::{Git, number, path_argument};
use crate::process::Process;
use crate::{
    Change, ChangeKind, DiffDetail, DiffLine, DiffRequest, EntryKind, FileDiff, Hunk, LineKind,
    ObjectId, Result, Visit,
};

/// The tree without files, which git knows in every repository.
const EMPTY_SHA1: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const EMPTY_SHA256: &str = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";
/// Enough of a line to classify it, and to read a hunk's header.
const HEADER_BYTES: usize = 1024;

pub(super) fn diff(git: &Git, request: &DiffRequest<'_>, visit: Visit<'_, FileDiff>) -> Result<()> {
    let mut process = start(git, request)?;
    let mut files = read_files(&mut process)?;
    if let (Some(old_path), [path]) = (request.old_path, request.paths) {
        let from = Some(old_path.to_vec());
        let change = Change { kind: ChangeKind::Renamed, path: path.to_vec(), from };
        // Git lists nothing for two files that are the same.
        let same = files.is_empty().then(|| super::tree::entry(git, request.to, path));
        if let Some(entry) = same.transpose()?.flatten() {
            let _ = visit(file_diff(change, [Some(entry.kind); 2], [Some(entry.id); 2]));
            return process.finish();
        }
        // Between a file and a link there are two, a deletion and an addition.
        match &mut files[..] {
            [file] => file.change = change,
            [deleted, added] => {
                deleted.change.path = old_path.to_vec();
                added.change.path = path.to_vec();
            }
            _ => {}
        }
    }
    if request.detail == DiffDetail::Names {
        process.finish()?;
        let _ = files.into_iter().try_for_each(visit);
        return Ok(());
    }
    read_patches(process, files, request, visit)
}

fn start(git: &Git, request: &DiffRequest<'_>) -> Result<Process> {
    let empty = if git.format.is_sha256 { EMPTY_SHA256 } else { EMPTY_SHA1 };
    let from = request.from.map_or(empty.to_owned(), |from| from.to_string());
    let to = request.to.to_string();
    // Only `git diff` compares two files by their names.
    let mut sandbox = git.command(if request.old_path.is_some() { "diff" } else { "diff-tree" })?;
    // Git compares in memory, and calls what is larger than this binary.
    sandbox.set("core.bigFileThreshold", "64m");
    let command = &mut sandbox.command;
    command.args(["-r", "-z", "--raw", "--no-abbrev", "--no-ext-diff", "--no-textconv"]);
    command.arg(git.rename_option());
    if request.detail != DiffDetail::Names {
        command.args(["--patch", &format!("-U{}", request.context.min(1 << 28))]);
    }
    command.args((request.detail == DiffDetail::Binary).then_some("--binary"));
    let prefixed = |prefix: &str, path: &[u8]| -> Result<OsString> {
        let mut argument = OsString::from(prefix);
        argument.extend(path_argument(path)?);
        Ok(argument)
    };
    command.args(request.skip_to.map(|path| prefixed("--skip-to=", path)).transpose()?);
    if let (Some(old_path), [path]) = (request.old_path, request.paths) {
        command.args([prefixed(&(from + ":"), old_path)?, prefixed(&(to + ":"), path)?]).arg("--");
        return sandbox.start(b"");
    }
    command.args([&from, &to, "--"]);
    // The empty path is the whole repository, which makes the others redundant.
    if request.paths.iter().all(|path| !path.is_empty()) {
        for path in request.paths {
            command.args(path_argument(path)?);
        }
    }
    sandbox.start(b"")
}

fn read_patches(
    mut process: Process,
    files: Vec<FileDiff>,
    request: &DiffRequest<'_>,
    visit: Visit<'_, FileDiff>,
) -> Result<()> {
    let mut files = files.into_iter();
    let mut line = Vec::new();
    let mut current = None::<FileDiff>;
    let mut bytes_left = 0;
    while let Some(length) = process.read_until(b'\n', bytes_left.max(HEADER_BYTES), &mut line)? {
        if line.starts_with(b"diff --git ") {
            if current.take().is_some_and(|done| visit(done).is_break()) {
                return Ok(());
            }
            current = files.next();
            bytes_left = request.file_bytes;
            continue;
        }
        let file = current.as_mut().ok_or_else(|| process.abort())?;
        let is_header = file.hunks.is_empty() && !line.starts_with(b"@@");
        if file.is_binary {
            file.is_cut |= file.binary_patch.len() > request.file_bytes;
            if !file.is_cut {
                file.binary_patch.extend([&line.to_str_lossy(), "\n"]);
            }
        } else if is_header || file.is_cut {
            file.is_binary = line.starts_with(b"Binary files ") || line == b"GIT binary patch";
        } else if let Some(left) = bytes_left.checked_sub(length + size_of::<DiffLine>()) {
            bytes_left = left;
            add_line(&line, &mut file.hunks).ok_or_else(|| process.abort())?;
        } else {
            file.is_cut = true;
        }
    }
    if files.next().is_some() {
        return Err(process.abort());
    }
    process.finish()?;
    let _ = current.map(visit);
    Ok(())
}

/// Reads records of `:MODE MODE ID ID STATUS` and paths, up to an empty one.
fn read_files(process: &mut Process) -> Result<Vec<FileDiff>> {
    let mut files = Vec::new();
    while let Some(record) = process.read_field(0)?.filter(|record| !record.is_empty()) {
        let fields: Vec<_> = record[1..].split_str(" ").collect();
        let [old_mode, new_mode, old_id, new_id, status] = fields[..] else {
            return Err(process.abort());
        };
        let change = read_change(status, process)?;
        let old = entry_kind(old_mode);
        let new = entry_kind(new_mode);
        let file = |kind, old_kind, new_kind| {
            let contents = [content(old_kind, old_id), content(new_kind, new_id)];
            file_diff(Change { kind, ..change.clone() }, [old_kind, new_kind], contents)
        };
        match change.kind {
            // Git prints two patches for it.
            ChangeKind::TypeChanged => {
                files.push(file(ChangeKind::Deleted, old, None));
                files.push(file(ChangeKind::Added, None, new));
            }
            kind => files.push(file(kind, old, new)),
        }
    }
    Ok(files)
}

fn file_diff(
    change: Change,
    [old_kind, new_kind]: [Option<EntryKind>; 2],
    contents: [Option<ObjectId>; 2],
) -> FileDiff {
    FileDiff {
        change,
        old_kind,
        new_kind,
        contents,
        is_binary: false,
        binary_patch: String::new(),
        is_cut: false,
        hunks: Vec::new(),
    }
}

fn content(kind: Option<EntryKind>, id: &[u8]) -> Option<ObjectId> {
    kind.filter(|&kind| kind != EntryKind::Submodule).and(ObjectId::parse(id))
}

fn add_line(line: &[u8], hunks: &mut Vec<Hunk>) -> Option<()> {
    let (sign, text) = line.split_first()?;
    let kind = match sign {
        b' ' => LineKind::Context,
        b'-' => LineKind::Removed,
        b'+' => LineKind::Added,
        b'\\' => {
            hunks.last_mut()?.lines.last_mut()?.is_unterminated = true;
            return Some(());
        }
        _ => return parse_header(line).map(|hunk| hunks.push(hunk)),
    };
    hunks.last_mut()?.lines.push(DiffLine { kind, text: text.to_vec(), is_unterminated: false });
    Some(())
}

/// Reads `@@ -1,2 +3 @@ heading`.
fn parse_header(line: &[u8]) -> Option<Hunk> {
    let (ranges, heading) = line.strip_prefix(b"@@ -")?.split_once_str(" @@")?;
    let (old, new) = ranges.split_once_str(" +")?;
    let range = |range: &[u8]| {
        let (start, count) = range.split_once_str(",").unwrap_or((range, b"1"));
        Some((number(start)?, number(count)?))
    };
    let (old_start, old_lines) = range(old)?;
    let (new_start, new_lines) = range(new)?;
    let heading = heading.strip_prefix(b" ").unwrap_or(heading).to_vec();
    Some(Hunk { old_start, old_lines, new_start, new_lines, heading, lines: Vec::new() })
}
