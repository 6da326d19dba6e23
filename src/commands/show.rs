//! `srcdex show`

use std::path::PathBuf;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use serde_json::json;
use srcdex_api::FileRef;
use srcdex_api::files::RawRequest;
use srcdex_api::history::{DiffRequest, LogEntry, Signature};
use srcdex_paths::Viewpoint;

use super::Outcome;
use super::diff::{self, Format};
use super::history::{commit_json, find_revision, push_tags};
use crate::backend::Backend;
use crate::output::{Output, style, warn};

/// A file in JSON is one line, which is held in memory.
const MAX_JSON_FILE_BYTES: u64 = 64 << 20;
/// A longer line is printed before its end has come.
const MAX_LINE_BYTES: usize = 1 << 16;

#[derive(clap::Args)]
pub struct Arguments {
    /// A branch, tag or commit
    #[arg(value_name = "REV")]
    revision: String,
    /// Print this file as it is in REV, instead of the commit
    path: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub fn run(backend: &Backend, arguments: &Arguments) -> Result<Outcome> {
    let typed = arguments.path.as_deref();
    let format = &arguments.format;
    let viewpoint = backend.open(typed, None)?;
    let revision = find_revision(&viewpoint, &arguments.revision, typed)?;
    if typed.is_some() {
        return print_file(&viewpoint, revision, format).map(|()| Outcome::Found);
    }

    let entry = viewpoint.service.commit(&revision)?;
    let mut output = Output::new(format.color);
    if format.json {
        output.json(&commit_json(&entry, &viewpoint, false));
    } else {
        push_commit(&mut output, &entry);
    }
    output.finish()?;
    if entry.commit.message_is_cut {
        warn("the message is cut: it has more than 1 MiB");
    }
    // A merge is shown by what it brought to the branch.
    let from = entry.commit.parents.first().map(ToString::to_string);
    let sides = DiffRequest { to: revision, from, ..DiffRequest::default() };
    diff::print(&viewpoint, sides, format).map(|_| Outcome::Found)
}

fn push_commit(output: &mut Output, LogEntry { commit, tags, .. }: &LogEntry) {
    output.styled(style::COMMIT, format!("commit {}", commit.id));
    push_tags(output, tags);
    let person = |person: &Signature| format!("{}, {}", person.person(), person.date());
    output.raw("\n");
    commit.parents.iter().for_each(|parent| output.line(format!("Parent:    {parent}")));
    output.line(format!("Author:    {}", person(&commit.author)));
    output.line(format!("Committer: {}", person(&commit.committer)));
    output.raw("\n");
    commit.message.lines().for_each(|line| output.line(format!("    {line}")));
    output.raw("\n");
}

fn print_file(viewpoint: &Viewpoint<'_>, file: FileRef, format: &Format) -> Result<()> {
    let service = viewpoint.service;
    let max_repository_bytes = format.json.then_some(MAX_JSON_FILE_BYTES);
    let request = RawRequest { file, from_repository: true, max_repository_bytes, offset: 0 };
    let mut output = Output::new(format.color);
    if !format.json {
        // An unfinished line is held back, since it may end in the middle of a character.
        let mut pending = Vec::new();
        let copied = service.raw(&request, &mut |bytes| {
            pending.extend_from_slice(&bytes);
            let length = match pending.rfind_byte(b'\n') {
                Some(line_feed) => line_feed + 1,
                None if pending.len() >= MAX_LINE_BYTES => pending.len(),
                None => 0,
            };
            push_lines(&mut output, pending.drain(..length).as_slice());
            output.end_item()
        });
        push_lines(&mut output, &pending);
        output.finish()?;
        return Ok(copied.map(drop)?);
    }
    let (chunks, _) = srcdex_api::collect(|sink| service.raw(&request, sink))?;
    let bytes = chunks.concat();
    let text = bytes.to_str().ok();
    let file = json!({
        "project": request.file.project,
        "path": viewpoint.show_text(&request.file.project, &request.file.path),
        "commit": service.version(&request.file)?.commit,
        "text": text,
        "base64": text.is_none().then(|| BASE64_STANDARD.encode(&bytes)),
    });
    output.json(&file);
    output.finish()
}

fn push_lines(output: &mut Output, text: &[u8]) {
    for line in text.lines_with_terminator() {
        match line.strip_suffix(b"\n") {
            Some(line) => output.line(line),
            None => output.text(line),
        }
    }
}
