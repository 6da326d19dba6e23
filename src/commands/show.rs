//! `srcdex show`

use std::ops::ControlFlow;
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
use crate::output::{Output, Painter, Style, push_json, warn};

/// A file in JSON is one line, which is held in memory.
const MAX_JSON_FILE_BYTES: u64 = 64 << 20;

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

    let entry = viewpoint.service().commit(&revision)?;
    let mut out = Vec::new();
    if format.json {
        push_json(&mut out, &commit_json(&entry, &viewpoint, false));
    } else {
        push_commit(&mut out, Painter::new(format.color), &entry);
    }
    Output::new().finish(&out)?;
    if entry.commit.message_is_cut {
        warn("the message is cut: it has more than 1 MiB");
    }
    // A merge is shown by what it brought to the branch.
    let from = entry.commit.parents.first().map(ToString::to_string);
    let sides = DiffRequest { to: revision, from, ..DiffRequest::default() };
    diff::print(&viewpoint, sides, format).map(|_| Outcome::Found)
}

fn push_commit(out: &mut Vec<u8>, painter: Painter, LogEntry { commit, tags, .. }: &LogEntry) {
    painter.styled(out, Style::Commit, format!("commit {}", commit.id).as_bytes());
    push_tags(out, painter, tags);
    let person =
        |person: &Signature| format!("{} <{}>, {}", person.name, person.email, person.date());
    let mut lines = vec![String::new()];
    lines.extend(commit.parents.iter().map(|parent| format!("Parent:    {parent}")));
    lines.push(format!("Author:    {}", person(&commit.author)));
    lines.push(format!("Committer: {}", person(&commit.committer)));
    lines.push(String::new());
    lines.extend(commit.message.lines().map(|line| format!("    {line}")));
    lines.push(String::new());
    for line in lines {
        painter.text(out, line.as_bytes());
        out.push(b'\n');
    }
}

fn print_file(viewpoint: &Viewpoint<'_>, file: FileRef, format: &Format) -> Result<()> {
    let service = viewpoint.service();
    let max_repository_bytes = format.json.then_some(MAX_JSON_FILE_BYTES);
    let request = RawRequest { file, from_repository: true, max_repository_bytes, offset: 0 };
    if !format.json {
        let painter = Painter::new(format.color);
        let mut printer = FilePrinter { output: Output::new(), painter, pending: Vec::new() };
        let copied = service.raw(&request, &mut |bytes| printer.write(&bytes));
        let rest = printer.painted(printer.pending.len());
        printer.output.finish(&rest)?;
        return Ok(copied.map(drop)?);
    }
    let bytes = srcdex_api::collect(|sink| service.raw(&request, sink))?.0.concat();
    let text = bytes.to_str().ok();
    let mut out = Vec::new();
    let file = json!({
        "project": request.file.project,
        "path": viewpoint.show_text(&request.file.project, &request.file.path),
        "commit": service.version(&request.file)?.commit,
        "text": text,
        "base64": text.is_none().then(|| BASE64_STANDARD.encode(&bytes)),
    });
    push_json(&mut out, &file);
    Output::new().finish(&out)
}

/// Standard output for a file: exact for a program, and harmless for a terminal.
struct FilePrinter {
    output: Output,
    painter: Painter,
    /// The start of a line, which may end in the middle of a character.
    pending: Vec<u8>,
}

impl FilePrinter {
    /// Takes the first `length` pending bytes.
    fn painted(&mut self, length: usize) -> Vec<u8> {
        let mut out = Vec::with_capacity(length);
        for line in self.pending[..length].lines_with_terminator() {
            let text = line.strip_suffix(b"\n");
            self.painter.text(&mut out, text.unwrap_or(line));
            out.extend(text.map(|_| b'\n'));
        }
        self.pending.drain(..length);
        out
    }

    fn write(&mut self, bytes: &[u8]) -> ControlFlow<()> {
        const MAX_LINE_BYTES: usize = 1 << 16;
        self.pending.extend_from_slice(bytes);
        let out = self.painted(match self.pending.len() {
            length @ MAX_LINE_BYTES.. if !bytes.contains(&b'\n') => length,
            _ => self.pending.rfind_byte(b'\n').map_or(0, |line_feed| line_feed + 1),
        });
        self.output.write(&out)
    }
}
