//! Finding a path and its lines in another revision.

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use srcdex_api::files::{RawRequest, ReadRequest, Window};
use srcdex_api::history::{FilePart, FollowRequest, Followed, LogRequest};
use srcdex_api::{ErrorKind, FileRef, Result, collect};
use srcdex_history::{MappedLines, map_lines};

use crate::scope::Tree;
use crate::{Local, files, history};

/// The lines of a larger file keep their numbers.
const MAX_COMPARED_BYTES: u64 = 64 << 20;

pub(crate) fn follow(local: &Local, request: &FollowRequest) -> Result<Followed> {
    let from = &request.from;
    let mut to = FileRef { revision: request.to.clone(), ..from.clone() };
    let tree = local.tree(&to)?;
    let mut is_missing = !has_path(local, &tree, &to.path)?;
    if is_missing && let Some(path) = renamed_path(local, from, &to)? {
        is_missing = !has_path(local, &tree, &path)?;
        to.path = path;
    }
    if is_missing {
        while !to.path.is_empty() && !has_path(local, &tree, &to.path)? {
            to.path.truncate(to.path.rfind_byte(b'/').unwrap_or(0));
        }
        return Ok(Followed { path: to.path, is_missing, lines: None, are_lines_unchanged: false });
    }
    let mapped = request.lines.as_ref().map(|lines| {
        let texts = content(local, from).and_then(|old| Some((old, content(local, &to)?)));
        let kept = MappedLines { lines: lines.clone(), is_unchanged: false };
        texts.map_or(kept, |(old, new)| map_lines(&old, &new, lines))
    });
    Ok(Followed {
        path: to.path,
        is_missing,
        are_lines_unchanged: mapped.as_ref().is_some_and(|mapped| mapped.is_unchanged),
        lines: mapped.map(|mapped| mapped.lines),
    })
}

fn has_path(local: &Local, tree: &Tree<'_>, path: &[u8]) -> Result<bool> {
    Ok(match tree {
        Tree::Indexed(project) => local.path_info(*project, path)?.existing().is_ok(),
        Tree::Committed(revision) => revision.kind(path)?.is_some(),
    })
}

fn renamed_path(local: &Local, from: &FileRef, to: &FileRef) -> Result<Option<Vec<u8>>> {
    let commit_of = |file| history::version(local, file).map(|version| version.commit);
    let Some((old, new)) = commit_of(from)?.zip(commit_of(to)?) else { return Ok(None) };
    let old = local.revision(&FileRef { revision: Some(old.to_string()), ..from.clone() });
    // No rename leads from one of a project's repositories into another.
    let Some(old) = old.ok().filter(|old| old.resolve(&new.to_string()).is_ok()) else {
        return Ok(None);
    };
    Ok(old.renamed_path(&from.path, new)?)
}

/// None for a folder, and for a file that is too large or cannot be read.
fn content(local: &Local, file: &FileRef) -> Option<Vec<u8>> {
    // The offset skips a file on the disk, which is binary or huge.
    let request = RawRequest {
        file: file.clone(),
        from_repository: false,
        max_repository_bytes: Some(MAX_COMPARED_BYTES),
        offset: u64::MAX,
    };
    let (mut pieces, info) = collect(|sink| files::raw(local, &request, sink)).ok()?;
    pieces.pop().filter(|_| info.bytes <= MAX_COMPARED_BYTES)
}

/// The lines of a log's part of a file, as the commit that the log starts at has them.
pub(crate) fn committed_lines(
    local: &Local,
    request: &LogRequest,
) -> Result<Vec<RangeInclusive<usize>>> {
    let Some(part) = &request.part else { return Ok(Vec::new()) };
    let ([path], None) = (&request.scope.paths[..], &request.changed) else {
        let message = "the history of lines takes one file, and no added or removed text";
        return Err(ErrorKind::Invalid.with(message));
    };
    let shown = path.at(request.scope.revision.as_deref());
    let window = match part {
        FilePart::Lines(_) => Window::of(1..1),
        FilePart::Definition(_) => Window::of(1..usize::MAX),
    };
    let view = files::read(local, &ReadRequest { file: shown.clone(), window })?.view;
    let view = view.filter(|view| view.format.is_text_to_git());
    let view = view.ok_or_else(|| ErrorKind::Invalid.with(format!("{path} is binary to git")))?;
    let ranges = match part {
        FilePart::Lines(lines) if *lines.start() > view.line_count => {
            let message = format!("{path} has no such lines; its last is {}", view.line_count);
            return Err(ErrorKind::Invalid.with(message));
        }
        FilePart::Lines(lines) => vec![lines.clone()],
        FilePart::Definition(name) => {
            let own_name = name.rsplit([':', '.']).next().unwrap_or_default();
            let qualifier = name[..name.len() - own_name.len()].trim_end_matches([':', '.']);
            let named = view.outline.iter().filter(|definition| {
                let container = definition.container.as_deref().unwrap_or_default();
                definition.name == *name
                    || definition.name == own_name && container.ends_with(qualifier)
            });
            named.map(|definition| definition.line..=definition.end_line).collect()
        }
    };
    if let (FilePart::Definition(name), []) = (part, &ranges[..]) {
        return Err(ErrorKind::NameNotInFile.with(format!("{path} does not define `{name}`")));
    }
    // The working copy may have edits, and git refuses lines beyond the end.
    let committed = local.revision(&shown)?.read_file(&path.path, MAX_COMPARED_BYTES)?;
    let shown = content(local, &shown).unwrap_or_default();
    Ok(ranges.iter().map(|lines| map_lines(&shown, &committed, lines).lines).collect())
}
