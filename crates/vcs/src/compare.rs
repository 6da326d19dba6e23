//! What git does by itself and other systems do not: hunks as data, changes below a path, and the
//! blame of an edited file.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

use crate::{
    Blame, BlameOrigin, BlameRequest, BlameSpan, Change, ChangeKind, Commit, Commits, DiffDetail,
    DiffLine, DiffRequest, EntryKind, FileDiff, FileVersion, Hunk, LineKind, LogRequest, ObjectId,
    Repository, Result, Visit, below,
};

/// A larger file counts as binary.
pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;
const FILES_PER_READ: usize = 64;
/// After this, the rest of a comparison is coarser.
const TIME_LIMIT: Duration = Duration::from_secs(2);
const MAX_HEADING_BYTES: usize = 80;

fn operations(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + TIME_LIMIT))
}

fn lines_of(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.lines_with_terminator().collect()
}

/// Turns each copy of a deleted file into its rename, and sorts by path.
pub(crate) fn pair_renames(mut changes: Vec<Change>) -> Vec<Change> {
    let deleted = changes.iter().filter(|change| change.kind == ChangeKind::Deleted);
    let mut unpaired: HashSet<Vec<u8>> = deleted.map(|change| change.path.clone()).collect();
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    for change in &mut changes {
        if let Some(from) = &change.from {
            change.kind =
                if unpaired.remove(from) { ChangeKind::Renamed } else { ChangeKind::Copied };
        }
    }
    changes.retain(|change| change.kind != ChangeKind::Deleted || unpaired.contains(&change.path));
    changes
}

/// The changes to what is below `paths`. A file that moves in is added, and one that moves out deleted.
fn changes_below(changes: Vec<Change>, paths: &[&[u8]]) -> Vec<Change> {
    let is_inside =
        |path: &[u8]| paths.is_empty() || paths.iter().any(|folder| below(folder, path).is_some());
    let plain = |kind, path| Some(Change { kind, path, from: None });
    let inside = changes.into_iter().filter_map(|change| {
        match (is_inside(&change.path), change.from.as_deref().map(is_inside)) {
            (true, Some(false)) => plain(ChangeKind::Added, change.path),
            (true, _) => Some(change),
            (false, Some(true)) if change.kind == ChangeKind::Renamed => {
                plain(ChangeKind::Deleted, change.from?)
            }
            (false, _) => None,
        }
    });
    inside.collect()
}

/// Narrows the changes of a log's commits, newest first, to those that its request is about.
pub(crate) struct ChangeFilter<'a> {
    request: &'a LogRequest<'a>,
    /// The names that a followed file has had, the oldest last.
    names: Vec<Vec<u8>>,
}

impl<'a> ChangeFilter<'a> {
    pub fn new(request: &'a LogRequest<'a>) -> Result<ChangeFilter<'a>> {
        crate::check_path(request.path)?;
        if request.changed_text.is_some_and(|text| !text.is_empty()) {
            return Err(crate::Error::NeedsGit("a log of added or removed text"));
        }
        Ok(ChangeFilter { request, names: vec![request.path.to_vec()] })
    }

    pub fn follows(&self) -> bool {
        self.request.follow || !self.request.lines.is_empty()
    }

    /// Returns whether any change is left. `commit` has all its changes.
    pub fn narrow(&mut self, commit: &mut Commit) -> bool {
        let changes = std::mem::take(&mut commit.changes);
        let kept = if self.follows() {
            let change = changes.into_iter().find(|change| self.names.contains(&change.path));
            self.names.extend(change.as_ref().and_then(|change| change.from.clone()));
            Vec::from_iter(change)
        } else {
            changes_below(changes, &[self.request.path])
        };
        let has_changes = !kept.is_empty();
        let is_shown = commit.parents.len() < 2 || self.request.merge_changes || self.follows();
        commit.changes =
            if (self.request.changes || self.follows()) && is_shown { kept } else { Vec::new() };
        has_changes
    }
}

