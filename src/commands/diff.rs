//! `srcdex diff`

use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;
use serde_json::{Value, json};
use srcdex_api::FileRef;
use srcdex_api::history::{DiffDetail, DiffLine, DiffRequest, EntryKind, FileDiff, Hunk, LineKind};
use srcdex_api::patch::{PatchLine, write_patch};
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
    /// Only this folder, or this file, which is followed through renames
    path: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub struct Format {
    /// The unchanged lines to show around each change
    #[arg(short = 'U', long, value_name = "LINES", default_value_t = 3)]
    unified: u32,
    /// Include the changes of binary files, so that `git apply` can make them
    #[arg(long, conflicts_with = "json")]
    binary: bool,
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

    let to = FileRef { revision: Some(arguments.new.clone()), ..old };
    let request = DiffRequest {
        to,
        from: old.revision,
        only_path: typed.is_some(),
        ..DiffRequest::default()
    };
    print(&viewpoint, request, &arguments.format).map(Outcome::found_if)
}

/// Prints how the two sides differ, and returns whether they do.
pub fn print(viewpoint: &Viewpoint<'_>, sides: DiffRequest, format: &Format) -> Result<bool> {
    let detail = if format.binary { DiffDetail::Binary } else { DiffDetail::Lines };
    let request =
        DiffRequest { detail, context: format.unified, file_bytes: MAX_FILE_BYTES, ..sides };
    let project = &request.to.project;
    let mut output = Output::new(format.color);
    let mut differs = false;
    let compared = viewpoint.service.diff(&request, &mut |file| {
        let show = |path: &[u8]| viewpoint.working_folder.show(project, path);
        let new = show(&file.change.path);
        let old = file.change.from.as_deref().map(show);
        if format.json {
            output.json(&to_json(&file, project, old.as_deref(), &new));
        } else {
            write_patch(&file, show, |kind, line| push_line(&mut output, kind, line));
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

fn push_line(output: &mut Output, kind: PatchLine, line: &[u8]) {
    match kind {
        PatchLine::FileHeader => output.styled(style::PATH, line),
        PatchLine::HunkHeader => output.styled(style::HUNK, line),
        PatchLine::Content(LineKind::Removed) => output.styled(style::REMOVED, line),
        PatchLine::Content(LineKind::Added) => output.styled(style::ADDED, line),
        PatchLine::Content(LineKind::Context) | PatchLine::Other => output.text(line),
    }
    output.raw("\n");
}

fn to_json(file: &FileDiff, project: &str, old: Option<&[u8]>, new: &[u8]) -> Value {
    let line = |line: &DiffLine| {
        let end = if line.is_unterminated { "" } else { "\n" };
        format!("{}{}{end}", char::from(line.kind as u8), line.text.to_str_lossy())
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
        "old_mode": file.old_kind.map(EntryKind::mode),
        "new_mode": file.new_kind.map(EntryKind::mode),
        "binary": file.is_binary,
        "cut": file.is_cut,
        "hunks": file.hunks.iter().map(hunk).collect::<Vec<_>>(),
    })
}
