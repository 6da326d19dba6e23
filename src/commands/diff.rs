//! `srcdex diff`

use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;
use serde_json::{Value, json};
use srcdex_api::FileRef;
use srcdex_api::history::{DiffLine, DiffRequest, EntryKind, FileDiff, Hunk, LineKind};
use srcdex_paths::Viewpoint;

use super::Outcome;
use super::history::find_revision;
use crate::backend::Backend;
use crate::output::{ColorChoice, Output, style, warn};

/// The most memory that one file's changes take.
const MAX_FILE_BYTES: usize = 64 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// The old side: a branch, tag or commit
    #[arg(value_name = "REV1")]
    old: String,
    /// The new side
    #[arg(value_name = "REV2")]
    new: String,
    /// Only this file or folder
    path: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub struct Format {
    /// The unchanged lines to show around each change
    #[arg(short = 'U', long, value_name = "LINES", default_value_t = 3)]
    unified: u32,
    /// Print JSON, one object a line
    #[arg(long)]
    pub json: bool,
    /// When to use colour
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    pub color: ColorChoice,
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let typed = arguments.path.as_deref();
    let viewpoint = backend.open(typed, None)?;
    let old = find_revision(&viewpoint, &arguments.old, typed)?;
    let paths = Vec::from_iter(typed.map(|_| old.path.clone()));
    let to = FileRef { revision: Some(arguments.new.clone()), ..old };
    let request = DiffRequest { to, from: old.revision, paths, ..DiffRequest::default() };
    print(&viewpoint, request, &arguments.format).map(Outcome::found_if)
}

/// Prints how the two sides differ, and returns whether they do.
pub fn print(viewpoint: &Viewpoint<'_>, sides: DiffRequest, format: &Format) -> Result<bool> {
    let request = DiffRequest { context: format.unified, file_bytes: MAX_FILE_BYTES, ..sides };
    let project = &request.to.project;
    let mut output = Output::new(format.color);
    let mut differs = false;
    let compared = viewpoint.service.diff(&request, &mut |file| {
        let show = |path| viewpoint.working_folder.show(project, path);
        let new = show(&file.change.path);
        let old = file.change.from.as_deref().map(show);
        if format.json {
            output.json(&to_json(&file, project, old.as_deref(), &new));
        } else {
            push_header(&mut output, &file, old.as_deref().unwrap_or(&new), &new);
            file.hunks.iter().for_each(|hunk| push_hunk(&mut output, hunk));
        }
        if file.is_cut {
            warn(format!("the changes to {} are cut: they are too large", new.as_bstr()));
        }
        differs = true;
        output.end_item()
    });
    output.finish()?;
    Ok(compared.map(|_| differs)?)
}

fn mode(kind: EntryKind) -> &'static str {
    match kind {
        EntryKind::File => "100644",
        EntryKind::Executable => "100755",
        EntryKind::Symlink => "120000",
        EntryKind::Submodule => "160000",
        EntryKind::Folder => "040000",
    }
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

fn push_header(output: &mut Output, file: &FileDiff, old: &[u8], new: &[u8]) {
    let mut lines = vec![format!("diff --git {} {}", quoted("a/", old), quoted("b/", new))];
    match (file.old_kind.map(mode), file.new_kind.map(mode)) {
        (None, Some(new)) => lines.push(format!("new file mode {new}")),
        (Some(old), None) => lines.push(format!("deleted file mode {old}")),
        (Some(old), Some(new)) if old != new => {
            lines.extend([format!("old mode {old}"), format!("new mode {new}")])
        }
        _ => {}
    }
    if old != new {
        lines.push(format!("rename from {}", quoted("", old)));
        lines.push(format!("rename to {}", quoted("", new)));
    }
    let old = file.old_kind.map_or("/dev/null".into(), |_| quoted("a/", old));
    let new = file.new_kind.map_or("/dev/null".into(), |_| quoted("b/", new));
    if file.is_binary {
        lines.push(format!("Binary files {old} and {new} differ"));
    } else if !file.hunks.is_empty() {
        // The tab tells `patch` where a name with spaces ends.
        let end = |name: &str| if name.contains(' ') { "\t" } else { "" };
        lines.extend([format!("--- {old}{}", end(&old)), format!("+++ {new}{}", end(&new))]);
    }
    for line in lines {
        output.styled(style::PATH, line);
        output.raw("\n");
    }
}

fn push_hunk(output: &mut Output, hunk: &Hunk) {
    let range =
        |start, lines| if lines == 1 { format!("{start}") } else { format!("{start},{lines}") };
    let old = range(hunk.old_start, hunk.old_lines);
    let new = range(hunk.new_start, hunk.new_lines);
    output.styled(style::HUNK, format!("@@ -{old} +{new} @@"));
    output.raw(if hunk.heading.is_empty() { "" } else { " " });
    output.line(&hunk.heading);
    for line in &hunk.lines {
        match line.kind {
            LineKind::Context => output.text(signed(line)),
            LineKind::Removed => output.styled(style::REMOVED, signed(line)),
            LineKind::Added => output.styled(style::ADDED, signed(line)),
        }
        output.raw("\n");
        if line.is_unterminated {
            output.raw("\\ No newline at end of file\n");
        }
    }
}

fn signed(line: &DiffLine) -> Vec<u8> {
    [&[line.kind as u8], &line.text[..]].concat()
}

fn to_json(file: &FileDiff, project: &str, old: Option<&[u8]>, new: &[u8]) -> Value {
    let line = |line: &DiffLine| {
        let end = if line.is_unterminated { "" } else { "\n" };
        format!("{}{end}", signed(line).to_str_lossy())
    };
    let hunk = |hunk: &Hunk| {
        json!({
            "old_start": hunk.old_start,
            "old_lines": hunk.old_lines,
            "new_start": hunk.new_start,
            "new_lines": hunk.new_lines,
            "heading": hunk.heading.to_str_lossy(),
            "lines": hunk.lines.iter().map(line).collect::<Vec<_>>(),
        })
    };
    json!({
        "project": project,
        "path": new.to_str_lossy(),
        "old_path": old.map(|old| old.to_str_lossy()),
        "change": file.change.kind.name(),
        "old_mode": file.old_kind.map(mode),
        "new_mode": file.new_kind.map(mode),
        "binary": file.is_binary,
        "cut": file.is_cut,
        "hunks": file.hunks.iter().map(hunk).collect::<Vec<_>>(),
    })
}