/// Streams the differences of `request`. `list` gives all its changes, by path.
pub(crate) fn diff(
    repository: &dyn Repository,
    request: &DiffRequest<'_>,
    list: impl FnOnce() -> Result<Vec<Change>>,
    visit: Visit<'_, FileDiff>,
) -> Result<()> {
    let mut changes = match (request.old_path, request.paths) {
        (Some(from), [path]) => vec![Change {
            kind: ChangeKind::Renamed,
            path: path.to_vec(),
            from: Some(from.to_vec()),
        }],
        _ => changes_below(list()?, request.paths),
    };
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes.retain(|change| request.skip_to.is_none_or(|first| *change.path >= *first));
    for batch in changes.chunks(FILES_PER_READ) {
        let read = |commit: Option<ObjectId>, paths: Vec<&[u8]>, absent: ChangeKind| match commit {
            Some(commit) if request.detail != DiffDetail::Names => {
                repository.read_files(commit, &paths, MAX_FILE_BYTES)
            }
            _ => {
                let unread = |change: &Change| {
                    (change.kind != absent)
                        .then_some(FileVersion { kind: EntryKind::File, bytes: Some(Vec::new()) })
                };
                Ok(batch.iter().map(unread).collect())
            }
        };
        let old_paths =
            batch.iter().map(|change| &change.from.as_ref().unwrap_or(&change.path)[..]);
        let old = read(request.from, old_paths.collect(), ChangeKind::Added)?;
        let new = read(
            Some(request.to),
            batch.iter().map(|change| &change.path[..]).collect(),
            ChangeKind::Deleted,
        )?;
        for (change, (old, new)) in batch.iter().zip(old.into_iter().zip(new)) {
            if visit(file_diff(change.clone(), [old, new], request)).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn file_diff(
    change: Change,
    sides: [Option<FileVersion>; 2],
    request: &DiffRequest<'_>,
) -> FileDiff {
    let [old_kind, new_kind] = sides.each_ref().map(|side| side.as_ref().map(|file| file.kind));
    let mut file = FileDiff {
        change,
        old_kind,
        new_kind,
        contents: [None; 2],
        is_binary: false,
        binary_patch: String::new(),
        is_cut: false,
        hunks: Vec::new(),
    };
    match sides.map(|side| side.map_or(Some(Vec::new()), |file| file.bytes)) {
        [Some(old), Some(new)] if old == new => {}
        [Some(old), Some(new)] if !old.contains(&0) && !new.contains(&0) => {
            add_hunks(&mut file, &lines_of(&old), &lines_of(&new), request)
        }
        _ => file.is_binary = true,
    }
    file
}

fn add_hunks(file: &mut FileDiff, old: &[&[u8]], new: &[&[u8]], request: &DiffRequest<'_>) {
    let mut bytes_left = request.file_bytes;
    let mut heading: &[u8] = b"";
    let mut searched = 0;
    // An operation may be placed anywhere on a side where it is empty, so the places are counted.
    let mut shift = 0_isize;
    for group in group_diff_ops(operations(old, new), request.context.min(1 << 28) as usize) {
        let old_lines = group.iter().map(|operation| operation.old_range().len()).sum();
        let new_lines = group.iter().map(|operation| operation.new_range().len()).sum();
        let of_old = group
            .iter()
            .map(DiffOp::old_range)
            .find(|lines| !lines.is_empty())
            .map(|lines| lines.start);
        let of_new = group
            .iter()
            .map(DiffOp::new_range)
            .find(|lines| !lines.is_empty())
            .map(|lines| lines.start);
        let old_start =
            of_old.or(of_new.map(|start| start.saturating_add_signed(-shift))).unwrap_or(0);
        let new_start = old_start.saturating_add_signed(shift);
        shift += new_lines as isize - old_lines as isize;
        let opens_block = |line: &&&[u8]| {
            line.first().is_some_and(|&byte| byte.is_ascii_alphabetic() || b"_$".contains(&byte))
        };
        heading = old
            .get(searched..old_start)
            .and_then(|lines| lines.iter().rfind(opens_block))
            .map_or(heading, |line| line.trim_ascii_end());
        searched = old_start;
        let mut hunk = Hunk {
            old_start: old_start + usize::from(old_lines > 0),
            old_lines,
            new_start: new_start + usize::from(new_lines > 0),
            new_lines,
            heading: heading[..heading.len().min(MAX_HEADING_BYTES)].to_vec(),
            lines: Vec::new(),
        };
        let runs = group.iter().flat_map(|operation| match operation.as_tag_tuple() {
            (DiffTag::Equal, lines, _) => {
                [(LineKind::Context, &old[lines]), (LineKind::Added, &[])]
            }
            (_, removed, added) => {
                [(LineKind::Removed, &old[removed]), (LineKind::Added, &new[added])]
            }
        });
        for (kind, line) in
            runs.flat_map(|(kind, lines)| lines.iter().map(move |line| (kind, line)))
        {
            let Some(left) = bytes_left.checked_sub(line.len() + size_of::<DiffLine>()) else {
                file.is_cut = true;
                return file.hunks.push(hunk);
            };
            bytes_left = left;
            let text = line.strip_suffix(b"\n");
            hunk.lines.push(DiffLine {
                kind,
                text: text.unwrap_or(line).to_vec(),
                is_unterminated: text.is_none(),
            });
        }
        file.hunks.push(hunk);
    }
}

/// Where `ranges` of lines of `new`, from 0, are in `old`, and whether any of them differs.
pub(crate) fn trace_back(
    old: &[u8],
    new: &[u8],
    ranges: &[Range<usize>],
) -> (Vec<Range<usize>>, bool) {
    let operations = operations(&lines_of(old), &lines_of(new));
    let mut is_changed = false;
    let mut earlier = Vec::new();
    for range in ranges {
        for (tag, old, new) in operations
            .iter()
            .map(DiffOp::as_tag_tuple)
            .filter(|(.., new)| new.start < range.end && range.start < new.end)
        {
            is_changed |= tag != DiffTag::Equal;
            let shifted = |line: usize| old.start + line.clamp(new.start, new.end) - new.start;
            earlier.push(if tag == DiffTag::Equal {
                shifted(range.start)..shifted(range.end)
            } else {
                old
            });
        }
    }
    earlier.retain(|range| !range.is_empty());
    earlier.dedup_by(|later, kept| {
        let is_adjacent = (kept.start..=kept.end).contains(&later.start);
        kept.end = if is_adjacent { kept.end.max(later.end) } else { kept.end };
        is_adjacent
    });
    (earlier, is_changed)
}

/// Where a line of a committed file comes from.
#[derive(Clone)]
pub(crate) struct LineOrigin {
    pub commit: ObjectId,
    pub path: Vec<u8>,
    /// From 1.
    pub line: usize,
}

/// The answer to `request`, from the origin of each line of the committed file.
pub(crate) fn blame(
    repository: &dyn Repository,
    request: &BlameRequest<'_>,
    committed: Vec<LineOrigin>,
) -> Result<Blame> {
    let mut lines: Vec<Option<&LineOrigin>> = committed.iter().map(Some).collect();
    if let Some(edited) = request.contents.map(lines_of) {
        let old = repository.read_files(request.commit, &[request.path], u64::MAX)?.pop().flatten();
        let old = old.and_then(|file| file.bytes).unwrap_or_default();
        lines = vec![None; edited.len()];
        for (tag, old, new) in operations(&lines_of(&old), &edited).iter().map(DiffOp::as_tag_tuple)
        {
            let kept = new.zip(old).filter(|_| tag == DiffTag::Equal);
            kept.for_each(|(new, old)| lines[new] = committed.get(old));
        }
    }
    let wanted: RangeInclusive<usize> = request.lines.clone().unwrap_or(1..=lines.len());
    let lines = Vec::from_iter((1..).zip(lines).filter(|(line, _)| wanted.contains(line)));
    let mut ids = Vec::from_iter(lines.iter().filter_map(|(_, origin)| Some((*origin)?.commit)));
    ids.sort_unstable();
    ids.dedup();
    let mut commits = Vec::new();
    let details =
        LogRequest { changes: true, merge_changes: true, ..LogRequest::of(Commits::Exactly(&ids)) };
    repository.log(&details, &mut |commit| {
        commits.push(commit);
        std::ops::ControlFlow::Continue(())
    })?;
    let span = |&(line, origin): &(usize, Option<&LineOrigin>)| {
        let position = origin.and_then(|origin| {
            commits.binary_search_by_key(&origin.commit, |commit| commit.id).ok()
        });
        let original_path = origin.map_or(request.path, |origin| &origin.path).to_vec();
        let adds_file = |commit: &&Commit| {
            let change = commit.changes.binary_search_by(|change| change.path.cmp(&original_path));
            change.is_ok_and(|change| commit.changes[change].kind == ChangeKind::Added)
        };
        let previous =
            position.map(|position| &commits[position]).filter(|commit| !adds_file(commit));
        let previous = previous.and_then(|commit| commit.parents.first().copied());
        BlameSpan {
            line,
            lines: 1,
            origin: position,
            original_path,
            original_line: origin.map_or(line, |origin| origin.line),
            previous,
        }
    };
    let spans = lines.iter().map(span).collect();
    let origin = |commit: Commit| BlameOrigin {
        summary: commit.summary().to_owned(),
        id: commit.id,
        author: commit.author,
        committer: commit.committer,
    };
    Ok(Blame {
        spans,
        origins: commits.into_iter().map(origin).collect(),
        bad_ignore_lines: Vec::new(),
    })
}
