//! Blame, read from `git blame --incremental`.

use std::collections::HashMap;

use bstr::ByteSlice;

use super::layout::read_small;
use super::objects::CatFile;
use super::{Git, number, path_argument, text, zone_minutes};
use crate::process::Process;
use crate::{Blame, BlameOrigin, BlameRequest, BlameSpan, Object, ObjectId, Result, Signature};

const IGNORE_FILE: &str = ".git-blame-ignore-revs";
const MAX_IGNORE_FILE_BYTES: u64 = 16 << 20;

pub(super) fn blame(git: &Git, request: &BlameRequest<'_>) -> Result<Blame> {
    // Git 2.39 compares edited contents with `HEAD` only, so the commit becomes the sandbox's
    // `HEAD`.
    let mut sandbox = match request.contents {
        Some(contents) => {
            let mut sandbox = git.command_at("blame", request.commit)?;
            let file = sandbox.write("contents", contents)?;
            sandbox.command.arg("--contents").arg(file);
            sandbox
        }
        None => git.command("blame")?.args(&[&request.commit.to_string()]),
    };
    let (ignored, bad_ignore_lines) = ignored_commits(git)?;
    let file = sandbox.write("ignored", ignored.as_bytes())?;
    sandbox.command.args(["--incremental", "--no-textconv", "--ignore-revs-file"]).arg(file);
    if let Some(lines) = &request.lines {
        sandbox.command.arg(format!("-L{},{}", lines.start(), lines.end()));
    }
    sandbox.command.arg("--").args(path_argument(request.path)?);

    let mut process = sandbox.start(b"")?;
    let mut blame = Blame { bad_ignore_lines, ..Blame::default() };
    let mut origin_indexes = HashMap::new();
    while let Some(header) = process.read_field(b'\n')? {
        let (id, mut span) = parse_header(&header).ok_or_else(|| process.abort())?;
        let origin = read_origin(git, &mut process, id, &mut span)?;
        // Git describes a commit only the first time.
        span.origin = id.nonzero().map(|id| {
            *origin_indexes.entry(id).or_insert_with(|| {
                blame.origins.push(origin);
                blame.origins.len() - 1
            })
        });
        blame.spans.push(span);
    }
    blame.spans.sort_unstable_by_key(|span| span.line);
    process.finish().map(|()| blame)
}

/// The valid lines of the list of commits to ignore, and the numbers of the invalid ones. One
/// invalid line would make git reject the whole list.
fn ignored_commits(git: &Git) -> Result<(String, Vec<usize>)> {
    let list = if git.location.work_tree.is_some() {
        git.work_tree_file(IGNORE_FILE).and_then(|file| read_small(&file)).unwrap_or_default()
    } else {
        let name = format!("HEAD:{IGNORE_FILE}");
        match CatFile::start(git)?.read_named(name, MAX_IGNORE_FILE_BYTES)? {
            Object::Content(list) => list,
            Object::TooLarge(_) | Object::Missing => Vec::new(),
        }
    };
    let mut valid = String::new();
    let mut bad = Vec::new();
    for (number, line) in (1..).zip(list.lines()) {
        let line = line.split_str("#").next().unwrap_or_default().trim_ascii();
        match ObjectId::parse(line).filter(|id| id.as_bytes().len() == git.format.id_bytes()) {
            Some(id) => valid += &format!("{id}\n"),
            None => bad.extend((!line.is_empty()).then_some(number)),
        }
    }
    Ok((valid, bad))
}

/// Reads `ID ORIGINAL_LINE LINE LINES`.
fn parse_header(header: &[u8]) -> Option<(ObjectId, BlameSpan)> {
    let mut fields = header.split_str(" ");
    let id = ObjectId::parse(fields.next()?)?;
    let mut next = || number(fields.next()?);
    let original_line = next()?;
    let line = next()?;
    let lines = next()?;
    let original_path = Vec::new();
    Some((
        id,
        BlameSpan { line, lines, origin: None, original_path, original_line, previous: None },
    ))
}

/// Reads the `key value` lines about the commit `id`. The last ones are about `span`.
fn read_origin(
    git: &Git,
    process: &mut Process,
    id: ObjectId,
    span: &mut BlameSpan,
) -> Result<BlameOrigin> {
    let mut author = Signature::default();
    let mut committer = Signature::default();
    let mut summary = String::new();
    loop {
        let line = process.expect_field(b'\n')?;
        let (key, value) = line.split_once_str(" ").unwrap_or((&line, b""));
        if let Some(part) = key.strip_prefix(b"author") {
            set_signature_field(git, &mut author, part, value);
        } else if let Some(part) = key.strip_prefix(b"committer") {
            set_signature_field(git, &mut committer, part, value);
        } else if key == b"summary" {
            summary = git.decode_text(value);
        } else if key == b"previous" {
            span.previous = value.split_str(" ").next().and_then(ObjectId::parse);
        } else if key == b"filename" {
            span.original_path = unquote(value);
            return Ok(BlameOrigin { id, author, committer, summary });
        }
    }
}

fn set_signature_field(git: &Git, signature: &mut Signature, part: &[u8], value: &[u8]) {
    match part {
        b"" => signature.name = git.decode_text(value),
        b"-mail" => signature.email = text(value.trim_with(|c| c == '<' || c == '>')),
        b"-time" => signature.time = number(value).unwrap_or(0),
        b"-tz" => signature.offset = zone_minutes(value),
        _ => {}
    }
}

/// Undoes the quotes and escapes, as in C, that git gives an unusual path.
pub(super) fn unquote(path: &[u8]) -> Vec<u8> {
    let [b'"', quoted @ .., b'"'] = path else { return path.to_vec() };
    let mut bytes = quoted.iter().copied();
    let mut plain = Vec::new();
    while let Some(byte) = bytes.next() {
        plain.push(match (byte == b'\\').then(|| bytes.next()).flatten() {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                bytes.by_ref().take(2).fold(first & 3, |value, digit| value << 3 | digit & 7)
            }
            Some(letter) => b"abtnvfr".find_byte(letter).map_or(letter, |code| 7 + code as u8),
        });
    }
    plain
}
