//! A file's changes as a patch in git's format, which `git apply` reads.

use bstr::ByteSlice;

use crate::history::{ChangeKind, EntryKind, FileDiff, Hunk, LineKind, ObjectId};

/// What a line of a patch is, for those who colour it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchLine {
    FileHeader,
    HunkHeader,
    Content(LineKind),
    /// Binary data, or the remark about a missing line feed.
    Other,
}

/// Gives `write` each line of the patch, without its line feed. `name` maps the project's paths to
/// those that the patch has.
pub fn write_patch(
    file: &FileDiff,
    name: impl Fn(&[u8]) -> Vec<u8>,
    mut write: impl FnMut(PatchLine, &[u8]),
) {
    let new = name(&file.change.path);
    let old = file.change.from.as_deref().map_or_else(|| new.clone(), name);
    for line in header(file, &old, &new) {
        write(PatchLine::FileHeader, line.as_bytes());
    }
    for line in file.binary_patch.lines() {
        write(PatchLine::Other, line.as_bytes());
    }
    for hunk in &file.hunks {
        write(PatchLine::HunkHeader, &hunk_header(hunk));
        for line in &hunk.lines {
            write(PatchLine::Content(line.kind), &[&[line.kind as u8], &line.text[..]].concat());
            if line.is_unterminated {
                write(PatchLine::Other, b"\\ No newline at end of file");
            }
        }
    }
}

fn header(file: &FileDiff, old: &[u8], new: &[u8]) -> Vec<String> {
    let mut lines = vec![format!("diff --git {} {}", quoted("a/", old), quoted("b/", new))];
    match (file.old_kind.map(EntryKind::mode), file.new_kind.map(EntryKind::mode)) {
        (None, Some(new)) => lines.push(format!("new file mode {new}")),
        (Some(old), None) => lines.push(format!("deleted file mode {old}")),
        (Some(old), Some(new)) if old != new => {
            lines.extend([format!("old mode {old}"), format!("new mode {new}")]);
        }
        _ => {}
    }
    if old != new {
        let verb = if file.change.kind == ChangeKind::Copied { "copy" } else { "rename" };
        lines.push(format!("{verb} from {}", quoted("", old)));
        lines.push(format!("{verb} to {}", quoted("", new)));
    }
    let old = file.old_kind.map_or("/dev/null".into(), |_| quoted("a/", old));
    let new = file.new_kind.map_or("/dev/null".into(), |_| quoted("b/", new));
    if !file.binary_patch.is_empty() {
        lines.extend([index_line(file.contents), "GIT binary patch".to_owned()]);
    } else if file.is_binary {
        lines.push(format!("Binary files {old} and {new} differ"));
    } else if !file.hunks.is_empty() {
        // The tab tells `patch` where a name with spaces ends.
        let end = |name: &str| if name.contains(' ') { "\t" } else { "" };
        lines.extend([format!("--- {old}{}", end(&old)), format!("+++ {new}{}", end(&new))]);
    }
    lines
}

/// Git applies a binary patch only if it has the whole ids of both sides.
fn index_line(contents: [Option<ObjectId>; 2]) -> String {
    let digits = contents.iter().flatten().next().map_or(0, |id| id.to_string().len());
    let [old, new] = contents.map(|id| id.map_or("0".repeat(digits), |id| id.to_string()));
    format!("index {old}..{new}")
}

fn hunk_header(hunk: &Hunk) -> Vec<u8> {
    let range =
        |start, lines| if lines == 1 { format!("{start}") } else { format!("{start},{lines}") };
    let old = range(hunk.old_start, hunk.old_lines);
    let new = range(hunk.new_start, hunk.new_lines);
    let space = if hunk.heading.is_empty() { "" } else { " " };
    [format!("@@ -{old} +{new} @@{space}").as_bytes(), &hunk.heading].concat()
}

/// A path as `git apply` reads it: in quotes, if it has a byte that would be misread.
fn quoted(side: &str, path: &[u8]) -> String {
    let is_plain = |c: char| !c.is_control() && c != '"' && c != '\\';
    match path.to_str() {
        Ok(path) if path.chars().all(is_plain) => format!("{side}{path}"),
        _ => {
            let escaped = path.iter().map(|&byte| match char::from(byte) {
                c if c.is_ascii() && is_plain(c) => c.to_string(),
                _ => format!("\\{byte:03o}"),
            });
            format!("\"{side}{}\"", escaped.collect::<String>())
        }
    }
}
