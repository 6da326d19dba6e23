//! `srcdex show`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use serde_json::json;
use srcdex_engine::Index;
use srcdex_engine::history::{LogEntry, Revision, Signature};

use super::Outcome;
use super::diff::{self, Format};
use super::history::{commit_json, date, find_revision, push_tags};
use crate::location::Location;
use crate::output::{Output, Painter, Style, notice, push_json};
use crate::viewpoint::Viewpoint;

/// A file in JSON is one line, which is held in memory.
const JSON_FILE_BYTES: u64 = 64 << 20;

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

pub fn run(location: &Location, arguments: &Arguments) -> Result<Outcome> {
    let typed = arguments.path.as_deref();
    let format = &arguments.format;
    let index = location.open(typed)?;
    let viewpoint = Viewpoint::new(index, &location.current);
    let (revision, path) = find_revision((index, &viewpoint), &arguments.revision, typed)?;
    if typed.is_some() {
        return print_file((index, &viewpoint), revision, &path, format).map(|()| Outcome::Found);
    }
    let entry = index.commit(revision)?;
    let mut out = Vec::new();
    if format.json {
        push_json(&mut out, &commit_json(&entry, &viewpoint, &entry.project.linker()?, false));
    } else {
        push_commit(&mut out, Painter::new(format.color), &entry);
    }
    Output::new().finish(&out)?;
    if entry.commit.message_is_cut {
        notice("the message is cut: it has more than 1 MiB");
    }
    // A merge is shown by what it brought to the branch.
    let parent = entry.commit.parents.first().copied();
    diff::print((index, &viewpoint), (parent, revision), b"", format).map(|_| Outcome::Found)
}

fn push_commit(out: &mut Vec<u8>, painter: Painter, LogEntry { commit, tags, .. }: &LogEntry<'_>) {
    painter.styled(out, Style::Commit, format!("commit {}", commit.id).as_bytes());
    push_tags(out, painter, tags);
    let person = |own: &Signature| format!("{} <{}>, {}", own.name, own.email, date(own));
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

fn print_file(
    (index, viewpoint): (&Index, &Viewpoint<'_>),
    revision: Revision<'_>,
    path: &[u8],
    format: &Format,
) -> Result<()> {
    if !format.json {
        let output = Output::new();
        let painter = Painter::new(format.color);
        let mut sink = Sink { output, painter, pending: Vec::new() };
        let copied = index.copy_file_at(revision, path, &mut sink);
        let rest = sink.painted(sink.pending.len());
        sink.output.finish(&rest)?;
        return Ok(copied?);
    }
    let project = revision.project();
    let bytes = index.file_at(revision, path, JSON_FILE_BYTES)?;
    let path = viewpoint.show(project, path);
    let text = bytes.to_str().ok();
    let mut out = Vec::new();
    let file = json!({
        "project": project.name(),
        "path": path.to_str_lossy(),
        "commit": revision.id,
        "text": text,
        "base64": text.is_none().then(|| BASE64_STANDARD.encode(&bytes)),
    });
    push_json(&mut out, &file);
    Output::new().finish(&out)
}

/// Standard output for a file: exact for a program, and harmless for a terminal.
struct Sink {
    output: Output,
    painter: Painter,
    /// The start of a line, which may end in the middle of a character.
    pending: Vec<u8>,
}

impl Sink {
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
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const LONGEST_LINE: usize = 1 << 16;
        self.pending.extend_from_slice(bytes);
        let out = self.painted(match self.pending.len() {
            all @ LONGEST_LINE.. if !bytes.contains(&b'\n') => all,
            _ => self.pending.rfind_byte(b'\n').map_or(0, |line_feed| line_feed + 1),
        });
        // The output remembers its own error, which is the one to report.
        let is_open = self.output.write(&out).is_continue();
        if is_open { Ok(bytes.len()) } else { Err(io::ErrorKind::BrokenPipe.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
